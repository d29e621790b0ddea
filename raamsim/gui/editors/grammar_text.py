"""The text of a grammar: coloured, with line numbers, and with any fault marked in place."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from raamsim.data.grammar.tokens import Token, line_tokens
from raamsim.gui.drawing.theme import look, theme
from raamsim.gui.widgets.controls import describe

_GUTTER_SAMPLE = "0000"
_TINT = 45


class GrammarText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        describe(self, "Grammar", "A rule on each line, with words in quotes and any translation after =>")
        self.setAcceptDrops(False)
        self.setPlaceholderText("S -> 'the' N 'runs'\nN -> 'dog' | 'cat'")
        self.fault: Token | None = None
        self._colours = _Colours(self.document())
        self._gutter = _Gutter(self)
        self.updateRequest.connect(self._place_gutter)
        look().changed.connect(self._restyle)

    def replace_text(self, text: str) -> None:
        """Unlike `setPlainText`, this can be undone."""
        cursor = self.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def mark(self, fault: Token | None) -> None:
        self.fault = fault
        block = self.document().findBlockByNumber(fault.line - 1 if fault else -1)
        if not fault or not block.isValid():
            self.setExtraSelections([])
            return
        tint = QColor(theme().bad)
        tint.setAlpha(_TINT)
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

    def _restyle(self) -> None:
        self._colours.rehighlight()
        self.mark(self.fault)

    def _place_gutter(self) -> None:
        width, frame = self.fontMetrics().horizontalAdvance(_GUTTER_SAMPLE), self.contentsRect()
        if self.viewportMargins().left() != width:
            self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(frame.left(), frame.top(), width, frame.height())
        self._gutter.update()


class _Gutter(QWidget):
    def __init__(self, text: GrammarText) -> None:
        super().__init__(text)
        self._text = text

    def paintEvent(self, event: QPaintEvent) -> None:
        text, block = self._text, self._text.firstVisibleBlock()
        with QPainter(self) as painter:
            while block.isValid():
                top = text.blockBoundingGeometry(block).translated(text.contentOffset()).top()
                if top > self.height():
                    break
                number = block.blockNumber() + 1
                painter.setPen(QColor(theme().bad if text.fault and text.fault.line == number else theme().muted))
                rect = QRectF(0, top, self.width() - 4, text.fontMetrics().height())
                painter.drawText(rect, Qt.AlignmentFlag.AlignRight, str(number))
                block = block.next()


class _Colours(QSyntaxHighlighter):
    """Words have the colour of the port that gets them."""

    def highlightBlock(self, line: str) -> None:
        port = 0
        for token in line_tokens(line, 0):
            port = {"means": 1, "bar": 0}.get(token.kind, port)
            style = QTextCharFormat()
            if token.kind == "quoted":
                style.setForeground(QColor(theme().colour(port)))
            elif token.kind == "name":
                style.setFontWeight(QFont.Weight.Bold)
            elif token.kind in ("comment", "weight"):
                style.setForeground(QColor(theme().muted))
            start = token.column if line.isascii() else _units(line[: token.column])
            self.setFormat(start, _units(token.text), style)


def _selection(cursor: QTextCursor, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
    selection = QTextEdit.ExtraSelection()
    selection.cursor, selection.format = QTextCursor(cursor), style
    return selection


def _units(text: str) -> int:
    """Qt counts positions in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
