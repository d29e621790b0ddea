"""Calling the kernel: each function gives it a job, and the memory to do it in."""

import ctypes
import threading
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from raamsim.engine import arguments, cores, machine_code
from raamsim.engine.arguments import GAP, ITEMS_AT_ONCE, PLAYER_COLUMNS, USE_COLUMNS, Method, Packed, Schedule
from raamsim.engine.layers import LANES, Floats, Ints, aligned_zeros
from raamsim.interruption import check_interrupted

# Several cores share a batch if the network has so many weights, or if the batch's frames have so many floats.
LARGE = 2**16
_ITEMS_PER_THREAD = 4
_FLOATS_CLEARED_AT_ONCE = 2**21
# ctypes fills a record, and finds where an array starts, several times as fast as numpy.
_JobRecord: Any = np.ctypeslib.as_ctypes_type(cast(Any, arguments.JOB_COLUMNS))
_Start: Any = ctypes.c_char * 0


class Played(NamedTuple):
    """`errors` holds the summed squared error of each epoch of the schedule."""

    items: int
    steps: int
    errors: NDArray[np.float64]


class Moments(NamedTuple):
    """An optimiser's state."""

    velocity: Floats
    variance: Floats
    update_counts: Ints  # (layers,)
    memory: Floats  # What one item of a stream leaves for the next.


class Needs(NamedTuple):
    """What training a program takes. `first_blamed` has, for each layer, the first input that gets a gradient."""

    frame_size: int
    mean_frame_size: float
    most_applies: int
    first_blamed: Ints
    keeps_order: bool


class _Arguments:
    """One record of `JOB_COLUMNS`. It keeps its arrays alive while the kernel has their addresses."""

    def __init__(self) -> None:
        self.record = _JobRecord()
        self._arrays: list[NDArray[Any]] = []

    def give(self, **fields: Any) -> None:
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                self._arrays.append(value)
                value = _address(_Start.from_buffer(value))  # Refuses an array that isn't in one piece.
            setattr(self.record, name, value)

    def run(self, task: int) -> None:
        """Python's lock is free meanwhile."""
        machine_code.kernel()(task, _address(self.record))


def _address(memory: Any) -> int:
    """The kernel's addresses count floats."""
    return ctypes.addressof(memory) // 4


def train(
    program: Packed, moments: Moments, method: Method, schedule: Schedule,
    *, seed: int, cursor: int, wanted: int, needs: Needs,
) -> tuple[Played, Floats]:  # fmt: skip
    """See `Learner.train`. Also returns the last batch's frames."""
    layers, batch = program.layers, min(method.batch, len(program.items))
    most_uses, shadow = batch * needs.most_applies, batch * (needs.frame_size + GAP)
    packed_sizes = most_uses * (layers["panels"] + (layers["inputs"] + LANES - 1) // LANES) * LANES
    updates = np.zeros(len(layers), arguments.UPDATE_COLUMNS)
    updates["first_blamed"] = needs.first_blamed
    sizes = (layers["inputs"] - needs.first_blamed + LANES - 1) // LANES * layers["panels"] * LANES**2 * (batch > 1)
    updates["transposed"], updates["packed"] = sizes.cumsum() - sizes, packed_sizes.cumsum() - packed_sizes
    transposed, frames, scratch = _workspace(int(sizes.sum()), 2 * shadow, int(packed_sizes.sum()))
    # The kernel multiplies what lies past a vector by zero, so it must be finite.
    for memory in (transposed, frames[: shadow + GAP]):
        _clear(memory)
    errors = np.zeros(len(schedule.rates))

    job, _ = _ordering(len(program.items), seed, schedule.first_epoch, needs.keeps_order)
    job.give(**program._asdict(), **moments._asdict(), layer_count=len(layers), weight_count=len(program.weights))
    job.give(adam=method.adam, batch=batch, decay=method.decay, clip=method.clip)
    job.give(rates=np.array(schedule.rates, float), momenta=np.array(schedule.momenta, float), epochs=len(errors))
    job.give(cursor=cursor, wanted=wanted, errors=errors, frames=frames, shadow=shadow, scratch=scratch)
    job.give(players=_blank(PLAYER_COLUMNS, batch), waiting=_blank(USE_COLUMNS, batch), transposed=transposed)
    job.give(uses=_blank(USE_COLUMNS, len(layers) * most_uses), most_uses=most_uses, updates=updates)
    is_large = max(len(program.weights), batch * needs.mean_frame_size) >= LARGE
    with cores.claim(batch // _ITEMS_PER_THREAD if is_large else 1) as threads:
        _train_with_assistants(job, threads)
    return Played(job.record.items_played, job.record.steps_played, errors), frames


def evaluate(program: Packed, order: Ints, given: Floats, results: Floats, frame_size: int) -> None:
    """Play the items in `order` forward, each on its row of `given`, into its row of `results`."""
    job, batch = _Arguments(), min(ITEMS_AT_ONCE, len(order))
    job.give(**program._asdict(), order=order.astype(np.int64, copy=False), item_count=len(order))
    job.give(given=given, given_width=given.shape[1], results=results, result_width=results.shape[1])
    job.give(frames=aligned_zeros(batch * (frame_size + GAP)))
    job.give(players=_blank(PLAYER_COLUMNS, batch), waiting=_blank(USE_COLUMNS, batch))
    job.give(updates=_blank(arguments.UPDATE_COLUMNS, len(program.layers)))
    job.run(arguments.EVALUATE)


def shuffle(count: int, seed: int, epoch: int, keeps_order: bool) -> Ints:
    job, order = _ordering(count, seed, epoch, keeps_order)
    job.run(arguments.SHUFFLE)
    return order


def _clear(memory: Floats) -> None:
    """A piece at a time, as the system may take longer to supply fresh pages than Pause should wait."""
    for start in range(0, len(memory), _FLOATS_CLEARED_AT_ONCE):
        check_interrupted()
        memory[start : start + _FLOATS_CLEARED_AT_ONCE] = 0


def _blank(columns: np.dtype[np.void], rows: int) -> Ints:
    """Room for a table that only the kernel reads."""
    return np.zeros(rows * columns.itemsize // 8, np.int64)


def _ordering(count: int, seed: int, epoch: int, keeps_order: bool) -> tuple[_Arguments, Ints]:
    """Return a job that has all it needs to shuffle, and the array in which it leaves the order."""
    job, order = _Arguments(), np.zeros(count, np.int64)
    job.give(item_count=count, seed=seed, first_epoch=epoch, keeps_order=keeps_order, order=order)
    return job, order


def _train_with_assistants(job: _Arguments, threads: int) -> None:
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
