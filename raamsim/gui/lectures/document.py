"""One open lecture, with its undo history, its file and the training for its scenes."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from raamsim.lectures.files import write_lecture
from raamsim.lectures.preparation import Preparation
from raamsim.lectures.schema import Lecture

NEW_NAME = "lecture"
_UNDO_LIMIT = 200


class LectureDocument(QObject):
    """Saving and recovery treat it as they do a run's `Document`."""

    status_changed = Signal()  # There is something new to save, or it has been saved.

    def __init__(self, lecture: Lecture, path: Path | None = None, is_new: bool = False, name: str = NEW_NAME) -> None:
        super().__init__()
        self.lecture, self.path = lecture, path
        self.first_name = name  # Until it has a file: a built-in lecture's own.
        self.number = 0  # Of the chosen scene.
        self.preparation = Preparation(lecture)
        self.undo_stack = QUndoStack(self)
        self.undo_stack.setUndoLimit(_UNDO_LIMIT)
        self._saved = None if is_new else lecture

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.first_name

    @property
    def is_modified(self) -> bool:
        return self.lecture is not self._saved

    @property
    def unsaved(self) -> Lecture | None:
        """What closing would lose."""
        return self.lecture if self.is_modified else None

    def pause(self) -> None:
        """As a run does before it is asked about. Training ahead changes nothing that is saved, so it goes on."""

    def save(self, path: Path) -> None:
        write_lecture(self.lecture, path)
        self.path, self._saved = path, self.lecture
        self.status_changed.emit()

    def close(self) -> None:
        self.preparation.close()
        self.undo_stack.clear()
        self.deleteLater()
