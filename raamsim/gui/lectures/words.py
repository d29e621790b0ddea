"""The words of a slide: paragraphs with emphasis, and the lines or the table of a scene of words."""

import re

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextLayout, QTextOption

from raamsim.gui.drawing.painter import FigurePainter, band, cut
from raamsim.lectures.lecture import Scene
from raamsim.runs.lessons import without_figures

# One or two stars at each end of some words. A lone star, as in "*he go" or "2 * 3", is just text.
_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?)(?=[^\s*])([^*\n]*[^\s*])\1(?![\w*])")
_NEW_LINE = "\N{LINE SEPARATOR}"
_LARGEST = 1.75  # The size of the lines, against that of a caption.
_SPACING, _COLUMN_GAP = 0.6, 0.9  # In lines of text.
_MOST_SHRINKING = 1.25
_BAR = " | "
_GRAMMAR_ARROW = re.compile("->|→|::=")


def without_stars(text: str) -> str:
    """Return a text without the stars that mark its emphasis."""
    return _EMPHASIS.sub(r"\2", text)


def plain_title(scene: Scene) -> str:
    """Return a scene's title for a list, without its emphasis and its live figures."""
    return without_stars(without_figures(scene.title)) or "Untitled"


class Paragraph:
    """A text that is laid out for a width. Words between *stars* are bold, and in the accent colour."""

    def __init__(
        self, painter: FigurePainter, text: str, width: float = 1e6, size: float = 1, bold: bool = False
    ) -> None:
        self.text, self.font, self._painter = without_stars(text), painter.font(size, bold), painter
        self._layout = QTextLayout(self.text.replace("\n", _NEW_LINE), self.font, painter.qt.device())
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.WordWrap)
        self._layout.setTextOption(option)
        self._layout.setFormats([self._emphasis(match) for match in _EMPHASIS.finditer(text)])
        self.width = self.height = 0.0
        self._layout.beginLayout()
        while (line := self._layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, self.height))
            self.width, self.height = max(self.width, line.naturalTextWidth()), self.height + line.height()
        self._layout.endLayout()

    def fits(self, room: QRectF) -> bool:
        return self.width <= room.width() and self.height <= room.height()

    def draw(self, corner: QPointF) -> None:
        self._painter.qt.setPen(QColor(self._painter.theme.ink))
        self._layout.draw(self._painter.qt, corner)

    def _emphasis(self, match: re.Match[str]) -> QTextLayout.FormatRange:
        stretch, style = QTextLayout.FormatRange(), QTextCharFormat()
        style.setFontWeight(QFont.Weight.Bold)
        style.setForeground(QColor(self._painter.theme.accent))
        # Qt counts in UTF-16, where an emoji takes two places.
        before, words = without_stars(match.string[: match.start()]), match[2]
        stretch.start, stretch.length = (len(text.encode("utf-16-le")) // 2 for text in (before, words))
        stretch.format = style
        return stretch


def draw_text(painter: FigurePainter, rect: QRectF, text: str, size: float = 1, bold: bool = False) -> None:
    """Draw a text at the left of a rectangle, half way down. It shrinks if it must, so that all of it is shown."""
    with painter.shrunk(rect, lambda room: Paragraph(painter, text, room.width(), size, bold).fits(room)) as room:
        paragraph = Paragraph(painter, text, room.width(), size, bold)
        paragraph.draw(QPointF(room.left(), room.center().y() - paragraph.height / 2))


def lines_in(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def draw_lines(painter: FigurePainter, rect: QRectF, text: str, count: int | None) -> None:
    """Draw the first `count` lines, or all, as large as all of them fit. So a line never moves when the next comes."""
    lines = _lines_in_cells(text)
    table = [cells for cells in lines if len(cells) > 1]
    gap = painter.em * _LARGEST * _SPACING
    widths = _column_widths(painter, table)
    # Lines shrink a little rather than wrap, because a list is easier to read with one line for each point.
    longest = max((Paragraph(painter, cells[0], size=_LARGEST).width for cells in lines if len(cells) == 1), default=0)
    least_width = max(sum(widths), longest + 1 if longest < rect.width() * _MOST_SHRINKING else 0)

    def laid_out(room: QRectF) -> list[list[Paragraph]]:
        return [
            [Paragraph(painter, cell, room.width(), _LARGEST, bool(table) and cells is table[0]) for cell in cells]
            for cells in lines
        ]

    def height_of(rows: list[list[Paragraph]]) -> float:
        return sum(row[0].height + gap for row in rows)

    def fits(room: QRectF) -> bool:
        rows = laid_out(room)
        return max(least_width, *(row[0].width for row in rows)) <= room.width() and height_of(rows) <= room.height()

    with painter.shrunk(rect, fits) as whole:
        rows = laid_out(whole)
        room = cut(whole, top=(whole.height() - height_of(rows)) / 2)
        for cells, row in list(zip(lines, rows, strict=True))[:count]:
            place = band(room, gap / 2, row[0].height)
            if len(row) > 1:
                _draw_row(place, row, widths)
                rule = QLineF(place.bottomLeft(), place.bottomRight()).translated(0, gap / 2)
                painter.lines([rule], painter.theme.ink if cells is table[0] else painter.theme.rule)
            else:
                row[0].draw(place.topLeft())
            room = cut(room, top=place.height() + gap)


def _lines_in_cells(text: str) -> list[list[str]]:
    """Return each line as its cells. A table needs two rows, and its heading can't be a rule of a grammar."""
    lines = lines_in(text)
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
        cells = [
            Paragraph(painter, row[column], size=_LARGEST, bold=row is rows[0]) for row in rows if column < len(row)
        ]
        widths.append(max(cell.width for cell in cells) + painter.em * _LARGEST * _COLUMN_GAP * bool(column))
    return widths


def _draw_row(rect: QRectF, cells: list[Paragraph], widths: list[float]) -> None:
    """Draw one row of a table, with its columns stretched to fill the width. All but the first are set to the right."""
    right, stretch = rect.left(), rect.width() / sum(widths)
    for column, (cell, width) in enumerate(zip(cells, widths, strict=False)):
        right += width * stretch
        cell.draw(QPointF(right - cell.width if column else rect.left(), rect.top()))
