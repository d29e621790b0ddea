"""The open runs and lectures, each in a tab beside the gallery: opening, naming and closing them."""

import os
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QTabBar, QWidget

from raamsim.gui.documents.base import BaseDocument, Tab, Work, file_fingerprint
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.report import ReportDocument
from raamsim.gui.documents.saving import Saving
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.export.report import ReportTab
from raamsim.gui.lectures.document import NEW_NAME, LectureDocument
from raamsim.gui.lectures.editor import LectureEditor
from raamsim.gui.shell.bookmarks import BookmarkKeeper
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.teaching.gallery import Gallery
from raamsim.gui.teaching.lesson import ask_for_seed
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.controls import IconButton, no_mnemonic
from raamsim.lectures.lecture import SUFFIX, Lecture, is_pdf, open_lecture
from raamsim.runs.hand_in import PAGE_SUFFIXES, HandIn, open_hand_in
from raamsim.runs.runfile import Bookmark, Notebook, Report, Saved, open_any
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue

AnyTab = TypeVar("AnyTab", bound=Tab)
_LONGEST_NAME = 40
_GALLERY_TAB, _FIRST_TAB = 0, 1


class Origin(NamedTuple):
    """The file that a document came from, and that file's fingerprint at the time."""

    path: Path | None = None
    fingerprint: str = ""


_NO_FILE = Origin()


