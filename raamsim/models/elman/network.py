"""Elman's network: a word and the context give the hidden pattern, which predicts the next word."""

from collections.abc import Container, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from raamsim.data.dataset import Mask
from raamsim.data.training_data import TrainingData
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints, Layer
from raamsim.engine.program import Item
from raamsim.engine.tape import Tape, Vector
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH
from raamsim.models.common.decoding import Decoding, OneUnitEach
from raamsim.models.common.events import Blank, Copied, Cycle, Decoded, Heard
from raamsim.models.common.groups import Group, Place, Wire
from raamsim.models.common.network import Blueprint, Network, Query
from raamsim.models.common.settings import Stage
from raamsim.models.common.specs import Route
from raamsim.models.elman.spec import NEXT, SO_FAR, ElmanSettings, ElmanSpec
from raamsim.models.elman.stream import Continuations, Moment, draw_rows, moments_of, row_chances

FIRST_CONTEXT = 0.5
RUN_UP = "earlier words"


class Guesses(OneUnitEach):
    def is_weak(self, patterns: Floats) -> NDArray[np.bool_]:
        """Never: where several words may follow, none of them should be fully on."""
        return np.zeros(patterns.shape[:-1], bool)


class Elman(Network):
    """It learns from every word of the stream. A row is scored on its last word, given those before."""

    spec: ElmanSpec
    settings: ElmanSettings

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        language = self.language(self.spec.sentence)
        self.words, self.sentences = language.vocabulary, self.dataset.structures[self.spec.sentence]
        words, size = self.words.words, self.settings.hidden
        _check(len(words), self.sentences)
        self.dataset.add_column(SO_FAR, language, [sentence[:-1] for sentence in self.sentences])
        self.dataset.add_column(NEXT, language, [sentence[-1:] for sentence in self.sentences])
        self.chances = row_chances(blueprint.corpus, self.spec.evenly_by) * self.dataset.filled[NEXT]
        # The run-up to whatever is asked: the end of a sentence that is surely over.
        trained = [self.sentences[row] for row in np.flatnonzero(~self.dataset.held_out)]
        self.run_up = max(trained, key=len)[-self.settings.run_up :]
        self.codebook = Guesses(words)
        self.routes = [Route(name="next-word", source=SO_FAR, target=NEXT)]

        names = (*words, *(f"#{unit + 1}" for unit in range(size)))
        self.input = Group("word and context", "input", 0, (("word", len(words)), ("context", size)), names)
        self.hidden = Group("hidden", "hidden", None, (("", size),))
        self.output = Group(NEXT, "output", 1, (("", len(words)),), tuple(words))
        self.hidden_layer = self.add_layer("input to hidden", self.input, self.hidden, self.input.size)
        self.output_layer = self.add_layer("hidden to next word", self.hidden, self.output, size)
        self.wires = [Wire(self.hidden, self.input, destination_part=1)]
        self._codes = self.constants.add_one_hot(len(words))
        self._first_context = self.constants.add(np.full(size, FIRST_CONTEXT))
        self.weights = self.first_weights()

    @property
    def encoded_columns(self) -> list[str]:
        return [SO_FAR]

    @property
    def item_noun(self) -> str:
        return "phrase"

    @property
    def continuations(self) -> Continuations:
        return self.cached("continuations", lambda: Continuations(self.sentences, self.chances))

    def space(self, column: str) -> Group:
        return self.hidden

    def colour(self, column: str) -> int:
        return int(column == NEXT)

    def word_units(self) -> dict[tuple[str, str], int]:
        return {("input", word): unit for word, unit in self.words.number.items()}

    def is_softmax(self, layer: Layer) -> bool:
        return layer == self.output_layer and self.method.is_end_to_end

    def fair_answers(self, query: Query) -> list[Structure]:
        def listed() -> list[Structure]:
            return [(word,) for word in self.continuations.after(query.structure)]

        return self.cached(("fair", query.structure), listed)

    def trained_inputs(self, route: Route, data: TrainingData) -> list[Container[Structure]]:
        return [data.prefixes(self.spec.sentence)]

    def encoding(self, column: str, structure: Structure) -> Item:
        return self.hearing(self.run_up + structure, len(self.run_up))

    def hearing(self, heard: Structure, run_up: int = 0) -> Item:
        """The tape whose result is the hidden pattern after these words. The first few go unrecorded."""

        def record() -> Tape:
            tape = Tape()
            tape.result = self._listen(tape, len(heard), run_up)
            return tape

        return self.tape(("hearing", len(heard), run_up), record), self._slots(heard)

    def training_item(self, stage: Stage, row: int) -> Item | None:
        """The moment at which the row's last word is to be predicted. Its other words have items like this one."""
        so_far, following = self.sentences[row][:-1], self.sentences[row][-1:]
        if self.dataset.held_out[row] or not so_far:
            return None
        return self._learning(Moment(row, self.run_up + so_far, str(following[0])), len(self.run_up))

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        return self.read_out(self.output_layer, self.codebook, representations)

    def predictions(self, starts: Sequence[Structure]) -> Floats:
        """The outputs after each of some first words, shaped (starts, words)."""
        return self.through([self.output_layer], self.encode(SO_FAR, starts))

    def stream(self, rows: Mask, sentences: int) -> list[Moment]:
        drawn = draw_rows(self.chances * rows, sentences).tolist()
        return list(moments_of(self.sentences, drawn, self.settings.run_up))

    def presented(self, stage: Stage) -> Ints:
        """An item for each word of the stream."""
        rows = self._stream_rows(stage)
        return np.repeat(rows, [len(self.sentences[row]) for row in rows.tolist()])

    def training_items(self, stage: Stage) -> Iterable[Item]:
        run_up = self.settings.run_up
        moments = moments_of(self.sentences, self._stream_rows(stage).tolist(), run_up)
        return (self._learning(moment, run_up) for moment in moments)

    def _stream_rows(self, stage: Stage) -> Ints:
        rows = self.dataset.corpus.matching(stage.only) & ~self.dataset.held_out & self.dataset.filled[NEXT]
        count = max(self.settings.stream, int(rows.sum())) if rows.any() else 0
        return draw_rows(self.chances * rows, count)

    def _learning(self, moment: Moment, run_up: int) -> Item:
        length = len(moment.heard)
        tape = self.tape(("learning", length, run_up), lambda: self._record_learning(length, run_up))
        return tape, self._slots((*moment.heard, moment.following))

    def _record_learning(self, length: int, run_up: int) -> Tape:
        tape = Tape(self.layout.layers)
        hidden = self._listen(tape, length, run_up)
        tape.record(Decoded(NEXT))
        self.learn_answer(tape, self.output_layer, hidden, self._codes, length)
        tape.steps = 1
        return tape

    def _listen(self, tape: Tape, length: int, run_up: int) -> Vector:
        hidden = tape.fetch(self._first_context)
        for slot in range(length):
            if slot == run_up:
                tape.events.clear()  # The run-up only sets the context, so no view steps through it.
            if slot >= run_up:
                tape.record(self._cycle(slot - run_up))
            if not self.method.is_end_to_end:
                hidden = tape.detach(hidden)
            learns = self.method.is_end_to_end or slot == length - 1
            hidden = tape.apply(self.hidden_layer, tape.join(tape.fetch(self._codes, slot), hidden), learns=learns)
        return hidden

    def _cycle(self, number: int) -> Cycle:
        place = Place(self.input, 1)
        context = Copied(place, number - 1, (number - 1,)) if number else Blank(place, RUN_UP)
        return Cycle(SO_FAR, number, (number,), (Heard(Place(self.input), (number,)), context))

    def _slots(self, words: Structure) -> list[int]:
        return [self.words.number[str(word)] for word in words]


def _check(words: int, sentences: Sequence[Structure]) -> None:
    if words > MAX_CODE_WIDTH:
        raise UserError(f"corpus: it has {words:,} different words, and this network takes {MAX_CODE_WIDTH:,} at most.")
    if max(map(len, sentences)) < 2:
        raise UserError("corpus: to predict a next word, it needs a sentence of two words or more.")
