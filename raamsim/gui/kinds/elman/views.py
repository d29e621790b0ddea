"""The views of what Elman's network has learned about words: their cluster tree, and where a new word lands."""

from functools import partial
from itertools import groupby
from typing import cast

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from raamsim.analysis.geometry import cluster_tree
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.fitting import filling, scaled
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.marks import draw_bar, draw_clusters
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.theme import look, theme
from raamsim.gui.drawing.tiles import draw_tile, fitted_tile
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.next_word import WordsView
from raamsim.gui.widgets.controls import Choice
from raamsim.models.elman import measurements
from raamsim.models.elman.network import Elman

_LARGEST_WORDS = 1.5
_NEAREST_SHOWN = 8
_TILES_SHARE = 0.3


class ElmanView(WordsView):
    """A view of Elman's network, which gives each class of words a colour."""

    period = 0.1

    @property
    def network(self) -> Elman:
        return cast(Elman, self.document.network)

    def rebuild(self) -> None:
        self.classes = self.task.truth.classes
        names = dict.fromkeys(name for names in self.classes.values() for name in names)
        self._class_numbers = {name: number for number, name in enumerate(names)}

    def class_colour(self, word: str) -> str:
        """Return the colour of a word's first class. Some colours are close, so a picture names the class too."""
        number = self._class_numbers[self.classes[word][0]] if word in self.classes else None
        count = len(self._class_numbers)
        if number is None or count <= len(theme().series):
            return theme().colour(number)
        # The theme's colours would come round again, so the classes share out the colour wheel instead.
        lightness = (0.72, 0.55) if look().name == "dark" else (0.34, 0.22)
        return QColor.fromHslF(number / count, 0.85, lightness[number % 2]).name()


class WordTreeView(ElmanView):
    """Shows a cluster tree of the words' mean hidden patterns."""

    key, title = "word-tree", "Word tree"
    tip = "Which words have come to have similar patterns: a cluster tree of each word's mean hidden pattern."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.arrange(self.canvas)

    def refresh(self) -> None:
        self._patterns = measurements.word_patterns(self.network)
        self._order, self._joins = cluster_tree(self._patterns.means, measurements.LINKAGE)
        self._nearest = self._patterns.nearest()
        self._judged = measurements.beside_classmate(self._patterns, self.classes)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        room = rect
        leaves = [self._patterns.words[leaf] for leaf in self._order]
        pitch = room.width() / len(leaves)
        if self._judged and not painter.is_narrow(rect):
            room = cut(room, bottom=painter.em * 2.3)
            self._draw_classes(painter, QRectF(room.left(), room.bottom(), room.width(), painter.em * 2.3), leaves)
        large = scaled(painter, min(pitch / painter.em, _LARGEST_WORDS))
        names = min(max(large.width(word, bold=True) for word in leaves) + large.em * 0.5, room.height() * 0.5)
        # Where the words can't be small enough to fit, only some are named.
        stride = int(large.em * 0.72 / pitch) + 1
        for place, word in enumerate(leaves):
            slot = QRectF(room.left() + place * pitch, room.bottom() - names, pitch, names)
            painter.spot(slot, partial(self._tip, word))
            if place % stride == 0:
                with large.turned(cut(slot, top=large.em * 0.25)) as line:
                    large.quote(line, word, RIGHT, self.class_colour(word), bold=True)
        self._draw_branches(painter, cut(room, top=painter.em * 0.2, bottom=names), pitch)

    def data(self) -> Table:
        yield ["word", "class", "nearest word", *(f"unit {unit + 1}" for unit in range(self.network.hidden.size))]
        for leaf in self._order:
            word = self._patterns.words[leaf]
            yield [word, self.class_text(word), self._nearest[word], *self._patterns.means[leaf].tolist()]

    def frame(self) -> Frame:
        note = "Branches that meet lower down are more alike."
        if len(self._order) == measurements.MOST_WORDS:
            note = f"These are the {measurements.MOST_WORDS} commonest. {note}"
        if not self._judged:
            return Frame(self.with_training_state("Which words have similar patterns"), note)
        count = sum(self._judged.values())
        headline = f"For {count} of {len(self._judged)} words, the nearest is of the same class"
        return Frame(self.with_training_state(headline), f"It is never told the classes. {note}")

    def _draw_branches(self, painter: FigurePainter, tree: QRectF, pitch: float) -> None:
        tallest = max((join.height for join in self._joins), default=0) or 1

        def point(place: float, height: float) -> QPointF:
            return QPointF(tree.left() + (place + 0.5) * pitch, tree.bottom() - tree.height() * height / tallest)

        draw_clusters(painter, self._joins, point, 1.6)

    def _draw_classes(self, painter: FigurePainter, room: QRectF, leaves: list[str]) -> None:
        """Draw a bar under each run of classmates, and name it on one of two lines if there is room."""
        em, pitch, left = painter.em, room.width() / len(leaves), room.left()
        line_ends = [room.left() - em] * 2
        for name, run in groupby(leaves, lambda word: self.classes.get(word, [""])[0]):
            members = list(run)
            bar = QRectF(left + 2, room.top(), pitch * len(members) - 4, em * 0.22)
            colour = self.class_colour(members[0])
            left += pitch * len(members)
            if name:
                painter.box(bar, colour, radius=2)
            width = painter.width(name, SMALL) + 2
            start = max(min(bar.center().x() - width / 2, room.right() - width), room.left())
            free = [line for line, end in enumerate(line_ends) if start > end + em * 0.3]
            if free and len(members) > 1:
                line_ends[free[0]] = start + width
                painter.quote(QRectF(start, room.top() + em * (0.3 + free[0]), width, em), name, CENTRE, colour, SMALL)

    def _tip(self, word: str, _: QPointF) -> str:
        own = f" ({self.class_text(word)})" if word in self.classes else ""
        return f"{word}{own}: the nearest word is {self._nearest[word]}"


