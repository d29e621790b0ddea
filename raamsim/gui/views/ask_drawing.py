"""The drawing of the Ask view: words to click, in columns under their classes, and the card with the answer."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF

from raamsim.gui.drawing.fitting import fitting_size
from raamsim.gui.drawing.marks import draw_flow
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, band, cut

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
# Sizes of the question and the answer. Under the second, they take the room of their names.
_LARGEST, _LEAST_NAMED = 5, 2.5


class Chip(NamedTuple):
    """A word to click. `tone` says whether it can come next."""

    label: str
    tone: Literal["lit", "plain", "dim"]
    click: Callable[[], object]


class Column(NamedTuple):
    """One column of words. `title` is its group's, and `start` counts the words of all the columns before it."""

    title: str
    is_first: bool
    start: int
    length: int
    left: float
    width: float


class WordPage(NamedTuple):
    """The columns of words that are in sight, with the size of their text and their whole width."""

    columns: list[Column]
    size: float
    width: float

    @property
    def end(self) -> int:
        """Return the number of the first word that didn't fit."""
        return self.columns[-1].start + self.columns[-1].length if self.columns else 0


Groups = Sequence[tuple[str, Sequence[str]]]


def lay_out(painter: FigurePainter, rect: QRectF, groups: Groups, first: int = 0) -> WordPage:
    """Lay out every word in the largest type that fits, or else one page of them, from word number `first`."""
    total = sum(len(words) for _, words in groups)
    if total <= _MOST_ON_A_PAGE:
        for size in _SIZES:
            page = _page(painter, rect, groups, 0, size)
            if page.end == total:
                return page
    return _page(painter, rect, groups, first, 1.0)


def draw_table(painter: FigurePainter, rect: QRectF, page: WordPage, chip: Callable[[int], Chip], colour: str) -> None:
    """Draw a page of words. `chip` gives the word of each number."""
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
    """Draw a word as a button."""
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


def _page(painter: FigurePainter, rect: QRectF, groups: Groups, first: int, size: float) -> WordPage:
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
                return WordPage(columns, size, right)
            columns.append(Column(title, is_first, before + done, len(part), left, width))
            right, done, is_first = left + width, done + len(part), False
        before += len(words)
    return WordPage(columns if most_rows or size <= 1 else [], size, right)


def _even_rows(count: int, most_rows: int) -> int:
    """Return the number of rows that makes a group's columns about equally long."""
    columns = max(math.ceil(count / most_rows), 1)
    return math.ceil(count / columns)


class Piece(NamedTuple):
    """A part of a line of text, in one colour."""

    text: str
    colour: str


class CardLine(NamedTuple):
    """The question or the answer. `name` stands in the margin. With `click`, the line is a button."""

    name: str
    pieces: Sequence[Piece]
    click: Callable[[], object] | None = None


class AnswerCard(NamedTuple):
    """What the Ask view says. From the top, it has `above`, the question, the answer, a remark and a note.

    `obstacle` takes the place of the arrow when the question led to no answer.
    """

    question: CardLine
    answer: CardLine
    above: Piece = Piece("", "")
    obstacle: Piece | None = None
    remark: Sequence[Piece] = ()
    note: Sequence[Piece] = ()


