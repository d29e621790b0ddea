"""The corpus editor: the items, their tags, and which are held out."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QSizePolicy

from raamsim.data.corpus import Corpus
from raamsim.data.text import counted, listed, loosely, tidy
from raamsim.data.trees import BracketError
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.theme import theme
from raamsim.gui.editors.hold_out import HoldOutForm
from raamsim.gui.panels.grid import Cells, Editor, Grid, GridModel, Index, Role, menu_button
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Stretched, boxed, button, column, describe, label, row
from raamsim.gui.widgets.keys import native
from raamsim.models.common.network import Network
from raamsim.scenario import corpus_edits as edits
from raamsim.scenario.schema import Scenario
from raamsim.scenario.word_edits import with_words


class CorpusModel(GridModel):
    """The corpus as a table, with a last column for the split. An editable table ends in a row for a new item.

    A search hides some rows. Qt counts the *lines* that are shown, but edits are reported by the corpus's *rows*.
    """

    held_out_toggled = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[int] = []
        self._search = ""
        self._rows: list[list[str]] = []
        self._searchable: list[str] = []

    def show(self, corpus: Corpus, network: Network, is_editable: bool) -> None:
        before, self._rows, self._searchable = self._rows, corpus.rows, []
        self.corpus, self.dataset, self.is_editable = corpus, network.dataset, is_editable
        route = network.routes[0]
        self.learned_anyway = network.dataset.held_out & network.task(route).usable & ~network.task(route).unseen
        # An edited or added item stays in sight, and the lines don't shift under the next cell being typed in.
        is_in_place = len(before) == len(corpus.rows) or corpus.rows[: len(before)] == before
        if self._search and is_editable and is_in_place:
            self._show_rows([*self.shown, *range(len(before), len(corpus.rows))])
        else:
            self._show_rows(self._found())

    def search(self, text: str) -> None:
        """Show only the rows that contain the text, ignoring capitals and accents."""
        self._search = loosely(tidy(text))
        self._show_rows(self._found())

    def row_at(self, line: int) -> int:
        """Return the corpus's row that a line shows. Lines past the last stand for new rows."""
        return self.shown[line] if line < len(self.shown) else len(self.corpus.rows) + line - len(self.shown)

    def is_split(self, index: Index) -> bool:
        return index.column() == len(self.headings) - 1

    def is_in_corpus(self, row: int, column: int) -> bool:
        return row < len(self.corpus.rows) and column < len(self.corpus.headings)

    def text(self, row: int, column: int) -> str:
        row = self.row_at(row)
        return self.corpus.rows[row][column] if self.is_in_corpus(row, column) else ""

    def report(self, cells: Cells) -> None:
        super().report({(self.row_at(line), column): text for (line, column), text in cells.items()})

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_row = orientation == Qt.Orientation.Vertical
        return super().headerData(self.row_at(section) if is_row else section, orientation, role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        checkable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsSelectable
        return checkable if self.is_split(index) else super().flags(index)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row = self.row_at(index.row())
        is_new = row >= len(self.corpus.rows)
        if role == Role.CheckStateRole and self.is_split(index) and not is_new:
            return Qt.CheckState.Checked if self.dataset.held_out[row] else Qt.CheckState.Unchecked
        if self.is_split(index) and not is_new and self.learned_anyway[row]:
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
        self.held_out_toggled.emit(self.row_at(index.row()))
        return False

    def _found(self) -> list[int]:
        if not self._search:
            return list(range(len(self._rows)))
        if not self._searchable:
            lines = ("\t".join(row) for row in self._rows)
            self._searchable = [line.lower() if line.isascii() else loosely(line) for line in lines]
        return [row for row, line in enumerate(self._searchable) if self._search in line]

    def _show_rows(self, rows: list[int]) -> None:
        self.shown = rows
        self.reshape(len(rows) + 1 if self.is_editable else len(rows), [*self.corpus.headings, "held out"])
        if self.count:
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, self.count - 1)


