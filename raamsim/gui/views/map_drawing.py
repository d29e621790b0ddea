"""The drawing of the map: many small marks, a cube round them, and names that cover nothing."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPainterPath, QPen, QPolygonF

from raamsim.analysis.geometry import Cut
from raamsim.analysis.representations import Points
from raamsim.engine.layers import Floats, Ints
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.marks import around, draw_flow
from raamsim.gui.drawing.painter import CENTRE, FigurePainter
from raamsim.gui.drawing.theme import theme
from raamsim.models.common.network import Network

SYMBOLS = "●▲■◆"
_CORNERS = {
    "▲": [(0, -1.2), (1.15, 0.85), (-1.15, 0.85)],
    "■": [(-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)],
    "◆": [(0, -1.2), (1.1, 0), (0, 1.2), (-1.1, 0)],
}
_MOST_AS_SHAPES = 40
_MOST_GROUPS = 24
_MOST_NAMED = 20
_HANDFUL = 5  # So few that there is room for very large names.
_MOST_STOPS_NAMED = 12
_WIDE_NAME = 20  # In lines of text.
# From vectors shaped (points, units) to pixels shaped (points, 2).
Placer = Callable[[np.ndarray], np.ndarray]
CORNERS = np.array(list(product((0, 1), repeat=3)))
CUT_COLOUR = 4  # Neither of the two groups has it.
_EDGES = np.array([(a, b) for a in CORNERS for b in CORNERS if (b - a).sum() == abs(b - a).sum() == 1])
# Where a name may stand, the best first: the way from its mark, and how many lines further out.
_WAYS = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (0.8, -0.8), (-0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)] * 4)
_FURTHER = np.repeat([0, 0.7, 1.5, 2.5], 8)


class Stop(NamedTuple):
    """A pattern on the current item's way. `origins` are the patterns that it was made from."""

    pattern: Floats
    name: str
    origins: list[Floats]
    decoded_to: str = ""  # The column that is coming out, if this is on the way back.


class Name(NamedTuple):
    """A text that is to stand near a place on the map."""

    place: np.ndarray
    text: str
    colour: str
    is_bold: bool = False


def points_of(places: np.ndarray) -> list[QPointF]:
    """Turn an array shaped (points, 2) into Qt's points."""
    return [QPointF(x, y) for x, y in places.tolist()]


def lines_of(ends: np.ndarray) -> list[QLineF]:
    """Turn an array shaped (lines, 2, 2) into Qt's lines."""
    return [QLineF(*line) for line in ends.reshape(-1, 4).tolist()]


def draw_marks(painter: FigurePainter, places: np.ndarray, symbol: str, colour: str, radius: float) -> None:
    """Draw the same symbol at each place."""
    qt = painter.qt
    if len(places) > _MOST_AS_SHAPES and qt.paintEngine().type() == QPaintEngine.Type.Raster:
        # Stamping a picture is several times quicker than filling a shape.
        stamp = _stamp(symbol, colour, radius, qt.deviceTransform().m11())
        for corner in points_of(places - stamp.deviceIndependentSize().width() / 2):
            qt.drawImage(corner, stamp)
        return
    shape, ink = _shape(symbol, radius), QColor(colour)
    for centre in points_of(places):
        qt.fillPath(shape.translated(centre), ink)


