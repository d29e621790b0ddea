"""The network, drawn as in Chrisman's Figures 1 and 4: encoders below, decoders above, and the loops of both."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.data.trees import leaves
from raamsim.engine.layers import Floats, Layer
from raamsim.gui.drawing.diagrams.blocks import Block, draw_block, draw_named
from raamsim.gui.drawing.diagrams.captions import Captions
from raamsim.gui.drawing.diagrams.layout import Layout, is_followed_by_hand
from raamsim.gui.drawing.diagrams.loops import Loops
from raamsim.gui.drawing.diagrams.scene import Scene
from raamsim.gui.drawing.diagrams.weights import Unit, WeightMarks, draw_band, facing_edges, is_sideways
from raamsim.gui.drawing.marks import around, draw_disc
from raamsim.gui.drawing.painter import SMALL, FigurePainter, cut
from raamsim.models.common.decoding import STOP
from raamsim.models.common.groups import Group, Link, Place, Wire
from raamsim.models.common.network import Network
from raamsim.models.common.step import Step
from raamsim.models.registry import narrator_of

Style = Literal["bands", "lines", "heat-maps"]
# In a step's animation, patterns travel for this share of the time; then units light up.
_TRAVEL = 0.6
_LETTERS = {"hidden": "E", "output": "D", "middle": "T", "result": "T"}
# Against ordinary text, at the layout's usual scale.
_WORD_SIZE = 1.8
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
    ) -> None:
        self.painter, self.network, self.rect, self.on_click = painter, network, rect, on_click
        self.scene = Scene(network, step, links)
        self.step = self.scene.step
        self.has_legend = rect.height() >= painter.em * _LEAST_LINES_FOR_LEGEND
        self.layout = Layout(painter, self.scene, cut(rect, bottom=painter.em * 1.1 * self.has_legend))
        self.selected = selected if selected and selected[0] in self.layout.places else None
        self.weights = step.change.before if step.change else network.weights
        self.marks = WeightMarks(painter, self.layout, self.scene.links, self.weights)
        self.captions = Captions(painter, rect.adjusted(-2, -2, 2, 2))
        self.scale = self.layout.unit / painter.em
        self._has_marks = False

    def draw(self, style: Style | None = None, progress: float = 1) -> None:
        painter, places, selected = self.painter, self.layout.places, self.selected
        style = style or usual_style(self.network)
        self._has_marks = style != "bands" or self.selected is not None
        styles = {link: self._style_of(link, style) for link in self.scene.links}
        centres = {link: self._draw_weights(link, own) for link, own in styles.items()}
        for wire in self.scene.fixed:
            self._draw_fixed(wire)
        loops = Loops(painter, self.scene, self.layout)
        loops.draw_paths()
        for group, placed in places.items():
            for part, block in enumerate(placed.blocks):
                self._draw_part(Place(group, part), block, self._values(Place(group, part), progress))
        for group in self.layout.space_of:
            self._name_parts(group)
        lined = [link for link, own in styles.items() if own == "lines"]
        for link in lined:
            if is_followed_by_hand(self.network):
                self.marks.write_numbers(self.captions, link, selected)
            elif selected:
                self.marks.draw_dots(link, selected)
        if progress >= _TRAVEL:
            loops.draw_copies(self.captions, 1)
        self._name_layers(centres)
        for space in self.scene.spaces:
            self._name_space(space)
        loops.name_them(self.captions)
        if progress < _TRAVEL:
            loops.draw_copies(self.captions, progress / _TRAVEL)
        if selected:
            painter.box(places[selected[0]].cell(selected[1]), "", painter.theme.accent, 3.5, 2)
        if self.has_legend:
            top = self.rect.bottom() - painter.em
            end = painter.legend(self.rect.left(), top, "a unit's activity")
            if self._has_marks:
                painter.legend(end, top, "weight", self.marks.limit)

    def _style_of(self, link: Link, style: Style) -> Style:
        if self.selected:
            return "lines" if self.selected[0] in (link.source, link.target) else "bands"
        return style

    def _colour(self, link: Link) -> str:
        outer = link.source if link.target.role == "hidden" else link.target
        return self.painter.theme.colour(outer.colour)

    def _draw_weights(self, link: Link, style: Style) -> QPointF:
        """Returns the place for the layer's disc."""
        is_active, edges = link.target in self.step.sums, self.marks.edges(link)
        is_active = is_active and self.step.sums[link.target].layer == link.layer
        if style == "heat-maps":
            return self.marks.draw_heat_map(link).center()
        if style == "lines":
            self.marks.draw_lines(link, is_active, self.selected)
        else:
            draw_band(self.painter, edges, self._colour(link), is_active)
        # Nearer the outer group, where two bands have drawn apart.
        share = 0.5 if is_sideways(link) else 0.58 if link.target.role == "output" else 0.42
        centre = QLineF(edges[0].center(), edges[1].center()).pointAt(share)
        if is_followed_by_hand(self.network):
            centre.setX(self.rect.left() + self.layout.unit)
            centre.setY(QLineF(edges[0].center(), edges[1].center()).pointAt(1 - share).y())
        return centre

    def _draw_fixed(self, wire: Wire) -> None:
        """Each word drives a hidden unit of its own. The line of the word that is on is drawn."""
        painter, origin, space = self.painter, self.layout.places[wire.origin], self.layout.places[wire.destination]
        colour, values = painter.theme.colour(wire.origin.colour), self.step.units.get(wire.origin)
        draw_band(painter, facing_edges(origin.rect, space.rect), colour, values is not None)
        lit = [] if values is None else np.flatnonzero(values).tolist()
        painter.lines([QLineF(origin.cell(unit).center(), space.cell(unit).center()) for unit in lit], colour, 3)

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
            marked = self._heard() if group.role == "input" else [self.step.labels.get(place, "").removesuffix("?")]
            draw_named(painter, block, group.unit_names, values, colour, marked)
        else:
            draw_block(painter, block, values, colour, group in self.scene.spaces)
        for link in (link for link in self.scene.links if link.target == group):
            for unit in np.flatnonzero(self.weights.alive(link.layer)[group.stretch(place.part)] == 0).tolist():
                cell = block.cell(unit)
                cross = [QLineF(cell.topLeft(), cell.bottomRight()), QLineF(cell.topRight(), cell.bottomLeft())]
                painter.lines(cross, painter.theme.bad, 2)

        def tip(point: QPointF) -> str:
            unit = block.unit_at(point)
            value = "idle" if values is None else f"{values[unit]:.3f}"
            return f"{group.label}, {group.unit_name(first + unit)}: {value}"

        painter.spot(block.rect, tip, lambda point: self.on_click((group, first + block.unit_at(point))))
        self.captions.reserve(*(map(block.cell, range(len(block.cells))) if block.form == "apart" else [block.rect]))

    def _heard(self) -> list[str]:
        """The words that have gone in so far."""
        step = self.step
        count = step.marked[0] + 1 if step.marked and step.phase == "encode" else len(step.structure)
        return leaves(step.structure[:count])

    def _name_parts(self, group: Group) -> None:
        """Beyond each part of an input or an output: its word, large, or else what it holds."""
        theme, placed, write = self.painter.theme, self.layout.places[group], self.captions.write
        outward = (0, -1 if group.role == "output" else 1)
        edge = (placed.rect.top() if group.role == "output" else placed.rect.bottom()) + outward[1] * 5
        colour = theme.colour(group.colour) if group in self.step.units else theme.muted
        recurring = self.scene.recurring_parts(group)
        for part, (block, slot) in enumerate(zip(placed.blocks, placed.slots, strict=True)):
            content, point = self._content(Place(group, part)), QPointF(block.rect.center().x(), edge)
            name = group.parts[part][0] or group.label
            width = 2 * min(point.x() - slot.left(), slot.right() - point.x())
            if block.form == "apart" and group.has_word_units:
                self._name_units(group, block, edge, content)
            elif group.has_word_units and content and content.removesuffix("?") not in group.unit_names:
                note = "no word now; those so far are ringed" if block.form == "named" else "no word now"
                write(note, point, theme.muted, self.scale, toward=outward, width=width)
            elif recurring == [part]:
                named = write(name, point, theme.muted, self.scale * SMALL, toward=outward, width=width)
                beyond = point + QPointF(0, outward[1] * named.height() if named else 0)
                write(content if content != name else "", beyond, colour, self.scale, toward=outward, width=width)
            elif content and content != "the rest":
                write(content, point, colour, _WORD_SIZE * self.scale, True, toward=outward, width=width)
            else:
                is_subtree = group.role == "output" and part in recurring and group in self.step.units
                write("a subtree" if is_subtree else name, point, theme.muted, self.scale, toward=outward, width=width)

    def _name_units(self, group: Group, block: Block, edge: float, chosen: str) -> None:
        theme, outward = self.painter.theme, (0, -1 if group.role == "output" else 1)
        for name, (x, _) in zip(group.unit_names, block.centres.tolist(), strict=True):
            colour = theme.colour(group.colour) if name == chosen else theme.muted
            size, width = _WORD_SIZE * self.scale, self.rect.width() / (group.size + 1)
            self.captions.write(name, QPointF(x, edge), colour, size, name == chosen, toward=outward, width=width)

    def _content(self, place: Place) -> str:
        content = self.step.labels.get(place, "")
        if content == STOP:
            return "none" if len(self.scene.recurring_parts(place.group)) > 1 else "start"
        return content

    def _name_layers(self, centres: dict[Link, QPointF]) -> None:
        painter, theme, radius = self.painter, self.painter.theme, self.layout.unit * 0.85
        active = {weighted_sum.layer for weighted_sum in self.step.sums.values()}
        colours = {link: self._colour(link) if link.layer in active else theme.muted for link in centres}
        for link, centre in centres.items():
            tip = f"{link.layer.name}: {link.source.size} × {link.target.size} weights. Click a unit to see its own."
            draw_disc(painter, centre, radius, _LETTERS[link.target.role], colours[link])
            painter.spot(around(centre, radius), lambda _, tip=tip: tip)  # type: ignore[misc]
            self.captions.reserve(around(centre, radius))
        for net in self.scene.nets:
            self._name_net(net, [centres[link] for link in net], colours[net[0]])
        # Those that stand between others have the least choice of room.
        ports = [(link, link.source) for link in self.scene.encoders]
        ports += [(link, link.target) for link in self.scene.decoders]
        for link, outer in sorted(ports, key=lambda port: abs(self.layout.places[port[1]].side)):
            self._write_beside(centres[link], self._title(link.layer), colours[link], self.layout.places[outer].side)
        for wire in self.scene.fixed:
            edges = facing_edges(self.layout.places[wire.origin].rect, self.layout.places[wire.destination].rect)
            point = QLineF(edges[0].center(), edges[1].center()).pointAt(0.3)
            self.captions.write("fixed: a hidden unit for each word", point, theme.muted, self.scale * SMALL)

    def _write_beside(self, disc: QPointF, title: str, colour: str, side: int) -> None:
        """On the side of the layer's loop if there is room, as the other side is the next layer's."""
        is_shared = max(len(self.scene.encoders), len(self.scene.decoders)) > 1
        sides = (side or 1, -side or -1) if is_shared else (-side or 1, side or -1)
        for text in (title, "\n".join(title.rsplit(" ", 1)), title.split()[-1]):
            for size in (self.scale * 1.1, SMALL):
                for toward in sides:
                    point = disc + QPointF(toward * self.layout.unit * 1.05, 0)
                    if self.captions.write(
                        text, point, colour, size, True, toward=(toward, 0), on_plate=self._has_marks
                    ):
                        return

    def _name_net(self, net: list[Link], discs: list[QPointF], colour: str) -> None:
        places, unit = self.layout.places, self.layout.unit
        tiles = [places[link.target].rect for link in net if link.target not in self.scene.spaces]
        is_lower = net is not self.scene.nets[0]
        reach = max([unit * 0.85, *(tile.height() / 2 for tile in tiles)]) + 6
        xs = [disc.x() for disc in discs] + [tile.center().x() for tile in tiles]
        y = tiles[0].center().y() if tiles else discs[0].y()
        point, toward = (
            QPointF((min(xs) + max(xs)) / 2, y + (reach if is_lower else -reach)),
            (0, 1 if is_lower else -1),
        )
        title = self._title(net[0].layer)
        texts = [title, "net"]
        if len(self.network.nets) > 1:
            route = next(name for name, layers in self.network.nets.items() if net[0].layer in layers)
            texts = [f"{title}\n{route}", f"{route} net", *texts]
        for text in texts:
            for size in (self.scale * 1.1, SMALL):
                if self.captions.write(text, point, colour, size, True, toward=toward):
                    return

    def _title(self, layer: Layer) -> str:
        return narrator_of(self.network).layer_title(layer)

    def _name_space(self, space: Group) -> None:
        theme, rect, write = self.painter.theme, self.layout.places[space].rect, self.captions.write
        colour = theme.colour(space.colour) if space in self.step.units else theme.muted
        content = self.step.labels.get(Place(space), "")
        name = "new representation" if space.role == "result" else space.label
        is_beside = len(self.scene.spaces) == 1 and not self.scene.nets
        is_beside = is_beside and not any(placed.side > 0 for placed in self.layout.places.values())
        point = QPointF(
            rect.right() + self.layout.unit * (4.5 if is_followed_by_hand(self.network) else 0.9), rect.center().y()
        )
        width = self.rect.right() - point.x()
        if is_beside and width >= self.painter.width(name, SMALL) + 6:
            count = f"{name}: {space.size} numbers"
            name = count if self.painter.width(count, SMALL) + 6 <= width else name
            write(content, point, colour, self.scale * 1.4, True, toward=(1, -1), width=width)
            write(name, point, theme.muted, self.scale, toward=(1, 1 if content else 0), width=width)
            return
        if sum(link.target == space for link in self.scene.encoders) > 1:
            name = f"one shared {name}"
        above, below = QPointF(rect.center().x(), rect.top() - 7), QPointF(rect.center().x(), rect.bottom() + 7)
        for text in (name, name.split()[-1]):
            if write(text, above, colour, self.scale * SMALL, toward=(0, -1), on_plate=True):
                break
        width = max(rect.width(), self.layout.unit * 11)
        write(content, below, colour, self.scale, True, toward=(0, 1), width=width, on_plate=True)
