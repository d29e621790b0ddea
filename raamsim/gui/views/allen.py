"""Allen's tables and figures, measured on this network. The paper's own numbers are named as such."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.analysis import features
from raamsim.data.family import FamilyTree
from raamsim.data.taxonomy import Taxonomy
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import (
    CENTRE,
    LEFT,
    RIGHT,
    SMALL,
    FigurePainter,
    band,
    cell_at,
    cut,
    round_limit,
    usual_limit,
)
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.gui.views.tables import named_rows
from raamsim.gui.widgets.controls import Choice, Option
from raamsim.models.allen import people, state_weights
from raamsim.models.allen.measurements import synonym_readings
from raamsim.models.allen.network import Recurrent
from raamsim.scenario.schema import Scenario

_PAPER_RANKS = "192 / 460", "161 / 539", "732 / 1,066", "592 / 358"
_BY_GENDER = Option("gender", "by gender")
_BY_GENERATION = Option("generation", "by generation")
_CORRELATIONS = Option("correlations", "correlations between people")


class AllenView(DrawnView):
    """A view that a kind of network offers by naming it among its `own_views`."""

    # What its corpus must have, if anything.
    trait = ""
    caveat = "Allen's findings were made with the paper recipe. The quick recipe changes some of them."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.arrange(self.canvas, *self.controls())

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return cls.key in scenario.kind.own_views and (not cls.trait or cls.trait in scenario.traits)

    def controls(self) -> list[Choice | None]:
        return []

    @property
    def network(self) -> Recurrent:
        return cast(Recurrent, self.document.network)

    @property
    def family(self) -> FamilyTree:
        assert isinstance(self.document.scenario.corpus, FamilyTree)
        return self.document.scenario.corpus


def draw_rows(
    painter: FigurePainter,
    rect: QRectF,
    names: Sequence[str],
    matrix: np.ndarray,
    limit: float | None,
    columns: Sequence[str],
    bold: Sequence[str] = (),
) -> QRectF:
    """A heat map of `matrix`, shaped (names, columns). Returns where the cells lie."""
    pitch = min(rect.height() / len(names), painter.em * 1.5)
    size = round(min(SMALL, pitch / painter.em * 1.15), 2)
    margin = min(max(painter.width(name, SMALL, True) for name in names) + 10, rect.width() / 3)
    grid = cut(band(rect, 0, pitch * len(names)), margin)
    for at, name in enumerate(names):
        painter.quote(
            QRectF(rect.left(), grid.top() + at * pitch, margin - 5, pitch), name, RIGHT, "", size, name in bold
        )
    painter.cells(grid, matrix, limit)

    def tip(point: QPointF) -> str:
        row, column = cell_at(grid, matrix.shape, point)
        return f"{names[row]}, {columns[column]}: {matrix[row, column]:.2f}"

    painter.spot(grid, tip)
    return grid


def draw_table(painter: FigurePainter, rect: QRectF, rows: Sequence[Sequence[str]]) -> QRectF:
    """The first row is the heading. Returns the room left beneath."""
    widths = [max(painter.width(row[at], 1, True) for row in rows) + painter.em for at in range(len(rows[0]))]
    size = round(min(1.1, rect.width() / sum(widths)), 2)
    pitch = painter.em * 1.1 * size
    for number, row in enumerate(rows[: int(rect.height() / pitch)]):
        left = rect.left()
        for at, (text, width) in enumerate(zip(row, widths, strict=True)):
            cell = QRectF(left, rect.top() + number * pitch, width * size, pitch)
            painter.text(cell, text, RIGHT if at else LEFT, "" if number else painter.theme.muted, size, not number)
            left += width * size
    return cut(rect, top=len(rows) * pitch + painter.em * 0.6)


class CategoryWeightsView(AllenView):
    key, title, trait = "category-weights", "Table 1", "taxonomy"
    tip = "Do an object's state weights resemble its category's?"

    def refresh(self) -> None:
        taxonomy = self.document.scenario.corpus
        assert isinstance(taxonomy, Taxonomy)
        self._categories = [category.name for category in taxonomy.categories]
        self._table = state_weights.category_weights(self.network, taxonomy)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        table, limit = self._table, usual_limit(self._table.weights)
        alike, unlike = table.with_own_category, table.with_other_categories
        title = f"An object and its category: r = {alike:.2f}; other categories: {unlike:.2f}"
        units = f"hidden units {table.units[0] + 1} to {table.units[-1] + 1}"
        hint = f"The weights from each word's state unit to {units}. Allen's Table 1 shows two such columns."
        room = cut(painter.heading(rect, title, hint), bottom=painter.em * 1.3)
        columns = [f"unit {unit + 1}" for unit in table.units]
        draw_rows(painter, room, table.words, table.weights, limit, columns, self._categories)
        painter.legend(rect.left(), rect.bottom() - painter.em, "weight", limit)

    def data(self) -> Table:
        yield ["word", *(f"unit {unit + 1}" for unit in self._table.units)]
        yield from named_rows(self._table.words, self._table.weights)


class LatchingView(AllenView):
    key, title = "latching", "Latching"
    tip = "A large weight from a state unit to its own hidden unit holds that unit on."

    def refresh(self) -> None:
        self._latching = state_weights.latching(self.network)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        diagonal, (held, units), (large, others) = self._latching
        em, level = painter.em, state_weights.LATCHING_WEIGHT
        title = f"Above {level}: {held} of {units} self-connections, and {large:,} of {others:,} other weights"
        room = painter.heading(rect, title, "The paper, for kinship: 37 self-connections, and 79 of 6,320 others.")
        matrix = self.network.weights.matrix(self.network.state_layer)
        limit, side = 2 * level, min(room.height() - em * 2.4, room.width() * 0.5)
        square = QRectF(room.left() + em, room.top(), side, side)
        painter.cells(square, matrix, limit)
        painter.box(square, outline=painter.theme.rule)
        painter.upright(QRectF(room.left(), square.top(), em, side), "to hidden unit")
        painter.note(band(square, side, em), "from state unit", CENTRE)
        painter.legend(rect.left(), rect.bottom() - em, "weight", limit)
        chart = QRectF(square.right() + em, square.top(), room.right() - square.right() - em * 2, side)
        pitch, scale = side / len(diagonal), chart.width() / 2 / max(round_limit(diagonal), limit)
        for unit, weight in enumerate(diagonal.tolist()):
            bar = QRectF(chart.center().x(), chart.top() + unit * pitch, weight * scale, pitch * 0.85).normalized()
            painter.box(bar, painter.theme.weight[2] if weight > level else painter.theme.muted)
        x = chart.center().x() + level * scale
        painter.lines([QLineF(x, chart.top(), x, chart.bottom())], painter.theme.ink)
        painter.note(QRectF(x - em * 2, chart.bottom(), em * 4, em), str(level), CENTRE)
        painter.note(band(chart, side + em, em), "the diagonal: each unit to itself", CENTRE)

        def tip(point: QPointF) -> str:
            unit, _ = cell_at(chart, (len(diagonal), 1), point)
            return f"unit {unit + 1}: {diagonal[unit]:.2f}"

        painter.spot(chart, tip)

    def data(self) -> Table:
        return [["unit", "self-connection"], *enumerate(self._latching.diagonal.tolist(), 1)]


class RanksView(AllenView):
    key, title, trait = "ranks", "Tables 3, 4", "family"
    tip = "Are statements that mean the same represented alike?"
    period = 0.25

    def refresh(self) -> None:
        self._trained = people.ranking(self.network, self.family)
        self._control = people.ranking(features.scrambled(self.network), self.family)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        hint = "All true statements are ranked by their correlation with it. Rank 1 is the most alike."
        room = painter.heading(rect, f"Target: {' '.join(self._trained.target)}", hint)
        room = draw_table(painter, room, [[str(cell) for cell in row] for row in self._ranks()])
        nearest = [[" ".join(words), f"{r:.4f}", "yes" if same else ""] for words, r, same in self._trained.ranked]
        draw_table(painter, room, [["Most alike", "r", "same meaning"], *nearest])

    def data(self) -> Table:
        nearest = [[" ".join(words), r, same] for words, r, same in self._trained.ranked]
        return [*self._ranks(), [], ["most alike", "r", "same meaning"], *nearest]

    def _ranks(self) -> list[list[object]]:
        ranks = self._trained.mean_ranks
        published = _PAPER_RANKS if len(ranks) == len(_PAPER_RANKS) else [""] * len(ranks)
        rows: list[list[object]] = [
            [" ".join(words), round(rank), round(self._control.mean_ranks[words]), paper]
            for (words, rank), paper in zip(ranks.items(), published, strict=True)
        ]
        return [["Variations of", "mean rank", "scrambled", "paper: both"], *rows]


class PeopleView(AllenView):
    key, title, trait = "people", "Figure 4", "family"
    tip = "Mean hidden activity for kinds of people, and for each relation heard alone."

    def controls(self) -> list[Choice | None]:
        self.by = Choice("Show", self.invalidate, [_BY_GENDER, _BY_GENERATION, _CORRELATIONS])
        return [self.by, None]

    def refresh(self) -> None:
        if self.by.chosen == _CORRELATIONS:
            members, self._matrix = people.people_correlations(self.network, self.family)
            self._columns = self._names = [member.word for member in members]
            within, between = people.generation_contrast(members, self._matrix)
            self._title = f"Within a generation r = {within:.2f}; between generations {between:.2f}"
            return
        means = people.mean_vectors(self.network, self.family, self.by.chosen.key)
        self._means = list(means)
        rows = means | people.operator_vectors(self.network)
        self._names, self._matrix = list(rows), np.array(list(rows.values()))
        self._columns = [f"unit {unit + 1}" for unit in range(self._matrix.shape[1])]
        self._title = f"Hidden units {self.by.currentText()}, with the relations beneath"

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        if self.by.chosen == _CORRELATIONS:
            self._draw_correlations(painter, rect)
        else:
            self._draw_means(painter, rect)

    def _draw_correlations(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        hint = "Eldest first. Columns are in the order of the rows."
        room = cut(painter.heading(rect, self._title, hint), bottom=em * 1.3)
        room = cut(room, right=max(0, room.width() - room.height() - em * 3))
        # All are positive, so the scale spans just what occurs.
        low = np.floor(self._matrix.min() * 10) / 10
        shares = (self._matrix - low) / max(1 - low, 0.1)
        grid = draw_rows(painter, room, self._names, shares, None, self._columns)

        def tip(point: QPointF) -> str:
            row, column = cell_at(grid, shares.shape, point)
            return f"{self._names[row]}, {self._names[column]}: r = {self._matrix[row, column]:.2f}"

        painter.spot(grid, tip)
        painter.legend(rect.left(), rect.bottom() - em, "correlation", span=(low, 1))

    def _draw_means(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        hint = "The mark is the unit that differs most between the bold rows."
        room = cut(painter.heading(rect, self._title, hint), top=em * 0.7, bottom=em * 1.3)
        grid = draw_rows(painter, room, self._names, self._matrix, None, self._columns, self._means)
        unit = int(self._matrix[: len(self._means)].std(axis=0).argmax())
        x = grid.left() + (unit + 0.5) * grid.width() / len(self._columns)
        painter.text(QRectF(x - em, grid.top() - em, 2 * em, em), "▼", CENTRE, painter.theme.colour(1))
        painter.legend(rect.left(), rect.bottom() - em, "activation")

    def data(self) -> Table:
        return [["", *self._columns], *named_rows(self._names, self._matrix)]


class SynonymsView(AllenView):
    key, title, trait = "synonyms", "Synonyms", "synonyms"
    tip = "The correlation between two words that mean the same, beside its controls."

    def refresh(self) -> None:
        self._readings = synonym_readings(self.network, self.family)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        pair = " and ".join(f'"{word}"' for word in next(iter(self.family.synonyms.items())))
        hint = 'The paper gives r = 0.56 trained and 0.15 untrained, for "the hidden units". Two readings of that:'
        room = painter.heading(rect, f"Correlation between {pair}", hint)
        for at, name in enumerate(("The words' outgoing weights", "The hidden vector of each word, heard alone")):
            if self._readings:
                entries = [(case.replace("_", " "), reading[at]) for case, reading in self._readings.items()]
                painter.bars(painter.heading(room, name), entries, 1, painter.theme.accent)
                room = cut(room, top=painter.em * 6)

    def data(self) -> Table:
        rows = [[case, *readings] for case, readings in self._readings.items()]
        return [["case", "outgoing weights", "hidden vectors"], *rows]
