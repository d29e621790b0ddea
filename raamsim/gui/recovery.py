"""Copies of unsaved work, kept so that it can be offered back after a crash."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QStandardPaths

if TYPE_CHECKING:
    from raamsim.gui.document import Document
    from raamsim.gui.jobs import Job


def recovery_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


class Recovery(QObject):
    """Each running window holds a lock. Copies whose lock nobody holds are left from a crash."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder, self._own = recovery_folder(), uuid.uuid4().hex
        self._lock = self._lock_of(self._own)
        self._copies: dict[Document, tuple[Path, tuple[object, ...]]] = {}
        self.job: Job | None = None

    def left_behind(self) -> list[Path]:
        found = []
        for path in sorted(self.folder.glob("*.raam")):
            lock = self._lock_of(path.stem.partition("-")[0])
            if lock.tryLock(0):
                lock.unlock()
                found.append(path)
        return found

    def keep(self, documents: Sequence[Document]) -> None:
        """Copy, in the background, what has changed since the last call."""
        from raamsim.gui.jobs import Job
        from raamsim.scenario.runfile import write_run

        self.job = self.job or Job(self)
        if self.job.is_running:
            return
        due = []
        for document in documents:
            path, kept = self._copies.get(document, (self._new_path(), ()))
            state = document.moment, document.notebook
            if not document.is_modified:
                self.forget(document)
            elif [*map(id, state)] != [*map(id, kept)]:
                self._copies[document] = path, state
                due.append((path, *state))

        def write(_stop: object) -> None:
            for path, moment, notebook in due:
                write_run(moment, path, notebook)

        # With nowhere to write, there are no copies; saving by hand still works.
        with suppress(OSError):
            if due:
                self.folder.mkdir(parents=True, exist_ok=True)
                if self._hold_lock():
                    self.job.start(write)

    def adopt(self, left: Path, document: Document) -> None:
        """Make a copy that was left behind this window's own. Renaming works on a full disk too."""
        with suppress(OSError):
            if self._hold_lock():
                self._copies[document] = left.rename(self._new_path()), (document.moment, document.notebook)

    def wait(self) -> None:
        if self.job:
            self.job.wait()

    def forget(self, document: Document) -> None:
        if document in self._copies:
            self.wait()
            discard(self._copies.pop(document)[0])

    def close(self) -> None:
        for document in list(self._copies):
            self.forget(document)
        if self.job:
            self.job.close()
        self._lock.unlock()

    def _new_path(self) -> Path:
        return self.folder / f"{self._own}-{uuid.uuid4().hex}.raam"

    def _hold_lock(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def _lock_of(self, owner: str) -> QLockFile:
        lock = QLockFile(str(self.folder / f"{owner}.lock"))
        lock.setStaleLockTime(0)
        return lock


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
