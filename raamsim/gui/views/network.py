"""The two views of a diagram of units and weights: the whole network, and one step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QMarginsF, QRectF, Qt
from PySide6.QtGui import QKeyEvent

from raamsim.engine.layers import Floats, Layer
from raamsim.gui.drawing.diagram import WEIGHT_LIMIT, Diagram, Unit
from raamsim.gui.drawing.diagram_layout import DiagramContent, DiagramLayout, is_followed_by_hand, outer_group
from raamsim.gui.drawing.frame import ColourScale, Frame, draw_key
from raamsim.gui.drawing.marks import Bar, draw_bars, draw_tile, fitted_tile
from raamsim.gui.drawing.painter import CENTRE, SMALL, TOP, FigurePainter, band, cut, usual_limit
from raamsim.gui.panels.panel import State, Table, View, index_in
from raamsim.gui.views.stepping import SteppingView, step_drawings, why_nothing_to_learn
from raamsim.gui.widgets.controls import Choice, Option
from raamsim.models.common.groups import NET_ROLES, Group, Link, Move
from raamsim.models.common.network import Network, Query
from raamsim.models.common.trace import Label, Step, Sum
from raamsim.models.common.trace_reader import quoted
from raamsim.models.registry import narrator_of

_BANDS, _LINES = Option("bands", "layers only"), Option("lines", "the strongest weights")
_HEAT_MAPS = Option("heat-maps", "all weights, as colours")
_TERMS_SHOWN = 4
_LONGEST_ITEM = 60


class DiagramView(View):
    """A view of the inside of a step. In the usual diagram, a unit can be chosen with the mouse or with U."""

    step: Step  # It holds all the numbers of the diagram.
    cells: list[Step]  # The steps that a kind with a drawing of its own is given.
    content: DiagramContent | None  # None for such a kind.
    selected: Unit | None = None

    def select(self, unit: Unit | None) -> None:
        self.selected = None if unit == self.selected else unit
        self.canvas.update()

    def state(self) -> State:
        return {"group": self.selected[0].label, "unit": self.selected[1] + 1} if self.selected else {}

    def restore(self, state: State) -> None:
        self.catch_up()
        groups = [group for link in self.network.links for group in (link.source, link.target)]
        for group in (*groups, *(wire.origin for wire in self.network.wires)):
            if group.label == state.get("group") and (unit := index_in(state.get("unit"), group.size)) is not None:
                self.selected = group, unit
                self.canvas.update()
                return

    @property
    def has_lines(self) -> bool:
        return is_followed_by_hand(self.network)

    def set_step(self, step: Step, cells: list[Step], links: Sequence[Link]) -> None:
        """Choose what to draw: a diagram of these links with the numbers of `step`, or the kind's own `cells`."""
        network, self.step, self.cells = self.network, step, cells
        self.content = None if step_drawings(network).draw_inside else DiagramContent(network, step, links)

    def scales(self) -> list[ColourScale]:
        """Return the key to the diagram's colours."""
        if not self.content:
            return []
        weights = [ColourScale("weight", WEIGHT_LIMIT)] if self.has_lines or self.selected else []
        return [ColourScale("activation"), *weights]

    def draw_inside(self, painter: FigurePainter, rect: QRectF, part: str = "") -> None:
        """Draw the step, or a chosen part of it."""
        if self.content:
            Diagram(DiagramLayout(painter, self.content, rect), self.selected, self.select, self.has_lines).draw()
        elif draw := step_drawings(self.network).draw_inside:
            draw(painter, rect, self.network, self.cells, part)

    def explain_unit(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Write out the chosen unit's sum, and return the room that is left above it."""
        if not self.selected or self.selected[0] not in self.step.units:
            return rect
        group, unit = self.selected
        if group in self.step.sums:
            text = formula(self.network, group, unit, self.step.sums[group])
        else:
            value = self.step.units[group][unit]
            text = f"{group.label}, {group.unit_name(unit)}: {value:.2f}, which is copied from elsewhere"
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
        if wire.destination == group:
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
    rows: list[list[object]] = [[group.label, group.unit_name(at), value] for group, at, value in units]
    for name, values in step.inner.items():
        rows += ([name, f"unit {at}", value] for at, value in enumerate(values.tolist(), 1))
    return rows


class NetworkView(DiagramView):
    """Draws the last step of encoding the current item, and what each decoder makes of its result."""

    key, title = "network", "Network"
    tab = "Network"
    needs = 32, 20
    tip = "What parts does the network have, and how active is each unit?"

    def build(self) -> None:
        self.style_choice = Choice("Show", self.canvas.update)
        self._usual_style = _BANDS
        self.canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.arrange("Show", self.style_choice, None)

    @property
    def has_lines(self) -> bool:
        return self.style_choice.chosen == _LINES

    def options(self) -> list[Option]:
        """Return the choices of what to show."""
        return [_BANDS, _LINES, _HEAT_MAPS]

    def rebuild(self) -> None:
        self.style_choice.offer(self.options())
        usual = _LINES if is_followed_by_hand(self.network) else _BANDS
        if self._usual_style != usual:
            self._usual_style = usual
            self.style_choice.pick_key(usual.key)

    def refresh(self) -> None:
        document, network = self.document, self.network
        self._focus = document.trainer.focus if document.is_training else None
        self.query, number = self._focus or (document.current, None)
        query = _through_a_net(network, self.query)
        steps = narrator_of(network).overview(query, number)
        self.set_step(_in_one_step(network, steps), steps, _links_in_order(network, query))
        self._text = network.language(query.route.source).show(query.structure)
        if not self.content:
            self.show_controls(False)  # They choose how a diagram's weights are drawn.

    def frame(self) -> Frame:
        if self.content and self.style_choice.chosen == _HEAT_MAPS:
            return Frame("All the weights, layer by layer", "Each row has the weights into one unit.")
        note = ""
        if self._focus:
            note = "It is learning this item now."
        elif not (self.document.snapshot.is_trained or self.document.is_training):
            note = "It is not trained yet."
        elif self.content and self.step.moves:
            note = "Read from the bottom to the top. Each loop copies a pattern back, to be used in the next step."
        hint = "Click a unit to see its weights and its sum." if self.content else ""
        return Frame(f"The network, given {quoted(self._text, _LONGEST_ITEM)}", note, hint, key=self.scales())

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        if self.content and self.style_choice.chosen == _HEAT_MAPS:
            matrices = {link.layer: self.network.weights.matrix(link.layer) for link in self.content.links}
            _draw_layers(painter, rect, self.network, matrices, ColourScale("weight", WEIGHT_LIMIT))
        else:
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
    for origin, destination in network.copies:
        if origin.group not in step.sums or origin.group.role not in ("output", "result"):
            continue
        pattern = step.units[origin.group][origin.group.stretch(origin.part)]
        if origin.group.role == "output":
            is_copied = not isinstance(step.holds.get(origin), Label)  # A word goes no further.
        else:
            is_copied = np.array_equal(pattern, step.units.get(destination.group, ()))
        if is_copied:
            step.moves.append(Move(origin, destination))
    return step


def _links_in_order(network: Network, query: Query) -> list[Link]:
    """Return the links to draw, the query's own first, as a diagram of a large network has room only for some."""
    own_net = network.nets.get(query.route.name, [])
    spaces = network.space(query.route.source), network.space(query.route.target)
    links = sorted(network.links, key=lambda link: link.layer not in own_net)
    if len({group for link in links for group in link[1:3] if group.role == "hidden"}) > 2:
        links = [link for link in links if {group for group in link[1:3] if group.role == "hidden"} <= set(spaces)]
    if not own_net and len({network.space(column) for column in network.encoded_columns}) == 1:
        links = [link for link in links if link.target.role not in NET_ROLES]
    # Only the outermost inputs have room for their loops.
    if sum(link.source.role == "input" for link in links) > 2:
        colours = [network.colour(query.route.source), network.colour(query.route.target)]

        def place(link: Link) -> int:
            colour = link.source.colour if link.source.role == "input" else link.target.colour
            return 0 if colour == colours[0] else 2 if colour == colours[1] else 1

        links.sort(key=place)
    return links


_SIDE_SHARE = 0.3


class StepView(DiagramView, SteppingView):
    """Draws the inside of one step, and beside it the item, the likeliest words or the errors."""

    key, title = "step", "One step"
    zoom_text, zoom_key = "Zoom out", "unrolled"
    is_listed = False
    needs = 36, 22
    tip = "What happens inside one step? This shows its units and their sums."

    def rebuild(self) -> None:
        self.stepper.part.offer(step_drawings(self.network).parts(self.network))
        self.stepper.part.setVisible(self.stepper.part.count() > 0)

    def refresh(self) -> None:
        self.trace = self.document.current_trace
        self.steps = self.trace.steps
        if self.document.is_showing_learning and not self.trace.is_learning:
            self.steps = [replace(self.steps[0], title="Nothing to learn", caption=why_nothing_to_learn(), detail="")]
        self.stepper.follow(len(self.steps), 0)
        step = self.steps[self.stepper.at]
        # The diagram has all the layers that the item uses, so that it holds still from step to step.
        used = {summed.layer for other in ([step] if step.correction else self.steps) for summed in other.sums.values()}
        links = [link for link in self.network.links if link.layer in used]
        self.set_step(step, step.correction.judged[-1:] if step.correction else [step], links)

    def frame(self) -> Frame:
        return Frame(self.step.title, key=self.scales(), caption=self.step.text, keeps_headline=True)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        room = self.explain_unit(painter, cut(rect, bottom=painter.em * 0.3))
        if not painter.is_narrow(rect):
            side, column = cut(room, left=room.width() * (1 - _SIDE_SHARE)), self.step.column
            item, colour = self.network.language(column).show(self.step.structure), self.colour_of(column)
            heading = band(side, 0, painter.em * 2.5)
            painter.draw_fitted(heading, item, colour=colour, most=1.3 * painter.word_size, bold=True)
            side = cut(side, top=heading.height())
            room = cut(room, right=side.width() + painter.em)
            if self.step.correction:
                self._draw_changes(painter, self._draw_errors(painter, side))
            elif self.step.words:
                self._draw_words(painter, side)
        self.draw_inside(painter, room, self.stepper.part.chosen.key)

    def data(self) -> Table:
        rows = [[at, step.title, *unit] for at, step in enumerate(self.steps, 1) for unit in unit_rows(step)]
        return [["step", "title", "group", "unit", "activation"], *rows]

    def _draw_words(self, painter: FigurePainter, rect: QRectF) -> None:
        """Draw a bar for each of the words that came nearest to the output."""
        theme, is_answer = painter.theme, self.trace.measure == "activation"
        title = "Activation of each answer" if is_answer else "Nearest words, and their distance"
        rect = cut(rect, top=painter.draw_fitted(rect, title, colour=theme.muted, most=SMALL, least=SMALL))
        height = rect.height() / len(self.step.words)
        for at, word in enumerate(self.step.words):
            bars, farthest = [], max(2.0, word.candidates[-1][1])
            for rank, (name, value) in enumerate(word.candidates):
                colour = theme.muted if rank else theme.weak if word.weak else theme.good
                bars.append(Bar(name, value if is_answer else 1 - value / farthest, f"{value:.2f}", colour, not rank))
            draw_bars(painter, band(rect, at * height, height - painter.em * 0.4), bars, painter.word_size)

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
                colour, limit = painter.theme.colour(group.colour), 1 if name == "error" else None
                draw_tile(painter, tile, values, colour, limit=limit, name=name)
        return cut(rect, top=em * 1.3 + len(rows) * pitch)

    def _draw_changes(self, painter: FigurePainter, rect: QRectF) -> None:
        """Draw a heat map of the change in each layer's weights."""
        correction, em = self.step.correction, painter.em
        if not correction or rect.height() < em * 4:
            return
        changed = correction.change.differences()
        if not self.content:
            # Such a network has many layers. Those of the step that is drawn are enough.
            used = {summed.layer for step in self.cells for summed in step.sums.values()}
            changed = {layer: delta for layer, delta in changed.items() if layer in used}
        limit = max(map(usual_limit, changed.values()), default=1)
        painter.note(band(rect, 0, em), "How each weight will change")
        _draw_layers(painter, cut(rect, top=em), self.network, changed, ColourScale("change", limit))


def _draw_layers(
    painter: FigurePainter, rect: QRectF, network: Network, matrices: Mapping[Layer, Floats], scale: ColourScale
) -> None:
    """Draw a heat map for each of some layers, side by side, with their key beneath."""
    em, width = painter.em, rect.width() / max(len(matrices), 1)
    for at, (layer, matrix) in enumerate(matrices.items()):
        box = QRectF(rect.left() + at * width, rect.top() + em, width - 5, max(rect.height() - em * 2.2, 2))
        name, link = narrator_of(network).short_title(layer), network.link(layer)
        colour = painter.theme.colour(outer_group(link).colour)
        size = painter.fitting_size(name, box.width(), 1, SMALL / 2, bold=False)
        painter.quote(band(box, 0, em).translated(0, -em), name, colour=colour, size=size)
        painter.cells(box, matrix, scale.limit)
        painter.box(box, outline=painter.theme.rule)
        painter.cell_tips(box, matrix.shape, partial(_weight_tip, link, matrix))
    draw_key(painter, band(rect, -em, em), [scale])


def _weight_tip(link: Link, matrix: Floats, row: int, column: int) -> str:
    ends = f"{link.source.unit_name(column)} → {link.target.unit_name(row)}"
    return f"{link.layer.name}, {ends}: {matrix[row, column]:+.4g}"
