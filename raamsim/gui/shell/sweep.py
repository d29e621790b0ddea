"""The sweep window: what to vary, the training of its runs, and the sweeps that are kept with the run."""

import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QProgressBar, QWidget

from raamsim.data.files import write_atomically
from raamsim.data.spreadsheets import names_table, write_table
from raamsim.data.text import counted
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import Job
from raamsim.gui.export import figures
from raamsim.gui.export.report import ReportTab, pin
from raamsim.gui.panels.grid import menu_button
from raamsim.gui.views.sweep_plot import (
    SweepChart,
    SweepPlot,
    axes_of,
    chart_of,
    measures_of,
    title_of,
    usual_axis,
    usual_measure,
)
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import (
    Choice,
    Option,
    boxed,
    button,
    check,
    clear,
    column,
    describe,
    label,
    row,
    scrolling,
    spin,
)
from raamsim.runs import variants as variation
from raamsim.runs.results import Report
from raamsim.runs.sweep_results import SweepResults, as_table
from raamsim.runs.sweeps import Sweep, fingerprint, scenario_of
from raamsim.scenario.schema import Scenario

_SIDE_WIDTH = 18  # In lines of text.
_SECONDS_BETWEEN_PLOTS = 2
_EDITED = "You have changed the experiment since these runs. Press Run to test it as it is now."


class _Attempt:
    """One press of Run. `train` runs on another thread, and plans the sweep there, because that can be slow too."""

    def __init__(self, scenario: Scenario, grid: Mapping[str, Sequence[str]], seeds: int) -> None:
        self._plan = partial(Sweep, scenario, range(1, seeds + 1), grid)
        self.sweep: Sweep | None = None
        self.kept: SweepResults | None = None  # Its entry in the notebook.
        self.kept_at = time.monotonic()

    def train(self, stop: threading.Event) -> None:
        self.sweep = self._plan()
        self.sweep.train(stop)

    def progress_text(self) -> str:
        if not self.sweep:
            return "Preparing the runs…"
        done = sum(outcome["status"] != "cancelled" for outcome in self.sweep.results.outcomes)
        return f"{done:,} of {counted(len(self.sweep.runs), 'run')} done"


