"""Replicating over seeds and sweeping a setting, with a plot of the means and their ranges."""

import threading
from html import escape
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QCloseEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from raamsim.analysis.scores import describe as score_title
from raamsim.data.exporting import names_table, write_table
from raamsim.data.files import write_atomically
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import Job
from raamsim.gui.drawing.theme import look, theme
from raamsim.gui.export import figures
from raamsim.gui.views.plotted import LINE_STYLES, Entry, KeyedPlots
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, button, column, describe, label, row, spin
from raamsim.models.registry import SETTINGS
from raamsim.runs import replication
from raamsim.runs.reports import Report

_NOTHING = "nothing: seeds only"
_USUAL_VALUES = {"objects": "2, 3, 4, 5, 6", "mu": "0, 0.25, 0.5, 0.75", "jitter": "0, 1e-7, 1e-5, 1e-3, 1e-2"}
_USUAL_FIGURES = {"mu": "train.answer", "jitter": "presentations_to_low_error"}
_DOT_OFFSET = 0.08  # The seeds' dots stand beside their mean.


class _Column(NamedTuple):
    """The runs of one value of the setting, and the spread of the plotted figure over them."""

    outcomes: list[Report]
    spread: replication.Spread


class Sweep(QWidget):
    title: ClassVar[str] = "Sweep"

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        # That of the latest sweep.
        self.scenario = scenario = document.scenario
        self._show_title()
        # Those of the latest sweep in which any run finished.
        self.outcomes: list[Report] = []
        self._replication = replication.Replication()
        self._progress = QProgressBar()
        self.job = Job(self)
        self.job.ticked.connect(lambda: self._progress.setValue(round(100 * self._replication.share_done)))
        self.job.done.connect(lambda _: self._finish())
        self.job.refused.connect(self._finish)
        settings = [setting for setting in scenario.applicable_settings() if setting.name != "seed"]
        self._names = {str(setting.field.title): setting.name for setting in settings}
        self._figures: dict[str, str] = {}
        self.setting = Choice("Setting to vary", self._suggest_values, [_NOTHING, *self._names])
        self.values = QLineEdit()
        self.values.setEnabled(False)
        describe(self.values, "Values", "The setting's values, parted by commas")
        self.values.returnPressed.connect(self.start)
        self.seeds = spin("Seeds, from 1", 1, 100, 10)
        self.run_button = button("Run", "Train every run, on all cores", self._toggle, "primary")
        self._progress.setAccessibleName("Progress")
        self.measure = Choice("Figure to plot", self._plot)
        self._export_button = button("Export…", "Save the plot, or a row for each run as CSV or .xlsx", self._export)
        self.status = label("Choose what to vary, then press Run.", "muted", wrap=True)
        self.notice = label("", wrap=True)
        self.notice.hide()
        self.figure = KeyedPlots("Results")
        self._axes = self.figure.plots.add(0)
        self._axes.getAxis("left").tickStrings = lambda values, *_: [f"{value:,.10g}" for value in values]
        layout = column(
            row("Vary", self.setting, self.values, "Seeds", self.seeds, self.run_button),
            row("Plot", self.measure, self._progress, self._export_button),
            self.figure,
            self.status,
            self.notice,
            margin=8,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        look().changed.connect(self._plot)
        document.rebuilt.connect(self._follow_edit)
        if scenario.chosen_recipe.stages[-1].until:
            self._vary("objects")
        self._plot()

    @property
    def varied(self) -> str:
        return self._names.get(self.setting.currentText(), "")

    @property
    def runs(self) -> list[Report]:
        return replication.finished(self.outcomes)

    def start_with(self, name: str, values: str) -> None:
        self._vary(name)
        self.values.setText(values)
        self.start()

    def start(self) -> None:
        if self.job.is_running:
            return
        values = [value.strip() for value in self.values.text().split(",") if value.strip()]
        vary = (self.varied, values) if self.varied else None
        self.scenario = self._document.scenario
        self._show_title()
        scenario = self.scenario
        seeds = range(1, self.seeds.value() + 1)
        self._replication = current = replication.Replication()

        def work(stop: threading.Event) -> None:
            current.train(replication.plan(scenario, seeds, vary), stop)

        self.job.start(work)
        self.run_button.setText("Cancel")
        self._notify("Training…")
        if not self.outcomes:
            self.status.clear()

    def draw_on(self, painter: QPainter) -> None:
        self.figure.draw_on(painter)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.job.close()

    def _show_title(self) -> None:
        self.setWindowTitle(f"Replicate or sweep – {self.scenario.name}, {self.scenario.recipe} recipe")

    def _follow_edit(self) -> None:
        if self.outcomes and not self.job.is_running:
            is_same = self._document.scenario == self.scenario
            self._notify(
                "" if is_same else "The experiment has been changed since these runs. Run tries it as it is now."
            )

    def _vary(self, name: str) -> None:
        if name in SETTINGS:
            self.setting.pick(str(SETTINGS[name].field.title))

    def _toggle(self) -> None:
        if self.job.is_running:
            self.job.cancel()
            self._finish("" if self._replication.outcomes else "Cancelled.")
        else:
            self.start()

    def _notify(self, message: str) -> None:
        self.notice.setText(message)
        self.notice.setVisible(bool(message))

    def _finish(self, problem: str = "") -> None:
        """Show what has finished. If nothing has, the earlier results stay."""
        self.run_button.setText("Run")
        self._progress.reset()
        outcomes = list(self._replication.outcomes)  # After a cancel, its threads may still write to it.
        sentences = [problem] if problem else replication.shortfalls(outcomes)
        if replication.finished(outcomes):
            self._show(outcomes)
        elif self.outcomes:
            sentences.append("No run finished, so the plot still shows the earlier results.")
        self._notify(" ".join(sentences))

    def _show(self, outcomes: list[Report]) -> None:
        self.outcomes = outcomes
        runs = self.runs
        spreads = replication.summarise(runs)
        titles = {}
        for name, spread in spreads.items():
            titles[name] = score_title(name) if spread.total else name.replace("_", " ").capitalize()
        self._figures = {title: name for name, title in titles.items()}
        usual = [_USUAL_FIGURES.get(name, "") for name in runs[0]["varied"]]
        telling = [*usual, "presentations_to_learn", *(name for name in titles if name.startswith("test."))]
        self.measure.offer(self._figures, next((titles[name] for name in telling if name in titles), ""))
        self._plot()

    def _suggest_values(self) -> None:
        self.values.setEnabled(bool(self.varied))
        self.values.setText(self._usual_values(self.varied) if self.varied else "")

    def _usual_values(self, name: str) -> str:
        """For most settings: half of the present value, the value, and twice it."""
        value: Any = self.scenario.value(name)
        if isinstance(value, bool):
            return "false, true"
        if name in _USUAL_VALUES:
            return _USUAL_VALUES[name]
        if value is None:
            value = getattr(self.scenario.chosen_recipe.stages[0], name)
        texts = []
        for factor in (0.5, 1, 2):
            tried = min(factor * (value or 0.1), SETTINGS[name].bounds["le"])
            texts.append(str(max(1, round(tried))) if isinstance(value, int) else f"{tried:g}")
        return ", ".join(dict.fromkeys(texts))

    def _plot(self) -> None:
        name = self._figures.get(self.measure.currentText(), "")
        self._axes.clear()
        self._export_button.setEnabled(bool(self.runs))
        columns = []
        for _, outcomes in replication.by_value(self.outcomes):
            if spread := replication.summarise(replication.finished(outcomes)).get(name):
                columns.append(_Column(outcomes, spread))
        if columns:
            self._label(columns)
            self._draw(columns, name)
        else:
            self.figure.plots.dress(self._axes, "", "")

    def _label(self, columns: list[_Column]) -> None:
        varied = next(iter(columns[0].outcomes[0]["varied"]), "")
        total = columns[0].spread.total
        across = str(SETTINGS[varied].field.title) if varied else ""
        up = self.measure.currentText() + (f", of {total:,}" if total else "")
        self.figure.plots.dress(self._axes, across, escape(up))
        ticks = [_tick_label(outcomes, varied) for outcomes, _ in columns]
        self._axes.getAxis("bottom").setTicks([list(enumerate(ticks))])
        self._axes.getAxis("left").setWidth(self.fontMetrics().height() * 5.5)
        ranges = []
        for tick, (outcomes, spread) in zip(ticks, columns, strict=True):
            ranges.append(f"{tick}: {spread.text(len(replication.finished(outcomes)))}")
        self.status.setText(";   ".join(ranges))

    def _draw(self, columns: list[_Column], name: str) -> None:
        colours = theme()
        axes = self._axes
        xs = np.arange(len(columns))
        means, lows, highs = np.array([(spread.mean, spread.low, spread.high) for _, spread in columns]).T
        dots = []
        for x, (outcomes, _) in enumerate(columns):
            for run in replication.finished(outcomes):
                numbers = replication.figures(run)
                if name in numbers:
                    dots.append((x + _DOT_OFFSET, numbers[name]))
        pen = pg.mkPen(colours.accent, width=2)
        axes.addItem(pg.ScatterPlotItem(pos=np.array(dots), pen=None, brush=colours.muted, size=6))
        axes.addItem(pg.ErrorBarItem(x=xs, y=means, top=highs - means, bottom=means - lows, beam=0.06, pen=pen))
        axes.plot(
            xs, means, pen=pen, symbol="o", symbolBrush=colours.accent, symbolPen=None, symbolSize=12, antialias=True
        )
        key = [Entry("●", colours.accent, "mean, with its range"), Entry("•", colours.muted, "one seed")]
        top = float(highs.max())
        paper = self.scenario.comparable_paper_scores.get(name)
        if paper and columns[0].spread.total:
            right, total = paper
            level = right / max(total, 1) * columns[0].spread.total
            dashes = pg.mkPen(colours.colour(1), width=2, style=LINE_STYLES["dashes"])
            axes.addItem(pg.InfiniteLine(level, angle=0, pen=dashes))
            key.append(Entry("dashes", colours.colour(1), f"the paper: {right} of {total}"))
            top = max(top, level)
        axes.setRange(xRange=(-0.5, len(columns) - 0.5), yRange=(min(0, float(lows.min())), top or 1), padding=0.05)
        self.figure.set_key(key)

    def _export(self) -> None:
        path = dialogs.file_to_save(self, "Export", f"{self.scenario.name} sweep", figures.FORMATS)
        with dialogs.reporting(self):
            if path and names_table(path):
                write_table(path, replication.table(self.outcomes))
            elif path:
                write_atomically(path, figures.encoded(self, path.suffix.lower()))


def _tick_label(outcomes: list[Report], varied: str) -> str:
    """Says so if runs are missing, because an exported plot has no other note."""
    if not varied:
        return replication.runs_text(outcomes)
    value = outcomes[0]["varied"][varied]
    return f"{value} ({replication.runs_text(outcomes)})" if replication.unfinished(outcomes) else str(value)
