"""Quitting, or closing every tab, asks once at most."""

from gui.tabs.deeds import answer, answers, tabs
from helpers import same_weights, trained

from raamsim.runs.opening import open_any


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
