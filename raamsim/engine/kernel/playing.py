"""Playing a tape forward and backward.

In an item's frame, an operation reads at the addresses x and y, and writes at z. The gradient of the
value at the address `a` lies at `a + shadow`.
"""

from typing import Any

import numpy as np

from raamsim.engine import tape
from raamsim.engine.kernel import lanes, products
from raamsim.engine.kernel.lanes import add_to, address, fma, helper, keep_first, load, splat, store
from raamsim.engine.kernel.shuffling import random_number
from raamsim.engine.kernel.tables import USE_SIZE, Group, Job, Op, group_at, ints, item_at, layer_at, op_at, use_at
from raamsim.engine.layers import LANES

# Noise is a window, placed at random, on these numbers.
_NOISE_PLACES = 8192
_NOISE = np.random.default_rng(0).uniform(-1, 1, _NOISE_PLACES + LANES).astype(np.float32)
_NO_QUEUE = -1

# --- One group by itself ---------------------------------------------------------------------


@helper
def play_alone(job: Job, group: Group) -> None:
    """Forward to the next LEARN, and back again."""
    _begin(job, group)
    forward_alone(job, group)
    _turn_round(group)
    while _backward(job, group):
        op = op_at(job.ops, group.at)
        _line_up(group, op, job.waiting, job.shadow)
        products.apply_backward(products.panels_of(job, op.layer), np.int64(op.b), job.waiting, group.rows)
        group.at -= 1


@helper
def forward_alone(job: Job, group: Group) -> None:
    while _forward(job, group):
        op = op_at(job.ops, group.at)
        layer = products.panels_of(job, op.layer)
        if group.rows == 1:
            products.apply_one(layer, np.int64(op.width), group.start + op.a, group.start + op.out)
        else:
            _line_up(group, op, job.waiting, 0)
            products.apply_many(layer, np.int64(op.width), 0, job.waiting, group.rows)
        group.at += 1


# --- Several groups, of any tapes, together --------------------------------------------------
# A large layer takes longer to fetch than to use. So each group plays on until it needs a layer,
# and all that wait for the same one go through it at once.


@helper
def play_together(job: Job, first: int, end: int) -> None:
    """As `play_alone`, for the groups with these numbers."""
    for number in range(first, end):
        group = group_at(job.groups, number)
        _begin(job, group)
        group.is_waiting = _forward(job, group)
    _pass_through_layers(job, first, end, 1)
    for number in range(first, end):
        group = group_at(job.groups, number)
        _turn_round(group)
        group.is_waiting = _backward(job, group)
    _pass_through_layers(job, first, end, -1)


