"""The commands for a run's tab that are too long to stand in their declarations."""

from functools import partial

from PySide6.QtWidgets import QApplication

from raamsim.data.files import spreadsheet_text
from raamsim.gui.documents.document import Document
from raamsim.gui.editors.lesson import LessonDialog
from raamsim.gui.export import figures
from raamsim.gui.export.report_page import ReportTab, circumstances, pin, report_for
from raamsim.gui.shell.compare import Comparison
from raamsim.gui.shell.window import MainWindow
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.widgets import dialogs
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.schema import Scenario

_SWEEP_SIZE = 1020, 660
_COMPARISON_SIZE = 1280, 760


def export_view(window: MainWindow, run: Workspace) -> None:
    """Save the view that is showing as a picture or a table."""
    view = run.shown_view()
    if path := dialogs.file_to_save(run, "Export", f"{run.document.name} {view.key}", figures.FORMATS):
        figures.export(view, path)


def pin_view(window: MainWindow, run: Workspace) -> None:
    """Put the view that is showing in the report."""
    pin(run.shown_view(), _report_for(window, run.document), circumstances(run.document.snapshot), window)


def copy_picture(window: MainWindow, run: Workspace) -> None:
    view = run.shown_view()
    view.complete()
    QApplication.clipboard().setImage(figures.picture(view))


def copy_data(window: MainWindow, run: Workspace) -> None:
    view = run.shown_view()
    view.complete()
    QApplication.clipboard().setText(spreadsheet_text(view.data(), "\t"))


def edit_lesson(window: MainWindow, run: Workspace) -> None:
    dialog = LessonDialog(run, run.document)
    dialog.exec()
    dialog.deleteLater()


def open_sweep(window: MainWindow, run: Workspace) -> object:
    """Open the sweep window for this run, and return it."""
    # Imported here, as its plot's library would add a fifth of a second to the launch.
    from raamsim.gui.shell.sweep import SweepWindow

    sweep = SweepWindow(run.document, partial(_report_for, window, run.document))
    sweep.run_requested.connect(partial(_open_and_train, window, run.document))
    window.show_extra(sweep, [run.document], _SWEEP_SIZE)
    return sweep


def compare(window: MainWindow, run: Workspace) -> None:
    """Set this run beside another, in an extra window."""
    tabs = window.tabs
    if len(tabs.runs) < 2:
        text = "Comparing needs a second open run. A copy of this one can be changed and trained afresh."
        if not dialogs.confirm(window, text, "Duplicate this run"):
            return
        tabs.duplicate(run.document)
    window.show_extra(Comparison(tabs.runs_by_title(), run.document), tabs.runs, _COMPARISON_SIZE)


def _open_and_train(window: MainWindow, swept: Document, scenario: Scenario) -> None:
    document = window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook())).document
    document.family = swept.family
    document.train()
    window.raise_()
    window.activateWindow()


def _report_for(window: MainWindow, document: Document) -> ReportTab:
    return report_for(document, window.tabs.runs_by_title())
