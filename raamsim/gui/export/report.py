"""The report's tab, and the commands that pin a picture, hand the report in, and collect hand-ins."""

import base64
import math
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSignalBlocker, QSizeF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from raamsim.data.text import excerpt
from raamsim.errors import UserError
from raamsim.gui.documents.base import Tab
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import Job
from raamsim.gui.documents.report import ReportDocument
from raamsim.gui.drawing.theme import look
from raamsim.gui.export import figures
from raamsim.gui.panels.panel import View
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import (
    IconButton,
    Stretched,
    boxed,
    button,
    check,
    clear,
    column,
    describe,
    label,
    row,
    scrolling,
)
from raamsim.gui.widgets.dialogs import showing_progress
from raamsim.gui.widgets.keys import SHARES_UNDO, keys_of
from raamsim.limits import MAX_PIN_PIXELS, MAX_PINS
from raamsim.runs.collecting import Collected, check_destination, collect_folder
from raamsim.runs.hand_in import HandIn
from raamsim.runs.lessons import plain_text, without_figures
from raamsim.runs.runfile import Pin

_COLLECTION_KINDS = {".xlsx": "Table for marks", ".csv": "Table for marks, as CSV"}
_MOST_PROBLEMS_LISTED = 8
_COLUMN_PIXELS = 760
_FEWEST_LINES = 3


class ReportTab(Tab):
    """Shows the report as one column: the question, each figure with the words under it, and the conclusion."""

    document: ReportDocument

    def __init__(self, document: ReportDocument) -> None:
        super().__init__()
        self.document = document
        self.question = _WritingBox("Your question")
        self.conclusion = _WritingBox("Your conclusion")
        self.question.textChanged.connect(partial(self._write, "question", self.question))
        self.conclusion.textChanged.connect(partial(self._write, "conclusion", self.conclusion))
        self.cards: list[PinCard] = []
        self._cards = column()
        hint = label(f"To add a figure, choose Share › Pin to Report ({keys_of('pin')}) in any experiment.", "muted")
        hint.setWordWrap(True)
        question = column(label("Question", "title"), self.question)
        conclusion = column(label("Conclusion", "title"), self.conclusion)
        sheet = boxed(column(question, self._cards, hint, conclusion, None, margin=16), "sheet")
        sheet.setMaximumWidth(look().pixels(_COLUMN_PIXELS))
        self._area = scrolling(sheet)
        self._area.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        hand_in = partial(self.commanded.emit, "report")
        self.hand_in_button = button("Hand In…", f"Write the file to hand in ({keys_of('report')})", hand_in, "primary")
        about = label("One file holds this report, your answers in the lessons, and your runs.", "muted", wrap=True)
        foot = row(Stretched(about), self.hand_in_button, margin=8)
        self.setLayout(column(self._area, foot))
        self.setFocusProxy(self.question)
        document.status_changed.connect(self._follow)
        self._follow()

    def _write(self, part: str, box: QPlainTextEdit) -> None:
        self.document.change(f"Write the {part}", True, **{part: box.toPlainText()})

    def _follow(self) -> None:
        report = self.document.report
        self.question.show_text(report.question)
        self.conclusion.show_text(report.conclusion)
        shown = [card.png for card in self.cards]
        if shown != [pin.png for pin in report.pins]:
            clear(self._cards)
            self.cards = [PinCard(self.document, number) for number in range(len(report.pins))]
            for card in self.cards:
                self._cards.addWidget(card)
                card.show()
            stops = [stop for card in self.cards for stop in (card.up, card.down, card.delete, card.words)]
            for before, after in pairwise([self.question, *stops, self.conclusion, self.hand_in_button]):
                self.setTabOrder(before, after)
            changed = [card for at, card in enumerate(self.cards) if shown[at : at + 1] != [card.png]]
            if changed:
                QTimer.singleShot(0, changed[0], partial(self._area.ensureWidgetVisible, changed[0]))
        for card, pin in zip(self.cards, report.pins, strict=True):
            card.words.show_text(pin.words)


class PinCard(QWidget):
    """One figure of the report, with a box to write under it."""

    def __init__(self, document: ReportDocument, number: int) -> None:
        super().__init__()
        pin, name = document.report.pins[number], f"figure {number + 1}"
        self.png, self._document, self._number = pin.png, document, number
        self.up = IconButton("up", f"Move {name} up", partial(self._move, f"Move {name}", number - 1))
        self.down = IconButton("down", f"Move {name} down", partial(self._move, f"Move {name}", number + 1))
        self.delete = IconButton("delete", f"Delete {name}", partial(self._move, f"Delete {name}", None))
        self.up.setEnabled(number > 0)
        self.down.setEnabled(number < len(document.report.pins) - 1)
        self.words = _WritingBox(f"What {name} shows")
        self.words.textChanged.connect(self._reword)
        title = label(f"Figure {number + 1}. {pin.title}", "title", wrap=True)
        heading = row(Stretched(title), self.up, self.down, self.delete)
        self.setLayout(column(heading, _PinPicture(pin), self.words))

    def _reword(self) -> None:
        pins, number = list(self._document.report.pins), self._number
        # A copy, so that the picture isn't checked again at each key.
        pins[number] = pins[number].model_copy(update={"words": self.words.toPlainText()})
        self._document.change(f"Write under figure {number + 1}", True, pins=pins)

    def _move(self, title: str, place: int | None) -> None:
        """Move the figure to another place, or delete it if there is none."""
        pins = list(self._document.report.pins)
        pin = pins.pop(self._number)
        if place is not None:
            pins.insert(place, pin)
        self._document.change(title, pins=pins)


