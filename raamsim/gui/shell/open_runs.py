"""The open runs and lectures, a tab each beside the gallery: opening, recovering and closing them."""

from __future__ import annotations

import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from raamsim.errors import UserError
from raamsim.gui.documents.recovery import NO_FILE, Origin, Recovery, discard, origin_of
from raamsim.gui.documents.saving import SET_ASIDE, Saving, fingerprint
from raamsim.gui.drawing.tooltips import tip_text
from raamsim.gui.teaching.gallery import Gallery
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.controls import IconButton, no_mnemonic
from raamsim.scenario import catalogue

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document
    from raamsim.gui.lectures.editor import LectureEditor
    from raamsim.gui.shell.workspace import Workspace
    from raamsim.lectures.schema import Lecture
    from raamsim.runs.runfile import Saved

    Page = Workspace | LectureEditor

_RECOVERY_MILLISECONDS = 10_000
_LONGEST_NAME = 40
_GALLERY_TAB = 0
_FIRST_RUN_TAB = 1


def read_source(source: str) -> tuple[Saved | Lecture, Origin]:
    """A built-in scenario or a file."""
    from raamsim.lectures.files import SUFFIX, open_lecture
    from raamsim.runs.opening import open_any

    path = _path_of(source)
    # Taken first, so that a change made during the reading counts as a change.
    origin = Origin(path, fingerprint(path)) if path else NO_FILE
    return open_lecture(path) if path and path.suffix.lower() == SUFFIX else open_any(source), origin


def _path_of(source: str) -> Path | None:
    # Path.resolve raises on a loop of links; the reading reports that properly.
    return None if source in catalogue.names() else Path(os.path.realpath(source))


