"""The main window: its menus, and what each command does."""

from __future__ import annotations

import gc
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
    QShortcut,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QSizePolicy, QWidget

from raamsim.errors import UserError
from raamsim.gui.drawing.theme import icon, look
from raamsim.gui.shell.open_runs import OpenRuns
from raamsim.gui.shell.presenter import Presenting
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.commands import COMMANDS, MENUS, TOOLBAR, Command
from raamsim.gui.widgets.controls import label, no_mnemonic, tip_text
from raamsim.gui.widgets.keys import CommandsFirst, keys_of, keys_table, sequences
from raamsim.gui.widgets.pending import finish_typing
from raamsim.scenario import catalogue

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document
    from raamsim.gui.shell.workspace import Workspace

_USUAL_SIZE = QSize(1440, 860)
_ZOOM_STEP = 0.1
# The commands that a view in a window of its own has, for its own run.
_FOR_DETACHED_VIEWS = "train", "epoch", "reset", "slower", "faster", "next-item", "previous-item"
_NEW_EXPERIMENT = "new experiment"
# In lines of text: the widths under which the right panel, and then the left, fold by themselves.
_ROOM_FOR = {"progress": 66, "side": 52}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._settings_damage = preferences.reset_damaged()
        settings = QSettings()
        look().choose("dark" if settings.value("theme") == "dark" else "light", float(str(settings.value("zoom", 1))))
        self.runs = OpenRuns()
        self.commands = {name: self._action(command) for name, command in COMMANDS.items()}
        self.satellites: dict[QWidget, list[Document]] = {}
        self._submenus: dict[str, QMenu] = {}
        self.presenting = Presenting(self)
        self.presenting.changed.connect(self._show_presenting)
        # The window holds them too, as their keys must work while the menus are hidden.
        self.addActions(list(self.commands.values()))
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(CommandsFirst(self).watch)
        app.focusWindowChanged.connect(self._update_commands)
        self._build_menus()
        self._build_toolbar()
        self.setCentralWidget(self.runs)
        self.recovery_notice = label(tone="notice", wrap=True)
        self.statusBar().addWidget(self.recovery_notice, 1)
        self.statusBar().hide()
        self.runs.recovery.failure_changed.connect(self._show_recovery_failure)
        self.setAcceptDrops(True)
        self.setWindowIcon(icon("app"))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setMinimumSize(480, 320)
        room = self.screen().availableSize()
        self.resize((room - QSize(16, 48)).boundedTo(_USUAL_SIZE))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        if isinstance(geometry := settings.value("layout/window"), QByteArray):
            self.restoreGeometry(geometry)
        for number in range(8):
            QShortcut(QKeySequence(f"Ctrl+{number + 1}"), self, partial(self._show_tab, number))
        self.runs.changed.connect(self._update_commands)
        self.runs.added.connect(self._adopt)
        self.runs.closing.connect(self._close_satellites)
        self.runs.gallery.commanded.connect(self.perform)
        look().changed.connect(self._restyle)
        self._restyle()

    def settle_in(self) -> None:
        """Once the gallery is on the screen: load the rest, and offer back work lost in a crash."""
        self._load_engine()
        if self._settings_damage:
            dialogs.tell(self, self._settings_damage)
        self.runs.offer_recovery()

    def perform(self, name: str, workspace: Workspace | None = None) -> None:
        """Carry out a command, as its menu entry does: by default, on the run whose tab is showing."""
        workspace = workspace or self.runs.workspace
        if not (finish_typing() and _is_possible(COMMANDS[name], workspace)):
            return
        if COMMANDS[name].ends_presenting:
            self.presenting.stop()
        with dialogs.reporting(self):
            if workspace and COMMANDS[name].needs:
                from raamsim.gui.shell.run_commands import run_commands

                run_commands(self, workspace)[name]()
            else:
                self._general_commands()[name]()

    def show_satellite(self, window: QWidget, documents: list[Document], size: tuple[int, int] = (980, 620)) -> None:
        """A further window, which closes with any of the documents that it shows."""
        self.satellites[window] = documents
        window.setParent(self, Qt.WindowType.Window)
        window.addActions(list(self.commands.values()))
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.destroyed.connect(partial(self.satellites.pop, window, None))
        room = self.screen().availableSize()
        window.resize(min(size[0], room.width()), min(size[1], room.height() - 40))
        window.show()

    def show_page(self, title: str, markdown: str) -> None:
        from raamsim.gui.teaching.lesson import Prose

        page = Prose(title)
        page.setWindowTitle(title)
        page.document().setDocumentMargin(14)
        page.show_markdown(markdown)
        QShortcut(QKeySequence("Esc"), page, page.close)
        self.show_satellite(page, [], (720, 600))

    def start_experiment(self, path: Path | None = None) -> None:
        from raamsim.gui.editors.importer import ImportDialog

        dialog = ImportDialog(path)
        dialog.setObjectName(_NEW_EXPERIMENT)
        dialog.created.connect(lambda saved: self.runs.add(saved, is_new=True))
        self.show_satellite(dialog, [], (860, 620))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_quit():
            event.ignore()
            return
        if not self.presenting.is_on:
            QSettings().setValue("layout/window", self.saveGeometry())
        self.shut_down()

    def shut_down(self) -> None:
        """End every thread, and ask nothing about the runs."""
        self.presenting.stop()
        for satellite in list(self.satellites):
            satellite.close()
        for workspace in list(self.runs.workspaces):
            self.runs.remove(workspace)
        self.runs.recovery.close()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # No shortcut, so that a control which has a use for Escape gets it first.
        if event.key() == Qt.Key.Key_Escape:
            self.presenting.stop()
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fold_panels()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for path in (Path(url.toLocalFile()) for url in event.mimeData().urls()[:8] if url.isLocalFile()):
            is_ours = path.suffix.lower() in (".raam", ".json")
            QTimer.singleShot(
                0, self, partial(self.runs.open, str(path)) if is_ours else partial(self.start_experiment, path)
            )

    def _may_quit(self) -> bool:
        if not finish_typing():
            return False
        if not all(self.runs.may_close(workspace) for workspace in self.runs.workspaces):
            return False
        # New Experiment holds typed work, and may refuse. It goes first, so that a refusal costs no other window.
        satellites = sorted(self.satellites, key=lambda satellite: satellite.objectName() != _NEW_EXPERIMENT)
        return all(satellite.close() for satellite in satellites)

    def _load_engine(self) -> None:
        try:
            import_module("raamsim.gui.shell.workspace")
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

    def _show_recovery_failure(self, reason: str) -> None:
        self.recovery_notice.setText(f"Save your work: its recovery copy can't be written. {reason}")
        self.statusBar().setVisible(bool(reason))

    def _general_commands(self) -> dict[str, Callable[[], object]]:
        bar, style = self.runs.bar, look()

        def page(name: str) -> str:
            text = (catalogue.RESOURCES / f"{name}.md").read_text(encoding="utf-8")
            return text.replace("{version}", version("raamsim"))

        return {
            "gallery": lambda: bar.setCurrentIndex(0),
            "new": self.start_experiment,
            "open": self.runs.choose_and_open,
            "import": self._choose_import,
            "quit": self.close,
            "next-run": self._show_next_run,
            "side": partial(self._toggle_panel, "side"),
            "progress": partial(self._toggle_panel, "progress"),
            "dark": lambda: self._choose_look("light" if style.name == "dark" else "dark", style.zoom),
            "zoom-in": lambda: self._choose_look(style.name, style.zoom + _ZOOM_STEP),
            "zoom-out": lambda: self._choose_look(style.name, style.zoom - _ZOOM_STEP),
            "reset-layout": self._reset_layout,
            "glossary": lambda: self.show_page("Glossary", page("glossary")),
            "keys": lambda: self.show_page("Keys", keys_table()),
            "about": lambda: self.show_page("About raamsim", page("about")),
        }

    def _action(self, command: Command) -> QAction:
        action = QAction(command.text, self, checkable=command.is_toggle)
        action.setShortcuts(sequences(command))
        # Left to guess, macOS moves any entry that starts with "About" or "Settings" to the application's menu.
        action.setMenuRole(QAction.MenuRole[command.role])
        action.setToolTip(tip_text(f"{command.tip} ({keys_of(command.name)})" if command.keys else command.tip))
        action.triggered.connect(lambda: self._perform_in_front(command.name))
        return action

    def _front_satellite(self) -> QWidget | None:
        front = QApplication.activeWindow()
        return front if front in self.satellites else None

    def _workspace_in_front(self, name: str) -> Workspace | None:
        """The run that a command acts on. On a Mac the menus serve every window, which must not reach a hidden run."""
        satellite = self._front_satellite()
        if satellite is None:
            return self.runs.workspace
        document = getattr(satellite, "document", None) if name in _FOR_DETACHED_VIEWS else None
        return next((workspace for workspace in self.runs.workspaces if workspace.document is document), None)

    def _perform_in_front(self, name: str) -> None:
        satellite, workspace = self._front_satellite(), self._workspace_in_front(name)
        if satellite and name == "close":
            satellite.close()
        elif workspace or not COMMANDS[name].needs:
            self.perform(name, workspace)

    def _show_next_run(self) -> None:
        bar = self.runs.bar
        following = bar.currentIndex() + 1
        bar.setCurrentIndex(following if following < bar.count() else 1)  # Tab 0 is the gallery.
        if workspace := self.runs.workspace:
            workspace.console.prompt.setFocus()

    def _show_presenting(self) -> None:
        self._fold_panels()
        for workspace in self.runs.workspaces:
            workspace.present(self.presenting.is_on)
        if workspace_shown := self.runs.workspace:
            workspace_shown.console.prompt.setFocus()

    def _build_menus(self) -> None:
        for title, entries in MENUS.items():
            menu = self.menuBar().addMenu(title)
            menu.setToolTipsVisible(True)
            for entry in entries:
                if isinstance(entry, Command):
                    menu.addAction(self.commands[entry.name])
                elif entry:
                    submenu = self._submenus[entry] = menu.addMenu(entry)
                    submenu.setToolTipsVisible(True)
                    submenu.aboutToShow.connect(partial(self._fill_submenu, entry))
                else:
                    menu.addSeparator()

    def _fill_submenu(self, title: str) -> None:
        menu, workspace = self._submenus[title], self.runs.workspace
        menu.clear()
        if "Recent" in title:
            for path in preferences.recent_files():
                menu.addAction(no_mnemonic(Path(path).name), partial(self.runs.open, path)).setToolTip(tip_text(path))
        elif workspace:
            from raamsim.gui.shell.run_commands import export_view
            from raamsim.gui.views.registry import views_for

            for key, view in views_for(workspace.document.scenario).items():
                act = partial(export_view, workspace, key) if "Export" in title else partial(workspace.show_view, key)
                menu.addAction(view.title, act).setToolTip(tip_text(view.tip))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _build_toolbar(self) -> None:
        toolbar = self.addToolBar("Runs")
        toolbar.setMovable(False)
        toolbar.setIconSize(QSize(20, 20) * look().fit)
        self.runs.bar.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(self.runs.bar)
        toolbar.addActions([self.commands[name] for name in TOOLBAR])

    def _adopt(self, workspace: Workspace) -> None:
        self.presenting.stop()
        workspace.requested.connect(self._follow)
        workspace.stop_requested.connect(self.presenting.stop)
        workspace.view_changed.connect(self._update_commands)
        workspace.document.undo_stack.indexChanged.connect(self._update_commands)
        self._fold_panels()

    def _follow(self, verb: str, rest: str) -> None:
        """A lesson may open only built-in scenarios, and run only commands that touch no file."""
        workspace = self.runs.workspace
        with dialogs.reporting(self):
            if verb == "open" and rest in catalogue.names():
                self.runs.open(rest)
            elif verb == "sweep" and workspace:
                from raamsim.gui.shell.run_commands import open_sweep

                open_sweep(self, workspace.document).start_with(*rest.partition("=")[::2])
            elif verb == "do" and rest in ("compare", "duplicate", "progress", "present", "report", "undo"):
                self.perform(rest)
            else:
                raise UserError(f'This lesson\'s link "{verb}:{rest}" does nothing in raamsim.')

    def _update_commands(self) -> None:
        workspace = self.runs.workspace
        for name, action in self.commands.items():
            action.setEnabled(_is_possible(COMMANDS[name], self._workspace_in_front(name)))
        self.commands["close"].setText("&Close Window" if self._front_satellite() else COMMANDS["close"].text)
        if self._front_satellite():
            self.commands["close"].setEnabled(True)
        if workspace:
            stack = workspace.document.undo_stack
            for name, step in (("undo", stack.undoText()), ("redo", stack.redoText())):
                text = COMMANDS[name].text
                self.commands[name].setText(f"{text}: {no_mnemonic(step)}" if step else text)
        title = (workspace.document.scenario.title or workspace.document.name) if workspace else ""
        self.setWindowTitle(f"{title} – raamsim" if title else "raamsim")

    def _restyle(self) -> None:
        for name, command in COMMANDS.items():
            if command.icon:
                self.commands[name].setIcon(icon(command.icon))
        self.commands["dark"].setChecked(look().name == "dark")
        self._update_commands()
        QTimer.singleShot(0, self, self._fold_panels)

    def _choose_look(self, name: str, zoom: float) -> None:
        look().choose(name, zoom)
        QSettings().setValue("theme", name)
        QSettings().setValue("zoom", self.presenting.usual_zoom)

    def _toggle_panel(self, name: str) -> None:
        QSettings().setValue(f"layout/{name}", not self._shows_panel(name))
        self._fold_panels()

    def _shows_panel(self, name: str) -> bool:
        has_room = self.width() >= _ROOM_FOR[name] * self.fontMetrics().height()
        return bool(QSettings().value(f"layout/{name}", has_room, bool))

    def _fold_panels(self) -> None:
        for name in _ROOM_FOR:
            is_shown = self._shows_panel(name) and not self.presenting.is_on
            self.commands[name].setChecked(is_shown)
            for workspace in self.runs.workspaces:
                getattr(workspace, name).setVisible(is_shown)

    def _reset_layout(self) -> None:
        QSettings().remove("layout")
        self._choose_look("light", 1)
        self._fold_panels()
        for workspace in self.runs.workspaces:
            workspace.lay_out()

    def _show_tab(self, number: int) -> None:
        if workspace := self.runs.workspace:
            tabs = workspace.tabs
            for at in list(filter(tabs.isTabVisible, range(tabs.count())))[number : number + 1]:
                tabs.setCurrentIndex(at)
                getattr(tabs.shown(), "figure", tabs).setFocus()

    def _choose_import(self) -> None:
        if path := dialogs.file_to_open(self, "Import", dialogs.DATA_FILES):
            self.start_experiment(path)

    def _close_satellites(self, document: Document) -> None:
        for satellite, documents in list(self.satellites.items()):
            if document in documents:
                satellite.close()


def _is_possible(command: Command, workspace: Workspace | None) -> bool:
    if workspace is None:
        return not command.needs
    if command.name == "undo":
        return workspace.document.undo_stack.canUndo()
    if command.name == "redo":
        return workspace.document.undo_stack.canRedo()
    return command.needs != "view" or workspace.view is not None
