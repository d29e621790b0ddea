"""The kernel's arithmetic, on `Lanes`: LANES floats that are handled together. Only compiled code can call it.

The compiler's own vectoriser gives up on rows as short as these networks have, so these are written as
LLVM instructions. An address counts floats from the start of memory.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from math import factorial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

from raamsim.engine.layers import LANES, Floats

Lanes = Any
TINY = 1e-18  # Added to each gradient, so that a momentum that decays never turns denormal, and slow.
_EXPONENT_BIAS, _MANTISSA_BITS = 127, 23  # Of a float32.
_F32, _I32 = ir.FloatType(), ir.IntType(32)
FLOATS, _INTS = ir.VectorType(_F32, LANES), ir.VectorType(_I32, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, FLOATS)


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


def spread(builder: Any, scalar: Any) -> Any:
    one = builder.insert_element(ir.VectorType(scalar.type, LANES)(None), scalar, _I32(0))
    return _pick(builder, one, one, [0] * LANES)


def call_llvm(builder: Any, name: str, *args: Any) -> Any:
    kind = ir.FunctionType(FLOATS, [FLOATS] * len(args))
    return builder.call(get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32"), args)


def _add_halves(builder: Any, x: Any) -> Any:
    half = x.type.count // 2
    return builder.fadd(_pick(builder, x, x, range(half)), _pick(builder, x, x, range(half, 2 * half)))


def _are_first(builder: Any, count: Any) -> Any:
    return builder.icmp_signed("<", _INTS(list(range(LANES))), spread(builder, builder.trunc(count, _I32)))


def _add_neighbours(builder: Any, first: Any, second: Any) -> Any:
    """Add the pairs of lanes of two vectors of 8. They stay within each block of four, where moves are cheapest."""
    even = [block + lane for block in (0, 4) for lane in (0, 2, 8, 10)]
    odd = [lane + 1 for lane in even]
    return builder.fadd(_pick(builder, first, second, even), _pick(builder, first, second, odd))


@primitive(_LANES, _FLOAT)
def splat(builder: Any, scalar: Any) -> Any:
    """One number in every lane."""
    return spread(builder, scalar)


@primitive(_LANES, _INT)
def splat_at(builder: Any, at: Any) -> Any:
    """The float at an address, in every lane."""
    return spread(builder, builder.load(pointer(builder, at, _F32)))


@primitive(_LANES, _INT)
def load(builder: Any, at: Any) -> Any:
    return builder.load(pointer(builder, at, FLOATS), align=4)


@primitive(types.none, _INT, _LANES)
def store(builder: Any, at: Any, value: Any) -> None:
    builder.store(value, pointer(builder, at, FLOATS), align=4)


@primitive(_LANES, _INT, _LANES)
def store_half(builder: Any, at: Any, value: Any) -> Any:
    """Store only the first half of the lanes. Returns those and zeros, so that the others needn't be worked out."""
    half = range(LANES // 2)
    builder.store(_pick(builder, value, value, half), pointer(builder, at, ir.VectorType(_F32, len(half))), align=4)
    return _pick(builder, value, FLOATS(None), [*half, *(LANES + lane for lane in half)])


@primitive(_LANES, _LANES, _LANES, _LANES)
def fma(builder: Any, x: Any, y: Any, z: Any) -> Any:
    """x * y + z"""
    return call_llvm(builder, "fmuladd", x, y, z)


@primitive(_LANES, _LANES)
def sqrt(builder: Any, x: Any) -> Any:
    return call_llvm(builder, "sqrt", x)


@primitive(types.float64, types.float64)
def root(builder: Any, x: Any) -> Any:
    """The square root of one number. numba's own would call the system's library."""
    return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [x.type]), [x])


@primitive(_LANES, _LANES, _INT)
def keep_first(builder: Any, x: Any, count: Any) -> Any:
    """Zero all but the first `count` lanes."""
    return builder.select(_are_first(builder, count), x, FLOATS(None))


@primitive(_LANES, _LANES, _LANES)
def beyond(builder: Any, x: Any, tolerance: Any) -> Any:
    """Zero the lanes that are smaller than the tolerance."""
    return builder.select(builder.fcmp_ordered("<", call_llvm(builder, "fabs", x), tolerance), FLOATS(None), x)


