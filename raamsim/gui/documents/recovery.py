"""The folder in which each window keeps its list of tabs, and copies of the work that is in no file.

A file's name starts with its window's number, and a running window holds the lock of that number.
The next launch takes over the files whose lock nobody holds, by renaming them.
"""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, Signal

from raamsim.data.files import is_read_only_folder, naming, read_bytes, write_atomically
from raamsim.errors import UserError
from raamsim.gui.documents.tab_list import Tab, TabList, list_bytes, read_list

if TYPE_CHECKING:
    from raamsim.gui.documents.jobs import Job
    from raamsim.lectures.schema import Lecture
    from raamsim.runs.runfile import Saved

    Work = Saved | Lecture

RUN, LECTURE = ".raam", ".lecture"
# A list has the second suffix while its tabs are being reopened, so a crash in doing that leaves a sign.
_LIST, _LIST_IN_USE = ".tabs", ".opening"
_SUFFIXES = RUN, LECTURE, _LIST, _LIST_IN_USE


def recovery_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


def new_name(suffix: str) -> str:
    return uuid.uuid4().hex + suffix


class Left(NamedTuple):
    """What earlier windows left."""

    listed: TabList = TabList()
    is_damaged: bool = False  # A list couldn't be read.
    was_interrupted: bool = False  # The last launch ended while it was reopening these.


