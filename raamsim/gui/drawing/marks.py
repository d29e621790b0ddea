"""Marks that mean the same in every picture: an encoder or a decoder, a flow, and right or wrong."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QPolygonF

from raamsim.gui.drawing.painter import CENTRE, FigurePainter
from raamsim.gui.drawing.theme import Theme

TICK, CROSS = "✓", "✗"
_HEAD_LENGTH = 4.2  # In widths of the line.
_HEAD_ANGLE = 26


def verdict(theme: Theme, is_right: bool) -> tuple[str, str]:
    """The sign and the colour."""
    return (TICK, theme.good) if is_right else (CROSS, theme.bad)


def around(centre: QPointF, radius: float) -> QRectF:
    return QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)


def draw_disc(painter: FigurePainter, centre: QPointF, radius: float, letter: str, colour: str) -> None:
    """One use of a small network, such as E for an encoder. The same letter again means the same weights again."""
    disc = around(centre, radius)
    painter.box(disc, colour, radius=radius)
    painter.text(disc, letter, CENTRE, painter.theme.canvas, round(radius * 1.4 / painter.em, 2), bold=True)


def draw_flow(
    painter: FigurePainter, points: Sequence[QPointF], colour: str, width: float, has_head: bool = True
) -> None:
    """A solid line through the points, along which a pattern goes."""
    qt, points = painter.qt, list(points)
    if has_head:
        tip, backward = points[-1], QLineF(points[-1], points[-2]).angle()
        length = width * _HEAD_LENGTH
        barbs = [tip + QLineF.fromPolar(length, backward + turn).p2() for turn in (-_HEAD_ANGLE, _HEAD_ANGLE)]
        points[-1] = (barbs[0] + barbs[1]) / 2
        qt.setPen(Qt.PenStyle.NoPen)
        qt.setBrush(QColor(colour))
        qt.drawPolygon(QPolygonF([tip, *barbs]))
    qt.setPen(QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin))
    qt.drawPolyline(QPolygonF(points))
