"""Collecting garbage on the window's thread alone, as a collection on a worker could destroy Qt objects there."""

import gc
import threading
import time

TICK_MILLISECONDS = 500
_TICKS_PER_MIDDLE = 10
_MANY_NEW_OBJECTS = 20_000
# With a large corpus a full collection is a visible stall. So after a minute it waits for a lull, for up to 20.
_TICKS_PER_FULL, _MOST_TICKS_PER_FULL = 120, 2_400
_TICKS_OF_LULL = 20
_MOST_SECONDS_IF_IDLE = 0.005  # Of this thread's work, in a tick.


class Collector:
    def __init__(self) -> None:
        self._ticks = self._idle_ticks = 0
        self._worked = time.thread_time()

    def tick(self) -> None:
        is_idle = threading.active_count() == 1 and time.thread_time() - self._worked < _MOST_SECONDS_IF_IDLE
        self._idle_ticks = self._idle_ticks + 1 if is_idle else 0
        self._ticks += 1
        if self._ticks >= (_TICKS_PER_FULL if self._idle_ticks >= _TICKS_OF_LULL else _MOST_TICKS_PER_FULL):
            gc.collect(generation=2)
            self._ticks = 0
        else:
            # Many new objects are moved on at once, or they would pile up for one long collection.
            is_middle = self._ticks % _TICKS_PER_MIDDLE == 0 or gc.get_count()[0] > _MANY_NEW_OBJECTS
            gc.collect(generation=1 if is_middle else 0)
        self._worked = time.thread_time()
