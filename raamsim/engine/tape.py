"""A tape records what happens to one item, for the kernel to play forward and backward.

Items of one shape share a tape. They differ only in their *slots*: the table rows that
they fetch. Each item is played in its own *frame*, an array that holds all its vectors.
"""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from raamsim.engine.arguments import OP_COLUMNS
from raamsim.engine.layers import LANES, Floats, Layer, Records, round_up

FETCH, COPY, MIX, APPLY, LOGISTIC, SOFTMAX, NOISE, COMPARE, PENALISE, LEARN, TANH, PRODUCT = range(12)
RECALL, REMEMBER, RELU, NORMALISE, CHOOSE, APPEND, ATTEND, BLEND = range(12, 20)
NORM_EPSILON = 1e-5
HEAD_STEP = 4  # Where attention has several heads, the units of each are a multiple of this.
_LONGEST_LIST = 2**14
MEMORY_SIZE = 1_024  # The most that one item can leave for the next.
_SQUASHES = {"logistic": LOGISTIC, "tanh": TANH, "relu": RELU, "none": None}
# What an operation's gradient goes on to.
TO_A, TO_B, TO_WEIGHTS = 1, 2, 4
NO_SLOT = -1
_tape_numbers = count()


class Op(NamedTuple):
    """One operation. `out`, `a` and `b` are places in the frame, and `s` and `t` are factors.

    In FETCH, `a` is a table's start and `b` a slot. The table's rows lie `step` apart.
    In APPLY, the first `b` inputs need no gradient.
    In COMPARE, `out` is where the blame goes, `s` is the weight and `t` the tolerance.
    In ATTEND and BLEND, `b` is a list of vectors, of which the first `length` are used. Its rows lie `step` apart.
    """

    code: int
    out: int = 0
    a: int = 0
    b: int = 0
    width: int = 0
    layer: int = 0
    flows: int = 0
    s: float = 0.0
    t: float = 0.0
    step: int = 0
    length: int = 0
    heads: int = 0


class Vector(NamedTuple):
    """A place in the frame. `live` is the learning step whose gradient reaches it, or 0."""

    start: int
    width: int
    live: int
    tape_number: int
    is_softmax: bool = False

    def of(self, frame: Floats) -> Floats:
        return frame[..., self.start : self.start + self.width]


class VectorList(NamedTuple):
    """The keys or the values of attention: `length` vectors of one `width`, in a `place` that has `room` for more."""

    place: Vector
    width: int
    room: int
    length: int = 0


class Table(NamedTuple):
    """Constant vectors of one width, such as word codes. Row n starts at `start + n * step`."""

    start: int
    width: int
    rows: int
    step: int


class Constants:
    """All the tables of one network, in one array."""

    def __init__(self) -> None:
        self.flat: Floats = np.zeros(LANES, np.float32)
        self.tables: set[Table] = set()

    def add(self, rows: ArrayLike) -> Table:
        matrix = np.atleast_2d(np.asarray(rows, np.float32))
        if matrix.ndim != 2:
            raise ValueError(f"A table must be shaped (rows, width), not {matrix.shape}.")
        count, width = matrix.shape
        return self._place(matrix.ravel(), 0, width, count, step=width)

    def add_one_hot(self, count: int) -> Table:
        """Row n has only unit n on. The rows are windows on one strip of zeros, with a 1 in the middle."""
        strip = np.zeros(2 * count + 1, np.float32)
        strip[count] = 1
        return self._place(strip, count, count, count, step=-1)

    def _place(self, values: Floats, first_row_at: int, width: int, rows: int, step: int) -> Table:
        table = Table(len(self.flat) - LANES + first_row_at, width, rows, step)
        self.tables.add(table)
        # The zeros stay last, for the kernel's reading of whole vectors.
        self.flat = np.concatenate([self.flat[:-LANES], values, self.flat[-LANES:]])
        return table


class Applied(NamedTuple):
    """A layer was applied: `net` is each unit's summed input, `output` its activation."""

    layer: Layer
    source: Vector
    net: Vector
    output: Vector


class Compared(NamedTuple):
    """An output was compared with its target."""

    output: Vector
    target: Vector
    weight: float
    tolerance: float


class Learned(NamedTuple):
    """The weights change here. Playing the first `ops` operations includes the change."""

    ops: int


