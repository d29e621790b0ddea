import shutil

import pytest
from helpers import same_weights, trained
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import raamsim
from raamsim.gui.export.report import report_html
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.dialogs import file_to_save
from raamsim.runs.opening import open_any
from raamsim.runs.runfile import Notebook, write_run


def test_save_close_and_open_from_recent(opened, window, user, settle, tmp_path):
    document = opened("stack").document
    assert not document.is_modified
    document.train(7)
    settle(document)
    user.path = tmp_path / "mi corrida é.raam"
    window.perform("close")
    assert "unsaved work" in user.asked[0] and not window.runs.workspaces
    window.runs.open(preferences.recent_files()[0])
    assert same_weights(window.runs.workspace.document, trained("stack", "paper", 7))
    assert not window.runs.workspace.document.is_modified


def test_saving_the_scenario_alone_doesnt_count_as_saving_the_weights(opened, window, user, settle, tmp_path):
    document = opened("stack").document
    document.train(7)
    settle(document)
    user.path = tmp_path / "a.json"
    window.perform("save-as")
    assert raamsim.load(user.path).scenario == document.scenario and document.is_modified
    assert "without the trained weights" in user.asked[0]


def test_a_failed_save_keeps_the_run_open(opened, window, user, tmp_path):
    opened("stack").document.write_down(answers={"q": "a"})
    user.path = tmp_path / "missing" / "a.raam"
    window.perform("close")
    assert "a.raam" in user.asked[-1] and window.runs.workspaces


def test_a_bad_file_gets_a_message(window, user, tmp_path):
    (tmp_path / "a.raam").write_bytes(b"PK\x03\x04 and no more")
    window.runs.open(str(tmp_path / "a.raam"))
    assert "a.raam: this file is cut short" in user.asked[0] and not window.runs.workspaces


def test_work_is_offered_back_after_a_crash(opened, window, user):
    workspace, recovery = opened("stack", "quick"), window.runs.recovery
    workspace.document.write_down(answers={"q": "mine"})
    window.runs.keep_copies()
    recovery.wait()
    [copy] = recovery.folder.glob("*.raam")
    assert recovery.left_behind() == []
    shutil.copy(copy, recovery.folder / "gone-1.raam")
    window.runs.remove(workspace)
    window.runs.offer_recovery()
    restored = window.runs.workspace.document
    assert restored.notebook.answers == {"q": "mine"} and same_weights(restored, trained("stack"))
    assert restored.is_modified and recovery.left_behind() == [] and len(list(recovery.folder.glob("*.raam"))) == 1


def test_a_duplicate_of_unsaved_work_is_unsaved_too(opened, window, settle):
    document = opened("stack").document
    window.perform("duplicate")
    assert not window.runs.workspace.document.is_modified
    document.train(7)
    settle(document)
    window.runs.duplicate(document)
    assert window.runs.workspace.document.is_modified


def test_an_unexpected_error_can_be_copied(window):
    dialogs.show_unexpected(KeyError("<b>oops"))
    [box] = [w for w in QApplication.topLevelWidgets() if isinstance(w, QMessageBox) and w.isVisible()]
    next(button for button in box.buttons() if button.text() == "Copy details").click()
    assert "KeyError: '<b>oops'" in QApplication.clipboard().text()


def write_answers(path, answer):
    write_run(trained("stack").snapshot, path, Notebook(student="Ana", answers={"q": answer}))
    return path


def answer_in(path):
    return open_any(path).notebook.answers["q"]


def copies(window):
    window.runs.keep_copies()
    window.runs.recovery.wait()
    return list(window.runs.recovery.folder.glob("*.raam"))


def crash_and_restore(window):
    [copy] = copies(window)
    for file in copy.parent.glob(f"{copy.stem}.*"):
        shutil.copy(file, file.with_stem("gone-1"))
    window.runs.remove(window.runs.workspace)
    window.runs.offer_recovery()
    return window.runs.workspace.document


@pytest.mark.parametrize("way", ["reset", "timeline"])
def test_training_that_was_set_aside_is_still_unsaved_work(opened, window, user, settle, way):
    document = opened("stack").document
    document.train(7)
    settle(document)
    document.reset() if way == "reset" else document.rewind(0)
    assert window.runs.bar.tabText(1).endswith("•")
    [copy] = copies(window)
    assert same_weights(open_any(copy).snapshot, trained("stack", "paper", 7))
    user.replies = ["Cancel", "Bring it back", "Don't save"]
    window.perform("close")
    assert "set aside" in user.asked[0] and not document.snapshot.is_trained
    window.perform("close")
    assert window.runs.workspaces and same_weights(document, trained("stack", "paper", 7))
    window.perform("close")
    assert not window.runs.workspaces and not copy.exists()


