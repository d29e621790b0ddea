"""The events that a model records on its tapes, from which `TraceReader` builds a trace.

`Cycle`, `Transformed` and `Decoded` each start a step. `Heard`, `Reused`, `Inner` and `Produced` add to that step.
Items of one shape share a tape, so an event names no word. It has a path into the item instead.
"""

from typing import NamedTuple

from raamsim.data.trees import Path
from raamsim.engine.tape import Vector
from raamsim.models.common.groups import Group, Place


class Heard(NamedTuple):
    """The word at `path` enters. Where the item has no word there, a mark enters, such as the start mark."""

    place: Place
    path: Path


class Blank(NamedTuple):
    """A fixed pattern enters. If it is no part of a layer's input, `level` gives the value of all its units."""

    place: Place
    name: str
    level: float = 0.0


class Copied(NamedTuple):
    """The result of an earlier cycle enters. That cycle has this `number`."""

    place: Place
    number: int


class Cycle(NamedTuple):
    """A step of encoding starts. `path` leads to its word, or to its subtree."""

    column: str
    number: int
    path: Path
    inputs: tuple[Heard | Blank | Copied, ...]

    @classmethod
    def of_word(cls, column: str, number: int, units: Group, *beside: Blank | Copied) -> "Cycle":
        """Return the cycle in which a sentence's word of this number enters the first part of some units."""
        return cls(column, number, (number,), (Heard(Place(units), (number,)), *beside))


class Transformed(NamedTuple):
    """A representation is sent on toward this column's. Each layer of a transformation net is then a step."""

    column: str


class Decoded(NamedTuple):
    """A step of decoding starts. It should give back the inputs of `cycle` or, with no cycle, one word."""

    column: str
    cycle: Cycle | None = None


class Reused(NamedTuple):
    """The step takes in an earlier step's result. A decoder needs this only if its layers get more than that result."""

    vector: Vector


class Inner(NamedTuple):
    """The step has computed a vector that its kind of network wants to show, under this name."""

    name: str
    vector: Vector


class Produced(NamedTuple):
    """The step passes this vector on. Without this event, an encoder passes on its layer's hidden units."""

    vector: Vector
