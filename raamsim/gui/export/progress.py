"""The progress of a long export. Views are drawn on the window's thread, so the export itself lets events through."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

_POLL_SECONDS = 0.02


class Cancelled(Exception):
    """The user has stopped an export."""


class Progress:
    """Shows how far an export has come. With no dialog, as on the command line, it only handles Qt's events."""

    def __init__(self, dialog: QProgressDialog | None = None) -> None:
        self._dialog = dialog

    def show(self, text: str, share: float = 0) -> None:
        """Say what is being done, and what share of it is finished."""
        if self._dialog:
            self._dialog.setLabelText(text)
            self._dialog.setValue(round(100 * share))
        self.check()

    def check(self) -> None:
        """Handle the events that are waiting, and raise `Cancelled` if the user has closed the dialog."""
        QApplication.processEvents()
        if self._dialog and self._dialog.isHidden():
            raise Cancelled

    def wait_while(self, is_busy: Callable[[], bool], share_done: Callable[[], float] | None = None) -> None:
        while is_busy():
            time.sleep(_POLL_SECONDS)
            if self._dialog and share_done:
                self._dialog.setValue(round(100 * share_done()))
            self.check()


@contextmanager
def showing_progress(parent: QWidget) -> Iterator[Progress]:
    """Show a modal dialog while the block runs. If the user cancels, the rest of the block is skipped."""
    dialog = QProgressDialog("Starting…", "Cancel", 0, 100, parent, autoReset=False)
    dialog.setWindowTitle("Please wait")
    dialog.setModal(True)
    dialog.show()
    try:
        with suppress(Cancelled):
            yield Progress(dialog)
    finally:
        dialog.close()
        dialog.deleteLater()
