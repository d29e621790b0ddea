"""The corpus as a table, which may show just the rows that a search finds."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor

from raamsim.data.corpus import Corpus
from raamsim.data.text import tidy
from raamsim.data.words import loosely
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.grid import Cells, GridModel, Index, Role
from raamsim.models.common.network import Network


class CorpusModel(GridModel):
    """The last column holds the split. An editable table ends in an empty row, for a new item.

    Qt counts the lines that are shown. All that this model reports is in the corpus's own row numbers.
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
        self.learned_anyway = network.dataset.held_out & network.usable(route) & ~network.unseen(route)
        # An edited or added item stays in sight, and the lines don't shift under the next cell being typed in.
        is_in_place = len(before) == len(corpus.rows) or corpus.rows[: len(before)] == before
        if self._search and is_editable and is_in_place:
            self._show_rows([*self.shown, *range(len(before), len(corpus.rows))])
        else:
            self._show_rows(self._found())

    def search(self, text: str) -> None:
        """Capitals and accents don't count."""
        self._search = loosely(tidy(text))
        self._show_rows(self._found())

    def row_at(self, line: int) -> int:
        """Lines past the last stand for new rows."""
        return self.shown[line] if line < len(self.shown) else len(self.corpus.rows) + line - len(self.shown)

    def rows_at(self, lines: Iterable[int]) -> list[int]:
        """Just those that hold an item."""
        return [self.shown[line] for line in lines if line < len(self.shown)]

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
