import numpy as np
import pytest
import reference
from helpers import tables

import raamsim
from raamsim.engine.layers import Layout, Weights
from raamsim.engine.learner import Learner, Method, Schedule, shuffled
from raamsim.engine.program import Program, trace
from raamsim.engine.tape import Constants, Tape
from raamsim.runs.edits import with_lesions


def steady(rate, momentum=0.0, epochs=1):
    return Schedule(0, np.full(epochs, float(rate)), np.full(epochs, float(momentum)))


def order(run, epoch):
    snapshot = run.snapshot
    program, rows = snapshot.network.training(0), snapshot.network.epoch_rows(0)
    return rows[shuffled(program, snapshot.stage_seed, epoch)]


@pytest.mark.parametrize(("name", "tau"), [("translation-generalise", 0), ("three-languages", 0.2)])
def test_the_paper_recipe_is_section_four(name, tau):
    run = raamsim.load(name, autoassociate_all=False, momentum=0.6)
    network = run.network
    layers = [reference.Dense(table) for table in tables(network.weights)]
    ports = list(zip(layers[::2], layers[1::2], strict=True))
    for row in np.concatenate([order(run, 0), order(run, 1)]):
        sentences = []
        for column, lexicon in run.scenario.lexicons.items():
            codes = dict(zip(lexicon.codes, lexicon.matrix(), strict=True))
            sentences.append([np.ones(lexicon.width), *(codes[w] for w in network.dataset.structures[column][row])])
        reference.chrisman_pair(ports, sentences, 0.1, 0.6, tau=tau, nu=0.05)
    run.train(2)
    for ours, theirs, first in zip(tables(run.network.weights), layers, tables(network.weights), strict=True):
        assert np.abs(ours - first).max() > 0.5
        # A unit at the very edge of its tolerance may fall on either side in float32.
        assert np.abs(ours - theirs.table).mean() < 1e-4


def test_the_recurrent_network_is_allens():
    run = raamsim.load("categories")
    network = run.network
    layers = [reference.Dense(table) for table in tables(network.weights)]
    for row in order(run, 0):
        words = [network.words.number[word] for word in network.dataset.structures["question"][row]]
        answer = network.codebook.words.index(network.dataset.structures["answer"][row][0])
        reference.allen_question(*layers, 25, words, answer, 0.01, 0.9)
    run.train(1)
    for ours, theirs in zip(tables(run.network.weights), layers, strict=True):
        np.testing.assert_allclose(ours, theirs.table, atol=1e-5)


