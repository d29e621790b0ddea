"""The compiled kernel: plays tapes forward and backward, and changes the weights.

It reads from the top down: training, then a tape, then a layer, then the optimisers. It checks nothing:
`Tape`, `Program` and `Learner` have done so. Vectors are passed as addresses (see `lanes.py`).

There is no gradient matrix. Playing a layer backward logs where its input and its error
lie, and `_learn_many` sums their products in registers as it changes each weight.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from raamsim.engine import lanes, tape
from raamsim.engine.arguments import Method, Optimiser, Packed, Schedule
from raamsim.engine.caching import with_disk_cache
from raamsim.engine.lanes import Lanes, add_to, address, fma, fma4, helper, keep_first, load, load4, splat, store
from raamsim.engine.layers import LANES, ROW_TILE, Floats, Ints, Records

# So few items go forward at once that they are still in the cache when they go backward.
ITEMS_AT_ONCE = 8
_SMALLEST_GROUPED_BATCH = 12
# Added to each gradient, so that a momentum that decays never turns denormal, and slow.
_TINY = 1e-18
_ADAM_BETA2, _ADAM_EPSILON = 0.99, 1e-8
# A panel ends with its row of biases, and then its row of living units.
_BIAS_FROM_END, _ALIVE_FROM_END = 2 * LANES, LANES
# Steps for `load4` and its like.
_SAME, _NEXT_FLOATS, _NEXT_ROWS = (0, 0, 0), (1, 2, 3), (LANES, 2 * LANES, 3 * LANES)
# Noise is a window, placed at random, on these numbers.
_NOISE_PLACES = 8192
_NOISE = np.random.default_rng(0).uniform(-1, 1, _NOISE_PLACES + LANES).astype(np.float32)


class _Frames(NamedTuple):
    """The frames of the items that are played together."""

    start: int
    rows: int
    stride: int
    shadow: int  # The gradient of the value at address `a` lies at `a + shadow`.


class _Panels(NamedTuple):
    """A layer's weights, laid out as `Layer` describes."""

    start: int
    inputs: int
    panels: int
    pitch: int  # Floats in a panel.


class _Rule(NamedTuple):
    """One update's numbers. A weight's moments lie `to_velocity` and `to_variance` floats on from it."""

    to_velocity: int
    to_variance: int
    rate: Lanes  # Negative, as is the decay: a step goes against the gradient.
    momentum: Lanes
    decay: Lanes
    epsilon: Lanes
    clip: float  # The largest gradient, as a multiple of the root of the stored variance. 0 is no limit.


