"""The Map view: every representation as a point, with each pair joined."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QStaticText

from raamsim.analysis.geometry import cube_plane, spread_plane, unit_plane
from raamsim.analysis.representations import Points, comparable_columns, points, representation, sketch_of
from raamsim.engine.layers import Floats, Ints
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Entry, Frame
from raamsim.gui.drawing.marks import around, draw_flow
from raamsim.gui.drawing.painter import CENTRE, FigurePainter, band, cut, points_at, tinted
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.likeness import PairsView
from raamsim.gui.views.scores import is_sampled
from raamsim.gui.views.stepping import step_drawings
from raamsim.gui.widgets.controls import Choice, Option, boxed, check, row, set_quietly, slider, spin
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Pattern
from raamsim.models.registry import narrator_of

SYMBOLS = "●▲■◆"
_MOST_GROUPS = 24
_MOST_NAMED = 20
_HANDFUL = 5  # So few that there is room for very large names.
_MOST_STOPS_NAMED = 12
_WIDE_NAME = 20  # In lines of text.
# From vectors shaped (points, units) to pixels shaped (points, 2).
Placer = Callable[[np.ndarray], np.ndarray]
CORNERS = np.array(list(product((0, 1), repeat=3)))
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


def lines_of(ends: np.ndarray) -> list[QLineF]:
    """Turn an array shaped (lines, 2, 2) into Qt's lines."""
    return [QLineF(*line) for line in ends.reshape(-1, 4).tolist()]


def draw_marks(painter: FigurePainter, places: np.ndarray, symbol: str, colour: str, radius: float) -> None:
    """Draw the same symbol at each place. A letter is several times quicker to draw than a shape."""
    font = painter.font(1, bold=False)
    font.setPointSizeF(font.pointSizeF() * 2 * radius / QFontMetricsF(font).tightBoundingRect(SYMBOLS[0]).height())
    metrics, mark = QFontMetricsF(font), QStaticText(symbol)
    middle = metrics.tightBoundingRect(symbol).center() + QPointF(0, metrics.ascent())
    painter.qt.setFont(font)
    painter.qt.setPen(QColor(colour))
    for corner in points_at(*(places - middle.toTuple()).T):
        painter.qt.drawStaticText(corner, mark)


def draw_names(
    painter: FigurePainter, frame: QRectF, names: Sequence[Name], marks: np.ndarray, radius: float, size: float
) -> None:
    """Draw each name where it covers the fewest marks.

    A name that would cover an earlier one, or be cut off, is left out.
    """
    height = painter.em * size
    widest = min(max(frame.width() * 0.4, height * _WIDE_NAME), frame.width() * 0.9)
    frame_low, frame_high = (frame.left(), frame.top()), (frame.right(), frame.bottom())
    taken = np.zeros((0, 4))  # Each one's centre, and half of its width and height.
    for place, text, colour in names:
        half = np.array([min(painter.width(text, size, bold=True), widest) + 6 * painter.pixel, height * 0.9]) / 2
        centres = place + _WAYS * (half + radius * 1.3 + _FURTHER[:, None] * height)
        is_free = ((centres - half >= frame_low) & (centres + half <= frame_high)).all(axis=1)
        is_free &= ~(np.abs(centres[:, None] - taken[:, :2]) < half + taken[:, 2:]).all(axis=2).any(axis=1)
        if not is_free.any():
            continue
        across, down = np.abs(centres.T[:, :, None] - marks.T[:, None])
        cost = np.count_nonzero((across < half[0] + radius) & (down < half[1] + radius), axis=1) + _FURTHER / 4
        best = int(np.where(is_free, cost, np.inf).argmin())
        centre = centres[best]
        taken = np.vstack([taken, [*centre, *half]])
        box = QRectF(*(centre - half).tolist(), *(2 * half).tolist())
        if _FURTHER[best]:
            painter.lines(lines_of(np.array([place, np.clip(place, centre - half, centre + half)])), colour)
        painter.box(box, tinted(painter.theme.canvas, 0.8), radius=3)
        painter.quote(box, text, CENTRE, colour, size, bold=True)


def draw_cube(painter: FigurePainter, place: Placer, vectors: np.ndarray) -> None:
    """Draw the cube, with a stalk under each point to show its depth."""
    painter.polygon(points_at(*place(CORNERS[[0, 2, 6, 4]]).T), painter.theme.window)
    painter.lines(lines_of(place(_EDGES.reshape(-1, 3))), painter.theme.muted, 1, 0.7)
    stalks = np.stack([vectors, vectors * (1, 1, 0)], axis=1)
    painter.lines(lines_of(place(stalks.reshape(-1, 3))), painter.theme.rule)


