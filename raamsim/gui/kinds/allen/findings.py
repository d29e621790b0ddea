"""Views that repeat Allen's tables and figures on this network. The paper's own numbers are named as the paper's."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from raamsim.analysis import probes
from raamsim.analysis.geometry import Array
from raamsim.data.text import excerpt
from raamsim.gui.drawing.chart import Chart
from raamsim.gui.drawing.fitting import filling
from raamsim.gui.drawing.frame import ColourScale, Entry, Frame
from raamsim.gui.drawing.marks import draw_bar, verdict
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, FigurePainter, band, cell_at, cut, round_limit, usual_limit
from raamsim.gui.drawing.theme import theme
from raamsim.gui.kinds.allen.base import AllenView
from raamsim.gui.panels.panel import Table, named_rows
from raamsim.gui.widgets.controls import Choice, Option
from raamsim.models.allen import measurements
from raamsim.models.allen.family import Member
from raamsim.models.allen.measurements import LATCHING_WEIGHT

_PAPER_TARGET = "mA2", "husbandof", "fA2"
_PAPER_RANKS = (192, 460), (161, 539), (732, 1066), (592, 358)  # Trained, and scrambled.
_PAPER_SYNONYMS = "The paper reports 0.56 after training, and 0.15 before it."
_BY_GENDER = Option("gender", "by gender")
_BY_GENERATION = Option("generation", "by generation")
_CORRELATIONS = Option("correlations", "correlations between people")
_LEAST_GAP = 0.01  # A smaller difference doesn't show in two decimals.
_LEAST_PITCH = 0.85  # In lines of text. With less room for each row, a category's objects share one row.
_GROUP_GAP = 0.3  # In rows.
_BARS_SHARE = 0.24


class FindingView(AllenView):
    """A view of one of Allen's findings."""

    caveat = "Allen found this with the paper's training method. The modern method can give another result."


def _number(value: float) -> str:
    """Write a correlation with two decimals and a real minus sign."""
    return f"{value:.2f}".replace("-", "−")


class LatchingView(FindingView):
    """Shows each hidden unit's weight to itself."""

    key, title = "latching", "Latching"
    tab = "Network"
    tip = "How does it remember the first word until the end?"

    def refresh(self) -> None:
        self._latching = measurements.latching(self.network)

    def frame(self) -> Frame:
        _, (held, units), (large, others) = self._latching
        note = (
            "Each bar is a unit's weight to itself. "
            f"Above {LATCHING_WEIGHT}, the unit stays on after its word has gone."
        )
        rest = f"Of the {others:,} weights between different units, {large:,} are as large."
        return Frame(f"{held} of {units} units can keep themselves active, and so remember a word", f"{note} {rest}")

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, weights = painter.em, np.sort(self._latching.diagonal)[::-1]
        top = max(round_limit(weights), 2 * LATCHING_WEIGHT)
        chart = Chart(painter, cut(rect, em * 2, em, 0, em * 1.3), top)
        chart.draw_levels([0, LATCHING_WEIGHT, top])
        for slot, weight in zip(chart.slots(len(weights)), weights.tolist(), strict=True):
            colour = painter.theme.accent if weight > LATCHING_WEIGHT else painter.theme.muted
            chart.draw_bar(cut(slot, right=slot.width() * 0.15), weight, colour)
        painter.note(band(rect, -em, em), "the hidden units, from the largest weight to the smallest", CENTRE)

    def data(self) -> Table:
        return [["unit", "self-connection"], *enumerate(self._latching.diagonal.tolist(), 1)]


