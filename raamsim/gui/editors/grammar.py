"""The editor of the grammar from which a scenario's items are generated."""

import threading
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTextEdit, QWidget

from raamsim.data.grammar.generating import USUAL_SAMPLE
from raamsim.data.grammar.reading import GrammarError, Token, in_usual_notation
from raamsim.data.grammar.source import EXAMPLES, USUAL_DEPTH, Grammar, Product
from raamsim.data.text import capitalised, legible
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.grid import Editor, PreviewJob, PreviewTable
from raamsim.gui.widgets.controls import (
    Choice,
    Handler,
    Stretched,
    button,
    column,
    describe,
    label,
    row,
    set_quietly,
    set_tone,
    spin,
)
from raamsim.limits import MAX_ITEMS, MAX_TREE_DEPTH
from raamsim.scenario.new import with_grammar
from raamsim.scenario.schema import Scenario

_MAKES: dict[str, Literal["sentences", "trees", "questions"] | None] = {
    "as written": None,
    "sentences": "sentences",
    "trees": "trees",
    "questions": "questions",
}
_MAKES_TIP = "As written, brackets outside quotes make trees. With => it makes pairs, or questions and their answers"
_NO_EXAMPLE = "Examples…"
_LARGEST_SEED = 99_999
_FAULT_OPACITY = 45  # Out of 255.


class GrammarOptions(QWidget):
    """The row of controls that goes with a box of rules: the examples, and how items are made from the rules."""

    example_chosen = Signal(str)

    def __init__(self, text: "GrammarText", changed: Handler) -> None:
        super().__init__()
        self._text, self._changed = text, changed
        self.given_text = ""  # The rules that were last put in the box by the program, and not by the user.
        self.example = Choice("Examples", self._use_example, [_NO_EXAMPLE, *EXAMPLES], "Start from an example")
        self.example.setMaximumWidth(self.fontMetrics().height() * 8)
        self.example.view().setMinimumWidth(self.example.sizeHint().width())
        self.makes = Choice("What it makes", changed, _MAKES, _MAKES_TIP)
        self.deepest = spin("The depth at which a recursive grammar is cut", 1, MAX_TREE_DEPTH, USUAL_DEPTH, changed)
        self.most = spin("With more items than this, a sample is drawn", 0, MAX_ITEMS, 0, changed, "auto")
        self.most.setSingleStep(100)
        self.seed = spin("Another number draws another sample", 0, _LARGEST_SEED, 1, changed)
        sizes = row("At most", self.most, "Depth", self.deepest, "Sample", self.seed)
        self.setLayout(row(self.example, "Make", self.makes, sizes, None))

    @property
    def grammar(self) -> Grammar:
        return Grammar(
            grammar=in_usual_notation(legible(self._text.toPlainText())),
            makes=_MAKES[self.makes.currentText()],
            depth=self.deepest.value(),
            most=self.most.value() or None,
            seed=self.seed.value(),
        )

    def use(self, grammar: Grammar) -> None:
        """Fill in the box and the controls from a grammar."""
        if grammar.grammar != self._text.toPlainText():
            # Unlike `setPlainText`, this can be undone.
            cursor = self._text.textCursor()
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(grammar.grammar)
            self._text.moveCursor(QTextCursor.MoveOperation.Start)
        self.given_text = self._text.toPlainText()
        self.makes.setCurrentIndex(list(_MAKES.values()).index(grammar.makes))
        set_quietly(self.deepest, grammar.depth)
        set_quietly(self.most, grammar.most or 0)
        set_quietly(self.seed, grammar.seed)
        self._changed()

    def _use_example(self) -> None:
        if example := EXAMPLES.get(self.example.currentText()):
            self.use(example)
            self.example_chosen.emit(self.example.currentText())
            self.example.setCurrentIndex(0)
            self._text.setFocus()