class _PinPicture(QWidget):
    """A pinned picture that fills its width. It keeps only a scaled copy, as a pin has millions of pixels."""

    def __init__(self, pin: Pin) -> None:
        super().__init__()
        self._pin, self._scaled = pin, QPixmap()
        describe(self, pin.title, pin.note)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        width, height = self._pin.size
        self.setFixedHeight(max(round(self.width() * min(height / width, 1)), self.fontMetrics().height()))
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


class _WritingBox(QPlainTextEdit):
    """A box that grows with its text. Undo in it is the report's own."""

    def __init__(self, name: str) -> None:
        super().__init__(placeholderText=name, tabChangesFocus=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        self.setProperty(SHARES_UNDO, True)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit(QSizeF())

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.End)

    def _fit(self, size: QSizeF) -> None:
        lines = max(round(size.height()) + 1, _FEWEST_LINES)  # A plain text's height is counted in lines.
        self.setFixedHeight(self.fontMetrics().height() * lines + look().pixels(12))


def pin(view: View, document: ReportDocument, note: str) -> int:
    """Add a picture of a view to the report, with a note under it. Return the figure's number."""
    pins = document.report.pins
    if len(pins) >= MAX_PINS:
        raise UserError(f"A report holds up to {MAX_PINS} pictures. Delete one first.")
    view.complete()
    image = figures.picture(view)
    excess = image.width() * image.height() / MAX_PIN_PIXELS
    if excess > 1:
        image = figures.picture(view, 1).scaledToWidth(image.width() // math.ceil(excess))
    png = base64.b64encode(figures.png_of(image)).decode()
    title = f"{view.document.name}: {view.title}"
    document.change("Pin a figure", pins=[*pins, Pin(title=title, note=note, png=png)])
    return len(pins) + 1


def ask_what_to_hand_in(parent: QWidget, document: ReportDocument, current: Document | None) -> bool:
    """Ask for the student's name and runs, while listing what is missing. Return False if they give up."""

    def follow() -> None:
        for run, box in boxes.items():
            box.setChecked(choices.get(run, document.includes(run, name.text())))
        chosen = tuple(runs[run] for run, box in boxes.items() if box.isChecked())
        hand_in = HandIn(report.replace(student=name.text()), chosen)
        lines = [f"Left out: {box.accessibleName()}." for box in boxes.values() if not box.isChecked()]
        lines += hand_in.flags()
        for (scenario, question), answer in hand_in.answers().items():
            if not answer:
                lines.append(f"• Not answered in “{scenario}”: {plain_text(without_figures(question))}")
        lines += [f"• Figure {n} has no text." for n, pin in enumerate(report.pins, 1) if not pin.words.strip()]
        if report.pins and not report.conclusion.strip():
            lines.append("• The report has no conclusion.")
        gaps.setPlainText("\n".join(lines) or "Nothing is missing.")

    def choose(run: Document) -> None:
        choices[run] = boxes[run].isChecked()
        follow()

    report, runs, boxes = document.report, document.runs(), {}
    choices = {current: True} if current else {}
    name = QLineEdit(report.student or (current.notebook.student if current else ""))
    describe(name, "Your name")
    name.textChanged.connect(follow)
    for run, (title, (_, notebook)) in runs.items():
        author = f" by {excerpt(notebook.student)}" if notebook.student else ""
        text = f"{title}, with answers{author}" if notebook.answers else title
        boxes[run] = check(text, "Hand this run in", partial(choose, run))
    gaps = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    gaps.setMinimumWidth(min(look().pixels(560), parent.width()))
    describe(gaps, "What is missing")
    follow()
    form = column(row("Your name", name), label("Runs to hand in", "heading"), *boxes.values())
    if not dialogs.fill_in(parent, "Hand in", column(form, label("What is missing", "heading"), gaps)):
        return False
    document.choices |= choices
    document.change("Change the name", student=name.text().strip())
    return True


def collect_hand_ins(parent: QWidget) -> None:
    """Ask for a folder of hand-ins and a name, and write a table of them, with the page to read beside it."""
    folder = dialogs.folder_to_open(parent, "The folder of hand-ins")
    # Offered the folder's own name, the dialog would open that folder, and suggest nothing.
    path = folder and dialogs.file_to_save(parent, "Save the table", f"{folder.name} marks", _COLLECTION_KINDS)
    if not (folder and path):
        return
    page = path.with_suffix(".html")
    check_destination(path, tuple(_COLLECTION_KINDS))
    check_destination(page, (page.suffix,))
    job, shares, outcomes = Job(), [0.0], list[Collected | str]()
    job.done.connect(outcomes.append)
    job.refused.connect(outcomes.append)
    job.start(lambda stop: collect_folder(folder, shares.append, stop))
    with showing_progress(parent) as progress:
        progress.show("Reading and scoring each run…")
        progress.wait_while(lambda: job.is_running, lambda: shares[-1])
    job.close()
    match outcomes:
        case [str(refusal)]:
            dialogs.tell(parent, refusal)
        case [Collected() as collected]:
            collected.write(path)
            collected.write(page)
            problems = collected.problems[:_MOST_PROBLEMS_LISTED]
            summary = f"{collected.summary} Wrote {path.name}, and {page.name} to read, in {path.parent}."
            dialogs.tell(parent, "\n\n".join([summary, *problems]))
