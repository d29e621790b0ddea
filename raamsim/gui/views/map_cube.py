"""The cube of three units, and a flat cut through it."""

from collections.abc import Callable
from itertools import product

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPen, QPolygonF

from raamsim.analysis.geometry import Cut
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.drawing.scatter import Name, lines_of, points_of

# From vectors shaped (points, units) to pixels shaped (points, 2).
Placer = Callable[[np.ndarray], np.ndarray]
CORNERS = np.array(list(product((0, 1), repeat=3)))
CUT_COLOUR = 4  # Neither of the two groups has it.
_EDGES = np.array([(a, b) for a in CORNERS for b in CORNERS if (b - a).sum() == abs(b - a).sum() == 1])


def draw_cube(painter: FigurePainter, place: Placer, vectors: np.ndarray, cut: Cut | None) -> list[Name]:
    """Each point stands on a stalk, which shows how deep in the cube it lies. Returns the names of the edges."""
    theme = painter.theme
    _fill(painter, place(CORNERS[[0, 2, 6, 4]]), theme.window, theme.window)
    painter.lines(lines_of(place(_EDGES.reshape(-1, 3))), theme.muted, 1, 0.7)
    stalks = np.stack([vectors, vectors * (1, 1, 0)], axis=1)
    painter.lines(lines_of(place(stalks.reshape(-1, 3))), theme.rule)
    if cut:
        colour = theme.colour(CUT_COLOUR)
        _fill(painter, _in_a_ring(place(_crossings(cut))), "#28" + colour[1:], colour)
    names = []
    for unit in range(3):
        middles = place(_EDGES[_EDGES[:, 0, unit] != _EDGES[:, 1, unit]].mean(axis=1))
        outermost = middles[:, 0].argmin() if unit == 2 else middles[:, 1].argmax()
        names.append(Name(middles[outermost], f"unit {unit + 1}", theme.muted))
    return names


def draw_cut_edge_on(painter: FigurePainter, rect: QRectF, x: float) -> None:
    line = np.array([(x, rect.top()), (x, rect.bottom())])
    painter.lines(lines_of(line), painter.theme.colour(CUT_COLOUR), painter.em * 0.2)


def _crossings(cut: Cut) -> np.ndarray:
    """Where the cut passes through the cube's edges."""
    heights = cut.heights(_EDGES)
    is_crossed = (heights[:, 0] < 0) != (heights[:, 1] < 0)
    edges, (start, end) = _EDGES[is_crossed], heights[is_crossed].T
    return np.asarray(edges[:, 0] + (edges[:, 1] - edges[:, 0]) * (start / (start - end))[:, None])


def _in_a_ring(places: np.ndarray) -> np.ndarray:
    across, down = (places - places.mean(axis=0)).T
    return places[np.argsort(np.arctan2(down, across))]


def _fill(painter: FigurePainter, corners: np.ndarray, fill: str, outline: str) -> None:
    painter.qt.setBrush(QColor(fill))
    painter.qt.setPen(QPen(QColor(outline), painter.pixel))
    painter.qt.drawPolygon(QPolygonF(points_of(corners)))
