"""One open lecture, with its chosen scene, its undo history, its file and the training for its scenes."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal

from raamsim.data.spec import explain
from raamsim.gui.documents.base import BaseDocument, UndoStep
from raamsim.gui.lectures.pages import RENDERER
from raamsim.lectures.lecture import Lecture, Scene, write_lecture
from raamsim.lectures.pdf import Pdf
from raamsim.lectures.preparation import Preparation
from raamsim.lectures.revising import with_pdf

NEW_NAME = "lecture"
PLACEHOLDER = Scene(title="A new lecture")
_UNDO_LIMIT = 200
_TYPING_PAUSE_MILLISECONDS = 2000


class LectureDocument(BaseDocument):
    """Holds an open lecture."""

    noun = "lecture"
    file_kinds = {".lecture": "Lecture, with its runs"}  # noqa: RUF012

    changed = Signal()  # The scenes, or which of them is chosen.
    paused = Signal()  # It is about to be closed, or asked about.
    closing = Signal()

    def __init__(self, lecture: Lecture, path: Path | None = None, is_new: bool = False, name: str = NEW_NAME) -> None:
        super().__init__(path, name, _UNDO_LIMIT)
        self.lecture = lecture
        self.number = 0  # Of the chosen scene.
        self.preparation = Preparation(lecture)
        self._saved = None if is_new else lecture
        self._typing_in = ""  # The field whose next letter joins the last step of the undo history.
        self._typing_pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MILLISECONDS)

    @property
    def scene(self) -> Scene | None:
        """The chosen scene, or None if the lecture is empty."""
        return self.lecture.scenes[self.number] if self.lecture.scenes else None

    @property
    def unsaved(self) -> Lecture | None:
        """The lecture, if closing it would lose any work."""
        return None if self._saved and _is_same(self.lecture, self._saved) else self.lecture

    def choose(self, number: int) -> None:
        if number != self.number and 0 <= number < len(self.lecture.scenes):
            self.number = number
            self._typing_pause.stop()
            self.changed.emit()

    def prepare(self) -> None:
        """Train in the background, for the chosen scene first."""
        self.preparation.work_from(self.number, self.lecture)

    # Changes that can be undone. A `lecture` argument is this lecture with one more run in it.

    def insert(self, title: str, scene: Scene, lecture: Lecture | None = None) -> None:
        """Add a scene after the chosen one, and choose it."""
        scenes = list(self.lecture.scenes)
        at = min(self.number + 1, len(scenes))
        scenes.insert(at, scene)
        self._edit(title, (lecture or self.lecture).with_scenes(scenes), at)

    def change(self, title: str, **fields: object) -> None:
        """Change some fields of the chosen scene."""
        if self.scene:
            self._edit(title, self.lecture.with_scenes(self._scenes_with(self.scene.replace(**fields))), self.number)

    def update(self, scene: Scene, lecture: Lecture) -> None:
        """Replace the chosen scene by one that shows a newer run. Figures that quoted the old run follow it."""
        with explain():
            scenes = _with_quotes_moved(lecture, self._scenes_with(scene), scene, self.lecture.scenes[self.number].run)
        self._edit("Update scene", lecture.with_scenes(scenes), self.number)

    def bring_in(self, pdf: Pdf) -> str:
        """Show this PDF's pages in place of the old ones, and return a sentence about what has changed."""
        if self.lecture.pdf and self.lecture.pdf.content == pdf.content:
            return "The lecture has this PDF already."
        is_untouched = self.lecture.scenes == (PLACEHOLDER,)
        lecture, report = with_pdf(Lecture() if is_untouched else self.lecture, pdf)
        self._edit("Bring in slides", lecture, max(min(self.number, len(lecture.scenes) - 1), 0))
        return report

    def duplicate(self) -> None:
        if self.scene:
            self.insert("Duplicate scene", self.scene)

    def delete(self) -> None:
        scenes = [scene for at, scene in enumerate(self.lecture.scenes) if at != self.number]
        self._edit("Delete scene", self.lecture.with_scenes(scenes), max(min(self.number, len(scenes) - 1), 0))

    def move(self, to: int) -> None:
        scenes = list(self.lecture.scenes)
        if 0 <= to < len(scenes):
            scenes.insert(to, scenes.pop(self.number))
            self._edit("Move scene", self.lecture.with_scenes(scenes), to)

    def write(self, field: str, text: str) -> None:
        """Change one text of the chosen scene. Letters that are typed without a pause are undone together."""
        assert self.scene
        with explain():
            scene = self.scene.replace(**{field: text})
        is_typing_on = self._typing_pause.isActive() and field == self._typing_in
        joins_last = is_typing_on and abs(len(text) - len(getattr(self.scene, field))) == 1
        # No run is dropped, as a figure's name for it may be half typed.
        lecture = Lecture(tuple(self._scenes_with(scene)), self.lecture.runs, self.lecture.pdf)
        if not _is_same(lecture, self.lecture):
            self._edit(f"Change {field}", lecture, self.number, joins_last)
            self._typing_in = field
            self._typing_pause.start()

    # Files.

    def pause(self) -> None:
        """Stop any presentation. Training ahead goes on, because it changes nothing that is saved."""
        self.paused.emit()

    def save(self, path: Path) -> None:
        write_lecture(self.lecture, path)
        self.path, self._saved = path, self.lecture
        self._typing_pause.stop()
        self.status_changed.emit()

    def close(self) -> None:
        self.closing.emit()
        self.pause()
        self.preparation.close()
        RENDERER.clear()
        super().close()

    def _scenes_with(self, scene: Scene) -> list[Scene]:
        return [scene if at == self.number else other for at, other in enumerate(self.lecture.scenes)]

    def _edit(self, title: str, lecture: Lecture, number: int, joins_last: bool = False) -> None:
        """Make a change. Undoing it also chooses the scene that it changed, so that the change is seen."""
        if _is_same(lecture, self.lecture):
            return
        undo = partial(self._show, self.lecture, self.number)
        self.undo_stack.push(UndoStep(title, partial(self._show, lecture, number), undo, joins_last))

    def _show(self, lecture: Lecture, number: int) -> None:
        self.lecture, self.number = lecture, number
        self._typing_pause.stop()
        self.changed.emit()
        self.status_changed.emit()


def _with_quotes_moved(lecture: Lecture, scenes: list[Scene], updated: Scene, old: str) -> list[Scene]:
    """Make figures quote the updated run, if it is the same experiment. Other scenes wait until none shows the old."""
    experiment = lecture.runs[old].scenario.name if old in lecture.runs else old
    if lecture.runs[updated.run].scenario.name != experiment:
        return scenes
    is_still_shown = any(scene.run == old for scene in scenes)
    return [scene.quoting(updated.run, old) if scene is updated or not is_still_shown else scene for scene in scenes]


def _is_same(one: Lecture, other: Lecture) -> bool:
    return (one.scenes, one.pdf) == (other.scenes, other.pdf) and all(
        one.runs.get(run) is other.runs.get(run) for scene in one.scenes for run in scene.needed_runs
    )
