"""The console's line for typing, with suggestions and a history."""

import re

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QListWidget

from raamsim.data.text import without_accents

_TYPED_INTO = QLineEdit, QAbstractItemView, QAbstractSpinBox, QComboBox
_MOST_SUGGESTIONS = 8
_COMMAND_MODIFIERS = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)


class Prompt(QLineEdit):
    """Return asks what was typed. Only Tab, or choosing a suggestion, completes a word. Up and Down recall lines."""

    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self.history: list[str] = []
        self._recalled = 0
        # No popup: that would take the keyboard, and with it every command's keys.
        self.suggestions = QListWidget(self)
        self.suggestions.setAccessibleName("Suggestions")
        self.suggestions.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.suggestions.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.suggestions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.suggestions.itemClicked.connect(lambda item: self._complete(item.text()))
        self.suggestions.hide()
        self.destroyed.connect(self.suggestions.deleteLater)
        self.textChanged.connect(self.suggestions.hide)
        self.textEdited.connect(self._suggest, Qt.ConnectionType.QueuedConnection)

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
        is_tab = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Tab
        if is_tab and event.type() == QEvent.Type.KeyPress and self._offers():
            self._complete(self._chosen() or self._offers()[0])
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        is_suggesting = self.suggestions.isVisible()
        is_plain = not event.modifiers() & (_COMMAND_MODIFIERS | Qt.KeyboardModifier.ShiftModifier)
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and is_plain:
            turn = -1 if key == Qt.Key.Key_Up else 1
            if is_suggesting:
                self._choose_next(turn)
            else:
                self._recall(turn)
        elif key == Qt.Key.Key_Escape and is_suggesting:
            self.suggestions.hide()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._chosen():
            self._complete(self._chosen())
        else:
            self.suggestions.hide()
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.suggestions.hide()
        super().focusOutEvent(event)

    def _recall(self, turn: int) -> None:
        if self.history:
            self._recalled = min(max(self._recalled + turn, 0), len(self.history))
            self.setText([*self.history, ""][self._recalled])

    def _choose_next(self, turn: int) -> None:
        count = self.suggestions.count()
        now = self.suggestions.currentRow()
        first = 0 if turn > 0 else count - 1
        self.suggestions.setCurrentRow(first if now < 0 else (now + turn) % count)

    def _chosen(self) -> str:
        is_chosen = self.suggestions.isVisible() and self.suggestions.currentRow() >= 0
        return self.suggestions.currentItem().text() if is_chosen else ""

    def last_word(self) -> str:
        """Return the word that is being typed."""
        return re.split(r"[][\s()¿¡]", self.text()[: self.cursorPosition()])[-1]

    def _offers(self) -> list[str]:
        """The words that start as the last one does. If that is a whole word already, it comes first."""
        typed = self.last_word()
        if not typed:
            return []
        start = without_accents(typed.casefold())
        offers = [word for word in self.words if without_accents(word.casefold()).startswith(start)]
        offers.sort(key=lambda word: word != typed)
        return offers[:_MOST_SUGGESTIONS]

    def _suggest(self) -> None:
        offers = self._offers()
        box = self.suggestions
        if offers in ([], [self.last_word()]) or not self.hasFocus():
            return
        box.clear()
        box.addItems(offers)
        box.setParent(self.window())
        frame = 2 * box.frameWidth()
        width = box.sizeHintForColumn(0) + self.fontMetrics().height()
        height = box.sizeHintForRow(0) * len(offers)
        box.resize(width + frame, height + frame)
        corner = self.mapTo(self.window(), QPoint(self.cursorRect().left(), 0))
        box.move(corner + QPoint(0, -box.height() if corner.y() >= box.height() else self.height()))
        box.show()
        box.raise_()

    def _complete(self, word: str) -> None:
        self.cursorBackward(True, len(self.last_word()))
        self.insert(f"{word} ")
