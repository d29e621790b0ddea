"""Elman's network: a word and the context give the hidden pattern, which predicts the next word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from raamsim.data.corpus import Mask
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints, Layer
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Tape, Vector
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH
from raamsim.models.common.decoding import Decoding, OneUnitEach
from raamsim.models.common.events import Blank, Copied, Cycle, Decoded, Heard
from raamsim.models.common.groups import Group, Place, Wire
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.settings import Stage
from raamsim.models.common.specs import Route
from raamsim.models.elman.spec import ElmanRecipe, ElmanSettings, ElmanSpec
from raamsim.models.elman.stream import Passage, draw_rows, error_weights, passages_of
from raamsim.tasks.next_word import (
    NEXT,
    SO_FAR,
    GrammarSource,
    ListSource,
    NextWord,
    SentenceSource,
    add_columns,
    next_word_task,
)
from raamsim.tasks.task import Task

FIRST_CONTEXT = 0.5
RUN_UP = "earlier words"
_SENTENCES_HEARD, _USES_AVERAGED = 3_000, 60
_SENTENCES_AT_ONCE = 250


class Guesses(OneUnitEach):
    def is_weak(self, patterns: Floats) -> NDArray[np.bool_]:
        """Never: where several words may follow, none of them should be fully on."""
        return np.zeros(patterns.shape[:-1], bool)


class Elman(Network):
    """It learns from every word of a stream, in which each sentence comes as often as its `source` says."""

    spec: ElmanSpec
    settings: ElmanSettings
    recipe: ElmanRecipe

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        language = self.language(self.spec.sentence)
        self.words, self.sentences = language.vocabulary, self.dataset.structures[self.spec.sentence]
        words, size = self.words.words, self.settings.hidden
        _check(len(words), self.sentences)
        add_columns(self.dataset, self.spec.sentence)
        corpus, tag = blueprint.corpus, self.spec.evenly_by
        self.source: SentenceSource = ListSource(self.sentences, corpus.cells(tag) if tag in corpus.tags else None)
        if blueprint.grammar:
            self.source = GrammarSource(self.sentences, blueprint.grammar)
        # The run-up to whatever is asked: the longest sentence, which is surely over, said again and again.
        trained = [self.sentences[row] for row in np.flatnonzero(~self.dataset.held_out)]
        self.run_up = (max(trained, key=len) * self.recipe.run_up)[-self.recipe.run_up :]
        self.codebook = Guesses(words)
        self.routes = [Route(name="next-word", source=SO_FAR, target=NEXT)]

        names = (*words, *(f"#{unit + 1}" for unit in range(size)))
        self.input = Group("word and context", "input", 0, (("word", len(words)), ("context", size)), names)
        self.hidden = Group("hidden", "hidden", None, (("", size),))
        self.output = Group(NEXT, "output", 1, (("", len(words)),), tuple(words))
        self.hidden_layer = self.add_layer("input to hidden", self.input, self.hidden, len(words))
        self.output_layer = self.add_layer("hidden to next word", self.hidden, self.output)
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
    def next_word(self) -> NextWord:
        return cast(NextWord, self.main_task)

    def make_task(self, route: Route) -> NextWord:
        return next_word_task(self.split, self.spec.sentence, self.source)

    def space(self, column: str) -> Group:
        return self.hidden

    def colour(self, column: str) -> int:
        return int(column == NEXT)

    def word_units(self) -> dict[tuple[str, str], int]:
        return {("input", word): unit for word, unit in self.words.number.items()}

    def is_softmax(self, layer: Layer) -> bool:
        return layer == self.output_layer and self.method.is_end_to_end

    def word_vectors(self, column: str) -> Floats:
        """Return each word's mean hidden pattern over its uses. A word that no sentence has is heard by itself."""
        return self.mean_patterns("all", [self.uses.get(word) or [(*self.run_up, word)] for word in self.words.words])

    @property
    def uses(self) -> dict[str, list[Structure]]:
        """For each word of the sentences, commonest first: what had been heard at some of its uses in a stream."""

        def collect() -> dict[str, list[Structure]]:
            found = defaultdict(list)
            for before, sentence, _ in self.passages(self._drawn(self.dataset.filled[NEXT], _SENTENCES_HEARD)):
                for at, word in enumerate(sentence):
                    found[str(word)].append(before + sentence[: at + 1])
            return {word: found[word][:_USES_AVERAGED] for word in sorted(found, key=lambda word: -len(found[word]))}

        return self.cached("uses", collect)

    def mean_patterns(self, name: str, groups: list[list[Structure]]) -> Floats:
        """Average the hidden patterns that each group of word sequences leaves. `name` stands for the groups."""
        items = (self.hearing(heard) for group in groups for heard in group)
        program = self.cached(("uses", name), lambda: Program(self.constants, list(items)))
        patterns = program.evaluate(self.weights, self.hidden.size)
        ends = np.cumsum([len(group) for group in groups])
        return np.array([some.mean(axis=0) for some in np.split(patterns, ends[:-1])])

    def learns(self, stage: Stage) -> Mask:
        return self.dataset.filled[NEXT] & ~self.dataset.held_out

    def encoding(self, column: str, structure: Structure) -> Item:
        return self.hearing(self.run_up + structure, len(self.run_up))

    def hearing(self, heard: Structure, run_up: int = 0) -> Item:
        """The tape whose result is the hidden pattern after these words. The first few go unrecorded."""

        def record() -> Tape:
            tape = Tape()
            tape.result = self._listen(tape, len(heard), run_up)[-1]
            return tape

        return self.tape(("hearing", len(heard), run_up), record), self._slots(heard)

    def training_item(self, stage: Stage, row: int) -> Item | None:
        """Give the moment at which the row's last word is predicted, which stands for the others in the views."""
        if not self.learns(stage)[row]:
            return None
        words = self.sentences[row]
        if len(words) == 1:
            words += words  # All that a lone word can teach is what follows its end: here, the same sentence again.
        run_up = len(self.run_up)
        tape = self.tape(("last word", len(words)), lambda: self._record_last_word(run_up + len(words) - 1, run_up))
        return tape, self._slots(self.run_up + words)

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        return self.read_out(self.output_layer, self.codebook, representations)

    def predictions(self, starts: Sequence[Structure]) -> Floats:
        return self._chances(self.encode(SO_FAR, starts))

    def outputs(self, task: Task, rows: Ints) -> Iterator[Floats]:
        """Yield each sentence's predictions after each of its words, shaped (length, words)."""
        for first in range(0, len(rows), _SENTENCES_AT_ONCE):
            sentences = [self.sentences[row] for row in rows[first : first + _SENTENCES_AT_ONCE].tolist()]
            predicted: dict[Structure, Floats] = {}
            for length in set(map(len, sentences)):
                alike = tuple(dict.fromkeys(sentence for sentence in sentences if len(sentence) == length))
                program = self.cached(("throughout", alike), partial(self._hearing_throughout, alike))
                patterns = program.evaluate(self.weights, length * self.hidden.size).reshape(-1, self.hidden.size)
                predicted |= dict(zip(alike, self._chances(patterns).reshape(len(alike), length, -1), strict=True))
            yield from map(predicted.__getitem__, sentences)

    def passages(self, rows: Ints) -> Iterator[Passage]:
        return passages_of(self.sentences, rows.tolist(), self.recipe.run_up)

    def presented(self, stage: Stage) -> Ints:
        """Return the row of each sentence of the stream."""
        return self._drawn(self.dataset.corpus.matching(stage.only) & self.learns(stage), self.settings.stream)

    def training_items(self, stage: Stage) -> Iterable[Item]:
        record = self._record_through_time if self.method.is_end_to_end else self._record_along_stream
        rows = self.presented(stage)
        taught, weights = np.unique(rows), np.zeros(len(self.sentences))
        weights[taught] = error_weights(self.source.chances[taught], max(self.settings.stream, len(taught)))
        for (before, sentence, following), weight in zip(self.passages(rows), weights[rows].tolist(), strict=True):
            run_up = before if self.method.is_end_to_end else ()
            shape = len(run_up), len(sentence), weight
            yield self.tape(("learning", *shape), partial(record, *shape)), self._slots((*run_up, *sentence, following))

    def _drawn(self, rows: Mask, count: int) -> Ints:
        return draw_rows(np.flatnonzero(rows), self.source.chances[rows], max(count, int(rows.sum())))

    def _chances(self, patterns: Floats) -> Floats:
        """Read the outputs as probabilities. Logistic outputs needn't add up to 1, so they are scaled."""
        outputs = self.through([self.output_layer], patterns)
        return np.asarray(outputs / np.maximum(outputs.sum(axis=1, keepdims=True), 1e-30))

    def _hearing_throughout(self, sentences: Sequence[Structure]) -> Program:
        """Record, for sentences of one length, the tape whose result is every hidden pattern that they cause."""
        run_up, length = len(self.run_up), len(sentences[0])

        def record() -> Tape:
            tape = Tape()
            tape.result = tape.join(*self._listen(tape, run_up + length, run_up)[run_up:])
            return tape

        tape = self.tape(("throughout", length), record)
        return Program(self.constants, [(tape, self._slots(self.run_up + sentence)) for sentence in sentences])

    def _record_along_stream(self, _run_up: int, length: int, weight: float) -> Tape:
        """Record Elman's own training: the context is never reset, and the weights change after every word."""
        tape = Tape(self.layout.layers)
        hidden = tape.recall(self.hidden.size)
        for slot in range(length):
            hidden = tape.apply(self.hidden_layer, tape.join(tape.fetch(self._codes, slot), hidden))
            if slot == length - 1:
                tape.remember(hidden)
            self.learn_answer(tape, self.output_layer, hidden, self._codes, slot + 1, weight)
        tape.steps = length
        return tape

    def _record_through_time(self, run_up: int, length: int, weight: float) -> Tape:
        """Record the quick recipe: after a run-up, the errors of all of a sentence's words flow back together."""
        tape = Tape(self.layout.layers)
        for slot, hidden in enumerate(self._listen(tape, run_up + length, run_up)[run_up:], run_up + 1):
            chances = tape.apply(self.output_layer, hidden, softmax=True)
            tape.compare_cross_entropy(chances, tape.fetch(self._codes, slot), weight)
        tape.learn()
        tape.steps = length
        return tape

    def _record_last_word(self, length: int, run_up: int) -> Tape:
        tape = Tape(self.layout.layers)
        hidden = self._listen(tape, length, run_up)[-1]
        tape.record(Decoded(NEXT))
        self.learn_answer(tape, self.output_layer, hidden, self._codes, length)
        tape.steps = 1
        return tape

    def _listen(self, tape: Tape, length: int, run_up: int) -> list[Vector]:
        """Return the hidden pattern after each word."""
        hidden, patterns = tape.fetch(self._first_context), []
        for slot in range(length):
            if slot == run_up:
                tape.events.clear()  # The run-up only sets the context, so no view steps through it.
            if slot >= run_up:
                tape.record(self._cycle(slot - run_up))
            if not self.method.is_end_to_end:
                hidden = tape.detach(hidden)
            learns = self.method.is_end_to_end or slot == length - 1
            hidden = tape.apply(self.hidden_layer, tape.join(tape.fetch(self._codes, slot), hidden), learns=learns)
            patterns.append(hidden)
        return patterns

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
