"""The kernel's arithmetic, on `Lanes`: LANES floats in one register. Only compiled code can call it.

The compiler's own vectoriser gives up on rows as short as these networks have, so these are written as
LLVM instructions. An address counts floats from the start of memory.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import alloca_once, get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

from raamsim.engine.layers import LANES, Floats

Lanes = Any
_EXPONENT_BIAS, _MANTISSA_BITS = 127, 23  # Of a float32.
_F32, _I32 = ir.FloatType(), ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(_F32, LANES), ir.VectorType(_I32, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_LANES, _INT, _FLOAT = _LanesType(), types.int64, types.float32
_FOUR = types.UniTuple(_LANES, 4)


def primitive(returns: Any, *takes: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that emits LLVM instructions callable from compiled code."""

    def wrap(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            return emit(builder, *args) or context.get_dummy_value()

        typed = returns(*takes), generate
        # numba counts a function's parameters, so `*args` won't do.
        typers = (lambda _, x: typed, lambda _, x, y: typed, lambda _, x, y, z: typed)
        return intrinsic(typers[len(takes) - 1])

    return wrap


def _define_operator(symbol: Any, instruction: str) -> None:
    def result_type(x: Any, y: Any) -> Any:
        return _LANES if x == y == _LANES else None

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)

    type_callable(symbol)(lambda _context: result_type)
    lower_builtin(symbol, _LANES, _LANES)(generate)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def pointer(builder: Any, at: Any, kind: Any) -> Any:
    return builder.inttoptr(builder.shl(at, at.type(2)), kind.as_pointer())


def _pick(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(list(lanes)))


def _spread(builder: Any, scalar: Any) -> Any:
    one = builder.insert_element(ir.VectorType(scalar.type, LANES)(None), scalar, _I32(0))
    return _pick(builder, one, one, [0] * LANES)


def _llvm(builder: Any, name: str, *args: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(args))
    return builder.call(get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32"), args)


def _fold(builder: Any, first: Any, second: Any, step: int = 1) -> Any:
    """Add neighbours: those of `first`, then those of `second`. With a step of 4, a neighbour is a block of 4 lanes."""
    even = [lane for lane in range(2 * LANES) if lane // step % 2 == 0]
    return _add_picks(builder, first, second, even, step)


def _total_blocks(builder: Any, four: list[Any]) -> Any:
    """In each block of four lanes, each vector's total over that block. Moves within a block are the cheapest."""
    even = [block + lane for block in range(0, LANES, 4) for lane in (0, 2, LANES, LANES + 2)]
    p, q, r, s = four
    return _add_picks(builder, _add_picks(builder, p, q, even, 1), _add_picks(builder, r, s, even, 1), even, 1)


def _add_picks(builder: Any, first: Any, second: Any, lanes: list[int], step: int) -> Any:
    partners = [lane + step for lane in lanes]
    return builder.fadd(_pick(builder, first, second, lanes), _pick(builder, first, second, partners))


@primitive(_LANES, _FLOAT)
def splat(builder: Any, scalar: Any) -> Any:
    """One number in every lane."""
    return _spread(builder, scalar)


@primitive(_LANES, _INT)
def splat_at(builder: Any, at: Any) -> Any:
    """The float at an address, in every lane."""
    return _spread(builder, builder.load(pointer(builder, at, _F32)))


@primitive(_LANES, _INT)
def load(builder: Any, at: Any) -> Any:
    return builder.load(pointer(builder, at, _FLOATS), align=4)


@primitive(types.none, _INT)
def prefetch(builder: Any, at: Any) -> None:
    """Start bringing an address into the nearest cache. Any address will do: it is only a hint."""
    byte = pointer(builder, at, ir.IntType(8))
    kind = ir.FunctionType(ir.VoidType(), [byte.type, _I32, _I32, _I32])
    builder.call(get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [byte, _I32(1), _I32(3), _I32(1)])


@primitive(types.none, _INT, _LANES)
def store(builder: Any, at: Any, value: Any) -> None:
    builder.store(value, pointer(builder, at, _FLOATS), align=4)


@primitive(_LANES, _LANES, _LANES, _LANES)
def fma(builder: Any, x: Any, y: Any, z: Any) -> Any:
    """x * y + z"""
    return _llvm(builder, "fmuladd", x, y, z)


@primitive(_LANES, _LANES)
def sqrt(builder: Any, x: Any) -> Any:
    return _llvm(builder, "sqrt", x)


@primitive(types.float64, types.float64)
def root(builder: Any, x: Any) -> Any:
    """The square root of one number. numba's own would call the system's library."""
    return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [x.type]), [x])


@primitive(_LANES, _LANES, _INT)
def keep_first(builder: Any, x: Any, count: Any) -> Any:
    """Zero all but the first `count` lanes."""
    kept = builder.icmp_signed("<", _INTS(list(range(LANES))), _spread(builder, builder.trunc(count, _I32)))
    return builder.select(kept, x, _FLOATS(None))


@primitive(_LANES, _LANES, _LANES)
def beyond(builder: Any, x: Any, tolerance: Any) -> Any:
    """Zero the lanes that are smaller than the tolerance."""
    return builder.select(builder.fcmp_ordered("<", _llvm(builder, "fabs", x), tolerance), _FLOATS(None), x)


