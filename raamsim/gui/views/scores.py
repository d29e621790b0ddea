"""Three views of the scores: as numbers, as curves over training, and by length, depth or tag."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtWidgets import QDialog, QWidget

from raamsim.analysis.scores import SAMPLE, aspects, baseline, breakdown, breakdown_baseline, scores
from raamsim.data.text import excerpt, percent
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.chart import Curve, EpochChart
from raamsim.gui.drawing.frame import Entry, Frame, draw_key
from raamsim.gui.drawing.marks import Bar, draw_bars
from raamsim.gui.drawing.painter import SMALL, FigurePainter, band, cut, round_limit
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import Table, View
from raamsim.gui.views.compare.drawing import draw_plot
from raamsim.gui.views.compare.plots import ASPECT_TITLES, Mark, Plot
from raamsim.gui.widgets.controls import Choice, Option, button, column, label, row
from raamsim.models.common.network import Network
from raamsim.runs.snapshot import EpochAxis, Point
from raamsim.tasks.scores import DEPTH, LENGTH, Score, score_title, share
from raamsim.tasks.task import TranslateTask

# Under this share, always giving one answer is no rival worth a line.
LEAST_BASELINE = 0.1
_LEAST_HEADLINED_BASELINE = 0.3  # A heading has less room to spare.


def is_sampled(network: Network, most: int | None) -> bool:
    """Return whether taking at most so many items leaves any out."""
    return len(network.split.sample(most)) < len(network.dataset)


def present_scores(document: Document) -> Mapping[str, Score]:
    """Return the latest scores. While training, they are the trainer's own, which cost nothing more."""
    history = document.snapshot.history
    return history[-1].scores if document.is_training and history else scores(document.network, document.sample_size())


def present_sample_size(document: Document) -> int | None:
    """Return how many items `present_scores` counts at most, or None for all."""
    return SAMPLE if document.is_training and document.snapshot.history else document.sample_size()


def main_score_name(network: Network) -> str:
    """Return the name of the first route's score: on unseen items if there are any, and otherwise on trained ones."""
    task = network.task(network.routes[0])
    return f"{'test' if task.unseen.any() else 'train'}.{task.score_name}"


def headline_score(document: Document) -> str:
    """Describe the main score in words, with a baseline if that comes near."""
    if not (document.snapshot.is_trained or document.is_training):
        return "not trained yet"
    network, most, name = document.network, present_sample_size(document), main_score_name(document.network)
    task, score = network.task(network.routes[0]), present_scores(document).get(name)
    if not score:
        return ""
    items = f"{'unseen' if name.startswith('test') else 'trained'} {task.counted_noun or 'input'}s"
    text = f"{percent(share(score))} of {items} {task.success.removeprefix('exactly ')} ({score[0]:,} of {score[1]:,}"
    text += " in a sample)" if is_sampled(network, most) else ")"
    route_count = _mapping_count(network)
    if route_count > 1:
        text += ", counting each direction"
    trivial = baseline(network, most).get(name, (0, 0))
    if not task.baseline or share(trivial) < _LEAST_HEADLINED_BASELINE:
        return text
    return f"{text}; {task.baseline.name if route_count == 1 else task.baseline_title} gets {percent(share(trivial))}"


def _mapping_count(network: Network) -> int:
    """Return how many routes give something other than their input back."""
    return sum(not route.is_autoassociation for route in network.routes)


# A name, our score, the paper's, and whether it is a detail of the line above.
Line = tuple[str, Score, Score | None, bool]
_MOST_ROUTES = 6


