"""The views that compare the items' patterns: in rows, as clusters, by similarity, and as neighbours."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from raamsim.analysis.geometry import cluster_tree, correlations
from raamsim.analysis.representations import are_pulled_together, comparable_columns, neighbours, points, representation
from raamsim.analysis.scores import SAMPLE
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import ColourScale, Frame
from raamsim.gui.drawing.marks import Leaf, draw_clusters, draw_matrix
from raamsim.gui.drawing.painter import RIGHT, FigurePainter, band, cell_at, cut
from raamsim.gui.panels.panel import Table, View, named_rows
from raamsim.gui.views.scores import is_sampled
from raamsim.gui.widgets.controls import Choice, Option, set_quietly, spin

_MOST_ROWS = 48


class Strip(NamedTuple):
    """A pattern that is drawn as one row of cells. `row` is its item's place in the data, if it has one."""

    row: int | None
    column: str
    text: str
    pattern: np.ndarray


def _chooser(document: Document, column: str, row: int | None) -> Callable[[QPointF], object] | None:
    """Return a click that makes an item the current one."""
    return None if row is None else lambda _: document.point_at_row(column, row)


def _unit_tip(cells: QRectF, pattern: np.ndarray, point: QPointF) -> str:
    _, unit = cell_at(cells, (1, len(pattern)), point)
    return f"Unit {unit + 1}: {pattern[unit]:.2f}"


def draw_strips(painter: FigurePainter, room: QRectF, document: Document, strips: list[Strip]) -> None:
    """Draw as many patterns as fit, one above another. A click makes one the current item."""
    painter = painter if painter.is_narrow(room) else painter.for_words()
    em, top = painter.em, 0.0
    names = min(max((painter.width(strip.text) for strip in strips), default=0) + em, room.width() * 0.5)
    for at, (row, column, text, pattern) in enumerate(strips):
        top += em * 0.4 * (row != strips[at - 1].row)  # A gap keeps partners together.
        if top + em > room.height():
            break
        line, colour = band(room, top, em), painter.theme.colour(document.network.colour(column))
        painter.box(line, painter.theme.glow if row == document.current_row else "")
        painter.quote(cut(line, right=line.width() - names + 8), text, RIGHT, colour)
        cells = cut(line, names, 0, max(0, line.width() - names - len(pattern) * em * 3))
        painter.cells(cells, pattern)
        painter.spot(cells, partial(_unit_tip, cells, pattern), _chooser(document, column, row))
        top += em * 1.1


class PairsView(View):
    """A view in which an item's pattern can be compared with its partner's."""

    caveat = (
        "The modern training method makes each pair similar on purpose. "
        "With the paper's method, that happens by itself."
    )

    def has_caveat(self) -> bool:
        return are_pulled_together(self.network)


class StripsView(PairsView):
    key, title = "representations", "Patterns in rows"
    tip = "Which units are on for each item? This is like Chrisman's Figure 6."

    def build(self) -> None:
        self._first = spin("First item", 1, 1, 1, self.invalidate)
        self._followed: object = None
        self.arrange("Start at item", self._first, None)
        self.kept = {"first-row": self._first}

    def refresh(self) -> None:
        document, dataset = self.document, self.network.dataset
        is_new = document.current != self._followed and document.current_row is not None
        set_quietly(self._first, (document.current_row or 0) + 1 if is_new else self._first.value(), len(dataset))
        self._followed = document.current
        rows = range(len(dataset))[self._first.value() - 1 :][:_MOST_ROWS]
        self._strips: list[Strip] = []
        for column in document.network.encoded_columns:
            filled = [at for at in rows if dataset.filled[column][at]]
            vectors = document.network.encode(column, [dataset.structures[column][at] for at in filled])
            for at, vector in zip(filled, vectors, strict=True):
                self._strips.append(Strip(at, column, dataset.text(column, at), vector))
        self._strips.sort(key=lambda strip: strip.row or 0)

    def frame(self) -> Frame:
        note = "Each column is one hidden unit. No single unit stands for an item."
        if len(self.network.encoded_columns) > 1:
            note += " Compare each row with its partner below it."
        headline = "Each item has its own pattern, which is spread over all the units"
        if len({one.pattern.tobytes() for one in self._strips}) < len({one.text for one in self._strips}):
            headline = "Some items have the same pattern, so the network can't tell them apart"
        return Frame(headline, note, key=[ColourScale("activation")])

    def draw(self, painter: FigurePainter, room: QRectF) -> None:
        draw_strips(painter, room, self.document, self._strips)

    def data(self) -> Table:
        network = self.network
        widest = max(network.space(column).size for column in network.encoded_columns)
        yield ["port", "item", *(f"unit {n + 1}" for n in range(widest))]
        for column in network.encoded_columns:
            rows = np.flatnonzero(network.dataset.filled[column])
            for at, vector in zip(rows.tolist(), network.representations(column, rows).tolist(), strict=True):
                yield [column, network.dataset.text(column, at), *vector]


