"""Playing a lecture: which scene and step it has reached, and what Next and Back do from there."""

from PySide6.QtCore import QObject, QTimer, Signal

from raamsim.data.asking import Refusal
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.lectures.slide import NO_SUCH_VIEW, ScenePlace, Slide, document_for, places_in
from raamsim.gui.panels.console import Conversation
from raamsim.gui.views.compare.view import ANSWERS
from raamsim.gui.views.stepping import SteppingView
from raamsim.lectures.lecture import END, Scene, SceneView
from raamsim.lectures.preparation import Preparation, Prepared

_WATCH = next(pace for pace in PACES if pace.follows_scores)
_POLL_MILLISECONDS = 100
LAST_PLACE = -1


class Player(QObject):
    """Moves a slide through a lecture. It makes each scene anew, so going back shows exactly what was there before."""

    changed = Signal()

    def __init__(self, preparation: Preparation, slide: Slide) -> None:
        super().__init__(slide)
        self.preparation, self.slide = preparation, slide
        self.lecture = preparation.lecture
        self.number = self.place = 0
        self.places = [ScenePlace(None)]
        self.document: Document | None = None
        self.is_off_script = False
        self._has_stepped_off_script = False
        self._is_moving = False  # So that its own changes aren't taken for the lecturer's.
        self._wanted_place = 0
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

    def go_to(self, number: int, place: int = 0) -> None:
        self.number = min(max(number, 0), len(self.lecture.scenes) - 1)
        self.preparation.work_from(self.number, self.lecture)
        self._show(place)

    def next(self) -> None:
        if self.slide.comparison and self.slide.comparison.comparing.sweep:  # A click may have trained it.
            self.place = len(self.places) - 1
        if self.is_off_script:
            self._step_off_script(1)
        elif self.document and self.document.is_training and self.document.trainer.pace == _WATCH:
            # Skip to the end of the training if that is ready. Otherwise train at full speed.
            if self.preparation.ready(self.lecture.end_of(self.scene)):
                self._show(self.place)
            else:
                self.document.trainer.set_pace(PACES[-1])
        elif self.place + 1 < len(self.places):
            self._move_to(self.place + 1)
        elif self.number + 1 < len(self.lecture.scenes):
            self.go_to(self.number + 1)
        elif self.number == 0 and self.scene.walks and self.scene.train_to is None:
            self._move_to(0)  # A view by itself goes round its steps, as it does in the window.

    def back(self) -> None:
        if self.is_off_script:
            self._step_off_script(-1)
        elif self.places[self.place].is_trained:
            self._show(self.place - 1)
        elif self.place > 0:
            self._move_to(self.place - 1)
        elif self.number > 0:
            self.go_to(self.number - 1, LAST_PLACE)

    def close(self) -> None:
        """Let go of the scene's views and its run."""
        self._timer.stop()
        document, self.document = self.document, None
        self.slide.show_views([], None)
        if document:
            document.blockSignals(True)
            document.undo_stack.blockSignals(True)
            document.close()

    # Leaving the script. None of this changes the lecture.

    def ask(self, text: str) -> tuple[str, str]:
        """Show the network's answer to a text. Return any refusal, and the nearest text that it could answer."""
        if self.document is None:
            return "This scene has no network to ask.", ""
        exchange = Conversation.of(self.document).ask(text)
        if isinstance(exchange.reply, Refusal):
            return str(exchange.reply), exchange.reply.offer
        self.document.show_step(None, is_learning=False)
        self._has_stepped_off_script = False
        if comparison := self.slide.comparison:
            comparison.choose([ANSWERS.key])
        return "", ""

    def toggle_training(self) -> None:
        if self.slide.comparison:
            self.place = len(self.places) - 1
            self.slide.comparison.toggle_training()
        elif document := self.document:
            self._leave_script()
            if document.is_training:
                document.pause()
            else:
                document.trainer.set_pace(PACES[-1] if document.snapshot.is_finished else _WATCH)
                document.train()

    def show_view(self, key: str) -> None:
        """Leave the script to show another view, with its own controls, such as those that lesion a unit."""
        self._leave_script()
        self.slide.show_views([SceneView(view=key)], self.document, has_controls=True)
        self._update_status()

    def return_to_script(self) -> None:
        self._show(self.place)

    def _step_off_script(self, by: int) -> None:
        """Take a step through the item that the audience asked for. Past either end, return to the script."""
        stepper = next((view.stepper for view in self.slide.views if isinstance(view, SteppingView)), None)
        is_at_end = stepper and stepper.at == stepper.last and self._has_stepped_off_script
        if stepper is None or (by > 0 and is_at_end) or (by < 0 and stepper.at == 0):
            self.return_to_script()
        else:
            self._has_stepped_off_script = True
            stepper.move_step(by)

    def _leave_script(self) -> None:
        if not (self._is_moving or self.is_off_script):
            self.is_off_script = True
            self._update_status()

    def _show(self, place: int) -> None:
        """Show the current scene from its saved state, or a waiting page until its run is trained."""
        scene = self.scene
        self.close()
        self.is_off_script = self._has_stepped_off_script = False
        self._wanted_place = place
        self.places, self.place = [ScenePlace(None)], 0
        start = None if engine_loading().is_running else self.preparation.ready(self.lecture.start_of(scene))
        self._problem = start.problem if start else ""
        if start:
            self._open(start, place)
        elif not scene.run:
            self._go_among(places_in(scene, None), place)
        is_trained = self.places[self.place].is_trained
        self.slide.pdf = self.lecture.pdf
        self.slide.show_scene(scene, self.document, has_results=is_trained)
        if is_trained and (comparison := self.slide.comparison) and not comparison.is_complete:
            comparison.train()
        self._timer.start()
        self._update_status()

    def _go_among(self, places: list[ScenePlace], place: int) -> None:
        self.places = places
        self.place = len(places) - 1 if place == LAST_PLACE else min(place, len(places) - 1)

    def _open(self, start: Prepared, place: int) -> None:
        scene = self.scene
        document = document_for(scene, start)
        self._go_among(places_in(scene, document), place)
        end = self.preparation.ready(self.lecture.end_of(scene))
        if self.places[self.place].is_trained and end:
            document.close()
            document, self._problem = document_for(scene, end), end.problem
        document.show_step(self.places[self.place].step)
        document.selection_changed.connect(self._leave_script)
        document.undo_stack.indexChanged.connect(self._leave_script)
        document.weights_changed.connect(self._update_status)
        document.status_changed.connect(self._update_status)
        document.stopped_because.connect(self._report)
        self.document = document
        if self.places[self.place].is_trained and not end:
            self._train(is_watched=False)

    def _move_to(self, place: int) -> None:
        self.place = place
        if self.places[place].is_trained:
            self._train(is_watched=True)
        elif self.document:
            self._is_moving = True
            self.document.show_step(self.places[place].step)
            self._is_moving = False
        self._update_status()

    def _train(self, is_watched: bool) -> None:
        document, last = self.document, self.scene.train_to
        assert document
        if is_watched and self.slide.comparison:
            self.slide.comparison.train()
        if last is None:
            return
        document.trainer.set_pace(_WATCH if is_watched else PACES[-1])
        epochs = document.snapshot.epochs_left if last == END else last - document.snapshot.position.epoch
        if epochs > 0:
            document.train(None if last == END else epochs)

    def _poll(self) -> None:
        scene, is_loaded = self.scene, not engine_loading().is_running
        if self.document is None and is_loaded and self.preparation.ready(self.lecture.start_of(scene)):
            self._show(self._wanted_place)
            return
        if is_loaded and self.preparation.is_ready(scene):
            self._timer.stop()
        self._update_status()

    def _report(self, problem: str) -> None:
        self._problem = problem
        self._update_status()

    def _update_status(self) -> None:
        slide, document, scene = self.slide, self.document, self.scene
        count = len(self.lecture.scenes)
        status = [f"{self.number + 1} / {count}" if count > 1 else "Esc stops"]
        if self.is_off_script:
            status = ["Esc goes back"]
        if document and (scene.train_to is not None or document.is_training):
            status.insert(0, f"epoch {document.snapshot.position.epoch:,}")
        is_last_place = self.place == len(self.places) - 1
        slide.is_at_end = is_last_place and not (document and document.is_training)
        if is_last_place and self.number == count - 1 > 0 and not self.is_off_script:
            status.insert(0, "the end")
        if self._problem:
            status.insert(0, "training diverged")
        slide.status = "  ·  ".join(status)
        slide.prefers_message = self.is_off_script or (scene.walks and self.places[self.place].step is not None)
        slide.lines_shown = None if scene.run else self.places[self.place].step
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
