"""Views that repeat Allen's tables and figures on this network. The paper's own numbers are named as the paper's."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF

from raamsim.analysis import probes
from raamsim.analysis.geometry import Array
from raamsim.data.text import excerpt
from raamsim.gui.drawing.chart import Chart
from raamsim.gui.drawing.frame import ColourScale, Frame, Verdict, judged
from raamsim.gui.drawing.marks import Bar, draw_bars
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, FigurePainter, band, cut, round_limit, usual_limit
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


class FindingView(AllenView):
    """A view of one of Allen's findings."""

    caveat = "Allen found this with the paper's training method. The modern method can give another result."


def _number(value: float) -> str:
    """Write a correlation with two decimals and a real minus sign."""
    return f"{value:.2f}".replace("-", "−")


class HeatMapView(FindingView):
    """A finding that is a matrix with named rows. The rows that stand for groups have their names in bold."""

    _matrix: Array
    _rows: list[str]
    _columns: list[str]
    _bold: list[str]

    def _draw_names(self, painter: FigurePainter, rect: QRectF, remarks: Mapping[str, Verdict]) -> QRectF:
        """Write as many names, and any remarks on their rows, as have room. Return the place of the cells between."""
        pitch, gap = min(rect.height() / len(self._rows), painter.em * 3), painter.em * 0.4
        size = round(min(1.3, pitch / painter.em * 1.1), 2)
        left = min(max(painter.width(name, size, True) for name in self._rows) + 2 * gap, rect.width() / 4)
        right = max((painter.width(remark.text, size) + 2 * gap for remark in remarks.values()), default=0)
        grid = cut(band(rect, 0, pitch * len(self._rows)), left, right=min(right, rect.width() * 0.45))
        for at in range(0, len(self._rows), int(painter.em * painter.legible(size) / 1.15 // pitch) + 1):
            name, line = self._rows[at], band(rect, at * pitch, pitch)
            painter.quote(cut(line, right=rect.width() - left + gap), name, RIGHT, size=size, bold=name in self._bold)
            if remark := remarks.get(name):
                painter.quote(cut(line, left + grid.width() + gap), remark.text, LEFT, remark.colour, size)
        painter.cell_tips(grid, self._matrix.shape, self._tip)
        return grid

    def _tip(self, row: int, column: int) -> str:
        return f"{self._rows[row]}, {self._columns[column]}: {self._matrix[row, column]:.2f}"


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
        colours = [painter.theme.accent if weight > LATCHING_WEIGHT else painter.theme.muted for weight in weights]
        chart.draw_bars(weights.tolist(), colours, gap=0.15)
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
        headline = "Statements with the same meaning have similar patterns"
        if nearer < len(ranks):
            headline = f"For {nearer} of {len(ranks)} ways to say it, the same meaning gives more similar patterns"
        return Frame(headline, note)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        bars = []
        for words, ours, paper in self._ranks():
            for at, name in enumerate((f"like “{self.with_names(words)}”", "the same, with scrambled weights")):
                share, colour = 1 - ours[at] / self._trained.statement_count, theme().muted if at else theme().accent
                published = f"in the paper: {paper[at]:,}" if paper else ""
                bars.append(Bar(name, share, f"{share:.0%}, or rank {ours[at]:,}", colour, not at, published))
        draw_bars(painter, rect, bars, most=1.3)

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


class PeopleView(HeatMapView):
    """Shows, as a heat map, the mean patterns of groups of people, or the correlations between people."""

    key, title, trait = "people", "Gender and age", "family"
    tip = "Is there a unit for gender, or for age? (Allen's Figure 4)"

    def build(self) -> None:
        self.by = Choice("Show", self.invalidate, [_BY_GENDER, _BY_GENERATION, _CORRELATIONS])
        self.arrange(self.by, None)

    def refresh(self) -> None:
        self._unit: int | None = None
        self._bold = []
        if self.by.chosen == _CORRELATIONS:
            members, self._matrix = measurements.people_correlations(self.network, self.family)
            self._columns = self._rows = [member.word for member in members]
            self._low = float(np.floor(self._matrix.min() * 10) / 10)  # The scale spans only what occurs.
            note = "The correlation of two people's hidden patterns. The oldest people come first."
            key = [ColourScale("correlation", span=(self._low, 1))]
            self._frame = Frame(_generations_headline(members, self._matrix), note, key=key)
            return
        means = measurements.mean_vectors(self.network, self.family, self.by.chosen.key)
        rows = means | measurements.relation_vectors(self.network)
        self._bold, self._rows, self._matrix, self._low = list(means), list(rows), np.array(list(rows.values())), 0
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
        room = cut(rect, margin, 0, margin) if self._columns == self._rows else cut(rect, top=em * 0.7)
        grid = self._draw_names(painter, room, {})
        painter.cells(grid, (self._matrix - self._low) / max(1 - self._low, 0.1))
        if self._unit is not None:
            width, colour = grid.width() / len(self._columns), painter.theme.colour(1)
            column = QRectF(grid.left() + self._unit * width, grid.top(), width, grid.height())
            painter.box(column.adjusted(-1, -1, 1, 1), outline=colour, width=2 * painter.pixel)
            painter.text(QRectF(column.center().x() - em, grid.top() - em, 2 * em, em), "▼", CENTRE, colour)

    def data(self) -> Table:
        return [["", *self._columns], *named_rows(self._rows, self._matrix)]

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
        headline = f"{pair} mean the same: training moved their similarity from {before} to {now}"
        return Frame(headline, f"{note} {_PAPER_SYNONYMS}")

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        bars = []
        for case, (weights, _) in self._readings.items():
            name, colour = ("this run", theme().accent) if case == "trained" else (case, theme().muted)
            bars.append(Bar(name.replace("_", " "), weights, _number(weights), colour))
        draw_bars(painter, rect, bars)

    def data(self) -> Table:
        rows = [[case, *readings] for case, readings in self._readings.items()]
        return [["case", "outgoing weights", "hidden vectors"], *rows]


class CategoryWeightsView(HeatMapView):
    """Shows the weights from each category and its objects, and which category's each object's are most like."""

    key, title, trait = "category-weights", "Category weights", "taxonomy"
    tip = "Does it treat “robin” like “bird”? (Allen's Table 1)"

    def refresh(self) -> None:
        table = self._table = measurements.category_weights(self.network, self.taxonomy)
        self._matrix, self._rows, self._bold = table.weights, table.words, table.categories
        self._columns, self._limit = [f"unit {unit + 1}" for unit in table.units], usual_limit(table.weights)

    def frame(self) -> Frame:
        table = self._table
        is_object = np.array([word not in table.categories for word in table.words])
        nearest = (table.likeness.argmax(axis=1) == table.groups)[is_object]
        own, other = _number(table.with_own_category), _number(table.with_other_categories)
        headline = f"{nearest.sum()} of {len(nearest)} objects have weights most like their own category's"
        note = (
            f"On average, the similarity (correlation) is {own} to an object's own category, and {other} to the others."
        )
        if len(table.categories) == 1:
            headline = f"The objects' mean similarity to their category is {own}"
            note = "Only one category has objects, so there is no other to compare it with."
        return Frame(headline, note, key=[ColourScale("weight from each word", self._limit)])

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        table, remarks = self._table, {}
        for word, group, likeness in zip(table.words, table.groups, table.likeness, strict=True):
            if word not in table.categories:
                nearest = int(likeness.argmax())
                text = f"most like {table.categories[nearest]} ({_number(likeness[nearest])})"
                remarks[word] = judged(text, nearest == group)
        grid = self._draw_names(painter, rect, remarks)
        painter.cells(grid, table.weights, self._limit)
        pitch = grid.height() / len(table.words)
        for category in table.categories:
            strip = band(grid, table.words.index(category) * pitch, pitch)
            painter.box(strip, outline=painter.theme.ink, width=1.4 * painter.pixel)

    def data(self) -> Table:
        table = self._table
        yield ["word", *self._columns, *(f"r with {name}" for name in table.categories)]
        yield from named_rows(table.words, np.hstack([table.weights, table.likeness]))


FINDINGS = CategoryWeightsView, SynonymsView, PeopleView, RanksView, LatchingView
