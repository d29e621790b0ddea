import re

import numpy as np
import pytest
from every_kind import BUILT_IN, SLOW_VARIANTS, with_each_recipe
from helpers import tables, trained
from matrices import sparing

from raamsim.analysis.requests import answer
from raamsim.engine.learner import shuffled
from raamsim.gui.views.network import formula
from raamsim.models.common.trace import Label, Pattern
from raamsim.models.registry import narrator_of
from raamsim.runs.edits import with_item_learned


def learning_steps(snapshot, row=None):
    network = snapshot.network
    row = int(network.epoch_rows(snapshot.position.stage)[0]) if row is None else row
    item = network.training_item(snapshot.stage, row)
    return narrator_of(network).learning(row, item, snapshot.preview(item)).steps


@pytest.mark.parametrize("name", sparing(SLOW_VARIANTS, BUILT_IN))
def test_the_steps_hold_the_consoles_numbers(name):
    run = trained(name)
    network = run.network
    for route in network.routes:
        query = network.query_of(route, int(network.task(route).usable.argmax()))
        text, found = network.language(route.source).show(query.structure), narrator_of(network).answering(query).steps
        # A translating transformer's representation is the top of the start mark's column, its first of decoding.
        later = int(network.spec.kind == "transformer")
        space, count = network.space(route.source), sum(step.phase == "encode" for step in found)
        encoded = found[count - 1 + later].units[space]
        assert np.array_equal(encoded, run.encode(text, route.name))
        assert np.array_equal(encoded, narrator_of(network).overview(query)[later].units[space])
        for step in found:
            assert step.caption.endswith(".") and ". " not in step.caption
            assert all(part.maker in (None, *found) for part in step.inputs if isinstance(part, Pattern))
        decoded = [step for step in found if step.phase == "decode"]
        for step, pop in zip(decoded, network.follow(query).pops(), strict=True):
            if not step.inner:  # The decoding of a network that says one word at a time keeps no inputs.
                np.testing.assert_allclose(network.as_computed(step.whole.values), pop.input, atol=1e-6)
            np.testing.assert_allclose(step.units[network.link(pop.layer).target], pop.output, atol=1e-6)
        last = (found[-1].words[0].text,) if network.task(route).score_name == "answer" else found[-1].structure
        assert network.language(route.target).show(last) == run.ask(text, route.name)


@pytest.mark.parametrize("name", ["translation-generalise", "parse-trees", "categories"])
def test_a_learning_step_is_the_trainers_and_looking_changes_nothing(name):
    run = trained(name, "paper", 2)
    snapshot, before = run.snapshot, tables(run.network.weights)
    program, rows = snapshot.network.training(0), snapshot.network.epoch_rows(0)
    at = shuffled(program, snapshot.stage_seed, 2)[0]
    found = learning_steps(snapshot, rows[at])
    assert all(map(np.array_equal, before, tables(snapshot.learner.weights)))
    run.advance(1)
    for shown in (
        found[-1].correction.change.after,
        with_item_learned(snapshot, program.items[at], "").network.weights,
    ):
        assert all(map(np.array_equal, tables(shown), tables(run.network.weights)))
    assert all(step.targets for step in found)


def test_learning_steps_are_numbered_as_in_section_four():
    snapshot = trained("translation-memorise", "paper", 1).snapshot
    found = learning_steps(snapshot, 0)
    assert snapshot.scenario.corpus.rows[0][:2] == ["I am happy", "estoy contento"]
    assert [step.title for step in found] == [
        "Give it back (the paper's step 2)",
        "Give it back (the paper's step 2)",
        "Give it back (the paper's step 3)",
        "Give its partner too (the paper's step 4)",
        "Give its partner too (the paper's step 5)",
    ]


@pytest.mark.parametrize(("name", "text"), [("stack", "1 0"), ("categories", "robin isa bird")])
def test_a_units_formula_adds_up(name, text):
    network = trained(name).network
    group, step = network.space(network.routes[0].source), narrator_of(network).answering(network.query(text)).steps[1]
    line = formula(network, group, 1, step.sums[group]).replace("−", "-")
    terms, net, output = re.search(r"\( (.*) \) = logistic\((.*)\) = (.*)", line).groups()
    assert eval(re.sub(r"\(.*?\)", "", terms).replace("×", "*")) == pytest.approx(float(net), abs=0.15)
    assert 1 / (1 + np.exp(-float(net))) == pytest.approx(float(output), abs=0.01)


@pytest.mark.parametrize("name", ["translation-generalise", "stack", "parse-trees", "passive-transform", "categories"])
@pytest.mark.parametrize("epochs", [1, 6, 40])
def test_something_is_marked_wrong_just_when_the_answer_is_wrong(name, epochs):
    network = trained(name, "quick", epochs).network
    route = network.routes[0]
    for row in np.flatnonzero(network.task(route).usable)[:25].tolist():
        given = answer(network, network.query_of(route, row))
        trace = narrator_of(network).answering(given.query)
        parts = [part for step in trace.decoding for part in step.outputs]
        if not given.decoding.ran_away[0]:
            assert any(part.is_wrong for part in parts) != given.is_right
            assert sum(part in trace.notes for part in parts) == (not given.is_right)


def test_a_wrong_word_has_its_runner_up_and_a_remainder_its_target():
    run = trained("translation-generalise", "paper", 1)
    network = run.network
    trace = narrator_of(network).answering(network.query("we are not hungry"))
    first = trace.decoding[0]
    assert first.label.text != "hambre"
    assert trace.notes[first.label] == ["should be hambre", f"second choice: {first.label.reading.candidates[1][0]}"]
    assert first.pattern.target.text == "no tenemos"
    np.testing.assert_allclose(first.pattern.target.values, network.encode("spanish", [("no", "tenemos")])[0])


@pytest.mark.parametrize(("name", "recipe"), with_each_recipe(BUILT_IN))
def test_every_learning_step_has_a_picture_whose_targets_are_the_engines(name, recipe):
    snapshot = trained(name, recipe, 2).snapshot
    for step in learning_steps(snapshot):
        assert step.caption.endswith(".")
        for judged in step.correction.judged if step.targets else []:
            [(target, _)] = judged.targets.values()
            if judged.inner:  # Only the word has a target.
                assert judged.parts[-1].target is None and sorted(target)[-2:] == [0, 1]
            elif isinstance(judged.parts[-1], Pattern):
                values = judged.parts[-1].target.values[:-1]  # A tree's last unit has a second target, as a flag.
                np.testing.assert_allclose(target[-len(values) - 1 : -1], values)


def test_the_papers_error_stops_after_one_step_and_the_quick_recipes_goes_all_the_way():
    paper = learning_steps(trained("translation-memorise", "paper", 1).snapshot, 0)[1].correction
    assert [step.label.text for step in paper.way.encoding if step in paper.reached] == ["am"]
    assert [pattern.text for pattern in paper.stops] == ["I"] == [paper.moving_target.text]
    quick = learning_steps(trained("translation-memorise", "quick", 1).snapshot, 0)[0].correction
    assert all(step in quick.reached for step in quick.way.encoding) and not quick.stops


def test_no_error_reaches_a_frozen_encoder():
    snapshot = trained("passive-transform", "quick").snapshot
    assert snapshot.stage.task == "transform"
    for shown in (step.correction for step in learning_steps(snapshot)):
        assert set(shown.way.net) <= set(shown.reached)
        assert not set(shown.way.encoding) & set(shown.reached)
        assert all(isinstance(part, Label) for part in shown.way.encoding[0].parts)
