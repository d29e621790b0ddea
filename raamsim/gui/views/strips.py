"""The Patterns view, after Chrisman's Figure 6: representations in rows, each above its partner's."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QWheelEvent

from raamsim.analysis.representations import are_pulled_together
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.fitting import for_words
from raamsim.gui.drawing.frame import ColourScale, Frame
from raamsim.gui.drawing.painter import RIGHT, FigurePainter, band, cut
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.gui.views.map import CONFLUENCE_CAVEAT
from raamsim.gui.widgets.controls import Wheel, set_quietly, spin

_MOST_ROWS = 48


class StripsView(DrawnView):
    key, title = "representations", "Patterns in rows"
    tip = "Which units are on for each item? This is like Chrisman's Figure 6."
    caveat = CONFLUENCE_CAVEAT

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._first = spin("First item", 1, 1, 1, self.invalidate)
        self._followed: object = None
        self._wheel = Wheel(steps_per_notch=2)
        self.arrange(self.canvas, "Start at item", self._first, None)
        self.kept = {"first-row": self._first}

    def has_caveat(self) -> bool:
        return are_pulled_together(self.document.network)

    def refresh(self) -> None:
        document, dataset = self.document, self.document.network.dataset
        is_new = document.current != self._followed and document.current_row is not None
        set_quietly(self._first, (document.current_row or 0) + 1 if is_new else self._first.value(), len(dataset))
        self._followed = document.current
        rows = range(len(dataset))[self._first.value() - 1 :][:_MOST_ROWS]
        self._lines: list[tuple[int, str, np.ndarray]] = []
        for column in document.network.encoded_columns:
            filled = [at for at in rows if dataset.filled[column][at]]
            vectors = document.network.encode(column, [dataset.structures[column][at] for at in filled])
            self._lines += [(at, column, vector) for at, vector in zip(filled, vectors, strict=True)]
        self._lines.sort(key=lambda line: line[0])

    def frame(self) -> Frame:
        note = "Each column is one hidden unit. No single unit stands for an item."
        if len(self.document.network.encoded_columns) > 1:
            note += " Compare each row with its partner below it."
        return Frame(
            "Each item has its own pattern, which is spread over all the units", note, key=[ColourScale("activation")]
        )

    def draw(self, painter: FigurePainter, room: QRectF) -> None:
        painter = painter if painter.is_narrow(room) else for_words(painter)
        network, em, top = self.document.network, painter.em, 0.0
        texts = [network.dataset.text(column, at) for at, column, _ in self._lines]
        names = min(max(map(painter.width, texts), default=0) + em, room.width() * 0.5)
        for (at, column, vector), text in zip(self._lines, texts, strict=True):
            top += em * 0.4 * (column == network.encoded_columns[0])  # A gap keeps partners together.
            if top + em > room.height():
                break
            line = band(room, top, em)
            painter.box(line, painter.theme.glow if at == self.document.current_row else "")
            painter.quote(
                cut(line, right=line.width() - names + 8), text, RIGHT, painter.theme.colour(network.colour(column))
            )
            painter.cells(cut(line, names, 0, max(0, line.width() - names - len(vector) * em * 3)), vector)
            top += em * 1.1

    def data(self) -> Table:
        network = self.document.network
        widest = max(network.space(column).size for column in network.encoded_columns)
        yield ["port", "item", *(f"unit {n + 1}" for n in range(widest))]
        for column in network.encoded_columns:
            rows = np.flatnonzero(network.dataset.filled[column])
            for at, vector in zip(rows.tolist(), network.representations(column, rows).tolist(), strict=True):
                yield [column, network.dataset.text(column, at), *vector]

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._first.setValue(self._first.value() - self._wheel.steps(event))
