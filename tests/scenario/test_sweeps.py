import json
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

import raamsim
from raamsim.cli import commands
from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.runs.snapshot import stage_lengths
from raamsim.runs.sweep_results import SweepResults
from raamsim.runs.sweeps import Sweep, fingerprint
from raamsim.scenario.jsonfile import built_in
from raamsim.scenario.networks import with_design
from raamsim.tasks.scores import share


def test_random_codes_are_new_for_each_seed_and_the_same_at_each_size():
    grid = {"hidden": [10, 20], "codes": ["random", "one-hot"]}
    jobs = Sweep(built_in("translation-generalise"), [1, 2], grid).runs
    codes = [job.scenario.lexicons["english"].matrix() for job in jobs]
    assert not np.array_equal(codes[0], codes[1]) and np.array_equal(codes[0], codes[4])
    assert set(codes[1].sum(axis=1)) == {6} and len(np.unique(codes[1], axis=0)) == len(codes[1])
    assert np.array_equal(codes[2], np.eye(len(codes[2]))) and np.array_equal(codes[2], codes[3])


def test_a_design_is_swept_with_the_settings_that_were_set():
    scenario = built_in("passive-transform").with_settings({"epochs": 7})
    jobs = Sweep(scenario, [1], {"design": ["own", "confluence"]}, {"epochs": 7}).runs
    assert [job.scenario.network for job in jobs] == [scenario.network, with_design(scenario, "confluence").network]
    assert [job.scenario.value("epochs") for job in jobs] == [7, 7]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("stack", {"vary": {"codes": ["morse"]}}, "own, by-class, one-hot, random, binary"),
        ("categories", {"vary": {"codes": ["own"]}}, "no codes to vary"),
        ("stack", {"vary": {"codes": "random"}}, "a list of values"),
        ("stack", {"vary": {"hidden": [5]}, "hidden": 6}, "both set and varied"),
        ("stack", {"seeds": 0}, "one value or more"),
        ("stack", {"seed": 3}, "a seed of its own"),
    ],
)
def test_a_sweep_that_cant_work_is_refused(name, arguments, message):
    with pytest.raises(UserError, match=message):
        raamsim.sweep(name, **arguments)


def test_python_and_the_command_line_give_the_same_breakdown():
    run = raamsim.load("translation-generalise", "quick", epochs=30)
    results = raamsim.sweep(run, vary={"hidden": np.array([20]), "codes": ["random"]}, seeds=2)
    rows = results.rows()
    assert [(row["hidden"], row["codes"], row["seed"]) for row in rows] == [(20, "random", 1), (20, "random", 2)]
    parts = [part for part in results.breakdown_rows() if (part["by"], part["score"]) == ("length", "train.translate")]
    assert sum(part["right"] for part in parts) == sum(row["train.translate"] for row in rows) > 0
    arguments = "--recipe quick --set epochs=30 --vary hidden=20 --vary codes=random --seeds 2 --json"
    printed = CliRunner().invoke(commands, f"replicate translation-generalise {arguments}").stdout
    [summary] = json.loads(printed)["summary"]
    shares = [part["share"] for part in parts if part["value"] == 3]
    assert summary["breakdown"]["length"]["train.translate"]["3"]["mean"] == pytest.approx(np.mean(shares))


def outcome(hidden, seed, trained, unseen):
    return {
        "scenario": "trees", "recipe": "quick", "seed": seed, "split_seed": seed, "status": "finished",
        "varied": {"hidden": hidden},
        "scores": {"train.translate": trained, "test.translate": unseen},
        "breakdown": {"depth": {"test.translate": {"10": unseen}, "train.translate": {"2": trained}}},
        "breakdown_baseline": {"depth": {"test.translate": {"10": (1, 10)}}},
    }  # fmt: skip


def test_a_damaged_sweep_is_refused_by_name():
    with pytest.raises(UserError, match="breakdown"), explain():
        SweepResults(fingerprint="", variables={}, outcomes=[outcome(5, 1, (0, 4), (0, 4)) | {"breakdown": [1]}])


def test_only_an_edit_that_could_change_the_results_outdates_a_sweep():
    scenario = built_in("stack")
    assert fingerprint(scenario.changed(lesson="New").with_settings({"seed": 9})) == fingerprint(scenario)
    assert fingerprint(scenario.with_settings({"epochs": 9})) != fingerprint(scenario)


@pytest.mark.parametrize(("name", "curriculum"), [("logic", "depth-2"), ("translation-gated", "length-3")])
def test_a_curriculum_starts_small_with_the_same_test_and_about_as_many_presentations(name, curriculum):
    plain = raamsim.load(name, epochs=30)
    before, after = plain.network, plain.changed(curriculum=curriculum).network
    aspect, limit = curriculum.split("-")
    sizes = np.array(getattr(after.dataset, f"{aspect}s")(after.spec.columns[0]))
    assert sizes[after.epoch_rows(0)].max() == int(limit) < sizes[after.epoch_rows(1)].max()
    assert np.array_equal(before.main_task.unseen, after.main_task.unseen)
    presented = sum(epochs * len(after.epoch_rows(at)) for at, epochs in enumerate(stage_lengths(after.recipe)))
    assert presented == pytest.approx(30 * len(before.epoch_rows(0)), rel=0.02)


@pytest.mark.parametrize("curriculum", ["length-1", "short", "depth-0"])
def test_a_curriculum_that_cannot_work_is_refused(curriculum):
    with pytest.raises(UserError, match="curriculum"):
        raamsim.load("translation-gated").changed(curriculum=curriculum)


def test_watching_a_sweep_of_networks_changes_no_score():
    scenario, vary = built_in("translation-gated"), {"network": ["raam", "gated", "transformer"]}
    watched = Sweep(scenario, [1, 2], vary, {"epochs": 5}, is_watched=True).train()
    plain = raamsim.sweep("translation-gated", vary=vary, seeds=2, epochs=5)
    assert [run["scores"] for run in watched.finished] == [run["scores"] for run in plain.finished]
    assert [(run["network"], run["split_seed"]) for run in plain.finished] == list(product(vary["network"], (1, 2)))
    for run in watched.finished:
        done, shares = run["curve"][-1]
        assert done == 1 and shares["test.translate"] == round(share(run["scores"]["test.translate"]), 4)