class OpenTabs(QStackedWidget):
    """Shows the gallery or one of the open documents. `bar` is the row of their tabs."""

    changed = Signal()  # A tab was added, closed, renamed or chosen, or its commands have changed.
    added = Signal(QWidget)
    closing = Signal(object)  # The document.

    def __init__(self) -> None:
        super().__init__()
        self.pages: list[Tab] = []  # In the order of their tabs.
        self._last_shown: list[Tab] = []  # The same, with the one that was shown last at the end.
        self.gallery = Gallery()
        self.gallery.show_recent(preferences.recent_files())
        self.gallery.lecture_chosen.connect(self.open_built_in_lecture)
        self.gallery.chosen.connect(self.open)
        self.addWidget(self.gallery)
        self.bar = QTabBar(expanding=False, drawBase=False, elideMode=Qt.TextElideMode.ElideMiddle)
        self.bar.setAccessibleName("Open runs")
        self.bar.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.bar.addTab("Experiments")
        self.bar.currentChanged.connect(self.setCurrentIndex)
        self.currentChanged.connect(self._note_shown)
        self.saving = Saving(self, self.titles)
        self.saving.saved.connect(self._remember)
        self.saving.about_to_ask.connect(lambda document: self._show_first(lambda other: other is document))

    # What is open.

    @property
    def page(self) -> Tab | None:
        """The tab that is showing, or None at the gallery."""
        shown = self.currentWidget()
        return shown if isinstance(shown, Tab) else None

    @property
    def workspace(self) -> Workspace | None:
        """The tab that is showing, if it is a run's."""
        return self.page if isinstance(self.page, Workspace) else None

    @property
    def workspaces(self) -> list[Workspace]:
        return [page for page in self.pages if isinstance(page, Workspace)]

    @property
    def editors(self) -> list[LectureEditor]:
        return [page for page in self.pages if isinstance(page, LectureEditor)]

    def last_shown(self, kind: type[AnyTab]) -> AnyTab | None:
        """Return the tab of this kind that was shown most recently."""
        return next((page for page in reversed(self._last_shown) if isinstance(page, kind)), None)

    def titles(self) -> dict[BaseDocument, str]:
        """Return each tab's title. Equal names are told apart by the first trait that differs, and then by number."""
        documents = [page.document for page in self.pages]
        names = [(document.noun, document.name[:_LONGEST_NAME]) for document in documents]
        traits = [document.traits for document in documents]
        titles = {}
        seen: Counter[tuple[str, str]] = Counter()
        for document, (noun, name), own in zip(documents, names, traits, strict=True):
            namesakes = [theirs for other, theirs in zip(names, traits, strict=True) if other == (noun, name)]
            telling = [trait for at, trait in enumerate(own) if any(theirs[at] != trait for theirs in namesakes)]
            title = f"{name} ({telling[0]})" if telling else name
            seen[noun, title] += 1
            titles[document] = f"{title} {seen[noun, title]}" if seen[noun, title] > 1 else title
        return titles

    def runs_by_title(self) -> dict[str, Document]:
        return {title: document for document, title in self.titles().items() if isinstance(document, Document)}

    # Choosing a tab.

    def show_gallery(self) -> None:
        self.bar.setCurrentIndex(_GALLERY_TAB)

    def show_page(self, page: Tab) -> None:
        self.bar.setCurrentIndex(self.indexOf(page))

    def show_next(self) -> None:
        following = self.bar.currentIndex() + 1
        self.bar.setCurrentIndex(following if following < self.bar.count() else _FIRST_TAB)
        if self.page:
            self.page.enter()

    # Opening.

    def choose_and_open(self) -> None:
        kinds = "Runs, scenarios, reports, lectures and slides (*.raam *.json *.html *.lecture *.pdf);;All files (*)"
        if path := dialogs.file_to_open(self, "Open", kinds):
            self.open(str(path))

    def open(self, source: str) -> None:
        """Open a built-in scenario or a file. A file that is already open is only brought to the front."""
        path = _path_of(source)
        if path and self._show_first(lambda document: document.path == path):
            return
        with dialogs.reporting(self):
            self.setCursor(Qt.CursorShape.WaitCursor)
            try:
                self.add_work(*read_source(source))
            finally:
                self.unsetCursor()

    def open_built_in_lecture(self, name: str) -> None:
        """Open a built-in lecture. One that is open already is brought to the front, with the training it has done."""
        unfiled = [editor.document for editor in self.editors if editor.document.path is None]
        if not self._show_first(lambda document: document in unfiled and document.name == name):
            self.add_lecture(open_lecture(name), name=name)

    def add_work(self, work: Work, origin: Origin = _NO_FILE, is_new: bool = False, name: str = "") -> None:
        """Add a tab for a run, a report or a lecture, and put its file among the recent ones."""
        if isinstance(work, Lecture):
            self.add_lecture(work, origin, is_new, name)
        elif isinstance(work, HandIn):
            page = self._add_report(work.report, origin, is_new)
            page.document.in_file = {self.add(run, name=title).document: (title, run) for title, run in work.runs}
            self.show_page(page)
        else:
            document = self.add(work, origin, is_new, name).document
            if document.scenario.seed_from_name and not work.notebook.student:
                QTimer.singleShot(0, document, partial(ask_for_seed, self, document))
        if origin.path:
            self._remember(origin.path)

    def add(self, saved: Saved, origin: Origin = _NO_FILE, is_new: bool = False, name: str = "") -> Workspace:
        """Add a run's tab, and show it. `name` is its name until it has a file."""
        workspace = Workspace(Document(saved, origin.path, is_new, name))
        comparing = workspace.document.comparing
        comparing.open_runs = lambda: {title: run.snapshot for title, run in self.runs_by_title().items()}
        comparing.run_requested.connect(partial(self._open_compared, workspace.document))
        BookmarkKeeper(workspace)
        self._add_page(workspace, origin)
        self.show_page(workspace)
        workspace.resize(self.size())
        workspace.lay_out()
        workspace.enter()
        if saved.notebook.has_report:  # An earlier release kept the report in a run.
            page, report = self.last_shown(ReportTab), saved.notebook.report
            if not (page and page.document.take_in(report)):
                self._add_report(report)
        return workspace

    def report(self) -> ReportTab:
        """Return the tab of the report that was used last. If none is open, begin one behind the present tab."""
        student = self.workspace.document.notebook.student if self.workspace else ""
        return self.last_shown(ReportTab) or self._add_report(Report(student=student))

    def _add_report(self, report: Report, origin: Origin = _NO_FILE, is_new: bool = False) -> ReportTab:
        page = ReportTab(ReportDocument(report, self.runs_by_title, origin.path, is_new))
        self._add_page(page, origin)
        return page

    def add_lecture(
        self, lecture: Lecture, origin: Origin = _NO_FILE, is_new: bool = False, name: str = "", is_shown: bool = True
    ) -> LectureEditor:
        """Add a lecture's tab. `name` is its name until it has a file."""
        if origin.path and is_pdf(origin.path):  # Saving must never write over the slides.
            name, origin = origin.path.stem, _NO_FILE
        editor = LectureEditor(LectureDocument(lecture, origin.path, is_new, name or NEW_NAME))
        self._add_page(editor, origin)
        if is_shown:
            self.show_page(editor)
        return editor

    def duplicate(self, document: Document) -> None:
        self.add(Saved(document.snapshot, Notebook()), is_new=document.is_modified)

    def _open_compared(self, compared: Document, snapshot: Snapshot, name: str) -> None:
        """Open one run of a comparison at its own picture, and train it if it has no weights yet."""
        bookmark = Bookmark(item=compared.current_text, view=UnrolledView.key)
        document = self.add(Saved(snapshot, Notebook(bookmark=bookmark)), name=name).document
        if not snapshot.is_trained:
            document.train()

    def forget_files(self) -> None:
        """Empty the list of recent files, and the offer of the last tabs."""
        preferences.forget_files()
        self.gallery.show_recent([])
        self.gallery.offer_last_tabs([])

    # Closing.

    def close_page(self, page: Tab) -> None:
        """Close a tab, after asking about any unsaved work."""
        if self.saving.may_close({page.document: self.titles()[page.document]}):
            self.remove(page)

    def remove(self, page: Tab) -> None:
        """Close a tab without asking."""
        at = self.indexOf(page)
        self.closing.emit(page.document)
        self.pages.remove(page)
        self._last_shown.remove(page)
        self.removeWidget(page)
        self.bar.removeTab(at)
        self.setCurrentIndex(self.bar.currentIndex())
        page.setEnabled(False)
        page.deleteLater()
        page.document.close()
        self._retitle()

    def remove_all(self) -> None:
        """Close every tab without asking."""
        self.show_gallery()
        for page in self.pages[::-1]:
            self.remove(page)

    def _add_page(self, page: Tab, origin: Origin) -> None:
        document = page.document
        document.fingerprint = origin.fingerprint
        document.status_changed.connect(self._retitle)
        document.undo_stack.indexChanged.connect(self.changed)
        page.changed.connect(self.changed)
        self.pages.append(page)
        self._last_shown.insert(0, page)
        self.addWidget(page)
        closer = IconButton("close", f"Close this {document.noun}", partial(self.close_page, page))
        closer.setStyleSheet("padding: 0")
        self.bar.setTabButton(self.bar.addTab(""), QTabBar.ButtonPosition.RightSide, closer)
        self.added.emit(page)
        self._retitle()

    def _show_first(self, is_wanted: Callable[[BaseDocument], bool]) -> bool:
        """Show the first tab whose document is wanted, and say whether there is one."""
        page = next((page for page in self.pages if is_wanted(page.document)), None)
        if page:
            self.show_page(page)
        return page is not None

    def _remember(self, path: Path) -> None:
        dialogs.start_beside(path)
        preferences.add_recent(path)
        self.gallery.show_recent(preferences.recent_files())

    def _note_shown(self) -> None:
        self._last_shown.sort(key=lambda page: page is self.page)
        self.changed.emit()

    def _retitle(self) -> None:
        """Give each tab its title and tooltip, with a dot if there is unsaved work."""
        for at, (document, title) in enumerate(self.titles().items(), _FIRST_TAB):
            text, tip = no_mnemonic(title), str(document.path or document.title)
            if unsaved := document.unsaved_part:
                text += " •"
                tip += f"\nHas {unsaved}."
            if text != self.bar.tabText(at):  # Setting it lays every tab out again.
                self.bar.setTabText(at, text)
            self.bar.setTabToolTip(at, tip_text(tip))
        self.changed.emit()


def read_source(source: str) -> tuple[Work, Origin]:
    """Read a source, which is a built-in scenario's name or a file's path."""
    origin = origin_of(source)  # Taken first, so that a change made during the reading counts as a change.
    path = origin.path
    if path and path.suffix.lower() in PAGE_SUFFIXES:
        return open_hand_in(path), origin
    return open_lecture(path) if path and path.suffix.lower() in (SUFFIX, ".pdf") else open_any(source), origin


def origin_of(source: str) -> Origin:
    path = _path_of(source)
    return Origin(path, file_fingerprint(path))


def _path_of(source: str) -> Path | None:
    # Path.resolve raises on a loop of links; the reading reports that properly.
    return None if source in catalogue.names() else Path(os.path.realpath(source))
