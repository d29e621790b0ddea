import base64
import re
import struct

import pytest
from helpers import runs_in, trained
from looking import answer_boxes
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QPlainTextEdit

import raamsim
from raamsim.gui.export import figures
from raamsim.gui.teaching.lesson import LessonDialog
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import boxed
from raamsim.runs.hand_in import HandIn, open_hand_in
from raamsim.runs.lessons import seed_for
from raamsim.runs.runfile import Notebook, Pin, Report, Saved, open_any, write_run
from raamsim.scenario.jsonfile import write_scenario

HUGE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 90_000, 90_000)


def pinned(opened, window, *keys):
    workspace = opened("stack", "quick")
    for key in keys:
        workspace.show_view(key)
        window.perform("pin")
    return workspace, window.tabs.report()


def test_a_pin_is_the_view_as_it_is_and_is_unsaved_work(opened, window, user, tmp_path):
    workspace, page = pinned(opened, window, "weights")
    [pin] = page.document.report.pins
    assert pin.picture == figures.encoded(workspace.view, ".png") and window.tabs.page is workspace
    assert f"epoch {workspace.document.snapshot.position.epoch:,}, quick recipe: hidden units" in pin.note
    user.replies, user.path = ["Cancel", "Save"], tmp_path / "a.html"
    window.tabs.close_page(page)
    assert page in window.tabs.pages and "“Report” has unsaved work" in user.asked[0]
    window.tabs.close_page(page)
    window.tabs.close_page(workspace)
    window.tabs.open(str(user.path))
    assert window.tabs.page.document.report.pins == [pin] and runs_in(window.tabs)[0].snapshot.is_trained
    assert not any(page.document.is_modified for page in window.tabs.pages)


def test_pins_keep_their_words_as_they_move_and_every_step_can_be_undone(opened, window, qtbot):
    _, page = pinned(opened, window, "weights", "map", "network")
    window.perform("write-report")

    def pins():
        shown = zip(page.document.report.pins, page.cards, strict=True)
        return [(pin.title.removeprefix("stack: "), pin.words, card.words.toPlainText()) for pin, card in shown]

    qtbot.keyClicks(page.cards[0].words, "one")
    page.cards[0].down.click()
    qtbot.keyClicks(page.cards[0].words, "two")
    page.cards[0].delete.click()
    assert pins() == [("Weights", "one", "one"), ("Network", "", "")]
    window.perform("undo")
    assert pins() == [("Map", "two", "two"), ("Weights", "one", "one"), ("Network", "", "")]
    for _ in range(3):
        window.perform("undo")
    assert pins() == [("Weights", "", ""), ("Map", "", ""), ("Network", "", "")]
    window.perform("redo")
    assert pins()[0] == ("Weights", "one", "one")


def test_the_report_answers_its_question_in_order_and_text_stays_text(opened, window, user, tmp_path):
    _, page = pinned(opened, window, "map")
    page.question.setPlainText("<script>Is it?")
    page.cards[0].words.setPlainText("<img src=x>See.")
    page.conclusion.setPlainText("</blockquote>It is.")
    user.path = tmp_path / "report.html"
    page.hand_in_button.click()
    html = user.path.read_text("utf-8")
    parts = ["&lt;script&gt;Is it?", page.document.report.pins[0].png, "&lt;img src=x&gt;See.", "&gt;It is."]
    parts += [f"<h3>{title}" for title in ("Data", "Held out", "Word codes", "Settings", "Scores")]
    places = [html.index(part) for part in parts]
    assert places == sorted(places) and len(re.findall("<img|<script", html)) == 1


def test_the_report_words_the_rules_and_cuts_a_large_corpus():
    rule = {"when": [{"word": "hambre", "position": -1, "column": "spanish"}], "unless": [{"length": 3}]}
    run = raamsim.load("translation-generalise").changed(held_out=rule)
    html = HandIn(Report(), (("run", Saved(run.snapshot, Notebook())),)).page()
    assert "word &#34;hambre&#34; in last place in spanish, but not with a length of exactly 3." in html
    assert "and 196 more" in html


