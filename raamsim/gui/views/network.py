"""The view of the whole network, and what it shares with the view of one step."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.diagram import WEIGHT_LIMIT, Diagram, Style, Unit, usual_style
from raamsim.gui.drawing.diagram_layout import DiagramContent
from raamsim.gui.drawing.frame import ColourScale, Frame
from raamsim.gui.drawing.painter import SMALL, TOP, FigurePainter, band, cut
from raamsim.gui.panels.panel import DrawnView, State, Table, index_in
from raamsim.gui.views.stepping import step_drawings
from raamsim.gui.widgets.controls import Choice, Option
from raamsim.models.common.groups import Group, Link
from raamsim.models.common.network import Network, Query
from raamsim.models.common.trace import Label, Move, Step, Sum
from raamsim.models.common.trace_reader import quoted
from raamsim.models.registry import narrator_of

STYLES: dict[Option, Style] = {
    Option("bands", "no single weights"): "bands",
    Option("lines", "the strongest weights"): "lines",
    Option("heat-maps", "all weights, as colours"): "heat-maps",
}
_TERMS_SHOWN = 4
_LONGEST_ITEM = 60


class DiagramView(DrawnView):
    """A view of the inside of a step. In the usual diagram, a unit can be chosen with the mouse or with U."""

    step: Step  # It holds all the numbers of the diagram.
    cells: list[Step]  # The steps that a kind with a drawing of its own is given.
    content: DiagramContent | None  # None for such a kind.

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.selected: Unit | None = None
        self.canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def select(self, unit: Unit | None) -> None:
        self.selected = None if unit == self.selected else unit
        self.canvas.update()

    def state(self) -> State:
        return {"group": self.selected[0].label, "unit": self.selected[1] + 1} if self.selected else {}

    def restore(self, state: State) -> None:
        self.catch_up()
        network = self.document.network
        groups = [group for link in network.links for group in (link.source, link.target)]
        for group in (*groups, *(wire.origin for wire in network.wires)):
            if group.label == state.get("group") and (unit := index_in(state.get("unit"), group.size)) is not None:
                self.selected = group, unit
                self.canvas.update()
                return

    @property
    def weights_style(self) -> Style:
        return usual_style(self.document.network)

    def set_step(self, step: Step, cells: list[Step], links: Sequence[Link]) -> None:
        """Choose what to draw: a diagram of these links with the numbers of `step`, or the kind's own `cells`."""
        network, self.step, self.cells = self.document.network, step, cells
        self.content = None if step_drawings(network).draw_inside else DiagramContent(network, step, links)

    def scales(self) -> list[ColourScale]:
        """Return the key to the diagram's colours."""
        if not self.content:
            return []
        has_weights = self.weights_style != "bands" or self.selected
        weights = [ColourScale("weight", WEIGHT_LIMIT)] if has_weights else []
        return [ColourScale("activation"), *weights]

    def draw_inside(self, painter: FigurePainter, rect: QRectF, share: float = 1) -> None:
        """Draw the step, when its animation has gone this share of the way."""
        network = self.document.network
        if self.content:
            Diagram(painter, self.content, rect, self.selected, self.select, self.weights_style).draw(share)
        elif draw := step_drawings(network).draw_inside:
            draw(painter, rect, network, self.cells)

    def explain_unit(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Write out the chosen unit's sum, and return the room that is left above it."""
        if not self.selected or self.selected[0] not in self.step.units:
            return rect
        group, unit = self.selected
        text = f"{group.label}, {group.unit_name(unit)}: {self.step.units[group][unit]:.2f}, copied in, not summed"
        if group in self.step.sums:
            text = formula(self.document.network, group, unit, self.step.sums[group])
        padding = 4 * painter.pixel
        height = painter.paragraph_height(cut(rect, padding, 0, padding), text, SMALL) + 2 * padding
        box = band(rect, -height, height)
        painter.box(box, painter.theme.window, radius=padding)
        painter.paragraph(cut(box, padding, padding, padding), text, TOP, size=SMALL)
        return cut(rect, bottom=height + 2 * padding)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_U and self.is_ready and self.content:
            units = [(group, unit) for group in self.step.sums for unit in range(group.size)]
            turn = -1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self.select(units[(units.index(self.selected) + turn) % len(units) if self.selected in units else 0])
        elif event.key() == Qt.Key.Key_Escape and self.selected:
            self.select(None)
        else:
            super().keyPressEvent(event)


def formula(network: Network, group: Group, unit: int, summed: Sum) -> str:
    """Write out a unit's sum with the real numbers in it, largest terms first."""
    weights = summed.weights.matrix(summed.layer)[unit]
    bias = float(summed.weights.bias(summed.layer)[unit])
    products = weights * summed.source
    order = np.argsort(-np.abs(products))
    terms = [f"{weights[at]:+.2f}×{summed.source[at]:.2f}" for at in order[:_TERMS_SHOWN]]
    rest = order[_TERMS_SHOWN:]
    if len(rest):
        terms.append(f"{products[rest].sum():+.2f} ({len(rest)} more)")
    terms.append(f"{bias:+.2f} (bias)")
    for wire in network.wires:
        if wire.destination == group and not wire.is_copy:
            # Adding 0 turns -0.00 into +0.00.
            fixed = round(float(summed.net[unit] - products.sum() - bias), 2) + 0
            terms.append(f"{fixed:+.2f} ({wire.origin.label})")
    total = " ".join(f"{term[0]} {term[1:]}" for term in terms).removeprefix("+ ")
    squash = "softmax" if network.link(summed.layer).is_softmax else "logistic"
    result = f"{summed.output[unit]:.2f}" if summed.weights.alive(summed.layer)[unit] else "0, as it is lesioned"
    line = f"{squash}( {total} ) = {squash}({summed.net[unit]:.2f}) = {result}".replace("-", "−")
    return f"{group.label}, {group.unit_name(unit)}:  {line}"


def unit_rows(step: Step) -> list[list[object]]:
    """Return a row of a table for each unit of a step."""
    units = ((group, at, value) for group, values in step.units.items() for at, value in enumerate(values.tolist()))
    return [[group.label, group.unit_name(at), value] for group, at, value in units]


class NetworkView(DiagramView):
    """Draws the last step of encoding the current item, and what each decoder makes of its result."""

    key, title = "network", "Network"
    tab = "Network"
    needs = 32, 20
    tip = "What parts does the network have, and how active is each unit?"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.style_choice = Choice("Show", self.canvas.update)
        self._usual_style = ""
        self.arrange(self.canvas, "Show", self.style_choice, None)

    @property
    def weights_style(self) -> Style:
        return STYLES.get(self.style_choice.chosen, "bands")

    def options(self) -> list[Option]:
        """Return the choices of what to show."""
        return list(STYLES)

    def rebuild(self) -> None:
        self.style_choice.offer(self.options())
        if self._usual_style != usual_style(self.document.network):
            self._usual_style = usual_style(self.document.network)
            self.style_choice.pick_key(self._usual_style)

    def refresh(self) -> None:
        document, network = self.document, self.document.network
        self._focus = document.trainer.focus if document.is_training else None
        self.query, number = self._focus or (document.current, None)
        query = _through_a_net(network, self.query)
        steps = narrator_of(network).overview(query, number)
        self.set_step(_in_one_step(network, steps), steps, _links_in_order(network, query))
        self._text = network.language(query.route.source).show(query.structure)
        if not self.content:
            self.show_controls(False)  # They choose how a diagram's weights are drawn.

    def frame(self) -> Frame:
        note = (
            "Read from the bottom to the top. Each loop copies a pattern back, to be used in the next step."
            if self.content and self.step.moves
            else ""
        )
        if self._focus:
            note = "It is learning this item now."
        elif not (self.document.snapshot.is_trained or self.document.is_training):
            note = "It is not trained yet."
        hint = "Click a unit to see its weights and its sum." if self.content else ""
        return Frame(f"The network, given {quoted(self._text, _LONGEST_ITEM)}", note, hint, key=self.scales())

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        self.draw_inside(painter, self.explain_unit(painter, rect))

    def data(self) -> Table:
        return [["group", "unit", "activation"], *unit_rows(self.step if self.content else self.cells[0])]


def _through_a_net(network: Network, query: Query) -> Query:
    """Prefer a route with a net, as the net would lead nowhere if another route took its decoder."""
    routes = [route for route in network.routes if route.source == query.route.source and route.name in network.nets]
    return query if query.route in routes or not routes else Query(routes[0], query.structure)


def _in_one_step(network: Network, steps: list[Step]) -> Step:
    """Join a step of encoding and the steps that read its result, with what was copied in and what is copied next."""
    first = steps[0]
    step = Step("encode", first.column, first.structure, first.path, moves=list(first.moves))
    step.include(steps)
    step.units[network.space(first.column)] = first.whole.values
    for wire in network.wires:
        origin, destination = wire.ends
        if origin.group not in step.sums or origin.group.role not in ("output", "result"):
            continue
        pattern = step.units[origin.group][origin.group.stretch(origin.part)]
        if origin.group.role == "output":
            is_copied = not isinstance(step.holds.get(origin), Label)  # A word goes no further.
        else:
            is_copied = np.array_equal(pattern, step.units.get(destination.group, ()))
        if is_copied:
            step.moves.append(Move(pattern, origin, destination))
    return step


def _links_in_order(network: Network, query: Query) -> list[Link]:
    """Return the links to draw, the query's own first, as a diagram of a large network has room only for some."""
    own_net = network.nets.get(query.route.name, [])
    spaces = network.space(query.route.source), network.space(query.route.target)
    links = sorted(network.links, key=lambda link: link.layer not in own_net)
    if len({group for link in links for group in link[1:3] if group.role == "hidden"}) > 2:
        links = [link for link in links if {group for group in link[1:3] if group.role == "hidden"} <= set(spaces)]
    if not own_net and len({network.space(column) for column in network.encoded_columns}) == 1:
        links = [link for link in links if link.target.role not in ("middle", "result")]
    # Only the outermost inputs have room for their loops.
    if sum(link.source.role == "input" for link in links) > 2:
        colours = [network.colour(query.route.source), network.colour(query.route.target)]

        def place(link: Link) -> int:
            colour = link.source.colour if link.source.role == "input" else link.target.colour
            return 0 if colour == colours[0] else 2 if colour == colours[1] else 1

        links.sort(key=place)
    return links
