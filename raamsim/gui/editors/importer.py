"""New experiment and Import: choose an architecture, give it data, and see how that is read."""

from __future__ import annotations

import threading
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit, QPlainTextEdit, QWidget

from raamsim.data.importing import Options, import_text
from raamsim.gui import dialogs
from raamsim.gui.editors.grid import Grid, TextModel
from raamsim.gui.jobs import Job
from raamsim.gui.widgets import Choice, button, check, column, describe, label, row, set_tone, spin
from raamsim.limits import MAX_ITEMS
from raamsim.scenario.moment import Moment
from raamsim.scenario.new import ARCHITECTURES, imported, likely_architecture, new_scenario, summary
from raamsim.scenario.runfile import Notebook, Saved

_HEADERS = {"judge by its look": None, "is a header": True, "is an item": False}


class ImportDialog(QWidget):
    created = Signal(object)

    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self.setWindowTitle("New experiment")
        self.setAcceptDrops(True)
        self.path: Path | None = None
        self._moment: Moment | None = None
        self.job = Job(self)
        self.job.done.connect(self._show)
        self.job.refused.connect(self._refuse)
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self.read)
        self.architecture = Choice("Architecture", self._changed, [own.title for own in ARCHITECTURES])
        self.name = QLineEdit("my experiment", maxLength=100)
        describe(self.name, "Name")
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAcceptDrops(False)
        describe(self.text, "Data", "An item on each line. Part columns with tabs, commas or semicolons.")
        self.text.textChanged.connect(self._changed)
        self._source = label("Type or paste the data below, or drop a file here.", wrap=True)
        self.header = Choice("First row", self._changed, _HEADERS)
        self.limit = spin("Keep at most this many items", 0, MAX_ITEMS, 0, self._changed)
        self.limit.setSpecialValueText("all")
        self.share = spin("Percent held out", 0, 95, 0, self._changed)
        self.share.setSuffix(" %")
        self.repeats = check("Keep repeats", "Keep rows that repeat an earlier sentence", self._changed)
        self.preview = TextModel()
        self.preview.is_editable = False
        self._grid = Grid("Preview", self.preview)
        self.notices = label(wrap=True)
        self.create_button = button("Create", "Open this as a new experiment", self._create, "primary")
        source = row(self._source, button("Choose a file…", "Read the data from a file", self._choose_file))
        source.setStretch(0, 1)
        self.setLayout(
            column(
                row("Network", self.architecture, "Name", self.name),
                source,
                self.text,
                row("First row", self.header, "Keep", self.limit, "Hold out", self.share, self.repeats, None),
                self._grid,
                self.notices,
                row(None, button("Cancel", "Close this", self.close), self.create_button),
                margin=10,
            )
        )
        QShortcut(QKeySequence("Esc"), self, self.close)
        if path:
            self.use_file(path)
        self._changed()

    def use_file(self, path: Path) -> None:
        self.path = path
        self.text.hide()
        self.name.setText(path.stem)
        self._source.setText(f"From the file {path.name}")
        self.architecture.setCurrentIndex(ARCHITECTURES.index(likely_architecture(path)))
        self._changed()

    def read(self) -> None:
        self._pause.stop()
        chosen, path, text = ARCHITECTURES[self.architecture.currentIndex()], self.path, self.text.toPlainText()
        options = Options(
            chosen.kind, self.limit.value() or None, _HEADERS[self.header.currentText()], self.repeats.isChecked()
        )
        share = self.share.value() / 100
        if not path and not text.strip():
            self._refuse("")
            return

        def work(_stop: threading.Event) -> tuple[Moment, list[str]]:
            if path:
                scenario, notices = imported(path, options, share, (), chosen.by_transformation)
            else:
                data = import_text(text, options)
                scenario = new_scenario("", chosen.kind, data, share, (), chosen.by_transformation)
                notices = [*data.notices, summary(scenario)]
            return Moment.untrained(scenario), notices

        self.job.start(work)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._pause.stop()
        self.job.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()[:1]):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.use_file(Path(event.mimeData().urls()[0].toLocalFile()))

    def _changed(self) -> None:
        self.job.cancel()
        self.create_button.setEnabled(False)
        example = ARCHITECTURES[self.architecture.currentIndex()].example.replace("\t", "; ")
        self.text.setPlaceholderText(f"Such as:\n{example}")
        self._pause.start()

    def _show(self, result: tuple[Moment, list[str]]) -> None:
        self._moment, notices = result
        corpus = self._moment.network.dataset.corpus
        self.preview.show(corpus.headings, corpus.rows)
        self._grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._grid.viewport().update()
        set_tone(self.notices, "\n".join(notices[-7:]), "muted")
        self.create_button.setEnabled(True)

    def _refuse(self, reason: str) -> None:
        self.preview.show([], [])
        set_tone(self.notices, reason[:1].upper() + reason[1:] if not self.path else reason, "bad")

    def _choose_file(self) -> None:
        if path := dialogs.file_to_open(self, "Import", dialogs.DATA_FILES):
            self.use_file(path)

    def _create(self) -> None:
        assert self._moment
        name = self.name.text().strip() or "my experiment"
        moment = replace(self._moment, scenario=self._moment.scenario.changed(name=name, title=name))
        self.created.emit(Saved(moment, Notebook()))
        self.close()
