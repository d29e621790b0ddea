"""Chooses what the diagram of a step shows, and where each group of units lies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.data.trees import leaves
from raamsim.gui.drawing.marks import tile_shape
from raamsim.gui.drawing.painter import SMALL, FigurePainter, cut
from raamsim.models.common.groups import NET_ROLES, Group, Link, Move, Place
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Part, Pattern, Step


def outer_group(link: Link) -> Group:
    """Return an encoder's input or a decoder's output, which has its column's colour."""
    return link.source if link.target.role == "hidden" else link.target


class DiagramContent:
    """What a diagram shows: one or two `spaces`, their encoders and decoders, and a `net` between them.

    Of a network with more, it keeps those that come first among the links.
    """

    def __init__(self, network: Network, step: Step, links: Sequence[Link]) -> None:
        self.network, self.step = network, step
        self.is_by_hand = is_followed_by_hand(network)
        ends = [group for link in links for group in (link.source, link.target)]
        self.spaces = list(dict.fromkeys(group for group in ends if group.role == "hidden"))[:2]
        self._destinations = {origin.group: destination.group for origin, destination in reversed(network.copies)}
        self.net = self._net_among(links)
        self.encoders = [link for link in links if link.target in self.spaces]
        self.decoders = [link for link in links if link.source in self.spaces and link.target.role == "output"]
        # Groups that drive a space through weights that never learn.
        self.fixed = [wire for wire in network.wires if wire.destination in self.spaces]
        # The space to which the net's result is copied.
        self.destination = self._destinations[self.net[-1].target] if self.net else None
        if self.net and [self.destination] == self.spaces:
            self._decode_from_result()
        self.weights = step.correction.change.before if step.correction else network.weights

    @property
    def links(self) -> list[Link]:
        return [*self.encoders, *self.net, *self.decoders]

    @property
    def net_groups(self) -> list[Group]:
        """The net's own groups of units, which are drawn between the spaces."""
        return [link.target for link in self.net if link.target not in self.spaces]

    def recurring_parts(self, group: Group) -> list[int]:
        """Return the parts of an input or an output that hold a representation."""
        places = [place for move in self.network.copies for place in move]
        return [place.part for place in places if place.group == group]

    def is_active(self, link: Link) -> bool:
        return any(weighted_sum.layer == link.layer for weighted_sum in self.step.sums.values())

    def part_at(self, place: Place) -> Part | None:
        """Return the word or pattern that some units hold or, if they are being corrected, should hold."""
        part = self.step.holds.get(place)
        return part.target or part if part and self.step.correction else part

    def text_at(self, place: Place) -> str:
        """Return what to write at some units. The words in a pattern are quoted, and a guess has a question mark."""
        part = self.part_at(place)
        if isinstance(part, Pattern) and part.maker and part.is_encoded:
            if not part.has_words:
                return "no words yet"
            return part.text if self.network.language(part.maker.column).is_tree else f"“{part.text}”"
        return "" if part is None else f"{part.text}?" if part is self.step.guess else part.text

    def heard(self) -> list[str]:
        """Return the words that have gone in so far."""
        step = self.step
        count = step.path[0] + 1 if step.path and step.phase == "encode" else len(step.structure)
        return leaves(step.structure[:count])

    def _net_among(self, links: Sequence[Link]) -> list[Link]:
        """Return the layers of the first net that starts in a space. With two spaces, it must join them."""
        nets = {layers[0]: list(map(self.network.link, layers)) for layers in self.network.nets.values()}
        for net in (nets[link.layer] for link in links if link.layer in nets and link.source in self.spaces):
            if len(self.spaces) == 1 or {net[0].source, self._destinations[net[-1].target]} == set(self.spaces):
                return net
        return []

    def _decode_from_result(self) -> None:
        """Unroll a net that leads back to its own space, so that the decoder is drawn reading its result."""
        network, step, space, result = self.network, self.step, self.net[0].source, self.net[-1].target
        route = next(route for route in network.routes if self.net[0].layer in network.nets.get(route.name, ()))
        blank = np.zeros((1, space.size), np.float32)
        layer = network.cached(("decoder", route.name), lambda: network.decode(route, blank, 1).levels[0].layer)
        decoder = next((link for link in self.decoders if link.layer == layer), None)
        if decoder is None:
            return
        units = dict(step.units)
        if reading := step.sums.get(decoder.target):
            if not np.array_equal(units.setdefault(result, reading.source), reading.source):
                return
            if space not in step.sums:
                del units[space]
        self.spaces.append(result)
        self.decoders = [link._replace(source=result) if link == decoder else link for link in self.decoders]
        moves = []
        for move in step.moves:
            if move.origin.group == decoder.target:
                moves.append(Move(move.origin, Place(result)))
            elif move.origin.group != result:
                moves.append(move)
        self.step = replace(step, units=units, moves=moves)


