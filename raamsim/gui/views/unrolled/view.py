"""The unrolled view: its frame, its animation, the card that explains a moving target, and the mouse and keys."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent, QMouseEvent, QTransform

from raamsim.analysis.requests import Answer, answer, circumstance
from raamsim.engine.layers import Floats
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Frame, Verdict, judged
from raamsim.gui.drawing.marks import draw_tile, fitted_tile
from raamsim.gui.drawing.painter import CENTRE, LEFT, SMALL, FigurePainter, band, cut
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.scores import headline_score
from raamsim.gui.views.stepping import SteppingView, step_drawings, why_nothing_to_learn
from raamsim.gui.views.unrolled.picture import Picture, PicturePainter, camera_for, fits, fitted
from raamsim.models.common.trace import Correction, Label, Step, Trace
from raamsim.models.common.trace_reader import quoted
from raamsim.models.registry import narrator_of
from raamsim.scenario.jsonfile import question_still_holds

_LEARNING_HINT = "The error is the difference between the output and the target. It flows back along the red lines."
_CARD_LINES = 4.6
_STEPS_SEARCHED = 4
_MOST_EPOCHS_SHOWN = 6
_LONGEST_ITEM, _LONGEST_TARGET = 60, 30
_MOVE_MILLISECONDS = 900


class Drift(NamedTuple):
    """What the encoder made of the same words, at each of some epochs."""

    words: str
    colour: int
    patterns: dict[int, Floats]


class UnrolledView(SteppingView):
    """Draws the network again for each of its steps. While it learns, it draws the way that one error takes."""

    key, title = "unrolled", "All steps"
    zoom_text, zoom_key = "Zoom into a step", "step"
    needs = 36, 25
    tip = "How does one input go through the network? The same small network is used at every step."
    answer: Answer

    def build(self) -> None:
        super().build()
        self.caption = self._score = ""
        self.picture: Picture | None = None
        self.correction: Correction | None = None
        self.camera = QTransform()
        self._drift: Drift | None = None
        self._answered: Trace | None = None
        self._subject: object = None  # While this stays the same, a change of step is animated.
        self._step: int | None = None
        self._move = 0.0, 0.0  # The positions at which the animation starts and ends.
        self._room, self._laid_out_in = QRectF(), QRectF()
        self._pan = QPointF()
        self._mouse = QPointF()  # Where it was last, while it drags the picture.
        self.animation = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_MOVE_MILLISECONDS)
        self.animation.valueChanged.connect(self.canvas.update)

    @property
    def position(self) -> float:
        """The number of steps that are done. At 2.5, the third is half done."""
        start, end = self._move
        return start + (end - start) * self.animation.currentValue() if self._is_moving else end

    @property
    def _is_moving(self) -> bool:
        return self.animation.state() != QVariantAnimation.State.Stopped

    def complete(self) -> None:
        super().complete()
        if self.animation.state() == QVariantAnimation.State.Running:  # A recording pauses it, to draw the move.
            self.animation.stop()

    def rebuild(self) -> None:
        self._subject = None

    def refresh(self) -> None:
        document = self.document
        focus = document.trainer.focus if document.is_training else None
        query = focus.query if focus else document.current
        trace = self.trace = document.trace_of(query) if focus else document.current_trace
        if trace is not self._answered:
            self._answered, self.answer = trace, answer(document.network, query)
        self.stepper.follow(len(trace.steps), _first_telling_step(trace) if trace.is_learning else len(trace.steps))
        at = focus.cycle if focus else self.stepper.at if self.stepper.at < len(trace.steps) else None
        self.correction = None if at is None else trace.steps[at].correction
        self._drift = _drift_of(document, self.correction) if self.correction else None
        if document.is_showing_learning and not (focus or trace.is_learning):
            self.caption = why_nothing_to_learn()
        elif at is None:
            self.caption = _result_caption(self.answer, document.snapshot.is_trained or document.is_training)
            if sentence := document.scenario.reading_of(self.answer.text):
                self.caption = self.caption.replace(quoted(self.answer.text, _LONGEST_ITEM), f"“{sentence}”")
        else:
            self.caption = trace.steps[at].caption
        self._score = headline_score(document)
        self.picture = None
        self._go_to(at, (query, trace.is_learning))

    @property
    def shown(self) -> Trace:
        """The steps that are in the picture."""
        return self.correction.way if self.correction else without_runaway(self.trace, self._step)

    def frame(self) -> Frame:
        document, scenario = self.document, self.document.scenario
        title, note = scenario.title or document.name, ""
        if self.correction:
            title, note = "How it learns", _LEARNING_HINT
        elif document.network.cached("is as written", lambda: question_still_holds(scenario)):
            title, note = scenario.question or title, scenario.hint
        note = note or step_drawings(document.network).note
        status = self._score if self._step is None else f"step {self._step + 1} of {len(self.trace.steps)}"
        # In the window, the score stands in the top bar and the step beside its buttons.
        return Frame(title, note, caption=self.caption, verdict=self._verdict(), status=status * self.is_exporting)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, document, view = painter.em, self.document, rect
        if self._drift:
            _draw_drift(painter, rect, self._drift)
            view = cut(view, bottom=em * (_CARD_LINES + 0.2))
        if not self.picture or self._laid_out_in != view:
            self.picture, self._laid_out_in = picture_of(painter, view, document, self.correction or self.shown), view
        picture = self.picture
        # While it trains, the room only grows, so that the picture doesn't jump with each new output.
        self._room = picture.bounds | self._room if document.is_training else picture.bounds
        item = band(view, 0, em * 2.1)
        is_cropped = not (self.is_exporting or fits(self._room, view, em))
        if is_cropped:
            view = cut(view, top=item.height())
        with fitted(painter, view, self._room, em, is_cropped) as room:
            self._draw_picture(painter, room, picture)
        if is_cropped:
            text = document.network.language(self.trace.source).show(self.answer.query.structure)
            painter.quote(band(item, 0, em), text, LEFT, picture.source_colour)
            painter.note(band(item, em, em), "The picture follows the step. Drag it to see the rest.")

    def data(self) -> Table:
        yield ["turn", "network", "words", "unit", "activation"]
        for number, step in enumerate(self.shown.steps, 1):
            words = " ".join(part.text for part in step.parts if isinstance(part, Label))
            for unit, value in enumerate(step.whole.values.tolist(), 1):
                yield [number, step.actor, words, unit, value]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(None)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._pan += (self._mouse - event.position()) / self.camera.m11()
            self._mouse = event.position()
            self.canvas.update()

    def _go_to(self, at: int | None, subject: object) -> None:
        """Move to a step, or to the overview. A short move within one trace, either way, is animated."""
        goal = 1 if self.correction else len(self.trace.steps) if at is None else at + 1
        if (at, subject) == (self._step, self._subject):
            self._move = self._move[0], goal
            return
        start = self.position if abs(self.position - goal) <= 2 else goal
        if self.correction or (at == 0 and self._step is None):
            start = 0
        self.animation.stop()
        if subject == self._subject and start != goal and self.isVisible():
            self.animation.start()
        self._move, self._step, self._subject = (start, goal), at, subject
        self._pan, self._room = QPointF(), QRectF()

    def _draw_picture(self, painter: FigurePainter, view: QRectF, picture: Picture) -> None:
        focus = self._focus(picture)
        camera = camera_for(self._room, view, painter.em, focus + self._pan)
        if not self.is_exporting:
            self.camera = camera
            if not self._pan.isNull():
                # Dragging past an end must not have to be dragged back.
                self._pan = camera.inverted()[0].map(view.center()) - focus
        position = self.position
        progress = {step: min(max(position - number, 0), 1) for number, step in enumerate(self.trace.steps)}
        if self.correction:
            progress = dict.fromkeys(self.correction.to_come, 0)
        drawing = PicturePainter(painter, picture, camera, view, progress)
        if self.correction:
            drawing.draw(self.correction.reached, self._open)
            drawing.draw_error(self.correction, position)
        else:
            drawing.draw([] if self._step is None else [self.trace.steps[self._step]], self._open)

    def _focus(self, picture: Picture) -> QPointF:
        """Return the point to look at, if not all of the picture can be shown."""
        if self.correction:
            return picture.centre_of(self.correction.judged[0])
        if self._step is None:
            return picture.middle
        steps, (done, share) = self.trace.steps, divmod(max(self.position - 1, 0), 1)
        before, after = (picture.centre_of(steps[min(int(done) + by, len(steps) - 1)]) for by in (0, 1))
        return before * (1 - share) + after * share

    def _verdict(self) -> Verdict | None:
        """Say whether the answer is right, once the picture has come to rest on the result."""
        document, given = self.document, self.answer
        is_result = self._step is None and not (self._is_moving or document.is_showing_learning)
        if not (is_result and document.snapshot.is_trained) or given.is_right is None:
            return None
        status = "unseen" if given.status in ("held out", "new") else given.status
        remark = "not trained on this answer" if given.is_reproduced else status
        return judged("right" if given.is_right else "wrong", given.is_right)._replace(remark=remark)

    def _open(self, step: Step | None) -> None:
        """Show the inside of a step that was clicked, or else of the present one."""
        self.document.show_step(self.trace.steps.index(step) if step and not self.correction else self._step)
        self.view_requested.emit("step")


def without_runaway(trace: Trace, at: int | None = None) -> Trace:
    """Cut an output that never ends to about the length of the input, unless the step `at` lies further on."""
    if not trace.ran_away:
        return trace
    return replace(trace, steps=trace.steps[: max(2 * len(trace.encoding) + len(trace.net), (at or 0) + 1)])


def picture_of(
    painter: FigurePainter, view: QRectF, document: Document, shown: Trace | Correction, is_compact: bool = False
) -> Picture:
    """Lay a trace out for a view of this size, in the way that its kind of network asks for."""
    network = document.network
    picture = Picture(painter, view, network, shown, is_compact)
    lexicon = document.scenario.lexicons.get(network.spec.lexicon_names.get(picture.trace.source, ""))
    if lexicon and not picture.correction:
        # A word that is a mere initial, such as N, is explained by its class.
        picture.glosses = {word: name for word, name in lexicon.classes.items() if word == name[:1].upper()}
    picture.glosses |= document.scenario.word_readings
    step_drawings(network).lay_out(picture)
    return picture


def _first_telling_step(trace: Trace) -> int:
    """Return the number of the first step of learning whose target is the pattern for some words, or else 0."""
    for at, step in enumerate(trace.steps[:_STEPS_SEARCHED]):
        target = step.correction.moving_target if step.correction else None
        if target and target.has_words:
            return at
    return 0


def _result_caption(answer: Answer, is_trained: bool) -> str:
    """Say what should have come out, and whether the network was trained on this item."""
    if not is_trained:
        return "The network is not trained yet. Its weights are random, so it can only guess."
    if answer.is_right is None:
        return f"The data has no right answer for this input. {circumstance(answer)}"
    if not answer.is_right:
        which = "One" if len(answer.expected) > 1 else "The"
        return f"{which} right answer is {quoted(answer.expected[0], _LONGEST_ITEM)}. {circumstance(answer)}"
    if answer.query.route.is_autoassociation:
        return f"The decoder rebuilt the whole input from one pattern. {circumstance(answer)}"
    return f"Its answer is {quoted(answer.text, _LONGEST_ITEM)}. {circumstance(answer)}"


def _drift_of(document: Document, correction: Correction) -> Drift | None:
    """Return a target pattern as it was at some earlier epochs, if the encoder that makes it is learning."""
    network, now = document.network, document.snapshot.position.epoch
    target = correction.moving_target or correction.way.start
    maker = target.maker
    reaches_encoder = any(step.phase == "encode" for step in correction.reached)
    if not (maker and reaches_encoder and network.spec.reproduced_with(maker.column)):
        return None
    weights_at = {0: network.cached("first weights", network.first_weights)}
    for snapshot in document.trainer.timeline:
        if snapshot.position.epoch < now and snapshot.network.dataset is network.dataset:
            weights_at.setdefault(snapshot.position.epoch, snapshot.network.weights)
    weights_at[now] = network.weights
    kept = np.array(list(weights_at))
    # The early epochs are the ones in which it moves most.
    wanted = np.geomspace(1, max(now, 1), _MOST_EPOCHS_SHOWN - 1)
    nearest = [int(kept[np.abs(np.log((kept + 0.1) / aim)).argmin()]) for aim in wanted]
    epochs = sorted({0, *nearest, now})
    patterns = {}
    for epoch in epochs:
        steps = narrator_of(network.with_weights(weights_at[epoch])).encoding(maker.column, maker.structure)
        patterns[epoch] = next(step.whole.values for step in steps if step.path == maker.path)
    return Drift(quoted(target.text, _LONGEST_TARGET), network.colour(maker.column), patterns)


def _draw_drift(painter: FigurePainter, view: QRectF, drift: Drift) -> None:
    """Draw a card, along the bottom of the view, that shows how a target has moved from epoch to epoch."""
    em = painter.em
    rect = band(view, -em * _CARD_LINES, em * _CARD_LINES)
    painter.box(rect, painter.theme.window, radius=6)
    words, strip = cut(rect, em * 0.6, em * 0.25, rect.width() * 0.64), cut(rect, rect.width() * 0.37, em * 0.45)
    painter.text(band(words, 0, em * 1.2), "The target moves", colour=painter.theme.bad, size=1.15, bold=True)
    text = f"The target for {drift.words} is the encoder's pattern, and the encoder learns too."
    painter.draw_fitted(cut(words, top=em * 1.2), text, most=SMALL, least=SMALL)
    width = strip.width() / len(drift.patterns)
    for at, (epoch, values) in enumerate(drift.patterns.items()):
        place = QRectF(strip.left() + at * width, strip.top(), width, strip.height())
        tile = fitted_tile(cut(place, em * 0.5, 0, em * 0.5, em * 1.35), len(values))
        draw_tile(painter, tile, values, painter.theme.colour(drift.colour), is_bold=at == len(drift.patterns) - 1)
        painter.note(band(place, -em * 1.1, em), f"epoch {epoch:,}", CENTRE)
