"""Where everything stands, as in Chrisman's Figures 1 and 4: inputs below, spaces in the middle, outputs above."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF

from raamsim.gui.drawing.diagrams.blocks import Block, Form, apart, grid, grid_shape, named
from raamsim.gui.drawing.diagrams.scene import Scene
from raamsim.gui.drawing.painter import FigurePainter, cut
from raamsim.gui.drawing.tiles import tile_shape
from raamsim.models.common.groups import Group, Link, Place
from raamsim.models.common.network import Network

LEFTWARD, RIGHTWARD = -1, 1
_MOST_WEIGHTS_BY_HAND = 20
# Lengths in the layout's `unit`, which is about a line of text.
CAPTION = 2.3
_LOOP_MARGIN = 3.6
_PART_GAP = 1.4
_WIDEST_SLOT = 10
_LARGEST_CELL = 2.7
_NET_GAP = 3.4
# A net's tiles, against those of the spaces.
_NET_SCALE = 0.7


def is_followed_by_hand(network: Network) -> bool:
    """So small that every unit and every weight can carry its number."""
    count = sum(link.source.size * link.target.size for link in network.links)
    return count <= _MOST_WEIGHTS_BY_HAND and not network.wires


@dataclass
class Placed:
    """A block for each of a group's parts, and the `slots` that their captions may span.

    `side` is the side on which its loop runs, or 0 if it stands between others and has none.
    """

    blocks: list[Block]
    slots: list[QRectF]
    side: int = 0

    @property
    def rect(self) -> QRectF:
        return reduce(QRectF.united, (block.rect for block in self.blocks))

    @property
    def centres(self) -> NDArray[np.float64]:
        return np.vstack([block.centres for block in self.blocks])

    def cell(self, unit: int) -> QRectF:
        for block in self.blocks:
            if unit < len(block.cells):
                return block.cell(unit)
            unit -= len(block.cells)
        raise IndexError(unit)


class _Room(NamedTuple):
    rect: QRectF
    side: int


class Layout:
    """With `wide_gaps`, the spaces are small, which leaves more room for the weights."""

    def __init__(self, painter: FigurePainter, scene: Scene, rect: QRectF, wide_gaps: bool = False) -> None:
        self._painter, self._scene, self.rect = painter, scene, rect
        lines = 21 if painter.is_slide else 24
        self.unit = min(max(min(rect.height() / lines, rect.width() / 44), painter.em * 0.85), painter.em * 1.6)
        self.places: dict[Group, Placed] = {}
        # The spaces' share of the height between inputs and outputs. Several ports' names need more of it.
        self._space_share = 0.4 if max(len(scene.encoders), len(scene.decoders)) == 1 else 0.33
        if wide_gaps or len(scene.nets) > 1:
            self._space_share = 0.18 if wide_gaps else 0.26
        inputs = {link.source: link.target for link in scene.encoders}
        inputs |= {wire.origin: wire.destination for wire in scene.fixed}
        outputs = {link.target: link.source for link in scene.decoders}
        # The space that each input or output is joined to.
        self.space_of = inputs | outputs
        if is_followed_by_hand(scene.network):
            self._place_apart([*outputs, *scene.spaces, *inputs])
            return
        rooms = self._rooms(inputs) | self._rooms(outputs)
        cell = min(
            (self._cell(group, room.rect) for group, room in rooms.items() if not group.has_word_units), default=0
        )
        for group, room in rooms.items():
            self.places[group] = self._place_outer(group, room, cell)
        self._line_up(list(inputs))
        top = max((self.places[group].rect.bottom() for group in outputs), default=rect.top() + rect.height() * 0.2)
        bottom = min((self.places[group].rect.top() for group in inputs), default=rect.bottom() - rect.height() * 0.2)
        self._place_middle(QRectF(rect.left(), top, rect.width(), max(bottom - top, 1)))

    def block(self, place: Place) -> Block:
        return self.places[place.group].blocks[place.part]

    def _place_apart(self, groups: list[Group]) -> None:
        room = cut(self.rect, 0, self.unit * CAPTION, self.unit * 3, self.unit * CAPTION)  # A bias is on the right.
        cell = min(self.unit * 3, room.height() / 6)
        levels = {"output": room.top() + cell / 2, "input": room.bottom() - cell / 2}
        for group in groups:
            pitch = min(room.width() / max(group.size, 3), self.unit * 13)
            block = apart(group.size, min(cell, pitch), pitch)
            block = block.centred_at(room.center().x(), levels.get(group.role, room.center().y()))
            self.places[group] = Placed([block], [room])

    def _rooms(self, tier: dict[Group, Group]) -> dict[Group, _Room]:
        """Side by side, each over or under its own space. The outermost leave room for their loops."""
        scene, rect = self._scene, self.rect
        groups = sorted(tier, key=lambda group: scene.spaces.index(tier[group]))
        is_alone = len(groups) == 1
        sides = dict.fromkeys(groups, 0)
        if groups and tier[groups[-1]] == scene.spaces[-1] and (len(scene.spaces) == 2 or not scene.nets):
            sides[groups[-1]] = RIGHTWARD
        if groups and tier[groups[0]] == scene.spaces[0]:
            sides[groups[0]] = LEFTWARD
        sides = {group: side if scene.recurring_parts(group) else 0 for group, side in sides.items()}
        margin = self.unit * _LOOP_MARGIN
        room = cut(rect, margin * (LEFTWARD in sides.values()) + 3, 0, margin * (RIGHTWARD in sides.values()) + 3)
        if is_alone and (scene.nets or len(scene.spaces) == 2):
            spare = room.width() * (0.25 if len(scene.recurring_parts(groups[0])) > 1 else 0.42)
            room = cut(room, left=spare) if sides[groups[0]] == RIGHTWARD else cut(room, right=spare)
        shares = np.array([4.5 if group.has_word_units else 1.0 for group in groups])
        gap, left, rooms = self.unit * _PART_GAP, room.left(), {}
        for group, share in zip(groups, (shares / shares.sum()).tolist(), strict=True):
            width = max((room.width() - gap * (len(groups) - 1)) * share, 1)
            rooms[group] = _Room(QRectF(left, room.top(), width, room.height()), sides[group])
            left += width + gap
        return rooms

    def _forms(self, group: Group) -> list[Form]:
        recurring = self._scene.recurring_parts(group)
        return ["tile" if part in recurring else "strip" for part in range(len(group.parts))]

    def _cell(self, group: Group, room: QRectF) -> float:
        """The largest cell with which all of a group's parts fit side by side."""
        shapes = [grid_shape(form, size) for form, (_, size) in zip(self._forms(group), group.parts, strict=True)]
        across = max(room.width() - self.unit * _PART_GAP * (len(shapes) - 1), room.width() / 2)
        tallest, columns = max(rows for rows, _ in shapes), sum(columns for _, columns in shapes)
        return min(across / columns, self.rect.height() * 0.15 / tallest, self.unit * _LARGEST_CELL)

    def _place_outer(self, group: Group, room: _Room, cell: float) -> Placed:
        rect, unit = room.rect, self.unit
        if group.has_word_units:
            words = named(self._painter, group.unit_names, rect.width(), self.rect.height() * 0.29)
            blocks = [words or grid("strip", group.size, self._cell(group, rect))]
        else:
            blocks = [grid(form, size, cell) for form, (_, size) in zip(self._forms(group), group.parts, strict=True)]
        is_tree = len(self._scene.recurring_parts(group)) > 1
        inset = unit * (CAPTION + 0.5 * is_tree) + max(block.rect.height() for block in blocks) / 2
        y = rect.top() + inset if group.role == "output" else rect.bottom() - inset
        # A sentence's tile stands on the side of its loop.
        parts = list(range(len(blocks)))
        if room.side != RIGHTWARD and not is_tree:
            parts.reverse()
        widths = [block.rect.width() for block in blocks]
        spare = (rect.width() + unit * _PART_GAP - sum(widths)) / len(blocks)
        gap = min(spare, max(unit * _WIDEST_SLOT - min(widths), unit * _PART_GAP * 2))
        left, slots = rect.center().x() - (sum(widths) + gap * len(blocks)) / 2, [rect] * len(blocks)
        for part in parts:
            slot = QRectF(left, rect.top(), widths[part] + gap, rect.height())
            blocks[part], left = blocks[part].centred_at(slot.center().x(), y), slot.right()
            slots[part] = cut(slot, unit * 0.3, 0, unit * 0.3).intersected(self.rect)
        return Placed(blocks, slots, room.side)

    def _line_up(self, inputs: list[Group]) -> None:
        """Their tops, so that no band passes behind a taller neighbour."""
        top = min((self.places[group].rect.top() for group in inputs), default=0)
        for placed in (self.places[group] for group in inputs):
            rise = top - placed.rect.top()
            placed.blocks = [block._replace(rect=block.rect.translated(0, rise)) for block in placed.blocks]

    def _place_middle(self, room: QRectF) -> None:
        scene, unit = self._scene, self.unit
        lanes = [[link.target for link in net if link.target not in scene.spaces] for net in scene.nets]
        longest = max(lanes, key=len, default=[])
        columns = [tile_shape(space.size)[1] for space in scene.spaces]
        gaps = len(longest) + len(scene.spaces) - 1
        row = cut(room, unit * _LOOP_MARGIN, 0, unit * (_LOOP_MARGIN if len(scene.spaces) == 2 else 0.5))
        across = max(row.width() - gaps * unit * _NET_GAP, row.width() / 2)
        cell = across / (sum(columns) + _NET_SCALE * sum(tile_shape(group.size)[1] for group in longest))
        tallest = max(tile_shape(space.size)[0] for space in scene.spaces)
        cell = min(cell, room.height() * self._space_share / tallest, unit * _LARGEST_CELL * 1.2)
        cell = min(cell, room.width() * 0.36 / max(columns))
        tiles = [grid("tile", space.size, cell) for space in scene.spaces]
        xs = [self._middle_of(space) for space in scene.spaces]
        if gaps:
            # The spaces stand by their own ports, or as far out as the nets need.
            halves = [tile.rect.width() / 2 for tile in tiles]
            between = across - sum(columns) * cell if longest else 0
            wanted = min(between, len(longest) * unit * 7) + gaps * unit * _NET_GAP * 1.5
            xs[0] = max(min(xs[0], row.center().x() - wanted / 2 - halves[0]), row.left() + halves[0])
            if len(tiles) == 2:
                xs[1] = min(max(xs[1], row.center().x() + wanted / 2 + halves[1]), row.right() - halves[1])
        for space, tile, x in zip(scene.spaces, tiles, xs, strict=True):
            self.places[space] = Placed([tile.centred_at(x, room.center().y())], [room])
        for at, (net, groups) in enumerate(zip(scene.nets, lanes, strict=True)):
            offset = (at - (len(lanes) - 1) / 2) * room.height() * 0.28
            self._place_net(net, groups, cell * _NET_SCALE, room, room.center().y() + offset)

    def _middle_of(self, space: Group) -> float:
        rects = [self.places[group].rect for group, own in self.space_of.items() if own == space]
        return reduce(QRectF.united, rects).center().x() if rects else self.rect.center().x()

    def _place_net(self, net: list[Link], groups: list[Group], cell: float, room: QRectF, y: float) -> None:
        """Evenly, between the spaces or else to the right of the only one."""
        spaces = self._scene.spaces
        left = self.places[spaces[0]].rect.right()
        right = self.places[spaces[1]].rect.left() if len(spaces) == 2 else room.right() - self.unit
        tiles = {}
        for group in groups if net[0].source == spaces[0] else reversed(groups):
            tiles[group] = grid("tile", group.size, min(cell, room.height() * 0.2 / tile_shape(group.size)[0]))
        gap = (right - left - sum(tile.rect.width() for tile in tiles.values())) / (len(tiles) + len(spaces) - 1)
        for group, tile in tiles.items():
            left += gap + tile.rect.width()
            self.places[group] = Placed([tile.centred_at(left - tile.rect.width() / 2, y)], [room])