def test_the_report_has_the_grammar():
    run = raamsim.from_grammar("S -> 'a' | 'b'  # <mine>")
    html = HandIn(Report(), (("run", Saved(run.snapshot, Notebook())),)).page()
    assert (
        "<pre>S -&gt; &#39;a&#39; | &#39;b&#39;  # &lt;mine&gt;</pre>" in html and "It gives 2 items (checksum" in html
    )


def test_pins_from_every_run_are_one_report_that_outlives_their_tabs(opened, window, user, tmp_path):
    first = opened("stack", "quick")
    window.perform("pin")
    opened("parse-trees")
    window.perform("pin")
    window.tabs.remove(first)
    user.path = tmp_path / "a.html"
    window.perform("report")
    html = user.path.read_text("utf-8")
    assert re.findall(r"<b>(Figure \d)", html) == ["Figure 1", "Figure 2"] and "onclusion" not in html


def test_a_run_that_was_handed_in_stays_in_the_file_when_its_tab_is_closed(opened, window, user, tmp_path):
    workspace, page = pinned(opened, window, "map")
    workspace.document.write_down(answers={"Why?": "Because."})
    user.path = tmp_path / "a.html"
    window.perform("report")
    window.tabs.remove(workspace)
    page.conclusion.setPlainText("More.")
    window.perform("save", page)
    hand_in = open_hand_in(user.path)
    assert hand_in.report.conclusion == "More." and hand_in.answers()["stack", "Why?"] == "Because."


def test_hand_in_lists_what_is_missing_as_the_name_and_the_runs_change(opened, window, monkeypatch):
    window.tabs.add(Saved(trained("stack").snapshot, Notebook(student="Ana", answers={"Why?": "So."})))
    question = opened("parse-trees").lesson.steps[-1].exercises[0]
    seen = []

    def fill_in(_parent, _title, form):
        box = boxed(form)
        seen.append(box.findChild(QPlainTextEdit).toPlainText())
        box.findChild(QLineEdit).setText("ana")
        box.findChildren(QCheckBox)[1].click()
        seen.append(box.findChild(QPlainTextEdit).toPlainText())

    monkeypatch.setattr(dialogs, "fill_in", fill_in)
    window.perform("report")
    for gap in ("No name", 'Left out: stack, with answers by "Ana"', "“parse-trees” is untrained", question[:15]):
        assert gap in seen[0] and gap not in seen[1]
    assert len(window.tabs.pages) == 2


def test_reports_in_saved_runs_open_whole_and_only_one_students_are_joined(opened, window):
    [pin] = pinned(opened, window, "map")[1].document.report.pins
    window.tabs.remove_all()
    parts = {"student": "Ana", "question": "Why?", "pins": [pin], "conclusion": "So."}
    for notebook in (parts, parts, parts | {"student": "ana", "question": "How?"}, parts | {"student": "Ben"}):
        window.tabs.add(Saved(trained("stack").snapshot, Notebook(**notebook)))
    reports = [page.document.report for page in window.tabs.pages if page.document.noun == "report"]
    assert reports == [Report(**parts | {"question": "Why?\n\nHow?"}), Report(**parts | {"student": "Ben"})]


def test_the_preview_follows_the_cursor_and_keeps_no_answer(opened):
    workspace = opened("stack")
    dialog = LessonDialog(workspace, workspace.document)
    dialog.text.setPlainText(
        "## Read\n\n1. A step.\n\n### Guess {questions}\n\n1. Why?\n2. How?\n\n## Say {questions}\n\nWell?"
    )
    boxes = []
    for _ in range(3):
        dialog.text.find("## ")
        boxes.append((dialog.preview.steps[dialog.preview.number].title, len(answer_boxes(dialog.preview))))
    assert boxes == [("Read", 0), ("Guess", 2), ("Say", 1)]
    answer_boxes(dialog.preview)[0].setPlainText("A try")
    dialog.seeds.click()
    dialog.accept()
    assert workspace.document.scenario.seed_from_name and not workspace.document.notebook.answers


