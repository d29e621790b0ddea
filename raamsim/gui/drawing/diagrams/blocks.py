"""The shapes that a stretch of units takes in a diagram, and how each is drawn."""

import math
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor

from raamsim.engine.layers import Floats
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter
from raamsim.gui.drawing.tiles import draw_cells, draw_tile, tile_shape

# A representation is a tile, and a word's code a strip. Units that stand for words are "named", if there is room
# for that. The few units of a network that is followed by hand stand "apart".
Form = Literal["tile", "strip", "named", "apart"]
_STRIP_ASPECT = 5
_MOST_NAMED = 150
_NAME_SIZES = 1.6, 1.4, 1.25, 1.1, 1, SMALL


class Block(NamedTuple):
    """`cells` has each unit's left, top, width and height, within `rect`. `text_size` is that of any names."""

    form: Form
    rect: QRectF
    cells: NDArray[np.float64]
    text_size: float = SMALL

    @property
    def centres(self) -> NDArray[np.float64]:
        """Shaped (units, 2)."""
        corner = self.rect.left(), self.rect.top()
        centres: NDArray[np.float64] = self.cells[:, :2] + self.cells[:, 2:] / 2 + corner
        return centres

    def cell(self, unit: int) -> QRectF:
        return QRectF(*self.cells[unit].tolist()).translated(self.rect.topLeft())

    def unit_at(self, point: QPointF) -> int:
        outside = np.maximum(np.abs(self.centres - (point.x(), point.y())) - self.cells[:, 2:] / 2, 0)
        return int(outside.sum(axis=1).argmin())

    def centred_at(self, x: float, y: float) -> "Block":
        """On whole pixels, so that its cells are even."""
        corner = QPointF(round(x - self.rect.width() / 2), round(y - self.rect.height() / 2))
        return self._replace(rect=QRectF(corner, self.rect.size()))


def grid_shape(form: Form, size: int) -> tuple[int, int]:
    if form == "tile":
        return tile_shape(size)
    columns = math.ceil(size / max(1, round(math.sqrt(size / _STRIP_ASPECT))))
    return math.ceil(size / columns), columns


def grid(form: Form, size: int, cell: float) -> Block:
    cell = float(int(cell)) if cell >= 4 else max(cell, 0.2)
    height, width = grid_shape(form, size)
    rows, columns = np.divmod(np.arange(size), width)
    cells = np.column_stack([columns, rows, np.ones((size, 2))]) * cell
    return Block(form, QRectF(0, 0, width * cell, height * cell), cells)


def apart(size: int, cell: float, pitch: float) -> Block:
    cells = np.array([(unit * pitch, 0, cell, cell) for unit in range(size)])
    return Block("apart", QRectF(0, 0, (size - 1) * pitch + cell, cell), cells)


def named(painter: FigurePainter, names: Sequence[str], width: float, height: float) -> Block | None:
    """A box for each word, in even rows, as large as fits. None if they can't be read in this room."""
    if len(names) > _MOST_NAMED:
        return None
    natural = np.array([painter.width(name, bold=True) + painter.em * 0.7 for name in names])
    for size in _NAME_SIZES:
        widths, pitch = natural * painter.legible(size), painter.em * painter.legible(size) * 1.28
        allowed = height if size == SMALL else height * 0.58  # Larger names aren't worth a smaller tile.
        for count in range(math.ceil(widths.sum() / width), int(allowed / pitch) + 1):
            row_of = ((widths.cumsum() - widths / 2) / widths.sum() * count).astype(int)
            rows = [widths[row_of == row] for row in np.unique(row_of)]
            widest = max(row.sum() for row in rows)
            if widest <= width:
                cells = np.vstack([_justified(row, widest, at * pitch, pitch) for at, row in enumerate(rows)])
                return Block("named", QRectF(0, 0, widest, len(rows) * pitch), cells, size)
    return None


def _justified(widths: NDArray[np.float64], total: float, top: float, height: float) -> NDArray[np.float64]:
    widths = widths + (total - widths.sum()) / len(widths)
    return np.column_stack([widths.cumsum() - widths, np.full(len(widths), top), widths, np.full(len(widths), height)])


def shows_numbers(painter: FigurePainter, block: Block) -> bool:
    margin = painter.em * 0.4 if painter.is_slide else 4
    return block.form != "named" and bool(block.cells[0, 2] >= painter.width("0.00", SMALL) + margin)


def draw_block(painter: FigurePainter, block: Block, values: Floats | None, colour: str, is_bold: bool) -> None:
    """Any but a block of named units. Without `values`, the units are idle."""
    theme, rect = painter.theme, block.rect
    levels = np.zeros(len(block.cells), np.float32) if values is None else values
    frame = theme.rule if values is None else colour
    if block.form == "tile":
        draw_tile(painter, rect, levels, frame, is_bold)
    elif block.form == "strip":
        gap = 1.5 * painter.pixel
        painter.box(rect.adjusted(-gap, -gap, gap, gap), theme.canvas, frame, 1.2 * painter.pixel)
        draw_cells(painter, rect, levels, round(rect.width() / float(block.cells[0, 2])))
    else:
        for unit, pixel in enumerate(painter.pixels(levels).tolist()):
            painter.box(block.cell(unit), QColor(pixel).name(), frame, 2 * painter.pixel, 4 * painter.pixel)
    if values is not None and shows_numbers(painter, block):
        size = round(max(SMALL, 0.75 * block.cells[0, 2] / painter.width("0.00")), 1)
        for unit, value in enumerate(levels.tolist()):
            painter.text(block.cell(unit), f"{value:.2f}", CENTRE, theme.ink_on(value), size)


def draw_named(
    painter: FigurePainter,
    block: Block,
    names: Sequence[str],
    values: Floats | None,
    colour: str,
    marked: Collection[str],
) -> None:
    """Each word on its unit's own shade. The `marked` ones are ringed."""
    theme = painter.theme
    levels = np.zeros(len(names), np.float32) if values is None else values
    frame = theme.rule if values is None else colour
    painter.box(block.rect.marginsAdded(QMarginsF() + 2 * painter.pixel), theme.canvas, frame, 1.2 * painter.pixel, 3)
    for unit, (name, level, pixel) in enumerate(zip(names, levels.tolist(), painter.pixels(levels), strict=True)):
        cell = block.cell(unit).marginsRemoved(QMarginsF() + painter.pixel)
        painter.qt.fillRect(cell, QColor(int(pixel)))
        if name in marked:
            painter.box(cell, "", colour, 2.5 * painter.pixel, 2)
        painter.text(cell, name, CENTRE, theme.ink_on(level), block.text_size, name in marked or level > 0.5)
