"""The key to a plot's marks, and plots that stand under one."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from raamsim.gui.drawing.chart import LINE_STYLES
from raamsim.gui.drawing.painter import SMALL, Canvas, FigurePainter
from raamsim.gui.drawing.plots import Plots
from raamsim.gui.widgets.controls import column

__all__ = ["LINE_STYLES", "Entry", "KeyedPlots", "draw_key"]


class Entry(NamedTuple):
    """`mark` is a character, "line", "dashes", "dots", or "" for plain text."""

    mark: str
    colour: str
    text: str


def draw_key(painter: FigurePainter, rect: QRectF, entries: list[Entry]) -> float:
    """From the top left, on as many lines as it needs. Returns its height."""
    x, y, em = rect.left(), rect.top(), painter.em
    for mark, colour, text in entries:
        lead = em * (1.5 if mark in LINE_STYLES else 0.95 if mark else 0)
        width = min(lead + painter.width(text, SMALL) + 2, rect.width(), em * 20)
        if x + width > rect.right() + 1:
            x, y = rect.left(), y + em
        if mark in LINE_STYLES:
            painter.qt.setPen(QPen(QColor(colour), em * 0.13, LINE_STYLES[mark]))
            painter.qt.drawLine(QLineF(x, y + em / 2, x + em * 1.2, y + em / 2))
        elif mark:
            painter.text(QRectF(x, y, em * 2, em), mark, colour=colour)
        painter.quote(QRectF(x + lead, y, width - lead, em), text, colour="" if mark else colour, size=SMALL)
        x += width + em * 0.6
    return y + em - rect.top()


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
        height = draw_key(painter, rect.translated(0, -rect.top() / 2), self._entries)
        self._key.setFixedHeight(round(height + painter.em * 0.4))
