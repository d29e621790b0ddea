"""The tabs of the last launch are read one at a time, between the window's frames."""

from __future__ import annotations

import threading
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from raamsim.errors import UserError
from raamsim.gui.documents.recovery import Recovery
from raamsim.gui.documents.saving import Origin, fingerprint
from raamsim.gui.documents.tab_list import Tab, TabList
from raamsim.gui.documents.unread import UnreadDocument
from raamsim.gui.shell.background_reading import is_large
from raamsim.gui.shell.open_runs import OpenRuns
from raamsim.gui.shell.stand_ins import Sleeping, Unread
from raamsim.gui.widgets.toast import toast

if TYPE_CHECKING:
    from raamsim.runs.runfile import Saved

_PAUSE_MILLISECONDS = 20
_MISSING = "it has been moved or deleted, or its drive isn't there."


class Reopening(QObject):
    """A user's file is first tried by a thread of its own, as one on a dead network share would hang the window."""

    was_read = Signal(object, object)  # The new document, and the tab that it came from.

    def __init__(self, runs: OpenRuns, recovery: Recovery) -> None:
        super().__init__(runs)
        self._runs, self._recovery = runs, recovery
        self._waiting: dict[Unread, Future[str]] = {}  # Each with its file's fingerprint, once that is known.
        self._ahead: dict[Unread, Future[Saved | None]] = {}
        self._notes: dict[object, str] = {}  # What to say when a document is first shown.
        self._is_started = False
        self._timer = QTimer(self, interval=_PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self._read_next)
        runs.currentChanged.connect(self._follow_front)

    @property
    def is_busy(self) -> bool:
        """Waiting for a file doesn't count."""
        return any(probe.done() for probe in self._waiting.values())

    def add(self, listed: TabList) -> list[Unread]:
        pages = [Unread(UnreadDocument(tab)) for tab in listed.tabs]
        for page in pages:
            page.retried.connect(partial(self.request, page))
            page.dismissed.connect(partial(self._runs.close_run, page))
        self._runs.add_unread(pages)
        return pages

    def start(self, reads_all: bool) -> None:
        """Otherwise a tab is read only when it is shown."""
        self._is_started = True
        for page in self._runs.pages:
            if isinstance(page, Unread) and (reads_all or page is self._runs.currentWidget()):
                self.request(page)

    def stop(self) -> None:
        self._is_started = False
        self._timer.stop()

    def request(self, page: Unread) -> None:
        if page in self._waiting:
            return
        probe: Future[str] = Future()
        self._waiting[page] = probe
        tab = self._as_kept(page.document.tab)
        if tab.path and not tab.copy:
            # A daemon, so that it can't hang the quitting either.
            threading.Thread(target=lambda: probe.set_result(fingerprint(Path(tab.path))), daemon=True).start()
        else:
            probe.set_result(tab.fingerprint)
        self._timer.start()

    def read_now(self, page: Unread) -> None:
        """For a tab with unsaved work, which needs no file but its copy."""
        self._waiting.pop(page, None)
        self._read(page, page.document.tab.fingerprint)

    def _follow_front(self) -> None:
        page = self._runs.currentWidget()
        if isinstance(page, Unread) and self._is_started:
            self.request(page)
        elif self._runs.page and (note := self._notes.pop(self._runs.page.document, "")):
            toast(self._runs.window(), note)

    def _read_next(self) -> None:
        self._waiting = {page: probe for page, probe in self._waiting.items() if page in self._runs.pages}
        self._ahead = {page: reading for page, reading in self._ahead.items() if page in self._waiting}
        ready = [page for page, probe in self._waiting.items() if probe.done()]
        ready = [page for page in ready if page not in self._ahead or self._ahead[page].done()]
        if ready:
            page = max(ready, key=Unread.isVisible)
            if not self._starts_reading_ahead(page):
                self._read(page, self._waiting.pop(page).result())
        elif not self._waiting:
            self._timer.stop()

    def _starts_reading_ahead(self, page: Unread) -> bool:
        """A large run is read by a thread of its own."""
        from raamsim.gui.documents.reopened import read_ahead

        tab = self._as_kept(page.document.tab)
        source = str(self._recovery.path_of(tab.copy)) if tab.copy else tab.source
        if page in self._ahead or tab.is_lecture or not is_large(source):
            return False
        reading = self._ahead[page] = Future()
        threading.Thread(target=lambda: reading.set_result(read_ahead(tab, self._recovery)), daemon=True).start()
        return True

    def _read(self, page: Unread, file_print: str) -> None:
        listed = page.document.tab
        tab = self._as_kept(listed)
        try:
            if tab.path and not (tab.copy or file_print):
                raise UserError(f"{tab.path}: {_MISSING}")
            note = ""
            if listed.has_unsaved_work and tab != listed:
                note = "This tab's unsaved work couldn't be kept"
            elif file_print != tab.fingerprint:
                note = "This file has changed since it was last open"
            self._open(page, tab._replace(fingerprint=file_print), note)
        except UserError as error:
            page.show_failure(str(error))
        except Exception as error:
            page.show_failure(f"Something went wrong inside raamsim: {error}")
            raise

    def _as_kept(self, tab: Tab) -> Tab:
        """Without the copies that never reached the disk, if it has something else to open."""
        if tab.set_aside and not self._recovery.has_copy(tab.set_aside):
            tab = tab._replace(set_aside="")
        if tab.copy and tab.source and not self._recovery.has_copy(tab.copy):
            tab = tab._replace(copy="", is_modified=False)
        return tab

    def _open(self, page: Unread, tab: Tab, note: str) -> None:
        from raamsim.gui.documents.reopened import read_document, read_lecture
        from raamsim.gui.lectures.document import LectureDocument
        from raamsim.gui.lectures.editor import LectureEditor

        origin = Origin(page.document.path, tab.fingerprint, tab.built_in)
        successor: LectureEditor | Sleeping
        if tab.is_lecture:
            document = LectureDocument(read_lecture(tab, self._recovery), origin.path, tab.is_modified, tab.name)
            if isinstance(scene := tab.place.get("scene"), int):
                document.choose(scene)
            successor = LectureEditor(document)
        else:
            reading = self._ahead.pop(page, None)
            ahead = reading.result() if reading else None
            successor = Sleeping(read_document(tab, self._recovery, ahead))
        if note:
            self._notes[successor.document] = note
        self.was_read.emit(successor.document, tab)
        self._runs.replace_unread(page, successor, origin)
