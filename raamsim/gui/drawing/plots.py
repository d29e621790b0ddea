"""A pyqtgraph plot in a frame, for a picture that the user points at."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QFont, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from raamsim.gui.drawing.frame import Frame, draw_frame
from raamsim.gui.drawing.painter import SMALL, Canvas, FigurePainter
from raamsim.gui.drawing.theme import theme


class FramedPlot(QWidget):
    """Shows one plot, `axes`, as the body of a frame. `plots` is pyqtgraph's widget."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._frame = Frame()
        self._canvas = Canvas(f"Key to {name}", self._draw_frame)
        self._canvas.setParent(self)
        self.plots = pg.GraphicsLayoutWidget(self)
        self.plots.setAccessibleName(name)
        self.plots.setAntialiasing(True)
        self.plots.ci.setContentsMargins(2, 6, 2, 2)
        self.axes: Any = self.plots.addPlot(enableMenu=False)  # The menu's SVG exporter fails.
        self.axes.hideButtons()
        self.axes.setMouseEnabled(False, False)
        self.axes.disableAutoRange()
        # This must come first: once an axis has a label, the call itself scales its numbers by 1,000.
        for side in ("bottom", "left"):
            self.axes.getAxis(side).enableAutoSIPrefix(False)
        self.setMinimumSize(80, 120)
        self.setSizePolicy(self._canvas.sizePolicy())

    def sizeHint(self) -> QSize:
        return QSize(16, 12) * self.fontMetrics().height()

    def show_frame(self, frame: Frame) -> None:
        """Show these words round the plot, and give the plot the room that they leave."""
        self._frame = frame
        self._canvas.setGeometry(self.rect())
        with self._canvas.measuring() as (painter, rect):
            self.plots.setGeometry(draw_frame(painter, rect, frame).toRect())
        self._canvas.update()

    def dress(self, across: str, up: str) -> None:
        """Give the plot the theme's colours, and titles for its two axes."""
        colours, font = theme(), self.small_font()
        self.plots.setBackground(colours.canvas)
        for side, title in (("bottom", across), ("left", up)):
            axis = self.axes.getAxis(side)
            axis.setPen(colours.rule)
            axis.setTextPen(colours.ink)
            axis.setStyle(tickFont=font, maxTickLevel=1, maxTextLevel=0)
            axis.setLabel(title or None, **{"color": colours.ink, "font-size": f"{font.pointSizeF():.1f}pt"})
        self.axes.getAxis("left").setWidth(self.fontMetrics().height() * (3.1 if up else 2.2))

    def small_font(self) -> QFont:
        """Return the font of the plot's numbers and labels."""
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * SMALL)
        return font

    def draw_on(self, qt: QPainter) -> None:
        """Draw the frame and the plot on any device, as vectors."""
        self._canvas.draw_on(qt)
        scene, body = self.plots.scene(), QRectF(self.plots.geometry())
        qt.fillRect(body, QColor(theme().canvas))
        # In export mode, items draw shapes rather than cached pixels.
        items = [item for item in scene.items() if hasattr(item, "setExportMode")]
        for item in items:
            item.setExportMode(True, {"antialias": True, "painter": qt, "resolutionScale": 1.0})
        scene.prepareForPaint()
        scene.render(qt, body, self.plots.sceneRect())
        for item in items:
            item.setExportMode(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_frame(self._frame)

    def _draw_frame(self, painter: FigurePainter, rect: QRectF) -> None:
        draw_frame(painter, rect, self._frame)
