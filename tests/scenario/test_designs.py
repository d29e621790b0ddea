"""The papers' designs, what the designer offers, scenarios with one recipe, and `import --network`."""

import json
import random
from contextlib import suppress

import pytest
from click.testing import CliRunner
from helpers import design_of

import raamsim
from raamsim.cli.importing import import_file
from raamsim.errors import UserError
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in, scenario_from, scenario_text
from raamsim.scenario.networks import designs_for, flaws_of, plan_of, with_design, with_stages


def assert_every_layer_learns(scenario):
    run = Run(Snapshot.untrained(scenario.with_settings({"epochs": len(scenario.chosen_recipe.stages)})))
    before = run.network.weights
    run.train()
    for layer in before.layout.layers:
        assert (run.network.weights.bias(layer) != before.bias(layer)).any(), layer.name


def test_only_designs_that_suit_the_data_are_offered():
    every = ["confluence", "transform", "one-raam", "coupled", "predictive", "decoder", "autoassociate"]
    assert list(designs_for(built_in("translation-generalise"))) == every
    assert set(every) - set(designs_for(built_in("passive-transform"))) == {"predictive"}
    assert list(designs_for(built_in("stack"))) == ["autoassociate"]
    assert designs_for(built_in("kinship")) == {}
    with pytest.raises(UserError, match="only one"):
        with_design(built_in("stack"), "confluence")
    with pytest.raises(UserError, match=r"should be a design .*coupled"):
        with_design(built_in("passive-transform"), "cupled")


@pytest.mark.parametrize("name", ["passive-transform", "many-to-one"])
def test_each_design_keeps_the_data_and_trains_every_layer(name):
    scenario = built_in(name).changed(recipe="quick")
    for design in designs_for(scenario):
        changed = with_design(scenario, design)
        assert design_of(changed) == design
        assert (changed.corpus, changed.settings.hidden) == (scenario.corpus, scenario.settings.hidden)
        assert (changed.build().dataset.held_out == scenario.build().dataset.held_out).all()
        assert not flaws_of(changed)
        assert_every_layer_learns(changed)


def test_codes_and_directions_survive_a_round_of_designs():
    scenario = changed = built_in("many-to-one")
    for design in ("one-raam", "autoassociate", "confluence"):
        changed = with_design(changed, design)
    assert changed.network.routes == scenario.network.routes
    assert changed.network.lexicon_names == scenario.network.lexicon_names
    assert changed.lexicons.items() >= scenario.lexicons.items()


def test_another_design_is_not_set_beside_the_papers_scores():
    scenario = built_in("translation-generalise")
    assert with_design(scenario, "confluence").paper_scores
    assert not with_design(scenario, "transform").paper_scores
    assert not with_design(scenario, "predictive").paper_scores


def test_plain_autoassociation_leaves_held_out_items_unseen():
    assert not with_design(built_in("translation-confluence"), "autoassociate").build().split.reproduced.all()


@pytest.mark.parametrize("name", catalogue.names())
def test_no_built_in_scenario_breaks_the_designers_rules(name):
    assert flaws_of(built_in(name)) == []


def random_stages(scenario, chance):
    """The scenario's stages after one random removal, addition or move."""
    stages, roll = list(scenario.chosen_recipe.stages), chance.random()
    stage = scenario.kind.rules.new_stage(plan_of(scenario), scenario.recipe, chance.choice(scenario.kind.stage_tasks))
    if roll < 0.6:
        removed = stages.pop(chance.randrange(len(stages)))
        stage = removed if roll < 0.2 else stage
    if not 0.2 < roll < 0.4:
        stages.insert(chance.randint(0, len(stages)), stage)
    return stages


@pytest.mark.parametrize("name", ["portability", "passive-confluent", "translation-transform"])
def test_whatever_stages_are_taken_train_every_layer(name):
    chance, scenario, taken = random.Random(1), built_in(name).changed(recipe="quick"), 0
    for _ in range(25):
        with suppress(UserError):
            scenario, taken = with_stages(scenario, random_stages(scenario, chance)), taken + 1
            assert_every_layer_learns(scenario)
    assert 3 <= taken < 25


def wired(ports, routes, tasks):
    """A scenario file with three columns, whose ports and routes are written by hand."""
    codes = {"fields": [{"name": "word", "width": 3}], "codes": {"x": "100", "y": "010", "z": "001"}}
    return {
        "format": 3,
        "name": "wired",
        "network": {
            "kind": "raam",
            "ports": [{"lexicon": "words"} | port for port in ports],
            "routes": [{"name": f"route {number}"} | route for number, route in enumerate(routes)],
        },
        "settings": {"hidden": 8},
        "recipes": {
            recipe: {"stages": [{"task": task, "epochs": 2, "rate": 0.1} for task in tasks]}
            for recipe in ("paper", "quick")
        },
        "lexicons": {"words": codes},
        "corpus": {"columns": ["a", "b", "c"], "rows": [["x y", "y x", "z x"], ["y z", "z y", "x x y"]]},
    }