def _entry(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and that runs without Python's lock."""
    return with_disk_cache(njit(nogil=True, error_model="numpy")(function))


# --- Training and evaluating -----------------------------------------------------------------


@_entry
def train(
    program: Packed, optimiser: Optimiser, method: Method, schedule: Schedule,
    seed: int, cursor: int, wanted: int, memory: Floats, errors: Any,
) -> tuple[int, int]:  # fmt: skip
    """See `Learner.train`. `memory` holds a batch's frames, then their gradients. Returns (items, steps) played."""
    count = len(program.items)
    done = steps = 0
    for epoch in range(len(schedule.rates)):
        order = shuffle(program.items, method.batch, seed, schedule.first_epoch + epoch)
        noise_key = _hash(seed + 1, schedule.first_epoch + epoch)
        while cursor < count:
            if done >= wanted:
                return done, steps
            batch_end = min(cursor + method.batch, count)
            start = address(memory)
            while cursor < batch_end:
                end = _end_of_alike(program.items, order, cursor, batch_end)
                shared = program.tapes[program.items[order[cursor]].tape]
                frames = _Frames(start, end - cursor, shared.frame_size, len(memory) // 2)
                for j in range(0, frames.rows * frames.stride, LANES):
                    store(start + frames.shadow + j, splat(0.0))
                at = shared.first_op
                while at < shared.end_op:
                    learn_at, error = _forward(program, at, shared.end_op, order[cursor:end], frames, noise_key)
                    errors[epoch] += error
                    _backward(program, at, learn_at, frames, optimiser)
                    if end == batch_end:
                        _learn_all(program, optimiser, method, schedule.rates[epoch], schedule.momenta[epoch])
                    at = learn_at + 1
                start += frames.rows * frames.stride
                done += frames.rows
                steps += frames.rows * shared.steps
                cursor = end
        cursor = 0
    return done, steps


@_entry
def evaluate(program: Packed, order: Ints, given: Floats, results: Floats, memory: Floats) -> None:
    """Play the items in `order` forward, each on its row of `given`, into its row of `results`."""
    first: Any = np.int64(0)  # With a plain 0, numba would compile each helper a second time.
    while first < len(order):
        end = _end_of_alike(program.items, order, first, len(order))
        shared = program.tapes[program.items[order[first]].tape]
        frames = _Frames(address(memory), end - first, shared.frame_size, 0)
        result = shared.result
        for row in range(frames.rows):
            for j in range(given.shape[1]):
                memory[row * frames.stride + j] = given[first + row, j]
        _forward(program, shared.first_op, shared.end_op, order[first:end], frames, np.int64(0))
        for row in range(frames.rows):
            for j in range(results.shape[1]):
                results[first + row, j] = memory[row * frames.stride + result + j]
        first = end


@_entry
def shuffle(items: Records, batch: int, seed: int, epoch: int) -> Ints:
    """An epoch's order. In large batches, items of one tape come in groups of four, which run faster."""
    count = len(items)
    key = _hash(seed, epoch)
    order = np.zeros(count, np.int64)
    _permute(order, key)
    if batch < _SMALLEST_GROUPED_BATCH:
        return order
    members = np.zeros(4 * count, np.int64)  # Four places for each group.
    sizes = np.zeros(count, np.int64)
    latest_group = np.full(count, -1, np.int64)  # Of each tape.
    groups = 0
    for item in order:
        group = latest_group[items[item].tape]
        if group < 0 or sizes[group] == 4:
            group = groups
            latest_group[items[item].tape] = group
            groups += 1
        members[4 * group + sizes[group]] = item
        sizes[group] += 1
    turns = np.zeros(groups, np.int64)
    _permute(turns, key + 1)
    at = 0
    for group in turns:
        for k in range(sizes[group]):
            order[at] = members[4 * group + k]
            at += 1
    return order


@helper
def _permute(order: Ints, key: int) -> None:
    """Fill `order` with 0, 1, 2... in a random order."""
    for i in range(len(order)):
        j = _hash(key, i) % (i + 1)
        order[i] = order[j]
        order[j] = i


@helper
def _hash(key: int, count: int) -> Any:
    """SplitMix64: a random non-negative number that depends on nothing but its arguments."""
    z = np.uint64(key) + np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1))


@helper
def _end_of_alike(items: Records, order: Ints, first: int, last: int) -> int:
    """The end of the run of items, from `first`, that share a tape and are played together."""
    last = min(last, first + ITEMS_AT_ONCE)
    end = first + 1
    while end < last and items[order[end]].tape == items[order[first]].tape:
        end += 1
    return end


# --- A tape, forward and backward ------------------------------------------------------------
# In an item's frame, an operation reads at the addresses x and y, and writes at z.


@helper
def _forward(program: Packed, first: int, last: int, items: Ints, frames: _Frames, noise_key: int) -> Any:
    """Play up to the next LEARN, or to `last`. Returns where it stopped, and the squared error."""
    squares = splat(0.0)
    for at in range(first, last):
        op = program.ops[at]
        code, width = op.code, np.int64(op.width)
        if code == tape.LEARN:
            return at, lanes.total(squares)
        if code == tape.APPLY:
            layer = _panels(program.layers[op.layer], program.weights, width)
            if frames.rows == 1:
                _apply_one(layer, frames.start + op.a, frames.start + op.out)
            else:
                _apply_many(layer, frames.start + op.a, frames.start + op.out, frames.rows, frames.stride)
            continue
        a, b, out = op.a, op.b, op.out
        s, t = splat(op.s), splat(op.t)
        for row in range(frames.rows):
            frame = frames.start + row * frames.stride
            x, y, z = frame + a, frame + b, frame + out
            if code == tape.FETCH:
                x = address(program.constants) + a
                if b != tape.NO_SLOT:
                    x += program.slots[program.items[items[row]].first_slot + b] * width
            if code in (tape.FETCH, tape.COPY):
                for j in range(0, width, LANES):
                    store(z + j, keep_first(load(x + j), width - j))
            elif code == tape.LOGISTIC:
                layer = _panels(program.layers[op.layer], program.weights, width)
                alive = layer.start + layer.pitch - _ALIVE_FROM_END
                for j in range(0, width, LANES):
                    store(z + j, load(alive) / (splat(1.0) + lanes.exp(splat(0.0) - load(x + j))))
                    alive += layer.pitch
            elif code == tape.TANH:
                layer = _panels(program.layers[op.layer], program.weights, width)
                alive = layer.start + layer.pitch - _ALIVE_FROM_END
                for j in range(0, width, LANES):
                    power = lanes.exp(splat(2.0) * load(x + j))
                    store(z + j, load(alive) * (power - splat(1.0)) / (power + splat(1.0)))
                    alive += layer.pitch
            elif code == tape.PRODUCT:
                for j in range(0, width, LANES):
                    store(z + j, keep_first(load(x + j) * load(y + j), width - j))
            elif code == tape.COMPARE:
                for j in range(0, width, LANES):
                    error = keep_first(load(x + j) - load(y + j), width - j)
                    squares = fma(error, error, squares)
            elif code == tape.MIX:
                for j in range(0, width, LANES):
                    store(z + j, keep_first(fma(s, load(x + j), t * load(y + j)), width - j))
            elif code == tape.NOISE:
                for j in range(0, width, LANES):
                    window = _hash(_hash(noise_key, items[row]), out + j) % _NOISE_PLACES
                    noisy = fma(s * load(y + j), load(address(_NOISE) + window), load(x + j))
                    store(z + j, keep_first(noisy, width - j))
            elif code == tape.SOFTMAX:
                _softmax(x, z, width)
    return last, lanes.total(squares)


