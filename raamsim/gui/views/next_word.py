"""The prediction for the next word, beside its true probabilities, as words are typed or clicked."""

from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtWidgets import QLineEdit

from raamsim.data.trees import Structure
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.fitting import fitting_size
from raamsim.gui.drawing.frame import draw_headline
from raamsim.gui.drawing.painter import LEFT, RIGHT, SMALL, FigurePainter, band, cut
from raamsim.gui.kinds.elman.views import ElmanView
from raamsim.gui.panels.panel import Table
from raamsim.gui.widgets.controls import button, describe
from raamsim.limits import MAX_SENTENCE_WORDS
from raamsim.models.common.network import Query
from raamsim.tasks.next_word import NEXT, SO_FAR, overlap

_LEAST_SCALE = 0.2


class NextWordView(ElmanView):
    key, title = "next-word", "Next word"
    tip = "What the network expects next, beside what really comes next. Type words, or click one to add it."
    needs = 36, 16

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.typed = QLineEdit(placeholderText="Type the first words of a sentence", clearButtonEnabled=True)
        describe(self.typed, "Words so far", "The prediction follows each word that the network knows")
        self.typed.textEdited.connect(self._follow_typing)
        self._shown: Structure = ()
        back = button("Take a word back", "Remove the last word", self.take_back)
        self.arrange(self.canvas, self.typed, back)

    def add(self, word: str) -> None:
        """Once a sentence is over, the word starts another."""
        network, words = self.network, self.document.current.structure
        follows = network.source.after
        starts_anew = follows(words).get(word) and not follows((*words, word))
        self._ask((word,) if starts_anew or len(words) == MAX_SENTENCE_WORDS else (*words, word))

    def take_back(self) -> None:
        self._ask(self.document.current.structure[:-1] or self.document.current.structure)

    def refresh(self) -> None:
        network, words = self.network, self.document.current.structure
        if words != self._shown:
            self.typed.setText(f"{self.document.current_text} ")
        self._shown = words
        true = network.source.after(words)
        self._words = network.words.words
        self._truth = np.array([true.get(word, 0.0) for word in self._words])
        self._outputs = network.predictions([words])[0]

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        theme = painter.theme
        room = draw_headline(painter, rect, *self._result())
        colour = theme.colour(self.network.colour(NEXT))
        prompt = f"{self.document.current_text} …"
        size = fitting_size(painter, prompt, room.width(), min(room.height() / painter.em / 9, 2.4))
        line = band(room, 0, painter.em * size)
        painter.quote(line, prompt, LEFT, theme.colour(self.network.colour(SO_FAR)), size, bold=True)
        room = cut(room, top=line.height())
        key = band(room, 0, painter.em)
        self._draw_key(painter, key, colour)
        self._draw_bars(painter, cut(room, top=painter.em * 1.3), colour)

    def data(self) -> Table:
        yield "words so far", "next word", "class", "output", self._truth_name
        for word, output, chance in zip(self._words, self._outputs.tolist(), self._truth.tolist(), strict=True):
            yield self.document.current_text, word, self.class_text(word), output, chance

    def _result(self) -> tuple[str, str]:
        guess = int(self._outputs.argmax())
        expects = f"Its best guess is “{self._words[guess]}”"
        has_grammar = self.network.next_word.has_verdicts
        if not self._truth.any():
            source = "The grammar has no sentence that begins" if has_grammar else "No sentence in the data begins"
            return self.untrained(expects), f"{source} with these words."
        shared = f"{overlap(self._outputs, self._truth):.0%}"
        if not has_grammar:
            return self.untrained(expects), f"Its guesses overlap the frequencies in the data by {shared}."
        verdict = "which the grammar allows" if self._truth[guess] else "which the grammar doesn't allow"
        return self.untrained(f"{expects}, {verdict}"), f"Its guesses overlap the true probabilities by {shared}."

    @property
    def _truth_name(self) -> str:
        return "true probability" if self.network.next_word.has_verdicts else "frequency in the data"

    def _draw_key(self, painter: FigurePainter, line: QRectF, colour: str) -> None:
        em = painter.em
        for name, fill, outline in (("predicted", colour, ""), (self._truth_name, "", painter.theme.ink)):
            swatch = QRectF(line.left(), line.top() + em * 0.15, em * 0.7, em * 0.7)
            painter.box(swatch, fill, outline, 1.6 * painter.pixel)
            painter.text(cut(line, em), name)
            line = cut(line, em * 2 + painter.width(name))

    def _draw_bars(self, painter: FigurePainter, room: QRectF, colour: str) -> None:
        em, theme = painter.em, painter.theme
        axis = cut(room, painter.width("100%", SMALL) + em * 0.3, em * 0.5)
        shown = self._likeliest(max(2, int(axis.width() / em / 1.02)))
        names = min(max(painter.width(self._words[at], bold=True) for at in shown) + em * 0.4, room.height() * 0.42)
        plot, pitch = cut(axis, bottom=names), min(axis.width() / len(shown), em * 4)
        # In steps of a fifth, so that the scale seldom changes in training.
        top = min(np.ceil(max(self._outputs.max(), self._truth.max()) / _LEAST_SCALE + 1e-6) * _LEAST_SCALE, 1)
        for share in (0, 0.5, 1):
            y = plot.bottom() - share * plot.height()
            painter.lines([QLineF(plot.left(), y, plot.right(), y)], theme.rule)
            tick = QRectF(room.left(), y - em / 2, plot.left() - room.left() - em * 0.2, em)
            painter.note(tick, f"{top * share:.0%}", RIGHT)
        for place, at in enumerate(shown):
            word = self._words[at]
            slot = QRectF(plot.left() + place * pitch, plot.top(), pitch, plot.height())
            output, chance = (
                cut(slot, top=slot.height() * (1 - one[at] / top)) for one in (self._outputs, self._truth)
            )
            painter.box(cut(output, pitch * 0.22, right=pitch * 0.22), colour)
            if self._truth[at]:
                painter.box(cut(chance, pitch * 0.1, right=pitch * 0.1), outline=theme.ink, width=1.6 * painter.pixel)
            ink, is_possible = theme.ink if self._truth[at] else theme.muted, bool(self._truth[at])
            with painter.turned(QRectF(slot.left(), slot.bottom() + em * 0.3, pitch, names - em * 0.3)) as line:
                painter.quote(line, word, RIGHT, ink, bold=is_possible)
            painter.spot(slot.adjusted(0, 0, 0, names), partial(self._tip, at), partial(self._click, word))

    def _likeliest(self, room: int) -> list[int]:
        """As many words as there is room for, class by class."""
        ranked = np.argsort(-np.maximum(self._outputs, self._truth), kind="stable")[:room].tolist()
        order = {word: place for place, word in enumerate(self.classes)}
        return sorted(ranked, key=lambda at: (order.get(self._words[at], len(order)), at))

    def _tip(self, at: int, _: QPointF) -> str:
        chances = f"predicted {self._outputs[at]:.0%}, {self._truth_name} {self._truth[at]:.0%}"
        return f"{self._words[at]}: {chances}. Click to add it."

    def _click(self, word: str, _: QPointF) -> None:
        self.add(word)

    def _ask(self, words: Structure) -> None:
        self.document.point_at(Query(self.network.routes[0], words))

    def _follow_typing(self, text: str) -> None:
        """A word that is half typed, or unknown, is left out with all that follows it."""
        language = self.network.language(SO_FAR)
        tokens = language.notation.split(text)[:MAX_SENTENCE_WORDS]
        for end in range(len(tokens), 0, -1):
            with suppress(UserError):
                self._shown = language.parse(language.notation.join(tokens[:end]))
                self._ask(self._shown)
                return
