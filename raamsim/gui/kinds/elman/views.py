"""The views of what Elman's network has learned about words: their cluster tree, and where a new word lands."""

from typing import cast

from PySide6.QtCore import QRectF

from raamsim.analysis.geometry import cluster_tree
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.marks import Bar, Leaf, draw_bars, draw_clusters
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.panels.panel import Table
from raamsim.gui.views.next_word import WordsView
from raamsim.gui.widgets.controls import Choice
from raamsim.models.elman import measurements
from raamsim.models.elman.network import Elman

_NEAREST_SHOWN, _NEAREST_NAMED = 8, 4


class ElmanView(WordsView):
    """A view of Elman's network."""

    period = 0.1

    @property
    def network(self) -> Elman:
        return cast(Elman, self.document.network)


class WordTreeView(ElmanView):
    """Shows a cluster tree of the words' mean hidden patterns."""

    key, title = "word-tree", "Word tree"
    tip = "Has it discovered classes of words? A tree joins the words with similar patterns."

    def refresh(self) -> None:
        self._patterns = measurements.word_patterns(self.network)
        self._order, self._joins = cluster_tree(self._patterns.means, measurements.LINKAGE)
        self._nearest = self._patterns.nearest()
        self._judged = measurements.beside_classmate(self._patterns, self.task.word_classes)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        words = [self._patterns.words[leaf] for leaf in self._order]
        draw_clusters(painter, rect, [Leaf(word, self.class_text(word), "") for word in words], self._joins)

    def data(self) -> Table:
        yield ["word", "class", "nearest word", *(f"unit {unit + 1}" for unit in range(self.network.hidden.size))]
        for leaf in self._order:
            word = self._patterns.words[leaf]
            yield [word, self.class_text(word), self._nearest[word], *self._patterns.means[leaf].tolist()]

    def frame(self) -> Frame:
        note = "Branches that join further to the left are more similar."
        if len(self._order) == measurements.MOST_WORDS:
            note = f"These are the {measurements.MOST_WORDS} commonest. {note}"
        if not self._judged:
            return Frame(self.with_training_state("Which words have similar patterns"), note)
        count = sum(self._judged.values())
        headline = f"For {count} of the {len(self._judged)} words that share a class, the nearest word is in that class"
        return Frame(self.with_training_state(headline), f"The network was never told the classes (in grey). {note}")


class NewWordView(ElmanView):
    """Shows which words a new word's pattern is near, when the new word is used in place of a known one."""

    key, title = "new-word", "New word"
    tip = "Can it tell what a new word means from the words before it?"

    def build(self) -> None:
        self.replaced = Choice("In place of", self.invalidate, tip="The known word whose place the new one takes")
        self.arrange("In place of", self.replaced, None)

    def rebuild(self) -> None:
        self.replaced.offer(measurements.commonest(self.network))

    def refresh(self) -> None:
        network = self.network
        self._new, self._old = measurements.new_word(network) or "", self.replaced.chosen.key
        self._ranked: list[tuple[str, float]] = []
        if self._new:
            patterns = measurements.word_patterns(network)
            self._ranked = patterns.ranked(measurements.stand_in_pattern(network, self._new, self._old))

    def data(self) -> Table:
        yield "new word", "in place of", "word", "class", "distance"
        for word, distance in self._ranked:
            yield self._new, self._old, word, self.class_text(word), distance

    def frame(self) -> Frame:
        if not self._new:
            return Frame(empty="There is no new word to try. The scenario's network needs a spare word.")
        nearest = self._ranked[0][0]
        headline = f"A new word in the place of “{self._old}” gets a pattern most like that of “{nearest}”"
        if self._old in self.task.word_classes:
            near = dict.fromkeys(self.class_text(word) for word, _ in self._ranked[:_NEAREST_NAMED])
            classes = ", ".join(filter(None, near))
            headline = f"A new word in the place of “{self._old}” is most like these classes: {classes}"
        note = f"We put a word that it has never seen into every sentence in place of “{self._old}”."
        note += " The network has only the earlier words as clues. A longer bar means a more similar pattern."
        if nearest != self._old:
            place = [word for word, _ in self._ranked].index(self._old) + 1
            note += f" It does not find the exact word: “{self._old}” is number {place} of {len(self._ranked)}."
        return Frame(self.with_training_state(headline), note)

    def draw(self, painter: FigurePainter, room: QRectF) -> None:
        """List the nearest words, the replaced word wherever it comes, and the farthest word."""
        ranked, farthest = self._ranked, self._ranked[-1][1] or 1
        count = max(1, min(_NEAREST_SHOWN, int(room.height() / painter.em / 1.1) - 2))
        bars = []
        for place, (word, distance) in enumerate(ranked, 1):
            if place <= count or word in (self._old, ranked[-1][0]):
                colour = painter.theme.accent if word == self._old else painter.theme.muted
                bars.append(Bar(f"{place}. {word}", 1 - distance / farthest, self.class_text(word), colour, False))
        draw_bars(painter, room, bars, most=1.6)