class SweepWindow(QWidget):
    """Plans, trains and plots a sweep. Its runs go into the notebook as they finish, so cancelling keeps them."""

    run_requested = Signal(object)  # The scenario of one of its runs.

    def __init__(self, document: Document, report: Callable[[], ReportTab]) -> None:
        super().__init__()
        self.document = document
        self._attempt: _Attempt | None = None
        self._listed: list[SweepResults] = []
        self._fingerprint = ""
        self.job = Job(self)
        self.job.ticked.connect(self._show_progress)
        self.job.done.connect(lambda _: self._finish())
        self.job.refused.connect(self._finish)
        self.first = VariableForm("Vary", "Only the seed", lambda: document.scenario)
        self.second = VariableForm("And also vary", "Nothing else", lambda: document.scenario)
        self.seeds = spin("Seeds, from 1", 1, 100, 10, self._show_plan)
        self.seeds.setKeyboardTracking(True)
        self.run_button = button("Run", "Train a new network for every run, on all cores", self._toggle, "primary")
        self.status = label("", wrap=True)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Progress")
        self._progress.hide()
        self.saved = Choice("Results kept with this run", self._show_chosen, tip="Choose one to look at it again")
        self.delete_button = button("Delete…", "Delete the chosen sweep", self._delete)
        self.results = SweepResultsPanel(document, report)
        # Queued, as a dialog must not open while pyqtgraph handles the click.
        self.results.plot.run_chosen.connect(self._open_run, Qt.ConnectionType.QueuedConnection)
        self.notice = label("", "notice", wrap=True)
        self._lay_out()
        for form in (self.first, self.second):
            form.changed.connect(self._show_plan)
            form.submitted.connect(self.start)
        self.first.choice.activated.connect(lambda _: self.second.offer(taken=self.first.name))
        document.rebuilt.connect(self._follow_edit)
        document.status_changed.connect(self._follow_notebook)
        if document.scenario.chosen_recipe.stages[-1].until:
            self.first.choice.pick_key("objects")
        self._follow_edit()

    @property
    def runs(self) -> list[Report]:
        """The finished runs of the sweep that is showing."""
        return self.results.sweep.finished if self.results.sweep else []

    def start_with(self, name: str, values: str) -> None:
        self.first.fill_in(name, values)
        self.start()

    def start(self) -> None:
        if not self.job.is_running:
            self._attempt = _Attempt(self.document.scenario, self._grid(), self.seeds.value())
            self.job.start(self._attempt.train)
            self.run_button.setText("Cancel")
            self._progress.show()
            self._notify("")
            self._show_progress()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.job.close()
        self._keep()

    def _lay_out(self) -> None:
        em = self.fontMetrics().height()
        self._second_part = boxed(column(label("And also vary", "heading"), self.second))
        seeds = row(label("Seeds", "heading"), self.seeds)
        running = column(seeds, self.run_button, self.status, self._progress)
        parts = column(column(label("Vary", "heading"), self.first), self._second_part, running, None)
        parts.setSpacing(em)
        form = scrolling(boxed(parts))
        form.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        kept = row(label("Kept with this run", "heading"), None, self.delete_button)
        self._kept_part = boxed(column(kept, self.saved))
        side_parts = column(form, self._kept_part)
        side_parts.setStretch(0, 1)
        self._side = boxed(side_parts)
        plot = column(self.results, self.notice)
        plot.setStretch(0, 1)
        layout = row(self._side, plot, margin=8)
        layout.setSpacing(em)
        self.setLayout(layout)

    def _grid(self) -> dict[str, list[str]]:
        forms = (self.first, self.second) if self.first.name else ()
        return {form.name: form.values for form in forms if form.name}

    def _show_plan(self) -> None:
        self._second_part.setVisible(bool(self.first.name))
        em = self.fontMetrics().height()
        widths = [box.sizeHint().width() + em for form in (self.first, self.second) for box in form.boxes.values()]
        self._side.setFixedWidth(max([em * _SIDE_WIDTH, *widths]))
        if not self.job.is_running:
            counts, seeds = [len(values) for values in self._grid().values()], self.seeds.value()
            factors = " × ".join([*map(str, counts), counted(seeds, "seed")])
            runs = counted(math.prod(counts) * seeds, "run")
            plan = f"{factors} = {runs}" if counts else runs
            scenario = self.document.scenario
            is_redrawn = scenario.settings.test_share and "split_seed" not in self._grid()
            split = ". Each seed holds out other items." if is_redrawn else ""
            self.status.setText(f"{plan}, {scenario.recipe} recipe{split}")

    def _show_progress(self) -> None:
        if attempt := self._attempt:
            self._progress.setValue(round(100 * attempt.sweep.share_done) if attempt.sweep else 0)
            self.status.setText(attempt.progress_text())
            if time.monotonic() - attempt.kept_at > _SECONDS_BETWEEN_PLOTS:
                self._keep()

    def _toggle(self) -> None:
        if self._attempt:
            self.job.cancel()
            self._finish("" if self._attempt.sweep else "Cancelled.")
        else:
            self.start()

    def _finish(self, problem: str = "") -> None:
        """End the attempt, and say what went wrong. If no run has finished, the earlier results stay."""
        assert self._attempt
        self._keep()
        attempt, self._attempt = self._attempt, None
        self.run_button.setText("Run")
        self._progress.hide()
        self._show_plan()
        self._follow_notebook()
        if attempt.kept:
            self._notify_of_chosen()
        else:
            sentences = attempt.sweep.results.problems() if attempt.sweep and not problem else [problem]
            if self.results.sweep:
                sentences.append("No run finished, so the plot still shows the earlier results.")
            self._notify(" ".join(sentences))

    def _keep(self) -> None:
        """Put the runs that have ended into the notebook, in place of the fewer that were there."""
        if (attempt := self._attempt) and attempt.sweep:
            earlier, sweep = attempt.kept, attempt.sweep.results.as_saved()
            if sweep != earlier and sweep.finished:
                attempt.kept = sweep
                is_watched = earlier is not None and self.results.sweep is earlier
                if is_watched or earlier is None:
                    self.results.show_sweep(sweep, keeps_choices=is_watched)
                self.document.write_down(sweeps=[*self._all_but(earlier), sweep])
            attempt.kept_at = time.monotonic()

    def _all_but(self, sweep: SweepResults | None) -> list[SweepResults]:
        return [other for other in self.document.notebook.sweeps if other is not sweep]

    def _open_run(self, outcome: Report) -> None:
        with dialogs.reporting(self):
            if not self.results.sweep or self.results.sweep.fingerprint != self._fingerprint:
                raise UserError("That run cannot be repeated, because the experiment has been changed since.")
            self.run_requested.emit(scenario_of(self.document.scenario, outcome))

    def _delete(self) -> None:
        sweep = self.results.sweep
        if sweep and dialogs.confirm(self, f"Delete “{title_of(sweep)}”? This can't be undone.", "Delete"):
            self.document.write_down(sweeps=self._all_but(sweep))

    def _follow_edit(self) -> None:
        scenario = self.document.scenario
        self.setWindowTitle(f"Replicate or sweep – {self.document.name}")
        self._fingerprint = fingerprint(scenario)
        self.first.offer()
        self.second.offer(taken=self.first.name)
        self._show_plan()
        self._list_sweeps()

    def _follow_notebook(self) -> None:
        self.delete_button.setEnabled(not self.job.is_running)
        if self.document.notebook.sweeps[::-1] != self._listed:
            self._list_sweeps()

    def _list_sweeps(self) -> None:
        """List the sweeps that are kept with the run, the newest first."""
        self._listed = self.document.notebook.sweeps[::-1]
        self._kept_part.setVisible(bool(self._listed))
        marks = ["" if sweep.fingerprint == self._fingerprint else "(before an edit) " for sweep in self._listed]
        self.saved.offer(f"{len(marks) - at}. {marks[at]}{title_of(sweep)}" for at, sweep in enumerate(self._listed))
        self.saved.setCurrentIndex(next((at for at, one in enumerate(self._listed) if one is self.results.sweep), 0))
        self._show_chosen()

    def _show_chosen(self) -> None:
        sweep = self._listed[self.saved.currentIndex()] if self._listed else None
        if sweep is not self.results.sweep:
            self.results.show_sweep(sweep)
        self._notify_of_chosen()

    def _notify_of_chosen(self) -> None:
        sweep, sentences = self.results.sweep, []
        if sweep and not (self._attempt and self._attempt.kept is sweep):
            sentences = sweep.problems()
        if sweep and sweep.fingerprint != self._fingerprint:
            sentences.append(_EDITED)
        self._notify(" ".join(sentences))

    def _notify(self, message: str) -> None:
        self.notice.setText(message)
        self.notice.setVisible(bool(message))


