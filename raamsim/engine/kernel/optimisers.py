"""Changing the weights, by momentum or by AdamW.

There is no gradient matrix. `log_uses` notes where each input to a layer and its error lie, and
`learn_panels` sums their products in registers as it changes each weight.
"""

from typing import Any, NamedTuple

import numpy as np

from raamsim.engine import tape
from raamsim.engine.kernel import lanes
from raamsim.engine.kernel.lanes import NEXT_FLOATS, Lanes, fma, fma4, helper, load, splat, store
from raamsim.engine.kernel.products import BIAS_FROM_END, panels_of
from raamsim.engine.kernel.tables import USE_SIZE, Group, Job, ints, layer_at, op_at, update_at, use_at
from raamsim.engine.layers import CENTRE, LANES, ROW_TILE

# Added to each gradient, so that a momentum that decays never turns denormal, and slow.
_TINY = 1e-18
_ADAM_BETA2, _ADAM_EPSILON = 0.99, 1e-8
PANELS_AT_ONCE = 2 if LANES == 16 else 1  # With 16 lanes there are twice as many registers, too.


class _Rule(NamedTuple):
    """One update's numbers. A weight's moments lie `to_velocity` and `to_variance` floats on from it."""

    to_velocity: int
    to_variance: int
    rate: Lanes  # Negative, as is the decay: a step goes against the gradient.
    momentum: Lanes
    decay: Lanes
    epsilon: Lanes


@helper
def log_uses(job: Job, group: Group) -> None:
    """For the stretch of its tape that a group has just played."""
    for at in range(group.learn_op - 1, group.first_op - 1, -1):
        op = op_at(job.ops, at)
        if op.flows & tape.TO_WEIGHTS:
            update, uses = update_at(job.updates, op.layer), job.uses + op.layer * job.most_uses * USE_SIZE
            for row in range(group.rows):
                frame = group.start + row * group.stride
                use = use_at(uses, update.uses)
                if job.is_large and op.at_rest:  # It goes among the first, and the use that was there goes last.
                    last, use = use, use_at(uses, update.resting)
                    last.source, last.net = use.source, use.net
                    update.resting += 1
                use.source, use.net = frame + op.a, frame + op.out + job.shadow
                update.uses += 1


@helper
def learn_alone(job: Job) -> None:
    """Update each layer that was used since its last update."""
    for layer in range(job.layer_count):
        update = update_at(job.updates, layer)
        if update.uses == 0:
            continue
        _plan(job, layer, job.scratch)
        if update.uses == 1 and not job.adam:
            _learn_one(job, layer)
        else:
            pack_inputs(job, layer)
            pack_errors(job, layer)
            learn_panels(job, layer, 0, layer_at(job.layers, layer).panels)
        update.uses = 0


