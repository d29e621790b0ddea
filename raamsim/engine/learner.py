"""Weights in training, with the state of their optimiser."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.engine.arguments import USE_COLUMNS, Method, Optimiser, Schedule
from raamsim.engine.layers import LANES, Floats, Ints, Layer, Layout, Weights, aligned_zeros, round_up
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Constants, Learned, Tape

__all__ = ["Change", "Learner", "Method", "Played", "Schedule", "shuffled"]

_NEGLIGIBLE_CHANGE = 1e-12


class Played(NamedTuple):
    """`errors` holds the summed squared error of each epoch of the schedule."""

    items: int
    steps: int
    errors: NDArray[np.float64]


class Change(NamedTuple):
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
    """`velocity` is Adam's first moment too. `updates` counts each layer's changes."""

    weights: Weights
    velocity: Weights
    variance: Weights
    updates: Ints

    @classmethod
    def starting_from(cls, weights: Weights) -> Learner:
        layout = weights.layout
        velocity, variance = Weights(layout, alive=False), Weights(layout, alive=False)
        return cls(weights, velocity, variance, np.zeros(len(layout.layers), np.int64))

    @staticmethod
    @cache
    def warm_up() -> None:
        """Load the kernel or, the first time on a machine, compile it."""
        layout, tape, constants = Layout(), Tape(), Constants()
        layout.add("any", 1, 1)
        tape.result = tape.fetch(constants.add([0.0]))
        program = Program(constants, [(tape, [])])
        learner = Learner.starting_from(Weights(layout))
        learner.train(program, Method(), Schedule(0, np.ones(1), np.ones(1)), 0, 0, 1)
        program.evaluate(learner.weights, 1)

    def is_finite(self) -> bool:
        return all(part.is_finite() for part in (self.weights, self.velocity, self.variance))

    def copy(self) -> Learner:
        return Learner(self.weights.copy(), self.velocity.copy(), self.variance.copy(), self.updates.copy())

    def train(self, program: Program, method: Method, schedule: Schedule, seed: int, cursor: int, items: int) -> Played:
        """Train from item number `cursor` of the schedule's first epoch.

        Stops after the batch that reaches `items`, or at the schedule's end. Order and noise
        follow from the seed and the epoch alone, so any slicing gives the same weights.
        """
        return self._train(program, method, schedule, seed, cursor, items)[0]

    def preview(self, constants: Constants, item: Item, method: Method, schedule: Schedule, seed: int) -> list[Change]:
        """What each learning step of one item would do. This learner is left as it is."""
        program = Program(constants, [item])
        tape, _ = item
        changes: list[Change] = []
        for event in tape.events:
            if isinstance(event, Learned):
                program.tape_table["end_op"] = event.ops
                twin = self.copy()
                _, frame = twin._train(program, method, schedule, seed, cursor=0, items=1)
                before = changes[-1].after if changes else self.weights.copy()
                changes.append(Change(frame[: tape.size].copy(), before, twin.weights))
        return changes

    def _train(
        self, program: Program, method: Method, schedule: Schedule, seed: int, cursor: int, items: int
    ) -> tuple[Played, Floats]:
        from raamsim.engine import kernel  # Late: loading numba takes a while.

        packed = program.packed(self.weights)
        self._check(program, method, schedule, cursor)
        layers = self.weights.layout.layers
        # Always the same types, or numba would compile the kernel again.
        method = Method(
            bool(method.adam), int(min(method.batch, len(program))), float(method.decay), float(method.clip)
        )
        most_uses = method.batch * program.most_applies
        widest = max(round_up(layer.inputs) + round_up(layer.outputs) for layer in layers)
        frames, scratch = _workspace(2 * method.batch * program.frame_size, most_uses * widest)
        uses = np.empty((len(layers), most_uses), USE_COLUMNS)
        use_counts = np.zeros(len(layers), np.int64)
        optimiser = Optimiser(self.velocity.flat, self.variance.flat, self.updates, uses, use_counts, scratch)
        errors = np.zeros(len(schedule.rates))
        done, steps = kernel.train(packed, optimiser, method, schedule, seed, cursor, items, frames, errors)
        return Played(done, steps, errors), frames

    def _check(self, program: Program, method: Method, schedule: Schedule, cursor: int) -> None:
        if not 0 <= cursor <= len(program):
            raise ValueError(f"The cursor is at {cursor}, outside the program's {len(program)} items.")
        if method.batch < 1:
            raise ValueError(f"A batch needs at least one item, not {method.batch}.")
        if len(schedule.rates) != len(schedule.momenta):
            raise ValueError("A schedule needs as many momenta as rates: one of each for every epoch.")
        if program.takes_given:
            raise ValueError("A tape with a given vector can't be trained. Fetch its input from a table.")
        sizes_match = len(self.velocity.flat) == len(self.variance.flat) == len(self.weights.flat)
        if not sizes_match or len(self.updates) != len(self.weights.layout.layers):
            raise ValueError("The optimiser's state belongs to another layout than the weights.")


_local = threading.local()


def _workspace(frames: int, scratch: int) -> tuple[Floats, Floats]:
    """Memory that a thread uses again for every slice: fresh pages cost more than a short slice does."""
    if len(getattr(_local, "memory", ())) < frames + scratch + LANES:
        _local.memory = aligned_zeros(frames + scratch + LANES)
    _local.memory[: frames + LANES] = 0
    return _local.memory[:frames], _local.memory[frames + LANES :]


def shuffled(program: Program, method: Method, seed: int, epoch: int) -> Ints:
    """The order in which an epoch presents the items."""
    from raamsim.engine import kernel

    order: Ints = kernel.shuffle(program.item_table, min(method.batch, len(program)), seed, epoch)
    return order
