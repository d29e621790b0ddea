"""A sweep's plot: first the numbers that it shows, and then their drawing.

Scores are in per cent, because their totals may differ from seed to seed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from statistics import fmean
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from raamsim.data.text import counted, percent
from raamsim.gui.drawing.fitting import wrapped
from raamsim.gui.drawing.frame import Entry, Frame, draw_frame
from raamsim.gui.drawing.painter import LINE_STYLES, SMALL, Canvas, FigurePainter
from raamsim.gui.drawing.theme import look, theme
from raamsim.runs.results import Report, number_text
from raamsim.runs.sweep_results import SweepResults, figures
from raamsim.tasks.scores import DEPTH, LENGTH, Score, in_order, score_title, share


class FramedPlot(QWidget):
    """Shows one plot, `axes`, as the body of a frame. `plots` is pyqtgraph's widget."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._frame = Frame()
        self._canvas = Canvas(f"Key to {name}", self._draw_frame)
        self._canvas.setParent(self)
        self.plots = pg.GraphicsLayoutWidget(self)
        self.plots.setAccessibleName(name)
        self.plots.setAntialiasing(True)
        self.plots.ci.setContentsMargins(2, 6, 2, 2)
        self.axes: Any = self.plots.addPlot(enableMenu=False)  # The menu's SVG exporter fails.
        self.axes.hideButtons()
        self.axes.setMouseEnabled(False, False)
        self.axes.disableAutoRange()
        # This must come first: once an axis has a label, the call itself scales its numbers by 1,000.
        for side in ("bottom", "left"):
            self.axes.getAxis(side).enableAutoSIPrefix(False)
        self.setMinimumSize(80, 120)
        self.setSizePolicy(self._canvas.sizePolicy())

    def sizeHint(self) -> QSize:
        return QSize(16, 12) * self.fontMetrics().height()

    def show_frame(self, frame: Frame) -> None:
        """Show these words round the plot, and give the plot the room that they leave."""
        self._frame = frame
        self._canvas.setGeometry(self.rect())
        with self._canvas.measuring() as (painter, rect):
            self.plots.setGeometry(draw_frame(painter, rect, frame).toRect())
        self._canvas.update()

    def dress(self, across: str, up: str) -> None:
        """Give the plot the theme's colours, and titles for its two axes."""
        colours, font = theme(), self.small_font()
        self.plots.setBackground(colours.canvas)
        for side, title in (("bottom", across), ("left", up)):
            axis = self.axes.getAxis(side)
            axis.setPen(colours.rule)
            axis.setTextPen(colours.ink)
            axis.setStyle(tickFont=font, maxTickLevel=1, maxTextLevel=0)
            axis.setLabel(title or None, **{"color": colours.ink, "font-size": f"{font.pointSizeF():.1f}pt"})
        self.axes.getAxis("left").setWidth(self.fontMetrics().height() * (3.1 if up else 2.2))

    def small_font(self) -> QFont:
        """Return the font of the plot's numbers and labels."""
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * SMALL)
        return font

    def draw_on(self, qt: QPainter) -> None:
        """Draw the frame and the plot on any device, as vectors."""
        self._canvas.draw_on(qt)
        scene, body = self.plots.scene(), QRectF(self.plots.geometry())
        qt.fillRect(body, QColor(theme().canvas))
        # In export mode, items draw shapes rather than cached pixels.
        items = [item for item in scene.items() if hasattr(item, "setExportMode")]
        for item in items:
            item.setExportMode(True, {"antialias": True, "painter": qt, "resolutionScale": 1.0})
        scene.prepareForPaint()
        scene.render(qt, body, self.plots.sceneRect())
        for item in items:
            item.setExportMode(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_frame(self._frame)

    def _draw_frame(self, painter: FigurePainter, rect: QRectF) -> None:
        draw_frame(painter, rect, self._frame)


TRAINED, UNSEEN = "trained", "unseen"
_SPLITS = {TRAINED: "train", UNSEEN: "test"}
_USUAL_FIGURES = {"mu": "train.answer", "jitter": "presentations_to_low_error"}
_ASPECT_TITLES = {DEPTH: "Depth of the input", LENGTH: "Length of the input"}
# Starts the key of an axis that groups the items, because a tag may have the name of a setting.
_BY = "by:"
_LONG_TITLE = 15  # In characters. A value with a longer title needs no name before it.
# A shape for each line, so that a page printed in grey can be read: pyqtgraph's name, and the key's character.
_SHAPES = ("o", "●"), ("s", "■"), ("t1", "▲"), ("d", "◆"), ("t", "▼")
_LINE_STAGGER = 10  # In pixels. It keeps the lines' ranges from hiding each other.
_MOST_LABEL_LINES = 3
_MOST_WITH_SEEDS = 16  # With more means than this, each seed's dot would be clutter.


class PlottedValue(NamedTuple):
    """A figure at one place along the axis. It has a value for each of its `runs`, and so may the baseline."""

    place: int
    split: str  # TRAINED, UNSEEN, or "" where the figure's own name says which.
    values: list[float]
    baselines: list[float]
    runs: list[Report]

    @property
    def mean(self) -> float:
        return fmean(self.values)


class Series(NamedTuple):
    title: str
    marks: list[PlottedValue]


@dataclass(frozen=True)
class SweepChart:
    """The contents of one plot. It `has_lines` if its places are numbers. `note` says which runs were averaged."""

    heading: str = ""
    note: str = ""
    across: str = ""
    up: str = ""
    places: list[str] = field(default_factory=list)
    series: list[Series] = field(default_factory=list)
    has_lines: bool = False
    is_share: bool = False
    paper: Score | None = None

    @property
    def marks(self) -> list[PlottedValue]:
        return [mark for series in self.series for mark in series.marks]

    def table(self) -> list[list[object]]:
        rows: list[list[object]] = [
            ["figure", "series", self.across or "of", "items", "runs", "mean", "lowest", "highest", "baseline"]
        ]
        for series in self.series:
            for mark in series.marks:
                numbers = [round(value, 6) for value in (mark.mean, min(mark.values), max(mark.values))]
                baseline = round(fmean(mark.baselines), 6) if mark.baselines else None
                place = self.places[mark.place]
                rows.append([self.up, series.title, place, mark.split, len(mark.values), *numbers, baseline])
        return rows


def title_of(sweep: SweepResults) -> str:
    varied = " × ".join(variable.title for variable in sweep.variables.values())
    return f"{varied or 'Seeds only'}: {counted(len(sweep.finished), 'run')}"


def axes_of(sweep: SweepResults) -> dict[str, str]:
    """Return the key and title of everything that the results can be plotted against."""
    titles = {name: variable.title for name, variable in sweep.variables.items()} or {"": "Nothing"}
    for aspect in dict.fromkeys(aspect for run in sweep.finished for aspect in run["breakdown"]):
        if len(_aspect_values(sweep, aspect)) > 1:
            titles[_BY + aspect] = _ASPECT_TITLES.get(aspect, f"{aspect} (a tag)")
    return titles


def usual_axis(sweep: SweepResults) -> str:
    """Return the axis to show first: depth or length if the split was made by it, or else the first variable."""
    for aspect in (DEPTH, LENGTH):
        trained, unseen = (_aspect_values(sweep, aspect, split) for split in ("train", "test"))
        if trained and unseen and set(trained).isdisjoint(unseen):
            return _BY + aspect
    return next(iter(axes_of(sweep)))


def measures_of(sweep: SweepResults, axis: str) -> dict[str, str]:
    """Return the key and title of each figure. Against length, depth or a tag, one covers trained and unseen items."""
    spreads = sweep.spreads()
    scores = [name for name, spread in spreads.items() if spread.share]
    if axis.startswith(_BY):
        return {name.partition(".")[2]: score_title(name).rpartition(",")[0] for name in scores if "." in name}
    return {name: score_title(name) if name in scores else name.replace("_", " ").capitalize() for name in spreads}


def usual_measure(sweep: SweepResults, axis: str) -> str:
    offered = measures_of(sweep, axis)
    telling = [_USUAL_FIGURES.get(name, "") for name in sweep.variables]
    telling += ["presentations_to_learn", "test.translate", "test.answer", "test.autoassociate"]
    telling += ["train.translate", "translate", "answer", *offered]
    return next((name for name in telling if name in offered), "")


def chart_of(sweep: SweepResults, axis: str, measure: str) -> SweepChart:
    """Return the numbers for plotting one figure of a sweep against one axis."""
    runs, title = sweep.finished, measures_of(sweep, axis).get(measure)
    if title is None:
        return SweepChart()
    is_of_items = axis.startswith(_BY)
    if is_of_items:
        places = _aspect_values(sweep, axis.removeprefix(_BY))
        has_lines = all(place.isdecimal() for place in places)
        series = _by_aspect(sweep, axis.removeprefix(_BY), measure, places)
    else:
        has_lines = bool(axis) and not sweep.variables[axis].values
        places, series = _by_variable(sweep, axis, measure, has_lines)
    is_share = is_of_items or any(measure in run["scores"] for run in runs)
    across = axes_of(sweep)[axis].removesuffix(" (a tag)") if axis else ""
    return SweepChart(
        heading=f"{title}, by {across[0].lower()}{across[1:]}" if across else title,
        note=_note(sweep, measure if not is_share else "") + _routes_note(runs, measure),
        across=across,
        up=f"{title}: % right{_out_of(runs, measure)}" if is_share else title,
        places=places,
        series=series,
        has_lines=has_lines and len(places) > 1,
        is_share=is_share,
        paper=sweep.paper_scores.get(measure),
    )


def _out_of(runs: Sequence[Report], measure: str) -> str:
    totals = {run["scores"][measure][1] for run in runs if measure in run["scores"]}
    return f", of {totals.pop():,}" if len(totals) == 1 else ""


def _routes_note(runs: Sequence[Report], measure: str) -> str:
    """Return a sentence if the plot adds several routes together, because the Results view shows only one."""
    counts = {sum(name.startswith(f"{measure}.") for name in run["scores"]) for run in runs}
    return f" {min(counts)} directions are counted together." if len(counts) == 1 and min(counts) > 1 else ""


def _note(sweep: SweepResults, measurement: str) -> str:
    """Describe the runs behind a plot, and any that are missing, so that an exported plot can stand alone."""
    runs, planned = sweep.finished, len(sweep.outcomes)
    seeds = counted(len({run["seed"] for run in runs}), "seed")
    sentences = [f"{runs[0]['scenario']}, {runs[0]['recipe']} recipe. Mean and range of {seeds}."]
    if len(runs) < planned:
        sentences.append(f"{len(runs):,} of {planned:,} runs finished.")
    if lacking := sum(measurement not in figures(run) for run in runs if measurement):
        sentences.append(f"{counted(lacking, 'run')} had no such figure.")
    return " ".join(filter(None, [*sentences, sweep.note, sweep.split_notice()]))


def _by_variable(sweep: SweepResults, name: str, measure: str, is_number: bool) -> tuple[list[str], list[Series]]:
    values = list(dict.fromkeys(run["varied"].get(name) for run in sweep.outcomes))
    if is_number and all(isinstance(value, int | float) for value in values):
        values.sort()
    marks: dict[str, list[PlottedValue]] = {}
    for varied, runs in sweep.finished_groups():
        having = [run for run in runs if measure in figures(run)]
        numbers = [_figure(run, measure) for run in having]
        baselines = [_percent(run["baseline"][measure]) for run in runs if measure in run["baseline"]]
        title = _combination(sweep, {other: value for other, value in varied.items() if other != name})
        if numbers:
            marks.setdefault(title, []).append(
                PlottedValue(values.index(varied.get(name)), "", numbers, baselines, having)
            )
    places = [_value_title(sweep, name, value) if name else "all runs" for value in values]
    return places, [Series(title, sorted(its_marks)) for title, its_marks in marks.items()]


def _by_aspect(sweep: SweepResults, aspect: str, measure: str, places: Sequence[str]) -> list[Series]:
    def percents(runs: Sequence[Report], part: str, score: str, value: str) -> list[float]:
        tallies = [run[part].get(aspect, {}).get(score, {}) for run in runs]
        return [_percent(tally[value]) for tally in tallies if value in tally]

    series = []
    for varied, runs in sweep.finished_groups():
        marks = []
        for place, value in enumerate(places):
            for split, prefix in _SPLITS.items():
                score = f"{prefix}.{measure}"
                if having := [run for run in runs if percents([run], "breakdown", score, value)]:
                    numbers = percents(having, "breakdown", score, value)
                    baselines = percents(having, "breakdown_baseline", score, value)
                    marks.append(PlottedValue(place, split, numbers, baselines, having))
        series.append(Series(_combination(sweep, varied), marks))
    return series


def _aspect_values(sweep: SweepResults, aspect: str, split: str = "") -> list[str]:
    values: list[str] = []
    for run in sweep.finished:
        for score, tally in run["breakdown"].get(aspect, {}).items():
            if score.startswith(split):
                values += tally
    return in_order(values)


def _combination(sweep: SweepResults, varied: dict[str, object]) -> str:
    parts = []
    for name, variable in sweep.variables.items():
        if name in varied:
            title = _value_title(sweep, name, varied[name])
            parts.append(title if len(title) > _LONG_TITLE else f"{variable.title}: {title}")
    return "; ".join(parts)


def _value_title(sweep: SweepResults, name: str, value: object) -> str:
    return sweep.variables[name].values.get(str(value), f"{value:g}" if isinstance(value, float) else str(value))


def _figure(run: Report, name: str) -> float:
    return _percent(run["scores"][name]) if name in run["scores"] else figures(run)[name]


def _percent(score: Score) -> float:
    return 100 * share(score)


class SweepPlot(FramedPlot):
    """Draws a chart of means, with the seeds' ranges and the baseline. Over numbers, the means are joined."""

    run_chosen = Signal(object)  # Its report. Its dot was clicked.
    title: ClassVar[str] = "Sweep"

    def __init__(self) -> None:
        super().__init__("Results")
        self.chart = SweepChart()
        self.run_dots: list[Any] = []
        self.axes.getAxis("left").tickStrings = lambda values, *_: [f"{value:,.10g}" for value in values]
        look().changed.connect(self._draw)
        self._draw()

    @property
    def figure(self) -> FramedPlot:
        return self

    def show_chart(self, chart: SweepChart) -> None:
        self.chart = chart
        self._draw()

    def data(self) -> list[list[object]]:
        return self.chart.table()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def _draw(self) -> None:
        chart = self.chart
        self.axes.clear()
        self.run_dots = []
        self.axes.setOpacity(1 if chart.marks else 0)  # A hidden plot would lose its place in the layout.
        self.dress(escape(chart.across), escape(chart.up))
        if not chart.marks:
            self.show_frame(
                Frame(
                    "No results yet", "Press Run to train it with several seeds. You can also choose something to vary."
                )
            )
            return
        self._set_axes()
        self._shade_untrained()
        for number, series in enumerate(chart.series):
            self._draw_series(number, series)
        self.show_frame(Frame(chart.heading, chart.note, key=[*self._series_key(), *self._draw_references()]))

    def _set_axes(self) -> None:
        chart, em = self.chart, self.fontMetrics().height()
        values = [value for mark in chart.marks for value in mark.values]
        top = 100 if chart.is_share else max(max(values), 0) or 1
        bottom = min(0, *values)
        margin = (top - bottom) * 0.03
        heights = bottom - margin, top + 3 * margin
        self.axes.setRange(xRange=(-0.5, len(chart.places) - 0.5), yRange=heights, padding=0)
        left = self.axes.getAxis("left")
        left.setWidth(em * (3.6 if chart.is_share else 5.5))
        left.setTicks([[(level, f"{level}%") for level in range(0, 101, 25)]] if chart.is_share else None)
        metrics = QFontMetrics(self.small_font())
        # If the places are too many to name, every second or third one is.
        needed = max(map(metrics.horizontalAdvance, chart.places)) + em if chart.has_lines else 2 * em
        step = math.ceil(needed / self._place_pixels())
        room = round(self._place_pixels() * step - em / 2)
        labels = [place if chart.has_lines else _fitted(place, room, metrics) for place in chart.places]
        lines = 1 + max(text.count("\n") for text in labels)
        across = self.axes.getAxis("bottom")
        across.setTicks([list(enumerate(labels))[::step]])
        across.setHeight(metrics.height() * lines + em * 1.7)

    def _place_pixels(self) -> float:
        return max(self.width() - self.fontMetrics().height() * 5, 100) / len(self.chart.places)

    def _shade_untrained(self) -> None:
        """Shade the places at which no item was trained on."""
        marks = self.chart.marks
        places = {mark.place for mark in marks if mark.split == UNSEEN}
        places -= {mark.place for mark in marks if mark.split == TRAINED}
        shade = QColor(theme().muted)
        shade.setAlphaF(0.13)
        for first in sorted(place for place in places if place - 1 not in places):
            end = next(place for place in range(first, len(self.chart.places) + 1) if place not in places)
            region = pg.LinearRegionItem((first - 0.5, end - 0.5), brush=shade, pen=pg.mkPen(None), movable=False)
            region.setZValue(-10)
            self.axes.addItem(region)
            self._write("never trained on", (first + end - 1) / 2, 103.5, end - first, theme().muted)

    def _draw_series(self, number: int, series: Series) -> None:
        colour, count = theme().colour(number), len(self.chart.series)
        offset = (number - (count - 1) / 2) * min(
            _LINE_STAGGER / self._place_pixels() if self.chart.has_lines else 1, 0.5 / count
        )
        solid = [mark for mark in series.marks if mark.split != UNSEEN]
        dashed = [mark for mark in series.marks if mark.split == UNSEEN]
        # Where the unseen items begin beyond the trained ones, the line runs on into them.
        bridge = solid[-1:] if solid and dashed and solid[-1].place < dashed[0].place else []
        for marks, style in ((solid, "line"), (bridge + dashed, "dashes")) if self.chart.has_lines else ():
            pen = pg.mkPen(colour, width=2.5, style=LINE_STYLES[style])
            self.axes.plot(
                [mark.place + offset for mark in marks], [mark.mean for mark in marks], pen=pen, antialias=True
            )
        dots = pg.ScatterPlotItem(symbol=_SHAPES[number % len(_SHAPES)][0], size=self.fontMetrics().height() * 0.7)
        dots.setZValue(5)
        for mark in series.marks:
            x = mark.place + offset
            self._draw_range(x, mark, colour)
            fill = theme().canvas if mark.split == UNSEEN else colour
            dots.addPoints([x], [mark.mean], pen=pg.mkPen(colour, width=2), brush=fill)
            if len(self.chart.marks) <= _MOST_WITH_SEEDS and not mark.split:
                self._draw_seeds(x, mark)
                runs = len(mark.values)
                is_of_fewer = runs < max(len(other.values) for other in series.marks)
                some = f" ({counted(runs, 'run')})" if is_of_fewer else ""
                self._write(self._number(mark.mean) + some, x, max(mark.values), 1.2 / count)
        self.axes.addItem(dots)

    def _draw_range(self, x: float, mark: PlottedValue, colour: str) -> None:
        low, high = min(mark.values), max(mark.values)
        if high > low:
            beam, pen = 8 / self._place_pixels(), pg.mkPen(colour, width=1.3)
            middle, height = np.array([(low + high) / 2]), high - low
            self.axes.addItem(pg.ErrorBarItem(x=np.array([x]), y=middle, height=height, beam=beam, pen=pen))

    def _draw_seeds(self, x: float, mark: PlottedValue) -> None:
        if len(mark.values) > 1:
            em = self.fontMetrics().height()
            spread = min(em * 0.4 * (len(mark.values) - 1), self._place_pixels() / 8)
            xs = x + (em * 0.7 + np.linspace(0, spread, len(mark.values))) / self._place_pixels()
            dots = pg.ScatterPlotItem(xs, mark.values, data=mark.runs, pen=None, brush=theme().ink, size=em * 0.38)
            dots.opts.update(hoverable=True, hoverSize=em * 0.8, tip=self._run_tip)
            dots.sigClicked.connect(self._choose_run)
            dots.setZValue(6)
            self.run_dots.append(dots)
            self.axes.addItem(dots)

    def _run_tip(self, x: float, y: float, data: Report) -> str:
        """Return the tooltip of a run's dot. pyqtgraph passes these arguments by name."""
        return f"Seed {data['seed']}, split seed {data['split_seed']}: {self._number(y)}"

    def _choose_run(self, _dots: object, points: Any) -> None:
        self.run_chosen.emit(points[0].data())

    def _draw_references(self) -> list[Entry]:
        """Draw the baseline and the paper's score, and return their entries for the key."""
        chart, colours, key = self.chart, theme(), []
        levels: dict[int, list[float]] = {}
        # Where both are plotted, it is the unseen items that have to beat the baseline.
        unseen_places = {mark.place for mark in chart.marks if mark.split == UNSEEN}
        for mark in chart.marks:
            if mark.baselines and (mark.split == UNSEEN or mark.place not in unseen_places):
                levels.setdefault(mark.place, []).extend(mark.baselines)
        if levels:
            xs = [place + side for place in levels for side in (-0.5, 0.5)]
            ys = [fmean(baselines) for baselines in levels.values() for _ in range(2)]
            dots = pg.mkPen(colours.ink, width=2, style=LINE_STYLES["dots"])
            self.axes.plot(xs, ys, pen=dots, connect="pairs")
            key.append(Entry("dots", colours.ink, "baseline: always the commonest answer"))
        if chart.paper:
            dashes = pg.mkPen(colours.muted, width=2, style=LINE_STYLES["dashes"])
            self.axes.addItem(pg.InfiniteLine(100 * share(chart.paper), angle=0, pen=dashes))
            key.append(Entry("dashes", colours.muted, f"the paper: {chart.paper[0]} of {chart.paper[1]}"))
        return key

    def _series_key(self) -> list[Entry]:
        chart, key = self.chart, []
        for number, series in enumerate(chart.series):
            if series.title:
                shape = _SHAPES[number % len(_SHAPES)][1]
                key.append(Entry(shape, theme().colour(number), series.title))
        if self.run_dots:
            key.append(Entry("•", theme().ink, "one run"))
        if any(mark.split == UNSEEN for mark in chart.marks):
            key += [Entry("●", theme().muted, "trained items"), Entry("○", theme().muted, "unseen items")]
        return key

    def _number(self, value: float) -> str:
        return percent(value / 100) if self.chart.is_share else number_text(value)

    def _write(self, text: str, x: float, y: float, width: float, colour: str = "") -> None:
        """Write a text above a point, if it fits the width, which is measured in places."""
        if QFontMetrics(self.small_font()).horizontalAdvance(text) <= width * self._place_pixels():
            item: Any = pg.TextItem(text, colour or theme().ink, anchor=(0.5, 1.1))
            item.setFont(self.small_font())
            item.setPos(x, y)
            self.axes.addItem(item)


def _fitted(label: str, width: int, metrics: QFontMetrics) -> str:
    lines = wrapped(label, width, metrics.horizontalAdvance, _MOST_LABEL_LINES)
    return "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in lines).strip()
