"""How the main window looks: its size, theme, text size and folded panels, and full screen for presenting."""

from PySide6.QtCore import QByteArray, QObject, QSettings, QSize, Qt, Signal
from PySide6.QtWidgets import QMainWindow, QToolBar

from raamsim.gui.drawing.theme import look
from raamsim.gui.shell.open_tabs import OpenTabs
from raamsim.gui.widgets.awake import KeepAwake

_USUAL_SIZE = QSize(1440, 860)
_FRAME_SIZE = QSize(16, 48)
_ZOOM_STEP = 0.1
_LEAST_LINES_FOR_SIDE = 56
# While presenting, the screen holds about this many lines of text, across and down, whatever its size.
_LINES_ACROSS, _LINES_DOWN = 56, 33


class Appearance(QObject):
    """Applies the user's choices to every tab, and stores them for the next launch."""

    changed = Signal()

    def __init__(self, window: QMainWindow, tabs: OpenTabs) -> None:
        super().__init__(window)
        self._window, self._tabs = window, tabs
        self._awake: KeepAwake | None = None
        self._zoom_before = look().zoom
        self._state_before = Qt.WindowState.WindowNoState
        tabs.added.connect(self.fold_panels)
        tabs.currentChanged.connect(self._enter_tab)

    def restore_size(self) -> None:
        """Give the window the size that the user left, or else the usual size, or else all of a small screen."""
        window = self._window
        window.setMinimumSize(480, 320)
        window.resize((window.screen().availableSize() - _FRAME_SIZE).boundedTo(_USUAL_SIZE))
        if window.size() != _USUAL_SIZE:
            window.setWindowState(Qt.WindowState.WindowMaximized)
        geometry = QSettings().value("layout/window")
        if isinstance(geometry, QByteArray):
            window.restoreGeometry(geometry)

    def store_size(self) -> None:
        if not self.is_presenting:
            QSettings().setValue("layout/window", self._window.saveGeometry())

    def toggle_theme(self) -> None:
        self._choose_look(look().opposite, look().zoom)

    def zoom(self, steps: int) -> None:
        self._choose_look(look().name, look().zoom + steps * _ZOOM_STEP)

    def reset(self) -> None:
        """Go back to the first theme, text size and panels."""
        QSettings().remove("layout")
        self._choose_look("light", 1)
        self.fold_panels()
        for workspace in self._tabs.workspaces:
            workspace.lay_out()

    # The left panel, which can be folded away.

    def shows_side(self) -> bool:
        """Say whether the left panel is shown. Until the user chooses, it is shown if there is room."""
        has_room = self._window.width() >= _LEAST_LINES_FOR_SIDE * self._window.fontMetrics().height()
        return bool(QSettings().value("layout/side", has_room, bool)) and not self.is_presenting

    def toggle_side(self) -> None:
        QSettings().setValue("layout/side", not self.shows_side())
        self.fold_panels()

    def fold_panels(self) -> None:
        """Show or hide the left panel, in every run's tab."""
        for workspace in self._tabs.workspaces:
            workspace.show_panels(self.shows_side(), self.is_presenting)
        self.changed.emit()

    # Presenting. The window itself goes full screen, so its views and its console stay as they were.

    @property
    def is_presenting(self) -> bool:
        return self._awake is not None

    def toggle_presenting(self) -> None:
        if self.is_presenting:
            self.stop_presenting()
            return
        window, room = self._window, self._window.screen().size()
        self._zoom_before, self._state_before = look().zoom, window.windowState()
        self._awake = KeepAwake()
        self._show_bars(False)
        line_height = min(room.width() / _LINES_ACROSS, room.height() / _LINES_DOWN)
        look().choose(zoom=look().zoom * max(1, line_height / window.fontMetrics().height()))
        window.showFullScreen()
        self._tell_tabs()

    def stop_presenting(self) -> None:
        if self._awake:
            self._awake.release()
            self._awake = None
            self._show_bars(True)
            look().choose(zoom=self._zoom_before)
            self._window.setWindowState(self._state_before)
            self._tell_tabs()

    def _show_bars(self, are_shown: bool) -> None:
        for bar in (self._window.menuBar(), *self._window.findChildren(QToolBar)):
            bar.setVisible(are_shown)

    def _tell_tabs(self) -> None:
        self.fold_panels()
        if self._tabs.workspace:
            self._tabs.workspace.enter()

    def _enter_tab(self) -> None:
        # Only a run can be presented: any other tab would be left with no menus.
        if self._tabs.page and not self._tabs.workspace:
            self.stop_presenting()
            self._tabs.page.enter()

    def _choose_look(self, name: str, zoom: float) -> None:
        look().choose(name, zoom)
        QSettings().setValue("theme", name)
        # A projector's text size is not the user's choice.
        QSettings().setValue("zoom", self._zoom_before if self.is_presenting else look().zoom)


def restore_look() -> None:
    """Use the theme and the text size that the user last chose."""
    settings = QSettings()
    look().choose(str(settings.value("theme", "light")), float(str(settings.value("zoom", 1))))
