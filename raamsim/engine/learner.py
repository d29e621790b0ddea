"""Weights in training, with the state of their optimiser."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from raamsim.engine import calls, machine_code
from raamsim.engine.arguments import Method, Schedule
from raamsim.engine.calls import Moments, Played
from raamsim.engine.layers import CENTRE, Floats, Ints, Layer, Weights
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import MEMORY_SIZE, Constants, Learned

__all__ = ["Learner", "Method", "Played", "Schedule", "WeightChange", "shuffled"]

_NEGLIGIBLE_CHANGE = 1e-12


class WeightChange(NamedTuple):
    """One learning step: the frame as it was computed, and the weights on either side."""

    frame: Floats
    before: Weights
    after: Weights

    def differences(self) -> dict[Layer, Floats]:
        """For each layer that moved by more than the last dregs of momentum."""
        every = {layer: self.after.matrix(layer) - self.before.matrix(layer) for layer in self.after.layout.layers}
        return {layer: delta for layer, delta in every.items() if np.abs(delta).max() > _NEGLIGIBLE_CHANGE}


@dataclass
class Learner:
    """`velocity` is Adam's first moment too. `updates` counts each layer's changes. See `Tape.recall` for `memory`."""

    weights: Weights
    velocity: Weights
    variance: Weights
    updates: Ints
    memory: Floats = field(default_factory=lambda: np.full(MEMORY_SIZE, CENTRE, np.float32))

    @classmethod
    def starting_from(cls, weights: Weights) -> Learner:
        layout = weights.layout
        velocity, variance = Weights(layout, alive=False), Weights(layout, alive=False)
        return cls(weights, velocity, variance, np.zeros(len(layout.layers), np.int64))

    @staticmethod
    def warm_up() -> None:
        """Load the kernel or, the first time on a machine, compile it."""
        machine_code.kernel()

    def is_finite(self) -> bool:
        return all(part.is_finite() for part in (self.weights, self.velocity, self.variance))

    def copy(self) -> Learner:
        parts = self.weights.copy(), self.velocity.copy(), self.variance.copy()
        return Learner(*parts, self.updates.copy(), self.memory.copy())

    def train(self, program: Program, method: Method, schedule: Schedule, seed: int, cursor: int, items: int) -> Played:
        """Train from item number `cursor` of the schedule's first epoch.

        Stops after the batch that reaches `items`, or at the schedule's end. Order and noise
        follow from the seed and the epoch alone, so any slicing gives the same weights.
        """
        return self._train(program, method, schedule, seed, cursor, items)[0]

    def preview(
        self, constants: Constants, item: Item, method: Method, schedule: Schedule, seed: int
    ) -> list[WeightChange]:
        """What each learning step of one item would do. This learner is left as it is."""
        program = Program(constants, [item])
        tape, _ = item
        changes: list[WeightChange] = []
        for event in tape.events:
            if isinstance(event, Learned):
                program.tape_table["end_op"] = event.ops
                twin = self.copy()
                _, frame = twin._train(program, method, schedule, seed, cursor=0, items=1)
                before = changes[-1].after if changes else self.weights.copy()
                changes.append(WeightChange(frame[: tape.size].copy(), before, twin.weights))
        return changes

    def _train(
        self, program: Program, method: Method, schedule: Schedule, seed: int, cursor: int, items: int
    ) -> tuple[Played, Floats]:
        packed = program.packed(self.weights)
        self._check(program, method, schedule, cursor)
        moments = Moments(self.velocity.flat, self.variance.flat, self.updates, self.memory)
        needs = program.needs(self.weights.layout)
        return calls.train(packed, moments, method, schedule, seed=seed, cursor=cursor, wanted=items, needs=needs)

    def _check(self, program: Program, method: Method, schedule: Schedule, cursor: int) -> None:
        if not 0 <= cursor <= len(program):
            raise ValueError(f"The cursor is at {cursor}, outside the program's {len(program)} items.")
        if method.batch < 1:
            raise ValueError(f"A batch needs at least one item, not {method.batch}.")
        if program.is_stream and method.batch > 1:
            raise ValueError("The items of a stream come one at a time, so they can't be put in batches.")
        if len(schedule.rates) != len(schedule.momenta):
            raise ValueError("A schedule needs as many momenta as rates: one of each for every epoch.")
        if program.takes_given:
            raise ValueError("A tape with a given vector can't be trained. Fetch its input from a table.")
        sizes_match = len(self.velocity.flat) == len(self.variance.flat) == len(self.weights.flat)
        if not sizes_match or len(self.updates) != len(self.weights.layout.layers) or self.updates.dtype != np.int64:
            raise ValueError("The optimiser's state belongs to another layout than the weights.")


def shuffled(program: Program, seed: int, epoch: int) -> Ints:
    """The order in which an epoch presents the items."""
    return calls.shuffle(len(program), seed, epoch, program.is_stream)
