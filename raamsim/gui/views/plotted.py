"""Plots that stand under a key to their marks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from raamsim.gui.drawing.key import Entry, draw_key
from raamsim.gui.drawing.painter import SMALL, Canvas, FigurePainter, band
from raamsim.gui.drawing.plots import Plots
from raamsim.gui.widgets.controls import column

_MOST_KEY_LINES = 9


class KeyedPlots(QWidget):
    """Plots with their heading and key above them, where it covers no data."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.plots = Plots(name)
        self._entries: list[Entry] = []
        self._heading = self._note = ""
        self._key = Canvas(f"Key to {name}", self._draw_key)
        self._key.setFixedHeight(self.fontMetrics().height() * 2)
        layout = column(self._key, self.plots)
        layout.setSpacing(0)
        self.setLayout(layout)

    def set_key(self, entries: list[Entry], heading: str = "", note: str = "") -> None:
        self._entries, self._heading, self._note = entries, heading, note
        self._key.update()

    def draw_on(self, painter: QPainter) -> None:
        self._key.draw_on(painter)
        painter.translate(self.plots.pos())
        self.plots.draw_on(painter)

    def _draw_key(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        painter.quote(band(rect, 0, em * 1.3), self._heading, size=1.25, bold=True)
        top = rect.top() + em * 1.4
        for line in wrapped(self._note, rect.width(), partial(painter.width, size=SMALL)):
            painter.quote(QRectF(rect.left(), top, rect.width(), em), line, colour=painter.theme.muted, size=SMALL)
            top += em
        room = QRectF(rect.left(), top + em * 0.3, rect.width(), em * _MOST_KEY_LINES)
        self._key.setFixedHeight(round(room.top() + draw_key(painter, room, self._entries)))


def wrapped(text: str, width: float, measure: Callable[[str], float]) -> list[str]:
    """In lines no wider than `width`, unless one word is."""
    lines: list[str] = []
    for word in text.split():
        if lines and measure(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
