"""The window reopens as it was left."""

import threading

import pytest
from gui.tabs.deeds import answer, answers, crash, said, tabs, write_answer
from helpers import same_weights, trained
from PySide6.QtWidgets import QPushButton, QTabBar

from raamsim.gui.shell import reopening
from raamsim.lectures.schema import Lecture, Scene
from raamsim.runs.opening import open_any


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
