"""The open runs, a tab each beside the gallery: opening, saving and closing them."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from raamsim.gui import dialogs
from raamsim.gui.gallery import Gallery
from raamsim.gui.recovery import Recovery, discard
from raamsim.gui.widgets import IconButton, no_mnemonic, tip_text
from raamsim.scenario import catalogue

if TYPE_CHECKING:
    from raamsim.gui.document import Document
    from raamsim.gui.workspace import Workspace
    from raamsim.scenario.runfile import Saved

_KINDS = {".raam": "Run, with its weights", ".json": "Scenario alone"}
_MOST_RECENT = 8
_RECOVERY_MILLISECONDS = 10_000


class Runs(QStackedWidget):
    """The heavy modules are imported on the first opening, so that the gallery appears at once."""

    changed = Signal()
    added = Signal(QWidget)
    closing = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.workspaces: list[Workspace] = []
        self.gallery, self.bar = Gallery(), QTabBar(expanding=False, drawBase=False)
        self.bar.setAccessibleName("Open runs")
        self.bar.addTab("Gallery")
        self.addWidget(self.gallery)
        self.bar.currentChanged.connect(self.setCurrentIndex)
        self.currentChanged.connect(self.changed)
        self.gallery.chosen.connect(self.open)
        self.gallery.show_recent(self.recent())
        self.recovery = Recovery(self)
        timer = QTimer(self, interval=_RECOVERY_MILLISECONDS)
        timer.timeout.connect(self.keep_copies)
        timer.start()

    @property
    def workspace(self) -> Workspace | None:
        return next((own for own in self.workspaces if own is self.currentWidget()), None)

    @property
    def documents(self) -> list[Document]:
        return [workspace.document for workspace in self.workspaces]

    def titles(self) -> list[str]:
        """Runs of one name are told apart by recipe, then by number."""
        names = [document.name[:40] for document in self.documents]
        full = [
            f"{n} ({d.scenario.recipe})" if names.count(n) > 1 else n
            for n, d in zip(names, self.documents, strict=True)
        ]
        return [f"{n} {full[:at].count(n) + 1}" if n in full[:at] else n for at, n in enumerate(full)]

    def open(self, source: str) -> None:
        from raamsim.scenario.opening import open_any

        paths = [document.path for document in self.documents]
        if source not in catalogue.names() and Path(source).resolve() in paths:
            self.bar.setCurrentIndex(1 + paths.index(Path(source).resolve()))
            return
        with dialogs.reporting(self):
            self.add_opened(open_any(source), source)

    def add_opened(self, saved: Saved, source: str) -> None:
        path = None if source in catalogue.names() else Path(source).resolve()
        self.add(saved, path)
        if path:
            self._remember(path)

    def add(self, saved: Saved, path: Path | None = None, is_new: bool = False) -> Workspace:
        from raamsim.gui.document import Document
        from raamsim.gui.workspace import Workspace

        workspace = Workspace(Document(saved, path, is_new))
        self.workspaces.append(workspace)
        self.addWidget(workspace)
        at = self.bar.addTab("")
        closer = IconButton("close", "Close this run", partial(self.close_run, workspace))
        closer.setStyleSheet("padding: 0")
        self.bar.setTabButton(at, QTabBar.ButtonPosition.RightSide, closer)
        workspace.document.status_changed.connect(self._retitle)
        self.added.emit(workspace)
        self.bar.setCurrentIndex(at)
        workspace.resize(self.size())
        workspace.lay_out()
        workspace.console.prompt.setFocus()
        self._retitle()
        return workspace

    def duplicate(self, document: Document) -> None:
        from raamsim.scenario.runfile import Notebook, Saved

        self.add(Saved(document.moment, Notebook()), is_new=document.is_modified)

    def choose_and_open(self) -> None:
        if path := dialogs.file_to_open(self, "Open", "Runs and scenarios (*.raam *.json);;All files (*)"):
            self.open(str(path))

    def save(self, document: Document, asks_where: bool = False) -> bool:
        """A trained run is never saved over its scenario file without asking: the weights would be lost."""
        path = document.path
        has_more = document.moment.is_trained or bool(document.notebook.answers)
        if asks_where or not path or catalogue.is_built_in(path) or (path.suffix.lower() == ".json" and has_more):
            path = dialogs.file_to_save(self, "Save", document.name, _KINDS)
        with dialogs.reporting(self):
            if path:
                document.save(path.resolve())
                self._remember(path.resolve())
                return True
        return False

    def may_close(self, workspace: Workspace) -> bool:
        document = workspace.document
        document.pause()
        while document.is_modified:
            self.bar.setCurrentIndex(self.indexOf(workspace))
            choice = dialogs.choose(self, f'"{document.name}" has unsaved work.', ["Save", "Don't save", "Cancel"])
            if choice != "Save" or not self.save(document):
                return choice == "Don't save"
        return True

    def close_run(self, workspace: Workspace) -> None:
        if self.may_close(workspace):
            self.remove(workspace)

    def remove(self, workspace: Workspace) -> None:
        at = self.indexOf(workspace)
        self.closing.emit(workspace.document)
        self.workspaces.remove(workspace)
        self.removeWidget(workspace)
        self.bar.removeTab(at)
        self.setCurrentIndex(self.bar.currentIndex())
        self.recovery.forget(workspace.document)
        workspace.deleteLater()
        workspace.document.close()
        self._retitle()

    def keep_copies(self) -> None:
        if self.workspaces:
            self.recovery.keep(self.documents)

    def offer_recovery(self) -> None:
        left = self.recovery.left_behind()
        text = f"raamsim didn't close properly, and {len(left)} of your runs had unsaved work."
        choice = dialogs.choose(self, text, ["Restore", "Delete", "Ask me next time"]) if left else ""
        for path in left if choice in ("Restore", "Delete") else ():
            with dialogs.reporting(self):
                if choice == "Restore":
                    self._restore(path)
                else:
                    discard(path)

    def recent(self) -> list[str]:
        paths = QSettings().value("recent", [], list)
        return [path for path in map(str, paths) if Path(path).exists()]  # type: ignore[call-overload]

    def _restore(self, path: Path) -> None:
        from raamsim.scenario.opening import open_any

        self.recovery.adopt(path, self.add(open_any(path), is_new=True).document)

    def _remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([str(path), *self.recent()]))[:_MOST_RECENT]
        QSettings().setValue("recent", paths)
        self.gallery.show_recent(paths)

    def _retitle(self) -> None:
        for at, (title, document) in enumerate(zip(self.titles(), self.documents, strict=True), 1):
            self.bar.setTabText(at, no_mnemonic(title) + " •" * document.is_modified)
            self.bar.setTabToolTip(at, tip_text(str(document.path or document.scenario.title)))
        self.changed.emit()
