"""The marks of the map: the items, the lines between partners, and the current item's way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from raamsim.analysis.representations import Points
from raamsim.engine.layers import Ints
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.marks import around, draw_flow
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.drawing.scatter import SYMBOLS, Name, draw_marks, draw_names, lines_of, points_of
from raamsim.gui.drawing.theme import theme
from raamsim.gui.views.map_cube import Placer
from raamsim.gui.views.map_path import Stop
from raamsim.models.common.network import Network

_MOST_GROUPS = 24
_MOST_NAMED = 20
_HANDFUL = 5  # So few that a slide has room for very large names.
_MOST_STOPS_NAMED = 12


class Group(NamedTuple):
    """The points that are drawn alike."""

    name: str
    members: Ints
    symbol: str
    colour: str


def groups_of(network: Network, items: Points, tag: str | None) -> list[Group]:
    """By a tag; by column, given None; or by split, given ""."""
    if tag is None:
        values = np.array(items.columns)
    elif tag:
        values = network.dataset.tags[tag][items.rows]
    else:
        values = np.where(network.unseen(network.routes[0])[items.rows], "held out", "trained on")
    distinct = list(dict.fromkeys(values.tolist()))
    groups = []
    for number, value in enumerate(distinct[:_MOST_GROUPS]):
        is_rest = number == _MOST_GROUPS - 1 and len(distinct) > _MOST_GROUPS
        members = np.flatnonzero(np.isin(values, distinct[number:]) if is_rest else values == value)
        colour = theme().colour(network.colour(value) if tag is None else number)
        symbol = SYMBOLS[(number + number // len(theme().series)) % len(SYMBOLS)]
        groups.append(Group("others" if is_rest else value or "(none)", members, symbol, colour))
    return groups


class Cloud:
    def __init__(self, document: Document, items: Points, groups: list[Group], stops: list[Stop]) -> None:
        self.items, self.groups, self.stops = items, groups, stops
        self._network = document.network
        self.pairs = np.array(sorted(pair for pair in items.partners if pair[0] < pair[1]), int).reshape(-1, 2)
        source, row = document.current.route.source, document.current_row
        current = [at for at in np.flatnonzero(items.rows == row).tolist() if items.columns[at] == source]
        self._current_pairs = self.pairs[np.isin(self.pairs, current).any(axis=1)][:2]
        self._partners = [at for at in self._current_pairs.ravel().tolist() if at not in current]

    def text(self, at: int) -> str:
        return self._network.dataset.text(self.items.columns[at], self.items.rows[at])

    def draw(
        self,
        painter: FigurePainter,
        rect: QRectF,
        place: Placer,
        notes: Sequence[Name] = (),
        cut_at: float | None = None,
    ) -> np.ndarray:
        """`notes` are named too, if there is room. Names keep clear of an upright line at `cut_at`.

        Returns the items' pixels.
        """
        em, colours, places = painter.em, painter.theme, place(self.items.vectors)
        is_named = len(places) <= _MOST_NAMED
        size = max(round(min(rect.height() / em / 20, 1.3), 1), painter.word_size)
        if painter.is_slide and len(places) <= _HANDFUL and not painter.is_half_slide(rect):
            size *= 1.6
        radius = em * size * (0.36 if is_named else 0.2)
        is_inside = _inside(places, rect)
        joins = places[self.pairs[is_inside[self.pairs].any(axis=1)]]
        # Many long lines are drawn fainter, or they would be all that one saw.
        crowding = float(np.linalg.norm(joins[:, 0] - joins[:, 1], axis=1).sum()) / (rect.width() * 12)
        painter.lines(lines_of(joins), colours.muted, 1, 0.8 / max(crowding, 1) ** 0.6)
        stops = place(np.array([stop.pattern for stop in self.stops]))
        if is_named:
            painter.box(around(points_of(stops)[-1], radius * 2), colours.glow, radius=radius * 2)
        for group in self.groups:
            draw_marks(painter, places[group.members[is_inside[group.members]]], group.symbol, group.colour, radius)
        painter.lines(lines_of(places[self._current_pairs]), colours.muted, em * 0.2)
        # A stop that is an item too has that item's mark and name.
        is_item = is_named & (np.abs(stops[:, None] - places).max(axis=2).min(axis=1) < 0.5)
        arrows = self._draw_arrows(painter, place, stops, radius)
        names = self._draw_stops(painter, stops, is_item)
        for group in self.groups:
            named = group.members if is_named else np.intersect1d(group.members, self._partners)
            names += [Name(places[at], self.text(at), group.colour, True) for at in named.tolist()]
        names = [name for name in (*names, *notes) if name.text and _inside(name.place, rect)]
        line = [] if cut_at is None else [(cut_at, y) for y in np.arange(rect.top(), rect.bottom(), em / 2)]
        draw_names(painter, rect, names, np.vstack([places, stops, *line]), arrows, radius, size)
        return places

    def _draw_arrows(self, painter: FigurePainter, place: Placer, places: np.ndarray, radius: float) -> np.ndarray:
        """Returns some points near their ends, for names to keep clear of."""
        em, near_ends = painter.em, [np.zeros((0, 2))]
        for stop, end in zip(self.stops, places, strict=True):
            for start in map(place, stop.origins):
                length = float(np.linalg.norm(end - start))
                if length > radius * 3 + em * 0.5:
                    way = (end - start) / length
                    ends = points_of(np.array([start + way * radius * 1.5, end - way * (radius + em * 0.25)]))
                    draw_flow(painter, ends, self._ink(stop), em * 0.16)
                    along = np.minimum(np.array([[1], [2]]) * em, length) * way
                    near_ends += [start + along, end - along]
        return np.vstack(near_ends)

    def _draw_stops(self, painter: FigurePainter, places: np.ndarray, is_item: np.ndarray) -> list[Name]:
        """Returns their names, the latest first."""
        colours, em, names = painter.theme, painter.em, []
        inks = [self._ink(stop) for stop in self.stops]
        for at in np.flatnonzero(~is_item).tolist():
            ring = em * (0.42 if at == len(places) - 1 else 0.22)
            painter.box(around(points_of(places)[at], ring), colours.glow, inks[at], em * 0.1, ring)
            names.append(Name(places[at], self.stops[at].name, inks[at], True))
        return names[::-1][:_MOST_STOPS_NAMED]

    def _ink(self, stop: Stop) -> str:
        """The way back has its decoder's colour, and the way in then recedes."""
        if stop.decoded_to:
            return theme().colour(self._network.colour(stop.decoded_to))
        return theme().muted if self.stops[-1].decoded_to else theme().ink


def _inside(places: np.ndarray, rect: QRectF) -> np.ndarray:
    return np.asarray(((places >= (rect.left(), rect.top())) & (places <= (rect.right(), rect.bottom()))).all(axis=-1))
