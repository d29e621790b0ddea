import re

import numpy as np
import pytest
from every_kind import BUILT_IN, SLOW_VARIANTS
from helpers import tables, trained
from matrices import sparing

from raamsim.engine.learner import shuffled
from raamsim.models.common.rehearsal import learning_steps
from raamsim.models.common.trace import formula
from raamsim.models.registry import narrator_of
from raamsim.runs.changes import with_item_learned


@pytest.mark.parametrize("name", sparing(SLOW_VARIANTS, BUILT_IN))
def test_the_steps_hold_the_consoles_numbers(name):
    run = trained(name)
    network = run.network
    for route in network.routes:
        query = network.query_of(route, int(network.usable(route).argmax()))
        text, found = network.language(route.source).show(query.structure), narrator_of(network).steps(query)
        encoded = [step for step in found if step.phase == "encode"][-1].units[network.space(route.source)]
        assert np.array_equal(encoded, run.encode(text, route.name))
        assert np.array_equal(encoded, narrator_of(network).overview(query).units[network.space(route.source)])
        decoded = [step for step in found if step.phase == "decode"]
        for step, pop in zip(decoded, network.follow(query).pops(), strict=True):
            # A gated decoder passes its state on, beside its output.
            shown = [step.units[network.link(pop.layer).target], *(gating.after for gating in step.gatings)]
            np.testing.assert_allclose(np.concatenate(shown), pop.output, atol=1e-6)
        last = (found[-1].words[0].text,) if network.task(route).score_name == "answer" else found[-1].structure
        assert network.language(route.target).show(last) == run.ask(text, route.name)


@pytest.mark.parametrize("name", ["translation-generalise", "parse-trees", "categories"])
def test_a_learning_step_is_the_trainers_and_looking_changes_nothing(name):
    run = trained(name, "paper", 2)
    snapshot, before = run.snapshot, tables(run.network.weights)
    program, rows = snapshot.network.training(0)
    at = shuffled(program, snapshot.stage_seed, 2)[0]
    found = learning_steps(
        narrator_of(snapshot.network), rows[at], program.items[at][0], snapshot.preview(program.items[at])
    )
    assert all(map(np.array_equal, before, tables(snapshot.learner.weights)))
    run.advance(1)
    for shown in (found[-1].change.after, with_item_learned(snapshot, program.items[at], "").network.weights):
        assert all(map(np.array_equal, tables(shown), tables(run.network.weights)))
    assert all(step.targets for step in found)


def test_learning_steps_are_numbered_as_in_section_four():
    snapshot = trained("translation-memorise", "paper", 1).snapshot
    item = snapshot.network.training_item(snapshot.stage, 0)
    found = learning_steps(narrator_of(snapshot.network), 0, item[0], snapshot.preview(item))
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
    group, step = network.space(network.routes[0].source), narrator_of(network).steps(network.query(text))[1]
    line = formula(network, group, 1, step.sums[group]).replace("−", "-")
    terms, net, output = re.search(r"\( (.*) \) = logistic\((.*)\) = (.*)", line).groups()
    assert eval(re.sub(r"\(.*?\)", "", terms).replace("×", "*")) == pytest.approx(float(net), abs=0.15)
    assert 1 / (1 + np.exp(-float(net))) == pytest.approx(float(output), abs=0.01)
