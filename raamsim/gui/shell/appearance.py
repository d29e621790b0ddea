"""How the main window looks: its size, its theme, its text size, and whether the left panel is folded."""

from PySide6.QtCore import QByteArray, QObject, QSettings, QSize, Qt, Signal
from PySide6.QtWidgets import QMainWindow

from raamsim.gui.drawing.theme import look
from raamsim.gui.shell.open_tabs import OpenTabs

_USUAL_SIZE = QSize(1440, 860)
_FRAME_SIZE = QSize(16, 48)
_ZOOM_STEP = 0.1
_LEAST_LINES_FOR_SIDE = 56


class Appearance(QObject):
    """Applies the user's choices to every tab, and stores them for the next launch."""

    changed = Signal()

    def __init__(self, window: QMainWindow, tabs: OpenTabs) -> None:
        super().__init__(window)
        self._window, self._tabs = window, tabs
        tabs.added.connect(self.fold_panels)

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
        return bool(QSettings().value("layout/side", has_room, bool))

    def toggle_side(self) -> None:
        QSettings().setValue("layout/side", not self.shows_side())
        self.fold_panels()

    def fold_panels(self) -> None:
        """Show or hide the left panel, in every run's tab."""
        for workspace in self._tabs.workspaces:
            workspace.unfold_side(self.shows_side())
        self.changed.emit()

    def _choose_look(self, name: str, zoom: float) -> None:
        look().choose(name, zoom)
        QSettings().setValue("theme", name)
        QSettings().setValue("zoom", look().zoom)


def restore_look() -> None:
    """Use the theme and the text size that the user last chose."""
    settings = QSettings()
    look().choose(str(settings.value("theme", "light")), float(str(settings.value("zoom", 1))))
