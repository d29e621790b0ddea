"""Plots that stand under a key to their marks."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from raamsim.gui.drawing.chart import LINE_STYLES
from raamsim.gui.drawing.key import Entry, draw_key
from raamsim.gui.drawing.painter import Canvas, FigurePainter
from raamsim.gui.drawing.plots import Plots
from raamsim.gui.widgets.controls import column

__all__ = ["LINE_STYLES", "Entry", "KeyedPlots"]


class KeyedPlots(QWidget):
    """Plots with their key above them, where it covers no data."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.plots = Plots(name)
        self._entries: list[Entry] = []
        self._key = Canvas(f"Key to {name}", self._draw_key)
        self._key.setFixedHeight(self.fontMetrics().height() * 2)
        layout = column(self._key, self.plots)
        layout.setSpacing(0)
        self.setLayout(layout)

    def set_key(self, entries: list[Entry]) -> None:
        if entries != self._entries:
            self._entries = entries
            self._key.update()

    def draw_on(self, painter: QPainter) -> None:
        self._key.draw_on(painter)
        painter.translate(self.plots.pos())
        self.plots.draw_on(painter)

    def _draw_key(self, painter: FigurePainter, rect: QRectF) -> None:
        room = QRectF(rect.left(), rect.top() / 2, rect.width(), painter.em * (len(self._entries) + 1))
        height = draw_key(painter, room, self._entries)
        self._key.setFixedHeight(round(height + painter.em * 0.4))
