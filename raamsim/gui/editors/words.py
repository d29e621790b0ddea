"""The word-code editor: a grid of words by bits. For a network that learns its own codes, it shows those."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from raamsim.data import codes
from raamsim.data.files import naming
from raamsim.data.lexicon import Codes, Lexicon
from raamsim.data.text import counted
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import CENTRE, FigurePainter
from raamsim.gui.drawing.theme import colour_scale, theme
from raamsim.gui.panels.grid import Cells, Editor, Grid, GridModel, Index, Role, menu_button
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, boxed, button, column, label, row, set_tone
from raamsim.gui.widgets.keys import native
from raamsim.importing.word_codes import read_code_file
from raamsim.scenario import word_edits as edits
from raamsim.scenario.schema import Scenario
from raamsim.scenario.word_edits import CLASS_COLUMN, FIRST_BIT

_MOST_NOTICES = 5
_LEARNED = "This network is given no codes. It learns these vectors for its words, so they can't be edited."


class CodesModel(GridModel):
    """A table with a row for each word: the word, its class and its code. `matrix` has the shape (words, bits)."""

    def __init__(self) -> None:
        super().__init__()
        self.show_learned([], np.zeros((0, 1), np.float32))

    def show(self, lexicon: Lexicon, has_marker: bool) -> None:
        """Show the codes that a network is given, which can be edited."""
        self.words, self.matrix, self.is_editable = list(lexicon.codes), lexicon.matrix(), True
        self._classes, self.clashes = lexicon.classes, codes.clashes(self.words, self.matrix, has_marker)
        self._show_fields([(field.name, field.width) for field in lexicon.fields])

    def show_learned(self, words: Sequence[str], vectors: Codes) -> None:
        """Show the vectors that a network has learned, which can only be read and copied."""
        self.words, self.matrix, self.is_editable = list(words), vectors, False
        self._classes, self.clashes = {}, {}
        self._largest = float(np.abs(vectors).max(initial=1e-9))
        self._show_fields([("learned vector", vectors.shape[1])])

    def colour(self, value: float) -> QColor:
        """Return a unit's colour. A learned value may be negative, so it is coloured like a weight."""
        if self.is_editable:
            return QColor(int(colour_scale(*theme().activation)[round(value * 255)]))
        return QColor(int(colour_scale(*theme().weight)[round((1 + value / self._largest) / 2 * 255)]))

    def text(self, row: int, column: int) -> str:
        if column >= FIRST_BIT:
            return f"{self.matrix[row, column - FIRST_BIT]:g}"
        return self._classes.get(self.words[row], "") if column else self.words[row]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.ForegroundRole and self.words[index.row()] in self.clashes:
            return QColor(theme().bad)
        return super().data(index, role)

    def _show_fields(self, fields: list[tuple[str, int]]) -> None:
        self.fields = fields
        bits = [f"{name} {bit + 1}" for name, width in fields for bit in range(width)]
        self.reshape(len(self.words), ["word", "class", *bits])


