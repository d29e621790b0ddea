"""The key to a picture's marks."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPen

from raamsim.gui.drawing.chart import LINE_STYLES
from raamsim.gui.drawing.painter import SMALL, FigurePainter

_WIDEST_ENTRY = 20  # In lines of text.


class Entry(NamedTuple):
    """`mark` is a character, "line", "dashes", "dots", or "" for plain text."""

    mark: str
    colour: str
    text: str


def draw_key(painter: FigurePainter, rect: QRectF, entries: Sequence[Entry]) -> float:
    """From the top left, on as many lines as it needs. An entry with no room gives way. Returns the height."""
    x, y, em = rect.left(), rect.top(), painter.em
    for mark, colour, text in entries:
        lead = em * (1.5 if mark in LINE_STYLES else 0.95 if mark else 0)
        needed = lead + painter.width(text, SMALL) + 2
        width = min(needed, rect.width(), em * _WIDEST_ENTRY)
        is_past_the_end = x + width > rect.right() + 1
        if (is_past_the_end and y + 2 * em > rect.bottom()) or (painter.is_slide and width < needed):
            continue
        if is_past_the_end:
            x, y = rect.left(), y + em
        if mark in LINE_STYLES:
            painter.qt.setPen(QPen(QColor(colour), em * 0.13, LINE_STYLES[mark]))
            painter.qt.drawLine(QLineF(x, y + em / 2, x + em * 1.2, y + em / 2))
        elif mark:
            painter.text(QRectF(x, y, em * 2, em), mark, colour=colour)
        painter.quote(QRectF(x + lead, y, width - lead, em), text, colour="" if mark else colour, size=SMALL)
        x += width + em * 0.6
    return y + em - rect.top()
