"""The window reopens as it was left, and quitting asks once at most."""

import errno
import os
import threading

import pytest
from helpers import same_weights, trained
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QTabBar

from raamsim.gui.shell import launch, reopening
from raamsim.gui.shell.sleeping import MOST_AWAKE
from raamsim.gui.shell.window import MainWindow
from raamsim.gui.views.registry import views_for
from raamsim.gui.views.stepping import Stepper
from raamsim.gui.widgets.controls import Choice, options_of
from raamsim.lectures.schema import Lecture, Scene
from raamsim.runs.opening import open_any
from raamsim.runs.runfile import Notebook, Saved, read_run, run_bytes, write_run


@pytest.fixture
def folder(window):
    return window.session.recovery.folder


@pytest.fixture
def start(window, user, qtbot, monkeypatch):
    """Launches a further window, as `raamsim SOURCE` does, and waits until its tabs have been read."""
    started, settle_in = [], MainWindow.settle_in
    monkeypatch.setattr(MainWindow, "settle_in", lambda _window: None)

    def start_(source=None, unread=0):
        started.append(launch._open_window(source and str(source)))
        runs = started[-1].runs
        settle_in(started[-1])
        qtbot.waitUntil(lambda: len(runs.pages) - len(runs.documents) - len(runs.editors) == unread, timeout=60_000)
        qtbot.waitUntil(lambda: not started[-1].session.reopening.is_busy, timeout=60_000)
        return started[-1]

    yield start_
    for each in started:
        each.shut_down()
        each.deleteLater()


@pytest.fixture
def full_disk(monkeypatch):
    """From when it is called, nothing more can be written in this folder."""

    def fill(folder):
        def refuse_there(path, *others):
            if str(path).startswith(str(folder)):
                raise OSError(errno.ENOSPC, "No space left on device")
            return open_anywhere(path, *others)

        monkeypatch.setattr(os, "open", refuse_there)

    open_anywhere = os.open
    return fill


def tabs(window):
    return [window.runs.bar.tabText(at) for at in range(1, window.runs.bar.count())]


def said(window):
    return " ".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


def write_answer(path, answer):
    write_run(trained("stack").snapshot, path, Notebook(answers={"q": answer}))
    return path


def answer(window, text):
    window.runs.workspace.document.write_down(answers={"q": text})


def answers(window):
    return [document.notebook.answers.get("q") for document in window.runs.documents]


def crash(window):
    """What the ten-second copy wrote is all that is left."""
    window.session.recovery.is_reopening = False
    window.session.keep()
    window.shut_down()


def test_every_kind_of_tab_comes_back_in_its_place(start, user, settle, tmp_path):
    first = start("parse-trees")
    first.runs.open(str(write_answer(tmp_path / "clean.raam", "saved")))
    first.perform("duplicate")
    first.runs.open(str(write_answer(tmp_path / "changed.raam", "saved")))
    answer(first, "unsaved")
    first.runs.open_built_in_lecture("recursion").document.choose(3)
    first.runs.add_lecture(Lecture((Scene(title="old"),))).document.write("title", "typed")
    first.runs.bar.setCurrentIndex(4)
    before = tabs(first)
    assert before == ["parse-trees", "clean", "stack", "changed •", "recursion", "lecture •"]
    assert first.close()

    for _ in range(2):
        again = start()
        assert tabs(again) == before and again.runs.workspace.document.path == tmp_path / "changed.raam"
        assert answers(again) == [None, "saved", None, "unsaved"] and len(again.runs.workspaces) == 1
        assert same_weights(again.runs.documents[2], trained("stack"))
        built_in, own = (editor.document for editor in again.runs.editors)
        assert (built_in.number, own.scene.title) == (3, "typed")
        assert again.close()
    assert not user.asked


def test_a_run_comes_back_at_its_view_item_step_speed_and_lesson_page(start, qtbot):
    first = start("stack")
    workspace = first.runs.workspace
    workspace.console.ask("1 1 0")
    workspace.document.show_step(2, is_learning=True)
    workspace.transport.speed.setValue(1)
    workspace.lesson.go_to(2)
    workspace.show_view("weights").layer.pick_key(workspace.view.layer.offered[-1])
    workspace.view.restore({"row": 3, "column": 2})
    layer, state, pace = workspace.view.layer.chosen, workspace.view.state(), workspace.document.trainer.pace
    first.close()

    workspace = start().runs.workspace
    document = workspace.document
    assert (document.current_text, document.step, document.is_showing_learning) == ("1 1 0", 2, True)
    assert (document.trainer.pace, workspace.lesson.number) == (pace, 2)
    assert (workspace.view.layer.chosen, workspace.view.state()) == (layer, state)
    assert "1 1 0" in document.notebook.transcript[0] and not document.unsaved