@helper
def _backward(program: Packed, first: int, last: int, frames: _Frames, optimiser: Optimiser) -> None:
    """Back-propagate from `last` to `first`. A softmax is only ever blamed at its net input."""
    shadow = frames.shadow
    for at in range(last - 1, first - 1, -1):
        op = program.ops[at]
        code, width, flows = op.code, op.width, op.flows
        if not flows or code == tape.SOFTMAX:
            continue
        if code == tape.APPLY and flows & tape.TO_A:
            placed = program.layers[op.layer]
            layer = _panels(placed, program.weights, placed.inputs)
            gradients = frames.start + shadow
            _apply_backward(layer, op.b, gradients + op.a, gradients + op.out, frames.rows, frames.stride)
        a, b, out = op.a, op.b, op.out
        s, t = splat(op.s), splat(op.t)
        for row in range(frames.rows):
            frame = frames.start + row * frames.stride
            x, y, z = frame + a, frame + b, frame + out
            if code == tape.APPLY:
                if flows & tape.TO_WEIGHTS:
                    use = optimiser.uses[op.layer, optimiser.use_counts[op.layer]]
                    use.source = x
                    use.delta = z + shadow
                    optimiser.use_counts[op.layer] += 1
            elif code == tape.LOGISTIC:
                for j in range(0, width, LANES):
                    slope = load(z + j) * (splat(1.0) - load(z + j))
                    add_to(x + j + shadow, load(z + j + shadow) * slope, width - j)
            elif code == tape.TANH:
                layer = _panels(program.layers[op.layer], program.weights, np.int64(width))
                alive = layer.start + layer.pitch - _ALIVE_FROM_END
                for j in range(0, width, LANES):
                    slope = load(alive) - load(z + j) * load(z + j)
                    add_to(x + j + shadow, load(z + j + shadow) * slope, width - j)
                    alive += layer.pitch
            elif code == tape.PRODUCT:
                for j in range(0, width, LANES):
                    blame = load(z + j + shadow)
                    if flows & tape.TO_A:
                        add_to(x + j + shadow, blame * load(y + j), width - j)
                    if flows & tape.TO_B:
                        add_to(y + j + shadow, blame * load(x + j), width - j)
            elif code == tape.PENALISE:
                for j in range(0, width, LANES):
                    add_to(x + j + shadow, s * load(x + j), width - j)
            elif code == tape.COMPARE:
                for j in range(0, width, LANES):
                    error = s * lanes.beyond(load(x + j) - load(y + j), t)
                    if flows & tape.TO_A:
                        add_to(z + j + shadow, error, width - j)
                    if flows & tape.TO_B:
                        add_to(y + j + shadow, splat(0.0) - error, width - j)
            else:  # COPY, NOISE and MIX pass the blame on.
                for j in range(0, width, LANES):
                    blame = load(z + j + shadow)
                    if flows & tape.TO_A:
                        add_to(x + j + shadow, s * blame if code == tape.MIX else blame, width - j)
                    if flows & tape.TO_B:
                        add_to(y + j + shadow, t * blame, width - j)


@helper
def _softmax(x: int, out: int, width: int) -> None:
    largest, sums = lanes.splat_at(x), splat(0.0)
    for j in range(1, width):
        largest = lanes.greater(largest, lanes.splat_at(x + j))
    for j in range(0, width, LANES):
        power = keep_first(lanes.exp(load(x + j) - largest), width - j)
        store(out + j, power)
        sums = sums + power
    divisor = splat(lanes.total(sums))
    for j in range(0, width, LANES):
        store(out + j, load(out + j) / divisor)


