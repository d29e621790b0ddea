"""What stands round a picture: its headline, its key and its bars, at a size that suits the room."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF

from raamsim.gui.drawing.painter import SMALL, TOP, FigurePainter, cut

_HEADLINE_SIZES = 1.5, 1.35, 1.2, 1.1, 1
# With fewer lines of text than this in the picture's height, its notes give way.
_FEWEST_LINES_FOR_NOTES = 18
# Panels go on to a second row only if that makes their words this many times as large.
_WORTH_WRAPPING = 1.35


def scaled(painter: FigurePainter, factor: float) -> FigurePainter:
    """A painter for the same picture, whose `em` is about so many times as large."""
    font = painter.qt.font()
    font.setPointSizeF(100)
    height = QFontMetricsF(font, painter.qt.device()).height()
    font.setPointSizeF(max(100 * painter.em * factor / height, 1))
    other = FigurePainter(painter.qt, font, painter.least_points)
    other.spots, other.quotes, other.messages = painter.spots, painter.quotes, painter.messages
    return other


def filling(painter: FigurePainter, rect: QRectF, across: float, down: float, most: float = 1.8) -> FigurePainter:
    """A painter for which `rect` is at least so many lines of text across and down."""
    return scaled(painter, min(rect.width() / across / painter.em, rect.height() / down / painter.em, most))


def panels(rect: QRectF, count: int, across: float, down: float) -> list[QRectF]:
    """`rect` in equal parts, arranged to suit pictures that are so many lines of text across and down."""

    def text_height(columns: int) -> float:
        return min(rect.width() / columns / across, rect.height() / math.ceil(count / columns) / down)

    columns = max(range(1, count + 1), key=text_height)
    if text_height(columns) < text_height(count) * _WORTH_WRAPPING:
        columns = count
    width, height = rect.width() / columns, rect.height() / math.ceil(count / columns)
    places = (divmod(number, columns) for number in range(count))
    return [QRectF(rect.left() + column * width, rect.top() + row * height, width, height) for row, column in places]


def draw_headline(painter: FigurePainter, rect: QRectF, headline: str, note: str = "") -> QRectF:
    """The result in one large sentence, and a note beneath. Returns the room that is left."""
    size = next((size for size in _HEADLINE_SIZES if painter.width(headline, size, True) < rect.width()), 1)
    height = painter.paragraph(rect, headline, size=size, bold=True)
    room = cut(rect, top=max(height, painter.em * 1.3) + painter.em * 0.15)
    if note and rect.height() > painter.em * _FEWEST_LINES_FOR_NOTES:
        size = 1 if painter.width(note) < rect.width() else SMALL
        room = cut(room, top=painter.paragraph(room, note, TOP, painter.theme.muted, size))
    return cut(room, top=painter.em * 0.5)


def draw_key(painter: FigurePainter, line: QRectF, entries: Sequence[tuple[str, str, str]]) -> QRectF:
    """Each entry is a sign, its colour and its meaning. Those that don't fit give way. Returns the rest of the line."""
    for sign, colour, meaning in entries:
        sign_width = painter.width(f"{sign} ", 1, True) if sign else 0
        width = sign_width + painter.width(meaning, SMALL)
        if width < line.width():
            painter.text(line, sign, colour=colour, bold=True)
            painter.note(cut(line, sign_width), meaning)
            line = cut(line, width + painter.em)
    return line


def draw_bar(painter: FigurePainter, track: QRectF, share: float, colour: str) -> None:
    """A track, filled from the left."""
    painter.box(track, painter.theme.window, radius=2)
    if share > 0:
        painter.box(cut(track, right=track.width() * (1 - min(share, 1))), colour, radius=2)
