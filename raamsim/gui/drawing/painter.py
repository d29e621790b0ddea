"""One painter for the screen and for PNG, SVG and PDF files, and the widget that it draws on."""

import html
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QMouseEvent,
    QPaintEngine,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from raamsim.gui.drawing.theme import LINE_HEIGHT, colour_scale, points_for, theme, typeface

Align = Qt.AlignmentFlag
LEFT = Align.AlignLeft | Align.AlignVCenter
RIGHT = Align.AlignRight | Align.AlignVCenter
TOP = Align.AlignLeft | Align.AlignTop
CENTRE = Align.AlignCenter
SMALL = 0.88  # The size of notes, against that of ordinary text.
LINE_STYLES = {"line": Qt.PenStyle.SolidLine, "dashes": Qt.PenStyle.DashLine, "dots": Qt.PenStyle.DotLine}
_MOST_VECTOR_CELLS = 30_000
# More cells than pixels would cost time and show nothing more.
_MOST_ROWS, _MOST_COLUMNS = 600, 1200
_LEAST_RULED_PIXELS = 7
_LIMIT_SAMPLE_SIZE = 4000
_VALUES_PER_OUTLIER = 30
# Against the least size of a slide's text: that of its words, and that of a thin line.
_SLIDE_WORDS, _SLIDE_PIXEL = 1.4, 0.095
# In lines of text. Half a slide is narrow, and a whole one is short.
_NARROW, _SHORT = 32, 21
_SIZE_STEPS = 20  # Sizes change in twentieths, so that a changing text doesn't tremble.
_SCALE_STEP, _LEAST_SCALE = 0.94, 0.001


class Spot(NamedTuple):
    """A place that answers the mouse, with a tooltip or a click. Both functions are given the mouse's point."""

    rect: QRectF
    tip: Callable[[QPointF], str] | None
    click: Callable[[QPointF], object] | None


class Quote(NamedTuple):
    """A user's text that had to be shortened."""

    rect: QRectF
    text: str


