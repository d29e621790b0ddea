"""Editing the lesson that a scenario carries."""

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from raamsim.data.files import decode_text, naming, read_bytes
from raamsim.gui.documents.document import Document
from raamsim.gui.panels.changing import apply_edit
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import button, column, label, row
from raamsim.scenario.migrations import with_stable_names

_STARTER = """## First step

Press [Train](do:train), and look at the [map](show:map). It is now at epoch {{epoch}}.

## Exercises

1. What do you notice?
"""


class LessonDialog(QDialog):
    """A box for the lesson's Markdown. It stays open until the lesson is applied, or the user agrees to lose it."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lesson")
        self._document = document
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlainText(document.scenario.lesson or _STARTER)
        self.text.setAccessibleName("The lesson, in Markdown")
        self.text.setMinimumSize(min(720, parent.width() - 40), min(420, parent.height() - 120))
        self._untouched = self.text.toPlainText()
        hint = label('Markdown. Each "## " heading starts a step. The lesson is saved with the scenario.', "muted")
        load = button("Load…", "Read a Markdown file", self.load)
        self.setLayout(column(self.text, row(hint, None, load), dialogs.ok_and_cancel(self), margin=12))

    def accept(self) -> None:
        lesson = with_stable_names(self.text.toPlainText(), self._document.network.dataset.tags)
        if apply_edit(self, self._document, "Edit the lesson", lambda scenario: scenario.changed(lesson=lesson)):
            super().accept()

    def reject(self) -> None:
        """Ask before losing a changed lesson. Cancel, Escape and the window's close button all come here."""
        choice = "Discard"
        if self._is_changed():
            choice = dialogs.choose(self, "You have changed the lesson.", ["Apply", "Discard", "Keep editing"])
        if choice == "Apply":
            self.accept()
        elif choice == "Discard":
            super().reject()

    def load(self) -> None:
        if path := dialogs.file_to_open(self, "Load a lesson", "Markdown (*.md *.txt);;All files (*)"):
            with dialogs.reporting(self), naming(path):
                lesson = decode_text(read_bytes(path))
                if not self._is_changed() or dialogs.confirm(self, "This replaces what you have written.", "Load"):
                    self.text.setPlainText(lesson)

    def _is_changed(self) -> bool:
        return self.text.toPlainText() != self._untouched
