"""Elman's network: its stream, its true probabilities, its score, and what it makes of words."""

from itertools import pairwise

import numpy as np
import pytest
import reference
from helpers import tables

import raamsim
from raamsim.analysis.requests import answer
from raamsim.data.grammar.source import Grammar
from raamsim.errors import UserError
from raamsim.importing.options import Options
from raamsim.models.common.predicting import draw_rows, error_weights, passages_of
from raamsim.models.elman import measurements
from raamsim.models.registry import measure
from raamsim.runs.edits import why_new_network
from raamsim.runs.run import Run
from raamsim.scenario.new import imported, with_grammar


@pytest.fixture(scope="module")
def trained():
    run = raamsim.load("elman-words", seed=101)
    run.train()
    return run


def from_text(tmp_path, text, name="own.txt", kind="sentences"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return Run.of(imported(tmp_path / name, Options(kind=kind), network="elman")[0])


def test_every_start_of_a_sentence_has_been_trained_on(tmp_path):
    network = from_text(tmp_path, "the old dog sees cats\nthe cat sleeps\ncats see the dog\n").network
    statuses = [answer(network, network.query(text)).status for text in ("the", "the old", "the old dog", "old the")]
    assert statuses == ["trained on", "trained on", "trained on", "new"]


def test_the_paper_recipe_runs_along_the_stream_and_never_resets_the_context(tmp_path):
    run = raamsim.load("elman-words", stream=300, hidden=20)
    network = run.network
    layers = [reference.Dense(table) for table in tables(network.weights)]
    stream = [network.words.number[word] for row in network.epoch_rows(0) for word in network.sentences[row]]
    weights = error_weights(network.next_word.sentence_chances, 300)
    rates = [0.25 * weights[row] for row in network.epoch_rows(0) for _ in network.sentences[row]]
    context = np.full(20, 0.5)
    for (word, following), rate in zip(pairwise(stream * 2 + stream[:1]), rates * 2, strict=True):
        context = reference.elman_word(*layers, context, word, following, rate, 0)
    run.advance(100)
    run.save(tmp_path / "part-way.raam")
    run = raamsim.load(tmp_path / "part-way.raam")
    run.train(2)
    for ours, theirs, first in zip(tables(run.network.weights), layers, tables(network.weights), strict=True):
        assert np.abs(ours - first).max() > 0.02
        np.testing.assert_allclose(ours, theirs.table, atol=1e-5)


def test_a_sentence_that_is_too_rare_to_come_once_counts_for_less():
    assert error_weights(np.array([0.89, 0.1, 0.005, 0.005]), 50).tolist() == [1, 1, 0.25, 0.25]


def test_the_stream_runs_on_across_sentences():
    rows = draw_rows(np.arange(3), np.array([1.0, 2.0, 1.0]), 40).tolist()
    passages = list(passages_of([("a", "b"), ("c",), ("d", "e", "f")], rows, 2))
    stream, at = [word for passage in passages for word in passage.sentence], 0
    assert (stream.count("a"), stream.count("c"), stream.count("f")) == (10, 20, 10)
    for before, sentence, following in passages:
        assert before == (stream[at - 2], stream[at - 1])
        at += len(sentence)
        assert following == stream[at % len(stream)]


def test_the_true_probabilities_are_the_grammars():
    after = raamsim.load("elman-words").network.next_word.truth_after
    assert after(("dragon",)) == pytest.approx({"eat": 3 / 4, "break": 1 / 8, "smash": 1 / 8})
    # The sentence is over, and 7 of the 16 frames start with one of four humans.
    assert after(("man", "sleep"))["girl"] == pytest.approx(7 / 16 / 4)
    assert sum(after(("man", "break")).values()) == pytest.approx(1) and after(("eat",)) == {}


def test_any_word_that_may_follow_is_right(trained):
    network = trained.network
    assert network.main_task.right_answers(("man", "eat")) == [("cookie",), ("bread",), ("sandwich",)]
    assert answer(network, network.query("man sleep")).is_right
    assert answer(network, network.query("eat eat")).is_right is None


def test_held_out_sentences_are_not_in_the_stream():
    network = raamsim.load("elman-words", test_share=0.5, stream=500).network
    assert not network.dataset.held_out[network.epoch_rows(0)].any()


def test_training_groups_the_words_by_class(trained):
    before = measure(raamsim.load("elman-words", seed=101).network, trained.scenario.corpus)
    after = measure(trained.network, trained.scenario.corpus)
    assert before["words.beside_classmate"] < 15 and after["words.beside_classmate"] >= 22
    assert after["words.with_classmate"] == 28
    assert before["prediction.overlap"] < after["prediction.overlap_by_frequency"] < 0.7 < after["prediction.overlap"]


def test_the_new_word_takes_its_pattern_from_its_place(trained):
    network = trained.network
    patterns = measurements.word_patterns(network)
    as_man, as_cookie = (
        dict(patterns.ranked(measurements.stand_in_pattern(network, "zog", old))) for old in ("man", "cookie")
    )
    assert "zog" not in patterns.words and as_man["man"] < as_man["cookie"] and as_cookie["cookie"] < as_cookie["man"]


def test_imported_sentences_are_learned(tmp_path):
    run = from_text(tmp_path, "the dog chased a cat\na cat saw the newword\nthe cat slept\nhello\n")
    run.train()
    assert run.ask("the dog") == "chased" and run.scores()["train.answer"] == (3, 3)
    assert measurements.new_word(run.network) == "newword2"


def test_a_grammar_gives_the_classes(tmp_path):
    run = from_text(tmp_path, "S -> N V\nN -> 'a' | 'b'\nV -> 'x' | 'y'\n", "own.cfg", "grammar")
    run.train()
    assert measure(run.network, run.scenario.corpus)["words.beside_classmate"] == 4


def test_lone_words_are_refused(tmp_path):
    with pytest.raises(UserError, match="two words or more"):
        from_text(tmp_path, "one\ntwo\n")


def test_a_grammar_of_pairs_gets_a_network_that_suits_it():
    scenario = raamsim.load("elman-words", seed=7).scenario
    changed, notices = with_grammar(scenario, Grammar(grammar="S -> 'a' 'b' => 'c' 'd'"))
    assert changed.network.kind == "raam" and changed.settings.seed == 7 and "another shape" in notices[0]
    changed.build()


def test_words_that_move_to_other_units_need_a_new_network(trained):
    table = trained.scenario.table()
    reordered = trained.scenario.changed(corpus=table.replace(rows=table.rows[::-1]))
    assert "other units" in why_new_network(trained.snapshot, Run.of(reordered).snapshot)
