"""Recovery copies of unsaved work, which outlive a window only if it crashes or is killed.

All windows share one folder. A file's name starts with its window's id, and a window holds the lock of that id
while it has copies there. So files whose lock nobody holds were left by a window that has ended.
"""

import json
import os
import uuid
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, Signal

from raamsim.data.files import naming, read_bytes, write_atomically
from raamsim.errors import UserError
from raamsim.gui.documents.base import Work
from raamsim.gui.documents.jobs import Job
from raamsim.lectures.lecture import SUFFIX, open_lecture, write_lecture
from raamsim.runs.hand_in import HandIn, open_hand_in
from raamsim.runs.runfile import Saved, open_any, write_run

_COPY_SUFFIXES = ".raam", ".html", SUFFIX
_ID_LENGTH = 32
_LIST = "tabs.tabs"  # JSON that gives the name of each copy's tab.
_LIST_SUFFIXES = ".tabs", ".opening"  # An earlier release used both.
# Whether a window on another computer is still running can only be told from the age of its lock.
# So a running window touches its lock at each call of `keep`, which must come more often than this.
_STALE_LOCK_MILLISECONDS = 60_000


def recovery_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


class Copy(NamedTuple):
    """The unsaved work of one tab, and that tab's name."""

    name: str
    work: Work


class LeftWork(NamedTuple):
    """The copies that one window left behind, and when it last wrote any."""

    window_id: str
    paths: list[Path]
    time: datetime


