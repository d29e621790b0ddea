"""A run's tab: which panels it has, and where they stand."""

from functools import partial

from PySide6.QtCore import QByteArray, QPoint, QRect, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSplitter, QStackedWidget, QWidget

from raamsim.errors import UserError
from raamsim.gui.documents.base import Tab
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.panels.console import Console
from raamsim.gui.panels.panel import View
from raamsim.gui.panels.settings_form import SettingsForm
from raamsim.gui.shell.transport import Transport
from raamsim.gui.shell.view_tabs import ViewTabs
from raamsim.gui.teaching.lesson import LessonPanel
from raamsim.gui.views.compare.form import ComparisonBar
from raamsim.gui.views.compare.view import CompareView
from raamsim.gui.views.stepping import SteppingView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Stretched, boxed, button, column, label, row
from raamsim.gui.widgets.preferences import stored

_SPOTLIGHT_MILLISECONDS = 2500
# The left panel's width: a share of the window's, within limits in lines of text.
_SIDE_SHARE, _FEWEST_SIDE_LINES, _MOST_SIDE_LINES = 0.23, 14.5, 24


class Workspace(Tab):
    """Shows a run: the lesson at the left, and beside it the training controls, the views and the console."""

    document: Document
    share_button: QPushButton
    link_followed = Signal(str, str)  # A lesson's link: its verb, and the rest.

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.transport = Transport(document)
        self.console = Console(document)
        self.lesson = LessonPanel(document)
        self.side = QStackedWidget()
        self.side.addWidget(self.lesson)
        self.side_key = "lesson"
        self._side_pages: dict[str, QWidget] = {"lesson": self.lesson}
        self.share_button = button("Share", "Export this picture, or put it in a report or a lecture", list, "quiet")
        self.tabs = ViewTabs(document, self.share_button)
        compare = button("Compare", "Set other networks or settings beside this one", self.compare, "quiet")
        settings = button("Settings", "Change the network and its training", self._toggle_settings, "quiet")
        self._tools = boxed(row(compare, settings))
        self.comparison_bar = ComparisonBar(document.comparing, self.toggle_training)
        self.comparison_bar.setMinimumHeight(self.transport.sizeHint().height())  # So that the tabs hold still.
        top = row(Stretched(self.transport), Stretched(self.comparison_bar), self._tools)
        # At the foot, the notice moves nothing under the pointer when an edit brings it up.
        layout = column(top, Stretched(self.tabs), self.console, self.transport.notice, margin=8, spacing=1)
        self.across = QSplitter(childrenCollapsible=False)
        self.across.addWidget(self.side)
        self.across.addWidget(boxed(layout, "sheet"))
        self.across.setStretchFactor(1, 1)
        self.across.splitterMoved.connect(lambda: QSettings().setValue("layout/panels", self.across.saveState()))
        self.setLayout(column(self.across))
        self._spotlight = QFrame(self)
        self._spotlight.setObjectName("spotlight")
        self._spotlight.hide()
        self._spotlight.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._spotlight_timer = QTimer(self, singleShot=True, interval=_SPOTLIGHT_MILLISECONDS)
        self._spotlight_timer.timeout.connect(self._spotlight.hide)

        self.tabs.changed.connect(self.changed)
        self.tabs.changed.connect(self._hide_what_is_not_introduced)
        self.lesson.turned.connect(self._hide_what_is_not_introduced)
        self.lesson.followed.connect(self.follow)
        document.status_changed.connect(self._hide_what_is_not_introduced)
        document.stopped_because.connect(partial(dialogs.tell, self))

    def lay_out(self) -> None:
        """Give the panels the widths that the user last chose, or else widths in proportion to the window."""
        line = self.fontMetrics().height()
        side = round(min(max(self.width() * _SIDE_SHARE, line * _FEWEST_SIDE_LINES), line * _MOST_SIDE_LINES))
        self.across.setSizes([side, self.width() - side])
        self.across.restoreState(stored("layout/panels", QByteArray()))

    def unfold_side(self, is_unfolded: bool) -> None:
        self.side.setVisible(is_unfolded)
        self._hide_what_is_not_introduced()

    @property
    def view(self) -> View | None:
        """The view that is showing, or None if an editor is."""
        return self.tabs.shown if isinstance(self.tabs.shown, View) else None

    def shown_view(self) -> View:
        """Return the view that is showing, once the engine can compute for it."""
        engine_loading().wait()
        if self.view is None:
            raise UserError(f'The tab "{self.document.name}" is not showing a picture. Choose one there first.')
        return self.view

    def enter(self) -> None:
        if isinstance(self.view, CompareView):
            (self.view.question if self.view.results else self.comparison_bar.train_button).setFocus()
        else:
            self.console.prompt.setFocus()

    def compare(self) -> CompareView:
        """Show Compare, and return it."""
        view = self.tabs.open(CompareView.key)
        assert isinstance(view, CompareView)
        return view

    def toggle_training(self) -> None:
        """Start or stop the training of the run or, if that is showing, of its comparison."""
        if isinstance(self.view, CompareView):
            with dialogs.reporting(self):
                self.view.toggle_training()
        else:
            self.transport.toggle()

    def show_view(self, key: str) -> QWidget | None:
        """Bring a view, an editor or a side page into sight, and return it. Return None if this run has none."""
        return self.tabs.open(key) or self.open_side(key)

    def open_side(self, key: str) -> QWidget | None:
        """Put the lesson or the settings in the left panel, and return it."""
        if key not in ("lesson", "settings"):
            return None
        if key not in self._side_pages:
            page = SettingsForm(self.document)
            back = button("‹ Lesson", "Go back to the lesson", partial(self.open_side, "lesson"), "link")
            heading = row(label(key.title(), "title"), None, back, margin=8)
            self._side_pages[key] = page
            self.side.addWidget(boxed(column(heading, page)))
        self.side_key = key
        self.side.setCurrentIndex(list(self._side_pages).index(key))
        self._hide_what_is_not_introduced()
        return self._side_pages[key]

    def show_side(self, key: str) -> None:
        """Show a page of the left panel, unfold that if need be, and give the page the focus."""
        if self.side.isHidden():
            self.commanded.emit("side")
        if page := self.open_side(key):
            page.setFocus()

    def turn_lesson(self, by: int) -> None:
        self.show_side("lesson")
        self.lesson.go_to(self.lesson.number + by)
        self.lesson.focus_text()

    def move_step(self, by: int) -> None:
        """Move by some steps in the view that is showing. If that has no steps, show the unrolled view."""
        if self.view and (self.view.follows_steps or isinstance(self.view, SteppingView)):
            view = self.view if isinstance(self.view, SteppingView) else self.tabs.page(UnrolledView.key)
            assert isinstance(view, SteppingView)
            view.stepper.move_step(by)
        else:
            self.show_view(UnrolledView.key)

    def follow(self, verb: str, rest: str) -> None:
        """Have the window do what a lesson's link says. At a challenge's comparison, Train means the comparison."""
        is_at_challenge = self.document.scenario.compare and isinstance(self.view, CompareView)
        if is_at_challenge and verb == "do" and rest in ("train", "finish", "watch"):
            verb, rest = "compare", ""
        self.link_followed.emit(verb, rest)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not isinstance(self.view, CompareView):
            self.console.prompt.take_stray(event)

    def light_up(self, control: QWidget) -> None:
        """Draw a ring round a control for a moment."""
        corner = self.mapFromGlobal(control.mapToGlobal(QPoint(0, 0)))
        self._spotlight.setGeometry(QRect(corner, control.size()).adjusted(-3, -3, 3, 3))
        self._spotlight.show()
        self._spotlight.raise_()
        self._spotlight_timer.start()

    def _toggle_settings(self) -> None:
        self.show_side("lesson" if self.side_key == "settings" and self.side.isVisible() else "settings")

    def _hide_what_is_not_introduced(self) -> None:
        """Hide the controls that the lesson reveals on a later page, unless the user has left its path."""
        is_following = self.side_key == "lesson" and not self.side.isHidden()
        hidden = self.lesson.still_to_reveal() if is_following else set()
        has_trained = self.document.is_training or self.document.snapshot.position.epoch > 0
        is_comparing = isinstance(self.view, CompareView)  # It trains and asks other networks than the run's own.
        self.transport.setVisible(not is_comparing and ("train" not in hidden or has_trained))
        self.comparison_bar.setVisible(is_comparing)
        self.tabs.header.setVisible("tabs" not in hidden)
        self.console.setVisible(not is_comparing and "console" not in hidden)
        self._tools.setVisible("settings" not in hidden)
        if isinstance(self.view, SteppingView):
            self.view.stepper.setVisible("steps" not in hidden)
