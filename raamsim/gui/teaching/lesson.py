"""The lesson: its panel, with links that work the window, and the dialog in which it is written."""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from PySide6.QtCore import QRegularExpression, QSize, Qt, QUrl, Signal
from PySide6.QtGui import QColor, QMouseEvent, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTextBrowser, QToolTip, QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.drawing.theme import FAMILY, look
from raamsim.gui.panels.panel import Panel, apply_edit
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Stretched, boxed, button, check, clear, column, label, row, scrolling
from raamsim.gui.widgets.keys import keys_of, with_keys
from raamsim.runs.lessons import LessonStep, lesson_steps, seed_for, with_figures, without_figures
from raamsim.runs.runfile import Notebook, Saved
from raamsim.scenario.catalogue import RESOURCES
from raamsim.scenario.jsonfile import is_for_another_test
from raamsim.scenario.migrations import with_stable_names
from raamsim.scenario.schema import Scenario

_STARTER = """## First step

Press [Train](do:finish), and look at the [map](show:map). It is now at epoch {{epoch}}.

## Think about it {questions}

1. What do you notice?
"""
_HINT = 'Each "## " heading starts a page. It has answer boxes if it is "Exercises", or ends with {questions}.'


def ask_for_seed(parent: QWidget, document: Document) -> None:
    """Ask for the student's name, and give the run the seed that comes from it."""
    prompt = "Your name gives you your own seed. A new name starts a new network.\nYour full name:"
    if name := dialogs.ask_text(parent, "Your name", prompt, document.notebook.student):
        with dialogs.reporting(parent):
            scenario = document.scenario.with_settings({"seed": seed_for(name)})
            # The prompt has already said that the network goes, and Undo brings it back.
            document.edit(scenario, "Change seed", may_discard=lambda _: True)
            document.write_down(student=name)


class LessonDialog(QDialog):
    """The lesson's Markdown beside a preview. It stays open until the lesson is applied, or the user gives it up."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lesson")
        self._document = document
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlainText(document.scenario.lesson or _STARTER)
        self.text.setAccessibleName("The lesson, in Markdown")
        self._untouched = self.text.toPlainText()
        # A run of its own, so that nothing typed in the preview is kept as an answer.
        self.preview = LessonPanel(Document(Saved(document.snapshot, Notebook())))
        self.preview.setFixedWidth(min(look().pixels(300), parent.width() // 2))
        self.finished.connect(self.preview.document.close)
        self.text.textChanged.connect(self._show_preview)
        self.text.cursorPositionChanged.connect(self._show_preview)
        tip = "The student is asked for a name on opening the file. The same name always gives the same seed"
        self.seeds = check("Give each student a seed from their name", tip, list, document.scenario.seed_from_name)
        editing = column(self.text, label(_HINT, "muted", wrap=True), self.seeds)
        self.setLayout(column(row(editing, self.preview), dialogs.ok_and_cancel(self), margin=12))
        self.resize(QSize(1000, 600).boundedTo(parent.window().size()))
        self._show_preview()

    def _show_preview(self) -> None:
        """Show the page that the cursor is in, as a student will see it."""
        scenario, text = self._document.scenario, self.text.toPlainText()
        so_far = "\n".join(text.split("\n")[: self.text.textCursor().blockNumber() + 1])
        self.preview.draft = scenario.model_copy(update={"lesson": text})
        self.preview.rebuild()
        number = len(lesson_steps(scenario.model_copy(update={"lesson": so_far}))) - 1
        if number != self.preview.number:
            self.preview.go_to(number)
        self.preview.invalidate()

    def accept(self) -> None:
        lesson = with_stable_names(self.text.toPlainText(), self._document.network.dataset.tags)
        changes = {"lesson": lesson, "seed_from_name": self.seeds.isChecked()}
        if apply_edit(self, self._document, "Edit the lesson", lambda scenario: scenario.changed(**changes)):
            super().accept()

    def reject(self) -> None:
        """Ask before losing a changed lesson. Cancel, Escape and the window's close button all come here."""
        choice = "Discard"
        if self.text.toPlainText() != self._untouched:
            choice = dialogs.choose(self, "You have changed the lesson.", ["Apply", "Discard", "Keep editing"])
        if choice == "Apply":
            self.accept()
        elif choice == "Discard":
            super().reject()


_ENTRY = re.compile(r"^\*\*(.+?)\.\*\* (.+)$", re.MULTILINE)


@cache
def terms() -> dict[str, str]:
    """Return the glossary's definition of each term, under each of its names."""
    entries = _ENTRY.findall((RESOURCES / "glossary.md").read_text(encoding="utf-8"))
    return {name: definition for heading, definition in entries for name in heading.lower().split(", ")}


