"""Quitting asks one question at most, and what is thrown away is gone."""

from dataclasses import replace

import pytest
from gui.tabs.deeds import answer, answers, offers, press, said, tabs, traces, write_answer
from helpers import same_weights, trained
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QFileDialog

from raamsim.gui.documents.document import LONG_TRAINING_SECONDS
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.dialogs import file_to_save
from raamsim.lectures.lecture import Lecture, Scene, open_lecture
from raamsim.runs.edits import with_noise
from raamsim.runs.runfile import Notebook, open_any, write_run


def train_for(document, seconds):
    """Make it look as if training had gone on for so long."""
    now = document.snapshot
    position = now.position._replace(seconds=now.position.seconds + seconds, presentations=10**6)
    document.trainer.run.snapshot = replace(now, learner=now.learner.copy(), position=position)
    document.is_training = True
    document.pause()


def fill_with_work(window):
    for name in ("stack", "parse-trees"):
        window.tabs.open(name)
        answer(window, f"secret of {name}")
    window.tabs.open("kinship")
    window.tabs.add_lecture(Lecture((Scene(title="old"),))).document.write("notes", "secret notes")
    window.perform("new")
    next(iter(window.extra_windows)).text.setPlainText("a b secret")
    window.session.keep(waits=True)


@pytest.mark.parametrize(
    ("deed", "is_asked"),
    [
        pytest.param(lambda run: run.console.ask("1 1 0"), False, id="asking"),
        pytest.param(lambda run: train_for(run.document, LONG_TRAINING_SECONDS - 1), False, id="short training"),
        pytest.param(lambda run: train_for(run.document, LONG_TRAINING_SECONDS), True, id="long training"),
        pytest.param(lambda run: run.document.write_down(answers={"q": "a"}), True, id="an answer"),
        pytest.param(lambda run: run.document.write_down(conclusion="So."), True, id="a report"),
        pytest.param(lambda run: run.follow("set", "hidden=5"), True, id="a setting"),
        pytest.param(lambda run: run.document.alter("Noise", lambda s: with_noise(s, 0.1)), True, id="an edit by hand"),
    ],
)
def test_only_writing_editing_and_long_training_are_asked_about(opened, window, user, deed, is_asked):
    deed(opened("stack"))
    assert tabs(window) == ["stack •" if is_asked else "stack"]
    user.replies = ["Cancel"]
    assert window.close() != is_asked and len(user.asked) == is_asked


def test_training_that_is_saved_already_isnt_counted(opened, window, user, tmp_path):
    document, user.path = opened("stack").document, tmp_path / "a.raam"
    train_for(document, 100)
    window.perform("save")
    train_for(document, 1)
    assert not document.unsaved
    train_for(document, LONG_TRAINING_SECONDS)
    assert document.unsaved


def test_any_training_counts_in_a_run_that_may_be_handed_in(opened, tmp_path):
    document = opened(str(write_answer(tmp_path / "a.raam", "mine"))).document
    train_for(document, 0.1)
    assert document.unsaved


def test_one_question_lists_it_all_and_discarding_leaves_no_trace(start, user, folder, tmp_path):
    window = start()
    fill_with_work(window)
    assert len(traces(tmp_path, "secret")) == 3
    user.replies = ["Cancel", "Quit without saving"]
    assert not window.close() and len(tabs(window)) == 4
    [question] = user.asked
    assert all(part in question for part in ("stack", "parse-trees", "lecture", "New Experiment"))
    assert "kinship" not in question
    assert window.close() and len(user.asked) == 2
    assert not traces(tmp_path, "secret") and not list(folder.iterdir())
    again = start()
    assert not tabs(again) and not offers(again, "Recover") and not offers(again, "Reopen")