class NewWordView(ElmanView):
    """Shows which words a new word's pattern is near, when the new word is used in place of a known one."""

    key, title = "new-word", "New word"
    tip = "Put a word that was never trained on in the place of a known one, and see which words its pattern is near."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.replaced = Choice("In place of", self.invalidate, tip="The known word whose place the new one takes")
        self.arrange(self.canvas, "In place of", self.replaced, None)

    def rebuild(self) -> None:
        super().rebuild()
        self.replaced.offer(measurements.commonest(self.network))

    def refresh(self) -> None:
        network = self.network
        self._new, self._old = measurements.new_word(network) or "", self.replaced.chosen.key
        self._ranked: list[tuple[str, float]] = []
        if self._new:
            patterns = measurements.word_patterns(network)
            self._pattern = measurements.stand_in_pattern(network, self._new, self._old)
            self._old_pattern = patterns.means[patterns.words.index(self._old)]
            self._ranked = patterns.ranked(self._pattern)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        if not painter.is_narrow(rect):
            self._draw_tiles(painter, cut(rect, right=rect.width() * (1 - _TILES_SHARE)))
            rect = cut(rect, rect.width() * _TILES_SHARE + painter.em)
        self._draw_ranking(filling(painter, rect, 24, 13.5, 1.6), rect)

    def data(self) -> Table:
        yield "new word", "in place of", "word", "class", "distance"
        for word, distance in self._ranked:
            yield self._new, self._old, word, self.class_text(word), distance

    def frame(self) -> Frame:
        if not self._new:
            return Frame(empty="There is no new word to try. The scenario's network needs a spare word.")
        nearest = self._ranked[0][0]
        headline = f"Used in place of “{self._old}”, “{self._new}” lands nearest to “{nearest}”"
        if nearest != self._old and self._old in self.classes:
            is_classmate = measurements.are_classmates(self.classes, self._old, nearest)
            headline += ", of the same class" if is_classmate else ", of another class"
        note = "It was never trained on that word: only the words before it tell it anything."
        if nearest != self._old:
            note = f"A miss: it should land nearest to “{self._old}”. {note}"
        return Frame(self.with_training_state(headline), note)

    def _draw_tiles(self, painter: FigurePainter, room: QRectF) -> None:
        """Draw the new word's pattern above that of the word that it replaces."""
        em, half = painter.em, room.height() / 2
        new = self._new, self._pattern, painter.theme.ink
        old = self._old, self._old_pattern, self.class_colour(self._old)
        for at, (word, pattern, colour) in enumerate((new, old)):
            part = band(room, at * half, half)
            painter.quote(band(part, 0, em * 1.5), word, CENTRE, colour, 1.4, bold=True)
            draw_tile(painter, fitted_tile(cut(part, 5, em * 1.8, 5, em * 0.4), len(pattern)), pattern, colour)

    def _draw_ranking(self, painter: FigurePainter, room: QRectF) -> None:
        """List the nearest words, the replaced word wherever it comes, and the farthest word."""
        em, theme, ranked = painter.em, painter.theme, self._ranked
        old = [word for word, _ in ranked].index(self._old)
        count = max(1, min(_NEAREST_SHOWN, int(room.height() / em / 1.1) - 3))
        places = sorted({*range(min(count, len(ranked))), old, len(ranked) - 1})
        painter.text(band(room, 0, em), "Nearest words: a longer bar is nearer", LEFT, theme.muted)
        pitch = min((room.height() - em * 1.2) / len(places), em * 1.6)
        number = painter.width("00.") + em * 0.3
        names = min(max(painter.width(ranked[at][0], bold=True) for at in places) + em * 0.5, room.width() * 0.35)
        classes = min(max(painter.width(self.class_text(ranked[at][0])) for at in places), room.width() * 0.28)
        farthest = ranked[-1][1] or 1
        for row, at in enumerate(places):
            (word, distance), line = ranked[at], band(room, em * 1.2 + row * pitch, pitch)
            colour = self.class_colour(word)
            if at == old:
                painter.box(line, theme.glow, radius=3)
            painter.text(cut(line, right=line.width() - number + em * 0.2), f"{at + 1}.", RIGHT, theme.muted)
            painter.quote(cut(line, number, right=line.width() - number - names), word, LEFT, colour, bold=True)
            track = cut(line, number + names, pitch * 0.2, classes + em * 0.7, pitch * 0.2)
            draw_bar(painter, track, 1 - distance / farthest, colour)
            painter.quote(cut(line, line.width() - classes - em * 0.3), self.class_text(word), LEFT, colour)
