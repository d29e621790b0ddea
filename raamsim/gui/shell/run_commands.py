"""What the commands that act on one run do."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from raamsim.data.files import spreadsheet_text
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.editors.lesson import edit_lesson
from raamsim.gui.export import figures
from raamsim.gui.export.report import export_report
from raamsim.gui.panels.changing import redo, undo
from raamsim.gui.panels.panel import View
from raamsim.gui.shell.compare import Comparison
from raamsim.gui.shell.sweep import Sweep
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice
from raamsim.runs.lessons import as_text, background

if TYPE_CHECKING:
    from raamsim.gui.shell.window import MainWindow

_EXPORT_SIZE = 1000, 600


def run_commands(window: MainWindow, workspace: Workspace) -> dict[str, Callable[[], object]]:
    runs, document, transport, lesson = window.runs, workspace.document, workspace.transport, workspace.lesson
    scenario = document.scenario
    about = f"## {as_text(scenario.title)}\n\n{as_text(scenario.about)}\n\n{background(scenario)}"

    def view() -> View:
        engine_loading().wait()
        assert workspace.view
        return workspace.view

    def completed() -> View:
        view().complete()
        return view()

    def show_side(key: str) -> None:
        if workspace.side.isHidden():
            window.perform("side")
        workspace.side.open(key)

    def turn_lesson(by: int) -> None:
        show_side("lesson")
        lesson.go_to(lesson.number + by)
        lesson.focus_text()

    return {
        "save": partial(runs.saving.save, document),
        "save-as": partial(runs.saving.save, document, asks_where=True),
        "duplicate": partial(runs.duplicate, document),
        "export": lambda: export_view(workspace, view().key),
        "report": partial(export_report, window, dict(zip(runs.titles(), runs.documents, strict=True)), document),
        "close": partial(runs.close_run, workspace),
        "undo": partial(undo, window, document),
        "redo": partial(redo, window, document),
        "copy-picture": lambda: QApplication.clipboard().setImage(figures.picture(completed())),
        "copy-data": lambda: QApplication.clipboard().setText(spreadsheet_text(completed().data(), "\t")),
        "settings": partial(show_side, "settings"),
        "corpus": partial(workspace.show_view, "corpus"),
        "edit-lesson": partial(edit_lesson, workspace, document),
        "train": transport.toggle,
        "epoch": partial(document.train, 1),
        "epochs": transport.train_some,
        "reset": document.reset,
        "slower": lambda: transport.speed.setValue(transport.speed.value() - 1),
        "faster": lambda: transport.speed.setValue(transport.speed.value() + 1),
        "sweep": partial(open_sweep, window, document),
        "compare": partial(_compare, window, document),
        "console": workspace.console.prompt.setFocus,
        "next-item": partial(document.move_item, 1),
        "previous-item": partial(document.move_item, -1),
        "forward": partial(workspace.move_step, 1),
        "back": partial(workspace.move_step, -1),
        "lesson-next": partial(turn_lesson, 1),
        "lesson-back": partial(turn_lesson, -1),
        "window": lambda: _detach(window, view()),
        "present": window.presenting.toggle,
        "background": partial(window.show_page, "About this experiment", about),
    }


def export_view(workspace: Workspace, key: str) -> None:
    """The view that is showing is exported just as it is."""
    document, shown = workspace.document, workspace.view
    if path := dialogs.file_to_save(workspace, "Export", f"{document.name} {key}", figures.FORMATS):
        view = shown if shown and shown.key == key else figures.unseen_view(document, key, _EXPORT_SIZE)
        with dialogs.reporting(workspace):
            figures.export(view, path)
        if view is not shown:
            view.deleteLater()


def open_sweep(window: MainWindow, document: Document) -> Sweep:
    sweep = Sweep(document)
    window.show_satellite(sweep, [])
    return sweep


def _compare(window: MainWindow, document: Document) -> None:
    runs = window.runs
    if len(runs.documents) < 2:
        text = "Comparing needs a second open run. A copy of this one can be changed and trained afresh."
        if not dialogs.confirm(window, text, "Duplicate this run"):
            return
        runs.duplicate(document)
    documents = dict(zip(runs.titles(), runs.documents, strict=True))
    window.show_satellite(Comparison(documents, document), runs.documents, (1280, 760))


def _detach(window: MainWindow, view: View) -> None:
    own = type(view)(view.document)
    own.setWindowTitle(f"{view.title} – {view.document.name}")
    view.document.rebuilt.connect(own.close_if_unsuited)
    window.show_satellite(own, [view.document])
    for box, model in zip(own.findChildren(Choice), view.findChildren(Choice), strict=True):
        if box.currentText() != model.currentText():
            box.pick(model.currentText())
