"""Draws the inside of a gated cell: the old state, the two gates, the proposal and the new state, each as a tile."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from raamsim.engine.layers import Floats
from raamsim.gui.drawing.marks import draw_flow, draw_tile, fitted_tile
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter, band, cut, round_limit
from raamsim.gui.drawing.theme import look
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Label, Pattern, Step

_LINES_ACROSS, _LINES_DOWN = 27, 17
_TALLEST = 0.72  # For its width.


class _Box(NamedTuple):
    """A tile of the drawing, with its words."""

    title: str
    remark: str
    values: Floats
    is_signed: bool = False


def draw_cells_inside(painter: FigurePainter, rect: QRectF, network: Network, steps: list[Step], part: str) -> None:
    """Draw the cell of each step, or its read-out if it has no cell, side by side."""
    for step, room in side_by_side(painter, rect, steps):
        (draw_cell if step.inner else _draw_read_out)(painter, room, network, step)


def side_by_side(painter: FigurePainter, rect: QRectF, steps: list[Step]) -> list[tuple[Step, QRectF]]:
    """Give each step an equal share of the width. Where that is narrow, the first step has it all."""
    steps = steps[:1] if painter.is_narrow(rect) else steps
    width = rect.width() / len(steps)
    return [(step, cut(rect, at * width, 0, rect.width() - (at + 1) * width)) for at, step in enumerate(steps)]


def _draw_read_out(painter: FigurePainter, rect: QRectF, network: Network, step: Step) -> None:
    """Draw the pattern that a lone answer is read from, and the answer."""
    assert step.label
    painter = painter.filling(rect, _LINES_ACROSS, _LINES_DOWN, most=1.4)
    em, colour = painter.em, painter.theme.colour(network.colour(network.routes[0].target))
    row = band(rect, rect.height() / 2 - em * 5, em * 9)
    box = _Box("the last pattern", "", step.whole.values)
    tile = _draw_box(painter, cut(row, right=row.width() * 0.6), box, colour, is_named_above=True)
    word = QRectF(row.left() + row.width() * 0.68, tile.center().y() - em, row.width() * 0.32, em * 2)
    draw_flow(painter, _between(tile, word, em * 0.5), colour, max(em * 0.11, 1.5))
    painter.text(QRectF(tile.right(), word.top() - em / 2, word.left() - tile.right(), em), "read-out", CENTRE, colour)
    painter.quote(word, step.label.text, colour=colour, size=1.6, bold=True)


def draw_cell(painter: FigurePainter, rect: QRectF, network: Network, step: Step) -> None:
    """Draw the state passing through the update gate, and beneath that the making of the proposal."""
    colour = painter.theme.colour(network.colour(step.column))
    spare = max(rect.height() - rect.width() * _TALLEST, 0)
    rect = cut(rect, top=spare / 2, bottom=spare / 2)
    painter = painter.filling(rect, _LINES_ACROSS, _LINES_DOWN, most=1.4)
    em, word = painter.em, next(part.text for part in step.inputs if isinstance(part, Label))
    old, new = (part.values for part in (*step.inputs, *step.outputs) if isinstance(part, Pattern))
    painter.quote(band(rect, 0, em), f"The {step.actor}, with its loop", CENTRE, colour, bold=True)
    grid = cut(rect, em * 0.7, em * 2.3, em * 0.3)
    shade = look().opposite
    boxes = [
        _Box("old state", "", old),
        _Box("update gate", f"{shade}: replace it", step.inner["update"]),
        _Box("new state", "", new),
        _Box("reset gate", f"{shade}: consult it", step.inner["reset"]),
        _Box("proposal", "what to put instead", step.inner["proposal"] * 0.5 + 0.5),  # Shown like a state.
        _Box(word, "its learned code", step.inner["code"], is_signed=True),
    ]
    width, height = grid.width() / 3, grid.height() / 2
    tiles = []
    for at, box in enumerate(boxes):
        room = QRectF(grid.left() + at % 3 * width, grid.top() + at // 3 * height, width, height)
        tiles.append(_draw_box(painter, room, box, colour, is_named_above=at < 3))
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
    """Draw a tile, with its words on the side that is away from the other row, and return its place."""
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
    limit = round_limit(box.values) if box.is_signed else None
    draw_tile(painter, tile, box.values, frame, not box.remark, limit, box.title)
    return tile


def _between(start: QRectF, end: QRectF, gap: float) -> list[QPointF]:
    """Return the ends of an arrow from one tile to the next, across or up or down."""
    x, y = start.center().x(), start.center().y()
    if end.left() > start.right():
        return [QPointF(start.right() + gap, y), QPointF(end.left() - gap, y)]
    if end.right() < start.left():
        return [QPointF(start.left() - gap, y), QPointF(end.right() + gap, y)]
    if end.top() > start.bottom():
        return [QPointF(x, start.bottom() + gap), QPointF(x, end.top() - gap)]
    return [QPointF(x, start.top() - gap), QPointF(x, end.bottom() + gap)]
