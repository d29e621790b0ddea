"""Copies of unsaved work, kept so that it can be offered back after a crash."""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, Signal

from raamsim.data.files import is_read_only_folder, naming, write_atomically
from raamsim.errors import UserError

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document
    from raamsim.gui.documents.jobs import Job
    from raamsim.runs.runfile import Saved


def recovery_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


class Origin(NamedTuple):
    """The file that a run came from, and that file's fingerprint at the time."""

    path: Path | None = None
    fingerprint: str = ""


NO_FILE = Origin()


@dataclass
class _Copy:
    """`work` and `origin` are what has reached the disk, so a copy that failed is still due."""

    path: Path
    work: Saved | None = None
    origin: Origin | None = None

    def holds(self, work: Saved, origin: Origin) -> bool:
        if self.work is None:
            return False
        return self.work.snapshot is work.snapshot and self.work.notebook is work.notebook and self.origin == origin

    def write(self, work: Saved, origin: Origin) -> None:
        from raamsim.runs.runfile import write_run

        write_run(work.snapshot, self.path, work.notebook)
        if origin.path:
            note = {"path": str(origin.path), "fingerprint": origin.fingerprint}
            write_atomically(_note_beside(self.path), json.dumps(note).encode())
        self.work, self.origin = work, origin


class Recovery(QObject):
    """Each running window holds a lock. Copies whose lock nobody holds are left from a crash."""

    failure_changed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder = recovery_folder()
        self._owner = uuid.uuid4().hex
        self.failure = ""  # Why the last copies couldn't be written.
        self._lock = self._lock_of(self._owner)
        self._copies: dict[Document, _Copy] = {}
        self._job: Job | None = None

    def left_behind(self) -> list[Path]:
        with naming(self.folder):
            if not self.folder.exists():
                return []
            copies = sorted(path for path in self.folder.iterdir() if path.suffix == ".raam")
            if copies and is_read_only_folder(self.folder):
                raise UserError("this folder holds copies, but is read-only. File › Open will open them.")
        return [path for path in copies if self._is_abandoned(path)]

    def keep(self, fingerprints: Mapping[Document, str]) -> None:
        """Copy, in the background, the unsaved work of these documents that isn't copied yet."""
        from raamsim.gui.documents.jobs import Job

        if self._job is None:
            self._job = Job(self)
            self._job.done.connect(self._set_failure)
        if self._job.is_running:
            return
        due = self._due(fingerprints)
        if not due:
            self._set_failure("")
            return
        try:
            self._take_lock()
        except UserError as error:
            self._set_failure(str(error))
        else:
            self._job.start(lambda _stop: _write_all(due))

    def adopt(self, left: Path, document: Document) -> None:
        """Make a copy that was left behind this window's own. Renaming works on a full disk too."""
        self._take_lock()
        path = self._new_path()
        with naming(left):
            self._copies[document] = _Copy(left.rename(path))
            with suppress(FileNotFoundError):
                _note_beside(left).rename(_note_beside(path))

    def wait(self) -> None:
        if self._job:
            self._job.wait()

    def forget(self, document: Document) -> None:
        if document in self._copies:
            self.wait()
            discard(self._copies.pop(document).path)

    def release(self) -> None:
        """Leave the copies for the next launch to offer."""
        self.wait()
        self._lock.unlock()

    def close(self) -> None:
        for document in list(self._copies):
            self.forget(document)
        self.release()

    def _due(self, fingerprints: Mapping[Document, str]) -> list[tuple[_Copy, Saved, Origin]]:
        due = []
        for document, fingerprint in fingerprints.items():
            work = document.unsaved
            if work is None:
                self.forget(document)
                continue
            # Training that was set aside may be older than the file, so it must not replace that unasked.
            origin = Origin(document.path, fingerprint if document.is_modified else "")
            copy = self._copies.setdefault(document, _Copy(self._new_path()))
            if not copy.holds(work, origin):
                due.append((copy, work, origin))
        return due

    def _set_failure(self, reason: str) -> None:
        if reason != self.failure:
            self.failure = reason
            self.failure_changed.emit(reason)

    def _new_path(self) -> Path:
        return self.folder / f"{self._owner}-{uuid.uuid4().hex}.raam"

    def _take_lock(self) -> None:
        with naming(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            if not (self._lock.isLocked() or self._lock.tryLock(0)):
                raise UserError("this folder is read-only, or the disk is full.")

    def _is_abandoned(self, copy: Path) -> bool:
        lock = self._lock_of(copy.stem.partition("-")[0])
        if lock.tryLock(0):
            lock.unlock()
            return True
        # On a full disk no lock can be made, though nobody holds one.
        return lock.error() != QLockFile.LockError.LockFailedError

    def _lock_of(self, owner: str) -> QLockFile:
        lock = QLockFile(str(self.folder / f"{owner}.lock"))
        lock.setStaleLockTime(0)
        return lock


def origin_of(copy: Path) -> Origin:
    """Without a note that can be read, the run is restored as one that has no file yet."""
    try:
        note = json.loads(_note_beside(copy).read_bytes())
        return Origin(Path(note["path"]), str(note["fingerprint"]))
    except (OSError, ValueError, KeyError, TypeError):
        return NO_FILE


def discard(copy: Path) -> None:
    for path in (copy, _note_beside(copy)):
        with suppress(OSError):
            path.unlink()


def _note_beside(copy: Path) -> Path:
    return copy.with_suffix(".origin")


def _write_all(due: list[tuple[_Copy, Saved, Origin]]) -> str:
    """One failure doesn't stop the other copies. Returns the reason for it."""
    failure = ""
    for copy, work, origin in due:
        try:
            copy.write(work, origin)
        except UserError as error:
            failure = str(error)
    return failure