class Recovery(QObject):
    failure_changed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder = recovery_folder()
        self.failure = ""  # Why the last keeping failed.
        self.is_reopening = False
        self._owner = uuid.uuid4().hex
        self._lock = self._lock_of(self._owner)
        # What has reached the disk, so whatever failed is still due.
        self._copies: dict[str, Work] = {}
        self._list: tuple[str, TabList] | None = None
        self._job: Job | None = None

    def path_of(self, name: str) -> Path:
        return self.folder / f"{self._owner}-{Path(name).name}"

    def left_behind(self) -> list[Path]:
        """The files of windows that have ended."""
        with naming(self.folder):
            if not self.folder.exists():
                return []
            files = sorted(path for path in self.folder.iterdir() if path.suffix in _SUFFIXES)
            if files and is_read_only_folder(self.folder):
                raise UserError("this folder is read-only. File › Open will open any copies of unsaved work in it.")
        ended = {owner for owner in set(map(_owner_of, files)) if self._has_ended(owner)}
        return [path for path in files if _owner_of(path) in ended]

    def take_over(self) -> Left:
        """A copy that no list names gets a tab too, so a damaged list loses no work."""
        files = self.left_behind()
        if not files:
            return Left()
        self._take_lock()
        self.is_reopening = True
        taken = [path for owner in sorted(set(map(_owner_of, files))) for path in self._take(owner, files)]
        lists = sorted((path for path in taken if path.suffix not in (RUN, LECTURE)), key=self._age)
        read = [self._read_list(path) for path in lists]
        listed, *others = [each for each in read if each is not None] or [TabList()]
        for other in others:
            listed = listed.joined(other)
        stray = [_name_of(path) for path in taken if path not in lists]
        listed = listed.joined(TabList(tuple(map(_stray_tab, stray))))
        return Left(listed, None in read, any(path.suffix == _LIST_IN_USE for path in lists))

    def note_copy(self, name: str, work: Work) -> None:
        """This is what a copy holds, so it needn't be written again."""
        self._copies[name] = work

    def has_copy(self, name: str) -> bool:
        with suppress(OSError, ValueError):
            return self.path_of(name).is_file()
        return False

    def holds(self, name: str, work: Work) -> bool:
        return name in self._copies and _is_same(self._copies[name], work) and self.has_copy(name)

    def keep(self, listed: TabList, copies: Mapping[str, Work], waits: bool = False) -> None:
        """Write what has changed, in the background, and delete the files that the list no longer needs."""
        if waits:
            self.wait()
        elif self._job and self._job.is_running:
            return
        due = {name: work for name, work in copies.items() if not self.holds(name, work)}
        named_list = "tabs" + (_LIST_IN_USE if self.is_reopening else _LIST), listed
        is_up_to_date = named_list == self._list and not (due or waits)
        if is_up_to_date or not (listed.tabs or self._lock.isLocked()):
            self._set_failure("")
            return
        try:
            self._take_lock()
        except UserError as error:
            self._set_failure(str(error))
            return
        if waits:
            self._set_failure(self._write(due, *named_list))
        else:
            self._writer().start(lambda _stop: self._write(due, *named_list))

    def wait(self) -> None:
        if self._job:
            self._job.wait()

    def release(self) -> None:
        """Leave the files for the next launch."""
        self.wait()
        self._lock.unlock()

    def _writer(self) -> Job:
        from raamsim.gui.documents.jobs import Job

        if self._job is None:
            self._job = Job(self)
            self._job.done.connect(self._set_failure)
        return self._job

    def _write(self, due: Mapping[str, Work], list_name: str, listed: TabList) -> str:
        """One failure doesn't stop the rest. Returns the reason for it."""
        failure = ""
        for name, work in due.items():
            try:
                _write_copy(work, self.path_of(name))
                self._copies[name] = work
            except UserError as error:
                failure = str(error)
        try:
            if listed.tabs:
                write_atomically(self.path_of(list_name), list_bytes(listed))
            self._list = list_name, listed
            self._delete((_LIST, _LIST_IN_USE), but={list_name} if listed.tabs else set())
        except UserError as error:
            failure = str(error)
        # Even if the list failed: this makes room, and work that the user threw away must not come back.
        self._delete((RUN, LECTURE), but=listed.copies)
        self._copies = {name: self._copies[name] for name in listed.copies if name in self._copies}
        return failure

    def _delete(self, suffixes: tuple[str, ...], but: set[str]) -> None:
        for path in list(self.folder.glob(f"{self._owner}-*")):
            if path.suffix in suffixes and _name_of(path) not in but:
                with suppress(OSError):
                    path.unlink()

    def _take(self, owner: str, files: list[Path]) -> list[Path]:
        """Returns the files' old paths. Of two launches at once, only one gets the lock."""
        lock = self._lock_of(owner)
        if not lock.tryLock(0):
            return []
        taken = []
        for path in files:
            if _owner_of(path) == owner:
                with suppress(OSError):
                    path.rename(self._taken_path(path))
                    taken.append(path)
        lock.unlock()
        return taken

    def _taken_path(self, path: Path) -> Path:
        if path.suffix in (RUN, LECTURE):
            return self.path_of(_name_of(path))
        # Several windows' lists have one name, so each keeps a mark of where it came from.
        return self.path_of(uuid.uuid5(uuid.NAMESPACE_URL, path.name).hex + _LIST_IN_USE)

    def _age(self, path: Path) -> float:
        with naming(self.folder):
            return -self._taken_path(path).stat().st_mtime

    def _read_list(self, path: Path) -> TabList | None:
        try:
            return read_list(read_bytes(self._taken_path(path)))
        except (OSError, UserError):
            return None

    def _set_failure(self, reason: str) -> None:
        self.failure = reason
        self.failure_changed.emit(reason)

    def _take_lock(self) -> None:
        with naming(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            if not (self._lock.isLocked() or self._lock.tryLock(0)):
                raise UserError("this folder is read-only, or the disk is full.")

    def _has_ended(self, owner: str) -> bool:
        lock = self._lock_of(owner)
        if lock.tryLock(0):
            lock.unlock()
            return True
        # On a full disk no lock can be made, though nobody holds one.
        return lock.error() != QLockFile.LockError.LockFailedError

    def _lock_of(self, owner: str) -> QLockFile:
        lock = QLockFile(str(self.folder / f"{owner}.lock"))
        lock.setStaleLockTime(0)
        return lock


def _owner_of(path: Path) -> str:
    return path.stem.partition("-")[0]


def _name_of(path: Path) -> str:
    return path.name.partition("-")[2] or path.name


def _stray_tab(copy: str) -> Tab:
    return Tab("recovered", "recovered", is_lecture=copy.endswith(LECTURE), copy=copy, is_modified=True)


def _is_same(one: Work, other: Work) -> bool:
    """But for what the list of tabs holds."""
    if not (isinstance(one, tuple) and isinstance(other, tuple)):
        return one is other
    return one.snapshot is other.snapshot and one.notebook.work == other.notebook.work


def _write_copy(work: Work, path: Path) -> None:
    from raamsim.lectures.files import write_lecture
    from raamsim.runs.runfile import Saved, write_run

    if isinstance(work, Saved):
        write_run(work.snapshot, path, work.notebook)
    else:
        write_lecture(work, path)
