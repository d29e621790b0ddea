"""The prediction for the next word, beside its true probabilities, as words are typed or clicked."""

import math
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QRectF

from raamsim.analysis.requests import predictions
from raamsim.data.trees import Structure
from raamsim.gui.drawing.frame import Entry, Frame
from raamsim.gui.drawing.painter import RIGHT, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import Table, View
from raamsim.limits import MAX_SENTENCE_WORDS
from raamsim.models.common.network import Query
from raamsim.tasks.next_word import NEXT, SO_FAR, NextWordTask, overlap

_SLIDE_TEXT_SIZE = 1.7
_LEAST_ON_SLIDE = 0.02  # Less likely words are summed in one line.
_SCALE_STEP = 0.2  # The scale grows in steps of this size, so that it seldom changes in training.


class WordsView(View):
    """The base of the views of a network that predicts the next word."""

    needs = 36, 16

    @property
    def task(self) -> NextWordTask:
        return cast(NextWordTask, self.network.main_task)

    def class_text(self, word: str) -> str:
        """Return the names of a word's classes in the grammar, or "" if it has none."""
        return ", ".join(self.task.word_classes.get(word, ()))

    def with_training_state(self, headline: str) -> str:
        """Return the headline, beginning with "Untrained" if the weights are still random."""
        return headline if self.document.snapshot.is_trained else f"Untrained: {headline[0].lower()}{headline[1:]}"


class NextWordView(WordsView):
    """Shows a bar for each likely next word, inside an outline of its true probability."""

    key, title = "next-word", "Next word"
    tab, leads = "Steps", True
    tip = "Which word does it expect next? Type some words, or click one to add it."

    def add(self, word: str) -> None:
        """Add a word to those so far. Once a sentence is over, the word starts another."""
        words = self.document.current.structure
        self._ask((word,) if self._starts_anew(words, word) or len(words) == MAX_SENTENCE_WORDS else (*words, word))

    def go_on(self) -> None:
        """Add the network's best guesses, until it begins a new sentence or adds a word that can't follow."""
        words = self.document.current.structure
        while len(words) < MAX_SENTENCE_WORDS:
            guess = self.task.vocabulary.words[int(predictions(self.network, [words])[0].argmax())]
            if self._starts_anew(words, guess):
                break
            words = (*words, guess)
            if self.task.has_verdicts and not self.task.truth_after(words):
                break
        self._ask(words)

    def _starts_anew(self, words: Structure, word: str) -> bool:
        """Say whether a word can follow some others only as the first word of the next sentence."""
        return word in self.task.truth_after(words) and not self.task.truth_after((*words, word))

    def refresh(self) -> None:
        words = self.document.current.structure
        self._words = self.task.vocabulary.words
        true = self.task.truth_after(words)
        self._truth = np.array([true.get(word, 0.0) for word in self._words])
        self._outputs = predictions(self.network, [words])[0]

    def frame(self) -> Frame:
        guess, shared = int(self._outputs.argmax()), overlap(self._outputs, self._truth)
        headline, has_grammar = f"Its best guess is “{self._words[guess]}”", self.task.has_verdicts
        if self._starts_anew(self.document.current.structure, self._words[guess]):
            headline = f"It expects the sentence to end here, and the next to begin with “{self._words[guess]}”"
            note = f"{'The grammar allows' if has_grammar else 'The data has'} that. No mark stands between sentences."
        elif not self._truth.any():
            source = "The grammar has no sentence that begins" if has_grammar else "No sentence in the data begins"
            note = f"{source} with these words."
        elif has_grammar:
            headline += ", which the grammar allows" if self._truth[guess] else ", which the grammar doesn't allow"
            note = f"Its guesses agree with the true probabilities by {shared:.0%}."
        else:
            note = f"Its guesses agree with the frequencies in the data by {shared:.0%}."
        key = [Entry("■", self.colour_of(NEXT), "predicted"), Entry("□", theme().ink, self._truth_name)]
        hint = "Click a word to add it, or “…” to let it go on."
        return Frame(self.with_training_state(headline), note, hint, key=key)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, prompt = painter.em, f"{self.document.current_text} …"
        most = min(rect.height() / em / 9, 2.4)
        used = painter.draw_fitted(band(rect, 0, em), prompt, colour=self.colour_of(SO_FAR), most=most, bold=True)
        painter.link(band(rect, 0, used), "Click to let it go on by itself.", self.go_on)
        room = cut(rect, top=used + em * 0.5)
        columns = 1 if painter.is_narrow(rect) or self.is_on_slide else 2
        if self.is_on_slide and not painter.is_narrow(rect):
            painter = painter.scaled(_SLIDE_TEXT_SIZE)
            em = painter.em
        shown = self._likeliest(max(2, int(room.height() / em / 1.15) - self.is_on_slide) * columns)
        if self.is_on_slide:
            shown = [at for at in shown if self._truth[at] or self._outputs[at] >= _LEAST_ON_SLIDE] or shown
            others = f"all other words together: {max(1 - self._outputs[shown].sum() / self._outputs.sum(), 0):.0%}"
            painter.quote(band(room, -em * 1.2, em), others, colour=painter.theme.muted)
            room = cut(room, bottom=em * 1.4)
        names = max(painter.width(self._words[at], bold=True) for at in shown) + em * 0.5
        top = np.ceil(max(self._outputs.max(), self._truth.max()) / _SCALE_STEP + 1e-6) * _SCALE_STEP
        rows = math.ceil(len(shown) / columns)
        width, pitch = room.width() / math.ceil(len(shown) / rows), min(room.height() / rows, em * 2.2)
        for number, at in enumerate(shown):
            line = QRectF(room.left() + number // rows * width, room.top() + number % rows * pitch, width, pitch)
            track, is_possible = cut(line, names, right=em * 3), bool(self._truth[at])
            ink = "" if is_possible else painter.theme.muted
            painter.quote(cut(line, right=width - names + em * 0.4), self._words[at], RIGHT, ink, bold=is_possible)
            guess, truth = (track.width() * (1 - chances[at] / top) for chances in (self._outputs, self._truth))
            painter.box(cut(track, 0, pitch * 0.25, guess, pitch * 0.25), self.colour_of(NEXT))
            if is_possible:
                painter.box(cut(track, 0, pitch * 0.1, truth, pitch * 0.1), "", painter.theme.ink, 1.4)
            beyond = cut(line, track.right() - min(guess, truth) - line.left() + em / 3)
            painter.note(beyond, f"{self._outputs[at]:.0%}")
            told = f"predicted {self._outputs[at]:.0%}, {self._truth_name} {self._truth[at]:.0%}"
            painter.link(line, f"{self._words[at]}: {told}. Click to add it.", partial(self.add, self._words[at]))

    def data(self) -> Table:
        yield "words so far", "next word", "class", "output", self._truth_name
        for word, output, chance in zip(self._words, self._outputs.tolist(), self._truth.tolist(), strict=True):
            yield self.document.current_text, word, self.class_text(word), output, chance

    @property
    def _truth_name(self) -> str:
        return "true probability" if self.task.has_verdicts else "frequency in the data"

    def _likeliest(self, count: int) -> list[int]:
        """Return the numbers of so many likely words, sorted so that those of one class stand together."""
        ranked = np.argsort(-np.maximum(self._outputs, self._truth), kind="stable")[:count].tolist()
        order = {word: place for place, word in enumerate(self.task.word_classes)}
        return sorted(ranked, key=lambda at: (order.get(self._words[at], len(order)), at))

    def _ask(self, words: Structure) -> None:
        self.document.point_at(Query(self.network.routes[0], words))
