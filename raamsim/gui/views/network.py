"""The whole network, with the current item's activations."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.diagram import Diagram, Unit
from raamsim.gui.drawing.painter import SMALL, TOP, FigurePainter, band, cut
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.gui.widgets.controls import Choice, Option, label
from raamsim.models.common.groups import Group, Link
from raamsim.models.common.step import Step, formula
from raamsim.models.registry import narrator_of

_LINES = Option("lines", "strongest lines")
_HEAT_MAPS = Option("heat-maps", "heat maps")


class DiagramView(DrawnView):
    """A view with a diagram, in which a unit can be chosen by mouse or with U."""

    step: Step

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.selected: Unit | None = None
        self.canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def select(self, unit: Unit | None) -> None:
        self.selected = None if unit == self.selected else unit
        self.canvas.update()

    def diagram(self, painter: FigurePainter, rect: QRectF, links: Sequence[Link]) -> Diagram:
        return Diagram(painter, self.document.network, self.step, links, rect, self.selected, self.select)

    def explain_unit(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Write out the chosen unit's sum. Returns the room left above it."""
        if not self.selected or self.selected[0] not in self.step.units:
            return rect
        group, unit = self.selected
        text = f"{group.label}, {group.unit_name(unit)}: {self.step.units[group][unit]:.2f}, copied in, not summed"
        if group in self.step.sums:
            text = formula(self.document.network, group, unit, self.step.sums[group])
        height = painter.em * (1 + (painter.width(text, SMALL) + 16) // rect.width())
        box = band(rect, -height - 4, height + 4)
        painter.box(box, painter.theme.window, radius=4)
        painter.paragraph(cut(box, 5, 3, 5), text, TOP, size=SMALL)
        return cut(rect, bottom=height + 8)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_U and self.is_ready:
            units = [(group, unit) for group in self.step.sums for unit in range(group.size)]
            turn = -1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self.select(units[(units.index(self.selected) + turn) % len(units) if self.selected in units else 0])
        elif event.key() == Qt.Key.Key_Escape and self.selected:
            self.select(None)
        else:
            super().keyPressEvent(event)


def unit_rows(step: Step) -> list[list[object]]:
    def named(group: Group) -> list[list[object]]:
        return [[group.label, group.unit_name(at), value] for at, value in enumerate(step.units[group].tolist())]

    return [row for group in step.units for row in named(group)]


class NetworkView(DiagramView):
    key, title = "network", "Network"
    needs = 32, 20
    tip = "Every unit's activation for the current item, and the weights between them."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.style_choice = Choice("Weights as", self.canvas.update, [_LINES, _HEAT_MAPS])
        self._heading = ""
        hint = label("Click a unit for its weights and its sum.", "muted")
        hint.setMinimumWidth(1)
        self.arrange(self.canvas, "Weights as", self.style_choice, None, hint)

    def refresh(self) -> None:
        document = self.document
        focus = document.trainer.focus if document.is_training else None
        query, cycle = focus or (document.current, None)
        self.step = narrator_of(document.network).overview(query, cycle)
        text = document.network.language(query.route.source).show(query.structure)
        self._heading = f"Now learning: {text}" if focus else text
        if not document.snapshot.is_trained and not document.is_training:
            self._heading += "   (untrained: press Train)"

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        room = self.explain_unit(painter, painter.heading(rect, self._heading, is_quoted=True))
        self.diagram(painter, room, self.document.network.links).draw(self.style_choice.chosen == _HEAT_MAPS)

    def data(self) -> Table:
        return [["group", "unit", "activation"], *unit_rows(self.step)]
