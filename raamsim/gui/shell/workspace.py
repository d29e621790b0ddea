"""A run's tab: which panels it has, and where they stand."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QPoint, QRect, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QSplitter, QTabBar, QWidget

from raamsim.errors import UserError
from raamsim.gui.documents.base import Tab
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
# The panels that can be folded away. Each folds by itself in a window that is narrower than this, in lines of text.
FOLDING_PANELS = {"side": 52, "progress": 94}
_SPOTLIGHT_MILLISECONDS = 2500
_NO_VIEW = "one view"
# The panels' widths: a share of the window's, within limits in lines of text.
_SIDE_SHARE = 0.2
_FEWEST_SIDE_LINES = 14.5
_MOST_SIDE_LINES = 22
_FEWEST_PROGRESS_LINES = 15


class Workspace(Tab):
    """Shows a run: the training controls on top, and under them the lesson, the views and console, and the scores."""

    document: Document

    link_followed = Signal(str, str)  # A lesson's link: its verb, and the rest.

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.is_presenting = False
        self.transport = Transport(document)
        self.console = Console(document)
        self.lesson = LessonPanel(document)
        self.curves, self.scores = CurvesView(document), ScoresView(document)
        self.progress_views: list[View] = [self.curves, self.scores]
        self.side = self._make_side()
        self.tabs = self._make_tabs()
        self.progress = self._make_progress()
        self.second = ViewHost()  # A second view, beside the first, for presenting.
        self.second.hide()
        self.first_choice = Choice("View", lambda: self.show_view(_key_of(self.first_choice.currentText())))
        self.second_choice = Choice("Second view", self._show_second)
        leave = IconButton("close", "Stop presenting (Esc)", partial(self.commanded.emit, "present"))
        self._presenting_controls = boxed(row(self.first_choice, self.second_choice, leave))
        self._presenting_controls.hide()
        self.transport.controls.addWidget(self._presenting_controls)
        self.across = QSplitter(childrenCollapsible=False)
        self._arrange()
        self._spotlight = _Spotlight(self)
        self.transport.scores_button.clicked.connect(lambda: self.commanded.emit("progress"))
        self.lesson.followed.connect(self.follow)
        self.changed.connect(self._name_first_view)
        document.status_changed.connect(self._offer_report_if_begun)
        document.rebuilt.connect(self._offer_tabs)
        document.stopped_because.connect(self._tell)
        self._offer_tabs()

    # What stands where.

    def _make_side(self) -> Tabs:
        document, side = self.document, Tabs("Lesson and settings")
        side.add("lesson", "Lesson", "What to do, and what to look for", self.lesson)
        form = Page(partial(SettingsForm, document))
        side.add("settings", "Settings", "The network, its data and its training", form)
        report = Page(partial(ReportPage, document, partial(self.commanded.emit, "report")))
        side.add("report", "Report", "Your question, your pinned pictures and your conclusion", report)
        side.show_only(lambda key: key != "report" or document.notebook.has_report)
        return side

    def _make_tabs(self) -> Tabs:
        tabs = Tabs("Views")
        tabs.currentChanged.connect(self.changed)
        groups: dict[str, Sequence[type[View | Editor]]] = {**TABS, "Data": list(_EDITORS.values())}
        for title, kinds in groups.items():
            inner = Tabs(title, is_inner=True) if len(kinds) > 1 else tabs
            for kind in kinds:
                inner.add(kind.key, kind.title, kind.tip, Page(partial(self._make_page, kind)))
            if inner is not tabs:
                inner.currentChanged.connect(self.changed)
                tabs.add(title, title, ", ".join(kind.title for kind in kinds), inner)
        return tabs

    def _make_progress(self) -> QWidget:
        layout = column(*self.progress_views)
        layout.setSpacing(0)
        layout.setStretch(0, 1)
        return boxed(layout)

    def _arrange(self) -> None:
        views = row()
        views.addWidget(self.tabs, 1)
        views.addWidget(self.second, 1)
        middle = column(views, self.console)
        middle.setSpacing(look().pixels(3))
        middle.setStretch(0, 1)
        for panel in (self.side, boxed(middle), self.progress):
            self.across.addWidget(panel)
        self.across.setStretchFactor(1, 1)
        self.across.splitterMoved.connect(lambda: QSettings().setValue("layout/across", self.across.saveState()))
        # At the foot, the notice moves nothing under the pointer when an edit brings it up.
        layout = column(self.transport, self.across, self.transport.notice, margin=4)
        layout.setSpacing(0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def lay_out(self) -> None:
        """Give the panels the widths that the user last chose, or else widths in proportion to the window."""
        line = self.fontMetrics().height()
        side = round(min(max(self.width() * _SIDE_SHARE, line * _FEWEST_SIDE_LINES), line * _MOST_SIDE_LINES))
        progress = max(side, line * _FEWEST_PROGRESS_LINES)
        self.across.setSizes([side, self.width() - side - progress, progress])
        state = QSettings().value("layout/across")
        if isinstance(state, QByteArray):
            self.across.restoreState(state)

    def show_panels(self, names: Collection[str]) -> None:
        """Show these of the `FOLDING_PANELS`, and fold the others."""
        self.side.setVisible("side" in names)
        self.progress.setVisible("progress" in names)
        self.transport.scores_button.setChecked("progress" in names)

    # What commands and lessons ask for.

    @property
    def view(self) -> View | None:
        """The view that is showing, or None if an editor is."""
        shown = self.tabs.shown()
        return shown if isinstance(shown, View) else None

    def shown_views(self) -> list[View]:
        """Return the view that is showing, and any second one that is being presented."""
        if self.view is None:
            raise UserError(f'The tab "{self.document.name}" is showing its data. Choose a view there first.')
        second = None if self.second.isHidden() else self.second.view
        return [self.view, second] if second else [self.view]

    def enter(self) -> None:
        self.console.prompt.setFocus()

    def show_view(self, key: str) -> QWidget | None:
        """Bring a view, an editor or a side page into sight, and return it. Return None if this run has none."""
        for view in self.progress_views:
            if view.key == key:
                self._unfold_progress()
                return view
        return self.tabs.open(key) or self.side.open(key)

    def show_tab(self, number: int) -> None:
        """Show the tab of views that has this place in the row, counting from 0."""
        visible = self.tabs.visible_indexes()
        if number < len(visible):
            self.tabs.setCurrentIndex(visible[number])
            (self.view.figure if self.view else self.tabs).setFocus()

    def show_side(self, key: str) -> None:
        """Show a page of the left panel, and unfold that if need be."""
        if self.side.isHidden():
            self.commanded.emit("side")
        self.side.open(key)

    def turn_lesson(self, by: int) -> None:
        self.show_side("lesson")
        self.lesson.go_to(self.lesson.number + by)
        self.lesson.focus_text()

    def write_report(self) -> None:
        """Show the report's page, whose tab stays hidden until it is wanted."""
        self.side.show_only(lambda _: True)
        self.show_side("report")
        self.side.shown().setFocus()

    def move_step(self, by: int) -> None:
        """Move by some steps in the view that is showing. If that has no steps, show the unrolled view."""
        if isinstance(self.view, SteppingView):
            self.view.stepper.move_step(by)
        elif self.view and self.view.follows_steps:
            self._unrolled_stepper().move_step(by)
        else:
            self.show_view(UnrolledView.key)

    def present(self, is_presenting: bool) -> None:
        """Start or stop presenting, in which lists of views replace the tabs and the rarer controls are hidden."""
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

    def follow(self, verb: str, rest: str) -> None:
        """Have the window do what a lesson's link says."""
        self.link_followed.emit(verb, rest)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.console.prompt.take_stray(event)

    def light_up(self, control: QWidget) -> None:
        """Draw a ring round a control for a moment."""
        if self.progress.isAncestorOf(control):
            self._unfold_progress()
        self._spotlight.surround(control)

    def _offer_report_if_begun(self) -> None:
        if self.document.notebook.has_report:
            self.side.show_only(lambda _: True)

    def _tell(self, reason: str) -> None:
        dialogs.tell(self, reason)

    def _unfold_progress(self) -> None:
        if self.progress.isHidden() and not self.is_presenting:
            self.commanded.emit("progress")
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


class _Spotlight(QFrame):
    """A ring that is shown round a control for a moment."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("spotlight")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._timer = QTimer(self, singleShot=True, interval=_SPOTLIGHT_MILLISECONDS)
        self._timer.timeout.connect(self.hide)

    def surround(self, control: QWidget) -> None:
        corner = self.mapToParent(self.mapFromGlobal(control.mapToGlobal(QPoint(0, 0))))
        self.setGeometry(QRect(corner, control.size()).adjusted(-3, -3, 3, 3))
        self.show()
        self.raise_()
        self._timer.start()


def _key_of(title: str) -> str:
    return next(key for key, view in VIEWS.items() if view.title == title)
