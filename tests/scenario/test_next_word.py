"""What is right for the next word: a grammar's own distribution, or a list's frequencies."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import raamsim
from raamsim.analysis.requests import answer, next_wrong, wrong_outputs
from raamsim.models.elman import measurements
from raamsim.runs.results import report

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
pytestmark = pytest.mark.filterwarnings("ignore:.* sentences. ")


@cache
def of_grammar(name, epochs=None, **settings):
    run = raamsim.from_grammar((INPUTS / name).read_text(encoding="utf-8"), network="elman", seed=101, **settings)
    run.train(epochs)
    return run


class Oracle:
    """Gives all its probability to `guess(words so far)`."""

    def __init__(self, guess):
        self.guess = guess

    def outputs(self, task, rows):
        for sentence in (task.sentences[row] for row in rows):
            guesses = [self.guess(sentence[: end + 1]) for end in range(len(sentence))]
            yield np.eye(len(task.vocabulary.words))[task.numbers(guesses)]


def test_whatever_the_grammar_allows_is_right():
    run = of_grammar("agreement.cfg", test_share=0.2)
    assert run.scores()["test.answer"][0] >= 95 and run.scores()["test.answer"][1] == 100
    said = answer(run.network, run.network.query("mary who cats see"))
    assert said.is_right and sorted(said.expected) == ["chases", "sees"]


def test_a_sentence_has_the_depth_of_its_clauses():
    run = of_grammar("agreement.cfg", test_share=0.2)
    assert all(item["depth"] == 1 + item["sentence"].split().count("who") for item in run.items())
    assert list(run.breakdown()["depth"]["train.answer"]) == ["1", "2", "3", "4"]
    deep = run.changed(held_out={"depth": 3, "compare": ">="})
    assert all(item["unseen"] == (item["depth"] >= 3) for item in deep.items())


@pytest.mark.parametrize(
    ("guess", "right"),
    [
        (lambda said: "down" if said.count("up") > said.count("down") else "up", 8),
        (lambda said: "down", 0),  # It gets every last word, and never knows that a sentence is over.
        (lambda said: "up" if said.count("down") >= min(said.count("up"), 3) else "down", 3),
    ],
)
def test_a_sentence_is_right_only_if_every_guess_is_allowed_and_its_end_is_known(guess, right):
    task = of_grammar("anbn.cfg", 1, depth=8).network.main_task
    assert task.mark(Oracle(guess), np.arange(8)).right.tolist() == [depth < right for depth in range(8)]


def test_counting_takes_training_and_the_first_wrong_guess_is_shown():
    run = of_grammar("anbn.cfg", 1, depth=8)
    assert run.scores()["train.answer"][0] < 8 and of_grammar("anbn.cfg", depth=8).scores()["train.answer"] == (8, 8)
    for item in run.items():
        said = answer(run.network, run.network.query(item["words so far"]))
        assert (said.text, said.is_right) == (item["output"], item["right"])
    assert answer(run.network, next_wrong(run.network, run.network.query("up"))).is_right is False


def test_a_grammars_weights_are_the_truth_and_are_learned():
    run = of_grammar("skewed.pcfg")
    assert run.network.next_word.truth_after(("the", "heron")) == pytest.approx({"waits": 0.9, "sings": 0.1})
    predicted = run.predict("the heron")
    assert list(predicted)[:2] == ["waits", "sings"] and sum(predicted.values()) == pytest.approx(1)
    assert predicted["waits"] == pytest.approx(0.9, abs=0.03)


def test_a_sample_is_trained_on_in_the_grammars_proportions():
    """The sample has about as many sentences at each depth, but half of the grammar's have no clause."""
    network = of_grammar("agreement.cfg", 0).network
    depths, chances = np.array(network.dataset.depths("sentence")), network.next_word.sentence_chances
    assert [chances[depths == depth].sum() for depth in (1, 2, 3, 4)] == pytest.approx([1 / 2, 1 / 4, 1 / 8, 1 / 16])
    assert set(network.epoch_rows(0).tolist()) == set(range(len(depths)))


