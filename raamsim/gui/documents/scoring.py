"""Scoring a corpus that is too large to score between two frames."""

import threading

from PySide6.QtCore import QObject, Signal

from raamsim.analysis.scores import outcome, scores
from raamsim.gui.documents.jobs import Job
from raamsim.models.common.network import Network

# Items times routes. The kinship questions fit.
_MOST_AT_ONCE = 7_500
# A run of edits is scored once, after the last.
_QUIET_SECONDS = 1.0


class Scoring(QObject):
    """Scores a network in the background. The network keeps the results, so asking again is quick."""

    done = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._network: Network | None = None
        self._job = Job(self)
        self._job.done.connect(self.done)

    def is_ready(self, network: Network) -> bool:
        """If it isn't, scoring starts, and `done` follows."""
        if len(network.dataset) * len(network.routes) <= _MOST_AT_ONCE:
            return True
        if network is not self._network:
            self._network = network
            self._job.start(lambda stop: _score(network, stop))
        return not self._job.is_running

    def wait_for(self, network: Network) -> None:
        if not self.is_ready(network):
            self._job.wait()

    def cancel(self) -> None:
        self._network = None
        self._job.cancel()

    def close(self) -> None:
        self._job.close()


def _score(network: Network, stop: threading.Event) -> None:
    stop.wait(_QUIET_SECONDS)
    for route in network.routes:
        if not stop.is_set():
            outcome(network, route)
    if not stop.is_set():
        scores(network)