class RanksView(FindingView):
    """Shows how near to one fact's pattern its other wordings come, beside a control."""

    key, title, trait = "ranks", "Same meaning", "family"
    tip = "Do statements that mean the same get similar patterns? (Allen's Tables 3 and 4)"
    period = 0.25

    def refresh(self) -> None:
        self._trained = measurements.ranking(self.network, self.family)
        self._control = measurements.ranking(probes.scrambled(self.network), self.family)

    def frame(self) -> Frame:
        ranks = self._ranks()
        nearer = sum(trained < scrambled for _, (trained, scrambled), _ in ranks)
        note = (
            f"Many statements mean the same as “{self.with_names(' '.join(self._trained.target))}”. "
            "They change the word order, or name a person by a relative. "
            f"We rank all {self._trained.statement_count:,} true statements by how near their patterns are to it. "
            "Rank 1 is the nearest. A longer bar means a better rank, and 50% is chance."
        )
        key = [Entry("■", theme().accent, "this network"), Entry("■", theme().muted, "with scrambled weights")]
        headline = "Statements with the same meaning have similar patterns"
        if nearer < len(ranks):
            headline = f"For {nearer} of {len(ranks)} ways to say it, the same meaning gives more similar patterns"
        return Frame(headline, note, key=key)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, ranks = painter.em, self._ranks()
        pitch = min(rect.height() / len(ranks), em * 5)
        for at, (words, ours, paper) in enumerate(ranks):
            painter.quote(band(rect, at * pitch, pitch * 0.3), f"Statements like “{self.with_names(words)}”", bold=True)
            for number, colour in enumerate((painter.theme.accent, painter.theme.muted)):
                line = band(rect, (at + 0.3 + number * 0.3) * pitch, pitch * 0.27)
                share = 1 - ours[number] / self._trained.statement_count
                draw_bar(painter, cut(line, right=rect.width() * 0.5), share, colour)
                published = f" (rank in the paper: {paper[number]:,})" if paper else ""
                painter.note(cut(line, rect.width() * 0.52), f"{share:.0%}, or rank {ours[number]:,}{published}")

    def data(self) -> Table:
        yield ["Variations of", "mean rank", "scrambled", "paper: both"]
        for words, ours, paper in self._ranks():
            yield [words, *ours, "{:,} / {:,}".format(*paper) if paper else ""]
        yield from ([], ["most alike", "r", "same meaning"])
        yield from ([" ".join(words), r, same] for words, r, same in self._trained.ranked)

    def _ranks(self) -> list[tuple[str, tuple[int, int], tuple[int, int] | None]]:
        """List each wording with its mean ranks, trained and scrambled: first in this run, and then in the paper."""
        ranks = self._trained.mean_ranks
        is_comparable = self._trained.target == _PAPER_TARGET and len(ranks) == len(_PAPER_RANKS)
        published = _PAPER_RANKS if is_comparable else [None] * len(ranks)
        return [
            (" ".join(words), (round(rank), round(self._control.mean_ranks[words])), paper)
            for (words, rank), paper in zip(ranks.items(), published, strict=True)
        ]


