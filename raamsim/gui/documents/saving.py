"""Saving a run or a lecture, and the questions that come before work is left out, overwritten or closed."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from raamsim.data.files import write_atomically
from raamsim.errors import UserError
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.dialogs import toast
from raamsim.scenario import catalogue

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from raamsim.gui.documents.document import Document
    from raamsim.lectures.lecture import Lecture

    class SavableLecture(Protocol):
        """What saving and keeping need of a lecture's document."""

        path: Path | None
        lecture: Lecture

        @property
        def name(self) -> str: ...
        @property
        def unsaved(self) -> Lecture | None: ...
        def pause(self) -> None: ...
        def save(self, path: Path) -> None: ...

    Savable = Document | SavableLecture

QUITTING, _CLOSING = "Quit without saving", "Don't save"
_MOST_LISTED = 12
_KINDS = {".raam": "Run, with its weights", ".json": "Scenario alone"}
_LECTURE_KINDS = {".lecture": "Lecture, with its runs"}


class Origin(NamedTuple):
    """The file that a document came from, and that file's fingerprint at the time."""

    path: Path | None = None
    fingerprint: str = ""


NO_FILE = Origin()


def is_lecture(document: Savable) -> TypeIs[SavableLecture]:
    return hasattr(document, "lecture")


def unsaved_part(document: Savable) -> str:
    """Name what closing would lose, for a document that has something to lose."""
    if is_lecture(document) or document.is_modified:
        return "unsaved work"
    return "unsaved training, which Reset, Undo or the timeline set aside"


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
    about_to_ask = Signal(object)  # The document, which should be in sight when the user is asked about it.
    saved = Signal(object)  # The path.

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._widget = parent
        # Every open document, with the fingerprint of its file when it last read or wrote that.
        self.fingerprints: dict[Savable, str] = {}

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

    def save_without_notes(self, document: SavableLecture) -> None:
        """Write a copy of a lecture that has no private notes. The tab keeps its own file."""
        from raamsim.lectures.lecture import write_lecture

        name = f"{document.name} without notes"
        path = dialogs.file_to_save(self._widget, "Save a copy without notes", name, _LECTURE_KINDS)
        if path is None:
            return
        if any(other.path == path.resolve() for other in self.fingerprints):
            raise UserError(f"{path.name} is open in a tab, and its notes would be lost. Choose another name.")
        lecture = document.lecture
        write_lecture(lecture.with_scenes([scene.replace(notes="") for scene in lecture.scenes]), path)
        toast(self._widget.window(), f"Written: {path.name}")

    def may_close(self, titles: Mapping[Savable, str], typed: Sequence[str] = (), discard: str = _CLOSING) -> bool:
        """Ask one question about all the work that closing these documents would lose, and save it if told to.

        `typed` is the data in any New Experiment windows that would close too.
        """
        for document in titles:
            document.pause()
        unsaved = [document for document in titles if document.unsaved]
        lines = [f"“{titles[document]}” has {unsaved_part(document)}." for document in unsaved]
        lines += ["New Experiment has data that you typed."] * len(typed)
        if not lines:
            return True
        if len(unsaved) == 1:
            self.about_to_ask.emit(unsaved[0])
        # A box that is taller than the screen would hide its buttons.
        listed = (" " if len(lines) > _MOST_LISTED else "\n").join(lines)
        text = f"{listed}\n\nSave it? raamsim keeps no copy of what you don't save."
        choice = dialogs.choose(self._widget, text, ["Save", discard, "Cancel"])
        if choice != "Save":
            return choice == discard
        return all(map(self._save_unsaved, unsaved)) and all(map(self._save_typed, typed))

    def _save_unsaved(self, document: Savable) -> bool:
        """Save all that closing would lose. Return False if the user gave up, or the writing failed."""
        self.about_to_ask.emit(document)
        if is_lecture(document):
            return self.save(document)
        unsaved = document.unsaved
        if document.is_modified and not self.save(document):
            return False
        if not unsaved or unsaved.snapshot.learner is document.snapshot.learner:
            return True
        # Training that was set aside may be older than the file, so it never replaces that unasked.
        document.bring_back(unsaved.snapshot)
        return self.save(document, asks_where=True)

    def _save_typed(self, data: str) -> bool:
        kinds = {".txt": "Data, to import later"}
        with dialogs.reporting(self._widget):
            if path := dialogs.file_to_save(self._widget, "Save the typed data", "my data", kinds):
                write_atomically(path, data.encode())
                return True
        return False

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
