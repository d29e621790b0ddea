"""The word-encoding editor: a grid of words by bits."""

from functools import partial
from itertools import product
from typing import Any

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from raamsim.data import codes
from raamsim.data.files import naming
from raamsim.data.lexicon import Lexicon
from raamsim.data.text import counted
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import CENTRE, FigurePainter
from raamsim.gui.drawing.theme import colour_scale, theme
from raamsim.gui.panels.grid import Cells, Editor, Grid, GridModel, Index, Role, menu_button
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, button, column, label, row, set_tone
from raamsim.gui.widgets.keys import native
from raamsim.importing.word_codes import read_code_file
from raamsim.scenario import word_edits as edits
from raamsim.scenario.schema import Scenario

# The word and its class come before the bits.
_FIRST_BIT = 2
_MOST_NOTICES = 5


class CodesModel(GridModel):
    """A row for each word. `matrix` has the shape (words, bits)."""

    def show(self, lexicon: Lexicon, has_marker: bool) -> None:
        self.lexicon, self.words, self.matrix = lexicon, list(lexicon.codes), lexicon.matrix()
        self.clashes = codes.clashes(self.words, self.matrix, has_marker)
        bits = [f"{field.name} {n + 1}" for field in lexicon.fields for n in range(field.width)]
        self.reshape(len(self.words), ["word", "class", *bits])

    def text(self, row: int, column: int) -> str:
        if column >= _FIRST_BIT:
            return f"{self.matrix[row, column - _FIRST_BIT]:g}"
        return self.lexicon.classes.get(self.words[row], "") if column else self.words[row]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.ForegroundRole and self.words[index.row()] in self.clashes:
            return QColor(theme().bad)
        return super().data(index, role)


class _BitPainter(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours = index.model(), theme()
        if index.column() < _FIRST_BIT or not isinstance(model, CodesModel):
            super().paint(painter, option, index)
            return
        value = float(model.matrix[index.row(), index.column() - _FIRST_BIT])
        rect = option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(colours.colour(1)))
            rect = rect.adjusted(1, 1, -1, -1)
        shade = colour_scale(*colours.activation)[round(value * 255)]
        painter.fillRect(rect.adjusted(1, 1, -1, -1), QColor(int(shade)))
        if 0 < value < 1:
            painter.setPen(QColor(colours.canvas if value > 0.5 else colours.ink))
            painter.drawText(rect, CENTRE, f"{value:.1f}".lstrip("0"))


