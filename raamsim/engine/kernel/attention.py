"""The operations of attention: a query against a list of keys, and a blend of a list of values.

A list has a row for each unit and a column for each of its vectors, so that one instruction serves 16 of them. Its
rows lie `op.step` apart, and rows of zeros make up a multiple of four. Each head has an equal share of the rows, and
its own weights. As in `playing`, the gradient of the value at the address `a` lies at `a + shadow`.
"""

from typing import Any

from raamsim.engine.kernel import lanes
from raamsim.engine.kernel.lanes import add_to, fma, helper, keep_first, load, splat, splat_at, store
from raamsim.engine.kernel.tables import Op, floats
from raamsim.engine.layers import LANES
from raamsim.engine.tape import HEAD_STEP


@helper
def append(op: Op, vector: int, column: int) -> None:
    """Write a vector into a column of a list."""
    for unit in range(op.width):
        floats(column)[unit * op.step] = floats(vector)[unit]
    for unit in range(op.width, _rounded_up(op.width, HEAD_STEP)):
        floats(column)[unit * op.step] = 0


@helper
def append_backward(op: Op, vector: int, column: int, shadow: int) -> None:
    for unit in range(op.width):
        floats(vector + shadow)[unit] += floats(column + shadow)[unit * op.step]


@helper
def attend(op: Op, query: int, keys: int, weights: int) -> None:
    """For each head, write the softmax of its query's dot products with the keys."""
    size, room = _head_sizes(op)
    for head in range(op.heads):
        for j in range(0, room, LANES):
            products = _sum_of_rows(query + head * size, keys + head * size * op.step + j, size, op.step)
            store(weights + head * room + j, splat(op.s) * products)
    for head in range(op.heads):
        softmax(weights + head * room, weights + head * room, op.length)


@helper
def attend_backward(op: Op, query: int, keys: int, weights: int, shadow: int) -> None:
    size, room = _head_sizes(op)
    for head in range(op.heads):
        own, rows, sums = weights + head * room, keys + head * size * op.step, splat(0.0)
        for j in range(own, own + room, LANES):
            sums = fma(load(j), load(j + shadow), sums)
        mean = splat(lanes.total(sums))
        for j in range(own, own + room, LANES):  # The weights' gradient becomes that of the dot products.
            store(j + shadow, splat(op.s) * load(j) * (load(j + shadow) - mean))
        _add_sum_of_columns(own + shadow, rows, size, op, query + head * size + shadow)
        _add_outer_product(query + head * size, own + shadow, size, op, rows + shadow)


@helper
def blend(op: Op, weights: int, values: int, out: int) -> None:
    """For each head, add up its share of the values, each times its weight."""
    size, room = _head_sizes(op)
    for j in range(0, op.width, LANES):
        store(out + j, splat(0.0))
    for head in range(op.heads):
        _add_sum_of_columns(weights + head * room, values + head * size * op.step, size, op, out + head * size)


@helper
def blend_backward(op: Op, weights: int, values: int, out: int, shadow: int) -> None:
    size, room = _head_sizes(op)
    for head in range(op.heads):
        own, rows, blame = weights + head * room, values + head * size * op.step, out + head * size + shadow
        for j in range(0, room, LANES):
            add_to(own + j + shadow, _sum_of_rows(blame, rows + j, size, op.step), op.length - j)
        _add_outer_product(blame, own, size, op, rows + shadow)


@helper
def softmax(x: int, out: int, width: int) -> None:
    """Turn some numbers into positive ones that add up to 1."""
    largest, sums = splat_at(x), splat(0.0)
    for j in range(0, width, LANES):
        largest = lanes.greater(largest, lanes.largest(load(x + j), width - j))
    for j in range(0, width, LANES):
        power = keep_first(lanes.exp(load(x + j) - largest), width - j)
        store(out + j, power)
        sums = sums + power
    divisor = splat(lanes.total(sums))
    for j in range(0, width, LANES):
        store(out + j, load(out + j) / divisor)


@helper
def _rounded_up(count: int, multiple: int) -> Any:
    return (count + multiple - 1) & -multiple


@helper
def _head_sizes(op: Op) -> Any:
    """Return how many rows of the list a head has, and how much room its weights take."""
    return _rounded_up(op.width, HEAD_STEP) // max(op.heads, 1), _rounded_up(op.length, LANES)


@helper
def _sum_of_rows(factors: int, rows: int, count: int, pitch: int) -> Any:
    """Add up some rows, each times its factor. Two sums grow side by side, as each addition must wait for the last."""
    even = odd = splat(0.0)
    for row in range(0, count, 2):
        even = fma(splat_at(factors + row), load(rows + row * pitch), even)
        odd = fma(splat_at(factors + row + 1), load(rows + (row + 1) * pitch), odd)
    return even + odd


@helper
def _add_sum_of_columns(factors: int, rows: int, count: int, op: Op, out: int) -> None:
    """Add up the columns of some rows, each times its factor, and add the result to `out`."""
    for row in range(0, count, HEAD_STEP):
        p = q = r = s = splat(0.0)
        for j in range(0, op.length, LANES):
            factor, at = load(factors + j), rows + row * op.step + j
            p, q = fma(factor, load(at), p), fma(factor, load(at + op.step), q)
            r, s = fma(factor, load(at + 2 * op.step), r), fma(factor, load(at + 3 * op.step), s)
        lanes.add_totals(out + row, (p, q, r, s))


@helper
def _add_outer_product(by_row: int, by_column: int, count: int, op: Op, rows: int) -> None:
    """Add to each number of some rows its row's factor times its column's."""
    for j in range(0, op.length, LANES):
        factors = load(by_column + j)
        for row in range(count):
            at = rows + row * op.step + j
            store(at, fma(splat_at(by_row + row), factors, load(at)))
