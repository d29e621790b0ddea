"""The part of the sweep window that plots one sweep, and exports it."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from raamsim.data.exporting import names_table, write_table
from raamsim.data.files import write_atomically
from raamsim.gui.documents.document import Document
from raamsim.gui.export import figures
from raamsim.gui.export.report_page import ReportTab, pin
from raamsim.gui.panels.grid import menu_button
from raamsim.gui.views.sweep_plot import SweepPlot
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, Option, boxed, button, column, label, row
from raamsim.runs import replication, sweep_chart
from raamsim.runs.saved_sweep import SavedSweep
from raamsim.runs.sweep_results import SweepResults

_TABLE_FORMATS = {suffix: figures.FORMATS[suffix] for suffix in (".csv", ".xlsx")}


class SweepResultsPanel(QWidget):
    def __init__(self, document: Document, report: Callable[[], ReportTab]) -> None:
        super().__init__()
        self._document, self._report = document, report
        self.sweep: SavedSweep | None = None
        self.measure = Choice("Figure to plot", self._plot)
        self.axis = Choice("Plot against", self._offer_measures)
        self.plot = SweepPlot()
        exports: dict[str, Callable[[], None]] = {
            "The plot, or its numbers…": self.export_plot,
            "A row for each run…": self.export_runs,
            "Each run by length, depth and tag…": self.export_breakdown,
        }
        export = menu_button("Export", "Save the plot as a picture, or the results as a table", exports)
        self.pin_button = button("Pin to Report", "Put this plot in the report, to write under", self._pin)
        self._controls = boxed(row("Plot", self.measure, "against", self.axis, None, export, self.pin_button))
        self._controls.hide()
        self._hint = label("Click a small dot to open that run, and train it again.", "muted")
        self._hint.hide()
        layout = column(self._controls, self.plot, self._hint)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_sweep(self, sweep: SavedSweep | None, keeps_choices: bool = False) -> None:
        self.sweep = sweep
        self._controls.setVisible(sweep is not None)
        if not keeps_choices:
            self.axis.clear()
            self.measure.clear()
        if sweep:
            _offer(self.axis, sweep_chart.axes(sweep), sweep_chart.usual_axis(sweep))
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
            self._export_table("runs", replication.table(self.sweep.outcomes))

    def export_breakdown(self) -> None:
        if self.sweep and (rows := SweepResults(self.sweep.outcomes).breakdown_rows()):
            self._export_table("breakdown", [list(rows[0]), *(list(cells.values()) for cells in rows)])

    def _pin(self) -> None:
        if self.sweep:
            with dialogs.reporting(self):
                pin(self.plot, self._report(), f"{sweep_chart.title_of(self.sweep)}. {self.plot.chart.note}")

    def _export_table(self, name: str, rows: Sequence[Sequence[object]]) -> None:
        if path := dialogs.file_to_save(self, "Export", f"{self._document.name} sweep {name}", _TABLE_FORMATS):
            with dialogs.reporting(self):
                write_table(path, rows)

    def _offer_measures(self) -> None:
        if self.sweep:
            axis = self.axis.chosen.key
            _offer(self.measure, sweep_chart.measures(self.sweep, axis), sweep_chart.usual_measure(self.sweep, axis))
        self._plot()

    def _plot(self) -> None:
        axis, measure = self.axis.chosen.key, self.measure.chosen.key
        self.plot.show_chart(sweep_chart.chart(self.sweep, axis, measure) if self.sweep else sweep_chart.Chart())
        self._hint.setVisible(bool(self.plot.run_dots))


def _offer(choice: Choice, titles: dict[str, str], usual: str) -> None:
    """A list that hasn't changed is left alone, as it may be open."""
    if choice.offered != list(titles):
        choice.offer([Option(*pair) for pair in titles.items()], titles.get(usual, ""))
