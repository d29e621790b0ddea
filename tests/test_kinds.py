"""One set of checks for every kind of network. tests/gui/test_kinds_in_window.py has those of the views."""

import re
from pathlib import Path

import numpy as np
import pytest
import reference
from every_kind import EXAMPLE, NAMES, example_registered, one_of_each_kind, scenario_named, with_each_recipe
from helpers import same_weights, tables

import raamsim
from raamsim.data.trees import leaves
from raamsim.engine.learner import Learner, Method, Schedule
from raamsim.engine.tape import LEARN
from raamsim.models import registry
from raamsim.runs.results import report
from raamsim.runs.run import Run

EACH_KIND_AND_RECIPE = pytest.mark.parametrize(("name", "recipe"), with_each_recipe(one_of_each_kind().values()))
RATE, NUDGE = 0.5, 1e-5


@pytest.fixture(autouse=True)
def with_the_manuals_kind():
    with example_registered():
        yield


def test_every_registered_kind_is_checked():
    assert one_of_each_kind().keys() == registry.KINDS.keys()


@pytest.mark.parametrize(("name", "recipe"), with_each_recipe(NAMES))
def test_every_gradient_is_the_numerical_one(name, recipe):
    scenario = scenario_named(name).changed(recipe=recipe)
    dead_zones = {setting.name: 0 for setting in scenario.applicable_settings() if setting.name in ("tau", "nu")}
    network, random = scenario.with_settings({"weight_range": 0.4} | dead_zones).build(), np.random.default_rng(0)
    schedule = Schedule(0, np.full(1, RATE), np.zeros(1))
    for stage in range(len(network.recipe.stages)):
        tape, slots = item = network.training(stage).items[:6][-1]
        changes = Learner.starting_from(network.weights).preview(network.constants, item, Method(), schedule, 0)
        ends = [at for at, op in enumerate(tape.ops) if op.code == LEARN]
        checked = 0
        for start, end, change in zip([-1, *ends], ends, changes, strict=False):
            before, after = tables(change.before), tables(change.after)
            for index in range(len(before)):
                gradient = (before[index] - after[index]) / RATE
                if np.abs(gradient).max() < 1e-9 and network.recipe.stages[stage].task == "transform":
                    continue
                direction, losses = random.normal(size=gradient.shape), []
                for sign in (1, -1):
                    moved = [*before[:index], before[index] + sign * NUDGE * direction, *before[index + 1 :]]
                    segment, constants = tape.ops[start + 1 : end], network.constants.flat
                    losses.append(reference.loss(segment, slots, constants, moved, change.frame, recipe == "paper"))
                tolerance = 1e-4 * np.linalg.norm(gradient) + 2e-5
                slope = (losses[0] - losses[1]) / (2 * NUDGE)
                assert (gradient * direction).sum() == pytest.approx(slope, abs=tolerance)
                checked += np.abs(gradient).max() > 1e-4
        assert checked


@EACH_KIND_AND_RECIPE
def test_a_run_saved_in_mid_epoch_opens_and_ends_as_one_that_never_stopped(name, recipe, tmp_path):
    scenario = scenario_named(name).changed(recipe=recipe).with_settings({"epochs": 6})
    straight, stopped = Run.of(scenario), Run.of(scenario)
    straight.train()
    stopped.train(2)
    stopped.advance(1)
    stopped.save(tmp_path / "a.raam")
    resumed = raamsim.load(tmp_path / "a.raam")
    assert resumed.scenario == scenario and resumed.scores() == stopped.scores()
    resumed.train()
    assert same_weights(resumed, straight) and not same_weights(resumed, stopped)
    assert report(resumed.snapshot)["measurements"] == report(straight.snapshot)["measurements"]


@EACH_KIND_AND_RECIPE
def test_the_stepper_follows_the_tapes(name, recipe):
    snapshot = Run.of(scenario_named(name).changed(recipe=recipe)).snapshot
    network, narrator = snapshot.network, registry.narrator_of(snapshot.network)
    row = int(network.epoch_rows(0)[-1])
    query = network.query_of(network.routes[0], row)
    column, steps = query.route.source, narrator.answering(query).steps
    encoding = [step for step in steps if step.phase == "encode"]
    last = narrator.encoding(column, query.structure)[-1]
    assert np.array_equal(last.units[network.space(column)], network.encode(column, [query.structure])[0])
    assert set(leaves(query.structure)) <= {part.text for step in encoding for part in step.inputs}
    item = network.training_item(snapshot.stage, row)
    learning = narrator.learning(row, item, snapshot.preview(item)).steps
    assert any(step.targets for step in learning) and all(step.text for step in steps + learning)


def test_the_manuals_kind_learns_and_has_its_own_setting():
    scenario = scenario_named(EXAMPLE["name"])
    for fading, is_order_lost in ((1, True), (0.5, False)):
        run = Run.of(scenario.with_settings({"fading": fading}))
        run.train()
        assert run.scores()["train.answer"] == (4, 4)
        assert np.array_equal(run.encode("good day"), run.encode("day good")) == is_order_lost


def test_nothing_outside_the_models_asks_which_kind_or_which_recipe():
    classes = "|".join(part.__name__ for kind in registry.KINDS.values() for part in (kind.network, kind.spec))
    names = "|".join([*registry.KINDS, "paper", "quick"])
    test = re.compile(rf'isinstance\(.*\b({classes})\b|[=!]= "({names})"|"({names})" (not )?in ')
    package = Path(raamsim.__file__).parent
    sources = [path for path in package.rglob("*.py") if "models" not in path.relative_to(package).parts]
    assert [(path.name, hit[0]) for path in sources for hit in test.finditer(path.read_text("utf-8"))] == []