class Tape:
    """Only the `trainable` layers learn. `events` tell the story for those who show it."""

    def __init__(self, trainable: Collection[Layer] = ()) -> None:
        self.ops: list[Op] = []
        self.events: list[object] = []
        self.size = 0
        self.steps = 0
        self.first_live = 0  # No gradient reaches the vectors before this place.
        self._number = next(_tape_numbers)
        self.result = Vector(0, 0, 0, self._number)
        self.given_width = 0
        self.is_of_stream = False
        self.layers: dict[int, Layer] = {}  # Those that are applied, by their `id`.
        self.slot_rows: dict[int, int] = {}  # For each slot, the rows of the shortest table that it fetches from.
        self._op_table: Records = np.zeros(0, OP_COLUMNS)
        self._tables: set[Table] = set()
        self._trainable = {layer.index for layer in trainable}
        self._applied: list[Applied] = []
        # By a joined vector's start, how many of its first units need no gradient.
        self._constant_units: dict[int, int] = {}
        self._zeros: set[int] = set()
        self._learning_step = 1
        self._sizes_at_learning: list[int] = []

    @property
    def op_table(self) -> Records:
        """The operations as the kernel reads them."""
        if len(self._op_table) != len(self.ops):
            self._op_table = np.fromiter(self.ops, OP_COLUMNS, len(self.ops))
        return self._op_table

    @property
    def most_applies(self) -> int:
        """How often the most used layer is applied."""
        ops = self.op_table
        return int(np.bincount(ops["layer"][ops["code"] == APPLY]).max(initial=0))

    @property
    def learns_before_result(self) -> bool:
        return any(size <= self.result.start for size in self._sizes_at_learning)

    def check(self, constants: Constants) -> None:
        """Refuse what couldn't be known while recording."""
        self._check_recorded_here(self.result)
        if not self._tables <= constants.tables:
            raise ValueError("A tape fetches from a table that isn't among the program's constants.")

    def given(self, width: int) -> Vector:
        """A vector that the caller supplies for each item."""
        if self.size:
            raise ValueError("A given vector must be the first thing on its tape.")
        self.given_width = width
        return self._reserve(width, 0)

    def fetch(self, table: Table, slot: int | None = None) -> Vector:
        """The row that an item holds in `slot`, or else the table's only row."""
        if slot is None:
            if table.rows != 1:
                raise ValueError(f"This table has {table.rows} rows, so a slot must say which to fetch.")
            return self.fetch_row(table, 0)
        if slot < 0 or table.rows == 0:
            raise ValueError(f"Slot {slot} can't fetch from a table of {table.rows} rows.")
        self.slot_rows[slot] = min(table.rows, self.slot_rows.get(slot, table.rows))
        self._tables.add(table)
        out = self._reserve(table.width, 0)
        self.ops.append(Op(FETCH, out.start, table.start, slot, out.width, step=table.step))
        return out

    def fetch_row(self, table: Table, row: int) -> Vector:
        """A row that is the same for every item."""
        if not 0 <= row < table.rows:
            raise ValueError(f"This table has no row {row}.")
        self._tables.add(table)
        out = self._reserve(table.width, 0)
        self.ops.append(Op(FETCH, out.start, table.start + row * table.step, NO_SLOT, out.width))
        return out

    def fetch_zeros(self, table: Table) -> Vector:
        """As `fetch`, for a table of zeros: a layer needn't multiply them."""
        zeros = self.fetch(table)
        self._zeros.add(zeros.start)
        return zeros

    def recall(self, width: int) -> Vector:
        """Fetch the vector that the last item left with `remember`. Before any has, it is at CENTRE.

        A program of such items is a stream: they are trained on one at a time, in their own order.
        """
        out = self._reserve(self._memory_width(width), 0)
        self.ops.append(Op(RECALL, out.start, width=width))
        return out

    def remember(self, vector: Vector) -> None:
        """Leave a vector for the next item."""
        self._check_recorded_here(vector)
        self.ops.append(Op(REMEMBER, a=vector.start, width=self._memory_width(vector.width)))

    def join(self, *parts: Vector) -> Vector:
        """The parts, end to end."""
        flows_of_parts = [self._flows(part) for part in parts]
        out = self._reserve(sum(part.width for part in parts), any(flows_of_parts))
        offset = 0
        for part, flows in zip(parts, flows_of_parts, strict=True):
            self.ops.append(Op(COPY, out.start + offset, part.start, width=part.width, flows=flows))
            if flows:
                self._constant_units.setdefault(out.start, offset)
            offset += part.width
        self._constant_units.setdefault(out.start, out.width)
        self._reserve(LANES, 0)  # The last part starts anywhere, so its last lanes may overrun.
        return out

    def split(self, whole: Vector, widths: Sequence[int]) -> list[Vector]:
        if sum(widths) != whole.width or min(widths) < 0:
            raise ValueError(f"A vector of {whole.width} units can't be split into {list(widths)}.")
        parts = []
        start = whole.start
        for width in widths:
            parts.append(Vector(start, width, whole.live, whole.tape_number, whole.is_softmax))
            start += width
        return parts

    def detach(self, vector: Vector) -> Vector:
        """The same values, with no gradient into whatever made them."""
        return Vector(vector.start, vector.width, 0, vector.tape_number)

    def mix(self, s: float, a: Vector, t: float, b: Vector) -> Vector:
        """s a + t b"""
        flows = self._flows_of_pair(a, b)
        out = self._reserve(a.width, flows)
        self.ops.append(Op(MIX, out.start, a.start, b.start, a.width, 0, flows, s, t))
        return out

    def product(self, a: Vector, b: Vector) -> Vector:
        """a times b, unit by unit."""
        flows = self._flows_of_pair(a, b)
        out = self._reserve(a.width, flows)
        self.ops.append(Op(PRODUCT, out.start, a.start, b.start, a.width, 0, flows))
        return out

    def add_noise(self, a: Vector, size: float, scale: Vector) -> Vector:
        """Add noise drawn evenly from ±size, times `scale` unit by unit."""
        if not size:
            return a
        flows = self._flows_of_pair(a, self.detach(scale))
        out = self._reserve(a.width, flows)
        self.ops.append(Op(NOISE, out.start, a.start, scale.start, a.width, 0, flows, size))
        return out

    def normalise(self, a: Vector, layer: Layer) -> Vector:
        """Divide a vector by the root of its mean square. The units that are lesioned in `layer` count as 0."""
        if a.width != layer.outputs:
            raise ValueError(f"The layer {layer.name!r} has {layer.outputs} units, not {a.width}.")
        self.layers[id(layer)], flows = layer, self._flows(a)
        out = self._reserve(a.width, flows)
        self.ops.append(Op(NORMALISE, out.start, a.start, 0, a.width, layer.index, flows))
        return out

    def choose(self, a: Vector) -> Vector:
        """Return a vector in which only a's most active unit is on. No gradient passes through it."""
        self._check_recorded_here(a)
        out = self._reserve(a.width, 0)
        self.ops.append(Op(CHOOSE, out.start, a.start, 0, a.width))
        return out

    def new_list(self, width: int, room: int) -> VectorList:
        """Return an empty list that has room for so many vectors."""
        if not 0 < room <= _LONGEST_LIST:
            raise ValueError(f"A list can have room for 1 to {_LONGEST_LIST} vectors, not {room}.")
        place = self._reserve(round_up(width, HEAD_STEP) * round_up(room), bool(self._trainable))
        return VectorList(place, width, round_up(room))

    def append(self, vectors: VectorList, a: Vector) -> VectorList:
        """Return the list with one more vector."""
        place, width, room, length = vectors
        self._check_recorded_here(place)
        if a.width != width or length == room:
            raise ValueError(f"This list takes {room} vectors at most, of {width} units each.")
        self.ops.append(Op(APPEND, place.start + length, a.start, 0, width, 0, self._flows(a), step=room))
        return VectorList(place, width, room, length + 1)

    def attend(self, query: Vector, keys: VectorList, heads: int = 1, scale: float = 1.0) -> Vector:
        """Return the softmax of `scale` times the query's dot product with each key.

        Each head does this with its own share of the units. Its weights are followed by zeros, up to a multiple of 16.
        """
        if query.width != keys.width or (heads > 1 and query.width % (heads * HEAD_STEP)):
            raise ValueError(f"A query of {query.width} units can't meet keys of {keys.width} in {heads} heads.")
        return self._use_list(ATTEND, query, keys, heads * round_up(keys.length), heads, scale)

    def blend(self, weights: Vector, values: VectorList) -> Vector:
        """Return the sum of the values, each times the weight that `attend` gave it, head by head."""
        heads, rest = divmod(weights.width, round_up(values.length) or 1)
        if rest or (heads > 1 and values.width % (heads * HEAD_STEP)):
            raise ValueError("These weights were made for another list.")
        return self._use_list(BLEND, weights, values, values.width, heads)

    def apply(
        self, layer: Layer, source: Vector, extra: Vector | None = None,
        softmax: bool = False, squash: str = "logistic", learns: bool = True,
    ) -> Vector:  # fmt: skip
        """squash(W source + bias + extra), or else the softmax of that sum.

        "logistic", "tanh" and "relu" give 0 for each lesioned unit. "none" gives the sum itself.
        Where no error will come back, `learns=False` spares the kernel a gradient of zeros.
        """
        if squash not in _SQUASHES:
            raise ValueError(f"`squash` must be one of {list(_SQUASHES)}, not {squash!r}.")
        if source.width != layer.inputs:
            raise ValueError(f"The layer {layer.name!r} takes {layer.inputs} inputs, not {source.width}.")
        self.layers[id(layer)] = layer
        flows = self._flows(source)
        if learns and layer.index in self._trainable:
            flows |= TO_WEIGHTS
        net = self._reserve(layer.outputs, flows)
        constant_units = self._constant_units.get(source.start, 0)
        inputs_to_read = 0 if source.start in self._zeros else source.width
        self.ops.append(Op(APPLY, net.start, source.start, constant_units, inputs_to_read, layer.index, flows))
        if extra is not None:
            net = self.mix(1, net, 1, extra)
        out = net
        code = SOFTMAX if softmax else _SQUASHES[squash]
        if code is not None:
            flows = self._flows(net)
            out = self._reserve(net.width, flows, softmax)
            self.ops.append(Op(code, out.start, net.start, 0, net.width, layer.index, flows))
        applied = Applied(layer, source, net, out)
        self._applied.append(applied)
        self.events.append(applied)
        return out

    def net_input(self, output: Vector) -> Vector:
        """The summed input behind a layer's output, or behind a part of it."""
        self._check_recorded_here(output)
        # The outputs lie in the frame in the order in which they were recorded.
        earlier = bisect_right(self._applied, output.start, key=lambda applied: applied.output.start)
        if earlier:
            applied = self._applied[earlier - 1]
            offset = output.start - applied.output.start
            if offset < applied.output.width:
                return Vector(applied.net.start + offset, output.width, output.live, self._number)
        raise ValueError("Only a layer's output has a net input, or can be compared by cross-entropy.")

    def compare(self, output: Vector, target: Vector, weight: float = 1.0, tolerance: float = 0.0) -> None:
        """Squared error. A unit within `tolerance` of its target passes nothing back."""
        self._compare(output, output, target, weight, tolerance)

    def compare_cross_entropy(self, output: Vector, target: Vector, weight: float = 1.0) -> None:
        """Cross-entropy, whose gradient at the net input is simply output minus target."""
        self._compare(self.net_input(output), output, self.detach(target), weight, 0.0)

    def penalise(self, vector: Vector, weight: float) -> None:
        """Pull a vector toward zero. This doesn't count as error."""
        self.ops.append(Op(PENALISE, 0, vector.start, 0, vector.width, 0, self._flows(vector), weight))

    def learn(self) -> None:
        """Back-propagate every comparison since the last call, and change the weights."""
        self.ops.append(Op(LEARN))
        self.events.append(Learned(len(self.ops)))
        self._sizes_at_learning.append(self.size)
        self._learning_step += 1

    def record(self, event: object) -> None:
        """Add a model's own event, such as the start of a step in its paper, to `events`."""
        self.events.append(event)

    def _memory_width(self, width: int) -> int:
        if width > MEMORY_SIZE:
            raise ValueError(f"An item can leave {MEMORY_SIZE} units for the next at most, not {width}.")
        self.is_of_stream = True
        return width

    def _compare(self, blamed: Vector, output: Vector, target: Vector, weight: float, tolerance: float) -> None:
        flows = self._flows_of_pair(blamed, target)
        self.ops.append(
            Op(COMPARE, blamed.start, output.start, target.start, output.width, 0, flows, weight, tolerance)
        )
        self.events.append(Compared(output, target, weight, tolerance))

    def _use_list(self, code: int, a: Vector, vectors: VectorList, size: int, heads: int, scale: float = 0) -> Vector:
        place, width, room, length = vectors
        if length < 1 or heads < 1:
            raise ValueError("Attention needs at least one head, and one vector in its list.")
        flows = self._flows(a) | self._flows(place)
        out = self._reserve(size, flows)
        self.ops.append(Op(code, out.start, a.start, place.start, width, 0, flows, scale, 0, room, length, heads))
        return out

    def _flows(self, vector: Vector) -> int:
        """TO_A if a gradient goes on into the vector, else 0. Every operand passes through here."""
        self._check_recorded_here(vector)
        if vector.live != self._learning_step:
            return 0
        if vector.is_softmax:
            raise ValueError("A softmax learns only through `compare_cross_entropy`. Use that, or `detach` it.")
        return TO_A

    def _flows_of_pair(self, a: Vector, b: Vector) -> int:
        if a.width != b.width:
            raise ValueError(f"These vectors must be of one size, but have {a.width} and {b.width} units.")
        flows = self._flows(a)
        if self._flows(b):
            flows |= TO_B
        return flows

    def _check_recorded_here(self, vector: Vector) -> None:
        if vector.tape_number != self._number:
            raise ValueError("This vector was recorded on another tape.")

    def _reserve(self, width: int, flows: int, is_softmax: bool = False) -> Vector:
        vector = Vector(self.size, width, self._learning_step if flows else 0, self._number, is_softmax)
        if not flows and self.first_live == self.size:
            self.first_live += round_up(width)
        self.size += round_up(width)
        return vector
