"""Draws a network as Chrisman's Figures 1 and 4 do: encoders below, decoders above, and the loops of both."""

import math
from collections.abc import Callable
from itertools import groupby, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF

from raamsim.engine.layers import Layer
from raamsim.gui.drawing.diagram_layout import (
    CAPTION,
    Block,
    DiagramContent,
    DiagramLayout,
    draw_block,
    draw_named,
    facing_edges,
    is_followed_by_hand,
    is_sideways,
    link_edges,
    outer_group,
)
from raamsim.gui.drawing.marks import around, draw_disc, draw_flow
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, SMALL, FigurePainter, band, tinted
from raamsim.models.common.groups import Group, Link, Place, Wire
from raamsim.models.common.trace import Label
from raamsim.models.registry import narrator_of

Unit = tuple[Group, int]
_LINES_PER_LAYER, _LINES_PER_NET_LAYER, _LINES_PER_UNIT = 70, 28, 40
WEIGHT_LIMIT = 5  # A weight of this size has the widest line. It is fixed, so that lines grow as weights do.
_FEW_WEIGHTS = 60
# Where a number may stand on its line, from the outer end.
_NUMBER_PLACES = 0.27, 0.42, 0.14, 0.58


class Diagram:
    """Draws the units and weights of one step, in the room that it is given.

    A layer's weights are a band or, with `has_lines`, lines. If a unit is `selected`, only its own are lines.
    """

    def __init__(
        self,
        painter: FigurePainter,
        content: DiagramContent,
        rect: QRectF,
        selected: Unit | None,
        on_click: Callable[[Unit], object],
        has_lines: bool,
    ) -> None:
        self.painter, self.content, self.on_click = painter, content, on_click
        self.network, self.step, self.weights = content.network, content.step, content.weights
        self.layout = DiagramLayout(painter, content, rect)
        self.selected = selected if selected and selected[0] in self.layout.places else None
        self._lined = content.links if has_lines else []
        if self.selected:
            self._lined = [link for link in content.links if self.selected[0] in (link.source, link.target)]
        self.placer = TextPlacer(painter, rect.marginsAdded(QMarginsF() + 4 * painter.pixel))
        self.names = DiagramNames(painter, content, self.layout, self.placer, on_plates=bool(self._lined))

    def draw(self) -> None:
        painter, places, selected = self.painter, self.layout.places, self.selected
        for link in self.content.links:
            if link in self._lined:
                self._draw_lines(link)
            else:
                colour = painter.theme.colour(outer_group(link).colour)
                draw_band(painter, link_edges(self.layout, link), colour, self.content.is_active(link))
        for wire in self.content.fixed:
            self._draw_fixed(wire)
        Loops(painter, self.content, self.layout).draw()
        for group, placed in places.items():
            for part, block in enumerate(placed.blocks):
                self._draw_part(Place(group, part), block)
        for group in self.layout.space_of:
            self.names.name_parts(group)
        # On a slide, the numbers would hide the lines until a unit is chosen.
        if is_followed_by_hand(self.network) and (selected or not painter.least_points):
            for link in self._lined:
                self._write_numbers(link)
        self.names.name_layers()
        for space in self.content.spaces:
            self.names.name_space(space)
        if selected:
            for colour, width in ((painter.theme.canvas, 7), (painter.theme.accent, 3)):
                painter.box(places[selected[0]].cell(selected[1]), "", colour, width * painter.pixel, 2)

    def _draw_fixed(self, wire: Wire) -> None:
        """Draw the fixed weights by which each word drives a hidden unit, with a line for the word that is on."""
        painter, origin, space = self.painter, self.layout.places[wire.origin], self.layout.places[wire.destination]
        colour, values = painter.theme.colour(wire.origin.colour), self.step.units.get(wire.origin)
        draw_band(painter, facing_edges(origin.rect, space.rect), colour, values is not None)
        lit = [] if values is None else np.flatnonzero(values).tolist()
        lines = [QLineF(origin.cell(unit).center(), space.cell(unit).center()) for unit in lit]
        painter.lines(lines, colour, 3 * painter.pixel)

    def _draw_part(self, place: Place, block: Block) -> None:
        painter, group = self.painter, place.group
        values = self.step.units[group][group.stretch(place.part)] if group in self.step.units else None
        colour, first = painter.theme.colour(group.colour), group.stretch(place.part).start
        if block.form == "named":
            held = self.content.part_at(place)
            marked = self.content.heard() if group.role == "input" else [held.text] if held else []
            draw_named(painter, block, group.unit_names, values, colour, marked)
        else:
            draw_block(painter, block, values, colour, group in self.content.spaces)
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
        self.placer.reserve(*(map(block.cell, range(len(block.cells))) if block.form == "apart" else [block.rect]))

    def _draw_lines(self, link: Link) -> None:
        """Draw the strongest weights of the whole layer, or of the selected unit."""
        matrix, theme, selected = self.weights.matrix(link.layer), self.painter.theme, self.selected
        flat, chosen = matrix.ravel(), self._chosen(link)
        most = _LINES_PER_UNIT if selected else _LINES_PER_NET_LAYER if is_sideways(link) else _LINES_PER_LAYER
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
        for weight, ends in zip(
            self.weights.matrix(link.layer).ravel()[chosen], self._ends(link, chosen).tolist(), strict=True
        ):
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
        self._taken: list[QRectF] = []

    def reserve(self, *rects: QRectF) -> None:
        self._taken += rects

    def is_free(self, rect: QRectF) -> bool:
        inner = rect.marginsRemoved(QMarginsF(0.5, 1, 0.5, 1) * self._painter.pixel)
        return self._frame.contains(inner) and not any(inner.intersects(other) for other in self._taken)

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
        if not text or width < painter.em or not self.is_free(rect):
            return None
        if on_plate:
            painter.box(rect, painter.theme.canvas, radius=4)
        for at, line in enumerate(lines):
            painter.quote(band(rect, at * height, height), line, (CENTRE, LEFT, RIGHT)[toward[0]], colour, size, bold)
        self.reserve(rect)
        return rect


