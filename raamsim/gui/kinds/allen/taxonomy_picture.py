"""Any taxonomy as an indented outline: a line for each thing, and on it a chip for each fact."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from raamsim.gui.drawing.fitting import scaled
from raamsim.gui.drawing.marks import verdict
from raamsim.gui.drawing.painter import CENTRE, LEFT, FigurePainter, cut
from raamsim.gui.drawing.theme import Theme
from raamsim.models.allen.taxonomy import IS_A, Statement, Thing

# Lengths, in lines of text.
_WIDEST_WORD = 6
_INDENT, _GAP, _GUTTER = 0.7, 0.2, 0.6
_PADDING, _MARK = 0.4, 0.8
_CHIP_HEIGHT, _LEAST_PITCH, _MOST_PITCH = 1.1, 1.3, 2
_LARGEST, _LEAST_SIZE = 1.6, 0.62
_MOST_PANELS = 5


def untold_colour(theme: Theme) -> str:
    """No port of Allen's network has it, and it is neither right's nor wrong's."""
    return theme.colour(4)


def exception_colour(theme: Theme) -> str:
    return theme.colour(1)


def draw_untold_ring(painter: FigurePainter, box: QRectF) -> None:
    pen = QPen(QColor(untold_colour(painter.theme)), painter.em * 0.12, c=Qt.PenCapStyle.FlatCap)
    pen.setDashPattern([2, 1.2])
    painter.qt.setPen(pen)
    painter.qt.setBrush(Qt.BrushStyle.NoBrush)
    painter.qt.drawRoundedRect(box, painter.em * 0.3, painter.em * 0.3)


