"""The whole network, with the current item's activations."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.designs import End, Mapping, draw_designs, draw_small_designs
from raamsim.gui.drawing.diagram import Diagram, Style, Unit, usual_style
from raamsim.gui.drawing.fitting import fitting_size
from raamsim.gui.drawing.frame import draw_headline
from raamsim.gui.drawing.painter import SMALL, TOP, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import DrawnView, State, Table, index_in
from raamsim.gui.views.stepping import step_drawings
from raamsim.gui.widgets.controls import Choice, Option, label
from raamsim.models.common.groups import Group, Link
from raamsim.models.common.network import Network, Query
from raamsim.models.common.trace import Label, Move, Step, Sum
from raamsim.models.registry import narrator_of

_STYLES: dict[Option, Style] = {
    Option("bands", "weights as bands"): "bands",
    Option("lines", "strongest weights"): "lines",
    Option("heat-maps", "weights as heat maps"): "heat-maps",
}
_DESIGNS = Option("designs", "the two designs")
_DESIGNS_TIP = "Chrisman's two ways of mapping one structure to another."
_UNTRAINED = "untrained: press Train"
# In lines of text: the small schematic's width, and the least room in which it is drawn.
_MARGIN_WIDTH = 11.5
_ROOM_FOR_MARGIN = 46, 22
_TERMS_SHOWN = 4


class DiagramView(DrawnView):
    """A view of the inside of a step. In the usual diagram, a unit can be chosen with the mouse or with U."""

    step: Step  # It holds all the numbers of the diagram.
    cells: list[Step]  # The steps that a kind with a drawing of its own is given.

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
    def has_diagram(self) -> bool:
        """Whether the inside is the usual diagram, and not a kind's own drawing."""
        return step_drawings(self.document.network).draw_inside is None

    def draw_inside(
        self, painter: FigurePainter, rect: QRectF, links: Sequence[Link], style: Style | None = None, share: float = 1
    ) -> None:
        """Draw the step in its kind's own way, or else as a diagram of these links, animated as far as `share`."""
        network = self.document.network
        if draw := step_drawings(network).draw_inside:
            draw(painter, rect, network, self.cells)
        else:
            Diagram(painter, network, self.step, links, rect, self.selected, self.select, style).draw(share)

    def explain_unit(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Write out the chosen unit's sum. Returns the room left above it."""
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
        if event.key() == Qt.Key.Key_U and self.is_ready and self.has_diagram:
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
    squash = "softmax" if network.is_softmax(summed.layer) else "logistic"
    result = f"{summed.output[unit]:.2f}" if summed.weights.alive(summed.layer)[unit] else "0, as it is lesioned"
    line = f"{squash}( {total} ) = {squash}({summed.net[unit]:.2f}) = {result}".replace("-", "−")
    return f"{group.label}, {group.unit_name(unit)}:  {line}"


def unit_rows(step: Step) -> list[list[object]]:
    def named(group: Group) -> list[list[object]]:
        return [[group.label, group.unit_name(at), value] for at, value in enumerate(step.units[group].tolist())]

    return [row for group in step.units for row in named(group)]


class NetworkView(DiagramView):
    key, title = "network", "Network"
    needs = 32, 20
    tip = "The encoders, the decoders and their loops, with every unit's activation for the current item."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.style_choice = Choice("Show", self._choose_style)
        self._usual_style = ""
        self._hint = label("Click a unit for its weights and its sum.", "muted")
        self._hint.setMinimumWidth(1)
        self.arrange(self.canvas, "Show", self.style_choice, None, self._hint)

    def rebuild(self) -> None:
        has_mapping = "mapping" in self.document.scenario.traits
        self.style_choice.offer([*_STYLES, _DESIGNS] if has_mapping else _STYLES)
        if self._usual_style != usual_style(self.document.network):
            self._usual_style = usual_style(self.document.network)
            self.style_choice.pick_key(self._usual_style)

    def refresh(self) -> None:
        document, network = self.document, self.document.network
        focus = document.trainer.focus if document.is_training else None
        query, cycle = focus or (document.current, None)
        self._mapping = _mapping(network, query) if _DESIGNS.key in self.style_choice.offered else None
        query = _through_a_net(network, query)
        self.cells = narrator_of(network).overview(query, cycle)
        self.step = _in_one_step(network, self.cells)
        self._links = _links_in_order(network, query)
        if not self.has_diagram:
            self.show_controls(False)  # They choose how a diagram's weights are drawn.
        self._heading = network.language(query.route.source).show(query.structure)
        self._remark = "now learning" if focus else ""
        if not document.snapshot.is_trained and not document.is_training:
            self._remark = _UNTRAINED

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, mapping = painter.em, self._mapping
        if mapping and self.style_choice.chosen.key == _DESIGNS.key:
            painter.messages.append(_DESIGNS_TIP)
            draw_designs(painter, rect, mapping)
            return
        room = self.explain_unit(painter, rect)
        has_room = rect.width() >= em * _ROOM_FOR_MARGIN[0] and rect.height() >= em * _ROOM_FOR_MARGIN[1]
        if mapping and has_room and not painter.is_slide:
            margin = cut(room, left=room.width() - em * _MARGIN_WIDTH)
            draw_small_designs(painter, margin, mapping)
            tip = f"{_DESIGNS_TIP} Click to enlarge."
            painter.spot(margin, lambda _: tip, lambda _: self.style_choice.pick_key(_DESIGNS.key))
            room = cut(room, right=margin.width() + em * 0.8)
        style = _STYLES.get(self.style_choice.chosen)
        self.draw_inside(painter, self._draw_heading(painter, room), self._links, style)

    def data(self) -> Table:
        return [["group", "unit", "activation"], *unit_rows(self.step)]

    @property
    def _is_upward(self) -> bool:
        return bool(self.step.moves) and self.has_diagram

    def _choose_style(self) -> None:
        self._hint.setVisible(self.style_choice.chosen.key != _DESIGNS.key)
        self.canvas.update()

    def _draw_heading(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Returns the room left beneath."""
        remark = self._remark or ("Read upward: its last turn goes in at the bottom" if self._is_upward else "")
        if painter.is_slide:
            remark = {_UNTRAINED: "Untrained"}.get(remark, remark.capitalize())
            return draw_headline(painter, rect, f"The network, given “{self._heading}”", remark and f"{remark}.")
        if not self._remark and painter.width(self._heading, 1.3, True) + painter.width(remark) > rect.width():
            remark = ""
        line = cut(band(rect, 0, painter.em * 1.3), right=painter.width(remark, SMALL) + painter.em)
        size = fitting_size(painter, self._heading, line.width(), 1.3, SMALL)
        painter.quote(line, self._heading, size=size, bold=True)
        left = min(painter.width(self._heading, size, True), line.width()) + painter.em * 0.6
        painter.note(cut(band(rect, 0, line.height()), left), remark)
        return cut(rect, top=line.height() + painter.em * 0.2)


def _through_a_net(network: Network, query: Query) -> Query:
    """A net's route goes first where it shares its decoder with another route, or else the net would lead nowhere."""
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
    """The query's own first, since a diagram of a large network has room only for some."""
    own_net = network.nets.get(query.route.name, [])
    spaces = network.space(query.route.source), network.space(query.route.target)
    links = sorted(network.links, key=lambda link: link.layer not in own_net)
    if len({group for link in links for group in link[1:] if group.role == "hidden"}) > 2:
        links = [link for link in links if {group for group in link[1:] if group.role == "hidden"} <= set(spaces)]
    if not own_net and len({network.space(column) for column in network.encoded_columns}) == 1:
        links = [link for link in links if link.target.role not in ("middle", "result")]
    # Only the outermost ports have room for their loops.
    if sum(link.source.role == "input" for link in links) > 2:
        colours = [network.colour(query.route.source), network.colour(query.route.target)]

        def place(link: Link) -> int:
            colour = link.source.colour if link.source.role == "input" else link.target.colour
            return 0 if colour == colours[0] else 2 if colour == colours[1] else 1

        links.sort(key=place)
    return links


def _mapping(network: Network, query: Query) -> Mapping:
    """That of the query's route, or else the nearest to it."""
    routes = [route for route in network.routes if not route.is_autoassociation] or network.routes
    route = min(routes, key=lambda r: (r.via == "decoder", r != query.route, r.source != query.route.source))
    dataset, usable = network.dataset, network.usable(route)
    own_rows = dataset.rows_of(query.route.source, query.structure)
    row = next((row for row in (*own_rows, int(usable.argmax())) if usable[row]), None)
    source, target = (
        End(column, column if row is None else dataset.text(column, row), theme().colour(network.colour(column)))
        for column in (route.source, route.target)
    )
    return Mapping(source, target, None if route.via == "decoder" else not route.via)
