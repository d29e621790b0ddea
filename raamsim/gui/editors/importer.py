"""New experiment and Import: choose an architecture, give it data, and see how that is read."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit, QWidget

from raamsim.data.files import naming, read_text
from raamsim.data.grammar.reading import GrammarError, looks_like_grammar
from raamsim.data.grammar.source import EXAMPLES, Grammar
from raamsim.data.text import capitalised, legible
from raamsim.errors import UserError
from raamsim.gui.editors.grammar import GrammarOptions, GrammarText
from raamsim.gui.panels.grid import PreviewJob, PreviewTable, menu_button
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import (
    Choice,
    Handler,
    Stretched,
    boxed,
    button,
    column,
    describe,
    label,
    no_mnemonic,
    row,
    set_quietly,
    set_tone,
    spin,
)
from raamsim.importing.corpora import Imported, import_file, import_grammar, import_text, with_test_items
from raamsim.importing.options import Kind, Options, TwoReadings
from raamsim.limits import MAX_ITEMS
from raamsim.models.common.kind import Advice, Architecture
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.new import (
    MAY_BE_LETTERS,
    architectures,
    kind_made,
    likely_architecture,
    likely_data_kind,
    named_architecture,
    new_scenario,
    require_words_or_letters,
    same_network_for,
    summary,
    usual_architecture,
)

_ONE_COLUMN = "Each line is one sentence. For translations, choose Pairs, and put a tab between the two on each line."


class ImportPreview(NamedTuple):
    """The experiment that Create would open, with what the user should know about it."""

    snapshot: Snapshot
    notices: list[str]
    advice: Advice | None
    may_be_letters: bool
    architecture: Architecture


def read_items(
    items: Path | str, partner: Path | None, tests: list[Path], options: Options, chosen: Architecture, share: float
) -> ImportPreview | TwoReadings:
    """Return the preview of a file or of typed text, or the question that must be answered first."""
    naming_errors = partial(naming, items) if isinstance(items, Path) else nullcontext
    with naming_errors():
        try:
            data = import_file(items, options, partner) if isinstance(items, Path) else import_text(items, options)
            require_words_or_letters(data, chosen, holds_out=bool(share or tests))
        except TwoReadings as question:
            return question
    if tests:
        data = with_test_items(data, tests, options)
    with naming_errors():
        return preview_of(data, options.kind, chosen, share)


def read_grammar(grammar: Grammar, preferred: Architecture, share: float) -> ImportPreview | GrammarError | Kind:
    """Return the preview, or the grammar's fault, or the kind of data that it makes if the network can't take that."""
    try:
        data = import_grammar(grammar)
    except GrammarError as fault:
        return fault
    chosen = same_network_for(kind_made(data), preferred)
    return preview_of(data, "grammar", chosen, share) if chosen else kind_made(data)


def preview_of(data: Imported, kind: Kind, architecture: Architecture, share: float) -> ImportPreview:
    scenario = new_scenario("", kind, data, share, (), architecture)
    reminder = [_ONE_COLUMN] if kind == "sentences" else []
    notices = [*data.notices, *reminder, summary(scenario)]
    advice = architecture.advice(data._replace(test_share=share))
    return ImportPreview(Snapshot.untrained(scenario), notices, advice, data.may_be_letters, architecture)


_MOST_COLUMNS = 99
# For each flag of the import command: the words for it, and the field of `Options` that it sets, with the value.
_FLAGS = {
    "--letters": ("Read as letters", "letters", True),
    "--no-letters": ("Keep whole words", "letters", False),
    "--exact": ("Read exactly as typed", "is_exact", True),
    "--no-exact": ("Ignore capitals and punctuation", "is_exact", False),
    "--header": ("The first row is a header", "has_header", True),
    "--no-header": ("The first row is an item", "has_header", False),
    "--labels": ("The first word in brackets is a label", "has_labels", True),
    "--no-labels": ("The first word in brackets is a word", "has_labels", False),
    "--one-way": ("Map the first column one way", "is_one_way", True),
    "--both-ways": ("Map both ways", "is_one_way", False),
    "--keep-repeats": ("Keep the repeats", "keeps_repeats", True),
    "--set-aside": ("Set repeats and unusable rows aside", "sets_aside", True),
}


class ImportChoices(QWidget):
    """The controls that say how the data is to be read. What the user doesn't say is judged from the data.

    `answers` has a button for each flag, which the dialog shows when the import asks a question.
    """

    def __init__(self, changed: Handler) -> None:
        super().__init__()
        self._changed = changed
        self._said: dict[str, Any] = {}  # By the field of `Options`.
        self.limit = spin("Keep at most this many items", 0, MAX_ITEMS, 0, changed, "all")
        self.answer = spin("The column that holds the answer", 0, _MOST_COLUMNS, 0, changed, "not chosen")
        self.answer_row = boxed(row("Answer column", self.answer))
        entries = {text: partial(self._toggle, option, value) for text, option, value in _FLAGS.values()}
        more = menu_button("How to read it", "Letters, capitals, a header, repeats and more", entries)
        self.ticks = dict(zip(_FLAGS, more.menu().actions(), strict=True))
        self.answers = {}
        for flag, tick in self.ticks.items():
            tick.setCheckable(True)
            self.answers[flag] = button(tick.text(), "Read the data again in this way", tick.trigger)
        self.setLayout(row("Keep", self.limit, self.answer_row, more))

    def options(self, architecture: Architecture) -> Options:
        """Return the options with which to read the data for a network."""
        options = Options(architecture.data_kind, self.limit.value() or None, **self._said)
        if _takes_trees(architecture):
            options = options._replace(letters=None)
        if not self.answer_row.isHidden():
            options = options._replace(answer_column=self.answer.value() or None)
        return architecture.reading(options)

    def suit(self, architecture: Architecture) -> None:
        """Offer only the choices that apply to a network's kind of data, and tick those that were made."""
        self.answer_row.setVisible(architecture.data_kind in ("pairs", "questions"))
        for flag, (_, option, value) in _FLAGS.items():
            self.ticks[flag].setChecked(self._said.get(option) == value)
            self.ticks[flag].setEnabled(not (option == "letters" and _takes_trees(architecture)))

    def start_over(self) -> None:
        """Forget what was said about the last data."""
        self._said = {}
        set_quietly(self.answer, 0)

    def _toggle(self, option: str, value: bool) -> None:
        if self._said.get(option) == value:
            del self._said[option]
        else:
            self._said[option] = value
        self._changed()