class PointGroup(NamedTuple):
    """Points that are drawn with the same symbol and colour."""

    name: str
    members: Ints
    symbol: str
    colour: str


def groups_of(network: Network, items: Points, by: Option) -> list[PointGroup]:
    """Group the points by column, by split or by a tag."""
    if by == _BY_COLUMN:
        values = np.array(items.columns)
    elif by == _BY_SPLIT:
        values = np.where(network.main_task.unseen[items.rows], "unseen", "trained")
    else:
        values = network.dataset.tags[by.key][items.rows]
    distinct = list(dict.fromkeys(values.tolist()))
    groups = []
    for number, value in enumerate(distinct[:_MOST_GROUPS]):
        is_rest = number == _MOST_GROUPS - 1 and len(distinct) > _MOST_GROUPS
        members = np.flatnonzero(np.isin(values, distinct[number:]) if is_rest else values == value)
        colour = theme().colour(network.colour(value) if by == _BY_COLUMN else number)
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

    def draw(self, painter: FigurePainter, rect: QRectF, place: Placer) -> np.ndarray:
        """Draw the cloud, and return the items' pixels."""
        em, colours, places = painter.em, painter.theme, place(self.items.vectors)
        is_named = len(places) <= _MOST_NAMED
        size = max(round(min(rect.height() / em / 20, 1.3), 1), painter.word_size)
        if len(places) <= _HANDFUL and not painter.is_narrow(rect):
            size = painter.word_size * 1.6
        radius = em * size * (0.36 if is_named else 0.2)
        joins = places[self.pairs]
        # Many long lines are drawn fainter, or they would be all that one saw.
        crowding = float(np.linalg.norm(joins[:, 0] - joins[:, 1], axis=1).sum()) / (rect.width() * 12)
        painter.lines(lines_of(joins), colours.muted, 1, 0.8 / max(crowding, 1) ** 0.6)
        stops = place(np.array([stop.pattern for stop in self.stops]))
        if is_named:
            painter.box(around(QPointF(*stops[-1]), radius * 2), colours.glow, radius=radius * 2)
        for group in self.groups:
            draw_marks(painter, places[group.members], group.symbol, group.colour, radius)
        painter.lines(lines_of(places[self._current_pairs]), colours.muted, em * 0.2)
        # A stop that is an item too has that item's mark and name.
        is_item = is_named & (np.abs(stops[:, None] - places).max(axis=2).min(axis=1) < 0.5)
        self._draw_arrows(painter, place, radius)
        names = []
        for at in np.flatnonzero(~is_item).tolist():
            ring, ink = em * (0.42 if at == len(stops) - 1 else 0.22), self._ink(self.stops[at])
            painter.box(around(QPointF(*stops[at]), ring), colours.glow, ink, em * 0.1, ring)
            names.append(Name(stops[at], self.stops[at].name, ink))
        names = names[::-1][:_MOST_STOPS_NAMED]  # The latest matter most.
        for group in self.groups:
            named = group.members if is_named else np.intersect1d(group.members, self._partners)
            names += [Name(places[at], self.text(at), group.colour) for at in named.tolist()]
        draw_names(painter, rect, [name for name in names if name.text], np.vstack([places, stops]), radius, size)
        return places

    def _draw_arrows(self, painter: FigurePainter, place: Placer, radius: float) -> None:
        """Draw an arrow to each stop, from the patterns that it was made from."""
        for stop in self.stops:
            for origin in stop.origins:
                line = QLineF(*place(origin), *place(stop.pattern))
                if line.length() > radius * 3 + painter.em * 0.5:
                    gap = radius * 1.7 / line.length()
                    draw_flow(painter, [line.pointAt(gap), line.pointAt(1 - gap)], self._ink(stop), painter.em * 0.16)

    def _ink(self, stop: Stop) -> str:
        """Return a stop's colour. The way back has its decoder's colour, and the way in then turns grey."""
        if stop.decoded_to:
            return theme().colour(self._network.colour(stop.decoded_to))
        return theme().muted if self.stops[-1].decoded_to else theme().ink