def test_a_file_that_has_changed_is_not_replaced_unasked(window, user, tmp_path):
    path = write_answers(tmp_path / "a.raam", "first")
    window.runs.open(str(path))
    document = window.runs.workspace.document
    for answer in ("second", "third"):
        document.write_down(answers={"q": answer})
        window.perform("save")
    assert not user.asked and answer_in(path) == "third"
    write_answers(path, "theirs")
    document.write_down(answers={"q": "mine"})
    user.replies = ["Cancel"]
    window.perform("save")
    assert "has changed" in user.asked[0] and document.is_modified
    user.path = tmp_path / "b.raam"
    window.perform("save")
    assert (answer_in(path), answer_in(user.path)) == ("theirs", "mine")


def test_another_tabs_file_is_not_replaced_unasked(opened, window, user, tmp_path):
    user.path = write_answers(tmp_path / "a.raam", "first")
    window.runs.open(str(user.path))
    opened("stack").document.write_down(answers={"q": "second"})
    user.replies = ["Cancel", "Replace"]
    window.perform("save")
    assert "another tab" in user.asked[0] and answer_in(user.path) == "first"
    window.perform("save")
    assert answer_in(user.path) == "second"


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.raam", None, "the answers of Ana"),
        ("a.html", None, "the answers of Ana"),
        ("a.json", '{"my": "notes"}', "another kind"),
        ("a.html", "<p>My page</p>", "another kind"),
        ("a.html", report_html("Ana", {}, []), "an earlier export"),
        ("a.pdf", "%PDF-1.4 a paper", "another program"),
        ("a.csv", "dog,perro", "your own data"),
    ],
    ids=range(7),
)
def test_the_question_says_what_would_be_replaced(window, user, tmp_path, monkeypatch, name, content, warning):
    path = tmp_path / name
    path.write_text(content) if content else write_answers(path, "mine")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "a"), ""))
    user.replies = ["Choose another name", "Cancel", "Replace"]
    assert file_to_save(window, "Save", "a", {path.suffix: "Any"}) is None
    assert file_to_save(window, "Save", "a", {path.suffix: "Any"}) == path
    assert len(user.asked) == 3 and warning in user.asked[0]


def test_a_scenario_file_says_that_it_leaves_the_answers_out(opened, window, user, tmp_path):
    opened("stack").document.write_down(answers={"q": "mine"})
    user.path, user.replies = tmp_path / "a.json", ["Cancel"]
    window.perform("save-as")
    assert "without your answers" in user.asked[0] and not user.path.exists()


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_recovered_run_remembers_its_file(window, user, tmp_path, is_changed):
    path = write_answers(tmp_path / "a.raam", "first")
    window.runs.open(str(path))
    window.runs.workspace.document.write_down(answers={"q": "mine"})
    if is_changed:
        write_answers(path, "theirs")
    assert crash_and_restore(window).path == path
    user.replies = ["Cancel"]
    window.perform("save")
    assert answer_in(path) == ("theirs" if is_changed else "mine")


def test_a_recovery_copy_that_fails_is_reported_and_tried_again(opened, window):
    document, folder = opened("stack").document, window.runs.recovery.folder
    folder.write_text("in the way")
    document.write_down(answers={"q": "first"})
    assert not copies(window) and window.recovery_notice.isVisible()
    folder.unlink()
    [copy] = copies(window)
    assert not window.recovery_notice.isVisible()
    copy.unlink()
    copy.mkdir()
    document.write_down(answers={"q": "second"})
    copies(window)
    assert window.recovery_notice.isVisible() and copy.name in window.recovery_notice.text()
    copy.rmdir()
    assert copies(window) == [copy] and answer_in(copy) == "second" and not window.recovery_notice.isVisible()


def test_quitting_respects_a_window_that_refuses_to_close(opened, window, qtbot):
    opened("stack")
    window.perform("glossary")
    window.perform("new")
    glossary, experiment = window.satellites
    experiment.closeEvent = lambda event: event.ignore()
    assert not window.close()
    assert window.runs.workspaces and glossary.isVisible() and experiment.isVisible()
    del experiment.closeEvent
    assert window.close()


def test_a_report_says_when_the_weights_come_from_other_data_or_settings(opened):
    workspace = opened("stack", "quick")
    document = workspace.document
    assert 'class="notice"' not in report_html("Ana", {"run": document}, [])
    workspace.show_view("words").set_cells({(0, 2): "0.2"})
    workspace.follow("set", "rate=0.123")
    report, snapshot = report_html("Ana", {"run": document}, []), document.snapshot
    parts = snapshot.outdated_notice, "<h3>Scores", snapshot.other_settings_notice, "<h3>Settings"
    assert all(parts) and sorted(parts, key=report.index) == list(parts)
