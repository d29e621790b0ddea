"""Saving a run or a lecture, and the questions that come before work is left out, overwritten or closed."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from raamsim.gui.documents.unread import UnreadDocument
from raamsim.gui.widgets import dialogs
from raamsim.scenario import catalogue

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from raamsim.gui.documents.document import Document
    from raamsim.lectures.schema import Lecture

    class SavableLecture(Protocol):
        """What saving and keeping need of a lecture's document."""

        path: Path | None
        lecture: Lecture
        number: int

        @property
        def name(self) -> str: ...
        @property
        def is_modified(self) -> bool: ...
        def save(self, path: Path) -> None: ...

    Savable = Document | SavableLecture

SET_ASIDE = "unsaved training, which Reset, Undo or the timeline set aside"
_KINDS = {".raam": "Run, with its weights", ".json": "Scenario alone"}
_LECTURE_KINDS = {".lecture": "Lecture, with its runs"}


class Origin(NamedTuple):
    """The file that a document came from, and that file's fingerprint at the time; or else its built-in name."""

    path: Path | None = None
    fingerprint: str = ""
    built_in: str = ""


NO_FILE = Origin()


def is_lecture(document: Savable) -> TypeIs[SavableLecture]:
    return hasattr(document, "lecture")


def fingerprint(path: Path) -> str:
    """Tells whether a file has changed. Empty if there is no file to read."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


class Saving(QObject):
    """Saves the open documents, and asks first whenever that could lose work."""

    about_to_save = Signal()
    saved = Signal(object)  # The path.

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._widget = parent
        # Every open document, with the fingerprint of its file when it last read or wrote that.
        self.fingerprints: dict[Savable | UnreadDocument, str] = {}

    def save(self, document: Savable, asks_where: bool = False) -> bool:
        """False if the user gave up, or the writing failed."""
        path = None if asks_where else _usual_path(document)
        with dialogs.reporting(self._widget):
            while path := path or self._ask_where(document):
                conflict = self._conflict(document, path)
                choice = dialogs.ask_to_replace(self._widget, conflict) if conflict else dialogs.REPLACE
                if choice == dialogs.REPLACE:
                    self._write(document, path)
                    return True
                if choice != dialogs.RENAME:
                    break
                path = None
        return False

    def save_unsaved(self, document: Savable) -> bool:
        """Training that was set aside may be older than the file, so it never replaces that unasked."""
        if document.is_modified and not self.save(document):
            return False
        if is_lecture(document) or not document.unsaved:
            return True
        document.bring_back()
        return self.save(document, asks_where=True)

    def may_close(self, document: Savable | UnreadDocument) -> bool:
        """Ask about whatever closing would lose."""
        if isinstance(document, UnreadDocument):
            text = f'"{document.name}" has unsaved work that has not been reopened. Closing the tab deletes it.'
            return (
                not document.unsaved or dialogs.choose(self._widget, text, ["Delete", "Cancel"], "Cancel") == "Delete"
            )
        while document.is_modified:
            text = f'"{document.name}" has unsaved work.'
            choice = dialogs.choose(self._widget, text, ["Save", "Don't save", "Cancel"])
            if choice != "Save" or not self.save(document):
                return choice == "Don't save"
        if is_lecture(document) or not document.unsaved:
            return True
        text = f'"{document.name}" has {SET_ASIDE}.'
        choice = dialogs.choose(self._widget, text, ["Bring it back", "Don't save", "Cancel"])
        if choice == "Bring it back":
            document.bring_back()
        return choice == "Don't save"

    def _ask_where(self, document: Savable) -> Path | None:
        kinds = _LECTURE_KINDS if is_lecture(document) else _KINDS
        path = dialogs.file_to_save(self._widget, "Save", document.name, kinds)
        if path is None:
            return None
        if left_out := _left_out(document, path):
            text = f"{path.name} will hold the scenario alone, without {left_out}. A .raam file holds everything."
            if not dialogs.confirm(self._widget, text, "Save the scenario alone"):
                return None
        return path.resolve()

    def _conflict(self, document: Savable, path: Path) -> str:
        """Whose work writing there could destroy, if anyone's."""
        if path == document.path and fingerprint(path) not in ("", self.fingerprints[document]):
            return f"{path.name} has changed since this tab opened or saved it. Replacing it loses those changes."
        if any(other.path == path for other in self.fingerprints if other is not document):
            return f"{path.name} is open in another tab. Replacing it loses what was saved from there."
        return ""

    def _write(self, document: Savable, path: Path) -> None:
        self.about_to_save.emit()
        document.save(path)
        if path == document.path:
            self.fingerprints[document] = fingerprint(path)
        self.saved.emit(path)


def _usual_path(document: Savable) -> Path | None:
    """Where Save writes without asking: the document's own file, if that can hold all of it."""
    path = document.path
    if path is None or catalogue.is_built_in(path) or _left_out(document, path):
        return None
    return path


def _left_out(document: Savable, path: Path) -> str:
    """What a file of this kind would not hold."""
    if is_lecture(document) or path.suffix.lower() != ".json":
        return ""
    parts = []
    if document.snapshot.is_trained:
        parts.append("the trained weights")
    if document.notebook.answers:
        parts.append("your answers")
    if document.notebook.has_report:
        parts.append("your report")
    if document.notebook.sweeps:
        parts.append("your sweeps")
    if document.notebook.grammar_draft:
        parts.append("the grammar that you haven't applied")
    return " or ".join(parts)
