"""A window in which learning curves can be zoomed and read closely."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QDialog, QWidget

from raamsim.gui.drawing.chart import Curve
from raamsim.gui.drawing.theme import theme
from raamsim.gui.widgets.controls import button, column, label, row

_HINT = "Drag to move, and scroll to zoom. To zoom one axis only, scroll over it."


class CurveZoom(QDialog):
    """Shows some curves of percentages over the epochs, as they were when it was opened."""

    def __init__(self, parent: QWidget, curves: Sequence[Curve]) -> None:
        import pyqtgraph  # Here, so that the launch stays quick.

        super().__init__(parent)
        self.setWindowTitle("Learning Curves")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.plot, self.reading = pyqtgraph.PlotWidget(background=theme().canvas, enableMenu=False), label(_HINT)
        self.plot.hideButtons()
        self.plot.addLegend(offset=(-10, -10), labelTextColor=theme().ink)
        for side, title in (("bottom", "epoch"), ("left", "right, in %")):
            self.plot.getAxis(side).setTextPen(theme().ink)
            self.plot.getAxis(side).enableAutoSIPrefix(False)
            self.plot.setLabel(side, title)
        for curve in curves:
            style = Qt.PenStyle.SolidLine if curve.style == "line" else Qt.PenStyle.DashLine
            pen = pyqtgraph.mkPen(curve.colour, width=2, style=style)
            self.plot.plot([x for x, _ in curve.points], [y for _, y in curve.points], pen=pen, name=curve.name)
        self.plot.scene().sigMouseMoved.connect(self._read)
        whole = button("Show All", "Show the whole of every curve.", self.plot.autoRange)
        self.setLayout(column(self.plot, row(self.reading, None, whole), margin=8))
        self.resize(900, 560)

    def _read(self, place: QPointF) -> None:
        point = self.plot.getViewBox().mapSceneToView(place)
        self.reading.setText(f"Epoch {point.x():,.1f}, {point.y():.1f}%. {_HINT}")
