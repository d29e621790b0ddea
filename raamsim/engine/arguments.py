"""What the kernel is given: tables with named columns, and tuples with named fields."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.engine.layers import Floats, Ints, Records

# The fields of `tape.Op`.
OP_COLUMNS = np.dtype(
    [(name, np.int32) for name in ("code", "out", "a", "b", "width", "layer", "flows")]
    + [("s", np.float32), ("t", np.float32)]
)
TAPE_COLUMNS = np.dtype([(name, np.int64) for name in ("first_op", "end_op", "frame_size", "result", "steps")])
ITEM_COLUMNS = np.dtype([("tape", np.int64), ("first_slot", np.int64)])
# One use of a layer: the addresses of its input, and of the error at its net input.
USE_COLUMNS = np.dtype([("source", np.int64), ("delta", np.int64)])


class Packed(NamedTuple):
    """A program, and the network that it is played on."""

    ops: Records
    tapes: Records
    items: Records
    slots: Ints
    layers: Records
    constants: Floats
    weights: Floats


class Optimiser(NamedTuple):
    """The optimiser's state, and the memory that it works in."""

    velocity: Floats
    variance: Floats
    updates: Ints  # (layers,)
    uses: Records  # (layers, most uses in a batch)
    use_counts: Ints  # (layers,), since each layer's last update
    scratch: Floats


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
