"""The trained probe: that it reads what is there, and nothing that isn't."""

import json
from statistics import fmean

import numpy as np
import pytest

import raamsim
from raamsim.analysis.probes import Probe, cross_validate, linked_groups, probe, stratified_folds
from raamsim.errors import UserError


@pytest.fixture(scope="module")
def run():
    run = raamsim.load("translation-generalise", recipe="quick", seed=101)
    run.train(60)
    return run


def with_tag(run, values, copies=1):
    """The run's network, with one tag of these values, and each row so many times."""
    table = run.scenario.table()
    rows = [[*item, value] for item, value in zip(table.items(), values, strict=True)] * copies
    scenario = run.scenario.changed(corpus=table.replace(tags=["mine"], rows=rows), held_out={})
    return scenario.build().trained_to(run.network.weights)


def test_it_reads_a_real_tag_and_says_the_same_each_time(run):
    result = run.probe("polarity")
    assert result["trained"] > 0.9 > 0.7 > result["baseline"] and len(result["folds"]["untrained"]) == 5
    assert json.loads(json.dumps(result)) == run.probe("polarity")


def test_the_control_is_the_network_before_training(run):
    before = raamsim.load("translation-generalise", recipe="quick", seed=101).probe("subject")
    after = run.probe("subject")
    assert before["folds"]["trained"] == after["folds"]["untrained"] != after["folds"]["trained"]
    assert before["headline"].startswith("Before any training")


@pytest.mark.parametrize("copies", [1, 3])
def test_shuffled_tags_score_near_the_baseline_even_with_duplicates(run, copies):
    shuffled = np.random.default_rng(1).permutation(run.scenario.table().cells("polarity")).tolist()
    result = probe(with_tag(run, shuffled, copies), "mine")
    assert abs(fmean(result.trained) - fmean(result.baseline)) < 0.08
    assert "not clearly better than guessing" in result.headline


def test_rows_that_share_a_translation_are_one_group(run):
    table = run.scenario.table()
    rows = [table.rows[0], table.rows[1], [table.rows[2][0], *table.rows[0][1:]], table.rows[2]]
    network = run.scenario.changed(corpus=table.replace(rows=rows), held_out={}).build()
    first, other, *linked = linked_groups(network, np.arange(4)).tolist()
    assert linked == [first, first] and other != first


def test_folds_are_stratified_and_keep_groups_whole():
    labels, groups = np.repeat([0, 1], [80, 20]), np.arange(100) // 2
    folds = stratified_folds(labels, groups, 5)
    assert (folds[::2] == folds[1::2]).all() and np.bincount(folds[labels == 1]).tolist() == [4] * 5


def test_small_differences_count_as_much_as_large_ones():
    labels, groups = np.arange(150) % 3, np.arange(150)
    vectors = np.random.default_rng(1).normal(size=(150, 8))
    vectors[:, 0] += 6 * labels
    folds = stratified_folds(labels, groups, 5)
    shares = cross_validate(vectors, labels, groups, folds)
    assert fmean(shares) > 0.95 and cross_validate(0.5 + vectors / 1000, labels, groups, folds) == shares


def test_too_few_examples_are_refused_or_left_out(run):
    count = len(run.network.dataset)
    with pytest.raises(UserError, match="too few examples"):
        probe(with_tag(run, ["rare"] * 4 + ["usual"] * (count - 4)), "mine")
    assert probe(with_tag(run, ["rare"] * 4 + ["a", "b"] * (count // 2 - 2)), "mine").left_out == ["rare"]
    with pytest.raises(UserError, match="The tags are"):
        run.probe("mood")
    with pytest.raises(UserError, match="english"):
        run.probe("verb", "french")


@pytest.mark.parametrize(
    ("trained", "untrained", "words"),
    [
        ([0.9] * 5, [0.7] * 5, "Training helped"),
        ([0.7] * 5, [0.9] * 5, "made it harder"),
        ([1.0] * 5, [0.99] * 5, "in an untrained network too"),
        ([0.9, 0.7, 0.9, 0.7, 0.9], [0.78] * 5, "No clear gain"),
        ([0.5] * 5, [0.4] * 5, "not clearly better than guessing"),
    ],
)
def test_the_headline_claims_only_what_the_folds_show(trained, untrained, words):
    assert words in Probe("tense", "english", 100, ["a", "b"], [], trained, untrained, [0.5] * 5, True).headline


def test_a_faint_trace_beneath_strong_ones_is_found():
    """As is the first word of a sentence, in an untrained network."""
    labels, groups, random = np.arange(150) % 2, np.arange(150), np.random.default_rng(1)
    vectors = random.normal(size=(150, 4)) @ random.normal(size=(4, 8)) + np.outer(labels, random.normal(size=8)) / 1e6
    assert fmean(cross_validate(vectors, labels, groups, stratified_folds(labels, groups, 5))) > 0.95
