"""The compiled kernel: plays tapes forward and backward, and changes the weights.

All compiled code stays in this one file, because numba's cache doesn't notice a change in
another. An address here counts floats from the start of memory. The gradient of the value
at address `a` lies at `a + shadow`.

There is no gradient matrix. Playing a layer backward logs where its input and its error
lie, and `_learn_many` sums their products in registers as it changes each weight.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from raamsim.engine.caching import with_disk_cache
from raamsim.engine.layers import LANES, ROW_TILE, Floats, Ints
from raamsim.engine.tape import (
    APPLY,
    COMPARE,
    COPY,
    FETCH,
    LEARN,
    LOGISTIC,
    MIX,
    NOISE,
    PENALISE,
    SOFTMAX,
    TO_A,
    TO_B,
    TO_WEIGHTS,
)

# --- Lanes: LANES floats in one register -----------------------------------------------------
# The compiler's own vectoriser gives up on rows as short as these networks have.

Lanes = Any
_F32, _I32 = ir.FloatType(), ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(_F32, LANES), ir.VectorType(_I32, LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_LANES, _INT, _FLOAT = _LanesType(), types.int64, types.float32


def _primitive(returns: Any, *takes: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that emits LLVM instructions callable from compiled code."""

    def wrap(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            return emit(builder, *args) or context.get_dummy_value()

        typed = returns(*takes), generate
        typers = (lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed)
        return intrinsic(typers[len(takes) - 1])

    return wrap


def _define_operator(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(symbol, _LANES, _LANES)(lambda _c, b, _s, args: getattr(b, instruction)(*args))


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _pointer(b: Any, at: Any, kind: Any) -> Any:
    return b.inttoptr(b.shl(at, at.type(2)), kind.as_pointer())


def _pick(b: Any, first: Any, second: Any, lanes: Any) -> Any:
    return b.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(list(lanes)))


def _spread(b: Any, scalar: Any) -> Any:
    one = b.insert_element(ir.VectorType(scalar.type, LANES)(None), scalar, _I32(0))
    return _pick(b, one, one, [0] * LANES)


def _llvm(b: Any, name: str, *args: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(args))
    return b.call(get_or_insert_function(b.module, kind, f"llvm.{name}.v{LANES}f32"), args)


def _fold(b: Any, first: Any, second: Any) -> Any:
    """Add neighbouring lanes: those of `first`, then those of `second`."""
    even, odd = range(0, 2 * LANES, 2), range(1, 2 * LANES, 2)
    return b.fadd(_pick(b, first, second, even), _pick(b, first, second, odd))


@_primitive(_LANES, _FLOAT)
def _all(b: Any, scalar: Any) -> Any:
    return _spread(b, scalar)


@_primitive(_LANES, _INT)
def _all_at(b: Any, at: Any) -> Any:
    return _spread(b, b.load(_pointer(b, at, _F32)))


@_primitive(_LANES, _INT)
def _load(b: Any, at: Any) -> Any:
    return b.load(_pointer(b, at, _FLOATS), align=4)


@_primitive(types.none, _INT, _LANES)
def _store(b: Any, at: Any, value: Any) -> None:
    b.store(value, _pointer(b, at, _FLOATS), align=4)


@_primitive(_LANES, _LANES, _LANES, _LANES)
def _fma(b: Any, x: Any, y: Any, z: Any) -> Any:
    return _llvm(b, "fmuladd", x, y, z)


@_primitive(_LANES, _LANES)
def _sqrt(b: Any, x: Any) -> Any:
    return _llvm(b, "sqrt", x)


@_primitive(_LANES, _LANES, _INT)
def _first(b: Any, x: Any, count: Any) -> Any:
    """Zero all but the first `count` lanes."""
    kept = b.icmp_signed("<", _INTS(list(range(LANES))), _spread(b, b.trunc(count, _I32)))
    return b.select(kept, x, _FLOATS(None))


@_primitive(_LANES, _LANES, _LANES)
def _beyond(b: Any, x: Any, tolerance: Any) -> Any:
    """Zero the lanes that are smaller than the tolerance."""
    return b.select(b.fcmp_ordered("<", _llvm(b, "fabs", x), tolerance), _FLOATS(None), x)


@_primitive(_LANES, _LANES, _LANES)
def _greater(b: Any, x: Any, y: Any) -> Any:
    return b.select(b.fcmp_ordered("<", x, y), y, x)


@_primitive(_LANES, _LANES)
def _exp(b: Any, x: Any) -> Any:
    """e^x as 2^n times a Taylor series. Clamping x to ±30 keeps denormals away."""
    for test, bound in (("<", -30.0), (">", 30.0)):
        x = b.select(b.fcmp_ordered(test, x, _FLOATS(bound)), _FLOATS(bound), x)
    biased = b.fptosi(_llvm(b, "fmuladd", x, _FLOATS(1 / np.log(2)), _FLOATS(127.5)), _INTS)
    whole = b.sitofp(b.sub(biased, _INTS(127)), _FLOATS)
    rest = _llvm(b, "fmuladd", whole, _FLOATS(-np.log(2)), x)
    series = _FLOATS(1 / 720)
    for factorial in (120, 24, 6, 2, 1, 1):
        series = _llvm(b, "fmuladd", series, rest, _FLOATS(1 / factorial))
    return b.fmul(series, b.bitcast(b.shl(biased, _INTS(23)), _FLOATS))


@_primitive(_FLOAT, _LANES)
def _total(b: Any, x: Any) -> Any:
    for _ in range(LANES.bit_length() - 1):
        x = _fold(b, x, x)
    return b.extract_element(x, _I32(0))


@_primitive(types.none, _INT, types.UniTuple(_LANES, 4))
def _add_totals(b: Any, at: Any, four: Any) -> None:
    """Add each of four vectors' totals to one of four neighbouring floats."""
    p, q, r, s = (b.extract_value(four, i) for i in range(4))
    x = _fold(b, _fold(b, p, q), _fold(b, r, s))
    for _ in range(LANES.bit_length() - 3):
        x = _fold(b, x, x)
    pointer = _pointer(b, at, ir.VectorType(_F32, 4))
    b.store(b.fadd(b.load(pointer, align=4), _pick(b, x, x, range(4))), pointer, align=4)


# --- Helpers ---------------------------------------------------------------------------------

# Helpers skip reference counting, which would cost more than their arithmetic.
_helper = njit(_nrt=False, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


def _entry(function: Callable[..., Any]) -> Any:
    return with_disk_cache(njit(nogil=True, error_model="numpy")(function))


# Added to each gradient, so that a momentum that decays never turns denormal, and slow.
_TINY = 1e-18
_NEXT_ROWS = LANES, 2 * LANES, 3 * LANES
# So few items go forward at once that they are still in the cache when they go backward.
_ITEMS_IN_CACHE = 8
_ADAM_BETA2, _ADAM_EPSILON = 0.99, 1e-8
# Noise is a window, placed at random, on these numbers.
_NOISE_PLACES = 8192
_NOISE = np.random.default_rng(0).uniform(-1, 1, _NOISE_PLACES + LANES).astype(np.float32)


@_helper
def _address(array: Floats) -> int:
    return np.int64(array.ctypes.data) >> 2  # type: ignore[return-value]


@_helper
def _hash(key: int, count: int) -> int:
    """SplitMix64: a random non-negative number that depends on nothing but its arguments."""
    z = np.uint64(key) + np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@_helper
def _add_to(at: int, value: Lanes, count: int) -> None:
    _store(at, _load(at) + _first(value, count))


@_helper
def _fma_each(xs: Any, ys: Any, sums: Any) -> Any:
    return (
        _fma(xs[0], ys[0], sums[0]),
        _fma(xs[1], ys[1], sums[1]),
        _fma(xs[2], ys[2], sums[2]),
        _fma(xs[3], ys[3], sums[3]),
    )


@_helper
def _fma4(scale: Lanes, four: Any, sums: Any) -> Any:
    return _fma_each((scale, scale, scale, scale), four, sums)


@_helper
def _load4(at: int, steps: Any) -> Any:
    return _load(at), _load(at + steps[0]), _load(at + steps[1]), _load(at + steps[2])


@_helper
def _all_at4(at: int, steps: Any) -> Any:
    return _all_at(at), _all_at(at + steps[0]), _all_at(at + steps[1]), _all_at(at + steps[2])


@_helper
def _store4(at: int, steps: Any, four: Any) -> None:
    _store(at, four[0])
    _store(at + steps[0], four[1])
    _store(at + steps[1], four[2])
    _store(at + steps[2], four[3])


@_helper
def _steps(left: int, step: int) -> Any:
    """Offsets of the next three things. Where fewer are left, the last is done again."""
    return min(1, left - 1) * step, min(2, left - 1) * step, min(3, left - 1) * step


# --- A layer, forward and backward -----------------------------------------------------------


@_helper
def _apply_one(layer: Any, x: int, out: int) -> None:
    """out = W x + bias. Several sums run at once, so that none waits for its last addition."""
    weights, inputs, panels, pitch = layer
    bias, zero = pitch - 2 * LANES, _all(0.0)
    for panel in range(0, panels, 4):
        w, across = weights + panel * pitch, _steps(panels - panel, pitch)
        even, odd = _load4(w + bias, across), (zero, zero, zero, zero)
        if panel == panels - 1:
            for i in range(0, inputs, 4):
                odd = _fma_each(_all_at4(x + i, (1, 2, 3)), _load4(w + i * LANES, _NEXT_ROWS), odd)
            _store(out + panel * LANES, even[0] + (odd[0] + odd[1]) + (odd[2] + odd[3]))
            return
        for i in range(0, inputs, 2):
            even = _fma4(_all_at(x + i), _load4(w + i * LANES, across), even)
            odd = _fma4(_all_at(x + i + 1), _load4(w + (i + 1) * LANES, across), odd)
        _store4(out + panel * LANES, _steps(panels - panel, LANES), _fma4(_all(1.0), even, odd))


@_helper
def _apply_many(layer: Any, x: int, out: int, rows: int, stride: int) -> None:
    """As `_apply_one`, in `rows` frames that lie `stride` apart: four frames by three panels at once."""
    weights, inputs, panels, pitch = layer
    bias = pitch - 2 * LANES
    for panel in range(0, panels, 3):
        second, third, _ = _steps(panels - panel, 1)
        u = weights + panel * pitch
        v, w = u + second * pitch, u + third * pitch
        for row in range(0, rows, 4):
            at, down = x + row * stride, _steps(rows - row, stride)
            p, q, r = _load4(u + bias, (0, 0, 0)), _load4(v + bias, (0, 0, 0)), _load4(w + bias, (0, 0, 0))
            for i in range(inputs):
                xs = _all_at4(at + i, down)
                p = _fma4(_load(u + i * LANES), xs, p)
                if second:
                    q, r = _fma4(_load(v + i * LANES), xs, q), _fma4(_load(w + i * LANES), xs, r)
            at = out + row * stride + panel * LANES
            _store4(at + third * LANES, down, r)
            _store4(at + second * LANES, down, q)
            _store4(at, down, p)


@_helper
def _apply_backward(layer: Any, first: int, blame: int, delta: int, rows: int, stride: int) -> None:
    """blame += Wᵀ delta, for the inputs from `first` on."""
    weights, inputs, panels, pitch = layer
    zero = _all(0.0)
    nothing = zero, zero, zero, zero
    grouped = rows - rows % 4
    for i in range(first - first % 4, inputs, 4):
        w = weights + i * LANES
        for frame in range(0, grouped * stride, 4 * stride):
            p = q = r = s = nothing
            for panel in range(panels):
                ws, d = _load4(w + panel * pitch, _NEXT_ROWS), delta + frame + panel * LANES
                p, q = _fma4(_load(d), ws, p), _fma4(_load(d + stride), ws, q)
                r, s = _fma4(_load(d + 2 * stride), ws, r), _fma4(_load(d + 3 * stride), ws, s)
            _add_totals(blame + frame + i, p)
            _add_totals(blame + frame + stride + i, q)
            _add_totals(blame + frame + 2 * stride + i, r)
            _add_totals(blame + frame + 3 * stride + i, s)
        for row in range(grouped, rows):
            p = nothing
            for panel in range(panels):
                ws = _load4(w + panel * pitch, _NEXT_ROWS)
                p = _fma4(_load(delta + row * stride + panel * LANES), ws, p)
            _add_totals(blame + row * stride + i, p)


@_helper
def _layer(layers: Ints, weights: int, index: int) -> Any:
    """(address, inputs, panels, floats in a panel)"""
    panels = (layers[index, 2] + LANES - 1) // LANES
    return weights + layers[index, 0], layers[index, 1], panels, layers[index, 3] * LANES


# --- A tape, forward and backward ------------------------------------------------------------


@_helper
def _forward(program: Any, first: int, last: int, items: Ints, place: Any, key: int) -> Any:
    """Play up to the next LEARN, or to `last`. Returns where it stopped, and the error."""
    ops, factors, _, item_table, slots, layers, constants, weights = program
    base, stride = place
    rows, one, squares = len(items), _all(1.0), _all(0.0)
    at = first
    while at < last and ops[at, 0] != LEARN:
        code, out, a, b, width = ops[at, 0], ops[at, 1], ops[at, 2], ops[at, 3], ops[at, 4]
        start, _, panels, pitch = _layer(layers, _address(weights), ops[at, 5])
        layer, s = (start, np.int64(width), panels, pitch), _all(factors[at, 0])
        if code == APPLY and rows == 1:
            _apply_one(layer, base + a, base + out)
        elif code == APPLY:
            _apply_many(layer, base + a, base + out, rows, stride)
        for row in range(0 if code == APPLY else rows):
            frame = base + row * stride
            x, y, z = frame + a, frame + b, frame + out
            if code == FETCH:
                x = _address(constants) + a
                if b >= 0:
                    x += slots[item_table[items[row], 1] + b] * width
            if code in (FETCH, COPY):
                for j in range(0, width, LANES):
                    value = _first(_load(x + j), width - j)
                    _store(z + j, value)
            elif code == LOGISTIC:
                alive = start + pitch - LANES
                for j in range(0, width, LANES):
                    _store(z + j, _load(alive) / (one + _exp(_all(0.0) - _load(x + j))))
                    alive += pitch
            elif code == COMPARE:
                for j in range(0, width, LANES):
                    error = _first(_load(x + j) - _load(y + j), width - j)
                    squares = _fma(error, error, squares)
            elif code == MIX:
                for j in range(0, width, LANES):
                    value = _fma(s, _load(x + j), _all(factors[at, 1]) * _load(y + j))
                    _store(z + j, _first(value, width - j))
            elif code == NOISE:
                for j in range(0, width, LANES):
                    window = _hash(_hash(key, items[row]), out + j) % _NOISE_PLACES
                    value = _fma(s * _load(y + j), _load(_address(_NOISE) + window), _load(x + j))
                    _store(z + j, _first(value, width - j))
            elif code == SOFTMAX:
                _softmax(x, z, width)
        at += 1
    return at, _total(squares)


@_helper
def _softmax(x: int, out: int, width: int) -> None:
    largest, sums = _all_at(x), _all(0.0)
    for j in range(1, width):
        largest = _greater(largest, _all_at(x + j))
    for j in range(0, width, LANES):
        power = _first(_exp(_load(x + j) - largest), width - j)
        _store(out + j, power)
        sums = sums + power
    total = _all(_total(sums))
    for j in range(0, width, LANES):
        _store(out + j, _load(out + j) / total)


@_helper
def _backward(program: Any, first: int, last: int, rows: int, place: Any, log: Any) -> None:
    """Back-propagate from `last` to `first`. A softmax is only ever blamed at its net input."""
    ops, factors, _, _, _, layers, _, weights = program
    base, stride = place
    shadow, uses, use_counts = log
    for at in range(last - 1, first - 1, -1):
        code, out, a, b, width = ops[at, 0], ops[at, 1], ops[at, 2], ops[at, 3], ops[at, 4]
        index, flows = ops[at, 5], ops[at, 6]
        if not flows or code == SOFTMAX:
            continue
        if code == APPLY and flows & TO_A:
            layer = _layer(layers, _address(weights), index)
            _apply_backward(layer, b, base + a + shadow, base + out + shadow, rows, stride)
        s, t = _all(factors[at, 0]), _all(factors[at, 1])
        for row in range(rows):
            frame = base + row * stride
            x, y, z = frame + a, frame + b, frame + out
            if code == APPLY:
                if flows & TO_WEIGHTS:
                    uses[index, use_counts[index], 0] = x
                    uses[index, use_counts[index], 1] = z + shadow
                    use_counts[index] += 1
            elif code == LOGISTIC:
                for j in range(0, width, LANES):
                    slope = _load(z + j) * (_all(1.0) - _load(z + j))
                    _add_to(x + j + shadow, _load(z + j + shadow) * slope, width - j)
            elif code == PENALISE:
                for j in range(0, width, LANES):
                    _add_to(x + j + shadow, s * _load(x + j), width - j)
            elif code == COMPARE:
                for j in range(0, width, LANES):
                    error = s * _beyond(_load(x + j) - _load(y + j), t)
                    if flows & TO_A:
                        _add_to(z + j + shadow, error, width - j)
                    if flows & TO_B:
                        _add_to(y + j + shadow, _all(0.0) - error, width - j)
            else:
                for j in range(0, width, LANES):
                    blame = _load(z + j + shadow)
                    if flows & TO_A:
                        _add_to(x + j + shadow, s * blame if code == MIX else blame, width - j)
                    if flows & TO_B:
                        _add_to(y + j + shadow, t * blame, width - j)


# --- The optimisers --------------------------------------------------------------------------


@_helper
def _momentum_step(at: int, gradient: Lanes, rule: Any) -> None:
    velocity, _, rate, momentum, _, _ = rule
    change = _fma(momentum, _load(at + velocity), gradient * rate)
    _store(at + velocity, change)
    _store(at, _load(at) + change)


@_helper
def _adam_change(at: int, gradient: Lanes, rule: Any) -> Lanes:
    velocity, variance, rate, momentum, _, epsilon = rule
    mean = _fma(momentum, _load(at + velocity) - gradient, gradient)
    square = _fma(gradient, gradient, _all(_TINY))
    spread = _fma(_all(_ADAM_BETA2), _load(at + variance) - square, square)
    _store(at + velocity, mean)
    _store(at + variance, spread)
    return rate * mean / (_sqrt(spread) + epsilon)


@_helper
def _learn_one(layer: Any, x: int, delta: int, rule: Any) -> None:
    """Online learning: one use of the layer, and a momentum step."""
    weights, inputs, panels, pitch = layer
    for panel in range(panels):
        w, error = weights + panel * pitch, _load(delta + panel * LANES)
        for i in range(inputs):
            _momentum_step(w + i * LANES, _fma(_all_at(x + i), error, _all(_TINY)), rule)
        _momentum_step(w + pitch - 2 * LANES, error + _all(_TINY), rule)


@_helper
def _learn_many(layer: Any, centred_from: int, uses: Ints, packed: int, adam: bool, rule: Any) -> None:
    """Step by the sum over all uses. They lie far apart, so they are first packed in reading order."""
    weights, inputs, panels, pitch = layer
    count, tiny, zero = len(uses), _all(_TINY), _all(0.0)
    deltas, xs = packed, packed + panels * count * LANES
    for use in range(count):
        for panel in range(panels):
            _store(deltas + (panel * count + use) * LANES, _load(uses[use, 1] + panel * LANES))
        for i in range(0, inputs, LANES):
            _store(xs + i * count + use * LANES, _load(uses[use, 0] + i))
    for panel in range(panels):
        w, errors = weights + panel * pitch, deltas + panel * count * LANES
        bias, bias_gradient, shift = w + pitch - 2 * LANES, tiny, zero
        for use in range(count):
            bias_gradient = bias_gradient + _load(errors + use * LANES)
        for top in range(0, inputs, ROW_TILE):
            x = xs + (top - top % LANES) * count + top % LANES
            upper = lower = (tiny, tiny, tiny, tiny)
            for at in range(0, count * LANES, LANES):
                error = _load(errors + at)
                upper = _fma4(error, _all_at4(x + at, (1, 2, 3)), upper)
                lower = _fma4(error, _all_at4(x + at + 4, (1, 2, 3)), lower)
            gradients = upper + lower
            for k in range(min(ROW_TILE, inputs - top)):
                at = w + (top + k) * LANES
                if not adam:
                    _momentum_step(at, gradients[k], rule)
                    continue
                # Step as if the input were centred, and move the bias to make up for it.
                centre = _all(0.5) if top + k >= centred_from else zero
                change = _adam_change(at, gradients[k] - centre * bias_gradient, rule)
                change = _fma(rule[4], _load(at), change)
                _store(at, _load(at) + change)
                shift = _fma(centre, change, shift)
        if adam:
            _store(bias, _load(bias) + _adam_change(bias, bias_gradient, rule) - shift)
        else:
            _momentum_step(bias, bias_gradient, rule)


@_helper
def _learn_all(program: Any, state: Any, use_counts: Ints, method: Any, pace: Any) -> None:
    """Update each layer that was used since its last update."""
    layers, weights = program[5], _address(program[7])
    velocity, variance, updates, uses, scratch = state
    adam, _, decay = method
    rate, momentum = pace
    for index in range(len(layers)):
        if not use_counts[index]:
            continue
        updates[index] += 1
        size, settled = rate, 1.0
        if adam:
            settled = np.sqrt(1 - _ADAM_BETA2 ** float(updates[index]))
            size = rate * settled / (1 - momentum ** float(updates[index]))
        moments = _address(velocity) - weights, _address(variance) - weights
        factors = _all(-size), _all(momentum), _all(-rate * decay), _all(_ADAM_EPSILON * settled)
        layer, logged = _layer(layers, weights, index), uses[index, : use_counts[index]]
        if len(logged) == 1 and not adam:
            _learn_one(layer, logged[0, 0], logged[0, 1], moments + factors)
        else:
            _learn_many(layer, layers[index, 4], logged, _address(scratch), adam, moments + factors)
        use_counts[index] = 0


# --- Entry points ----------------------------------------------------------------------------


@_helper
def _permute(order: Ints, key: int) -> None:
    for i in range(len(order)):
        j = _hash(key, i) % (i + 1)
        order[i] = order[j]
        order[j] = i


@_helper
def _alike(item_table: Ints, order: Ints, first: int, last: int) -> int:
    """The end of the run of items, from `first`, that share a tape."""
    end = first + 1
    while end < last and item_table[order[end], 0] == item_table[order[first], 0]:
        end += 1
    return end


@_entry
def shuffle(item_table: Ints, batch: int, seed: int, epoch: int) -> Ints:
    """An epoch's order. In large batches, items of one tape come in fours, which run faster."""
    count, key = len(item_table), _hash(seed, epoch)
    order = np.zeros(count, np.int64)
    _permute(order, key)
    if batch < 12:
        return order
    fours = np.full((count, 5), 0, np.int64)
    filling, made = np.full(count, -1, np.int64), 0
    for item in order:
        tape = item_table[item, 0]
        if filling[tape] < 0 or fours[filling[tape], 4] == 4:
            filling[tape] = made
            made += 1
        four = filling[tape]
        fours[four, fours[four, 4]] = item
        fours[four, 4] += 1
    turns, at = np.zeros(made, np.int64), 0
    _permute(turns, key + 1)
    for four in turns:
        for k in range(fours[four, 4]):
            order[at] = fours[four, k]
            at += 1
    return order


@_entry
def evaluate(program: Any, order: Ints, given: Floats, results: Floats, frames: Floats, at_once: int) -> None:
    """Play the items in `order` forward, each on its row of `given`, into its row of `results`."""
    tape_table, item_table = program[2], program[3]
    first = np.int64(0)
    while first < len(order):
        end = _alike(item_table, order, first, min(first + at_once, len(order)))
        start, stop, stride, result, _ = tape_table[item_table[order[first], 0]]
        for row in range(end - first):
            for j in range(given.shape[1]):
                frames[row * stride + j] = given[first + row, j]
        _forward(program, start, stop, order[first:end], (_address(frames), stride), np.int64(0))
        for row in range(end - first):
            for j in range(results.shape[1]):
                results[first + row, j] = frames[row * stride + result + j]
        first = end


@_entry
def train(
    program: Any, state: Any, method: Any, schedule: Any, span: Any, frames: Floats, errors: Any
) -> tuple[int, int]:
    """See `Learner.train`. Returns the items and the steps that were played."""
    tape_table, item_table = program[2], program[3]
    first_epoch, rates, momenta = schedule
    seed, cursor, wanted = span
    count, batch, shadow = len(item_table), method[1], len(frames) // 2
    use_counts = np.zeros(len(program[5]), np.int64)
    log = shadow, state[3], use_counts
    done = steps = 0
    for epoch in range(len(rates)):
        order = shuffle(item_table, batch, seed, first_epoch + epoch)
        key, pace = _hash(seed + 1, first_epoch + epoch), (rates[epoch], momenta[epoch])
        while cursor < count:
            if done >= wanted:
                return done, steps
            batch_end, base = min(cursor + batch, count), _address(frames)
            while cursor < batch_end:
                end = _alike(item_table, order, cursor, min(cursor + _ITEMS_IN_CACHE, batch_end))
                tape, rows = item_table[order[cursor], 0], end - cursor
                at, stop, stride = tape_table[tape, 0], tape_table[tape, 1], tape_table[tape, 2]
                for j in range(0, rows * stride, LANES):
                    _store(base + shadow + j, _all(0.0))
                while at < stop:
                    to, error = _forward(program, at, stop, order[cursor:end], (base, stride), key)
                    errors[epoch] += error
                    _backward(program, at, to, rows, (base, stride), log)
                    if end == batch_end:
                        _learn_all(program, state, use_counts, method, pace)
                    at = to + 1
                base += rows * stride
                done += rows
                steps += rows * tape_table[tape, 4]
                cursor = end
        cursor = 0
    return done, steps
