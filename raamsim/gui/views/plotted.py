"""The base of the views that are a plot under a key."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import SMALL, Canvas, FigurePainter
from raamsim.gui.drawing.plots import Plots
from raamsim.gui.panels.panel import View
from raamsim.gui.widgets.controls import column


class Entry(NamedTuple):
    """`mark` is a character, "line", "dashes", "dots", or "" for plain text."""

    mark: str
    colour: str
    text: str


LINE_STYLES = {"line": Qt.PenStyle.SolidLine, "dashes": Qt.PenStyle.DashLine, "dots": Qt.PenStyle.DotLine}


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
        x, y, em = rect.left(), rect.top() * 0.5, painter.em
        for mark, colour, text in self._entries:
            lead = em * (1.5 if mark in LINE_STYLES else 0.95 if mark else 0)
            width = min(lead + painter.width(text, SMALL) + 2, rect.width())
            if x + width > rect.right() + 1:
                x, y = rect.left(), y + em
            if mark in LINE_STYLES:
                painter.qt.setPen(QPen(QColor(colour), 2, LINE_STYLES[mark]))
                painter.qt.drawLine(QLineF(x, y + em / 2, x + em * 1.2, y + em / 2))
            elif mark:
                painter.text(QRectF(x, y, em * 2, em), mark, colour=colour)
            painter.text(QRectF(x + lead, y, width - lead, em), text, colour="" if mark else colour, size=SMALL)
            x += width + em * 0.6
        self._key.setFixedHeight(round(y + em * 1.15))


class PlottedView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.keyed = KeyedPlots(self.title)
        self.plots = self.keyed.plots

    def draw_on(self, painter: QPainter) -> None:
        self.keyed.draw_on(painter)
