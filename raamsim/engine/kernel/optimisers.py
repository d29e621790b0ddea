"""Changing the weights, by momentum or by AdamW.

There is no gradient matrix. `log_uses` notes where each input to a layer and its error lie, and
`learn_panels` sums their products for a few rows at a time, and changes those rows at once.
"""

from typing import NamedTuple

import numpy as np

from raamsim.engine import tape
from raamsim.engine.arguments import PANELS_AT_ONCE
from raamsim.engine.kernel import lanes, products
from raamsim.engine.kernel.lanes import TINY, Lanes, fma, helper, load, splat, store
from raamsim.engine.kernel.online import step_with_momentum
from raamsim.engine.kernel.tables import (
    USE_SIZE,
    Job,
    Matrix,
    Player,
    ints,
    layer_at,
    op_at,
    update_at,
    use_at,
    weights_of,
)
from raamsim.engine.kernel.tiles import ADD_TO_RESULT, multiply
from raamsim.engine.layers import BIAS_FROM_END, CENTRE, LANES

_ADAM_BETA2, _ADAM_EPSILON = 0.99, 1e-8


class _UpdateRule(NamedTuple):
    """One update's numbers. A weight's moments lie `to_velocity` and `to_variance` floats on from it."""

    to_velocity: int
    to_variance: int
    rate: Lanes  # Negative, as is the decay: a step goes against the gradient.
    momentum: Lanes
    decay: Lanes
    epsilon: Lanes


@helper
def log_uses(job: Job, player: Player) -> None:
    """Note each use of a layer that learns, in the stretch of its tape that an item has just played."""
    for at in range(player.learn_op - 1, player.first_op - 1, -1):
        op = op_at(job.ops, at)
        if op.flows & tape.TO_WEIGHTS:
            update = update_at(job.updates, op.layer)
            use = use_at(job.uses, op.layer * job.most_uses + update.uses)
            use.source, use.result = player.frame + op.a, player.frame + op.out + job.shadow
            update.uses += 1


@helper
def plan(job: Job, layer: int) -> None:
    """Work out the numbers of a layer's next step."""
    update, counts = update_at(job.updates, layer), ints(job.update_counts)
    counts[layer] += 1
    update.step_size = job.rate
    if job.adam:  # Make up for moments that started at zero.
        count = counts[layer]
        correction = lanes.root(1 - _power(_ADAM_BETA2, count))
        update.step_size = job.rate * correction / (1 - _power(job.momentum, count))
        update.epsilon = _ADAM_EPSILON * correction
        update.clip = job.clip / lanes.root(1 - _power(_ADAM_BETA2, count - 1)) if count > 1 else 0.0


@helper
def _power(base: float, exponent: int) -> float:
    """By repeated squaring, which gives the same bits on every system."""
    result = 1.0
    while exponent and base > TINY:
        if exponent % 2:
            result *= base
        base, exponent = base * base, exponent // 2
    return 0.0 if exponent else result


@helper
def _rule(job: Job, layer: int) -> _UpdateRule:
    update = update_at(job.updates, layer)
    return _UpdateRule(
        to_velocity=job.velocity - job.weights,
        to_variance=job.variance - job.weights,
        rate=splat(-update.step_size),
        momentum=splat(job.momentum),
        decay=splat(-job.rate * job.decay),
        epsilon=splat(update.epsilon),
    )


# A layer's uses lie far apart, so they are first packed in reading order: all the errors, then all the inputs.


@helper
def pack_errors(job: Job, layer: int) -> None:
    update, panels = update_at(job.updates, layer), layer_at(job.layers, layer).panels
    uses, count, packed = job.uses + layer * job.most_uses * USE_SIZE, update.uses, job.scratch + update.packed
    for panel in range(panels):
        for use in range(count):
            store(packed + (panel * count + use) * LANES, load(use_at(uses, use).result + panel * LANES))
    if count and update.clip:
        _clip(job, layer)


@helper
def pack_inputs(job: Job, layer: int) -> None:
    update, shape = update_at(job.updates, layer), layer_at(job.layers, layer)
    uses, count = job.uses + layer * job.most_uses * USE_SIZE, update.uses
    packed = job.scratch + update.packed + shape.panels * count * LANES
    for i in range(0, shape.inputs, LANES):
        for use in range(count):
            store(packed + i * count + use * LANES, load(use_at(uses, use).source + i))


