"""The lecture that a command acts on, and the ways between a scene and a run's tab."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.theme import look
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.editor import LectureEditor, wait_until_ready
from raamsim.gui.lectures.forms import has_steps
from raamsim.gui.lectures.handout import write_handout
from raamsim.gui.lectures.slide import captured, set_up
from raamsim.gui.panels.panel import View
from raamsim.gui.shell.desk import Desk
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.dialogs import toast
from raamsim.lectures.lecture import END, Lecture, Scene
from raamsim.runs.runfile import Bookmark, Notebook, Saved

if TYPE_CHECKING:
    from raamsim.gui.shell.workspace import Workspace


class ActiveLecture:
    """An editor on its desk, with the deeds that are too long for a command's declaration."""

    def __init__(self, desk: Desk, editor: LectureEditor) -> None:
        self.desk = desk
        self.editor = editor
        self.document = editor.document

    def give(self, number: int) -> None:
        for editor in self.desk.runs.editors:
            editor.stop_giving()
        self.editor.give(number)

    def add_words(self) -> None:
        self.document.insert("Add scene", Scene())
        self.editor.words.start_title()

    def open_scene(self) -> None:
        """As it is before any Next."""
        scene = self.document.scene
        start = scene and self.document.lecture.start_of(scene)
        assert scene and start
        if not wait_until_ready(self.desk, self.document, [start]):
            return
        engine_loading().wait()
        prepared = self.document.preparation.ready(start)
        assert prepared
        bookmark = Bookmark(item=scene.item, route=scene.route, step=scene.step)
        workspace = self.desk.runs.add(Saved(prepared.snapshot, Notebook(bookmark=bookmark)))
        run = workspace.document
        run.trainer.timeline = list(prepared.timeline)
        first, *others = scene.views
        view = workspace.show_view(first.view) if first.view in views_for(run.scenario) else None
        if isinstance(view, View):
            set_up(view, first, self.document.lecture.runs)
        if others and (second := views_for(run.scenario).get(others[0].view)):
            workspace.second_choice.setCurrentText(second.title)
        run.show_step(scene.step, scene.is_learning)
        run.weights_changed.emit()  # For the timeline.

    def update_scene(self) -> None:
        """Outside presenting a tab shows one view, so the scene keeps its second if the run has that."""
        workspace, old = self.desk.runs.last_workspace, self.document.scene
        assert workspace and old
        right_panel: list[View] = [workspace.curves, workspace.scores]
        views = [view for view in right_panel if view.key == old.views[0].view] or shown_in(workspace)
        with explain():
            lecture, scene = captured(self.document.lecture, views, old)
        run = workspace.document
        kept = [shown for shown in old.views[len(views) :] if shown.view in views_for(run.scenario)]
        shown = [*scene.views, *kept]
        last = scene.train_to
        is_there = lecture.starts_untrained(scene) if last == END else (last or 0) <= run.snapshot.position.epoch
        scene = scene.replace(views=shown, walks=scene.walks and has_steps(shown), train_to=None if is_there else last)
        self.document.update(scene, lecture)

    def export_handout(self) -> None:
        document = self.document
        path = dialogs.file_to_save(self.desk, "Export handout", document.name, {".pdf": "Handout"})
        points = [point for scene in document.lecture.scenes for point in document.lecture.points_of(scene)]
        if path is None or not wait_until_ready(self.desk, document, points):
            return
        theme = look().name
        QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
        try:
            _use_theme("light")  # It is for paper.
            write_handout(document.preparation, path)
        finally:
            _use_theme(theme)
            QApplication.restoreOverrideCursor()
            document.prepare()
        toast(self.desk, f"Written: {path.name}")


def start_lecture(desk: Desk) -> None:
    desk.runs.add_lecture(Lecture((Scene(title="A new lecture"),))).words.start_title()


def shown_in(workspace: Workspace) -> list[View]:
    """Two, if a second is being presented."""
    if workspace.view is None:
        raise UserError(f'The tab "{workspace.document.name}" is showing its data. Choose a view there first.')
    second = workspace.second.view if not workspace.second.isHidden() else None
    return [workspace.view, second] if second else [workspace.view]


def add_scene(desk: Desk, views: list[View]) -> None:
    """To the lecture that was used last, or else to a new one. The run's tab stays in front."""
    editor = desk.runs.last_editor
    with explain():
        lecture, scene = captured(editor.document.lecture if editor else Lecture(), views)
    document = (editor or desk.runs.add_lecture(Lecture(), is_shown=False)).document
    document.insert("Add scene", scene, lecture)
    toast(desk, f"Added as scene {document.number + 1} of “{document.name[:40]}”")


def _use_theme(name: str) -> None:
    if look().name != name:
        look().choose(name)
