"""From the editor to the stage, the file and the handout."""

from gui.lecture_editor.scenes import ENDLESS, STACK, previewed, titles
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressDialog

from raamsim.gui.drawing.theme import look
from raamsim.gui.views.by_hand import ByHandView
from raamsim.gui.widgets.dialogs import what_is_replaced
from raamsim.lectures.lecture import END, Lecture, Scene, open_lecture, write_lecture
from raamsim.runs.edits import lesioned_units
from raamsim.scenario import catalogue


def test_f5_gives_the_lecture_and_stopping_chooses_the_scene_reached(edit, window, qtbot):
    editor = edit("a", "b", "c")
    editor.scenes.setCurrentRow(1)
    qtbot.keyClick(editor.scenes, Qt.Key.Key_F5)
    stage = editor.stage
    assert stage.isVisible() and stage.player.number == 0
    window.perform("give")
    window.perform("delete-scene")
    assert editor.stage is stage and titles(editor) == "abc"
    stage.player.go_to(2)
    stage.stop()
    assert editor.stage is None and editor.scenes.currentRow() == 2
    window.perform("give-from-here")
    assert editor.stage.player.number == 2


def test_there_is_one_stage_and_it_closes_with_its_lecture(edit, window):
    first = edit(STACK)
    window.perform("give")
    earlier = first.stage
    second = edit(STACK)
    window.perform("give")
    later = second.stage
    assert first.stage is None and not earlier.isVisible() and later.isVisible()
    window.tabs.close_page(second)
    assert not later.isVisible() and window.tabs.editors == [first]


def test_a_lecture_is_saved_and_reopened_with_its_runs(opened, window, user, tmp_path, qtbot):
    workspace = opened("stack", "paper", 20)
    workspace.show_view(ByHandView.key).lesion_button.click()
    window.perform("add-scene")
    window.tabs.show_page(window.tabs.editors[0])
    user.path = tmp_path / "mine.lecture"
    window.perform("save")
    window.perform("close")
    assert not user.asked and not window.tabs.editors
    window.perform("open")
    editor = window.tabs.page
    assert window.windowTitle() == "mine – raamsim" and not editor.document.is_modified
    shown = previewed(editor, qtbot)
    assert shown.snapshot.position.epoch == 20 and lesioned_units(shown.network, editor.preview.slide.views[0].space)
    assert what_is_replaced(user.path).endswith("is a lecture of 1 scene.")


def test_save_asks_before_it_replaces_a_lecture_that_changed_on_disk(window, user, tmp_path):
    path = tmp_path / "mine.lecture"
    write_lecture(Lecture((Scene(title="a"),)), path)
    window.tabs.open(str(path))
    window.perform("duplicate")
    write_lecture(Lecture((Scene(title="theirs"),)), path)
    user.replies = ["Cancel"]
    window.perform("save")
    assert "has changed" in user.asked[0] and open_lecture(path).scenes[0].title == "theirs"


def test_the_gallery_opens_the_built_in_lecture_which_save_never_changes(window, user, tmp_path, qtbot):
    original = catalogue.lecture_path("recursion").read_bytes()
    for _ in range(2):
        window.perform("gallery")
        qtbot.keyClick(window.tabs.gallery.banners[1], Qt.Key.Key_Return)
    [editor] = window.tabs.editors
    assert editor.isVisible() and editor.document.lecture.scenes == open_lecture("recursion").scenes
    editor.words.fields["title"].setText("Mine")
    user.path = tmp_path / "mine.lecture"
    window.perform("save")
    assert open_lecture(user.path).scenes[0].title == "Mine"
    assert catalogue.lecture_path("recursion").read_bytes() == original


def test_the_handout_waits_for_training_and_has_a_page_for_each_scene(edit, window, user, tmp_path):
    edit("a", STACK.replace(epoch=END), is_awaited=False)
    user.path = tmp_path / "handout.pdf"
    look().choose("dark")
    try:
        window.perform("export")
        assert look().name == "dark"
    finally:
        look().choose("light")
    assert user.path.read_bytes().count(b"/Type /Page\n") == 2


def test_waiting_for_the_handout_can_be_cancelled(edit, window, user, tmp_path):
    edit(ENDLESS, is_awaited=False)
    user.path = tmp_path / "handout.pdf"
    QTimer.singleShot(0, window, lambda: window.findChild(QProgressDialog).close())
    window.perform("export")
    assert not user.path.exists()


def test_f5_goes_on_from_where_esc_stopped(edit, window):
    editor = edit("a", "b", "c")
    window.perform("give")
    editor.stage.next()
    editor.stage.escape()
    window.perform("give")
    assert editor.stage.player.number == 1
