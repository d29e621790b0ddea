"""Charts of bars, and of curves over training."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.gui.drawing.marks import around
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, SMALL, FigurePainter, band, cut, points_at, tinted
from raamsim.runs.snapshot import EpochAxis

_LATER_OPACITY = 0.25


class Curve(NamedTuple):
    """A named curve. `points` are epochs and values, and `later` is what followed, if the timeline has gone back."""

    name: str
    colour: str
    points: Sequence[tuple[float, float]]
    later: Sequence[tuple[float, float]] = ()
    is_bold: bool = False
    style: str = "line"


class Chart:
    """A scale from `bottom` to `top`, on which bars are drawn. Its numbers and labels stand outside `rect`."""

    def __init__(self, painter: FigurePainter, rect: QRectF, top: float, bottom: float = 0) -> None:
        self.painter, self.rect, self.top, self.bottom = painter, rect, top, bottom

    def y(self, values: ArrayLike) -> np.ndarray:
        """Return the height in the picture of each value."""
        shares = np.minimum((np.asarray(values) - self.bottom) / (self.top - self.bottom), 1)
        return np.asarray(self.rect.bottom() - shares * self.rect.height())

    def slots(self, count: int) -> list[QRectF]:
        """Split the chart into so many columns of equal width."""
        rect, width = self.rect, self.rect.width() / count
        return [QRectF(rect.left() + at * width, rect.top(), width, rect.height()) for at in range(count)]

    def draw_levels(self, levels: Sequence[float], unit: str = "") -> None:
        """Draw a line across the chart at each of these values, with its number at the left."""
        painter, rect, em = self.painter, self.rect, self.painter.em
        for level, y in zip(levels, self.y(levels).tolist(), strict=True):
            painter.lines([QLineF(rect.left(), y, rect.right(), y)], painter.theme.rule)
            painter.note(QRectF(rect.left() - em * 5.3, y - em / 2, em * 5, em), f"{level:g}{unit}", RIGHT)

    def draw_bars(self, values: Sequence[float], colours: Sequence[str], gap: float) -> None:
        """Draw bars side by side, with this share of each slot left empty. Even the shortest bar can be seen."""
        for slot, y, colour in zip(self.slots(len(values)), self.y(values).tolist(), colours, strict=True):
            height = max(self.rect.bottom() - y, self.painter.pixel)
            self.painter.box(band(cut(slot, right=slot.width() * gap), -height, height), colour)

    def draw_numbers(self, xs: Sequence[float], texts: Sequence[str], limit: float = math.inf) -> None:
        """Write each text under its place, unless it would touch an earlier one. None passes `limit` on the right."""
        painter, em = self.painter, self.painter.em
        taken: list[QRectF] = []
        for x, text in zip(xs, texts, strict=True):
            width = painter.width(text, SMALL) + em * 0.5
            box = QRectF(min(x - width / 2, limit - width), self.rect.bottom() + em * 0.3, width, em)
            if not any(map(box.intersects, taken)):
                taken.append(box)
                painter.note(box, text, CENTRE)


class EpochChart(Chart):
    """A chart of curves over the epochs of training, which lie on a logarithmic axis."""

    def __init__(self, painter: FigurePainter, rect: QRectF, axis: EpochAxis, top: float) -> None:
        super().__init__(painter, rect, top)
        self.axis = axis

    def x(self, epochs: ArrayLike) -> np.ndarray:
        """Return how far across the picture each epoch lies."""
        return np.asarray(self.rect.left() + self.axis.shares(epochs) * self.rect.width())

    def draw_grid(self, levels: Sequence[float], now: float, unit: str = "") -> None:
        """Draw the levels, a dashed line where each later stage of training begins, and a line at the present epoch."""
        self.draw_levels(levels, unit)
        xs = self.x([now, *(stretch.first for stretch in self.axis.stretches[1:])]).tolist()
        present, *starts = (QLineF(x, self.rect.top(), x, self.rect.bottom()) for x in xs)
        self.painter.lines(starts, self.painter.theme.muted, style="dashes")
        self.painter.lines([present], self.painter.theme.muted, 1.5, 0.7)

    def draw_stage_names(self) -> None:
        """Write the stages' names in a line above the chart, if there are several."""
        edges = self.x([*(stretch.first for stretch in self.axis.stretches), self.axis.last_epoch]).tolist()
        for stretch, left, right in zip(self.axis.stretches, edges, edges[1:], strict=False):
            room = QRectF(left + 2, self.rect.top() - self.painter.em * 1.2, right - left - 4, self.painter.em)
            if len(self.axis.stretches) > 1 and room.width() > self.painter.em * 2:
                self.painter.quote(room, stretch.name, CENTRE, self.painter.theme.muted, SMALL)

    def draw_epochs(self, now: float, limit: float) -> None:
        """Write the epochs' ticks under the chart, and the present epoch. No text passes `limit` on the right."""
        painter, em = self.painter, self.painter.em
        epochs, texts = zip(*_ticks(self.axis), strict=True)
        self.draw_numbers(self.x(epochs).tolist(), texts, limit)
        line = band(self.rect, self.rect.height() + em * 1.25, em)
        painter.quote(line, f"epochs, on a log scale (now {int(now):,})", CENTRE, painter.theme.muted, SMALL)

    def draw_curve(self, curve: Curve, has_dot: bool = True) -> None:
        """Draw a curve, with a dot at its end, and faintly whatever followed."""
        width = self.painter.em * (0.24 if curve.is_bold else 0.11) * self.painter.word_size
        if curve.later:
            later = self._places([*curve.points[-1:], *curve.later])
            self.painter.polyline(later, tinted(curve.colour, _LATER_OPACITY), width, curve.style)
        places = self._places(curve.points)
        self.painter.polyline(places, curve.colour, width, curve.style)
        if places and has_dot:
            radius = width * 0.8 + self.painter.em * 0.12
            self.painter.box(around(places[-1], radius), curve.colour, radius=radius)

    def draw_gap(self, one: Curve, other: Curve) -> None:
        """Tint the room between two curves, in the second one's colour."""
        self.painter.polygon(self._places([*one.points, *reversed(other.points)]), tinted(other.colour, 0.13))

    def draw_names(self, curves: Sequence[Curve], size: float) -> None:
        """Write each curve's name to the right of its last point, or as near to that as the others allow."""
        painter, pitch = self.painter, self.painter.em * size
        curves = sorted((curve for curve in curves if curve.points), key=lambda curve: -curve.points[-1][1])
        ys = self.y([curve.points[-1][1] for curve in curves]).tolist()
        ys = spread_apart(ys, pitch, lowest=self.rect.bottom() - pitch * 0.3)
        for curve, y in zip(reversed(curves), reversed(ys), strict=True):
            width = painter.width(curve.name, size, curve.is_bold) + 2
            box = QRectF(float(self.x(curve.points[-1][0])) + painter.em * 0.7, y - pitch / 2, width, pitch)
            painter.box(box, tinted(painter.theme.canvas, 0.8))
            painter.text(box, curve.name, LEFT, curve.colour, size, curve.is_bold)

    def _places(self, points: Sequence[tuple[float, float]]) -> list[QPointF]:
        epochs, values = np.reshape(points, (-1, 2)).T
        return points_at(self.x(epochs), self.y(values))


def _ticks(axis: EpochAxis) -> list[tuple[int, str]]:
    """Return the epochs to label, the most wanted first. Within a later stage, they count from its start."""
    ticks = [(stretch.first, f"{stretch.first:,}") for stretch in axis.stretches]
    for stretch in axis.stretches:
        sign = "+" if stretch.first else ""
        powers = [10**power for power in range(len(str(stretch.length)))]
        ticks += [(stretch.first + count, f"{sign}{count:,}") for count in (*powers[1:], 1)]
    return [*ticks, (axis.last_epoch, f"{axis.last_epoch:,}")]


def spread_apart(ys: Sequence[float], pitch: float, lowest: float) -> list[float]:
    """Move the heights of some labels, from the top down, until they are `pitch` apart and none is below `lowest`."""
    spread = list(ys)
    for at in range(1, len(spread)):
        spread[at] = max(spread[at], spread[at - 1] + pitch)
    for at in reversed(range(len(spread))):
        spread[at] = min(spread[at], lowest)
        lowest = spread[at] - pitch
    return spread
