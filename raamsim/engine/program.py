"""Items and their tapes, packed into the arrays that the kernel reads."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from raamsim.engine.arguments import ITEM_COLUMNS, OP_COLUMNS, TAPE_COLUMNS
from raamsim.engine.calls import Call
from raamsim.engine.layers import ROW_TILE, Floats, Ints, Layout, Weights
from raamsim.engine.tape import APPLY, TO_A, Constants, Tape
from raamsim.interruption import check_interrupted

Item = tuple[Tape, Sequence[int]]
# Evaluating can be interrupted after about so many multiplications: some hundredths of a second.
_WORK_AT_ONCE = 500_000_000


class Program:
    """A list of items, each a tape and the slots that it fetches. They are checked here, once."""

    def __init__(self, constants: Constants, items: Sequence[Item]) -> None:
        self.constants = constants
        self.items = items
        tape_numbers: dict[Tape, int] = {}
        slot_counts = np.array([len(slots) for _, slots in items], np.int64)
        self.item_table = np.zeros(len(items), ITEM_COLUMNS)
        self.item_table["tape"] = [tape_numbers.setdefault(tape, len(tape_numbers)) for tape, _ in items]
        self.item_table["first_slot"] = slot_counts.cumsum() - slot_counts
        self.slots: Ints = np.fromiter(chain.from_iterable(slots for _, slots in items), np.int64)
        self.tapes = list(tape_numbers)

        self.ops = np.empty(sum(len(tape.ops) for tape in self.tapes), OP_COLUMNS)
        self.tape_table = np.zeros(len(self.tapes), TAPE_COLUMNS)
        first_op = 0
        for number, tape in enumerate(self.tapes):
            check_interrupted()
            tape.check(constants)
            end_op = first_op + len(tape.ops)
            self.ops[first_op:end_op] = tape.op_table
            self.tape_table[number] = (first_op, end_op, tape.size, tape.result.start, tape.steps, tape.first_live)
            first_op = end_op
        self.frame_size = max((tape.size for tape in self.tapes), default=0)
        self.mean_frame_size = self.tape_table["frame_size"][self.item_table["tape"]].sum() / max(len(items), 1)
        self.most_applies = max((tape.most_applies for tape in self.tapes), default=0)
        self.takes_given = any(tape.given_width for tape in self.tapes)
        self.is_stream = any(tape.is_of_stream for tape in self.tapes)
        self._layers = set(chain.from_iterable(tape.layers.values() for tape in self.tapes))
        self._result_widths = {tape.result.width for tape in self.tapes}
        self._learns_before_result = any(tape.learns_before_result for tape in self.tapes)
        self._check_slots(slot_counts)

    def __len__(self) -> int:
        return len(self.item_table)

    def first_blamed(self, layout: Layout) -> Ints:
        """Return, for each layer, the first input that gets a gradient."""
        first_blamed: Ints = layout.table["inputs"].copy()
        for layer, first in self._first_blamed.items():
            first_blamed[layer] = first - first % ROW_TILE
        return first_blamed

    @cached_property
    def _first_blamed(self) -> dict[int, int]:
        """For each layer that passes a gradient back, the first input that ever needs it."""
        passing = self.ops[(self.ops["code"] == APPLY) & (self.ops["flows"] & TO_A > 0)]
        return {int(layer): int(passing["b"][passing["layer"] == layer].min()) for layer in np.unique(passing["layer"])}

    def call(self, weights: Weights) -> Call:
        """Return a call of the kernel that has been given this program, and the network that it is played on."""
        for layer in self._layers:
            weights.check_layer(layer)
        call, layers = Call(), weights.layout.table
        call.give(ops=self.ops, tapes=self.tape_table, items=self.item_table, slots=self.slots)
        call.give(constants=self.constants.flat, layers=layers, layer_count=len(layers))
        call.give(weights=weights.flat, weight_count=len(weights.flat))
        return call

    def evaluate(self, weights: Weights, width: int, given: Floats | None = None) -> Floats:
        """Play forward, and return each tape's `result`, shaped (items, width).

        With `given`, shaped (n, the tape's given width), the only item is played once for each row.
        """
        if self._result_widths - {width}:
            raise ValueError(f"Each tape's `result` must be set to a vector of {width} units.")
        if self._learns_before_result:
            raise ValueError("Evaluating stops at a tape's first `learn`, so its result must come before that.")
        return self._play(weights, width, given)

    def _play(self, weights: Weights, width: int, given: Floats | None) -> Floats:
        if self.is_stream:
            raise ValueError("The items of a stream can only be trained on.")
        if given is None:
            if self.takes_given:
                raise ValueError("This tape starts from a given vector, but none was given.")
            order = np.argsort(self.item_table["tape"], kind="stable")
            inputs = np.zeros((len(order), 0), np.float32)
        else:
            inputs = np.require(given, np.float32, ["C", "W"])
            if len(self) != 1:
                raise ValueError(f"Vectors can be given only to a program of one item, not of {len(self)}.")
            if inputs.shape[1:] != (self.tapes[0].given_width,):
                raise ValueError(f"`given` must be shaped (n, {self.tapes[0].given_width}), not {inputs.shape}.")
            order = np.zeros(len(inputs), np.int64)
        results = np.empty((len(order), width), np.float32)
        step = max(1, _WORK_AT_ONCE // max(1, self.most_applies * sum(layer.size for layer in self._layers)))
        for first in range(0, len(order), step):
            check_interrupted()
            part = slice(first, first + step)
            self.call(weights).evaluate(order[part], inputs[part], results[part], self.frame_size)
        if given is None:
            results[order] = results.copy()
        return results

    def _check_slots(self, slot_counts: Ints) -> None:
        """Every item at once, since a loop over them would be slow."""
        tape_of_item = self.item_table["tape"]
        needed = np.array([max(tape.slot_rows, default=-1) + 1 for tape in self.tapes], np.int64)[tape_of_item]
        if (slot_counts < needed).any():
            item = np.argmax(slot_counts < needed)
            raise ValueError(f"Item {item} has {slot_counts[item]} slots, but its tape fetches {needed[item]}.")
        # For each tape and slot, the rows of the table that is fetched from, or 0 if there is none.
        rows = np.zeros((len(self.tapes), slot_counts.max(initial=0)), np.int64)
        for number, tape in enumerate(self.tapes):
            check_interrupted()
            rows[number, list(tape.slot_rows)] = list(tape.slot_rows.values())
        offsets = tape_of_item * rows.shape[1] - self.item_table["first_slot"]
        limits = rows.ravel()[np.repeat(offsets, slot_counts) + np.arange(len(self.slots))]
        is_outside = (limits > 0) & ((self.slots < 0) | (self.slots >= limits))
        if is_outside.any():
            at = np.argmax(is_outside)
            item = np.argmax(slot_counts.cumsum() > at)
            raise ValueError(f"Item {item} asks for row {self.slots[at]} of a table with rows 0 to {limits[at] - 1}.")


def trace(constants: Constants, item: Item, weights: Weights, given: Floats | None = None) -> Floats:
    """Play one item forward, as far as its first `learn`, and return its whole frame."""
    program = Program(constants, [item])
    program.tape_table["result"] = 0
    frames = program._play(weights, program.frame_size, None if given is None else given[None])
    return frames.ravel()
