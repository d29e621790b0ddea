"""A diagram's weights: quiet bands or, when asked for, lines or heat maps."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPolygonF

from raamsim.engine.layers import Weights
from raamsim.gui.drawing.diagrams.blocks import shows_numbers
from raamsim.gui.drawing.diagrams.captions import Captions
from raamsim.gui.drawing.diagrams.layout import Layout
from raamsim.gui.drawing.marks import around
from raamsim.gui.drawing.painter import SMALL, FigurePainter, cell_at, usual_limit
from raamsim.models.common.groups import Group, Link

Unit = tuple[Group, int]
_LINES_PER_LAYER, _LINES_PER_NET_LAYER, _LINES_PER_UNIT = 70, 28, 40
_FEW_WEIGHTS = 60
_MOST_DOTS = 400
# Where a number may stand on its line, from the outer end.
_NUMBER_PLACES = 0.27, 0.42, 0.14, 0.58


def is_sideways(link: Link) -> bool:
    return link.target.role in ("middle", "result")


def facing_edges(source: QRectF, target: QRectF, sideways: bool = False) -> tuple[QLineF, QLineF]:
    """The edge of each that faces the other."""
    if sideways:
        xs = (source.right(), target.left()) if source.left() < target.left() else (source.left(), target.right())
        return QLineF(xs[0], source.top(), xs[0], source.bottom()), QLineF(xs[1], target.top(), xs[1], target.bottom())
    return QLineF(source.topLeft(), source.topRight()), QLineF(target.bottomLeft(), target.bottomRight())


def link_edges(layout: Layout, link: Link) -> tuple[QLineF, QLineF]:
    return facing_edges(layout.places[link.source].rect, layout.places[link.target].rect, is_sideways(link))


def draw_band(painter: FigurePainter, edges: tuple[QLineF, QLineF], colour: str, is_active: bool) -> None:
    """Stands for all the weights between two groups."""
    tint = QColor(colour)
    tint.setAlphaF(0.17 if is_active else 0.06)
    painter.qt.setPen(Qt.PenStyle.NoPen)
    painter.qt.setBrush(tint)
    painter.qt.drawPolygon(QPolygonF([edges[0].p1(), edges[0].p2(), edges[1].p2(), edges[1].p1()]))


class WeightMarks:
    def __init__(self, painter: FigurePainter, layout: Layout, links: list[Link], weights: Weights) -> None:
        self._painter, self._layout, self._weights = painter, layout, weights
        self._matrices = {link: weights.matrix(link.layer) for link in links}
        self.limit = max([1, *map(usual_limit, self._matrices.values())])

    def draw_lines(self, link: Link, is_active: bool, selected: Unit | None) -> None:
        """The strongest weights: of the whole layer, or of the selected unit."""
        matrix, theme = self._matrices[link], self._painter.theme
        flat, chosen = matrix.ravel(), self._chosen(link, selected)
        most = _LINES_PER_UNIT if selected else _LINES_PER_NET_LAYER if is_sideways(link) else _LINES_PER_LAYER
        if len(chosen) > most:
            chosen = chosen[np.argpartition(np.abs(flat[chosen]), -most)[-most:]]
        ends = self._ends(link, chosen).tolist()
        strengths = np.ceil(np.minimum(np.abs(flat[chosen]) / self.limit, 1) * 5) * np.sign(flat[chosen])
        is_bold = matrix.size <= _FEW_WEIGHTS or selected
        for strength, lines in groupby(sorted(zip(strengths.tolist(), ends, strict=True)), lambda pair: pair[0]):
            opacity = (0.3 + 0.14 * abs(strength)) * (1 if is_active or selected else 0.25)
            width = abs(strength) * 0.9 * self._painter.pixel if is_bold else 0
            colour = theme.weight[-1] if strength > 0 else theme.weight[0]
            self._painter.lines([QLineF(*line) for _, line in lines], colour, width, opacity)

    def draw_dots(self, link: Link, selected: Unit) -> None:
        """On each unit that the selected one is joined to, a dot as large as their weight."""
        painter = self._painter
        placed = self._layout.places[link.source if selected[0] == link.target else link.target]
        weights = self._matrices[link].ravel()[self._chosen(link, selected)]
        has_text = any(block.form == "named" or shows_numbers(painter, block) for block in placed.blocks)
        if has_text or len(weights) > _MOST_DOTS:
            return
        radii = np.sqrt(np.minimum(np.abs(weights) / self.limit, 1)) * placed.cell(0).height() * 0.42
        for (x, y), radius, weight in zip(placed.centres.tolist(), radii.tolist(), weights.tolist(), strict=True):
            colour = painter.theme.weight[-1 if weight > 0 else 0]
            painter.box(around(QPointF(x, y), radius), colour, painter.theme.canvas, 1, radius)

    def write_numbers(self, captions: Captions, link: Link, selected: Unit | None) -> None:
        """Each weight on its line, and each bias beside its unit."""
        theme, chosen = self._painter.theme, self._chosen(link, selected)
        size = max(SMALL, round(self._layout.unit / self._painter.em, 1))
        for weight, ends in zip(self._matrices[link].ravel()[chosen], self._ends(link, chosen).tolist(), strict=True):
            line, colour = QLineF(*ends), theme.weight[-1 if weight > 0 else 0]
            for share in _NUMBER_PLACES:
                point = line.pointAt(1 - share if link.target.role == "output" else share)
                if captions.write(_signed(weight), point, colour, size, True, on_plate=True):
                    break
        for unit, bias in enumerate(self._weights.bias(link.layer).tolist()):
            cell = self._layout.places[link.target].cell(unit)
            point = QPointF(cell.right() + 4 * self._painter.pixel, cell.center().y())
            captions.write("bias", point, theme.muted, toward=(1, -1))
            captions.write(_signed(bias), point, theme.weight[-1 if bias > 0 else 0], size, toward=(1, 1))

    def draw_heat_maps(self, link: Link) -> list[QRectF]:
        """One for each part of the link's outer group, with a column for each of its units. Returns where."""
        places, gap = self._layout.places, self._painter.em * 0.5
        source, target = places[link.source].rect, places[link.target].rect
        if is_sideways(link):
            left, right = sorted(edge.x1() for edge in link_edges(self._layout, link))
            rect = QRectF(left + gap, target.top(), max(right - left - 2 * gap, 2), target.height())
            self._draw_heat_map(link, rect, slice(0, link.source.size))
            return [rect]
        outer, top, bottom = link.source, target.bottom() + gap * 3.4, source.top() - gap
        if link.target.role == "output":
            outer, top, bottom = link.target, target.bottom() + gap, source.top() - gap * 3.4
        rects = []
        for part, block in enumerate(places[outer].blocks):
            rects.append(QRectF(block.rect.left(), top, block.rect.width(), max(bottom - top, 2)))
            self._draw_heat_map(link, rects[-1], outer.stretch(part))
        return rects

    def _draw_heat_map(self, link: Link, rect: QRectF, units: slice) -> None:
        painter, matrix, is_decoder = self._painter, self._matrices[link], link.target.role == "output"
        shown = (matrix.T if is_decoder else matrix)[:, units]
        painter.cells(rect, shown, self.limit)
        painter.box(rect, outline=painter.theme.rule)

        def tip(point: QPointF) -> str:
            row, column = cell_at(rect, shown.shape, point)
            to, origin = (units.start + column, row) if is_decoder else (row, units.start + column)
            names = f"{link.source.unit_name(origin)} → {link.target.unit_name(to)}"
            return f"{link.layer.name}, {names}: {matrix[to, origin]:+.3f}"

        painter.spot(rect, tip)

    def _chosen(self, link: Link, selected: Unit | None) -> NDArray[np.intp]:
        """Places in the flattened matrix: all of them, or those of the selected unit."""
        outputs, inputs = link.target.size, link.source.size
        if not selected:
            return np.arange(outputs * inputs)
        group, unit = selected
        return unit * inputs + np.arange(inputs) if group == link.target else np.arange(outputs) * inputs + unit

    def _ends(self, link: Link, chosen: NDArray[np.intp]) -> NDArray[np.float64]:
        """Shaped (weights, 4): from x and y, to x and y."""
        targets, sources = np.divmod(chosen, link.source.size)
        places = self._layout.places
        ends = np.hstack([places[link.source].centres[sources], places[link.target].centres[targets]])
        if places[link.source].blocks[0].form == "apart":
            # From edge to edge, which leaves room for the biases.
            ends += (0, -places[link.source].cell(0).height() / 2, 0, places[link.target].cell(0).height() / 2)
        return ends


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−")
