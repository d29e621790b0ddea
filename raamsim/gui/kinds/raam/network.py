"""The RAAM's Network view, with Chrisman's Figures 2 and 3: two spaces and a net, or one shared space."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from raamsim.gui.drawing.fitting import fitting_size
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.marks import around, draw_disc, draw_flow
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.views.network import NetworkView
from raamsim.gui.widgets.controls import Option
from raamsim.models.common.network import Network, Query

_BOTH_DESIGNS = Option("designs", "the two designs")
_DESIGNS_TIP = "There are two ways to turn one structure into another"


class _MappingEnd(NamedTuple):
    """One end of a mapping: its column, an item of that, and its colour."""

    name: str
    example: str
    colour: str


class _Mapping(NamedTuple):
    """A mapping between two columns. `is_shared` says which design the run has, or is None for a new decoder."""

    source: _MappingEnd
    target: _MappingEnd
    is_shared: bool | None


class _DesignWords(NamedTuple):
    is_shared: bool
    title: str
    term: str
    point: str


_DESIGNS = (
    _DesignWords(
        False, "Two spaces, and a net", "transformation (Figure 2)", "A net learns to turn one pattern into the other."
    ),
    _DesignWords(True, "One shared space", "confluence (Figure 3)", "Both get the same pattern, so no net is needed."),
)


class RaamNetworkView(NetworkView):
    """Adds the two designs to the view of a RAAM that maps one structure to another."""

    def options(self) -> list[Option]:
        return [*super().options(), _BOTH_DESIGNS] if "mapping" in self.document.scenario.traits else super().options()

    def refresh(self) -> None:
        super().refresh()
        self._mapping = _mapping(self.document.network, self.query) if _BOTH_DESIGNS in self.options() else None

    def frame(self) -> Frame:
        return Frame(_DESIGNS_TIP) if self.style_choice.chosen == _BOTH_DESIGNS else super().frame()

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        if self._mapping and self.style_choice.chosen == _BOTH_DESIGNS:
            _draw_designs(painter, rect, self._mapping)
        else:
            super().draw(painter, rect)


def _mapping(network: Network, query: Query) -> _Mapping:
    """Return the mapping of the query's route, or else the nearest to it."""
    routes = [route for route in network.routes if not route.is_autoassociation] or network.routes
    route = min(routes, key=lambda r: (r.via == "decoder", r != query.route, r.source != query.route.source))
    dataset, usable = network.dataset, network.task(route).usable
    own_rows = dataset.rows_of(query.route.source, query.structure)
    row = next((row for row in (*own_rows, int(usable.argmax())) if usable[row]), None)
    source, target = (
        _MappingEnd(
            column, column if row is None else dataset.text(column, row), theme().colour(network.colour(column))
        )
        for column in (route.source, route.target)
    )
    return _Mapping(source, target, None if route.via == "decoder" else not route.via)


def _draw_designs(painter: FigurePainter, rect: QRectF, mapping: _Mapping) -> None:
    """Draw the designs side by side, as large as the room allows."""
    unit = min(rect.height() / 21, rect.width() / 44)
    width, scale, theme = (rect.width() - unit) / 2, unit / painter.em, painter.theme
    room = width - unit * 1.6
    title_size = fitting_size(painter, [design.title for design in _DESIGNS], room, scale * 1.5, SMALL)
    note_size = fitting_size(painter, [design.point for design in _DESIGNS], room, scale, SMALL, bold=False)
    for at, design in enumerate(_DESIGNS):
        card = QRectF(rect.left() + at * (width + unit), rect.top(), width, rect.height())
        inner = cut(_draw_card(painter, card, design.is_shared == mapping.is_shared, note_size), unit / 2, 0, unit / 2)
        painter.text(band(inner, unit * 0.5, unit * 1.6), design.title, CENTRE, size=title_size, bold=True)
        painter.text(band(inner, unit * 2.2, unit), f"Chrisman's {design.term}", CENTRE, theme.muted, note_size)
        painter.paragraph(band(inner, -unit * 2.4, unit * 2.4), design.point, CENTRE, size=note_size)
        picture = cut(inner, top=unit * 3.8, bottom=unit * 2.5)
        examples = [end.example for end in mapping[:2]]
        size = fitting_size(painter, examples, picture.width() / 2 - unit / 2, scale * 1.3, SMALL)
        _draw_design(painter, picture, mapping, design.is_shared, examples, size, unit)


