"""Threads that share a piece of work. A leader posts numbered tasks, on a board for each thread.

A thread takes from its own board first, so that it meets the same memory in every batch, and then from the others.
One that is late or asleep holds no task, so nobody waits for it.
"""

import sys
from typing import Any

from llvmlite import ir
from numba import types

from raamsim.engine.arguments import BOARD_SPACE
from raamsim.engine.kernel.lanes import helper, pointer, primitive

# The board's whole numbers, each two floats wide. The first three only ever grow.
_POSTED, _TAKEN, _FINISHED, _TO_NUMBER, _PHASE, _IS_OVER = range(0, 12, 2)
NO_TASK = -1
_INT, _I64 = types.int64, ir.IntType(64)

_let_others_run = types.ExternalFunction("SwitchToThread" if sys.platform == "win32" else "sched_yield", types.int32())


@helper
def board_of(boards: int, thread: int) -> int:
    return boards + 2 * BOARD_SPACE * thread


@helper
def post(board: int, phase: int, first: int, end: int) -> None:
    """The tasks with these numbers, once every earlier one is finished."""
    posted = _read(board + _POSTED)
    _write(board + _TO_NUMBER, first - posted)
    _write(board + _PHASE, phase)
    _write(board + _POSTED, posted + end - first)


@helper
def take(board: int) -> Any:
    """The phase and the number of a task that is now this thread's, or else NO_TASK."""
    while True:
        taken = _read(board + _TAKEN)
        if taken >= _read(board + _POSTED):
            return NO_TASK, NO_TASK
        if _replace(board + _TAKEN, taken, taken + 1):
            return _read(board + _PHASE), taken + _read(board + _TO_NUMBER)


@helper
def finish_task(board: int) -> None:
    _increase(board + _FINISHED)


@helper
def wait_until_finished(board: int) -> None:
    while _read(board + _FINISHED) < _read(board + _POSTED):
        _let_others_run()


@helper
def has_tasks(board: int) -> Any:
    return _read(board + _TAKEN) < _read(board + _POSTED)


@helper
def wait_for_tasks(board: int) -> bool:
    """False if no more will come."""
    while not has_tasks(board):
        if _read(board + _IS_OVER):
            return False
        _let_others_run()
    return True


@helper
def dismiss(board: int) -> None:
    _write(board + _IS_OVER, 1)


# Atomic instructions: every thread sees them in one order, and with them all that was written before.


@primitive(_INT, _INT)
def _read(builder: Any, at: Any) -> Any:
    return builder.load_atomic(pointer(builder, at, _I64), "seq_cst", 8)


@primitive(types.none, _INT, _INT)
def _write(builder: Any, at: Any, value: Any) -> None:
    builder.atomic_rmw("xchg", pointer(builder, at, _I64), value, "seq_cst")


@primitive(types.none, _INT)
def _increase(builder: Any, at: Any) -> None:
    builder.atomic_rmw("add", pointer(builder, at, _I64), _I64(1), "seq_cst")


@primitive(types.boolean, _INT, _INT, _INT)
def _replace(builder: Any, at: Any, old: Any, new: Any) -> Any:
    """Write `new` if `old` is still there, and say whether it was."""
    return builder.extract_value(builder.cmpxchg(pointer(builder, at, _I64), old, new, "seq_cst"), 1)
