"""What the editors share: a table with a spreadsheet's copy and paste, and a line for messages."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QTableView,
)

from raamsim.data.files import from_spreadsheet, spreadsheet_text
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import Job
from raamsim.gui.panels.panel import Edit, Page, try_edit
from raamsim.gui.widgets.controls import Handler, TakesTyping, apply_entered, button, label, set_tone
from raamsim.scenario.schema import Scenario

# Tab-separated text can't tell every cell from every other, so the last copy is kept, by its text.
# A clipboard format of our own would do too, but PySide can crash at exit while it holds one.
_last_copy: dict[str, list[list[str]]] = {}
# A whole cell in quotes, with any quotes inside it doubled.
_QUOTED = re.compile(r'"((?:[^"]|"")*)"(?=[\t\n]|\Z)')
_SEPARATOR = re.compile(r"[\t\n]")


def copy_cells(rows: list[list[str]]) -> None:
    clipboard = QApplication.clipboard()
    clipboard.setText(spreadsheet_text(rows, "\t"))
    _last_copy.clear()
    _last_copy[clipboard.text()] = rows


def pasted_cells() -> list[list[str]]:
    text = QApplication.clipboard().text()
    return _last_copy.get(text) or cells_in(text)


def cells_in(text: str) -> list[list[str]]:
    """Unlike the csv module, takes a quote as part of the text unless it was needed around the cell."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if not text:
        return []
    rows: list[list[str]] = [[]]
    position = 0
    while position <= len(text):
        quoted = _QUOTED.match(text, position)
        if quoted and _needs_quotes(quoted[1]):
            cell, end = quoted[1].replace('""', '"'), quoted.end()
        else:
            end = next((found.start() for found in _SEPARATOR.finditer(text, position)), len(text))
            cell = text[position:end]
        rows[-1].append(from_spreadsheet(cell))
        if text.startswith("\n", end):
            rows.append([])
        position = end + 1
    return rows


def _needs_quotes(inside: str) -> bool:
    # With both tabs and line breaks between them, these are the stray quotes of two different rows.
    if "\t" in inside and "\n" in inside:
        return False
    return any(mark in inside for mark in '"\t\n')


Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
# Text, by row and column.
Cells = dict[tuple[int, int], str]


class GridModel(QAbstractTableModel):
    """Cells of text. An edit is only reported: the table shows what the scenario holds."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.headings: list[str] = []
        self.count = 0
        self.is_editable = True

    def text(self, row: int, column: int) -> str:
        raise NotImplementedError

    def has_text_in(self, row: int) -> bool:
        return row < self.count and any(self.text(row, column) for column in range(len(self.headings)))

    def reshape(self, count: int, headings: list[str]) -> None:
        """A reset closes the cell being typed in and loses the selection, so only other columns cause one."""
        if len(headings) != len(self.headings):
            self.beginResetModel()
            self.count, self.headings = count, headings
            self.endResetModel()
        elif count > self.count:
            self.beginInsertRows(QModelIndex(), self.count, count - 1)
            self.count = count
            self.endInsertRows()
        elif count < self.count:
            self.beginRemoveRows(QModelIndex(), count, self.count - 1)
            self.count = count
            self.endRemoveRows()
        self.headings = headings
        if count and headings:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headings) - 1)

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        return self.headings[section] if orientation == Qt.Orientation.Horizontal else section + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        fixed = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return fixed | Qt.ItemFlag.ItemIsEditable if self.is_editable else fixed

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self.text(index.row(), index.column()) if role in (Role.DisplayRole, Role.EditRole) else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if str(value) != self.text(index.row(), index.column()):
            self.report({(index.row(), index.column()): str(value)})
        return False

    def report(self, cells: Cells) -> None:
        # Later, so that the cell's editor has closed before any dialog opens.
        QTimer.singleShot(0, self, lambda: self.edited.emit(cells))


class TextModel(GridModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []

    def show(self, headings: list[str], rows: list[list[str]]) -> None:
        self.rows = rows
        self.reshape(len(rows), headings)

    def text(self, row: int, column: int) -> str:
        return self.rows[row][column]


class PagedTable(QTableView):
    """A table in which Page Down and Page Up turn the pages, and don't drive the stepper."""

    def __init__(self, model: GridModel) -> None:
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setModel(model)

    def event(self, event: QEvent) -> bool:
        is_page_key = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        if is_page_key and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)


