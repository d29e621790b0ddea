"""One turn of a gated cell: the old state, the two gates, the proposal and the new state, each as a tile."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from raamsim.engine.layers import Floats
from raamsim.gui.drawing.captions import filling
from raamsim.gui.drawing.marks import draw_flow
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter, band, cut, round_limit
from raamsim.gui.drawing.theme import look
from raamsim.gui.drawing.tiles import draw_tile, fitted_tile, unit_at
from raamsim.models.common.decoding import STOP
from raamsim.models.common.trace import Gating

_LINES_ACROSS, _LINES_DOWN = 27, 17
_TALLEST = 0.72  # For its width.


class _Box(NamedTuple):
    title: str
    remark: str
    values: Floats
    is_signed: bool = False


def draw_gating(painter: FigurePainter, rect: QRectF, gating: Gating, title: str, colour: str) -> None:
    """Along the top, the state passes through the update gate. Beneath, a proposal is made for it."""
    spare = max(rect.height() - rect.width() * _TALLEST, 0)
    rect = cut(rect, top=spare / 2, bottom=spare / 2)
    painter = filling(painter, rect, _LINES_ACROSS, _LINES_DOWN, most=1.4)
    em, word = painter.em, "(start)" if gating.word == STOP else gating.word
    painter.quote(band(rect, 0, em), title, CENTRE, colour, bold=True)
    grid = cut(rect, em * 0.7, em * 2.3, em * 0.3)
    shade = look().opposite
    rows = [
        [
            _Box("old state", "", gating.before),
            _Box("update gate", f"{shade}: replace it", gating.update),
            _Box("new state", "", gating.after),
        ],
        [
            _Box("reset gate", f"{shade}: consult it", gating.reset),
            _Box("proposal", "what to put instead", gating.proposal),
            _Box(word, "its learned code", gating.code, is_signed=True),
        ],
    ]
    width, height = grid.width() / 3, grid.height() / 2
    tiles = []
    for row, boxes in enumerate(rows):
        for column, box in enumerate(boxes):
            room = QRectF(grid.left() + column * width, grid.top() + row * height, width, height)
            tiles.append(_draw_box(painter, room, box, colour, is_named_above=row == 0))
    before, update, after, reset, proposal, code = tiles
    thickness = max(em * 0.11, 1.5)
    for start, end in ((before, update), (update, after), (before, reset), (reset, proposal), (code, proposal)):
        draw_flow(painter, _between(start, end, em * 0.3), colour, thickness)
    draw_flow(painter, _between(proposal, update, em * 0.3), colour, thickness)
    # The loop, over the top and down the sides.
    top, left, right = grid.top() - em * 0.6, before.left() - em * 1.3, after.right() + em * 0.8
    y = before.center().y()
    corners = [(after.right() + 4, y), (right, y), (right, top), (left, top), (left, y), (before.left() - 4, y)]
    draw_flow(painter, [QPointF(*corner) for corner in corners], colour, thickness)


def _draw_box(painter: FigurePainter, room: QRectF, box: _Box, colour: str, is_named_above: bool) -> QRectF:
    """Returns the place of its tile. The words stand on the side that is away from the other row."""
    em = painter.em
    words = band(room, 0 if is_named_above else -em * 2, em * 2)
    margins = (em * 2.2, em * 0.9) if is_named_above else (em * 0.9, em * 2.2)
    tile = fitted_tile(cut(room, em * 1.1, margins[0], em * 1.1, margins[1]), len(box.values))
    words.moveTop(tile.top() - em * 2.2 if is_named_above else tile.bottom() + em * 0.2)
    ink = colour if box.is_signed else ""
    painter.quote(band(words, 0 if box.remark else em, em), box.title, CENTRE, ink, bold=True)
    if painter.width(box.remark, SMALL) < room.width():
        painter.note(band(words, em, em), box.remark, CENTRE)
    frame = colour if box.remark else painter.theme.ink
    draw_tile(painter, tile, box.values, frame, not box.remark, round_limit(box.values) if box.is_signed else None)
    painter.spot(tile, partial(_tip, box, tile))
    return tile


def _between(start: QRectF, end: QRectF, gap: float) -> list[QPointF]:
    """From one tile's side to that of the next, across or up or down."""
    x, y = start.center().x(), start.center().y()
    if end.left() > start.right():
        return [QPointF(start.right() + gap, y), QPointF(end.left() - gap, y)]
    if end.right() < start.left():
        return [QPointF(start.left() - gap, y), QPointF(end.right() + gap, y)]
    if end.top() > start.bottom():
        return [QPointF(x, start.bottom() + gap), QPointF(x, end.top() - gap)]
    return [QPointF(x, start.top() - gap), QPointF(x, end.bottom() + gap)]


def _tip(box: _Box, tile: QRectF, point: QPointF) -> str:
    unit = unit_at(tile, len(box.values), point)
    return f"{box.title}, unit {unit + 1}: {box.values[unit]:.3f}"
