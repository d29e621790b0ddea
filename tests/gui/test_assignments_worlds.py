"""Assignments 4 and 5 of docs/exercises.md, and their marking, through the window's own controls."""

import csv
import shutil

import pytest
from looking import drawn_texts
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from raamsim.gui.editors.hold_out import HoldOutForm
from raamsim.gui.widgets import dialogs
from raamsim.runs.hand_in import open_hand_in
from raamsim.runs.run import Run

NAME, HAS, PARENTS, LACKS = 0, 1, 3, 4


@pytest.fixture
def student(window, qtbot, settle):
    return Student(window, qtbot, settle)


class Student:
    def __init__(self, window, qtbot, settle):
        self.window, self.qtbot, self.settle = window, qtbot, settle

    def type_in_cell(self, editor, row, column, text):
        QApplication.processEvents()
        before, index = editor.document.scenario, editor.model.index(row, column)
        editor.grid.setCurrentIndex(index)
        editor.grid.edit(index)
        box = editor.grid.indexWidget(index)
        assert isinstance(box, QLineEdit)
        box.selectAll()
        self.qtbot.keyClicks(box, text)
        self.qtbot.keyClick(box, Qt.Key.Key_Return)
        self.qtbot.waitUntil(lambda: editor.document.scenario is not before)

    def hold_out(self, editor, word, *unless):
        """Add a rule to the form, with a line for the word and a line for each exception."""
        form = HoldOutForm(editor.document.scenario, editor.document.network)
        self.qtbot.addWidget(form)
        lines = [("or items with", "word", word), *(("but not with", test, text) for test, text in unless)]
        for joint, test, text in lines:
            form.add_line()
            form.lines[-1].joint.pick(joint)
            form.lines[-1].test.pick_key(test)
            form.lines[-1].text.setEditText(text)
        editor.change("Hold out", form.applied_to)

    def train_briefly(self, workspace):
        workspace.window().perform("epoch")
        self.settle(workspace.document)
        assert workspace.document.snapshot.position.epoch == 1

    def write_up(self, workspace, conclusion):
        self.window.perform("pin")
        page = self.window.tabs.report()
        page.document.change("Change the name", student="Ada")
        page.conclusion.setPlainText(conclusion)
        return page


def test_tense_is_read_off_an_untrained_network_too(window, user, student, qtbot):
    window.perform("new")
    [dialog] = window.extra_windows
    dialog.grammar_button.click()
    qtbot.waitUntil(dialog.create_button.isEnabled)
    dialog.create_button.click()
    qtbot.waitUntil(lambda: window.tabs.workspace is not None)
    student.train_briefly(window.tabs.workspace)
    view = window.tabs.workspace.show_view("features")
    view.method.pick("a trained probe")
    view.tag.pick("Tense")
    assert view.result.tag == "Tense"
    result = view.result.as_dict()
    assert result["untrained"] > 0.95 and result["baseline"] < 0.55 and not result["training_helped"]
    assert "in an untrained network too" in drawn_texts(view)[0].text


def test_a_penguin_inherits_and_the_report_shows_the_taxonomy(window, opened, user, student, settle, tmp_path):
    workspace = opened("categories")
    workspace.open_side("settings").recipe.pick_key("quick")
    editor = workspace.show_view("world")
    student.type_in_cell(editor, 0, HAS, "wings flight")
    add = next(button for button in editor.findChildren(QPushButton) if button.text() == "Add a row")
    add.click()
    student.type_in_cell(editor, 4, NAME, "penguin")
    student.type_in_cell(editor, 4, LACKS, "flight")
    student.hold_out(editor, "penguin", ("word", "isa"))
    workspace.transport.train_button.click()
    settle(workspace.document)
    view = workspace.show_view("inheritance")
    untold = [belief for belief in view.beliefs if belief.statement.subject == "penguin" and not belief.is_told]
    assert {belief.statement.complement: belief.is_right for belief in untold} == {"wings": True, "flight": False}

    page = student.write_up(workspace, "It inherits too much.")
    user.path = tmp_path / "ada.html"
    page.hand_in_button.click()
    html = user.path.read_text("utf-8")
    assert "It inherits too much." in html and "penguin: is a bird; lacks flight" in html
    report, [(_, saved)] = open_hand_in(user.path)
    assert report.student == "Ada" and [pin.title for pin in report.pins] == ["categories: Inheritance"]
    assert Run(saved.snapshot).ask("penguin has flight") == "true"


def test_one_family_is_changed_and_a_person_is_held_out(opened, user, student, tmp_path):
    workspace = opened("kinship")
    editor = workspace.show_view("world")
    editor.families.pick("only family B")
    student.type_in_cell(editor, 11, PARENTS, "m#5 f#5")
    student.hold_out(editor, "fB3", ("tag type", "true"), ("tag type", "false"))
    items = {item["question"]: item for item in workspace.document.trainer.run.items()}
    fathers = [items[f"whois fatherof {person}"] for person in ("fA3", "fB3")]
    assert [(item["answer"], item["held_out"]) for item in fathers] == [("mA2", False), ("mB5", True)]

    workspace.show_view("family")
    user.path = tmp_path / "ada.html"
    student.write_up(workspace, "Not yet.").hand_in_button.click()
    assert "fB3: female; parents mB5 fB5" in user.path.read_text("utf-8")


def test_forty_hand_ins_and_a_damaged_file_make_one_table(window, opened, user, student, tmp_path, monkeypatch):
    folder = tmp_path / "hand-ins"
    folder.mkdir()
    workspace = opened("categories")
    student.train_briefly(workspace)
    student.write_up(workspace, "Too soon to say.")
    user.path = folder / "0.html"
    window.perform("report")
    for number in range(1, 40):
        shutil.copy(user.path, folder / f"{number}.html")
    (folder / "cut.html").write_bytes(user.path.read_bytes()[:-3000])

    monkeypatch.setattr(dialogs, "folder_to_open", lambda *_: folder)
    # A file dialog that is offered a folder's name opens that folder, and offers no name at all.
    monkeypatch.setattr(dialogs, "file_to_save", lambda _, title, name, kinds: tmp_path / f"{name}.csv")
    window.perform("collect")
    with (tmp_path / "hand-ins marks.csv").open(encoding="utf-8-sig", newline="") as file:
        *good, damaged = csv.DictReader(file)
    assert [(row["name"], row["conclusion"]) for row in good] == [("Ada", "Too soon to say.")] * 40
    assert damaged["file"] == "cut.html" and "damaged" in damaged["problem"]
    assert user.asked[-1].startswith("Collected 40 hand-ins. 1 file couldn't be read.")
    assert f"hand-ins marks.html to read, in {tmp_path}." in user.asked[-1]
