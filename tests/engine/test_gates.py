import numpy as np
import pytest
import reference
from helpers import tables

from raamsim.engine.layers import Layout, Weights
from raamsim.engine.learner import Learner, Method, Schedule
from raamsim.engine.program import Program, trace
from raamsim.engine.tape import Constants, Tape

ONE_PLAIN_STEP = Schedule(0, np.ones(1), np.zeros(1))


def gated_cycles(width, items):
    """Two cycles that use every squash, and products of parts."""
    random, layout, constants = np.random.default_rng(1), Layout(), Constants()
    plain = layout.add("plain", 3, width)
    gates, candidate = layout.add("gates", width, 2 * width), layout.add("candidate", width, width)
    weights, tape = Weights(layout), Tape(layout.layers)
    for layer in layout.layers:
        weights.set_matrix(layer, random.normal(0, layer.inputs**-0.5, (layer.outputs, layer.inputs)))
    state = tape.apply(plain, tape.fetch(constants.add(random.random((items, 3))), 0), squash="none")
    for _ in range(2):
        reset, update = tape.split(tape.apply(gates, state), [width, width])
        state = tape.product(update, tape.apply(candidate, tape.product(reset, state), squash="tanh"))
    tape.compare(state, tape.fetch(constants.add(random.random(width))))
    tape.learn()
    tape.result = state
    return Program(constants, [(tape, [at]) for at in range(items)]), weights


def total_loss(program, weights, layer_tables):
    constants = program.constants
    return sum(
        reference.loss(tape.ops[:-1], slots, constants.flat, layer_tables, np.zeros(tape.size), False)
        for tape, slots in program.items
    )


def assert_follows_the_gradient(program, weights):
    learner = Learner.starting_from(weights.copy())
    learner.train(program, Method(batch=len(program)), ONE_PLAIN_STEP, 0, 0, len(program))
    random, before = np.random.default_rng(2), tables(weights)
    for at, after in enumerate(tables(learner.weights)):
        nudge = 1e-6 * random.normal(size=after.shape)
        up, down = ([*before[:at], before[at] + sign * nudge, *before[at + 1 :]] for sign in (1, -1))
        slope = (total_loss(program, weights, up) - total_loss(program, weights, down)) / 2
        assert ((before[at] - after) * nudge).sum() == pytest.approx(slope, rel=2e-3)


@pytest.mark.parametrize(("width", "items"), [(1, 1), (5, 2), (16, 4), (21, 7), (67, 13)])
def test_gates_of_any_width_follow_the_gradient(width, items):
    assert_follows_the_gradient(*gated_cycles(width, items))


def test_tanh_is_accurate_and_a_lesioned_unit_neither_speaks_nor_learns():
    layout, constants, values = Layout(), Constants(), np.linspace(-40, 40, 401)
    layer = layout.add("any", 1, len(values))
    weights, tape, alive = Weights(layout), Tape([layer]), np.arange(len(values)) != 203
    weights.set_bias(layer, values)
    weights.set_alive(layer, alive.astype(float))
    output = tape.apply(layer, tape.fetch(constants.add([1.0])), squash="tanh")
    tape.compare(output, tape.fetch(constants.add(np.full(len(values), -0.5))))
    tape.learn()
    np.testing.assert_allclose(output.of(trace(constants, (tape, []), weights)), np.tanh(values) * alive, atol=1e-6)
    Learner.starting_from(weights).train(Program(constants, [(tape, [])]), Method(), ONE_PLAIN_STEP, 0, 0, 1)
    assert (np.abs(weights.matrix(layer)[202:205, 0]) > 0.1).tolist() == [True, False, True]


@pytest.mark.parametrize(("clip", "growth"), [(0, 100), (200, 100), (2, 2)])
def test_a_sudden_gradient_is_cut_to_a_multiple_of_the_recent_ones(clip, growth):
    layout, constants = Layout(), Constants()
    layer = layout.add("any", 1, 19, centred_from=1)
    tape, targets = Tape([layer]), constants.add(np.outer([1, 100], np.arange(1, 20)))
    tape.compare(tape.apply(layer, tape.fetch(constants.add([3.0])), squash="none"), tape.fetch(targets, 0))
    tape.learn()
    learner, gradients = Learner.starting_from(Weights(layout)), []
    # With no rate the weights stay, and with no momentum the velocity is the last gradient.
    for row in (0, 0, 1):
        program = Program(constants, [(tape, [row])])
        learner.train(program, Method(adam=True, clip=clip), Schedule(0, np.zeros(1), np.zeros(1)), 0, 0, 1)
        gradients.append(learner.velocity.matrix(layer)[:, 0])
    np.testing.assert_allclose(gradients, np.outer([1, 1, growth], -3 * np.arange(1, 20)), rtol=1e-4)
