"""The views of Elman's network, as someone uses them."""

import pytest
from helpers import trained
from looking import drawn_texts, layout_problems
from PySide6.QtTest import QTest

import raamsim
from raamsim.gui.kinds.registry import views_for
from raamsim.importing.options import Options
from raamsim.runs.run import Run
from raamsim.runs.runfile import Notebook, Saved
from raamsim.scenario.new import imported


@pytest.fixture
def workspace(window):
    return window.tabs.add(Saved(trained("elman-words", "quick", 2).snapshot, Notebook()))


def texts(view):
    return [drawn.text for drawn in drawn_texts(view)]


def test_the_prediction_follows_typing(workspace):
    view = workspace.show_view("next-word")
    QTest.keyClicks(workspace.console.prompt, "boy sma")
    assert (workspace.document.current_text, workspace.console.prompt.text()) == ("boy", "boy sma")
    QTest.keyClicks(workspace.console.prompt, "sh")
    possible = {word: chance for _, word, _, _, chance in list(view.data())[1:] if chance}
    assert possible == pytest.approx({"glass": 0.5, "plate": 0.5})
    assert any(text.endswith("which the grammar allows") for text in texts(view))


def test_a_word_after_the_end_starts_another_sentence(workspace):
    view = workspace.show_view("next-word")
    view.add("bread")
    assert workspace.document.current_text == "dragon eat bread"
    view.add("cat")
    assert workspace.document.current_text == "cat"


def test_the_new_word_can_replace_any_other(workspace):
    view = workspace.show_view("new-word")
    assert next(row for row in list(view.data())[1:])[3] == "Human"
    view.replaced.pick("glass")
    assert {row[1] for row in list(view.data())[1:]} == {"glass"}


@pytest.mark.parametrize(
    "text", ["a a", "\n".join(f"the word{n} saw extraordinarily{n % 7} things" for n in range(90))]
)
def test_every_view_draws_imported_sentences(window, tmp_path, text):
    (tmp_path / "own.txt").write_text(text, encoding="utf-8")
    run = Run.of(imported(tmp_path / "own.txt", Options(kind="sentences"), network="elman")[0])
    run.train(1)
    workspace = window.tabs.add(Saved(run.snapshot, Notebook()))
    for key in views_for(run.scenario):
        view = workspace.show_view(key)
        view.grab()
        assert list(view.data())
        if views_for(run.scenario)[key].kinds:
            assert layout_problems(view) == [] and texts(view)


def test_a_network_that_counts_goes_on_to_the_end_of_its_sentence_and_says_so(window):
    run = raamsim.from_grammar("S -> 'a' S 'b' | 'a' 'b'", network="gated", depth=6)
    run.train()
    workspace = window.tabs.add(Saved(run.snapshot, Notebook()))
    view = workspace.show_view("next-word")
    workspace.console.ask("a a a a b")
    view.go_on()
    view.complete()
    assert workspace.document.current_text == "a a a a b b b b"
    assert view.frame().headline == "It expects the sentence to end here, and the next to begin with “a”"