class Recovery(QObject):
    """Writes one window's copies, and finds those that other windows left."""

    failure_changed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder = recovery_folder()
        self.failure = ""  # Why the copies couldn't be written last time.
        self._id = uuid.uuid4().hex
        self._lock = self._lock_of(self._id)
        self._wanted: Mapping[str, Copy] = {}
        self._written: dict[str, Copy] = {}
        self._job = Job(self)
        self._job.done.connect(self._set_failure)

    # This window's own copies.

    def keep(self, copies: Mapping[str, Copy], waits: bool = False) -> None:
        """Write the copies that have changed, in the background, and delete all others. The keys are file names."""
        if self._job.is_running:
            if not waits and self._wanted.keys() <= copies.keys():
                return
            self._job.wait()
        try:
            os.utime(self._lock.fileName())
        except OSError:
            self._lock.unlock()  # Another computer may have removed it while this one was asleep.
        for name in self._wanted.keys() - copies.keys():
            self._written.pop(name, None)
            with suppress(OSError):
                self._path_of(name).unlink()
        is_list_due, self._wanted = self._wanted.keys() != copies.keys(), copies
        due = {name: copy for name, copy in copies.items() if not self._is_written(name, copy)}
        if not copies:
            with suppress(OSError):
                self._path_of(_LIST).unlink()
            self._lock.unlock()
            self._set_failure("")
        elif due or is_list_due or self.failure or not self._lock.isLocked():
            self._job.start(lambda _stop: self._write(due))
            if waits:
                self._job.wait()

    def release(self) -> None:
        """Unlock the copies, so that any other window can offer them at once."""
        self._lock.unlock()

    def _write(self, due: Mapping[str, Copy]) -> str:
        """Write these copies and the list of all of them, and return the reason for any failure."""
        failure = ""
        try:
            with naming(self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)
                if not (self._lock.isLocked() or self._lock.tryLock(0)):
                    raise UserError("this folder is read-only, or the disk is full.")
            tabs = [{"name": copy.name, "copy": name} for name, copy in self._wanted.items()]
            write_atomically(self._path_of(_LIST), json.dumps({"tabs": tabs}).encode())
        except UserError as error:
            return str(error)
        for name, copy in due.items():
            try:
                _write_work(copy.work, self._path_of(name))
                self._written[name] = copy
            except UserError as error:
                failure = str(error)  # A smaller one may still fit on the disk.
        return failure

    def _is_written(self, name: str, copy: Copy) -> bool:
        written = self._written.get(name)
        return bool(written and _is_same(written.work, copy.work) and self._path_of(name).is_file())

    def _path_of(self, name: str) -> Path:
        return self.folder / f"{self._id}-{name}"

    def _set_failure(self, reason: str) -> None:
        self.failure = reason
        self.failure_changed.emit(reason)

    # What other windows left.

    def left_behind(self) -> list[LeftWork]:
        """Return the work of the windows that have ended, newest first. Those that left no work are tidied away."""
        found, files = [], []
        with suppress(OSError):
            files = sorted(self.folder.glob("[0-9a-f]" * _ID_LENGTH + "*"))
        for window_id in filter(self._has_ended, {path.name[:_ID_LENGTH] for path in files} - {self._id}):
            paths = [path for path in files if path.name.startswith(window_id) and path.suffix in _COPY_SUFFIXES]
            with suppress(OSError, UserError):  # Another window may be deleting them just now.
                if paths:
                    time = max(path.stat().st_mtime for path in paths)
                    found.append(LeftWork(window_id, paths, datetime.fromtimestamp(time)))
                else:
                    self.delete(window_id)
        return sorted(found, key=lambda left: left.time, reverse=True)

    def read(self, left: LeftWork, path: Path) -> Copy:
        """Read one copy. If the list of tabs is damaged, the copy only lacks its name."""
        tab = self._listed_tab(left, path)
        name = str(tab.get("name", ""))
        if path.suffix == SUFFIX:
            return Copy(name, open_lecture(path))
        if path.suffix == ".html":
            return Copy(name, open_hand_in(path))
        saved = open_any(path)
        # An earlier release kept the latest transcript and bookmark in the list, and not in the copy.
        with suppress(KeyError, TypeError, ValueError):
            saved = saved._replace(notebook=saved.notebook.replace(**tab["place"]))
        return Copy(name, saved)

    def delete(self, window_id: str) -> None:
        """Delete all that a window left, and any file that a crash left half written."""
        with naming(self.folder):
            for path in [*self.folder.glob(f"{window_id}-*"), *self.folder.glob(".*.tmp")]:
                path.unlink(missing_ok=True)

    def _listed_tab(self, left: LeftWork, copy: Path) -> dict[str, Any]:
        for path in self.folder.glob(f"{left.window_id}-*"):
            if path.suffix in _LIST_SUFFIXES:
                with suppress(OSError, UserError, ValueError, KeyError, TypeError, RecursionError):
                    for tab in json.loads(read_bytes(path))["tabs"]:
                        if copy.name == f"{left.window_id}-{tab['copy']}":
                            return dict(tab)
        return {}

    def _has_ended(self, window_id: str) -> bool:
        lock = self._lock_of(window_id)
        if lock.tryLock(0):
            lock.unlock()
            return True
        # On a full disk no lock can be made, though nobody holds one.
        return lock.error() != QLockFile.LockError.LockFailedError

    def _lock_of(self, window_id: str) -> QLockFile:
        lock = QLockFile(str(self.folder / f"{window_id}.lock"))
        lock.setStaleLockTime(_STALE_LOCK_MILLISECONDS)
        return lock


def _is_same(one: Work, other: Work) -> bool:
    """Say whether two hold the same work. A run whose bookmark alone has moved isn't worth writing again."""
    if not (isinstance(one, Saved) and isinstance(other, Saved)):
        return one == other if isinstance(one, HandIn) else one is other
    first, second = ((saved.notebook.work, saved.notebook.transcript) for saved in (one, other))
    return one.snapshot is other.snapshot and first == second


def _write_work(work: Work, path: Path) -> None:
    if isinstance(work, Saved):
        write_run(work.snapshot, path, work.notebook)
    elif isinstance(work, HandIn):
        work.write(path)
    else:
        write_lecture(work, path)
