from pathlib import Path
from xml.etree import ElementTree

import pytest

from raamsim.data.grammar.source import Grammar
from raamsim.gui.shell.offscreen import draw_figure
from raamsim.runs.figure import FigureRequest
from raamsim.runs.runfile import open_any
from raamsim.scenario.jsonfile import write_scenario
from raamsim.scenario.new import architectures, named_architecture

INPUTS = Path(__file__).parents[1] / "data" / "inputs"


@pytest.fixture
def preview(window, user, qtbot):
    def open_(name=None):
        window.start_experiment(name and INPUTS / name)
        [dialog] = window.extra_windows
        dialog.read()
        dialog.job.wait()
        return dialog

    return open_


def rows_now(dialog):
    dialog.read()
    dialog.job.wait()
    return dialog.preview.rows


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("arithmetic.tsv", ["5 - 2", "3"]),
        ("brackets.txt", ["( a ( b ) )"]),
        ("flashcards.txt", ["the dog", "el perro"]),
        ("glossary.csv", ["犬", "dog"]),
        ("many-to-one.tsv", ["hop twice", "H H"]),
        ("logic.txt", ["(NOT (AND (NOT p) (NOT q)))"]),
        ("tree-pairs.tsv", ["(ann (sees bo))", "(bo (seen ann))"]),
        ("odd-penn.mrg", ["((the dog) ran)"]),
        ("square-brackets.txt", ["[[the dog] [saw [a cat]]]"]),
    ],
)
def test_a_dropped_file_is_previewed_and_can_be_asked(name, first, preview, window):
    dialog = preview(name)
    assert dialog.preview.rows[0] == first and not dialog.choices.answers["--header"].isVisible()
    dialog.create_button.click()
    workspace = window.tabs.workspace
    workspace.console.ask(first[0])
    assert workspace.document.current_text == first[0] and len(workspace.document.notebook.transcript) == 1


def test_a_choice_appears_when_its_question_arises(preview):
    dialog = preview("triples.csv")
    assert (
        dialog.choices.answer.isVisible()
        and "Say which, above" in dialog.question.text()
        and not dialog.create_button.isEnabled()
    )
    dialog.choices.answer.setValue(3)
    assert rows_now(dialog)[0] == ["robin can", "fly"]


def test_exactly_as_typed_and_one_way(preview):
    dialog = preview()
    dialog.text.setPlainText("Go, Tom!\tVe.\nRun.\tCorre.")
    for flag in ("--exact", "--both-ways", "--one-way"):
        dialog.choices.ticks[flag].trigger()
    assert not dialog.choices.ticks["--both-ways"].isChecked() and rows_now(dialog)[0] == ["Go, Tom!", "Ve."]
    assert "one way only" in dialog.notices.text()


def test_typed_data_goes_only_when_the_user_says_so(preview, user):
    dialog = preview()
    dialog.text.setPlainText("a b\tc d")
    user.replies = ["Cancel", "Cancel"]
    assert not dialog.close()
    dialog.use_file(INPUTS / "logic.txt")
    assert dialog.isVisible() and rows_now(dialog) == [["a b", "c d"]]
    assert dialog.close() and len(user.asked) == 3


def test_a_pasted_control_character_can_be_exported(preview, window, user, tmp_path):
    dialog = preview()
    dialog.text.setPlainText("a\x01b c\tx\nc c\ty")
    rows_now(dialog)
    dialog.create_button.click()
    assert not user.asked
    write_scenario(window.tabs.workspace.document.scenario, tmp_path / "a.json")
    draw_figure(open_any(tmp_path / "a.json"), FigureRequest("results", None, (900, 500), False), [tmp_path / "a.svg"])
    # A letter that comes from one of the system's fonts is a text of its own.
    assert "a␁b c" in "".join(text.text for text in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text"))


def test_the_preview_offers_letters_and_asks_once_items_are_held_out(preview, window):
    dialog = preview("past-tense.tsv")
    letters = dialog.choices.answers["--letters"]
    assert letters.isVisible() and dialog.create_button.isEnabled()
    dialog.share.setValue(20)
    assert rows_now(dialog) == [] and letters.isVisible() and not dialog.create_button.isEnabled()
    letters.click()
    assert rows_now(dialog)[0] == ["blick", "blicked"] and dialog.choices.ticks["--letters"].isChecked()
    assert not dialog.question.isVisible()
    dialog.create_button.click()
    assert window.tabs.workspace.document.network.query("wug").structure == ("w", "u", "g")


@pytest.mark.parametrize(
    ("text", "flag", "count"),
    [
        ("Essen\tfood\nessen\tto eat", "--exact", 2),
        ("Essen\tfood\nessen\tto eat", "--no-exact", 1),
        ("a b\tc\na b\td\na b\te", "--keep-repeats", 3),
        ("a b\tc\na b\td\na b\te", "--set-aside", 1),
    ],
)
def test_a_question_waits_for_one_of_its_buttons(text, flag, count, preview):
    dialog = preview()
    dialog.text.setPlainText(text)
    assert rows_now(dialog) == [] and not dialog.create_button.isEnabled()
    assert sum(answer.isVisible() for answer in dialog.choices.answers.values()) == 2
    assert dialog.choices.answers[flag].isVisible()
    dialog.choices.answers[flag].click()
    assert len(rows_now(dialog)) == count and dialog.create_button.isEnabled()


def test_the_answers_about_one_file_do_not_reach_the_next(preview):
    dialog = preview("label-first.tsv")
    dialog.choices.answer.setValue(1)
    assert rows_now(dialog)[0] == ["the soup is warm", "good"]
    dialog.use_file(INPUTS / "many-answers.tsv")
    assert rows_now(dialog)[0] == ["heron can", "fly"]


def grammar_read(dialog):
    dialog.read()
    dialog.job.wait()


@pytest.mark.parametrize(("network", "kind"), [("elman", "sentences"), ("gated", "pairs"), ("raam", "trees")])
def test_writing_a_grammar_keeps_the_chosen_network(network, kind, preview, window):
    dialog = preview()
    dialog.architecture.pick(named_architecture(network, kind).title)
    dialog.grammar_button.click()
    grammar_read(dialog)
    assert dialog.architecture.currentText() == named_architecture(network, kind).title
    dialog.create_button.click()
    assert window.tabs.workspace.document.scenario.network.kind == network


@pytest.mark.parametrize("chosen", architectures(), ids=lambda chosen: chosen.title)
def test_the_first_grammar_suits_every_network(chosen, preview):
    dialog = preview()
    dialog.architecture.pick(chosen.title)
    dialog.grammar_button.click()
    grammar_read(dialog)
    assert dialog.create_button.isEnabled() and not dialog.advice.isVisible()


def test_a_grammar_that_the_chosen_network_cannot_learn_says_why(preview):
    dialog = preview()
    dialog.architecture.pick(named_architecture("elman", "sentences").title)
    dialog.write_grammar(Grammar(grammar="S -> 'a' => 'b' | 'c' => 'd'"))
    grammar_read(dialog)
    assert "takes sentences, but this grammar makes pairs" in dialog.advice.text()
    assert "Elman" in dialog.architecture.currentText() and not dialog.create_button.isEnabled()
    dialog.advice_button.click()
    grammar_read(dialog)
    assert dialog.create_button.isEnabled()


def test_a_file_keeps_the_chosen_network_if_it_suits(preview):
    dialog = preview()
    dialog.architecture.pick(named_architecture("elman", "sentences").title)
    dialog.use_file(INPUTS / "clitics.txt")
    assert "Elman" in dialog.architecture.currentText()
