import threading

import pytest

import raamsim
from raamsim.errors import UserError
from raamsim.scenario import replication
from raamsim.scenario.opening import built_in


def test_a_replicated_run_is_the_run_of_its_seed():
    scenario = built_in("translation-generalise").with_settings({"epochs": 15})
    runs = replication.replicate(replication.plan(scenario, [3, 4]))
    alone = raamsim.load("translation-generalise", epochs=15, seed=4, split_seed=4)
    alone.train()
    assert runs[1]["scores"] == alone.scores() != runs[0]["scores"]
    spread, values = replication.summarise(runs)["train.translate"], [r["scores"]["train.translate"][0] for r in runs]
    assert (spread.mean, spread.low, spread.high) == (sum(values) / 2, min(values), max(values))


def test_a_set_split_seed_stays():
    jobs = replication.plan(built_in("stack"), [5, 6], fixed={"split_seed": 1})
    assert [(job.scenario.settings.seed, job.scenario.settings.split_seed) for job in jobs] == [(5, 1), (6, 1)]


def test_a_sweep_sizes_the_hidden_layer_and_refuses_what_cant_work():
    scenario = built_in("categories-scaling").with_settings({"hidden": 25})
    assert [job.scenario.settings.hidden for job in replication.plan(scenario, [1], ("objects", ["2", "6"]))] == [
        25,
        42,
    ]
    with pytest.raises(UserError, match="hidden units or more"):
        replication.plan(scenario, [1], ("hidden", ["60", "5"]))


def test_a_stopped_replication_gives_nothing():
    stop = threading.Event()
    assert replication.replicate(replication.plan(built_in("kinship"), [1, 2, 3]), lambda _: stop.set(), stop) == []
