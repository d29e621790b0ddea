"""The run that a command acts on. This imports every view, so it is itself imported only once a run is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu

from raamsim.data.files import spreadsheet_text
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.editors.lesson import LessonDialog
from raamsim.gui.export import figures
from raamsim.gui.export.report import export_report
from raamsim.gui.export.report_page import ReportTab, circumstances, pin, report_for
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.panels.panel import View
from raamsim.gui.shell.compare import Comparison
from raamsim.gui.shell.desk import Desk
from raamsim.gui.shell.lecture_commands import add_scene, shown_in
from raamsim.gui.shell.sweep import SweepWindow
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice
from raamsim.runs.lessons import as_text, background
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.schema import Scenario

_EXPORT_SIZE = 1000, 600
_SWEEP_SIZE = 1020, 660
_COMPARISON_SIZE = 1280, 760


class ActiveRun:
    """A workspace on its desk, with the deeds that are too long for a command's declaration."""

    def __init__(self, desk: Desk, workspace: Workspace) -> None:
        self.desk = desk
        self.workspace = workspace
        self.document = workspace.document

    def view(self) -> View:
        """The view that is showing, once the engine can compute for it."""
        engine_loading().wait()
        assert self.workspace.view
        return self.workspace.view

    def offer_views(self, menu: QMenu, on_choice: Callable[[str], object]) -> None:
        for key, view in views_for(self.document.scenario).items():
            menu.addAction(view.title, partial(on_choice, key)).setToolTip(tip_text(view.tip))

    def export_view(self, key: str) -> None:
        """The view that is showing is exported just as it is."""
        shown = self.workspace.view
        path = dialogs.file_to_save(self.workspace, "Export", f"{self.document.name} {key}", figures.FORMATS)
        if path is None:
            return
        view = shown if shown and shown.key == key else figures.unseen_view(self.document, key, _EXPORT_SIZE)
        with dialogs.reporting(self.workspace):
            figures.export(view, path)
        if view is not shown:
            view.deleteLater()

    def export_report(self) -> None:
        export_report(self.desk, self.desk.runs.by_title(), self.document)

    def pin_view(self, key: str) -> None:
        """The view that is showing is pinned just as it is."""
        shown, report = self.workspace.view, _report_for(self.desk, self.document)
        note = circumstances(self.document.snapshot)
        if shown and shown.key == key:
            pin(shown, report, note)
        else:
            view = figures.unseen_view(self.document, key, _EXPORT_SIZE)
            view.deleteLater()
            pin(view, report, note, self.desk)

    def write_report(self) -> None:
        self.workspace.offer_report()
        self.show_side("report")
        self.workspace.side.shown().setFocus()

    def copy_picture(self) -> None:
        view = self.view()
        view.complete()
        QApplication.clipboard().setImage(figures.picture(view))

    def copy_data(self) -> None:
        view = self.view()
        view.complete()
        QApplication.clipboard().setText(spreadsheet_text(view.data(), "\t"))

    def add_scene(self) -> None:
        add_scene(self.desk, shown_in(self.workspace))

    def add_curves(self) -> None:
        add_scene(self.desk, [self.workspace.curves])

    def undo(self) -> None:
        stack = self.document.undo_stack
        if not self.document.training_at_stake(is_undo=True) or self._may_set_aside(stack.undoText(), "Undo", "Redo"):
            stack.undo()

    def redo(self) -> None:
        stack = self.document.undo_stack
        if not self.document.training_at_stake(is_undo=False) or self._may_set_aside(stack.redoText(), "Redo", "Undo"):
            stack.redo()

    def _may_set_aside(self, step: str, verb: str, opposite: str) -> bool:
        question = f"{verb} “{step}”? The network has been trained since, and that training goes too."
        return dialogs.confirm(self.desk, f"{question}\n\n{opposite} will bring it back.", verb)

    def edit_lesson(self) -> None:
        dialog = LessonDialog(self.workspace, self.document)
        dialog.exec()
        dialog.deleteLater()

    def show_side(self, key: str) -> None:
        if self.workspace.side.isHidden():
            self.desk.toggle_panel("side")
        self.workspace.side.open(key)

    def turn_lesson(self, by: int) -> None:
        self.show_side("lesson")
        lesson = self.workspace.lesson
        lesson.go_to(lesson.number + by)
        lesson.focus_text()

    def change_speed(self, by: int) -> None:
        speed = self.workspace.transport.speed
        speed.setValue(speed.value() + by)

    def open_sweep(self) -> SweepWindow:
        sweep = SweepWindow(self.document, partial(_report_for, self.desk, self.document))
        sweep.run_requested.connect(partial(_open_and_train, self.desk, self.document))
        self.desk.show_satellite(sweep, [self.document], _SWEEP_SIZE)
        return sweep

    def compare(self) -> None:
        runs = self.desk.runs
        if len(runs.documents) < 2:
            text = "Comparing needs a second open run. A copy of this one can be changed and trained afresh."
            if not dialogs.confirm(self.desk, text, "Duplicate this run"):
                return
            runs.duplicate(self.document)
        self.desk.show_satellite(Comparison(runs.by_title(), self.document), runs.documents, _COMPARISON_SIZE)

    def detach_view(self) -> None:
        """Open a copy of the view, with the same choices, in a window of its own."""
        view = self.view()
        detached = type(view)(self.document)
        detached.setWindowTitle(f"{view.title} – {self.document.name}")
        self.document.rebuilt.connect(detached.close_if_unsuited)
        self.desk.show_satellite(detached, [self.document])
        for box, original in zip(detached.findChildren(Choice), view.findChildren(Choice), strict=True):
            if box.currentText() != original.currentText():
                box.pick(original.currentText())

    def show_background(self) -> None:
        scenario = self.document.scenario
        page = f"## {as_text(scenario.title)}\n\n{as_text(scenario.about)}\n\n{background(scenario)}"
        self.desk.show_page("About this experiment", page)


def _open_and_train(desk: Desk, swept: Document, scenario: Scenario) -> None:
    document = desk.runs.add(Saved(Snapshot.untrained(scenario), Notebook())).document
    document.family = swept.family
    document.train()
    desk.raise_()
    desk.activateWindow()


def _report_for(desk: Desk, document: Document) -> ReportTab:
    return report_for(document, desk.runs.by_title())
