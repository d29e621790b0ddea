"""Holding out by rule, and the scores by length, depth and tag."""

from itertools import compress

import pytest
from helpers import trained

import raamsim
from raamsim.analysis.scores import baseline, breakdown, breakdown_baseline, scores
from raamsim.errors import UserError
from raamsim.importing.corpora import import_text
from raamsim.importing.options import Options
from raamsim.scenario import corpus_edits
from raamsim.scenario.jsonfile import built_in
from raamsim.scenario.new import new_scenario
from raamsim.scenario.word_edits import with_word_renamed

TREES = ["(dog cat)", "(cat (sees dog))", "(dog (sees cat))", "((old cat) (sees (old cow)))"]


def trees(*rules):
    text = "\n".join(f"{tree}\t{size}" for tree, size in zip(TREES, ["small", "mid", "mid", "big"], strict=True))
    data = import_text(f"tree\tlength\n{text}", Options("trees", has_labels=False))
    return new_scenario("trees", "trees", data).changed(held_out={"rules": list(rules)})


def held(scenario):
    return scenario.build().dataset.held_out.nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ({"word": "Dog"}, [0, 1, 2]),
        ({"word": "cat", "position": 1}, [1]),
        ({"word": "cat", "position": -1}, [0, 2]),
        ({"word": "cat", "position": 2}, [0, 3]),
        ({"word": "cat", "position": -3}, [1]),
        ({"word": "cat", "position": -9}, []),
        ({"word": "cat", "position": "not first"}, [0, 2, 3]),
        ({"word": "unicorn"}, []),
        ({"length": 3}, [1, 2]),
        ({"length": 3, "compare": "<="}, [0, 1, 2]),
        ({"depth": 1}, [0]),
        ({"depth": 2, "compare": ">="}, [1, 2, 3]),
        ({"tag": "length", "value": "big"}, [3]),
    ],
)
def test_what_a_condition_picks(condition, rows):
    assert held(trees({"when": [condition]})) == rows


def test_conditions_all_hold_rules_add_up_and_exceptions_are_trained():
    both = {"when": [{"word": "sees"}, {"word": "dog"}]}
    assert held(trees(both)) == [1, 2]
    assert held(trees(both, {"when": [{"depth": 1}]})) == [0, 1, 2]
    assert held(trees(both | {"unless": [{"word": "dog", "position": 1}]})) == [1]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({}, "just one of"),
        ({"word": "cat", "length": 2}, "just one of"),
        ({"word": "cat", "position": 0}, "counts from 1"),
        ({"tag": "length"}, "go together"),
        ({"tag": "tense", "value": "past"}, "tense"),
        ({"word": "cat", "column": "latin"}, "latin"),
        ({"word": "cat"}, "nothing to train on"),
    ],
)
def test_a_wrong_rule_is_refused(condition, message):
    with pytest.raises(UserError, match=message):
        trees({"when": [condition]}).build()


def test_a_rule_follows_edits():
    scenario = trees({"when": [{"word": "cat", "position": -1}]})
    scenario = corpus_edits.with_cells(scenario, {(4, 0): "(cow cat)", (0, 0): "(dog cow)"})
    assert held(scenario) == [2, 4]
    scenario = with_word_renamed(corpus_edits.without_rows(scenario, {1}), "tree", "cat", "lynx")
    assert held(scenario) == [1, 3]
    mask = scenario.held_out_mask()
    mask[0] = True
    assert corpus_edits.with_held_out(scenario, mask).held_out == scenario.held_out.replace(rows=[0])
    mask[1] = False
    assert held(corpus_edits.with_held_out(scenario, mask)) == [0, 3]


def test_deleting_a_tag_keeps_what_its_rule_held_out():
    scenario = trees({"when": [{"tag": "length", "value": "mid"}]})
    assert held(corpus_edits.without_tag(scenario, "length")) == [1, 2]


def test_a_rule_on_a_generated_corpus():
    rules = [{"when": [{"word": "robin", "position": 1}]}]
    dataset = built_in("categories").changed(held_out={"rules": rules}).build().dataset
    questions = dataset.corpus.cells("question")
    assert (
        list(compress(questions, dataset.held_out)) == [text for text in questions if text.startswith("robin ")] != []
    )


def test_words_that_are_never_trained_on():
    task = trees({"when": [{"depth": 3}]}).build().main_task
    assert task.untaught_words(task.unseen, ~task.unseen) == ["old", "cow"]


def test_the_breakdown_groups_by_the_input_and_keeps_a_tag_called_length_apart():
    parts = breakdown(trees({"when": [{"depth": 3}]}).build())
    totals = {
        aspect: {value: total for value, (_, total) in by_name["train.autoassociate"].items()}
        for aspect, by_name in parts.items()
    }
    assert totals == {"length": {"2": 1, "3": 2}, "depth": {"1": 1, "2": 2}, "length (tag)": {"small": 1, "mid": 2}}
    assert list(parts["length"]["test.autoassociate"]) == ["5"]


@pytest.mark.parametrize(("parts_of", "whole_of"), [(breakdown, scores), (breakdown_baseline, baseline)])
def test_the_parts_add_up_to_the_scores(parts_of, whole_of):
    network = trained("translation-generalise").network
    whole = {name: score for name, score in whole_of(network).items() if name != "confluence"}
    for by_name in parts_of(network).values():
        assert {name: tuple(map(sum, zip(*parts.values(), strict=True))) for name, parts in by_name.items()} == whole


def test_python_is_told_of_a_rule_that_picks_nothing():
    run = raamsim.load("translation-generalise")
    with pytest.raises(UserError, match="No item fits hold-out rule 2"):
        run.changed(held_out=[{"word": "hungry"}, {"word": "hungyr"}])
    content = run.scenario.model_dump(mode="json")
    content["held_out"]["rules"] = [{"when": [{"word": "hungry"}]}, {"when": [{"length": 40}]}]
    with pytest.warns(UserWarning, match="No item fits hold-out rule 2"):
        raamsim.load(content)
