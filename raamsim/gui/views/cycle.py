"""One cycle of the current item, with its units and sums: of encoding or decoding, or of learning."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QMarginsF, QPointF, QRectF

from raamsim.engine.layers import Floats
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.fitting import fitting_size, for_words
from raamsim.gui.drawing.marks import draw_sentence, draw_tree
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, band, cell_at, cut, usual_limit
from raamsim.gui.drawing.tiles import draw_tile, fitted_tile, unit_at
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.network import DiagramView, unit_rows
from raamsim.gui.views.stepping import SteppingView, why_nothing_to_learn
from raamsim.models.common.groups import Link
from raamsim.models.common.trace import Step
from raamsim.models.registry import narrator_of

_SIDE_SHARE = 0.35


class StepView(DiagramView, SteppingView):
    """Draws the inside of one step, and beside it the item, the likeliest words or the errors."""

    key, title = "step", "Cycle"
    needs = 36, 22
    tip = "Inside one use of the encoder or the decoder: its units and sums. The arrow keys move, and Space plays."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.steps: list[Step] = []
        self._shown_at = 0

    def refresh(self) -> None:
        self.trace = self.document.current_trace
        self.steps = self.trace.steps
        if self.document.is_showing_learning and not self.trace.is_learning:
            self.steps = [replace(self.steps[0], title="Nothing to learn", caption=why_nothing_to_learn(), detail="")]
        self.stepper.follow(len(self.steps), 0)
        at = self.stepper.at
        self.step = self.steps[at]
        self.cells = self.step.correction.judged[-1:] if self.step.correction else [self.step]
        if at != self._shown_at:
            self.animate(at == self._shown_at + 1)
        self._shown_at = at

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        room = self.explain_unit(painter, self._draw_heading(painter, rect))
        has_side = not painter.is_half_slide(rect)
        main = cut(room, right=(room.width() * _SIDE_SHARE + em) * has_side)
        self.draw_inside(painter, main, self._links(), share=self.animated_share)
        if has_side:
            self._draw_side(painter, cut(room, left=room.width() * (1 - _SIDE_SHARE)))

    def data(self) -> Table:
        rows = [[at, step.title, *unit] for at, step in enumerate(self.steps, 1) for unit in unit_rows(step)]
        return [["step", "title", "group", "unit", "activation"], *rows]

    def _links(self) -> list[Link]:
        """The layers that this item's steps use, so that the picture holds still."""
        network = self.document.network
        steps = [self.step] if self.step.phase == "learn" else self.steps
        used = {unit_sum.layer for step in steps for unit_sum in step.sums.values()}
        return [link for link in network.links if link.layer in used]

    def _draw_heading(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Returns the room left beneath."""
        step, em = self.step, painter.em
        if painter.is_slide:
            painter.messages.append(step.text)
            return rect
        painter.text(band(rect, 0, em), step.title, bold=True, colour=painter.theme.accent)
        painter.note(band(rect, 0, em), f"{self._shown_at + 1} / {len(self.steps)}", RIGHT)
        used = painter.paragraph(cut(rect, top=em * 1.1), step.text)
        return cut(rect, top=max(used, 2 * em) + em * 1.4)

    def _draw_side(self, painter: FigurePainter, rect: QRectF) -> None:
        step, large = self.step, for_words(painter)
        if painter.is_slide:
            size = fitting_size(painter, step.title, rect.width(), 1.4)
            used = painter.paragraph(rect, step.title, colour=painter.theme.accent, size=size, bold=True)
            rect = cut(rect, top=used + painter.em * 0.4)
        rect = self._draw_structure(large, rect)
        if step.phase == "learn":
            self._draw_changes(painter, self._draw_errors(painter, rect))
        else:
            self._draw_words(large, rect)

    def _draw_structure(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        step, network = self.step, self.document.network
        colour = painter.theme.colour(network.colour(step.column))
        is_tree = network.language(step.column).is_tree
        height = rect.height() * 0.42 if is_tree else min(painter.em * 3.1, rect.height() * 0.3)
        (draw_tree if is_tree else draw_sentence)(painter, band(rect, 0, height), step.structure, step.path, colour)
        return cut(rect, top=height + painter.em * 0.3)

    def _draw_words(self, painter: FigurePainter, rect: QRectF) -> None:
        em, words = painter.em, self.step.words
        if not words:
            return
        is_answer = self.trace.measure == "activation"
        title = "Strength of each answer" if is_answer else "Nearest words, and their distance"
        painter.text(band(rect, 0, em), title, colour=painter.theme.muted, size=0.8 if painter.is_slide else SMALL)
        rect = cut(rect, top=em)
        most = rect.height() / len(words)
        for at, word in enumerate(words if most > em * 1.5 else words[:1]):
            full = 1 if is_answer else max(2.0, word.candidates[-1][1])
            colour = painter.theme.weak if word.weak else painter.theme.good
            painter.bars(band(rect, at * most, most - em * 0.4), word.candidates, full, colour, not is_answer)

    def _draw_errors(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """A row for each part of each output: its target, its value, and their difference. Returns the room left."""
        rows = []
        for group, (target, error) in self.step.targets.items():
            for units in map(group.stretch, range(len(group.parts))):
                rows.append((group, target[units], self.step.units[group][units], error[units]))
        if not rows:
            return rect
        em, width = painter.em, rect.width() / 3
        pitch = min(em * 3.2, (rect.height() * 0.62 - em) / len(rows))
        for column, name in enumerate(("target", "output", "error")):
            left = rect.left() + column * width
            painter.note(QRectF(left, rect.top(), width, em), name, CENTRE)
            for row, (group, *tiles) in enumerate(rows):
                room = QRectF(left, rect.top() + em + row * pitch, width, pitch)
                values = tiles[column]
                tile = fitted_tile(room.marginsRemoved(QMarginsF(5, 4, 5, 4) * painter.pixel), len(values))
                draw_tile(
                    painter, tile, values, painter.theme.colour(group.colour), limit=1 if name == "error" else None
                )
                painter.spot(tile, partial(_value_tip, name, tile, values))
        return cut(rect, top=em * 1.3 + len(rows) * pitch)

    def _draw_changes(self, painter: FigurePainter, rect: QRectF) -> None:
        correction, em = self.step.correction, painter.em
        if not correction or (painter.is_slide and rect.height() < em * 3):
            return
        changed = correction.change.differences()
        if not self.has_diagram:
            # Such a network has many layers. Those of the step that is drawn are enough.
            used = {summed.layer for step in self.cells for summed in step.sums.values()}
            changed = {layer: delta for layer, delta in changed.items() if layer in used}
        limit = max(map(usual_limit, changed.values()), default=1)
        width = rect.width() / max(len(changed), 1)
        for at, (layer, delta) in enumerate(changed.items()):
            box = QRectF(rect.left() + at * width, rect.top() + em, width - 5, max(rect.height() - em * 2.2, 2))
            name = narrator_of(self.document.network).short_title(layer)
            _, source, target = self.document.network.link(layer)
            colour = painter.theme.colour((source if source.role == "input" else target).colour)
            size = min(SMALL, 0.95 * box.width() / painter.width(name))
            painter.quote(band(box, 0, em).translated(0, -em), name, colour=colour, size=size)
            painter.cells(box, delta, limit)
            painter.box(box, outline=painter.theme.rule)
            painter.spot(box, lambda p, r=box, d=delta, n=layer.name: f"{n}: {d[cell_at(r, d.shape, p)]:+.2g}")  # type: ignore[misc]
        painter.legend(rect.left(), rect.bottom() - em, "change", limit)


def _value_tip(name: str, tile: QRectF, values: Floats, point: QPointF) -> str:
    return f"{name}: {values[unit_at(tile, len(values), point)]:.3f}"