def draw_names(
    painter: FigurePainter,
    frame: QRectF,
    names: Sequence[Name],
    marks: np.ndarray,
    lines: np.ndarray,
    radius: float,
    size: float,
) -> None:
    """Draw each name where it covers the fewest marks, and the fewest of the points on `lines`.

    A name that would cover an earlier one, or be cut off, is left out.
    """
    height = painter.em * size
    widest = min(max(frame.width() * 0.4, height * _WIDE_NAME), frame.width() * 0.9)
    frame_low, frame_high = (frame.left(), frame.top()), (frame.right(), frame.bottom())
    taken = np.zeros((0, 4))  # Each one's centre, and half of its width and height.
    for place, text, colour, is_bold in names:
        half = np.array([min(painter.width(text, size, is_bold), widest) + 6 * painter.pixel, height * 0.9]) / 2
        centres = place + _WAYS * (half + radius * 1.3 + _FURTHER[:, None] * height)
        is_free = ((centres - half >= frame_low) & (centres + half <= frame_high)).all(axis=1)
        is_free &= ~(np.abs(centres[:, None] - taken[:, :2]) < half + taken[:, 2:]).all(axis=2).any(axis=1)
        if not is_free.any():
            continue
        cost = _covered(centres, half + radius, marks) + _covered(centres, half, lines) / 4 + _FURTHER / 4
        best = int(np.where(is_free, cost, np.inf).argmin())
        centre = centres[best]
        taken = np.vstack([taken, [*centre, *half]])
        box = QRectF(*(centre - half).tolist(), *(2 * half).tolist())
        if _FURTHER[best]:
            painter.lines(lines_of(np.array([place, np.clip(place, centre - half, centre + half)])), colour)
        painter.box(box, "#d0" + painter.theme.canvas[1:], radius=3)
        painter.quote(box, text, CENTRE, colour, size, is_bold)


