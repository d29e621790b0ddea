"""What the kernel is given: a job, and the tables with named columns that it points to."""

import numpy as np


def _columns(whole_numbers: str, fractions: str = "") -> np.dtype[np.void]:
    columns = [(name, "int64") for name in whole_numbers.split()]
    return np.dtype(columns + [(name, "float64") for name in fractions.split()])


# What the kernel can be asked to do. Assistant number n, from 1, is asked to do TRAIN + n.
EVALUATE, SHUFFLE, TRAIN = range(3)
ITEMS_AT_ONCE = 18  # The most that one thread takes through a layer together.
PANELS_AT_ONCE = 4  # In one task of changing the weights.
# Floats between two frames. A vector's last lanes may overrun, but never into another thread's frame.
GAP = 16
THREAD_ROOM = 2_048  # Floats that each thread has to itself, for the gradients of the rows that it is changing.
BOARD_SPACE = 32  # Whole numbers for each thread: enough that no two share a cache line.

# The fields of `tape.Op`. A corpus of trees has millions, so none is wider than it need be.
OP_COLUMNS = np.dtype(
    [
        ("code", "int16"), ("out", "int32"), ("a", "int32"), ("b", "int32"), ("width", "int32"),
        ("layer", "int16"), ("flows", "int16"), ("s", "float32"), ("t", "float32"),
        ("step", "int32"), ("length", "int16"), ("heads", "int16"),
    ]
)  # fmt: skip
TAPE_COLUMNS = _columns("first_op end_op frame_size result steps first_live")
ITEM_COLUMNS = _columns("tape first_slot")
# An item that is being played. Its stretch of operations runs from `first_op` to `learn_op`, and it has come to `at`.
# If that is an APPLY, it `waits_for` that layer.
PLAYER_COLUMNS = _columns(
    "item first_slot frame frame_size first_live result first_op at learn_op end_op waits_for", "error"
)
# One use of a matrix: the addresses of what it multiplies and of what it gives.
USE_COLUMNS = _columns("source result")
# A layer in training. Its inputs from `first_blamed` on get a gradient, through its `transposed` weights.
# The rest is its next update: where its uses are packed, how many there are, and the numbers of the step.
UPDATE_COLUMNS = _columns("first_blamed transposed packed uses is_waiting", "step_size epsilon clip")

# A job holds an array as its address.
JOB_COLUMNS = _columns(
    """
    ops tapes items slots layers constants weights weight_count item_count layer_count
    order keeps_order seed first_epoch epochs rates momenta cursor wanted
    adam batch threads boards rooms
    velocity variance update_counts memory updates uses most_uses scratch transposed
    frames shadow players player_count is_fresh waiting noise_key
    given given_width results result_width
    errors items_played steps_played
    """,
    "decay clip rate momentum",
)
