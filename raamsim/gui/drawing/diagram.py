"""Draws a network as Chrisman's Figures 1 and 4 do: encoders below, decoders above, and the loops of both."""

import math
from collections.abc import Callable
from itertools import groupby, product

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor

from raamsim.engine.layers import Floats
from raamsim.gui.drawing.diagram_layout import CAPTION, Block, DiagramLayout, outer_group
from raamsim.gui.drawing.marks import around, draw_cells, draw_disc, draw_flow, draw_tile
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, SMALL, FigurePainter, band, tinted
from raamsim.models.common.groups import NET_ROLES, Group, Link, Move, Place, Wire
from raamsim.models.common.trace import Label
from raamsim.models.registry import narrator_of

Unit = tuple[Group, int]
UnitHandler = Callable[[Unit], object]
_LINES_PER_LAYER, _LINES_PER_NET_LAYER, _LINES_PER_UNIT = 70, 28, 40
WEIGHT_LIMIT = 5  # A weight of this size has the widest line. It is fixed, so that lines grow as weights do.
_FEW_WEIGHTS = 60
# Where a number may stand on its line, from the outer end.
_NUMBER_PLACES = 0.27, 0.42, 0.14, 0.58


class Diagram:
    """Draws the units and weights of one step, in the room that it is given.

    A layer's weights are a band or, with `has_lines`, lines. If a unit is `selected`, only its own are lines.
    """

    def __init__(self, layout: DiagramLayout, selected: Unit | None, on_click: UnitHandler, has_lines: bool) -> None:
        self.layout, self.painter, self.content, self.on_click = layout, layout.painter, layout.content, on_click
        self.step, self.weights, links = self.content.step, self.content.weights, self.content.links
        self.selected = selected if selected and selected[0] in layout.places else None
        self._lined = links if has_lines else []
        if self.selected:
            self._lined = [link for link in links if self.selected[0] in (link.source, link.target)]
        self.placer = TextPlacer(self.painter, layout.rect.marginsAdded(QMarginsF() + 4 * self.painter.pixel))
        self.names = DiagramNames(layout, self.placer, on_plates=bool(self._lined))

    def draw(self) -> None:
        painter, places, selected = self.painter, self.layout.places, self.selected
        for link in self.content.links:
            if link in self._lined:
                self._draw_lines(link)
            else:
                self._draw_band(link.source, link.target, outer_group(link).colour, self.content.is_active(link))
        for wire in self.content.fixed:
            self._draw_fixed(wire)
        _draw_loops(self.layout)
        for group, placed in places.items():
            for part, block in enumerate(placed.blocks):
                self._draw_part(Place(group, part), block)
        for group in self.layout.space_of:
            self.names.name_parts(group)
        # On a slide, the numbers would hide the lines until a unit is chosen.
        if self.content.is_by_hand and (selected or not painter.least_points):
            for link in self._lined:
                self._write_numbers(link)
        self.names.name_layers()
        for space in self.content.spaces:
            self.names.name_space(space)
        if selected:
            for colour, width in ((painter.theme.canvas, 7), (painter.theme.accent, 3)):
                painter.box(places[selected[0]].cell(selected[1]), "", colour, width * painter.pixel, 2)

    def _draw_band(self, source: Group, target: Group, colour: int | None, is_active: bool) -> None:
        """Draw a band that stands for all the weights between two groups."""
        start, end = self.layout.edges(source, target)
        fill = tinted(self.painter.theme.colour(colour), 0.17 if is_active else 0.06)
        self.painter.polygon([start.p1(), start.p2(), end.p2(), end.p1()], fill)

    def _draw_fixed(self, wire: Wire) -> None:
        """Draw the fixed weights by which each word drives a hidden unit, with a line for the word that is on."""
        painter, origin, space = self.painter, self.layout.places[wire.origin], self.layout.places[wire.destination]
        colour, values = painter.theme.colour(wire.origin.colour), self.step.units.get(wire.origin)
        self._draw_band(wire.origin, wire.destination, wire.origin.colour, values is not None)
        lit = [] if values is None else np.flatnonzero(values).tolist()
        lines = [QLineF(origin.cell(unit).center(), space.cell(unit).center()) for unit in lit]
        painter.lines(lines, colour, 3 * painter.pixel)

    def _draw_part(self, place: Place, block: Block) -> None:
        painter, group = self.painter, place.group
        values = self.step.units[group][group.stretch(place.part)] if group in self.step.units else None
        first = group.stretch(place.part).start
        levels = np.zeros(len(block.cells), np.float32) if values is None else values
        frame = painter.theme.rule if values is None else painter.theme.colour(group.colour)
        if block.form == "named":
            self._draw_named(place, block, levels, frame)
        else:
            self._draw_unnamed(group, block, levels, frame)
        for link in (link for link in self.content.links if link.target == group):
            for unit in np.flatnonzero(self.weights.alive(link.layer)[group.stretch(place.part)] == 0).tolist():
                cell = block.cell(unit)
                cross = [QLineF(cell.topLeft(), cell.bottomRight()), QLineF(cell.topRight(), cell.bottomLeft())]
                painter.lines(cross, painter.theme.bad, 2 * painter.pixel)

        def tip(point: QPointF) -> str:
            unit = block.unit_at(point)
            value = "idle" if values is None else f"{values[unit]:.3f}"
            return f"{group.label}, {group.unit_name(first + unit)}: {value}"

        painter.spot(block.rect, tip, lambda point: self.on_click((group, first + block.unit_at(point))))
        self.placer.taken += map(block.cell, range(len(block.cells))) if block.form == "apart" else [block.rect]

    def _draw_unnamed(self, group: Group, block: Block, levels: Floats, frame: str) -> None:
        """Draw a block whose units have no names. Active units show their numbers, if there is room."""
        painter, rect, cell_width = self.painter, block.rect, float(block.cells[0, 2])
        if block.form == "tile":
            draw_tile(painter, rect, levels, frame, group in self.content.spaces)
        elif block.form == "strip":
            gap = 1.5 * painter.pixel
            painter.box(rect.adjusted(-gap, -gap, gap, gap), painter.theme.canvas, frame, 1.2 * painter.pixel)
            draw_cells(painter, rect, levels, round(rect.width() / cell_width))
        else:
            for unit, pixel in enumerate(painter.pixels(levels).tolist()):
                painter.box(block.cell(unit), QColor(pixel).name(), frame, 2 * painter.pixel, 4 * painter.pixel)
        if group in self.step.units and cell_width >= painter.width("0.00", SMALL) + 5 * painter.pixel:
            size = round(max(SMALL, 0.75 * cell_width / painter.width("0.00")), 1)
            for unit, value in enumerate(levels.tolist()):
                painter.text(block.cell(unit), f"{value:.2f}", CENTRE, painter.theme.ink_on(value), size)

    def _draw_named(self, place: Place, block: Block, levels: Floats, frame: str) -> None:
        """Draw each word on its unit's shade, with a ring round those that have gone in, or the one that comes out."""
        painter, theme, group, held = self.painter, self.painter.theme, place.group, self.content.part_at(place)
        marked = self.content.heard() if group.role == "input" else [held.text] if held else []
        border = block.rect.marginsAdded(QMarginsF() + 2 * painter.pixel)
        painter.box(border, theme.canvas, frame, 1.2 * painter.pixel, 3)
        for unit, (level, pixel) in enumerate(zip(levels.tolist(), painter.pixels(levels), strict=True)):
            name, cell = group.unit_names[unit], block.cell(unit).marginsRemoved(QMarginsF() + painter.pixel)
            painter.qt.fillRect(cell, QColor(int(pixel)))
            if name in marked:
                painter.box(cell, "", theme.colour(group.colour), 2.5 * painter.pixel, 2)
            painter.text(cell, name, CENTRE, theme.ink_on(level), block.text_size, name in marked or level > 0.5)

    def _draw_lines(self, link: Link) -> None:
        """Draw the strongest weights of the whole layer, or of the selected unit."""
        matrix, theme, selected = self.weights.matrix(link.layer), self.painter.theme, self.selected
        flat, chosen = matrix.ravel(), self._chosen(link)
        most = _LINES_PER_NET_LAYER if link.target.role in NET_ROLES else _LINES_PER_LAYER
        most = _LINES_PER_UNIT if selected else most
        if len(chosen) > most:
            chosen = chosen[np.argpartition(np.abs(flat[chosen]), -most)[-most:]]
        ends = self._ends(link, chosen).tolist()
        strengths = np.ceil(np.minimum(np.abs(flat[chosen]) / WEIGHT_LIMIT, 1) * 20) / 4 * np.sign(flat[chosen])
        is_bold = matrix.size <= _FEW_WEIGHTS or selected
        for strength, lines in groupby(sorted(zip(strengths.tolist(), ends, strict=True)), lambda pair: pair[0]):
            opacity = (0.3 + 0.14 * abs(strength)) * (1 if self.content.is_active(link) or selected else 0.25)
            width = (0.5 + abs(strength)) * self.painter.pixel if is_bold else 0
            colour = theme.weight[-1] if strength > 0 else theme.weight[0]
            self.painter.lines([QLineF(*line) for _, line in lines], colour, width, opacity)

    def _write_numbers(self, link: Link) -> None:
        """Write each weight on its line, and each bias beside its unit."""
        theme, chosen = self.painter.theme, self._chosen(link)
        size = max(SMALL, round(self.layout.unit / self.painter.em, 1))
        weights = self.weights.matrix(link.layer).ravel()[chosen]
        for weight, ends in zip(weights, self._ends(link, chosen).tolist(), strict=True):
            line, colour = QLineF(*ends), theme.weight[-1 if weight > 0 else 0]
            for share in _NUMBER_PLACES:
                point = line.pointAt(1 - share if link.target.role == "output" else share)
                if self.placer.write(_signed(weight), point, colour, size, True, on_plate=True):
                    break
        for unit, bias in enumerate(self.weights.bias(link.layer).tolist()):
            cell = self.layout.places[link.target].cell(unit)
            point = QPointF(cell.right() + 4 * self.painter.pixel, cell.center().y())
            self.placer.write("bias", point, theme.muted, toward=(1, -1))
            self.placer.write(_signed(bias), point, theme.weight[-1 if bias > 0 else 0], size, toward=(1, 1))

    def _chosen(self, link: Link) -> NDArray[np.intp]:
        """Return places in the flattened matrix: all of them, or those of the selected unit."""
        outputs, inputs = link.target.size, link.source.size
        if not self.selected:
            return np.arange(outputs * inputs)
        group, unit = self.selected
        return unit * inputs + np.arange(inputs) if group == link.target else np.arange(outputs) * inputs + unit

    def _ends(self, link: Link, chosen: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return the x and y of both ends of each weight's line, shaped (weights, 4)."""
        targets, sources = np.divmod(chosen, link.source.size)
        places = self.layout.places
        ends = np.hstack([places[link.source].centres[sources], places[link.target].centres[targets]])
        if places[link.source].blocks[0].form == "apart":
            # From edge to edge, which leaves room for the biases.
            ends += (0, -places[link.source].cell(0).height() / 2, 0, places[link.target].cell(0).height() / 2)
        return ends


class TextPlacer:
    """Writes texts so that none covers another. The first ones matter most, and a later one gives way."""

    def __init__(self, painter: FigurePainter, frame: QRectF) -> None:
        self._painter, self._frame = painter, frame
        self.taken: list[QRectF] = []

    def write(
        self,
        text: str,
        point: QPointF,
        colour: str,
        size: float = SMALL,
        bold: bool = False,
        *,
        toward: tuple[int, int] = (0, 0),
        width: float = math.inf,
        on_plate: bool = False,
    ) -> QRectF | None:
        """Write a text and return its place, or None if that room was taken.

        It is centred on the point, or lies `toward` one side of it: (1, 0) is right and (0, -1) above.
        """
        painter = self._painter
        lines = text.split("\n")
        longest = max(lines, key=lambda line: painter.width(line, 1, bold))
        size = painter.legible(painter.fitting_size(longest, width, size, SMALL, bold))
        height = painter.em * size
        rect = QRectF(0, 0, min(painter.width(longest, size, bold) + 4 * painter.pixel, width), height * len(lines))
        rect.moveCenter(point + QPointF(toward[0] * rect.width() / 2, toward[1] * rect.height() / 2))
        inner = rect.marginsRemoved(QMarginsF(0.5, 1, 0.5, 1) * painter.pixel)
        if not text or width < painter.em or not self._frame.contains(inner) or any(map(inner.intersects, self.taken)):
            return None
        if on_plate:
            painter.box(rect, painter.theme.canvas, radius=4)
        for at, line in enumerate(lines):
            painter.quote(band(rect, at * height, height), line, (CENTRE, LEFT, RIGHT)[toward[0]], colour, size, bold)
        self.taken.append(rect)
        return rect


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−")


_FRAME = 5  # From a tile's cells to just outside its frame, in pixels.


def _draw_loops(layout: DiagramLayout) -> None:
    """Draw the lines along which patterns are copied. One that is in use is bold."""
    painter, content = layout.painter, layout.content
    loops: list[tuple[Move, list[QPointF], int | None]] = []
    for group, space in layout.space_of.items():
        for part in content.recurring_parts(group) if layout.places[group].side else ():
            move, points = Move(Place(space), Place(group, part)), _loop_into(layout, Place(group, part))
            if group.role == "output":  # Its loop runs the other way.
                move, points = Move(move.destination, move.origin), points[::-1]
            loops.append((move, points, group.colour))
    if content.net and content.destination in layout.places and content.destination != content.net[0].source:
        move = Move(Place(content.net[-1].target), Place(content.destination))
        start, end = layout.block(move.origin).rect, layout.block(move.destination).rect
        side = 1 if end.center().x() > start.center().x() else -1
        y = min(max(start.center().y(), end.top() + end.height() / 4), end.bottom() - end.height() / 4)
        points = [QPointF(_edge(layout, start, side), start.center().y()), QPointF(_edge(layout, end, -side), y)]
        loops.append((move, points, None))
    for move, points, colour in sorted(loops, key=lambda loop: loop[0] in content.step.moves):
        if move in content.step.moves:
            draw_flow(painter, points, painter.theme.colour(colour), layout.unit * 0.21)
        else:
            draw_flow(painter, points, painter.theme.rule, layout.unit * 0.13)


def _loop_into(layout: DiagramLayout, place: Place) -> list[QPointF]:
    """Return the path from a space, round the outside, and into a part of an input or an output."""
    placed, space = layout.places[place.group], layout.places[layout.space_of[place.group]].rect
    side, tile, outward = placed.side, layout.block(place).rect, -1 if place.group.role == "output" else 1
    # A space's two loops share the x of their upright stretch.
    passed = [space, *(other.rect for other in layout.places.values() if other.side == side)]
    x = side * (max(side * _edge(layout, rect, side) for rect in passed) + layout.unit * 2)
    y = space.center().y() + outward * max(space.height() * 0.2, layout.unit * 0.4)
    start = [QPointF(_edge(layout, space, side), y), QPointF(x, y)]
    end = QPointF(_edge(layout, tile, side), tile.center().y())
    in_the_way = [block.rect for block in placed.blocks if (block.rect.center().x() - end.x()) * side > 0]
    if not in_the_way:
        return [*start, QPointF(x, end.y()), end]
    # A tree's further children are reached round the outside of the nearer ones' words.
    y = end.y() + outward * (tile.height() / 2 + layout.unit * (CAPTION + 0.25))
    beside = min((_edge(layout, rect, -side) for rect in in_the_way), key=lambda edge: abs(edge - end.x()))
    x_between = (end.x() + beside) / 2
    return [*start, QPointF(x, y), QPointF(x_between, y), QPointF(x_between, end.y()), end]


def _edge(layout: DiagramLayout, tile: QRectF, side: int) -> float:
    """Return the x just outside a tile's frame, on one side."""
    return tile.center().x() + side * (tile.width() / 2 + _FRAME * layout.painter.pixel)


_LETTERS = {"hidden": "E", "output": "D", "middle": "T", "result": "T"}
# Against ordinary text, at the layout's usual scale.
_WORD_SIZE = 1.8


class DiagramNames:
    """Writes the names of a diagram. With `on_plates` they get a background, as lines pass behind them."""

    def __init__(self, layout: DiagramLayout, placer: TextPlacer, on_plates: bool) -> None:
        self.painter, self.content, self.layout, self.placer = layout.painter, layout.content, layout, placer
        self.network, self.step = self.content.network, self.content.step
        self.scale = layout.unit / self.painter.em
        self._on_plates = on_plates

    def name_parts(self, group: Group) -> None:
        """Write, beyond each part of an input or an output, its word or else what it holds."""
        theme, placed, write = self.painter.theme, self.layout.places[group], self.placer.write
        outward, gap = (0, -1 if group.role == "output" else 1), 5 * self.painter.pixel
        edge = placed.rect.top() - gap if group.role == "output" else placed.rect.bottom() + gap
        colour = theme.colour(group.colour) if group in self.step.units else theme.muted
        recurring = self.content.recurring_parts(group)
        for part, (block, slot) in enumerate(zip(placed.blocks, placed.slots, strict=True)):
            held, point = self.content.part_at(Place(group, part)), QPointF(block.rect.center().x(), edge)
            held_text = self.content.text_at(Place(group, part))
            name = group.parts[part][0] or group.label
            width = 2 * min(point.x() - slot.left(), slot.right() - point.x())
            if block.form == "apart" and group.has_word_units:
                self._name_units(group, block, edge, held.text if held else "")
            elif group.has_word_units and isinstance(held, Label) and not held.word:
                note = f"no word now, after “{' '.join(self.content.heard())}”"
                if block.form == "named":
                    note = "no word now (the earlier words are marked)"
                write(note, point, theme.muted, self.scale, toward=outward, width=width)
            elif recurring == [part]:
                named = write(name, point, theme.muted, self.scale * SMALL, toward=outward, width=width)
                beyond = point + QPointF(0, outward[1] * named.height() if named else 0)
                self._write_item(held_text if held_text != name else "", beyond, colour, False, outward, width)
            elif isinstance(held, Label) or (held and held.is_encoded):
                write(held_text, point, colour, _WORD_SIZE * self.scale, True, toward=outward, width=width)
            else:
                is_subtree = group.role == "output" and part in recurring and group in self.step.units
                write("a subtree" if is_subtree else name, point, theme.muted, self.scale, toward=outward, width=width)

    def _name_units(self, group: Group, block: Block, edge: float, chosen: str) -> None:
        theme, outward = self.painter.theme, (0, -1 if group.role == "output" else 1)
        for name, (x, _) in zip(group.unit_names, block.centres.tolist(), strict=True):
            colour = theme.colour(group.colour) if name == chosen else theme.muted
            size, width = _WORD_SIZE * self.scale, self.layout.rect.width() / (group.size + 1)
            self.placer.write(name, QPointF(x, edge), colour, size, name == chosen, toward=outward, width=width)

    def name_layers(self) -> None:
        """Draw each layer's disc, and write its name beside that."""
        centres = {link: self._disc_place(link) for link in self.content.links}
        painter, theme, radius = self.painter, self.painter.theme, self.layout.unit * 0.85
        colours = {}
        for link, centre in centres.items():
            colours[link] = theme.colour(outer_group(link).colour) if self.content.is_active(link) else theme.muted
            tip = f"{link.layer.name}: {link.source.size} × {link.target.size} weights. Click a unit to see its own."
            draw_disc(painter, centre, radius, _LETTERS[link.target.role], colours[link])
            painter.link(around(centre, radius), tip)
            self.placer.taken.append(around(centre, radius))
        if net := self.content.net:
            self._name_net(net, [centres[link] for link in net], colours[net[0]])
        # Those that stand between others have the least choice of room.
        coders = self.content.encoders + self.content.decoders
        sides = {link: self.layout.places[outer_group(link)].side for link in coders}
        for link in sorted(sides, key=lambda link: abs(sides[link])):
            self._write_beside(
                centres[link], narrator_of(self.network).layer_title(link.layer), colours[link], sides[link]
            )
        for wire in self.content.fixed:
            edges = self.layout.edges(wire.origin, wire.destination)
            point = QLineF(edges[0].center(), edges[1].center()).pointAt(0.3)
            self.placer.write("fixed: a hidden unit for each word", point, theme.muted, self.scale * SMALL)

    def _write_beside(self, disc: QPointF, title: str, colour: str, side: int) -> None:
        """Write a layer's name on the side of its loop if there is room, as the other side is the next layer's."""
        is_shared = max(len(self.content.encoders), len(self.content.decoders)) > 1
        sides = (side or 1, -side or -1) if is_shared else (-side or 1, side or -1)
        places = [(disc + QPointF(toward * self.layout.unit * 1.05, 0), (toward, 0)) for toward in sides]
        self._write_title([title, "\n".join(title.rsplit(" ", 1)), title.split()[-1]], places, colour)

    def _name_net(self, net: list[Link], discs: list[QPointF], colour: str) -> None:
        """Write the net's name above the middle of its discs."""
        tiles = [self.layout.places[group].rect for group in self.content.net_groups]
        reach = max([self.layout.unit * 0.85, *(tile.height() / 2 for tile in tiles)]) + 6 * self.painter.pixel
        point = (discs[0] + discs[-1]) / 2 - QPointF(0, reach)
        title = narrator_of(self.network).layer_title(net[0].layer)
        route = next(name for name, layers in self.network.nets.items() if net[0].layer in layers)
        texts = [f"{title}\n{route}", f"{route} net"] if len(self.network.nets) > 1 else []
        self._write_title([*texts, title, "net"], [(point, (0, -1))], colour)

    def _write_title(self, texts: list[str], places: list[tuple[QPointF, tuple[int, int]]], colour: str) -> None:
        """Write the first text that has room, as large as it can be, at the first of the places that is free."""
        sizes = max(self.scale, self.painter.word_size) * 1.1, self.scale, SMALL
        for text, size, (point, toward) in product(texts, sizes, places):
            if self.placer.write(text, point, colour, size, True, toward=toward, on_plate=self._on_plates):
                return

    def name_space(self, space: Group) -> None:
        theme, rect, write = self.painter.theme, self.layout.places[space].rect, self.placer.write
        colour = theme.colour(space.colour) if space in self.step.units else theme.muted
        held_text = self.content.text_at(Place(space))
        name = "new pattern" if space.role == "result" else space.label
        is_beside = len(self.content.spaces) == 1 and not self.content.net
        is_beside = is_beside and not any(placed.side > 0 for placed in self.layout.places.values())
        point = QPointF(rect.right() + self.layout.unit * (4.5 if self.content.is_by_hand else 0.9), rect.center().y())
        width = self.layout.rect.right() - point.x()
        if is_beside and width >= self.painter.width(name, SMALL) + 6 * self.painter.pixel:
            count = f"{name}: {space.size} numbers"
            name = count if self.painter.width(count, SMALL) + 6 * self.painter.pixel <= width else name
            write(held_text, point, colour, self.scale * 1.4, True, toward=(1, -1), width=width)
            write(name, point, theme.muted, self.scale, toward=(1, 1 if held_text else 0), width=width)
            return
        if sum(link.target == space for link in self.content.encoders) > 1:
            name = f"one shared {name}"
        gap = 7 * self.painter.pixel
        above, below = QPointF(rect.center().x(), rect.top() - gap), QPointF(rect.center().x(), rect.bottom() + gap)
        for text in (name, name.split()[0 if len(self.content.spaces) == 2 else -1]):
            if write(text, above, colour, self.scale * SMALL, toward=(0, -1), on_plate=True):
                break
        width = max(rect.width(), self.layout.unit * 11)
        self._write_item(held_text, below, colour, True, (0, 1), width)

    def _write_item(
        self, text: str, point: QPointF, colour: str, is_space: bool, toward: tuple[int, int], width: float
    ) -> None:
        """Write what a tile holds, as large as words should be if there is room. A space's text is bold."""
        if not is_space and self.painter.width(text, SMALL) > width:
            return
        for size in (max(self.scale, self.painter.word_size), self.scale):
            if self.placer.write(text, point, colour, size, is_space, toward=toward, width=width, on_plate=is_space):
                return

    def _disc_place(self, link: Link) -> QPointF:
        start, end = self.layout.edges(link.source, link.target)
        way = QLineF(start.center(), end.center())
        # Nearer the outer group, where two bands have drawn apart.
        share = 0.5 if link.target.role in NET_ROLES else 0.58 if link.target.role == "output" else 0.42
        if self.content.is_by_hand:
            return QPointF(self.layout.rect.left() + self.layout.unit, way.pointAt(1 - share).y())
        return way.pointAt(share)