def _covered(centres: np.ndarray, half: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Count the points that lie in the box round each centre."""
    (x, y), (point_x, point_y) = centres.T[:, :, None], points.T
    return np.asarray(np.count_nonzero((np.abs(x - point_x) < half[0]) & (np.abs(y - point_y) < half[1]), axis=1))


def _shape(symbol: str, radius: float) -> QPainterPath:
    path = QPainterPath()
    if symbol in _CORNERS:
        path.addPolygon(QPolygonF(points_of(np.array(_CORNERS[symbol]) * radius)))
    else:
        path.addEllipse(QPointF(), radius, radius)
    return path


@lru_cache(maxsize=64)
def _stamp(symbol: str, colour: str, radius: float, scale: float) -> QImage:
    side = math.ceil(radius * 2.6 * scale)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as qt:
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        qt.fillPath(_shape(symbol, radius).translated(side / scale / 2, side / scale / 2), QColor(colour))
    return image


def draw_cube(painter: FigurePainter, place: Placer, vectors: np.ndarray, cut: Cut | None) -> list[Name]:
    """Draw the cube, with a stalk under each point to show its depth, and return the names of the edges."""
    theme = painter.theme
    _fill(painter, place(CORNERS[[0, 2, 6, 4]]), theme.window, theme.window)
    painter.lines(lines_of(place(_EDGES.reshape(-1, 3))), theme.muted, 1, 0.7)
    stalks = np.stack([vectors, vectors * (1, 1, 0)], axis=1)
    painter.lines(lines_of(place(stalks.reshape(-1, 3))), theme.rule)
    if cut:
        colour = theme.colour(CUT_COLOUR)
        _fill(painter, _in_a_ring(place(_crossings(cut))), "#28" + colour[1:], colour)
    names = []
    for unit in range(3):
        middles = place(_EDGES[_EDGES[:, 0, unit] != _EDGES[:, 1, unit]].mean(axis=1))
        outermost = middles[:, 0].argmin() if unit == 2 else middles[:, 1].argmax()
        names.append(Name(middles[outermost], f"unit {unit + 1}", theme.muted))
    return names


def _crossings(cut: Cut) -> np.ndarray:
    """Return the points where the cut passes through the cube's edges."""
    heights = cut.heights(_EDGES)
    is_crossed = (heights[:, 0] < 0) != (heights[:, 1] < 0)
    edges, (start, end) = _EDGES[is_crossed], heights[is_crossed].T
    return np.asarray(edges[:, 0] + (edges[:, 1] - edges[:, 0]) * (start / (start - end))[:, None])


def _in_a_ring(places: np.ndarray) -> np.ndarray:
    across, down = (places - places.mean(axis=0)).T
    return places[np.argsort(np.arctan2(down, across))]


def _fill(painter: FigurePainter, corners: np.ndarray, fill: str, outline: str) -> None:
    painter.qt.setBrush(QColor(fill))
    painter.qt.setPen(QPen(QColor(outline), painter.pixel))
    painter.qt.drawPolygon(QPolygonF(points_of(corners)))


class PointGroup(NamedTuple):
    """Points that are drawn with the same symbol and colour."""

    name: str
    members: Ints
    symbol: str
    colour: str


def groups_of(network: Network, items: Points, tag: str | None) -> list[PointGroup]:
    """Group the points by a tag. Given None they are grouped by column, and given "" by split."""
    if tag is None:
        values = np.array(items.columns)
    elif tag:
        values = network.dataset.tags[tag][items.rows]
    else:
        values = np.where(network.main_task.unseen[items.rows], "unseen", "trained")
    distinct = list(dict.fromkeys(values.tolist()))
    groups = []
    for number, value in enumerate(distinct[:_MOST_GROUPS]):
        is_rest = number == _MOST_GROUPS - 1 and len(distinct) > _MOST_GROUPS
        members = np.flatnonzero(np.isin(values, distinct[number:]) if is_rest else values == value)
        colour = theme().colour(network.colour(value) if tag is None else number)
        symbol = SYMBOLS[(number + number // len(theme().series)) % len(SYMBOLS)]
        groups.append(PointGroup("others" if is_rest else value or "(none)", members, symbol, colour))
    return groups


class Cloud:
    """The items' points, the lines between partners, and the current item's way among them."""

    def __init__(self, document: Document, items: Points, groups: list[PointGroup], stops: list[Stop]) -> None:
        self.items, self.groups, self.stops = items, groups, stops
        self._network = document.network
        self.pairs = np.array(sorted(pair for pair in items.partners if pair[0] < pair[1]), int).reshape(-1, 2)
        source, row = document.current.route.source, document.current_row
        current = [at for at in np.flatnonzero(items.rows == row).tolist() if items.columns[at] == source]
        self._current_pairs = self.pairs[np.isin(self.pairs, current).any(axis=1)][:2]
        self._partners = [at for at in self._current_pairs.ravel().tolist() if at not in current]

    def text(self, at: int) -> str:
        return self._network.dataset.text(self.items.columns[at], self.items.rows[at])

    def draw(self, painter: FigurePainter, rect: QRectF, place: Placer, notes: Sequence[Name] = ()) -> np.ndarray:
        """Draw the cloud, and return the items' pixels. `notes` are named too, if there is room."""
        em, colours, places = painter.em, painter.theme, place(self.items.vectors)
        is_named = len(places) <= _MOST_NAMED
        size = max(round(min(rect.height() / em / 20, 1.3), 1), painter.word_size)
        if len(places) <= _HANDFUL and not painter.is_narrow(rect):
            size = painter.word_size * 1.6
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
        draw_names(painter, rect, names, np.vstack([places, stops]), arrows, radius, size)
        return places

    def _draw_arrows(self, painter: FigurePainter, place: Placer, places: np.ndarray, radius: float) -> np.ndarray:
        """Draw the arrows between the stops. Return some points near their ends, for names to keep clear of."""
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
        """Draw a ring at each stop, and return their names, the latest first."""
        colours, em, names = painter.theme, painter.em, []
        inks = [self._ink(stop) for stop in self.stops]
        for at in np.flatnonzero(~is_item).tolist():
            ring = em * (0.42 if at == len(places) - 1 else 0.22)
            painter.box(around(points_of(places)[at], ring), colours.glow, inks[at], em * 0.1, ring)
            names.append(Name(places[at], self.stops[at].name, inks[at], True))
        return names[::-1][:_MOST_STOPS_NAMED]

    def _ink(self, stop: Stop) -> str:
        """Return a stop's colour. The way back has its decoder's colour, and the way in then turns grey."""
        if stop.decoded_to:
            return theme().colour(self._network.colour(stop.decoded_to))
        return theme().muted if self.stops[-1].decoded_to else theme().ink


def _inside(places: np.ndarray, rect: QRectF) -> np.ndarray:
    return np.asarray(((places >= (rect.left(), rect.top())) & (places <= (rect.right(), rect.bottom()))).all(axis=-1))
