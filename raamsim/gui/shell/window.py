"""The main window, and the form in which its commands are declared. `commands.py` has the declarations."""

import gc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMenuBar, QWidget

from raamsim.errors import UserError
from raamsim.gui.documents.base import Tab
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.documents.saving import TypedData
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.drawing.theme import icon, look
from raamsim.gui.editors.importer import ImportDialog
from raamsim.gui.lectures.editor import LectureEditor
from raamsim.gui.panels.panel import TABS
from raamsim.gui.shell.bookmarks import follow_link, set_up_page
from raamsim.gui.shell.open_tabs import OpenTabs
from raamsim.gui.shell.session import Session
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import finish_typing, label, no_mnemonic
from raamsim.gui.widgets.keys import CommandsFirst, LatinKeys, Shortcut, keys_of
from raamsim.gui.widgets.preferences import stored
from raamsim.lectures.lecture import is_pdf
from raamsim.runs.hand_in import PAGE_SUFFIXES
from raamsim.scenario import catalogue

Page = TypeVar("Page")
_TITLE_BAR_HEIGHT = 40
_MOST_DROPPED_FILES = 8
_USUAL_SIZE = QSize(1440, 860)
_FRAME_SIZE = QSize(16, 48)
_ZOOM_STEP = 0.1
_LEAST_LINES_FOR_SIDE = 56


@dataclass(frozen=True)
class Command(Generic[Page]):
    """Says what a menu entry does in one kind of tab, or anywhere if `tab` is `object`.

    Commands of one name, for different tabs, share an entry and the first one's keys. In `text` and `tip`,
    {noun} stands for "run" or "lecture". Two entries may have the same keys if no tab has both.
    """

    tab: type[Page]
    name: str
    text: str
    tip: str
    keys: str = ""  # `Shortcut` says how to write them.
    _: KW_ONLY
    do: Callable[["MainWindow", Page], object]
    needs: Callable[[Page], object] | None = None  # What else must be true of the tab.
    detail: Callable[[Page], str] | None = None  # Follows the text, as in "Undo: Reset".
    is_checked: Callable[["MainWindow"], bool] | None = None
    mac_keys: str = ""
    standard: QKeySequence.StandardKey | None = None
    # Left to guess, macOS moves any entry that starts with "About" or "Settings" to the application's menu.
    role: QAction.MenuRole = QAction.MenuRole.NoRole
    in_lessons: bool = False  # A lesson's link may run it, so it must touch no file unasked.

    @property
    def shortcut(self) -> Shortcut:
        return Shortcut(self.keys, self.mac_keys, self.standard)

    def is_possible(self, page: Tab | None) -> bool:
        """Say whether it can be done now in this tab. None is the gallery."""
        if self.tab is not object and page and page.is_locked:
            return False
        return isinstance(page, self.tab) and (self.needs is None or bool(self.needs(page)))


# Each menu's entries, by its title. None is a separator, and an entry that is itself `Menus` holds submenus.
Menus = Mapping[str, Sequence["Command[Any] | Menus | None"]]