@primitive(_LANES, _LANES, _LANES)
def greater(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", x, y), y, x)


@primitive(_LANES, _LANES)
def exp(builder: Any, x: Any) -> Any:
    """e^x as 2^n times a Taylor series. Clamping x to ±30 keeps denormals away."""
    for test, bound in (("<", -30.0), (">", 30.0)):
        x = builder.select(builder.fcmp_ordered(test, x, _FLOATS(bound)), _FLOATS(bound), x)
    exponent = _llvm(builder, "fmuladd", x, _FLOATS(1 / np.log(2)), _FLOATS(_EXPONENT_BIAS + 0.5))
    biased = builder.fptosi(exponent, _INTS)
    whole = builder.sitofp(builder.sub(biased, _INTS(_EXPONENT_BIAS)), _FLOATS)
    rest = _llvm(builder, "fmuladd", whole, _FLOATS(-np.log(2)), x)
    series = _FLOATS(1 / 720)
    for factorial in (120, 24, 6, 2, 1, 1):
        series = _llvm(builder, "fmuladd", series, rest, _FLOATS(1 / factorial))
    return builder.fmul(series, builder.bitcast(builder.shl(biased, _INTS(_MANTISSA_BITS)), _FLOATS))


@primitive(_FLOAT, _LANES)
def total(builder: Any, x: Any) -> Any:
    for _ in range(LANES.bit_length() - 1):
        x = _fold(builder, x, x)
    return builder.extract_element(x, _I32(0))


@primitive(types.none, _INT, _FOUR)
def add_totals(builder: Any, at: Any, four: Any) -> None:
    """Add each of four vectors' totals to one of four neighbouring floats."""
    x = _total_blocks(builder, [builder.extract_value(four, i) for i in range(4)])
    for _ in range(LANES.bit_length() - 3):
        x = _fold(builder, x, x, step=4)
    _add_four(builder, at, _pick(builder, x, x, range(4)))


@primitive(types.none, _INT, types.UniTuple(_INT, 3), types.UniTuple(_FOUR, 4))
def add_totals4(builder: Any, at: Any, steps: Any, fours: Any) -> None:
    """`add_totals` at four addresses. Folded together, the sixteen vectors take fewer steps."""
    vectors = [_total_blocks(builder, [builder.extract_value(fours, [i, j]) for j in range(4)]) for i in range(4)]
    while len(vectors) * LANES > 16:
        vectors = [_fold(builder, x, y, step=4) for x, y in zip(vectors[::2], vectors[1::2], strict=True)]
    places = [at, *(builder.add(at, builder.extract_value(steps, i)) for i in range(3))]
    for first, place in zip(range(0, 16, 4), places, strict=True):
        x, lane = vectors[first // LANES], first % LANES
        _add_four(builder, place, _pick(builder, x, x, range(lane, lane + 4)))


def _add_four(builder: Any, at: Any, values: Any) -> None:
    four_floats = pointer(builder, at, ir.VectorType(_F32, 4))
    builder.store(builder.fadd(builder.load(four_floats, align=4), values), four_floats, align=4)


@primitive(_INT, _FOUR, _FOUR)
def set_down(builder: Any, first: Any, second: Any) -> Any:
    """Put eight vectors one after another on the stack, and give their address."""
    eight = alloca_once(builder, ir.ArrayType(first.type, 2))
    for place, four in enumerate((first, second)):
        builder.store(four, builder.gep(eight, [_I32(0), _I32(place)]))
    at = builder.ptrtoint(eight, ir.IntType(64))
    return builder.lshr(at, at.type(2))


def helper(function: Callable[..., Any]) -> Any:
    """Compile without reference counting, which would cost more than the arithmetic."""
    return register_jitable(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function)


@helper
def address(array: Floats) -> Any:
    return np.int64(array.ctypes.data) >> 2


@helper
def add_to(at: int, value: Lanes, count: int) -> None:
    """Add the first `count` lanes to the floats at an address."""
    store(at, load(at) + keep_first(value, count))


# These work on four vectors at once, which lie at `at` and at three `steps` from it.
NEXT_FLOATS, NEXT_ROWS = (1, 2, 3), (LANES, 2 * LANES, 3 * LANES)


@helper
def fma_each(xs: Any, ys: Any, sums: Any) -> Any:
    return (
        fma(xs[0], ys[0], sums[0]),
        fma(xs[1], ys[1], sums[1]),
        fma(xs[2], ys[2], sums[2]),
        fma(xs[3], ys[3], sums[3]),
    )


@helper
def fma4(scale: Lanes, four: Any, sums: Any) -> Any:
    return fma_each((scale, scale, scale, scale), four, sums)


@helper
def load4(at: int, steps: Any) -> Any:
    return load(at), load(at + steps[0]), load(at + steps[1]), load(at + steps[2])


@helper
def splat_at4(at: int, steps: Any) -> Any:
    return splat_at(at), splat_at(at + steps[0]), splat_at(at + steps[1]), splat_at(at + steps[2])


@helper
def store4(at: int, steps: Any, four: Any) -> None:
    store(at, four[0])
    store(at + steps[0], four[1])
    store(at + steps[1], four[2])
    store(at + steps[2], four[3])


@helper
def prefetch4(at: int, steps: Any) -> None:
    prefetch(at)
    prefetch(at + steps[0])
    prefetch(at + steps[1])
    prefetch(at + steps[2])


@helper
def next_three(left: int, step: int) -> Any:
    """Offsets of the next three things. Where fewer are left, the last is done again."""
    return min(1, left - 1) * step, min(2, left - 1) * step, min(3, left - 1) * step
