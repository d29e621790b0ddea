"""The error and the scores over training."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg

from raamsim.analysis.scores import describe, share
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import round_limit
from raamsim.gui.drawing.plots import anchor_inside
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.plotted import LINE_STYLES, Entry, PlottedView
from raamsim.runs.schedule import stage_lengths


class CurvesView(PlottedView):
    key, title = "curves", "Curves"
    tip = "The squared error per item, and the share of items that come out exactly right."
    period = 0.1

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._error_plot, self._right_plot = self.plots.add(0), self.plots.add(1)
        self.plots.ci.layout.setRowStretchFactor(0, 2)
        self.plots.ci.layout.setRowStretchFactor(1, 3)
        self._right_plot.getAxis("bottom").tickStrings = lambda values, *_: [_short(value) for value in values]
        self._curves: dict[str, Any] = {}
        self._stage_marks: list[Any] = []
        self._stage_names: list[Any] = []
        self._error_plot.vb.sigResized.connect(self._keep_stage_names_inside)
        self._shown: object = None
        self.arrange(self.keyed)

    def rebuild(self) -> None:
        network, colours = self.document.network, theme()
        self._error_plot.clear()
        self._right_plot.clear()
        self._stage_marks, self._stage_names, self._shown = [], [], None
        self.plots.dress(self._error_plot, "", "error")
        self.plots.dress(self._right_plot, "epoch", "% right")
        self._error_plot.getAxis("bottom").setStyle(showValues=False)
        self._right_plot.getAxis("left").setTicks([[(at, str(at)) for at in (0, 50, 100)]])
        self._right_plot.setYRange(0, 100, padding=0.05)
        kind = network.score_name(network.routes[0])
        entries = {f"train.{kind}": Entry("line", colours.accent, "trained")}
        if network.unseen(network.routes[0]).any():
            entries[f"test.{kind}"] = Entry("line", colours.colour(1), "unseen")
        if network.is_translation(network.routes[0]):
            entries["train.autoassociate"] = Entry("dashes", colours.muted, "reproduced")
        pens = {name: pg.mkPen(e.colour, width=2, style=LINE_STYLES[e.mark]) for name, e in entries.items()}
        self._curves = {name: pg.PlotCurveItem(pen=pen, antialias=True) for name, pen in pens.items()}
        for curve in reversed(self._curves.values()):
            self._right_plot.addItem(curve)
        self._error = pg.PlotCurveItem(pen=pg.mkPen(colours.ink, width=2), antialias=True)
        self._error_plot.addItem(self._error)
        key = list(entries.values())
        if published := self.document.scenario.comparable_paper_scores.get(f"test.{kind}"):
            pen = pg.mkPen(colours.colour(1), style=LINE_STYLES["dots"])
            self._right_plot.addItem(pg.InfiniteLine(100 * share(published), angle=0, pen=pen))
            key.append(Entry("dots", colours.colour(1), "paper, unseen"))
        self.keyed.set_key(key)

    def refresh(self) -> None:
        snapshot = self.document.snapshot
        if snapshot.history is self._shown:
            return
        history = self._shown = snapshot.history
        epochs = np.array([point.epoch for point in history], float)
        for name, curve in self._curves.items():
            curve.setData(epochs, np.array([100 * share(p.scores.get(name, (0, 0))) for p in history]))
        errors = np.array([(p.epoch, p.error) for p in history if p.error is not None]).reshape(-1, 2)
        # The first epochs' error is so large that it would flatten all the rest.
        later = errors[errors[:, 0] >= epochs.max(initial=0) / 16, 1]
        top = round_limit(np.append(later, errors[:, 1] / 4))
        self._error_plot.setYRange(0, top, padding=0.05)
        self._error.setData(*_below(errors, top * 1.05), connect="finite")
        planned = sum(stage_lengths(snapshot.network.recipe))
        if len(history) <= 1:
            end: float = planned
        elif snapshot.position.epoch <= planned:
            end = min(round_limit(epochs), planned)
        else:
            end = round_limit(epochs)
        for plot in (self._error_plot, self._right_plot):
            plot.setXRange(0, end, padding=0.03)
        self._mark_stages()
        self._keep_stage_names_inside()

    def data(self) -> Table:
        history, stages = self.document.snapshot.history, self.document.network.recipe.stages
        names = list(dict.fromkeys(name for point in history for name in point.scores))
        yield ["epoch", "stage", "presentations", "error per item", *map(describe, names)]
        for point in history:
            shares = [share(point.scores[name]) if name in point.scores else None for name in names]
            yield [point.epoch, stages[point.stage].name, point.presentations, point.error, *shares]

    def _mark_stages(self) -> None:
        history, stages = self.document.snapshot.history, self.document.network.recipe.stages
        starts = [(a.epoch, stages[b.stage].name) for a, b in pairwise(history) if a.stage != b.stage]
        if 2 * len(starts) == len(self._stage_marks):
            return
        for plot, mark in self._stage_marks:
            plot.removeItem(mark)
        self._stage_marks, self._stage_names = [], []
        for epoch, name in starts:
            for plot in (self._error_plot, self._right_plot):
                mark = pg.InfiniteLine(epoch, pen=pg.mkPen(theme().muted, style=LINE_STYLES["dashes"]))
                if plot is self._error_plot:
                    text = name.replace("{", "{{").replace("}", "}}")
                    label = pg.InfLineLabel(mark, text, position=0.88, color=theme().muted)
                    label.setFont(self.plots.small_font())
                    self._stage_names.append(label)
                plot.addItem(mark)
                self._stage_marks.append((plot, mark))

    def _keep_stage_names_inside(self) -> None:
        for name in self._stage_names:
            anchor = anchor_inside(name, self._error_plot.vb, name.line.value(), wanted=0), 0.5
            name.anchors = [anchor, anchor]
            name.setAnchor(anchor)


def _below(points: np.ndarray, top: float) -> np.ndarray:
    """(points, 2) as a line's x and y, with gaps where it is over `top`: an SVG doesn't clip it to the plot."""
    if not len(points):
        return points.T
    xs = np.union1d(points[:, 0], np.geomspace(max(points[0, 0], 1), max(points[-1, 0], 1), 300))
    ys = np.interp(xs, *points.T)
    return np.array([xs, np.where(ys > top, np.nan, ys)])


def _short(epoch: float) -> str:
    if epoch >= 1e6:
        return f"{epoch / 1e6:g}M"
    return f"{epoch / 1e3:g}k" if epoch >= 1e3 else f"{epoch:g}"
