"""Everything that the window shows of one document."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QPoint, QRect, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QSplitter, QTabBar, QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.theme import look
from raamsim.gui.editors.corpus import CorpusEditor
from raamsim.gui.editors.designer import Designer
from raamsim.gui.editors.grammar import GrammarEditor
from raamsim.gui.editors.words import WordsEditor
from raamsim.gui.export.report_page import ReportPage
from raamsim.gui.kinds.registry import SOURCE_EDITORS, TABS, VIEWS, ViewHost, titles_for, views_for
from raamsim.gui.panels.console import Console
from raamsim.gui.panels.grid import Editor
from raamsim.gui.panels.panel import View
from raamsim.gui.panels.settings_form import SettingsForm
from raamsim.gui.panels.transport import Transport
from raamsim.gui.shell.bookmarking import Bookmarking
from raamsim.gui.shell.links import follow_link
from raamsim.gui.teaching.lesson import LessonPanel
from raamsim.gui.views.curves import CurvesView
from raamsim.gui.views.scores import ScoresView
from raamsim.gui.views.stepping import Stepper, SteppingView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, IconButton, boxed, column, row
from raamsim.gui.widgets.tabs import Page, Tabs

_EDITOR_ORDER: list[type[Editor]] = [CorpusEditor, GrammarEditor, WordsEditor, *SOURCE_EDITORS, Designer]
_EDITORS = {editor.key: editor for editor in _EDITOR_ORDER}
_SPOTLIGHT_MILLISECONDS = 2500
_NO_VIEW = "one view"
# The panels' widths: a share of the window's, within limits in lines of text.
_SIDE_SHARE = 0.2
_FEWEST_SIDE_LINES = 14.5
_MOST_SIDE_LINES = 22
_FEWEST_PROGRESS_LINES = 15


class Workspace(QWidget):
    """The transport on top. Beneath it: the lesson, the views with the console under them, and the progress."""

    # A lesson's link that only the window can follow: its verb, and the rest.
    requested = Signal(str, str)
    view_changed = Signal()
    stop_requested = Signal()  # To stop presenting.

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.transport = Transport(document)
        self.console = Console(document)
        self.lesson = LessonPanel(document)
        self.curves = CurvesView(document)
        self.scores = ScoresView(document)
        self.side = Tabs("Lesson and settings")
        self.side.add("lesson", "Lesson", "What to do, and what to look for", self.lesson)
        form = Page(partial(SettingsForm, document))
        self.side.add("settings", "Settings", "The network, its data and its training", form)
        report = Page(partial(ReportPage, document, partial(self.requested.emit, "do", "report")))
        self.side.add("report", "Report", "Your question, your pinned pictures and your conclusion", report)
        self.side.show_only(lambda key: key != "report" or document.notebook.has_report)
        document.status_changed.connect(self._offer_report_if_begun)
        self.tabs = self._make_tabs()
        progress = column(self.curves, self.scores)
        progress.setSpacing(0)
        progress.setStretch(0, 1)
        self.progress = boxed(progress)
        self.is_presenting = False
        self.second = ViewHost()
        self.second.hide()
        self.first_choice = Choice("View", lambda: self.show_view(_key_of(self.first_choice.currentText())))
        self.second_choice = Choice("Second view", self._show_second)
        leave = IconButton("close", "Stop presenting (Esc)", self.stop_requested.emit)
        self._presenting_controls = boxed(row(self.first_choice, self.second_choice, leave))
        self._presenting_controls.hide()
        self.transport.controls.addWidget(self._presenting_controls)
        views = row()
        views.addWidget(self.tabs, 1)
        views.addWidget(self.second, 1)
        middle = column(views, self.console)
        middle.setSpacing(look().pixels(3))
        middle.setStretch(0, 1)
        self.across = QSplitter(childrenCollapsible=False)
        for panel in (self.side, boxed(middle), self.progress):
            self.across.addWidget(panel)
        self.across.setStretchFactor(1, 1)
        self.across.splitterMoved.connect(lambda: QSettings().setValue("layout/across", self.across.saveState()))
        # At the foot, the notice moves nothing under the pointer when an edit brings it up.
        layout = column(self.transport, self.across, self.transport.notice, margin=4)
        layout.setSpacing(0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._spotlight = QFrame(self)
        self._spotlight.setObjectName("spotlight")
        self._spotlight.hide()
        self._spotlight.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._dimmer = QTimer(self, singleShot=True, interval=_SPOTLIGHT_MILLISECONDS)
        self._dimmer.timeout.connect(self._spotlight.hide)
        self.transport.scores_button.clicked.connect(lambda: self.requested.emit("do", "progress"))
        self.lesson.followed.connect(self.follow)
        document.rebuilt.connect(self._offer_tabs)
        document.stopped_because.connect(self._tell)
        self._offer_tabs()
        self.view_changed.connect(self._name_first_view)
        self._bookmarking = Bookmarking(self)

    @property
    def view(self) -> View | None:
        shown = self.tabs.shown()
        return shown if isinstance(shown, View) else None

    def note_views(self) -> None:
        """Bring the document's bookmark up to date."""
        self._bookmarking.note_views()

    def show_view(self, key: str) -> QWidget | None:
        if key in (self.curves.key, self.scores.key):
            self._unfold_progress()
            return self.curves if key == self.curves.key else self.scores
        return self.tabs.open(key) or self.side.open(key)

    def move_step(self, by: int) -> None:
        """In the view that is showing if it has steps, and otherwise by showing the unrolled view."""
        if isinstance(self.view, SteppingView):
            self.view.stepper.move_step(by)
        elif self.view and self.view.follows_steps:
            self._unrolled_stepper().move_step(by)
        else:
            self.show_view(UnrolledView.key)

    def present(self, is_presenting: bool) -> None:
        """Lists of views take the place of the tabs, and the rarer controls go."""
        self.is_presenting = is_presenting
        for bar in self.tabs.findChildren(QTabBar):
            bar.setVisible(not is_presenting)
        self.transport.choices.setVisible(not is_presenting)
        self.transport.scores_button.setVisible(not is_presenting)
        self._presenting_controls.setVisible(is_presenting)
        if is_presenting and not self.view:
            self.show_view(next(iter(VIEWS)))
        self._show_second()
        self.console.prompt.setFocus()

    def lay_out(self) -> None:
        """As the user last left the panels, or else in proportion to the window."""
        line = self.fontMetrics().height()
        side = round(min(max(self.width() * _SIDE_SHARE, line * _FEWEST_SIDE_LINES), line * _MOST_SIDE_LINES))
        progress = max(side, line * _FEWEST_PROGRESS_LINES)
        self.across.setSizes([side, self.width() - side - progress, progress])
        state = QSettings().value("layout/across")
        if isinstance(state, QByteArray):
            self.across.restoreState(state)

    def follow(self, verb: str, rest: str) -> None:
        """Do what a lesson's link says, through the controls that a user would."""
        with dialogs.reporting(self):
            follow_link(self, verb, rest)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.console.prompt.take_stray(event)

    def light_up(self, control: QWidget) -> None:
        """Ring a control for a moment."""
        if self.progress.isAncestorOf(control):
            self._unfold_progress()
        self._spotlight.setGeometry(QRect(control.mapTo(self, QPoint(0, 0)), control.size()).adjusted(-3, -3, 3, 3))
        self._spotlight.show()
        self._spotlight.raise_()
        self._dimmer.start()

    def offer_report(self) -> None:
        """Its tab stays out of the way until it is wanted."""
        self.side.show_only(lambda _: True)

    def _offer_report_if_begun(self) -> None:
        if self.document.notebook.has_report:
            self.offer_report()

    def _tell(self, reason: str) -> None:
        dialogs.tell(self, reason)

    def _unfold_progress(self) -> None:
        if self.progress.isHidden() and not self.is_presenting:
            self.requested.emit("do", "progress")
            # So that it has its place at once: each round reaches one more level of layouts.
            for _ in range(3):
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def _unrolled_stepper(self) -> Stepper:
        page = self.tabs.findChild(Page, UnrolledView.key)
        assert page and isinstance(page.content, UnrolledView)
        return page.content.stepper

    def _make_page(self, kind: type[View | Editor]) -> QWidget:
        page = views_for(self.document.scenario).get(kind.key, kind)(self.document)
        if isinstance(page, View):
            page.view_requested.connect(self._show_requested)
        return page

    def _show_requested(self, key: str) -> None:
        if self.show_view(key) and self.view:
            self.view.figure.setFocus()

    def _make_tabs(self) -> Tabs:
        tabs = Tabs("Views")
        tabs.currentChanged.connect(self.view_changed)
        groups: dict[str, Sequence[type[View | Editor]]] = {**TABS, "Data": list(_EDITORS.values())}
        for title, kinds in groups.items():
            inner = Tabs(title, is_inner=True) if len(kinds) > 1 else tabs
            for kind in kinds:
                inner.add(kind.key, kind.title, kind.tip, Page(partial(self._make_page, kind)))
            if inner is not tabs:
                inner.currentChanged.connect(self.view_changed)
                tabs.add(title, title, ", ".join(kind.title for kind in kinds), inner)
        return tabs

    def _offer_tabs(self) -> None:
        scenario = self.document.scenario
        views = views_for(scenario)
        self.tabs.show_only(lambda key: key in views or (key in _EDITORS and _EDITORS[key].suits(scenario)))
        for page in self.tabs.findChildren(Page):
            if page.objectName() in views:  # Another kind of network may have its own form of a view.
                page.remake_unless(views[page.objectName()])
        titles = titles_for(self.document)
        self.first_choice.offer(title for title in titles if title not in (CurvesView.title, ScoresView.title))
        self.second_choice.offer([_NO_VIEW, *titles])
        self._name_first_view()
        if self.is_presenting:
            self._show_second()

    def _name_first_view(self) -> None:
        if self.view:
            self.first_choice.setCurrentText(self.view.title)

    def _show_second(self) -> None:
        title = self.second_choice.currentText()
        is_shown = self.is_presenting and title != _NO_VIEW
        if is_shown:
            self.second.hold(self.document, title)
        self.second.setVisible(is_shown)


def _key_of(title: str) -> str:
    return next(key for key, view in VIEWS.items() if view.title == title)
