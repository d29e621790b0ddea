"""Plots, by pyqtgraph, in the application's theme."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QFont, QPainter

from raamsim.gui.drawing.painter import SMALL
from raamsim.gui.drawing.theme import theme


class Plots(pg.GraphicsLayoutWidget):  # type: ignore[misc]  # pyqtgraph has no annotations.
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setMinimumSize(80, 80)
        self.ci.setContentsMargins(2, 6, 10, 2)
        self.ci.setSpacing(2)

    def sizeHint(self) -> QSize:
        em: int = self.fontMetrics().height()
        return QSize(16, 10) * em

    def add(self, row: int) -> Any:
        """pyqtgraph's own menu is off, as its SVG exporter fails."""
        plot = self.addPlot(row=row, col=0, enableMenu=False)
        plot.hideButtons()
        plot.setMouseEnabled(False, False)
        plot.disableAutoRange()
        # Only now: once an axis has a label, this call itself scales its numbers by 1,000.
        for side in ("bottom", "left"):
            plot.getAxis(side).enableAutoSIPrefix(False)
        return plot

    def dress(self, plot: Any, across: str, up: str) -> None:
        """Give a plot the theme's colours, and titles for its two axes."""
        colours, font = theme(), self.small_font()
        self.setBackground(colours.canvas)
        for side, title in (("bottom", across), ("left", up)):
            axis = plot.getAxis(side)
            axis.setPen(colours.rule)
            axis.setTextPen(colours.ink)
            axis.setStyle(tickFont=font, maxTickLevel=1, maxTextLevel=0)
            axis.setLabel(title or None, **{"color": colours.ink, "font-size": f"{font.pointSizeF():.1f}pt"})
        plot.getAxis("left").setWidth(self.fontMetrics().height() * (3.1 if up else 2.2))

    def small_font(self) -> QFont:
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * SMALL)
        return font

    def draw_on(self, painter: QPainter) -> None:
        """In export mode, items draw shapes rather than cached pixels."""
        items = [item for item in self.scene().items() if hasattr(item, "setExportMode")]
        painter.fillRect(self.rect(), QColor(theme().canvas))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for item in items:
            item.setExportMode(True, {"antialias": True, "painter": painter, "resolutionScale": 1.0})
        self.scene().prepareForPaint()
        self.scene().render(painter, QRectF(self.rect()), self.sceneRect())
        for item in items:
            item.setExportMode(False)