class GrammarText(QPlainTextEdit):
    """A box for a grammar's rules, with a mark on any fault."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(tabChangesFocus=True)
        describe(self, name, tip)
        self.setAcceptDrops(False)
        self.textChanged.connect(lambda: self.setExtraSelections([]))

    def mark(self, fault: Token | None) -> None:
        """Highlight the token that is at fault and its line, until the text changes."""
        block = self.document().findBlockByNumber(fault.line - 1 if fault else -1)
        if not fault or not block.isValid():
            return
        tint = QColor(theme().bad)
        tint.setAlpha(_FAULT_OPACITY)
        line, token = QTextCharFormat(), QTextCharFormat()
        line.setBackground(tint)
        line.setProperty(QTextCharFormat.Property.FullWidthSelection, True)
        token.setBackground(QColor(theme().bad))
        token.setForeground(QColor(theme().canvas))
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + _units(block.text()[: fault.column]))
        whole_line = _selection(cursor, line)
        end = block.position() + _units(block.text()[: fault.column + len(fault.text)])
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        self.setExtraSelections([whole_line, _selection(cursor, token)])


def _selection(cursor: QTextCursor, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
    selection = QTextEdit.ExtraSelection()
    selection.cursor, selection.format = QTextCursor(cursor), style
    return selection


def _units(text: str) -> int:
    """Return a text's length as Qt counts it, in UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class GrammarEditor(Editor):
    """Edits a draft of the scenario's grammar, which changes the experiment only when it is applied."""

    key, title = "grammar", "Grammar"
    tip = "Which rules generate the items?"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.job = PreviewJob(self, self._make_items)
        self.job.done.connect(self._show_items)
        self.job.refused.connect(self._refuse)
        self.text = GrammarText("Grammar", "A rule on each line, with words in quotes and any translation after =>")
        self.text.textChanged.connect(self._changed)
        self.form = GrammarOptions(self.text, self._changed)
        self.sample = PreviewTable("What the grammar makes")
        self.sample.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.sample.horizontalHeader().setResizeContentsPrecision(USUAL_SAMPLE)
        self.account = label(wrap=True)
        self.is_usable = False  # The draft has been tried, and it makes items.
        # The scenario's grammar, and the same as the form gives it back: a file's line ends may differ.
        self._in_use: Grammar | None = None
        self._untouched: Grammar | None = None
        self._was_changed = False
        self.apply_button = button("Apply", "Make these the experiment's items", self.apply, "primary")
        self.revert_button = button("Revert", "Go back to the grammar that is in use", self._revert)
        footer = row(Stretched(self.message), self.revert_button, self.apply_button)
        sides = row(Stretched(self.text), Stretched(self.sample))
        self.setLayout(column(self.form, Stretched(sides), self.account, footer, margin=4))

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return isinstance(scenario.corpus, Grammar)

    def rebuild(self) -> None:
        """Show the scenario's grammar if it is new. A draft stays through any other change of the scenario."""
        draft = self.document.notebook.grammar_draft if self._in_use is None else ""
        if self.document.scenario.corpus != self._in_use:
            self._revert()
        if draft:
            self.form.use(self.form.grammar.replace(grammar=draft))

    def apply(self) -> None:
        grammar = self.form.grammar
        if self.change_with_notices("Edit the grammar", lambda scenario: with_grammar(scenario, grammar)):
            self._in_use = self._untouched = grammar
            self._was_changed = False
            self._show_state()
            dataset = self.document.network.dataset
            self.say(f"{self.message.text()} {int(dataset.held_out.sum()):,} of {len(dataset):,} are held out.")

    def _revert(self) -> None:
        grammar = self.document.scenario.corpus
        if isinstance(grammar, Grammar):
            self.form.use(grammar)
            # The form counts depth as format 3 does, so an older grammar can be applied again as it stands.
            self._in_use, self._untouched = grammar, self.form.grammar.replace(has_old_depths=grammar.has_old_depths)
            self._show_state()
            self._make_items()

    def _changed(self) -> None:
        self.is_usable = False
        self.job.postpone()
        self._show_state()

    def _make_items(self) -> None:
        grammar = self.form.grammar

        def work(_stop: threading.Event) -> Product | GrammarError:
            try:
                return grammar.product()
            except GrammarError as fault:
                return fault

        self.job.start(work)

    def _show_items(self, product: Product | GrammarError) -> None:
        if isinstance(product, GrammarError):
            self.text.mark(product.token)
            self._refuse(str(product))
            return
        self.is_usable = True
        self.sample.show_rows(product.corpus.headings, product.corpus.rows)
        self.sample.resizeColumnsToContents()
        self.sample.setEnabled(True)
        set_tone(self.account, " ".join(product.notices), "")
        self._show_state()

    def _refuse(self, reason: str) -> None:
        """Say what is wrong. The last good sample stays, greyed, so that the picture doesn't jump at each key."""
        self.sample.setEnabled(False)
        set_tone(self.account, capitalised(reason), "bad")

    def _show_state(self) -> None:
        is_changed = self.form.grammar != self._untouched
        self.apply_button.setEnabled(is_changed and self.is_usable)
        self.revert_button.setEnabled(is_changed)
        if is_changed:
            self.say("Not applied yet: the experiment still has the grammar from before.", "notice")
        elif self._was_changed:
            self.say("This grammar is in use. Change it, and press Apply.")
        self._was_changed = is_changed
        # The draft goes into the notebook, so that it is saved, recovered and asked about like any other work.
        if self._untouched is None:
            return
        typed = self.form.grammar.grammar
        draft = "" if typed == self._untouched.grammar else typed
        if draft != self.document.notebook.grammar_draft:
            self.document.write_down(grammar_draft=draft)
