"""The Map view: every representation as a point, with each pair joined."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QWheelEvent,
)

from raamsim.analysis.geometry import Cut, cube_plane, edge_on_degrees, flat_cut, spread_plane, unit_plane
from raamsim.analysis.representations import (
    Points,
    are_pulled_together,
    comparable_columns,
    points,
    representation,
    sketch_of,
)
from raamsim.engine.layers import Floats, Ints
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Entry, Frame
from raamsim.gui.drawing.marks import around, draw_flow
from raamsim.gui.drawing.painter import CENTRE, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import State, Table, View, number_in
from raamsim.gui.views.scores import is_sampled
from raamsim.gui.views.stepping import step_drawings
from raamsim.gui.widgets.controls import Choice, Option, boxed, check, row, set_quietly, slider, spin
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Pattern
from raamsim.models.registry import narrator_of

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


CONFLUENCE_CAVEAT = (
    "The modern training method makes each pair similar on purpose. With the paper's method, that happens by itself."
)
_MOST_ROWS, _MOST_STOPS = 300, 40
_EASING = 0.12  # The share of the way to a new window that is gone at each refresh, while training.
_LEAST_SPAN = 1e-4
_MOST_ZOOM = 200
_LONGEST_NAMING = 40  # Of the two sides of a cut, in letters.
_DEGREES_PER_PIXEL = 0.5
_ZOOM_PER_ANGLE = 1.002
_LEAST_DRAG, _REACH = 4, 12  # In pixels.
_BY_COLUMN = Option("port", "language")
_BY_SPLIT = Option("split", "split")
_SPREAD = Option("principal-components", "main directions")
_UNITS = Option("two-units", "two units")
_CUBE = Option("cube", "cube")


class Drag(NamedTuple):
    """A drag of the mouse: where it began, where it is now, and how far the cube was turned at its start."""

    start: QPointF
    last: QPointF
    turn: int


class MapView(View):
    key, title = "map", "Map"
    tip = "Which items have similar patterns? Each item is a point on a map."
    caveat = CONFLUENCE_CAVEAT
    period = 0.025  # It is the dearest view to paint, and would take the trainer's share of two cores.
    needs = 20, 12
    follows_steps = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.colour_by = Choice("Colour by", self.invalidate)
        self.axes = Choice("Axes", self._fit_again)
        self._units = [spin(f"Unit {way}", 1, 2, n, self._fit_again) for n, way in ((1, "across"), (2, "up"))]
        self._turn = slider("Turn the cube", 359, self._follow_turn)
        self._is_turned = False  # By the user. Until then, the cube turns itself to show the cut.
        set_quietly(self._turn, 28)
        self._path_box = check("Path", "Draw the current item's path, word by word", self.invalidate, True)
        self._window = MapWindow()
        self._columns: list[str] = []
        self._drag: Drag | None = None
        self._middle = QPointF()
        self.drawn = np.zeros((0, 2))  # The items' pixels.
        self._unit_row = boxed(row("Across: unit", self._units[0], "Up: unit", self._units[1], None, margin=4))
        controls = "Colour", self.colour_by, "Axes", self.axes, self._turn, self._path_box, None
        self.arrange(*controls, below=boxed(row(self._unit_row)))
        self.kept = {"across": self._units[0], "up": self._units[1], "turn": self._turn, "path": self._path_box}

    def state(self) -> State:
        return super().state() | self._window.state()

    def restore(self, state: State) -> None:
        super().restore(state)
        self._window.restore(state)
        self._is_turned |= "turn" in state

    def _follow_turn(self) -> None:
        self._is_turned = True
        self.invalidate()

    def has_caveat(self) -> bool:
        return are_pulled_together(self.document.network)

    def rebuild(self) -> None:
        network = self.document.network
        first = [_BY_COLUMN] if len(network.encoded_columns) > 1 else []
        self.colour_by.offer([*first, *network.dataset.tags, _BY_SPLIT])
        self._columns = []

    def refresh(self) -> None:
        document, network = self.document, self.document.network
        source = document.current.route.source
        columns, items = comparable_columns(network, source), _sampled_points(source, network)
        size = items.vectors.shape[1]
        if columns != self._columns:
            self._columns = columns
            self._offer_axes(size)
        axes, by = self.axes.chosen, self.colour_by.chosen
        self._unit_row.setVisible(axes == _UNITS)
        self._turn.setVisible(axes == _CUBE)
        groups = groups_of(network, items, None if by == _BY_COLUMN else "" if by == _BY_SPLIT else by.key)
        stops = stops_of(document)
        self._path_box.setVisible(step_drawings(document.network).is_chain)
        if not self._path_box.isChecked():
            stops = [stops[-1]._replace(origins=[], name=document.current_text if document.step is None else "")]
        self._cloud = Cloud(document, items, groups, stops)
        everything = np.vstack([items.vectors, *(stop.pattern for stop in stops)])
        sketch = network.cached(("sketch", *columns), lambda: sketch_of(network, items))
        self._cut = None
        if axes == _CUBE:
            self._cut = flat_cut(items.vectors, groups[1].members) if len(groups) == 2 else None
            if self._cut and not (self._is_turned or document.is_training):
                set_quietly(self._turn, edge_on_degrees(self._cut))
            self._plane = cube_plane(np.radians(self._turn.value()))
            # A ball round the cube, so that its size doesn't change as it turns.
            self._window.hold(np.array([(-0.71, -0.74), (0.71, 0.74)]))
        elif axes == _UNITS:
            self._plane = unit_plane(size, *(unit.value() - 1 for unit in self._units))
            self._window.hold(CORNERS[:, :2])
        else:
            self._plane = spread_plane(items.vectors, sketch)
            self._window.hold(self._plane.project(everything), document.is_training)

    def frame(self) -> Frame:
        note = "Each is the last pattern after an input. This network also uses the earlier ones."
        return Frame(
            self._headline(),
            "" if self.document.network.can_decode else note,
            hint=(
                "Click a mark to choose it. "
                f"Drag to {'turn' if self.axes.chosen == _CUBE else 'move'} the picture, and scroll to zoom."
            ),
            key=self._key(),
        )

    def data(self) -> Table:
        dataset, items = self.document.network.dataset, self._cloud.items
        places = self._plane.project(items.vectors).tolist()
        yield ["port", "item", "x", "y", *dataset.tags]
        for column, at, place in zip(items.columns, items.rows.tolist(), places, strict=True):
            yield [column, dataset.text(column, at), *place, *(str(v[at]) for v in dataset.tags.values())]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = Drag(event.position(), event.position(), self._turn.value())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Turn the cube, or pan the plane, so that it follows the pointer."""
        drag, point = self._drag, event.position()
        if not drag or (drag.last == drag.start and (point - drag.start).manhattanLength() < _LEAST_DRAG):
            return
        self._drag = drag._replace(last=point)
        if self.axes.chosen == _CUBE:
            self._turn.setValue(round(drag.turn + (point - drag.start).x() * _DEGREES_PER_PIXEL) % 360)
        else:
            self._window.pan(np.array((point - drag.last).toTuple()))
            self.canvas.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        at = self._nearest(self.canvas.mapFrom(self, event.position()))
        if drag and drag.last == drag.start and at is not None:
            self.document.point_at_row(self._cloud.items.columns[at], int(self._cloud.items.rows[at]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._fit_again()

    def wheelEvent(self, event: QWheelEvent) -> None:
        offset = self.canvas.mapFrom(self, event.position()) - self._middle
        self._window.zoom(_ZOOM_PER_ANGLE ** event.angleDelta().y(), np.array(offset.toTuple()))
        self.canvas.update()

    def _offer_axes(self, size: int) -> None:
        self.axes.offer([_CUBE, _SPREAD, _UNITS] if size == 3 else [_SPREAD, _UNITS])
        for unit in self._units:
            set_quietly(unit, unit.value(), size)
        self._window.fit_again()

    def _fit_again(self) -> None:
        self._window.fit_again()
        self.invalidate()

    def _headline(self) -> str:
        if self._cut:
            one, other = (group.name for group in self._cloud.groups)
            by = self.colour_by.chosen
            tag = "" if by in (_BY_COLUMN, _BY_SPLIT) else f"{by.label} = "
            parted = f"{tag}{one} from {tag}{other}"
            if len(parted) > _LONGEST_NAMING:
                parted = "the two colours"
            return f"Each pattern is a point in a cube. One flat cut separates {parted}"
        if self.axes.chosen == _CUBE:
            return "Each item's pattern is three numbers: a point in a cube"
        if len(self._cloud.pairs):
            return "Each mark is one pattern. A short line means that two partners have similar patterns"
        return "Each mark is one item's pattern. Similar patterns are close together"

    def _key(self) -> list[Entry]:
        colours, cloud, network = theme(), self._cloud, self.document.network
        by = self.colour_by.chosen
        key = [] if by in (_BY_COLUMN, _BY_SPLIT) else [Entry("", colours.muted, f"{by.label}:")]
        key += [Entry(group.symbol, group.colour, group.name, len(cloud.groups) == 1) for group in cloud.groups]
        if self._cut:
            key.append(Entry("line", colours.colour(CUT_COLOUR), "the cut"))
        if any(stop.origins for stop in cloud.stops):
            key.append(Entry("line", colours.ink, f"step by step: “{self.document.current_text}”", is_minor=True))
        if is_sampled(network, _MOST_ROWS):
            key.append(Entry("", colours.muted, f"a sample of {len(network.dataset):,} items"))
        return key

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        painter.spot(rect, self._tip)
        em, axes = painter.em, self.axes.chosen
        inside = cut(rect, em * 3.2, em, em, em * 2.4) if axes == _UNITS else cut(rect, *[em * 0.8] * 4)
        self._middle = inside.center()

        def place(vectors: np.ndarray) -> np.ndarray:
            return self._window.pixels(self._plane.project(vectors), inside, is_stretched=axes != _CUBE)

        painter.qt.save()
        painter.qt.setClipRect(rect)
        notes = []
        if axes == _CUBE:
            notes = draw_cube(painter, place, self._cloud.items.vectors, self._cut)
        elif axes == _UNITS:
            _draw_square(painter, rect, self._window.pixels(np.eye(2), inside, True), [u.value() for u in self._units])
            rect = cut(rect, left=em * 2.6, bottom=em * 2)  # The items' names keep clear of the axes' own.
        self.drawn = self._cloud.draw(painter, rect, place, notes)
        painter.qt.restore()

    def _nearest(self, point: QPointF) -> int | None:
        """Return the number of the item under a point of the canvas, if there is one."""
        if not (self.is_ready and len(self.drawn) == len(self._cloud.items)):
            return None
        away = np.linalg.norm(self.drawn - point.toTuple(), axis=1)
        return int(away.argmin()) if away.min() < max(_REACH, self.canvas.fontMetrics().height() * 0.6) else None

    def _tip(self, point: QPointF) -> str:
        at = self._nearest(point)
        return "" if at is None else self._cloud.text(at)


def _sampled_points(column: str, network: Network) -> Points:
    return points(network, comparable_columns(network, column), network.split.sample(_MOST_ROWS))


def _draw_square(painter: FigurePainter, rect: QRectF, corners: np.ndarray, units: list[int]) -> None:
    """Draw the range of two units as a square. `corners` are the pixels of (1, 0) and (0, 1)."""
    em, ((right, bottom), (left, top)) = painter.em, corners.tolist()
    square = QRectF(left, top, right - left, bottom - top)
    painter.box(square, outline=painter.theme.rule)
    for x, y, text in (
        (left, bottom + em * 0.9, "0"),
        (right, bottom + em * 0.9, "1"),
        (left - em, bottom, "0"),
        (left - em, top, "1"),
    ):
        if rect.contains(QPointF(x, y)):
            painter.note(QRectF(x - em / 2, y - em / 2, em, em), text, CENTRE)
    painter.note(band(rect, -em, em), f"unit {units[0]}", CENTRE)
    painter.upright(cut(rect, right=rect.width() - em), f"unit {units[1]}")


class MapWindow:
    """The part of a plane that is in sight. It holds all the points, unless the user has zoomed or panned."""

    def __init__(self) -> None:
        self._low, self._high = np.zeros(2), np.ones(2)
        self._size = np.ones(2)  # In pixels, when it was last drawn. The shift is a share of it.
        self.fit_again()

    def fit_again(self) -> None:
        """Undo any zooming and panning."""
        self._is_fitted = False
        self._zoom, self._shift = 1.0, np.zeros(2)

    def hold(self, places: np.ndarray, is_eased: bool = False) -> None:
        """Fit the window round these points.

        An eased window grows at once but shrinks slowly, so that one restless point doesn't shake the rest.
        """
        low, high = places.min(axis=0) - _LEAST_SPAN, places.max(axis=0) + _LEAST_SPAN
        if is_eased and self._is_fitted:
            low = np.minimum(low, self._low + (low - self._low) * _EASING)
            high = np.maximum(high, self._high + (high - self._high) * _EASING)
        self._low, self._high, self._is_fitted = low, high, True

    def pixels(self, places: np.ndarray, rect: QRectF, is_stretched: bool) -> np.ndarray:
        """Return where points are drawn. If stretched, each axis has its own scale, so that they fill `rect`."""
        self._size = np.array([rect.width(), rect.height()])
        scales = self._size / (self._high - self._low)
        if not is_stretched:
            scales[:] = scales.min()
        offsets = (places - (self._low + self._high) / 2) * scales * (1, -1)
        return np.asarray(offsets * self._zoom + self._shift * self._size + (rect.center().x(), rect.center().y()))

    def zoom(self, factor: float, offset: np.ndarray) -> None:
        """Zoom round the point that lies `offset` pixels from the middle."""
        zoom = min(max(self._zoom * factor, 1), _MOST_ZOOM)
        offset = offset / self._size
        self._shift = offset + (self._shift - offset) * zoom / self._zoom if zoom > 1 else np.zeros(2)
        self._zoom = zoom

    def pan(self, pixels: np.ndarray) -> None:
        self._shift = self._shift + pixels / self._size

    def state(self) -> State:
        return {"zoom": float(self._zoom), "shift-x": float(self._shift[0]), "shift-y": float(self._shift[1])}

    def restore(self, state: State) -> None:
        self._zoom = number_in(state.get("zoom"), 1, _MOST_ZOOM) or 1.0
        shift = [number_in(state.get(key), -_MOST_ZOOM, _MOST_ZOOM) or 0 for key in ("shift-x", "shift-y")]
        self._shift = np.array(shift, float)


def stops_of(document: Document) -> list[Stop]:
    """Return the patterns of the steps so far or, with no step chosen, of all the encoding."""
    query = document.current
    if not step_drawings(document.network).is_chain:
        return [Stop(representation(document.network, query), document.current_text, [])]
    if document.step is None or document.is_showing_learning:
        steps = narrator_of(document.network).encoding(query.route.source, query.structure)
    else:
        steps = document.current_trace.steps[: document.step + 1]
    is_tree = document.network.language(query.route.source).is_tree
    stops, size = [], len(steps[0].whole.values)
    for step in steps:
        if step.phase == "encode":
            name = step.whole.text if is_tree else step.label.text if step.label and step.label.word else ""
            origins = [part.values for part in step.inputs if isinstance(part, Pattern) and part.maker]
            stops.append(Stop(step.whole.values, name, origins))
        elif step.phase == "decode":
            words, maker = " ".join(word.text for word in step.words), step.whole.maker
            origins = [maker.whole.values] if maker and maker.phase == "decode" else []
            stops.append(Stop(step.whole.values, f"→ {words}" if words else "", origins, step.column))
        elif step.pattern and step is document.current_trace.net[-1]:
            # Only a transformation's result is a representation; its hidden units lie on no map.
            stops.append(Stop(step.pattern.values, "transformed", [document.current_trace.start.values]))
    on_map = [stop for stop in stops if all(len(pattern) == size for pattern in (stop.pattern, *stop.origins))]
    return on_map[-_MOST_STOPS:]