class MainWindow(QMainWindow):
    """Holds the tabs, offers the commands of `menus`, and owns the extra windows that those open."""

    def __init__(self, menus: Menus) -> None:
        super().__init__()
        zoom = stored("zoom", 1.0)
        look().choose("dark" if stored("theme", "") == "dark" else "light", zoom if zoom > 0 else 1)
        self.tabs = OpenTabs()
        self.session = Session(self.tabs)
        self.extra_windows: list[QWidget] = []
        self.commands: dict[str, QAction] = {}
        self._declared: dict[str, list[Command[Any]]] = {}
        self._menus: dict[str, QMenu] = {}
        self.setCentralWidget(self.tabs)
        self.recovery_notice = label(tone="notice", wrap=True)
        self.statusBar().addWidget(self.recovery_notice, 1)
        self.statusBar().hide()
        self.setAcceptDrops(True)
        self.setWindowIcon(icon("app"))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._add_menus(self.menuBar(), menus)
        toolbar = self.addToolBar("Runs")
        toolbar.setMovable(False)
        toolbar.addWidget(self.tabs.bar)
        self._set_up_keys()
        self._restore_size()
        self.session.recovery.failure_changed.connect(self._show_recovery_failure)
        self.tabs.changed.connect(self._update_commands)
        self.tabs.added.connect(self._fold_panels)
        self.tabs.added.connect(self._connect_tab)
        self.tabs.gallery.commanded.connect(self.perform)
        look().changed.connect(self._fold_panels, Qt.ConnectionType.QueuedConnection)
        self._update_commands()

    def settle_in(self) -> None:
        """Start loading the engine, and give any news. This comes once the window is on the screen."""
        if engine_loading().is_running:
            engine_loading().done.connect(self._engine_loaded)
        else:
            self._engine_loaded()
        if self.session.left_behind and self.tabs.page:
            dialogs.toast(self, "The Experiments tab offers some unsaved work from an earlier launch.")

    def perform(self, name: str, page: Tab | None = None) -> Any:
        """Carry out a command, by default in the tab that is showing, and return whatever it gives."""
        page = page or self.tabs.page
        command = self._command(name, page)
        if finish_typing() and command.is_possible(page):
            with dialogs.reporting(self):
                return command.do(self, page)
        return None

    def own(self, window: QWidget) -> None:
        """Keep another window until it is deleted, and close it with this one."""
        self.extra_windows.append(window)
        window.destroyed.connect(lambda: self.extra_windows.remove(window))

    def show_extra(self, window: QWidget, size: tuple[int, int]) -> None:
        """Show an extra window, in which the commands' keys work too."""
        self.own(window)
        window.setParent(self, Qt.WindowType.Window)
        window.addActions(self.actions())
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        room = self.screen().availableSize() - QSize(0, _TITLE_BAR_HEIGHT)
        window.resize(QSize(*size).boundedTo(room))
        window.show()

    def start_experiment(self, path: Path | None = None) -> None:
        """Open the New Experiment window, with a file of data if one is given."""
        dialog = ImportDialog(path)
        dialog.created.connect(lambda saved: self.tabs.add(saved, is_new=True))
        self.show_extra(dialog, (860, 620))

    def shut_down(self) -> None:
        """Close every tab and end every thread, without asking. Unsaved work is thrown away, with its copies."""
        self.session.end()
        for dialog in self._new_experiments():
            dialog.text.clear()  # Or it would ask.
        for window in list(self.extra_windows):
            window.close()
        self.tabs.remove_all()

    # How the window looks. The user's choices are stored for the next launch.

    def choose_look(self, theme: str = "", zoom_steps: int = 0) -> None:
        """Change the theme, or the size of the text."""
        look().choose(theme or look().name, look().zoom + zoom_steps * _ZOOM_STEP)
        QSettings().setValue("theme", look().name)
        QSettings().setValue("zoom", look().zoom)

    def reset_layout(self) -> None:
        """Go back to the first theme, text size and panels."""
        for key in ("layout", "theme", "zoom"):
            QSettings().remove(key)
        look().choose("light", 1)
        self._fold_panels()
        for workspace in self.tabs.workspaces:
            workspace.lay_out()

    def shows_side(self) -> bool:
        """Say whether the left panel is shown. Until the user chooses, it is shown if there is room."""
        has_room = self.width() >= _LEAST_LINES_FOR_SIDE * self.fontMetrics().height()
        return stored("layout/side", has_room)

    def toggle_side(self) -> None:
        QSettings().setValue("layout/side", not self.shows_side())
        self._fold_panels()

    def _fold_panels(self) -> None:
        """Show or hide the left panel, in every run's tab."""
        for workspace in self.tabs.workspaces:
            workspace.unfold_side(self.shows_side())
        self._update_commands()

    def _restore_size(self) -> None:
        """Take the size that the user left, or else the usual size, or else all of a small screen."""
        self.setMinimumSize(480, 320)
        self.resize((self.screen().availableSize() - _FRAME_SIZE).boundedTo(_USUAL_SIZE))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(stored("layout/window", QByteArray()))

    # Qt's events.

    def closeEvent(self, event: QCloseEvent) -> None:
        typed = {TypedData(dialog.typed): "New Experiment" for dialog in self._new_experiments()}
        if finish_typing() and self.tabs.saving.may_close(self.tabs.titles() | typed, "Quit without saving"):
            QSettings().setValue("layout/window", self.saveGeometry())
            self.shut_down()
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fold_panels()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls()[:_MOST_DROPPED_FILES]:
            if url.isLocalFile():
                QTimer.singleShot(0, self, partial(self._open_dropped, Path(url.toLocalFile())))

    # Menus, toolbar and keys.

    def _add_menus(self, parent: QMenuBar | QMenu, menus: Menus) -> None:
        for title, entries in menus.items():
            menu = self._menus[title.replace("&", "")] = parent.addMenu(title)
            menu.setToolTipsVisible(True)
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                elif not isinstance(entry, Command):
                    self._add_menus(menu, entry)
                elif entry.name in self._declared:
                    self._declared[entry.name].append(entry)
                else:
                    menu.addAction(self._add_command(entry))

    def _add_command(self, command: Command[Any]) -> QAction:
        action = QAction(command.text, self, checkable=command.is_checked is not None)
        action.setShortcuts(command.shortcut.sequences())
        action.setMenuRole(command.role)
        action.triggered.connect(lambda: self._perform_in_front(command.name))
        self.addAction(action)  # The extra windows take their keys from here.
        self.commands[command.name], self._declared[command.name] = action, [command]
        return action

    def _set_up_keys(self) -> None:
        for number in range(len(TABS)):
            QShortcut(QKeySequence(f"Ctrl+{number + 1}"), self, partial(self._show_view_tab, number))
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(CommandsFirst(self).watch)
        app.focusWindowChanged.connect(LatinKeys(self).watch)
        app.focusWindowChanged.connect(self._update_commands)

    def _update_commands(self) -> None:
        """Make each entry, button and tooltip fit the tab that is showing."""
        page = self.tabs.page
        noun = page.document.noun if page else "run"
        for name, action in self.commands.items():
            command = self._command(name, page)
            belongs = isinstance(page, command.tab)
            action.setEnabled(command.is_possible(self._page_in_front()))
            action.setVisible(issubclass(type(page) if page else Workspace, command.tab))  # The gallery lists a run's.
            action.setChecked(bool(command.is_checked and command.is_checked(self)))
            text, tip = command.text.format(noun=noun.title()), command.tip.format(noun=noun)
            detail = command.detail(page) if command.detail and belongs else ""
            action.setText(f"{text}: {no_mnemonic(detail)}" if detail else text)
            action.setToolTip(tip_text(f"{tip} ({keys})" if (keys := keys_of(name)) else tip))
        self._menus["Lecture"].menuAction().setVisible(noun == "lecture")
        self._menus["Train"].menuAction().setVisible(noun == "run")
        if QApplication.activeWindow() in self.extra_windows:
            self.commands["close"].setText("&Close Window")
            self.commands["close"].setEnabled(True)
        self.setWindowTitle(f"{page.document.title} – raamsim" if page else "raamsim")

    # Carrying commands out.

    def _command(self, name: str, page: Tab | None) -> Command[Any]:
        """Return the command of this name that is for this tab, or else the first."""
        declared = self._declared[name]
        return next((command for command in declared if isinstance(page, command.tab)), declared[0])

    def _page_in_front(self) -> Tab | None:
        """Return the tab that a key or a menu entry acts on. From an extra window, it must not reach a hidden run."""
        return None if QApplication.activeWindow() in self.extra_windows else self.tabs.page

    def _perform_in_front(self, name: str) -> None:
        front, command = QApplication.activeWindow(), self._command(name, self.tabs.page)
        if name == "close" and front and front in self.extra_windows:
            front.close()
        elif command.is_possible(page := self._page_in_front()):
            self.perform(name, page)

    def _connect_tab(self, page: Tab) -> None:
        page.commanded.connect(self.perform)
        if page.share_button:
            page.share_button.setMenu(self._menus["Share"])
        if isinstance(page, Workspace):
            page.link_followed.connect(partial(self._follow_link, page))
            page.lesson.page_turned.connect(partial(set_up_page, page))

    def _follow_link(self, workspace: Workspace, verb: str, rest: str) -> None:
        """Do what a lesson's link says. It may open only built-in scenarios, and run only commands that allow it."""
        with dialogs.reporting(self):
            if verb == "open" and rest in catalogue.names():
                self.tabs.open(rest)
            elif verb == "do" and rest in self._declared and self._command(rest, workspace).in_lessons:
                self.perform(rest, workspace)
            elif not follow_link(workspace, verb, rest):
                raise UserError(f'This lesson\'s link "{verb}:{rest}" does nothing in raamsim.')

    def _show_view_tab(self, number: int) -> None:
        if run := self.tabs.workspace:
            run.tabs.bar.setCurrentIndex(number)
            (run.view.figure if run.view else run.tabs.bar).setFocus()

    # Opening and closing.

    def _open_dropped(self, path: Path) -> None:
        page = self.tabs.page
        if is_pdf(path) and isinstance(page, LectureEditor) and not page.is_locked:
            page.bring_in(path)
        elif path.suffix.lower() in (".raam", ".json", ".lecture", ".pdf", *PAGE_SUFFIXES):
            self.tabs.open(str(path))
        else:
            self.start_experiment(path)

    def _new_experiments(self) -> list[ImportDialog]:
        return [window for window in self.extra_windows if isinstance(window, ImportDialog) and not window.isHidden()]

    def _engine_loaded(self) -> None:
        gc.freeze()  # All that exists by now stays for good, so later collections needn't look at it.
        if failure := engine_loading().failure:
            text = f"raamsim's engine couldn't be loaded, so no network can be trained or run.\n\n{failure}"
            dialogs.fault_box(f"{text}\n\nReinstalling raamsim may mend it.", failure).exec()

    def _show_recovery_failure(self, reason: str) -> None:
        self.recovery_notice.setText(f"Save your work: its recovery copy can't be written. {reason}")
        self.statusBar().setVisible(bool(reason))
