"""The console's line for typing, with completion and a history."""

import re

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit

from raamsim.data.text import loosely

_TYPED_INTO = QLineEdit, QAbstractItemView, QAbstractSpinBox, QComboBox
_COMMAND_MODIFIERS = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)


class Prompt(QLineEdit):
    """Return asks what was typed. Tab completes a word. Up and Down recall lines."""

    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self.history: list[str] = []
        self._recalled = 0

    def remember(self, text: str) -> None:
        self.history = [*(line for line in self.history if line != text), text]
        self._recalled = len(self.history)

    def add_word(self, word: str, is_letter: bool) -> None:
        """Add a word that was clicked. It replaces a typed word of which it is the completion."""
        if not is_letter and self.last_word() in self.words:
            self.insert(" ")
        if is_letter:
            self.insert(word)
        else:
            self._complete(word)

    def take_stray(self, event: QKeyEvent) -> None:
        """A letter that no other control wanted starts a line here, as after a click on Train."""
        is_letter = event.text().strip() and event.text().isprintable()
        is_wanted = isinstance(self.window().focusWidget(), _TYPED_INTO)
        if is_letter and not (event.modifiers() & _COMMAND_MODIFIERS or is_wanted):
            self.setFocus()
            self.insert(event.text())
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        # Tab moves the focus before `keyPressEvent` could see it.
        is_tab = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Tab and event.type() == QEvent.Type.KeyPress
        if is_tab and (typed := loosely(self.last_word())):
            if offers := [word for word in self.words if loosely(word).startswith(typed)]:
                self._complete(min(offers, key=len))
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)
            and not event.modifiers() & _COMMAND_MODIFIERS
            and self.history
        ):
            self._recalled = min(
                max(self._recalled + (-1 if event.key() == Qt.Key.Key_Up else 1), 0), len(self.history)
            )
            self.setText([*self.history, ""][self._recalled])
        else:
            super().keyPressEvent(event)

    def last_word(self) -> str:
        """Return the word that is being typed."""
        return re.split(r"[][\s()¿¡]", self.text()[: self.cursorPosition()])[-1]

    def _complete(self, word: str) -> None:
        self.cursorBackward(True, len(self.last_word()))
        self.insert(f"{word} ")