class Outline:
    """Where everything lies. `painter` is scaled so that the outline fills its rectangle.

    If the words would be too small, `things` has only those nearest to `focus`. `with_marks` leaves room for verdicts.
    """

    def __init__(
        self, painter: FigurePainter, rect: QRectF, things: Sequence[Thing], focus: str, with_marks: bool = False
    ) -> None:
        self._base, self._rect, self._mark = painter, rect, _MARK if with_marks else 0
        self._widths: dict[str, float] = {}
        self._needs = {thing.name: self._needs_of(thing) for thing in things}
        self.things = list(things)
        nearest = _nearest_first(things, focus)
        least = painter.word_size if painter.is_slide else painter.legible(_LEAST_SIZE)
        size, columns = self._best_arrangement()
        while size < least and len(nearest) > 1:
            del nearest[len(nearest) * 4 // 5 :]
            self.things = [thing for thing in things if thing.name in nearest]
            size, columns = self._best_arrangement()
        self.left_out = len(things) - len(self.things)
        self.painter = scaled(painter, min(size, max(_LARGEST, least)))
        self.names: dict[str, QRectF] = {}
        self.chips: dict[Statement, QRectF] = {}
        self._headings: list[tuple[QRectF, str]] = []
        em, lines = self.painter.em, max(map(len, columns)) + 1
        pitch = min(rect.height() / lines, _MOST_PITCH * em)
        spare = (rect.width() - em * sum(sum(self._zones(column)) for column in columns)) / len(columns)
        left, top = rect.left() + spare / 2, rect.center().y() - pitch * lines / 2
        for column in columns:
            self._place(column, left, top, pitch)
            left += em * sum(self._zones(column)) + spare

    def draw_names(self, lit: Collection[str] = ()) -> None:
        painter, theme, em = self.painter, self.painter.theme, self.painter.em
        for box, text in self._headings:
            painter.text(box, text, LEFT, theme.muted)
        for thing in self.things:
            box = self.names[thing.name]
            parent = self.names.get(thing.parent)
            if parent and abs(box.left() - parent.left() - _INDENT * em) < 1:
                x, y = parent.left() + _INDENT * em / 2, box.center().y()
                painter.lines([QLineF(x, parent.bottom(), x, y), QLineF(x, y, box.left(), y)], theme.muted)
            fill = theme.glow if thing.name in lit else "" if thing.is_object else theme.filled
            painter.box(box, fill, radius=em * 0.3)
            painter.quote(box, thing.name, CENTRE, bold=not thing.is_object or thing.name in lit)

    def draw_fact(self, thing: Thing, link: Statement, is_told: bool, is_right: bool | None = None) -> None:
        painter, theme, box = self.painter, self.painter.theme, self.chips[link]
        is_exception = thing.is_exception(link)
        outline = exception_colour(theme) if is_exception else "" if link.verb == IS_A else theme.rule
        fill = theme.window if link.verb == IS_A else ""
        painter.box(box, fill, outline if is_told else "", 2 if is_exception else 1.2, painter.em * 0.3)
        if not is_told:
            draw_untold_ring(painter, box)
        words, ink = cut(box, right=self._mark * painter.em), exception_colour(theme) if is_exception else ""
        painter.quote(words, _label(thing, link), CENTRE, ink, bold=is_exception or not is_told)
        if is_right is not None:
            sign, colour = verdict(theme, is_right)
            is_quiet = is_right and is_told and not is_exception
            mark = cut(box, words.width() - painter.em * 0.15)
            painter.text(mark, sign, CENTRE, theme.muted if is_quiet else colour, bold=not is_quiet)

    def _width(self, text: str) -> float:
        if text not in self._widths:
            self._widths[text] = min(self._base.width(text, 1, True) / self._base.em, _WIDEST_WORD) + _PADDING
        return self._widths[text]

    def _needs_of(self, thing: Thing) -> tuple[float, float, float]:
        """The widths of its name, of what it is, and of what it has."""
        kinds = features = 0.0
        for link in thing.statements():
            width = self._width(_label(thing, link)) + self._mark + _GAP
            if link.verb == IS_A:
                kinds += width
            else:
                features += width
        return len(thing.above) * _INDENT + self._width(thing.name), kinds, features

    def _zones(self, column: list[Thing]) -> list[float]:
        needs = zip(*(self._needs[thing.name] for thing in column), strict=True)
        return [max(*widths, self._width("is a")) + _GUTTER for widths in needs]

    def _best_arrangement(self) -> tuple[float, list[list[Thing]]]:
        """The columns that allow the largest text, and its size."""
        arrangements = []
        for count in range(1, _MOST_PANELS + 1):
            columns = _in_columns(self.things, count)
            across = sum(sum(self._zones(column)) for column in columns)
            down = (max(map(len, columns)) + 1) * _LEAST_PITCH
            size = min(self._rect.width() / across, self._rect.height() / down) / self._base.em
            arrangements.append((size * 0.97, columns))
        return max(arrangements, key=lambda arrangement: arrangement[0])

    def _place(self, column: list[Thing], left: float, top: float, pitch: float) -> None:
        em = self.painter.em
        names, kinds, features = (width * em for width in self._zones(column))
        self._headings += [(QRectF(left + names, top, kinds, pitch), "is a")]
        self._headings += [(QRectF(left + names + kinds, top, features, pitch), "has")]
        for line, thing in enumerate(column, 1):
            y, height = top + (line + 0.5) * pitch - _CHIP_HEIGHT * em / 2, _CHIP_HEIGHT * em
            indent = len(thing.above) * _INDENT * em
            self.names[thing.name] = QRectF(left + indent, y, self._width(thing.name) * em, height)
            x = left + names
            for link in thing.statements():
                if link.verb != IS_A:
                    x = max(x, left + names + kinds)
                self.chips[link] = QRectF(x, y, (self._width(_label(thing, link)) + self._mark) * em, height)
                x = self.chips[link].right() + _GAP * em


def _label(thing: Thing, link: Statement) -> str:
    return f"no {link.complement}" if thing.is_exception(link) else link.complement


def _in_columns(things: list[Thing], count: int) -> list[list[Thing]]:
    """About so many. A column begins with a category, and never parts one from the first thing in it."""
    starts = [at for at, thing in enumerate(things) if not thing.is_object and things[at - 1].name != thing.parent]
    cuts = {min([0, *starts], key=lambda at: abs(at - len(things) * part / count)) for part in range(count)}
    edges = sorted(cuts | {0, len(things)})
    return [things[start:end] for start, end in pairwise(edges)]


def _nearest_first(things: Sequence[Thing], focus: str) -> list[str]:
    """The focus, its categories, and then the things that share most of those."""
    own = next((thing for thing in things if thing.name == focus), things[0])
    lineage = [own.name, *own.above]
    others = [thing for thing in things if thing.name not in lineage]
    others.sort(key=lambda thing: -len(set(thing.above) & set(lineage)))
    return lineage + [thing.name for thing in others]
