"""The RAAM's own views: the two designs for a mapping, and the confluence of two partners' patterns."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.analysis.representations import (
    MOST_ROWS,
    Distances,
    are_pulled_together,
    confluent_columns,
    mean_distances,
    paired_columns,
    stranger_to,
)
from raamsim.data.text import capitalised
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats
from raamsim.errors import UserError
from raamsim.gui.drawing.chart import Curve, EpochChart
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.marks import around, draw_disc, draw_flow, draw_tile, fitted_tile, tile_shape
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import Table, View
from raamsim.gui.views.network import NetworkView
from raamsim.gui.views.scores import axis_of, is_sampled, series_of
from raamsim.gui.widgets.controls import Option, check
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Route
from raamsim.scenario.schema import Scenario

_BOTH_DESIGNS = Option("designs", "the two designs")
# Each design's title, Chrisman's name for it, and its point.
_TWO_SPACES = "Two spaces, and a net", "transformation (Figure 2)", "A net learns to turn one pattern into the other."
_ONE_SPACE = "One shared space", "confluence (Figure 3)", "Both get the same pattern, so no net is needed."


class _MappingEnd(NamedTuple):
    """One end of a mapping: its column, an item of that, and its colour."""

    name: str
    example: str
    colour: str


class RaamNetworkView(NetworkView):
    """Adds the two designs to the view of a RAAM that maps one structure to another."""

    def options(self) -> list[Option]:
        return [*super().options(), _BOTH_DESIGNS] if "mapping" in self.document.scenario.traits else super().options()

    def frame(self) -> Frame:
        if self.style_choice.chosen == _BOTH_DESIGNS:
            return Frame("There are two ways to turn one structure into another")
        return super().frame()

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        if self.style_choice.chosen != _BOTH_DESIGNS:
            super().draw(painter, rect)
            return
        route, ends = _nearest_mapping(self.network, self.query)
        painter = painter.filling(rect, 44, 21, most=4)
        beyond = (rect.width() + painter.em) / 2
        for is_shared, card in ((False, cut(rect, right=beyond)), (True, cut(rect, beyond))):
            is_used = route.via == (None if is_shared else "net")
            room = _draw_card(painter, card, _ONE_SPACE if is_shared else _TWO_SPACES, is_used)
            _draw_design(painter, room, ends, is_shared)


def _nearest_mapping(network: Network, query: Query) -> tuple[Route, list[_MappingEnd]]:
    """Return the query's route if it is a mapping, or else the nearest to it, and that route's two ends."""
    routes = [route for route in network.routes if not route.is_autoassociation] or network.routes
    route = min(routes, key=lambda r: (r.via == "decoder", r != query.route, r.source != query.route.source))
    dataset, usable = network.dataset, network.task(route).usable
    row = next((row for row in dataset.rows_of(query.route.source, query.structure) if usable[row]), usable.argmax())
    return route, [
        _MappingEnd(column, dataset.text(column, int(row)), theme().colour(network.colour(column)))
        for column in (route.source, route.target)
    ]


def _draw_card(painter: FigurePainter, rect: QRectF, words: tuple[str, str, str], is_used: bool) -> QRectF:
    """Draw a design's border and its words, and return the room for its picture. This run's design is marked."""
    em, theme, (title, term, point) = painter.em, painter.theme, words
    painter.box(cut(rect, 1, 1, 1, 1), "", theme.accent if is_used else theme.rule, 2.5 * painter.pixel, em / 2)
    inner = cut(rect, em / 2, em / 2, em / 2, em / 2)
    painter.draw_fitted(band(inner, 0, em * 1.8), title, CENTRE, "", 1.6, SMALL, bold=True)
    if painter.least_points:  # A slide has no room for small print.
        return cut(inner, top=em * 3)
    painter.text(band(inner, em * 1.8, em), f"Chrisman's {term}", CENTRE, theme.muted)
    painter.text(band(inner, -em * 2.2, em), point, CENTRE)
    painter.text(band(inner, -em, em), "this run" if is_used else "", CENTRE, theme.accent, bold=True)
    return cut(inner, top=em * 3.4, bottom=em * 2.6)


def _draw_design(painter: FigurePainter, rect: QRectF, ends: list[_MappingEnd], is_shared: bool) -> None:
    """Draw the source going down through its encoder to a point in a space, and the target coming up from one."""
    em, ink, half = painter.em, painter.theme.ink, rect.width() / 2
    size = painter.fitting_size([end.example for end in ends], half - em / 2, 1.6, SMALL)
    words = [QRectF(left, rect.top(), half, em * size) for left in (rect.left(), rect.center().x())]
    for end, place in zip(ends, words, strict=True):
        painter.quote(place, end.example, CENTRE, end.colour, size, bold=True)
    row = band(rect, -rect.height() * 0.42, rect.height() * 0.42)
    if is_shared:
        points = [_draw_space(painter, cut(row, half * 0.3, 0, half * 0.3), "one pattern for both", ink)] * 2
    else:
        rooms = cut(row, right=half * 1.25), cut(row, half * 1.25)
        points = [_draw_space(painter, room, end.name, end.colour) for room, end in zip(rooms, ends, strict=True)]
        _draw_use(painter, QLineF(*points), "T", ink)
    _draw_use(painter, QLineF(words[0].center() + QPointF(0, em * 0.4), points[0]), "E", ends[0].colour)
    _draw_use(painter, QLineF(points[1], words[1].center() + QPointF(0, em * 0.4)), "D", ends[1].colour)


def _draw_space(painter: FigurePainter, rect: QRectF, name: str, colour: str) -> QPointF:
    """Draw a space of patterns, with one named point in it, and return that point."""
    em = painter.em
    painter.box(rect, painter.theme.window, colour, painter.pixel, em * 2)
    painter.box(around(rect.center(), em * 0.42), colour, radius=em * 0.42)
    painter.quote(band(rect, rect.height() / 2 + em * 0.6, em * 1.1), name, CENTRE, colour)
    return rect.center()


def _draw_use(painter: FigurePainter, line: QLineF, letter: str, colour: str) -> None:
    """Draw an arrow through a network's disc, stopping short of its two ends."""
    em = painter.em
    short = em * 0.7 / max(line.length(), 1)
    draw_flow(painter, [line.pointAt(short), line.pointAt(1 - short)], colour, em * 0.18)
    draw_disc(painter, line.pointAt({"E": 0.4, "D": 0.55}.get(letter, 0.5)), em * 0.95, letter, colour)


