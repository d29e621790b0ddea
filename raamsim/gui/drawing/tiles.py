"""Draws a pattern as a tile. It has the same shape in every view, so that the eye can follow it."""

import math
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from raamsim.engine.layers import Floats
from raamsim.gui.drawing.painter import FigurePainter, band, cell_at

_BEST_ASPECT = 1.6  # Columns for each row.
_WIDEST_ASPECT = 3
# A pattern that fills no grid, such as one of 5 units, is a single row if it is no longer than this.
_LONGEST_ROW = 7


@cache
def tile_shape(size: int) -> tuple[int, int]:
    """Return a tile's rows and columns: 5 by 8 for 40 units. If `size` fills no grid, the last row is short."""
    grids = [(rows, size // rows) for rows in range(2, math.isqrt(size) + 1) if size % rows == 0]
    grids = [(rows, columns) for rows, columns in grids if columns <= rows * _WIDEST_ASPECT]
    if grids and size > 4:
        return min(grids, key=lambda grid: abs(math.log(grid[1] / grid[0] / _BEST_ASPECT)))
    if size <= _LONGEST_ROW:
        return 1, size
    columns = math.ceil(math.sqrt(size * _BEST_ASPECT))
    return math.ceil(size / columns), columns


def fitted_tile(room: QRectF, size: int) -> QRectF:
    """Return the largest tile with square cells that fits, in the middle of the room."""
    rows, columns = tile_shape(size)
    cell = min(room.width() / columns, room.height() / rows)
    tile = QRectF(0, 0, columns * cell, rows * cell)
    tile.moveCenter(room.center())
    return tile


def draw_tile(
    painter: FigurePainter,
    rect: QRectF,
    pattern: Floats,
    colour: str,
    is_bold: bool = False,
    limit: float | None = None,
) -> None:
    """Draw a pattern's cells in `rect`, and a frame just outside it. With a `limit`, the values are signed."""
    gap = min(max(rect.height() * 0.05, 1.5), 4 * painter.pixel)
    frame = rect.adjusted(-gap, -gap, gap, gap)
    painter.box(frame, painter.theme.canvas, colour, gap * (0.9 if is_bold else 0.6) + 0.5, gap * 1.5)
    draw_cells(painter, rect, pattern, tile_shape(len(pattern))[1], limit)


def draw_cells(painter: FigurePainter, rect: QRectF, pattern: Floats, columns: int, limit: float | None = None) -> None:
    """Draw a pattern in rows of so many cells. The last row may be short."""
    full_rows, extra = divmod(len(pattern), columns)
    height = rect.height() / (full_rows + bool(extra))
    painter.cells(band(rect, 0, full_rows * height), np.reshape(pattern[: full_rows * columns], (-1, columns)), limit)
    if extra:
        last_row = QRectF(rect.left(), rect.bottom() - height, rect.width() * extra / columns, height)
        painter.cells(last_row, pattern[-extra:], limit)


def unit_at(rect: QRectF, size: int, point: QPointF) -> int:
    """Return the number of the unit under a point of a tile."""
    shape = tile_shape(size)
    row, column = cell_at(rect, shape, point)
    return min(row * shape[1] + column, size - 1)