def cut(rect: QRectF, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> QRectF:
    """Return the rectangle without these margins."""
    width, height = rect.width() - left - right, rect.height() - top - bottom
    return QRectF(rect.left() + left, rect.top() + top, max(width, 1), max(height, 1))


def band(rect: QRectF, top: float, height: float) -> QRectF:
    """Return a stripe across the rectangle. `top` counts from its top or, if negative, from its bottom."""
    return QRectF(rect.left(), (rect.top() if top >= 0 else rect.bottom()) + top, rect.width(), height)


def cell_at(rect: QRectF, shape: Sequence[int], point: QPointF) -> tuple[int, int]:
    """Return the row and the column under a point, when a matrix of this shape fills the rectangle."""
    row = int((point.y() - rect.top()) / rect.height() * shape[0])
    column = int((point.x() - rect.left()) / rect.width() * shape[1])
    return min(max(row, 0), shape[0] - 1), min(max(column, 0), shape[1] - 1)


def points_at(xs: NDArray[Any], ys: NDArray[Any]) -> list[QPointF]:
    return list(map(QPointF, xs.tolist(), ys.tolist()))


def tinted(colour: str, opacity: float) -> str:
    """Return a colour that lets what is behind it show through."""
    return f"#{round(opacity * 255):02x}{colour[1:]}"


def usual_limit(matrix: NDArray[Any]) -> float:
    """Return a round limit for a colour scale. A few outliers may pass it, so that the rest don't turn pale."""
    sizes = np.abs(matrix.ravel()[:: matrix.size // _LIMIT_SAMPLE_SIZE + 1])
    sizes = np.sort(sizes[sizes > 1e-12])
    return round_limit(sizes[: len(sizes) - len(sizes) // _VALUES_PER_OUTLIER])


def round_limit(values: NDArray[Any]) -> float:
    """Return a round number at or above the largest size, so that a scale seldom changes."""
    largest = float(np.abs(values).max(initial=0)) or 1.0
    power = 10.0 ** np.floor(np.log10(largest))
    return float(next(step * power for step in (1, 2, 5, 10, 20) if step * power >= largest))


def wrapped(text: str, width: float, measure: Callable[[str], float], most_lines: int = 0) -> list[str]:
    """Split a text into lines no wider than `width`. Given `most_lines`, the last line takes all that is left."""
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == most_lines or measure(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


class FigurePainter:
    """Draws text and shapes in the theme's colours, at one scale of type and line.

    `em` is the height of a line of ordinary text, and every `size` is measured against that text. A slide has a larger
    scale: no text is under `least_points`, an item's words are of `word_size`, and a thin line is one `pixel` wide.
    """

    def __init__(self, qt: QPainter, font: QFont, least_points: float = 0) -> None:
        self.qt, self.theme = qt, theme()
        self.least_points = least_points
        self.spots: list[Spot] = []
        self.quotes: list[Quote] = []
        self._font = font
        self.points = max(font.pointSizeF(), least_points)
        self.word_size = max(least_points * _SLIDE_WORDS / self.points, 1)
        self.pixel = max(least_points * _SLIDE_PIXEL * qt.device().logicalDpiY() / 96, 1)
        self._fonts: dict[tuple[float, bool], tuple[QFont, QFontMetricsF]] = {}
        self.em = self._styled(1, False)[1].height()
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def is_narrow(self, rect: QRectF) -> bool:
        """Return whether the room is too narrow for two things side by side."""
        return rect.width() < self.em * _NARROW

    def is_short(self, rect: QRectF) -> bool:
        """Return whether the room is too low for anything but the main subject."""
        return rect.height() < self.em * _SHORT

    def list_size(self, rect: QRectF) -> float:
        """Return the size for the words of a crowded list: small, unless words are to be large and have the room."""
        return SMALL if self.word_size == 1 or self.is_narrow(rect) else self.word_size

    def legible(self, size: float) -> float:
        """Return the size at which text is really drawn, if it is asked for at this size."""
        return max(size, self.least_points / self.points)

    def font(self, size: float, bold: bool) -> QFont:
        return self._styled(size, bold)[0]

    def width(self, text: str, size: float = 1, bold: bool = False) -> float:
        return self._styled(size, bold)[1].horizontalAdvance(text)

    def text(
        self, rect: QRectF, text: str, align: Align = LEFT, colour: str = "", size: float = 1, bold: bool = False
    ) -> None:
        """Draw one line of text, shortened if it doesn't fit."""
        font, metrics = self._styled(size, bold)
        self.qt.setFont(font)
        self.qt.setPen(QColor(colour or self.theme.ink))
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width() + 1)
        self.qt.drawText(rect, int(align) | Qt.TextFlag.TextDontClip.value, shown)

    def quote(
        self, rect: QRectF, text: str, align: Align = LEFT, colour: str = "", size: float = 1, bold: bool = False
    ) -> None:
        """Draw a user's text, which may be of any length. If it is shortened, a tooltip gives the whole."""
        self.text(rect, text, align, colour, size, bold)
        if self.width(text, size, bold) > rect.width():
            self.quotes.append(Quote(self.qt.transform().mapRect(rect), text))

    def note(self, rect: QRectF, text: str, align: Align = LEFT) -> None:
        """Draw one line of small grey text."""
        self.text(rect, text, align, self.theme.muted, SMALL)

    def paragraph(
        self, rect: QRectF, text: str, align: Align = TOP, colour: str = "", size: float = 1, bold: bool = False
    ) -> float:
        """Draw text on as many lines as it needs, and return its height."""
        self.qt.setFont(self._styled(size, bold)[0])
        self.qt.setPen(QColor(colour or self.theme.ink))
        flags = int(align) | Qt.TextFlag.TextWordWrap.value
        self.qt.drawText(rect, flags, text)
        return self.qt.boundingRect(rect, flags, text).height()

    def paragraph_height(self, rect: QRectF, text: str, size: float) -> float:
        """Return the height that `paragraph` would take."""
        return self._styled(size, False)[1].boundingRect(rect, Qt.TextFlag.TextWordWrap.value, text).height()

    def fitting_size(
        self, texts: str | Iterable[str], width: float, most: float, least: float = 1, bold: bool = True
    ) -> float:
        """Return the largest size, from `least` to `most`, at which a text, or each of several, fits on one line."""
        widest = max((self.width(text, 1, bold) for text in ([texts] if isinstance(texts, str) else texts)), default=0)
        size = width / max(widest * 1.04, 1)
        return max(int(min(size, most) * _SIZE_STEPS) / _SIZE_STEPS, least)

    def draw_fitted(
        self,
        rect: QRectF,
        text: str,
        align: Align = LEFT,
        colour: str = "",
        most: float = 1,
        least: float = 1,
        bold: bool = False,
    ) -> float:
        """Draw a text at the top of `rect`, as large as fits on one line, and return the height that it takes.

        A text that is too long even at the least size wraps. If the room is too low for that, its end is shortened.
        """
        size = self.legible(self.fitting_size(text, rect.width(), most, least, bold))
        measure, pitch = partial(self.width, size=size, bold=bold), self.em * size
        most_lines = max(int(rect.height() / pitch + 0.01), 1)
        lines = [text] if measure(text) <= rect.width() else wrapped(text, rect.width(), measure, most_lines)
        for at, line in enumerate(lines):
            self.quote(band(rect, at * pitch, pitch), line, align, colour, size, bold)
        return len(lines) * pitch if text else 0

    def scaled(self, factor: float) -> "FigurePainter":
        """Return a painter for the same picture, whose text is so many times as large."""
        return self._with_points(points_for(self.em * factor / LINE_HEIGHT))

    def for_words(self) -> "FigurePainter":
        """Return a painter whose ordinary text is as large as an item's words should be."""
        return self if self.word_size == 1 else self._with_points(self.points * self.word_size)

    def filling(self, rect: QRectF, across: float, down: float, most: float = 1.8) -> "FigurePainter":
        """Return a painter for which `rect` is at least so many lines of text across and down."""
        return self.scaled(min(rect.width() / across / self.em, rect.height() / down / self.em, most))

    @contextmanager
    def shrunk(self, rect: QRectF, fits: Callable[[QRectF], bool]) -> Iterator[QRectF]:
        """Give a rectangle that is large enough for something, and scale all that is drawn in it down into `rect`."""
        scale, room = 1.0, rect
        while not fits(room) and scale > _LEAST_SCALE:
            scale *= _SCALE_STEP
            room = QRectF(rect.topLeft() / scale, rect.size() / scale)
        self.qt.save()
        self.qt.scale(scale, scale)
        yield room
        self.qt.restore()

    def box(self, rect: QRectF, fill: str = "", outline: str = "", width: float = 1, radius: float = 0) -> None:
        """Draw a rectangle with a fill, an outline or both."""
        self.qt.setPen(QPen(QColor(outline), self._pen_width(width)) if outline else Qt.PenStyle.NoPen)
        self.qt.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
        self.qt.drawRoundedRect(rect, radius, radius)

    def lines(
        self, lines: Sequence[QLineF], colour: str, width: float = 1, opacity: float = 1, style: str = "line"
    ) -> None:
        """Draw straight lines. A width of 0 gives the thinnest line, which is far quicker to draw."""
        ink = QColor(colour)
        ink.setAlphaF(opacity)
        if lines:
            self.qt.setPen(QPen(ink, self._pen_width(width), LINE_STYLES[style]))
            self.qt.drawLines(lines)

    def polyline(self, points: Sequence[QPointF], colour: str, width: float, style: str = "line") -> None:
        """Draw one line through all the points."""
        self.qt.setPen(QPen(QColor(colour), width, LINE_STYLES[style], j=Qt.PenJoinStyle.RoundJoin))
        self.qt.drawPolyline(QPolygonF(points))

    def polygon(self, corners: Sequence[QPointF], fill: str) -> None:
        self.qt.setPen(Qt.PenStyle.NoPen)
        self.qt.setBrush(QColor(fill))
        self.qt.drawPolygon(QPolygonF(corners))

    def pixels(self, values: NDArray[Any], limit: float | None = None) -> NDArray[np.uint32]:
        """Return the colours of activations from 0 to 1 or, given a limit, of values from -limit to limit."""
        scale = colour_scale(*(self.theme.activation if limit is None else self.theme.weight))
        shares = values if limit is None else values / (2 * limit) + 0.5
        levels: NDArray[np.intp] = (np.clip(shares, 0, 1) * 255 + 0.5).astype(np.intp)
        return scale[levels]

    def cells(self, rect: QRectF, values: NDArray[Any], limit: float | None = None) -> None:
        """Draw a vector as a strip, or a matrix as a heat map."""
        values = np.atleast_2d(values)
        values = values[:: len(values) // _MOST_ROWS + 1, :: values.shape[1] // _MOST_COLUMNS + 1]
        pixels = np.ascontiguousarray(self.pixels(values, limit))
        qt = self.qt
        rows, columns = pixels.shape
        width, height = rect.width() / columns, rect.height() / rows
        qt.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if qt.paintEngine().type() == QPaintEngine.Type.Raster or pixels.size > _MOST_VECTOR_CELLS:
            qt.drawImage(rect, QImage(pixels.data, columns, rows, QImage.Format.Format_RGB32))
        else:
            for (row, column), pixel in np.ndenumerate(pixels):
                cell = QRectF(rect.left() + column * width, rect.top() + row * height, width + 0.2, height + 0.2)
                qt.fillRect(cell, QColor(int(pixel)))
        if min(width, height) >= _LEAST_RULED_PIXELS * self.pixel:
            xs = (rect.left() + width * column for column in range(1, columns))
            ys = (rect.top() + height * row for row in range(1, rows))
            gaps = [QLineF(x, rect.top(), x, rect.bottom()) for x in xs]
            self.lines(gaps + [QLineF(rect.left(), y, rect.right(), y) for y in ys], self.theme.canvas)
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def spot(
        self,
        rect: QRectF,
        tip: Callable[[QPointF], str] | None = None,
        click: Callable[[QPointF], object] | None = None,
    ) -> None:
        """Make a rectangle answer the mouse."""
        self.spots.append(Spot(rect, tip, click))

    def link(self, rect: QRectF, tip: str, action: Callable[[], object] | None = None) -> None:
        """Give the whole of a rectangle one tooltip, and one action for a click."""
        self.spot(rect, lambda _: tip, (lambda _: action()) if action else None)

    def cell_tips(self, rect: QRectF, shape: Sequence[int], tip: Callable[[int, int], str]) -> None:
        """Give a tooltip to each cell of a matrix that fills the rectangle. `tip` is given a row and a column."""
        self.spot(rect, lambda point: tip(*cell_at(rect, shape, point)))

    def _with_points(self, points: float) -> "FigurePainter":
        other = FigurePainter(self.qt, typeface(max(points, 1)), self.least_points)
        other.spots, other.quotes = self.spots, self.quotes
        return other

    def _pen_width(self, width: float) -> float:
        return max(width, self.pixel) if self.least_points else width

    def _styled(self, size: float, bold: bool) -> tuple[QFont, QFontMetricsF]:
        if (size, bold) not in self._fonts:
            font = QFont(self._font)
            font.setPointSizeF(max(self.points * size, self.least_points, 1))
            font.setBold(bold)
            self._fonts[size, bold] = font, QFontMetricsF(font, self.qt.device())
        return self._fonts[size, bold]


class Canvas(QWidget):
    """A widget that a function draws. With less room than `needs`, in lines across and down, its text shrinks."""

    def __init__(self, name: str, draw: Callable[[FigurePainter, QRectF], None], is_clear: bool = False) -> None:
        super().__init__()
        self.spots: list[Spot] = []
        self.quotes: list[Quote] = []
        self.needs = 1, 1
        self.least_points = 0.0
        self._draw, self._is_clear = draw, is_clear
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setMinimumSize(80, 40)  # A crowded window would squeeze it to nothing, and that can't be exported.
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, not is_clear)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(16, 4) * self.fontMetrics().height()

    def draw_on(self, qt: QPainter) -> FigurePainter:
        """Draw the picture on any device, and return the painter that drew it."""
        font, em = self.font(), self.fontMetrics().height()
        share = min(1, self.width() / em / self.needs[0], self.height() / em / self.needs[1])
        font.setPointSizeF(font.pointSizeF() * max(share, 0.5))
        painter = FigurePainter(qt, font, self.least_points)
        margin = 0 if self._is_clear else painter.em * 0.5
        if not self._is_clear:
            qt.fillRect(self.rect(), QColor(painter.theme.canvas))
        self._draw(painter, cut(QRectF(self.rect()), margin, margin, margin, margin))
        return painter

    def spot_at(self, point: QPointF) -> Spot | None:
        return next((spot for spot in reversed(self.spots) if spot.rect.contains(point)), None)

    def tip_at(self, point: QPointF) -> str:
        """Return the tooltip for a point: any shortened text in full, and then the tip of the spot there."""
        spot = self.spot_at(point)
        tip = spot.tip(point) if spot and spot.tip else ""
        full_texts = [quote.text for quote in self.quotes if quote.rect.contains(point) and quote.text not in tip]
        return "\n".join([*full_texts, tip]).strip()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            painter = self.draw_on(qt)
        self.spots, self.quotes = painter.spots, painter.quotes

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot = self.spot_at(event.position())
        is_clickable = spot and spot.click
        self.setCursor(Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.ArrowCursor)
        tip = tip_text(self.tip_at(event.position()))
        if tip and self.least_points:
            tip = f'<div style="font-size: {math.ceil(self.least_points)}pt">{tip}</div>'
        QToolTip.showText(event.globalPosition().toPoint(), tip, self)
        event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.repaint()  # The view may have changed since its spots were drawn.
        spot = self.spot_at(event.position())
        if spot and spot.click and event.button() == Qt.MouseButton.LeftButton:
            spot.click(event.position())
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        QToolTip.hideText()


def tip_text(text: str) -> str:
    """Escape a text for a tooltip, which would otherwise read anything that looks like HTML as HTML."""
    escaped = html.escape(text).replace("\n", "<br>")
    return f"<qt>{escaped}</qt>" if text else ""
