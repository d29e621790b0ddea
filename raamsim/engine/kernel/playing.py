"""Playing a tape forward and backward.

In an item's frame, an operation reads at the addresses x and y, and writes at z. The gradient of the
value at the address `a` lies at `a + shadow`.
"""

from typing import Any

import numpy as np

from raamsim.engine import tape
from raamsim.engine.kernel import attention, lanes, products
from raamsim.engine.kernel.lanes import add_to, address, fma, helper, keep_first, load, splat, store
from raamsim.engine.kernel.shuffling import random_number
from raamsim.engine.kernel.tables import (
    USE_SIZE,
    Job,
    Op,
    Player,
    floats,
    ints,
    op_at,
    player_at,
    update_at,
    use_at,
    weights_of,
)
from raamsim.engine.layers import ALIVE_FROM_END, LANES

# Noise is a window, placed at random, on these numbers.
_NOISE_PLACES = 8192
_NOISE = np.random.default_rng(0).uniform(-1, 1, _NOISE_PLACES + LANES).astype(np.float32)
FORWARD, BACKWARD = 1, -1
_NO_LAYER = -1

# A layer takes longer to fetch than to use. So each item plays on until it needs a layer,
# and all that wait for the same one go through it at once, whatever their tapes.


@helper
def play(job: Job, first: int, end: int, direction: int) -> None:
    """Take the players with these numbers forward to their next LEARN, or from there back again."""
    for number in range(first, end):
        player = player_at(job.players, number)
        if direction == FORWARD:
            player.at, player.error = player.first_op, 0.0
        else:
            player.learn_op, player.at = player.at, player.at - 1
        _play_on(job, player, direction)
    layer, line = _next_layer(job, first, end, _NO_LAYER, direction), job.waiting + first * USE_SIZE
    while layer != _NO_LAYER:
        count = inputs = 0
        for number in range(first, end):
            player = player_at(job.players, number)
            if player.waits_for == layer:
                op, use = op_at(job.ops, player.at), use_at(line, count)
                count, inputs = count + 1, max(inputs, op.width)
                if direction == FORWARD:
                    use.source, use.result = player.frame + op.a, player.frame + op.out
                else:
                    gradients, blamed = player.frame + job.shadow, update_at(job.updates, layer).first_blamed
                    use.source, use.result = gradients + op.out, gradients + op.a + blamed
        if direction == FORWARD:
            products.forward(job, layer, inputs, line, count)
        else:
            products.backward(job, layer, line, count)
        for number in range(first, end):
            player = player_at(job.players, number)
            if player.waits_for == layer:
                player.at += direction
                _play_on(job, player, direction)
        layer = _next_layer(job, first, end, layer, direction)


@helper
def _next_layer(job: Job, first: int, end: int, latest: int, direction: int) -> Any:
    """Choose the same layer while anyone waits for it, so that long items catch up with short ones. Else the first."""
    best = _NO_LAYER
    for number in range(first, end):
        layer = player_at(job.players, number).waits_for
        if layer != _NO_LAYER:
            if layer == latest:
                return layer
            if best == _NO_LAYER or layer * direction < best * direction:
                best = layer
    return best


@helper
def _play_on(job: Job, player: Player, direction: int) -> None:
    """Play the operations up to the next APPLY, which is left to the caller, or to the end of the stretch."""
    if direction == FORWARD:
        player.at = _forward(job, player)
        is_waiting = player.at < player.end_op and op_at(job.ops, player.at).code == tape.APPLY
    else:
        player.at = _backward(job, player)
        is_waiting = player.at >= player.first_op
    player.waits_for = op_at(job.ops, player.at).layer if is_waiting else _NO_LAYER


@helper
def _forward(job: Job, player: Player) -> Any:
    """Return the operation at which it stopped."""
    frame, at, has_compared, squares = player.frame, player.at, False, splat(0.0)
    while at < player.end_op:
        op = op_at(job.ops, at)
        code, width, a, b, out = op.code, np.int64(op.width), op.a, op.b, op.out
        if code == tape.APPLY or code == tape.LEARN:
            break
        x, y, z = frame + a, frame + b, frame + out
        s, t = splat(op.s), splat(op.t)
        if code == tape.FETCH:
            x = job.constants + a
            if b != tape.NO_SLOT:
                x += ints(job.slots)[player.first_slot + b] * op.step
        elif code == tape.RECALL:
            x = job.memory
        elif code == tape.REMEMBER:
            z = job.memory
        if code == tape.FETCH or code == tape.COPY or code == tape.RECALL or code == tape.REMEMBER:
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
                window = random_number(random_number(job.noise_key, player.item), out + j) % _NOISE_PLACES
                noisy = fma(s * load(y + j), load(address(_NOISE) + window), load(x + j))
                store(z + j, keep_first(noisy, width - j))
        elif code == tape.SOFTMAX:
            attention.softmax(x, z, width)
        else:
            _forward_in_later_networks(job, op, x, y, z)
        at += 1
    if has_compared:
        player.error += lanes.total(squares)
    return at


