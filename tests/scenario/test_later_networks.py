"""Attention, the transformer, and the gated network's three tasks, against plain numpy and on what they learn."""

import numpy as np
import pytest

import raamsim
from raamsim.engine.layers import Layout
from raamsim.engine.tape import Constants, Tape
from raamsim.errors import UserError
from raamsim.models.registry import narrator_of
from raamsim.runs.edits import with_lesions

pytestmark = pytest.mark.filterwarnings("ignore")
MIRROR = "S -> L S => S L | L/1 L/2 => L/2 L/1\nL -> 'a' | 'b' | 'c' | 'd'"
COUNTING = "S -> 'a' 'b' | 'a' S 'b'"
LONG = "a b c d d a c b a a b d c c a b d a b"  # More words than the kernel takes at once.


def mirror(network, **settings):
    return raamsim.from_grammar(MIRROR, network=network, depth=19, limit=200, one_way=True, **settings)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(axis=-1, keepdims=True)


def dense(network, name):
    layer = next(layer for layer in network.layout.layers if layer.name == name)
    matrix, bias = network.weights.matrix(layer).astype(float), network.weights.bias(layer)
    return lambda x: x @ matrix.T + bias


def one_hot(network, column, words):
    every = network.words_of(column)
    return np.eye(len(every))[[every.index(word) for word in words]]


def said_and_chances(run, text):
    decoding = run.network.follow(run.network.query(text))
    chances = np.vstack([level.outputs for level in decoding.levels])
    return ["■", *decoding.structures[0]][: len(chances)], chances


@pytest.mark.parametrize(("hidden", "heads", "layers"), [(32, 4, 2), (13, 3, 3), (7, 1, 1)])
def test_the_transformer_computes_what_the_textbook_says(hidden, heads, layers):
    run = mirror("transformer", hidden=hidden, heads=heads, layers=layers, weight_range=0.5)
    network, given = run.network, LONG.split()
    fed, chances = said_and_chances(run, LONG)
    count, sizes = len(given), [table.rows for table in network.body.places]
    counts = [(count - at, 0, at + 1) for at in range(count)] + [(0, at + 1, 0) for at in range(len(fed))]
    places = np.hstack(
        [np.eye(size)[np.minimum(way, size - 1)] for size, way in zip(sizes, np.transpose(counts), strict=True)]
    )
    codes = [
        dense(network, f"{name} codes")(one_hot(network, name, words))
        for name, words in (("source", given), ("target", fed))
    ]
    x = np.vstack(codes) + dense(network, "places")(places)

    def norm(x):
        return x / np.sqrt((x**2).mean(axis=1, keepdims=True) + 1e-5)

    for number in range(1, layers + 1):
        match, merge, widen, narrow = (
            dense(network, f"layer {number} {job}") for job in ("match", "merge", "widen", "narrow")
        )
        q, k, v = match(norm(x)).reshape(len(x), 3, heads, -1).transpose(1, 2, 0, 3)
        products = q @ k.transpose(0, 2, 1) / np.sqrt(q.shape[2])
        weights = softmax(np.where(np.tri(len(x)), products, -np.inf))
        x = x + merge((weights @ v).transpose(1, 0, 2).reshape(len(x), -1))
        x = x + narrow(np.maximum(widen(norm(x)), 0))
    assert chances == pytest.approx(softmax(dense(network, "target read-out")(norm(x)))[count:], abs=1e-4)


@pytest.mark.parametrize("hidden", [64, 13])
def test_attention_computes_what_the_textbook_says(hidden):
    run = mirror("attention", hidden=hidden, weight_range=0.5)
    network = run.network
    fed, chances = said_and_chances(run, LONG)

    def states(cell, column, words, state):
        for code in dense(network, f"{cell} codes")(one_hot(network, column, words)):
            reset, update = np.split(1 / (1 + np.exp(-dense(network, f"{cell} gates")(np.append(code, state)))), 2)
            state = state + update * (
                np.tanh(dense(network, f"{cell} proposal")(np.append(code, reset * state))) - state
            )
            yield state

    kept = np.array(list(states("source encoder", "source", LONG.split(), np.zeros(hidden))))
    own = np.array(list(states("target decoder", "target", fed, kept[-1])))
    blends = softmax(dense(network, "target query")(own) @ kept.T / np.sqrt(hidden)) @ kept
    assert chances == pytest.approx(softmax(dense(network, "target read-out")(np.hstack([own, blends]))), abs=1e-4)