def test_an_assignment_asks_for_a_name_and_a_marker_gets_the_same_weights(window, user, qtbot, tmp_path, monkeypatch):
    write_scenario(raamsim.load("stack").scenario.changed(seed_from_name=True), tmp_path / "set.json")
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "Ana  Ruiz")
    window.tabs.open(str(tmp_path / "set.json"))
    [document] = runs_in(window.tabs)
    qtbot.waitUntil(lambda: document.notebook.student == "Ana  Ruiz")
    document.train(2)
    qtbot.waitUntil(lambda: not document.is_training)
    again = raamsim.load(tmp_path / "set.json", seed=seed_for("ana ruiz"))
    again.train(2)
    assert (again.snapshot.learner.weights.flat == document.snapshot.learner.weights.flat).all()


def test_a_comparison_is_pinned_with_both_runs(opened, window):
    opened("stack", "quick")
    window.perform("duplicate")
    window.tabs.workspace.follow("set", "recipe=paper")
    comparison = window.perform("compare")
    comparison.train_if_needed()
    window.perform("pin")
    [pin] = window.tabs.report().document.report.pins
    assert "“stack (quick)” and “stack (paper)” differ in recipe (quick and paper)" in pin.note
    assert QImage.fromData(pin.picture).size() == comparison.figure.size() * 2


@pytest.mark.parametrize("png", ['"><script>', base64.b64encode(b"<svg/>").decode(), base64.b64encode(HUGE).decode()])
def test_a_file_whose_pin_is_no_plain_picture_is_refused(png, tmp_path):
    notebook = Notebook(pins=[Pin.model_construct(title="A", png=png)])
    write_run(trained("stack").snapshot, tmp_path / "a.raam", notebook)
    with pytest.raises(raamsim.UserError, match=r"pins\.0\.png"):
        open_any(tmp_path / "a.raam")


def test_collecting_from_the_menu_can_be_cancelled(window, user, tmp_path, monkeypatch):
    folder = tmp_path / "in"
    folder.mkdir()
    write_run(trained("stack").snapshot, folder / "a.raam")
    (folder / "b.raam").write_text("?")
    monkeypatch.setattr(dialogs, "folder_to_open", lambda *_: folder)
    user.path = tmp_path / "all.csv"
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().reject())
    window.perform("collect")
    assert not user.path.exists() and not user.asked
    window.perform("collect")
    assert "a.raam,stack" in user.path.read_text() and "b.raam: this file is cut short" in user.asked[-1]
    assert "By question" in (tmp_path / "all.html").read_text("utf-8")
    user.path.write_bytes(user.path.read_bytes().replace(b"\r\n,,", b"\r\n,7,", 1))
    window.perform("collect")
    assert "has marks" in user.asked[-1] and b",7," in user.path.read_bytes()


def test_an_assignment_that_the_teacher_trained_asks_for_a_name_too(window, user, qtbot, tmp_path, monkeypatch):
    write_scenario(raamsim.load("stack").scenario.changed(seed_from_name=True), tmp_path / "set.json")
    run = raamsim.load(tmp_path / "set.json")
    run.train(2)
    run.save(tmp_path / "set.raam")
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "Ana")
    window.tabs.open(str(tmp_path / "set.raam"))
    qtbot.waitUntil(lambda: runs_in(window.tabs)[0].scenario.settings.seed == seed_for("Ana"), timeout=3000)
    assert str(seed_for("Ana")) in window.tabs.workspace.lesson.seed_button.text()
    [document] = runs_in(window.tabs)
    assert not user.asked and not document.snapshot.is_trained and document.notebook.student == "Ana"
    document.undo_stack.undo()
    assert document.snapshot.position.epoch == 2


def test_hand_in_names_a_missing_conclusion_and_a_figure_with_no_text(opened, window, monkeypatch):
    seen = []

    def fill_in(_parent, _title, form):
        box = boxed(form)
        gaps = box.findChild(QPlainTextEdit).toPlainText()
        seen.append(("no conclusion" in gaps, "Figure 1 has no text" in gaps))

    monkeypatch.setattr(dialogs, "fill_in", fill_in)
    opened("stack", "quick")
    for command in ("report", "pin", "report"):
        window.perform(command)
    document = window.tabs.report().document
    document.change("Write", conclusion="It works.", pins=[document.report.pins[0].replace(words="A stack.")])
    window.perform("report")
    assert seen == [(False, False), (True, True), (False, False)]
