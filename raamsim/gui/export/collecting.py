"""Collecting a folder of hand-ins, while the window stays alive."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from raamsim.gui.documents.jobs import Job
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import button, column, describe, label, row
from raamsim.runs.collecting import Collected, collect_folder

_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV"}
_MOST_PROBLEMS_LISTED = 8


def collect_hand_ins(parent: QWidget) -> None:
    folder = dialogs.folder_to_open(parent, "The folder of hand-ins")
    # Offered the folder's own name, the dialog would open that folder, and suggest nothing.
    path = folder and dialogs.file_to_save(parent, "Save the table", f"{folder.name} table", _KINDS)
    if not (folder and path):
        return
    waiting = Collecting(parent, folder)
    waiting.exec()
    waiting.job.close()
    waiting.deleteLater()
    if waiting.refusal:
        dialogs.tell(parent, waiting.refusal)
    elif collected := waiting.collected:
        collected.write(path)
        problems = collected.problems
        if len(problems) > _MOST_PROBLEMS_LISTED:
            problems[_MOST_PROBLEMS_LISTED:] = ["The table names them all."]
        dialogs.tell(parent, "\n\n".join([f"{collected.summary} Wrote {path.name}.", "\n".join(problems)]).strip())


class Collecting(QDialog):
    """Shows how far the reading has come. `collected` stays None if it is cancelled."""

    def __init__(self, parent: QWidget, folder: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Collect hand-ins")
        self.collected: Collected | None = None
        self.refusal = ""
        self._counts = 0, 0
        self._bar = QProgressBar(maximum=0, format="%v of %m files")
        describe(self._bar, "Files read")
        cancel = button("Cancel", "Stop, and write nothing", self.reject)
        text = label("Reading each run, and scoring it afresh…")
        self.setLayout(column(text, self._bar, row(None, cancel), margin=12))
        self.job = Job(self)
        self.job.ticked.connect(self._show_progress)
        self.job.done.connect(self._finish)
        self.job.refused.connect(self._refuse)
        self.job.start(lambda stop: collect_folder(folder, self._note_progress, stop))

    def _note_progress(self, done: int, total: int) -> None:
        """On the job's thread, so it touches no widget."""
        self._counts = done, total

    def _show_progress(self) -> None:
        done, total = self._counts
        self._bar.setMaximum(total)
        self._bar.setValue(done)

    def _finish(self, collected: Collected) -> None:
        self.collected = collected
        self.accept()

    def _refuse(self, reason: str) -> None:
        self.refusal = reason
        self.reject()
