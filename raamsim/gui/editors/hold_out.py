"""Choosing what is held out: rules and a random share, with the outcome shown as they are set."""

from collections import Counter
from itertools import chain

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QDialogButtonBox, QDoubleSpinBox, QWidget

from raamsim.data.corpus import Dataset, Mask
from raamsim.data.hold_out import Condition, HeldOut, Position, Rule
from raamsim.data.spec import explain
from raamsim.data.text import counted, listed
from raamsim.errors import UserError
from raamsim.gui.panels.grid import PreviewTable
from raamsim.gui.widgets.controls import (
    Choice,
    Option,
    Stretched,
    boxed,
    button,
    check,
    column,
    describe,
    label,
    row,
    scrolling,
    set_tone,
    spin,
)
from raamsim.limits import MAX_TREE_WORDS
from raamsim.models.common.network import Network
from raamsim.scenario.corpus_edits import with_split
from raamsim.scenario.schema import Scenario

_WORD, _LENGTH, _DEPTH, _TAG = "word", "length", "depth", "tag:"
_NEW_RULE, _EXCEPTION = Option("or", "or items with"), Option("unless", "but not with")
_JOINTS = [Option("and", "and with"), _EXCEPTION, _NEW_RULE]
_COMPARISONS = [Option(">=", "at least"), Option("=", "exactly"), Option("<=", "at most")]
_NAMED_POSITIONS: dict[str, Position] = {"anywhere": "anywhere", "first": 1, "last": -1, "not first": "not first"}
_FROM_START, _FROM_END = "from the start", "from the end"
_POSITIONS: list[Option | str] = [
    "anywhere",
    Option("first", "in first place"),
    Option("last", "in last place"),
    Option("not first", "anywhere but first"),
    Option(_FROM_START, "in place, from the start:"),
    Option(_FROM_END, "in place, from the end:"),
]
_LONGEST_WORD = 100
_LETTERS_SHOWN = 12
_SIZE = 52, 32  # In lines of text.
_MOST_OF_SCREEN = 0.85
_MOST_SHOWN = 500


class ConditionLine(QWidget):
    """The controls for one condition. `joint` says whether it starts a rule, or belongs to the rule above it."""

    changed = Signal()
    removed = Signal()

    def __init__(self, dataset: Dataset, joint: str, condition: Condition | None) -> None:
        super().__init__()
        self._dataset = dataset
        tests = [Option(_WORD, "the word"), Option(_LENGTH, "a length of"), Option(_DEPTH, "a depth of")]
        tests += [Option(_TAG + tag, f"the tag {tag}") for tag in dataset.corpus.tags]
        self.joint = Choice("Joint", self.changed.emit, _JOINTS, "How this line joins the lines above it")
        self.joint.pick_key(joint)
        self.test = Choice("What to test", self._change_test, tests)
        self.text = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.text.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.text.setMinimumContentsLength(_LETTERS_SHOWN)
        describe(self.text, "Word or value", "Choose one from the list, or type it")
        self.position = Choice("Position", self._update, _POSITIONS)
        self.compare = Choice("Comparison", self._update, _COMPARISONS)
        self.number = spin("Number", 1, MAX_TREE_WORDS, 2)
        self.number.setKeyboardTracking(True)
        self.column = Choice("Column", self._change_test, [Option(name, f"in {name}") for name in dataset.languages])
        remove = button("✗", "Remove this condition", self.removed.emit, "link")
        controls = self.joint, self.test, self.text, self.position, self.compare, self.number, self.column
        self.setLayout(row(*controls, None, remove))
        self._change_test()
        if condition:
            self._show(condition)
        self.text.editTextChanged.connect(lambda _: self.changed.emit())
        self.number.valueChanged.connect(lambda _: self.changed.emit())

    def condition(self) -> Condition | None:
        """Return the condition, or None while its word has yet to be chosen."""
        test, text, place = self.test.chosen.key, self.text.currentText().strip(), self.column.chosen.key
        if test.startswith(_TAG):
            return Condition(tag=test.removeprefix(_TAG), value=text)
        if test != _WORD:
            fields = {test: self.number.value(), "compare": self.compare.chosen.key, "column": place}
            return Condition.model_validate(fields)
        number = self.number.value()
        position = (_NAMED_POSITIONS | {_FROM_START: number, _FROM_END: -number})[self.position.chosen.key]
        return Condition(word=text[:_LONGEST_WORD], position=position, column=place) if text else None

    def _show(self, condition: Condition) -> None:
        if condition.column:
            self.column.pick_key(condition.column)
        if condition.tag:
            self.test.pick_key(_TAG + condition.tag)
        elif not condition.word:
            self.test.pick_key(_LENGTH if condition.length else _DEPTH)
            self.compare.pick_key(condition.compare)
            self.number.setValue(condition.length or condition.depth or 1)
        elif named := [name for name, position in _NAMED_POSITIONS.items() if position == condition.position]:
            self.position.pick_key(named[0])
        else:
            self.position.pick_key(_FROM_START if int(condition.position) > 0 else _FROM_END)
            self.number.setValue(abs(int(condition.position)))
        self.text.setEditText(condition.word or condition.value or "")

    def _change_test(self) -> None:
        """Offer the words or tag values that the corpus has. A length or a depth starts at the corpus's largest."""
        test, place, dataset = self.test.chosen.key, self.column.chosen.key, self._dataset
        with QSignalBlocker(self.text), QSignalBlocker(self.number):
            typed = self.text.currentText()
            self.text.clear()
            if test.startswith(_TAG):
                counts = Counter(dataset.corpus.cells(test.removeprefix(_TAG)))
                self.text.addItems([value for value, _ in counts.most_common()])
            elif test == _WORD:
                self.text.addItems(sorted(set(chain.from_iterable(dataset.words(place))), key=str.casefold))
                self.text.setCurrentIndex(self.text.findText(typed))
            else:
                self.number.setValue(max(dataset.lengths(place) if test == _LENGTH else dataset.depths(place)))
        self._update()

    def _update(self) -> None:
        test = self.test.chosen.key
        is_size = test in (_LENGTH, _DEPTH)
        self.text.setVisible(not is_size)
        self.position.setVisible(test == _WORD)
        self.compare.setVisible(is_size)
        self.number.setVisible(is_size or (test == _WORD and self.position.chosen.key not in _NAMED_POSITIONS))
        self.column.setVisible(self.column.count() > 1 and not test.startswith(_TAG))
        self.changed.emit()