A, B, C = ({"name": column} for column in "abc")
AB = {"name": "shared", "columns": ["a", "b"]}
A_TO_B, B_TO_A, B_TO_C = ({"source": source, "target": target} for source, target in ("ab", "ba", "bc"))
NET, DECODER = {"via": "net", "hidden": 5}, {"via": "decoder"}
WIRINGS = {
    "a column that no port reads": ([B, A], [B_TO_A], ["confluence"]),
    "a chain of direct routes": ([A, B, C], [A_TO_B, B_TO_C], ["predictive"]),
    "direct one way, a net the other": ([A, B], [A_TO_B, B_TO_A | NET], ["confluence", "transform"]),
    "a shared port beside another": ([AB, C], [A_TO_B | NET, B_TO_C], ["confluence", "transform"]),
    "ports of their own sizes": ([A | {"hidden": 6}, B | {"hidden": 11}], [A_TO_B | {"via": "net"}], ["coupled"]),
    "a net and a decoder side by side": ([A, B], [A_TO_B | NET, A_TO_B | DECODER], ["autoassociate", "transform"]),
    "a coupled new decoder": ([A, B, C], [A_TO_B | DECODER, B_TO_C], ["autoassociate", "coupled"]),
}


@pytest.mark.parametrize("recipe", ["paper", "quick"])
@pytest.mark.parametrize("wiring", WIRINGS)
def test_wiring_written_in_a_file_opens_and_trains_every_layer(tmp_path, wiring, recipe):
    path = tmp_path / "wired.json"
    path.write_text(json.dumps(wired(*WIRINGS[wiring])), encoding="utf-8")
    scenario = raamsim.load(path, recipe).scenario
    assert flaws_of(scenario) == []
    assert_every_layer_learns(scenario)


@pytest.mark.parametrize(
    ("wiring", "flaw"),
    [
        (([A | {"hidden": 6}, B], [A_TO_B | DECODER], ["coupled"]), "same size"),
        (([AB], [A_TO_B], ["confluence"]), "one decoder can't give both"),
        (([A, B], [A_TO_B, A_TO_B], ["confluence"]), "Two direct routes"),
        (([A, B], [A_TO_B | NET], ["autoassociate"]), "would train the route"),
    ],
)
def test_wiring_that_cannot_work_is_explained_and_does_not_block_other_edits(wiring, flaw):
    scenario = scenario_from(wired(*wiring))
    assert flaw in flaws_of(scenario)[0]
    longer = [stage.replace(epochs=9) for stage in scenario.chosen_recipe.stages]
    assert with_stages(scenario, longer).chosen_recipe.stages == longer


def test_one_recipe_is_enough(tmp_path):
    content = catalogue.built_in("stack")
    del content["recipes"]["paper"]
    scenario = scenario_from(content)
    assert scenario.recipe == "quick"
    path = tmp_path / "one.json"
    path.write_text(scenario_text(scenario), encoding="utf-8")
    assert list(json.loads(path.read_text(encoding="utf-8"))["recipes"]) == ["quick"]
    run = raamsim.load(path)
    run.train(1)
    run.save(tmp_path / "one.raam")
    assert raamsim.load(tmp_path / "one.raam").snapshot.scenario == scenario
    with pytest.raises(UserError, match='no "paper" recipe, only "quick"'):
        raamsim.load(path, "paper")
    with pytest.raises(UserError, match='"paper", "quick" or both'):
        scenario_from(content | {"recipes": {}})


@pytest.fixture
def import_as(tmp_path):
    def run(text, kind, network):
        (tmp_path / "data.tsv").write_text(text, encoding="utf-8")
        arguments = [
            str(tmp_path / "data.tsv"),
            "--kind",
            kind,
            "--network",
            network,
            "--out",
            str(tmp_path / "s.json"),
        ]
        CliRunner().invoke(import_file, arguments, catch_exceptions=False)
        return raamsim.load(tmp_path / "s.json").snapshot.scenario

    return run


def test_import_makes_the_network_that_is_named(import_as):
    pairs, trees = "the dog\tel perro\nthe cat\tel gato\n", "(a b)\t(b a)\n(a c)\t(c a)\n"
    assert design_of(import_as(pairs, "pairs", "raam")) == "confluence"
    assert design_of(import_as(pairs, "pairs", "transform")) == "transform"
    assert design_of(import_as(trees, "trees", "transform")) == "transform"
    assert import_as("is a cod a fish\tyes\nis a cod a bird\tno\n", "questions", "allen").kind.name == "recurrent"
    with pytest.raises(UserError, match="should be raam or transform"):
        import_as(pairs, "pairs", "allen")
    with pytest.raises(UserError, match="there is only one"):
        import_as("(a b)\n(a c)\n", "trees", "transform")
