"""Making a lecture in the main window: its scenes, and their undo history."""

import os
import random

import pytest
from gui.lecture_editor.scenes import STACK, previewed, titles
from looking import layout_problems
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QApplication, QLabel, QPushButton
from strangers.hands import Hands, within_reach
from strangers.stranger import ODD_TEXTS

from raamsim.gui.widgets.controls import options_of
from raamsim.lectures.lecture import MOST_CAPTION, MOST_LINES, MOST_NOTES, MOST_TITLE, SceneView
from raamsim.limits import MAX_SCENES
from raamsim.models.common.settings import MAX_EPOCHS

CTRL = Qt.KeyboardModifier.ControlModifier


def test_each_change_to_the_list_can_be_undone_and_redone(edit, window, qtbot):
    editor = edit("a", "b", "c")
    editor.scenes.setCurrentRow(1)
    history = [("abc", 1)]
    for name, expected in (("scene-up", ("bac", 0)), ("duplicate", ("bbac", 1)), ("scene-down", ("babc", 2))):
        window.perform(name)
        assert (titles(editor), editor.scenes.currentRow()) == expected
        history.append(expected)
    qtbot.keyClick(editor.scenes, Qt.Key.Key_Delete)
    assert titles(editor) == "bac" and editor.document.is_modified
    for expected in reversed(history):
        window.perform("undo")
        assert (titles(editor), editor.scenes.currentRow()) == expected
    assert not editor.document.is_modified and not window.commands["undo"].isEnabled()
    window.perform("redo")
    assert titles(editor) == "bac" and window.commands["undo"].text() == "&Undo: Move scene"


@pytest.mark.parametrize(("start", "before", "expected"), [(0, 3, "bca"), (0, 2, "bac"), (2, 0, "cab")])
def test_a_dragged_scene_lands_where_it_was_dropped(edit, start, before, expected):
    editor = edit("a", "b", "c")
    editor.scenes.setCurrentRow(start)
    editor.scenes.model().moveRow(QModelIndex(), start, QModelIndex(), before)
    assert titles(editor) == expected and editor.document.scene.title == "abc"[start]


def test_a_lecture_with_no_scenes_left_can_start_again(edit, window, qtbot):
    editor = edit(STACK)
    window.perform("delete-scene")
    usable = [button.text() for button in editor.findChildren(QPushButton) if button.isEnabled() and button.isVisible()]
    assert sorted(usable) == ["Add a scene of words", "Bring in slides…", "Share"]
    assert not editor.preview.slide.views
    window.perform("add-words")
    qtbot.keyClicks(QApplication.focusWidget(), "Again")
    assert titles(editor) == editor.preview.slide.scene.title == "Again"


def test_typing_is_undone_a_stretch_at_a_time_even_from_inside_its_field(edit, qtbot):
    editor = edit("")
    title, notes = editor.words.fields["title"], editor.words.fields["notes"]
    qtbot.keyClicks(title, "Trees")
    qtbot.keyClicks(notes, "Ask them")
    notes.selectAll()
    qtbot.keyClicks(notes, "oops")
    title.setFocus()
    for expected in (("Trees", "Ask them"), ("Trees", ""), ("", "")):
        qtbot.keyClick(title, Qt.Key.Key_Z, CTRL)
        scene = editor.document.scene
        assert (title.text(), notes.text()) == (scene.title, scene.notes) == expected
    assert not editor.document.is_modified


def test_typing_leaves_the_previews_views_as_they_are(edit, qtbot):
    editor = edit(STACK)
    previewed(editor, qtbot)
    [view] = editor.preview.slide.views
    height = view.height()
    qtbot.keyClicks(editor.words.fields["caption"], "After {{epoch}}")
    assert editor.preview.slide.caption == "After 5"
    editor.words.fields["caption"].insertPlainText(" word" * 100)
    assert editor.preview.slide.views == [view] and view.height() < height


