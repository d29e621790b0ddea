"""Every representation as a point, with each pair joined."""

from itertools import product
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QToolTip

from raamsim.analysis.points import Points, comparable_columns, points
from raamsim.analysis.projection import Plane, cube_plane, principal_plane, unit_plane
from raamsim.analysis.scores import sample_rows
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.plots import anchor_inside
from raamsim.gui.drawing.theme import theme
from raamsim.gui.drawing.tooltips import tip_text
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.plotted import Entry, PlottedView
from raamsim.gui.widgets.controls import Choice, Option, boxed, check, row, set_quietly, slider, spin
from raamsim.models.registry import narrator_of

CONFLUENCE_CAVEAT = (
    "The quick recipe pulls each pair together by force. Only under the paper recipe does confluence emerge."
)
_MOST_ROWS = 300
_MOST_LABELLED = 20
_DEGREES_PER_PIXEL = 0.5
_BY_COLUMN = Option("port", "port")
_BY_SPLIT = Option("split", "split")
_COMPONENTS = Option("principal-components", "principal components")
_UNITS = Option("two-units", "two units")
_CUBE = Option("cube", "cube")
_SYMBOLS = {"o": "●", "t1": "▲", "s": "■", "d": "◆"}
_CORNERS = np.array(list(product((0, 1), repeat=3)))
_EDGES = np.array([(a, b) for a in _CORNERS for b in _CORNERS if (b - a).sum() == abs(b - a).sum() == 1])


