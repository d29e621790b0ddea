"""The console, and the words that open above it."""

import re
from itertools import product

import pytest
from looking import said_in
from PySide6.QtCore import Qt, QUrl

import raamsim
from raamsim.analysis.requests import word_groups
from raamsim.importing.corpora import import_text
from raamsim.importing.options import Options
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from raamsim.scenario.new import new_scenario


def click(console, *words):
    for word in words:
        link = re.search(f'href="(\\w+)"[^>]*>(<span[^>]*>)?{re.escape(word)}<', console.words.toHtml())[1]
        console.words.anchorClicked.emit(QUrl(link))


def test_a_sentence_is_built_by_clicks_and_reaches_the_transcript(opened, qtbot):
    console = opened("translation-generalise", "quick").console
    console.words_button.click()
    click(console, "we", "are", "thirsty")
    qtbot.keyClick(console.prompt, Qt.Key.Key_Return)
    assert "we are thirsty → tenemos sed" in said_in(console)
    assert "we are thirsty → tenemos sed" in console.document.notebook.transcript[-1]


def test_each_press_gives_another_unseen_one_until_all_have_had_a_turn(opened):
    workspace = opened("categories")
    view, asked = workspace.console, []
    for _ in range(5):
        view.unseen_button.click()
        asked.append(workspace.document.current_text)
    assert set(asked) == {f"robin has {feature}" for feature in ("wings", "gills", "bark", "petals")}
    assert asked[4] == asked[0]


def test_a_wrong_one_is_marked_with_what_it_should_be(opened):
    workspace, questions = opened("translation-generalise", "paper", 60), set()
    for _ in range(3):
        workspace.console.wrong_button.click()
        wanted = workspace.document.network.dataset.text("spanish", workspace.document.current_row)
        assert f"✗ should be: {wanted}" in said_in(workspace.console)
        questions.add(workspace.document.current_text)
    assert len(questions) == 3


def test_the_buttons_say_when_there_is_none(opened):
    console = opened("stack", "quick").console
    console.unseen_button.click()
    assert "no unseen items" in said_in(console)
    console.wrong_button.click()
    assert "tested items right" in said_in(console)


def test_the_answer_shows_what_was_really_asked_until_another_item_is_chosen(opened):
    workspace = opened("passive-transform")
    workspace.console.ask("john loves helen")
    assert said_in(workspace.console).startswith("(john love helen) →")
    workspace.document.move_item(1)
    assert said_in(workspace.console) == ""


@pytest.mark.parametrize("way", ["Return", "link"])
def test_a_refusal_changes_nothing_until_its_offer_is_taken(way, opened, qtbot):
    console = opened("categories").console
    before = console.document.current_text
    qtbot.keyClicks(console.prompt, "sparow isa bird\r")
    assert console.document.current_text == before and console.prompt.text() == "sparow isa bird"
    if way == "Return":
        qtbot.keyClick(console.prompt, Qt.Key.Key_Return)
    else:
        console.reply.linkActivated.emit(re.search(r'href="(\w+)"', console.reply.text())[1])
    assert console.document.current_text == "sparrow isa bird" and console.prompt.text() == ""


def test_a_huge_vocabulary_is_narrowed_by_typing(window, qtbot):
    words = ["".join(letters) for letters in product("abcdefgh", repeat=4)][:2000]
    text = "\n".join(" ".join(words[start : start + 4]) for start in range(0, len(words), 4))
    scenario = new_scenario("many", "sentences", import_text(text, Options("sentences")))
    console = window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook())).console
    console.words_button.click()
    assert "2,000 words" in console.words.toPlainText() and len(console.words.toPlainText().split()) < 400
    qtbot.keyClicks(console.prompt, "dcb")
    assert "8 words" in console.words.toPlainText()
    click(console, "dcba")
    assert console.prompt.text() == "dcba "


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


def test_an_analogy_stays_on_the_screen_when_training_moves_on(opened, settle):
    workspace = opened("translation-generalise")
    workspace.console.ask("he is happy - he is old + we are old")
    asked = workspace.console.reply.text()
    workspace.document.train(1)
    settle(workspace.document)
    assert "Nearest" in asked and workspace.console.reply.text() == f"{asked} &nbsp;The weights have changed since."
