import pytest
from helpers import same_weights, trained
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import raamsim
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.dialogs import file_to_save
from raamsim.lectures.lecture import Lecture, Scene, open_lecture, write_lecture
from raamsim.runs.hand_in import HandIn
from raamsim.runs.runfile import Notebook, Report, Saved, open_any, write_run


def test_save_close_and_open_from_recent(opened, window, user, settle, tmp_path, slow_machine):
    document = opened("stack").document
    assert not document.is_modified
    document.train(7)
    settle(document)
    user.path = tmp_path / "mi corrida é.raam"
    window.perform("close")
    assert "unsaved work" in user.asked[0] and not window.tabs.workspaces
    window.tabs.open(preferences.recent_files()[0])
    assert same_weights(window.tabs.workspace.document, trained("stack", "paper", 7))
    assert not window.tabs.workspace.document.is_modified


def test_saving_the_scenario_alone_leaves_the_weights_unsaved(opened, window, user, settle, tmp_path, slow_machine):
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
    assert "a.raam" in user.asked[-1] and window.tabs.workspaces


def test_a_bad_file_gets_a_message(window, user, tmp_path):
    (tmp_path / "a.raam").write_bytes(b"PK\x03\x04 and no more")
    window.tabs.open(str(tmp_path / "a.raam"))
    assert "a.raam: this file is cut short" in user.asked[0] and not window.tabs.workspaces


def test_a_duplicate_of_unsaved_work_is_unsaved_too(opened, window, settle, slow_machine):
    document = opened("stack").document
    window.perform("duplicate")
    assert not window.tabs.workspace.document.is_modified
    document.train(7)
    settle(document)
    window.tabs.duplicate(document)
    assert window.tabs.workspace.document.is_modified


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


@pytest.mark.parametrize("way", ["reset", "timeline"])
def test_training_that_was_set_aside_is_still_unsaved_work(opened, window, user, settle, way, tmp_path, slow_machine):
    document = opened("stack").document
    document.train(7)
    settle(document)
    document.reset() if way == "reset" else document.rewind(0)
    assert window.tabs.bar.tabText(1).endswith("•")
    user.replies = ["Cancel", "Save"]
    window.perform("close")
    assert "set aside" in user.asked[0] and not document.snapshot.is_trained
    user.path = tmp_path / "a.raam"
    window.perform("close")
    assert not window.tabs.workspaces and same_weights(open_any(user.path).snapshot, trained("stack", "paper", 7))


def test_a_file_that_has_changed_is_not_replaced_unasked(window, user, tmp_path):
    path = write_answers(tmp_path / "a.raam", "first")
    window.tabs.open(str(path))
    document = window.tabs.workspace.document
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
    window.tabs.open(str(user.path))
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
        ("a.json", '{"my": "notes"}', "your own data"),
        ("a.html", "<p>My page</p>", "your own data"),
        ("a.html", HandIn(Report(student="Ana")).page(), "the report of Ana"),
        ("a.pdf", "%PDF-1.4 a paper", "your own data"),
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


def test_a_lecture_is_saved_by_the_rules_of_a_run(window, user, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "file_to_save", file_to_save)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "talk"), ""))
    document, path = window.tabs.add_lecture(Lecture((Scene(title="first"),))).document, tmp_path / "talk.lecture"
    window.perform("save")
    assert not user.asked and open_lecture(path).scenes[0].title == "first"
    write_lecture(Lecture((Scene(title="theirs"),)), path)
    document.write("title", "mine")
    user.replies = ["Save", "Cancel"]
    window.perform("close")
    assert "has changed" in user.asked[1] and window.tabs.editors and open_lecture(path).scenes[0].title == "theirs"
    user.replies = ["Save", "Replace"]
    window.perform("close")
    assert not window.tabs.editors and open_lecture(path).scenes[0].title == "mine"


def test_a_saved_run_keeps_each_views_choices_and_state(opened, window, user, tmp_path):
    workspace = opened("stack", "quick")
    workspace.show_view("results").verdict.pick_key(workspace.view.verdict.offered[-1])
    verdict = workspace.view.verdict.chosen
    workspace.show_view("weights").layer.pick_key(workspace.view.layer.offered[-1])
    workspace.view.target.setValue(3)
    workspace.view.source.setValue(2)
    layer, user.path = workspace.view.layer.chosen, tmp_path / "a.raam"
    window.perform("save")
    window.perform("close")
    again = opened(str(user.path))
    assert (again.view.layer.chosen, again.view.chosen) == (layer, (2, 1))
    assert again.show_view("results").verdict.chosen == verdict


def test_a_report_says_when_the_weights_come_from_other_data_or_settings(opened):
    workspace = opened("stack", "quick")
    document = workspace.document
    assert 'class="notice"' not in HandIn(Report(), (("run", Saved(document.snapshot, document.notebook)),)).page()
    workspace.show_view("words").set_cells({(0, 2): "0.2"})
    workspace.follow("set", "rate=0.123")
    report, snapshot = (
        HandIn(Report(), (("run", Saved(document.snapshot, document.notebook)),)).page(),
        document.snapshot,
    )
    parts = snapshot.other_settings_notice, "<h3>Settings", snapshot.outdated_notice, "<h3>Scores"
    assert all(parts) and sorted(parts, key=report.index) == list(parts)