_MOST_ROWS, _MOST_STOPS = 300, 40
_EASING = 0.12  # In training, the edges of the picture move in by this share of the way at each refresh.
_LEAST_SPAN = 1e-4
_CUBE_REACH = np.array([0.71, 0.74])  # From its middle, however it is turned.
_DEGREES_PER_PIXEL = 0.5
_REACH = 12  # In pixels.
_BY_COLUMN = Option("port", "language")
_BY_SPLIT = Option("split", "split")
_SPREAD = Option("principal-components", "main directions")
_UNITS = Option("two-units", "two units")
_CUBE = Option("cube", "cube")


class MapView(PairsView):
    key, title = "map", "Map"
    tip = "Which items have similar patterns? Each item is a point on a map."
    period = 0.025  # It is the dearest view to paint, and would take the trainer's share of two cores.
    needs = 20, 12
    follows_steps = True

    def build(self) -> None:
        self.colour_by = Choice("Colour by", self.invalidate)
        self.axes = Choice("Axes", self.invalidate)
        self._units = [spin(f"Unit {way}", 1, 2, n, self.invalidate) for n, way in ((1, "across"), (2, "up"))]
        self._turn = slider("Turn the cube", 359, self.invalidate)
        set_quietly(self._turn, 28)
        self._path_box = check("Path", "Draw the current item's path, word by word", self.invalidate, True)
        self._columns: list[str] = []
        self._low, self._high = np.zeros(2), np.ones(2)  # The corners of the part of the plane that is in sight.
        self._grabbed_at = 0.0  # The turn that the cube would have with the mouse at the left edge.
        self.drawn = np.zeros((0, 2))  # The items' pixels.
        self._unit_row = boxed(row("Across: unit", self._units[0], "Up: unit", self._units[1], None, margin=4))
        controls = "Colour", self.colour_by, "Axes", self.axes, self._turn, self._path_box, None
        self.arrange(*controls, below=boxed(row(self._unit_row)))
        self.kept = {"across": self._units[0], "up": self._units[1], "turn": self._turn, "path": self._path_box}

    def rebuild(self) -> None:
        first = [_BY_COLUMN] if len(self.network.encoded_columns) > 1 else []
        self.colour_by.offer([*first, *self.network.dataset.tags, _BY_SPLIT])
        self._columns = []

    def refresh(self) -> None:
        document, network = self.document, self.network
        source = document.current.route.source
        columns = comparable_columns(network, source)
        items = points(network, columns, network.split.sample(_MOST_ROWS))
        size = items.vectors.shape[1]
        if columns != self._columns:
            self._columns = columns
            self.axes.offer([_CUBE, _SPREAD, _UNITS] if size == 3 else [_SPREAD, _UNITS])
            for unit in self._units:
                set_quietly(unit, unit.value(), size)
        axes, by = self.axes.chosen, self.colour_by.chosen
        self._unit_row.setVisible(axes == _UNITS)
        self._turn.setVisible(axes == _CUBE)
        stops = stops_of(document)
        self._path_box.setVisible(step_drawings(document.network).is_chain)
        if not self._path_box.isChecked():
            stops = [stops[-1]._replace(origins=[], name=document.current_text if document.step is None else "")]
        self._cloud = Cloud(document, items, groups_of(network, items, by), stops)
        if axes == _CUBE:
            self._plane = cube_plane(np.radians(self._turn.value()))
            self._low, self._high = -_CUBE_REACH, _CUBE_REACH
        elif axes == _UNITS:
            self._plane = unit_plane(size, *(unit.value() - 1 for unit in self._units))
            self._low, self._high = np.zeros(2), np.ones(2)
        else:
            sketch = network.cached(("sketch", *columns), lambda: sketch_of(network, items))
            self._plane = spread_plane(items.vectors, sketch)
            self._hold(self._plane.project(np.vstack([items.vectors, *(stop.pattern for stop in stops)])))

    def _hold(self, places: np.ndarray) -> None:
        """Fit the picture round some points. In training it shrinks slowly, so that one point can't shake the rest."""
        low, high = places.min(axis=0) - _LEAST_SPAN, places.max(axis=0) + _LEAST_SPAN
        share = _EASING if self.document.is_training else 1
        self._low = np.minimum(low, self._low + (low - self._low) * share)
        self._high = np.maximum(high, self._high + (high - self._high) * share)

    def frame(self) -> Frame:
        headline = "Each mark is one item's pattern. Similar patterns are close together"
        if self.axes.chosen == _CUBE:
            headline = "Each item's pattern is three numbers: a point in a cube"
        elif len(self._cloud.pairs):
            headline = "Each mark is one pattern. A short line means that two partners have similar patterns"
        note = "Each is the last pattern after an input. This network also uses the earlier ones."
        hint = "Click a mark to choose it." + " Drag the cube to turn it." * (self.axes.chosen == _CUBE)
        return Frame(headline, "" if self.network.can_decode else note, hint, key=self._key())

    def data(self) -> Table:
        dataset, items = self.network.dataset, self._cloud.items
        places = self._plane.project(items.vectors).tolist()
        yield ["port", "item", "x", "y", *dataset.tags]
        for column, at, place in zip(items.columns, items.rows.tolist(), places, strict=True):
            yield [column, dataset.text(column, at), *place, *(str(v[at]) for v in dataset.tags.values())]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed_at = self._turn.value() - event.position().x() * _DEGREES_PER_PIXEL
        at = self._nearest(self.canvas.mapFrom(self, event.position()))
        if at is not None and event.button() == Qt.MouseButton.LeftButton:
            self.document.point_at_row(self._cloud.items.columns[at], int(self._cloud.items.rows[at]))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.axes.chosen == _CUBE and event.buttons() & Qt.MouseButton.LeftButton:
            self._turn.setValue(round(self._grabbed_at + event.position().x() * _DEGREES_PER_PIXEL) % 360)

    def _key(self) -> list[Entry]:
        colours, cloud, network = theme(), self._cloud, self.network
        by = self.colour_by.chosen
        key = [] if by in (_BY_COLUMN, _BY_SPLIT) else [Entry("", colours.muted, f"{by.label}:")]
        key += [Entry(group.symbol, group.colour, group.name, len(cloud.groups) == 1) for group in cloud.groups]
        if any(stop.origins for stop in cloud.stops):
            key.append(Entry("line", colours.ink, f"step by step: “{self.document.current_text}”", is_minor=True))
        if is_sampled(network, _MOST_ROWS):
            key.append(Entry("", colours.muted, f"a sample of {len(network.dataset):,} items"))
        return key

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        painter.spot(rect, self._tip)
        em, axes = painter.em, self.axes.chosen
        inside = cut(rect, em * 3.2, em, em, em * 2.4) if axes == _UNITS else cut(rect, *[em * 0.8] * 4)
        scales = np.array(inside.size().toTuple()) / (self._high - self._low)
        if axes == _CUBE:  # A plane is stretched to fill the room, but a cube keeps its shape.
            scales[:] = scales.min()

        def place(vectors: np.ndarray) -> np.ndarray:
            offsets = self._plane.project(vectors) - (self._low + self._high) / 2
            return np.asarray(offsets * scales * (1, -1) + inside.center().toTuple())

        if axes == _CUBE:
            draw_cube(painter, place, self._cloud.items.vectors)
        elif axes == _UNITS:
            _draw_square(painter, rect, inside, [unit.value() for unit in self._units])
            rect = cut(rect, left=em * 2.6, bottom=em * 2)  # The items' names keep clear of the axes' own.
        self.drawn = self._cloud.draw(painter, rect, place)

    def _nearest(self, point: QPointF) -> int | None:
        """Return the number of the item under a point of the canvas, if there is one."""
        if not (self.is_ready and len(self.drawn) == len(self._cloud.items)):
            return None
        away = np.linalg.norm(self.drawn - point.toTuple(), axis=1)
        return int(away.argmin()) if away.min() < max(_REACH, self.canvas.fontMetrics().height() * 0.6) else None

    def _tip(self, point: QPointF) -> str:
        at = self._nearest(point)
        return "" if at is None else self._cloud.text(at)


def _draw_square(painter: FigurePainter, rect: QRectF, square: QRectF, units: list[int]) -> None:
    """Draw the range of two units as a square, with its labels in the rest of `rect`."""
    em = painter.em
    painter.box(square, outline=painter.theme.rule)
    for number in (0, 1):
        under = square.bottomLeft() + QPointF(number * square.width(), em * 0.9)
        beside = square.bottomLeft() - QPointF(em, number * square.height())
        for place in (under, beside):
            painter.note(around(place, em / 2), str(number), CENTRE)
    painter.note(band(rect, -em, em), f"unit {units[0]}", CENTRE)
    painter.qt.save()
    painter.qt.translate(rect.bottomLeft())
    painter.qt.rotate(-90)  # So that it reads upward.
    painter.note(QRectF(0, 0, rect.height(), em), f"unit {units[1]}", CENTRE)
    painter.qt.restore()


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
