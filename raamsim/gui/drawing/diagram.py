"""The network, drawn as in Chrisman's Figure 4: outputs above, inputs below."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor

from raamsim.gui.drawing.painter import CENTRE, LEFT, SMALL, FigurePainter, band, cell_at, cut, usual_limit
from raamsim.models.common.groups import Group, Link, Place
from raamsim.models.common.network import Network
from raamsim.models.common.step import Move, Step

Unit = tuple[Group, int]
_LINES_PER_LAYER = 70
_MOST_FIXED_LINES = 200
_FEW_WEIGHTS = 60
# In a step's animation, patterns travel for this share of the time; then units light up.
_TRAVEL = 0.6


class Block(NamedTuple):
    """One part of a group: `size` units from `first`, in rows of `columns` squares."""

    rect: QRectF
    first: int
    size: int
    columns: int
    cell: float

    def centres(self) -> NDArray[np.float64]:
        """The x and y of each unit, with the shape (size, 2)."""
        rows, columns = np.divmod(np.arange(self.size), self.columns)
        corner = self.rect.left(), self.rect.top()
        centres: NDArray[np.float64] = (np.column_stack([columns, rows]) + 0.5) * self.cell + corner
        return centres


class Placed(NamedTuple):
    """Where a group is drawn, within the room that it was given. `centres` has the shape (units, 2)."""

    blocks: list[Block]
    rect: QRectF
    room: QRectF
    centres: NDArray[np.float64]

    def square(self, unit: int) -> QRectF:
        (x, y), cell = self.centres[unit], self.blocks[0].cell
        return QRectF(x - cell / 2, y - cell / 2, cell, cell)


def place(group: Group, room: QRectF, em: float) -> Placed:
    """As large as fits, in as few rows as keep the units readable."""
    widths, gap = [width for _, width in group.parts], em * 0.6

    def cell_size(rows: int) -> float:
        columns = sum(math.ceil(width / rows) for width in widths)
        across = (room.width() - gap * (len(widths) - 1)) / columns
        return max(0.3, min(across, room.height() / rows, em * (3.2 if group.size <= 8 else 1.9)))

    options = range(1, min(max(widths), 48) + 1)
    best = max(map(cell_size, options))
    rows = next(rows for rows in options if cell_size(rows) >= min(best * 0.85, em))
    cell, spans = cell_size(rows), [math.ceil(width / rows) for width in widths]
    cell = float(int(cell)) if cell >= 4 else cell
    left = round(room.center().x() - (sum(spans) * cell + gap * (len(widths) - 1)) / 2)
    top, blocks, first = round(room.center().y() - rows * cell / 2), list[Block](), 0
    for width, span in zip(widths, spans, strict=True):
        blocks.append(Block(QRectF(left, top, span * cell, math.ceil(width / span) * cell), first, width, span, cell))
        left, first = round(left + span * cell + gap), first + width
    whole = QRectF(blocks[0].rect.left(), top, blocks[-1].rect.right() - blocks[0].rect.left(), rows * cell)
    return Placed(blocks, whole, room, np.vstack([block.centres() for block in blocks]))


def arrange(network: Network, links: Sequence[Link], rect: QRectF, em: float) -> dict[Group, Placed]:
    """A row for each role. Transformation nets stand in a column of their levels, after the first RAAM."""
    groups = list(dict.fromkeys(group for link in links for group in (link.source, link.target)))
    groups = [wire.origin for wire in network.wires if not wire.is_copy] + groups
    nets = [group for group in groups if group.role in ("middle", "result")]
    if not nets:
        rooms = _tiers(groups, rect, em)
    else:
        first = next(group for group in groups if group.role == "hidden")
        joined = [end for link in links if first in link[1:] for end in link[1:]]
        left = [group for group in groups if group in joined and group not in nets]
        right = [group for group in groups if group not in left + nets]
        width = rect.width()
        start, end = (0.38 * width, 0.62 * width) if right else (0.72 * width, width)
        rooms = _tiers(left, cut(rect, right=width - start), em) | _tiers(right, cut(rect, end), em)
        rooms |= _stack(nets, cut(rect, start + em * 0.8, 0, width - end + em * 0.8), em)
    return {group: place(group, room, em) for group, room in rooms.items()}


def _tiers(groups: list[Group], rect: QRectF, em: float) -> dict[Group, QRectF]:
    height, rooms = rect.height(), {}
    tall = max(min(height * 0.17, em * 5.5), 4)
    tops = em * 2.3, (height - tall) / 2, height - tall - em * 2.3
    for roles, top in zip((["output"], ["hidden"], ["input", "state"]), tops, strict=True):
        tier = [group for group in groups if group.role in roles]
        for at, group in enumerate(tier):
            width = rect.width() / len(tier)
            margin = max(em * 0.6, width * 0.12) if roles == ["hidden"] else em * 0.6
            rooms[group] = cut(QRectF(rect.left() + at * width, rect.top() + top, width, tall), margin, 0, margin)
    return rooms


def _stack(groups: list[Group], rect: QRectF, em: float) -> dict[Group, QRectF]:
    """From the bottom up."""
    inner = cut(rect, top=em, bottom=em)
    pitch = inner.height() / len(groups)
    tall = min(max(pitch - em * 1.8, 4), em * 3.8)
    return {
        g: band(inner, max(0, inner.height() - (at + 0.5) * pitch - tall / 2 + em / 2), tall)
        for at, g in enumerate(groups)
    }


class Diagram:
    """Draws one step. `progress` runs from 0 to 1 as the step is animated."""

    def __init__(
        self,
        painter: FigurePainter,
        network: Network,
        step: Step,
        links: Sequence[Link],
        rect: QRectF,
        selected: Unit | None,
        on_click: Callable[[Unit], object],
    ) -> None:
        self.painter, self.network, self.step, self.links = painter, network, step, links
        self.rect, self.on_click = rect, on_click
        self.places = arrange(network, links, cut(rect, bottom=painter.em * 1.2), painter.em)
        self.selected = selected if selected and selected[0] in self.places else None
        weights = step.change.before if step.change else network.weights
        self.matrices = {link: weights.matrix(link.layer) for link in links}
        self.limit = max(1, *map(usual_limit, self.matrices.values()))
        self.dead = {link.target: np.flatnonzero(weights.alive(link.layer) == 0).tolist() for link in links}

    def draw(self, heat_maps: bool = False, progress: float = 1) -> None:
        painter, step = self.painter, self.step
        active = {weighted_sum.layer for weighted_sum in step.sums.values()}
        for link in self.links:
            if heat_maps and not self.selected:
                self._heat_map(link)
            else:
                self._lines(link, link.layer in active)
        self._fixed_paths()
        lit = min(1, max(0, (progress - _TRAVEL) / (1 - _TRAVEL))) if step.moves else progress
        arriving = {move.destination for move in step.moves} if progress < _TRAVEL else set()
        for group, placed in self.places.items():
            values = step.units.get(group)
            if values is not None and group in step.sums and step.phase != "learn":
                values = values * lit
            for part, block in enumerate(placed.blocks):
                self._block(group, block, None if Place(group, part) in arriving else values)
            self._captions(group, placed)
        for move in step.moves:
            self._move(move, progress / _TRAVEL)
        if self.selected:
            painter.box(self.places[self.selected[0]].square(self.selected[1]), "", painter.theme.bad, 3, 2)
        top = self.rect.bottom() - painter.em
        painter.legend(painter.legend(self.rect.left(), top, "activation"), top, "weight", self.limit)

    def _block(self, group: Group, block: Block, values: NDArray[Any] | None) -> None:
        painter, rect, cell = self.painter, block.rect, block.cell
        levels = np.zeros(block.size) if values is None else values[block.first : block.first + block.size]
        frame = painter.theme.rule if values is None else painter.theme.colour(group.colour)
        painter.box(rect.adjusted(-2.5, -2.5, 2.5, 2.5), painter.theme.canvas, frame, 1.6, 3)
        rows, extra = divmod(block.size, block.columns)
        painter.cells(band(rect, 0, rows * cell), levels[: rows * block.columns].reshape(rows, -1))
        if extra:
            painter.cells(QRectF(rect.left(), rect.top() + rows * cell + 1, extra * cell, cell - 1), levels[-extra:])
        if values is not None and cell >= painter.width("0.00", SMALL) + 2:
            for unit, value in enumerate(levels, block.first):
                ink = painter.theme.canvas if value > 0.5 else painter.theme.ink
                painter.text(self.places[group].square(unit), f"{value:.2f}", CENTRE, ink, SMALL)
        for unit in self.dead.get(group, []):
            square = self.places[group].square(unit)
            cross = [QLineF(square.topLeft(), square.bottomRight()), QLineF(square.topRight(), square.bottomLeft())]
            painter.lines(cross, painter.theme.bad, 2)

        def unit_at(point: QPointF) -> int:
            row, column = cell_at(rect, (rows + bool(extra), block.columns), point)
            return block.first + min(row * block.columns + column, block.size - 1)

        def tip(point: QPointF) -> str:
            value = "idle" if values is None else f"{values[unit_at(point)]:.3f}"
            return f"{group.label}, {group.unit_name(unit_at(point))}: {value}"

        painter.spot(rect, tip, lambda point: self.on_click((group, unit_at(point))))

    def _captions(self, group: Group, placed: Placed) -> None:
        painter, em, rect = self.painter, self.painter.em, placed.rect
        colour = painter.theme.colour(group.colour) if group in self.step.units else painter.theme.muted
        reach = em * (0.5 if group.role in ("input", "output", "state") else 0.9)
        wide = QRectF(placed.room.left() - reach, rect.top(), placed.room.width() + 2 * reach, rect.height())
        if group.role in ("hidden", "middle", "result"):
            content = self.step.labels.get(Place(group, 0), "")
            is_long = painter.width(group.label, SMALL, True) > wide.width()
            prefix = "" if group.role == "hidden" else "net "
            title = prefix + group.label.split()[-1] if is_long else group.label
            for top, text, is_name in ((-em - 4, title, True), (rect.height() + 4, content, False)):
                size = 1 if painter.width(text, 1, is_name) < wide.width() else SMALL
                span = min(painter.width(text, size, is_name) + 8, wide.width()) if text else 0
                plate = QRectF(rect.center().x() - span / 2, rect.top() + top, span, em)
                painter.box(plate, painter.theme.canvas, radius=3)
                write = painter.text if is_name else painter.quote
                write(plate, text, CENTRE, colour, size, is_name)
            return
        near, far = (
            (-em - 4, -2.1 * em - 4) if group.role == "output" else (rect.height() + 4, rect.height() + 1.1 * em + 4)
        )
        painter.text(QRectF(wide.left(), rect.top() + far, wide.width(), em), group.label, CENTRE, colour, bold=True)
        blocks = placed.blocks
        for part, (block, (name, _)) in enumerate(zip(blocks, group.parts, strict=True)):
            left = block.rect.left() - em * 0.25 if part else wide.left()
            right = block.rect.right() + em * 0.25 if block is not blocks[-1] else wide.right()
            content = self.step.labels.get(Place(group, part), "")
            span = min(painter.width(content or name) + 2, right - left)
            start = min(max(block.rect.center().x() - span / 2, left), right - span)
            ink = painter.theme.ink if content else painter.theme.muted
            painter.quote(QRectF(start, rect.top() + near, span, em), content or name, LEFT, ink)

    def _lines(self, link: Link, is_active: bool) -> None:
        matrix, theme = self.matrices[link], self.painter.theme
        flat, chosen = matrix.ravel(), np.arange(matrix.size)
        if self.selected:
            group, unit = self.selected
            if group not in (link.source, link.target):
                return
            grid = chosen.reshape(matrix.shape)
            chosen, is_active = grid[unit] if group == link.target else grid[:, unit], True
        is_net = link.target.role in ("middle", "result")
        most = round(_LINES_PER_LAYER * (4 if self.selected else 0.4 if is_net else 1))
        if len(chosen) > most:
            chosen = chosen[np.argpartition(np.abs(flat[chosen]), -most)[-most:]]
        targets, sources = np.divmod(chosen, matrix.shape[1])
        ends = np.hstack([self.places[link.source].centres[sources], self.places[link.target].centres[targets]])
        strengths = np.ceil(np.minimum(np.abs(flat[chosen]) / self.limit, 1) * 5) * np.sign(flat[chosen])
        is_bold = matrix.size <= _FEW_WEIGHTS or self.selected
        for strength, lines in groupby(sorted(zip(strengths.tolist(), ends.tolist(), strict=True)), lambda p: p[0]):
            opacity = (0.3 + 0.14 * abs(strength)) * (1 if is_active else 0.25)
            width = abs(strength) * 0.9 if is_bold else 0
            colour = theme.weight[-1] if strength > 0 else theme.weight[0]
            self.painter.lines([QLineF(*line) for _, line in lines], colour, width, opacity)

    def _heat_map(self, link: Link) -> None:
        painter, matrix = self.painter, self.matrices[link]
        lower, upper = self.places[link.source].rect, self.places[link.target].rect
        if link.target.role in ("middle", "result"):
            self._lines(link, True)
            return
        outer = lower if link.target.role == "hidden" else upper
        is_above = link.source.role == "hidden"
        top, bottom = (
            upper.bottom() + (8 if is_above else painter.em + 6),
            lower.top() - (painter.em + 6 if is_above else 8),
        )
        rect = QRectF(outer.left(), top, outer.width(), max(bottom - top, 2))
        shown = matrix.T if is_above else matrix
        painter.cells(rect, shown, self.limit)
        painter.box(rect, outline=painter.theme.rule)

        def tip(point: QPointF) -> str:
            row, column = cell_at(rect, shown.shape, point)
            target, source = (column, row) if is_above else (row, column)
            names = f"{link.source.unit_name(source)} → {link.target.unit_name(target)}"
            return f"{link.layer.name}, {names}: {matrix[target, source]:+.3f}"

        painter.spot(rect, tip)

    def _fixed_paths(self) -> None:
        """What is wired rather than learned."""
        painter, network, places = self.painter, self.network, self.places
        moving = {move.origin.group for move in self.step.moves}
        for origin, destination, is_copy in network.wires:
            if origin not in places or destination not in places:
                continue
            if not is_copy:
                self._one_to_one(origin, destination)
            elif origin not in moving:
                self._arrow(places[origin].rect, places[destination].rect, painter.theme.muted)

    def _one_to_one(self, origin: Group, destination: Group) -> None:
        painter = self.painter
        ends = zip(self.places[origin].centres.tolist(), self.places[destination].centres.tolist(), strict=False)
        lines = [QLineF(*start, *end) for start, end in ends]
        painter.lines(lines[:_MOST_FIXED_LINES], painter.theme.muted, 0, 0.3)
        active = np.flatnonzero(self.step.units.get(origin, ()))
        painter.lines([lines[unit] for unit in active], painter.theme.colour(origin.colour), 3)

    def _arrow(self, origin: QRectF, destination: QRectF, colour: str) -> None:
        if destination.left() > origin.right() or destination.right() < origin.left():
            is_right = destination.left() > origin.right()
            start = QPointF(origin.right() + 5 if is_right else origin.left() - 5, origin.center().y())
            end = QPointF(destination.left() - 5 if is_right else destination.right() + 5, destination.center().y())
            self.painter.arrow(start, QPointF((start.x() + end.x()) / 2, start.y()), end, colour)
            return
        start = QPointF(origin.right() + 5, origin.center().y())
        end = QPointF(destination.right() + 5, destination.center().y())
        far = min(max(start.x(), end.x()) + self.painter.em * 3, self.rect.right() + self.painter.em)
        self.painter.arrow(start, QPointF(far, (start.y() + end.y()) / 2), end, colour)

    def _move(self, move: Move, share: float) -> None:
        if move.origin[0] not in self.places or move.destination[0] not in self.places:
            return
        origin, destination = (self.places[group].blocks[part] for group, part in (move.origin, move.destination))
        if share >= 1:
            self._arrow(origin.rect, destination.rect, self.painter.theme.accent)
            return
        eased = share * share * (3 - 2 * share)
        centres = origin.centres() * (1 - eased) + destination.centres() * eased
        cell = origin.cell * (1 - eased) + destination.cell * eased
        for (x, y), pixel in zip(centres.tolist(), self.painter.pixels(move.pattern).tolist(), strict=True):
            square = QRectF(x - cell / 2, y - cell / 2, cell, cell)
            self.painter.box(square, QColor(pixel).name(), self.painter.theme.accent)
