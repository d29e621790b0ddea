"""The current item, a cycle at a time: encoding and decoding, or learning."""

from PySide6.QtCore import QAbstractAnimation, QRectF, Qt, QTimer, QVariantAnimation
from PySide6.QtGui import QHideEvent, QKeyEvent

from raamsim.engine.program import Item
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import RIGHT, SMALL, FigurePainter, band, cell_at, cut, usual_limit
from raamsim.gui.drawing.pictures import draw_sentence, draw_tree
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.network import DiagramView, unit_rows
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, IconButton, Option, button, set_quietly, slider
from raamsim.gui.widgets.keys import keys_of
from raamsim.models.common.groups import Link
from raamsim.models.common.network import Query
from raamsim.models.common.rehearsal import learning_steps
from raamsim.models.common.step import Step
from raamsim.models.registry import narrator_of
from raamsim.runs.changes import with_item_learned

_ANIMATION_MILLISECONDS = 900
_PLAY_MILLISECONDS = 2000
LEARNING = Option("learning-step", "Learning")


class StepView(DiagramView):
    key, title = "step", "Step"
    needs = 36, 22
    tip = "Step through each cycle of the current item. The arrow keys move, and Space plays."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.steps: list[Step] = []
        self._computed_for: object = None
        self._lesson: Item | None = None
        self._shown_at = 0
        self._animation = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_ANIMATION_MILLISECONDS)
        self._animation.valueChanged.connect(self.canvas.update)
        self._player = QTimer(self, interval=_PLAY_MILLISECONDS)
        self._player.timeout.connect(self._play_on)
        self.route = Choice("Route", self._choose_route, tip="The decoder to go through, or this item's training")
        self.play_button = IconButton("train", "Play or pause the steps (Space)", self.toggle_play)
        self.scrubber = slider("Step", 0, lambda: document.show_step(self.scrubber.value()))
        self.apply_button = button("Apply", "Really make these weight changes", self._apply)
        back = IconButton("back", "Step back (Left or Page Up)", lambda: self.move_step(-1))
        forward = IconButton("forward", "Step forward (Right or Page Down)", lambda: self.move_step(1))
        self.arrange(self.canvas, self.route, back, self.play_button, forward, self.scrubber, self.apply_button)

    def move_step(self, by: int) -> None:
        self.catch_up()
        last = len(self.steps) - 1
        self.document.show_step(min(min(self.document.step, last) + by, last))

    def toggle_play(self) -> None:
        if self._player.isActive():
            self._stop_playing()
            return
        self._player.start()
        self.play_button.show_picture("pause")
        if self.document.step >= len(self.steps) - 1:
            self.document.show_step(0)
        else:
            self.move_step(1)

    def refresh(self) -> None:
        document = self.document
        wanted = document.network, document.current, document.is_showing_learning
        if wanted != self._computed_for:
            self._computed_for, self._lesson = wanted, None
            self.steps = (
                self._learning()
                if document.is_showing_learning
                else narrator_of(document.network).steps(document.current)
            )
        routes = [r.name for r in document.network.routes if r.source == document.current.route.source]
        if self.route.offered != [*routes, LEARNING.key]:
            self.route.offer([*routes, LEARNING])
        self.route.setCurrentText(LEARNING.label if document.is_showing_learning else document.current.route.name)
        at = min(document.step, len(self.steps) - 1)
        self.step = self.steps[at]
        set_quietly(self.scrubber, at, len(self.steps) - 1)
        self.apply_button.setVisible(self._lesson is not None)
        if at != self._shown_at:
            self._animation.stop()
            if at == self._shown_at + 1 and self.isVisible() and not self.scrubber.isSliderDown():
                self._animation.start()
        self._shown_at = at

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        step, em = self.step, painter.em
        painter.text(band(rect, 0, em), step.title, bold=True, colour=painter.theme.accent)
        painter.note(band(rect, 0, em), f"{self._shown_at + 1} / {len(self.steps)}", RIGHT)
        used = painter.paragraph(cut(rect, top=em * 1.1), step.text)
        room = self.explain_unit(painter, cut(rect, top=max(used, 2 * em) + em * 1.4))
        is_moving = self._animation.state() == QAbstractAnimation.State.Running
        diagram = self.diagram(painter, cut(room, right=room.width() * 0.38 + em), self._links())
        diagram.draw(progress=self._animation.currentValue() if is_moving else 1)
        side = self._draw_structure(painter, cut(room, left=room.width() * 0.62))
        if step.phase == "learn":
            self._draw_changes(painter, self._draw_errors(painter, side))
        else:
            self._draw_film(painter, self._draw_words(painter, side))

    def data(self) -> Table:
        rows = [[at, step.title, *unit] for at, step in enumerate(self.steps, 1) for unit in unit_rows(step)]
        return [["step", "title", "group", "unit", "activation"], *rows]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        far = len(self.steps)
        moves = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -far, Qt.Key.Key_End: far}
        if event.key() in moves:
            self.move_step(moves[Qt.Key(event.key())])
        elif event.key() == Qt.Key.Key_Space:
            self.toggle_play()
        else:
            super().keyPressEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop_playing()

    def _learning(self) -> list[Step]:
        document, row = self.document, self.document.current_row
        self._lesson = None if row is None else document.network.training_item(document.snapshot.stage, row)
        if row is None or self._lesson is None:
            step = narrator_of(document.network).steps(document.current)[0]
            step.title = "Nothing to learn"
            keys = keys_of("next-item")
            step.text = f"This item is not trained on in this stage. Choose one that is: {keys} goes to the next."
            return [step]
        return learning_steps(
            narrator_of(document.network), row, self._lesson[0], document.snapshot.preview(self._lesson)
        )

    def _links(self) -> list[Link]:
        """The layers that this item's steps use, so that the picture holds still."""
        network = self.document.network
        steps = [self.step] if self.step.phase == "learn" else self.steps
        used = {unit_sum.layer for step in steps for unit_sum in step.sums.values()}
        return [link for link in network.links if link.layer in used]

    def _draw_structure(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        step, network = self.step, self.document.network
        colour = painter.theme.colour(network.colour(step.column))
        is_tree = bool(network.language(step.column).valence)
        height = rect.height() * 0.42 if is_tree else min(painter.em * 3.1, rect.height() * 0.3)
        (draw_tree if is_tree else draw_sentence)(painter, band(rect, 0, height), step.structure, step.marked, colour)
        return cut(rect, top=height + painter.em * 0.3)

    def _draw_words(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        if not self.step.words:
            return rect
        em, words = painter.em, self.step.words
        is_answer = self.document.network.answers_in_one_word
        title = "Answer so far, by activation" if is_answer else "Nearest words, by distance"
        painter.note(band(rect, 0, em), title)
        height = em * 1.12 * min(len(words[0].candidates), 3 if len(words) == 1 else 2)
        top = em
        for word in words:
            if top + height <= rect.height() * 0.8 or word is words[0]:
                full = 1 if is_answer else max(2.0, word.candidates[-1][1])
                colour = painter.theme.weak if word.weak else painter.theme.good
                painter.bars(band(rect, top, height + 1), word.candidates, full, colour)
                top += height + em * 0.3
        return cut(rect, top=top)

    def _draw_film(self, painter: FigurePainter, rect: QRectF) -> None:
        em, film = painter.em, self.step.film
        most = max(len(step.film) for step in self.steps if step.phase == self.step.phase)
        pitch = min(max((rect.height() - em) / most, em * 1.62), em * 2.4)
        room = int((rect.height() - em) / pitch + 0.01)
        if room < 1:
            return
        painter.note(band(rect, 0, em), "Each cycle's pattern")
        for at, (text, pattern) in enumerate(film[-room:]):
            line = band(rect, em + at * pitch, pitch)
            is_last = at == len(film[-room:]) - 1
            painter.quote(
                band(line, 0, em * 0.9), text, colour="" if is_last else painter.theme.muted, size=SMALL, bold=is_last
            )
            strip = band(line, em * 0.95, (pitch - em) * 0.9)
            painter.cells(cut(strip, right=max(0, strip.width() - len(pattern) * em * 2)), pattern)

    def _draw_errors(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        em, top = painter.em, 0.0
        pitch = min(em * 0.9, rect.height() * 0.6 / max(4.2 * len(self.step.targets), 1))
        names = painter.width("output ", SMALL)
        for group, (target, error) in self.step.targets.items():
            painter.text(
                band(rect, top, pitch), group.label, colour=painter.theme.colour(group.colour), size=SMALL, bold=True
            )
            rows = ("target", target, None), ("output", self.step.units[group], None), ("error", error, 1.0)
            for number, (name, values, limit) in enumerate(rows, 1):
                line = band(rect, top + number * pitch + 1, pitch - 2)
                strip = cut(line, left=names)
                painter.text(line, name, colour=painter.theme.muted, size=round(min(SMALL, pitch / em), 2))
                painter.cells(strip, values, limit)
                painter.spot(strip, lambda p, r=strip, v=values, n=name: f"{n}: {v[cell_at(r, (1, len(v)), p)[1]]:.3f}")  # type: ignore[misc]
            top += pitch * 4.2
        return cut(rect, top=top)

    def _draw_changes(self, painter: FigurePainter, rect: QRectF) -> None:
        change, em = self.step.change, painter.em
        if not change:
            return
        changed = change.differences()
        limit = max(map(usual_limit, changed.values()), default=1)
        width = rect.width() / max(len(changed), 1)
        for at, (layer, delta) in enumerate(changed.items()):
            box = QRectF(rect.left() + at * width, rect.top() + em, width - 5, max(rect.height() - em * 2.2, 2))
            name = layer.name if len(changed) > 3 or not layer.name.endswith("coder") else layer.name.split()[-1]
            _, source, target = self.document.network.link(layer)
            colour = painter.theme.colour((source if source.role == "input" else target).colour)
            size = min(SMALL, 0.95 * box.width() / painter.width(name))
            painter.text(band(box, 0, em).translated(0, -em), name, colour=colour, size=size)
            painter.cells(box, delta, limit)
            painter.box(box, outline=painter.theme.rule)
            painter.spot(box, lambda p, r=box, d=delta, n=layer.name: f"{n}: {d[cell_at(r, d.shape, p)]:+.2g}")  # type: ignore[misc]
        painter.legend(rect.left(), rect.bottom() - em, "change", limit)

    def _choose_route(self) -> None:
        document, name = self.document, self.route.currentText()
        is_learning = self.route.chosen == LEARNING
        if not is_learning:
            document.point_at(Query(document.network.route(name), document.current.structure))
        document.show_step(0, is_learning)

    def _apply(self) -> None:
        if lesson := self._lesson:
            text = self.document.current_text
            with dialogs.reporting(self):
                self.document.alter(
                    "Learn one item", lambda snapshot: with_item_learned(snapshot, lesson, text), is_damage=False
                )

    def _play_on(self) -> None:
        self.move_step(1)
        if self.document.step >= len(self.steps) - 1:
            self._stop_playing()

    def _stop_playing(self) -> None:
        self._player.stop()
        self.play_button.show_picture("train")