def test_saving_at_a_quit_saves_it_all_and_the_gallery_offers_the_files(start, user, folder, tmp_path, monkeypatch):
    window = start()
    fill_with_work(window)
    assert not window.close(), "no name was given for a file"
    monkeypatch.setattr(dialogs, "file_to_save", lambda *a: tmp_path / (a[2] + next(iter(a[3]))))
    assert window.close() and len(user.asked) == 2 and not list(folder.iterdir())
    assert open_lecture(tmp_path / "lecture.lecture").scenes[0].notes == "secret notes"
    assert (tmp_path / "my data.txt").read_text() == "a b secret"
    start("kinship").close()
    again = start()
    assert not tabs(again) and "secret" not in said(again)
    press(again, "Reopen last tabs (3)")
    assert tabs(again) == ["stack", "parse-trees", "lecture"] and not offers(again, "Reopen")
    assert answers(again) == ["secret of stack", "secret of parse-trees"]


@pytest.mark.parametrize("command", ["save", "close"])
def test_a_copy_goes_as_soon_as_its_work_is_saved_or_thrown_away(start, user, folder, tmp_path, qtbot, command):
    window = start("stack")
    answer(window, "secret")
    window.session.keep()
    user.path, user.replies = tmp_path / "a.raam", ["Don't save"]
    window.perform(command)
    qtbot.wait(1)
    assert not list(folder.iterdir()) and len(user.asked) == (command != "save")


def test_a_file_opens_alone_and_with_its_own_transcript(start, user, tmp_path):
    path = write_answer(tmp_path / "lab.raam", "as set")
    first = start(path)
    first.tabs.workspace.console.ask("1 1 0")
    answer(first, "secret")
    first.tabs.open("kinship")
    user.replies = ["Quit without saving"]
    first.close()
    again = start(path)
    assert tabs(again) == ["lab"] and again.tabs.workspace.document.notebook.transcript == []
    assert answers(again) == ["as set"]


@pytest.mark.parametrize("way", ["close", "forget"])
def test_the_offer_of_the_last_tabs_can_be_removed(start, tmp_path, way):
    window = start(write_answer(tmp_path / "ana.raam", "saved"))
    window.perform(way)
    window.close()
    assert not offers(start(), "Reopen") and bool(preferences.recent_files()) == (way == "close")


def test_a_last_tab_whose_file_has_gone_is_named_and_the_others_open(start, user, tmp_path):
    first = start(write_answer(tmp_path / "a.raam", "gone"))
    first.tabs.open(str(write_answer(tmp_path / "b.raam", "here")))
    first.close()
    (tmp_path / "a.raam").unlink()
    again = start()
    press(again, "Reopen")
    assert answers(again) == ["here"] and "a.raam" in user.asked[0]


def test_the_last_folder_is_not_stored(start, tmp_path, monkeypatch):
    (tmp_path / "Ana's disk").mkdir()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "Ana's disk" / "a"), ""))
    window = start("stack")
    file_to_save(window, "Export", "a", {".png": "Picture"})
    assert dialogs._folder() == tmp_path / "Ana's disk"
    assert not [key for key in QSettings().allKeys() if "Ana" in str(QSettings().value(key))]


def test_training_that_was_set_aside_never_goes_over_the_file_unasked(start, user, settle, tmp_path, slow_machine):
    write_run(open_any("stack").snapshot, tmp_path / "a.raam", Notebook(answers={"q": "earlier"}))
    window = start(tmp_path / "a.raam")
    document = window.tabs.workspace.document
    document.train(7)
    settle(document)
    document.reset()
    answer(window, "mine")
    user.path = tmp_path / "b.raam"
    assert window.close() and len(user.asked) == 1
    saved = open_any(tmp_path / "a.raam")
    assert not saved.snapshot.is_trained and saved.notebook.answers == {"q": "mine"}
    assert same_weights(open_any(user.path).snapshot, trained("stack", "paper", 7))


def test_a_window_that_was_not_launched_keeps_nothing(opened, window, folder, tmp_path):
    opened(str(write_answer(tmp_path / "a.raam", "saved")))
    answer(window, "mine")
    window.session.keep(waits=True)
    assert not folder.exists() and not preferences.last_tabs()


def test_an_edit_that_is_still_on_its_way_asks_nothing_once_its_tab_has_closed(opened, window, user):
    workspace = opened("translation-generalise")
    editor = workspace.show_view("corpus")
    editor.grid.cells.report({(0, 0): "we are zog"})
    window.tabs.remove(workspace)
    QApplication.processEvents()
    assert not user.asked