@pytest.mark.parametrize("network", ["attention", "transformer"])
def test_it_learns_to_reverse_strings_that_it_has_not_seen(network):
    run = raamsim.from_grammar(MIRROR, network=network, depth=6, limit=600, one_way=True, test_share=0.2, epochs=30)
    run.train()
    right, total = run.scores()["test.translate"]
    assert right / total > 0.9
    assert run.ask("a b c d d") == "d d c b a"


@pytest.mark.parametrize("network", ["gated", "transformer"])
def test_it_learns_to_count_as_it_predicts(network):
    run = raamsim.from_grammar(COUNTING, network=network, depth=5)
    run.train()
    assert run.scores()["train.answer"] == (5, 5)
    assert run.predict("a a a b b")["b"] > 0.9 and run.predict("a a a b b b")["a"] > 0.9


@pytest.mark.parametrize("network", ["gated", "attention", "transformer"])
def test_an_answer_is_the_same_alone_in_a_batch_and_in_its_trace(network):
    run = mirror(network, epochs=2)
    run.train()
    texts = run.scenario.table().cells("source")[::9]
    answers = run.ask(texts)
    assert len({len(answer) for answer in answers}) > 3
    assert answers == [run.ask(text) for text in texts]
    for text, answer in list(zip(texts, answers, strict=True))[::5]:
        steps = narrator_of(run.network).answering(run.network.query(text)).decoding
        assert [step.label.word for step in steps if not step.label.is_mark] == answer.removesuffix("…").split()


@pytest.mark.parametrize("network", ["attention", "transformer"])
def test_a_lesioned_unit_carries_nothing_and_one_vector_cannot_be_decoded(network):
    run = mirror(network)
    lesioned = with_lesions(run.snapshot, run.network.space("source"), [1, 20]).network
    vectors = lesioned.encode("source", [("a", "b"), ("c", "d", "a")])
    assert np.flatnonzero((vectors == 0.5).all(axis=0)).tolist() == [1, 20]
    with pytest.raises(UserError, match="one vector"):
        run.decode(run.encode("a b"))


def test_a_tape_refuses_attention_that_does_not_fit():
    constants, tape, layer = Constants(), Tape(), Layout().add("layer", 3, 3)
    eight, six = (tape.fetch(constants.add(np.ones(width))) for width in (8, 6))
    empty = tape.new_list(8, 16)
    full = empty
    for _ in range(16):
        full = tape.append(full, eight)
    for wrong in (
        lambda: tape.attend(eight, empty),
        lambda: tape.attend(six, full),
        lambda: tape.attend(eight, full, heads=4),
        lambda: tape.append(full, eight),
        lambda: tape.append(empty, six),
        lambda: tape.blend(eight, full),
        lambda: tape.normalise(eight, layer),
        lambda: tape.new_list(8, 0),
    ):
        with pytest.raises(ValueError):
            wrong()


def test_a_gated_decoder_gives_the_same_from_a_representation_and_passes_on_the_state_that_it_shows():
    run = mirror("gated", epochs=2)
    run.train()
    network, query = run.network, run.network.query("a b c d d")
    assert run.decode(run.encode("a b c d d")) == run.ask("a b c d d")
    steps = narrator_of(network).answering(query).decoding
    assert len(steps) > 2
    for step in steps:
        old, new = (network.as_computed(part.values) for part in (step.whole, step.pattern))
        assert new == pytest.approx(old + step.inner["update"] * (step.inner["proposal"] - old), abs=1e-6)
