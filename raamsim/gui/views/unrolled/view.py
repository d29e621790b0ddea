"""The unrolled view: what it computes, its heading and caption, and how it answers the mouse and the keys."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent, QMouseEvent, QTransform, QWheelEvent

from raamsim.analysis.answers import Answer, answer
from raamsim.analysis.unrolling.answering import unroll
from raamsim.analysis.unrolling.captions import PRESS_TRAIN, learning_caption, noun_for, result_caption, turn_caption
from raamsim.analysis.unrolling.learning import TO_COME, Correction, correction
from raamsim.analysis.unrolling.turns import START, Label, Pattern, Turn, Unrolling
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.captions import shrunk
from raamsim.gui.drawing.marks import verdict
from raamsim.gui.drawing.painter import LEFT, RIGHT, SMALL, FigurePainter, band, cut
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.gui.views.scores import headline_score
from raamsim.gui.views.stepping import ANIMATION_MILLISECONDS, Rehearsal, Stepper, rehearse, why_nothing_to_learn
from raamsim.gui.views.unrolled import targets
from raamsim.gui.views.unrolled.layouts import lay_out, without_runaway
from raamsim.gui.views.unrolled.picture import Artist, Scene, camera_for, draw_locator, fits
from raamsim.models.registry import narrator_of
from raamsim.runs.runfile import built_in
from raamsim.scenario import catalogue
from raamsim.scenario.schema import Scenario

_CAPTION_SIZE, _VERDICT_SIZE = 1.25, 1.7
_LEARNING_HINT = "The error is any gap between output and target. Red arrows carry it back through the lit discs."
_DRIFT_LINES = 4.6
_STEPS_SEARCHED = 4
_NOTCH = 120  # Of the wheel's angle.


_TITLE_SIZE, _SCORE_SIZE = 1.35, 1.1
_TITLE_LINE, _LINE = 1.5, 1.15


class Heading(NamedTuple):
    """While stepping, `progress` takes the place of the score."""

    title: str
    hint: str
    score: str
    progress: str

    def height(self, painter: FigurePainter, rect: QRectF) -> float:
        lines = _TITLE_LINE + 0.2
        if not self._is_score_beside(painter, rect):
            lines += _LINE
        if self._hint_size(painter, rect):
            lines += _LINE
        return lines * painter.em

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, line = painter.em, band(rect, 0, painter.em * _TITLE_LINE)
        is_beside = self._is_score_beside(painter, rect)
        room = cut(line, right=self._score_width(painter) if is_beside else 0)
        size = min(max(room.width() * 0.97 / painter.width(self.title, 1, True), SMALL), _TITLE_SIZE)
        size = round(size, 2)
        while size > SMALL and painter.width(self.title, size, True) > room.width():
            size = round(size - 0.02, 2)  # Letters grow in whole pixels, so the estimate may be too wide.
        painter.quote(room, self.title, size=size, bold=True)
        if not is_beside:
            line = band(rect, line.height(), em * _LINE)
        if self.progress:
            painter.text(line, self.progress, RIGHT if is_beside else LEFT, painter.theme.muted)
        else:
            painter.text(line, self.score, RIGHT if is_beside else LEFT, painter.theme.accent, _SCORE_SIZE, True)
        if size := self._hint_size(painter, rect):
            hint = QRectF(rect.left(), line.bottom(), rect.width(), em * _LINE)
            painter.quote(hint, self.hint, colour=painter.theme.muted, size=size)

    def _score_width(self, painter: FigurePainter) -> float:
        return max(painter.width(self.score, _SCORE_SIZE, True), painter.width("step 00 of 00")) + painter.em

    def _is_score_beside(self, painter: FigurePainter, rect: QRectF) -> bool:
        return painter.width(self.title, 1.03, True) + self._score_width(painter) < rect.width()

    def _hint_size(self, painter: FigurePainter, rect: QRectF) -> float:
        """0 if there is no hint, or it must give way."""
        fitting = [size for size in (1, SMALL) if painter.width(self.hint, size) < rect.width()]
        return fitting[0] if self.hint and fitting else 0


class UnrolledView(DrawnView):
    key, title = "unrolled", "Unrolled"
    needs = 36, 20
    tip = "The same small network, used again and again. The arrow keys step, and a click on E or D opens that cycle."
    unrolling: Unrolling
    answer: Answer

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.stepper = Stepper(self)
        self.caption = ""
        self.scene: Scene | None = None
        self.correction: Correction | None = None
        self.camera = QTransform()
        self._rehearsal: Rehearsal | None = None
        self._drift: targets.Drift | None = None
        self._score, self._opening = "", 0
        self._computed_for: object = None
        self._subject: object = None  # While this stays the same, a change of step is animated.
        self._step: int | None = None
        self._position = 0.0
        self._room, self._laid_out_in = QRectF(), QRectF()
        self._pan = QPointF()
        self._mouse: QPointF | None = None
        self.animation = QVariantAnimation(self, duration=ANIMATION_MILLISECONDS)
        self.animation.valueChanged.connect(self._move_on)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.arrange(self.canvas, self.stepper)

    def rebuild(self) -> None:
        self._computed_for = self._subject = None

    def refresh(self) -> None:
        document = self.document
        focus = document.trainer.focus if document.is_training else None
        query = focus.query if focus else document.current
        is_learning = document.is_showing_learning and not focus
        if (document.network, query, is_learning) != self._computed_for:
            self._computed_for = document.network, query, is_learning
            self.answer = answer(document.network, query)
            self._whole = unroll(document.network, self.answer)
            self._rehearsal = rehearse(document) if is_learning else None
            self._opening = self._first_telling_step(self._rehearsal) if self._rehearsal else 0
        if self._rehearsal:
            self.stepper.follow(len(self._rehearsal.steps), self._opening, self._rehearsal)
            step: int | None = self.stepper.at
            self._show_learning(self._rehearsal)
        else:
            self.stepper.follow(len(self._whole.turns), len(self._whole.turns), None)
            step = None if self.stepper.at == self.stepper.last else self.stepper.at
            step = focus.cycle if focus else step
            self._show_answering(step, is_learning)
        self._score = headline_score(document, noun_for(document.network, query.route.source))
        self.scene = None
        self._go_to(step, (query, is_learning))

    def complete(self) -> None:
        super().complete()
        self.animation.setCurrentTime(self.animation.duration())

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, document = painter.em, self.document
        heading, footing = self._heading(), band(rect, -em * 2.6, em * 2.6)
        view = cut(rect, top=heading.height(painter, rect), bottom=footing.height())
        if painter.is_slide:
            footing = band(rect, -em * 1.4, 0 if self.correction else em * 1.4)
            view = cut(rect, bottom=footing.height() + em * 0.1)
        drift = band(view, -em * _DRIFT_LINES, em * _DRIFT_LINES)
        if self._drift:
            view = cut(view, bottom=drift.height() + em * 0.2)
        if not self.scene or self._laid_out_in != view:
            self.scene = lay_out(painter, view, document, self.unrolling, self.answer, bool(self.correction))
            self._laid_out_in = view
        scene = self.scene
        # While it trains, the frame only grows, so that the picture doesn't jump with each new output.
        self._room = scene.bounds | self._room if self.document.is_training else scene.bounds
        item = band(view, 0, em * 2.1)
        is_cropped = not (self.is_exporting or fits(self._room, view, em))
        if is_cropped:
            view = cut(view, top=item.height())
        with shrunk(painter, view, lambda room: is_cropped or fits(self._room, room, em)) as room:
            self._draw_scene(painter, room, scene)
        for outside in (
            QRectF(0, 0, self.canvas.width(), view.top()),
            QRectF(0, view.bottom(), self.canvas.width(), self.canvas.height()),
        ):
            painter.box(outside, painter.theme.canvas)
        if is_cropped:
            text = self.document.network.language(self.unrolling.source).show(self.answer.query.structure)
            locator = cut(item, left=item.width() * 0.8, bottom=em * 0.2)
            painter.quote(cut(item, right=locator.width() + em), text, LEFT, scene.setting.source_colour)
            draw_locator(painter, locator, scene, self.camera.inverted()[0].mapRect(view))
        if self._drift:
            targets.draw_drift(painter, drift, self._drift)
        if painter.is_slide:
            self._draw_for_slide(painter, footing)
        else:
            heading.draw(painter, rect)
            self._draw_caption(painter, footing)
        if not self.is_exporting:
            self._draw_hovered(painter, rect, scene)

    def data(self) -> Table:
        yield ["turn", "network", "words", "unit", "activation"]
        narrator = narrator_of(self.document.network)
        for number, turn in enumerate(self.unrolling.turns, 1):
            words = " ".join(part.text for part in turn.parts if isinstance(part, Label))
            for unit, value in enumerate(turn.whole.values.tolist(), 1):
                yield [number, narrator.layer_title(turn.layer), words, unit, value]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.view_requested.emit("step")
        elif not self.stepper.take_key(event):
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mouse = self.canvas.mapFrom(self, event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, self._mouse = self._mouse, self.canvas.mapFrom(self, event.position())
        if before and event.buttons() & Qt.MouseButton.LeftButton:
            self._pan += (before - self._mouse) / self.camera.m11()
        self.canvas.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        angle = event.angleDelta()
        is_tall = self._room.height() * self.camera.m11() > self.canvas.height()
        self._pan -= (QPointF(angle) if is_tall else QPointF(angle.x() + angle.y(), 0)) * 2 / _NOTCH
        self.canvas.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._mouse = None
        self.canvas.update()

    def _show_answering(self, step: int | None, has_nothing_to_learn: bool) -> None:
        whole, network = self._whole, self.document.network
        self.unrolling, self.correction, self._drift = without_runaway(whole, self.answer, step), None, None
        if has_nothing_to_learn:
            self.caption = why_nothing_to_learn()
        elif step is None:
            self.caption = result_caption(self.answer, self.document.snapshot.is_trained or self.document.is_training)
        else:
            self.caption = turn_caption(narrator_of(network), whole, whole.turns[step])

    def _correction(self, rehearsal: Rehearsal, at: int) -> Correction:
        tape, _ = rehearsal.item
        return correction(self.document.network, rehearsal.row, tape, rehearsal.steps[at])

    def _first_telling_step(self, rehearsal: Rehearsal) -> int:
        """The first steps of all have nothing but an empty pattern, or the start mark's, for a target."""
        for at in range(len(rehearsal.steps))[:_STEPS_SEARCHED]:
            target = self._correction(rehearsal, at).moving_target
            if target and target.name != START:
                return at
        return 0

    def _show_learning(self, rehearsal: Rehearsal) -> None:
        network = self.document.network
        self.correction = self._correction(rehearsal, self.stepper.at)
        self.unrolling = self.correction.unrolling
        self.caption = learning_caption(narrator_of(network), self.correction)
        self._drift = None
        target = self.correction.moving_target or self.unrolling.start
        is_encoder_learning = any(turn in self.correction.reached for turn in self.unrolling.encoding)
        if target.cycle and is_encoder_learning and network.reproduced_with(target.cycle.column):
            structure = network.dataset.structures[target.cycle.column][rehearsal.row]
            self._drift = targets.drift_of(self.document, target, structure)

    def _go_to(self, step: int | None, subject: object) -> None:
        """A move of one step, either way, is animated."""
        count = len(self._whole.turns)
        goal = 1 if self.correction else count if step is None else step + 1
        if (step, subject) == (self._step, self._subject):
            if self.animation.state() != QVariantAnimation.State.Running:
                self._position = goal
            return
        start = self._position if abs(self._position - goal) <= 2 else goal
        if self.correction or (step == 0 and self._step is None):
            start = 0
        is_animated = subject == self._subject and self.isVisible() and not self.stepper.scrubber.isSliderDown()
        self._step, self._subject, self._pan, self._room = step, subject, QPointF(), QRectF()
        self.animation.stop()
        if is_animated and start != goal:
            self.animation.setStartValue(float(start))
            self.animation.setEndValue(float(goal))
            self.animation.start()
        self._position = start if is_animated else goal

    def _move_on(self, position: float) -> None:
        self._position = position
        self.canvas.update()

    def _draw_scene(self, painter: FigurePainter, view: QRectF, scene: Scene) -> None:
        focus = self._focus(scene)
        camera = camera_for(self._room, view, painter.em, focus + self._pan)
        if not self.is_exporting:
            self.camera = camera
            if not self._pan.isNull():
                # Dragging past an end must not have to be dragged back.
                self._pan = camera.inverted()[0].map(view.center()) - focus
        if not self.correction:
            lit = [turn for turn in self.unrolling.turns if turn.step == self._step]
            Artist(painter, scene, camera, view, self._position).draw(lit, self._open, [])
            return
        artist, flows = Artist(painter, scene, camera, view, TO_COME), targets.error_flows(scene, self.correction)
        artist.draw(list(self.correction.reached), self._open, flows)
        targets.draw_error(artist, self.correction, flows, self._position)

    def _focus(self, scene: Scene) -> QPointF:
        """Where to look, if not all of the scene can be shown."""
        if self.correction:
            return next(disc.centre for disc in scene.discs if self.correction.judged[0] in disc.turns)
        if self._step is None:
            return scene.placed[self.unrolling.start].rect.center()
        done, share = divmod(max(self._position - 1, 0), 1)
        return scene.centre_at(int(done)) * (1 - share) + scene.centre_at(int(done) + 1) * share

    def _heading(self) -> Heading:
        scenario = self.document.scenario
        count = len(self._rehearsal.steps if self._rehearsal else self._whole.turns)
        progress = "" if self._step is None else f"step {self._step + 1} of {count}"
        if self._rehearsal:
            return Heading("How it learns", _LEARNING_HINT, "", progress)
        title = scenario.title or self.document.name
        if self.document.network.cached("is as written", lambda: _is_as_written(scenario)):
            return Heading(scenario.question or title, scenario.hint, self._score, progress)
        return Heading(title, "", self._score, progress)

    def _draw_verdict(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """If this is the picture of the result. Returns the room that is left."""
        is_result = self._position == len(self._whole.turns) and self._step is None
        is_result = is_result and not self.document.is_showing_learning
        if not (is_result and self.document.snapshot.is_trained and self.answer.is_right is not None):
            return rect
        sign, colour = verdict(painter.theme, self.answer.is_right)
        text, size = (
            f"{sign} {'right' if self.answer.is_right else 'wrong'}",
            min(rect.height() / painter.em, _VERDICT_SIZE),
        )
        painter.text(rect, text, LEFT, colour, size, bold=True)
        return cut(rect, left=painter.width(text, size, True) + painter.em)

    def _draw_for_slide(self, painter: FigurePainter, line: QRectF) -> None:
        """The slide has the title and the caption. That leaves the verdict and the score."""
        painter.messages.append(self.caption.removesuffix(f" {PRESS_TRAIN}"))
        if self._step is None and not self.correction:
            room = self._draw_verdict(painter, line)
            if room != line:
                painter.text(room, _short_status(self.answer), LEFT)
            painter.text(room, self._score, RIGHT, painter.theme.accent, 1.15, bold=True)

    def _draw_caption(self, painter: FigurePainter, rect: QRectF) -> None:
        rect = self._draw_verdict(painter, rect)
        size = _CAPTION_SIZE if painter.width(self.caption, _CAPTION_SIZE) < rect.width() * 1.8 else 0.8
        painter.paragraph(rect, self.caption, LEFT, size=size)

    def _draw_hovered(self, painter: FigurePainter, rect: QRectF, scene: Scene) -> None:
        for placed in scene.placed.values():
            part, on_screen = placed.part, self.camera.mapRect(placed.rect)
            is_there = placed.step < (TO_COME if self.correction else self._position)
            if (
                self._mouse
                and on_screen.contains(self._mouse)
                and is_there
                and isinstance(part, Pattern)
                and part.target
            ):
                targets.draw_comparison(painter, rect, on_screen, part, placed.colour)

    def _open(self, turn: Turn) -> None:
        self.document.show_step(self.stepper.at if self.correction else turn.step)
        self.view_requested.emit("step")


def _short_status(answer: Answer) -> str:
    if answer.is_reproduced:
        return "never taught this answer"
    return "never seen" if answer.status in ("held out", "new") else answer.status


def _is_as_written(scenario: Scenario) -> bool:
    """Whether its question and hint still hold, as they may speak of its data, its size or what is held out."""
    written = built_in(scenario.name) if scenario.name in catalogue.names() else None
    if scenario.corpus_edited or not written or written.question != scenario.question:
        return not scenario.corpus_edited
    settings = scenario.settings.replace(seed=written.settings.seed, split_seed=written.settings.split_seed)
    return (scenario.network, scenario.held_out, settings) == (written.network, written.held_out, written.settings)
