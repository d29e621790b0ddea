"""One question, given to another network, keeps its items, its split and its marking."""

import pytest

import raamsim
from raamsim.analysis.scores import aspects, baseline
from raamsim.errors import UserError
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in
from raamsim.scenario.networks import network_name, networks_for, with_network
from raamsim.scenario.new import with_grammar
from raamsim.tasks.scores import share

pytestmark = pytest.mark.filterwarnings("ignore")
TREES = [("(not true)", "false"), ("(not (not true))", "true"), ("(and (not false) true)", "true"), ("true", "true")]


def question(scenario):
    """What is asked, what is unseen, what the baseline scores, and how the scores are broken down."""
    network = scenario.build()
    tasks = [task for task in network.tasks if task.source != task.target]
    baselines = {name: share(score) for name, score in baseline(network).items() if name.count(".") == 1}
    dataset, column = network.dataset, tasks[0].item_column
    masks = {(task.source, task.target): (task.usable.tolist(), task.unseen.tolist()) for task in tasks}
    return masks, baselines, dataset.lengths(column), dataset.depths(column), aspects(network).names


@pytest.mark.parametrize("name", [name for name in catalogue.names() if not name.startswith("commands-")])
def test_every_network_that_is_offered_gets_the_same_question(name):
    scenario = built_in(name).with_settings({"split_seed": 7})
    others = networks_for(scenario).keys() - {network_name(scenario)}
    own = question(scenario) if others else None
    for other in others:
        changed = with_network(scenario, other)
        assert network_name(changed) == other and question(changed) == own, other


def test_the_networks_follow_from_the_task():
    offered = {
        name: list(networks_for(built_in(name))) for name in ("commands", "logic", "kinship", "agreement", "stack")
    }
    assert offered == {
        "commands": ["raam", "transform", "gated", "attention", "transformer"],
        "logic": ["allen", "tree", "gated", "transformer"],
        "kinship": ["allen", "gated", "transformer"],
        "agreement": ["elman", "gated", "transformer"],
        "stack": ["raam"],
    }
    with pytest.raises(UserError, match="elman, gated, transformer"):
        with_network(built_in("agreement"), "attention")


@pytest.mark.parametrize("first", ["tree", "gated"])
def test_a_rule_of_depth_holds_out_the_same_trees_however_they_are_read(first):
    scenario = raamsim.from_questions(TREES, network=first, held_out={"depth": 2}).scenario
    for name in ("allen", "tree", "gated", "transformer"):
        assert with_network(scenario, name).build().main_task.unseen.tolist() == [False, True, True, False]


def test_rows_that_no_stage_trains_on_stay_unseen_for_another_network():
    scenario = built_in("translation-gated").with_settings({"test_share": 0})
    stage = scenario.chosen_recipe.stages[0].replace(only={"polarity": "negative"})
    scenario = scenario.changed(recipes={"quick": scenario.chosen_recipe.replace(stages=[stage])})
    assert question(with_network(scenario, "transformer")) == question(scenario)
    assert scenario.build().main_task.unseen.sum() == 108


@pytest.mark.parametrize("network", ["gated", "attention", "transformer"])
def test_after_an_edit_of_its_grammar_a_network_has_its_own_defaults_for_the_new_items(network):
    few, many = (
        f"S -> A/1 A/2 => A/2 A/1\nA -> 'ox' | 'cat'{more}" for more in ("", " | 'hen' | 'dog' | 'pig' | 'elk'")
    )
    before, wanted = (raamsim.from_grammar(text, network=network).scenario for text in (few, many))
    after, _ = with_grammar(before, wanted.corpus)
    assert (after.network, after.recipes) == (wanted.network, wanted.recipes) and after.recipes != before.recipes
