"""What a model records on its tapes as it goes, so that the stepper never has to work out what it does.

Items of one shape share a tape, so an event names no word. It has a path into the item instead.
"""

from typing import NamedTuple

import numpy as np

from raamsim.data.trees import Path
from raamsim.engine.layers import Floats, Layer
from raamsim.engine.tape import Vector
from raamsim.models.common.groups import Place


class Heard(NamedTuple):
    """The word at `path` enters. Where the item has no word there, it is the stop marker."""

    place: Place
    path: Path


class Blank(NamedTuple):
    """A fixed pattern enters, such as nil. It has a `level` in every unit, if no layer's input shows it."""

    place: Place
    name: str
    level: float | None = None


class Copied(NamedTuple):
    """The result of an earlier cycle enters. That cycle has this `number` and `path`."""

    place: Place
    number: int
    path: Path


class Cycle(NamedTuple):
    """A cycle of encoding starts. `path` leads to its word, or to its subtree."""

    column: str
    number: int
    path: Path
    inputs: tuple[Heard | Blank | Copied, ...]


class Transformed(NamedTuple):
    """A representation is sent on toward this column's, through any transformation net."""

    column: str


class Decoded(NamedTuple):
    """A decoder is applied. It should give back the inputs of `cycle` or, with none, the column's one word."""

    column: str
    cycle: Cycle | None = None


class Gated(NamedTuple):
    """A turn of a gated cell has been taken. Its result is `after`, which is no layer's own output."""

    layer: Layer  # The one that made the proposal.
    column: str
    word: Vector
    code: Vector
    before: Vector
    reset: Vector
    update: Vector
    proposal: Vector
    after: Vector


def as_shown(signed: Floats) -> Floats:
    """A gated state runs from -1 to 1. As a representation it runs from 0 to 1, like any other."""
    return signed * np.float32(0.5) + np.float32(0.5)
