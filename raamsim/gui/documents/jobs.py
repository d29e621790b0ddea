"""Work done off the window's thread. The window polls; no Qt object is touched from there."""

import importlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any

# Imported now, as the window's thread and the engine's could deadlock if both imported it at once.
import numpy.random  # noqa: F401
from PySide6.QtCore import QObject, QTimer, Signal

from raamsim.engine.learner import Learner
from raamsim.errors import UserError


class Job(QObject):
    """Runs one function at a time. Starting another stops the one before, and drops its result."""

    done = Signal(object)
    refused = Signal(str)
    ticked = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._stop = threading.Event()
        self._result: Future[Any] | None = None
        self._threads: list[threading.Thread] = []
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._poll)

    @property
    def is_running(self) -> bool:
        return self._result is not None

    def start(self, work: Callable[[threading.Event], object]) -> None:
        """Run `work` on a new thread. It is given an event that is set when it should stop."""

        def run() -> None:
            try:
                result.set_result(work(stop))
            except Exception as error:
                result.set_exception(error)

        self.cancel()
        stop = self._stop = threading.Event()
        result = self._result = Future[Any]()
        thread = threading.Thread(target=run, name="raamsim-job")
        self._threads = [*(other for other in self._threads if other.is_alive()), thread]
        thread.start()
        self._timer.start()

    def cancel(self) -> None:
        self._stop.set()
        self._result = None
        self._timer.stop()

    def join(self) -> None:
        for thread in self._threads:
            thread.join()

    def close(self) -> None:
        self.cancel()
        self.join()

    def wait(self) -> None:
        """Block until the result has been delivered."""
        self.join()
        self._poll()

    def _poll(self) -> None:
        result = self._result
        if result is None or not result.done():
            self.ticked.emit()
            return
        self.cancel()
        try:
            value = result.result()
        except UserError as error:
            self.refused.emit(str(error))
        else:
            self.done.emit(value)


class EngineLoading(Job):
    """Loads the kernel, or compiles it on the first launch. It is done even if it fails, so nothing waits for ever."""

    def __init__(self) -> None:
        super().__init__()
        self.failure: Exception | None = None
        self.start(self._load)

    def _load(self, _stop: threading.Event) -> None:
        try:
            Learner.warm_up()
            importlib.import_module("scipy.cluster.hierarchy")
        except Exception as error:
            self.failure = error


@cache
def engine_loading() -> EngineLoading:
    """Return the job that loads the engine. The first call starts it, and nothing is computed until it is done."""
    return EngineLoading()