@helper
def plan_all(job: Job) -> None:
    """So that threads can pack and update every layer at once."""
    packed = job.scratch
    for layer in range(job.layer_count):
        uses, shape = update_at(job.updates, layer).uses, layer_at(job.layers, layer)
        if uses:
            _plan(job, layer, packed)
            packed += uses * (shape.panels + (shape.inputs + LANES - 1) // LANES) * LANES


@helper
def forget_uses(job: Job) -> None:
    for layer in range(job.layer_count):
        update = update_at(job.updates, layer)
        update.uses = update.resting = 0


@helper
def _plan(job: Job, layer: int, packed: int) -> None:
    update, counts = update_at(job.updates, layer), ints(job.update_counts)
    counts[layer] += 1
    update.packed, update.step_size = packed, job.rate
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
    while exponent and base > _TINY:
        if exponent % 2:
            result *= base
        base, exponent = base * base, exponent // 2
    return 0.0 if exponent else result


@helper
def _rule(job: Job, layer: int) -> _Rule:
    update = update_at(job.updates, layer)
    return _Rule(
        to_velocity=job.velocity - job.weights,
        to_variance=job.variance - job.weights,
        rate=splat(-update.step_size),
        momentum=splat(job.momentum),
        decay=splat(-job.rate * job.decay),
        epsilon=splat(update.epsilon),
    )


@helper
def _learn_one(job: Job, layer: int) -> None:
    """Online learning: one use of the layer, and a momentum step."""
    weights, inputs, panels, pitch = panels_of(job, layer)
    use, rule = use_at(job.uses, layer * job.most_uses), _rule(job, layer)
    x, delta = use.source, use.net
    for panel in range(panels):
        w = weights + panel * pitch
        error = load(delta + panel * LANES)
        for i in range(inputs):
            _momentum_step(w + i * LANES, fma(lanes.splat_at(x + i), error, splat(_TINY)), rule)
        _momentum_step(w + pitch - BIAS_FROM_END, error + splat(_TINY), rule)


# A layer's uses lie far apart, so they are first packed in reading order: all the errors, then all the inputs.


@helper
def pack_errors(job: Job, layer: int) -> None:
    update, panels = update_at(job.updates, layer), layer_at(job.layers, layer).panels
    uses, count, packed = job.uses + layer * job.most_uses * USE_SIZE, update.uses, update.packed
    for panel in range(panels):
        for use in range(count):
            store(packed + (panel * count + use) * LANES, load(use_at(uses, use).net + panel * LANES))
    if count and update.clip:
        _clip(job, layer)


@helper
def pack_inputs(job: Job, layer: int) -> None:
    update, shape = update_at(job.updates, layer), layer_at(job.layers, layer)
    uses, count = job.uses + layer * job.most_uses * USE_SIZE, update.uses
    packed = update.packed + shape.panels * count * LANES
    for i in range(0, shape.inputs, LANES):
        for use in range(count):
            store(packed + i * count + use * LANES, load(use_at(uses, use).source + i))


@helper
def learn_panels(job: Job, number: int, first: int, end: int) -> None:
    """Step some of a layer's panels by the sum over all its packed uses: two at once, if the registers allow."""
    update, layer = update_at(job.updates, number), panels_of(job, number)
    if update.uses == 0:
        return
    rule, span = _rule(job, number), update.uses * LANES
    xs = update.packed + layer.panels * span
    resting_span, centred_from = update.resting * LANES, layer_at(job.layers, number).centred_from
    for panel in range(first, end, PANELS_AT_ONCE):
        has_twin = PANELS_AT_ONCE == 2 and panel + 1 < end
        w, errors = layer.start + panel * layer.pitch, update.packed + panel * span
        bias_gradient = _sum(errors, span)
        twin_bias_gradient = _sum(errors + span, span) if has_twin else bias_gradient
        shift = twin_shift = splat(0.0)
        skipped, base, twin_base = 0, splat(_TINY), splat(_TINY)
        for top in range(0, layer.inputs, ROW_TILE):
            if skipped < resting_span and top >= centred_from:  # The uses at rest add the same to each row from here.
                skipped, base = resting_span, splat(CENTRE) * _sum(errors, resting_span)
                twin_base = splat(CENTRE) * _sum(errors + span, resting_span) if has_twin else base
            x = xs + (top - top % LANES) * update.uses + top % LANES
            upper = lower = base, base, base, base
            twin_upper = twin_lower = twin_base, twin_base, twin_base, twin_base
            if has_twin:  # Asked inside the loop, this would slow it.
                for at in range(skipped, span, LANES):
                    upper, lower = _add_use(x + at, errors + at, upper, lower)
                    twin_upper, twin_lower = _add_use(x + at, errors + span + at, twin_upper, twin_lower)
                tile = lanes.set_down(twin_upper, twin_lower)
                twin_shift = _step_tile(job, number, w + layer.pitch, top, tile, twin_bias_gradient, twin_shift, rule)
            else:
                for at in range(skipped, span, LANES):
                    upper, lower = _add_use(x + at, errors + at, upper, lower)
            shift = _step_tile(job, number, w, top, lanes.set_down(upper, lower), bias_gradient, shift, rule)
        _step_bias(job, w + layer.pitch - BIAS_FROM_END, bias_gradient, shift, rule)
        if has_twin:
            _step_bias(job, w + 2 * layer.pitch - BIAS_FROM_END, twin_bias_gradient, twin_shift, rule)


@helper
def _add_use(x: int, error: int, upper: Any, lower: Any) -> Any:
    """Add eight inputs, each times a panel's errors, to the gradients of a tile's upper and lower rows."""
    high, low = lanes.splat_at4(x, NEXT_FLOATS), lanes.splat_at4(x + 4, NEXT_FLOATS)
    return fma4(load(error), high, upper), fma4(load(error), low, lower)


@helper
def _sum(errors: int, span: int) -> Lanes:
    total = splat(_TINY)
    for at in range(errors, errors + span, LANES):
        total = total + load(at)
    return total


@helper
def _step_tile(
    job: Job, number: int, panel: int, top: int, gradients: int, bias_gradient: Lanes, shift: Lanes, rule: _Rule
) -> Lanes:
    """Change a panel's rows from `top` on. Adam steps as if an input were centred, and `shift` makes up for that."""
    layer = layer_at(job.layers, number)
    adam, centred_from = job.adam, layer.centred_from
    for row in range(top, min(top + ROW_TILE, layer.inputs)):
        at, gradient = panel + row * LANES, load(gradients + (row - top) * LANES)
        if adam:
            centre = splat(CENTRE) if row >= centred_from else splat(0.0)
            change = _adam_change(at, gradient - centre * bias_gradient, rule)
            change = fma(rule.decay, load(at), change)
            store(at, load(at) + change)
            shift = fma(centre, change, shift)
        else:
            _momentum_step(at, gradient, rule)
    return shift


@helper
def _step_bias(job: Job, at: int, gradient: Lanes, shift: Lanes, rule: _Rule) -> None:
    if job.adam:
        store(at, load(at) + _adam_change(at, gradient, rule) - shift)
    else:
        _momentum_step(at, gradient, rule)


@helper
def _clip(job: Job, number: int) -> None:
    """Scale down the packed errors. The biases' gradient stands for the layer's, which is never held whole."""
    layer, update = panels_of(job, number), update_at(job.updates, number)
    deltas, count = update.packed, update.uses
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
def _momentum_step(at: int, gradient: Lanes, rule: _Rule) -> None:
    change = fma(rule.momentum, load(at + rule.to_velocity), gradient * rule.rate)
    store(at + rule.to_velocity, change)
    store(at, load(at) + change)


@helper
def _adam_change(at: int, gradient: Lanes, rule: _Rule) -> Lanes:
    """Update the moments of the weights at an address, and return the change for those weights."""
    mean = fma(rule.momentum, load(at + rule.to_velocity) - gradient, gradient)
    square = fma(gradient, gradient, splat(_TINY))
    variance = fma(splat(_ADAM_BETA2), load(at + rule.to_variance) - square, square)
    store(at + rule.to_velocity, mean)
    store(at + rule.to_variance, variance)
    return rule.rate * mean / (lanes.sqrt(variance) + rule.epsilon)
