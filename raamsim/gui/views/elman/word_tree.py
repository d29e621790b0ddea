"""The tree of word clusters, from each word's mean hidden pattern."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF

from raamsim.analysis.clusters import cluster_tree
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.captions import draw_headline, scaled
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, cut
from raamsim.gui.drawing.pictures import draw_clusters
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.elman.base import ElmanView
from raamsim.models.elman import words

_LARGEST_WORDS = 1.5


class WordTreeView(ElmanView):
    key, title = "word-tree", "Word tree"
    tip = "Which words have come to have alike patterns: a cluster tree of each word's mean hidden pattern."
    needs = 36, 16
    period = 0.1

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.arrange(self.canvas)

    def refresh(self) -> None:
        self._patterns = words.word_patterns(self.network)
        self._order, self._joins = cluster_tree(self._patterns.means, words.LINKAGE)
        self._nearest = self._patterns.nearest()
        self._judged = words.beside_classmate(self._patterns, self.classes)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        room = draw_headline(painter, rect, *self._result())
        leaves = [self._patterns.words[leaf] for leaf in self._order]
        pitch = room.width() / len(leaves)
        if self._judged and not painter.is_half_slide(rect):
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

    def _result(self) -> tuple[str, str]:
        note = "Branches that meet lower down are more alike."
        if len(self._order) == words.MOST_WORDS:
            note = f"These are the {words.MOST_WORDS} commonest. {note}"
        if not self._judged:
            return self.untrained("Which words have alike patterns"), note
        count = sum(self._judged.values())
        headline = f"For {count} of {len(self._judged)} words, the nearest is of the same class"
        return self.untrained(headline), f"It is never told the classes. {note}"

    def _draw_branches(self, painter: FigurePainter, tree: QRectF, pitch: float) -> None:
        tallest = max((join.height for join in self._joins), default=0) or 1

        def point(place: float, height: float) -> QPointF:
            return QPointF(tree.left() + (place + 0.5) * pitch, tree.bottom() - tree.height() * height / tallest)

        draw_clusters(painter, self._joins, point, 1.6)

    def _draw_classes(self, painter: FigurePainter, room: QRectF, leaves: list[str]) -> None:
        """A bar under each run of classmates, named where there is room. The names take two lines in turn."""
        em, pitch, left = painter.em, room.width() / len(leaves), room.left()
        line_ends = [room.left() - em] * 2
        for name, run in groupby(leaves, lambda word: self.classes.get(word, [""])[0]):
            members = list(run)
            bar, colour = (
                QRectF(left + 2, room.top(), pitch * len(members) - 4, em * 0.22),
                self.class_colour(members[0]),
            )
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
