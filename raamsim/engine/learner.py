"""Weights in training, with the state of their optimiser."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.engine.layers import LANES, Floats, Ints, Layer, Layout, Weights, aligned_zeros, round_up
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Constants, Learned, Tape


class Method(NamedTuple):
    """Momentum, or AdamW whose first beta is the momentum."""

    adam: bool = False
    batch: int = 1
    decay: float = 0.0


class Schedule(NamedTuple):
    """The rate and the momentum of each epoch from `first_epoch` on."""

    first_epoch: int
    rates: NDArray[np.float64]
    momenta: NDArray[np.float64]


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
        return {layer: delta for layer, delta in every.items() if np.abs(delta).max() > 1e-12}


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
        return cls(weights, Weights(layout), Weights(layout), np.zeros(len(layout.layers), np.int64))

    @staticmethod
    @cache
    def warm_up() -> None:
        """Load the kernel or, the first time on a machine, compile it."""
        layout, tape, constants = Layout(), Tape(), Constants()
        layout.add("any", 1, 1)
        tape.result = tape.fetch(constants.add([0.0]))
        program, learner = Program(constants, [(tape, [])]), Learner.starting_from(Weights(layout))
        learner.train(program, Method(), Schedule(0, np.ones(1), np.ones(1)), 0, 0, 1)
        program.evaluate(learner.weights, 1)

    def is_finite(self) -> bool:
        return all(part.is_finite() for part in (self.weights, self.velocity, self.variance))

    def copy(self) -> Learner:
        moments = self.velocity.copy(), self.variance.copy()
        return Learner(self.weights.copy(), *moments, self.updates.copy())

    def train(self, program: Program, method: Method, schedule: Schedule, seed: int, cursor: int, items: int) -> Played:
        """Train from item number `cursor` of the schedule's first epoch.

        Stops after the batch that reaches `items`, or at the schedule's end. Order and noise
        follow from the seed and the epoch alone, so any slicing gives the same weights.
        """
        return self._train(program, method, schedule, seed, cursor, items)[0]

    def preview(self, constants: Constants, item: Item, method: Method, schedule: Schedule, seed: int) -> list[Change]:
        """What each learning step of one item would do. This learner is left as it is."""
        program = Program(constants, [item])
        changes: list[Change] = []
        for event in item[0].events:
            if isinstance(event, Learned):
                program.tape_table[0, 1] = event.ops
                twin = self.copy()
                frame = twin._train(program, method, schedule, seed, 0, 1)[1]
                before = changes[-1].after if changes else self.weights.copy()
                changes.append(Change(frame[: item[0].size].copy(), before, twin.weights))
        return changes

    def _train(
        self, program: Program, method: Method, schedule: Schedule, seed: int, cursor: int, items: int
    ) -> tuple[Played, Floats]:
        from raamsim.engine import kernel  # Late: loading numba takes a while.

        batch = min(method.batch, len(program))
        widest = max(round_up(x.inputs) + round_up(x.outputs) for x in self.weights.layout.layers)
        frames, scratch = _workspace(2 * batch * program.frame_size, batch * program.most_applies * widest)
        uses = np.empty((len(self.updates), batch * program.most_applies, 2), np.int64)
        errors = np.zeros(len(schedule.rates))
        done, steps = kernel.train(
            program.arrays(self.weights),
            (self.velocity.flat, self.variance.flat, self.updates, uses, scratch),
            (bool(method.adam), int(batch), float(method.decay)),
            tuple(schedule),
            (seed, cursor, items),
            frames,
            errors,
        )
        return Played(done, steps, errors), frames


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

    return kernel.shuffle(program.item_table, min(method.batch, len(program)), seed, epoch)
