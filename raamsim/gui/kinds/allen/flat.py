"""A flat taxonomy as a picture: a column for each category, and an arrow for each fact."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QPolygonF

from raamsim.gui.drawing.fitting import filling, panels
from raamsim.gui.drawing.marks import draw_flow
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, FigurePainter, cut
from raamsim.models.allen.taxonomy import HAS, IS_A, Statement

# Lengths, in lines of text.
_NARROWEST_NAME, _WIDEST_NAME = 1.4, 6
_NARROWEST_MEMBER = 2.6
_MARK = 1.3  # The room beside a name for the verdict on a fact.
_LANES = 1.0  # The room in which a column's arrows climb, on either side.
_GUTTER = 0.8
_HEAD = 3.2  # From the top of a column to its first member.
_HEAD_BOX = 1.45
_HEAD_ARROW = 2.0
_LEAST_PITCH, _MOST_PITCH = 1.25, 3
_LARGEST = 2.2
_LABEL_SIZE = 0.85


class TaxonomyPicture:
    """Where everything lies. `painter` is scaled so that the picture fills its rectangle.

    `boxes` has each word's place. For each link, `paths` has its arrow and `marks` the place for a verdict.
    `remarks` has a place for a few words, if there is room.
    """

    def __init__(self, painter: FigurePainter, rect: QRectF, links: Sequence[Statement]) -> None:
        self.links = links
        self.boxes: dict[str, QRectF] = {}
        self.paths: dict[Statement, list[QPointF]] = {}
        self.remarks: dict[Statement, QRectF] = {}
        self.marks: dict[Statement, QRectF] = {}
        members = {link.subject for link in links if link.verb == IS_A}
        self._heads = [link for link in links if link.verb == HAS and link.subject not in members]
        columns = [self._descendants(head.subject) for head in self._heads]

        name_width = max(max(_width(painter, word) for word in members) + 0.4, _NARROWEST_MEMBER)
        head_width = max(_width(painter, head.subject) + _width(painter, head.complement) for head in self._heads)
        width = max(name_width + 2 * (_MARK + _LANES + 0.5), head_width + _HEAD_ARROW + 0.8) + _GUTTER
        depth = max(map(len, columns))
        height = _HEAD + depth * _LEAST_PITCH + 0.3
        cells = panels(rect, len(columns), width, height)
        self.painter = filling(painter, cells[0], width, height, _LARGEST)
        em = self.painter.em
        below_head = cells[0].height() - (_HEAD + 0.3) * em
        pitch = min(below_head / depth, _MOST_PITCH * em)
        spare = (below_head - depth * pitch) / 2
        for cell, head, words in zip(cells, self._heads, columns, strict=True):
            margin = (cell.width() - (width - _GUTTER) * em) / 2
            column = cut(cell, margin, spare, margin)
            self._place_head(column, head)
            if spare > em * 0.6:
                self.remarks[head] = QRectF(column.left(), column.top() - em * 0.9, column.width(), em)
            self._place_members(column, words, name_width * em, pitch)

    def draw_words(self, lit: Collection[str] = ()) -> None:
        painter, theme = self.painter, self.painter.theme
        categories, features = {head.subject for head in self._heads}, {head.complement for head in self._heads}
        for word, box in self.boxes.items():
            fill = theme.glow if word in lit else theme.filled if word in categories else ""
            painter.box(box, fill, theme.muted if word in features else "", 1.2, painter.em * 0.3)
            painter.quote(box, word, CENTRE, bold=word in lit or word in categories or word in features)
        for head in self._heads:
            self._draw_verbs(head)

    def draw_link(self, link: Statement, colour: str, weight: float = 1, is_dashed: bool = False) -> None:
        points, width = self.paths[link], self.painter.em * 0.065 * weight
        if is_dashed:
            _draw_dashes(self.painter, points, colour, width)
        else:
            draw_flow(self.painter, points, colour, width)

    def draw_remark(self, link: Statement, text: str, colour: str) -> None:
        if link in self.remarks:
            self.painter.text(self.remarks[link], text, CENTRE, colour, _LABEL_SIZE, bold=True)

    def _descendants(self, word: str) -> list[str]:
        children = [link.subject for link in self.links if link.verb == IS_A and link.complement == word]
        return [other for child in children for other in (child, *self._descendants(child))]

    def _place_head(self, column: QRectF, head: Statement) -> None:
        """The category on the left and its feature on the right, sharing the width as their names need."""
        em = self.painter.em
        needs = [_width(self.painter, word) * em for word in (head.subject, head.complement)]
        padding = (column.width() - _HEAD_ARROW * em - sum(needs)) / 2
        top = column.top() + em * 0.3
        category = QRectF(column.left(), top, needs[0] + padding, _HEAD_BOX * em)
        feature = QRectF(category.right() + _HEAD_ARROW * em, top, needs[1] + padding, _HEAD_BOX * em)
        self.boxes |= {head.subject: category, head.complement: feature}
        y = category.center().y()
        self.paths[head] = [QPointF(category.right(), y), QPointF(feature.left(), y)]
        self.marks[head] = QRectF((category.right() + feature.left() - _MARK * em) / 2, y + em * 0.45, _MARK * em, em)

    def _place_members(self, column: QRectF, words: list[str], width: float, pitch: float) -> None:
        """A member's arrows leave sideways and climb. Lower members take the outer lanes, so none cross."""
        em, middle = self.painter.em, column.center().x()
        for row, word in enumerate(words):
            y = column.top() + _HEAD * em + (row + 0.5) * pitch
            self.boxes[word] = QRectF(middle - width / 2, y - em * 0.58, width, em * 1.16)
        for link in (link for link in self.links if link.subject in words):
            box, side = self.boxes[link.subject], -1 if link.verb == IS_A else 1
            y, inner = box.center().y(), width / 2 + _MARK * em
            self.marks[link] = QRectF(
                middle + side * (inner - _MARK * em / 2) - _MARK * em / 2, y - em / 2, _MARK * em, em
            )
            if pitch > em * 2.1:
                self.remarks[link] = QRectF(middle - inner, y + em * 0.6, 2 * inner, em).translated(side * em * 0.7, 0)
            outer = column.width() / 2 - em * 0.35
            lane = outer - (len(words) - 1 - words.index(link.subject)) / max(len(words) - 1, 2) * _LANES * em
            x = middle + side * lane
            end = QPointF(x, self.boxes[link.complement].bottom())
            self.paths[link] = [QPointF(middle + side * inner, y), QPointF(x, y), end]

    def _draw_verbs(self, head: Statement) -> None:
        painter, em = self.painter, self.painter.em
        category, feature = self.boxes[head.subject], self.boxes[head.complement]
        above = QRectF(category.right(), category.center().y() - em * 1.1, _HEAD_ARROW * em, em)
        below = QRectF(category.left(), category.bottom() + em * 0.35, feature.right() - category.left(), em)
        below.adjust((_LANES + 0.6) * em, 0, -(_LANES + 0.6) * em, 0)
        for rect, verb, align in ((above, "has", CENTRE), (below, "is a", LEFT), (below, "has", RIGHT)):
            painter.text(rect, verb, align, painter.theme.muted, _LABEL_SIZE)


def _width(painter: FigurePainter, word: str) -> float:
    """The room that a word gets, in lines of text."""
    return min(max(painter.width(word, 1, True) / painter.em, _NARROWEST_NAME), _WIDEST_NAME)


def _draw_dashes(painter: FigurePainter, points: Sequence[QPointF], colour: str, width: float) -> None:
    """As `draw_flow`, but dashed."""
    last = QLineF(points[-1], points[-2])
    last.setLength(width * 4.5)
    pen = QPen(QColor(colour), width, Qt.PenStyle.CustomDashLine, Qt.PenCapStyle.FlatCap)
    pen.setDashPattern([2, 1.2])
    painter.qt.setPen(pen)
    painter.qt.drawPolyline(QPolygonF([*points[:-1], last.p2()]))
    draw_flow(painter, [last.p2(), last.p1()], colour, width)