class CorpusEditor(Editor):
    """A spreadsheet of the items. Generated items can be held out here, but not edited."""

    key, title = "corpus", "Items"
    tip = "Which items is it trained on, and which are kept for the test?"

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
            "By rule, or at random…": self._choose_split,
            "The chosen items": lambda: self.hold_out(self._chosen_rows(), True),
            "Train on the chosen items": lambda: self.hold_out(self._chosen_rows(), False),
            "Hold nothing out": lambda: self.change("Hold nothing out", edits.with_split),
        }
        self._write_out = button(
            "Edit as a table",
            "Write the generated items out, to edit them one by one",
            lambda: self.change("Write the corpus out", edits.written_out),
        )
        split = menu_button("Hold out", "Choose what is held out", splits)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        describe(self.search, "Search", "Show just the items that have this text, in any column or tag")
        self.search.textChanged.connect(lambda _: self._search())
        controls = row(self._rows, self._tags, self._write_out, split, self._count, Stretched(self.search))
        self.search.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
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
            tab = scenario.corpus.editor_title
            self.say("These items are generated." + (f" Change them under {tab}, above." if tab else ""))
        self._show_count()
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
        """Write text into cells. If a single cell is refused, keep its text in a box where it can be corrected."""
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
        rows = set(self._chosen_rows())
        self.change("Delete items", lambda scenario: edits.without_rows(scenario, rows))

    def hold_out(self, rows: list[int], is_held: bool) -> None:
        mask = self.model.dataset.held_out.copy()
        mask[[at for at in rows if at < len(mask)]] = is_held
        had_rules = bool(self.document.scenario.held_out.as_rules())
        self.change("Change the split", lambda scenario: edits.with_held_out(scenario, mask))
        if had_rules and not self.document.scenario.held_out.as_rules():
            reason = "A rule chose that item, so the rules were replaced by a tick for each item."
            self.say(f"{reason} Undo brings the rules back.", "notice")

    def _edited(self, scenario: Scenario, cells: edits.Cells) -> Scenario:
        """Return the scenario with these cells, after asking whether any new words should get codes."""
        for (number, at), text in cells.items():
            if fault := self._bracket_fault(at, text):
                raise UserError(f"Row {number + 1}: {fault}.")
        for name, words in edits.new_words(scenario, cells).items():
            if not dialogs.confirm(self, f"These words have no code in {name} yet: {listed(words)}", "Give them codes"):
                raise UserError(f"Not changed: {listed(words)} would need a code.")
            scenario = with_words(scenario, name, words)
        return edits.with_cells(scenario, cells)

    def _bracket_fault(self, at: int, text: str) -> BracketError | None:
        language = self.model.dataset.languages.get(self.model.headings[min(at, len(self.model.headings) - 1)])
        try:
            if language and language.is_tree and text.strip():
                language.written_tree(text)
        except BracketError as fault:
            return fault
        return None

    def _toggle_held_out(self, at: int) -> None:
        self.hold_out([at], at < len(self.model.dataset) and not self.model.dataset.held_out[at])

    def _point(self, index: Index) -> None:
        heading = self.model.headings[index.column()]
        if index.row() < len(self.model.shown):
            if heading not in self.document.network.encoded_columns:
                heading = self.document.current.route.source
            self.document.point_at_row(heading, self.model.row_at(index.row()))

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

    def _search(self) -> None:
        self.search.setModified(False)  # It is no half-typed edit.
        self.model.search(self.search.text())
        self.grid.clearSelection()
        self.grid.scrollToTop()
        self._show_count()
        self.grid.viewport().update()

    def _show_count(self) -> None:
        dataset, shown = self.model.dataset, self.model.shown
        found = f"{len(shown):,} of " if self.search.text().strip() else ""
        self._count.setText(f"{found}{counted(len(dataset), 'item')}, {int(dataset.held_out[shown].sum()):,} held out")

    def _chosen_rows(self) -> list[int]:
        """Return the corpus's rows for the chosen lines, leaving out the line for a new item."""
        shown = self.model.shown
        return [shown[line] for line in self.grid.chosen()[0] if line < len(shown)]

    def _choose_split(self) -> None:
        form = HoldOutForm(self.document.scenario, self.document.network)
        if dialogs.fill_in(self, "Hold out", column(form)):
            self.change("Change the split", form.applied_to)
