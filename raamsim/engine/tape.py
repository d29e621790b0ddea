"""A tape records what happens to one item, for the kernel to play forward and backward.

Items of one shape share a tape. They differ only in their *slots*: the table rows that
they fetch. Each item is played in its own *frame*, an array that holds all its vectors.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from raamsim.engine.layers import LANES, Floats, Layer, round_up

FETCH, COPY, MIX, APPLY, LOGISTIC, SOFTMAX, NOISE, COMPARE, PENALISE, LEARN = range(10)
# What an operation's gradient goes on to.
TO_A, TO_B, TO_WEIGHTS = 1, 2, 4


class Op(NamedTuple):
    """One operation. `out`, `a` and `b` are places in the frame, except in FETCH and for APPLY's `b`."""

    code: int
    out: int = 0
    a: int = 0
    b: int = 0
    width: int = 0
    layer: int = 0
    flows: int = 0
    s: float = 0.0
    t: float = 0.0


class Vector(NamedTuple):
    """A place in the frame. `live` is the learning step whose gradient reaches it, or 0."""

    start: int
    width: int
    live: int = 0

    def of(self, frame: Floats) -> Floats:
        return frame[..., self.start : self.start + self.width]


class Table(NamedTuple):
    """Constant vectors of one width, such as word codes."""

    start: int
    width: int


class Constants:
    """All the tables of one network, in one array."""

    def __init__(self) -> None:
        self.flat: Floats = np.zeros(LANES, np.float32)

    def add(self, rows: ArrayLike) -> Table:
        matrix = np.atleast_2d(np.asarray(rows, np.float32))
        table = Table(len(self.flat) - LANES, matrix.shape[1])
        # The zeros stay last, for the kernel's reading of whole vectors.
        self.flat = np.concatenate([self.flat[:-LANES], matrix.ravel(), self.flat[-LANES:]])
        return table


class Applied(NamedTuple):
    """A layer was applied: `net` is each unit's summed input, `output` its activation."""

    layer: Layer
    source: Vector
    net: Vector
    output: Vector


class Compared(NamedTuple):
    output: Vector
    target: Vector
    weight: float
    tolerance: float


class Learned(NamedTuple):
    """The weights change here. Playing the first `ops` operations includes the change."""

    ops: int


@dataclass(frozen=True)
class Note:
    """What the events that follow are for, such as a step's number in the paper."""

    topic: str
    about: tuple[object, ...]


Event = Applied | Compared | Learned | Note