def _takes_trees(architecture: Architecture) -> bool:
    return architecture.data_kind == "trees" or architecture.reads_trees


_LONGEST_NAME = 24


class FileSlot(QWidget):
    """A link that asks for one optional file. Once it has a file, it shows its name, and a click removes it."""

    def __init__(self, title: str, tip: str, changed: Handler) -> None:
        super().__init__()
        self.path: Path | None = None
        self._title, self._changed = title, changed
        self._link = button(f"{title}…", tip, self._choose_or_remove, "link")
        self.setLayout(row(self._link))

    def use(self, path: Path | None) -> None:
        self.path = path
        text = f"{self._title}: {path.name[-_LONGEST_NAME:]} ✗" if path else f"{self._title}…"
        self._link.setText(no_mnemonic(text))
        self._changed()

    def _choose_or_remove(self) -> None:
        # Halves of a corpus have suffixes such as .en, so no kind of file is hidden.
        self.use(None if self.path else dialogs.file_to_open(self, self._title, "All files (*)"))


_WRITE, _LIST = "Write a grammar", "List the items"
_TYPE_OR_DROP = "Type or paste the data below, or drop a file here."
_UNNAMED = "my experiment"
_MOST_NOTICES = 12


class ImportDialog(QWidget):
    """The New Experiment window. It offers every registered network, and previews the data after each change.

    `created` carries the new experiment.
    """

    created = Signal(object)

    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self.setWindowTitle("New experiment")
        self.setAcceptDrops(True)
        self.path: Path | None = None
        self._snapshot: Snapshot | None = None
        self.job = PreviewJob(self, self.read)
        self.job.done.connect(self._show)
        self.job.refused.connect(self._refuse)
        self.architecture = Choice("Architecture", self._changed, [offer.title for offer in architectures()])
        self.name = QLineEdit(_UNNAMED, maxLength=100)
        describe(self.name, "Name")
        tip = "An item or a rule on each line. Put tabs, commas or semicolons between columns."
        self.text = GrammarText("Data", tip)
        self.text.setTabChangesFocus(False)
        self.text.textChanged.connect(self._changed)
        self._source = label(_TYPE_OR_DROP, wrap=True)
        self.partner = FileSlot("Partner file", "The other half of a parallel corpus, line by line", self._suit_partner)
        self.test_file = FileSlot("Test file", "Items to hold out, in the same form", self._changed)
        self.test_partner = FileSlot("Its partner", "The other half of the test items, line by line", self._changed)
        self.choices = ImportChoices(self._changed)
        self.share = spin("Percent held out", 0, 95, 0, self._changed)
        self.share.setSuffix(" %")
        self.preview = PreviewTable("Preview")
        self.preview.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.notices = label(wrap=True)
        self.question = label(wrap=True)
        self._question_box = boxed(column(self.question, row(*self.choices.answers.values(), None)))
        self.advice = label(wrap=True)
        self._advised = ""  # The title of the network that suits the data better.
        tip = "Read the data again for it"
        self.advice_button = button("Use that network", tip, lambda: self.architecture.pick(self._advised))
        self._advice_box = boxed(row(Stretched(self.advice), self.advice_button))
        self.create_button = button("Create", "Open this as a new experiment", self._create, "primary")
        self.grammar = GrammarOptions(self.text, self._changed)
        self.grammar.hide()
        self.grammar.example_chosen.connect(self._name_after)
        self.grammar_button = button(_WRITE, "Generate the items from rules, or list them", self._switch_writing)
        choose_file = button("Choose a file…", "Read the data from a file", self._choose_file)
        self.setLayout(
            column(
                row("Network", self.architecture, "Name", self.name),
                row(Stretched(self._source), self.grammar_button, choose_file),
                self.grammar,
                self.text,
                row(self.partner, self.test_file, self.test_partner, None),
                row("Hold out", self.share, self.choices, None),
                self.preview,
                self.notices,
                self._question_box,
                self._advice_box,
                row(None, button("Cancel", "Close this", self.close), self.create_button),
                margin=10,
            )
        )
        QShortcut(QKeySequence("Esc"), self, self.close)
        if path:
            self.use_file(path)
        else:
            self._changed()

    @property
    def _chosen(self) -> Architecture:
        return architectures()[self.architecture.currentIndex()]

    @property
    def typed(self) -> str:
        """Return the data or the rules that the user has typed, which closing would lose."""
        text = self.text.toPlainText()
        return "" if text == self.grammar.given_text else text

    def write_grammar(self, grammar: Grammar) -> None:
        self._show_grammar(True)
        self.grammar.use(grammar)
        self.text.setFocus()

    def use_file(self, path: Path) -> None:
        """Read the data from a file, and choose a network that suits it."""
        if not self._may_discard_typing():
            return
        self._show_grammar(False)
        self.path = path
        self.text.clear()
        self.text.hide()
        self.name.setText(path.stem)
        self._source.setText(f"From the file {path.name}")
        kind = likely_data_kind(path)
        if kind == "grammar":
            self._use_grammar_file(path)
            return
        offer = same_network_for(kind, self._chosen) or likely_architecture(path, kind)
        self.architecture.pick(offer.title)
        self.read()  # Nobody is typing, so there is nothing to wait for.

    def read(self) -> None:
        """Start to read the data in the background, as the controls now say."""
        chosen, path, text = self._chosen, self.path, self.text.toPlainText()
        if self.grammar.isHidden() and looks_like_grammar(text):
            self._show_grammar(True)
        self.job.cancel()
        options = self.choices.options(chosen)
        share, partner = self.share.value() / 100, self.partner.path
        test_files = [slot.path for slot in (self.test_file, self.test_partner) if slot.path and not slot.isHidden()]
        if not path and not text.strip():
            self._refuse("")
        elif self.grammar.isHidden():
            self.job.start(lambda _stop: read_items(path or text, partner, test_files, options, chosen, share))
        else:
            grammar = self.grammar.grammar
            self.job.start(lambda _stop: read_grammar(grammar, chosen, share))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_discard_typing():
            self.job.close()
        else:
            event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()[:1]):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.use_file(Path(event.mimeData().urls()[0].toLocalFile()))

    def _name_after(self, example: str) -> None:
        """Name the experiment after an example grammar, unless the user has typed a name."""
        if self.name.text() in (_UNNAMED, *EXAMPLES):
            self.name.setText(example)

    def _switch_writing(self) -> None:
        if not self._may_discard_typing():
            return
        if self.grammar.isHidden():
            self.write_grammar(self._example_for(self._chosen))
        else:
            self.text.clear()
            self._show_grammar(False)

    def _example_for(self, chosen: Architecture) -> Grammar:
        """Return the first example that makes data like the chosen network's own example."""
        is_pairs_of_trees = chosen.data_kind == "trees" and "\t" in chosen.example
        kind = "pairs" if is_pairs_of_trees else chosen.data_kind
        return next(one for one in EXAMPLES.values() if kind_made(import_grammar(one)) == kind)

    def _show_grammar(self, is_shown: bool) -> None:
        """Take the typed text as a grammar or as a list of items, and show the controls for that."""
        self.path = None
        for slot in (self.partner, self.test_file, self.test_partner):
            slot.use(None)
        self.grammar.setVisible(is_shown)
        self.text.show()
        for control in (self.test_file, self.choices):
            control.setVisible(not is_shown)
        self.choices.start_over()
        self.grammar_button.setText(_LIST if is_shown else _WRITE)
        self._source.setText("Change these rules, or start from another example." if is_shown else _TYPE_OR_DROP)
        self._changed()

    def _use_grammar_file(self, path: Path) -> None:
        try:
            with naming(path):
                self.write_grammar(Grammar(grammar=legible(read_text(path))))
            self._source.setText(f"The grammar from {path.name}. Changes here leave the file alone.")
        except UserError as error:
            self.job.cancel()
            self._refuse(str(error))

    def _may_discard_typing(self) -> bool:
        if not self.typed.strip():
            return True
        text = "The data that you typed for the new experiment will be lost."
        return dialogs.choose(self, text, ["Discard it", "Keep typing"], default="Keep typing") == "Discard it"

    def _suit_partner(self) -> None:
        """Switch to pairs when a partner file is added, because the first half alone looked like sentences."""
        if self.partner.path and self._chosen.data_kind == "sentences":
            self.architecture.setCurrentText(usual_architecture("pairs").title)
        self._changed()

    def _changed(self) -> None:
        self.choices.suit(self._chosen)
        self.partner.setVisible(bool(self.path))
        self.test_partner.setVisible(bool(self.partner.path and self.test_file.path))
        self.job.postpone()
        self._advice_box.hide()
        self._question_box.hide()
        self.create_button.setEnabled(False)
        example = self._chosen.example.replace("\t", "; ")
        self.text.setPlaceholderText(f"Such as:\n{example}")

    def _show(self, result: ImportPreview | TwoReadings | GrammarError | Kind) -> None:
        self._refuse("")
        if isinstance(result, ImportPreview):
            self._show_preview(result)
        elif isinstance(result, TwoReadings):
            self._ask(result, "bad")
        elif isinstance(result, GrammarError):
            self.text.mark(result.token)
            self._refuse(str(result))
        else:
            reason = f"The network that you chose takes {self._chosen.data_kind}, but this grammar makes {result}."
            instead = usual_architecture(result)
            self._advise(f'{reason} "{instead.title}" can learn those.', instead)

    def _show_preview(self, preview: ImportPreview) -> None:
        self._snapshot, notices, advice, may_be_letters, architecture = preview
        self.architecture.setCurrentText(architecture.title)
        if may_be_letters:
            self._ask(TwoReadings(MAY_BE_LETTERS, "--letters", "--no-letters"), "notice")
        if advice:
            self._advise(advice.reason, named_architecture(advice.instead, self._chosen.data_kind))
        corpus = self._snapshot.network.dataset.corpus
        self.preview.show_rows(corpus.headings, corpus.rows)
        self.preview.resizeColumnsToContents()
        set_tone(self.notices, "\n".join(notices[-_MOST_NOTICES:]), "muted")
        self.create_button.setEnabled(True)

    def _ask(self, question: TwoReadings, tone: str) -> None:
        for flag, answer in self.choices.answers.items():
            answer.setVisible(flag in question.flags)
        has_buttons = question.flags[0] in self.choices.answers
        set_tone(self.question, capitalised(question.doubt) + ("" if has_buttons else " Say which, above."), tone)
        self._question_box.show()

    def _advise(self, reason: str, instead: Architecture) -> None:
        self._advised = instead.title
        set_tone(self.advice, reason, "bad")
        self._advice_box.show()

    def _refuse(self, reason: str) -> None:
        self.preview.show_rows([], [])
        set_tone(self.notices, reason if self.path else capitalised(reason), "bad")

    def _choose_file(self) -> None:
        if path := dialogs.file_to_open(self, "Import", dialogs.DATA_FILES):
            self.use_file(path)

    def _create(self) -> None:
        assert self._snapshot
        name = self.name.text().strip() or _UNNAMED
        snapshot = replace(self._snapshot, scenario=self._snapshot.scenario.changed(name=name, title=name))
        self.created.emit(Saved(snapshot, Notebook()))
        self.grammar.given_text = self.text.toPlainText()  # So closing loses nothing.
        self.close()
