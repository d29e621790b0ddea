"""The small console and the Ask view."""

import re
from itertools import product

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from raamsim.analysis.drafts import Bracket, Draft
from raamsim.gui.views.ask_drawing import AnswerCard

import raamsim
from raamsim.analysis.requests import word_groups
from raamsim.data.language import Language, Notation
from raamsim.data.lexicon import Vocabulary
from raamsim.gui.views import ask_drawing as word_table
from raamsim.importing.corpora import import_text
from raamsim.importing.options import Options
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from raamsim.scenario.new import new_scenario

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def chips(monkeypatch):
    """Gives what a view draws to be clicked: each label's place and tone."""
    drawn = {}
    draw_chip = word_table.draw_chip

    def record(painter, box, chip, *style):
        drawn[chip.label] = box.center().toPoint(), chip.tone
        draw_chip(painter, box, chip, *style)

    for module in ("views.ask_drawing", "views.ask"):
        monkeypatch.setattr(f"raamsim.gui.{module}.draw_chip", record)

    def of(view):
        drawn.clear()
        view.canvas.grab()
        return dict(drawn)

    return of


@pytest.fixture
def click(chips, qtbot):
    def click_on(view, *labels):
        for label in labels:
            qtbot.mouseClick(view.canvas, LEFT, pos=chips(view)[label][0])

    return click_on


def said(card: AnswerCard):
    parts = [card.above], card.question.pieces, card.answer.pieces, card.remark, card.note
    return ["".join(piece.text for piece in pieces) for pieces in parts]


def test_a_sentence_is_built_by_clicks_and_reaches_the_console_and_the_transcript(opened, chips, click):
    workspace = opened("translation-generalise", "quick")
    view = workspace.show_view("ask")
    click(view, "we", "do")
    assert [label for label, (_, tone) in chips(view).items() if tone == "lit"] == ["Ask", "not"]
    click(view, "Take a word back")
    click(view, "are", "thirsty", "Ask")
    assert said(view.card())[1:3] == ["we are thirsty", "tenemos sed ✓"]
    assert "tenemos sed" in workspace.console.log.toPlainText()
    assert "we are thirsty → tenemos sed" in workspace.document.notebook.transcript[-1]


def test_the_words_follow_the_current_items_language(opened, chips):
    workspace = opened("translation-generalise")
    view = workspace.show_view("ask")
    workspace.console.ask("tengo sed")
    assert "hambre" in chips(view) and "hungry" not in chips(view)
    view.route.pick_key("english-spanish")
    assert workspace.document.current_text == "I am thirsty" and "hungry" in chips(view)


def test_a_tree_closes_its_own_brackets_and_is_asked_when_whole(opened, click):
    workspace = opened("parse-trees")
    view = workspace.show_view("ask")
    click(view, "(", "D")
    assert said(view.card())[1] == "((D _) _)"
    click(view, "N", "V")
    assert workspace.document.current_text == "((D N) V)"
    click(view, "Take a word back")
    assert said(view.card())[1] == "((D N) _)"


@pytest.mark.parametrize("nodes", ["ragged", "binarised"])
def test_nodes_of_any_size_are_closed_by_a_click(nodes):
    draft = Draft(Language(Vocabulary("abc"), 3, Notation(nodes=nodes, brackets="[]")))
    clicks = draft.clicks_for((("a", "b"), "c"))
    for one in (Bracket.CLOSE, *clicks):
        draft = draft.adding(one)
    assert draft.clicks == clicks and draft.text == "[[a b] c]" and draft.can_be_asked


def test_each_press_gives_another_unseen_one_until_all_have_had_a_turn(opened):
    workspace = opened("categories")
    view, asked = workspace.show_view("ask"), []
    for _ in range(5):
        view.unseen_button.click()
        asked.append(workspace.document.current_text)
    assert set(asked) == {f"robin has {feature}" for feature in ("wings", "gills", "bark", "petals")}
    assert asked[4] == asked[0]