@helper
def _pass_through_layers(job: Job, first: int, end: int, direction: int) -> None:
    """Until no group is waiting. The direction is 1 for forward, and -1 for backward."""
    queue = _next_queue(job, first, end, _NO_QUEUE, direction)
    while queue != _NO_QUEUE:
        earlier_items = group_at(job.groups, first).first_item - group_at(job.groups, 0).first_item
        line = job.waiting + earlier_items * USE_SIZE
        weights = products.panels_of(job, queue // 2)
        rows, first_input, inputs = 0, weights.inputs, weights.inputs
        for number in range(first, end):
            group = group_at(job.groups, number)
            if _queue_of(job, group) == queue:
                op = op_at(job.ops, group.at)
                _line_up(group, op, line + rows * USE_SIZE, 0 if direction > 0 else job.shadow)
                rows, first_input = rows + group.rows, min(first_input, op.b)
                if op.at_rest:
                    inputs = layer_at(job.layers, op.layer).centred_from
        if direction > 0:
            products.apply_many(weights, inputs, weights.inputs - inputs, line, rows)
        else:
            products.apply_backward(weights, first_input, line, rows)
        for number in range(first, end):
            group = group_at(job.groups, number)
            if _queue_of(job, group) == queue:
                group.at += direction
                group.is_waiting = _forward(job, group) if direction > 0 else _backward(job, group)
        queue = _next_queue(job, first, end, queue, direction)


@helper
def _next_queue(job: Job, first: int, end: int, latest: int, direction: int) -> Any:
    """The same again while anyone is in it, so that long items catch up with short ones. Else the earliest."""
    best = _NO_QUEUE
    for number in range(first, end):
        queue = _queue_of(job, group_at(job.groups, number))
        if queue == _NO_QUEUE:
            continue
        if queue == latest:
            return queue
        if best == _NO_QUEUE or queue * direction < best * direction:
            best = queue
    return best


@helper
def _queue_of(job: Job, group: Group) -> Any:
    """A layer has two. Uses at rest keep to the first, or their rounding would depend on their company."""
    if not group.is_waiting:
        return _NO_QUEUE
    op = op_at(job.ops, group.at)
    return 2 * op.layer + (0 if op.at_rest else 1)


# --- The operations between two layers -------------------------------------------------------


@helper
def _begin(job: Job, group: Group) -> None:
    group.at, group.error = group.first_op, 0.0
    if group.is_fresh:
        group.is_fresh = False
        gradients = group.start + job.shadow
        for j in range(0, group.rows * group.stride, LANES):
            store(gradients + j, splat(0.0))


@helper
def _turn_round(group: Group) -> None:
    group.learn_op = group.at
    group.at -= 1


@helper
def _line_up(group: Group, op: Op, line: int, offset: int) -> None:
    """List, at the address `line`, where each of a group's items has a layer's input and net input."""
    for row in range(group.rows):
        frame, use = group.start + row * group.stride + offset, use_at(line, row)
        use.source, use.net = frame + op.a, frame + op.out


@helper
def _forward(job: Job, group: Group) -> bool:
    """Play on. True if it stops at an APPLY, which is left to the caller; False at a LEARN, or the end."""
    first = group.at
    for row in range(group.rows):
        group.at = _forward_item(job, group, first, row)
    return bool(group.at < group.end_op and op_at(job.ops, group.at).code == tape.APPLY)


@helper
def _backward(job: Job, group: Group) -> bool:
    """Back-propagate. True if it stops at an APPLY, as `_forward` does."""
    first = group.at
    for row in range(group.rows):
        group.at = _backward_item(job, group, first, row)
    return bool(group.at >= group.first_op)


@helper
def _forward_item(job: Job, group: Group, first: int, row: int) -> int:
    """Returns the operation at which it stopped."""
    frame, item = group.start + row * group.stride, ints(job.order)[group.first_item + row]
    at, has_compared, squares = first, False, splat(0.0)
    while at < group.end_op:
        op = op_at(job.ops, at)
        code, width, a, b, out = op.code, np.int64(op.width), op.a, op.b, op.out
        if code == tape.APPLY or code == tape.LEARN:
            break
        x, y, z = frame + a, frame + b, frame + out
        s, t = splat(op.s), splat(op.t)
        if code == tape.FETCH:
            x = job.constants + a
            if b != tape.NO_SLOT:
                x += ints(job.slots)[item_at(job.items, item).first_slot + b] * op.step
        if code == tape.FETCH or code == tape.COPY:
            for j in range(0, width, LANES):
                store(z + j, keep_first(load(x + j), width - j))
        elif code == tape.LOGISTIC:
            alive, pitch = _living_units(job, op)
            for j in range(0, width, LANES):
                store(z + j, load(alive) / (splat(1.0) + lanes.exp(splat(0.0) - load(x + j))))
                alive += pitch
        elif code == tape.TANH:
            alive, pitch = _living_units(job, op)
            for j in range(0, width, LANES):
                power = lanes.exp(splat(2.0) * load(x + j))
                store(z + j, load(alive) * (power - splat(1.0)) / (power + splat(1.0)))
                alive += pitch
        elif code == tape.PRODUCT:
            for j in range(0, width, LANES):
                store(z + j, keep_first(load(x + j) * load(y + j), width - j))
        elif code == tape.COMPARE:
            has_compared = True
            for j in range(0, width, LANES):
                error = keep_first(load(x + j) - load(y + j), width - j)
                squares = fma(error, error, squares)
        elif code == tape.MIX:
            for j in range(0, width, LANES):
                store(z + j, keep_first(fma(s, load(x + j), t * load(y + j)), width - j))
        elif code == tape.NOISE:
            for j in range(0, width, LANES):
                window = random_number(random_number(job.noise_key, item), out + j) % _NOISE_PLACES
                noisy = fma(s * load(y + j), load(address(_NOISE) + window), load(x + j))
                store(z + j, keep_first(noisy, width - j))
        elif code == tape.SOFTMAX:
            _softmax(x, z, width)
        at += 1
    if has_compared:
        group.error += lanes.total(squares)
    return at


@helper
def _backward_item(job: Job, group: Group, first: int, row: int) -> Any:
    """A softmax is only ever blamed at its net input."""
    frame, shadow = group.start + row * group.stride, job.shadow
    for at in range(first, group.first_op - 1, -1):
        op = op_at(job.ops, at)
        code, width, flows = op.code, np.int64(op.width), op.flows
        if code == tape.APPLY and flows & tape.TO_A:
            return at
        if not flows or code == tape.APPLY or code == tape.SOFTMAX:
            continue
        x, y, z = frame + op.a, frame + op.b, frame + op.out
        s, t = splat(op.s), splat(op.t)
        if code == tape.LOGISTIC:
            for j in range(0, width, LANES):
                slope = load(z + j) * (splat(1.0) - load(z + j))
                add_to(x + j + shadow, load(z + j + shadow) * slope, width - j)
        elif code == tape.TANH:
            alive, pitch = _living_units(job, op)
            for j in range(0, width, LANES):
                slope = load(alive) - load(z + j) * load(z + j)
                add_to(x + j + shadow, load(z + j + shadow) * slope, width - j)
                alive += pitch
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
    return group.first_op - 1


@helper
def _living_units(job: Job, op: Op) -> Any:
    """Where a layer's first panel says which units are alive, and how far it is to the next."""
    layer = products.panels_of(job, op.layer)
    return layer.start + layer.pitch - products.ALIVE_FROM_END, layer.pitch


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