# A representation is a tile, and a word's code a strip. Units that stand for words are "named", if there is room
# for that. The few units of a network that is followed by hand stand "apart".
Form = Literal["tile", "strip", "named", "apart"]
_STRIP_ASPECT = 5
_MOST_NAMED = 150
_NAME_SIZES = 1.6, 1.4, 1.25, 1.1, 1, SMALL


class Block(NamedTuple):
    """Some units that are drawn together. `cells` has each one's left, top, width and height, within `rect`."""

    form: Form
    rect: QRectF
    cells: NDArray[np.float64]
    text_size: float = SMALL

    @property
    def centres(self) -> NDArray[np.float64]:
        """The centre of each unit, shaped (units, 2)."""
        corner = self.rect.left(), self.rect.top()
        centres: NDArray[np.float64] = self.cells[:, :2] + self.cells[:, 2:] / 2 + corner
        return centres

    def cell(self, unit: int) -> QRectF:
        return QRectF(*self.cells[unit].tolist()).translated(self.rect.topLeft())

    def unit_at(self, point: QPointF) -> int:
        outside = np.maximum(np.abs(self.centres - (point.x(), point.y())) - self.cells[:, 2:] / 2, 0)
        return int(outside.sum(axis=1).argmin())

    def centred_at(self, x: float, y: float) -> "Block":
        """Return the block moved to a point, on whole pixels so that its cells are even."""
        corner = QPointF(round(x - self.rect.width() / 2), round(y - self.rect.height() / 2))
        return self._replace(rect=QRectF(corner, self.rect.size()))


def grid_shape(form: Form, size: int) -> tuple[int, int]:
    if form == "tile":
        return tile_shape(size)
    columns = math.ceil(size / max(1, round(math.sqrt(size / _STRIP_ASPECT))))
    return math.ceil(size / columns), columns


def grid(form: Form, size: int, cell: float) -> Block:
    """Make a block of square cells."""
    cell = float(int(cell)) if cell >= 4 else max(cell, 0.2)
    height, width = grid_shape(form, size)
    rows, columns = np.divmod(np.arange(size), width)
    cells = np.column_stack([columns, rows, np.ones((size, 2))]) * cell
    return Block(form, QRectF(0, 0, width * cell, height * cell), cells)


def named(painter: FigurePainter, names: Sequence[str], width: float, height: float) -> Block | None:
    """Make a block with a box for each word, as large as fits. Return None if they can't be read in this room."""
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
                cells = []
                for at, row in enumerate(rows):
                    justified = row + (widest - row.sum()) / len(row)
                    cells += [(justified[:n].sum(), at * pitch, wide, pitch) for n, wide in enumerate(justified)]
                return Block("named", QRectF(0, 0, widest, len(rows) * pitch), np.array(cells), size)
    return None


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
    """Say whether a network is so small that every unit and every weight can carry its number."""
    count = sum(link.source.size * link.target.size for link in network.links)
    return count <= _MOST_WEIGHTS_BY_HAND and not network.wires and not network.copies