def test_training_is_paused_and_kept(start, user, qtbot):
    first = start("kinship")
    document = first.runs.workspace.document
    document.train(10**6)
    qtbot.waitUntil(lambda: document.snapshot.is_trained)
    assert first.close() and not user.asked
    left = document.snapshot
    again = start().runs.workspace.document
    assert same_weights(again, left) and again.snapshot.position == left.position
    assert again.is_modified and not again.is_training


@pytest.mark.parametrize("resets_before_quitting", [True, False])
def test_training_that_is_set_aside_can_still_be_brought_back(start, settle, resets_before_quitting):
    window = start("stack")
    window.runs.workspace.document.train(7)
    settle(window.runs.workspace.document)
    if not resets_before_quitting:
        window.close()
        window = start()
    window.perform("reset")
    window.close()
    again = start()
    document = again.runs.workspace.document
    assert tabs(again) == ["stack •"] and not document.snapshot.is_trained
    document.bring_back()
    assert same_weights(document, trained("stack", "paper", 7))


@pytest.mark.parametrize("is_changed", [False, True])
def test_after_a_crash_unsaved_work_is_back_and_tied_to_its_file(start, user, tmp_path, is_changed):
    path = write_answer(tmp_path / "a.raam", "first")
    first = start(path)
    answer(first, "mine")
    crash(first)
    if is_changed:
        write_answer(path, "theirs")
    again = start()
    assert not user.asked
    user.replies = ["Cancel"]
    again.perform("save")
    assert open_any(path).notebook.answers["q"] == ("theirs" if is_changed else "mine")


def test_a_copy_from_the_first_release_is_reopened(start, folder):
    folder.mkdir()
    write_answer(folder / f"{'a' * 32}-{'b' * 32}.raam", "mine")
    start().close()
    again = start()
    assert tabs(again) == ["stack •"] and answers(again) == ["mine"]


def test_two_windows_keep_their_own_tabs_and_the_next_launch_has_them_all(start):
    first = start("stack")
    answer(first, "first")
    first.runs.open("parse-trees")
    first.session.keep(waits=True)
    second = start("parse-trees")
    assert tabs(second) == ["parse-trees"]
    second.runs.open("stack")
    answer(second, "second")
    first.close()
    second.close()
    assert sorted(answers(start()), key=str) == [None, "first", "second"]


def test_a_name_or_file_that_is_given_comes_to_the_front_once(start, tmp_path):
    path = write_answer(tmp_path / "a.raam", "saved")
    for source in ("stack", path, "stack", path, "stack"):
        window = start(source)
        assert window.runs.workspace.document.name == ("a" if source == path else "stack")
        window.close()
    window = start("stack")
    assert tabs(window) == ["stack", "a"]
    answer(window, "mine")
    window.close()
    window = start("stack")
    assert answers(window) == ["mine", "saved", None] and not window.runs.workspace.document.unsaved


def test_a_file_that_has_changed_opens_as_it_is_now_and_says_so(start, tmp_path):
    start(write_answer(tmp_path / "a.raam", "old")).close()
    write_answer(tmp_path / "a.raam", "new")
    again = start()
    assert answers(again) == ["new"] and "has changed" in said(again)


def test_a_missing_file_keeps_its_tab_until_it_is_back(start, qtbot, tmp_path):
    path = write_answer(tmp_path / "a.raam", "saved")
    start(path).close()
    moved = path.rename(tmp_path / "b.raam")
    start(unread=1).close()
    again = start(unread=1)
    qtbot.waitUntil(lambda: f"{path}: it has been moved" in said(again))
    moved.rename(path)
    next(button for button in again.findChildren(QPushButton) if button.text() == "Try again").click()
    qtbot.waitUntil(lambda: answers(again) == ["saved"])


