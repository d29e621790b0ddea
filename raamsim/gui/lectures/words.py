"""Drawing a scene of words: a title, and lines or a table."""

import re

from PySide6.QtCore import QLineF, QRectF

from raamsim.gui.drawing.fitting import shrunk
from raamsim.gui.drawing.painter import LEFT, RIGHT, TOP, FigurePainter, band, cut

_SIZE, _TITLE_SIZE = 1.35, 1.96  # Against the size of a caption.
_SPACING = 0.55  # Between two lines, as a share of one.
_BAR = " | "
_GRAMMAR_ARROW = re.compile("->|→|::=")


def draw_lines(painter: FigurePainter, rect: QRectF, title: str, text: str) -> None:
    """Draw the title and every line, as small as they must be to fit."""
    lines = _lines_in_cells(text)
    rows = [cells for cells in lines if len(cells) > 1]
    widths, gap = _column_widths(painter, rows), painter.em * _SIZE * _SPACING
    word_widths = [painter.width(word, _SIZE) for word in text.split()]
    word_widths += [painter.width(word, _TITLE_SIZE, True) for word in title.split()]
    least_width = max([sum(widths), *word_widths])

    def heights_in(room: QRectF) -> list[float]:
        """Return the height of the title and of each line, with the gap under it."""
        heights = [painter.paragraph_height(room, title, _TITLE_SIZE, True) + 1.6 * gap]
        for cells in lines:
            heights.append(gap + painter.paragraph_height(room, cells[0] if len(cells) == 1 else "|", _SIZE))
        return heights

    def fits(room: QRectF) -> bool:
        return least_width < room.width() and sum(heights_in(room)) <= room.height()

    with shrunk(painter, rect, fits) as whole:
        top, *heights = heights_in(whole)
        room = cut(whole, top=(whole.height() - top - sum(heights)) / 2)
        painter.paragraph(room, title, TOP, painter.theme.accent, _TITLE_SIZE, bold=True)
        for cells, height in zip(lines, heights, strict=True):
            place = band(room, top, height - gap + 1)
            if len(cells) > 1:
                _draw_row(painter, place, cells, widths, is_heading=cells is rows[0])
            else:
                painter.paragraph(place, cells[0], size=_SIZE)
            top += height


def _lines_in_cells(text: str) -> list[list[str]]:
    """Return each line as its cells. A table needs two rows, and its heading can't be a rule of a grammar."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    split = [_cells(line) for line in lines]
    rows = [cells for cells in split if len(cells) > 1]
    is_table = len(rows) > 1 and not _GRAMMAR_ARROW.search(rows[0][0])
    return split if is_table else [[line] for line in lines]


def _cells(line: str) -> list[str]:
    """Split a line at its bars, but not at one inside brackets, as in P(word | context)."""
    cells: list[str] = []
    for piece in line.split(_BAR):
        is_in_brackets = cells and sum(map(cells[-1].count, "([{")) > sum(map(cells[-1].count, ")]}"))
        if is_in_brackets:
            cells[-1] += _BAR + piece
        else:
            cells.append(piece)
    return [cell.strip() for cell in cells]


def _column_widths(painter: FigurePainter, rows: list[list[str]]) -> list[float]:
    widths = []
    for column in range(max(map(len, rows), default=0)):
        cells = [(row[column], row is rows[0]) for row in rows if column < len(row)]
        widths.append(max(painter.width(text, _SIZE, is_bold) for text, is_bold in cells) + painter.em * 0.9)
    return widths


def _draw_row(painter: FigurePainter, rect: QRectF, cells: list[str], widths: list[float], is_heading: bool) -> None:
    """Draw one row of a table, with its columns stretched to fill the width."""
    left, stretch = rect.left(), rect.width() / sum(widths)
    for column, (text, width) in enumerate(zip(cells, widths, strict=False)):
        cell = QRectF(left, rect.top(), width * stretch, rect.height())
        painter.text(cell, text, RIGHT if column else LEFT, size=_SIZE, bold=is_heading)
        left = cell.right()
    y = rect.bottom() + rect.height() * _SPACING / 2
    painter.lines([QLineF(rect.left(), y, rect.right(), y)], painter.theme.ink if is_heading else painter.theme.rule)