class VariableForm(QWidget):
    """One thing to vary, and its values: numbers are typed, and names are ticked."""

    changed = Signal()
    submitted = Signal()

    def __init__(self, name: str, nothing: str, scenario: Callable[[], Scenario]) -> None:
        super().__init__()
        self._scenario, self._nothing = scenario, Option("", nothing)
        self.choice = Choice(name, self._suggest_values)
        self.numbers = QLineEdit()
        describe(self.numbers, f"{name}: values", "The setting's values, separated by commas")
        self.numbers.textChanged.connect(self.changed)
        self.numbers.returnPressed.connect(self.submitted)
        self.boxes: dict[str, QCheckBox] = {}
        self._box_layout = column()
        self._box_layout.setSpacing(2)
        self.setLayout(column(self.choice, self.numbers, self._box_layout))
        self.offer()
        self._suggest_values()

    @property
    def name(self) -> str:
        return self.choice.chosen.key

    @property
    def values(self) -> list[str]:
        if self.boxes:
            return [value for value, box in self.boxes.items() if box.isChecked()]
        return list(dict.fromkeys(self.numbers.text().replace(",", " ").split()))

    def offer(self, taken: str = "") -> None:
        """Offer everything that the scenario can vary, except what the other form has `taken`."""
        before, scenario = self.name, self._scenario()
        titles = variation.variables(scenario)
        offered = [Option(*pair) for pair in titles.items() if pair[0] not in ("seed", taken)]
        self.choice.offer([self._nothing, *offered])
        if self.name != before or (self.boxes and list(self.boxes) != list(self._named_values())):
            self._suggest_values()

    def fill_in(self, name: str, values: str) -> None:
        """Choose a variable and its values, which are separated by commas."""
        self.choice.pick_key(name if name in self.choice.offered else "")
        wanted = [value.strip().lower() for value in values.split(",")]
        for value, box in self.boxes.items():
            box.setChecked(value.lower() in wanted)
        self.numbers.setText(values)
        self.changed.emit()

    def _named_values(self) -> dict[str, str]:
        return variation.named_values(self._scenario(), self.name) if self.name else {}

    def _suggest_values(self) -> None:
        clear(self._box_layout)
        self.boxes = {}
        usual = variation.usual_names(self._scenario(), self.name) if self.name else []
        previous: QWidget = self.numbers
        for value, title in self._named_values().items():
            self.boxes[value] = box = check(title, title, self.changed.emit, is_on=value in usual)
            self._box_layout.addWidget(box)
            QWidget.setTabOrder(previous, box)
            previous = box
        takes_numbers = bool(self.name) and not self.boxes
        self.numbers.setVisible(takes_numbers)
        self.numbers.setText(variation.usual_numbers(self._scenario(), self.name) if takes_numbers else "")
        self.changed.emit()


