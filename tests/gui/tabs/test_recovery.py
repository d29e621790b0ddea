"""After a crash, the gallery offers the unsaved work. Nothing opens unasked."""

import os
import shutil
from pathlib import Path

import pytest
from gui.tabs.deeds import answer, answers, crash, offers, press, said, tabs, traces, write_answer
from helpers import runs_in, same_weights, trained

from raamsim.lectures.lecture import Lecture, Scene
from raamsim.runs.runfile import open_any

# The folder as release c5072d5 left it at a quit, with five tabs: a file with an unsaved answer, a file with nothing
# unsaved, training that Reset set aside, a built-in experiment, and a new lecture.
LEFT_AT_A_QUIT = Path(__file__).parent / "left-at-a-quit"


@pytest.fixture
def crashed(start):
    window = start("stack")
    answer(window, "secret")
    crash(window)


def test_work_is_offered_without_its_name_and_comes_back_tied_to_no_file(start, user, folder, tmp_path):
    path = write_answer(tmp_path / "a.raam", "saved")
    first = start(path)
    answer(first, "unsaved")
    first.session.keep(waits=True)
    first.tabs.workspace.console.ask("1 1 0")
    first.tabs.open("parse-trees")
    first.tabs.add_lecture(Lecture((Scene(title="old"),))).document.write("title", "typed")
    crash(first)

    again = start()
    assert not tabs(again) and not user.asked and "unsaved work in 2 tabs" in said(again)
    assert offers(again, "Reopen last tabs (1)")
    press(again, "Recover")
    assert tabs(again) == ["a recovered •", "lecture recovered •"] and not offers(again, "Recover")
    [run], [editor] = runs_in(again.tabs), again.tabs.editors
    assert answers(again) == ["unsaved"] and "1 1 0" in run.notebook.transcript[0]
    assert same_weights(run, trained("stack")) and editor.document.scene.title == "typed"
    user.path = tmp_path / "b.raam"
    again.tabs.saving.save(run)
    assert [open_any(each).notebook.answers["q"] for each in (path, user.path)] == ["saved", "unsaved"]
    user.replies = ["Quit without saving"]
    assert again.close() and not list(folder.iterdir())


def test_long_training_is_recovered_even_if_it_was_set_aside(start, settle, slow_machine):
    first = start("stack")
    document = first.tabs.workspace.document
    document.train(7)
    settle(document)
    document.reset()
    crash(first)
    again = start()
    press(again, "Recover")
    assert same_weights(again.tabs.workspace.document, trained("stack", "paper", 7))


def test_recovered_work_outlives_a_second_crash(crashed, start):
    for _ in range(2):
        window = start()
        press(window, "Recover")
        assert tabs(window) == ["stack recovered •"] and answers(window) == ["secret"]
        crash(window)


def test_the_offer_waits_for_an_answer_and_deleting_leaves_nothing(crashed, start, user, folder):
    (folder / f".{'a' * 32}.tmp").write_text("secret, half written")
    with_file = start("kinship")
    assert "Experiments tab offers" in said(with_file) and with_file.close() and not user.asked
    window = start()
    user.replies = ["Cancel", "Delete"]
    press(window, "Delete")
    assert len(traces(folder, "secret")) == 2
    press(window, "Delete")
    assert not list(folder.iterdir()) and not offers(window, "Recover") and not tabs(window)


def test_what_the_released_version_kept_at_a_quit_is_offered_once(start, user, folder):
    shutil.copytree(LEFT_AT_A_QUIT, folder)
    window = start()
    assert not tabs(window)
    press(window, "Recover")
    runs = {document.name: document for document in runs_in(window.tabs)}
    notebook = runs["ana recovered"].notebook
    assert (notebook.student, notebook.answers) == ("Ana", {"q": "unsaved"})
    assert notebook.transcript == ["Epoch 3: cat → dog (trained on)"]
    assert sorted(document.snapshot.position.epoch for document in runs.values()) == [0, 3, 7]
    assert window.tabs.editors[0].document.scene.title == "typed"
    user.replies = ["Quit without saving"]
    assert window.close() and not list(folder.iterdir()) and not offers(start(), "Recover")


