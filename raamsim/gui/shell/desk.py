"""The main window without its commands: the open runs, the further windows, the panels and the look."""

from __future__ import annotations

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from raamsim.gui.documents.saving import QUITTING
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.drawing.theme import icon, look
from raamsim.gui.shell.open_runs import OpenRuns
from raamsim.gui.shell.presenter import Presenting
from raamsim.gui.shell.session import Session
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.controls import finish_typing, label, no_mnemonic
from raamsim.scenario import catalogue

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document
    from raamsim.gui.editors.importer import ImportDialog
    from raamsim.gui.shell.workspace import Workspace

_USUAL_SIZE = QSize(1440, 860)
_FRAME_SIZE = QSize(16, 48)
_TITLE_BAR_HEIGHT = 40
_ZOOM_STEP = 0.1
_MOST_DROPPED_FILES = 8
# In lines of text: the widths under which the right panel, and then the left, fold by themselves.
_ROOM_FOR = {"progress": 94, "side": 52}


class Desk(QMainWindow):
    """What the commands act on. It knows none of them: `MainWindow` adds those."""

    panels_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.settings_damage = preferences.reset_damaged()
        settings = QSettings()
        look().choose(str(settings.value("theme", "light")), float(str(settings.value("zoom", 1))))
        self.runs = OpenRuns()
        self.satellites: dict[QWidget, list[Document]] = {}
        self.presenting = Presenting(self)
        self.session = Session(self.runs)
        self._experiments: list[ImportDialog] = []
        self.setCentralWidget(self.runs)
        self.recovery_notice = label(tone="notice", wrap=True)
        self.statusBar().addWidget(self.recovery_notice, 1)
        self.statusBar().hide()
        self.setAcceptDrops(True)
        self.setWindowIcon(icon("app"))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.presenting.changed.connect(self._show_presenting)
        self.runs.added.connect(self._present_too)
        self.session.recovery.failure_changed.connect(self._show_recovery_failure)
        self.runs.closing.connect(self._close_satellites)

    def restore_size(self) -> None:
        """As the user left it, or else the usual size, or else all of a small screen."""
        self.setMinimumSize(480, 320)
        self.resize((self.screen().availableSize() - _FRAME_SIZE).boundedTo(_USUAL_SIZE))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        geometry = QSettings().value("layout/window")
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)

    def show_satellite(self, window: QWidget, documents: list[Document], size: tuple[int, int] = (980, 620)) -> None:
        """A further window, which closes with any of the documents that it shows."""
        self.satellites[window] = documents
        window.setParent(self, Qt.WindowType.Window)
        window.addActions(self.actions())
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.destroyed.connect(partial(self.satellites.pop, window, None))
        room = self.screen().availableSize() - QSize(0, _TITLE_BAR_HEIGHT)
        window.resize(QSize(*size).boundedTo(room))
        window.show()

    def show_page(self, title: str, markdown: str) -> None:
        from raamsim.gui.teaching.lesson import Prose

        page = Prose(title)
        page.setWindowTitle(title)
        page.document().setDocumentMargin(14)
        page.show_markdown(markdown)
        QShortcut(QKeySequence("Esc"), page, page.close)
        self.show_satellite(page, [], (720, 600))

    def show_help(self, title: str, resource: str) -> None:
        text = (catalogue.RESOURCES / resource).read_text(encoding="utf-8")
        self.show_page(title, text.replace("{version}", version("raamsim")))

    def start_experiment(self, path: Path | None = None) -> None:
        from raamsim.gui.editors.importer import ImportDialog

        dialog = ImportDialog(path)
        self._experiments = [*self._open_experiments(), dialog]
        dialog.created.connect(lambda saved: self.runs.add(saved, is_new=True))
        self.show_satellite(dialog, [], (860, 620))

    def choose_and_import(self) -> None:
        if path := dialogs.file_to_open(self, "Import", dialogs.DATA_FILES):
            self.start_experiment(path)

    def offer_recent_files(self, menu: QMenu) -> None:
        for path in preferences.recent_files():
            action = menu.addAction(no_mnemonic(Path(path).name), partial(self.runs.open, path))
            action.setToolTip(tip_text(path))
        if not menu.isEmpty():
            menu.addSeparator()
            menu.addAction("Clear This List", self.runs.forget_files)

    def toggle_theme(self) -> None:
        self._choose_look(look().opposite, look().zoom)

    def zoom(self, steps: int) -> None:
        self._choose_look(look().name, look().zoom + steps * _ZOOM_STEP)

    def shows_panel(self, name: str) -> bool:
        """`name` is "side" or "progress". Until the user chooses, a panel is shown if there is room."""
        has_room = self.width() >= _ROOM_FOR[name] * self.fontMetrics().height()
        is_wanted = bool(QSettings().value(f"layout/{name}", has_room, bool))
        return is_wanted and not self.presenting.is_on

    def toggle_panel(self, name: str) -> None:
        QSettings().setValue(f"layout/{name}", not self.shows_panel(name))
        self.fold_panels()

    def fold_panels(self) -> None:
        for workspace in self.runs.workspaces:
            workspace.progress.setVisible(self.shows_panel("progress"))
            workspace.transport.scores_button.setChecked(self.shows_panel("progress"))
            workspace.side.setVisible(self.shows_panel("side"))
        self.panels_changed.emit()

    def reset_layout(self) -> None:
        QSettings().remove("layout")
        self._choose_look("light", 1)
        self.fold_panels()
        for workspace in self.runs.workspaces:
            workspace.lay_out()

    def shut_down(self) -> None:
        """Close every tab and end every thread, without asking. Unsaved work is thrown away, with its copies."""
        self.session.end()
        for dialog in self._open_experiments():
            dialog.text.clear()  # Or it would ask.
        for satellite in list(self.satellites):
            satellite.close()
        self.runs.remove_all()
        self.presenting.stop()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_quit():
            event.ignore()
            return
        if not self.presenting.is_on:
            QSettings().setValue("layout/window", self.saveGeometry())
        self.shut_down()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # No shortcut, so that a control which has a use for Escape gets it first.
        if event.key() == Qt.Key.Key_Escape:
            self.presenting.stop()
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fold_panels()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls()[:_MOST_DROPPED_FILES]:
            if url.isLocalFile():
                QTimer.singleShot(0, self, partial(self._open_dropped, Path(url.toLocalFile())))

    def _open_dropped(self, path: Path) -> None:
        if path.suffix.lower() in (".raam", ".json", ".lecture"):
            self.runs.open_soon(str(path))
        else:
            self.start_experiment(path)

    def _may_quit(self) -> bool:
        if not finish_typing():
            return False
        texts = [dialog.typed for dialog in self._open_experiments()]
        return self.runs.saving.may_close(self.runs.tab_titles(), [text for text in texts if text.strip()], QUITTING)

    def _open_experiments(self) -> list[ImportDialog]:
        return [dialog for dialog in self._experiments if dialog in self.satellites and not dialog.isHidden()]

    def _present_too(self, workspace: Workspace) -> None:
        if self.presenting.is_on:
            workspace.present(True)

    def _close_satellites(self, document: Document) -> None:
        for satellite, documents in list(self.satellites.items()):
            if document in documents:
                satellite.close()

    def _choose_look(self, name: str, zoom: float) -> None:
        look().choose(name, zoom)
        QSettings().setValue("theme", name)
        QSettings().setValue("zoom", self.presenting.usual_zoom)

    def _show_presenting(self) -> None:
        self.fold_panels()
        for workspace in self.runs.workspaces:
            workspace.present(self.presenting.is_on)
        self.runs.focus_console()

    def _show_recovery_failure(self, reason: str) -> None:
        self.recovery_notice.setText(f"Save your work: its recovery copy can't be written. {reason}")
        self.statusBar().setVisible(bool(reason))