_NO_TAG = Option("none", "none")
_CORPUS_ORDER = Option("corpus-order", "single items")
_MOST_CORRELATED = 216
_MOST_GROUPS, _MOST_NEIGHBOURS = 14, 20
_LEAVES, _LEAVES_ON_SLIDE = 22, 10
_MOST_DRAWS = 1_000_000


class ClustersView(View):
    key, title = "clusters", "Clusters"
    tip = "Which groups do the patterns form? A tree joins the most similar ones first."

    def build(self) -> None:
        self._tag = Choice("Tag", self.canvas.update, tip="Shown beside each item")
        self._sample = spin("Sample", 1, _MOST_DRAWS, 1, self.invalidate)
        self.arrange("Tag", self._tag, "Sample", self._sample, None)
        self.kept = {"sample": self._sample}

    def rebuild(self) -> None:
        self._tag.offer([*self.network.dataset.tags, _NO_TAG])

    def refresh(self) -> None:
        document, network = self.document, self.network
        columns = comparable_columns(network, document.current.route.source)
        count = max(2, (_LEAVES_ON_SLIDE if self.is_on_slide else _LEAVES) // len(columns))
        rows = np.random.default_rng(self._sample.value() - 1).permutation(len(network.dataset))[:count].tolist()
        if document.current_row is not None and document.current_row not in rows:
            rows[-1] = document.current_row
        self._leaves: list[tuple[str, int]] = []
        vectors = []
        for column in columns:
            filled = [row for row in rows if network.dataset.filled[column][row]]
            self._leaves += [(column, row) for row in filled]
            vectors.append(network.encode(column, [network.dataset.structures[column][row] for row in filled]))
        self._order, self._joins = cluster_tree(np.vstack(vectors))
        self._count = len(rows)

    def frame(self) -> Frame:
        total, note = len(self.network.dataset), "Branches that join further to the left are more similar."
        sample = f"This shows {self._count} of the {total:,} items. " if self._count < total else ""
        return Frame("Items with similar patterns are on the same branch", sample + note)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        network, leaves = self.network, []
        tags = None if painter.is_narrow(rect) else network.dataset.tags.get(self._tag.chosen.key)
        for column, row in (self._leaves[leaf] for leaf in self._order):
            text, colour = network.dataset.text(column, row), painter.theme.colour(network.colour(column))
            is_current, click = row == self.document.current_row, _chooser(self.document, column, row)
            leaves.append(Leaf(text, "" if tags is None else tags[row], colour, is_current, click))
        draw_clusters(painter, rect, leaves, self._joins)

    def data(self) -> Table:
        yield ["leaf", "port", "item", "height", "first branch at leaf", "second branch at leaf"]
        for place, leaf in enumerate(self._order, 1):
            yield [place, self._leaves[leaf][0], self.network.dataset.text(*self._leaves[leaf])]
        for height, first, second in self._joins:
            yield ["", "", "(join)", height, first[0] + 1, second[0] + 1]


class SimilarityView(View):
    key, title = "similarity", "Similarity"
    tip = "Do items with something in common, such as their subject, have similar patterns?"

    def build(self) -> None:
        self.sort_by = Choice("Group by", self.invalidate)
        self.arrange("Group by", self.sort_by, None)

    def rebuild(self) -> None:
        self.sort_by.offer([*self.network.dataset.tags, _CORPUS_ORDER])

    def refresh(self) -> None:
        network = self.network
        columns = comparable_columns(network, self.document.current.route.source)
        items = points(network, columns, network.split.sample(_MOST_CORRELATED // len(columns)))
        tags = network.dataset.tags.get(self.sort_by.chosen.key)
        values = [""] * len(items) if tags is None else tags[items.rows].tolist()
        order = sorted(range(len(items)), key=lambda at: (columns.index(items.columns[at]), values[at]))
        self._leaves = [(items.columns[at], int(items.rows[at])) for at in order]
        # What every representation shares would make all correlations high.
        centred = items.vectors[order] - items.vectors.mean(axis=0)
        self._matrix = correlations(centred, centred)
        # With a tag, each cell is the mean for two groups of items. Without one, each item is a group.
        names = [
            values[at] or "(none)" if tags is not None else network.dataset.text(*leaf)
            for at, leaf in zip(order, self._leaves, strict=True)
        ]
        self._names = list(dict.fromkeys(names))[:_MOST_GROUPS]
        members = np.array(names) == np.array(self._names)[:, None]
        others = 1 - np.eye(len(names)) * (tags is not None)  # Every pattern is like itself, which shows nothing.
        self._means = members @ (self._matrix * others) @ members.T / np.maximum(members @ others @ members.T, 1)

    def frame(self) -> Frame:
        if not self._matrix.any():
            return Frame(empty="All the items have the same pattern, or there is only one unit to compare.")
        note = "Each cell compares two patterns. 1 means the same, and 0 means unrelated."
        headline, is_same = "Green cells are the items with similar patterns", np.eye(len(self._means), dtype=bool)
        if self.sort_by.chosen != _CORPUS_ORDER and len(self._means) > 1:
            note = "Each cell is the average for many pairs of different items. A higher number means more similar."
            same, other = self._means[is_same].mean(), self._means[~is_same].mean()
            tag = self.sort_by.chosen.key
            headline = f"Similarity is {same:.2f} for items with the same {tag}, and {other:.2f} for others"
        return Frame(headline, note, key=[ColourScale("similarity (correlation)", 1)])

    def draw(self, painter: FigurePainter, room: QRectF) -> None:
        rows = columns = self._names
        if max(map(painter.width, rows)) > room.width() / (len(rows) + 1):  # Then the columns are only numbered.
            columns = [str(number) for number in range(1, len(rows) + 1)]
            rows = [f"{name}  {number}" for name, number in zip(rows, columns, strict=True)]
        grid = draw_matrix(painter, room, self._means, 1, rows, columns)
        painter.cell_tips(grid, self._means.shape, self._tip)

    def _tip(self, down: int, across: int) -> str:
        return f"{self._names[down]}\n{self._names[across]}\nSimilarity: {self._means[down, across]:.2f}"

    def data(self) -> Table:
        texts = [self.network.dataset.text(*leaf) for leaf in self._leaves]
        return [["", *texts], *named_rows(texts, self._matrix)]


class NeighboursView(View):
    key, title = "neighbours", "Neighbours"
    tip = "Which items have the patterns that are nearest to this one?"

    def refresh(self) -> None:
        document, query = self.document, self.document.current
        self._most = SAMPLE if document.is_training else None
        network, vector = document.network, representation(document.network, query)
        self._nearest = neighbours(network, query.route.source, vector, _MOST_NEIGHBOURS, query, self._most)
        self._strips = [Strip(document.current_row, query.route.source, document.current_text, vector)]
        for one in self._nearest:
            pattern = network.encode(one.column, [network.dataset.structures[one.column][one.row]])[0]
            self._strips.append(Strip(one.row, one.column, f"{one.text}   {one.distance:.2f}", pattern))

    def frame(self) -> Frame:
        note = "The nearest comes first. Each number is a distance, and 0 would mean the same pattern."
        sample = " During training, only a sample is searched." if is_sampled(self.network, self._most) else ""
        return Frame(f"These items have the patterns nearest to “{self.document.current_text}”", note + sample)

    def draw(self, painter: FigurePainter, room: QRectF) -> None:
        draw_strips(painter, room, self.document, self._strips)

    def data(self) -> Table:
        return [["port", "item", "distance", "correlation"], *([n.column, *n[2:]] for n in self._nearest)]
