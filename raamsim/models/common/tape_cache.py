"""Keeping one tape for all the items of a shape."""

from collections.abc import Callable, Hashable

from raamsim.data.caches import kept
from raamsim.engine.tape import Tape

# A corpus may have thousands of shapes. Past so many operations, a tape that is only to be played is stripped.
_MOST_WHOLE_OPS = 20_000


class TapeCache:
    def __init__(self) -> None:
        self._whole: dict[Hashable, Tape] = {}
        self._stripped: dict[Hashable, Tape] = {}

    def get(self, key: Hashable, record: Callable[[], Tape], needs_events: bool) -> Tape:
        if needs_events or key in self._whole or self._has_room():
            return kept(self._whole, key, record)
        return kept(self._stripped, key, lambda: _stripped(record()))

    def clear(self) -> None:
        self._whole.clear()
        self._stripped.clear()

    def _has_room(self) -> bool:
        return not self._stripped and sum(tape.op_count for tape in list(self._whole.values())) < _MOST_WHOLE_OPS


def _stripped(tape: Tape) -> Tape:
    tape.strip()
    return tape