class _FieldHeader(QHeaderView):
    """Each field's name stands once, across its bits."""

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
            fields = [(field.name, field.width) for field in self._model.lexicon.fields]
            for number, (name, width) in enumerate([("word", 1), ("class", 1), *fields], -_FIRST_BIT):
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
    """Pressing a bit flips it, and dragging paints on with the same value."""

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
        if at.column() >= _FIRST_BIT and event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self._paint(at, self._flipped(at.row(), at.column()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.indexAt(event.position().toPoint()).column() >= _FIRST_BIT:
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self.indexAt(event.position().toPoint())
        if not self._stroke:
            super().mouseMoveEvent(event)
        elif at.column() >= _FIRST_BIT:
            self._paint(at, next(iter(self._stroke.values())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._stroke:
            self.cells.report(self._stroke)
        self._stroke = {}

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.here[1] >= _FIRST_BIT:
            rows, columns = self.chosen()
            bit_columns = [at for at in columns if at >= _FIRST_BIT]
            self.cells.report(dict.fromkeys(product(rows, bit_columns), self._flipped(*self.here)))
        else:
            super().keyPressEvent(event)

    def _flipped(self, row: int, column: int) -> str:
        return "0" if self.cells.matrix[row, column - _FIRST_BIT] > 0.5 else "1"

    def _paint(self, at: Index, value: str) -> None:
        self._stroke[at.row(), at.column()] = value
        self.cells.matrix[at.row(), at.column() - _FIRST_BIT] = float(value)
        self.viewport().update()


class WordsEditor(Editor):
    key, title = "words", "Word codes"
    tip = "The pattern of units that stands for each word."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.lexicon = Choice("Lexicon", self.rebuild)
        self.grid = CodesGrid()
        self.grid.cells.edited.connect(self.set_cells)
        self.grid.selectionModel().currentRowChanged.connect(self._describe)
        self.verdict = label(wrap=True)
        words = {"Add…": self._add_word, "Rename…": self._rename_word, "Delete": self.delete_words}
        bits = {
            "Add a bit to this field": lambda: self._edit("Add a bit", edits.with_bit, self._chosen_bits()[-1]),
            "Delete these bits": lambda: self._edit("Delete bits", edits.without_bits, self._chosen_bits()),
            "Add a field…": self._add_field,
            "Rename this field…": self._rename_field,
            "Delete this field": self._delete_field,
        }
        methods = {
            name: partial(self._edit, f"Generate codes, {name}", edits.with_generated_codes, name)
            for name in [*codes.GENERATORS, "by class"]
        }
        controls = row(
            self.lexicon,
            menu_button("Words", "Add, rename or delete words", words),
            menu_button("Bits", "Add, rename or delete bits and fields", bits),
            menu_button("Generate", "Replace every code", methods),
            button("Import…", "Read codes from a table", self._import),
            None,
        )
        self.setLayout(column(controls, self.grid, self.verdict, self.message, margin=4))
        keys = f"{native('Ctrl+C')} and {native('Ctrl+V')}"
        self.say(
            f"Click or drag to paint, or type a value from 0 to 1. Type over a word to rename it. {keys} work too."
        )

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return bool(scenario.network.lexicon_names)

    @property
    def name(self) -> str:
        return self.lexicon.currentText()

    def rebuild(self) -> None:
        scenario, em = self.document.scenario, self.fontMetrics().height()
        self.lexicon.offer(dict.fromkeys(scenario.network.lexicon_names.values()))
        self.grid.cells.show(scenario.lexicons[self.name], self.document.network.has_stop_marker)
        self.grid.verticalHeader().setDefaultSectionSize(round(em * 1.3))
        self.grid.horizontalHeader().setDefaultSectionSize(round(em * 1.3))
        for at in range(_FIRST_BIT):
            self.grid.setColumnWidth(at, round(em * 5.6))
        self.grid.viewport().update()
        self.grid.horizontalHeader().viewport().update()
        self._describe()

    def set_cells(self, cells: Cells) -> None:
        title = "Rename" if all(at == 0 and row < self.grid.cells.count for row, at in cells) else "Edit codes"
        if not self.change(title, lambda scenario: edits.with_table_cells(scenario, self.name, cells)):
            self.rebuild()

    def delete_words(self) -> None:
        words = {self.grid.cells.words[at] for at in self.grid.chosen()[0]}
        used = len(edits.rows_using(self.document.scenario, self.name, words))
        warning = f"The corpus will lose {counted(used, 'item')} with what you are deleting."
        if not used or dialogs.confirm(self, warning, "Delete"):
            self._edit("Delete words", edits.without_words, words)

    def _edit(self, title: str, edit: Any, *arguments: object) -> bool:
        return self.change(title, lambda scenario: edit(scenario, self.name, *arguments))

    def _chosen_bits(self) -> list[int]:
        """The chosen bits, or else the last one."""
        bits = [at - _FIRST_BIT for at in self.grid.chosen()[1] if at >= _FIRST_BIT]
        return bits or [self.grid.cells.matrix.shape[1] - 1]

    def _chosen_field(self) -> int:
        return edits.field_of(self.grid.cells.lexicon, self._chosen_bits()[0])

    def _add_word(self) -> None:
        words = dialogs.ask_text(self, "Add words", "New words, parted by spaces:").split()
        if words and self._edit("Add words", edits.with_words, words):
            self.grid.go_to(self.grid.cells.count - 1, 0)

    def _rename_word(self) -> None:
        old = self.grid.cells.words[self.grid.here[0]]
        if new := dialogs.ask_text(self, "Rename", "The word's new name, here and in the corpus:", old):
            self._edit("Rename a word", edits.with_word_renamed, old, new)

    def _add_field(self) -> None:
        if title := dialogs.ask_text(self, "Add a field", "The new field's name:"):
            self._edit("Add a field", edits.with_bit, self._chosen_bits()[-1], title)

    def _rename_field(self) -> None:
        old = self.grid.cells.lexicon.fields[self._chosen_field()].name
        if title := dialogs.ask_text(self, "Rename", "The field's new name:", old):
            self._edit("Rename a field", edits.with_field_renamed, self._chosen_field(), title)

    def _delete_field(self) -> None:
        widths = [field.width for field in self.grid.cells.lexicon.fields]
        chosen = self._chosen_field()
        first = sum(widths[:chosen])
        self._edit("Delete a field", edits.without_bits, range(first, first + widths[chosen]))

    def _import(self) -> None:
        path = dialogs.file_to_open(self, "Import codes", "Tables (*.tsv *.csv *.txt *.xlsx *.vec);;All files (*)")
        if not path:
            return
        try:
            with naming(path):
                table, notices = read_code_file(path, self.grid.cells.words)
            changed, missing = edits.with_imported_codes(self.document.scenario, self.name, table)
        except UserError as error:
            self.say(str(error), "bad")
            return
        if self.change("Import codes", lambda _: changed):
            if missing:
                notices.append(f"The table lacks {counted(len(missing), 'word')}; each has a new code.")
            self.say(" ".join([self.message.text(), *notices[:_MOST_NOTICES]]))

    def _describe(self) -> None:
        model = self.grid.cells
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
