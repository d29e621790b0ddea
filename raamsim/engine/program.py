"""Items and their tapes, packed into the arrays that the kernel reads."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np

from raamsim.engine.layers import Floats, Ints, Weights, aligned_zeros
from raamsim.engine.tape import Constants, Tape

Item = tuple[Tape, Sequence[int]]
_ITEMS_AT_ONCE = 8


class Program:
    """A list of items, each a tape and the slots that it fetches."""

    def __init__(self, constants: Constants, items: Sequence[Item]) -> None:
        self.constants = constants
        self.items = items
        numbers: dict[Tape, int] = {}
        tape_of = [numbers.setdefault(tape, len(numbers)) for tape, _ in items]
        self.tapes = list(numbers)
        lengths = np.array([len(slots) for _, slots in items], np.int64)
        self.item_table: Ints = np.column_stack([np.array(tape_of, np.int64), _starts(lengths)])
        self.slots: Ints = np.fromiter(chain.from_iterable(s for _, s in items), np.int64)

        every_op = chain.from_iterable(op for tape in self.tapes for op in tape.ops)
        ops = np.fromiter(every_op, np.float64).reshape(-1, 9)
        self.ops = ops[:, :7].astype(np.int32)
        self.factors = ops[:, 7:].astype(np.float32)
        counts = np.array([len(tape.ops) for tape in self.tapes], np.int64)
        rest = [(tape.size, tape.result.start, tape.steps) for tape in self.tapes]
        self.tape_table: Ints = np.column_stack(
            [_starts(counts), counts.cumsum(), np.array(rest, np.int64).reshape(-1, 3)]
        )
        self.frame_size = max((tape.size for tape in self.tapes), default=0)
        self.most_applies = max((tape.most_applies for tape in self.tapes), default=0)

    def __len__(self) -> int:
        return len(self.items)

    def arrays(self, weights: Weights) -> tuple[np.ndarray, ...]:
        """The kernel's first argument."""
        tables = self.tape_table, self.item_table, self.slots, weights.layout.table()
        return self.ops, self.factors, *tables, self.constants.flat, weights.flat

    def evaluate(self, weights: Weights, width: int, given: Floats | None = None) -> Floats:
        """Play forward, on tapes that don't learn. Returns each result, shaped (items, width).

        With `given`, shaped (n, any), the first item is played once for each of its rows.
        """
        from raamsim.engine import kernel  # Late: loading numba takes a while.

        if given is None:
            order = np.argsort(self.item_table[:, 0], kind="stable")
            inputs = np.zeros((len(order), 0), np.float32)
        else:
            order = np.zeros(len(given), np.int64)
            inputs = np.require(given, np.float32, ["C", "W"])
        results = np.empty((len(order), width), np.float32)
        frames = aligned_zeros(_ITEMS_AT_ONCE * self.frame_size)
        kernel.evaluate(self.arrays(weights), order, inputs, results, frames, _ITEMS_AT_ONCE)
        if given is None:
            results[order] = results.copy()
        return results


def trace(constants: Constants, item: Item, weights: Weights, given: Floats | None = None) -> Floats:
    """Play one item forward, and return its whole frame."""
    program = Program(constants, [item])
    program.tape_table[0, 3] = 0
    return program.evaluate(weights, item[0].size, None if given is None else given[None])[0]


def _starts(lengths: Ints) -> Ints:
    return lengths.cumsum() - lengths
