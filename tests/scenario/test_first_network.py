"""The first network learns, and its lesson's arithmetic is the engine's."""

import math

import pytest

import raamsim
from raamsim.errors import UserError
from raamsim.models.registry import measure
from raamsim.runs.edits import with_item_learned
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import scenario_from


@pytest.mark.parametrize("recipe", ["paper", "quick"])
def test_it_learns_its_four_words_from_every_seed(recipe):
    for seed in range(1, 11):
        run = raamsim.load("first-network", recipe, seed=seed)
        run.train()
        assert run.scores()["train.answer"] == (4, 4), seed


@pytest.mark.parametrize(("seed", "epochs"), [(1, 0), (2, 0), (3, 20)])
def test_the_lessons_sum_and_weight_change_come_out_as_it_says(seed, epochs):
    run = raamsim.load("first-network", seed=seed)
    if epochs:
        run.train(epochs)
    snapshot, before = run.snapshot, measure(run.network, run.scenario.corpus)
    assert before["path.hidden"] == pytest.approx(1 / (1 + math.exp(-before["path.sum"])), abs=1e-5)
    assert before["path.hidden"] == run.encode("cat")[0]

    [row] = run.network.dataset.rows_of("word", ("cat",))
    learned = with_item_learned(snapshot, run.network.training_item(snapshot.stage, row), "cat")
    change = measure(learned.network, run.scenario.corpus)["path.weight_out"] - before["path.weight_out"]
    assert change == pytest.approx(before["path.error"] * before["path.slope"] * before["path.hidden"], abs=1e-5)


def test_two_words_are_refused_as_a_question_and_in_the_corpus():
    with pytest.raises(UserError, match="only one word"):
        raamsim.load("first-network").ask("cat dog")
    content = catalogue.built_in("first-network")
    content["corpus"]["rows"].append(["cat dog", "cat"])
    with pytest.raises(UserError, match="row 5"):
        scenario_from(content).build()
