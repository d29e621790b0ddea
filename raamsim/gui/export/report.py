"""Hand-ins: a student's report as one web page, and a teacher's table of a folder of saved runs."""

import base64
import datetime
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from itertools import compress, pairwise
from typing import NamedTuple
from zlib import crc32

import jinja2
from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QDialog, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from raamsim.analysis.scores import scores
from raamsim.data.files import write_atomically
from raamsim.data.hold_out import Condition, Rule
from raamsim.data.lexicon import Code, Lexicon
from raamsim.data.text import counted, excerpt
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import Job
from raamsim.gui.drawing.theme import look, web_font
from raamsim.gui.export import figures
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.panels.panel import Panel, View
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import (
    IconButton,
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
from raamsim.gui.widgets.dialogs import REPORT_TITLE, toast
from raamsim.gui.widgets.keys import keys_of, with_keys
from raamsim.limits import MAX_PIN_PIXELS, MAX_PINS
from raamsim.runs.collecting import Collected, collect_folder
from raamsim.runs.lessons import plain_text, questions_in, with_figures
from raamsim.runs.runfile import Pin
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from raamsim.tasks.scores import score_title

_TABLE_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV"}
_MOST_PROBLEMS_LISTED = 8
_USUAL_FIGURES = "unrolled", "curves", "map"
_FIGURE_SIZE = 860, 480
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(catalogue.RESOURCES),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def export_report(parent: QWidget, documents: dict[str, Document], current: Document) -> None:
    """Ask for a name, the runs and the figures, and then write the file."""
    name = QLineEdit(current.notebook.student)
    describe(name, "Your name")
    run_boxes = {}
    views = {}
    for title, document in documents.items():
        is_wanted = document is current or _has_own_writing(document, current.notebook.student)
        run_boxes[title] = check(_described(title, document), "Include this run", lambda: None, is_wanted)
        views.update(views_for(document.scenario))
    views.pop("scores", None)  # They are in a table.
    has_pins = any(documents[title].notebook.pins for title, box in run_boxes.items() if box.isChecked())
    usual = () if has_pins else _USUAL_FIGURES
    view_boxes = {key: check(view.title, view.tip, lambda: None, key in usual) for key, view in views.items()}
    boxes = list(view_boxes.values())
    two_columns = row(column(*boxes[::2], None), column(*boxes[1::2], None))
    figure_list = boxed(column(label("Figures to draw for each run", "heading"), two_columns))
    figure_list.hide()
    included = "those pinned" if has_pins else ", ".join(views[key].title for key in usual if key in views)
    opener = button("Add more…" if has_pins else "Choose…", "Pick the views to draw for each run", figure_list.show)
    figures_row = boxed(row(f"Figures: {included}", opener, None))
    opener.clicked.connect(figures_row.hide)
    form = column(
        row("Your name", name),
        label("Runs, with their data and scores", "heading"),
        *run_boxes.values(),
        figures_row,
        figure_list,
    )
    if not dialogs.fill_in(parent, "Export report", form):
        return
    student = name.text().strip()
    chosen = {title: documents[title] for title, box in run_boxes.items() if box.isChecked()}
    keys = [key for key, box in view_boxes.items() if box.isChecked()]
    current.write_down(student=student)
    if path := dialogs.file_to_save(parent, "Export report", f"{student} report".strip(), {".html": "Web page"}):
        write_atomically(path, report_html(student, chosen, keys).encode())
        toast(parent.window(), f"Written: {path.name}")


def report_html(student: str, documents: dict[str, Document], figure_keys: Sequence[str]) -> str:
    """Fill in resources/report.html, which escapes all that it is given."""
    return TEMPLATES.get_template("report.html").render(
        title=f"{REPORT_TITLE}{student or 'no name given'}",
        date=f"{datetime.date.today():%d %B %Y}",
        version=version("raamsim"),
        font=base64.b64encode(web_font()).decode(),
        runs=[_section(name, document, figure_keys) for name, document in documents.items()],
    )


def collect_hand_ins(parent: QWidget) -> None:
    """Ask for a folder of hand-ins and a name, and write one table of them."""
    folder = dialogs.folder_to_open(parent, "The folder of hand-ins")
    # Offered the folder's own name, the dialog would open that folder, and suggest nothing.
    path = folder and dialogs.file_to_save(parent, "Save the table", f"{folder.name} table", _TABLE_KINDS)
    if not (folder and path):
        return
    job, counts, outcomes = Job(), [(0, 0)], list[Collected | str]()
    job.done.connect(outcomes.append)
    job.refused.connect(outcomes.append)
    job.start(lambda stop: collect_folder(folder, lambda *now: counts.append(now), stop))
    dialogs.wait_for(parent, "Reading and scoring each run…", lambda: counts[-1], lambda: not job.is_running)
    job.close()
    match outcomes:
        case [str(refusal)]:
            dialogs.tell(parent, refusal)
        case [Collected() as collected]:
            collected.write(path)
            problems = collected.problems
            if len(problems) > _MOST_PROBLEMS_LISTED:
                problems[_MOST_PROBLEMS_LISTED:] = ["The table names them all."]
            dialogs.tell(parent, "\n\n".join([f"{collected.summary} Wrote {path.name}.", "\n".join(problems)]).strip())


def _has_own_writing(document: Document, student: str) -> bool:
    """Say whether a run holds writing that is known to be this student's. An open file may be anybody's."""
    notebook, first = document.notebook, document.first_notebook
    if first.student or (student and notebook.student):
        return bool(notebook.writings) and notebook.student.strip().casefold() == student.strip().casefold()
    return bool(notebook.writings - first.writings)


def _described(title: str, document: Document) -> str:
    notebook = document.notebook
    if not notebook.writings:
        return title
    return f"{title}, with answers by {excerpt(notebook.student)}" if notebook.student else f"{title}, with answers"


def _section(name: str, document: Document, figure_keys: Sequence[str]) -> dict[str, object]:
    document.pause()
    return {
        "name": name,
        "snapshot": document.snapshot,
        "epochs": counted(document.snapshot.position.epoch, "epoch"),
        "notebook": document.notebook,
        "answers": _answers(document),
        "method": method_of(document.snapshot),
        "scores": _scores(document),
        "settings": _settings(document),
        "transcript": document.notebook.transcript,
        "figures": [_figure(document, key) for key in figure_keys if key in views_for(document.scenario)],
    }


def _answers(document: Document) -> list[tuple[str, str]]:
    """Return each question as plain text, with its answer."""
    answers = document.notebook.answers
    rows = []
    for question in questions_in(document.scenario, answers):
        plain = plain_text(with_figures(with_keys(question), document.snapshot))
        rows.append((plain, answers.get(question, "")))
    return rows


def _scores(document: Document) -> list[tuple[str, str, str]]:
    rows = []
    for name, (right, total) in scores(document.network).items():
        paper = document.scenario.comparable_paper_scores.get(name)
        rows.append((score_title(name), f"{right} of {total}", f"{paper[0]} of {paper[1]}" if paper else ""))
    return rows


def _settings(document: Document) -> list[tuple[str, object]]:
    scenario = document.scenario
    rows: list[tuple[str, object]] = [("Recipe", scenario.recipe)]
    for setting in scenario.applicable_settings():
        value = scenario.value(setting.name)
        rows.append((str(setting.field.title), "as scheduled" if value is None else value))
    return rows


def _figure(document: Document, key: str) -> dict[str, str]:
    view = figures.unseen_view(document, key, _FIGURE_SIZE)
    png = base64.b64encode(figures.encoded(view, ".png")).decode()
    view.deleteLater()
    return {"title": view.title, "tip": view.tip, "png": png}


_MOST_ROWS = 20
_MOST_WORDS = 60
_MOST_EXAMPLES = 3
_LONGEST_CODE = 100
_COMPARISONS = {"=": "exactly", ">=": "at least", "<=": "at most"}
_POSITIONS = {"anywhere": "anywhere", "not first": "anywhere but first", 1: "in first place", -1: "in last place"}


class MethodPart(NamedTuple):
    """One part of a report's method: a heading and what is under it. `left_out` counts rows that didn't fit."""

    title: str
    sentences: list[str]
    listing: str = ""
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    left_out: int = 0


def method_of(snapshot: Snapshot) -> list[MethodPart]:
    """Describe a run's data, what is held out, and its word codes."""
    lexicons = snapshot.scenario.lexicons
    codes = [_codes(name, lexicon) for name, lexicon in lexicons.items()]
    return [
        _data(snapshot),
        _held_out(snapshot),
        *(codes or [MethodPart("Word codes", ["None are given: each word has an input unit of its own."])]),
    ]


def data_and_split(snapshot: Snapshot) -> str:
    """Describe the data and what is held out in a few sentences, for the note under a pin."""
    held_out = _held_out(snapshot)
    examples = "; ".join(excerpt(row[0]) for row in held_out.rows[:_MOST_EXAMPLES])
    sentences = [f"Data: {_items_text(snapshot)}.", "Held out:", *held_out.sentences]
    return " ".join([*sentences, f"Among them: {examples}."] if examples else sentences)


def _items_text(snapshot: Snapshot) -> str:
    items = snapshot.network.dataset.corpus.items()
    return f"{counted(len(items), 'item')} (checksum {_checksum(items)})"


def _checksum(items: Iterable[tuple[str, ...]]) -> str:
    """Return a short code that is the same for the same items, in any order."""
    return f"{crc32(json.dumps(sorted(items)).encode()):08x}"


def _listed(title: str, sentences: list[str], headings: list[str], rows: list[list[str]], most: int) -> MethodPart:
    return MethodPart(title, sentences, "", headings, rows[:most], max(len(rows) - most, 0))


def _data(snapshot: Snapshot) -> MethodPart:
    corpus = snapshot.network.dataset.corpus
    title, sentences, listing = snapshot.scenario.corpus.report(_items_text(snapshot))
    return _listed(title, sentences, corpus.headings, corpus.rows, _MOST_ROWS)._replace(listing=listing)


def _held_out(snapshot: Snapshot) -> MethodPart:
    scenario, dataset = snapshot.scenario, snapshot.network.dataset
    rows = [row for row, is_held_out in zip(dataset.corpus.rows, dataset.held_out, strict=True) if is_held_out]
    if not rows:
        return MethodPart("Held out", ["Nothing."])
    checksum = _checksum(compress(dataset.corpus.items(), dataset.held_out))
    sentences = [f"{len(rows):,} of the {counted(len(dataset), 'item')} (checksum {checksum})."]
    sentences += map(_rule_text, scenario.held_out.as_rules())
    if scenario.held_out.rows:
        sentences.append(f"{len(scenario.held_out.rows):,} chosen one by one.")
    if share := scenario.settings.test_share:
        sentences.append(f"{100 * share:g}% at random, with split seed {scenario.settings.split_seed}.")
    if snapshot.network.split.reproduced[dataset.held_out].any():
        sentences.append("The network is taught to give them back, and only the mapping between them is held out.")
    return _listed("Held out", sentences, dataset.corpus.headings, rows, _MOST_ROWS)


def _rule_text(rule: Rule) -> str:
    text = f"Every item with {' and '.join(map(_condition_text, rule.when))}"
    return f"{text}, but not with {' or '.join(map(_condition_text, rule.unless))}." if rule.unless else f"{text}."


def _condition_text(condition: Condition) -> str:
    if condition.tag:
        return f'the tag {condition.tag} "{condition.value}"'
    column = f" in {condition.column}" if condition.column else ""
    if not condition.word:
        size = "length" if condition.length else "depth"
        return f"a {size} of {_COMPARISONS[condition.compare]} {condition.length or condition.depth}{column}"
    place = _POSITIONS.get(condition.position)
    if place is None:
        number = int(condition.position)
        place = f"in place {abs(number)} from the {'start' if number > 0 else 'end'}"
    return f'the word "{condition.word}" {place}{column}'


def _codes(name: str, lexicon: Lexicon) -> MethodPart:
    fields = ", ".join(f"{field.name} ({field.width})" for field in lexicon.fields)
    sentence = f"{counted(len(lexicon.codes), 'word')} in {counted(lexicon.width, 'unit')}: {fields}."
    rows = [[word, lexicon.classes.get(word, ""), _code_text(code)] for word, code in lexicon.codes.items()]
    headings = ["Word", "Class" if lexicon.classes else "", "Code"]
    return _listed(f"Word codes: {name}", [sentence], headings, rows, _MOST_WORDS)


def _code_text(code: Code) -> str:
    text = code if isinstance(code, str) else " ".join(f"{value:.2g}" for value in code[:_LONGEST_CODE])
    return text if len(text) <= _LONGEST_CODE else f"{text[:_LONGEST_CODE]}…"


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
        self._hint = label(f"Pin any view here with {keys_of('pin')}.", "muted", wrap=True)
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
    told = f"Pinned as figure {len(pins) + 1}. Write under it in the report of {excerpt(report.title, 50)}."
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
        f"Changes by hand: {'; '.join(snapshot.edits)}." if snapshot.edits else "",
    ]
    return " ".join(filter(None, sentences))


def _png(drawable: figures.Drawable) -> str:
    image = figures.picture(drawable)
    excess = image.width() * image.height() / MAX_PIN_PIXELS
    if excess > 1:
        image = figures.picture(drawable, 1).scaledToWidth(image.width() // math.ceil(excess))
    return base64.b64encode(figures.png_of(image)).decode()
