"""The network, drawn as in Chrisman's Figures 1 and 4: encoders below, decoders above, and the loops of both."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.engine.layers import Floats
from raamsim.gui.drawing.diagrams.blocks import Block, draw_block, draw_named
from raamsim.gui.drawing.diagrams.captions import Captions
from raamsim.gui.drawing.diagrams.layout import Layout, is_followed_by_hand
from raamsim.gui.drawing.diagrams.loops import Loops
from raamsim.gui.drawing.diagrams.names import Names
from raamsim.gui.drawing.diagrams.scene import Scene, outer_group
from raamsim.gui.drawing.diagrams.weights import Unit, WeightMarks, draw_band, facing_edges, link_edges
from raamsim.gui.drawing.painter import FigurePainter, cut
from raamsim.models.common.groups import Group, Link, Place, Wire
from raamsim.models.common.network import Network
from raamsim.models.common.step import Step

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
        self.weights = step.change.before if step.change else network.weights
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
            marked = (
                self.scene.heard() if group.role == "input" else [self.step.labels.get(place, "").removesuffix("?")]
            )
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
