"""Sharing the machine's cores among the runs that train at once."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from raamsim.errors import UserError

_lock = threading.Lock()
_claims: dict[int, int] = {}  # The cores that each thread holds.


def count() -> int:
    """The cores that this process may use."""
    asked = os.environ.get("RAAMSIM_CORES", "").strip()
    if not asked:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not asked.isdecimal() or int(asked) < 1:
        raise UserError(f'RAAMSIM_CORES should be a whole number from 1 up, not "{asked}".')
    return int(asked)


@contextmanager
def claim(wanted: int = 1) -> Iterator[int]:
    """Hold as many of the wanted cores as no other thread holds, but at least one. Gives their number."""
    thread, total = threading.get_ident(), count()
    with _lock:
        held_before = _claims.pop(thread, 0)
        granted = _claims[thread] = max(1, min(wanted, total - sum(_claims.values())))
    try:
        yield granted
    finally:
        with _lock:
            del _claims[thread]
            if held_before:
                _claims[thread] = held_before
