"""What a person would see of a widget: its drawn text, and whatever is cut, covered or out of place."""

from itertools import combinations
from typing import NamedTuple
from unittest.mock import patch

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QTextDocumentFragment
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QStyle,
    QStyleOptionComboBox,
    QWidget,
)

from raamsim.gui.drawing.painter import Canvas, FigurePainter
from raamsim.gui.lectures.words import Paragraph

SLACK = 1  # In pixels, for rounding.
CONTROLS = QLabel, QAbstractButton, QComboBox, QAbstractSlider, QAbstractSpinBox, QLineEdit


class DrawnText(NamedTuple):
    """`rect` bounds the ink, in `surface`'s coordinates. `text` is the whole, and `shown` what is painted."""

    surface: QWidget
    text: str
    shown: str
    rect: QRectF
    is_cut: bool
    is_quoted: bool = False

    @property
    def is_elided(self):
        return self.shown != self.text


def drawn_texts(widget):
    """Each text painted on a visible canvas in this widget."""
    widget.grab()
    texts = []
    for surface in _visible(widget):
        if isinstance(surface, Canvas):
            texts += _canvas_texts(surface)
    return texts


def layout_problems(widget):
    """A sentence for each fault in a widget that is shown. The caller first lets Qt handle its events."""
    assert widget.isVisible(), "A hidden widget has no layout to judge."
    problems = _text_problems(drawn_texts(widget))
    for child in _visible(widget):
        problems += _space_problems(child) + _control_problems(child) + _covered_children(child)
    return problems


class _RecordingPainter(QPainter):
    def __init__(self, device):
        super().__init__(device)
        self.written = []

    def drawText(self, rect, flags, text):
        box = self.boundingRect(QRectF(rect), flags, text)
        if not flags & Qt.TextFlag.TextWordWrap.value:
            box = _ink(box, self.fontMetrics(), text)
        is_clipped = not flags & Qt.TextFlag.TextDontClip.value and not _holds(rect, box)
        self.written.append((text, self.transform().mapRect(box), is_clipped))


def _ink(line, metrics, text):
    ink = metrics.tightBoundingRect(text)
    return QRectF(line.left(), line.top() + metrics.ascent() + ink.top(), line.width(), ink.height())


def _canvas_texts(canvas):
    image = QImage(canvas.size(), QImage.Format.Format_RGB32)
    painter, wholes, write = _RecordingPainter(image), {}, FigurePainter.text

    def write_and_remember(figure_painter, rect, text, *style, **named):
        wholes[len(painter.written)] = text
        write(figure_painter, rect, text, *style, **named)

    def remember_paragraph(paragraph, corner):
        box = QRectF(corner.x(), corner.y(), paragraph.width, paragraph.height)
        painter.written.append((paragraph.text, painter.transform().mapRect(box), False))

    with (
        painter,
        patch.object(FigurePainter, "text", write_and_remember),
        patch.object(Paragraph, "draw", remember_paragraph),
    ):
        canvas.draw_on(painter)
    texts = []
    for at, (shown, rect, is_clipped) in enumerate(painter.written):
        whole = wholes.get(at, shown)
        if whole.strip():
            is_cut = is_clipped or not _holds(canvas.rect(), rect)
            is_quoted = any(quote.text == whole for quote in canvas.quotes)
            texts.append(DrawnText(canvas, whole, shown, rect, is_cut, is_quoted))
    return texts


def _text_problems(texts):
    problems = []
    for drawn in texts:
        if drawn.is_cut:
            problems.append(f"{_name(drawn.surface)}: {drawn.text!r} is cut")
        if drawn.is_elided and not (drawn.is_quoted and drawn.text in drawn.surface.tip_at(drawn.rect.center())):
            problems.append(f"{_name(drawn.surface)}: {drawn.text!r} is shortened to {drawn.shown!r}")
    for one, other in combinations(texts, 2):
        if one.surface is other.surface and one.rect.intersects(other.rect) and _overlap(one.rect, other.rect):
            problems.append(f"{_name(one.surface)}: {one.text!r} overlaps {other.text!r}")
    return problems


def _space_problems(widget):
    parent = widget.parentWidget()
    if widget.isWindow():
        return []
    is_scrolled = isinstance(parent.parentWidget(), QAbstractScrollArea)
    if not is_scrolled and parent.layout() and not _holds(parent.rect(), widget.geometry()):
        return [f"{_name(widget)} overflows {_name(parent)}"]
    if isinstance(widget, CONTROLS) and not _is_in_scroll_area(widget):
        in_window = QRect(widget.mapTo(widget.window(), QPoint()), widget.size())
        if not _holds(widget.window().rect(), in_window):
            return [f"{_name(widget)} is outside the window"]
    return []


def _control_problems(widget):
    if isinstance(widget, QLabel) and widget.text():
        if widget.wordWrap():
            is_cut = widget.heightForWidth(widget.width()) > widget.height() + SLACK
        else:
            is_cut = not _holds(widget.rect(), QRect(QPoint(), widget.sizeHint()))
    elif isinstance(widget, QAbstractButton) and widget.text():
        is_cut = not _holds(widget.rect(), QRect(QPoint(), widget.sizeHint()))
    elif isinstance(widget, QComboBox):
        option = QStyleOptionComboBox()
        widget.initStyleOption(option)
        field = widget.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, widget
        )
        is_cut = widget.fontMetrics().horizontalAdvance(widget.currentText()) > field.width() + SLACK
    else:
        return []
    return [f"{_name(widget)} is cut, at {_size(widget)}"] if is_cut else []


def _covered_children(widget):
    pairs = combinations(_laid_out(widget.layout()), 2) if widget.layout() else []
    return [f"{_name(a)} overlaps {_name(b)}" for a, b in pairs if _overlap(a.geometry(), b.geometry())]


def _laid_out(layout):
    parent = layout.parentWidget()
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    kinds = (*CONTROLS, Canvas, QAbstractScrollArea)
    return [child for child in children if isinstance(child, kinds) and child.isVisible() and not child.isWindow()]


def _is_in_scroll_area(widget):
    parent = widget.parentWidget()
    return parent is not None and (isinstance(parent, QAbstractScrollArea) or _is_in_scroll_area(parent))


def _visible(widget):
    everything = [widget, *widget.findChildren(QWidget)]
    return [each for each in everything if each.isVisible() and each.window() is widget.window()]


def _holds(outer, inner):
    return inner.isEmpty() or QRectF(outer).adjusted(-SLACK, -SLACK, SLACK, SLACK).contains(QRectF(inner))


def _overlap(one, other):
    shared = QRectF(one).intersected(QRectF(other))
    return min(shared.width(), shared.height()) > SLACK


def _name(widget):
    if isinstance(widget, QLabel | QAbstractButton) and widget.text():
        return f"{type(widget).__name__} {widget.text()!r}"
    if isinstance(widget, QComboBox):
        return f"the list {widget.accessibleName()!r}, showing {widget.currentText()!r},"
    return widget.accessibleName() or type(widget).__name__


def _size(widget):
    return f"{widget.width()}x{widget.height()}"


def answer_boxes(lesson):
    """Those of the page that is showing, once an earlier page's have been deleted."""
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return lesson.findChildren(QPlainTextEdit)


def said_in(console):
    """The console's latest answer or refusal, as plain text."""
    console.catch_up()
    return QTextDocumentFragment.fromHtml(console.reply.text()).toPlainText()
