"""The network, drawn as in Chrisman's Figures 1 and 4: encoders below, decoders above, and the loops of both."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPolygonF

from raamsim.engine.layers import Floats, Weights
from raamsim.gui.drawing.diagram_labels import Captions, Names
from raamsim.gui.drawing.diagram_layout import (
    CAPTION,
    Block,
    Layout,
    Scene,
    draw_block,
    draw_named,
    facing_edges,
    is_followed_by_hand,
    is_sideways,
    link_edges,
    outer_group,
    shows_numbers,
)
from raamsim.gui.drawing.marks import along, around, draw_flow, eased
from raamsim.gui.drawing.painter import SMALL, FigurePainter, cell_at, cut, usual_limit
from raamsim.gui.drawing.tiles import draw_tile, fitted_tile
from raamsim.models.common.groups import Group, Link, Place, Wire
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Move, Step

Unit = tuple[Group, int]
Style = Literal["bands", "lines", "heat-maps"]
# In a step's animation, patterns travel for this share of the time; then units light up.
_TRAVEL = 0.6
_LEAST_LINES_FOR_LEGEND = 24


def usual_style(network: Network) -> Style:
    return "lines" if is_followed_by_hand(network) else "bands"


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
        style: Style | None = None,
    ) -> None:
        self.painter, self.network, self.rect, self.on_click = painter, network, rect, on_click
        self.scene = Scene(network, step, links)
        self.step = self.scene.step
        self.has_legend = not painter.is_slide and rect.height() >= painter.em * _LEAST_LINES_FOR_LEGEND
        self.style = style or usual_style(network)
        room = cut(rect, bottom=painter.em * 1.1 * self.has_legend)
        self.layout = Layout(painter, self.scene, room, wide_gaps=self.style == "heat-maps")
        self.selected = selected if selected and selected[0] in self.layout.places else None
        self.weights = step.correction.change.before if step.correction else network.weights
        self.marks = WeightMarks(painter, self.layout, self.scene.links, self.weights)
        slack = painter.em * 0.3 if painter.is_slide else 2
        self.captions = Captions(painter, rect.adjusted(-slack, -slack, slack, slack))
        self._has_marks = self.style != "bands" or self.selected is not None
        self.names = Names(painter, self.scene, self.layout, self.captions, on_plates=self._has_marks)

    def draw(self, progress: float = 1) -> None:
        painter, places, selected = self.painter, self.layout.places, self.selected
        styles = {link: self._style_of(link) for link in self.scene.links}
        for link, style in styles.items():
            self._draw_weights(link, style)
        for wire in self.scene.fixed:
            self._draw_fixed(wire)
        loops = Loops(painter, self.scene, self.layout)
        loops.draw_paths()
        for group, placed in places.items():
            for part, block in enumerate(placed.blocks):
                self._draw_part(Place(group, part), block, self._values(Place(group, part), progress))
        for wire in self.scene.fixed:
            for unit in self._lit_units(wire.origin):
                colour = painter.theme.colour(wire.origin.colour)
                painter.box(places[wire.destination].cell(unit), "", colour, 3 * painter.pixel, 2)
        for group in self.layout.space_of:
            self.names.name_parts(group)
        lined = [link for link, own in styles.items() if own == "lines"]
        for link in lined:
            if is_followed_by_hand(self.network):
                self.marks.write_numbers(self.captions, link, selected)
            elif selected:
                self.marks.draw_dots(link, selected)
        if progress >= _TRAVEL:
            loops.draw_copies(self.captions, 1)
        loops.keep_clear(self.captions)
        if "heat-maps" not in styles.values():
            self.names.name_layers()
        for space in self.scene.spaces:
            self.names.name_space(space)
        loops.name_them(self.captions)
        if progress < _TRAVEL:
            loops.draw_copies(self.captions, progress / _TRAVEL)
        if selected:
            for colour, width in ((painter.theme.canvas, 7), (painter.theme.accent, 3)):
                painter.box(places[selected[0]].cell(selected[1]), "", colour, width * painter.pixel, 2)
        if self.has_legend:
            top = self.rect.bottom() - painter.em
            end = painter.legend(self.rect.left(), top, "a unit's activity")
            if self._has_marks:
                painter.legend(end, top, "weight", self.marks.limit)

    def _style_of(self, link: Link) -> Style:
        if self.selected:
            return "lines" if self.selected[0] in (link.source, link.target) else "bands"
        return self.style

    def _draw_weights(self, link: Link, style: Style) -> None:
        colour = self.painter.theme.colour(outer_group(link).colour)
        if style == "heat-maps":
            self.names.name_heat_maps(link, self.marks.draw_heat_maps(link))
        elif style == "lines":
            self.marks.draw_lines(link, self.scene.is_active(link), self.selected)
        else:
            draw_band(self.painter, link_edges(self.layout, link), colour, self.scene.is_active(link))

    def _draw_fixed(self, wire: Wire) -> None:
        """Each word drives a hidden unit of its own. The line of the word that is on is drawn."""
        painter, origin, space = self.painter, self.layout.places[wire.origin], self.layout.places[wire.destination]
        colour, values = painter.theme.colour(wire.origin.colour), self.step.units.get(wire.origin)
        draw_band(painter, facing_edges(origin.rect, space.rect), colour, values is not None)
        lit = self._lit_units(wire.origin)
        lines = [QLineF(origin.cell(unit).center(), space.cell(unit).center()) for unit in lit]
        painter.lines(lines, colour, 3 * painter.pixel)

    def _lit_units(self, group: Group) -> list[int]:
        return list(map(int, np.flatnonzero(self.step.units.get(group, ()))))

    def _values(self, place: Place, progress: float) -> Floats | None:
        step, values = self.step, self.step.units.get(place.group)
        if values is None or (progress < _TRAVEL and any(move.destination == place for move in step.moves)):
            return None
        lit = min(1, max(0, (progress - _TRAVEL) / (1 - _TRAVEL))) if step.moves else progress
        is_computed = place.group in step.sums and step.phase != "learn"
        return values[place.group.stretch(place.part)] * np.float32(lit if is_computed else 1)

    def _draw_part(self, place: Place, block: Block, values: Floats | None) -> None:
        painter, group = self.painter, place.group
        colour, first = painter.theme.colour(group.colour), group.stretch(place.part).start
        if block.form == "named":
            marked = self.scene.heard() if group.role == "input" else [self.scene.text_at(place)]
            draw_named(painter, block, group.unit_names, values, colour, marked)
        else:
            draw_block(painter, block, values, colour, group in self.scene.spaces)
        for link in (link for link in self.scene.links if link.target == group):
            for unit in np.flatnonzero(self.weights.alive(link.layer)[group.stretch(place.part)] == 0).tolist():
                cell = block.cell(unit)
                cross = [QLineF(cell.topLeft(), cell.bottomRight()), QLineF(cell.topRight(), cell.bottomLeft())]
                painter.lines(cross, painter.theme.bad, 2 * painter.pixel)

        def tip(point: QPointF) -> str:
            unit = block.unit_at(point)
            value = "idle" if values is None else f"{values[unit]:.3f}"
            return f"{group.label}, {group.unit_name(first + unit)}: {value}"

        painter.spot(block.rect, tip, lambda point: self.on_click((group, first + block.unit_at(point))))
        self.captions.reserve(*(map(block.cell, range(len(block.cells))) if block.form == "apart" else [block.rect]))


_LINES_PER_LAYER, _LINES_PER_NET_LAYER, _LINES_PER_UNIT = 70, 28, 40
_FEW_WEIGHTS = 60
_MOST_DOTS = 400
# Where a number may stand on its line, from the outer end.
_NUMBER_PLACES = 0.27, 0.42, 0.14, 0.58


def draw_band(painter: FigurePainter, edges: tuple[QLineF, QLineF], colour: str, is_active: bool) -> None:
    """Stands for all the weights between two groups."""
    tint = QColor(colour)
    tint.setAlphaF(0.17 if is_active else 0.06)
    painter.qt.setPen(Qt.PenStyle.NoPen)
    painter.qt.setBrush(tint)
    painter.qt.drawPolygon(QPolygonF([edges[0].p1(), edges[0].p2(), edges[1].p2(), edges[1].p1()]))


class WeightMarks:
    def __init__(self, painter: FigurePainter, layout: Layout, links: list[Link], weights: Weights) -> None:
        self._painter, self._layout, self._weights = painter, layout, weights
        self._matrices = {link: weights.matrix(link.layer) for link in links}
        self.limit = max([1, *map(usual_limit, self._matrices.values())])

    def draw_lines(self, link: Link, is_active: bool, selected: Unit | None) -> None:
        """The strongest weights: of the whole layer, or of the selected unit."""
        matrix, theme = self._matrices[link], self._painter.theme
        flat, chosen = matrix.ravel(), self._chosen(link, selected)
        most = _LINES_PER_UNIT if selected else _LINES_PER_NET_LAYER if is_sideways(link) else _LINES_PER_LAYER
        if len(chosen) > most:
            chosen = chosen[np.argpartition(np.abs(flat[chosen]), -most)[-most:]]
        ends = self._ends(link, chosen).tolist()
        strengths = np.ceil(np.minimum(np.abs(flat[chosen]) / self.limit, 1) * 5) * np.sign(flat[chosen])
        is_bold = matrix.size <= _FEW_WEIGHTS or selected
        for strength, lines in groupby(sorted(zip(strengths.tolist(), ends, strict=True)), lambda pair: pair[0]):
            opacity = (0.3 + 0.14 * abs(strength)) * (1 if is_active or selected else 0.25)
            width = abs(strength) * 0.9 * self._painter.pixel if is_bold else 0
            colour = theme.weight[-1] if strength > 0 else theme.weight[0]
            self._painter.lines([QLineF(*line) for _, line in lines], colour, width, opacity)

    def draw_dots(self, link: Link, selected: Unit) -> None:
        """On each unit that the selected one is joined to, a dot as large as their weight."""
        painter = self._painter
        placed = self._layout.places[link.source if selected[0] == link.target else link.target]
        weights = self._matrices[link].ravel()[self._chosen(link, selected)]
        has_text = any(block.form == "named" or shows_numbers(painter, block) for block in placed.blocks)
        if has_text or len(weights) > _MOST_DOTS:
            return
        radii = np.sqrt(np.minimum(np.abs(weights) / self.limit, 1)) * placed.cell(0).height() * 0.42
        for (x, y), radius, weight in zip(placed.centres.tolist(), radii.tolist(), weights.tolist(), strict=True):
            colour = painter.theme.weight[-1 if weight > 0 else 0]
            painter.box(around(QPointF(x, y), radius), colour, painter.theme.canvas, 1, radius)

    def write_numbers(self, captions: Captions, link: Link, selected: Unit | None) -> None:
        """Each weight on its line, and each bias beside its unit."""
        theme, chosen = self._painter.theme, self._chosen(link, selected)
        size = max(SMALL, round(self._layout.unit / self._painter.em, 1))
        for weight, ends in zip(self._matrices[link].ravel()[chosen], self._ends(link, chosen).tolist(), strict=True):
            line, colour = QLineF(*ends), theme.weight[-1 if weight > 0 else 0]
            for share in _NUMBER_PLACES:
                point = line.pointAt(1 - share if link.target.role == "output" else share)
                if captions.write(_signed(weight), point, colour, size, True, on_plate=True):
                    break
        for unit, bias in enumerate(self._weights.bias(link.layer).tolist()):
            cell = self._layout.places[link.target].cell(unit)
            point = QPointF(cell.right() + 4 * self._painter.pixel, cell.center().y())
            captions.write("bias", point, theme.muted, toward=(1, -1))
            captions.write(_signed(bias), point, theme.weight[-1 if bias > 0 else 0], size, toward=(1, 1))

    def draw_heat_maps(self, link: Link) -> list[QRectF]:
        """One for each part of the link's outer group, with a column for each of its units. Returns where."""
        places, gap = self._layout.places, self._painter.em * 0.5
        source, target = places[link.source].rect, places[link.target].rect
        if is_sideways(link):
            left, right = sorted(edge.x1() for edge in link_edges(self._layout, link))
            rect = QRectF(left + gap, target.top(), max(right - left - 2 * gap, 2), target.height())
            self._draw_heat_map(link, rect, slice(0, link.source.size))
            return [rect]
        outer, top, bottom = link.source, target.bottom() + gap * 3.4, source.top() - gap
        if link.target.role == "output":
            outer, top, bottom = link.target, target.bottom() + gap, source.top() - gap * 3.4
        rects = []
        for part, block in enumerate(places[outer].blocks):
            rects.append(QRectF(block.rect.left(), top, block.rect.width(), max(bottom - top, 2)))
            self._draw_heat_map(link, rects[-1], outer.stretch(part))
        return rects

    def _draw_heat_map(self, link: Link, rect: QRectF, units: slice) -> None:
        painter, matrix, is_decoder = self._painter, self._matrices[link], link.target.role == "output"
        shown = (matrix.T if is_decoder else matrix)[:, units]
        painter.cells(rect, shown, self.limit)
        painter.box(rect, outline=painter.theme.rule)

        def tip(point: QPointF) -> str:
            row, column = cell_at(rect, shown.shape, point)
            to, origin = (units.start + column, row) if is_decoder else (row, units.start + column)
            names = f"{link.source.unit_name(origin)} → {link.target.unit_name(to)}"
            return f"{link.layer.name}, {names}: {matrix[to, origin]:+.3f}"

        painter.spot(rect, tip)

    def _chosen(self, link: Link, selected: Unit | None) -> NDArray[np.intp]:
        """Places in the flattened matrix: all of them, or those of the selected unit."""
        outputs, inputs = link.target.size, link.source.size
        if not selected:
            return np.arange(outputs * inputs)
        group, unit = selected
        return unit * inputs + np.arange(inputs) if group == link.target else np.arange(outputs) * inputs + unit

    def _ends(self, link: Link, chosen: NDArray[np.intp]) -> NDArray[np.float64]:
        """Shaped (weights, 4): from x and y, to x and y."""
        targets, sources = np.divmod(chosen, link.source.size)
        places = self._layout.places
        ends = np.hstack([places[link.source].centres[sources], places[link.target].centres[targets]])
        if places[link.source].blocks[0].form == "apart":
            # From edge to edge, which leaves room for the biases.
            ends += (0, -places[link.source].cell(0).height() / 2, 0, places[link.target].cell(0).height() / 2)
        return ends


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−")


