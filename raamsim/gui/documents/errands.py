"""Work that a view hands to the trainer's thread, because on a large network it would cost the window a frame."""

import time
from collections.abc import Callable, Hashable

from raamsim.models.common.network import Network
from raamsim.runs.snapshot import Snapshot

# It fills the network's caches with what a view is about to ask for. It must touch nothing of Qt's.
Errand = Callable[[Network], object]
# Between errands, training goes on for this many times as long as the last ones took.
_REST = 2.0


class Errands:
    """`served` is the latest snapshot for which they were run. One that is asked for too late is asked for again."""

    def __init__(self) -> None:
        self.served: Snapshot | None = None
        self._waiting: dict[Hashable, Errand] = {}
        self._rest_ends = 0.0

    def ask(self, asker: Hashable, errand: Errand) -> None:
        self._waiting[asker] = errand

    def run_if_due(self, snapshot: Snapshot) -> None:
        started = time.perf_counter()
        if not self._waiting or started < self._rest_ends:
            return
        for errand in list(self._waiting.values()):
            errand(snapshot.network)
        self._waiting = {}
        self.served = snapshot
        self._rest_ends = started + (time.perf_counter() - started) * (1 + _REST)