def test_a_wrong_one_is_marked_with_what_it_should_be(opened):
    workspace = opened("translation-generalise", "paper", 60)
    view, questions = workspace.show_view("ask"), set()
    for _ in range(3):
        view.wrong_button.click()
        _, question, answer, remark, _ = said(view.card())
        wanted = workspace.document.network.dataset.text("spanish", workspace.document.current_row)
        assert answer.endswith("✗") and remark == f"should be: {wanted}"
        questions.add(question)
    assert len(questions) == 3


def test_the_buttons_say_when_there_is_none_until_the_weights_change(opened, window):
    view = opened("stack", "quick").show_view("ask")
    view.unseen_button.click()
    assert "none in the corpus" in said(view.card())[0]
    view.wrong_button.click()
    assert "every item of the corpus right" in said(view.card())[0]
    window.perform("reset")
    assert said(view.card())[0] == ""


def test_both_forms_show_what_was_really_asked(opened):
    workspace = opened("passive-transform")
    view = workspace.show_view("ask")
    workspace.console.ask("john loves helen")
    assert "asked as (john love helen)" in workspace.console.log.toPlainText()
    assert said(view.card())[:2] == ["“john loves helen” is asked as", "(john love helen)"]
    workspace.document.move_item(1)
    assert said(view.card())[:2] == ["", workspace.document.current_text]


@pytest.mark.parametrize("way", ["Return", "link", "view"])
def test_a_refusal_changes_nothing_until_its_offer_is_taken(way, opened, click, qtbot):
    workspace = opened("categories")
    view, console, document = workspace.show_view("ask"), workspace.console, workspace.document
    qtbot.keyClicks(console.prompt, "owl isa bird\r")
    assert document.current_text == "robin has wings" and console.prompt.text() == "owl isa bird"
    if way == "Return":
        qtbot.keyClick(console.prompt, Qt.Key.Key_Return)
    elif way == "link":
        qtbot.wait(1)
        cursor = console.log.document().find("sparrow")
        cursor.movePosition(QTextCursor.MoveOperation.Left)
        point = console.log.cursorRect(cursor).center()
        qtbot.mouseClick(console.log.viewport(), LEFT, pos=point + QPoint(8, 0))
    else:
        click(view, "sparrow isa bird")
    assert document.current_text == "sparrow isa bird" and console.prompt.text() == ""


def test_a_huge_vocabulary_is_paged_and_searched(window, chips, click, qtbot):
    words = ["".join(letters) for letters in product("abcdefgh", repeat=4)][:2000]
    text = "\n".join(" ".join(words[start : start + 4]) for start in range(0, len(words), 4))
    scenario = new_scenario("many", "sentences", import_text(text, Options("sentences")))
    view = window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook())).show_view("ask")
    first = chips(view).keys()
    click(view, "›")
    assert len(first) < 300 and chips(view).keys() - first - {"‹"}
    click(view, "‹")
    assert chips(view).keys() == first
    qtbot.keyClicks(view.search, "dcb")
    assert all("dcb" in label for label in chips(view).keys() - {"Take a word back"})
    click(view, "dcba")
    assert view.draft.text == "dcba"


@pytest.mark.parametrize("name", catalogue.names())
def test_every_word_is_in_one_group(name):
    run = raamsim.load(name)
    for column in run.network.encoded_columns:
        groups = word_groups(run.network, column, run.scenario.lexicons, run.scenario.corpus)
        grouped = [word for group in groups for word in group.words]
        assert sorted(grouped) == sorted(run.network.language(column).vocabulary.words)


def test_the_gallerys_card_shows_only_words_that_can_be_asked():
    picture = (catalogue.RESOURCES / "pictures" / "categories.svg").read_text(encoding="utf-8")
    words = re.findall(r">(\w+)</text>", picture)
    assert words and raamsim.load("categories").network.language("question").vocabulary.spells_all(words)


def test_nothing_of_an_earlier_answer_shows_above_a_refusal(opened, qtbot):
    console = opened("stack", "quick").console
    for text in ("1 0", "zebra"):
        console.ask(text)
        qtbot.wait(5)
    log = console.log
    assert log.cursorForPosition(QPoint(0, 1)).block() == log.document().lastBlock()
