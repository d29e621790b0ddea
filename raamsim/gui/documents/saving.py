"""Saving documents, and the questions that come before work is left out, overwritten or closed."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from raamsim.data.files import write_atomically
from raamsim.gui.documents.base import BaseDocument, file_fingerprint
from raamsim.gui.widgets import dialogs
from raamsim.scenario import catalogue

_MOST_LISTED = 12


class TypedData(BaseDocument):
    """Holds the data that was typed for a new experiment, so that it can be saved when the program quits."""

    noun = "data"
    file_kinds = {".txt": "Data, to import later"}  # noqa: RUF012

    def __init__(self, text: str) -> None:
        super().__init__(first_name="my data")
        self._text = text

    @property
    def is_modified(self) -> bool:
        return bool(self._text.strip())

    @property
    def unsaved_part(self) -> str:
        return "data that you typed" if self.is_modified else ""

    def save(self, path: Path) -> None:
        write_atomically(path, self._text.encode())


class Saving(QObject):
    """Saves the open documents, and asks first whenever that could lose work."""

    about_to_ask = Signal(object)  # The document, which should be in sight when the user is asked about it.
    saved = Signal(object)  # The path that a run or a lecture was written to.

    def __init__(self, parent: QWidget, open_documents: Callable[[], Iterable[BaseDocument]]) -> None:
        super().__init__(parent)
        self._widget, self._open_documents = parent, open_documents

    def save(self, document: BaseDocument, asks_where: bool = False) -> bool:
        """Save a document. Return False if the user gave up, or the writing failed."""
        path = None if asks_where or document.is_own_copy else document.path
        if path and (catalogue.is_built_in(path) or document.left_out_of(path)):
            path = None  # Save writes unasked only to the document's own file, and only if that can hold all of it.
        with dialogs.reporting(self._widget):
            while path := path or self._ask_where(document):
                conflict = self._conflict(document, path)
                choice = dialogs.ask_to_replace(self._widget, conflict) if conflict else dialogs.REPLACE
                if choice == dialogs.REPLACE:
                    document.save(path)
                    if path == document.path:
                        document.fingerprint = file_fingerprint(path)
                    if document in self._open_documents():
                        self.saved.emit(path)
                    return True
                if choice != dialogs.RENAME:
                    break
                path = None
        return False

    def may_close(self, titles: Mapping[BaseDocument, str], discard: str = "Don't save") -> bool:
        """Ask one question about all the work that closing these documents would lose, and save it if told to."""
        for document in titles:
            document.pause()
        unsaved = [document for document in titles if document.unsaved_part]
        if not unsaved:
            return True
        if len(unsaved) == 1:
            self.about_to_ask.emit(unsaved[0])
        lines = [f"“{titles[document]}” has {document.unsaved_part}." for document in unsaved]
        # A box that is taller than the screen would hide its buttons.
        listed = (" " if len(lines) > _MOST_LISTED else "\n").join(lines)
        text = f"{listed}\n\nSave it? raamsim keeps no copy of what you don't save."
        choice = dialogs.choose(self._widget, text, ["Save", discard, "Cancel"])
        return all(map(self._save_unsaved, unsaved)) if choice == "Save" else choice == discard

    def _save_unsaved(self, document: BaseDocument) -> bool:
        """Save all that closing would lose. Return False if the user gave up, or the writing failed."""
        self.about_to_ask.emit(document)
        unsaved = document.unsaved
        if document.is_modified and not self.save(document):
            return False
        # Work that was set aside may be older than the file, so it never replaces that unasked.
        return not document.bring_back(unsaved) or self.save(document, asks_where=True)

    def _ask_where(self, document: BaseDocument) -> Path | None:
        path = dialogs.file_to_save(self._widget, "Save", document.name, document.file_kinds)
        if path is None:
            return None
        if left_out := document.left_out_of(path):
            text = f"{path.name} will hold the scenario alone, without {left_out}. A .raam file holds everything."
            if not dialogs.confirm(self._widget, text, "Save the scenario alone"):
                return None
        return path.resolve()

    def _conflict(self, document: BaseDocument, path: Path) -> str:
        """Say whose work would be lost by writing to this file, if anyone's would."""
        if path == document.path and file_fingerprint(path) not in ("", document.fingerprint):
            return f"{path.name} has changed since this tab opened or saved it. Replacing it loses those changes."
        if any(other.path == path for other in self._open_documents() if other is not document):
            return f"{path.name} is open in another tab. Replacing it loses what was saved from there."
        return ""