def draw_card(painter: FigurePainter, rect: QRectF, card: AnswerCard) -> None:
    """Draw a card, with the question and the answer as large as the room allows."""
    em = painter.em
    small = max(min(rect.height() / em / 10, 1.25), 1)
    middling = max(min(rect.height() / em / 8, 1.7), 1)
    # Each large line takes 1.15 of its height, and the arrow between them 0.45.
    large = min((rect.height() / em - 2 * small - middling * 1.15) / 2.75, _LARGEST)
    lines = card.question, card.answer
    # Long lines are smaller, and then stay close together.
    fitting = min(_fitting_size(painter, rect.width() * 0.85, line.pieces, _LARGEST) for line in lines)
    if fitting < _LEAST_NAMED:
        lines = card.question._replace(name=""), card.answer._replace(name="")
    large = min(large, max(fitting * 1.2, middling * 1.3))
    spare = max(rect.height() - em * (large * 2.75 + 2 * small + middling * 1.15 + 1), 0)
    rect = cut(rect, top=spare / 2, bottom=spare / 2)
    margin = min(max(painter.width(line.name, small) for line in lines) + em, rect.width() / 6)
    room = cut(rect, margin, 0, margin)
    sizes = [_fitting_size(painter, room.width() - em * large, line.pieces, large) for line in lines]
    if not card.obstacle:
        sizes = [max(min(sizes), min(size, middling)) for size in sizes]
    height, arrow = em * large * 1.15, em * large * 0.45
    if card.obstacle:
        arrow += em * middling
    top = em * small
    _draw_pieces(painter, band(rect, 0, top), [card.above], small)
    widths = [_width(painter, line.pieces, size) + em * size for line, size in zip(lines, sizes, strict=True)]
    widest = min(widths[1] if card.obstacle else max(widths), room.width())
    places = band(room, top, height), band(room, top + height + arrow, height)
    for line, place, size in zip(lines, places, sizes, strict=True):
        name = QRectF(room.center().x() - widest / 2 - margin, place.top(), margin - em / 3, height)
        painter.quote(name, line.name, RIGHT, painter.theme.muted, small)
        _draw_line(painter, place, line, size)
    if card.obstacle:
        _draw_pieces(painter, band(rect, top + height, arrow * 0.8), [card.obstacle], middling)
    elif card.answer.pieces:
        start = QPointF(rect.center().x(), rect.top() + top + height - arrow * 0.1)
        draw_flow(painter, [start, start + QPointF(0, arrow)], painter.theme.muted, max(arrow / 8, 1.5))
    top += 2 * height + arrow
    if card.remark:
        _draw_pieces(painter, band(rect, top, em * middling * 1.15), card.remark, middling)
        top += em * middling * 1.15
    note_size = small if card.remark or card.obstacle else middling * 0.9
    _draw_pieces(painter, cut(rect, top=top), card.note, note_size, is_bold=False)


def _draw_line(painter: FigurePainter, rect: QRectF, line: CardLine, size: float) -> None:
    if not line.click:
        _draw_pieces(painter, rect, line.pieces, size)
        return
    (piece,) = line.pieces
    size = max(round(size * 0.8, 1), 1)
    box = QRectF(0, 0, min(_width(painter, line.pieces, size) + painter.em * size, rect.width()), rect.height() * 0.92)
    box.moveCenter(rect.center())
    draw_chip(painter, box, Chip(piece.text, "lit", line.click), piece.colour, size)


def _draw_pieces(
    painter: FigurePainter, rect: QRectF, pieces: Sequence[Piece], size: float, is_bold: bool = True
) -> None:
    """Draw pieces of text on one centred line. If they don't fit in ordinary type, shorten the longest."""
    size = _fitting_size(painter, rect.width(), pieces, size)
    widths = [painter.width(piece.text, size, is_bold) for piece in pieces]
    excess = sum(widths) - rect.width()
    if excess > 0:
        longest = widths.index(max(widths))
        widths[longest] = max(widths[longest] - excess, painter.em)
    left = max(rect.center().x() - sum(widths) / 2, rect.left())
    for piece, width in zip(pieces, widths, strict=True):
        if piece.text.strip():
            # A whole piece gets a pixel for rounding; a shortened one must keep clear of the next.
            slack = 1 if width >= painter.width(piece.text, size, is_bold) else -1
            place = QRectF(left, rect.top(), min(width + slack, rect.right() - left), rect.height())
            painter.quote(place, piece.text, CENTRE, piece.colour, size, is_bold)
        left += width


def _fitting_size(painter: FigurePainter, width: float, pieces: Sequence[Piece], largest: float) -> float:
    return fitting_size(painter, "".join(piece.text for piece in pieces), width, largest)


def _width(painter: FigurePainter, pieces: Sequence[Piece], size: float) -> float:
    return sum(painter.width(piece.text, size, bold=True) for piece in pieces)
