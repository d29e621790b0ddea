"""Calling the kernel: each function gives it a job, and the memory to do it in."""

import ctypes
import threading
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from raamsim.engine import arguments, cores, machine_code
from raamsim.engine.arguments import GAP, GROUP_COLUMNS, ITEMS_AT_ONCE, USE_COLUMNS, Method, Packed, Schedule
from raamsim.engine.layers import LANES, Floats, Ints, Records, aligned_zeros
from raamsim.interruption import check_interrupted

# From this size on, a batch's items go through each layer together, and several cores share the work.
LARGE_WEIGHTS, _LARGE_BATCH = 2**16, 4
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


class _Job:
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
    *, seed: int, cursor: int, wanted: int, frame_size: int, most_applies: int,
) -> tuple[Played, Floats]:  # fmt: skip
    """See `Learner.train`. Also returns the last batch's frames."""
    layer_count, batch = len(program.layers), min(method.batch, len(program.items))
    most_uses, shadow = batch * most_applies, batch * (frame_size + GAP)
    floats_per_use = int((program.layers["inputs"] + (program.layers["panels"] + 1) * LANES).sum())
    frames, scratch = _workspace(2 * shadow, most_uses * floats_per_use)
    _clear(frames[: shadow + GAP])  # The kernel multiplies what lies past a vector by zero, so it must be finite.
    errors = np.zeros(len(schedule.rates))
    is_large = len(program.weights) >= LARGE_WEIGHTS and batch >= _LARGE_BATCH

    job, _ = _ordering(program.items, batch, seed, schedule.first_epoch)
    job.give(**program._asdict(), **moments._asdict(), layer_count=layer_count)
    job.give(adam=method.adam, decay=method.decay, clip=method.clip, is_large=is_large)
    job.give(rates=np.array(schedule.rates, float), momenta=np.array(schedule.momenta, float), epochs=len(errors))
    job.give(cursor=cursor, wanted=wanted, errors=errors, frames=frames, shadow=shadow, scratch=scratch)
    job.give(groups=_blank(GROUP_COLUMNS, batch), waiting=_blank(USE_COLUMNS, batch))
    job.give(uses=_blank(USE_COLUMNS, layer_count * most_uses), most_uses=most_uses)
    job.give(updates=_blank(arguments.UPDATE_COLUMNS, layer_count))
    with cores.claim(batch // _ITEMS_PER_THREAD if is_large else 1) as threads:
        _train_with_assistants(job, threads)
    return Played(job.record.items_played, job.record.steps_played, errors), frames


def evaluate(program: Packed, order: Ints, given: Floats, results: Floats, frame_size: int) -> None:
    """Play the items in `order` forward, each on its row of `given`, into its row of `results`."""
    job = _Job()
    job.give(**program._asdict(), order=order.astype(np.int64, copy=False), item_count=len(order))
    job.give(given=given, given_width=given.shape[1], results=results, result_width=results.shape[1])
    job.give(frames=aligned_zeros(ITEMS_AT_ONCE * frame_size))
    job.give(groups=_blank(GROUP_COLUMNS, 1), waiting=_blank(USE_COLUMNS, ITEMS_AT_ONCE))
    job.run(arguments.EVALUATE)


def shuffle(items: Records, batch: int, seed: int, epoch: int) -> Ints:
    job, order = _ordering(items, batch, seed, epoch)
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


def _ordering(items: Records, batch: int, seed: int, epoch: int) -> tuple[_Job, Ints]:
    """A job that has all it needs to shuffle, and the array in which it leaves the order."""
    job, count = _Job(), len(items)
    order = np.zeros(count, np.int64)
    job.give(items=items, item_count=count, batch=batch, seed=seed, first_epoch=epoch)
    job.give(order=order, shuffle_space=np.empty(arguments.SHUFFLE_SPACE * count, np.int64))
    return job, order


def _train_with_assistants(job: _Job, threads: int) -> None:
    machine_code.kernel()  # If it can't be loaded, say so here, and not on another thread.
    job.give(threads=threads, boards=np.zeros(threads * arguments.BOARD_SPACE, np.int64))
    assistants = [cores.on_another_core(partial(job.run, arguments.TRAIN + number)) for number in range(1, threads)]
    try:
        for assistant in assistants:
            assistant.start()
    finally:
        job.run(arguments.TRAIN)  # Only this sends the assistants home, so Ctrl-C mustn't skip it.
    for assistant in assistants:
        assistant.join()


_local = threading.local()


def _workspace(frames: int, scratch: int) -> tuple[Floats, Floats]:
    """Memory that a thread uses again for every slice: fresh pages cost more than a short slice does."""
    if len(getattr(_local, "memory", ())) < frames + scratch:
        _local.memory = aligned_zeros(frames + scratch)
    return _local.memory[:frames], _local.memory[frames:]
