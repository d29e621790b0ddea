"""The papers' designs, what the designer offers, scenarios with one recipe, and `import --network`."""

import json
import random

import pytest
from click.testing import CliRunner

import raamsim
from raamsim.cli.importing import import_file
from raamsim.errors import UserError
from raamsim.models.common.forms import Pick, Press, Switch
from raamsim.runs.run import Run
from raamsim.runs.runfile import built_in
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from raamsim.scenario.designing import Designing
from raamsim.scenario.designs import design_of, designs_for, with_design
from raamsim.scenario.jsonfile import scenario_from, scenario_text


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
        assert not Designing(changed, changed.build()).flaw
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
    scenario = built_in(name)
    assert Designing(scenario, scenario.build()).flaw == ""


def every_act(designing):
    for section in designing.sections():
        yield [offer.act for offer in section.additions]
        for part in section.parts:
            acts = [part.remove] + ([lambda part=part: part.move(0)] if part.move else [])
            for control in part.controls():
                if isinstance(control, Pick) and not control.title.startswith("Change"):
                    acts += [offer.act for offer in control.offers[:5] if offer.key != control.value]
                elif isinstance(control, Switch | Press):
                    acts.append(control.act)
            yield acts


def random_walk(name, seed, steps):
    chance, scenario = random.Random(seed), built_in(name).changed(recipe="quick")
    while steps:
        designing = Designing(scenario, scenario.build())
        act = chance.choice(chance.choice([acts for acts in every_act(designing) if acts]))
        if not designing.obstacle(act):
            scenario, steps = designing.result(act), steps - 1
            yield scenario


@pytest.mark.parametrize("name", ["portability", "passive-confluent"])
def test_whatever_is_offered_trains_every_layer(name):
    for scenario in random_walk(name, 1, 15):
        assert_every_layer_learns(scenario)


def test_a_coupled_new_decoder_needs_ports_of_one_size():
    scenario = built_in("translation-coupled")
    designing = Designing(scenario, scenario.build())
    routes = next(section for section in designing.sections() if section.title == "Routes")
    way = next(control for control in routes.parts[0].controls() if control.title == "Way")
    assert "same size" in designing.obstacle(way.offers[-1].act)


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
