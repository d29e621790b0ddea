"""What a tab holds in place of a workspace or a lecture's editor, so that it costs almost nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from raamsim.gui.documents.unread import UnreadDocument
from raamsim.gui.widgets.controls import boxed, button, column, label, row

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document


class Sleeping(QWidget):
    """A run whose workspace will be made when its tab is shown."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document


class Unread(QWidget):
    """A tab of the last launch, until it has been read. If it can't be, it stays, and says why."""

    retried = Signal()
    dismissed = Signal()

    def __init__(self, document: UnreadDocument) -> None:
        super().__init__()
        self.document = document
        self._message = label(wrap=True)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons: QWidget | None = None
        self._layout = column(None, self._message, None, margin=40)
        self.setLayout(self._layout)
        self._message.setText(f"Opening {document.path or document.name}…")

    def show_failure(self, reason: str) -> None:
        self._message.setText(f"This tab couldn't be reopened.\n\n{reason}")
        if self._buttons is None:
            again = button("Try again", "Once the file is back in its place", self.retried.emit)
            close = button("Close this tab", "It stays, at every launch, until it is closed", self.dismissed.emit)
            self._buttons = boxed(row(None, again, close, None, margin=8))
            self._layout.insertWidget(2, self._buttons)
