"""One cycle of the current item, with its units and sums: of encoding or decoding, or of learning."""

from PySide6.QtCore import QAbstractAnimation, QRectF, QVariantAnimation
from PySide6.QtGui import QKeyEvent

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import RIGHT, SMALL, FigurePainter, band, cell_at, cut, usual_limit
from raamsim.gui.drawing.pictures import draw_sentence, draw_tree
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.network import DiagramView, unit_rows
from raamsim.gui.views.stepping import ANIMATION_MILLISECONDS, Rehearsal, Stepper, rehearse, why_nothing_to_learn
from raamsim.models.common.groups import Link
from raamsim.models.common.step import Step
from raamsim.models.registry import narrator_of


class StepView(DiagramView):
    key, title = "step", "Cycle"
    needs = 36, 22
    tip = "Inside one use of the encoder or the decoder: its units and sums. The arrow keys move, and Space plays."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.steps: list[Step] = []
        self.stepper = Stepper(self)
        self._computed_for: object = None
        self._rehearsal: Rehearsal | None = None
        self._shown_at = 0
        self._animation = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=ANIMATION_MILLISECONDS)
        self._animation.valueChanged.connect(self.canvas.update)
        self.arrange(self.canvas, self.stepper)

    def refresh(self) -> None:
        document = self.document
        wanted = document.network, document.current, document.is_showing_learning
        if wanted != self._computed_for:
            self._computed_for = wanted
            self._rehearsal = rehearse(document) if document.is_showing_learning else None
            self.steps = self._rehearsal.steps if self._rehearsal else self._answering()
        self.stepper.follow(len(self.steps), 0, self._rehearsal)
        at = self.stepper.at
        self.step = self.steps[at]
        if at != self._shown_at:
            self._animation.stop()
            if at == self._shown_at + 1 and self.isVisible() and not self.stepper.scrubber.isSliderDown():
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
        if not self.stepper.take_key(event):
            super().keyPressEvent(event)

    def _answering(self) -> list[Step]:
        steps = narrator_of(self.document.network).steps(self.document.current)
        if not self.document.is_showing_learning:
            return steps
        steps[0].title, steps[0].text = "Nothing to learn", why_nothing_to_learn()
        return steps[:1]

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
