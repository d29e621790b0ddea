"""The commands for lectures that are too long to stand in their declarations. Most join a scene and a run's tab."""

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
from raamsim.gui.shell.window import MainWindow
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.widgets import dialogs
from raamsim.lectures.lecture import END, Lecture, Scene, write_lecture
from raamsim.runs.runfile import Bookmark, Notebook, Saved


def start_lecture(window: MainWindow, _: object) -> None:
    window.tabs.add_lecture(Lecture((Scene(title="A new lecture"),))).words.start_title()


def give(window: MainWindow, editor: LectureEditor, number: int) -> None:
    """Give this lecture from the scene of this number, and stop any other."""
    for other in window.tabs.editors:
        other.stop_giving()
    editor.give(number)


def add_words(window: MainWindow, editor: LectureEditor) -> None:
    editor.document.insert("Add scene", Scene())
    editor.words.start_title()


def add_scene(window: MainWindow, run: Workspace) -> None:
    """Add the run's view to the lecture that was used last, or else to a new one. The run's tab stays in front."""
    editor = window.tabs.last_shown(LectureEditor)
    with explain():
        lecture, scene = captured(editor.document.lecture if editor else Lecture(), [run.shown_view()])
    document = (editor or window.tabs.add_lecture(Lecture(), is_shown=False)).document
    document.insert("Add scene", scene, lecture)
    dialogs.toast(window, f"Added as scene {document.number + 1} of “{document.name[:40]}”")


def open_scene(window: MainWindow, editor: LectureEditor) -> None:
    """Open the chosen scene in a run's tab, as it is before any press of Next."""
    document, scene = editor.document, editor.document.scene
    start = scene and document.lecture.start_of(scene)
    assert scene and start
    if not wait_until_ready(window, document, [start]):
        return
    engine_loading().wait()
    prepared = document.preparation.ready(start)
    assert prepared
    bookmark = Bookmark(item=scene.item, route=scene.route, step=scene.step)
    workspace = window.tabs.add(Saved(prepared.snapshot, Notebook(bookmark=bookmark)))
    run = workspace.document
    run.trainer.timeline = list(prepared.timeline)
    first = scene.views[0]
    view = workspace.show_view(first.view) if first.view in views_for(run.scenario) else None
    if isinstance(view, View):
        set_up(view, first, document.lecture.runs)
    run.show_step(scene.step, scene.is_learning)
    run.weights_changed.emit()  # For the timeline.


def update_scene(window: MainWindow, editor: LectureEditor) -> None:
    """Make the chosen scene show what the last run's tab shows. It keeps its second view, if the run has that."""
    workspace, old = window.tabs.last_shown(Workspace), editor.document.scene
    assert workspace and old
    views = [workspace.shown_view()]
    with explain():
        lecture, scene = captured(editor.document.lecture, views, old)
    run = workspace.document
    kept = [shown for shown in old.views[len(views) :] if shown.view in views_for(run.scenario)]
    shown = [*scene.views, *kept]
    last = scene.train_to
    is_there = lecture.starts_untrained(scene) if last == END else (last or 0) <= run.snapshot.position.epoch
    scene = scene.replace(views=shown, walks=scene.walks and has_steps(shown), train_to=None if is_there else last)
    editor.document.update(scene, lecture)


def save_without_notes(window: MainWindow, editor: LectureEditor) -> None:
    """Write a copy of the lecture that has no private notes. The tab keeps its own file."""
    document, lecture = editor.document, editor.document.lecture
    name = f"{document.name} without notes"
    if path := dialogs.file_to_save(window, "Save a copy without notes", name, document.file_kinds):
        if any(page.document.path == path.resolve() for page in window.tabs.pages):
            raise UserError(f"{path.name} is open in a tab, and its notes would be lost. Choose another name.")
        write_lecture(lecture.with_scenes([scene.replace(notes="") for scene in lecture.scenes]), path)
        dialogs.toast(window, f"Written: {path.name}")


def export_handout(window: MainWindow, editor: LectureEditor) -> None:
    """Write a PDF with a page for each scene, once all their runs are trained."""
    document = editor.document
    path = dialogs.file_to_save(window, "Export handout", document.name, {".pdf": "Handout"})
    points = [point for scene in document.lecture.scenes for point in document.lecture.points_of(scene)]
    if path is None or not wait_until_ready(window, document, points):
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
    dialogs.toast(window, f"Written: {path.name}")


def _use_theme(name: str) -> None:
    if look().name != name:
        look().choose(name)
