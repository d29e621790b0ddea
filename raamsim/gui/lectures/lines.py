"""A scene of words alone: a large title, and a few lines. Lines with " | " in them make a table."""

from PySide6.QtCore import QLineF, QRectF

from raamsim.gui.drawing.painter import LEFT, RIGHT, TOP, FigurePainter, band, cut

# Against the size of a caption. The first at which all of it fits is used.
_SIZES = 1.35, 1.2, 1.1, 1, 0.85, 0.72
_TITLE_SIZE = 1.45  # Against the lines' own.
_SPACING = 0.55  # Between two lines, as a share of one.
_CELLS = " | "


def draw_lines(painter: FigurePainter, rect: QRectF, title: str, text: str) -> None:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    rows = [[cell.strip() for cell in line.split(_CELLS)] for line in lines if _CELLS in line]
    for size in _SIZES:
        gap = painter.em * size * _SPACING
        title_height = painter.paragraph_height(rect, title, size * _TITLE_SIZE, True) + 1.6 * gap
        heights = [
            painter.em * size if _CELLS in line else painter.paragraph_height(rect, line, size) for line in lines
        ]
        widths = _column_widths(painter, rows, size)
        needed = title_height + sum(heights) + gap * len(lines)
        if needed <= rect.height() and sum(widths) <= rect.width():
            break
    room = cut(rect, top=max(rect.height() - needed, 0) / 2)
    painter.paragraph(room, title, TOP, painter.theme.accent, size * _TITLE_SIZE, bold=True)
    top, table = title_height, iter(rows)
    for line, height in zip(lines, heights, strict=True):
        place = band(room, top, height + 1)
        if place.bottom() > rect.bottom():
            break
        if _CELLS in line:
            cells = next(table)
            _draw_row(painter, place, cells, widths, size, is_heading=cells is rows[0])
        else:
            painter.paragraph(place, line, size=size)
        top += height + gap


def _column_widths(painter: FigurePainter, rows: list[list[str]], size: float) -> list[float]:
    widths = []
    for column in range(max(map(len, rows), default=0)):
        cells = [(row[column], row is rows[0]) for row in rows if column < len(row)]
        widths.append(max(painter.width(text, size, is_bold) for text, is_bold in cells) + painter.em * 0.9)
    return widths


def _draw_row(
    painter: FigurePainter, rect: QRectF, cells: list[str], widths: list[float], size: float, is_heading: bool
) -> None:
    """The columns are stretched, or squeezed, to the width."""
    left, stretch = rect.left(), rect.width() / sum(widths)
    for column, (text, width) in enumerate(zip(cells, widths, strict=False)):
        cell = QRectF(left, rect.top(), width * stretch, rect.height())
        painter.quote(cell, text, RIGHT if column else LEFT, size=size, bold=is_heading)
        left = cell.right()
    y = rect.bottom() + rect.height() * _SPACING / 2
    painter.lines([QLineF(rect.left(), y, rect.right(), y)], painter.theme.ink if is_heading else painter.theme.rule)