@helper
def _backward(job: Job, player: Player) -> Any:
    """Return the operation at which it stopped. A softmax is only ever blamed at its net input."""
    frame, shadow = player.frame, job.shadow
    for at in range(player.at, player.first_op - 1, -1):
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
        elif code >= tape.RELU:
            _backward_in_later_networks(job, op, x, y, z)
        else:  # COPY, NOISE and MIX pass the blame on.
            for j in range(0, width, LANES):
                blame = load(z + j + shadow)
                if flows & tape.TO_A:
                    add_to(x + j + shadow, s * blame if code == tape.MIX else blame, width - j)
                if flows & tape.TO_B:
                    add_to(y + j + shadow, t * blame, width - j)
    return player.first_op - 1


@helper
def _living_units(job: Job, op: Op) -> Any:
    """Where a layer's first panel says which units are alive, and how far it is to the next."""
    layer = weights_of(job, op.layer)
    return layer.start + layer.pitch - ALIVE_FROM_END, layer.pitch


@helper
def _forward_in_later_networks(job: Job, op: Op, x: int, y: int, z: int) -> None:
    """Play an operation that the networks of 1991 don't have. They are kept apart so as not to slow those down."""
    code, width = op.code, np.int64(op.width)
    if code == tape.APPEND:
        attention.append(op, x, z)
    elif code == tape.ATTEND:
        attention.attend(op, x, y, z)
    elif code == tape.BLEND:
        attention.blend(op, x, y, z)
    elif code == tape.RELU or code == tape.NORMALISE:
        alive, pitch = _living_units(job, op)
        scale = _scale_of_norm(job, op, x) if code == tape.NORMALISE else splat(1.0)
        for j in range(0, width, LANES):
            value = load(x + j) if code == tape.NORMALISE else lanes.greater(splat(0.0), load(x + j))
            store(z + j, load(alive) * value * scale)
            alive += pitch
    elif code == tape.CHOOSE:
        best = 0
        for unit in range(width):
            if floats(x)[unit] > floats(x)[best]:
                best = unit
        for j in range(0, width, LANES):
            store(z + j, splat(0.0))
        floats(z)[best] = 1


@helper
def _backward_in_later_networks(job: Job, op: Op, x: int, y: int, z: int) -> None:
    code, width, shadow = op.code, np.int64(op.width), job.shadow
    if code == tape.APPEND:
        attention.append_backward(op, x, z, shadow)
    elif code == tape.ATTEND:
        attention.attend_backward(op, x, y, z, shadow)
    elif code == tape.BLEND:
        attention.blend_backward(op, x, y, z, shadow)
    elif code == tape.RELU:
        for j in range(0, width, LANES):
            add_to(x + j + shadow, lanes.where_positive(load(z + j), load(z + j + shadow)), width - j)
    elif code == tape.NORMALISE:
        along = splat(0.0)
        for j in range(0, width, LANES):
            along = fma(load(z + j), load(z + j + shadow), along)
        mean, scale = splat(lanes.total(along)) / splat(width), _scale_of_norm(job, op, x)
        alive, pitch = _living_units(job, op)
        for j in range(0, width, LANES):
            add_to(x + j + shadow, load(alive) * scale * (load(z + j + shadow) - load(z + j) * mean), width - j)
            alive += pitch


@helper
def _scale_of_norm(job: Job, op: Op, x: int) -> Any:
    """Return 1 over the root of a vector's mean square, in every lane. Lesioned units count as 0."""
    alive, pitch = _living_units(job, op)
    squares = splat(0.0)
    for j in range(0, op.width, LANES):
        squares = fma(load(alive) * load(x + j), load(x + j), squares)
        alive += pitch
    return splat(1 / lanes.root(lanes.total(squares) / op.width + tape.NORM_EPSILON))
