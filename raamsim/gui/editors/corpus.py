"""The corpus editor: the items, their tags, and which are held out."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit

from raamsim.data.corpus import Corpus, HeldOut
from raamsim.data.text import counted
from raamsim.data.trees import BracketError
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.grid import Cells, Editor, Grid, GridModel, Index, Role, menu_button
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, boxed, button, column, describe, label, row
from raamsim.gui.widgets.keys import native
from raamsim.models.common.network import Network
from raamsim.scenario import corpus_edits as edits
from raamsim.scenario.schema import Scenario
from raamsim.scenario.word_edits import with_words

_ANY = "(any)"
_MOST_TAG_VALUES = 200
_MOST_WORDS_LISTED = 12


class CorpusModel(GridModel):
    """The last column holds the split. An editable table ends in an empty row, for a new item."""

    held_out_toggled = Signal(int)

    def show(self, corpus: Corpus, network: Network, is_editable: bool) -> None:
        self.corpus, self.dataset, self.is_editable = corpus, network.dataset, is_editable
        route = network.routes[0]
        self.learned_anyway = network.dataset.held_out & network.usable(route) & ~network.unseen(route)
        count = len(corpus.rows) + 1 if is_editable else len(corpus.rows)
        self.reshape(count, [*corpus.headings, "held out"])

    def is_split(self, index: Index) -> bool:
        return index.column() == len(self.headings) - 1

    def is_in_corpus(self, row: int, column: int) -> bool:
        return row < len(self.corpus.rows) and column < len(self.corpus.headings)

    def text(self, row: int, column: int) -> str:
        return self.corpus.rows[row][column] if self.is_in_corpus(row, column) else ""

    def flags(self, index: Index) -> Qt.ItemFlag:
        checkable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsSelectable
        return checkable if self.is_split(index) else super().flags(index)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        is_new = index.row() == len(self.corpus.rows)
        if role == Role.CheckStateRole and self.is_split(index) and not is_new:
            return Qt.CheckState.Checked if self.dataset.held_out[index.row()] else Qt.CheckState.Unchecked
        if self.is_split(index) and not is_new and self.learned_anyway[index.row()]:
            if role == Role.DisplayRole:
                return "learned anyway"
            if role == Role.ToolTipRole:
                return "A training item has this input too, or contains it. So it counts as trained."
        if role == Role.ForegroundRole and (is_new or index.column() >= len(self.corpus.columns)):
            return QColor(theme().muted)
        if role == Role.DisplayRole and is_new and index.column() == 0:
            return "type a new item here"
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role != Role.CheckStateRole:
            return super().setData(index, value, role)
        self.held_out_toggled.emit(index.row())
        return False


class CorpusEditor(Editor):
    key, title = "corpus", "Corpus"
    tip = "The items, their tags, and which of them are held out."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = CorpusModel()
        self.grid = Grid("Corpus", self.model)
        self.model.edited.connect(self.set_cells)
        self.model.held_out_toggled.connect(self._toggle_held_out, Qt.ConnectionType.QueuedConnection)
        self.grid.clicked.connect(self._point)
        self._refused_cell = 0, 0
        self._count = label(tone="muted")
        self._count.setMinimumWidth(1)
        self.correction = QLineEdit()
        describe(self.correction, "Correct the item", "Correct it here, and press Return")
        self.correction.returnPressed.connect(lambda: self.set_cells({self._refused_cell: self.correction.text()}))
        self._correcting = boxed(row("Correct it:", self.correction))
        self._correcting.hide()
        self._rows = menu_button(
            "Rows", "Add or delete items", {"Add an item": self._add_row, "Delete the chosen items": self.delete_rows}
        )
        self._tags = menu_button(
            "Tags", "Add or delete a tag", {"Add a tag…": self._add_tag, "Delete this tag": self._delete_tag}
        )
        splits = {
            "At random…": self._split_at_random,
            "By tags…": self._split_by_tags,
            "Hold out the chosen items": lambda: self.hold_out(self.grid.chosen()[0], True),
            "Train on the chosen items": lambda: self.hold_out(self.grid.chosen()[0], False),
            "Hold nothing out": lambda: self.change("Hold nothing out", edits.with_split),
        }
        self._write_out = button(
            "Edit as a table",
            "Write the generated items out, to edit them one by one",
            lambda: self.change("Write the corpus out", edits.written_out),
        )
        split = menu_button("Split", "Choose what is held out", splits)
        controls = row(self._rows, self._tags, self._write_out, split, self._count, None)
        self.setLayout(column(controls, self.grid, self._correcting, self.message, margin=4))
        self.say(
            f"Double-click a cell to change it. {native('Ctrl+C')} and {native('Ctrl+V')} work with a spreadsheet."
        )

    def rebuild(self) -> None:
        scenario, dataset = self.document.scenario, self.document.network.dataset
        is_table = isinstance(scenario.corpus, Corpus)
        is_reshaped = self.model.headings[:-1] != dataset.corpus.headings
        self.model.show(scenario.table(), self.document.network, is_table)
        for control in (self._rows, self._tags):
            control.setVisible(is_table)
        self._write_out.setVisible(not is_table)
        if not is_table:
            self.say("These items are generated from the next tab's tree. Change them there.")
        self._count.setText(f"{counted(len(dataset), 'item')}, {int(dataset.held_out.sum()):,} held out")
        header, em = self.grid.horizontalHeader(), self.fontMetrics().height()
        self.grid.verticalHeader().setDefaultSectionSize(round(em * 1.4))
        if is_reshaped:
            header.setMaximumSectionSize(em * 24)
            self.grid.resizeColumnsToContents()
            for at in range(header.count()):
                header.moveSection(header.visualIndex(at), at)
                header.resizeSection(at, header.sectionSize(at) + em)
        header.moveSection(header.visualIndex(header.count() - 1), 0)
        header.resizeSection(header.count() - 1, em * (9 if self.model.learned_anyway.any() else 5))
        self.grid.viewport().update()

    def set_cells(self, cells: Cells) -> None:
        """A cell that can't be taken is kept in the correction box, with the place of any fault."""
        cells = {place: text for place, text in cells.items() if text or self.model.is_in_corpus(*place)}
        if not cells:
            return
        is_taken = self.change("Edit the corpus", lambda scenario: self._edited(scenario, cells))
        self._correcting.setVisible(not is_taken and len(cells) == 1)
        if not self._correcting.isHidden():
            [(self._refused_cell, text)] = cells.items()
            self.correction.setText(text)
            self.correction.setFocus()
            if fault := self._bracket_fault(self._refused_cell[1], text):
                self.correction.setSelection(fault.position, 1)

    def delete_rows(self) -> None:
        rows = {at for at in self.grid.chosen()[0] if at < len(self.model.corpus.rows)}
        self.change("Delete items", lambda scenario: edits.without_rows(scenario, rows))

    def hold_out(self, rows: list[int], is_held: bool) -> None:
        mask = self.model.dataset.held_out.copy()
        mask[[at for at in rows if at < len(mask)]] = is_held
        self.change("Change the split", lambda scenario: edits.with_held_out(scenario, mask))

    def _edited(self, scenario: Scenario, cells: Cells) -> Scenario:
        for (number, at), text in cells.items():
            if fault := self._bracket_fault(at, text):
                raise UserError(f"Row {number + 1}: {fault}.")
        for name, words in edits.new_words(scenario, cells).items():
            listed = ", ".join(words[:_MOST_WORDS_LISTED])
            if len(words) > _MOST_WORDS_LISTED:
                listed += ", …"
            if not dialogs.confirm(self, f"These words have no code in {name} yet: {listed}", "Give them codes"):
                raise UserError(f"Not changed: {listed} would need a code.")
            scenario = with_words(scenario, name, words)
        return edits.with_cells(scenario, cells)

    def _bracket_fault(self, at: int, text: str) -> BracketError | None:
        language = self.model.dataset.languages.get(self.model.headings[min(at, len(self.model.headings) - 1)])
        try:
            if language and language.valence and text.strip():
                language.written_tree(text)
        except BracketError as fault:
            return fault
        return None

    def _toggle_held_out(self, at: int) -> None:
        self.hold_out([at], at < len(self.model.dataset) and not self.model.dataset.held_out[at])

    def _point(self, index: Index) -> None:
        heading = self.model.headings[index.column()]
        if index.row() < len(self.model.dataset):
            if heading not in self.document.network.encoded_columns:
                heading = self.document.current.route.source
            self.document.point_at_row(heading, index.row())

    def _add_row(self) -> None:
        self.grid.go_to(self.model.count - 1, 0)
        self.grid.edit(self.grid.currentIndex())

    def _add_tag(self) -> None:
        if name := dialogs.ask_text(self, "Add a tag", "The new tag's name:"):
            self.change("Add a tag", lambda scenario: edits.with_tag(scenario, name))

    def _delete_tag(self) -> None:
        name = self.model.headings[self.grid.here[1]]
        if name in self.model.corpus.tags:
            self.change("Delete a tag", lambda scenario: edits.without_tag(scenario, name))
        else:
            self.say("First choose a cell of the tag to delete.", "bad")

    def _split_at_random(self) -> None:
        percent = 100 * self.document.scenario.settings.test_share or 25
        share = QDoubleSpinBox(maximum=95, value=percent, decimals=0, suffix=" %")
        describe(share, "Share held out")
        if dialogs.fill_in(self, "Split at random", row("Hold out", share, "of the items")):
            value = share.value() / 100
            self.change("Split at random", lambda scenario: edits.with_split(scenario, value))

    def _split_by_tags(self) -> None:
        corpus = self.model.corpus
        if not corpus.tags:
            self.say("This corpus has no tags yet. Add one under Tags.", "bad")
            return
        form = QFormLayout()
        count = label(tone="muted")
        boxes: dict[str, Choice] = {}

        def wanted() -> dict[str, str]:
            return {tag: box.currentText() for tag, box in boxes.items() if box.currentIndex()}

        def recount() -> None:
            count.setText(counted(int(corpus.matching(wanted()).sum()) if wanted() else 0, "item"))

        for tag in corpus.tags:
            values = list(dict.fromkeys(corpus.cells(tag)))
            boxes[tag] = Choice(tag, recount, [_ANY, *values[:_MOST_TAG_VALUES]])
            form.addRow(label(tag), boxes[tag])
        recount()
        content = column("Hold out just the items that have all of these:", form, count)
        if dialogs.fill_in(self, "Split by tags", content) and wanted():
            held_out = HeldOut(tags=[wanted()])
            self.change("Split by tags", lambda scenario: edits.with_split(scenario, held_out=held_out))