def mark_terms(document: QTextDocument) -> None:
    """Give each term a dotted line and a tooltip where it is first used. Links and code are left alone."""
    marked = set()
    found = document.find(_any_name())
    while not found.isNull():
        definition, look = terms().get(_name_of(found.selectedText())), found.charFormat()
        if definition and definition not in marked and not (look.isAnchor() or look.fontFixedPitch()):
            marked.add(definition)
            dotted = QTextCharFormat()
            dotted.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
            dotted.setToolTip(tip_text(definition))
            found.mergeCharFormat(dotted)
        found = document.find(_any_name(), found)


@cache
def _any_name() -> QRegularExpression:
    """Longer names come first, so that "hidden unit" is not taken for "unit"."""
    names = [re.escape(name).replace(r"\ ", "[ -]") for name in sorted(terms(), key=len, reverse=True)]
    pattern = rf"(*UCP)\b(?:{'|'.join(names)})(?:e?s)?\b"
    # A document's `find` would otherwise set this option on a copy, and so compile the pattern again each time.
    return QRegularExpression(pattern, QRegularExpression.PatternOption.CaseInsensitiveOption)


def _name_of(written: str) -> str:
    """The glossary's name for what may be a plural, or hyphenated."""
    singulars = (written.lower().removesuffix(ending) for ending in ("", "s", "es"))
    spellings = (spelling for singular in singulars for spelling in (singular, singular.replace("-", " ")))
    return next((spelling for spelling in spellings if spelling in terms()), "")


_CHANGED_DATA = "You have changed the data. This lesson describes the original experiment."
_MOST_OTHER_ANSWERS = 50
_SAFE_MARKDOWN = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML
_CODE_SHADE = 128, 128, 128, 48  # A faint grey, which suits both themes.
_MOST_SHIFT = 30  # In characters: how far changed figures may move a link.


class _Sealed(QTextDocument):
    """Never loads a picture, so that a lesson can't read files."""

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        return b""