def test_a_list_of_tabs_with_no_work_is_tidied_away(start, folder):
    shutil.copytree(LEFT_AT_A_QUIT, folder, ignore=shutil.ignore_patterns("*.raam", "*.lecture"))
    assert not offers(start(), "Recover") and not list(folder.iterdir())


def test_two_windows_keep_apart_and_each_crash_has_its_own_offer(start, user):
    first, second = start("stack"), start("stack")
    answer(first, "first")
    answer(second, "second")
    first.session.keep(waits=True)
    second.session.keep(waits=True)
    third = start()
    assert not offers(third, "Recover") and third.close()
    crash(first)
    crash(second)
    one, other = start(), start()
    assert len(offers(one, "Recover")) == 2
    press(one, "Recover")
    press(other, "Recover")  # The same work, which has gone meanwhile.
    assert len(tabs(one)) == 1 and not tabs(other) and not user.asked
    press(other, "Recover")
    assert sorted(answers(one) + answers(other)) == ["first", "second"]


def test_a_lock_of_another_computer_hides_work_only_while_it_is_fresh(crashed, start, folder):
    lock = folder / f"{next(folder.iterdir()).name[:32]}.lock"
    lock.write_text("4242\nraamsim\nanother-computer\nanother-machine-id\nanother-boot-id\n")
    window = start()
    assert not offers(window, "Recover")
    os.utime(lock, (1e9, 1e9))
    window.session.offer_left_work()
    press(window, "Recover")
    assert answers(window) == ["secret"] and not lock.exists()


def test_a_running_window_keeps_its_lock_fresh_and_puts_back_what_was_taken(start, folder):
    window = start("stack")
    answer(window, "secret")
    window.session.keep(waits=True)
    [lock] = folder.glob("*.lock")
    os.utime(lock, (1e9, 1e9))
    window.session.keep(waits=True)
    assert lock.stat().st_mtime > 1e9
    if os.name == "posix":  # Windows doesn't let an open lock be deleted.
        shutil.rmtree(folder)
        window.session.keep(waits=True)
        assert lock.exists() and traces(folder, "secret")


@pytest.mark.parametrize("damage", [b"", b"\xff{", b"[]", b'{"tabs": [7]}', b'{"tabs": [{"path": 7}]}'])
def test_a_damaged_list_loses_no_work(crashed, start, folder, damage):
    next(folder.glob("*.tabs")).write_bytes(damage)
    window = start()
    press(window, "Recover")
    assert tabs(window) == ["recovered •"] and answers(window) == ["secret"]


def test_a_damaged_copy_is_reported_and_stays_while_the_others_open(crashed, start, user, folder):
    damaged = folder / f"{next(folder.iterdir()).name[:32]}-0.raam"
    damaged.write_bytes(b"PK\x03\x04 and no more")
    window = start()
    press(window, "Recover")
    assert "cut short" in user.asked[0] and answers(window) == ["secret"]
    assert damaged.exists() and offers(window, "Delete")


def test_recovering_on_a_full_disk_keeps_the_old_copy(crashed, start, folder, full_disk):
    window = start()
    full_disk(folder)
    press(window, "Recover")
    assert answers(window) == ["secret"] and traces(folder, "secret") and "No space" in said(window)


def test_a_copy_that_fails_is_reported_and_tried_again(start, folder):
    window = start("stack")
    folder.write_text("in the way")
    window.session.keep(waits=True)
    assert not window.recovery_notice.isVisible()
    answer(window, "mine")
    window.session.keep(waits=True)
    assert window.recovery_notice.isVisible()
    folder.unlink()
    window.session.keep(waits=True)
    [copy] = folder.glob("*.raam")
    assert not window.recovery_notice.isVisible() and open_any(copy).notebook.answers == {"q": "mine"}


def test_a_report_outlives_a_crash_and_is_still_unsaved(start):
    first = start("stack")
    first.perform("pin")
    first.session.keep(waits=True)
    first.tabs.report().conclusion.setPlainText("It does.")
    report = first.tabs.report().document.report
    crash(first)
    again = start()
    press(again, "Recover")
    assert tabs(again) == ["Report •"] and again.tabs.report().document.report == report
