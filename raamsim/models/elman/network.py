"""Elman's network: a word and the context give the hidden pattern, which predicts the next word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from raamsim.data.corpus import Mask
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Tape, Vector
from raamsim.models.common.decoding import OneUnitEach
from raamsim.models.common.events import Blank, Copied, Cycle, Heard
from raamsim.models.common.groups import Group, Place, Wire
from raamsim.models.common.network import Blueprint
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.settings import Recipe, Settings, Stage, setting
from raamsim.models.common.specs import NextWordSpec
from raamsim.tasks.next_word import NEXT, SO_FAR, NextWordTask
from raamsim.tasks.task import Task

MOST_SENTENCES = 50_000


class ElmanSpec(NextWordSpec):
    """Elman's network. Each word of the sentences has an input unit and an output unit."""

    kind: Literal["elman"]


class ElmanSettings(Settings):
    stream: int = setting(
        10_000,
        "Sentences in the stream",
        (
            "This many sentences are joined into one stream, or all the data if that is more. "
            "An epoch is one pass over them."
        ),
        "elman",
        ge=10,
        le=MOST_SENTENCES,
    )


class ElmanRecipe(Recipe):
    run_up: int = setting(
        2,
        "Run-up",
        "Before whatever it is asked, the network hears this many words, which set its context. "
        "Under the quick recipe, so it does before each training sentence.",
        "elman",
        "first weights",
        ge=1,
        le=20,
    )


Chances = NDArray[np.float64]
_LEAST_WEIGHT = 2**-10


class Passage(NamedTuple):
    """One sentence of the stream, with the few words `before` it, and the word `following` it."""

    before: Structure
    sentence: Structure
    following: str


def draw_rows(rows: Ints, chances: Chances, count: int) -> Ints:
    """Shuffle about `count` of the rows. Each comes as often as its chance says, but at least once."""
    shares = chances.cumsum() / chances.sum() if chances.any() else np.zeros(len(rows))
    # Processors may differ in a chance's last digits. The offset keeps those from deciding an exact half.
    ends = np.floor(shares * count + 0.501)
    repeats = np.maximum(np.diff(ends, prepend=0), 1).astype(np.int64)
    return np.random.default_rng(0).permutation(np.repeat(rows, repeats))


def error_weights(chances: Chances, count: int) -> Chances:
    """Say how much each row's error counts. One that is too rare to come even once, but does, counts for less."""
    expected = chances / chances.sum() * count if chances.any() else np.ones(len(chances))
    # Rows of one weight share their tapes, so a weight keeps only its first three binary digits.
    fraction, power = np.frexp(np.clip(expected, _LEAST_WEIGHT, 1))
    return np.asarray(np.ldexp(np.floor(fraction * 8 + 0.501) / 8, power))


def passages_of(sentences: Sequence[Structure], rows: list[int], run_up: int) -> Iterator[Passage]:
    """Yield a passage for each of these rows. The stream's end joins its start."""
    before = tuple(word for row in rows[-run_up:] for word in sentences[row])[-run_up:]
    for row, next_row in zip(rows, [*rows[1:], rows[0]], strict=True):
        yield Passage(before, sentences[row], str(sentences[next_row][0]))
        before = (before + sentences[row])[-run_up:]


FIRST_CONTEXT = 0.5
RUN_UP = "earlier words"
_SENTENCES_HEARD, _USES_AVERAGED = 3_000, 60
_SENTENCES_AT_ONCE = 250


class Guesses(OneUnitEach):
    def is_weak(self, patterns: Floats) -> NDArray[np.bool_]:
        """Never: where several words may follow, none of them should be fully on."""
        return np.zeros(patterns.shape[:-1], bool)


