"""The Report tab, where a student sets out a question, the pinned pictures and a conclusion."""

import base64
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QDialog, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from raamsim.data.text import excerpt
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.theme import look
from raamsim.gui.export import figures
from raamsim.gui.export.report import data_and_split
from raamsim.gui.panels.panel import Panel, View
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import IconButton, boxed, button, clear, column, describe, label, row, scrolling
from raamsim.gui.widgets.dialogs import toast
from raamsim.gui.widgets.keys import keys_of
from raamsim.limits import MAX_PIN_PIXELS, MAX_PINS
from raamsim.runs.runfile import Pin
from raamsim.runs.snapshot import Snapshot

_ENLARGED_SHARE = 0.78  # Of the screen, which leaves room for the note.


class ReportPage(Panel):
    """The Report tab. Whatever is typed in it goes straight into the document's notebook."""

    def __init__(self, document: Document, on_export: Callable[[], object]) -> None:
        super().__init__(document)
        notebook = document.notebook
        self.student = QLineEdit(notebook.student, placeholderText="Your name")
        describe(self.student, "Your name")
        self.student.textEdited.connect(lambda text: document.write_down(student=text))
        self.question = _writing_box("Your question", notebook.question, partial(self._write, "question"), 3)
        self.conclusion = _writing_box("Your conclusion", notebook.conclusion, partial(self._write, "conclusion"))
        self.cards: list[PinCard] = []
        self._cards = column()
        self._hint = label(f"Pin any view here with {keys_of('pin')}, or a comparison or a sweep.", "muted", wrap=True)
        question = column(label("Question", "heading"), self.question)
        conclusion = column(label("Conclusion", "heading"), self.conclusion)
        self._area = scrolling(
            boxed(column(self.student, question, self._cards, self._hint, conclusion, None, margin=6))
        )
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.export_button = button("Export…", f"One web page to hand in ({keys_of('report')})", on_export)
        self.setLayout(column(self._area, row(None, self.export_button, margin=4)))
        self.setFocusProxy(self.question)
        document.status_changed.connect(self._follow_notebook)
        self._follow_notebook()

    def _write(self, field: str, text: str) -> None:
        self.document.write_down(**{field: text})

    def _follow_notebook(self) -> None:
        notebook = self.document.notebook
        if self.student.text() != notebook.student:
            self.student.setText(notebook.student)
        if notebook.pins != [card.pin for card in self.cards]:
            is_added = bool(self.cards) and len(notebook.pins) > len(self.cards)
            self._lay_out_cards()
            if is_added:
                QTimer.singleShot(0, self.cards[-1], partial(self._area.ensureWidgetVisible, self.cards[-1]))

    def _lay_out_cards(self) -> None:
        clear(self._cards)
        pins = self.document.notebook.pins
        self.cards = [PinCard(self, number, pin) for number, pin in enumerate(pins)]
        for card in self.cards:
            self._cards.addWidget(card)
            card.show()
        self._hint.setVisible(not pins)
        stops = [stop for card in self.cards for stop in (card.up, card.down, card.delete, card.picture, card.words)]
        for before, after in pairwise([self.student, self.question, *stops, self.conclusion, self.export_button]):
            self.setTabOrder(before, after)

    def reword(self, number: int, words: str) -> None:
        card = self.cards[number]
        card.pin = card.pin.model_copy(update={"words": words})  # Without checking the picture again at each key.
        self.document.write_down(pins=[card.pin for card in self.cards])

    def move_pin(self, number: int, by: int) -> None:
        pins = list(self.document.notebook.pins)
        pins.insert(number + by, pins.pop(number))
        self.document.write_down(pins=pins)
        card = self.cards[number + by]
        card.words.setFocus()
        QTimer.singleShot(0, card, partial(self._area.ensureWidgetVisible, card))

    def delete_pin(self, number: int) -> None:
        pins = list(self.document.notebook.pins)
        words = ", and what you wrote under it" if pins.pop(number).words.strip() else ""
        text = f"Delete figure {number + 1}{words}? This can't be undone."
        if dialogs.choose(self, text, ["Delete", "Cancel"], "Cancel") == "Delete":
            self.document.write_down(pins=pins)


