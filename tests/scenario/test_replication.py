import threading

import pytest

import raamsim
from raamsim.errors import UserError
from raamsim.runs.sweeps import Sweep, scenario_of
from raamsim.scenario.jsonfile import built_in


def test_a_replicated_run_is_the_run_of_its_seed():
    scenario = built_in("translation-generalise").with_settings({"epochs": 15})
    results = Sweep(scenario, [3, 4]).train()
    runs = results.finished
    alone = raamsim.load("translation-generalise", epochs=15, seed=4, split_seed=4)
    alone.train()
    assert runs[1]["scores"] == alone.scores() != runs[0]["scores"]
    spread, values = results.spreads()["train.translate"], [r["scores"]["train.translate"][0] for r in runs]
    assert (spread.mean, spread.low, spread.high) == (sum(values) / 2, min(values), max(values))


def test_a_set_split_seed_stays():
    jobs = Sweep(built_in("stack"), [5, 6], {}, {"split_seed": 1}).runs
    assert [(job.scenario.settings.seed, job.scenario.settings.split_seed) for job in jobs] == [(5, 1), (6, 1)]


def test_a_sweep_sizes_the_hidden_layer_and_refuses_what_cant_work():
    scenario = built_in("categories-scaling").with_settings({"hidden": 25})
    assert [job.scenario.settings.hidden for job in Sweep(scenario, [1], {"objects": ["2", "6"]}).runs] == [25, 42]
    with pytest.raises(UserError, match="hidden units or more"):
        Sweep(scenario, [1], {"hidden": ["60", "5"]})


def test_a_grid_has_each_combination_once():
    jobs = Sweep(built_in("categories"), [1], {"mu": ["0", ".5", "0.5"], "epochs": ["1", "2"]}).runs
    expected = [(0, 1), (0, 2), (0.5, 1), (0.5, 2)]
    assert [(job.varied["mu"], job.varied["epochs"]) for job in jobs] == expected
    assert [(job.scenario.value("mu"), job.scenario.value("epochs")) for job in jobs] == expected
    with pytest.raises(UserError, match="1,000 runs at most"):
        Sweep(built_in("categories"), range(10), {"mu": range(11), "epochs": range(10)})


def test_a_stopped_replication_keeps_the_finished_runs():
    stop, sweep = threading.Event(), Sweep(built_in("stack"), [1], {"epochs": [1, 999_999, 999_998]})

    def stop_after_the_first(_share):
        if sweep.results.finished:
            stop.set()

    results = sweep.train(stop, stop_after_the_first)
    assert [outcome["status"] for outcome in results.outcomes] == ["finished", "cancelled", "cancelled"]
    assert results.problems() == ["Cancelled 2 of 3 runs."]


def test_a_sweep_never_leaves_a_run_out_silently():
    run = raamsim.load("stack", "quick", decay=1)
    with pytest.warns(UserWarning, match=r"1 run diverged at rate = 100.0 \(seed 1\)"):
        raamsim.sweep(run, {"rate": [100, 0.01]}, seeds=1)


@pytest.mark.parametrize(
    "grid", [{}, {"codes": ["random", "binary"], "rate": ["0.1"]}, {"split_seed": [7]}, {"seed": [7]}, {"epochs": [3]}]
)
def test_each_run_of_a_sweep_can_be_made_again(grid):
    scenario = built_in("translation-generalise")
    sweep = Sweep(scenario, [2, 3], grid)
    again = [scenario_of(scenario, outcome) for outcome in sweep.results.outcomes]
    assert again == [run.scenario for run in sweep.runs]