class Grid(PagedTable):
    """A table that copies, pastes and clears cells, and keeps its place when its columns change."""

    def __init__(self, name: str, model: GridModel) -> None:
        super().__init__(model)
        self.setAccessibleName(name)
        self.cells = model
        self.setMinimumSize(80, 40)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(60)
        self._noted_cell = self._noted_scroll = 0, 0
        model.modelAboutToBeReset.connect(self._note_place)
        model.modelReset.connect(self._return_to_place)
        model.rowsRemoved.connect(self.clearSelection)

    @property
    def here(self) -> tuple[int, int]:
        return max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)

    def chosen(self) -> tuple[list[int], list[int]]:
        """The selection's rows, and its columns."""
        ranges = list(self.selectionModel().selection())  # type: ignore[call-overload]
        rows = {row for block in ranges for row in range(block.top(), block.bottom() + 1)}
        columns = {column for block in ranges for column in range(block.left(), block.right() + 1)}
        return sorted(rows) or [self.here[0]], sorted(columns) or [self.here[1]]

    def go_to(self, row: int, column: int) -> None:
        last_row, last_column = self.cells.count - 1, len(self.cells.headings) - 1
        self.setCurrentIndex(self.cells.index(min(row, last_row), min(column, last_column)))

    def copy(self) -> None:
        rows, columns = self.chosen()
        if len(rows) > 1 and not self.cells.has_text_in(rows[-1]):
            rows.pop()  # The row for a new item.
        copy_cells([[self.cells.text(row, column) for column in columns] for row in rows])

    def paste(self) -> None:
        rows, columns = self.chosen()
        row, left = rows[0], columns[0]
        cells: Cells = {}
        for line in pasted_cells():
            # A blank line keeps the lines below it in their rows, but adds no row of its own.
            if any(line) or self.cells.has_text_in(row):
                cells |= {(row, column): text for column, text in enumerate(line, left)}
                row += 1
        if cells and self.cells.is_editable:
            self.cells.report(cells)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.cells.is_editable:
            rows, columns = self.chosen()
            self.cells.report({(row, column): "" for row in rows for column in columns})
        else:
            super().keyPressEvent(event)

    def _note_place(self) -> None:
        self._noted_cell = self.here
        self._noted_scroll = self.verticalScrollBar().value(), self.horizontalScrollBar().value()

    def _return_to_place(self) -> None:
        self.go_to(*self._noted_cell)
        self.updateGeometries()
        down, across = self._noted_scroll
        self.verticalScrollBar().setValue(down)
        self.horizontalScrollBar().setValue(across)


class Editor(Page, TakesTyping):
    """A panel that changes the scenario, with a line that says how the last change went."""

    tab = "Data"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.message = label(wrap=True)
        self._is_taken = True
        self._outcome = ""
        document.undo_stack.indexChanged.connect(self._withdraw_outcome)

    def say(self, text: str, tone: str = "muted") -> None:
        set_tone(self.message, text, tone)

    def enter(self, field: QLineEdit) -> bool:
        self._is_taken = True
        grids = [grid for grid in self.findChildren(Grid) if grid.isAncestorOf(field)]
        if grids:
            grids[0].commitData(field)
            grids[0].closeEditor(field, QAbstractItemDelegate.EndEditHint.NoHint)
        elif field.isModified():
            field.returnPressed.emit()
        apply_entered()
        return self._is_taken

    def change(self, title: str, edit: Edit) -> bool:
        """Make an edit, and say what became of it and of the network."""
        if not self.isEnabled():  # Its tab has closed while this edit was on its way.
            return False
        was_trained = self.document.snapshot.is_trained
        try:
            self._is_taken = try_edit(self, self.document, title, edit)
        except UserError as error:
            self._is_taken = False
            self.say(str(error), "bad")
        if not self._is_taken:
            return False
        snapshot = self.document.snapshot
        fate = "The trained network is kept." if snapshot.is_trained else "The network starts afresh."
        if snapshot.needs_retraining:
            fate = "The trained network is kept, until you retrain it."
        self._outcome = f"{title}: done. {fate}" if was_trained else f"{title}: done."
        self.say(self._outcome)
        return True

    def change_with_notices(self, title: str, edit: Callable[[Scenario], tuple[Scenario, list[str]]]) -> bool:
        """Make an edit that also returns sentences for the user, and show those after the outcome."""
        notices: list[str] = []

        def edit_and_note(scenario: Scenario) -> Scenario:
            changed, notices[:] = edit(scenario)
            return changed

        is_taken = self.change(title, edit_and_note)
        if is_taken:
            self.say(" ".join([self._outcome, *notices]))
        return is_taken

    def _withdraw_outcome(self) -> None:
        """After an undo, or a retraining, it is no longer true."""
        if self._outcome and self.message.text().startswith(self._outcome):
            self.say("")


def menu_button(text: str, tip: str, entries: Mapping[str, Handler]) -> QPushButton:
    opener = button(text, tip, lambda: None)
    menu = QMenu(opener)
    for title, act in entries.items():
        menu.addAction(title, act)
    opener.setMenu(menu)
    return opener


_PAUSE_MILLISECONDS = 250


class PreviewTable(Grid):
    """A table of items that can be read and copied, but not edited. Its columns share its width at first."""

    cells: TextModel

    def __init__(self, name: str) -> None:
        super().__init__(name, TextModel())
        self.cells.is_editable = False
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    @property
    def rows(self) -> list[list[str]]:
        return self.cells.rows

    def show_rows(self, headings: list[str], rows: list[list[str]]) -> None:
        self.cells.show(headings, rows)
        self.verticalHeader().setDefaultSectionSize(round(self.fontMetrics().height() * 1.4))
        self.viewport().update()


class PreviewJob(Job):
    """Background work that waits for a pause in the typing. `on_pause` is then called, and should start the work."""

    def __init__(self, parent: QObject, on_pause: Handler) -> None:
        super().__init__(parent)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(on_pause)

    def postpone(self) -> None:
        """Drop the work in progress, because its input has changed, and wait for the next pause."""
        self.cancel()
        self._pause.start()

    def cancel(self) -> None:
        super().cancel()
        self._pause.stop()