class Elman(OneWordNetwork):
    """Learns from every word of a stream, in which each sentence comes as often as the task says that it should."""

    spec: ElmanSpec
    settings: ElmanSettings
    recipe: ElmanRecipe

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.sentences = self.dataset.structures[self.spec.sentence]
        words, size = self.words.words, self.hidden.size
        # The run-up to whatever is asked: the longest sentence, which is surely over, said again and again.
        trained = [self.sentences[row] for row in np.flatnonzero(~self.dataset.held_out)]
        self.run_up = (max(trained, key=len) * self.recipe.run_up)[-self.recipe.run_up :]
        self.codebook = Guesses(words)

        names = (*words, *(f"#{unit + 1}" for unit in range(size)))
        self.input = Group("word and context", "input", 0, (("word", len(words)), ("context", size)), names)
        self.hidden_layer = self.add_layer("input to hidden", self.input, self.hidden, len(words))
        self.add_read_out("hidden to next word", label=NEXT, centred=True)
        self.wires = [Wire(self.hidden, self.input, destination_part=1)]
        self._first_context = self.constants.add(np.full(size, FIRST_CONTEXT))
        self.weights = self.first_weights()

    @property
    def next_word(self) -> NextWordTask:
        """Its only task."""
        return cast(NextWordTask, self.main_task)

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

    def slots(self, structure: Structure) -> list[int]:
        """Return the numbers of the run-up's words, and then of the input's."""
        return self._numbers(self.run_up + structure)

    def listen(self, tape: Tape, length: int, is_training: bool) -> Vector:
        tape.steps = 1
        return self._hear(tape, length, len(self.run_up))[-1]

    def hearing(self, heard: Structure) -> Item:
        """Return the tape whose result is the hidden pattern after just these words, with no run-up."""

        def record() -> Tape:
            tape = Tape()
            tape.result = self._hear(tape, len(heard), run_up=0)[-1]
            return tape

        return self.cached(("hearing", len(heard)), record), self._numbers(heard)

    def training_item(self, stage: Stage, row: int) -> Item:
        """Return the moment at which the row's last word is predicted, which stands for the others in the views."""
        words = self.sentences[row]
        # All that a lone word can teach is what follows its end: here, the same sentence again.
        return self.item_for(words[:-1] or words, str(words[-1]))

    def outputs(self, task: Task, rows: Ints) -> Iterator[Floats]:
        """Yield each sentence's predictions after each of its words, shaped (length, words)."""
        for first in range(0, len(rows), _SENTENCES_AT_ONCE):
            sentences = [self.sentences[row] for row in rows[first : first + _SENTENCES_AT_ONCE].tolist()]
            predicted: dict[Structure, Floats] = {}
            for length in set(map(len, sentences)):
                alike = tuple(dict.fromkeys(sentence for sentence in sentences if len(sentence) == length))
                program = self.cached(("throughout", alike), partial(self._hearing_throughout, alike))
                patterns = program.evaluate(self.weights, length * self.hidden.size).reshape(-1, self.hidden.size)
                chances = self.decode(self.routes[0], patterns).chances()
                predicted |= dict(zip(alike, chances.reshape(len(alike), length, -1), strict=True))
            yield from map(predicted.__getitem__, sentences)

    def passages(self, rows: Ints) -> Iterator[Passage]:
        """Yield each sentence of a stream of these rows, with the words around it."""
        return passages_of(self.sentences, rows.tolist(), self.recipe.run_up)

    def presented(self, stage: Stage) -> Ints:
        """Return the row of each sentence of the stream."""
        return self._drawn(self.learns(stage), self.settings.stream)

    def training_items(self, stage: Stage, rows: Ints) -> Iterable[Item]:
        record = self._record_through_time if self.method.is_end_to_end else self._record_along_stream
        taught, weights = np.unique(rows), np.zeros(len(self.sentences))
        weights[taught] = error_weights(self.next_word.truth.chances[taught], max(self.settings.stream, len(taught)))
        for (before, sentence, following), weight in zip(self.passages(rows), weights[rows].tolist(), strict=True):
            run_up = before if self.method.is_end_to_end else ()
            shape = len(run_up), len(sentence), weight
            tape = self.cached(("learning", *shape), partial(record, *shape))
            yield tape, self._numbers((*run_up, *sentence, following))

    def _drawn(self, rows: Mask, count: int) -> Ints:
        return draw_rows(np.flatnonzero(rows), self.next_word.truth.chances[rows], max(count, int(rows.sum())))

    def _hearing_throughout(self, sentences: Sequence[Structure]) -> Program:
        """Record, for sentences of one length, the tape whose result is every hidden pattern that they cause."""

        def record() -> Tape:
            tape = Tape()
            tape.result = tape.join(*self._hear(tape, len(sentences[0]), len(self.run_up)))
            return tape

        tape = self.cached(("throughout", len(sentences[0])), record)
        return Program(self.constants, [(tape, self.slots(sentence)) for sentence in sentences])

    def _record_along_stream(self, _run_up: int, length: int, weight: float) -> Tape:
        """Record Elman's own training: the context is never reset, and the weights change after every word."""
        tape = Tape(self.layout.layers)
        hidden = tape.recall(self.hidden.size)
        for slot in range(length):
            hidden = tape.apply(self.hidden_layer, tape.join(tape.fetch(self.word_codes, slot), hidden))
            if slot == length - 1:
                tape.remember(hidden)
            self.compare_answer(tape, hidden, slot + 1, weight)
            tape.learn()
        tape.steps = length
        return tape

    def _record_through_time(self, run_up: int, length: int, weight: float) -> Tape:
        """Record the quick recipe: after a run-up, the errors of all of a sentence's words flow back together."""
        tape = Tape(self.layout.layers)
        for slot, hidden in enumerate(self._hear(tape, length, run_up), run_up + 1):
            self.compare_answer(tape, hidden, slot, weight)
        tape.learn()
        tape.steps = length
        return tape

    def _hear(self, tape: Tape, length: int, run_up: int) -> list[Vector]:
        """Record a run-up of some words and then `length` more. Return the hidden pattern after each of the latter."""
        hidden, patterns = tape.fetch(self._first_context), []
        for slot in range(run_up + length):
            if slot == run_up:
                tape.events.clear()  # The run-up only sets the context, so no view steps through it.
            if slot >= run_up:
                tape.record(self._cycle(slot - run_up))
            if not self.method.is_end_to_end:
                hidden = tape.detach(hidden)
            learns = self.method.is_end_to_end or slot == run_up + length - 1
            hidden = tape.apply(self.hidden_layer, tape.join(tape.fetch(self.word_codes, slot), hidden), learns=learns)
            patterns.append(hidden)
        return patterns[run_up:]

    def _cycle(self, number: int) -> Cycle:
        place = Place(self.input, 1)
        context = Copied(place, number - 1, (number - 1,)) if number else Blank(place, RUN_UP)
        return Cycle(SO_FAR, number, (number,), (Heard(Place(self.input), (number,)), context))

    def _numbers(self, words: Structure) -> list[int]:
        return [self.words.number[str(word)] for word in words]