def two_layers(inputs, hidden, items):
    random, layout, constants = np.random.default_rng(1), Layout(), Constants()
    first, second = layout.add("first", inputs, hidden, centred_from=inputs // 2), layout.add("second", hidden, inputs)
    patterns, weights, tape = random.random((items, inputs)), Weights(layout), Tape(layout.layers)
    for layer in layout.layers:
        weights.set_matrix(layer, random.uniform(-0.5, 0.5, (layer.outputs, layer.inputs)))
    pattern = tape.fetch(constants.add(patterns), 0)
    tape.compare(tape.apply(second, tape.apply(first, pattern)), pattern)
    tape.learn()
    return Program(constants, [(tape, [at]) for at in range(items)]), weights, patterns


def gradients(first, second, patterns):
    ones = np.ones((len(patterns), 1))
    hidden = reference.logistic(np.hstack([patterns, ones]) @ first.T)
    output = reference.logistic(np.hstack([hidden, ones]) @ second.T)
    delta = (output - patterns) * output * (1 - output)
    inner = delta @ second[:, :-1] * hidden * (1 - hidden)
    return inner.T @ np.hstack([patterns, ones]), delta.T @ np.hstack([hidden, ones])


@pytest.mark.parametrize(("inputs", "hidden", "items"), [(1, 1, 1), (3, 17, 2), (16, 32, 4), (67, 9, 7), (40, 83, 13)])
def test_a_batch_of_any_shape_sums_its_gradients(inputs, hidden, items):
    program, weights, patterns = two_layers(inputs, hidden, items)
    learner = Learner.starting_from(weights.copy())
    learner.train(program, Method(batch=items), steady(1), 0, 0, items)
    expected = gradients(*tables(weights), patterns)
    for before, after, gradient in zip(tables(weights), tables(learner.weights), expected, strict=True):
        np.testing.assert_allclose(before - after, gradient, atol=1e-5)


def test_adam_is_adamw_on_centred_inputs():
    program, weights, patterns = two_layers(10, 7, 5)
    learner, ours = Learner.starting_from(weights.copy()), tables(weights)
    learner.train(program, Method(True, 5, 0.1), steady(0.02, 0.9, epochs=6), 0, 0, 30)
    centres = [np.repeat([0, 0.5], 5), np.full(7, 0.5)]
    means, squares = [0, 0], [0, 0]
    for step in range(1, 7):
        for at, gradient in enumerate(gradients(*ours, patterns)):
            gradient[:, :-1] -= np.outer(gradient[:, -1], centres[at])
            means[at], squares[at] = 0.9 * means[at] + 0.1 * gradient, 0.99 * squares[at] + 0.01 * gradient**2
            change = -0.02 * means[at] / (1 - 0.9**step) / (np.sqrt(squares[at] / (1 - 0.99**step)) + 1e-8)
            change[:, :-1] -= 0.02 * 0.1 * ours[at][:, :-1]
            change[:, -1] -= change[:, :-1] @ centres[at]
            ours[at] = ours[at] + change
    for kernel, expected in zip(tables(learner.weights), ours, strict=True):
        np.testing.assert_allclose(kernel, expected, atol=1e-4)


def test_the_logistic_is_accurate_in_its_tails():
    layout, tape, values = Layout(), Tape(), np.linspace(-29, 29, 101)
    layer = layout.add("any", 1, len(values))
    weights = Weights(layout)
    weights.set_bias(layer, values)
    output = tape.apply(layer, tape.given(1))
    frame = trace(Constants(), (tape, []), weights, np.zeros(1, np.float32))
    np.testing.assert_allclose(output.of(frame), reference.logistic(values), rtol=5e-6)


@pytest.mark.parametrize("batch", [1, 16])
def test_each_epoch_presents_every_item_once_in_a_new_order(batch):
    program = raamsim.load("translation-memorise").network.training(0)
    first, second = (shuffled(program, 1, epoch).tolist() for epoch in (0, 1))
    assert sorted(first) == sorted(second) == list(range(216))
    assert first != second


def test_jitter_is_in_proportion_to_the_net_input():
    snapshot = raamsim.load("categories", jitter=0.01).snapshot
    tape, _ = item = snapshot.network.training(0).items[0]
    frame = snapshot.preview(item)[0].frame
    *_, last, answering = (event for event in tape.events if hasattr(event, "net"))
    shares = (answering.source.of(frame) - last.output.of(frame)) / last.net.of(frame)
    assert 0.007 < np.abs(shares).max() <= 0.0101


def test_a_lesioned_unit_stays_silent_through_training():
    run = raamsim.load("stack")
    run.snapshot = with_lesions(run.snapshot, run.network.space("bits"), [1])
    run.train(20)
    assert (run.encode("1 0") == 0).tolist() == [False, True, False]


@pytest.mark.parametrize("count", [1, 5, 16, 41])
def test_a_one_hot_table_gives_the_identity_without_holding_it(count):
    constants, tape = Constants(), Tape()
    constants.add([7, 7, 7])
    tape.result = tape.fetch(constants.add_one_hot(count), 0)
    constants.add([9])
    rows = Program(constants, [(tape, [row]) for row in range(count)]).evaluate(Weights(Layout()), count)
    assert np.array_equal(rows, np.eye(count)) and len(constants.flat) < 2 * count + 30