class OpenRuns(QStackedWidget):
    """The heavy modules are imported on the first opening, so that the gallery appears at once."""

    changed = Signal()
    added = Signal(QWidget)  # A run's workspace.
    lecture_added = Signal(QWidget)
    closing = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.pages: list[Page] = []  # In the order of their tabs. Each is also in one of the next two lists.
        self.workspaces: list[Workspace] = []
        self.editors: list[LectureEditor] = []
        self._shown_order: list[QWidget | None] = []  # The one that was shown last comes first.
        self.gallery = Gallery()
        self.bar = QTabBar(expanding=False, drawBase=False)
        self.bar.setAccessibleName("Open runs")
        self.bar.addTab("Gallery")
        self.addWidget(self.gallery)
        self.bar.currentChanged.connect(self.setCurrentIndex)
        self.currentChanged.connect(self._note_shown)
        self.currentChanged.connect(self.changed)
        self.gallery.lecture_chosen.connect(self.open_built_in_lecture)
        self.gallery.chosen.connect(self.open)
        self.gallery.show_recent(preferences.recent_files())
        self.saving = Saving(self)
        self.saving.saved.connect(self._remember)
        self.recovery = Recovery(self)
        timer = QTimer(self, interval=_RECOVERY_MILLISECONDS)
        timer.timeout.connect(self.keep_copies)
        timer.start()

    @property
    def page(self) -> Page | None:
        """The one that is showing, or None at the gallery."""
        return self.workspace or self.editor

    @property
    def editor(self) -> LectureEditor | None:
        return next((editor for editor in self.editors if editor is self.currentWidget()), None)

    @property
    def workspace(self) -> Workspace | None:
        return next((workspace for workspace in self.workspaces if workspace is self.currentWidget()), None)

    @property
    def last_workspace(self) -> Workspace | None:
        """The one that was shown last."""
        return min(reversed(self.workspaces), key=self._since_shown, default=None)

    @property
    def last_editor(self) -> LectureEditor | None:
        return min(reversed(self.editors), key=self._since_shown, default=None)

    @property
    def documents(self) -> list[Document]:
        """The runs alone."""
        return [workspace.document for workspace in self.workspaces]

    def titles(self) -> list[str]:
        """Runs of one name are told apart by recipe, then by number."""
        names = [document.name[:_LONGEST_NAME] for document in self.documents]
        titles = []
        seen: Counter[str] = Counter()
        for name, document in zip(names, self.documents, strict=True):
            title = f"{name} ({document.scenario.recipe})" if names.count(name) > 1 else name
            seen[title] += 1
            titles.append(f"{title} {seen[title]}" if seen[title] > 1 else title)
        return titles

    def by_title(self) -> dict[str, Document]:
        return dict(zip(self.titles(), self.documents, strict=True))

    def show_gallery(self) -> None:
        self.bar.setCurrentIndex(_GALLERY_TAB)

    def show_page(self, page: Page) -> None:
        self.bar.setCurrentIndex(self.indexOf(page))

    def show_next(self) -> None:
        following = self.bar.currentIndex() + 1
        self.bar.setCurrentIndex(following if following < self.bar.count() else _FIRST_RUN_TAB)
        self.focus_console()

    def focus_console(self) -> None:
        if self.workspace:
            self.workspace.console.prompt.setFocus()

    def open(self, source: str) -> None:
        """A built-in scenario or a file. A file that is already open is only brought to the front."""
        path = _path_of(source)
        open_paths = [page.document.path for page in self.pages]
        if path and path in open_paths:
            self.bar.setCurrentIndex(_FIRST_RUN_TAB + open_paths.index(path))
            return
        try:
            self.add_opened(*read_source(source))
        except UserError as error:
            self._report_unopened(source, str(error))

    def add_opened(self, opened: Saved | Lecture, origin: Origin) -> None:
        from raamsim.lectures.schema import Lecture

        if isinstance(opened, Lecture):
            self.add_lecture(opened, origin)
        else:
            self.add(opened, origin)
        if origin.path:
            self._remember(origin.path)

    def add(self, saved: Saved, origin: Origin = NO_FILE, is_new: bool = False) -> Workspace:
        from raamsim.gui.documents.document import Document
        from raamsim.gui.shell.workspace import Workspace

        workspace = Workspace(Document(saved, origin.path, is_new))
        self.workspaces.append(workspace)
        self._add_tab(workspace, origin, "Close this run")
        self.added.emit(workspace)
        self.show_page(workspace)
        workspace.resize(self.size())
        workspace.lay_out()
        workspace.console.prompt.setFocus()
        self._retitle()
        return workspace

    def add_lecture(
        self, lecture: Lecture, origin: Origin = NO_FILE, is_new: bool = False, name: str = "", is_shown: bool = True
    ) -> LectureEditor:
        """`name` is its name until it has a file."""
        from raamsim.gui.lectures.document import NEW_NAME, LectureDocument
        from raamsim.gui.lectures.editor import LectureEditor

        editor = LectureEditor(LectureDocument(lecture, origin.path, is_new, name or NEW_NAME))
        self.editors.append(editor)
        self._add_tab(editor, origin, "Close this lecture")
        self.lecture_added.emit(editor)
        if is_shown:
            self.show_page(editor)
        self._retitle()
        return editor

    def open_built_in_lecture(self, name: str) -> LectureEditor:
        """One that is open already is only brought to the front, with the training that it has done."""
        from raamsim.lectures.files import open_lecture

        for editor in self.editors:
            if editor.document.path is None and editor.document.name == name:
                self.show_page(editor)
                return editor
        return self.add_lecture(open_lecture(name), name=name)

    def duplicate(self, document: Document) -> None:
        from raamsim.runs.runfile import Notebook, Saved

        self.add(Saved(document.snapshot, Notebook()), is_new=document.is_modified)

    def choose_and_open(self) -> None:
        kinds = "Runs, scenarios and lectures (*.raam *.json *.lecture);;All files (*)"
        if path := dialogs.file_to_open(self, "Open", kinds):
            self.open(str(path))

    def may_close(self, page: Page) -> bool:
        page.document.pause()
        if page.document.unsaved:
            self.show_page(page)
        return self.saving.may_close(page.document)

    def close_run(self, page: Page) -> None:
        if self.may_close(page):
            self.remove(page)

    def remove(self, page: Page) -> None:
        at = self.indexOf(page)
        self.closing.emit(page.document)
        self.pages.remove(page)
        self.workspaces = [workspace for workspace in self.workspaces if workspace is not page]
        self.editors = [editor for editor in self.editors if editor is not page]
        self.removeWidget(page)
        self.bar.removeTab(at)
        self.setCurrentIndex(self.bar.currentIndex())
        self.recovery.forget(page.document)
        del self.saving.fingerprints[page.document]
        page.deleteLater()
        page.document.close()
        self._retitle()

    def keep_copies(self) -> None:
        if self.pages or self.recovery.failure:
            self.recovery.keep(self.saving.fingerprints)

    def leave_copies(self) -> None:
        """Bring every copy up to date, for the next launch to offer."""
        self.recovery.wait()
        self.keep_copies()
        self.recovery.release()

    def offer_recovery(self) -> None:
        try:
            left = self.recovery.left_behind()
        except UserError as error:
            dialogs.tell(self, f"raamsim can't offer back any unsaved work from an earlier launch.\n\n{error}")
            return
        if not left:
            return
        text = f"raamsim didn't close properly, and {len(left)} of your runs had unsaved work."
        choice = dialogs.choose(self, text, ["Restore", "Delete", "Ask me next time"])
        for path in left:
            with dialogs.reporting(self):
                if choice == "Restore":
                    self._restore(path)
                elif choice == "Delete":
                    discard(path)

    def _add_tab(self, page: Page, origin: Origin, closing_tip: str) -> None:
        self.saving.fingerprints[page.document] = origin.fingerprint
        self.pages.append(page)
        self.addWidget(page)
        closer = IconButton("close", closing_tip, partial(self.close_run, page))
        closer.setStyleSheet("padding: 0")
        self.bar.setTabButton(self.bar.addTab(""), QTabBar.ButtonPosition.RightSide, closer)
        page.document.status_changed.connect(self._retitle)

    def _restore(self, copy: Path) -> None:
        from raamsim.runs.opening import open_any

        workspace = self.add(open_any(copy), origin_of(copy), is_new=True)
        self.recovery.adopt(copy, workspace.document)

    def _report_unopened(self, source: str, reason: str) -> None:
        if source not in preferences.recent_files():
            dialogs.tell(self, reason)
        elif dialogs.confirm(self, reason, "Remove from recent files"):
            preferences.remove_recent(source)
            self.gallery.show_recent(preferences.recent_files())

    def _note_shown(self) -> None:
        shown = self.currentWidget()
        self._shown_order = [shown, *(page for page in self._shown_order if page is not shown and page in self.pages)]

    def _since_shown(self, page: Page) -> int:
        return [*self._shown_order, page].index(page)

    def _remember(self, path: Path) -> None:
        preferences.add_recent(path)
        self.gallery.show_recent(preferences.recent_files())

    def _retitle(self) -> None:
        for title, workspace in zip(self.titles(), self.workspaces, strict=True):
            self._name_tab(workspace, title, workspace.document.scenario.title)
        for editor in self.editors:
            self._name_tab(editor, editor.document.name[:_LONGEST_NAME], "A lecture")
        self.changed.emit()

    def _name_tab(self, page: Page, title: str, about: str) -> None:
        document, text = page.document, no_mnemonic(title)
        tip = str(document.path or about)
        if document.unsaved:
            text += " •"
            tip += "\nHas unsaved work." if document.is_modified else f"\nHas {SET_ASIDE}."
        self.bar.setTabText(self.indexOf(page), text)
        self.bar.setTabToolTip(self.indexOf(page), tip_text(tip))