_PARTNERS_COLOUR = 4  # No port of a built-in network has it.
_ALIKE = 2.0  # Two patterns are alike if strangers are, on average, so many times as far apart.
_LEAST_SPREAD = 0.05  # Until strangers differ by this much in a typical unit, no two patterns are called unlike.
_CLOSER, _EQUAL = 1.25, 1.01  # Partners are closer than strangers, or just as far apart, at these ratios of the means.
_CONFLUENT = 3.0  # The ratio at which the headline calls it confluence.
_MARGIN = 0.15  # Beside a tile, as a share of its column.


class ShownItem(NamedTuple):
    """An item with its representation."""

    role: str
    column: str
    text: str
    pattern: Floats


class ConfluenceView(View):
    """Shows an item's pattern between its partner's and a stranger's, and the mean distances during training."""

    key, title = "confluence", "Confluence"
    leads = True
    tip = "Do an item and its partner get the same pattern?"
    period = 0.03
    needs = 34, 18

    def build(self) -> None:
        self.kept["no-curves"] = self.no_curves = check("Hide the curves", "Show only the patterns", self.invalidate)
        self.arrange(self.no_curves, None)

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return super().suits(scenario) and "mapping" in scenario.traits

    def refresh(self) -> None:
        self._means = mean_distances(self.network)
        self._axis = axis_of(self.document)
        self.partner, self.item, self.stranger = self._three_items()
        partners = self._curve("partners", theme().colour(_PARTNERS_COLOUR))
        self._curves = [self._curve("strangers", theme().muted), partners]

    def frame(self) -> Frame:
        return Frame(self._headline(), warning=self._warning())

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        if self.no_curves.isChecked() or painter.is_narrow(rect):
            self._draw_items(painter, cut(rect, top=rect.height() / 7))
            return
        chart_height = max(rect.height() * (0.4 if painter.is_short(rect) else 0.44), em * 7.5) if self._means else 0
        used = self._draw_items(painter, cut(rect, bottom=chart_height + em * 0.8))
        if self._means:
            self._draw_chart(painter, cut(rect, top=used + em * 0.8))

    def data(self) -> Table:
        yield ["epoch", "mean distance between partners", "mean distance between strangers"]
        strangers, partners = (curve.points for curve in self._curves)
        yield from ([epoch, near, far] for (epoch, near), (_, far) in zip(partners, strangers, strict=True))

    def _headline(self) -> str:
        if not self._means:
            return "There is no distance to measure: it takes two pairs, with patterns of one size"
        partners, strangers = self._means
        if strangers <= _CLOSER * partners:
            lead = "No confluence" if self.network.learned_from else "Before training"
            likeness = "hardly" if partners < strangers / _EQUAL else "no"
            return f"{lead}: partners' patterns are {likeness} more alike than strangers'"
        if strangers < _CONFLUENT * partners:
            return f"On average, partners still differ, but are {strangers / partners:.1f} times closer than strangers"
        times = f"{strangers / partners:.1f} times closer than strangers" if partners else "the very same"
        return f"Confluence: on average, the patterns of partners are {times}"

    def _warning(self) -> str:
        """Return what would mislead, if it went unsaid."""
        scenario, network = self.document.scenario, self.network
        if getattr(scenario.settings, "shuffle_pairs", False):
            return "A control: these partners were matched at random, so they share no meaning."
        if any(route.via for route in network.routes) and not confluent_columns(network):
            return "Here a further net maps an item to its partner, so their patterns need not be alike."
        return "The modern training method makes partners similar on purpose." if are_pulled_together(network) else ""

    def _three_items(self) -> tuple[ShownItem | None, ShownItem, ShownItem | None]:
        """Return the partner, the current item and a stranger."""
        document, network = self.document, self.network
        route, structure = document.current
        item = self._shown("", route.source, structure)
        pairs = [pair for pair in paired_columns(network) if route.source in pair]
        pairs.sort(key=lambda pair: set(pair) != {route.source, route.target})
        if not pairs:
            return None, item, None
        other = next(column for column in pairs[0] if column != route.source)
        rows = network.dataset.rows_of(route.source, structure)
        partners = [network.dataset.structures[other][row] for row in rows if network.dataset.filled[other][row]]
        role = "its partner" if partners else "the network's answer"
        partners = partners or self._answers(other)
        row = stranger_to(network, other, partners)
        partner = self._shown(role, other, partners[0]) if partners else None
        stranger = None if row is None else self._shown("a stranger", other, network.dataset.structures[other][row])
        return partner, item, stranger

    def _answers(self, column: str) -> list[Structure]:
        """Return the network's output for the current item in this column, if the network can read it back."""
        network, (current, structure) = self.network, self.document.current
        language = network.language(column)
        for route in network.routes:
            if (route.source, route.target) == (current.source, column):
                with suppress(UserError):
                    return [language.parse(language.show(network.follow(Query(route, structure)).structures[0]))]
        return []

    def _shown(self, role: str, column: str, structure: Structure) -> ShownItem:
        network = self.network
        text, pattern = network.language(column).show(structure), network.encode(column, [structure])[0]
        return ShownItem(role, column, text, pattern)

    def _curve(self, name: str, colour: str) -> Curve:
        """Return the curve of one mean distance. It ends at the present weights, even if they were edited."""
        at, now = Distances._fields.index(name), self.document.snapshot.exact_epoch
        points, later = series_of(self.document, lambda point: point.distances[at] if point.distances else None)
        points = [point for point in points if point[0] < now] + ([(now, self._means[at])] if self._means else [])
        return Curve(name, colour, points, later, is_bold=name == "partners")

    def _draw_items(self, painter: FigurePainter, rect: QRectF) -> float:
        """Draw the three items side by side, and return the height that they take."""
        em, width = painter.em, rect.width() / 3
        items = self.partner, self.item, self.stranger
        most = max(min(rect.height() / em / 7, 1.7), painter.word_size)
        size = painter.fitting_size([shown.text for shown in items if shown], width - em, most, painter.word_size)
        lines = 2 if any(painter.width(shown.text, size, True) > width - em for shown in items if shown) else 1
        words_height, margin = em * (size * lines + 1.6), max(em * 2.7, width * _MARGIN)
        rows, columns = tile_shape(len(self.item.pattern))
        height = min(rect.height(), words_height + max((width - 2 * margin) * rows / columns, em * 4))
        for at, shown in enumerate(items):
            column = QRectF(rect.left() + at * width, rect.top(), width, height)
            if shown:
                self._draw_item(painter, column, cut(column, margin, words_height, margin), shown, size)
            else:
                painter.note(column, "It has no partner." if at == 0 else "There is no stranger.", CENTRE)
        for shown, curve, gap in ((self.partner, self._curves[1], 1), (self.stranger, self._curves[0], 2)):
            if shown and len(shown.pattern) == len(self.item.pattern):
                middle = QPointF(rect.left() + gap * width, rect.top() + (words_height + height) / 2)
                self._draw_likeness(painter, middle, shown, curve.colour)
        return height

    def _likeness(self, shown: ShownItem) -> tuple[str, str, str]:
        """Return a sign, a verdict and the distance. Untrained patterns are all alike, so they get no verdict."""
        distance = float(np.linalg.norm(shown.pattern - self.item.pattern))
        sign, verdict = "↔", ""
        spread = self._means.strangers if self._means and self.network.learned_from else 0
        if spread >= _LEAST_SPREAD * len(shown.pattern) ** 0.5:
            sign, verdict = ("≈", "alike") if distance * _ALIKE <= spread else ("≠", "unlike")
        return sign, verdict, f"{distance:.2f} apart"

    def _draw_likeness(self, painter: FigurePainter, middle: QPointF, shown: ShownItem, colour: str) -> None:
        em, (sign, verdict, apart) = painter.em, self._likeness(shown)
        box = QRectF(middle.x() - em * 2.5, middle.y() - em * 2.1, em * 5, em * 4)
        painter.text(band(box, 0, em * 2.2), sign, CENTRE, colour, 2.4, True)
        painter.text(band(box, em * 2.1, em), verdict, CENTRE, colour, painter.word_size, True)
        if not (verdict and self.is_on_slide):
            painter.text(band(box, em * (3.15 if verdict else 2.1), em), apart, CENTRE, colour, SMALL)

    def _draw_item(self, painter: FigurePainter, rect: QRectF, room: QRectF, shown: ShownItem, size: float) -> None:
        """Draw an item's words at the top of `rect`, and its tile in `room`."""
        em, units = painter.em, len(shown.pattern)
        colour = self.colour_of(shown.column)
        role = shown.role or f"as {units} numbers"
        if painter.width(f"{shown.column}: {role}") < rect.width() - em / 2:
            role = f"{capitalised(shown.column)}: {role}"
        painter.quote(band(rect, 0, em), role, CENTRE, painter.theme.muted)
        words = cut(band(rect, em, 2 * em * size), em / 2, 0, em / 2)
        painter.draw_fitted(words, shown.text, CENTRE, colour, size, size, bold=True)
        draw_tile(painter, fitted_tile(room, units), shown.pattern, colour, is_bold=True, name=shown.column)

    def _draw_chart(self, painter: FigurePainter, rect: QRectF) -> None:
        em, now = painter.em, self.document.snapshot.exact_epoch
        size = max(1.2 if rect.width() >= em * 52 else 1, painter.word_size)
        largest = max(value for curve in self._curves for _, value in (*curve.points, *curve.later))
        # Trained strangers differ by about 0.4 a unit, so the scale seldom has to grow.
        top = np.ceil(max(largest, 0.4 * len(self.item.pattern) ** 0.5) * 2) / 2
        is_sample = is_sampled(self.network, MOST_ROWS)
        title = "Average distance over a sample of the items" if is_sample else "Average distance over all items"
        if now and len(self._curves[0].points) == 1 and not self._curves[0].later:
            title += ". This run kept no curves: reset and train to draw them."
        elif self.network.dataset.held_out.any():
            title += ", unseen ones too"
        used = painter.paragraph(rect, title, colour=painter.theme.muted, size=SMALL)
        has_stages = len(self._axis.stretches) > 1
        right = painter.width("strangers: 00.00", size, True) + em * 0.8
        inside = cut(rect, em * 2, used + em * (1.2 if has_stages else 0.6), right, em * 2.2)
        chart = EpochChart(painter, inside, self._axis, float(top))
        chart.draw_gap(*self._curves)
        chart.draw_grid([0, top], now)
        chart.draw_epochs(now, rect.right())
        chart.draw_stage_names()
        for curve in self._curves:
            chart.draw_curve(curve)
        chart.draw_names([c._replace(name=f"{c.name}: {c.points[-1][1]:.2f}") for c in self._curves], size)