@pytest.mark.parametrize(
    ("name", "limit"), [("title", MOST_TITLE), ("lines", MOST_LINES), ("caption", MOST_CAPTION), ("notes", MOST_NOTES)]
)
def test_too_much_text_is_refused_and_what_was_there_stays(edit, name, limit):
    editor = edit("")
    field, full = editor.words.fields[name], "😀 " * (limit // 2)
    insert = field.insert if name == "title" else field.insertPlainText
    insert(full)
    assert getattr(editor.document.scene, name) == full
    field.selectAll()
    insert("x" * (limit + 1))
    assert field.text() == getattr(editor.document.scene, name) == full
    assert f"{limit:,} at most" in editor.words.hint.text()


@pytest.mark.rest
def test_the_form_says_what_next_does_and_the_preview_tries_it(edit, window, qtbot, settle):
    editor = edit(STACK, "after")
    previewed(editor, qtbot)
    form = editor.picture
    form.second.pick_key("curves")
    form.training.pick_key("epoch")
    assert editor.document.scene.train_to == 15 and not form.warning.isVisible()
    form.epoch.setValue(4)
    assert form.warning.isVisible()
    form.epoch.setValue(7)
    assert [view.key for view in editor.preview.slide.views] == ["unrolled", "curves"]
    window.perform("forward")
    settle(editor.preview.player.document)
    assert editor.preview.player.document.snapshot.position.epoch == 7
    window.perform("forward")
    assert editor.scenes.currentRow() == 1
    editor.scenes.setCurrentRow(0)
    form.walks.click()
    assert editor.preview.player.document.step == 0
    form.first.pick_key("weights")
    assert not editor.document.scene.walks and not form.walks.isEnabled()


def test_adding_a_scene_stays_in_the_run_and_takes_what_is_on_the_screen(opened, window):
    workspace = opened("stack", "paper", 20)
    workspace.console.ask("0 1")
    view = workspace.show_view("map")
    window.perform("add-scene")
    [editor] = window.tabs.editors
    scene = editor.document.scene
    assert window.tabs.workspace is workspace and "scene 1" in window.findChild(QLabel, "toast").text()
    assert (scene.item, scene.views[0].view, scene.views[0].options) == ("0 1", "map", options_of(view))
    assert editor.document.lecture.runs[scene.run] is workspace.document.snapshot
    workspace.show_view("weights")
    window.perform("add-scene")
    shown = [[shown.view for shown in scene.views] for scene in editor.document.lecture.scenes]
    assert shown == [["map"], ["weights"]] and len(editor.document.lecture.runs) == 1


def test_a_scene_added_in_mid_training_stays_as_it_was_then(opened, window, qtbot):
    run = opened("stack").document
    run.train(MAX_EPOCHS)
    qtbot.waitUntil(lambda: run.snapshot.is_trained)
    then = run.snapshot
    window.perform("add-scene")
    qtbot.waitUntil(lambda: run.snapshot.position.epoch > then.position.epoch)
    [editor] = window.tabs.editors
    window.tabs.show_page(editor)
    assert previewed(editor, qtbot).snapshot is then


def test_a_scene_goes_after_the_chosen_one_of_the_lecture_that_was_shown_last(edit, opened, window):
    first, second = edit("a", "b"), edit("c")
    window.tabs.show_page(first)
    opened("stack")
    window.perform("add-scene")
    assert [bool(scene.run) for scene in first.document.lecture.scenes] == [False, True, False]
    assert titles(second) == "c"


def test_a_full_lecture_says_so(edit, window, user):
    editor = edit(*["a"] * MAX_SCENES)
    window.perform("duplicate")
    assert "at most" in user.asked[0] and not editor.document.is_modified


def test_a_scene_is_opened_as_a_run_changed_and_updated(edit, opened, window, user, settle):
    views = [SceneView(view="step"), SceneView(view="curves")]
    editor = edit(STACK.replace(views=views, step=1, caption="Mine", train_to=6))
    window.perform("update-scene")
    assert "Open this scene as a run first" in user.asked.pop()
    opened("parse-trees")
    window.tabs.show_page(editor)
    window.perform("open-scene")
    workspace = window.tabs.workspace
    run = workspace.document
    assert (run.snapshot.position.epoch, run.current_text, run.step, workspace.view.key) == (5, "1 1 0", 1, "step")
    run.train(3)
    settle(run)
    workspace.show_view("corpus")
    window.tabs.show_page(editor)
    window.perform("update-scene")
    assert "not showing a picture" in user.asked[0] and not editor.document.is_modified
    workspace.show_view("weights")
    window.perform("update-scene")
    scene = editor.document.scene
    assert (scene.title, scene.caption, scene.train_to) == ("Stack", "Mine", None)
    assert [shown.view for shown in scene.views] == ["weights", "curves"]
    assert editor.document.lecture.runs[scene.run] is run.snapshot


@pytest.mark.parametrize("size", [(1024, 720), (1280, 670)])
def test_the_tab_fits_a_small_screen(edit, window, qtbot, size):
    window.resize(*size)
    editor = edit(STACK.replace(train_to=3), "Words")
    previewed(editor, qtbot)
    for number in (0, 1):
        editor.scenes.setCurrentRow(number)
        qtbot.wait(20)
        assert window.size().toTuple() == size and layout_problems(window) == []
        assert editor.preview.slide.width() > 500


def test_a_stranger_cannot_break_the_editor(edit, opened, window, qtbot):
    opened("parse-trees")
    editor = edit(STACK, "Words", STACK.replace(walks=True, train_to=8))
    first, chance = editor.document.lecture, random.Random(int(os.environ.get("RAAMSIM_SEED", 1)))
    hands = Hands(chance, lambda: chance.choice(ODD_TEXTS))
    names = ["undo", "redo", "forward", "back", "duplicate", "scene-up", "delete-scene", "update-scene", "add-words"]
    for _ in range(90):
        window.perform(chance.choice(names))
        if widgets := within_reach(chance.choice([editor.picture, editor.scenes.parentWidget()])):
            hands.touch(chance.choice(widgets))
        if editor.stage:
            editor.stop_giving()
        window.tabs.show_page(editor)
        qtbot.wait(1)
        assert editor.scenes.count() == len(editor.document.lecture.scenes)
    editor.document.undo_stack.setIndex(0)
    assert editor.document.lecture is first


def test_the_form_says_that_next_trains_a_comparison(edit):
    editor = edit(STACK.replace(views=[SceneView(view="compare")]), STACK)
    assert editor.picture.comparing.isVisible() and not editor.picture.training.isVisible()
    editor.scenes.setCurrentRow(1)
    assert editor.picture.training.isVisible() and not editor.picture.comparing.isVisible()


def test_a_new_scene_has_the_title_of_its_experiment(opened, window):
    title = opened("translation-generalise").document.scenario.title
    window.perform("add-scene")
    assert window.tabs.editors[0].document.scene.title == title