_TABLE_FORMATS = {suffix: figures.FORMATS[suffix] for suffix in (".csv", ".xlsx")}


class SweepResultsPanel(QWidget):
    """The plot of one sweep, with the controls that choose its axes, export it and pin it."""

    def __init__(self, document: Document, report: Callable[[], ReportTab]) -> None:
        super().__init__()
        self._document, self._report = document, report
        self.sweep: SweepResults | None = None
        self.measure = Choice("Figure to plot", self._plot)
        self.axis = Choice("Plot against", self._offer_measures)
        self.plot = SweepPlot()
        exports: dict[str, Callable[[], None]] = {
            "The plot, or its numbers…": self.export_plot,
            "A row for each run…": self.export_runs,
            "Each run by length, depth and tag…": self.export_breakdown,
        }
        export = menu_button("Export", "Save the plot as a picture, or the results as a table", exports)
        self.pin_button = button("Pin to Report", "Put this plot in your report", self._pin)
        self._controls = boxed(row("Plot", self.measure, "against", self.axis, None, export, self.pin_button))
        self._controls.hide()
        self._hint = label("Click a small dot to open that run, and train it again.", "muted")
        self._hint.hide()
        layout = column(self._controls, self.plot, self._hint)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_sweep(self, sweep: SweepResults | None, keeps_choices: bool = False) -> None:
        self.sweep = sweep
        self._controls.setVisible(sweep is not None)
        if not keeps_choices:
            self.axis.clear()
            self.measure.clear()
        if sweep:
            _offer(self.axis, axes_of(sweep), usual_axis(sweep))
        self._offer_measures()

    def export_plot(self) -> None:
        path = dialogs.file_to_save(self, "Export", f"{self._document.name} sweep", figures.FORMATS)
        with dialogs.reporting(self):
            if path and names_table(path):
                write_table(path, self.plot.data())
            elif path:
                write_atomically(path, figures.encoded(self.plot, path.suffix.lower()))

    def export_runs(self) -> None:
        if self.sweep:
            self._export_table("runs", as_table(self.sweep.rows()))

    def export_breakdown(self) -> None:
        if self.sweep and (rows := self.sweep.breakdown_rows()):
            self._export_table("breakdown", as_table(rows))

    def _pin(self) -> None:
        if self.sweep:
            with dialogs.reporting(self):
                pin(self.plot, self._report(), f"{title_of(self.sweep)}. {self.plot.chart.note}")

    def _export_table(self, name: str, rows: Sequence[Sequence[object]]) -> None:
        if path := dialogs.file_to_save(self, "Export", f"{self._document.name} sweep {name}", _TABLE_FORMATS):
            with dialogs.reporting(self):
                write_table(path, rows)

    def _offer_measures(self) -> None:
        if self.sweep:
            axis = self.axis.chosen.key
            _offer(self.measure, measures_of(self.sweep, axis), usual_measure(self.sweep, axis))
        self._plot()

    def _plot(self) -> None:
        axis, measure = self.axis.chosen.key, self.measure.chosen.key
        self.plot.show_chart(chart_of(self.sweep, axis, measure) if self.sweep else SweepChart())
        self._hint.setVisible(bool(self.plot.run_dots))


def _offer(choice: Choice, titles: dict[str, str], usual: str) -> None:
    """Fill a list with these options. If they haven't changed, leave it alone, because it may be open."""
    if choice.offered != list(titles):
        choice.offer([Option(*pair) for pair in titles.items()], titles.get(usual, ""))
