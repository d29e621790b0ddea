"""The Curves view: the scores and the error over training."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF

from raamsim.analysis.scores import SAMPLE, baseline, scores
from raamsim.data.text import percent
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.chart import Curve, EpochChart
from raamsim.gui.drawing.fitting import for_words
from raamsim.gui.drawing.frame import Entry, Frame, draw_key
from raamsim.gui.drawing.painter import SMALL, FigurePainter, band, cut, round_limit
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.gui.views.scores import LEAST_BASELINE, is_sampled
from raamsim.runs.snapshot import EpochAxis, Point
from raamsim.tasks.scores import Score, score_title, share
from raamsim.tasks.task import TranslateTask

Samples = list[tuple[float, float]]
# Widths, in lines of text. Under the middle one, a key takes the place of the headline and the curves' names.
_SLIM, _LEAST_WIDE, _VERY_WIDE = 18, 30, 40


def series_of(document: Document, value: Callable[[Point], float | None]) -> tuple[Samples, Samples]:
    """Return a value's history up to now, and what followed if the timeline has gone back."""
    snapshot = document.snapshot
    now = snapshot.position.presentations
    later = [point for point in document.trainer.timeline[-1].history if point.presentations > now]

    def series(points: list[Point]) -> Samples:
        return [(point.epoch, number) for point in points if (number := value(point)) is not None]

    return series(list(snapshot.history)), series([] if document.is_training else later)


def score_series(document: Document, name: str) -> tuple[Samples, Samples]:
    """Return a score's history in percent. After an edit by hand or to the data, it ends at the score as it is now."""

    def value(point: Point) -> float | None:
        return 100 * share(point.scores[name]) if name in point.scores else None

    snapshot, (points, later) = document.snapshot, series_of(document, value)
    is_changed = (snapshot.edits or snapshot.needs_retraining) and not document.is_training
    if is_changed and points and (now := scores(snapshot.network, SAMPLE).get(name)):
        points.append((snapshot.position.epoch, 100 * share(now)))
    return points, later


def axis_of(document: Document) -> EpochAxis:
    """Return the axis of epochs. It holds still while the timeline is dragged."""
    snapshot, latest = document.snapshot, document.trainer.timeline[-1]
    is_rewound = latest.position.presentations > snapshot.position.presentations
    return EpochAxis.of(latest if is_rewound else snapshot)


class CurvesView(DrawnView):
    key, title = "curves", "Curves"
    tab, is_listed = "Results", False
    tip = "The share of items that come out exactly right, and the squared error per item."
    period = 0.05
    needs = 12, 12

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.arrange(self.canvas)

    def refresh(self) -> None:
        network, colours = self.document.network, theme()
        route, main = network.routes[0], colours.accent
        kind, has_unseen = network.task(route).score_name, bool(network.task(route).unseen.any())
        self._axis = axis_of(self.document)
        self._curves = [self._score(f"train.{kind}", "trained", colours.ink if has_unseen else main, not has_unseen)]
        if has_unseen:
            self._curves.insert(0, self._score(f"test.{kind}", "unseen", main, True))
        if isinstance(network.task(route), TranslateTask):
            self._curves.append(
                self._score("train.autoassociate", "reproduced", colours.muted)._replace(style="dashes")
            )
        self._levels = []
        if published := self.document.scenario.comparable_paper_scores.get(f"test.{kind}"):
            self._levels.append(self._level("paper, unseen", main, published))
        trivial = baseline(network, SAMPLE).get(f"{'test' if has_unseen else 'train'}.{kind}")
        if trivial and share(trivial) >= LEAST_BASELINE:
            self._levels.append(self._level(network.main_task.baseline_title, colours.muted, trivial))
        self._error = Curve("error", colours.muted, *series_of(self.document, lambda point: point.error))

    def frame(self) -> Frame:
        return Frame(self._headline(), least_width=_LEAST_WIDE)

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
            rect, right = cut(rect, top=draw_key(for_words(painter), rect, key)), em * 0.3
        has_stages = len(self._axis.stretches) > 1
        top_error = round_limit(np.array([error for _, error in (*self._error.points, *self._error.later)]))
        left = max(painter.width(text, SMALL) for text in ("100%", f"{top_error:g}")) + em * 0.5
        inside = cut(rect, left, em * (1.4 if has_stages else 0.7), right, em * 2.2)
        error_height = max(inside.height() * (0.1 if painter.is_short(rect) else 0.17), em * 1.5)
        shares = EpochChart(painter, cut(inside, bottom=error_height + em * 1.3), self._axis, 100)
        error = EpochChart(painter, band(inside, -error_height, error_height), self._axis, top_error)
        shares.draw_levels([0, 50, 100] if shares.rect.height() > em * 3 else [0, 100], "%")
        error.draw_levels([0, top_error])
        error.draw_epochs(now, rect.right())
        if has_stages:
            shares.draw_stage_names()
        for chart in (shares, error):
            chart.draw_now(now)
        for curve in reversed(curves):
            shares.draw_curve(curve, has_dot=curve not in self._levels)
        error.draw_curve(self._error)
        if is_wide:
            shares.draw_names(named, size)
            error.draw_names([self._error], size)
        else:
            painter.note(cut(band(error.rect, 0, em), left=error.rect.width() - em * 2.6), "error")

    def data(self) -> Table:
        history, stages = self.document.snapshot.history, self.document.network.recipe.stages
        names = list(dict.fromkeys(name for point in history for name in point.scores))
        yield ["epoch", "stage", "presentations", "error per item", *map(score_title, names)]
        for point in history:
            shares = [share(point.scores[name]) if name in point.scores else None for name in names]
            yield [point.epoch, stages[point.stage].name, point.presentations, point.error, *shares]

    def _score(self, name: str, title: str, colour: str, is_bold: bool = False) -> Curve:
        return Curve(title, colour, *score_series(self.document, name), is_bold)

    def _level(self, title: str, colour: str, score: Score) -> Curve:
        """Return a dotted line across the whole chart, at a score to compare with."""
        return Curve(title, colour, [(epoch, 100 * share(score)) for epoch in (0, self._axis.last_epoch)], style="dots")

    def _headline(self) -> str:
        main = self._curves[0]
        if not main.points:
            return f"Training will draw the share of items that are {self.document.network.main_task.success}"
        epoch, value = main.points[-1]
        network = self.document.network
        items = "the unseen items" if main.name == "unseen" else "its training items"
        sample = "a sample of " if is_sampled(network, SAMPLE) else ""
        return f"At epoch {epoch:,}, {percent(value / 100)} of {sample}{items} are {network.main_task.success}"
