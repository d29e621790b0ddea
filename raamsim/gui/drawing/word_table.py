"""Words to click, in columns under their classes. It reads from left to right, like a language teacher's table."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF

from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter

_SIZES = 2.0, 1.7, 1.45, 1.25, 1.1, 1.0, SMALL
# In lines of text at the chosen size.
_ROW_PITCH = 1.45
_PADDING = 0.6
_GAP = 0.2
_GROUP_GAP = 0.7
_NARROWEST = 2.0
_WIDEST = 9
_MOST_ROWS = 12
_MOST_ON_A_PAGE = 300


class Chip(NamedTuple):
    """A word to click. `tone` says whether it can come next."""

    label: str
    tone: Literal["lit", "plain", "dim"]
    click: Callable[[], object]


class Column(NamedTuple):
    """`title` is its group's, and `start` counts the words of all the columns before it."""

    title: str
    is_first: bool
    start: int
    length: int
    left: float
    width: float


class Page(NamedTuple):
    columns: list[Column]
    size: float
    width: float

    @property
    def end(self) -> int:
        """The number of the first word that didn't fit."""
        return self.columns[-1].start + self.columns[-1].length if self.columns else 0


Groups = Sequence[tuple[str, Sequence[str]]]


def lay_out(painter: FigurePainter, rect: QRectF, groups: Groups, first: int = 0) -> Page:
    """In the largest type that holds every word. If none does, as many as fit, from word number `first`."""
    total = sum(len(words) for _, words in groups)
    if total <= _MOST_ON_A_PAGE:
        for size in _SIZES:
            page = _page(painter, rect, groups, 0, size)
            if page.end == total:
                return page
    return _page(painter, rect, groups, first, 1.0)


def draw_table(painter: FigurePainter, rect: QRectF, page: Page, chip: Callable[[int], Chip], colour: str) -> None:
    """`chip` gives the word of each number."""
    line = painter.em * page.size
    left = rect.center().x() - page.width / 2
    for at, column in enumerate(page.columns):
        if column.is_first:
            rest = page.columns[at + 1 :]
            last = [column, *rest][next((n for n, other in enumerate(rest) if other.is_first), len(rest))]
            heading = QRectF(left + column.left, rect.top(), last.left + last.width - column.left, painter.em)
            painter.quote(heading, column.title, CENTRE, painter.theme.muted, SMALL)
        for number in range(column.length):
            top = rect.top() + painter.em * 1.15 + number * line * _ROW_PITCH
            box = QRectF(left + column.left, top, column.width, line * (_ROW_PITCH - _GAP))
            draw_chip(painter, box, chip(column.start + number), colour, page.size)


def draw_chip(painter: FigurePainter, box: QRectF, chip: Chip, colour: str, size: float) -> None:
    theme, radius = painter.theme, box.height() / 4
    if chip.tone == "lit":
        painter.box(box, theme.button, colour, 2 * painter.pixel, radius)
    else:
        painter.box(box, theme.window if chip.tone == "plain" else "", theme.rule, 1, radius)
    ink = {"lit": colour, "plain": theme.ink, "dim": theme.muted}[chip.tone]
    painter.quote(box, chip.label, CENTRE, ink, size, bold=chip.tone == "lit")

    def click(_: QPointF) -> None:
        chip.click()

    painter.spot(box, click=click)


def _page(painter: FigurePainter, rect: QRectF, groups: Groups, first: int, size: float) -> Page:
    line = painter.em * size
    most_rows = min(int((rect.height() - painter.em * 1.15) / (line * _ROW_PITCH) + _GAP / _ROW_PITCH), _MOST_ROWS)
    columns: list[Column] = []
    right, before = 0.0, 0
    for title, words in groups:
        done = max(first - before, 0)
        rows = _even_rows(len(words), max(most_rows, 1))
        is_first = True
        while done < len(words):
            part = words[done : done + rows]
            text_width = max(painter.width(word, size, bold=True) for word in part) + line * _PADDING
            width = max(text_width, line * _NARROWEST, painter.width(title, SMALL) + 2 if is_first else 0)
            width = min(width, line * _WIDEST, rect.width())
            left = right + line * (_GROUP_GAP if is_first else _GAP) if columns else 0
            if left + width > rect.width():
                return Page(columns, size, right)
            columns.append(Column(title, is_first, before + done, len(part), left, width))
            right, done, is_first = left + width, done + len(part), False
        before += len(words)
    return Page(columns if most_rows or size <= 1 else [], size, right)


def _even_rows(count: int, most_rows: int) -> int:
    """So that a group's columns are about as long as each other."""
    columns = max(math.ceil(count / most_rows), 1)
    return math.ceil(count / columns)
