"""Waiting for scenes to be trained, in a dialog that can be cancelled."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from raamsim.gui.lectures.document import LectureDocument
from raamsim.lectures.schema import Scene

_POLL_MILLISECONDS = 100


def wait_until_ready(parent: QWidget, document: LectureDocument, scenes: Sequence[Scene]) -> bool:
    """False if the user gave up. The training goes on in the background even then."""
    document.prepare()
    if all(map(document.is_ready, scenes)):
        return True
    dialog = QProgressDialog("Training the runs that this needs…", "Cancel", 0, len(scenes), parent)
    dialog.setWindowTitle("Training")
    dialog.setAutoReset(False)

    def follow() -> None:
        count = sum(map(document.is_ready, scenes))
        if count == len(scenes):
            dialog.accept()
        else:
            dialog.setValue(count)

    timer = QTimer(dialog, interval=_POLL_MILLISECONDS)
    timer.timeout.connect(follow)
    timer.start()
    is_accepted = dialog.exec() == QProgressDialog.DialogCode.Accepted
    timer.stop()
    dialog.deleteLater()
    return is_accepted and all(map(document.is_ready, scenes))