def _draw_card(painter: FigurePainter, rect: QRectF, is_marked: bool, size: float) -> QRectF:
    """Draw a design's border, with a mark if it is this run's, and return the room inside."""
    theme, height = painter.theme, painter.em * size * 1.25
    frame = cut(rect, 1, 1, 1, height / 2)
    painter.box(
        frame, "", theme.accent if is_marked else theme.rule, 2.5 * painter.pixel if is_marked else 1, height / 2
    )
    if is_marked:
        mark = QRectF(0, 0, painter.width("this run", size, True) + height, height)
        mark.moveCenter(QPointF(frame.center().x(), frame.bottom()))
        painter.box(mark, theme.accent, radius=height / 2)
        painter.text(mark, "this run", CENTRE, theme.on_accent, size, True)
    return cut(rect, bottom=height)


def _draw_design(
    painter: FigurePainter, rect: QRectF, mapping: _Mapping, is_shared: bool, texts: list[str], size: float, unit: float
) -> None:
    """Draw the source going down through its encoder to a point in a space, and the target coming up from one."""
    theme, ends, words = painter.theme, (mapping.source, mapping.target), band(rect, 0, painter.em * size)
    spaces = band(rect, -rect.height() * 0.42, rect.height() * 0.42)
    xs = [rect.left() + rect.width() * share for share in (0.25, 0.75)]
    dot = unit * 0.42
    if is_shared:
        points = [spaces.center()] * 2
        _draw_space(painter, cut(spaces, spaces.width() * 0.14, 0, spaces.width() * 0.14), theme.ink)
    else:
        points = [QPointF(rect.left() + rect.width() * share, spaces.center().y()) for share in (0.2, 0.8)]
        for end, point in zip(ends, points, strict=True):
            width = rect.width() * 0.36
            _draw_space(painter, QRectF(point.x() - width / 2, spaces.top(), width, spaces.height()), end.colour)
        _draw_use(painter, points[0], points[1], (dot * 1.6, dot * 1.6), "T", theme.ink, unit)
    tops = [QPointF(x, words.bottom() + unit * 0.2) for x in xs]
    _draw_use(painter, tops[0], points[0], (0, dot * 1.8), "E", mapping.source.colour, unit)
    _draw_use(painter, points[1], tops[1], (dot * 1.8, 0), "D", mapping.target.colour, unit)
    for end, text, x, point in zip(ends, texts, xs, points, strict=True):
        width = rect.width() / 2 - 4
        painter.quote(QRectF(x - width / 2, words.top(), width, words.height()), text, CENTRE, end.colour, size, True)
        painter.box(around(point, dot), theme.ink if is_shared else end.colour, radius=dot)
    names = ["one pattern for both"] if is_shared else [end.name for end in ends]
    for name, point, end in zip(names, points, ends, strict=False):
        width, colour = rect.width() * (0.6 if is_shared else 0.3), theme.ink if is_shared else end.colour
        line = QRectF(point.x() - width / 2, point.y() + dot * 1.3, width, unit * 1.1)
        size = fitting_size(painter, name, width, unit / painter.em, SMALL, bold=False)
        painter.quote(line, name, CENTRE, colour, size)


def _draw_space(painter: FigurePainter, rect: QRectF, colour: str) -> None:
    tint = QColor(colour)
    tint.setAlphaF(0.1)
    painter.qt.setPen(QPen(QColor(colour), 1.2 * painter.pixel, Qt.PenStyle.DashLine))
    painter.qt.setBrush(tint)
    painter.qt.drawEllipse(rect)


def _draw_use(
    painter: FigurePainter,
    start: QPointF,
    end: QPointF,
    clearances: tuple[float, float],
    letter: str,
    colour: str,
    unit: float,
) -> None:
    """Draw an arrow through a network's disc, stopping short of its two ends."""
    line = QLineF(start, end)
    length = max(line.length(), 1)
    draw_flow(
        painter, [line.pointAt(clearances[0] / length), line.pointAt(1 - clearances[1] / length)], colour, unit * 0.18
    )
    draw_disc(painter, line.pointAt({"E": 0.36, "D": 0.56}.get(letter, 0.5)), unit * 0.95, letter, colour)
