"""The Breakdown view: the scores by length, by depth or by a tag."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF

from raamsim.analysis.scores import aspects, breakdown, breakdown_baseline
from raamsim.data.text import excerpt, percent
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.chart import Chart
from raamsim.gui.drawing.fitting import filling, fitting_size
from raamsim.gui.drawing.frame import Entry, Frame
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.gui.views.scores import is_sampled
from raamsim.gui.widgets.controls import Choice, Option
from raamsim.tasks.scores import DEPTH, LENGTH, Score, score_title, share

_MOST_TAG_VALUES = 16
_LONGEST_VALUE = 28
_AXES = {LENGTH: "length of the input", DEPTH: "depth of the input"}
_WIDEST_BAR = 4.5  # In lines of text.
_BARS_SHARE = 0.8  # Of a group's width.


class BarSeries(NamedTuple):
    """The bars of the trained items, or of the unseen ones. `scores` and `baselines` may lack any group."""

    name: str
    colour: str
    scores: dict[str, Score]
    baselines: dict[str, Score]
    is_faint: bool

    @property
    def fill(self) -> str:
        return "#70" + self.colour[1:] if self.is_faint else self.colour


class BreakdownView(DrawnView):
    key, title = "breakdown", "Breakdown"
    tab, is_listed = "Results", False
    tip = "How many items come out exactly right, by their length, their depth or a tag."
    period = 0.2
    scores_all = True
    needs = 24, 14

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.aspect = Choice("Group by", self.invalidate, tip="Group the items by their length, their depth or a tag")
        self.score = Choice("Score", self.invalidate, tip="Which score to break down")
        self.series: list[BarSeries] = []
        self.groups: list[str] = []
        self._is_sample = False
        self.arrange(self.canvas, "By", self.aspect, self.score, None)

    def rebuild(self) -> None:
        network = self.document.network
        self.aspect.offer(aspects(network).names, self._telling_aspect())
        tasks: dict[str, list[str]] = {}
        for route in network.routes:
            tasks.setdefault(network.task(route).score_name, []).append(route.name)
        options = []
        for task, routes in tasks.items():
            options.append(Option(task, score_title(f"train.{task}", network.tasks).removesuffix(", trained").lower()))
            if len(routes) > 1:
                options += [Option(f"{task}.{route}", f"   {route}") for route in routes]
        self.score.offer(options)
        self.score.setVisible(len(options) > 1)

    def refresh(self) -> None:
        network, most, aspect = self.document.network, self.document.sample_size(), self.aspect.chosen.key
        ours, trivial = breakdown(network, most)[aspect], breakdown_baseline(network, most)[aspect]
        self._is_sample = is_sampled(network, most)
        self._if_empty = "Scoring…" if most == 0 else "No item counts towards this score"
        trained, unseen = (f"{split}.{self.score.chosen.key}" for split in ("train", "test"))
        bold = theme().accent
        splits = (trained, "trained", theme().muted if unseen in ours else bold), (unseen, "unseen", bold)
        self.series = [
            BarSeries(title, colour, ours[name], trivial.get(name, {}), colour != bold)
            for name, title, colour in splits
            if name in ours
        ]
        values = aspects(network).values(aspect)
        self.groups = [value for value in values if any(value in one.scores for one in self.series)]

    def frame(self) -> Frame:
        if not self.series:
            return Frame(empty=self._if_empty)
        key = [Entry("■", one.fill, one.name) for one in self.series]
        if any(one.baselines for one in self.series):
            key.append(Entry("dots", theme().ink, self.document.network.main_task.baseline_title))
        return Frame(self._headline(), self._note(), key=key)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        painter = filling(painter, rect, 40, 16, most=1.4)
        em, aspect, groups = painter.em, self.aspect.chosen.key, self._groups_shown()
        left = painter.width("100%", SMALL) + em * 0.5
        pitch = (rect.width() - left) / len(groups)
        lines = 2 if any(" " in group and painter.width(group) > pitch * 0.95 for group in groups) else 1
        chart = Chart(painter, cut(rect, left, em * 1.4, 0, em * (lines + 1.4)), 100)
        chart.draw_levels([0, 50, 100], "%")
        slots = chart.slots(len(groups))
        self._draw_bars(chart, slots, groups)
        chart.draw_labels(slots, [group or "(none)" for group in groups], lines)
        axis = _AXES.get(aspect, aspect)
        if len(groups) < len(self.groups):
            axis += f": the {len(groups)} commonest of {len(self.groups):,} values"
        painter.quote(band(cut(rect, left), -em, em), axis, CENTRE, painter.theme.muted)

    def _headline(self) -> str:
        """Name the best and the worst group, of the unseen items if there are any."""
        main, aspect = self.series[-1], self.aspect.chosen.key
        items, groups = f"{main.name.capitalize()} items", list(main.scores)
        best = max(groups, key=lambda group: (share(main.scores[group]), main.scores[group][1]))
        worst = min(groups, key=lambda group: (share(main.scores[group]), -main.scores[group][1]))
        right = {group: percent(share(score)) for group, score in main.scores.items()}
        success = "right" if self.document.network.main_task.has_verdicts else "beat word frequencies"
        if len(groups) == 1:
            return f"{items}: {right[best]} {success}, all {self._where(best)}"
        if right[best] == right[worst]:
            return f"{items}: {right[best]} {success}, whatever the {aspect}"
        one, other = sorted((best, worst), key=groups.index)
        return f"{items}: {right[one]} {success} {self._where(one)}, {right[other]} {self._where(other)}"

    def data(self) -> Table:
        yield [self.aspect.chosen.key, "split", "right", "total", "right by the baseline"]
        for group in self.groups:
            for one in self.series:
                if group in one.scores:
                    baseline = one.baselines[group][0] if group in one.baselines else None
                    yield [group, one.name, *one.scores[group], baseline]

    def _draw_bars(self, chart: Chart, slots: list[QRectF], groups: list[str]) -> None:
        """Draw each group's bars side by side in its slot."""
        painter, pitch = chart.painter, slots[0].width()
        most_bars = max(sum(group in one.scores for one in self.series) for group in groups)
        width = min(pitch * _BARS_SHARE / most_bars, painter.em * _WIDEST_BAR)
        counts = [_count(score) for one in self.series for score in one.scores.values()]
        size = fitting_size(painter, counts, width if most_bars > 1 else pitch, most=1, least=0, bold=False)
        for slot, group in zip(slots, groups, strict=True):
            present = [one for one in self.series if group in one.scores]
            for place, one in enumerate(present):
                bar = QRectF(slot.center().x() + width * (place - len(present) / 2), slot.top(), width, slot.height())
                _draw_bar(chart, bar, one, group, size if size >= painter.legible(0.7) else 0)

    def _telling_aspect(self) -> str:
        """Return what the items are held out by, or else the first thing in which they differ."""
        network = self.document.network
        aspect_of = {tag: aspect for aspect, tag in aspects(network).tags.items()}
        for condition in self.document.scenario.held_out.conditions:
            if not condition.word:
                return aspect_of[condition.tag] if condition.tag else LENGTH if condition.length else DEPTH
        in_turn = DEPTH, LENGTH, *aspect_of.values()
        return next((aspect for aspect in in_turn if len(aspects(network).values(aspect)) > 1), LENGTH)

    def _groups_shown(self) -> list[str]:
        """Return every length or depth, or a tag's commonest values."""
        if self.aspect.chosen.key in _AXES:
            return self.groups

        def size(group: str) -> int:
            return sum(one.scores[group][1] for one in self.series if group in one.scores)

        commonest = set(sorted(self.groups, key=size, reverse=True)[:_MOST_TAG_VALUES])
        return [group for group in self.groups if group in commonest]

    def _where(self, group: str) -> str:
        aspect = self.aspect.chosen.key
        return f"at {aspect} {group}" if aspect in _AXES else f"with {aspect} {excerpt(group, _LONGEST_VALUE)}"

    def _note(self) -> str:
        wholes = [(one.name, _whole(one)) for one in self.series]
        counts = " and ".join(f"{right:,} of {total:,} {name}" for name, (right, total) in wholes)
        success = self.document.network.main_task.success
        note = f"In {'a sample' if self._is_sample else 'all'}, {counts} are {success}."
        return f"{note} The network needs retraining." if self.document.snapshot.needs_retraining else note