@primitive(_LANES, _LANES, _LANES)
def where_positive(builder: Any, test: Any, x: Any) -> Any:
    """Zero the lanes of x in which `test` is not above 0."""
    return builder.select(builder.fcmp_ordered(">", test, FLOATS(None)), x, FLOATS(None))


@primitive(_LANES, _LANES, _LANES)
def greater(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", x, y), y, x)


@primitive(_LANES, _LANES, _INT)
def largest(builder: Any, x: Any, count: Any) -> Any:
    """The largest of the first `count` lanes, in every lane."""
    x = builder.select(_are_first(builder, count), x, FLOATS(float("-inf")))
    while (half := x.type.count // 2) > 0:
        low, high = _pick(builder, x, x, range(half)), _pick(builder, x, x, range(half, 2 * half))
        x = builder.select(builder.fcmp_ordered("<", low, high), high, low)
    return _pick(builder, x, x, [0] * LANES)


@primitive(_LANES, _LANES)
def exp(builder: Any, x: Any) -> Any:
    """e^x as 2^n times a Taylor series. Clamping x to ±30 keeps denormals away."""
    for test, bound in (("<", -30.0), (">", 30.0)):
        x = builder.select(builder.fcmp_ordered(test, x, FLOATS(bound)), FLOATS(bound), x)

    def fused(*terms: Any) -> Any:
        return call_llvm(builder, "fmuladd", *(FLOATS(term) if isinstance(term, float) else term for term in terms))

    # A float this large has no fraction. So adding it rounds to n, and leaves 2^n's exponent in the lowest bits.
    large = 2.0**_MANTISSA_BITS + _EXPONENT_BIAS
    rounded = fused(x, 1 / np.log(2), large)
    rest = fused(builder.fsub(rounded, FLOATS(large)), -np.log(2), x)
    # The terms are taken in pairs, which the processor can work out at the same time.
    square = builder.fmul(rest, rest)
    low, middle, high = (fused(rest, 1 / factorial(power + 1), 1 / factorial(power)) for power in (0, 2, 4))
    series = fused(fused(fused(square, 1 / factorial(6), high), square, middle), square, low)
    power_of_two = builder.shl(builder.bitcast(rounded, _INTS), _INTS(_MANTISSA_BITS))
    return builder.fmul(series, builder.bitcast(power_of_two, FLOATS))


@primitive(_FLOAT, _LANES)
def total(builder: Any, x: Any) -> Any:
    while x.type.count > 1:
        x = _add_halves(builder, x)
    return builder.extract_element(x, _I32(0))


@primitive(types.none, _INT, _FOUR)
def add_totals(builder: Any, at: Any, four: Any) -> None:
    """Add each of four vectors' totals to one of four neighbouring floats."""
    p, q, r, s = (_add_halves(builder, builder.extract_value(four, i)) for i in range(4))
    blocks = _add_neighbours(builder, _add_neighbours(builder, p, q), _add_neighbours(builder, r, s))
    four_floats = pointer(builder, at, ir.VectorType(_F32, 4))
    builder.store(builder.fadd(builder.load(four_floats, align=4), _add_halves(builder, blocks)), four_floats, align=4)


@primitive(types.none, _INT, _INT)
def transpose_block(builder: Any, source: Any, target: Any) -> None:
    """Copy 8 rows of 8 floats, so that the rows become columns. On both sides, the rows lie LANES apart."""
    eight = ir.VectorType(_F32, 8)

    def row(start: Any, number: int) -> Any:
        return pointer(builder, builder.add(start, start.type(number * LANES)), eight)

    rows = [builder.load(row(source, number), align=4) for number in range(8)]
    for size in (1, 2, 4):  # Each round swaps the corners of squares of this size.
        low = [lane + (8 - size) * bool(lane & size) for lane in range(8)]
        for top in (number for number in range(8) if not number & size):
            pair = rows[top], rows[top + size]
            rows[top], rows[top + size] = _pick(builder, *pair, low), _pick(builder, *pair, [at + size for at in low])
    for number, values in enumerate(rows):
        builder.store(values, row(target, number), align=4)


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
