import shutil

from helpers import same_weights, trained
from PySide6.QtWidgets import QApplication, QMessageBox

import raamsim
from raamsim.gui import dialogs


def test_save_close_and_open_from_recent(opened, window, user, settle, tmp_path):
    document = opened("stack").document
    assert not document.is_modified
    document.train(7)
    settle(document)
    user.path = tmp_path / "mi corrida é.raam"
    window.perform("close")
    assert "unsaved work" in user.asked[0] and not window.runs.workspaces
    window.runs.open(window.runs.recent()[0])
    assert same_weights(window.runs.workspace.document, trained("stack", "paper", 7))
    assert not window.runs.workspace.document.is_modified


def test_saving_the_scenario_alone_doesnt_count_as_saving_the_weights(opened, window, user, settle, tmp_path):
    document = opened("stack").document
    document.train(7)
    settle(document)
    user.path = tmp_path / "a.json"
    window.perform("save-as")
    assert raamsim.load(user.path).scenario == document.scenario and document.is_modified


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