def test_rare_sentences_of_a_sample_do_not_outweigh_the_common_ones():
    """Most of the sample has two clauses or more, but only one sentence in 25 of the grammar's."""
    rules = """S -> NP 'ran'
    NP -> 'the' N [0.8] | 'the' N 'near' NP [0.2]
    N -> 'fox' | 'owl' | 'hen' | 'cat' | 'dog' | 'ant'"""
    run = raamsim.from_grammar(rules, network="elman", seed=101)
    run.train()
    assert run.predict("the fox near the owl")["near"] == pytest.approx(0.2, abs=0.08)


def test_a_lists_repeats_are_its_frequencies():
    lines = (INPUTS / "repeats.txt").read_text(encoding="utf-8").splitlines()
    twice = raamsim.from_sentences(lines[-3:], network="elman")
    assert twice.network.next_word.truth_after(("the", "heron")) == pytest.approx({"waits": 2 / 3, "sings": 1 / 3})
    run = raamsim.from_sentences(lines, network="elman")
    run.train()
    assert run.network.next_word.truth_after(("the", "heron")) == pytest.approx({"waits": 0.9, "sings": 0.1})
    assert run.predict("the heron")["waits"] == pytest.approx(0.9, abs=0.03)


def test_without_a_grammar_no_guess_is_wrong():
    sentences = [f"the {noun} {verb} the {other}" for noun in "ab" for verb in ("sees", "likes") for other in "abc"]
    run = raamsim.from_sentences(sentences, network="elman", held_out=[0, 5], seed=101)
    run.train()
    assert {item["right"] for item in run.items()} == {None} and wrong_outputs(run.network, 10) == ([], 0)
    assert answer(run.network, run.network.query("the a")).is_right is None

    words_that_came = sentences[0].split()
    chances = [run.predict(" ".join(words_that_came[:end]))[words_that_came[end]] for end in range(1, 5)]
    assert run.items()[0]["probability"] == pytest.approx(np.prod(chances) ** (1 / 4), rel=1e-3)
    measured = report(run.snapshot)["measurements"]
    assert measured["probability.train"] > measured["probability.train.by_bigrams"]
    assert measured["probability.train.by_bigrams"] > measured["probability.train.by_frequency"]
    assert run.scores()["train.answer"] == (10, 10)


def test_only_a_network_that_predicts_can_be_asked_to():
    with pytest.raises(raamsim.UserError, match="doesn't predict the next word"):
        raamsim.load("stack").predict("0 1")


def test_word_vectors_are_the_patterns_that_the_window_clusters():
    run = raamsim.load("elman-words", hidden=20)
    patterns, vectors = measurements.word_patterns(run.network), run.word_vectors()
    np.testing.assert_allclose([vectors[word] for word in patterns.words], patterns.means, atol=1e-6)
    assert vectors["zog"].shape == (20,)


def test_a_common_sentence_that_is_held_out_is_named_and_known():
    rules = "S -> N V\nN -> 'dogs' [0.9] | 'cats' [0.1]\nV -> 'run' 'off' | 'sit' 'down'"
    held_out = {"when": [{"word": "dogs"}, {"word": "run"}]}
    with pytest.warns(UserWarning, match='"dogs run off" is 45% of all that the grammar makes'):
        network = raamsim.from_grammar(rules, network="elman", held_out=held_out).network
    statuses = [answer(network, network.query(text)).status for text in ("dogs", "dogs run", "dogs run off", "off")]
    assert statuses == ["trained on", "held out", "held out", "new"]


def test_unseen_sentences_that_differ_only_in_their_last_word_get_a_notice():
    rules = "S -> A N V\nA -> 'big' | 'old' | 'wet'\nN -> 'dogs' | 'cats' | 'hens'\nV -> 'run' | 'sit' | 'eat'"
    with pytest.warns(UserWarning, match="100% of its sentences are trained ones with a new last word"):
        raamsim.from_grammar(rules, network="elman", held_out={"when": [{"word": "dogs"}, {"word": "run"}]})
    run = raamsim.from_grammar(rules, network="elman", held_out={"when": [{"word": "big"}, {"word": "dogs"}]})
    assert not run.snapshot.split_notices