def test_a_file_that_never_answers_holds_nothing_else_up(start, monkeypatch, tmp_path):
    first = start(write_answer(tmp_path / "a.raam", "saved"))
    first.runs.open("stack")
    first.close()
    share_is_back = threading.Event()
    with monkeypatch.context() as patch:
        patch.setattr(reopening, "fingerprint", lambda _path: share_is_back.wait())
        again = start(unread=1)
        assert again.runs.workspace and again.close()
    share_is_back.set()
    assert answers(start()) == ["saved", None]


@pytest.mark.parametrize(
    "damage", [b"", b"\xff{", b"[]", b'{"format": 1, "front": 0, "tabs": [{"path": 7}]}', b'{"format": 9}']
)
def test_a_damaged_list_is_reported_once_and_loses_no_work(start, user, folder, damage):
    first = start("stack")
    answer(first, "mine")
    first.close()
    next(folder.glob("*.tabs")).write_bytes(damage)
    start().close()
    assert answers(start()) == ["mine"]
    [message] = user.asked
    assert "damaged" in message


def test_a_damaged_copy_stays_until_its_tab_is_closed(start, user, folder):
    first = start("stack")
    answer(first, "mine")
    first.close()
    next(folder.glob("*.raam")).write_bytes(b"PK\x03\x04 and no more")
    start(unread=1).close()
    again = start(unread=1)
    assert "cut short" in said(again) and list(folder.glob("*.raam"))
    again.runs.bar.tabButton(1, QTabBar.ButtonPosition.RightSide).click()
    again.close()
    assert "unsaved work" in user.asked[0] and not list(folder.iterdir())


def test_after_a_crash_in_reopening_a_tab_is_read_only_when_it_is_shown(start, user, qtbot):
    first = start("stack")
    answer(first, "mine")
    first.runs.open("parse-trees")
    first.close()
    start().shut_down()
    again = start(unread=2)
    assert "stopped while reopening" in user.asked[0] and again.runs.bar.currentIndex() == 0
    again.runs.bar.setCurrentIndex(1)
    qtbot.waitUntil(lambda: again.runs.workspace is not None)
    assert answers(again) == ["mine"]
    again.close()
    assert answers(start()) == ["mine", None] and len(user.asked) == 1


def test_work_that_cant_be_kept_and_typed_data_get_one_question(start, user, folder, full_disk, tmp_path, monkeypatch):
    window = start("kinship")
    answer(window, "kept already")
    window.session.keep(waits=True)
    for name in ("stack", "parse-trees"):
        window.runs.open(name)
        answer(window, name)
    window.perform("new")
    next(iter(window.satellites)).text.setPlainText("a b c")
    full_disk(folder)
    user.replies = ["Cancel"]
    assert not window.close()
    [question] = user.asked
    assert all(part in question for part in ("stack", "parse-trees", "New Experiment", "No space"))
    assert "kinship" not in question
    assert not window.close(), "no name was given for a file"
    monkeypatch.setattr("raamsim.gui.widgets.dialogs.file_to_save", lambda *a: tmp_path / (a[2] + next(iter(a[3]))))
    assert window.close() and len(user.asked) == 3
    assert open_any(tmp_path / "stack.raam").notebook.answers == {"q": "stack"}
    assert (tmp_path / "parse-trees.raam").exists() and (tmp_path / "my data.txt").read_text() == "a b c"


def test_typed_data_alone_gets_one_question(start, user):
    window = start("stack")
    answer(window, "mine")
    window.perform("new")
    next(iter(window.satellites)).text.setPlainText("a b c")
    user.replies = ["Quit without saving"]
    assert window.close()
    [question] = user.asked
    assert "stack" not in question and answers(start()) == ["mine"]


def test_a_copy_that_fails_is_reported_and_tried_again(start, folder):
    window = start("stack")
    folder.write_text("in the way")
    window.session.keep(waits=True)
    assert not window.recovery_notice.isVisible()
    answer(window, "mine")
    window.session.keep(waits=True)
    assert window.recovery_notice.isVisible()
    folder.unlink()
    window.session.keep()
    window.session.recovery.wait()
    [copy] = folder.glob("*.raam")
    assert not window.recovery_notice.isVisible() and open_any(copy).notebook.answers == {"q": "mine"}
    copy.unlink()
    window.close()
    assert answers(start()) == ["mine"]