class ScoresView(View):
    key, title = "scores", "Scores"
    tab, is_listed = "Results", False
    tip = "How many items come out exactly right, here and in the paper."
    period = 0.2
    scores_all = True

    def refresh(self) -> None:
        document, network = self.document, self.network
        most, ours = present_sample_size(document), present_scores(document)
        self._is_sample = is_sampled(network, most)
        published, main = document.scenario.comparable_paper_scores, network.main_task.score_name
        names = [f"{split}.{kind}" for kind in dict.fromkeys([main, "autoassociate"]) for split in ("test", "train")]
        self.lines: list[Line] = []
        for name in (name for name in [*names, "confluence"] if name in ours):
            is_first = not self.lines
            self.lines.append((score_title(name, network.tasks), ours[name], published.get(name), False))
            rival, trivial = network.main_task.baseline, baseline(network, most).get(name)
            if rival and trivial and (share(trivial) >= LEAST_BASELINE or network.main_task.is_one_word):
                title = rival.name.replace(" saying", "") if _mapping_count(network) == 1 else "always the same answer"
                self.lines.append((title, trivial, None, True))
            routes = [key for key in ours if key.startswith(f"{name}.")]
            if is_first and 1 < len(routes) <= _MOST_ROUTES:
                self.lines += [(key.split(".", 2)[2], ours[key], published.get(key), True) for key in routes]
        self.canvas.setMinimumHeight(round(self.fontMetrics().height() * (1.08 * len(self.lines) + 2.1)))

    def frame(self) -> Frame:
        if not self.lines:
            return Frame(empty="Scoring…")
        (name, (right, total), *_), task = self.lines[0], self.network.main_task
        success = f" {task.success}" if task.has_verdicts else f" {task.counted_noun}s"
        key = [Entry("", theme().muted, "a sample")] if self._is_sample else []
        if self.document.snapshot.needs_retraining:
            key.append(Entry("", theme().weak, "⚠ needs retraining"))
        return Frame(f"{name}: {right:,} of {total:,}{success}{', in a sample' * self._is_sample}", key=key)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        bars = []
        for name, score, published, is_detail in self.lines:
            colour = painter.theme.muted if is_detail else painter.theme.accent
            paper = f"paper {_fraction(published)}" if published else ""
            bars.append(Bar("   " * is_detail + name, share(score), _fraction(score), colour, not is_detail, paper))
        draw_bars(painter, rect, bars)

    def data(self) -> Table:
        yield ["score", "right", "total", "paper: right", "paper: total"]
        yield from ([name, *score, *(published or ())] for name, score, published, _ in self.lines)


def _fraction(score: Score) -> str:
    return f"{score[0]}/{score[1]}"


Samples = list[tuple[float, float]]
# Widths, in lines of text. Under the middle one, a key takes the place of the curves' names.
_SLIM, _LEAST_WIDE, _VERY_WIDE = 18, 30, 40
_ZOOM_HINT = "Drag to move, and scroll to zoom. To zoom one axis only, scroll over it."


def series_of(document: Document, value: Callable[[Point], float | None]) -> tuple[Samples, Samples]:
    """Return a value's history up to now, and what followed if the timeline has gone back."""
    snapshot = document.snapshot
    now = snapshot.position.presentations
    later = [point for point in document.trainer.timeline[-1].history if point.presentations > now]

    def series(points: list[Point]) -> Samples:
        return [(point.epoch, number) for point in points if (number := value(point)) is not None]

    return series(list(snapshot.history)), series([] if document.is_training else later)


def score_series(document: Document, name: str) -> tuple[Samples, Samples]:
    """Return a score's history in percent. Unless training is going on, it ends at the score as it is now."""

    def value(point: Point) -> float | None:
        return 100 * share(point.scores[name]) if name in point.scores else None

    points, later = series_of(document, value)
    if points and not document.is_training and (now := present_scores(document).get(name)):
        points.append((document.snapshot.position.epoch, 100 * share(now)))
    return points, later


def axis_of(document: Document) -> EpochAxis:
    """Return the axis of epochs. It holds still while the timeline is dragged."""
    snapshot, latest = document.snapshot, document.trainer.timeline[-1]
    is_rewound = latest.position.presentations > snapshot.position.presentations
    return EpochAxis.of(latest if is_rewound else snapshot)


