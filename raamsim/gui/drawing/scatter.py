"""Many small marks, and names beside them that cover nothing."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPainterPath, QPolygonF

from raamsim.gui.drawing.painter import CENTRE, FigurePainter

SYMBOLS = "●▲■◆"
_CORNERS = {
    "▲": [(0, -1.2), (1.15, 0.85), (-1.15, 0.85)],
    "■": [(-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)],
    "◆": [(0, -1.2), (1.1, 0), (0, 1.2), (-1.1, 0)],
}
_MOST_AS_SHAPES = 40
# Where a name may stand, the best first: the way from its mark, and how many lines further out.
_WAYS = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (0.8, -0.8), (-0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)] * 4)
_FURTHER = np.repeat([0, 0.7, 1.5, 2.5], 8)


class Name(NamedTuple):
    place: np.ndarray
    text: str
    colour: str
    is_bold: bool = False


def points_of(places: np.ndarray) -> list[QPointF]:
    """From places shaped (points, 2)."""
    return [QPointF(x, y) for x, y in places.tolist()]


def lines_of(ends: np.ndarray) -> list[QLineF]:
    """From ends shaped (lines, 2, 2)."""
    return [QLineF(*line) for line in ends.reshape(-1, 4).tolist()]


def draw_marks(painter: FigurePainter, places: np.ndarray, symbol: str, colour: str, radius: float) -> None:
    qt = painter.qt
    if len(places) > _MOST_AS_SHAPES and qt.paintEngine().type() == QPaintEngine.Type.Raster:
        # Stamping a picture is several times quicker than filling a shape.
        stamp = _stamp(symbol, colour, radius, qt.deviceTransform().m11())
        for corner in points_of(places - stamp.deviceIndependentSize().width() / 2):
            qt.drawImage(corner, stamp)
        return
    shape, ink = _shape(symbol, radius), QColor(colour)
    for centre in points_of(places):
        qt.fillPath(shape.translated(centre), ink)


def draw_names(
    painter: FigurePainter,
    frame: QRectF,
    names: Sequence[Name],
    marks: np.ndarray,
    lines: np.ndarray,
    radius: float,
    size: float,
) -> None:
    """Each stands where it covers the fewest marks, and the fewest of the points on `lines`.

    One that would cover an earlier name, or be cut, is left out.
    """
    height = painter.em * size
    widest = frame.width() * (0.9 if painter.is_slide else 0.4)
    frame_low, frame_high = (frame.left(), frame.top()), (frame.right(), frame.bottom())
    taken = np.zeros((0, 4))  # Each one's centre, and half of its width and height.
    for place, text, colour, is_bold in names:
        half = np.array([min(painter.width(text, size, is_bold), widest) + 6 * painter.pixel, height * 0.9]) / 2
        centres = place + _WAYS * (half + radius * 1.3 + _FURTHER[:, None] * height)
        is_free = ((centres - half >= frame_low) & (centres + half <= frame_high)).all(axis=1)
        is_free &= ~(np.abs(centres[:, None] - taken[:, :2]) < half + taken[:, 2:]).all(axis=2).any(axis=1)
        if not is_free.any():
            continue
        cost = _covered(centres, half + radius, marks) + _covered(centres, half, lines) / 4 + _FURTHER / 4
        best = int(np.where(is_free, cost, np.inf).argmin())
        centre = centres[best]
        taken = np.vstack([taken, [*centre, *half]])
        box = QRectF(*(centre - half).tolist(), *(2 * half).tolist())
        if _FURTHER[best]:
            painter.lines(lines_of(np.array([place, np.clip(place, centre - half, centre + half)])), colour)
        painter.box(box, "#d0" + painter.theme.canvas[1:], radius=3)
        painter.quote(box, text, CENTRE, colour, size, is_bold)


def _covered(centres: np.ndarray, half: np.ndarray, points: np.ndarray) -> np.ndarray:
    """How many points lie in the box round each centre."""
    (x, y), (point_x, point_y) = centres.T[:, :, None], points.T
    return np.asarray(np.count_nonzero((np.abs(x - point_x) < half[0]) & (np.abs(y - point_y) < half[1]), axis=1))


def _shape(symbol: str, radius: float) -> QPainterPath:
    path = QPainterPath()
    if symbol in _CORNERS:
        path.addPolygon(QPolygonF(points_of(np.array(_CORNERS[symbol]) * radius)))
    else:
        path.addEllipse(QPointF(), radius, radius)
    return path


@lru_cache(maxsize=64)
def _stamp(symbol: str, colour: str, radius: float, scale: float) -> QImage:
    side = math.ceil(radius * 2.6 * scale)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as qt:
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        qt.fillPath(_shape(symbol, radius).translated(side / scale / 2, side / scale / 2), QColor(colour))
    return image
