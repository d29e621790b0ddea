"""The view of one step of the current item, with its units and sums: of encoding, decoding or learning."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QMarginsF, QPointF, QRectF

from raamsim.engine.layers import Floats
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.fitting import fitting_size, for_words
from raamsim.gui.drawing.frame import ColourScale, Frame, draw_key
from raamsim.gui.drawing.marks import draw_sentence, draw_tree
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter, band, cell_at, cut, usual_limit
from raamsim.gui.drawing.tiles import draw_tile, fitted_tile, unit_at
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.network import DiagramView, unit_rows
from raamsim.gui.views.stepping import SteppingView, why_nothing_to_learn
from raamsim.models.common.trace import Step
from raamsim.models.registry import narrator_of

_SIDE_SHARE = 0.35


class StepView(DiagramView, SteppingView):
    """Draws the inside of one step, and beside it the item, the likeliest words or the errors."""

    key, title = "step", "One step"
    zoom_text, zoom_key = "Zoom out", "unrolled"
    is_listed = False
    needs = 36, 22
    tip = "What happens inside one step? This shows its units and their sums."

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
        step = self.steps[at]
        # The diagram has all the layers that the item uses, so that it holds still from step to step.
        used = {summed.layer for other in ([step] if step.correction else self.steps) for summed in other.sums.values()}
        links = [link for link in self.document.network.links if link.layer in used]
        self.set_step(step, step.correction.judged[-1:] if step.correction else [step], links)
        if at != self._shown_at:
            self.animate(at == self._shown_at + 1)
        self._shown_at = at

    def frame(self) -> Frame:
        status = (
            f"step {self._shown_at + 1} of {len(self.steps)}" if self.trace.is_learning and self.is_on_slide else ""
        )
        return Frame(self.step.title, key=self.scales(), caption=self.step.text, status=status, keeps_headline=True)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        room = self.explain_unit(painter, cut(rect, bottom=painter.em * 0.3))
        if not painter.is_narrow(rect):
            side = self._draw_structure(for_words(painter), cut(room, left=room.width() * (1 - _SIDE_SHARE)))
            room = cut(room, right=side.width() + painter.em)
            if self.step.correction:
                self._draw_changes(painter, self._draw_errors(painter, side))
            else:
                self._draw_words(for_words(painter), side)
        self.draw_inside(painter, room, self.animated_share)

    def data(self) -> Table:
        rows = [[at, step.title, *unit] for at, step in enumerate(self.steps, 1) for unit in unit_rows(step)]
        return [["step", "title", "group", "unit", "activation"], *rows]

    def _draw_structure(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Draw the item with this step's part marked, and return the room beneath it."""
        step, network = self.step, self.document.network
        colour = painter.theme.colour(network.colour(step.column))
        is_tree = network.language(step.column).is_tree
        height = rect.height() * 0.42 if is_tree else min(painter.em * 3.1, rect.height() * 0.3)
        (draw_tree if is_tree else draw_sentence)(painter, band(rect, 0, height), step.structure, step.path, colour)
        return cut(rect, top=height + painter.em * 0.3)

    def _draw_words(self, painter: FigurePainter, rect: QRectF) -> None:
        """Draw a bar for each of the words that came nearest to the output."""
        em, words = painter.em, self.step.words
        if not words:
            return
        is_answer = self.trace.measure == "activation"
        title = "Activation of each answer" if is_answer else "Nearest words, and their distance"
        size = fitting_size(painter, title, rect.width(), SMALL, SMALL / 2, bold=False)
        painter.text(band(rect, 0, em), title, colour=painter.theme.muted, size=size)
        rect = cut(rect, top=em)
        most = rect.height() / len(words)
        for at, word in enumerate(words if most > em * 1.5 else words[:1]):
            full = 1 if is_answer else max(2.0, word.candidates[-1][1])
            colour = painter.theme.weak if word.weak else painter.theme.good
            painter.bars(band(rect, at * most, most - em * 0.4), word.candidates, full, colour, not is_answer)

    def _draw_errors(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Draw each part of each output beside its target and its error, and return the room beneath them."""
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
        """Draw a heat map of the change in each layer's weights."""
        correction, em = self.step.correction, painter.em
        if not correction or rect.height() < em * 3:
            return
        changed = correction.change.differences()
        if not self.content:
            # Such a network has many layers. Those of the step that is drawn are enough.
            used = {summed.layer for step in self.cells for summed in step.sums.values()}
            changed = {layer: delta for layer, delta in changed.items() if layer in used}
        limit = max(map(usual_limit, changed.values()), default=1)
        width = rect.width() / max(len(changed), 1)
        for at, (layer, delta) in enumerate(changed.items()):
            box = QRectF(rect.left() + at * width, rect.top() + em, width - 5, max(rect.height() - em * 2.2, 2))
            name = narrator_of(self.document.network).short_title(layer)
            _, source, target, *_ = self.document.network.link(layer)
            colour = painter.theme.colour((source if source.role == "input" else target).colour)
            size = fitting_size(painter, name, box.width(), SMALL, SMALL / 2, bold=False)
            painter.quote(band(box, 0, em).translated(0, -em), name, colour=colour, size=size)
            painter.cells(box, delta, limit)
            painter.box(box, outline=painter.theme.rule)
            painter.spot(box, lambda p, r=box, d=delta, n=layer.name: f"{n}: {d[cell_at(r, d.shape, p)]:+.2g}")  # type: ignore[misc]
        draw_key(painter, band(rect, -em, em), [ColourScale("change", limit)])


def _value_tip(name: str, tile: QRectF, values: Floats, point: QPointF) -> str:
    return f"{name}: {values[unit_at(tile, len(values), point)]:.3f}"
