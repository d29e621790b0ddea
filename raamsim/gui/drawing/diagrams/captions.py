"""A diagram's texts. Those that are written first matter most: a later one gives way."""

import math

from PySide6.QtCore import QMarginsF, QPointF, QRectF

from raamsim.gui.drawing.captions import fitting_size
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, SMALL, FigurePainter, band


class Captions:
    def __init__(self, painter: FigurePainter, frame: QRectF) -> None:
        self._painter, self._frame = painter, frame
        self._taken: list[QRectF] = []

    def reserve(self, *rects: QRectF) -> None:
        self._taken += rects

    def is_free(self, rect: QRectF) -> bool:
        inner = rect.marginsRemoved(QMarginsF(0.5, 1, 0.5, 1) * self._painter.pixel)
        return self._frame.contains(inner) and not any(inner.intersects(other) for other in self._taken)

    def write(
        self,
        text: str,
        point: QPointF,
        colour: str,
        size: float = SMALL,
        bold: bool = False,
        *,
        toward: tuple[int, int] = (0, 0),
        width: float = math.inf,
        on_plate: bool = False,
    ) -> QRectF | None:
        """Returns where it stands, or None if that room was taken.

        It is centred on the point, or lies `toward` one side of it: (1, 0) is right and (0, -1) above.
        """
        painter = self._painter
        lines = text.split("\n")
        longest = max(lines, key=lambda line: painter.width(line, 1, bold))
        size = painter.legible(fitting_size(painter, longest, width, size, SMALL, bold))
        height = painter.em * size
        rect = QRectF(0, 0, min(painter.width(longest, size, bold) + 4 * painter.pixel, width), height * len(lines))
        rect.moveCenter(point + QPointF(toward[0] * rect.width() / 2, toward[1] * rect.height() / 2))
        if not text or width < painter.em or not self.is_free(rect):
            return None
        if on_plate:
            painter.box(rect, painter.theme.canvas, radius=4)
        for at, line in enumerate(lines):
            painter.quote(band(rect, at * height, height), line, (CENTRE, LEFT, RIGHT)[toward[0]], colour, size, bold)
        self.reserve(rect)
        return rect