@dataclass
class PlacedGroup:
    """A group in its place: a block for each of its parts, and the `slots` that their labels may span.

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


class DiagramLayout:
    """Places inputs at the bottom, outputs at the top and spaces between."""

    def __init__(self, painter: FigurePainter, content: DiagramContent, rect: QRectF) -> None:
        self.painter, self.content, self.rect = painter, content, rect
        self.unit = min(max(min(rect.height() / 24, rect.width() / 44), painter.em * 0.85), painter.em * 1.6)
        self.places: dict[Group, PlacedGroup] = {}
        self._sides: dict[Group, int] = {}
        # The spaces' share of the height between inputs and outputs. Several columns' names need more of it.
        self._space_share = 0.4 if max(len(content.encoders), len(content.decoders)) == 1 else 0.33
        inputs = {link.source: link.target for link in content.encoders}
        inputs |= {wire.origin: wire.destination for wire in content.fixed}
        outputs = {link.target: link.source for link in content.decoders}
        # The space that each input or output is joined to.
        self.space_of = inputs | outputs
        if content.is_by_hand:
            self._place_apart([*outputs, *content.spaces, *inputs])
            return
        rooms = self._rooms(inputs) | self._rooms(outputs)
        cell = min((self._cell(group, room) for group, room in rooms.items() if not group.has_word_units), default=0)
        for group, room in rooms.items():
            self.places[group] = self._place_outer(group, room, cell)
        top = max((self.places[group].rect.bottom() for group in outputs), default=rect.top() + rect.height() * 0.2)
        bottom = min((self.places[group].rect.top() for group in inputs), default=rect.bottom() - rect.height() * 0.2)
        # The inputs' tops are made level, so that no band passes behind a taller neighbour.
        for placed in (self.places[group] for group in inputs):
            rise = bottom - placed.rect.top()
            placed.blocks = [block._replace(rect=block.rect.translated(0, rise)) for block in placed.blocks]
        self._place_middle(QRectF(rect.left(), top, rect.width(), max(bottom - top, 1)))

    def block(self, place: Place) -> Block:
        return self.places[place.group].blocks[place.part]

    def edges(self, source: Group, target: Group) -> tuple[QLineF, QLineF]:
        """Return the edge of each group that faces the other."""
        start, end = self.places[source].rect, self.places[target].rect
        if target.role not in NET_ROLES:
            return QLineF(start.topLeft(), start.topRight()), QLineF(end.bottomLeft(), end.bottomRight())
        xs = (start.right(), end.left()) if start.left() < end.left() else (start.left(), end.right())
        return QLineF(xs[0], start.top(), xs[0], start.bottom()), QLineF(xs[1], end.top(), xs[1], end.bottom())

    def _place_apart(self, groups: list[Group]) -> None:
        room = cut(self.rect, 0, self.unit * CAPTION, self.unit * 3, self.unit * CAPTION)  # A bias is on the right.
        cell = min(self.unit * 3, room.height() / 6)
        levels = {"output": room.top() + cell / 2, "input": room.bottom() - cell / 2}
        for group in groups:
            pitch = min(room.width() / max(group.size, 3), self.unit * 13)
            side = min(cell, pitch)
            cells = np.array([(unit * pitch, 0, side, side) for unit in range(group.size)])
            block = Block("apart", QRectF(0, 0, (group.size - 1) * pitch + side, side), cells)
            block = block.centred_at(room.center().x(), levels.get(group.role, room.center().y()))
            self.places[group] = PlacedGroup([block], [room])

    def _rooms(self, tier: dict[Group, Group]) -> dict[Group, QRectF]:
        """Share the width among some groups, each over or under its own space. The outermost leave room for loops."""
        content, rect = self.content, self.rect
        groups = sorted(tier, key=lambda group: content.spaces.index(tier[group]))
        is_alone = len(groups) == 1
        sides = dict.fromkeys(groups, 0)
        if groups and tier[groups[-1]] == content.spaces[-1] and (len(content.spaces) == 2 or not content.net):
            sides[groups[-1]] = RIGHTWARD
        if groups and tier[groups[0]] == content.spaces[0]:
            sides[groups[0]] = LEFTWARD
        sides = {group: side if content.recurring_parts(group) else 0 for group, side in sides.items()}
        self._sides |= sides
        margin = self.unit * _LOOP_MARGIN
        room = cut(rect, margin * (LEFTWARD in sides.values()) + 3, 0, margin * (RIGHTWARD in sides.values()) + 3)
        if is_alone and (content.net or len(content.spaces) == 2):
            spare = room.width() * (0.25 if len(content.recurring_parts(groups[0])) > 1 else 0.42)
            room = cut(room, left=spare) if sides[groups[0]] == RIGHTWARD else cut(room, right=spare)
        shares = np.array([4.5 if group.has_word_units else 1.0 for group in groups])
        gap, left, rooms = self.unit * _PART_GAP, room.left(), {}
        for group, share in zip(groups, (shares / shares.sum()).tolist(), strict=True):
            width = max((room.width() - gap * (len(groups) - 1)) * share, 1)
            rooms[group] = QRectF(left, room.top(), width, room.height())
            left += width + gap
        return rooms

    def _forms(self, group: Group) -> list[Form]:
        recurring = self.content.recurring_parts(group)
        return ["tile" if part in recurring else "strip" for part in range(len(group.parts))]

    def _cell(self, group: Group, room: QRectF) -> float:
        """Return the largest cell with which all of a group's parts fit side by side."""
        shapes = [grid_shape(form, size) for form, (_, size) in zip(self._forms(group), group.parts, strict=True)]
        across = max(room.width() - self.unit * _PART_GAP * (len(shapes) - 1), room.width() / 2)
        tallest, columns = max(rows for rows, _ in shapes), sum(columns for _, columns in shapes)
        return min(across / columns, self.rect.height() * 0.15 / tallest, self.unit * _LARGEST_CELL)

    def _place_outer(self, group: Group, rect: QRectF, cell: float) -> PlacedGroup:
        side, unit = self._sides[group], self.unit
        if group.has_word_units:
            words = named(self.painter, group.unit_names, rect.width(), self.rect.height() * 0.29)
            blocks = [words or grid("strip", group.size, self._cell(group, rect))]
        else:
            blocks = [grid(form, size, cell) for form, (_, size) in zip(self._forms(group), group.parts, strict=True)]
        is_tree = len(self.content.recurring_parts(group)) > 1
        inset = unit * (CAPTION + 0.5 * is_tree) + max(block.rect.height() for block in blocks) / 2
        y = rect.top() + inset if group.role == "output" else rect.bottom() - inset
        # A sentence's tile stands on the side of its loop.
        parts = list(range(len(blocks)))
        if side != RIGHTWARD and not is_tree:
            parts.reverse()
        widths = [block.rect.width() for block in blocks]
        spare = (rect.width() + unit * _PART_GAP - sum(widths)) / len(blocks)
        gap = min(spare, max(unit * _WIDEST_SLOT - min(widths), unit * _PART_GAP * 2))
        left, slots = rect.center().x() - (sum(widths) + gap * len(blocks)) / 2, [rect] * len(blocks)
        for part in parts:
            slot = QRectF(left, rect.top(), widths[part] + gap, rect.height())
            blocks[part], left = blocks[part].centred_at(slot.center().x(), y), slot.right()
            slots[part] = cut(slot, unit * 0.3, 0, unit * 0.3).intersected(self.rect)
        return PlacedGroup(blocks, slots, side)

    def _place_middle(self, room: QRectF) -> None:
        content, unit = self.content, self.unit
        groups = content.net_groups
        columns = [tile_shape(space.size)[1] for space in content.spaces]
        gaps = len(groups) + len(content.spaces) - 1
        row = cut(room, unit * _LOOP_MARGIN, 0, unit * (_LOOP_MARGIN if len(content.spaces) == 2 else 0.5))
        across = max(row.width() - gaps * unit * _NET_GAP, row.width() / 2)
        cell = across / (sum(columns) + _NET_SCALE * sum(tile_shape(group.size)[1] for group in groups))
        tallest = max(tile_shape(space.size)[0] for space in content.spaces)
        cell = min(cell, room.height() * self._space_share / tallest, unit * _LARGEST_CELL * 1.2)
        cell = min(cell, room.width() * 0.36 / max(columns))
        tiles = [grid("tile", space.size, cell) for space in content.spaces]
        xs = []
        for space in content.spaces:
            joined = [self.places[group].rect for group, own in self.space_of.items() if own == space]
            xs.append(reduce(QRectF.united, joined or [self.rect]).center().x())
        if gaps:
            # The spaces stand by their own inputs and outputs, or as far out as the nets need.
            halves = [tile.rect.width() / 2 for tile in tiles]
            between = across - sum(columns) * cell if groups else 0
            wanted = min(between, len(groups) * unit * 7) + gaps * unit * _NET_GAP * 1.5
            xs[0] = max(min(xs[0], row.center().x() - wanted / 2 - halves[0]), row.left() + halves[0])
            if len(tiles) == 2:
                xs[1] = min(max(xs[1], row.center().x() + wanted / 2 + halves[1]), row.right() - halves[1])
        for space, tile, x in zip(content.spaces, tiles, xs, strict=True):
            self.places[space] = PlacedGroup([tile.centred_at(x, room.center().y())], [room])
        if content.net:
            self._place_net(groups, cell * _NET_SCALE, room)

    def _place_net(self, groups: list[Group], cell: float, room: QRectF) -> None:
        """Spread a net's tiles evenly between the spaces, or else to the right of the only one."""
        spaces, y = self.content.spaces, room.center().y()
        left = self.places[spaces[0]].rect.right()
        right = self.places[spaces[1]].rect.left() if len(spaces) == 2 else room.right() - self.unit
        tiles = {}
        for group in groups if self.content.net[0].source == spaces[0] else reversed(groups):
            tiles[group] = grid("tile", group.size, min(cell, room.height() * 0.2 / tile_shape(group.size)[0]))
        gap = (right - left - sum(tile.rect.width() for tile in tiles.values())) / (len(tiles) + len(spaces) - 1)
        for group, tile in tiles.items():
            left += gap + tile.rect.width()
            self.places[group] = PlacedGroup([tile.centred_at(left - tile.rect.width() / 2, y)], [room])
