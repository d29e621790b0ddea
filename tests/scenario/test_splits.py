"""The test is the one that was asked for, or there is a message."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import raamsim
from raamsim.analysis.requests import status_of
from raamsim.cli import commands
from raamsim.runs.lessons import figure_text
from raamsim.runs.results import report
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import is_for_another_test

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
PAIRS = [(f"{noun} {verb}", f"{verb}s {noun}s") for noun in ("cat", "dog", "hen") for verb in ("run", "sit", "eat")]


def held_out(run):
    return [item["source"] for item in run.items() if item["held_out"]]


def with_only(run, *subsets):
    """The run, with each of its stages kept to the rows that have some tags."""
    content = run.scenario.model_dump(mode="json")
    for stage, only in zip(content["recipes"]["quick"]["stages"], subsets, strict=True):
        stage["only"] = only
    return raamsim.load(content, "quick")


@pytest.mark.parametrize(
    "wanted", [[0], [True] + [False] * 7, [1] + [0] * 8, {"when": [{"word": "cat"}, {"word": "run"}]}]
)
def test_test_items_stay_held_out_beside_others(wanted):
    assert held_out(raamsim.from_pairs(PAIRS[:8], test=PAIRS[8:], held_out=wanted)) == ["cat run", "hen eat"]


@pytest.mark.parametrize("kind", [int, float, bool])
def test_a_mask_of_zeros_and_ones_is_a_mask(kind):
    mask = np.array([0, 0, 0, 0, 1, 0, 0, 0, 1], kind)
    assert held_out(raamsim.from_pairs(PAIRS, held_out=mask)) == ["dog sit", "hen eat"]
    assert held_out(raamsim.from_pairs(PAIRS).changed(held_out=mask)) == ["dog sit", "hen eat"]
    with pytest.raises(raamsim.UserError, match="for each of the 9 rows"):
        raamsim.from_pairs(PAIRS, held_out=mask[1:])


@pytest.mark.filterwarnings("ignore:Set aside")
def test_row_numbers_are_those_of_the_callers_list():
    pairs = [PAIRS[0], *PAIRS]
    assert held_out(raamsim.from_pairs(pairs, held_out=[5])) == ["dog sit"]
    assert held_out(raamsim.from_pairs(pairs, held_out=[row == 9 for row in range(10)])) == ["hen eat"]
    assert held_out(raamsim.from_pairs(pairs, held_out=[1])) == ["cat run"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"held_out": {"rules": [{"when": [{"word": "cow"}]}]}}, "No item fits the hold-out rule"),
        ({"held_out": {"tags": [{"noun": "cow"}]}}, "No item fits the hold-out rule"),
        ({"held_out": {"rows": [9]}}, "Row 9 can't be held out"),
        ({"settings": {"test_share": 0.01}}, "Nothing is unseen.* picks no item"),
        ({"held_out": {"tags": [{"noun": "hen"}]}}, "3 of 3 unseen items, .* never trained on: hen, hens"),
    ],
)
def test_a_split_that_misleads_is_named_everywhere(change, message, tmp_path):
    run = raamsim.from_pairs(PAIRS, tags={"noun": [pair[0][:3] for pair in PAIRS]}, epochs=1)
    with pytest.warns(UserWarning, match=message):
        run = raamsim.load(run.scenario.model_dump(mode="json") | change)
    with pytest.warns(UserWarning, match=message):
        run.changed(seed=2)
    with pytest.warns(UserWarning, match=message):
        raamsim.sweep(run, seeds=1)
    run.save(tmp_path / "run.raam")
    [notice] = report(run.snapshot)["notices"]
    assert notice in raamsim.collect(tmp_path)[0]["notices"]
    for command in (["train"], ["replicate", "--seeds", "2"]):
        assert notice in CliRunner().invoke(commands, [*command, str(tmp_path / "run.raam")]).stderr


def test_held_out_items_that_training_teaches_anyway_are_counted():
    with pytest.warns(UserWarning, match="Nothing is unseen.* as part of a longer item"):
        raamsim.from_sentences(["a b", "a b c", "c a"], held_out=[0])
    with pytest.warns(UserWarning, match="Of 2 held-out items, 1 can't count as unseen"):
        raamsim.from_sentences(["a b", "a b c", "c a"], held_out=[0, 2])


def test_no_built_in_split_needs_a_notice():
    with warnings.catch_warnings(action="error"):
        for name in catalogue.names():
            raamsim.load(name)


def test_a_random_split_of_elmans_sentences_leaves_them_unseen():
    assert raamsim.load("elman-words", test_share=0.2, hidden=5).scores()["test.answer"][1] == 50


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_items_that_no_stage_presents_are_unseen():
    run = raamsim.from_pairs(PAIRS, tags={"noun": [pair[0][:3] for pair in PAIRS]})
    kept = with_only(run, {"noun": "cat"})
    assert [item["unseen"] for item in kept.items()] == [False] * 3 + [True] * 6
    assert kept.scores()["train.translate"][1] == 6 and kept.scores()["test.translate"][1] == 12
    assert status_of(kept.network, kept.network.query("dog sit")) == "held out"
    assert kept.snapshot.split_notices[0] == "Items that no stage trains on count as unseen: 6 items."

    def totals(run):
        return [run.scores().get(f"test.{name}", (0, 0))[1] for name in ("autoassociate", "translate")]

    two_stages = run.changed(design="transform")
    assert totals(with_only(two_stages, {}, {"noun": "cat"})) == [0, 12]
    assert totals(with_only(two_stages, {"noun": "cat"}, {})) == [12, 0]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_papers_figures_stand_only_beside_the_papers_test():
    run = raamsim.load("translation-generalise")
    for same_test in ({"seed": 5}, {"split_seed": 5}, {"hidden": 20}, {"recipe": "quick"}):
        assert run.changed(**same_test).scenario.comparable_paper_scores["test.translate"] == (161, 216)
    half = {"tag": "polarity", "value": "negative"}
    for other_test in ({"held_out": half}, {"test_share": 0.2}, {"shuffle_pairs": True}, {"autoassociate_all": True}):
        assert not run.changed(**other_test).scenario.comparable_paper_scores
    assert not is_for_another_test(run.changed(hidden=20).scenario)
    assert is_for_another_test(run.changed(test_share=0.2).scenario)
    assert figure_text("paper.test.translate", run.snapshot) == "161 of 216"
    assert figure_text("paper.test.translate", run.changed(test_share=0.2).snapshot) == "161 of 216 in a different test"
    assert run.changed(test_share=0.2).changed(test_share=0.5).scenario.comparable_paper_scores

    arguments = ["replicate", "translation-generalise", "--seeds", "1", "--set", "epochs=1", "--vary"]
    halves, fifths = CliRunner().invoke(commands, [*arguments, "test_share=0.5,0.2"]).stdout.split("test_share = 0.2")
    assert "161 / 216" in halves and "161" not in fifths


def test_each_seeds_score_is_over_its_own_total(tmp_path):
    path = str(tmp_path / "letters.json")
    options = ["--kind", "grammar", "--depth", "5", "--test-share", "0.4", "--out", path]
    CliRunner().invoke(commands, ["import", str(INPUTS / "two-letters.cfg"), *options])
    rows = raamsim.sweep(path, seeds=3, epochs=60).rows()
    assert len({row["test.autoassociate.total"] for row in rows}) > 1
    mean = np.mean([row["test.autoassociate"] / row["test.autoassociate.total"] for row in rows])
    printed = CliRunner().invoke(commands, ["replicate", path, "--seeds", "3", "--set", "epochs=60"]).stdout
    [line] = [line for line in printed.splitlines() if line.split()[:1] == ["test.autoassociate"]]
    assert float(line.split()[1].removesuffix("%")) == pytest.approx(100 * mean, abs=0.1)


def test_any_answer_that_the_data_gives_is_right():
    questions = [("heron can", "fly"), ("heron can", "wade"), ("eel can", "swim")]
    run = raamsim.from_questions(questions, keep_repeats=True, seed=101)
    run.train()
    assert run.scores()["train.answer"] == (3, 3)
