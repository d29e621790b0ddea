"""Training a probe in the background."""

from PySide6.QtCore import QObject, QTimer, Signal

from raamsim.analysis.probes import Probe, probe
from raamsim.gui.documents.jobs import Job
from raamsim.models.common.network import Network

# While the network trains, the probe rests between two goes.
_REST_MILLISECONDS = 500


class Probing(QObject):
    """`result` is the latest for the wanted tag, though its weights may be a moment old. A text is a refusal."""

    done = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.result: Probe | str | None = None
        self._subject: object = None
        self._network: Network | None = None
        self._rest = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._rest.timeout.connect(self.done)
        self._job = job = Job(self)
        # No thread outlives its view.
        self.destroyed.connect(lambda: job.join())
        self._job.done.connect(self._take)
        self._job.refused.connect(self._take)

    def want(self, network: Network, tag: str, column: str, is_training: bool) -> None:
        subject = network.dataset, tag, column
        if subject != self._subject:
            self._subject, self._network, self.result = subject, None, None
            self._job.cancel()
        is_resting = is_training and self._rest.isActive() and self.result is not None
        if network is not self._network and not (self._job.is_running or is_resting):
            self._network = network
            self._job.start(lambda _: probe(network, tag, column))

    def wait(self) -> None:
        self._job.wait()

    def _take(self, result: Probe | str) -> None:
        self.result = result
        self._rest.start()
        self.done.emit()
