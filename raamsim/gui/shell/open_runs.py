"""The open runs and lectures, a tab each beside the gallery: opening and closing them."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from raamsim.errors import UserError
from raamsim.gui.documents.saving import NO_FILE, Origin, Saving
from raamsim.gui.shell.background_reading import BackgroundReading, is_large
from raamsim.gui.shell.run_bar import FIRST_RUN_TAB, GALLERY_TAB, LONGEST_NAME, RunBar, run_titles
from raamsim.gui.shell.sources import path_of, read_and_prepare, read_source
from raamsim.gui.teaching.gallery import Gallery
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.dialogs import toast

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document
    from raamsim.gui.documents.saving import Savable
    from raamsim.gui.lectures.editor import LectureEditor
    from raamsim.gui.shell.workspace import Workspace
    from raamsim.lectures.lecture import Lecture
    from raamsim.runs.runfile import Saved

    Page = Workspace | LectureEditor


class OpenRuns(QStackedWidget):
    """The heavy modules are imported on the first opening, so that the gallery appears at once."""

    changed = Signal()
    added = Signal(QWidget)  # A run's workspace.
    lecture_added = Signal(QWidget)
    closing = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        # In the order of their tabs. Each is in one of the next two lists too.
        self.pages: list[Page] = []
        self.workspaces: list[Workspace] = []
        self.editors: list[LectureEditor] = []
        self._shown_order: list[QWidget | None] = []  # The one that was shown last comes first.
        self.gallery = Gallery()
        self.bar = RunBar()
        self.addWidget(self.gallery)
        self.bar.tabCloseRequested.connect(lambda at: self.close_run(self.pages[at - FIRST_RUN_TAB]))
        self.bar.currentChanged.connect(self.setCurrentIndex)
        self.currentChanged.connect(self._note_shown)
        self.currentChanged.connect(self.changed)
        self.gallery.lecture_chosen.connect(self.open_built_in_lecture)
        self.gallery.chosen.connect(self.open_soon)
        self._reading = BackgroundReading(self, read_and_prepare)
        self._reading.was_read.connect(self._add_read)
        self._reading.refused.connect(self._report_unopened)
        self.gallery.show_recent(preferences.recent_files())
        self.saving = Saving(self)
        self.saving.saved.connect(self._remember)
        self.saving.about_to_save.connect(self.note_views)
        self.saving.about_to_ask.connect(self._show_document)

    @property
    def page(self) -> Workspace | LectureEditor | None:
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
        return min(self.workspaces, key=self._since_shown, default=None)

    @property
    def last_editor(self) -> LectureEditor | None:
        return min(reversed(self.editors), key=self._since_shown, default=None)

    @property
    def documents(self) -> list[Document]:
        """The runs alone."""
        return [workspace.document for workspace in self.workspaces]

    def titles(self) -> list[str]:
        """Of the `workspaces`."""
        return run_titles(self.documents)

    def tab_titles(self) -> dict[Savable, str]:
        """Return the title of each document's tab, in the tabs' order."""
        of_runs: dict[Savable, str] = dict(zip(self.documents, self.titles(), strict=True))
        documents = [page.document for page in self.pages]
        return {document: of_runs.get(document, document.name[:LONGEST_NAME]) for document in documents}

    def by_title(self) -> dict[str, Document]:
        return dict(zip(self.titles(), self.documents, strict=True))

    def show_gallery(self) -> None:
        self.bar.setCurrentIndex(GALLERY_TAB)

    def show_page(self, page: Page) -> None:
        self.bar.setCurrentIndex(self.indexOf(page))

    def show_next(self) -> None:
        following = self.bar.currentIndex() + 1
        self.bar.setCurrentIndex(following if following < self.bar.count() else FIRST_RUN_TAB)
        self.focus_console()

    def focus_console(self) -> None:
        if self.workspace:
            self.workspace.console.prompt.setFocus()

    def open(self, source: str) -> None:
        """A built-in scenario or a file. A file that is already open is only brought to the front."""
        if self._show_if_open(source):
            return
        try:
            self.add_opened(*read_source(source))
        except UserError as error:
            self._report_unopened(source, str(error))

    def open_soon(self, source: str) -> None:
        """As `open`, but what is large is read in the background."""
        if not is_large(source):
            self.open(source)
        elif not self._show_if_open(source):
            # Now, as two threads that import the same modules at once can deadlock.
            import_module("raamsim.lectures.lecture")
            import_module("raamsim.runs.run")
            toast(self.window(), f"Opening {Path(source).name}…")
            self._reading.start(source)

    def add_opened(self, opened: Saved | Lecture, origin: Origin) -> None:
        from raamsim.lectures.lecture import Lecture

        if isinstance(opened, Lecture):
            self.add_lecture(opened, origin)
        else:
            self.add(opened, origin)
        if origin.path:
            self._remember(origin.path)

    def add_unsaved(self, work: Saved | Lecture, name: str) -> None:
        """Add a tab for work that is in no file."""
        if isinstance(work, tuple):
            self.add(work, is_new=True, name=name)
        else:
            self.add_lecture(work, is_new=True, name=name)

    def add(self, saved: Saved, origin: Origin = NO_FILE, is_new: bool = False, name: str = "") -> Workspace:
        """Add a run's tab, and show it. `name` is its name until it has a file."""
        from raamsim.gui.documents.document import Document
        from raamsim.gui.shell.workspace import Workspace

        workspace = Workspace(Document(saved, origin.path, is_new, name))
        self.workspaces.append(workspace)
        self._add_tab(workspace, origin, "Close this run")
        self.added.emit(workspace)
        self.show_page(workspace)
        workspace.resize(self.size())
        workspace.lay_out()
        self.focus_console()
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
        from raamsim.lectures.lecture import open_lecture

        for editor in self.editors:
            if editor.document.path is None and editor.document.name == name:
                self.show_page(editor)
                return editor
        return self.add_lecture(open_lecture(name), name=name)

    def duplicate(self, document: Document) -> None:
        from raamsim.runs.runfile import Notebook, Saved

        copy = self.add(Saved(document.snapshot, Notebook()), is_new=document.is_modified).document
        copy.family = document.family

    def choose_and_open(self) -> None:
        kinds = "Runs, scenarios and lectures (*.raam *.json *.lecture);;All files (*)"
        if path := dialogs.file_to_open(self, "Open", kinds):
            self.open_soon(str(path))

    def close_run(self, page: Page) -> None:
        if self.saving.may_close({page.document: self.tab_titles()[page.document]}):
            self.remove(page)

    def close_all(self) -> None:
        if self.saving.may_close(self.tab_titles()):
            self.remove_all()

    def remove(self, page: Page) -> None:
        self._remove(page)
        self._retitle()

    def remove_all(self) -> None:
        self._reading.close()
        self.show_gallery()
        for page in self.pages[::-1]:
            self._remove(page)
        self._retitle()

    def forget_files(self) -> None:
        """Empty the list of recent files, and the offer of the last tabs."""
        preferences.forget_files()
        self.gallery.show_recent([])
        self.gallery.offer_last_tabs([])

    def note_views(self) -> None:
        for workspace in self.workspaces:
            workspace.note_views()

    def _show_if_open(self, source: str) -> bool:
        path, open_paths = path_of(source), [page.document.path for page in self.pages]
        if path and path in open_paths:
            self.bar.setCurrentIndex(FIRST_RUN_TAB + open_paths.index(path))
            return True
        return False

    def _add_read(self, source: str, read: tuple[Saved | Lecture, Origin]) -> None:
        if not self._show_if_open(source):
            self.add_opened(*read)
            toast(self.window(), f"Opened {Path(source).name}")

    def _show_document(self, document: Savable) -> None:
        self.show_page(next(page for page in self.pages if page.document is document))

    def _remove(self, page: Page) -> None:
        at = self.indexOf(page)
        self.closing.emit(page.document)
        self.pages.remove(page)
        self.workspaces = [workspace for workspace in self.workspaces if workspace is not page]
        self.editors = [editor for editor in self.editors if editor is not page]
        self.removeWidget(page)
        self.bar.removeTab(at)
        self.setCurrentIndex(self.bar.currentIndex())
        del self.saving.fingerprints[page.document]
        page.deleteLater()
        page.document.close()

    def _add_tab(self, page: Page, origin: Origin, closing_tip: str) -> None:
        self.saving.fingerprints[page.document] = origin.fingerprint
        page.document.status_changed.connect(self._retitle)
        self.pages.append(page)
        self.addWidget(page)
        self.bar.add(closing_tip)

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
        dialogs.start_beside(path)
        preferences.add_recent(path)
        self.gallery.show_recent(preferences.recent_files())

    def _retitle(self) -> None:
        titles = self.tab_titles()
        abouts: dict[object, str] = {document: document.scenario.title for document in self.documents}
        abouts.update({editor.document: "A lecture" for editor in self.editors})
        for at, page in enumerate(self.pages, FIRST_RUN_TAB):
            self.bar.name(at, page, titles[page.document], abouts[page.document])
        self.changed.emit()
