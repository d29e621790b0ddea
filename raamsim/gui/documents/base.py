"""What every open document has in common, and what the window needs from the tab that shows one."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QPushButton, QWidget

from raamsim.lectures.lecture import Lecture
from raamsim.runs.hand_in import HandIn
from raamsim.runs.runfile import Saved

Work = Saved | Lecture | HandIn  # What a file holds.


def file_fingerprint(path: Path | None) -> str:
    """Return a text that changes when the file does. It is empty if there is no file to read."""
    try:
        if not (path and path.is_file()):
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


class BaseDocument(QObject):
    """Holds work that the user can change, save and close: a run, a lecture, a report, or data that was typed."""

    noun: ClassVar[str]  # What the user calls it, such as "run".
    file_kinds: ClassVar[dict[str, str]]  # A name for each suffix that it can be saved with. The first holds it all.

    status_changed = Signal()  # There is something new to save, or it has been saved.
    about_to_save = Signal()  # Its tab should now write down where the user is.

    def __init__(self, path: Path | None = None, first_name: str = "", undo_limit: int = 100) -> None:
        super().__init__()
        self.path = path
        self.first_name = first_name  # Its name until it has a file.
        self.fingerprint = ""  # Of its file, when it last read or wrote that.
        self.undo_stack = QUndoStack(self)
        self.undo_stack.setUndoLimit(undo_limit)

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.first_name

    @property
    def title(self) -> str:
        """A longer name, for the window's title bar."""
        return self.name

    @property
    def traits(self) -> tuple[str, ...]:
        """Short phrases that may tell it from another document of the same kind and name."""
        return ()

    @property
    def is_modified(self) -> bool:
        """Whether it differs from what was last saved."""
        return self.unsaved is not None

    @property
    def unsaved(self) -> Work | None:
        """The work that closing would lose, which a recovery copy should hold."""
        return None

    @property
    def unsaved_part(self) -> str:
        """Words for what closing would lose. They are empty if it would lose nothing."""
        return "unsaved work" if self.is_modified else ""

    @property
    def is_own_copy(self) -> bool:
        """Whether it has become a student's work, which must not replace the file that the class was given."""
        return False

    def left_out_of(self, path: Path) -> str:
        """Name the parts that a file of this kind would not hold."""
        return ""

    def bring_back(self, unsaved: Work | None) -> bool:
        """Return to `unsaved` if it was set aside, and say whether it was."""
        return False

    def undo_warning(self, is_undo: bool) -> str:
        """Say what else the next undo, or redo, would take back. Usually there is nothing."""
        return ""

    def pause(self) -> None:
        """Stop whatever changes it, before the user is asked about it."""

    def save(self, path: Path) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """End its work in the background, and free it."""
        self.undo_stack.clear()
        self.deleteLater()


class UndoStep(QUndoCommand):
    """One step of an undo history, as the calls that do and undo it. If it `joins_last`, the two steps are one."""

    def __init__(self, title: str, do: Callable[[], None], undo: Callable[[], None], joins_last: bool = False) -> None:
        super().__init__(title)
        self._do, self._undo, self._joins_last = do, undo, joins_last

    def id(self) -> int:
        """Return the same number for every change, because Qt merges only commands whose numbers are equal."""
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not (isinstance(other, UndoStep) and other._joins_last):
            return False
        self._do = other._do
        return True

    def redo(self) -> None:
        self._do()

    def undo(self) -> None:
        self._undo()


class Tab(QWidget):
    """Shows one document as a page of the main window."""

    document: BaseDocument
    share_button: QPushButton | None = None  # The window gives it the Share menu.

    commanded = Signal(str)  # Asks the window to carry out the command of this name.
    changed = Signal()  # Other commands may be possible now.

    @property
    def is_locked(self) -> bool:
        """Whether commands must leave it alone just now."""
        return False

    def enter(self) -> None:
        """Put the keyboard's focus where the user will want it."""
        self.setFocus()
