"""A spotlight, with which a lecturer points at part of a slide."""

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

_RADIUS, _RIM = 0.14, 0.004  # Of the slide's height.
_SHADE = QColor(0, 0, 0, 130)


class SlideSpotlight(QWidget):
    """Darkens its window, except for a circle. Clicks pass through it."""

    lit = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.centre = QPoint()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    @property
    def is_on(self) -> bool:
        return not self.isHidden()

    def toggle(self) -> None:
        """Turn it on or off. It starts at the mouse or, if that is on another screen, in the middle."""
        mouse = self.mapFromGlobal(QCursor.pos())
        self.centre = mouse if self.rect().contains(mouse) else self.rect().center()
        self.setVisible(not self.is_on)
        if self.is_on:
            self.lit.emit()

    def point_at(self, centre: QPoint) -> None:
        self.update(self._circle(_RADIUS + _RIM))
        self.centre = centre
        self.update(self._circle(_RADIUS + _RIM))

    def paintEvent(self, event: QPaintEvent) -> None:
        shade = QPainterPath()
        shade.addRect(self.rect())
        shade.addEllipse(self._circle(_RADIUS))
        with QPainter(self) as qt:
            qt.setRenderHint(QPainter.RenderHint.Antialiasing)
            qt.fillPath(shade, _SHADE)
            qt.setPen(QPen(Qt.GlobalColor.white, _RIM * self.height()))  # So that it shows on a dark slide too.
            qt.drawEllipse(self._circle(_RADIUS))

    def _circle(self, share: float) -> QRect:
        radius = round(share * self.height())
        return QRect(self.centre, self.centre).adjusted(-radius, -radius, radius, radius)