def draw_band(painter: FigurePainter, edges: tuple[QLineF, QLineF], colour: str, is_active: bool) -> None:
    """Draw a band that stands for all the weights between two groups."""
    corners = [edges[0].p1(), edges[0].p2(), edges[1].p2(), edges[1].p1()]
    painter.polygon(corners, tinted(colour, 0.17 if is_active else 0.06))


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−")


_FRAME = 5  # From a tile's cells to just outside its frame, in pixels.


class LoopPath(NamedTuple):
    """The line along which a pattern is copied."""

    origin: Place
    destination: Place
    points: list[QPointF]
    colour: int | None


class Loops:
    """Draws the loops. One that is in use is bold."""

    def __init__(self, painter: FigurePainter, content: DiagramContent, layout: DiagramLayout) -> None:
        self._painter, self._layout = painter, layout
        self._moves = content.step.moves
        self._looped = [group for group in layout.space_of if layout.places[group].side]
        self.paths = [
            self._loop(Place(group, part)) for group in self._looped for part in content.recurring_parts(group)
        ]
        if content.net and content.destination in layout.places and content.destination != content.net[0].source:
            self.paths.append(self._across(Place(content.net[-1].target), Place(content.destination)))

    def draw(self) -> None:
        painter, unit = self._painter, self._layout.unit
        for path in sorted(self.paths, key=lambda path: path[:2] in self._moves):
            if path[:2] in self._moves:
                colour, width = painter.theme.colour(path.colour), unit * 0.21
            else:
                colour, width = painter.theme.rule, unit * 0.13
            draw_flow(painter, path.points, colour, width)

    def _loop(self, place: Place) -> LoopPath:
        """Return the path from the space, round the outside, and into a part. An output's runs the other way."""
        layout, group = self._layout, place.group
        placed, space = layout.places[group], layout.space_of[group]
        side, tile, x, run = placed.side, layout.block(place).rect, self._gutter(group), self._run(group)
        points = [QPointF(self._edge(layout.places[space].rect, side), run), QPointF(x, run)]
        end = QPointF(self._edge(tile, side), tile.center().y())
        in_the_way = [block.rect for block in placed.blocks if (block.rect.center().x() - end.x()) * side > 0]
        if in_the_way:
            # A tree's further children are reached round the outside of the nearer ones' words.
            reach = tile.height() / 2 + layout.unit * (CAPTION + 0.25)
            y = end.y() + (-reach if group.role == "output" else reach)
            beside = min((self._edge(rect, -side) for rect in in_the_way), key=lambda edge: abs(edge - end.x()))
            x_between = (end.x() + beside) / 2
            points += [QPointF(x, y), QPointF(x_between, y), QPointF(x_between, end.y()), end]
        else:
            points += [QPointF(x, end.y()), end]
        if group.role == "output":
            return LoopPath(place, Place(space), points[::-1], group.colour)
        return LoopPath(Place(space), place, points, group.colour)

    def _across(self, origin: Place, destination: Place) -> LoopPath:
        start, end = self._layout.block(origin).rect, self._layout.block(destination).rect
        side = 1 if end.center().x() > start.center().x() else -1
        y = min(max(start.center().y(), end.top() + end.height() / 4), end.bottom() - end.height() / 4)
        points = [QPointF(self._edge(start, side), start.center().y()), QPointF(self._edge(end, -side), y)]
        return LoopPath(origin, destination, points, None)

    def _gutter(self, group: Group) -> float:
        """Return the x of a loop's upright stretch. A space's two loops share it."""
        layout = self._layout
        side, space = layout.places[group].side, layout.space_of[group]
        groups = [space, *(other for other in self._looped if layout.places[other].side == side)]
        return side * (max(side * self._edge(layout.places[one].rect, side) for one in groups) + layout.unit * 2)

    def _run(self, group: Group) -> float:
        """Return the y at which a loop meets its space."""
        space = self._layout.places[self._layout.space_of[group]].rect
        offset = max(space.height() * 0.2, self._layout.unit * 0.4)
        return space.center().y() + (-offset if group.role == "output" else offset)

    def _edge(self, rect: QRectF, side: int) -> float:
        return rect.center().x() + side * (rect.width() / 2 + _FRAME * self._painter.pixel)


