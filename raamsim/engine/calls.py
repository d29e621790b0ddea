"""Calling the kernel: a job holds its arguments, and all the memory that it works in."""

import ctypes
import threading
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from raamsim.engine import arguments, cores, machine_code
from raamsim.engine.arguments import GAP, ITEMS_AT_ONCE, PLAYER_COLUMNS, USE_COLUMNS
from raamsim.engine.layers import LANES, Floats, Ints, Records, aligned_zeros
from raamsim.interruption import check_interrupted

# Several cores share a batch if the network has so many weights, or if the batch's frames have so many floats.
LARGE = 2**16
_ITEMS_PER_THREAD = 4
_FLOATS_CLEARED_AT_ONCE = 2**21
# ctypes fills a record, and finds where an array starts, several times as fast as numpy.
_JobRecord: Any = np.ctypeslib.as_ctypes_type(cast(Any, arguments.JOB_COLUMNS))
_Start: Any = ctypes.c_char * 0


class Call:
    """One record of `JOB_COLUMNS`. It keeps its arrays alive while the kernel has their addresses."""

    def __init__(self) -> None:
        self.record = _JobRecord()
        self._arrays: list[NDArray[Any]] = []

    def give(self, **fields: Any) -> None:
        """Set some of the record's fields. An array is given by its address."""
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                self._arrays.append(value)
                value = _address(_Start.from_buffer(value))  # Refuses an array that isn't in one piece.
            setattr(self.record, name, value)

    def run(self, task: int) -> None:
        """Let the kernel do a task. Python's lock is free meanwhile."""
        machine_code.kernel()(task, _address(self.record))

    def evaluate(self, order: Ints, given: Floats, results: Floats, frame_size: int) -> None:
        """Play the items in `order` forward, each on its row of `given`, into its row of `results`."""
        batch = min(ITEMS_AT_ONCE, len(order))
        self.give(order=order.astype(np.int64, copy=False), item_count=len(order))
        self.give(given=given, given_width=given.shape[1], results=results, result_width=results.shape[1])
        self.give(frames=aligned_zeros(batch * (frame_size + GAP)))
        self.give(players=_blank(PLAYER_COLUMNS, batch), waiting=_blank(USE_COLUMNS, batch))
        self.give(updates=_blank(arguments.UPDATE_COLUMNS, self.record.layer_count))
        self.run(arguments.EVALUATE)

    def make_room(self, layers: Records, first_blamed: Ints, batch: int, frame_size: int, most_applies: int) -> Floats:
        """Give it the memory for training, and return the part that holds a batch's frames."""
        most_uses, shadow = batch * most_applies, batch * (frame_size + GAP)
        packed_sizes = most_uses * (layers["panels"] + (layers["inputs"] + LANES - 1) // LANES) * LANES
        updates = np.zeros(len(layers), arguments.UPDATE_COLUMNS)
        updates["first_blamed"] = first_blamed
        sizes = (layers["inputs"] - first_blamed + LANES - 1) // LANES * layers["panels"] * LANES**2 * (batch > 1)
        updates["transposed"], updates["packed"] = sizes.cumsum() - sizes, packed_sizes.cumsum() - packed_sizes
        transposed, frames, scratch = _workspace(int(sizes.sum()), 2 * shadow, int(packed_sizes.sum()))
        # The kernel multiplies what lies past a vector by zero, so it must be finite.
        for memory in (transposed, frames[: shadow + GAP]):
            _clear(memory)
        self.give(batch=batch, frames=frames, shadow=shadow, scratch=scratch, transposed=transposed)
        self.give(players=_blank(PLAYER_COLUMNS, batch), waiting=_blank(USE_COLUMNS, batch))
        self.give(uses=_blank(USE_COLUMNS, len(layers) * most_uses), most_uses=most_uses, updates=updates)
        return frames

    def train(self, mean_frame_size: float) -> None:
        """Train, on several cores if the work is large enough."""
        batch = self.record.batch
        is_large = max(self.record.weight_count, batch * mean_frame_size) >= LARGE
        with cores.claim(batch // _ITEMS_PER_THREAD if is_large else 1) as threads:
            _train_with_assistants(self, threads)


def _address(memory: Any) -> int:
    """The kernel's addresses count floats."""
    return ctypes.addressof(memory) // 4


def _clear(memory: Floats) -> None:
    """A piece at a time, as the system may take longer to supply fresh pages than Pause should wait."""
    for start in range(0, len(memory), _FLOATS_CLEARED_AT_ONCE):
        check_interrupted()
        memory[start : start + _FLOATS_CLEARED_AT_ONCE] = 0


def _blank(columns: np.dtype[np.void], rows: int) -> Ints:
    """Room for a table that only the kernel reads."""
    return np.zeros(rows * columns.itemsize // 8, np.int64)


def _train_with_assistants(job: Call, threads: int) -> None:
    machine_code.kernel()  # If it can't be loaded, say so here, and not on another thread.
    job.give(threads=threads, boards=np.zeros(threads * arguments.BOARD_SPACE, np.int64))
    job.give(rooms=aligned_zeros(threads * arguments.THREAD_ROOM))
    assistants = [cores.on_another_core(partial(job.run, arguments.TRAIN + number)) for number in range(1, threads)]
    try:
        for assistant in assistants:
            assistant.start()
    finally:
        job.run(arguments.TRAIN)  # Only this sends the assistants home, so Ctrl-C mustn't skip it.
    for assistant in assistants:
        assistant.join()


_local = threading.local()


def _workspace(*sizes: int) -> list[Floats]:
    """Return memory that a thread uses again for every slice: fresh pages cost more than a short slice does."""
    if len(getattr(_local, "memory", ())) <= sum(sizes):
        _local.memory = aligned_zeros(sum(sizes) + LANES)
    return np.split(_local.memory, np.cumsum(sizes[:-1]))
