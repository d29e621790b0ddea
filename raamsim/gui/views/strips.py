"""The Patterns view, after Chrisman's Figure 6: representations in rows, each above its partner's."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QScrollBar

from raamsim.analysis.representations import are_pulled_together, representation
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.fitting import for_words
from raamsim.gui.drawing.frame import ColourScale, Frame, draw_frame
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, band, cell_at, cut
from raamsim.gui.drawing.tiles import draw_tile, fitted_tile
from raamsim.gui.panels.panel import DrawnView, State, Table, index_in
from raamsim.gui.views.map import CONFLUENCE_CAVEAT
from raamsim.gui.widgets.controls import Wheel, boxed, row

_MOST_ROWS = 48
_LEAST_WIDTH_FOR_TILES = 40  # In lines of text.
_TYPED = -1  # The row of an item that is not in the corpus.
_Pattern = tuple[str, str, np.ndarray]  # Its column, its item and its units.


class StripsView(DrawnView):
    key, title = "representations", "Patterns"
    tip = "The representations in rows, partners one above the other, as in Chrisman's Figure 6."
    caveat = CONFLUENCE_CAVEAT

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._bar = QScrollBar(Qt.Orientation.Vertical)
        self._bar.setAccessibleName("First item shown")
        self._bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._bar.valueChanged.connect(self._move_on)
        document.selection_changed.connect(self._move_on)
        self._followed: object = None
        self._wheel = Wheel(steps_per_notch=2)
        layout = row(self.canvas, self._bar)
        layout.setSpacing(0)
        self.arrange(boxed(layout))
        self.figure = self.canvas
        self.canvas.resized.connect(self._find_current)
        self._first_wanted: int | None = None  # Restored, and in force until the user scrolls or chooses an item.

    def show_controls(self, are_shown: bool) -> None:
        super().show_controls(are_shown)
        self._bar.setVisible(are_shown)

    def state(self) -> State:
        return {"first-row": self._bar.value() + 1}

    def restore(self, state: State) -> None:
        self._first_wanted = index_in(state.get("first-row"), len(self.document.network.dataset))
        self.invalidate()

    def has_caveat(self) -> bool:
        return are_pulled_together(self.document.network)

    def refresh(self) -> None:
        document, network = self.document, self.document.network
        with self.canvas.measuring() as (painter, rect):
            lines = draw_frame(painter, rect, self.frame()).height() / _for_rows(painter, rect).em
        columns = len(network.encoded_columns)
        in_sight = min(max(1, int(lines / (columns * 1.1 + (0.5 if columns > 1 else 0.15)))), _MOST_ROWS)
        self._bar.blockSignals(True)
        self._bar.setMaximum(max(0, len(network.dataset) - in_sight + (document.current_row is None)))
        if self._first_wanted is not None:
            self._bar.setValue(self._first_wanted)
        elif document.current != self._followed and (at := document.current_row) is not None:
            is_in_sight = 0 <= at - self._bar.value() < in_sight
            self._bar.setValue(self._bar.value() if is_in_sight else at)
        self._bar.blockSignals(False)
        self._followed = document.current
        rows = range(self._bar.value(), min(self._bar.value() + _MOST_ROWS, len(network.dataset)))
        # The current item's tiles are drawn even when its rows are out of sight.
        blocks: dict[int, list[_Pattern]] = {at: [] for at in (*rows, document.current_row) if at is not None}
        for column in network.encoded_columns:
            filled = [at for at in blocks if network.dataset.filled[column][at]]
            vectors = network.encode(column, [network.dataset.structures[column][at] for at in filled])
            for at, vector in zip(filled, vectors, strict=True):
                blocks[at].append((column, network.dataset.text(column, at), vector))
        self._blocks = {at: blocks[at] for at in rows}
        if document.current_row is None:
            typed = document.current.route.source, document.current_text, representation(network, document.current)
            self._blocks = {_TYPED: [typed], **self._blocks}
        self._current = self._blocks[_TYPED] if document.current_row is None else blocks[document.current_row]

    def frame(self) -> Frame:
        note = "It is the tile, laid out in a line, so that each column is one hidden unit."
        if len(self.document.network.encoded_columns) > 1:
            note += " Partners' rows may grow alike (confluence)."
        return Frame("Each row is an item's pattern (its representation)", note, key=[ColourScale("activation")])

    def draw(self, painter: FigurePainter, room: QRectF) -> None:
        painter = _for_rows(painter, room)
        document, em = self.document, painter.em
        is_paired = len(document.network.encoded_columns) > 1
        has_tiles = room.width() >= em * _LEAST_WIDTH_FOR_TILES
        current = _TYPED if document.current_row is None else document.current_row
        if has_tiles:
            margin = cut(room, left=room.width() - min(em * 9, room.width() * 0.2))
            self._draw_tiles(painter, margin, self._current)
            room = cut(room, right=margin.width() + em)
        texts = [text for block in self._blocks.values() for _, text, _ in block]
        names = min(max(map(painter.width, texts), default=0) + em, room.width() * (0.42 if has_tiles else 0.6))
        top = 0.0
        for at, block in self._blocks.items():
            if top + len(block) * em * 1.1 > room.height():
                break
            if at == current:
                painter.box(band(room, top, len(block) * em * 1.1).adjusted(-3, -2, 3, 1), painter.theme.glow, radius=3)
            for column, text, vector in block:
                line = band(room, top, em * 1.02)
                strip = cut(line, names, 0, max(0, line.width() - names - len(vector) * em * 3))
                colour = painter.theme.colour(document.network.colour(column))
                painter.quote(cut(line, right=line.width() - names + 8), text, RIGHT, colour)
                painter.cells(strip, vector)
                self._make_clickable(painter, line, strip, column, at, text, vector)
                top += em * 1.1
            top += em * (0.5 if is_paired else 0.15)

    def data(self) -> Table:
        network = self.document.network
        widest = max(network.space(column).size for column in network.encoded_columns)
        yield ["port", "item", *(f"unit {n + 1}" for n in range(widest))]
        for column in network.encoded_columns:
            rows = np.flatnonzero(network.dataset.filled[column])
            for at, vector in zip(rows.tolist(), network.representations(column, rows).tolist(), strict=True):
                yield [column, network.dataset.text(column, at), *vector]

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._bar.setValue(self._bar.value() - self._wheel.steps(event))

    def _find_current(self) -> None:
        self._followed = None
        self.invalidate()

    def _move_on(self) -> None:
        """Forget a restored position, because the user has scrolled or chosen another item."""
        if self._first_wanted is not None:
            self._first_wanted = self._followed = None
        self.invalidate()

    def _draw_tiles(self, painter: FigurePainter, rect: QRectF, patterns: list[_Pattern]) -> None:
        em = painter.em
        height = min(rect.height() / max(len(patterns), 1), em * 7.5)
        for at, (column, text, vector) in enumerate(patterns):
            room, colour = band(rect, at * height, height), painter.theme.colour(self.document.network.colour(column))
            tile = fitted_tile(cut(room, em * 0.4, em * 1.5, em * 0.4, em * 0.6), len(vector))
            tile.moveTop(room.top() + em * 1.5)
            painter.box(band(room, 0, tile.height() + em * 2.1), painter.theme.glow)
            painter.quote(cut(band(room, em * 0.1, em), 2, 0, 2), text, CENTRE, colour, SMALL)
            draw_tile(painter, tile, vector, colour)

    def _make_clickable(
        self, painter: FigurePainter, line: QRectF, strip: QRectF, column: str, at: int, text: str, vector: np.ndarray
    ) -> None:
        def tip(point: QPointF) -> str:
            _, unit = cell_at(strip, (1, len(vector)), point)
            return f"{text}, unit {unit + 1}: {vector[unit]:.3f}"

        painter.spot(line, tip, None if at == _TYPED else lambda _: self.document.point_at_row(column, at))


def _for_rows(painter: FigurePainter, room: QRectF) -> FigurePainter:
    return painter if painter.is_narrow(room) else for_words(painter)
