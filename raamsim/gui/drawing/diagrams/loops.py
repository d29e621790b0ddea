"""The loops by which a pattern is copied back, so that the same small network can be used on its own output."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.gui.drawing.diagrams.captions import Captions
from raamsim.gui.drawing.diagrams.layout import CAPTION, Layout
from raamsim.gui.drawing.diagrams.scene import Scene
from raamsim.gui.drawing.marks import along, draw_flow, eased
from raamsim.gui.drawing.painter import SMALL, FigurePainter
from raamsim.gui.drawing.tiles import draw_tile, fitted_tile
from raamsim.models.common.groups import Group, Place
from raamsim.models.common.step import Move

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