def _whole(series: BarSeries) -> Score:
    scores = series.scores.values()
    return sum(right for right, _ in scores), sum(total for _, total in scores)


def _draw_bar(chart: Chart, slot: QRectF, series: BarSeries, group: str, count_size: float) -> None:
    """Draw one score's bar, with its baseline across it, and its count above if `count_size` isn't 0."""
    painter, score = chart.painter, series.scores[group]
    em, track = painter.em, cut(slot, slot.width() * 0.04, 0, slot.width() * 0.04)
    # The tinted track tells a group with nothing right from one with no items.
    painter.box(track, "#1c" + series.colour[1:])
    chart.draw_bar(track, 100 * share(score), series.fill)
    if group in series.baselines:
        y = float(chart.y(100 * share(series.baselines[group])))
        line = QLineF(track.left(), y, track.right(), y)
        painter.lines([line], painter.theme.canvas, em * 0.22)
        painter.lines([line], painter.theme.ink, em * 0.13, style="dots")
    if count_size:
        width = painter.width(_count(score), count_size) + 2
        above = QRectF(slot.center().x() - width / 2, slot.top() - em * 1.1, width, em)
        painter.text(above, _count(score), CENTRE, series.colour, count_size)
    tip = f"{group or '(none)'}, {series.name}: {score[0]:,} of {score[1]:,} right ({percent(share(score))})"
    painter.spot(slot, lambda _: tip)


def _count(score: Score) -> str:
    return f"{score[0]}/{score[1]}"