class CurveZoom(QDialog):
    """Shows some curves of percentages over the epochs, as they were when it was opened."""

    def __init__(self, parent: QWidget, curves: Sequence[Curve]) -> None:
        import pyqtgraph  # Here, so that the launch stays quick.

        super().__init__(parent)
        self.setWindowTitle("Learning Curves")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.plot, self.reading = pyqtgraph.PlotWidget(background=theme().canvas, enableMenu=False), label(_ZOOM_HINT)
        self.plot.hideButtons()
        self.plot.addLegend(offset=(-10, -10), labelTextColor=theme().ink)
        for side, title in (("bottom", "epoch"), ("left", "right, in %")):
            self.plot.getAxis(side).setTextPen(theme().ink)
            self.plot.getAxis(side).enableAutoSIPrefix(False)
            self.plot.setLabel(side, title)
        for curve in curves:
            style = Qt.PenStyle.SolidLine if curve.style == "line" else Qt.PenStyle.DashLine
            pen = pyqtgraph.mkPen(curve.colour, width=2, style=style)
            self.plot.plot([x for x, _ in curve.points], [y for _, y in curve.points], pen=pen, name=curve.name)
        self.plot.scene().sigMouseMoved.connect(self._read)
        whole = button("Show All", "Show the whole of every curve.", self.plot.autoRange)
        self.setLayout(column(self.plot, row(self.reading, None, whole), margin=8))
        self.resize(900, 560)

    def _read(self, place: QPointF) -> None:
        point = self.plot.getViewBox().mapSceneToView(place)
        self.reading.setText(f"Epoch {point.x():,.1f}, {point.y():.1f}%. {_ZOOM_HINT}")


class CurvesView(View):
    key, title = "curves", "Curves"
    tab, is_listed = "Results", False
    tip = "The share of items that come out exactly right, and the squared error per item."
    period = 0.05
    needs = 12, 12

    def build(self) -> None:
        tip = "Look at the curves closely."
        self.arrange(None, button("Zoom…", tip, lambda: CurveZoom(self, self._curves + self._levels).open()))

    def refresh(self) -> None:
        network, colours = self.network, theme()
        route, main = network.routes[0], colours.accent
        kind, has_unseen = network.task(route).score_name, bool(network.task(route).unseen.any())
        self._axis = axis_of(self.document)
        self._curves = [self._score(f"train.{kind}", "trained", colours.ink if has_unseen else main, not has_unseen)]
        if has_unseen:
            self._curves.insert(0, self._score(f"test.{kind}", "unseen", main, True))
        if isinstance(network.task(route), TranslateTask):
            self._curves.append(self._score("train.autoassociate", "reproduced", colours.muted, style="dashes"))
        self._levels, most = [], present_sample_size(self.document)
        if published := self.document.scenario.comparable_paper_scores.get(f"test.{kind}"):
            self._levels.append(self._level("paper, unseen", main, published))
        trivial = baseline(network, most).get(main_score_name(network))
        if trivial and share(trivial) >= LEAST_BASELINE:
            self._levels.append(self._level(network.main_task.baseline_title, colours.muted, trivial))
        self._error = Curve("error", colours.muted, *series_of(self.document, lambda point: point.error))

    def frame(self) -> Frame:
        main, success = self._curves[0], self.network.main_task.success
        if not main.points:
            return Frame(f"Training will draw the share of items that are {success}")
        epoch, value = main.points[-1]
        items = "the unseen items" if main.name == "unseen" else "its training items"
        sample = "a sample of " if is_sampled(self.network, present_sample_size(self.document)) else ""
        return Frame(f"At epoch {epoch:,}, {percent(value / 100)} of {sample}{items} are {success}")

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, curves, now = painter.em, self._curves + self._levels, self.document.snapshot.exact_epoch
        is_wide = rect.width() >= em * _LEAST_WIDE
        size = (1.2 if rect.width() >= em * _VERY_WIDE else 1) * painter.word_size
        named = [c._replace(name=f"{percent(c.points[-1][1] / 100)} {c.name}") for c in curves if c.points]
        if is_wide:
            right = max(painter.width(f"100% {curve.name}", size, curve.is_bold) for curve in curves) + em * 0.8
        else:
            is_slim = rect.width() < em * _SLIM
            key = [Entry(curve.style, curve.colour, curve.name) for curve in (curves if is_slim else named)]
            rect, right = cut(rect, top=draw_key(painter.for_words(), rect, key)), em * 0.3
        has_stages = len(self._axis.stretches) > 1
        top_error = round_limit(np.array([error for _, error in (*self._error.points, *self._error.later)]))
        left = max(painter.width(text, SMALL) for text in ("100%", f"{top_error:g}")) + em * 0.5
        inside = cut(rect, left, em * (1.4 if has_stages else 0.7), right, em * 2.2)
        error_height = max(inside.height() * (0.1 if painter.is_short(rect) else 0.17), em * 1.5)
        shares = EpochChart(painter, cut(inside, bottom=error_height + em * 1.3), self._axis, 100)
        error = EpochChart(painter, band(inside, -error_height, error_height), self._axis, top_error)
        shares.draw_grid([0, 50, 100] if shares.rect.height() > em * 3 else [0, 100], now, "%")
        error.draw_grid([0, top_error], now)
        error.draw_epochs(now, rect.right())
        shares.draw_stage_names()
        for curve in reversed(curves):
            shares.draw_curve(curve, has_dot=curve not in self._levels)
        error.draw_curve(self._error)
        if is_wide:
            shares.draw_names(named, size)
            error.draw_names([self._error], size)
        else:
            painter.note(cut(band(error.rect, 0, em), left=error.rect.width() - em * 2.6), "error")

    def data(self) -> Table:
        history, stages = self.document.snapshot.history, self.network.recipe.stages
        names = list(dict.fromkeys(name for point in history for name in point.scores))
        yield ["epoch", "stage", "presentations", "error per item", *map(score_title, names)]
        for point in history:
            shares = [share(point.scores[name]) if name in point.scores else None for name in names]
            yield [point.epoch, stages[point.stage].name, point.presentations, point.error, *shares]

    def _score(self, name: str, title: str, colour: str, is_bold: bool = False, style: str = "line") -> Curve:
        return Curve(title, colour, *score_series(self.document, name), is_bold, style)

    def _level(self, title: str, colour: str, score: Score) -> Curve:
        """Return a dotted line across the whole chart, at a score to compare with."""
        return Curve(title, colour, [(epoch, 100 * share(score)) for epoch in (0, self._axis.last_epoch)], style="dots")


