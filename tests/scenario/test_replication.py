import threading

import pytest

import raamsim
from raamsim.errors import UserError
from raamsim.runs import replication
from raamsim.runs.runfile import built_in


def test_a_replicated_run_is_the_run_of_its_seed():
    scenario = built_in("translation-generalise").with_settings({"epochs": 15})
    runs = replication.replicate(replication.plan_grid(scenario, [3, 4], {}, {}))
    alone = raamsim.load("translation-generalise", epochs=15, seed=4, split_seed=4)
    alone.train()
    assert runs[1]["scores"] == alone.scores() != runs[0]["scores"]
    spread, values = replication.summarise(runs)["train.translate"], [r["scores"]["train.translate"][0] for r in runs]
    assert (spread.mean, spread.low, spread.high) == (sum(values) / 2, min(values), max(values))


def test_a_set_split_seed_stays():
    jobs = replication.plan_grid(built_in("stack"), [5, 6], {}, {"split_seed": 1})
    assert [(job.scenario.settings.seed, job.scenario.settings.split_seed) for job in jobs] == [(5, 1), (6, 1)]


def test_a_sweep_sizes_the_hidden_layer_and_refuses_what_cant_work():
    scenario = built_in("categories-scaling").with_settings({"hidden": 25})
    assert [
        job.scenario.settings.hidden for job in replication.plan_grid(scenario, [1], {"objects": ["2", "6"]}, {})
    ] == [25, 42]
    with pytest.raises(UserError, match="hidden units or more"):
        replication.plan_grid(scenario, [1], {"hidden": ["60", "5"]}, {})


def test_a_grid_has_each_combination_once():
    jobs = replication.plan_grid(built_in("categories"), [1], {"mu": ["0", ".5", "0.5"], "epochs": ["1", "2"]}, {})
    expected = [(0, 1), (0, 2), (0.5, 1), (0.5, 2)]
    assert [(job.varied["mu"], job.varied["epochs"]) for job in jobs] == expected
    assert [(job.scenario.value("mu"), job.scenario.value("epochs")) for job in jobs] == expected
    with pytest.raises(UserError, match="1,000 runs at most"):
        replication.plan_grid(built_in("categories"), range(10), {"mu": range(11), "epochs": range(10)}, {})


def test_a_stopped_replication_keeps_the_finished_runs():
    stop, sweep = threading.Event(), replication.Replication()

    def stop_after_the_first(_share):
        if replication.finished(sweep.outcomes):
            stop.set()

    sweep.train(
        replication.plan_grid(built_in("stack"), [1], {"epochs": [1, 999_999, 999_998]}, {}), stop, stop_after_the_first
    )
    assert [outcome["status"] for outcome in sweep.outcomes] == ["finished", "cancelled", "cancelled"]
    assert replication.shortfalls(sweep.outcomes) == ["Cancelled 2 of 3 runs."]


def test_replicate_never_leaves_a_run_out_silently():
    scenario = built_in("stack").changed(recipe="quick").with_settings({"decay": 1})
    with pytest.raises(UserError, match=r"1 run diverged at rate = 100.0 \(seed 1\)"):
        replication.replicate(replication.plan_grid(scenario, [1], {"rate": [100, 0.01]}, {}))


@pytest.mark.parametrize(
    "grid", [{}, {"codes": ["random", "binary"], "rate": ["0.1"]}, {"split_seed": [7]}, {"seed": [7]}, {"epochs": [3]}]
)
def test_each_run_of_a_sweep_can_be_made_again(grid):
    scenario = built_in("translation-generalise")
    jobs, cancelled, stop = (
        replication.plan_grid(scenario, [2, 3], grid, {}),
        replication.Replication(),
        threading.Event(),
    )
    stop.set()
    cancelled.train(jobs, stop)
    again = [replication.scenario_of(scenario, outcome) for outcome in cancelled.outcomes]
    assert again == [job.scenario for job in jobs]