def _restyle_code(document: QTextDocument) -> None:
    """Mark code by shading it, in place of the system's fixed-width font that Qt gives it."""
    shaded = QTextCharFormat()
    shaded.setFontFamilies([FAMILY])
    shaded.setFontFixedPitch(True)
    shaded.setBackground(QColor(*_CODE_SHADE))
    cursor = QTextCursor(document)
    for number in range(document.blockCount()):
        block = document.findBlockByNumber(number)
        for span in block.textFormats():
            if span.format.hasProperty(QTextCharFormat.Property.FontFamilies):
                cursor.setPosition(block.position() + span.start)
                cursor.setPosition(cursor.position() + span.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(shaded)


class Prose(QTextBrowser):
    """Markdown with no HTML and no pictures. A link is only reported, as its verb and the rest.

    In a lesson it is as tall as its text, and its terms give their definition when they are pointed at or clicked.
    """

    followed = Signal(str, str)

    def __init__(self, name: str, is_in_lesson: bool = False) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self.setDocument(_Sealed(self))
        self._markdown = ""
        self.anchorClicked.connect(self._report)
        self._is_in_lesson = is_in_lesson
        if is_in_lesson:
            self.setObjectName("lesson")
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_markdown(self, markdown: str) -> None:
        if markdown == self._markdown:
            return
        self._markdown = markdown
        place = self.verticalScrollBar().value()
        link = self.textCursor().selectedText()
        near = self.textCursor().selectionStart()
        self.document().setDefaultFont(self.font())
        self.document().setIndentWidth(self.fontMetrics().height())
        self.document().setMarkdown(markdown.replace("![", "!\u200b["), _SAFE_MARKDOWN)
        _restyle_code(self.document())
        if self._is_in_lesson:
            mark_terms(self.document())
        # The link that Tab had reached stays chosen, though the figures before it have changed.
        cursor = self.document().find(link, max(0, near - _MOST_SHIFT))
        self.setTextCursor(QTextCursor(self.document()) if cursor.isNull() else cursor)
        self.verticalScrollBar().setValue(place)

    def _fit(self, size: QSize) -> None:
        self.setFixedHeight(round(size.height()) + 2)

    def _report(self, link: QUrl) -> None:
        verb, _, rest = QUrl.fromPercentEncoding(link.toEncoded()).partition(":")
        self.followed.emit(verb, rest)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        definition = self.document().documentLayout().formatAt(event.position()).toCharFormat().toolTip()
        super().mouseReleaseEvent(event)
        event.accept()  # Or it would go on to the parent, and take the tooltip away.
        QToolTip.showText(event.globalPosition().toPoint(), definition, self)


class LessonPanel(Panel):
    """Shows one page of the lesson, with its live figures and answer boxes."""

    followed = Signal(str, str)
    turned = Signal()  # The page was laid out, for any reason.
    page_turned = Signal()  # The user went to another page.
    period = 0.3

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.steps: list[LessonStep] = []
        self.draft: Scenario | None = None  # In a preview, the lesson that is being written.
        self.number = 0
        self._laid_out_for: object = None
        self._texts: list[tuple[Prose, str]] = []
        self._title = label(tone="title", wrap=True)
        self._count = label(tone="muted")
        self._notice = label(_CHANGED_DATA, "notice", wrap=True)
        self._page = column(margin=8)
        self._area = scrolling(boxed(self._page))
        self.back = button("‹ Back", f"Previous page ({keys_of('lesson-back')})", partial(self._turn, -1), "quiet")
        self.next = button("Next ›", f"Next page ({keys_of('lesson-next')})", partial(self._turn, 1))
        for turner in (self.back, self.next):
            turner.setAutoDefault(True)
        self.seed_button = button("Your name and seed…", "Get your own seed", partial(ask_for_seed, self, document))
        heading = column(self._count, self._title, self._notice, self.seed_button, margin=12)
        foot = row(self.back, None, self.next, margin=12)
        self.setLayout(column(heading, Stretched(self._area), foot, spacing=0))

    def rebuild(self) -> None:
        self.steps = lesson_steps(self.draft or self.document.scenario)
        self.seed_button.setText(f"Your name and seed ({self.document.scenario.settings.seed})…")
        self.seed_button.setVisible(self.document.scenario.seed_from_name and not self.draft)
        self._notice.setVisible(is_for_another_test(self.document.scenario))
        wanted = (self.steps, look().name, look().zoom)
        if self._laid_out_for != wanted:
            self._laid_out_for = wanted
            self._lay_out()

    def focus_text(self) -> None:
        """So that Tab goes to the step's first link."""
        (self._texts[0][0] if self._texts else self.next).setFocus()

    def go_to(self, number: int) -> None:
        self.number = number
        self._lay_out()
        self._area.verticalScrollBar().setValue(0)
        self.page_turned.emit()  # First, as setting up the page may start the training that its figures wait for.
        self.invalidate()

    def set_up_links(self) -> Sequence[tuple[str, str]]:
        """Return the links that set up this page's picture."""
        pages = lesson_steps(self.document.scenario)
        return pages[min(self.number, len(pages) - 1)].set_up

    def still_to_reveal(self) -> set[str]:
        """Return the names of the controls that later pages introduce."""
        return {name for page in self.steps[self.number + 1 :] for verb, name in page.set_up if verb == "reveal"}

    def _turn(self, by: int) -> None:
        self.go_to(self.number + by)

    def refresh(self) -> None:
        document = self.document
        for prose, text in self._texts:
            if document.has_scores:
                prose.show_markdown(with_figures(text, document.snapshot, document.is_training))
            else:
                prose.show_markdown(without_figures(text))

    def _lay_out(self) -> None:
        self.number = min(max(self.number, 0), len(self.steps) - 1)
        step = self.steps[self.number]
        self._title.setText(step.title)
        self._count.setText(f"Page {self.number + 1} of {len(self.steps)}" if len(self.steps) > 1 else "")
        self.back.setVisible(self.number > 0)
        self.next.setVisible(self.number < len(self.steps) - 1)
        clear(self._page)
        self._texts = []
        for text, target in step.parts():
            if target:
                self._add_button(text, target)
            else:
                self._add_text(text)
        questions = list(step.exercises)
        if self.number == len(self.steps) - 1:
            # An answer whose question has left the lesson is still handed in, so it must stay in sight.
            in_lesson = {question for each in self.steps for question in each.exercises}
            others = [question for question in self.document.notebook.answers if question not in in_lesson]
            questions += others[:_MOST_OTHER_ANSWERS]
        for number, question in enumerate(questions, 1):
            self._add_text(f"**{number}.** {question}")
            self._add_box(number, question)
        if questions and self.number == len(self.steps) - 1:
            self._add_button("Hand In…", "do:report")
        items = [self._page.itemAt(at) for at in range(self._page.count())]
        widgets = [item.widget() for item in items if item]
        for before, after in pairwise([self.back, *filter(None, widgets), self.next]):
            self.setTabOrder(before, after)
        self._page.addStretch(1)
        self.turned.emit()

    def _add_text(self, text: str) -> None:
        text = with_keys(text)
        prose = Prose("Lesson", is_in_lesson=True)
        prose.followed.connect(self.followed, Qt.ConnectionType.QueuedConnection)
        self._page.addWidget(prose)
        prose.show()
        prose.show_markdown(without_figures(text))
        self._texts.append((prose, text))

    def _add_button(self, text: str, target: str) -> None:
        verb, _, rest = unquote(target).partition(":")
        action = button(text, text, partial(self.followed.emit, verb, rest), "action")
        action.setAutoDefault(True)
        self._page.addWidget(action)
        action.show()

    def _add_box(self, number: int, question: str) -> None:
        box = QPlainTextEdit(placeholderText="Your answer", tabChangesFocus=True)
        box.setPlainText(self.document.notebook.answers.get(question, ""))
        box.setAccessibleName(f"Answer {number}")
        box.setFixedHeight(self.fontMetrics().height() * 4)
        box.textChanged.connect(lambda: self._keep_answer(question, box.toPlainText()))
        self._page.addWidget(box)

    def _keep_answer(self, question: str, text: str) -> None:
        answers = self.document.notebook.answers | {question: text}
        self.document.write_down(answers={question: answer for question, answer in answers.items() if answer})