# --- A layer, forward and backward -----------------------------------------------------------


@helper
def _panels(layer: Any, weights: Floats, inputs: int) -> _Panels:
    """`layer` is a row of `Layout.table`. Only its first `inputs` inputs will be read."""
    return _Panels(address(weights) + layer.start, inputs, layer.panels, layer.panel_rows * LANES)


@helper
def _apply_one(layer: _Panels, x: int, out: int) -> None:
    """out = W x + bias. Several sums run at once, so that none waits for its last addition."""
    weights, inputs, panels, pitch = layer
    bias = pitch - _BIAS_FROM_END
    zero = splat(0.0)
    for panel in range(0, panels, 4):
        w = weights + panel * pitch
        across = lanes.next_three(panels - panel, pitch)
        even, odd = load4(w + bias, across), (zero, zero, zero, zero)
        if panel == panels - 1:  # A lone panel takes four inputs at once instead.
            for i in range(0, inputs, 4):
                odd = lanes.fma_each(lanes.splat_at4(x + i, _NEXT_FLOATS), load4(w + i * LANES, _NEXT_ROWS), odd)
            store(out + panel * LANES, even[0] + (odd[0] + odd[1]) + (odd[2] + odd[3]))
            return
        for i in range(0, inputs, 2):
            even = fma4(lanes.splat_at(x + i), load4(w + i * LANES, across), even)
            odd = fma4(lanes.splat_at(x + i + 1), load4(w + (i + 1) * LANES, across), odd)
        lanes.store4(out + panel * LANES, lanes.next_three(panels - panel, LANES), fma4(splat(1.0), even, odd))


@helper
def _apply_many(layer: _Panels, x: int, out: int, rows: int, stride: int) -> None:
    """As `_apply_one`, in `rows` frames that lie `stride` apart: four frames by three panels at once."""
    weights, inputs, panels, pitch = layer
    bias = pitch - _BIAS_FROM_END
    for panel in range(0, panels, 3):
        second, third, _ = lanes.next_three(panels - panel, 1)
        u = weights + panel * pitch
        v, w = u + second * pitch, u + third * pitch
        for row in range(0, rows, 4):
            at = x + row * stride
            down = lanes.next_three(rows - row, stride)
            p, q, r = load4(u + bias, _SAME), load4(v + bias, _SAME), load4(w + bias, _SAME)
            for i in range(inputs):
                xs = lanes.splat_at4(at + i, down)
                p = fma4(load(u + i * LANES), xs, p)
                if second:
                    q = fma4(load(v + i * LANES), xs, q)
                    r = fma4(load(w + i * LANES), xs, r)
            at = out + row * stride + panel * LANES
            lanes.store4(at + third * LANES, down, r)
            lanes.store4(at + second * LANES, down, q)
            lanes.store4(at, down, p)


@helper
def _apply_backward(layer: _Panels, first: int, blame: int, delta: int, rows: int, stride: int) -> None:
    """blame += Wᵀ delta, for the inputs from `first` on: four frames at once, then those that are left."""
    weights, inputs, panels, pitch = layer
    zero = splat(0.0)
    nothing = zero, zero, zero, zero
    grouped = rows - rows % 4
    for i in range(first - first % 4, inputs, 4):
        w = weights + i * LANES
        for frame in range(0, grouped * stride, 4 * stride):
            p = q = r = s = nothing
            for panel in range(panels):
                ws = load4(w + panel * pitch, _NEXT_ROWS)
                d = delta + frame + panel * LANES
                p, q = fma4(load(d), ws, p), fma4(load(d + stride), ws, q)
                r, s = fma4(load(d + 2 * stride), ws, r), fma4(load(d + 3 * stride), ws, s)
            lanes.add_totals(blame + frame + i, p)
            lanes.add_totals(blame + frame + stride + i, q)
            lanes.add_totals(blame + frame + 2 * stride + i, r)
            lanes.add_totals(blame + frame + 3 * stride + i, s)
        for row in range(grouped, rows):
            p = nothing
            for panel in range(panels):
                ws = load4(w + panel * pitch, _NEXT_ROWS)
                p = fma4(load(delta + row * stride + panel * LANES), ws, p)
            lanes.add_totals(blame + row * stride + i, p)


# --- The optimisers --------------------------------------------------------------------------


