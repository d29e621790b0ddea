"""The Map view: every representation as a point, with each pair joined."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent

from raamsim.analysis.geometry import cube_plane, flat_cut, spread_plane, unit_plane
from raamsim.analysis.representations import Points, are_pulled_together, comparable_columns, points, sketch_of
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Entry, Frame
from raamsim.gui.drawing.painter import CENTRE, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import DrawnView, State, Table, number_in
from raamsim.gui.views.map_drawing import CORNERS, CUT_COLOUR, Cloud, Stop, draw_cube, groups_of
from raamsim.gui.views.scores import is_sampled
from raamsim.gui.widgets.controls import Choice, Option, boxed, check, row, set_quietly, slider, spin
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Pattern
from raamsim.models.registry import narrator_of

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


class MapView(DrawnView):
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
        self._turn = slider("Turn the cube", 359, self.invalidate)
        set_quietly(self._turn, 28)
        self._path_box = check("Path", "Draw the current item's way, word by word", self.invalidate, True)
        self._window = MapWindow()
        self._columns: list[str] = []
        self._drag: Drag | None = None
        self._middle = QPointF()
        self.drawn = np.zeros((0, 2))  # The items' pixels.
        self._unit_row = boxed(row("Across: unit", self._units[0], "Up: unit", self._units[1], None, margin=4))
        controls = "Colour", self.colour_by, "Axes", self.axes, self._turn, self._path_box, None
        self.arrange(self.canvas, *controls, below=boxed(row(self._unit_row)))
        self.kept = {"across": self._units[0], "up": self._units[1], "turn": self._turn, "path": self._path_box}

    def state(self) -> State:
        return super().state() | self._window.state()

    def restore(self, state: State) -> None:
        super().restore(state)
        self._window.restore(state)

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
        if not self._path_box.isChecked():
            stops = [stops[-1]._replace(origins=[], name=document.current_text if document.step is None else "")]
        self._cloud = Cloud(document, items, groups, stops)
        everything = np.vstack([items.vectors, *(stop.pattern for stop in stops)])
        sketch = network.cached(("sketch", *columns), lambda: sketch_of(network, items))
        self._cut = None
        if axes == _CUBE:
            self._plane = cube_plane(np.radians(self._turn.value()))
            # A ball round the cube, so that its size doesn't change as it turns.
            self._window.hold(np.array([(-0.71, -0.74), (0.71, 0.74)]))
            self._cut = flat_cut(items.vectors, groups[1].members) if len(groups) == 2 else None
        elif axes == _UNITS:
            self._plane = unit_plane(size, *(unit.value() - 1 for unit in self._units))
            self._window.hold(CORNERS[:, :2])
        else:
            self._plane = spread_plane(items.vectors, sketch)
            self._window.hold(self._plane.project(everything), document.is_training)

    def frame(self) -> Frame:
        return Frame(
            self._headline(), hint="Click a mark to choose it. Drag to move, and scroll to zoom.", key=self._key()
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
