"""The main window: the desk, with the commands in its menus and on its toolbar."""

from __future__ import annotations

import gc
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QToolButton, QWidget

from raamsim.errors import UserError
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.drawing.theme import icon, look
from raamsim.gui.shell.command import Command, Submenu
from raamsim.gui.shell.commands import COMMANDS, MENUS
from raamsim.gui.shell.desk import Desk
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import finish_typing, no_mnemonic
from raamsim.gui.widgets.dialogs import toast
from raamsim.gui.widgets.keys import CommandsFirst, LatinKeys, keys_of
from raamsim.scenario import catalogue

if TYPE_CHECKING:
    from raamsim.gui.lectures.editor import LectureEditor
    from raamsim.gui.shell.active_run import ActiveRun
    from raamsim.gui.shell.workspace import Workspace

_TABS_WITH_KEYS = 9


class MainWindow(Desk):
    """It shows the gallery before pyqtgraph and the engine are imported, which `settle_in` then does."""

    def __init__(self) -> None:
        super().__init__()
        self.commands = {name: self._action(command) for name, command in COMMANDS.items()}
        # The window holds them too, as their keys must work while the menus are hidden.
        self.addActions(list(self.commands.values()))
        for number in range(_TABS_WITH_KEYS):
            QShortcut(QKeySequence(f"Ctrl+{number + 1}"), self, partial(self._show_tab, number))
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(CommandsFirst(self).watch)
        app.focusWindowChanged.connect(LatinKeys(self).watch)
        app.focusWindowChanged.connect(self._update_commands)
        self._toolbar_places: dict[str, QAction] = {}  # Hiding one hides its button, and leaves the menu's entry.
        self._build_menus()
        self._build_toolbar()
        self.restore_size()
        self.panels_changed.connect(self._update_ticks)
        self.runs.changed.connect(self._update_commands)
        self.runs.added.connect(self._adopt)
        self.runs.lecture_added.connect(self._adopt_editor)
        self.runs.currentChanged.connect(self._enter_editor)
        self.runs.gallery.commanded.connect(self.perform)
        look().changed.connect(self._restyle)
        self._restyle()

    def settle_in(self) -> None:
        """Load the rest of the program, once the gallery is on the screen."""
        self._load_engine()
        if self.settings_damage:
            dialogs.tell(self, self.settings_damage)
        if self.session.left_behind and self.runs.page:
            toast(self, "The Gallery tab offers some unsaved work from an earlier launch.")

    def perform(self, name: str, workspace: Workspace | None = None) -> None:
        """Carry out a command, as its menu entry does: by default, on the run or lecture whose tab is showing."""
        command = COMMANDS[name]
        workspace, editor = workspace or self.runs.workspace, self.runs.editor
        if not (finish_typing() and command.is_possible(workspace, editor)):
            return
        if command.ends_presenting:
            self.presenting.stop()
        with dialogs.reporting(self):
            if command.on_desk:
                command.on_desk(self)
            elif command.on_run and workspace:
                command.on_run(self._active_run(workspace))
            elif command.on_lecture and editor:
                from raamsim.gui.shell.lecture_commands import ActiveLecture

                command.on_lecture(ActiveLecture(self, editor))

    def _active_run(self, workspace: Workspace) -> ActiveRun:
        from raamsim.gui.shell.active_run import ActiveRun

        return ActiveRun(self, workspace)

    def _load_engine(self) -> None:
        try:
            import_module("raamsim.gui.shell.active_run")
            from raamsim.gui.documents.jobs import engine_loading
        except Exception as error:
            self._report_engine(error)
            return
        engine = engine_loading()
        if engine.is_running:
            engine.done.connect(lambda _: self._engine_loaded(engine.failure))
        else:
            self._engine_loaded(engine.failure)

    def _engine_loaded(self, failure: Exception | None) -> None:
        gc.freeze()
        if failure:
            self._report_engine(failure)

    def _report_engine(self, failure: Exception) -> None:
        text = f"raamsim's engine couldn't be loaded, so no network can be trained or run.\n\n{failure}"
        dialogs.fault_box(f"{text}\n\nReinstalling raamsim may mend it.", failure).exec()

    def _action(self, command: Command) -> QAction:
        action = QAction(command.text, self, checkable=command.is_checked is not None)
        action.setShortcuts(command.shortcut.sequences())
        action.setMenuRole(command.role)
        action.triggered.connect(lambda: self._perform_in_front(command))
        return action

    def _front_satellite(self) -> QWidget | None:
        front = QApplication.activeWindow()
        return front if front in self.satellites else None

    def _workspace_in_front(self, command: Command) -> Workspace | None:
        """The run that a command acts on. On a Mac the menus serve every window, which must not reach a hidden run."""
        satellite = self._front_satellite()
        if satellite is None:
            return self.runs.workspace
        if command.in_detached_views:
            for workspace in self.runs.workspaces:
                if workspace.document is getattr(satellite, "document", None):
                    return workspace
        return None

    def _editor_in_front(self) -> LectureEditor | None:
        return None if self._front_satellite() else self.runs.editor

    def _perform_in_front(self, command: Command) -> None:
        satellite = self._front_satellite()
        workspace = self._workspace_in_front(command)
        if satellite and command.name == "close":
            satellite.close()
        elif command.is_possible(workspace, self._editor_in_front()):
            self.perform(command.name, workspace)

    def _build_menus(self) -> None:
        for title, entries in MENUS.items():
            menu = self.menuBar().addMenu(title)
            menu.setToolTipsVisible(True)
            for entry in entries:
                if isinstance(entry, Command):
                    menu.addAction(self.commands[entry.name])
                elif isinstance(entry, Submenu):
                    submenu = menu.addMenu(entry.title)
                    submenu.setToolTipsVisible(True)
                    submenu.aboutToShow.connect(partial(self._fill_submenu, entry, submenu))
                else:
                    menu.addSeparator()

    def _fill_submenu(self, entry: Submenu, menu: QMenu) -> None:
        menu.clear()
        if entry.on_desk:
            entry.on_desk(self, menu)
        elif entry.on_run and self.runs.workspace:
            entry.on_run(self._active_run(self.runs.workspace), menu)
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _build_toolbar(self) -> None:
        toolbar = self.addToolBar("Runs")
        toolbar.setMovable(False)
        toolbar.setIconSize(QSize(18, 18) * look().fit)
        self.runs.bar.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        way_back = toolbar.addAction("Gallery", self.runs.show_gallery)
        way_back.setVisible(False)
        self.runs.bar.gallery_hidden.connect(way_back.setVisible, Qt.ConnectionType.QueuedConnection)
        toolbar.addWidget(self.runs.bar)
        for name, command in COMMANDS.items():
            if command.toolbar_text:
                self.commands[name].setIconText(command.toolbar_text)
                button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon, autoRaise=True)
                button.setDefaultAction(self.commands[name])
                button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
                button.setIconSize(toolbar.iconSize())
                self._toolbar_places[name] = toolbar.addWidget(button)

    def _adopt(self, workspace: Workspace) -> None:
        workspace.requested.connect(self._follow)
        workspace.stop_requested.connect(self.presenting.stop)
        workspace.view_changed.connect(self._update_commands)
        workspace.document.undo_stack.indexChanged.connect(self._update_commands)
        self.fold_panels()

    def _adopt_editor(self, editor: LectureEditor) -> None:
        editor.commanded.connect(self.perform)
        editor.giving_changed.connect(self._update_commands)
        editor.document.changed.connect(self._update_commands)
        editor.document.undo_stack.indexChanged.connect(self._update_commands)

    def _enter_editor(self) -> None:
        """Presenting is for a run: it would leave a lecture's tab with no menus."""
        if editor := self.runs.editor:
            self.presenting.stop()
            editor.setFocus()

    def _follow(self, verb: str, rest: str) -> None:
        """A lesson may open only built-in scenarios, and run only the commands that allow it."""
        workspace = self.runs.workspace
        with dialogs.reporting(self):
            if verb == "open" and rest in catalogue.names():
                self.runs.open(rest)
            elif verb == "sweep" and workspace:
                setting, _, values = rest.partition("=")
                self._active_run(workspace).open_sweep().start_with(setting, values)
            elif verb == "do" and rest in COMMANDS and COMMANDS[rest].in_lessons:
                self.perform(rest)
            else:
                raise UserError(f'This lesson\'s link "{verb}:{rest}" does nothing in raamsim.')

    def _update_commands(self) -> None:
        workspace, editor, page = self.runs.workspace, self.runs.editor, self.runs.page
        if editor:
            self._update_editor(editor)
        for name, command in COMMANDS.items():
            action = self.commands[name]
            action.setEnabled(command.is_possible(self._workspace_in_front(command), self._editor_in_front()))
            action.setVisible(bool(command.on_desk or command.on_run or editor))  # The rest are for a lecture alone.
            if name in self._toolbar_places:
                self._toolbar_places[name].setVisible(command.belongs_in(workspace, editor))
            text, tip = command.text, command.tip
            if editor:
                text, tip = command.lecture_text or text, command.lecture_tip or tip
            detail = command.detail(page) if command.detail and page else ""
            action.setText(f"{text}: {no_mnemonic(detail)}" if detail else text)
            action.setToolTip(tip_text(f"{tip} ({keys_of(name)})" if command.keys else tip))
        if self._front_satellite():
            self.commands["close"].setText("&Close Window")
            self.commands["close"].setEnabled(True)
        if workspace:
            self.setWindowTitle(f"{workspace.document.scenario.title or workspace.document.name} – raamsim")
        else:
            self.setWindowTitle(f"{editor.document.name} – raamsim" if editor else "raamsim")

    def _update_editor(self, editor: LectureEditor) -> None:
        source = self.runs.last_workspace
        editor.show_source(self.runs.titles()[self.runs.workspaces.index(source)] if source else "")
        for name, button in editor.buttons.items():
            button.setEnabled(COMMANDS[name].is_possible(None, editor))

    def _update_ticks(self) -> None:
        for name, command in COMMANDS.items():
            if command.is_checked:
                self.commands[name].setChecked(command.is_checked(self))

    def _restyle(self) -> None:
        for name, command in COMMANDS.items():
            if command.icon:
                self.commands[name].setIcon(icon(command.icon))
        self._update_ticks()
        self._update_commands()
        QTimer.singleShot(0, self, self.fold_panels)

    def _show_tab(self, number: int) -> None:
        if self.runs.workspace is None:
            return
        tabs = self.runs.workspace.tabs
        visible = tabs.visible_indexes()
        if number < len(visible):
            tabs.setCurrentIndex(visible[number])
            getattr(tabs.shown(), "figure", tabs).setFocus()
