"""Allen's tables and figures, measured on this network. The paper's own numbers are named as such."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.analysis import probes
from raamsim.analysis.geometry import Array
from raamsim.data.text import excerpt
from raamsim.gui.drawing.fitting import filling
from raamsim.gui.drawing.frame import draw_headline, draw_legend
from raamsim.gui.drawing.marks import draw_bar, verdict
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
from raamsim.gui.kinds.allen.base import AllenView
from raamsim.gui.panels.panel import Table, named_rows
from raamsim.gui.widgets.controls import Choice, Option
from raamsim.models.allen import measurements
from raamsim.models.allen.family import Member
from raamsim.models.allen.measurements import synonym_readings

_PAPER_TARGET = "mA2", "husbandof", "fA2"
_PAPER_RANKS = (192, 460), (161, 539), (732, 1066), (592, 358)  # Trained, and scrambled.
_PAPER_LATCHING = "The paper, for kinship: 37 units, and 79 of 6,320 others."
_PAPER_SYNONYMS = 'The paper: 0.56 trained and 0.15 untrained, for "the hidden units".'
_LEAST_GAP = 0.01  # A smaller difference doesn't show in two decimals.
_BY_GENDER = Option("gender", "by gender")
_BY_GENERATION = Option("generation", "by generation")
_CORRELATIONS = Option("correlations", "correlations between people")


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
    pitch = min(rect.height() / len(names), painter.em * 3)
    size = round(min(1.3, pitch / painter.em * 1.1), 2)
    every = int(painter.em * painter.legible(size) / 1.15 // pitch) + 1  # Where not all of the names have room.
    margin = min(max(painter.width(name, size, True) for name in names) + 10 * painter.pixel, rect.width() / 3)
    grid = cut(band(rect, 0, pitch * len(names)), margin)
    for at, name in list(enumerate(names))[::every]:
        painter.quote(
            QRectF(rect.left(), grid.top() + at * pitch, margin - 5 * painter.pixel, pitch),
            name,
            RIGHT,
            "",
            size,
            name in bold,
        )
    painter.cells(grid, matrix, limit)

    def tip(point: QPointF) -> str:
        row, column = cell_at(grid, matrix.shape, point)
        return f"{names[row]}, {columns[column]}: {matrix[row, column]:.2f}"

    painter.spot(grid, tip)
    return grid


class LatchingView(AllenView):
    key, title = "latching", "Latching"
    tab = "Allen"
    tip = "A large weight from a state unit to its own hidden unit holds that unit on."

    def refresh(self) -> None:
        self._latching = measurements.latching(self.network)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        diagonal, (held, units), (large, others) = self._latching
        em, level = painter.em, measurements.LATCHING_WEIGHT
        headline = f"{held} of {units} units feed themselves strongly, which can hold them on (latching)"
        note = f"That is a weight above {level}, as are {large:,} of the {others:,} other weights."
        room = draw_headline(painter, rect, headline, note)
        matrix = self.network.weights.matrix(self.network.state_layer)
        limit = 2 * level
        room = draw_legend(painter, room, "weight", limit, remark=_PAPER_LATCHING)
        side = min(room.height() - em * 1.1, room.width() * 0.5)
        square = QRectF(room.left() + em, room.top(), side, side)
        painter.cells(square, matrix, limit)
        painter.box(square, outline=painter.theme.rule)
        painter.upright(QRectF(room.left(), square.top(), em, side), "to hidden unit")
        painter.note(band(square, side, em), "from state unit", CENTRE)
        chart = QRectF(square.right() + em, square.top(), room.right() - square.right() - em * 2, side)
        pitch, scale = side / len(diagonal), chart.width() / 2 / max(round_limit(diagonal), limit)
        for unit, weight in enumerate(diagonal.tolist()):
            bar = QRectF(chart.center().x(), chart.top() + unit * pitch, weight * scale, pitch * 0.85).normalized()
            painter.box(bar, painter.theme.weight[2] if weight > level else painter.theme.muted)
        x = chart.center().x() + level * scale
        painter.lines([QLineF(x, chart.top(), x, chart.bottom())], painter.theme.ink)
        painter.note(QRectF(x - em * 2, chart.bottom(), em * 4, em), str(level), CENTRE)
        line = cut(band(chart, side, em), right=chart.right() - x + em * 1.5)
        painter.note(line, "each unit to itself" if line.width() > em * 7.5 else "to itself", RIGHT)

        def tip(point: QPointF) -> str:
            unit, _ = cell_at(chart, (len(diagonal), 1), point)
            return f"unit {unit + 1}: {diagonal[unit]:.2f}"

        painter.spot(chart, tip)

    def data(self) -> Table:
        return [["unit", "self-connection"], *enumerate(self._latching.diagonal.tolist(), 1)]


class RanksView(AllenView):
    key, title, trait = "ranks", "Same meaning", "family"
    tip = "Are statements that mean the same represented alike? Allen's Tables 3 and 4."
    period = 0.25

    def refresh(self) -> None:
        self._trained = measurements.ranking(self.network, self.family)
        self._control = measurements.ranking(probes.scrambled(self.network), self.family)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        target, ranked = excerpt(" ".join(self._trained.target)), self._trained.ranked
        same = sum(is_same for _, _, is_same in ranked)
        headline = f"{same} of the {len(ranked)} statements most like {target} mean the same"
        note = "True statements are ranked by how alike their hidden patterns are. Rank 1 is the most alike."
        room = draw_headline(painter, rect, headline, note)
        down = max(len(ranked), 10) * 1.2 + 1.4
        if painter.is_half_slide(room):
            self._draw_nearest(filling(painter, room, 18, down, 1.4), room)
            return
        painter = filling(painter, room, 38.5 if painter.is_slide else 44, down, 1.4)
        self._draw_nearest(painter, cut(room, right=room.width() * 0.56))
        x = room.left() + room.width() * 0.46
        painter.lines([QLineF(x, room.top(), x, room.bottom())], painter.theme.rule)
        self._draw_ranks(painter, cut(room, room.width() * 0.48))

    def data(self) -> Table:
        yield ["Variations of", "mean rank", "scrambled", "paper: both"]
        for words, ours, paper in self._ranks():
            yield [words, *ours, "{:,} / {:,}".format(*paper) if paper else ""]
        yield from ([], ["most alike", "r", "same meaning"])
        yield from ([" ".join(words), r, same] for words, r, same in self._trained.ranked)

    def _draw_nearest(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        pitch = min(rect.height() / (len(self._trained.ranked) + 1), em * 2.6)
        painter.text(band(rect, 0, em), "Most alike first (✓ means the same)", colour=painter.theme.muted)
        for at, (words, r, is_same) in enumerate(self._trained.ranked, 1):
            line = band(rect, at * pitch, em)
            sign, colour = verdict(painter.theme, is_same)
            painter.text(line, sign, colour=colour, bold=True)
            painter.quote(cut(line, em * 1.1), " ".join(words))
            painter.spot(line, lambda _, r=r: f"r = {r:.4f}")  # type: ignore[misc]

    def _draw_ranks(self, painter: FigurePainter, rect: QRectF) -> None:
        em, muted = painter.em, painter.theme.muted
        pitch = min(rect.height() / 11, em * 2.6)
        painter.text(band(rect, 0, em), "Mean rank of each wording's variations", colour=muted)
        ranks = self._ranks()
        ours = [(words, numbers) for words, numbers, _ in ranks]
        papers = [(words, paper) for words, _, paper in ranks if paper]
        for top, title, rows, ink in ((1, "this run", ours, ""), (6, "the paper", papers, muted)):
            lines = [(title, "trained", "scrambled"), *((words, f"{a:,}", f"{b:,}") for words, (a, b) in rows)]
            for at, (name, trained, scrambled) in enumerate(lines if rows else []):
                line = band(rect, (top + at) * pitch, em)
                painter.quote(cut(line, right=em * 9.5), name, LEFT, ink, bold=not at)
                painter.text(cut(line, right=em * 5.7), trained, RIGHT, ink, bold=not at)
                painter.text(line, scrambled, RIGHT, ink, bold=not at)

    def _ranks(self) -> list[tuple[str, tuple[int, int], tuple[int, int] | None]]:
        """Each wording, with our two mean ranks and the paper's."""
        ranks = self._trained.mean_ranks
        is_comparable = self._trained.target == _PAPER_TARGET and len(ranks) == len(_PAPER_RANKS)
        published = _PAPER_RANKS if is_comparable else [None] * len(ranks)
        return [
            (" ".join(words), (round(rank), round(self._control.mean_ranks[words])), paper)
            for (words, rank), paper in zip(ranks.items(), published, strict=True)
        ]


