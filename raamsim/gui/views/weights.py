"""The view of one layer's weights as a table of coloured cells."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import ColourScale, Entry, Frame
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, cell_at, cut, usual_limit
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import DrawnView, State, Table, index_in, named_rows
from raamsim.gui.widgets.controls import Choice, Wheel, button, describe, slider
from raamsim.models.common.groups import Link
from raamsim.runs.changes import with_weight

_ARROWS = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}
_NAME_LENGTH = 4.3  # The room for a unit's name, in lines of text.


class WeightsView(DrawnView):
    """Draws a layer's weights, and lets the user zoom in on them and change one."""

    key, title = "weights", "Weights"
    tab = "Network"
    tip = "Where does it keep what it learns? See one layer's weights, and change them."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.layer = Choice("Layer", lambda: self._choose((0, 0)))
        self.zoom = slider("Zoom", 100, self.canvas.update)
        self.value = QDoubleSpinBox(minimum=-1000, maximum=1000, decimals=3, singleStep=0.5)
        describe(self.value, "Weight", "The chosen weight")
        self.set_button = button("Set", "Give the chosen weight this value", self._set_weight)
        self.chosen = 0, 0
        self._wheel = Wheel(steps_per_notch=12)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.arrange(self.canvas, self.layer, "Zoom", self.zoom, self.value, self.set_button)
        self.kept = {"zoom": self.zoom}

    def state(self) -> State:
        return {**super().state(), "row": self.chosen[0] + 1, "column": self.chosen[1] + 1}

    def restore(self, state: State) -> None:
        super().restore(state)
        rows, columns = self.link.target.size, self.link.source.size + 1
        self.chosen = index_in(state.get("row"), rows) or 0, index_in(state.get("column"), columns) or 0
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
        headline = (
            f"A network learns by changing its weights. The layer “{self.link.layer.name}” has {self._table.size:,}"
        )
        note = "Each cell is a weight from its column's unit to its row's unit. Green turns a unit on, and purple turns it off."
        key = [ColourScale("weight", usual_limit(self._table)), Entry("□", theme().ink, self._name(*self.chosen))]
        return Frame(headline, note, "Click a cell, and scroll to zoom.", key=key)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, shape, limit = painter.em, np.array(self._table.shape), usual_limit(self._table)
        grid = cut(rect, em * _NAME_LENGTH, em * 1.1)
        # At full zoom, there are so few cells that each has room for its number.
        fewest = np.clip([grid.height() / em / 1.5, grid.width() / em / _NAME_LENGTH], 1, shape)
        counts = (shape * (fewest / shape) ** (self.zoom.value() / 100)).round().astype(int)
        top, left = np.clip(self.chosen - counts // 2, 0, shape - counts).tolist()
        shown = self._table[top : top + counts[0], left : left + counts[1]]
        height, width = grid.height() / len(shown), grid.width() / shown.shape[1]
        painter.cells(grid, shown, limit)

        def cell(row: int, column: int) -> QRectF:
            return QRectF(grid.left() + column * width, grid.top() + row * height, width, height)

        def under(point: QPointF) -> tuple[int, int]:
            row, column = cell_at(grid, shown.shape, point)
            return top + row, left + column

        for row in range(0, len(shown), math.ceil(em / height)):
            line = QRectF(rect.left(), cell(row, 0).center().y() - em / 2, em * (_NAME_LENGTH - 0.3), em)
            painter.quote(line, self.link.target.unit_name(top + row), RIGHT, painter.theme.muted, SMALL)
        every = math.ceil(em * _NAME_LENGTH * 0.9 / width)
        for column in range(0, shown.shape[1] - every + 1, every):
            line = QRectF(cell(0, column).left(), rect.top(), width * every - 3, em)
            painter.quote(line, self._source_name(left + column), colour=painter.theme.muted, size=SMALL)
        if width > painter.width("-00.00") and height > em:
            for (row, column), weight in np.ndenumerate(shown):
                painter.text(
                    cell(row, column), f"{weight:.2f}", CENTRE, painter.theme.ink_on(abs(weight) / limit - 0.15)
                )
        painter.box(
            cell(self.chosen[0] - top, self.chosen[1] - left), outline=painter.theme.ink, width=2 * painter.pixel
        )
        painter.spot(grid, lambda point: self._name(*under(point)), lambda point: self._choose(under(point)))

    def data(self) -> Table:
        source, target = self.link.source, self.link.target
        yield ["to \\ from", *map(source.unit_name, range(source.size)), "bias"]
        yield from named_rows(map(target.unit_name, range(len(self._table))), self._table)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom.setValue(self.zoom.value() + self._wheel.steps(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _ARROWS or not self.is_ready:
            super().keyPressEvent(event)
            return
        moved = np.clip(np.add(self.chosen, _ARROWS[Qt.Key(event.key())]), 0, np.array(self._table.shape) - 1)
        self._choose((int(moved[0]), int(moved[1])))

    def _source_name(self, column: int) -> str:
        return "bias" if column == self.link.source.size else self.link.source.unit_name(column)

    def _name(self, row: int, column: int) -> str:
        return f"{self._source_name(column)} → {self.link.target.unit_name(row)} is {self._table[row, column]:.3f}"

    def _choose(self, cell: tuple[int, int]) -> None:
        self.chosen = cell
        self.invalidate()

    def _set_weight(self) -> None:
        layer, (unit, source), value = self.link.layer, self.chosen, self.value.value()
        self.document.alter("Set a weight", lambda snapshot: with_weight(snapshot, layer, unit, source, value))