@helper
def learn_panels(job: Job, number: int, first: int, end: int, room: int) -> None:
    """Step some of a layer's panels by the sum over all its packed uses. `room` is this thread's own memory."""
    update, layer = update_at(job.updates, number), weights_of(job, number)
    rule, span, panels = _rule(job, number), update.uses * LANES, end - first
    errors = Matrix(job.scratch + update.packed + first * span, update.uses, panels, span)
    inputs = job.scratch + update.packed + layer.panels * span
    # There is a vector for each panel, and then for each panel of each of the rows that are worked on.
    bias_gradients, shifts, gradients = room, room + PANELS_AT_ONCE * LANES, room + 2 * PANELS_AT_ONCE * LANES
    line = gradients + LANES * PANELS_AT_ONCE * LANES
    for panel in range(panels):
        store(bias_gradients + panel * LANES, _sum(errors.start + panel * span, span))
        store(shifts + panel * LANES, splat(0.0))
    for top in range(0, layer.rows, LANES):
        rows = min(LANES, layer.rows - top)
        for row in range(rows):
            use = use_at(line, row)
            use.source, use.result = inputs + top * update.uses + row, gradients + row * PANELS_AT_ONCE * LANES
            for panel in range(panels):
                store(use.result + panel * LANES, splat(TINY))
        multiply(line, rows, LANES, errors, ADD_TO_RESULT)
        for panel in range(panels):
            at, own = layer.start + (first + panel) * layer.pitch + top * LANES, panel * LANES
            centred_from = layer_at(job.layers, number).centred_from - top
            shift = _step_rows(job, at, rows, centred_from, gradients + own, load(bias_gradients + own), rule)
            store(shifts + own, load(shifts + own) + shift)
    for panel in range(panels):
        at = layer.start + (first + panel + 1) * layer.pitch - BIAS_FROM_END
        gradient = load(bias_gradients + panel * LANES)
        if job.adam:
            store(at, load(at) + _adam_change(at, gradient, rule) - load(shifts + panel * LANES))
        else:
            step_with_momentum(at, at + rule.to_velocity, gradient * rule.rate, rule.momentum)
    if job.batch > 1:
        products.transpose(job, number, first, end)


@helper
def _sum(errors: int, span: int) -> Lanes:
    total = splat(TINY)
    for at in range(errors, errors + span, LANES):
        total = total + load(at)
    return total


@helper
def _step_rows(
    job: Job, start: int, rows: int, centred_from: int, gradients: int, bias_gradient: Lanes, rule: _UpdateRule
) -> Lanes:
    """Change some rows of a panel. Adam steps as if an input were centred, and the bias must lose what is returned."""
    adam, shift = job.adam, splat(0.0)
    for row in range(rows):
        at, gradient = start + row * LANES, load(gradients + row * PANELS_AT_ONCE * LANES)
        if adam:
            centre = splat(CENTRE) if row >= centred_from else splat(0.0)
            change = _adam_change(at, gradient - centre * bias_gradient, rule)
            change = fma(rule.decay, load(at), change)
            store(at, load(at) + change)
            shift = fma(centre, change, shift)
        else:
            step_with_momentum(at, at + rule.to_velocity, gradient * rule.rate, rule.momentum)
    return shift


@helper
def _clip(job: Job, number: int) -> None:
    """Scale down the packed errors. The biases' gradient stands for the layer's, which is never held whole."""
    layer, update = weights_of(job, number), update_at(job.updates, number)
    deltas, count = job.scratch + update.packed, update.uses
    squares = recent = splat(0.0)
    for panel in range(layer.panels):
        gradient = splat(0.0)
        for use in range(count):
            gradient = gradient + load(deltas + (panel * count + use) * LANES)
        squares = fma(gradient, gradient, squares)
        recent = recent + load(layer.start + (panel + 1) * layer.pitch - BIAS_FROM_END + job.variance - job.weights)
    size = np.float32(lanes.root(lanes.total(squares)))
    largest = update.clip * np.float32(lanes.root(lanes.total(recent)))
    if size > largest:
        for at in range(deltas, deltas + layer.panels * count * LANES, LANES):
            store(at, load(at) * splat(largest / size))


@helper
def _adam_change(at: int, gradient: Lanes, rule: _UpdateRule) -> Lanes:
    """Update the moments of the weights at an address, and return the change for those weights."""
    mean = fma(rule.momentum, load(at + rule.to_velocity) - gradient, gradient)
    square = fma(gradient, gradient, splat(TINY))
    variance = fma(splat(_ADAM_BETA2), load(at + rule.to_variance) - square, square)
    store(at + rule.to_velocity, mean)
    store(at + rule.to_variance, variance)
    return rule.rate * mean / (lanes.sqrt(variance) + rule.epsilon)
