"""Files that released versions wrote. They never change: every later version must open them."""

import json
from pathlib import Path

import pytest
from helpers import same_weights

import raamsim
from raamsim.lectures.lecture import open_lecture

FOLDER = Path(__file__).parent / "formats" / "1"
SCORES = json.loads((FOLDER / "scores.json").read_text(encoding="utf-8"))
SECOND = FOLDER.parent / "2"
EXPECTED = json.loads((SECOND / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.raam")))
def test_a_run_opens_with_its_scores_and_goes_on(name, tmp_path):
    run = raamsim.load(FOLDER / name)
    assert {score: list(counts) for score, counts in run.scores().items()} == SCORES[name]
    assert not run.snapshot.needs_retraining
    run.save(tmp_path / "again.raam")
    again = raamsim.load(tmp_path / "again.raam")
    run.train(1)
    again.train(1)
    assert again.scenario == run.scenario and same_weights(again, run)


def test_an_imported_scenario_opens_and_learns():
    run = raamsim.load(FOLDER / "imported.json")
    run.train()
    right, total = run.scores()["train.translate"]
    assert right == total == 6


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(".raam")])
def test_a_run_of_format_2_opens_with_its_answers_and_its_texts(name, tmp_path):
    run = raamsim.load(SECOND / name)
    run.save(tmp_path / "again.raam")
    answers = EXPECTED[name]["answers"]
    for opened in (run, raamsim.load(tmp_path / "again.raam")):
        assert opened.ask(list(answers)) == list(answers.values())
        assert all(text in opened.notebook.model_dump_json() for text in EXPECTED[name]["texts"])
        assert not opened.snapshot.needs_retraining
        opened.train(1)


def test_a_lecture_of_format_1_opens_with_its_scenes():
    lecture = open_lecture(SECOND / "every-view.lecture")
    assert [scene.title for scene in lecture.scenes] == EXPECTED["every-view.lecture"]["titles"]


def test_a_recursive_grammar_keeps_the_sentences_that_it_had():
    """It was saved near the end of an epoch, and holds out the sentences that format 2 gave a nesting of 3."""
    run, had = raamsim.load(SECOND / "paused-clauses.raam"), json.loads((SECOND / "paused-clauses.json").read_bytes())
    assert [item["sentence"] for item in run.items()] == had["sentences"]
    assert [item["held_out"] for item in run.items()] == had["held_out"]
    assert run.ask([sentence.rpartition(" ")[0] for sentence in had["sentences"]]) == had["guesses"]
    run.train(1)


def test_the_papers_figures_stay_only_beside_the_papers_split():
    assert raamsim.load(SECOND / "translation.raam").scenario.comparable_paper_scores
    with pytest.warns(UserWarning, match="never trained on: not"):
        assert not raamsim.load(SECOND / "own-split.raam").scenario.comparable_paper_scores