class _BitPainter(QStyledItemDelegate):
    """Draws each unit of a code as a coloured square."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours = index.model(), theme()
        if index.column() < FIRST_BIT or not isinstance(model, CodesModel):
            super().paint(painter, option, index)
            return
        value = float(model.matrix[index.row(), index.column() - FIRST_BIT])
        rect = option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(colours.colour(1)))
            rect = rect.adjusted(1, 1, -1, -1)
        painter.fillRect(rect.adjusted(1, 1, -1, -1), model.colour(value))
        if model.is_editable and 0 < value < 1:
            painter.setPen(QColor(colours.canvas if value > 0.5 else colours.ink))
            painter.drawText(rect, CENTRE, f"{value:.1f}".lstrip("0"))


class _FieldHeader(QHeaderView):
    """A header that writes each field's name once, across all its bits."""

    def __init__(self, model: CodesModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(8)

    def sizeHint(self) -> QSize:
        return QSize(100, round(self.fontMetrics().height() * 1.6))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as qt:
            qt.fillRect(QRect(0, 0, self.width(), self.height()), QColor(theme().window))
            painter = FigurePainter(qt, self.font())
            first = 0
            for number, (name, width) in enumerate([("word", 1), ("class", 1), *self._model.fields], -FIRST_BIT):
                last = first + width - 1
                left = self.sectionViewportPosition(first)
                right = self.sectionViewportPosition(last) + self.sectionSize(last)
                first += width
                span = QRectF(max(left, 0), 0, min(right, self.width()) - max(left, 0), self.height())
                if span.width() > 0:
                    colour = painter.theme.colour(number) if number >= 0 else painter.theme.rule
                    painter.box(QRectF(span.left() + 1, span.bottom() - 3, span.width() - 2, 3), colour)
                    painter.text(span, name, CENTRE, size=0.9)


class CodesGrid(Grid):
    """The grid of codes. Pressing a bit flips it, and dragging paints more bits with the same value."""

    cells: CodesModel

    def __init__(self) -> None:
        super().__init__("Word codes", CodesModel())
        self.setHorizontalHeader(_FieldHeader(self.cells))
        self.setItemDelegate(_BitPainter(self))
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(8)
        self.setHorizontalScrollMode(Grid.ScrollMode.ScrollPerPixel)
        self._stroke: Cells = {}

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        at = self.indexAt(event.position().toPoint())
        if self._is_paintable(at.column()) and event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self._paint(at, self._flipped(at.row(), at.column()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._is_paintable(self.indexAt(event.position().toPoint()).column()):
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self.indexAt(event.position().toPoint())
        if not self._stroke:
            super().mouseMoveEvent(event)
        elif self._is_paintable(at.column()):
            self._paint(at, next(iter(self._stroke.values())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._stroke:
            self.cells.report(self._stroke)
        self._stroke = {}

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self._is_paintable(self.here[1]):
            rows, columns = self.chosen()
            bit_columns = [at for at in columns if at >= FIRST_BIT]
            self.cells.report(dict.fromkeys(product(rows, bit_columns), self._flipped(*self.here)))
        else:
            super().keyPressEvent(event)

    def _is_paintable(self, column: int) -> bool:
        return self.cells.is_editable and column >= FIRST_BIT

    def _flipped(self, row: int, column: int) -> str:
        return "0" if self.cells.matrix[row, column - FIRST_BIT] > 0.5 else "1"

    def _paint(self, at: Index, value: str) -> None:
        self._stroke[at.row(), at.column()] = value
        self.cells.matrix[at.row(), at.column() - FIRST_BIT] = float(value)
        self.viewport().update()


class WordsEditor(Editor):
    """Edits the scenario's lexicons. If the network has none, it shows the word vectors as they are learned."""

    key, title = "words", "Word codes"
    tip = "Which input units stand for each word?"
    period = 0.25

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.lexicon = Choice("Lexicon", self._show_chosen)
        self.grid = CodesGrid()
        self.grid.cells.edited.connect(self.set_cells)
        self.grid.selectionModel().currentRowChanged.connect(self._describe)
        self.verdict = label(wrap=True)
        words = {"Add…": self._add_word, "Delete": self.delete_words}
        bits = {
            "Add a bit to this field": lambda: self._edit("Add a bit", edits.with_bit, self._chosen_bits()[-1]),
            "Delete these bits": lambda: self._edit("Delete bits", edits.without_bits, self._chosen_bits()),
        }
        methods = {
            name: partial(self._edit, f"Generate codes, {name}", edits.with_generated_codes, name)
            for name in [*codes.GENERATORS, "by class"]
        }
        tools = row(
            menu_button("Words", "Add or delete words", words),
            menu_button("Bits", "Add or delete bits", bits),
            menu_button("Generate", "Replace every code", methods),
            button("Import…", "Read codes from a table", self._import),
        )
        self._tools = boxed(tools)
        self.setLayout(column(row(self.lexicon, self._tools, None), self.grid, self.verdict, self.message, margin=4))

    @property
    def name(self) -> str:
        """The name of the lexicon that is shown, or of the column whose learned vectors are shown."""
        return self.lexicon.currentText()

    def rebuild(self) -> None:
        scenario, network = self.document.scenario, self.document.network
        names = scenario.network.lexicon_names.values()
        self.lexicon.offer(dict.fromkeys(names or network.encoded_columns))
        self._tools.setVisible(bool(names))
        if not names:
            self.say(_LEARNED)
            return
        if not self.grid.cells.is_editable:
            keys = f"{native('Ctrl+C')} and {native('Ctrl+V')} work too."
            self.say(f"Click or drag to paint, or type a value from 0 to 1. Type over a word to rename it. {keys}")
        self.grid.cells.show(scenario.lexicons[self.name], network.has_stop_marker)
        self._redraw()

    def refresh(self) -> None:
        network = self.document.network
        if not network.spec.lexicon_names:
            self.grid.cells.show_learned(network.language(self.name).vocabulary.words, network.word_vectors(self.name))
            self._redraw()

    def set_cells(self, cells: Cells) -> None:
        title = "Rename" if all(at == 0 and row < self.grid.cells.count for row, at in cells) else "Edit codes"
        if not self.change(title, lambda scenario: edits.with_table_cells(scenario, self.name, cells)):
            self.rebuild()

    def delete_words(self) -> None:
        words = {self.grid.cells.words[at] for at in self.grid.chosen()[0]}
        used = len(edits.rows_using(self.document.scenario, self.name, words))
        warning = f"The data will lose {counted(used, 'item')} with what you are deleting."
        if not used or dialogs.confirm(self, warning, "Delete"):
            self._edit("Delete words", edits.without_words, words)

    def _show_chosen(self) -> None:
        self.rebuild()
        self.invalidate()

    def _redraw(self) -> None:
        em = self.fontMetrics().height()
        self.grid.verticalHeader().setDefaultSectionSize(round(em * 1.3))
        self.grid.horizontalHeader().setDefaultSectionSize(round(em * 1.3))
        for at in range(FIRST_BIT):
            self.grid.setColumnWidth(at, round(em * 5.6))
        self.grid.setColumnHidden(CLASS_COLUMN, not self.grid.cells.is_editable)
        self.grid.viewport().update()
        self.grid.horizontalHeader().viewport().update()
        self._describe()

    def _edit(self, title: str, edit: Callable[..., Scenario], *arguments: object) -> bool:
        return self.change(title, lambda scenario: edit(scenario, self.name, *arguments))

    def _chosen_bits(self) -> list[int]:
        """Return the chosen bits, or the last bit if none is chosen."""
        bits = [at - FIRST_BIT for at in self.grid.chosen()[1] if at >= FIRST_BIT]
        return bits or [self.grid.cells.matrix.shape[1] - 1]

    def _add_word(self) -> None:
        words = dialogs.ask_text(self, "Add words", "New words, separated by spaces:").split()
        if words and self._edit("Add words", edits.with_words, words):
            self.grid.go_to(self.grid.cells.count - 1, 0)

    def _import(self) -> None:
        path = dialogs.file_to_open(self, "Import codes", "Tables (*.tsv *.csv *.txt *.xlsx *.vec);;All files (*)")
        if path:
            self.change_with_notices("Import codes", lambda scenario: self._with_codes_from(scenario, path))

    def _with_codes_from(self, scenario: Scenario, path: Path) -> tuple[Scenario, list[str]]:
        with naming(path):
            table, notices = read_code_file(path, self.grid.cells.words)
        changed, missing = edits.with_imported_codes(scenario, self.name, table)
        if missing:
            notices.append(f"The table lacks {counted(len(missing), 'word')}; each has a new code.")
        return changed, notices[:_MOST_NOTICES]

    def _describe(self) -> None:
        """Warn of two words that have one code, or else list the words that are nearest to the chosen one."""
        model = self.grid.cells
        if not model.words:
            return
        at = min(self.grid.here[0], len(model.words) - 1)
        if model.clashes:
            word, other = next(iter(model.clashes.items()))
            more = f" {len(model.clashes)} words clash in all." if len(model.clashes) > 2 else ""
            text = f'⚠ "{word}" has the same code as {other}, so they can\'t be told apart.{more}'
        else:
            nearest = codes.most_alike(model.matrix, at)
            alike = ", ".join(f"{model.words[other]} ({distance:.2f})" for other, distance in nearest)
            text = f'Nearest to "{model.words[at]}": {alike}'
        set_tone(self.verdict, text, "bad" if model.clashes else "")
