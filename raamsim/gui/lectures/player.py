"""Where a lecture has got to, and what Next and Back do from there."""

from PySide6.QtCore import QObject, QTimer, Signal

from raamsim.gui.documents.conversation import Conversation
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.lectures.slide import NO_SUCH_VIEW, Beat, Slide, beats_of, document_for
from raamsim.gui.views.stepping import SteppingView
from raamsim.lectures.lecture import END, Scene, Shown
from raamsim.lectures.preparation import Preparation, Prepared

_WATCH = next(pace for pace in PACES if pace.follows_scores)
_POLL_MILLISECONDS = 100
_LAST = -1


class Player(QObject):
    """Each scene is shown afresh, so Back, and the return from an aside, restore just what was there."""

    changed = Signal()

    def __init__(self, preparation: Preparation, slide: Slide) -> None:
        super().__init__(slide)
        self.preparation, self.slide = preparation, slide
        self.lecture = preparation.lecture
        self.number = self.beat = 0
        self.beats = [Beat(None)]
        self.document: Document | None = None
        self.is_off_script = False
        self._has_stepped_aside = False
        self._is_driving = False  # So that its own changes aren't taken for the lecturer's.
        self._wanted_beat = 0
        self._problem = ""
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        slide.fill = self.filled_in

    @property
    def scene(self) -> Scene:
        return self.lecture.scenes[self.number]

    def filled_in(self, text: str) -> str:
        document = self.document
        if document is None:
            return self.preparation.filled_in(text, self.slide.scene)
        return self.preparation.filled_in(text, self.slide.scene, document.snapshot, document.is_training)

    def go_to(self, number: int, beat: int = 0) -> None:
        self.number = min(max(number, 0), len(self.lecture.scenes) - 1)
        self.preparation.work_from(self.number, self.lecture)
        self._show(beat)

    def next(self) -> None:
        if self.is_off_script:
            self._step_aside(1)
        elif self.document and self.document.is_training and self.document.trainer.pace == _WATCH:
            self._finish_training()
        elif self.beat + 1 < len(self.beats):
            self._move_to(self.beat + 1)
        elif self.number + 1 < len(self.lecture.scenes):
            self.go_to(self.number + 1)

    def back(self) -> None:
        if self.is_off_script:
            self._step_aside(-1)
        elif self.beats[self.beat].is_trained:
            self._show(self.beat - 1)
        elif self.beat > 0:
            self._move_to(self.beat - 1)
        elif self.number > 0:
            self.go_to(self.number - 1, _LAST)

    def close(self) -> None:
        self._timer.stop()
        self._put_away()

    # Asides. None of them changes the lecture.

    def ask(self, text: str) -> tuple[str, str]:
        """Returns any refusal, and the nearest text that it offers."""
        if self.document is None:
            return "This scene has no network to ask.", ""
        exchange = Conversation.of(self.document).ask(text)
        if isinstance(exchange.reply, str):
            return exchange.reply, exchange.offer
        self.document.show_step(None, is_learning=False)
        self._has_stepped_aside = False
        return "", ""

    def toggle_training(self) -> None:
        if document := self.document:
            self._leave_script()
            if document.is_training:
                document.pause()
            else:
                document.trainer.set_pace(PACES[-1] if document.snapshot.is_finished else _WATCH)
                document.train()

    def show_view(self, key: str) -> None:
        """With its own controls, such as those that lesion a unit."""
        self._leave_script()
        self.slide.show_controls(True)
        self.slide.show_views([Shown(view=key)], self.document)
        self._announce()

    def return_to_script(self) -> None:
        self._show(self.beat)

    def _step_aside(self, by: int) -> None:
        """Through the steps of the room's item, once. Past either end, or with no steps, is the script again."""
        steppers = [view.stepper for view in self.slide.views if isinstance(view, SteppingView)]
        if not steppers:
            self.return_to_script()
            return
        stepper = steppers[0]
        is_at_end = stepper.at == stepper.last and self._has_stepped_aside
        if (by > 0 and is_at_end) or (by < 0 and stepper.at == 0):
            self.return_to_script()
        else:
            self._has_stepped_aside = True
            stepper.move_step(by)

    def _leave_script(self) -> None:
        if not (self._is_driving or self.is_off_script):
            self.is_off_script = True
            self._announce()

    def _show(self, beat: int) -> None:
        """Afresh. A scene that is still being trained for waits, and comes by itself."""
        scene = self.scene
        self._put_away()
        self.is_off_script = self._has_stepped_aside = False
        self._wanted_beat = beat
        self.beats, self.beat = [Beat(None)], 0
        start = None if engine_loading().is_running else self.preparation.ready(self.lecture.start_of(scene))
        self._problem = start.problem if start else ""
        if start:
            self._open(start, beat)
        self.slide.show_scene(scene, self.document, self.lecture.runs)
        self._timer.start()
        self._announce()

    def _open(self, start: Prepared, beat: int) -> None:
        scene = self.scene
        document = document_for(scene, start)
        self.beats = beats_of(scene, document)
        self.beat = len(self.beats) - 1 if beat == _LAST else min(beat, len(self.beats) - 1)
        end = self.preparation.ready(self.lecture.end_of(scene))
        if self.beats[self.beat].is_trained and end:
            document.close()
            document, self._problem = document_for(scene, end), end.problem
        document.show_step(self.beats[self.beat].step)
        document.selection_changed.connect(self._leave_script)
        document.undo_stack.indexChanged.connect(self._leave_script)
        document.weights_changed.connect(self._announce)
        document.stopped_because.connect(self._report)
        self.document = document
        if self.beats[self.beat].is_trained and not end:
            self._train(is_watched=False)

    def _move_to(self, beat: int) -> None:
        assert self.document
        self.beat = beat
        if self.beats[beat].is_trained:
            self._train(is_watched=True)
        else:
            self._is_driving = True
            self.document.show_step(self.beats[beat].step)
            self._is_driving = False
        self._announce()

    def _train(self, is_watched: bool) -> None:
        document, last = self.document, self.scene.train_to
        assert document and last is not None
        document.trainer.set_pace(_WATCH if is_watched else PACES[-1])
        epochs = document.snapshot.epochs_left if last == END else last - document.snapshot.position.epoch
        if epochs > 0:
            document.train(None if last == END else epochs)

    def _finish_training(self) -> None:
        """At once, if it has been trained ahead. Otherwise flat out, and another Next doesn't wait for it."""
        assert self.document
        if self.preparation.ready(self.lecture.end_of(self.scene)):
            self._show(self.beat)
        else:
            self.document.trainer.set_pace(PACES[-1])

    def _put_away(self) -> None:
        document, self.document = self.document, None
        self.slide.show_views([], None)
        if document:
            document.blockSignals(True)
            document.undo_stack.blockSignals(True)
            document.close()

    def _poll(self) -> None:
        scene, is_loaded = self.scene, not engine_loading().is_running
        if self.document is None and is_loaded and self.preparation.ready(self.lecture.start_of(scene)):
            self._show(self._wanted_beat)
            return
        if is_loaded and self.preparation.is_ready(scene):
            self._timer.stop()
        self._announce()

    def _report(self, problem: str) -> None:
        self._problem = problem
        self._announce()

    def _announce(self) -> None:
        slide, document, scene = self.slide, self.document, self.scene
        status = [f"{self.number + 1} / {len(self.lecture.scenes)}"]
        if self.is_off_script:
            status = ["Esc returns to the script"]
        if document and (scene.train_to is not None or document.is_training):
            status.insert(0, f"epoch {document.snapshot.position.epoch:,}")
        is_last_beat = self.beat == len(self.beats) - 1
        if not (self.is_off_script or is_last_beat) and self.beats[self.beat + 1].is_trained:
            status.insert(0, "Next trains it")
        if is_last_beat and self.number == len(self.lecture.scenes) - 1 and not self.is_off_script:
            status.insert(0, "the end")
        if self._problem:
            status.insert(0, "training diverged")
        slide.status = "  ·  ".join(status)
        slide.prefers_message = self.is_off_script or (scene.walks and self.beats[self.beat].step is not None)
        slide.notice = self._waiting_notice()
        slide.update_words()
        self.changed.emit()

    def _waiting_notice(self) -> str:
        if self.document:
            return NO_SUCH_VIEW
        if engine_loading().is_running:
            return "Starting the engine…"
        so_far = self.preparation.so_far(self.lecture.start_of(self.scene))
        return f"Training: epoch {so_far.snapshot.position.epoch:,}" if so_far else "Training…"
