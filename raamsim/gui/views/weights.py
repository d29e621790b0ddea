"""The view of one layer's weights as a Hinton diagram: a square for each weight, as large as the weight."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import ColourScale, Entry, Frame
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, cell_at, cut, round_limit
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import DrawnView, State, Table, index_in, named_rows, number_in
from raamsim.gui.widgets.controls import Choice, Wheel, button, describe, slider
from raamsim.models.common.groups import Link
from raamsim.runs.changes import with_weight

_MOST_SQUARES = 9_000
_SMALLEST_SIDE = 0.6  # In pixels.
_ARROWS = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}
_NAME_LENGTH = 4.3  # The room for a unit's name, in lines of text.


class WeightsView(DrawnView):
    """Draws a layer's weights, and lets the user zoom in on them and change one."""

    key, title = "weights", "Weights"
    tab = "Network"
    tip = "One layer's weights. Zoom in with the wheel for the numbers, drag to move, click one to change it."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.layer = Choice("Layer", self._choose_layer)
        self.zoom = slider("Zoom", 100, self.canvas.update)
        self.value = QDoubleSpinBox(minimum=-1000, maximum=1000, decimals=3, singleStep=0.5)
        describe(self.value, "Weight", "The chosen weight")
        self.set_button = button("Set", "Give the chosen weight this value", self._set_weight)
        self.chosen = 0, 0
        self._centre = np.zeros(2)
        self._dragged_from: QPointF | None = None
        self._cell = 1.0
        self._wheel = Wheel(steps_per_notch=12)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.arrange(self.canvas, self.layer, "Zoom", self.zoom, self.value, self.set_button)
        self.kept = {"zoom": self.zoom}

    def state(self) -> State:
        middle = [round(place, 2) for place in self._centre.tolist()]
        chosen = {"row": self.chosen[0] + 1, "column": self.chosen[1] + 1}
        return {**super().state(), **chosen, "middle-row": middle[0], "middle-column": middle[1]}

    def restore(self, state: State) -> None:
        super().restore(state)
        rows, columns = self.link.target.size, self.link.source.size + 1
        self.chosen = index_in(state.get("row"), rows) or 0, index_in(state.get("column"), columns) or 0
        middle = number_in(state.get("middle-row"), 0, rows), number_in(state.get("middle-column"), 0, columns)
        self._centre = np.array([place or at + 0.5 for place, at in zip(middle, self.chosen, strict=True)], float)
        self.invalidate()

    @property
    def link(self) -> Link:
        return self.document.network.links[self.layer.currentIndex()]

    def rebuild(self) -> None:
        self.layer.offer(link.layer.name for link in self.document.network.links)

    def refresh(self) -> None:
        weights, layer = self.document.network.weights, self.link.layer
        # Shaped (outputs, inputs + 1).
        self._table = np.column_stack([weights.matrix(layer), weights.bias(layer)])
        self.chosen = min(self.chosen[0], layer.outputs - 1), min(self.chosen[1], layer.inputs)
        if not self.value.hasFocus():
            self.value.setValue(float(self._table[self.chosen]))

    def frame(self) -> Frame:
        limit = round_limit(self._table)
        return Frame(
            f"{self.link.layer.name}: {self._name(*self.chosen)}",
            "Each square is a weight, from its column's unit to its row's (a Hinton diagram).",
            hint="Zoom in for numbers.",
            key=[ColourScale("weight", limit), Entry("", theme().muted, f"A full square is {limit:g}.", is_minor=True)],
        )

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, table = painter.em, self._table
        limit, shape = round_limit(table), np.array(table.shape)
        room = cut(rect, em * (_NAME_LENGTH + 0.3), em * (_NAME_LENGTH + 0.2))
        span = np.array([room.height(), room.width()])
        fitted = min(float((span / shape).min()), em * 4)
        cell = self._cell = fitted * (max(em * 3.2 / fitted, 1) ** (self.zoom.value() / 100))
        counts = np.clip((span / cell + 1e-6).astype(int), 1, shape)
        is_whole = (counts == shape).all()
        if is_whole:
            self._centre = np.add(self.chosen, 0.5)
        centre = np.clip(self._centre, counts / 2, shape - counts / 2)
        if self._dragged_from and not is_whole:
            self._centre = centre
        top, left = np.round(centre - counts / 2).astype(int).tolist()
        shown = table[top : top + counts[0], left : left + counts[1]]
        grid = QRectF(room.left(), room.top(), shown.shape[1] * cell, len(shown) * cell)
        grid.moveLeft(max(rect.center().x() - grid.width() / 2, room.left()))
        if shown.size > _MOST_SQUARES or cell < 3:
            painter.cells(grid, shown, limit)
        else:
            self._draw_squares(painter, grid, shown, limit)
        self._draw_names(painter, rect, grid, top, left, shown.shape)
        chosen = QRectF(
            grid.left() + (self.chosen[1] - left) * cell, grid.top() + (self.chosen[0] - top) * cell, cell, cell
        )
        if grid.contains(chosen.center()):
            painter.box(chosen, outline=painter.theme.ink, width=1.5 * painter.pixel)

        def under(point: QPointF) -> tuple[int, int]:
            row, column = cell_at(grid, shown.shape, point)
            return top + row, left + column

        painter.spot(grid, lambda p: self._name(*under(p)), lambda p: self._choose(under(p), p))

    def data(self) -> Table:
        source, target = self.link.source, self.link.target
        yield ["to \\ from", *map(source.unit_name, range(source.size)), "bias"]
        yield from named_rows(map(target.unit_name, range(len(self._table))), self._table)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom.setValue(self.zoom.value() + self._wheel.steps(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        here = self.canvas.mapFrom(self, event.position())
        if self._dragged_from and event.buttons():
            moved = here - self._dragged_from
            self._centre -= np.array([moved.y(), moved.x()]) / self._cell
            self._dragged_from = here
            self.canvas.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _ARROWS or not self.is_ready:
            super().keyPressEvent(event)
            return
        moved = np.clip(np.add(self.chosen, _ARROWS[Qt.Key(event.key())]), 0, np.array(self._table.shape) - 1)
        self._centre = moved + 0.5
        self._choose((int(moved[0]), int(moved[1])), None)

    def _draw_squares(self, painter: FigurePainter, grid: QRectF, shown: np.ndarray, limit: float) -> None:
        cell, qt = self._cell, painter.qt
        has_numbers = cell >= painter.width("−00.0", SMALL) + 2
        painter.box(grid, painter.theme.window)
        qt.setRenderHint(qt.RenderHint.Antialiasing, cell > 14)
        negative, _, positive = painter.theme.weight
        for colour, has_sign in ((negative, shown < 0), (positive, shown > 0)):
            rows, columns = np.nonzero(has_sign)
            sides = np.sqrt(np.abs(shown[rows, columns]) / limit) * cell
            centres = np.column_stack([grid.left() + (columns + 0.5) * cell, grid.top() + (rows + 0.5) * cell])
            squares = np.column_stack([centres - sides[:, None] / 2, sides, sides])[sides > _SMALLEST_SIDE]
            ink = QColor(colour)
            ink.setAlphaF(0.45 if has_numbers else 1)
            qt.setBrush(ink)
            if len(squares):
                qt.drawRects([QRectF(*square) for square in squares.tolist()])
        qt.setRenderHint(qt.RenderHint.Antialiasing)
        if has_numbers:
            for (row, column), weight in np.ndenumerate(shown):
                decimals = 2 if abs(weight) < 10 else 1
                box = QRectF(grid.left() + column * cell, grid.top() + row * cell, cell, cell)
                painter.text(box, f"{weight:.{decimals}f}".replace("-", "−"), CENTRE, size=SMALL)

    def _draw_names(
        self, painter: FigurePainter, rect: QRectF, grid: QRectF, top: int, left: int, shape: tuple[int, ...]
    ) -> None:
        cell, em = self._cell, painter.em
        every = int(em * 0.95 // cell) + 1
        for row in range(0, shape[0], every):
            line = QRectF(rect.left(), grid.top() + (row + 0.5) * cell - em / 2, grid.left() - rect.left() - 4, em)
            painter.quote(line, self.link.target.unit_name(top + row), RIGHT, painter.theme.muted, SMALL)
        length = painter.em * _NAME_LENGTH
        for column in range(shape[1] - 1, -1, -every):
            line = QRectF(grid.left() + (column + 0.5) * cell - em / 2, grid.top() - em * 0.2 - length, em, length)
            painter.upright(line, self._source_name(left + column), Qt.AlignmentFlag.AlignVCenter)

    def _source_name(self, column: int) -> str:
        return "bias" if column == self.link.source.size else self.link.source.unit_name(column)

    def _name(self, row: int, column: int) -> str:
        return f"{self._source_name(column)} → {self.link.target.unit_name(row)} is {self._table[row, column]:.3f}"

    def _choose(self, cell: tuple[int, int], point: QPointF | None) -> None:
        self.chosen, self._dragged_from = cell, point
        self.invalidate()

    def _choose_layer(self) -> None:
        self.chosen = 0, 0
        self.invalidate()

    def _set_weight(self) -> None:
        layer, (unit, source), value = self.link.layer, self.chosen, self.value.value()
        self.document.alter("Set a weight", lambda snapshot: with_weight(snapshot, layer, unit, source, value))
