"""Editing the lesson that a scenario carries."""

from __future__ import annotations

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from raamsim.data.files import decode_text, naming, read_bytes
from raamsim.gui import dialogs
from raamsim.gui.changing import apply_edit
from raamsim.gui.document import Document
from raamsim.gui.widgets import button, column, label, row

_STARTER = """## First step

Press [Train](do:train), and look at the [map](show:map). It is now at epoch {{epoch}}.

## Exercises

1. What do you notice?
"""


def edit_lesson(parent: QWidget, document: Document) -> None:
    text = QPlainTextEdit(document.scenario.lesson or _STARTER, tabChangesFocus=True)
    text.setAccessibleName("The lesson, in Markdown")
    text.setMinimumSize(min(720, parent.width() - 40), min(420, parent.height() - 120))

    def load() -> None:
        if path := dialogs.file_to_open(text, "Load a lesson", "Markdown (*.md *.txt);;All files (*)"):
            with dialogs.reporting(text), naming(path):
                text.setPlainText(decode_text(read_bytes(path)))

    hint = label('Markdown. Each "## " heading starts a step. The lesson is saved with the scenario.', "muted")
    if dialogs.fill_in(parent, "Lesson", column(text, row(hint, None, button("Load…", "Read a Markdown file", load)))):
        lesson = text.toPlainText()
        apply_edit(parent, document, "Edit the lesson", lambda scenario: scenario.changed(lesson=lesson))