class PeopleView(AllenView):
    key, title, trait = "people", "Gender and age", "family"
    tip = "Mean hidden activity for kinds of people, and for each relation heard alone. Allen's Figure 4."

    def controls(self) -> list[Choice | None]:
        self.by = Choice("Show", self.invalidate, [_BY_GENDER, _BY_GENERATION, _CORRELATIONS])
        return [self.by, None]

    def refresh(self) -> None:
        if self.by.chosen == _CORRELATIONS:
            members, self._matrix = measurements.people_correlations(self.network, self.family)
            self._columns = self._names = [member.word for member in members]
            self._title = _generations_headline(members, self._matrix)
            return
        means = measurements.mean_vectors(self.network, self.family, self.by.chosen.key)
        self._means = list(means)
        rows = means | measurements.relation_vectors(self.network)
        self._names, self._matrix = list(rows), np.array(list(rows.values()))
        self._columns = [f"unit {unit + 1}" for unit in range(self._matrix.shape[1])]
        self._unit, self._title = self._most_telling_unit(self.by.chosen.key)

    def _most_telling_unit(self, tag: str) -> tuple[int | None, str]:
        """Return the unit whose mean differs most between genders, or between generations, and a headline on it.

        The picture has a row for each family too, but the families are pooled here, or one that codes family might win.
        """
        heard = measurements.labelled_people(self.network, self.family)
        vectors, values = self.network.encode(heard.column, heard.structures), heard.tags[tag]
        names = sorted(set(values.tolist()))
        means = np.array([vectors[values == name].mean(axis=0) for name in names])
        gaps = np.ptp(means, axis=0)
        if gaps.max() < _LEAST_GAP:
            return None, f"No hidden unit varies by {tag}"
        unit, prefix = int(gaps.argmax()), "generation " if tag == _BY_GENERATION.key else ""
        most, least = (f"{means[at, unit]:.2f} for {prefix}{names[at]}" for at in np.argsort(means[:, unit])[[-1, 0]])
        return unit, f"Hidden unit {unit + 1} varies most by {tag}: {most}, {least}"

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        if self.by.chosen == _CORRELATIONS:
            self._draw_correlations(painter, rect)
        else:
            self._draw_means(painter, rect)

    def _draw_correlations(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        hint = "The correlation of two people's hidden patterns. Eldest first, both down and across."
        # All are positive, so the scale spans just what occurs.
        low = np.floor(self._matrix.min() * 10) / 10
        room = draw_legend(painter, draw_headline(painter, rect, self._title, hint), "correlation", span=(low, 1))
        spare = max(0, room.width() - room.height() - em * 3)
        room = cut(room, spare / 2, 0, spare / 2)
        shares = (self._matrix - low) / max(1 - low, 0.1)
        grid = draw_rows(painter, room, self._names, shares, None, self._columns)

        def tip(point: QPointF) -> str:
            row, column = cell_at(grid, shares.shape, point)
            return f"{self._names[row]}, {self._names[column]}: r = {self._matrix[row, column]:.2f}"

        painter.spot(grid, tip)

    def _draw_means(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        hint = "A column for each hidden unit. Bold rows are means over people; the rest are relations heard alone."
        room = cut(draw_legend(painter, draw_headline(painter, rect, self._title, hint), "activation"), top=em * 0.7)
        grid = draw_rows(painter, room, self._names, self._matrix, None, self._columns, self._means)
        if self._unit is None:
            return
        width = grid.width() / len(self._columns)
        column, colour = (
            QRectF(grid.left() + self._unit * width, grid.top(), width, grid.height()),
            painter.theme.colour(1),
        )
        painter.box(column.adjusted(-1, -1, 1, 1), outline=colour, width=2 * painter.pixel)
        painter.text(QRectF(column.center().x() - em, grid.top() - em, 2 * em, em), "▼", CENTRE, colour)

    def data(self) -> Table:
        return [["", *self._columns], *named_rows(self._names, self._matrix)]


def _generations_headline(members: list[Member], correlations: np.ndarray) -> str:
    generations = [member.generation for member in members]
    if len(set(generations)) in (1, len(generations)):  # There are no pairs between generations, or none within one.
        return "How alike every two people's patterns are"
    within, between = measurements.generation_contrast(members, correlations)
    return f"People's likeness is {within:.2f} within a generation, and {between:.2f} between generations"


class SynonymsView(AllenView):
    key, title, trait = "synonyms", "Synonyms", "synonyms"
    tip = "The correlation between two words that mean the same, beside its controls."

    def refresh(self) -> None:
        self._readings = synonym_readings(self.network, self.family)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        pair = " and ".join(map(excerpt, next(iter(self.family.synonyms.items()))))
        if not self._readings:
            draw_headline(painter, rect, f"No question uses {pair}")
            return
        now, before = self._readings["trained"].weights, self._readings["untrained"].weights
        headline = f"{pair} mean the same: their likeness has gone from {before:.2f} to {now:.2f}"
        note = "Likeness is the correlation, here of their weights. Other question words are the control."
        room = cut(draw_headline(painter, rect, headline.replace(" -", " −"), note), bottom=painter.em * 1.3)
        if painter.width(_PAPER_SYNONYMS, SMALL) < rect.width():
            painter.note(band(rect, -painter.em, painter.em), _PAPER_SYNONYMS)
        painter = filling(painter, room, 30, 11, 1.4)
        em, theme, pitch = painter.em, painter.theme, room.height() / 8.5
        for at, name in enumerate(("The weights from each word", "The hidden pattern of each word, heard alone")):
            painter.text(band(room, at * 4.5 * pitch, pitch), name, bold=True)
            for number, (case, reading) in enumerate(self._readings.items(), 1):
                line = band(room, (at * 4.5 + number) * pitch, pitch)
                painter.text(line, "this run" if case == "trained" else case.replace("_", " "))
                track = cut(line, em * 6, pitch * 0.2, em * 3, pitch * 0.2)
                draw_bar(painter, track, reading[at], theme.accent if number == 1 else theme.muted)
                painter.text(line, f"{reading[at]:.2f}".replace("-", "−"), RIGHT)

    def data(self) -> Table:
        rows = [[case, *readings] for case, readings in self._readings.items()]
        return [["case", "outgoing weights", "hidden vectors"], *rows]


_PAPER = "The paper's Table 1 shows two weights a word, such as category −36, 47 and object −27, 37."
# In lines of text. With less room for a row, a category's objects share one.
_LEAST_PITCH = 0.85
_GROUP_GAP = 0.3  # In rows.
_BARS_SHARE = 0.24


class _Row(NamedTuple):
    """A category has no `likeness`: it is what the others are compared with."""

    name: str
    group: int
    weights: Array
    likeness: Array | None


class CategoryWeightsView(AllenView):
    key, title, trait = "category-weights", "Category weights", "taxonomy"
    tip = "Do an object's state weights resemble its category's? Allen's Table 1."

    def refresh(self) -> None:
        self._table = measurements.category_weights(self.network, self.taxonomy)
        self._categories = self._table.categories

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        table, em = self._table, painter.em
        is_object = np.array([word not in self._categories for word in table.words])
        nearest = (table.likeness.argmax(axis=1) == table.groups)[is_object]
        headline = f"{nearest.sum()} of {len(nearest)} objects have weights most like their own category's"
        own, other = table.with_own_category, table.with_other_categories
        note = f"In this run, the mean likeness (correlation) is {own:.2f} to its own, and {other:.2f} to the others."
        if len(self._categories) == 1:
            headline = f"The objects' mean likeness (correlation) to their category is {own:.2f}".replace(" -", " −")
            note = "Only one category has objects, so there is no other to compare it with."
        limit = usual_limit(table.weights)
        room = draw_headline(painter, rect, headline, note.replace("-", "−"))
        room = draw_legend(painter, room, "weight", limit, remark=_PAPER)
        rows, gaps = self._rows(), _GROUP_GAP * (len(self._categories) - 1)
        if room.height() / (len(rows) + gaps + 1.2) < em * painter.legible(_LEAST_PITCH):
            rows = self._mean_rows()
        self._draw_rows(
            filling(painter, room, 37 if painter.is_slide else 42, (len(rows) + gaps + 1.2) * 0.95, 1.4),
            room,
            rows,
            limit,
        )

    def data(self) -> Table:
        table = self._table
        yield ["word", *(f"unit {unit + 1}" for unit in table.units), *(f"r with {name}" for name in self._categories)]
        yield from named_rows(table.words, np.hstack([table.weights, table.likeness]))

    def _rows(self) -> list[_Row]:
        table = self._table
        return [
            _Row(word, group, weights, None if word in self._categories else likeness)
            for word, group, weights, likeness in zip(
                table.words, table.groups.tolist(), table.weights, table.likeness, strict=True
            )
        ]

    def _mean_rows(self) -> list[_Row]:
        table, rows = self._table, []
        for group, name in enumerate(self._categories):
            category, *objects = np.flatnonzero(table.groups == group)
            rows.append(_Row(name, group, table.weights[category], None))
            means = table.weights[objects].mean(axis=0), table.likeness[objects].mean(axis=0)
            rows.append(_Row(f"mean of its {len(objects)}", group, *means))
        return rows

    def _draw_rows(self, painter: FigurePainter, room: QRectF, rows: list[_Row], limit: float) -> None:
        em, theme = painter.em, painter.theme
        names = min(max(painter.width(row.name, 1, True) for row in rows) + em * 0.5, room.width() / 4)
        is_narrow = painter.is_half_slide(room)
        like = "like" if is_narrow else "most like"
        verdicts = min(max(painter.width(f"✗ {like} {name}") for name in self._categories), room.width() / 4)
        cells = cut(room, names, right=room.width() * _BARS_SHARE + verdicts + em * 1.4)
        bars = cut(room, cells.right() - room.left() + em * 0.7, right=verdicts + em * 0.7)
        painter.text(
            band(cells, 0, em), "its weights" if is_narrow else "the weights from each word", LEFT, theme.muted
        )
        painter.text(band(cut(room, bars.left() - room.left()), 0, em), "likeness to its category", LEFT, theme.muted)
        pitch = (room.height() - em * 1.2) / (len(rows) + _GROUP_GAP * (len(self._categories) - 1))
        for number, row in enumerate(rows):
            top = em * 1.2 + (number + _GROUP_GAP * row.group) * pitch
            line, strip = band(room, top, pitch), band(cells, top, pitch - 1)
            name = cut(line, right=line.width() - names + em * 0.3)
            painter.quote(name, row.name, RIGHT, bold=row.likeness is None)
            painter.cells(strip, row.weights, limit)
            painter.spot(strip, partial(self._weight_tip, row, strip))
            if row.likeness is None:
                painter.box(strip, outline=theme.ink, width=1.4 * painter.pixel)
                continue
            own, nearest = row.likeness[row.group], int(row.likeness.argmax())
            track = cut(band(bars, top + pitch * 0.12, pitch * 0.76), right=em * 2.9)
            draw_bar(painter, track, own, theme.accent)
            painter.text(band(bars, top, pitch), f"{own:.2f}".replace("-", "−"), RIGHT)
            sign, colour = verdict(theme, nearest == row.group)
            painter.quote(
                cut(line, line.width() - verdicts - 1), f"{sign} {like} {self._categories[nearest]}", LEFT, colour
            )
            painter.spot(cut(line, bars.left() - line.left()), partial(self._likeness_tip, row.likeness))

    def _weight_tip(self, row: _Row, strip: QRectF, point: QPointF) -> str:
        _, at = cell_at(strip, (1, len(row.weights)), point)
        return f"{row.name}, to hidden unit {self._table.units[at] + 1}: {row.weights[at]:.2f}"

    def _likeness_tip(self, likeness: Array, _: QPointF) -> str:
        return "\n".join(f"with {name}: r = {r:.2f}" for name, r in zip(self._categories, likeness, strict=True))
