"""Functions that fit text and pictures into the room that they have."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QRectF

from raamsim.gui.drawing.painter import LEFT, Align, FigurePainter, band
from raamsim.gui.drawing.theme import LINE_HEIGHT, points_for

_SIZE_STEPS = 20  # Sizes change in twentieths, so that a changing text doesn't tremble.
# Panels go on to a second row only if that makes their words this many times as large.
_WORTH_WRAPPING = 1.35
_SCALE_STEP, _LEAST_SCALE = 0.94, 0.001


def fitting_size(
    painter: FigurePainter, texts: str | Iterable[str], width: float, most: float, least: float = 1, bold: bool = True
) -> float:
    """Return the largest size, from `least` to `most`, at which a text, or each of several, fits on one line."""
    widest = max((painter.width(text, 1, bold) for text in ([texts] if isinstance(texts, str) else texts)), default=0)
    size = width / max(widest * 1.04, 1)
    return max(int(min(size, most) * _SIZE_STEPS) / _SIZE_STEPS, least)


def wrapped(text: str, width: float, measure: Callable[[str], float], most_lines: int = 0) -> list[str]:
    """Split a text into lines no wider than `width`. Given `most_lines`, the last line takes all that is left."""
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == most_lines or measure(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def draw_fitted(
    painter: FigurePainter,
    rect: QRectF,
    text: str,
    align: Align = LEFT,
    colour: str = "",
    most: float = 1,
    least: float = 1,
    bold: bool = False,
) -> float:
    """Draw a text at the top of `rect`, as large as fits on one line, and return the height that it takes.

    A text that is too long even at the least size wraps. If the room is too low for that, its end is shortened.
    """
    size = painter.legible(fitting_size(painter, text, rect.width(), most, least, bold))
    measure, pitch = partial(painter.width, size=size, bold=bold), painter.em * size
    most_lines = max(int(rect.height() / pitch + 0.01), 1)
    lines = [text] if measure(text) <= rect.width() else wrapped(text, rect.width(), measure, most_lines)
    for at, line in enumerate(lines):
        painter.quote(band(rect, at * pitch, pitch), line, align, colour, size, bold)
    return len(lines) * pitch if text else 0


def scaled(painter: FigurePainter, factor: float) -> FigurePainter:
    """Return a painter for the same picture, whose text is so many times as large."""
    return painter.with_points(points_for(painter.em * factor / LINE_HEIGHT))


def for_words(painter: FigurePainter) -> FigurePainter:
    """Return a painter whose ordinary text is as large as an item's words should be."""
    return painter if painter.word_size == 1 else painter.with_points(painter.points * painter.word_size)


def filling(painter: FigurePainter, rect: QRectF, across: float, down: float, most: float = 1.8) -> FigurePainter:
    """Return a painter for which `rect` is at least so many lines of text across and down."""
    return scaled(painter, min(rect.width() / across / painter.em, rect.height() / down / painter.em, most))


@contextmanager
def shrunk(painter: FigurePainter, rect: QRectF, fits: Callable[[QRectF], bool]) -> Iterator[QRectF]:
    """Give a rectangle that is large enough for something, and scale all that is drawn in it down into `rect`."""
    scale, room = 1.0, rect
    while not fits(room) and scale > _LEAST_SCALE:
        scale *= _SCALE_STEP
        room = QRectF(rect.topLeft() / scale, rect.size() / scale)
    painter.qt.save()
    painter.qt.scale(scale, scale)
    yield room
    painter.qt.restore()


def panels(rect: QRectF, count: int, across: float, down: float) -> list[QRectF]:
    """Split `rect` into equal parts, arranged to suit pictures that are so many lines of text across and down."""

    def text_height(columns: int) -> float:
        return min(rect.width() / columns / across, rect.height() / math.ceil(count / columns) / down)

    columns = max(range(1, count + 1), key=text_height)
    if text_height(columns) < text_height(count) * _WORTH_WRAPPING:
        columns = count
    width, height = rect.width() / columns, rect.height() / math.ceil(count / columns)
    places = (divmod(number, columns) for number in range(count))
    return [QRectF(rect.left() + column * width, rect.top() + row * height, width, height) for row, column in places]