class MapView(PlottedView):
    key, title = "map", "Map"
    tip = "Alike representations lie close. Click one. The wheel zooms, and a drag turns a cube."
    caveat = CONFLUENCE_CAVEAT
    period = 0.025  # It is the dearest view to paint, and would take the trainer's share of two cores.

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._plot = self.plots.add(0)
        self._plot.setMouseEnabled(True, True)
        self._plot.setAspectLocked(True)
        self._plot.vb.sigRangeChangedManually.connect(self._stop_following)
        self.plots.scene().sigMouseClicked.connect(self._click)
        self.plots.scene().sigMouseMoved.connect(self._hover)
        self.colour_by = Choice("Colour by", self._restyle)
        self.axes = Choice("Axes", self._restyle)
        self._units = [spin(f"Unit {way}", 1, 2, n, self._restyle) for n, way in ((1, "across"), (2, "up"))]
        self._turn = slider("Turn the cube", 359, self.invalidate)
        set_quietly(self._turn, 28)
        self._part_of_degree = 0.0
        self._path_box = check("Path", "Draw the current item's way, word by word", self.invalidate, True)
        self._plane: Plane | None = None
        self._is_framed, self._is_following = False, True
        self._styled_for: object = None
        self._plot.vb.sigResized.connect(self._frame_again, Qt.ConnectionType.QueuedConnection)
        self._unit_row = boxed(row("Across: unit", self._units[0], "Up: unit", self._units[1], None, margin=4))
        self.arrange(
            self.keyed,
            "Colour",
            self.colour_by,
            "Axes",
            self.axes,
            self._turn,
            self._path_box,
            None,
            below=self._unit_row,
        )

    def has_caveat(self) -> bool:
        return super().has_caveat() and "mapping" in self.document.scenario.traits

    def rebuild(self) -> None:
        network = self.document.network
        tags = list(network.dataset.tags)
        first = [_BY_COLUMN] if len(network.encoded_columns) > 1 else []
        self.colour_by.offer([*first, *tags, _BY_SPLIT])
        self._styled_for = None

    def refresh(self) -> None:
        document, network = self.document, self.document.network
        columns = comparable_columns(network, document.current.route.source)
        self._items = items = points(network, columns, sample_rows(network, _MOST_ROWS))
        if self._styled_for != columns:
            self._styled_for = columns
            self._style(items)
        plane = self._choose_plane(items)
        self._places = places = plane.project(items.vectors)
        for members, scatter in self._scatters:
            _move(scatter, places[members])
        self._pairs.setData(*places[self._partners].reshape(-1, 2).T)
        self._cube.setData(*(plane.project(_EDGES).reshape(-1, 2).T if self.axes.chosen == _CUBE else ([], [])))
        film = (
            narrator_of(network).encoding_steps(document.current)[-1].film[-24 if self._path_box.isChecked() else -1 :]
        )
        path = plane.project(np.array([pattern for _, pattern in film]))
        self._frame(np.vstack([places, path]))
        self._draw_path(path, [text for text, _ in film])
        self._place_names(self._names, places, (-0.15, 1.15))

    def data(self) -> Table:
        dataset, items = self.document.network.dataset, self._items
        yield ["port", "item", "x", "y", *dataset.tags]
        for column, at, place in zip(items.columns, items.rows.tolist(), self._places.tolist(), strict=True):
            yield [column, dataset.text(column, at), *place, *(str(v[at]) for v in dataset.tags.values())]

    def _restyle(self) -> None:
        self._styled_for = None
        self.invalidate()

    def _style(self, items: Points) -> None:
        network, colours, size = self.document.network, theme(), items.vectors.shape[1]
        self.axes.offer([_CUBE, _COMPONENTS, _UNITS] if size == 3 else [_COMPONENTS, _UNITS])
        for unit in self._units:
            set_quietly(unit, unit.value(), size)
        self._unit_row.setVisible(self.axes.chosen == _UNITS)
        is_cube = self.axes.chosen == _CUBE
        self._turn.setVisible(is_cube)
        self._plot.vb.on_drag = self._turn_by if is_cube else None
        titles = {_COMPONENTS: ("principal axis 1", "principal axis 2"), _CUBE: ("units 1 and 2", "unit 3")}
        self.plots.dress(self._plot, *titles.get(self.axes.chosen, [f"unit {u.value()}" for u in self._units]))
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setStyle(showValues=not is_cube)
        self._plot.clear()
        self._is_framed, self._is_following = False, True
        self._partners = np.array(sorted(pair for pair in items.partners if pair[0] < pair[1]), int)
        self._pairs = self._add(pg.PlotCurveItem(pen=pg.mkPen(colours.muted + "90"), connect="pairs", antialias=True))
        self._pairs.setSegmentedLineMode("on")
        self._cube = self._add(pg.PlotCurveItem(pen=pg.mkPen(colours.muted), connect="pairs", antialias=True))
        by = self.colour_by.chosen
        self._scatters = []
        key = []
        splits = np.where(network.unseen(network.routes[0]), "held out", "trained on")
        values = np.array(items.columns) if by == _BY_COLUMN else network.dataset.tags.get(by.key, splits)[items.rows]
        distinct = list(dict.fromkeys(values.tolist()))
        for number, value in enumerate(distinct[:24]):
            is_rest = number == 23 and len(distinct) > 24
            members = np.flatnonzero(np.isin(values, distinct[23:]) if is_rest else values == value)
            colour = colours.colour(network.colour(value) if by == _BY_COLUMN else number)
            symbol = list(_SYMBOLS)[(number + number // 8) % 4]
            dot = self.fontMetrics().height() * (0.8 if len(items) <= _MOST_LABELLED else 0.5)
            scatter = pg.ScatterPlotItem(
                pos=np.zeros((len(members), 2)), pen=None, brush=colour, size=dot, symbol=symbol
            )
            self._scatters.append((members, self._add(scatter)))
            key.append(Entry(_SYMBOLS[symbol], colour, "others" if is_rest else value or "(none)"))
        labelled = zip(items.columns, items.rows, strict=True) if len(items) <= _MOST_LABELLED else ()
        self._names = [self._text(network.dataset.text(c, at), colours.muted, (0.5, -0.15)) for c, at in labelled]
        self._path = self._add(pg.PlotCurveItem(pen=pg.mkPen(colours.ink, width=2), antialias=True))
        self._stops = self._add(pg.ScatterPlotItem(pen=pg.mkPen(colours.ink, width=2), brush=colours.glow))
        self._path_names: list[Any] = []
        if len(self._partners):
            key.append(Entry("line", colours.muted, "a pair"))
        key += [Entry("line", colours.ink, "current item")]
        if len(sample_rows(network, _MOST_ROWS)) < len(network.dataset):
            key.append(Entry("", colours.muted, f"a sample of {len(network.dataset):,} items"))
        self.keyed.set_key(key)

    def _choose_plane(self, items: Points) -> Plane:
        size = items.vectors.shape[1]
        if self.axes.chosen == _CUBE:
            return cube_plane(np.radians(self._turn.value()))
        if self.axes.chosen == _UNITS:
            return unit_plane(size, *(unit.value() - 1 for unit in self._units))
        before = self._plane if self._plane and len(self._plane.axes) == size else None
        self._plane = principal_plane(items.vectors, before)
        return self._plane

    def _draw_path(self, path: np.ndarray, texts: list[str]) -> None:
        em = self.fontMetrics().height()
        self._path.setData(*path.T)
        self._stops.setData(pos=path, size=[em * 0.45] * (len(path) - 1) + [em * 0.9])
        while len(self._path_names) < len(path):
            self._path_names.append(self._text("", theme().ink, (0.5, 1.2), theme().canvas + "d0"))
        words = [text.strip("⟨⟩").split()[-1] if text.startswith("⟨") else text[:24] for text in texts]
        named = [] if self._names else self._path_names[: len(path)]
        for name, word in zip(named, words, strict=False):
            name.setPlainText(word if len(path) > 1 else self.document.current_text[:40])
        for name in self._path_names[len(named) :]:
            name.hide()
        self._place_names(named[::-1], path[::-1], (1.2, -0.2))

    def _place_names(self, names: list[Any], places: np.ndarray, anchors: tuple[float, float]) -> None:
        """Each goes on one side of its point or the other, and is left out if it would be cut or cover another."""
        taken = list[QRectF]()
        (left, bottom), (right, top) = np.array(self._plot.viewRange()).T / self._plot.vb.viewPixelSize()
        frame = QRectF(left, -top, right - left, top - bottom)
        for name, place, (x, y) in zip(names, places.tolist(), places / self._plot.vb.viewPixelSize(), strict=False):
            size = name.textItem.boundingRect().size()
            across = anchor_inside(name, self._plot.vb, place[0], wanted=0.5)
            boxes = {a: QRectF(QPointF(x - size.width() * across, -y - a * size.height()), size) for a in anchors}
            inks = {a: box.adjusted(4, 4, -4, -4) for a, box in boxes.items()}
            clear = [a for a, ink in inks.items() if frame.contains(ink) and not any(map(ink.intersects, taken))]
            name.setVisible(bool(clear))
            if clear:
                taken.append(boxes[clear[0]].adjusted(3, 3, -3, -3))
                name.setPos(*place)
                if name.anchor != QPointF(across, clear[0]):
                    name.setAnchor((across, clear[0]))

    def _frame(self, places: np.ndarray) -> None:
        """The frame changes only when the points outgrow it or shrink far within it."""
        if not self._is_following:
            return
        fixed = {_UNITS: [(0, 0), (1, 1)], _CUBE: [(-0.72, -0.72), (0.72, 0.72)]}.get(self.axes.chosen)
        low, high = np.array(fixed) if fixed else (places.min(axis=0) - 1e-3, places.max(axis=0) + 1e-3)
        shown_low, shown_high = np.array(self._plot.viewRange()).T
        fill = ((high - low) / (shown_high - shown_low)).max()
        if self._is_framed and fill > 0.6 and (low >= shown_low).all() and (high <= shown_high).all():
            return
        self._is_framed = True
        self._plot.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.08)

    def _frame_again(self) -> None:
        self._is_framed = False
        self.invalidate()

    def _stop_following(self) -> None:
        self._is_following = False
        self.invalidate()

    def _turn_by(self, pixels: float) -> None:
        """The near side follows the pointer."""
        degrees, self._part_of_degree = divmod(self._part_of_degree + pixels * _DEGREES_PER_PIXEL, 1)
        self._turn.setValue((self._turn.value() + int(degrees)) % 360)

    def _nearest(self, position: QPointF) -> int | None:
        if not self.is_ready:
            return None
        at = self._plot.vb.mapSceneToView(position)
        pixels = np.hypot(*((self._places - (at.x(), at.y())) / self._plot.vb.viewPixelSize()).T)
        return int(pixels.argmin()) if pixels.min() < 12 else None

    def _hover(self, position: QPointF) -> None:
        at = self._nearest(position)
        text = "" if at is None else self.document.network.dataset.text(self._items.columns[at], self._items.rows[at])
        QToolTip.showText(QCursor.pos(), tip_text(text), self.plots)

    def _click(self, event: Any) -> None:
        if event.double():
            self._restyle()
        elif (at := self._nearest(event.scenePos())) is not None:
            self.document.point_at_row(self._items.columns[at], int(self._items.rows[at]))

    def _add(self, item: Any) -> Any:
        self._plot.addItem(item, ignoreBounds=True)
        return item

    def _text(self, text: str, colour: str, anchor: tuple[float, float], fill: str | None = None) -> Any:
        item = pg.TextItem(text, colour, anchor=anchor, fill=fill)
        item.setFont(self.plots.small_font())
        return self._add(item)


def _move(scatter: Any, places: np.ndarray) -> None:
    """Far quicker than `setData`, which looks up each point's symbol again."""
    scatter.data["x"], scatter.data["y"] = places.T
    scatter.prepareGeometryChange()
    scatter.bounds = [None, None]
    scatter.invalidate()
