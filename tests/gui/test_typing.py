"""What the user types or pastes is not lost."""

import pytest
from helpers import runs_in
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import raamsim
from raamsim.data.files import spreadsheet_text
from raamsim.errors import UserError
from raamsim.gui.panels.grid import cells_in, copy_cells, pasted_cells
from raamsim.gui.teaching.lesson import LessonDialog

TREE = "(D (A (A (A (A N)))))"


def type_over(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def type_in_cell(workspace, text):
    grid = workspace.show_view("corpus").grid
    grid.setFocus()
    grid.go_to(0, 0)
    grid.edit(grid.currentIndex())
    type_over(QApplication.focusWidget(), text)


def type_in_setting(workspace, name, text):
    type_over(workspace.show_view("settings").reveal(name), text)


@pytest.mark.parametrize("command", ["save", "save-as", "close", "quit"])
def test_a_cell_being_typed_is_saved(opened, window, user, tmp_path, command):
    type_in_cell(opened("parse-trees"), TREE)
    user.path = tmp_path / "a.raam"
    window.perform(command)
    assert raamsim.load(user.path).scenario.corpus.rows[0][0] == TREE


def test_the_windows_close_button_asks_about_a_cell_being_typed(opened, window, user):
    type_in_cell(opened("parse-trees"), TREE)
    user.replies = ["Cancel"]
    assert not window.close() and "unsaved work" in user.asked[0]


def test_a_refused_cell_stops_the_command_and_its_correction_is_taken(opened, window, user, tmp_path):
    type_in_cell(opened("parse-trees"), TREE[:-1])
    window.perform("close")
    assert window.tabs.workspaces and QApplication.focusWidget().text() == TREE[:-1]
    type_over(QApplication.focusWidget(), TREE)
    user.path = tmp_path / "a.raam"
    window.perform("save")
    assert raamsim.load(user.path).scenario.corpus.rows[0][0] == TREE


@pytest.mark.parametrize("command", ["duplicate", "epoch", "train", "report", "export"])
def test_a_setting_being_typed_is_taken_before_a_command(opened, window, command):
    type_in_setting(opened("stack"), "hidden", "17")
    window.perform(command)
    assert {document.scenario.value("hidden") for document in runs_in(window.tabs)} == {17}


def test_a_seed_being_typed_is_taken_before_a_button(opened, settle):
    workspace = opened("stack")
    type_in_setting(workspace, "seed", "42")
    workspace.window().perform("epoch")
    settle(workspace.document)
    assert workspace.document.scenario.settings.seed == 42 and workspace.document.snapshot.position.epoch == 1


@pytest.mark.parametrize(("name", "text"), [("hidden", "17"), ("momentum", "50")])
def test_a_setting_that_is_not_taken_stops_the_command(opened, window, user, name, text):
    type_in_setting(opened("stack", "quick"), name, text)
    user.replies = ["Cancel"]
    window.perform("duplicate")
    assert len(runs_in(window.tabs)) == 1


@pytest.fixture
def lesson(opened):
    workspace = opened("stack")
    dialog = LessonDialog(workspace, workspace.document)
    dialog.show()
    return dialog


def test_an_untouched_lesson_closes_unasked(lesson, user):
    QTest.keyClick(lesson, Qt.Key.Key_Escape)
    assert not lesson.isVisible() and not user.asked


def test_a_typed_lesson_goes_only_when_the_user_says_so(lesson, user):
    type_over(lesson.text, "## Mine")
    user.replies = ["Keep editing", "Keep editing", "Discard"]
    QTest.keyClick(lesson, Qt.Key.Key_Escape)
    lesson.close()
    assert lesson.isVisible() and lesson.text.toPlainText() == "## Mine"
    lesson.close()
    assert not lesson.isVisible()


def test_the_usual_answer_to_escape_keeps_the_lesson(lesson, window):
    type_over(lesson.text, "## Mine")
    QTest.keyClick(lesson, Qt.Key.Key_Escape)
    assert not lesson.isVisible() and window.tabs.workspace.document.scenario.lesson == "## Mine"


def test_a_refused_lesson_stays_to_be_corrected(lesson, window, user, monkeypatch):
    def refuse(*_):
        raise UserError("Not that lesson.")

    document = window.tabs.workspace.document
    type_over(lesson.text, "## Mine")
    with monkeypatch.context() as patch:
        patch.setattr(document, "edit", refuse)
        lesson.accept()
    assert lesson.isVisible() and user.asked == ["Not that lesson."]
    lesson.accept()
    assert not lesson.isVisible() and document.scenario.lesson == "## Mine"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('"a\tb\nc\td\r\n', [['"a', "b"], ["c", "d"]]),
        ('"a\tb\nc"\td', [['"a', "b"], ['c"', "d"]]),
        ('"a" b\t"c"', [['"a" b', '"c"']]),
        ('"two\nlines"\t"say ""hi"""\n', [["two\nlines", 'say "hi"']]),
        ("a\t\n\nb\t'=1", [["a", ""], [""], ["b", "=1"]]),
        ("", []),
    ],
)
def test_pasted_text_keeps_its_rows(text, rows):
    assert cells_in(text) == rows


@given(st.lists(st.lists(st.text("a\"'=\t\n\r "), min_size=1), min_size=1))
def test_any_text_survives_copy_and_paste(app, rows):
    copy_cells(rows)
    assert pasted_cells() == rows
    assert QApplication.clipboard().text() == spreadsheet_text(rows, "\t")


def test_a_paste_fills_the_rows_that_it_covers(opened, qtbot):
    grid = opened("parse-trees").show_view("corpus").grid
    grid.cells.edited.disconnect()
    grid.go_to(5, 0)
    QApplication.clipboard().setText('"a\n\nb\n\nc\n')
    with qtbot.waitSignal(grid.cells.edited) as edit:
        grid.paste()
    assert edit.args == [{(5, 0): '"a', (6, 0): "", (7, 0): "b", (8, 0): "c"}]