_FRAME = 5  # From a tile's cells to just outside its frame, in pixels.
_CORNER_POINTS = 6


class Path(NamedTuple):
    origin: Place
    destination: Place
    points: list[QPointF]
    colour: int | None


class Loops:
    """A loop that is in use is bold, and carries a small copy of its pattern."""

    def __init__(self, painter: FigurePainter, scene: Scene, layout: Layout) -> None:
        self._painter, self._scene, self._layout = painter, scene, layout
        self._moves = {
            (move.origin, move.destination): move
            for move in scene.step.moves
            if {move.origin.group, move.destination.group} <= layout.places.keys()
        }
        self._looped = [group for group in layout.space_of if layout.places[group].side]
        self.paths = [self._loop(Place(group, part)) for group in self._looped for part in scene.recurring_parts(group)]
        for net in scene.nets:
            result, space = net[-1].target, scene.destination(net)
            if space in layout.places and space != net[0].source:
                self.paths.append(self._across(Place(result), Place(space)))

    def draw_paths(self) -> None:
        painter, unit = self._painter, self._layout.unit
        for path in sorted(self.paths, key=lambda path: path[:2] in self._moves):
            if path[:2] in self._moves:
                colour, width = painter.theme.colour(path.colour), unit * 0.21
            else:
                colour, width = painter.theme.rule, unit * 0.13
            draw_flow(painter, _rounded(path.points, unit * 0.7), colour, width)

    def keep_clear(self, captions: Captions) -> None:
        for path in self.paths:
            for start, end in pairwise(path.points):
                captions.reserve(QRectF(start, end).normalized().adjusted(-1, -1, 1, 1))

    def draw_copies(self, captions: Captions, share: float) -> None:
        """`share` is how far the patterns have travelled. Once they have arrived, each loop shows what it carried."""
        if share < 1:
            for move in self._moves.values():
                self._draw_travelling(move, eased(share))
            return
        painter, unit = self._painter, self._layout.unit
        for group in self._looped:
            moves = [move for move in self._moves.values() if group in (move.origin.group, move.destination.group)]
            x, near = self._gutter(group), self._run(group)
            rect = self._layout.places[group].rect
            pitch = ((rect.bottom() if group.role == "output" else rect.top()) - near) / max(len(moves), 1)
            for at, move in enumerate(moves):
                room = QRectF(0, 0, unit * 3.8, min(unit * 2.3, abs(pitch) * 0.65))
                room.moveCenter(QPointF(x, near + (at + 0.6) * pitch))
                tile = fitted_tile(room, len(move.pattern))
                draw_tile(painter, tile, move.pattern, painter.theme.colour(group.colour))
                captions.reserve(tile.adjusted(-3, -3, 3, 3))

    def name_them(self, captions: Captions) -> None:
        painter, layout = self._painter, self._layout
        used = {place.group for ends in self._moves for place in ends}
        for group in (group for group in self._looped if group in used):
            side, colour = layout.places[group].side, painter.theme.colour(group.colour)
            is_output = group.role == "output"
            texts = ["the rest goes round again", "round again"]
            if not is_output:
                deed = "copied back" if self._arrives_unchanged(group) else "mixed in"
                texts = [f"the last result, {deed}", deed]
            down = -1 if is_output else 1
            edge = self._edge(layout.places[layout.space_of[group]].rect, side)
            point = QPointF(edge + side * layout.unit * 0.9, self._run(group) + down * layout.unit * 0.2)
            room = abs(self._gutter(group) - point.x()) - layout.unit * 0.3
            size = max(SMALL, round(layout.unit / painter.em * SMALL, 1))
            for text in (text for text in texts if painter.width(text, size) + 4 * painter.pixel <= room):
                if captions.write(text, point, colour, size, toward=(side, down)):
                    break

    def _arrives_unchanged(self, group: Group) -> bool:
        """A state may keep some of its old pattern."""
        units = self._scene.step.units[group]
        arrivals = [move for move in self._moves.values() if move.destination.group == group]
        return all(np.allclose(move.pattern, units[group.stretch(move.destination.part)]) for move in arrivals)

    def _loop(self, place: Place) -> Path:
        """From the space's side, round the outside, and into the side of the part. An output's runs the other way."""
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
            return Path(place, Place(space), points[::-1], group.colour)
        return Path(Place(space), place, points, group.colour)

    def _across(self, origin: Place, destination: Place) -> Path:
        start, end = self._layout.block(origin).rect, self._layout.block(destination).rect
        side = 1 if end.center().x() > start.center().x() else -1
        y = min(max(start.center().y(), end.top() + end.height() / 4), end.bottom() - end.height() / 4)
        points = [QPointF(self._edge(start, side), start.center().y()), QPointF(self._edge(end, -side), y)]
        return Path(origin, destination, points, None)

    def _gutter(self, group: Group) -> float:
        """The x of a loop's upright stretch. A space's two loops share it."""
        layout = self._layout
        side, space = layout.places[group].side, layout.space_of[group]
        twins = [other for other in self._looped if layout.places[other].side == side]
        reaches = [side * self._edge(layout.places[other].rect, side) + layout.unit * 1.6 for other in twins]
        reaches.append(side * self._edge(layout.places[space].rect, side) + layout.unit * 8)
        return side * min(
            max(reaches), side * self._edge(layout.rect, side) - layout.unit * 2.05 - _FRAME * self._painter.pixel
        )

    def _run(self, group: Group) -> float:
        """The y at which a loop meets its space."""
        space = self._layout.places[self._layout.space_of[group]].rect
        offset = max(space.height() * 0.2, self._layout.unit * 0.4)
        return space.center().y() + (-offset if group.role == "output" else offset)

    def _edge(self, rect: QRectF, side: int) -> float:
        return rect.center().x() + side * (rect.width() / 2 + _FRAME * self._painter.pixel)

    def _draw_travelling(self, move: Move, share: float) -> None:
        start, end = self._layout.block(move.origin).rect, self._layout.block(move.destination).rect
        between = next((path.points[1:-1] for path in self.paths if path[:2] == move[1:]), [])
        tile = QRectF(QPointF(), start.size() * (1 - share) + end.size() * share)
        tile.moveCenter(along([start.center(), *between, end.center()], share))
        frame = self._layout.rect
        tile.moveLeft(min(max(tile.left(), frame.left()), frame.right() - tile.width()))
        draw_tile(self._painter, tile, move.pattern, self._painter.theme.accent, is_bold=True)


def _rounded(points: list[QPointF], radius: float) -> list[QPointF]:
    """The same path, with its corners curved."""
    curved = [points[0]]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        arms = [QLineF(corner, before), QLineF(corner, after)]
        for arm in arms:
            arm.setLength(min(radius, arm.length() / 2))
        for share in np.linspace(0, 1, _CORNER_POINTS).tolist():
            curved.append(arms[0].p2() * (1 - share) ** 2 + corner * 2 * share * (1 - share) + arms[1].p2() * share**2)
    return [*curved, points[-1]]
