"""Reading large files, and generating large corpora, while the window goes on."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from raamsim.interruption import interrupted_by
from raamsim.scenario import catalogue

if TYPE_CHECKING:
    from raamsim.gui.documents.jobs import Job

_LARGE_BYTES = 300_000


def is_large(source: str) -> bool:
    """Whether a file or a built-in scenario may take more than a few frames to read."""
    if source in catalogue.names():
        return catalogue.is_large(source)
    with suppress(OSError, ValueError):
        return Path(source).stat().st_size > _LARGE_BYTES
    return False


class BackgroundReading(QObject):
    """Each signal carries the source first."""

    was_read = Signal(str, object)
    refused = Signal(str, str)

    def __init__(self, parent: QObject, read: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._read = read
        self._jobs: dict[str, Job] = {}

    def start(self, source: str) -> None:
        from raamsim.gui.documents.jobs import Job  # Late, so that the gallery appears at once.

        def work(stop: threading.Event) -> object:
            with interrupted_by(stop):
                return self._read(source)
            return None

        if source not in self._jobs:
            job = self._jobs[source] = Job(self)
            job.done.connect(lambda result: self.was_read.emit(source, result))
            job.refused.connect(lambda reason: self.refused.emit(source, reason))
        if not self._jobs[source].is_running:
            self._jobs[source].start(work)

    def close(self) -> None:
        for job in self._jobs.values():
            job.close()