class PeopleView(FindingView):
    """Shows, as a heat map, the mean patterns of groups of people, or the correlations between people."""

    key, title, trait = "people", "Gender and age", "family"
    tip = "Is there a unit for gender, or for age? (Allen's Figure 4)"

    def controls(self) -> list[Choice | None]:
        self.by = Choice("Show", self.invalidate, [_BY_GENDER, _BY_GENERATION, _CORRELATIONS])
        return [self.by, None]

    def refresh(self) -> None:
        self._unit: int | None = None
        self._bold: list[str] = []
        if self.by.chosen == _CORRELATIONS:
            members, self._matrix = measurements.people_correlations(self.network, self.family)
            self._columns = self._names = [member.word for member in members]
            self._low = float(np.floor(self._matrix.min() * 10) / 10)  # The scale spans only what occurs.
            note = "The correlation of two people's hidden patterns. The oldest people come first."
            key = [ColourScale("correlation", span=(self._low, 1))]
            self._frame = Frame(_generations_headline(members, self._matrix), note, key=key)
            return
        means = measurements.mean_vectors(self.network, self.family, self.by.chosen.key)
        rows = means | measurements.relation_vectors(self.network)
        self._bold, self._names, self._matrix, self._low = list(means), list(rows), np.array(list(rows.values())), 0
        self._columns = [f"unit {unit + 1}" for unit in range(self._matrix.shape[1])]
        self._unit, headline = self._most_telling_unit(self.by.chosen.key)
        note = (
            "Each column is a hidden unit. A bold row is the average for a group of people. "
            "The other rows are single words."
        )
        self._frame = Frame(headline, note, key=[ColourScale("activation")])

    def frame(self) -> Frame:
        return self._frame

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, margin = painter.em, max(0, rect.width() - rect.height() - painter.em * 3) / 2
        room = cut(rect, margin, 0, margin) if self._columns == self._names else cut(rect, top=em * 0.7)
        grid = self._draw_names(painter, room)
        painter.cells(grid, (self._matrix - self._low) / max(1 - self._low, 0.1))
        painter.spot(grid, partial(self._tip, grid))
        if self._unit is not None:
            width, colour = grid.width() / len(self._columns), painter.theme.colour(1)
            column = QRectF(grid.left() + self._unit * width, grid.top(), width, grid.height())
            painter.box(column.adjusted(-1, -1, 1, 1), outline=colour, width=2 * painter.pixel)
            painter.text(QRectF(column.center().x() - em, grid.top() - em, 2 * em, em), "▼", CENTRE, colour)

    def data(self) -> Table:
        return [["", *self._columns], *named_rows(self._names, self._matrix)]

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

    def _draw_names(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Write the rows' names down the left, as many as have room, and return the place of the heat map."""
        names = self._names
        pitch = min(rect.height() / len(names), painter.em * 3)
        size = round(min(1.3, pitch / painter.em * 1.1), 2)
        every = int(painter.em * painter.legible(size) / 1.15 // pitch) + 1
        margin = min(max(painter.width(name, size, True) for name in names) + 10 * painter.pixel, rect.width() / 3)
        for at in range(0, len(names), every):
            line = QRectF(rect.left(), rect.top() + at * pitch, margin - 5 * painter.pixel, pitch)
            painter.quote(line, names[at], RIGHT, size=size, bold=names[at] in self._bold)
        return cut(band(rect, 0, pitch * len(names)), margin)

    def _tip(self, grid: QRectF, point: QPointF) -> str:
        row, column = cell_at(grid, self._matrix.shape, point)
        return f"{self._names[row]}, {self._columns[column]}: {self._matrix[row, column]:.2f}"


def _generations_headline(members: list[Member], correlations: np.ndarray) -> str:
    generations = [member.generation for member in members]
    if len(set(generations)) in (1, len(generations)):  # There are no pairs between generations, or none within one.
        return "How alike every two people's patterns are"
    within, between = measurements.generation_contrast(members, correlations)
    return f"People's similarity is {within:.2f} within a generation, and {between:.2f} between generations"


class SynonymsView(FindingView):
    """Shows a bar for the correlation between two synonyms, and one for each control."""

    key, title, trait = "synonyms", "Synonyms", "synonyms"
    tip = "Does it treat two words with one meaning in the same way?"

    def refresh(self) -> None:
        self._readings = measurements.synonym_readings(self.network, self.family)

    def frame(self) -> Frame:
        pair = " and ".join(map(excerpt, next(iter(self.family.synonyms.items()))))
        if not self._readings:
            return Frame(empty=f"No question uses {pair}.")
        now, before = (_number(self._readings[case].weights) for case in ("trained", "untrained"))
        note = "Each bar is the correlation of the weights from two words. 1 means that they are the same."
        return Frame(
            f"{pair} mean the same: training moved their similarity from {before} to {now}", f"{note} {_PAPER_SYNONYMS}"
        )

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        painter = filling(painter, rect, 30, 11, 1.4)
        em, colours, pitch = painter.em, painter.theme, min(rect.height() / 3, painter.em * 3.5)
        for number, (case, reading) in enumerate(self._readings.items()):
            line = band(rect, number * pitch, pitch)
            painter.text(line, "this run" if case == "trained" else case.replace("_", " "))
            track = cut(line, em * 6, pitch * 0.2, em * 3, pitch * 0.2)
            draw_bar(painter, track, reading.weights, colours.muted if number else colours.accent)
            painter.text(line, _number(reading.weights), RIGHT)

    def data(self) -> Table:
        rows = [[case, *readings] for case, readings in self._readings.items()]
        return [["case", "outgoing weights", "hidden vectors"], *rows]


class _WordWeights(NamedTuple):
    """One row of the picture. A category has no `likeness`, because it is what the others are compared with."""

    name: str
    group: int
    weights: Array
    likeness: Array | None


class CategoryWeightsView(FindingView):
    """Shows the weights from each category and its objects, and how like its category's each object's are."""

    key, title, trait = "category-weights", "Category weights", "taxonomy"
    tip = "Does it treat “robin” like “bird”? (Allen's Table 1)"

    def refresh(self) -> None:
        self._table = measurements.category_weights(self.network, self.taxonomy)
        self._categories, self._limit = self._table.categories, usual_limit(self._table.weights)

    def frame(self) -> Frame:
        table = self._table
        is_object = np.array([word not in self._categories for word in table.words])
        nearest = (table.likeness.argmax(axis=1) == table.groups)[is_object]
        own, other = _number(table.with_own_category), _number(table.with_other_categories)
        headline = f"{nearest.sum()} of {len(nearest)} objects have weights most like their own category's"
        note = (
            f"On average, the similarity (correlation) is {own} to an object's own category, and {other} to the others."
        )
        if len(self._categories) == 1:
            headline = f"The objects' mean similarity to their category is {own}"
            note = "Only one category has objects, so there is no other to compare it with."
        return Frame(headline, note, key=[ColourScale("weight", self._limit)])

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        gaps, is_narrow = _GROUP_GAP * (len(self._categories) - 1), painter.is_narrow(rect)
        least_height = (len(self._table.words) + gaps + 1.2) * painter.em * painter.legible(_LEAST_PITCH)
        rows = self._rows(are_averaged=rect.height() < least_height)
        painter = filling(painter, rect, 39, (len(rows) + gaps + 1.2) * 0.95, 1.4)
        em, colours, like = painter.em, painter.theme, "like" if is_narrow else "most like"
        names = min(max(painter.width(row.name, 1, True) for row in rows) + em * 0.5, rect.width() / 4)
        verdicts = min(max(painter.width(f"✗ {like} {name}") for name in self._categories), rect.width() / 4)
        cells = cut(rect, names, right=rect.width() * _BARS_SHARE + verdicts + em * 1.4)
        results = cut(rect, cells.right() - rect.left() + em * 0.7)
        heading = "its weights" if is_narrow else "the weights from each word"
        painter.text(band(cells, 0, em), heading, LEFT, colours.muted)
        painter.text(band(results, 0, em), "similarity to its category", LEFT, colours.muted)
        pitch = (rect.height() - em * 1.2) / (len(rows) + gaps)
        for number, row in enumerate(rows):
            top = em * 1.2 + (number + _GROUP_GAP * row.group) * pitch
            name = cut(band(rect, top, pitch), right=rect.width() - names + em * 0.3)
            painter.quote(name, row.name, RIGHT, bold=row.likeness is None)
            strip, line = band(cells, top, pitch - 1), band(results, top, pitch)
            painter.cells(strip, row.weights, self._limit)
            painter.spot(strip, partial(self._weight_tip, row, strip))
            if row.likeness is None:
                painter.box(strip, outline=colours.ink, width=1.4 * painter.pixel)
                continue
            own, nearest = row.likeness[row.group], int(row.likeness.argmax())
            bar = cut(line, right=verdicts + em * 0.7)
            draw_bar(painter, cut(bar, 0, pitch * 0.12, em * 2.9, pitch * 0.12), own, colours.accent)
            painter.text(bar, _number(own), RIGHT)
            sign, colour = verdict(colours, nearest == row.group)
            text = f"{sign} {like} {self._categories[nearest]}"
            painter.quote(cut(line, line.width() - verdicts - 1), text, LEFT, colour)
            painter.spot(line, partial(self._likeness_tip, row.likeness))

    def data(self) -> Table:
        table = self._table
        yield ["word", *(f"unit {unit + 1}" for unit in table.units), *(f"r with {name}" for name in self._categories)]
        yield from named_rows(table.words, np.hstack([table.weights, table.likeness]))

    def _rows(self, are_averaged: bool) -> list[_WordWeights]:
        """List each category, followed by its objects or else by their mean."""
        table, rows = self._table, []
        for group, name in enumerate(self._categories):
            category, *objects = np.flatnonzero(table.groups == group)
            rows.append(_WordWeights(name, group, table.weights[category], None))
            shown = {table.words[at]: [at] for at in objects}
            for label, some in ({f"mean of its {len(objects)}": objects} if are_averaged else shown).items():
                means = table.weights[some].mean(axis=0), table.likeness[some].mean(axis=0)
                rows.append(_WordWeights(label, group, *means))
        return rows

    def _weight_tip(self, row: _WordWeights, strip: QRectF, point: QPointF) -> str:
        _, at = cell_at(strip, (1, len(row.weights)), point)
        return f"{row.name}, to hidden unit {self._table.units[at] + 1}: {row.weights[at]:.2f}"

    def _likeness_tip(self, likeness: Array, _: QPointF) -> str:
        return "\n".join(f"with {name}: r = {r:.2f}" for name, r in zip(self._categories, likeness, strict=True))


FINDINGS = CategoryWeightsView, SynonymsView, PeopleView, RanksView, LatchingView
