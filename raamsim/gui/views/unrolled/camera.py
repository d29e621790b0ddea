"""Which part of a scene is shown, and how large."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from raamsim.gui.drawing.marks import around
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.views.unrolled.scene import Scene

# Pixels for each length of the scene, in lines of ordinary text.
_LEAST_FITTED, _LARGEST = 1.1, 3.6
_LEAST_FOLLOWING, _MOST_FOLLOWING = 1.4, 2.0


def camera_for(bounds: QRectF, view: QRectF, em: float, focus: QPointF) -> QTransform:
    """All of the scene, if its words can then be read. If not, the part round the focus."""
    across, down = view.width() / bounds.width(), view.height() / bounds.height()
    scale = min(across, down, em * _LARGEST)
    if not fits(bounds, view, em):
        # A long sentence still fits from top to bottom, and a deep, narrow tree from side to side.
        scale = min(max(across, down, em * _LEAST_FOLLOWING), em * _MOST_FOLLOWING)
    x = _middle(bounds.left(), bounds.right(), view.width() / scale, focus.x())
    y = _middle(bounds.top(), bounds.bottom(), view.height() / scale, focus.y())
    return QTransform(scale, 0, 0, scale, view.center().x() - x * scale, view.center().y() - y * scale)


def fits(bounds: QRectF, view: QRectF, em: float) -> bool:
    return min(view.width() / bounds.width(), view.height() / bounds.height()) >= em * _LEAST_FITTED


def draw_locator(painter: FigurePainter, rect: QRectF, scene: Scene, seen: QRectF) -> None:
    """All of the scene in miniature, with a frame round the part that is `seen`."""
    bounds = scene.bounds
    across, down = rect.width() / bounds.width(), rect.height() / bounds.height()
    shrink = QTransform(across, 0, 0, down, rect.left() - bounds.left() * across, rect.top() - bounds.top() * down)
    painter.box(rect, painter.theme.window, radius=3)
    painter.box(shrink.mapRect(seen & bounds), painter.theme.canvas, painter.theme.ink, radius=3)
    for disc in scene.discs:
        painter.box(around(shrink.map(disc.centre), 1.3), disc.colour)
    painter.spot(rect, lambda _: "The picture follows the step. Drag it, or scroll, to look round.")


def _middle(low: float, high: float, span: float, wanted: float) -> float:
    """As near to the wanted place as leaves no empty room at either end."""
    if high - low <= span:
        return (low + high) / 2
    return min(max(wanted, low + span / 2), high - span / 2)