class HoldOutForm(QWidget):
    """A form for a draft of the split, with the items that it would hold out. `applied_to` makes the change."""

    def __init__(self, scenario: Scenario, network: Network) -> None:
        super().__init__()
        self._scenario, self._dataset = scenario, network.dataset
        self._task = network.main_task
        self.is_usable = True
        self.lines: list[ConditionLine] = []
        self._masks: dict[str, Mask] = {}
        self._has_had_rule = bool(scenario.held_out.as_rules())
        self._rules = column()
        self.share = QDoubleSpinBox(maximum=95, value=100 * scenario.settings.test_share, decimals=0, suffix=" %")
        self._first_share = self.share.value()
        describe(self.share, "Share held out", "Drawn at random from all the items, whatever the rules pick")
        by_hand = f"the {counted(len(scenario.held_out.rows), 'item')} ticked by hand or read from a test file"
        self.keeps_rows = check(by_hand, "Untick this to train on them", self._update, is_on=True)
        self._share_note = label(tone="muted")
        self.summary = label(wrap=True)
        self.warning = label(wrap=True)
        self.preview = PreviewTable("The items held out")
        self.preview.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        another = button("Add a condition", "Narrow the rule, add an exception, or add a rule", self.add_line, "link")
        rules = scrolling(boxed(column(self._rules, row(another, None), None)))
        chance = row("Also hold out", self.share, "at random.", self._share_note, None)
        hand = boxed(row("Also hold out", self.keeps_rows, None))
        outcome = self.summary, self.warning, Stretched(self.preview)
        self.setLayout(column("Hold out the items with:", Stretched(rules), chance, hand, *outcome))
        hand.setVisible(bool(scenario.held_out.rows))
        for rule in scenario.held_out.as_rules():
            for at, condition in enumerate(rule.when):
                self._add("and" if at else _NEW_RULE.key, condition)
            for exception in rule.unless:
                self._add(_EXCEPTION.key, exception)
        if not self.lines:
            self._add()
        self._update()
        self.share.valueChanged.connect(lambda _: self._update())

    def sizeHint(self) -> QSize:
        return QSize(*_SIZE) * self.fontMetrics().height()

    def showEvent(self, event: QShowEvent) -> None:
        # Left to itself, Qt keeps a dialog to two thirds of the screen.
        self.window().resize(self.window().sizeHint().boundedTo(self.screen().availableSize() * _MOST_OF_SCREEN))
        if self.lines:
            self.lines[0].text.setFocus()
        self._update()

    def add_line(self) -> None:
        self._add()
        self.lines[-1].text.setFocus()
        self._update()

    def applied_to(self, scenario: Scenario) -> Scenario:
        held_out = self._held_out()
        if held_out.rules == scenario.held_out.as_rules():
            held_out = scenario.held_out.replace(rows=held_out.rows)
        return with_split(scenario, self._share(), held_out)

    def _add(self, joint: str = "and", condition: Condition | None = None) -> None:
        line = ConditionLine(self._dataset, joint, condition)
        line.changed.connect(self._update)
        line.removed.connect(lambda: self._remove(line))
        self.lines.append(line)
        self._rules.addWidget(line)

    def _held_out(self) -> HeldOut:
        """Return what the form says. A line whose word is not chosen yet is left out."""
        rules: list[tuple[list[Condition], list[Condition]]] = []
        for line in self.lines:
            joint = line.joint.chosen if rules else _NEW_RULE
            if joint == _NEW_RULE:
                rules.append(([], []))
            if condition := line.condition():
                when, unless = rules[-1]
                (unless if joint == _EXCEPTION else when).append(condition)
        rows = self._scenario.held_out.rows if self.keeps_rows.isChecked() else []
        with explain():
            return HeldOut(rows=rows, rules=[Rule(when=when, unless=unless) for when, unless in rules if when])

    def _share(self) -> float:
        """Return the share to draw at random. The box rounds it, so an untouched box gives the exact old value."""
        is_untouched = self.share.value() == self._first_share
        return self._scenario.settings.test_share if is_untouched else self.share.value() / 100

    def _remove(self, line: ConditionLine) -> None:
        """Remove a line. If it started a rule, the next line does so now, so that two rules don't become one."""
        at = self.lines.index(line)
        del self.lines[at]
        if line.joint.chosen == _NEW_RULE and at < len(self.lines):
            self.lines[at].joint.pick_key(_NEW_RULE.key)
        line.hide()
        line.deleteLater()
        self._update()

    def _mask(self, rule: Rule) -> Mask:
        key = rule.model_dump_json()
        if key not in self._masks:
            self._masks[key] = rule.mask(self._dataset)
        return self._masks[key]

    def _update(self) -> None:
        for line in self.lines:
            line.joint.setVisible(line is not self.lines[0])
        try:
            self._show(self._held_out())
        except UserError as error:
            self.is_usable = False
            set_tone(self.warning, str(error), "bad")
        self.warning.setVisible(bool(self.warning.text()))
        if buttons := self.window().findChild(QDialogButtonBox):
            buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(self.is_usable)

    def _show(self, held_out: HeldOut) -> None:
        """Show what the draft holds out. The first rule sets the random share to 0, so that it is tested alone."""
        corpus = self._dataset.corpus
        if held_out.rules and not self._has_had_rule:
            self._has_had_rule = True
            with QSignalBlocker(self.share):
                self.share.setValue(0)
        by_rule = np.zeros(len(corpus.rows), bool)
        for rule in held_out.rules:
            by_rule |= self._mask(rule)
        held = by_rule | held_out.by_row(len(corpus.rows), self._share(), self._scenario.settings.split_seed)
        self._share_note.setText("At 0 %, the unseen score tests the rules alone." if held_out.rules else "")
        self._report(held, by_rule)
        # The rules' items come first, as they are what is being built.
        rows = [*np.flatnonzero(by_rule).tolist(), *np.flatnonzero(held & ~by_rule).tolist()]
        tags = {condition.tag for condition in held_out.conditions}
        places = [at for at, name in enumerate(corpus.headings) if name in corpus.columns or name in tags]
        cells = [[corpus.rows[at][place] for place in places] for at in rows[:_MOST_SHOWN]]
        self.preview.show_rows([corpus.headings[place] for place in places], cells)
        self.is_usable = not held.all()

    def _report(self, held: Mask, by_rule: Mask) -> None:
        """Count the items that are held out, and warn of anything that would spoil the test."""
        count, ruled = int(held.sum()), int(by_rule.sum())
        is_mixed = 0 < ruled < count
        parts = f" ({ruled:,} by rule, and {count - ruled:,} more)" if is_mixed else ""
        self.summary.setText(f"{counted(count, 'item')} held out{parts}, and {len(held) - count:,} to train on.")
        warnings = []
        if held.all():
            warnings.append("That leaves nothing to train on.")
        elif untrained := self._task.untaught_words(held, ~held):
            warning = f"Only the held-out items have these words: {listed(untrained)}. Expect them to come out wrong."
            if any(condition.word for condition in self._held_out().conditions):
                warning += " To test a known word in a new place, choose a position or add an exception."
            warnings.append(warning)
        if is_mixed and not held.all():
            warnings.append(f"The unseen score will mix the rules' items with {count - ruled:,} others.")
        set_tone(self.warning, "\n".join(warnings), "bad" if held.all() else "notice")
