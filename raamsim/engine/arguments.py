"""What the kernel is given: a job, and the tables with named columns that it points to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.engine.layers import Floats, Ints, Records


def _columns(whole_numbers: str, fractions: str = "") -> np.dtype[np.void]:
    columns = [(name, "int64") for name in whole_numbers.split()]
    return np.dtype(columns + [(name, "float64") for name in fractions.split()])


# What the kernel can be asked to do. Assistant number n, from 1, is asked to do TRAIN + n.
EVALUATE, SHUFFLE, TRAIN = range(3)
# So few items go forward at once that they are still in the cache when they go backward.
ITEMS_AT_ONCE = 8
# Floats between two groups' frames. A vector's last lanes may overrun, but never into another thread's frame.
GAP = 16
SHUFFLE_SPACE = 7  # Whole numbers for each item.
BOARD_SPACE = 32  # Whole numbers for each thread: enough that no two share a cache line.

# The fields of `tape.Op`. A corpus of trees has millions, so none is wider than it need be.
OP_COLUMNS = np.dtype(
    [
        ("code", "int16"), ("out", "int32"), ("a", "int32"), ("b", "int32"), ("width", "int32"),
        ("layer", "int16"), ("flows", "int16"), ("s", "float32"), ("t", "float32"),
        ("step", "int32"), ("at_rest", "int16"),
    ]
)  # fmt: skip
TAPE_COLUMNS = _columns("first_op end_op frame_size result steps")
ITEM_COLUMNS = _columns("tape first_slot")
# Neighbours in the order that share a tape. Their frames begin at `start`, and lie `stride` apart.
# They are playing the operations from `first_op` up to `learn_op`, and have come to `at`.
# While it `is_fresh`, its gradients are still those of the last batch. If it `is_waiting`, `at` is an APPLY.
GROUP_COLUMNS = _columns("first_item rows start stride first_op at learn_op end_op is_fresh is_waiting", "error")
# One use of a layer: the addresses of its input and its net input, or of their gradients.
USE_COLUMNS = _columns("source net")
# A layer's next update: how often it was used, where those uses are packed, and the numbers of the step.
# The first `resting` of the uses were at rest.
UPDATE_COLUMNS = _columns("uses resting packed", "step_size epsilon clip")

# A job holds an array as its address.
JOB_COLUMNS = _columns(
    """
    ops tapes items slots layers constants weights item_count layer_count
    order shuffle_space seed first_epoch epochs rates momenta cursor wanted
    adam batch is_large threads boards
    velocity variance update_counts updates uses most_uses scratch
    frames shadow groups group_count waiting noise_key
    given given_width results result_width
    errors items_played steps_played
    """,
    "decay clip rate momentum",
)


class Packed(NamedTuple):
    """A program, and the network that it is played on."""

    ops: Records
    tapes: Records
    items: Records
    slots: Ints
    layers: Records
    constants: Floats
    weights: Floats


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
