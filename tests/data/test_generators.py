import hashlib
import json
from collections import Counter
from pathlib import Path
from unittest.mock import Mock

import pytest

import raamsim
from raamsim.errors import UserError
from raamsim.models.allen import family
from raamsim.models.allen.family import RELATIONS, FamilySettings, FamilyTree, Person
from raamsim.scenario.jsonfile import built_in


def test_the_categories():
    network = built_in("categories").build()
    assert len(network.dataset) == 272
    assert (network.input.size, network.hidden.size, network.output.size) == (25, 40, 2)
    assert len(built_in("categories-abstraction").table().rows) == 112
    held = [network.dataset.text("question", row) for row in network.dataset.held_out.nonzero()[0]]
    assert held == [f"robin has {feature}" for feature in ("wings", "gills", "bark", "petals")]


def test_the_kinship_questions():
    scenario = built_in("kinship")
    rows, network = scenario.table().rows, scenario.build()
    base = Counter(kind for _, _, kind, form in rows if form == "base")
    assert base == {"whois": 80, "kinrel": 80, "agerel": 48, "gender": 24, "true": 168, "false": 288}
    assert (network.input.size, network.hidden.size, network.output.size) == (40, 80, 38)
    answers = {question: answer for question, answer, *_ in rows}
    assert len(answers) == len(rows)
    for question, answer in {
        "whois motherof mA2": "fA0",
        "kinrel fB2 fB3": "motherof",
        "agerel fA3 fA2": "youngerthan",
        "wifeof mA5 fA5": "true",
        "kinrel fA2 fatherof fA3": "wifeof",
        "fA2 husbandof mA2": "false",
    }.items():
        assert answers[question] == answer


def test_no_statement_marked_false_is_true_in_either_word_order():
    scenario = built_in("kinship")
    true = {words for f in scenario.corpus.facts() for words in (tuple(f), (f.relation, f.other, f.subject))}
    false = {tuple(question.split()) for question, answer, *_ in scenario.table().rows if answer == "false"}
    assert len(false) > 2000 and not true & false


def test_each_kinrel_question_has_its_synonym():
    rows = built_in("kinship-synonyms").table().rows
    asked = [{(q.split(" ", 1)[1], a) for q, a, *_ in rows if q.startswith(word)} for word in ("kinrel", "relation")]
    assert asked[0] == asked[1] != set()


def unseen_statements(scenario, answer):
    return [q.split() for q, given, _, form in scenario.table().rows if form == "unseen" and given == answer]


def outline(words):
    """What a statement shows without the tree: its relation, its word order, and each name's gender and family."""
    return tuple(word if word in RELATIONS else word[:2] for word in words)


@pytest.mark.parametrize(("name", "each"), [("kinship", 40), ("kinship-synonyms", 24)])
def test_the_unseen_statements_are_half_true_and_their_form_gives_nothing_away(name, each):
    scenario = built_in(name)
    true, false = unseen_statements(scenario, "true"), unseen_statements(scenario, "false")
    assert len(true) == len(false) == each
    assert Counter(map(outline, true)) == Counter(map(outline, false))
    facts = {words for f in scenario.corpus.facts() for words in (tuple(f), (f.relation, f.other, f.subject))}
    assert all(tuple(words) in facts for words in true)
    assert not any(tuple(words) in facts for words in false)


@pytest.mark.parametrize("name", ["kinship", "kinship-synonyms"])
def test_no_unseen_statement_is_trained_on(name):
    scenario = built_in(name)
    network = scenario.build()
    stages = range(len(scenario.chosen_recipe.stages))
    taught = {network.dataset.text("question", row) for stage in stages for row in network.epoch_rows(stage)}
    unseen = unseen_statements(scenario, "true") + unseen_statements(scenario, "false")
    assert taught and unseen and not taught & {" ".join(words) for words in unseen}


def test_a_synonym_for_a_person_keeps_the_balance():
    scenario = built_in("kinship-synonyms")
    scenario = scenario.changed(corpus=scenario.corpus.replace(synonyms={"mA2": "dad"}))
    assert len(unseen_statements(scenario, "true")) == len(unseen_statements(scenario, "false")) == 24


@pytest.mark.parametrize(("expanded", "digest"), [(False, "3ec5703d1fd1034a"), (True, "b24ae8296d7e5531")])
def test_a_format_1_family_gives_the_corpus_and_split_that_it_did(expanded, digest):
    """The digests were taken with the release that wrote the file."""
    scenario = raamsim.load(Path(__file__).parents[1] / "scenario/formats/family-1.json", expanded=expanded).scenario
    content = json.dumps([scenario.table().rows, scenario.build().dataset.held_out.tolist()])
    assert hashlib.sha256(content.encode()).hexdigest()[:16] == digest


def test_too_large_a_family_is_refused_before_it_is_all_generated(monkeypatch):
    parents = [Person(name="dad", gender="male"), Person(name="mum", gender="female")]
    children = [Person(name=f"child{n}", gender="female", parents=["dad", "mum"]) for n in range(38)]
    varied = Mock(wraps=family.variations)
    monkeypatch.setattr(family, "variations", varied)
    with pytest.raises(UserError, match="more than 25,000 questions"):
        FamilyTree(people=parents + children).table(FamilySettings(expanded=True))
    assert varied.call_count < 2_000  # Its base questions are about ten times as many.
