"""Three views of which representations are alike: Clusters, Similarity and Neighbours."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.analysis.geometry import cluster_tree, correlations
from raamsim.analysis.representations import Neighbour, Points, comparable_columns, neighbours, points, representation
from raamsim.analysis.scores import SAMPLE
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.fitting import for_words
from raamsim.gui.drawing.frame import ColourScale, Frame, draw_frame
from raamsim.gui.drawing.marks import draw_clusters
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, SMALL, FigurePainter, band, cell_at, cut, round_limit
from raamsim.gui.drawing.tiles import draw_tile, fitted_tile, tile_shape
from raamsim.gui.panels.panel import DrawnView, State, Table, index_in, named_rows
from raamsim.gui.views.scores import is_sampled
from raamsim.gui.widgets.controls import Choice, Option, button

_NO_TAG = Option("none", "none")
_CORPUS_ORDER = Option("corpus-order", "corpus order")
_MOST_CORRELATED = 216
_MOST_NEIGHBOURS = 20
_MOST_DRAWS = 1_000_000
_AXIS_HEIGHT = 2.1  # In lines of text.


class ClustersView(DrawnView):
    key, title = "clusters", "Clusters"
    tip = "A tree that joins the most alike representations first."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._draw_number = 0
        self._count = 0
        self.canvas.resized.connect(self.invalidate)
        self._tag = Choice("Tag", self.canvas.update, tip="Shown beside each item")
        other = button("Other items", "Draw another sample of the corpus", self._draw_again)
        self.arrange(self.canvas, "Tag", self._tag, other, None)

    def rebuild(self) -> None:
        self._tag.offer([*self.document.network.dataset.tags, _NO_TAG])

    def state(self) -> State:
        return {"sample": self._draw_number + 1}

    def restore(self, state: State) -> None:
        self._draw_number = index_in(state.get("sample"), _MOST_DRAWS) or 0
        self.invalidate()

    def refresh(self) -> None:
        document, network = self.document, self.document.network
        columns = comparable_columns(network, document.current.route.source)
        with self.canvas.measuring() as (painter, rect):
            height = draw_frame(painter, rect, self.frame()).height() / painter.em - _AXIS_HEIGHT
            lines = height / max(painter.list_size(rect) * 1.02, 0.95)
        count = max(2, int(lines) // len(columns))
        rows = np.random.default_rng(self._draw_number).permutation(len(network.dataset))[:count].tolist()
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
        total, note = len(self.document.network.dataset), "Branches that meet sooner are more alike."
        sample = f"{self._count} of the {total:,} items. " if self._count < total else ""
        return Frame("Which patterns are alike (a cluster tree)", sample + note)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        network, em = self.document.network, painter.em
        dataset, room = network.dataset, cut(rect, bottom=em * _AXIS_HEIGHT)
        texts = [dataset.text(*leaf) for leaf in self._leaves]
        tags = None if painter.is_narrow(rect) else dataset.tags.get(self._tag.chosen.key)
        size, tag_width = painter.list_size(rect), 0.0
        if tags is not None:
            widest = max((painter.width(tags[row], SMALL) for _, row in self._leaves), default=0)
            tag_width = min(widest + em, room.width() * 0.25)
        widest = max((painter.width(text, size) for text in texts), default=0)
        names = min(widest + em, room.width() * 0.65 - tag_width / 2) + tag_width
        pitch = min(room.height() / max(len(texts), 1), em * 1.8)
        for place, leaf in enumerate(self._order):
            column, row = self._leaves[leaf]
            line = cut(band(room, place * pitch, pitch), right=room.width() - names + 5)
            if row == self.document.current_row:
                painter.box(line, painter.theme.glow, radius=3)
            if tags is not None:
                painter.quote(
                    cut(line, right=line.width() - tag_width + 4), tags[row], LEFT, painter.theme.muted, SMALL
                )
            painter.quote(cut(line, tag_width), texts[leaf], RIGHT, painter.theme.colour(network.colour(column)), size)
            painter.spot(line, None, lambda _, c=column, r=row: self.document.point_at_row(c, r))  # type: ignore[misc]
        tree = cut(room, names, 0, em)
        farthest = round_limit(np.array([join.height * 0.999 for join in self._joins]))

        def point(place: float, height: float) -> QPointF:
            return QPointF(tree.left() + tree.width() * height / farthest, tree.top() + (place + 0.5) * pitch)

        draw_clusters(painter, self._joins, point, 1.3 * painter.word_size)
        painter.lines([QLineF(tree.bottomLeft(), tree.bottomRight()).translated(0, 3)], painter.theme.rule)
        for share in (0, 0.5, 1):
            tick = QRectF(tree.left() + share * tree.width() - em * 2, tree.bottom() + 3, em * 4, em)
            painter.note(tick, f"{farthest * share:g}", CENTRE)
        painter.note(QRectF(tree.left(), tree.bottom() + em * 1.1, tree.width(), em), "mean distance", CENTRE)

    def data(self) -> Table:
        yield ["leaf", "port", "item", "height", "first branch at leaf", "second branch at leaf"]
        for place, leaf in enumerate(self._order, 1):
            yield [place, self._leaves[leaf][0], self.document.network.dataset.text(*self._leaves[leaf])]
        for height, first, second in self._joins:
            yield ["", "", "(join)", height, first[0] + 1, second[0] + 1]

    def _draw_again(self) -> None:
        self._draw_number += 1
        self.invalidate()


class SimilarityView(DrawnView):
    key, title = "similarity", "Similarity"
    tip = "The correlation between every two representations."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sort_by = Choice("Sort by", self.invalidate)
        self.arrange(self.canvas, "Sort by", self.sort_by, None)

    def rebuild(self) -> None:
        self.sort_by.offer([*self.document.network.dataset.tags, _CORPUS_ORDER])

    def refresh(self) -> None:
        network = self.document.network
        columns = comparable_columns(network, self.document.current.route.source)
        items: Points = points(network, columns, network.split.sample(_MOST_CORRELATED // len(columns)))
        tags = network.dataset.tags.get(self.sort_by.chosen.key)
        values = [""] * len(items) if tags is None else tags[items.rows].tolist()
        order = sorted(range(len(items)), key=lambda at: (columns.index(items.columns[at]), values[at]))
        self._leaves = [(items.columns[at], int(items.rows[at])) for at in order]
        self._groups = [(items.columns[at], values[at]) for at in order]
        # What every representation shares would make all correlations high.
        centred = items.vectors[order] - items.vectors.mean(axis=0)
        self._matrix = correlations(centred, centred)

    def frame(self) -> Frame:
        count = len(self._leaves)
        note = f"The correlations of {count} representations, less their mean. Columns are in the order of the rows."
        return Frame("How alike every two patterns are", note, key=[ColourScale("unlike to alike", 1)])

    def draw(self, painter: FigurePainter, room: QRectF) -> None:
        network, em, count = self.document.network, painter.em, len(self._leaves)
        side = min(room.height(), room.width() * 0.66)
        square = QRectF(room.left() + max(room.width() * 0.32, (room.width() - side) / 2), room.top(), side, side)
        painter.cells(square, self._matrix, 1)
        painter.box(square, outline=painter.theme.rule)
        pitch, margin = side / count, cut(room, right=room.right() - square.left() + 8)
        is_roomy = pitch >= em * 0.85
        labels = [(c, network.dataset.text(c, r)) for c, r in self._leaves] if is_roomy else self._groups
        starts = [at for at in range(count) if not at or labels[at] != labels[at - 1]]
        free_from = 0.0
        for start, end in zip(starts, [*starts[1:], count], strict=True):
            (column, value), middle = labels[start], (start + end) / 2 * pitch
            if is_roomy or middle - em * 0.42 >= free_from:
                free_from = middle + em * 0.42
                text = value if is_roomy or len(network.encoded_columns) == 1 else f"{column} {value}"
                line = QRectF(margin.left(), square.top() + middle - em / 2, margin.width(), em)
                painter.quote(line, text, RIGHT, painter.theme.colour(network.colour(column)), SMALL)
            y = square.top() + start * pitch
            painter.lines([QLineF(square.left() - 5, y, square.left(), y)], painter.theme.muted)
        current = self.document.current.route.source, self.document.current_row
        if current in self._leaves:
            top = self._leaves.index(current) * pitch
            painter.box(band(square, top, pitch).adjusted(-2, -1, 2, 1), outline=painter.theme.ink, width=1.2)

        def tip(point: QPointF) -> str:
            cell = cell_at(square, self._matrix.shape, point)
            texts = [network.dataset.text(*self._leaves[at]) for at in cell]
            return "\n".join([*texts, f"r = {self._matrix[cell]:.2f}"])

        painter.spot(
            square, tip, lambda p: self.document.point_at_row(*self._leaves[cell_at(square, (count, 1), p)[0]])
        )

    def data(self) -> Table:
        texts = [self.document.network.dataset.text(*leaf) for leaf in self._leaves]
        return [["", *texts], *named_rows(texts, self._matrix)]


class NeighboursView(DrawnView):
    key, title = "neighbours", "Neighbours"
    tip = "The items whose representations lie nearest to the current item's."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.arrange(self.canvas)

    def refresh(self) -> None:
        document, query = self.document, self.document.current
        self._most = SAMPLE if document.is_training else None
        vector = self._vector = representation(document.network, query)
        self._nearest = neighbours(document.network, query.route.source, vector, _MOST_NEIGHBOURS, query, self._most)
        network, structures = document.network, document.network.dataset.structures
        self._patterns: dict[tuple[str, int], np.ndarray] = {}
        for column in {neighbour.column for neighbour in self._nearest}:
            rows = [neighbour.row for neighbour in self._nearest if neighbour.column == column]
            patterns = network.encode(column, [structures[column][row] for row in rows])
            self._patterns |= {(column, row): pattern for row, pattern in zip(rows, patterns, strict=True)}

    def frame(self) -> Frame:
        note = "The most alike come first: those at the least distance"
        note += ", in a sample while it trains." if is_sampled(self.document.network, self._most) else "."
        return Frame(f"Nearest to: {self.document.current_text}", note)

    def draw(self, painter: FigurePainter, room: QRectF) -> None:
        painter = painter if painter.is_narrow(room) else for_words(painter)
        document, em = self.document, painter.em
        needed = painter.width(document.current_text, 1, True) + em / 2
        own = cut(room, right=room.width() - min(max(needed, room.width() * 0.24), room.width() / 2))
        tile = fitted_tile(cut(own, em * 0.5, em * 2, em * 0.5, em * 2), len(self._vector))
        tile.moveTop(own.top() + em * 0.3)
        colour = painter.theme.colour(document.network.colour(document.current.route.source))
        draw_tile(painter, tile, self._vector, colour, is_bold=True)
        painter.quote(
            band(own, tile.bottom() - own.top() + em / 2, em), document.current_text, CENTRE, colour, bold=True
        )
        others = cut(room, left=own.width() + em)
        widest = max((painter.width(neighbour.text) for neighbour in self._nearest), default=0)
        columns = max(1, int(others.width() / min(max(widest + em, em * 8), em * 16)))
        tile_rows, tile_columns = tile_shape(len(self._vector))
        wanted = em * 3 + min(em * 7 * tile_rows / tile_columns, em * 4.4)
        rows = max(1, int(others.height() / wanted))
        width, height = others.width() / columns, min(others.height() / rows, wanted * 1.3)
        for at, neighbour in enumerate(self._nearest[: rows * columns]):
            row, column = divmod(at, columns)
            card = QRectF(others.left() + column * width, others.top() + row * height, width, height)
            self._draw_neighbour(painter, card, at + 1, neighbour)

    def _draw_neighbour(self, painter: FigurePainter, card: QRectF, rank: int, neighbour: Neighbour) -> None:
        em, pattern = painter.em, self._patterns[neighbour.column, neighbour.row]
        colour = painter.theme.colour(self.document.network.colour(neighbour.column))
        tile = fitted_tile(cut(card, em, em * 0.3, em, em * 2.7), len(pattern))
        draw_tile(painter, tile, pattern, colour)
        line = cut(band(card, tile.bottom() - card.top() + em * 0.3, em), 3, 0, 3)
        painter.quote(line, neighbour.text, CENTRE, colour)
        painter.note(line.translated(0, em), f"{rank}. distance {neighbour.distance:.2f}", CENTRE)
        tip = f"distance {neighbour.distance:.3f}, correlation {neighbour.correlation:.2f}"
        painter.spot(card, lambda _: tip, lambda _: self.document.point_at_row(neighbour.column, neighbour.row))

    def data(self) -> Table:
        return [["port", "item", "distance", "correlation"], *([n.column, *n[2:]] for n in self._nearest)]
