"""Presenting: full screen and large type, with one or two views, the transport and the console."""

from __future__ import annotations

from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from raamsim.gui.console import Console
from raamsim.gui.document import Document
from raamsim.gui.slots import Slot, titles_for
from raamsim.gui.theme import look
from raamsim.gui.transport import Transport
from raamsim.gui.views.registry import VIEWS
from raamsim.gui.views.stepper import StepView
from raamsim.gui.widgets import Choice, IconButton, column, row

_NO_VIEW = "one view"
# The screen holds about this many lines of text, across and down, whatever its size.
_LINES = 56, 33


class Presenter(QWidget):
    def __init__(self, document: Document, key: str) -> None:
        super().__init__()
        self.document, self.slots = document, [Slot(), Slot()]
        self.setWindowTitle(document.name)
        self._zoom = look().zoom
        room = self.screen().size()
        fitted = self._zoom * min(room.width() / _LINES[0], room.height() / _LINES[1]) / self.fontMetrics().height()
        look().choose(zoom=max(self._zoom, fitted))
        titles = titles_for(document)
        self.choices = [Choice("View", self._fill, titles), Choice("Second view", self._fill, [_NO_VIEW, *titles])]
        self.choices[0].setCurrentText(VIEWS[key].title)
        transport, self.console = Transport(document), Console(document)
        transport.choices.hide()
        self.console.step_requested.connect(lambda: self.move_step(0))
        leave = IconButton("close", "Stop presenting (Esc)", self.close)
        layout = column(row(transport, *self.choices, leave), row(*self.slots), self.console, margin=6)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for keys, act in (
            ("Esc; F11; Ctrl+P", self.close),
            ("PgDown", lambda: self.move_step(1)),
            ("PgUp", lambda: self.move_step(-1)),
            ("Ctrl+L", self.console.prompt.setFocus),
        ):
            shortcut = QShortcut(self)
            shortcut.activated.connect(act)
            shortcut.setKeys(QKeySequence.listFromString(keys))
        document.rebuilt.connect(self._fill)
        self._fill()
        self.console.catch_up()
        self.console.setFixedHeight(round(room.height() * (0.15 if self.console.picture.isHidden() else 0.2)))
        self.console.prompt.setFocus()

    def move_step(self, by: int) -> None:
        """The first press brings the stepper up, if it isn't showing."""
        stepper = next((s.view for s in self.slots if s.isVisible() and isinstance(s.view, StepView)), None)
        if stepper:
            stepper.move_step(by)
        else:
            self.choices[0].pick(StepView.title)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.console.prompt.take_stray(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        look().choose(zoom=self._zoom)

    def _fill(self) -> None:
        for slot, choice in zip(self.slots, self.choices, strict=True):
            slot.setVisible(choice.currentText() != _NO_VIEW)
            slot.hold(self.document, choice.currentText())