class PinCard(QWidget):
    """One pinned picture, with a box to write under it."""

    def __init__(self, page: ReportPage, number: int, pin: Pin) -> None:
        super().__init__()
        self.pin = pin
        name = f"figure {number + 1}"
        title = label(f"{number + 1}. {pin.title}", "heading")
        title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.up = IconButton("up", f"Move {name} up", partial(page.move_pin, number, -1))
        self.down = IconButton("down", f"Move {name} down", partial(page.move_pin, number, 1))
        self.delete = IconButton("delete", f"Delete {name}", partial(page.delete_pin, number))
        self.up.setEnabled(number > 0)
        self.down.setEnabled(number < len(page.document.notebook.pins) - 1)
        self.picture = _PinPicture(pin)
        describe(self.picture, f"Enlarge {name}", f"Click to enlarge. {pin.note}")
        self.picture.clicked.connect(self._enlarge)
        self.words = _writing_box(f"What {name} shows", pin.words, partial(page.reword, number))
        heading = row(title, self.up, self.down, self.delete)
        heading.setSpacing(0)
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self.picture, self.words))

    def _enlarge(self) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle(self.pin.title)
        picture = _PinPicture(self.pin)
        describe(picture, "Close")
        picture.clicked.connect(dialog.accept)
        room = self.screen().availableSize() * _ENLARGED_SHARE
        picture.setFixedSize(picture.full_size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
        note = label(self.pin.note, "muted", wrap=True)
        dialog.setLayout(column(picture, note, margin=8))
        note.setMinimumHeight(note.heightForWidth(picture.width()))
        dialog.exec()
        dialog.deleteLater()


class _PinPicture(QAbstractButton):
    """A pinned picture that fills its width. It keeps only a scaled copy, as a pin has millions of pixels."""

    def __init__(self, pin: Pin) -> None:
        super().__init__()
        self._pin = pin
        self._scaled = QPixmap()
        self.full_size = QSize(*pin.size)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        shape = min(self.full_size.height() / self.full_size.width(), 1)
        self.setFixedHeight(max(round(self.width() * shape), self.fontMetrics().height()))
        self._scaled = QPixmap()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._scaled.isNull() and self._scaled.loadFromData(self._pin.picture, "PNG"):
            ratio = self.devicePixelRatioF()
            smooth = Qt.TransformationMode.SmoothTransformation
            self._scaled = self._scaled.scaled(self.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            self._scaled.setDevicePixelRatio(ratio)
        with QPainter(self) as painter:
            if self._scaled.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "This picture is damaged.")
            painter.drawPixmap(0, 0, self._scaled)
            painter.setPen(self.palette().highlight().color() if self.hasFocus() else self.palette().mid().color())
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


def _writing_box(name: str, text: str, on_change: Callable[[str], object], lines: int = 5) -> QPlainTextEdit:
    box = QPlainTextEdit(text, placeholderText=name, tabChangesFocus=True)
    box.setAccessibleName(name)
    box.setFixedHeight(box.fontMetrics().height() * lines + look().pixels(12))
    box.textChanged.connect(lambda: on_change(box.toPlainText()))
    return box


class ReportTab(NamedTuple):
    """The run that holds a report, and what its tab is called."""

    document: Document
    title: str


def report_for(document: Document, runs: Mapping[str, Document], partners: Sequence[Document] = ()) -> ReportTab:
    """Return the report that a run's pins go to: one that it or a related run has begun, or else its own."""
    family = [other for other in runs.values() if other.family is document.family]
    holder = next((other for other in (document, *partners, *family) if other.notebook.has_report), document)
    return ReportTab(holder, next(title for title, other in runs.items() if other is holder))


def pin(drawable: figures.Drawable, report: ReportTab, note: str, window: QWidget | None = None) -> None:
    """Add a picture to a report, with a note under it. The confirmation appears in `window`, or the picture's own."""
    pins = report.document.notebook.pins
    if len(pins) >= MAX_PINS:
        raise UserError(f"A report holds up to {MAX_PINS} pictures. Delete one first.")
    if isinstance(drawable, View):
        drawable.complete()
    report.document.write_down(pins=[*pins, Pin(title=drawable.title, note=note, png=_png(drawable))])
    told = f"Pinned as figure {len(pins) + 1}. Write under it in the Report tab of {excerpt(report.title, 50)}."
    toast(window or drawable.figure.window(), told)


def circumstances(snapshot: Snapshot) -> str:
    """Describe a run's epoch, settings and data, so that a reader could make the same picture again."""
    scenario = snapshot.scenario
    settings = [
        f"{str(setting.field.title).lower()} {value}"
        for setting in scenario.applicable_settings()
        if (value := scenario.value(setting.name)) is not None
    ]
    sentences = [
        f"{scenario.name} at epoch {snapshot.position.epoch:,}, {scenario.recipe} recipe: {', '.join(settings)}.",
        data_and_split(snapshot),
        snapshot.outdated_notice,
        snapshot.other_settings_notice,
        f"By hand: {'; '.join(snapshot.edits)}." if snapshot.edits else "",
    ]
    return " ".join(filter(None, sentences))


def _png(drawable: figures.Drawable) -> str:
    image = figures.picture(drawable)
    excess = image.width() * image.height() / MAX_PIN_PIXELS
    if excess > 1:
        image = figures.picture(drawable, 1).scaledToWidth(image.width() // math.ceil(excess))
    return base64.b64encode(figures.png_of(image)).decode()
