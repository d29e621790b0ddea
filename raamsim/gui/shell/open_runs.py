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
from raamsim.gui.shell.stand_ins import Sleeping, Unread
from raamsim.gui.teaching.gallery import Gallery
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.toast import toast

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document
    from raamsim.gui.lectures.editor import LectureEditor
    from raamsim.gui.shell.workspace import Workspace
    from raamsim.lectures.schema import Lecture
    from raamsim.runs.runfile import Saved

    Page = Workspace | LectureEditor | Sleeping | Unread


class OpenRuns(QStackedWidget):
    """The heavy modules are imported on the first opening, so that the gallery appears at once."""

    changed = Signal()
    added = Signal(QWidget)  # A run's workspace.
    lecture_added = Signal(QWidget)
    closing = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        # In the order of their tabs. But for stand-ins, each is in one of the next two lists too.
        self.pages: list[Page] = []
        self.workspaces: list[Workspace] = []
        self.editors: list[LectureEditor] = []
        self._shown_order: list[QWidget | None] = []  # The one that was shown last comes first.
        self.built_ins: dict[object, str] = {}  # For each document, the built-in that it began as, if any.
        self.gallery = Gallery()
        self.bar = RunBar()
        self.addWidget(self.gallery)
        self.bar.tabCloseRequested.connect(lambda at: self.close_run(self.pages[at - FIRST_RUN_TAB]))
        self.bar.currentChanged.connect(self._show_tab)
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
        return next(iter(self.latest_workspaces), None)

    @property
    def latest_workspaces(self) -> list[Workspace]:
        return sorted(self.workspaces, key=self._since_shown)

    @property
    def last_editor(self) -> LectureEditor | None:
        return min(reversed(self.editors), key=self._since_shown, default=None)

    @property
    def documents(self) -> list[Document]:
        """The runs alone."""
        awake = {workspace: workspace.document for workspace in self.workspaces}
        runs = [page for page in self.pages if isinstance(page, Sleeping) or page in awake]
        return [page.document if isinstance(page, Sleeping) else awake[page] for page in runs]

    def titles(self) -> list[str]:
        """Of the `workspaces`."""
        titles = self.tab_titles()
        return [titles[workspace.document] for workspace in self.workspaces]

    def tab_titles(self) -> dict[object, str]:
        """By document."""
        titles: dict[object, str] = {document: title for title, document in self.by_title().items()}
        for page in self.pages:
            title = page.document.tab.title if isinstance(page, Unread) else page.document.name[:LONGEST_NAME]
            titles.setdefault(page.document, title)
        return titles

    def by_title(self) -> dict[str, Document]:
        return dict(zip(run_titles(self.documents), self.documents, strict=True))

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
            import_module("raamsim.lectures.files")
            import_module("raamsim.runs.opening")
            toast(self.window(), f"Opening {Path(source).name}…")
            self._reading.start(source)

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

        sleeping = Sleeping(Document(saved, origin.path, is_new))
        self._add_tab(sleeping, origin, "Close this run")
        self.show_page(sleeping)
        assert self.workspace
        self.focus_console()
        self._retitle()
        return self.workspace

    def add_unread(self, pages: list[Unread]) -> None:
        for page in pages:
            tab = page.document.tab
            self._add_tab(page, Origin(built_in=tab.built_in), f"Close this {'lecture' if tab.is_lecture else 'run'}")
        self._retitle()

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
        return self.add_lecture(open_lecture(name), Origin(built_in=name), name=name)

    def duplicate(self, document: Document) -> None:
        from raamsim.runs.runfile import Notebook, Saved

        copy = self.add(Saved(document.snapshot, Notebook()), is_new=document.is_modified).document
        copy.family = document.family

    def choose_and_open(self) -> None:
        kinds = "Runs, scenarios and lectures (*.raam *.json *.lecture);;All files (*)"
        if path := dialogs.file_to_open(self, "Open", kinds):
            self.open_soon(str(path))

    def may_close(self, page: Page) -> bool:
        page.document.pause()
        if page.document.unsaved and not isinstance(page, Unread):
            self.show_page(page)
        return self.saving.may_close(page.document)

    def close_run(self, page: Page) -> None:
        at = self.pages.index(page)  # Another page may take its place meanwhile.
        if self.may_close(page):
            self.remove(self.pages[at])

    def remove(self, page: Page) -> None:
        self._remove(page)
        self._retitle()

    def remove_all(self) -> None:
        self._reading.close()
        self.show_gallery()
        for page in self.pages[::-1]:
            self._remove(page)
        self._retitle()

    def replace(self, old: Page, new: Page) -> None:
        """In the same tab."""
        self.pages[self.pages.index(old)] = new
        self.workspaces = [workspace for workspace in self.workspaces if workspace is not old]
        self.insertWidget(self.indexOf(old), new)
        if old is self.currentWidget():
            self.setCurrentWidget(new)
        self.removeWidget(old)
        old.deleteLater()

    def replace_unread(self, old: Unread, new: Sleeping | LectureEditor, origin: Origin) -> None:
        self._forget(old)
        self._enrol(new, origin)
        if not isinstance(new, Sleeping):
            self.editors.append(new)
            self.lecture_added.emit(new)
        self.replace(old, new)
        old.document.close()
        if new is self.currentWidget():
            self._show_tab(self.bar.currentIndex())
            self.focus_console()
        self._retitle()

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

    def _show_tab(self, at: int) -> None:
        page = self.widget(at)
        if not isinstance(page, Sleeping):
            self.setCurrentIndex(at)
            return
        from raamsim.gui.shell.workspace import Workspace

        workspace = Workspace(page.document)
        self.workspaces.append(workspace)
        self.replace(page, workspace)
        self.added.emit(workspace)
        self.setCurrentIndex(at)
        workspace.resize(self.size())
        workspace.lay_out()
        if not self.bar.hasFocus():
            self.focus_console()

    def _remove(self, page: Page) -> None:
        at = self.indexOf(page)
        self.closing.emit(page.document)
        self.pages.remove(page)
        self.workspaces = [workspace for workspace in self.workspaces if workspace is not page]
        self.editors = [editor for editor in self.editors if editor is not page]
        self.removeWidget(page)
        self.bar.removeTab(at)
        self.setCurrentIndex(self.bar.currentIndex())
        self._forget(page)
        page.deleteLater()
        page.document.close()

    def _add_tab(self, page: Page, origin: Origin, closing_tip: str) -> None:
        self._enrol(page, origin)
        self.pages.append(page)
        self.addWidget(page)
        self.bar.add(closing_tip)

    def _enrol(self, page: Page, origin: Origin) -> None:
        self.saving.fingerprints[page.document] = origin.fingerprint
        self.built_ins[page.document] = origin.built_in
        page.document.status_changed.connect(self._retitle)

    def _forget(self, page: Page) -> None:
        del self.saving.fingerprints[page.document]
        del self.built_ins[page.document]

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
        titles = self.tab_titles()
        abouts: dict[object, str] = {document: document.scenario.title for document in self.documents}
        abouts.update({editor.document: "A lecture" for editor in self.editors})
        for at, page in enumerate(self.pages, FIRST_RUN_TAB):
            self.bar.name(at, page, titles[page.document], abouts.get(page.document, page.document.name))
        self.changed.emit()