def test_close_all_tabs_asks_once_and_leaves_nothing_behind(start, user, folder):
    first = start()
    for name in ("stack", "parse-trees", "stack"):
        first.runs.open(name)
        answer(first, name)
    first.close()
    again = start()
    user.replies = ["Cancel", "Don't save"]
    again.perform("close-all")
    assert len(tabs(again)) == 3 and all(tab.removesuffix(" •") in user.asked[0] for tab in tabs(again))
    again.perform("close-all")
    assert len(user.asked) == 2 and not tabs(again) and [path.suffix for path in folder.iterdir()] == [".lock"]


def test_saving_all_never_puts_training_that_was_set_aside_over_the_file_unasked(start, user, settle, tmp_path):
    window = start("stack")
    document, user.path = window.runs.workspace.document, tmp_path / "a.raam"
    window.perform("save")
    document.train(7)
    settle(document)
    document.reset()
    user.path = tmp_path / "b.raam"
    window.perform("close-all")
    assert not tabs(window) and not open_any(tmp_path / "a.raam").snapshot.is_trained
    assert same_weights(open_any(user.path).snapshot, trained("stack", "paper", 7))


def test_a_window_that_was_not_launched_keeps_nothing(opened, window, user, folder):
    opened("stack")
    answer(window, "mine")
    user.replies = ["Quit without saving"]
    assert window.close() and "stack" in user.asked[0] and not folder.exists()


def test_many_tabs_need_few_widgets_and_each_wakes_as_it_was(opened, window, qtbot):
    runs = window.runs
    first = opened("stack", "quick")
    document = first.document
    first.console.ask("1 1 0")
    first.follow("set", "rate=0.123")
    first.show_view("weights").chosen = 2, 1
    first.show_view("settings")
    first.show_view("results")
    half_typed = opened("stack")
    half_typed.console.prompt.setText("1 0")
    for _ in range(MOST_AWAKE + 2):
        runs.add(Saved(document.snapshot, Notebook()))
    qtbot.waitUntil(lambda: len(runs.workspaces) == MOST_AWAKE + 1)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert half_typed in runs.workspaces and len(runs.by_title()) == MOST_AWAKE + 4
    window.perform("dark")
    document.reset()
    document.undo_stack.undo()

    runs.bar.setCurrentIndex(1)
    woken = runs.workspace
    assert woken is not first and woken.document is document and document.undo_stack.canUndo()
    assert (woken.view.key, woken.side.currentWidget().objectName()) == ("results", "settings")
    assert woken.console.prompt.history == ["1 1 0"] and woken.show_view("weights").chosen == (2, 1)


@pytest.mark.parametrize("name", ["translation-generalise", "kinship"])
def test_every_view_comes_back_with_its_choices(opened, window, name):
    workspace = opened(name, "quick", 1)
    document, left = workspace.document, {}
    for key in views_for(document.scenario):
        view = workspace.show_view(key)
        view.catch_up()
        for box in view.findChildren(Choice):
            if box.count() and not (key == "ask" or view.findChild(Stepper)):
                box.pick_key(box.offered[-1])
        left[key] = options_of(view)
    workspace.note_views()
    again = window.runs.add(read_run(run_bytes(document.snapshot, document.notebook)))
    for key, options in left.items():
        view = again.show_view(key)
        view.catch_up()
        assert options_of(view) == options, key
    assert again.document.current == document.current and not again.document.is_modified


def test_presenting_goes_on_in_a_tab_that_wakes(start):
    start("stack").close()
    window = start("parse-trees")
    window.perform("present")
    window.perform("next-run")
    assert window.runs.workspace.document.name == "stack"
    assert window.presenting.is_on and window.runs.workspace.is_presenting


def test_large_tabs_are_read_off_the_windows_thread(start, tmp_path, monkeypatch):
    first = start(write_answer(tmp_path / "saved.raam", "yes"))
    first.runs.open("stack")
    first.runs.workspace.document.write_down(student="Ada")
    first.session.keep(waits=True)
    first.shut_down()
    threads = []
    monkeypatch.setattr("raamsim.gui.shell.background_reading._LARGE_BYTES", 0)
    monkeypatch.setattr(
        "raamsim.gui.documents.reopened.open_any",
        lambda path: threads.append(threading.current_thread()) or open_any(path),
    )
    saved, copied = start().runs.documents
    assert saved.notebook.answers == {"q": "yes"} and copied.notebook.student == "Ada"
    assert len(threads) == 2 and threading.main_thread() not in threads
