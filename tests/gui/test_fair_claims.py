"""Sentences about a run claim no more than its answers show."""

from click.testing import CliRunner
from helpers import trained

from raamsim.analysis.requests import answer, circumstance
from raamsim.cli import commands
from raamsim.runs.lessons import lesson_steps
from raamsim.scenario.jsonfile import built_in


def test_a_next_word_verdict_says_that_it_marks_one_guess():
    network = trained("agreement", "quick", 1).snapshot.network
    assert "last guess" in circumstance(answer(network, network.query("girls who dog hears")))
    assert "last guess" not in circumstance(answer(network, network.query("girls")))


def test_a_header_of_word_forms_is_not_an_item(tmp_path):
    path = tmp_path / "plurals.csv"
    path.write_text("stem,plural\nev,evler\nkol,kollar\n")
    result = CliRunner().invoke(
        commands, ["import", str(path), "--kind", "pairs", "--letters", "--out", str(tmp_path / "out.json")]
    )
    assert "Kept 2 items" in result.output


def test_every_unnumbered_question_gets_a_box():
    lesson = "## Homework {questions}\n\nRead this.\n\nWhy?\n\nHow so?"
    [step] = lesson_steps(built_in("stack").changed(lesson=lesson))
    assert (step.text, step.exercises) == ("Read this.", ["Why?", "How so?"])


def test_a_breakdowns_headline_does_not_rest_on_a_few_items(opened):
    view = opened("translation-generalise", "quick").show_view("breakdown")
    view.complete()
    view.aspect.pick("length")
    scores = view.series[-1].scores
    scores.update({"2": (1, 1), "3": (18, 20), "4": (10, 20), "5": (1, 4)})
    assert view.frame().headline == "Unseen items: 90% right at length 3, 50% at length 4"
    scores.update({"3": (1, 2), "4": (1, 2)})
    assert view.frame().headline == "Unseen items: 1 of 1 right at length 2, 1 of 4 at length 5"
