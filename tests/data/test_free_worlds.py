"""Taxonomies of several levels with exceptions, and families that differ."""

import hashlib
import json
from pathlib import Path

import pytest

import raamsim
from raamsim.data.hold_out import Condition, Rule
from raamsim.errors import UserError
from raamsim.gui.kinds.allen.editor import FamilyTable, TaxonomyTable
from raamsim.models.allen.kinship import Kinship
from raamsim.models.allen.measurements import beliefs
from raamsim.runs.run import Run

# The order of the rows decides the weights, and which rows a saved file holds out.
DIGESTS = {
    "categories-abstraction": "1f5d57e78e60d5fe",
    "categories-scaling": "6a4bfd830ff3a969",
    "categories": "6e13b616996cb508",
    "kinship-synonyms": "4bf66dfa2f9f6ea1",
    "kinship": "9ad1b77cb1a68df0",
    "taxonomy-1": "6e13b616996cb508",
    "family-1": "fb21ffb8f0416478",
}
ANIMALS = [
    {"name": "animal", "feature": "skin"},
    {"name": "bird", "parent": "animal", "feature": ["wings", "flight"], "objects": ["robin", "eagle"]},
    {"name": "fish", "parent": "animal", "feature": "fins", "objects": ["trout"]},
    {"name": "penguin", "parent": "bird", "feature": "fins", "lacks": ["flight"]},
]


def taxonomy(categories=ANIMALS):
    return raamsim.load("categories").scenario.changed(corpus={"categories": categories}, held_out={})


def answers(scenario):
    return dict(scenario.table().items())


def held(scenario):
    return {row[0] for row, is_held in zip(scenario.table().rows, scenario.held_out_mask(), strict=True) if is_held}


@pytest.mark.parametrize("name", DIGESTS)
def test_built_in_and_saved_worlds_keep_their_corpus(name):
    saved = Path(__file__).parents[1] / "scenario" / "formats" / f"{name}.json"
    table = raamsim.load(saved if saved.exists() else name).scenario.table()
    text = json.dumps([table.columns, table.tags, table.rows])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == DIGESTS[name]


def test_features_come_down_every_level_but_for_exceptions():
    said = answers(taxonomy())
    true = {question for question, answer in said.items() if answer == "true" and question.startswith("penguin")}
    facts = "isa bird", "isa animal", "has skin", "has wings", "has fins", "like robin", "like eagle", "like penguin"
    assert true == {f"penguin {fact}" for fact in facts}
    assert said["bird isa animal"] == said["robin has flight"] == said["bird like fish"] == "true"
    assert said["animal isa bird"] == said["animal has wings"] == said["penguin has flight"] == "false"


def test_an_exception_is_inherited_too():
    said = answers(TaxonomyTable(taxonomy()).with_cells({(3, 2): "emperor"}))
    assert (said["emperor has flight"], said["emperor has wings"]) == ("false", "true")


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({(0, 3): "penguin"}, "animal is a penguin is a bird is a animal"),
        ({(0, 3): "thing"}, "a row of its own"),
        ({(3, 0): "robin"}, "used twice"),
        ({(3, 1): "fish"}, "used twice"),
        ({(2, 4): "flight"}, 'fish can lack "flight" only if'),
    ],
)
def test_a_senseless_taxonomy_is_refused(cells, words):
    with pytest.raises(UserError, match=words):
        TaxonomyTable(taxonomy()).with_cells(cells)


def test_a_taxonomy_past_the_limits_is_refused():
    with pytest.raises(UserError, match="25,000 statements"):
        taxonomy([{"name": f"c{n}", "feature": "f", "objects": [f"o{n}x{m}" for m in range(10)]} for n in range(40)])
    with pytest.raises(UserError, match="6 levels"):
        taxonomy([{"name": f"c{n}", "feature": "f", "parent": f"c{n - 1}" if n else None} for n in range(7)])


def test_renaming_and_deleting_reach_the_rows_beneath():
    renamed = TaxonomyTable(taxonomy()).with_cells({(1, 0): "fowl", (1, 1): "wings flying"})
    assert TaxonomyTable(renamed).rows()[3] == ["penguin", "fins", "", "fowl", "flying"]
    deleted = TaxonomyTable(renamed).without_rows({1})
    assert TaxonomyTable(deleted).rows()[2] == ["penguin", "fins", "", "animal", ""]


def holding_out(scenario, word, *unless):
    rule = Rule(when=[Condition(word=word)], unless=list(unless))
    return scenario.changed(held_out=scenario.held_out.replace(rules=[rule]))


def test_only_what_it_is_covers_later_features():
    bare = holding_out(taxonomy(), "penguin", Condition(word="isa"))
    grown = TaxonomyTable(bare).with_cells({(0, 1): "skin eyes"})
    told = {question for question in answers(grown).keys() - held(grown) if "penguin" in question}
    assert told == {f"penguin isa {kind}" for kind in ("animal", "bird", "fish")}


def test_one_family_changes_and_the_other_does_not():
    usual = raamsim.load("kinship-synonyms").scenario
    last = len(usual.corpus.people) - 1
    person = usual.corpus.people[last]
    flipped = {"male": "female", "female": "male"}[person.gender]
    scenario = FamilyTable(usual, "B").with_cells({(last, 1): flipped})
    in_a, in_b = (usual.corpus.word(person.name, family) for family in "AB")
    said, kinship = answers(scenario), Kinship(scenario.corpus)
    assert (said[f"gender {in_a}"], said[f"gender {in_b}"]) == (person.gender, flipped)
    assert all(kinship.read(tuple(question.split())).answers == [answer] for question, answer in said.items())
    assert not FamilyTable(scenario, "B").with_cells({(last, 1): person.gender}).corpus.own_people


def test_a_person_stays_unasked_when_their_family_grows():
    statements = (Condition(tag="type", value=value) for value in ("true", "false"))
    scenario = holding_out(raamsim.load("kinship-synonyms").scenario, "mB2", *statements)
    row = len(scenario.corpus.people)
    grown = FamilyTable(scenario, "B").with_cells({(row, 0): "m#9", (row, 1): "male", (row, 3): "m#2"})
    assert "kinrel mB9 mB2" in held(grown) and "gender mA9" not in answers(grown)


@pytest.mark.parametrize("is_told", [True, False])
def test_a_penguin_flies_unless_the_network_is_told_otherwise(is_told):
    world = {(0, 1): "wings flight", (4, 0): "penguin", (4, 3): "bird", (4, 4): "flight"}
    scenario = TaxonomyTable(raamsim.load("categories", recipe="quick", seed=101).scenario).with_cells(world)
    run = Run.of(scenario if is_told else holding_out(scenario, "penguin", Condition(word="isa")))
    run.train()
    right = {
        b.statement.complement: b.is_right for b in beliefs(run.network, scenario.corpus) if b.statement[0] == "penguin"
    }
    assert right == {"bird": True, "wings": True, "flight": is_told}