class Tape:
    """Only the `trainable` layers learn. `events` tell the story for those who show it."""

    def __init__(self, trainable: Collection[Layer] = ()) -> None:
        self.ops: list[Op] = []
        self.events: list[object] = []
        self.size = 0
        self.steps = 0
        self.result = Vector(0, 0)
        self._trainable = {layer.index for layer in trainable}
        self._nets: dict[int, int] = {}
        # For a joined vector, how many of its first units need no gradient.
        self._constant: dict[int, int] = {}
        self._zeros: set[int] = set()
        self._learning_step = 1

    @property
    def most_applies(self) -> int:
        """How often the most used layer is applied."""
        return max(Counter(op.layer for op in self.ops if op.code == APPLY).values(), default=0)

    def given(self, width: int) -> Vector:
        """A vector that the caller supplies for each item. It must be recorded first."""
        assert not self.size
        return self._reserve(width, 0)

    def fetch(self, table: Table, slot: int | None = None) -> Vector:
        """The row that an item holds in `slot`, or else the table's only row."""
        out = self._reserve(table.width, 0)
        self.ops.append(Op(FETCH, out.start, table.start, -1 if slot is None else slot, out.width))
        return out

    def fetch_zeros(self, table: Table) -> Vector:
        """As `fetch`, for a table of zeros: a layer needn't multiply them."""
        self._zeros.add(self.size)
        return self.fetch(table)

    def join(self, *parts: Vector) -> Vector:
        out = self._reserve(sum(part.width for part in parts), any(map(self._flows, parts)))
        for part, place in zip(parts, self.split(out, [p.width for p in parts]), strict=True):
            flows = self._flows(part)
            self.ops.append(Op(COPY, place.start, part.start, width=part.width, flows=flows))
        self._constant[out.start] = sum(p.width for p in takewhile(lambda p: not self._flows(p), parts))
        self.size += LANES  # The last part starts anywhere, so its last lanes may overrun.
        return out

    def split(self, whole: Vector, widths: Sequence[int]) -> list[Vector]:
        starts = accumulate(widths, initial=whole.start)
        return [Vector(at, width, whole.live) for at, width in zip(starts, widths, strict=False)]

    def detach(self, vector: Vector) -> Vector:
        """The same values, with no gradient into whatever made them."""
        return Vector(vector.start, vector.width)

    def mix(self, s: float, a: Vector, t: float, b: Vector) -> Vector:
        """s a + t b"""
        flows = self._flows(a, b)
        out = self._reserve(a.width, flows)
        self.ops.append(Op(MIX, out.start, a.start, b.start, a.width, 0, flows, s, t))
        return out

    def add_noise(self, a: Vector, size: float, scale: Vector) -> Vector:
        """Add noise drawn evenly from ±size, times `scale` unit by unit."""
        if not size:
            return a
        flows = self._flows(a)
        out = self._reserve(a.width, flows)
        self.ops.append(Op(NOISE, out.start, a.start, scale.start, a.width, 0, flows, size))
        return out

    def apply(self, layer: Layer, source: Vector, extra: Vector | None = None, softmax: bool = False) -> Vector:
        """logistic(W source + bias + extra), with 0 for each lesioned unit."""
        assert source.width == layer.inputs
        flows = self._flows(source) | TO_WEIGHTS * (layer.index in self._trainable)
        net = self._reserve(layer.outputs, flows)
        constant, used = self._constant.get(source.start, 0), 0 if source.start in self._zeros else source.width
        self.ops.append(Op(APPLY, net.start, source.start, constant, used, layer.index, flows))
        if extra:
            net = self.mix(1, net, 1, extra)
        out = self._reserve(net.width, self._flows(net))
        code = SOFTMAX if softmax else LOGISTIC
        self.ops.append(Op(code, out.start, net.start, 0, net.width, layer.index, self._flows(net)))
        self._nets[out.start] = net.start
        self.events.append(Applied(layer, source, net, out))
        return out

    def net_input(self, output: Vector) -> Vector:
        """The summed input behind a layer's output, or behind a part of it."""
        start = next(at for at in reversed(self._nets) if at <= output.start)
        return output._replace(start=self._nets[start] + output.start - start)

    def compare(self, output: Vector, target: Vector, weight: float = 1.0, tolerance: float = 0.0) -> None:
        """Squared error. A unit within `tolerance` of its target passes nothing back."""
        self._compare(output, output, target, weight, tolerance)

    def compare_cross_entropy(self, output: Vector, target: Vector, weight: float = 1.0) -> None:
        """Cross-entropy, whose gradient at the net input is simply output minus target."""
        self._compare(self.net_input(output), output, self.detach(target), weight, 0.0)

    def penalise(self, vector: Vector, weight: float) -> None:
        """Pull a vector toward zero. This doesn't count as error."""
        flows = self._flows(vector)
        self.ops.append(Op(PENALISE, 0, vector.start, 0, vector.width, 0, flows, weight))

    def learn(self) -> None:
        """Back-propagate every comparison since the last call, and change the weights."""
        self.ops.append(Op(LEARN))
        self.events.append(Learned(len(self.ops)))
        self._learning_step += 1

    def record(self, event: object) -> None:
        """Add a model's own event, such as the start of a step in its paper, to `events`."""
        self.events.append(event)

    def note(self, topic: str, *about: object) -> None:
        self.events.append(Note(topic, about))

    def _compare(self, blamed: Vector, output: Vector, target: Vector, weight: float, tolerance: float) -> None:
        assert output.width == target.width
        places = blamed.start, output.start, target.start
        flows = self._flows(output, target)
        self.ops.append(Op(COMPARE, *places, output.width, 0, flows, weight, tolerance))
        self.events.append(Compared(output, target, weight, tolerance))

    def _flows(self, a: Vector, b: Vector | None = None) -> int:
        now = self._learning_step
        return TO_A * (a.live == now) | TO_B * (b is not None and b.live == now)

    def _reserve(self, width: int, live: int) -> Vector:
        vector = Vector(self.size, width, self._learning_step if live else 0)
        self.size += round_up(width)
        return vector
