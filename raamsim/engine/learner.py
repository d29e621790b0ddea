"""Weights in training, with the state of their optimiser."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.engine import arguments, machine_code
from raamsim.engine.calls import Call
from raamsim.engine.layers import CENTRE, Floats, Ints, Layer, Weights
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import MEMORY_SIZE, Constants, Learned

_NEGLIGIBLE_CHANGE = 1e-12
# No useful weight comes near this. Far beyond it, the products of a few weights would overflow float32.
_LARGEST_WEIGHT = 1e6


class Method(NamedTuple):
    """Momentum, or AdamW whose first beta is the momentum.

    With `clip`, Adam scales down a layer's gradient if it is more than so many times its recent size.
    """

    adam: bool = False
    batch: int = 1
    decay: float = 0.0
    clip: float = 0.0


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

    def has_diverged(self) -> bool:
        is_finite = np.isfinite(self.velocity.flat).all() and np.isfinite(self.variance.flat).all()
        return not (is_finite and np.abs(self.weights.flat).max() <= _LARGEST_WEIGHT)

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
        call, layout, errors = program.call(self.weights), self.weights.layout, np.zeros(len(schedule.rates))
        self._check(program, method, schedule, cursor)
        batch, blamed = min(method.batch, len(program)), program.first_blamed(layout)
        frames = call.make_room(layout.table, blamed, batch, program.frame_size, program.most_applies)
        _give_order(call, program, seed, schedule.first_epoch)
        call.give(velocity=self.velocity.flat, variance=self.variance.flat, update_counts=self.updates)
        call.give(memory=self.memory, adam=method.adam, decay=method.decay, clip=method.clip)
        call.give(rates=np.array(schedule.rates, float), momenta=np.array(schedule.momenta, float), epochs=len(errors))
        call.give(cursor=cursor, wanted=items, errors=errors)
        call.train(program.mean_frame_size)
        return Played(call.record.items_played, call.record.steps_played, errors), frames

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
    """Return the order in which an epoch presents the items."""
    call = Call()
    order = _give_order(call, program, seed, epoch)
    call.run(arguments.SHUFFLE)
    return order


def _give_order(call: Call, program: Program, seed: int, epoch: int) -> Ints:
    """Give a call all that it needs to shuffle, and return the array in which it leaves the order."""
    order = np.zeros(len(program), np.int64)
    call.give(item_count=len(order), seed=seed, first_epoch=epoch, keeps_order=program.is_stream, order=order)
    return order