_LETTERS = {"hidden": "E", "output": "D", "middle": "T", "result": "T"}
# Against ordinary text, at the layout's usual scale.
_WORD_SIZE = 1.8


class DiagramNames:
    """Writes the names of a diagram. With `on_plates` they get a background, as lines pass behind them."""

    def __init__(
        self,
        painter: FigurePainter,
        content: DiagramContent,
        layout: DiagramLayout,
        placer: TextPlacer,
        on_plates: bool,
    ) -> None:
        self.painter, self.content, self.layout, self.placer = painter, content, layout, placer
        self.network, self.step = content.network, content.step
        self.scale = layout.unit / painter.em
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
        colours = {link: self._colour(link) if self.content.is_active(link) else theme.muted for link in centres}
        for link, centre in centres.items():
            tip = f"{link.layer.name}: {link.source.size} × {link.target.size} weights. Click a unit to see its own."
            draw_disc(painter, centre, radius, _LETTERS[link.target.role], colours[link])
            painter.spot(around(centre, radius), lambda _, tip=tip: tip)  # type: ignore[misc]
            self.placer.reserve(around(centre, radius))
        if net := self.content.net:
            self._name_net(net, [centres[link] for link in net], colours[net[0]])
        # Those that stand between others have the least choice of room.
        sides = {
            link: self.layout.places[outer_group(link)].side for link in self.content.encoders + self.content.decoders
        }
        for link in sorted(sides, key=lambda link: abs(sides[link])):
            self._write_beside(centres[link], self._title(link.layer), colours[link], sides[link])
        for wire in self.content.fixed:
            edges = facing_edges(self.layout.places[wire.origin].rect, self.layout.places[wire.destination].rect)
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
        title = self._title(net[0].layer)
        route = next(name for name, layers in self.network.nets.items() if net[0].layer in layers)
        texts = [f"{title}\n{route}", f"{route} net"] if len(self.network.nets) > 1 else []
        self._write_title([*texts, title, "net"], [(point, (0, -1))], colour)

    def _write_title(self, texts: list[str], places: list[tuple[QPointF, tuple[int, int]]], colour: str) -> None:
        """Write the first text that has room, as large as it can be, at the first of the places that is free."""
        sizes = max(self.scale, self.painter.word_size) * 1.1, self.scale, SMALL
        for text, size, (point, toward) in product(texts, sizes, places):
            if self.placer.write(text, point, colour, size, True, toward=toward, on_plate=self._on_plates):
                return

    def _title(self, layer: Layer) -> str:
        return narrator_of(self.network).layer_title(layer)

    def name_space(self, space: Group) -> None:
        theme, rect, write = self.painter.theme, self.layout.places[space].rect, self.placer.write
        colour = theme.colour(space.colour) if space in self.step.units else theme.muted
        held_text = self.content.text_at(Place(space))
        name = "new pattern" if space.role == "result" else space.label
        is_beside = len(self.content.spaces) == 1 and not self.content.net
        is_beside = is_beside and not any(placed.side > 0 for placed in self.layout.places.values())
        point = QPointF(
            rect.right() + self.layout.unit * (4.5 if is_followed_by_hand(self.network) else 0.9), rect.center().y()
        )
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
        edges = link_edges(self.layout, link)
        # Nearer the outer group, where two bands have drawn apart.
        share = 0.5 if is_sideways(link) else 0.58 if link.target.role == "output" else 0.42
        centre = QLineF(edges[0].center(), edges[1].center()).pointAt(share)
        if is_followed_by_hand(self.network):
            centre.setX(self.layout.rect.left() + self.layout.unit)
            centre.setY(QLineF(edges[0].center(), edges[1].center()).pointAt(1 - share).y())
        return centre

    def _colour(self, link: Link) -> str:
        return self.painter.theme.colour(outer_group(link).colour)
