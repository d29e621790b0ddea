"""Scoring a corpus that is too large to score between two frames."""

import threading

from PySide6.QtCore import QObject, Signal

from raamsim.analysis.representations import sample_rows
from raamsim.analysis.scores import SAMPLE, baseline, scores, work_per_row
from raamsim.gui.documents.jobs import Job
from raamsim.interruption import interrupted_by
from raamsim.models.common.network import Network

# What can be scored between two frames, in items times routes and in multiplications. The kinship questions fit.
_MOST_AT_ONCE, _MOST_WORK = 7_500, 300_000_000
# Rows of each split, in the order in which they are scored. None is all of them.
FEW = 10
_SIZES = FEW, SAMPLE, None
# Before the first size and the last, so that a run of edits is scored once.
_QUIET_SECONDS = {FEW: 0.1, None: 1.0}


class Scoring(QObject):
    """Scores ever more of a network in the background. The network keeps the results, so asking again is quick."""

    done = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._network: Network | None = None
        self._ready: int | None = 0
        self._due: list[int | None] = []
        self._job = Job(self)
        self._job.done.connect(self._go_on)

    def size_ready(self, network: Network) -> int | None:
        """The most rows of each split that need no wait: 0 at first. Scoring starts, and `done` follows each size."""
        if _is_quick(network, None):
            self.cancel()
            return None
        if network is not self._network:
            self._network = network
            self._ready, *self._due = (SAMPLE, None) if _is_quick(network, SAMPLE) else (0, *_SIZES)
            self._start(network)
        return self._ready

    def wait_for(self, network: Network) -> None:
        """Until all of it is scored."""
        if self.size_ready(network) is not None:
            self._due = [None]
            self._job.start(lambda stop: _score(network, None, stop, quiet_seconds=0))
            self._job.wait()

    def cancel(self) -> None:
        self._network = None
        self._job.cancel()

    def close(self) -> None:
        self._job.close()

    def _start(self, network: Network) -> None:
        most = self._due[0]
        self._job.start(lambda stop: _score(network, most, stop, _QUIET_SECONDS.get(most, 0)))

    def _go_on(self) -> None:
        self._ready = self._due.pop(0)
        if self._network and self._due:
            self._start(self._network)
        self.done.emit()


def size_while_training(network: Network) -> int:
    """The weights change too often for scoring in the background."""
    return SAMPLE if _is_quick(network, SAMPLE) else FEW


def _is_quick(network: Network, most: int | None) -> bool:
    rows = len(network.dataset) if most is None else len(sample_rows(network, most))
    is_few = most is not None or rows * len(network.routes) <= _MOST_AT_ONCE
    return is_few and rows * work_per_row(network) <= _MOST_WORK


def _score(network: Network, most: int | None, stop: threading.Event, quiet_seconds: float) -> None:
    stop.wait(quiet_seconds)
    with interrupted_by(stop):
        scores(network, most)
        baseline(network, most)