_LEAST_GROUP = 10  # With fewer items, a group's score is given as a count.
_MOST_TAG_VALUES = 16
_LONGEST_VALUE = 28


class BarSeries(NamedTuple):
    """The bars of the trained items, or of the unseen ones. `scores` and `baselines` may lack any group."""

    name: str
    colour: str
    scores: dict[str, Score]
    baselines: dict[str, Score]

    def marks(self, groups: list[str]) -> list[Mark]:
        """Return a bar for each of these groups that has a score."""
        marks = []
        for place, group in enumerate(groups):
            if score := self.scores.get(group):
                baselines = [100 * share(self.baselines[group])] if group in self.baselines else []
                marks.append(Mark(place, self.colour, [], [100 * share(score)], baselines, fraction=_fraction(score)))
        return marks


class BreakdownView(View):
    key, title = "breakdown", "Breakdown"
    tab, is_listed = "Results", False
    tip = "How many items come out exactly right, by their length, their depth or a tag."
    period = 0.2
    scores_all = True
    needs = 24, 14

    def build(self) -> None:
        self.aspect = Choice("Group by", self.invalidate, tip="Group the items by their length, their depth or a tag")
        self.score = Choice("Score", self.invalidate, tip="Which score to break down")
        self.arrange("By", self.aspect, self.score, None)

    def rebuild(self) -> None:
        network = self.network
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
        network, most, aspect = self.network, self.document.sample_size(), self.aspect.chosen.key
        ours, trivial = breakdown(network, most)[aspect], breakdown_baseline(network, most)[aspect]
        self._is_sample = is_sampled(network, most)
        self._if_empty = "Scoring…" if most == 0 else "No item counts towards this score"
        trained, unseen = (f"{split}.{self.score.chosen.key}" for split in ("train", "test"))
        bold = theme().accent
        splits = (trained, "trained", theme().muted if unseen in ours else bold), (unseen, "unseen", bold)
        self.series = [
            BarSeries(title, colour, ours[name], trivial.get(name, {}))
            for name, title, colour in splits
            if name in ours
        ]
        values = aspects(network).values(aspect)
        self.groups = [value for value in values if any(value in one.scores for one in self.series)]

    def frame(self) -> Frame:
        if not self.series:
            return Frame(empty=self._if_empty)
        key = [Entry("■", one.colour, one.name) for one in self.series]
        if any(one.baselines for one in self.series):
            key.append(Entry("dots", theme().ink, self.network.main_task.baseline_title))
        wholes = [(one.name, np.sum(list(one.scores.values()), axis=0)) for one in self.series]
        counts = " and ".join(f"{right:,} of {total:,} {name}" for name, (right, total) in wholes)
        note = f"In {'a sample' if self._is_sample else 'all'}, {counts} are {self.network.main_task.success}."
        if self.document.snapshot.needs_retraining:
            note += " The network needs retraining."
        return Frame(self._headline(), note, key=key)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        aspect, groups = self.aspect.chosen.key, self._groups_shown()
        axis = ASPECT_TITLES.get(aspect, aspect)
        if len(groups) < len(self.groups):
            axis += f": the {len(groups)} commonest of {len(self.groups):,} values"
        bars = {one.name: one.marks(groups) for one in self.series}
        plot = Plot("", axis, [group or "(none)" for group in groups], [], bars, is_share=True, taught=[])
        draw_plot(painter.filling(rect, 40, 16, most=1.4), rect, plot)

    def _headline(self) -> str:
        """Name the best and the worst group, of the unseen items if there are any."""
        main, aspect = self.series[-1], self.aspect.chosen.key
        items, groups = f"{main.name.capitalize()} items", list(main.scores)
        # Some small group is always at 100% or 0% by chance, so the large ones are compared, if they differ.
        large = [group for group in groups if main.scores[group][1] >= _LEAST_GROUP]
        groups = large if len({share(main.scores[group]) for group in large}) > 1 else groups
        best = max(groups, key=lambda group: (share(main.scores[group]), main.scores[group][1]))
        worst = min(groups, key=lambda group: (share(main.scores[group]), -main.scores[group][1]))
        right = {group: percent(share(score)) for group, score in main.scores.items()}
        success = "right" if self.network.main_task.has_verdicts else "beat word frequencies"
        if len(groups) == 1:
            return f"{items}: {right[best]} {success}, all {self._where(best)}"
        if right[best] == right[worst]:
            return f"{items}: {right[best]} {success}, whatever the {aspect}"
        one, other = sorted((best, worst), key=groups.index)
        right |= {group: "{} of {}".format(*main.scores[group]) for group in groups if group not in large}
        return f"{items}: {right[one]} {success} {self._where(one)}, {right[other]} {self._where(other)}"

    def data(self) -> Table:
        yield [self.aspect.chosen.key, "split", "right", "total", "right by the baseline"]
        for group in self.groups:
            for one in self.series:
                if group in one.scores:
                    baseline = one.baselines[group][0] if group in one.baselines else None
                    yield [group, one.name, *one.scores[group], baseline]

    def _telling_aspect(self) -> str:
        """Return what the items are held out by, or else the first thing in which they differ."""
        network = self.network
        aspect_of = {tag: aspect for aspect, tag in aspects(network).tags.items()}
        for condition in self.document.scenario.held_out.conditions:
            if not condition.word:
                return aspect_of[condition.tag] if condition.tag else LENGTH if condition.length else DEPTH
        in_turn = DEPTH, LENGTH, *aspect_of.values()
        return next((aspect for aspect in in_turn if len(aspects(network).values(aspect)) > 1), LENGTH)

    def _groups_shown(self) -> list[str]:
        """Return every length or depth, or a tag's commonest values."""
        if self.aspect.chosen.key in ASPECT_TITLES:
            return self.groups

        def size(group: str) -> int:
            return sum(one.scores[group][1] for one in self.series if group in one.scores)

        commonest = set(sorted(self.groups, key=size, reverse=True)[:_MOST_TAG_VALUES])
        return [group for group in self.groups if group in commonest]

    def _where(self, group: str) -> str:
        aspect = self.aspect.chosen.key
        return f"at {aspect} {group}" if aspect in ASPECT_TITLES else f"with {aspect} {excerpt(group, _LONGEST_VALUE)}"