@helper
def _learn_all(program: Packed, optimiser: Optimiser, method: Method, rate: float, momentum: float) -> None:
    """Update each layer that was used since its last update."""
    for index in range(len(program.layers)):
        uses = optimiser.uses[index, : optimiser.use_counts[index]]
        if len(uses) == 0:
            continue
        optimiser.use_counts[index] = 0
        optimiser.updates[index] += 1
        step_size = rate
        correction, clip = 1.0, 0.0
        if method.adam:  # Make up for moments that started at zero.
            updates = float(optimiser.updates[index])
            correction = np.sqrt(1 - _ADAM_BETA2**updates)
            step_size = rate * correction / (1 - momentum**updates)
            if updates > 1:
                clip = method.clip / np.sqrt(1 - _ADAM_BETA2 ** (updates - 1))
        rule = _Rule(
            to_velocity=address(optimiser.velocity) - address(program.weights),
            to_variance=address(optimiser.variance) - address(program.weights),
            rate=splat(-step_size),
            momentum=splat(momentum),
            decay=splat(-rate * method.decay),
            epsilon=splat(_ADAM_EPSILON * correction),
            clip=clip,
        )
        placed = program.layers[index]
        layer = _panels(placed, program.weights, placed.inputs)
        if len(uses) == 1 and not method.adam:
            _learn_one(layer, uses[0].source, uses[0].delta, rule)
        else:
            _learn_many(layer, placed.centred_from, uses, address(optimiser.scratch), method.adam, rule)


@helper
def _learn_one(layer: _Panels, x: int, delta: int, rule: _Rule) -> None:
    """Online learning: one use of the layer, and a momentum step."""
    weights, inputs, panels, pitch = layer
    for panel in range(panels):
        w = weights + panel * pitch
        error = load(delta + panel * LANES)
        for i in range(inputs):
            _momentum_step(w + i * LANES, fma(lanes.splat_at(x + i), error, splat(_TINY)), rule)
        _momentum_step(w + pitch - _BIAS_FROM_END, error + splat(_TINY), rule)


@helper
def _learn_many(layer: _Panels, centred_from: int, uses: Records, packed: int, adam: bool, rule: _Rule) -> None:
    """Step by the sum over all uses. They lie far apart, so they are first packed in reading order."""
    weights, inputs, panels, pitch = layer
    count = len(uses)
    tiny = splat(_TINY)
    deltas, xs = packed, packed + panels * count * LANES
    for use in range(count):
        for panel in range(panels):
            store(deltas + (panel * count + use) * LANES, load(uses[use].delta + panel * LANES))
        for i in range(0, inputs, LANES):
            store(xs + i * count + use * LANES, load(uses[use].source + i))
    if rule.clip:
        _clip(layer, deltas, count, rule)
    for panel in range(panels):
        w = weights + panel * pitch
        errors = deltas + panel * count * LANES
        bias = w + pitch - _BIAS_FROM_END
        bias_gradient = tiny
        shift = splat(0.0)
        for use in range(count):
            bias_gradient = bias_gradient + load(errors + use * LANES)
        for top in range(0, inputs, ROW_TILE):
            x = xs + (top - top % LANES) * count + top % LANES
            upper = lower = (tiny, tiny, tiny, tiny)
            for at in range(0, count * LANES, LANES):
                error = load(errors + at)
                upper = fma4(error, lanes.splat_at4(x + at, _NEXT_FLOATS), upper)
                lower = fma4(error, lanes.splat_at4(x + at + 4, _NEXT_FLOATS), lower)
            gradients = upper + lower  # Joins the two tuples: a gradient for each row of the tile.
            for k in range(min(ROW_TILE, inputs - top)):
                at = w + (top + k) * LANES
                if not adam:
                    _momentum_step(at, gradients[k], rule)
                    continue
                # Step as if the input were centred, and move the bias to make up for it.
                centre = splat(0.5) if top + k >= centred_from else splat(0.0)
                change = _adam_change(at, gradients[k] - centre * bias_gradient, rule)
                change = fma(rule.decay, load(at), change)
                store(at, load(at) + change)
                shift = fma(centre, change, shift)
        if adam:
            store(bias, load(bias) + _adam_change(bias, bias_gradient, rule) - shift)
        else:
            _momentum_step(bias, bias_gradient, rule)


@helper
def _clip(layer: _Panels, deltas: int, count: int, rule: _Rule) -> None:
    """Scale down the packed errors. The biases' gradient stands for the layer's, which is never held whole."""
    squares = recent = splat(0.0)
    for panel in range(layer.panels):
        gradient = splat(0.0)
        for use in range(count):
            gradient = gradient + load(deltas + (panel * count + use) * LANES)
        squares = fma(gradient, gradient, squares)
        recent = recent + load(layer.start + (panel + 1) * layer.pitch - _BIAS_FROM_END + rule.to_variance)
    size, largest = np.sqrt(lanes.total(squares)), rule.clip * np.sqrt(lanes.total(recent))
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
