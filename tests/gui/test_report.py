import base64
import re
import struct

import pytest
from helpers import trained
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

import raamsim
from raamsim.gui.documents.recovery import _is_same
from raamsim.gui.export import figures
from raamsim.gui.export.report import report_html
from raamsim.gui.widgets import dialogs
from raamsim.runs.runfile import Notebook, Pin, Saved, open_any, write_run

HUGE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 90_000, 90_000)


def pinned(opened, window, *keys):
    workspace = opened("stack", "quick")
    for key in keys:
        workspace.show_view(key)
        window.perform("pin")
    return workspace, workspace.open_side("report")


def test_a_pin_is_the_view_as_it_is_and_is_unsaved_work(opened, window, tmp_path):
    workspace = opened("stack", "quick")
    document = workspace.document
    before = Saved(document.snapshot, document.notebook)
    view = workspace.show_view("weights")
    window.perform("pin")
    [pin] = document.notebook.pins
    assert pin.picture == figures.encoded(view, ".png") and workspace.open_side("report")
    assert f"epoch {document.snapshot.position.epoch:,}, quick recipe: hidden units" in pin.note
    assert document.is_modified and not _is_same(before, document.unsaved)
    document.save(tmp_path / "a.raam")
    assert not document.is_modified
    assert [card.pin for card in window.tabs.add(open_any(tmp_path / "a.raam")).open_side("report").cards] == [pin]


def test_pins_keep_their_words_as_they_move_and_go_only_if_confirmed(opened, window, user):
    workspace, page = pinned(opened, window, "weights", "map", "network")

    def pins():
        return [(pin.title, pin.words) for pin in workspace.document.notebook.pins]

    page.cards[0].words.setPlainText("first")
    page.cards[0].down.click()
    page.cards[0].words.setPlainText("second")
    user.replies = ["Cancel"]
    page.cards[2].delete.click()
    assert pins() == [("Map", "second"), ("Weights", "first"), ("Network", "")]
    page.cards[0].delete.click()
    assert pins() == [("Weights", "first"), ("Network", "")] and "what you wrote" in user.asked[-1]


def test_the_report_answers_its_question_in_order_and_text_stays_text(opened, window, user, tmp_path):
    workspace, page = pinned(opened, window, "map")
    page.question.setPlainText("<script>Is it?")
    page.cards[0].words.setPlainText("<img src=x>See.")
    page.conclusion.setPlainText("</blockquote>It is.")
    user.path = tmp_path / "report.html"
    page.export_button.click()
    html = user.path.read_text("utf-8")
    parts = ["&lt;script&gt;Is it?", workspace.document.notebook.pins[0].png, "&lt;img src=x&gt;See.", "&gt;It is."]
    parts += [f"<h3>{title}" for title in ("Corpus", "Held out", "Word codes", "Settings", "Scores")]
    places = [html.index(part) for part in parts]
    assert places == sorted(places) and len(re.findall("<img|<script", html)) == 1


def test_the_report_words_the_rules_and_cuts_a_large_corpus(window):
    rule = {"when": [{"word": "hambre", "position": -1, "column": "spanish"}], "unless": [{"length": 3}]}
    run = raamsim.load("translation-generalise").changed(held_out=rule)
    html = report_html("", {"run": window.tabs.add(Saved(run.snapshot, Notebook())).document}, [])
    assert "word &#34;hambre&#34; in last place in spanish, but not with a length of exactly 3." in html
    assert "and 196 more" in html


def test_the_report_has_the_grammar(window):
    run = raamsim.from_grammar("S -> 'a' | 'b'  # <mine>")
    html = report_html("", {"run": window.tabs.add(Saved(run.snapshot, Notebook())).document}, [])
    assert (
        "<pre>S -&gt; &#39;a&#39; | &#39;b&#39;  # &lt;mine&gt;</pre>" in html and "It gives 2 items (checksum" in html
    )


def test_a_duplicate_joins_the_report_that_is_begun_and_another_run_does_not(opened, window):
    opened("stack", "quick")
    window.perform("pin")
    window.perform("duplicate")
    window.perform("reset")
    window.perform("pin")
    opened("stack")
    window.perform("pin")
    first, copy, other = (document.notebook.pins for document in window.tabs.runs)
    assert (len(first), len(copy), len(other)) == (2, 0, 1)
    assert "stack at epoch 0" in first[1].note and "stack at epoch 0" not in first[0].note


def test_a_comparison_is_pinned_with_both_runs_in_the_report_that_is_begun(opened, window):
    document = opened("stack", "quick").document
    document.write_down(question="Which is better?")
    window.perform("duplicate")
    window.tabs.workspace.follow("set", "recipe=paper")
    comparison = window.perform("compare")
    comparison.train_if_needed()
    window.perform("pin")
    [pin] = document.notebook.pins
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
    assert "a.raam,,stack" in user.path.read_text() and "b.raam: this file is cut short" in user.asked[-1]
