"""Marks that mean the same in every picture: an encoder or a decoder, a flow, and right or wrong."""

from collections.abc import Sequence
from itertools import pairwise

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


def draw_flow(painter: FigurePainter, points: Sequence[QPointF], colour: str, width: float) -> None:
    """A solid arrow through the points, along which a pattern goes."""
    qt, tip = painter.qt, points[-1]
    length, backward = width * _HEAD_LENGTH, QLineF(tip, points[-2]).angle()
    barbs = [tip + QLineF.fromPolar(length, backward + turn).p2() for turn in (-_HEAD_ANGLE, _HEAD_ANGLE)]
    qt.setPen(Qt.PenStyle.NoPen)
    qt.setBrush(QColor(colour))
    qt.drawPolygon(QPolygonF([tip, *barbs]))
    qt.setPen(QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin))
    qt.drawPolyline(QPolygonF([*points[:-1], (barbs[0] + barbs[1]) / 2]))


def eased(share: float) -> float:
    """How far a pattern has travelled after this share of the time: it starts and stops gently."""
    return share * share * (3 - 2 * share)


def along(points: list[QPointF], share: float) -> QPointF:
    """The point that is this share of the way along a line with corners."""
    legs = [QLineF(start, end) for start, end in pairwise(points)]
    to_go = share * sum(leg.length() for leg in legs)
    for leg in legs:
        if to_go < leg.length():
            return leg.pointAt(to_go / leg.length())
        to_go -= leg.length()
    return points[-1]
