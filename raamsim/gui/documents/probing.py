"""Training a probe in the background."""

import threading

from PySide6.QtCore import QObject, Signal

from raamsim.analysis.probes import Probe, probe
from raamsim.gui.documents.jobs import Job
from raamsim.models.common.network import Network

# While the network trains, the probe rests between two goes.
_REST_SECONDS = 0.5


class Probing(QObject):
    """`result` is the latest for the wanted tag, though its weights may be a moment old. A text is a refusal."""

    done = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.result: Probe | str | None = None
        self._subject: object = None
        self._network: Network | None = None
        self._job = Job(self)
        self._job.done.connect(self._take)
        self._job.refused.connect(self._take)

    def want(self, network: Network, tag: str, column: str, is_training: bool) -> None:
        subject = network.dataset, tag, column
        if subject != self._subject:
            self._subject, self._network, self.result = subject, None, None
            self._job.cancel()
        if network is self._network or self._job.is_running:
            return
        self._network = network
        rest = _REST_SECONDS if is_training and self.result else 0

        def work(stop: threading.Event) -> Probe:
            result = probe(network, tag, column)
            stop.wait(rest)
            return result

        self._job.start(work)

    def wait(self) -> None:
        self._job.wait()

    def _take(self, result: Probe | str) -> None:
        self.result = result
        self.done.emit()
