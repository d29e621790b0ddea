"""The window is kept as it is, every ten seconds and at its end, and the next launch reopens it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from raamsim.errors import UserError
from raamsim.gui.documents.recovery import LECTURE, RUN, Left, Recovery, new_name
from raamsim.gui.documents.saving import Origin, is_lecture
from raamsim.gui.documents.tab_list import Tab, TabList
from raamsim.gui.documents.unread import UnreadDocument
from raamsim.gui.shell.open_runs import OpenRuns
from raamsim.gui.shell.reopening import Reopening
from raamsim.gui.widgets import dialogs

if TYPE_CHECKING:
    from raamsim.gui.documents.recovery import Work
    from raamsim.gui.documents.saving import Savable
    from raamsim.gui.shell.open_runs import Page

_KEEPING_MILLISECONDS = 10_000
_SOON_MILLISECONDS = 500
_SETTLING_MILLISECONDS = 2_000
_DAMAGED = "The list of your open tabs was damaged. Any unsaved work is back, but Save will ask where it belongs."
_INTERRUPTED = "Last time, raamsim stopped while reopening your tabs. They are here: each opens when you click it."


class Session(QObject):
    """It touches no file until `begin`, so a window that a test or a script makes leaves the user's tabs alone."""

    failure_changed = Signal(str)  # Why unsaved work can't be kept, if it can't.

    def __init__(self, runs: OpenRuns) -> None:
        super().__init__(runs)
        self.recovery = Recovery(self)
        self.reopening = Reopening(runs, self.recovery)
        self._runs = runs
        self._is_on = False
        self._left = Left()
        self._problem = ""
        self._copy_names: dict[object, tuple[str, str]] = {}  # For each document: its own, and what it set aside.
        self._timer = QTimer(self, interval=_KEEPING_MILLISECONDS)
        self._timer.timeout.connect(self.keep)
        self._settling = QTimer(self, interval=_SETTLING_MILLISECONDS)
        self._settling.timeout.connect(self._settle)
        self._was_idle = False
        self.recovery.failure_changed.connect(self._report_failure)
        self.reopening.was_read.connect(self._name_copies)
        runs.closing.connect(self._forget)

    def begin(self) -> None:
        """Put back the last launch's tabs. None is read until the window has settled in."""
        self._is_on = True
        self._timer.start()
        try:
            self._left = self.recovery.take_over()
        except UserError as error:
            self._problem = f"raamsim can't reopen your tabs. It will try again at the next launch.\n\n{error}"
            return
        listed = self._left.listed
        pages = self.reopening.add(listed)
        if self._left.was_interrupted and pages:
            self._problem = _INTERRUPTED
        elif listed.front >= 0:
            self._runs.show_page(pages[listed.front])
        if self._left.is_damaged:
            self._problem = _DAMAGED

    def resume(self) -> None:
        """Once the heavy modules have been imported."""
        self.reopening.start(reads_all=not self._left.was_interrupted)
        if self.recovery.is_reopening:
            self._settling.start()
        problem, self._problem = self._problem, ""
        if problem:
            dialogs.tell(self._runs, problem)

    def show_if_open(self, origin: Origin) -> bool:
        """The tab of this file, or one of this built-in scenario that has no work in it."""
        for page in self._runs.pages:
            document = page.document
            is_same_file = origin.path and document.path == origin.path
            is_built_in = origin.built_in and self._runs.built_ins.get(document) == origin.built_in
            if is_same_file or (is_built_in and not (document.path or document.unsaved)):
                self._runs.show_page(page)
                return True
        return False

    def keep(self, waits: bool = False) -> None:
        if self._is_on:
            self.recovery.keep(*self._described(), waits)

    def unkept(self) -> list[int]:
        """Keep everything now, and return the numbers of the pages whose unsaved work wouldn't come back."""
        self.recovery.is_reopening = False
        self.keep(waits=True)
        return [at for at, page in enumerate(self._runs.pages) if page.document.unsaved and not self._is_kept(page)]

    def end(self) -> None:
        """What was last kept is left for the next launch."""
        self._is_on = False
        self._timer.stop()
        self._settling.stop()
        self.reopening.stop()
        self.recovery.release()

    def _settle(self) -> None:
        """Reopening has gone well once the tab in front has had time to be drawn."""
        from raamsim.gui.documents.jobs import engine_loading

        if self._was_idle:
            self._settling.stop()
            self.recovery.is_reopening = False
            self.keep()
        self._was_idle = not (self.reopening.is_busy or engine_loading().is_running)

    def _is_kept(self, page: Page) -> bool:
        if isinstance(page.document, UnreadDocument):
            return True
        _, copies = self._tab_of(page.document, "")
        return self._is_on and all(self.recovery.holds(name, work) for name, work in copies.items())

    def _described(self) -> tuple[TabList, dict[str, Work]]:
        runs = self._runs
        runs.note_views()
        tabs, all_copies = [], {}
        titles = runs.tab_titles()
        for page in runs.pages:
            if isinstance(page.document, UnreadDocument):
                tabs.append(page.document.tab)
            else:
                tab, copies = self._tab_of(page.document, titles[page.document])
                tabs.append(tab)
                all_copies.update(copies)
        front = next((at for at, page in enumerate(runs.pages) if page is runs.currentWidget()), -1)
        return TabList(tuple(tabs), front), all_copies

    def _tab_of(self, document: Savable, title: str) -> tuple[Tab, dict[str, Work]]:
        """With the copies that it needs: none, if its file or a built-in holds it all."""
        from raamsim.runs.runfile import Saved

        tab = Tab(
            name=document.name,
            title=title,
            is_lecture=is_lecture(document),
            built_in=self._runs.built_ins.get(document, ""),
            path=str(document.path or ""),
            fingerprint=self._runs.saving.fingerprints[document],
            is_modified=document.is_modified,
        )
        if document not in self._copy_names:
            self._name_copies(document, tab)
        own_name, aside_name = self._copy_names[document]
        copies: dict[str, Work] = {}
        work: Work
        if is_lecture(document):
            work = document.lecture
            tab = tab._replace(place={"scene": document.number})
        else:
            work, unsaved = Saved(document.snapshot, document.notebook), document.unsaved
            tab = tab._replace(place=document.notebook.model_dump(include={"bookmark", "transcript"}))
            if unsaved and unsaved.snapshot is not document.snapshot:
                copies[aside_name] = unsaved
                tab = tab._replace(set_aside=aside_name)
        if tab.has_unsaved_work or not tab.source:
            copies[own_name] = work
            tab = tab._replace(copy=own_name)
        return tab, copies

    def _name_copies(self, document: Savable, tab: Tab) -> None:
        own_name = tab.copy or new_name(LECTURE if tab.is_lecture else RUN)
        self._copy_names[document] = own_name, tab.set_aside or new_name(RUN)

    def _forget(self, document: object) -> None:
        """Soon, so that work which was thrown away doesn't lie on the disk."""
        self._copy_names.pop(document, None)
        QTimer.singleShot(_SOON_MILLISECONDS, self, self.keep)

    def _report_failure(self, reason: str) -> None:
        has_work = any(page.document.unsaved for page in self._runs.pages)
        self.failure_changed.emit(reason if has_work else "")
