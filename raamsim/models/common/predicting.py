"""The base class of networks that predict each next word, and the stream of sentences that they learn from."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from raamsim.data.corpus import Mask
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Tape, Vector
from raamsim.models.common.decoding import OneUnitEach, Pop
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Blueprint
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.settings import Settings, Stage, setting
from raamsim.models.common.specs import NextWordSpec
from raamsim.models.common.trace import Step
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import Task

MOST_SENTENCES = 50_000
_SENTENCES_AT_ONCE = 250
_LEAST_WEIGHT = 2**-10
Chances = NDArray[np.float64]


class StreamSettings(Settings):
    """The settings of every network that predicts the next word."""

    stream: int = setting(
        10_000,
        "Sentences in the stream",
        "This many sentences are joined into one stream, or all the data if that is more. "
        "An epoch is one pass over them.",
        "stream",
        ge=10,
        le=MOST_SENTENCES,
    )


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
    before = tuple(word for row in rows[-run_up:] for word in sentences[row])[-run_up:] if run_up else ()
    for row, next_row in zip(rows, [*rows[1:], rows[0]], strict=True):
        yield Passage(before, sentences[row], str(sentences[next_row][0]))
        before = (before + sentences[row])[-run_up:] if run_up else ()


class Guesses(OneUnitEach):
    def is_weak(self, patterns: Floats) -> NDArray[np.bool_]:
        """Never: where several words may follow, none of them should be fully on."""
        return np.zeros(patterns.shape[:-1], bool)


class PredictingNetwork(OneWordNetwork):
    """Learns from every word of a stream, in which each sentence comes as often as the task says that it should.

    A subclass adds its layers and its read-out, and writes `hear`.
    """

    spec: NextWordSpec
    settings: StreamSettings
    task_settings = StreamSettings
    # The words that it hears before whatever it is asked. With none, each sentence starts afresh.
    run_up: Structure = ()

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.sentences = self.dataset.structures[self.spec.sentence]
        self.codebook = Guesses(self.words.words)

    @abstractmethod
    def hear(self, tape: Tape, length: int, run_up: int) -> list[Vector]:
        """Record a run-up of some words and then `length` more. Return the hidden pattern after each of the latter."""

    @property
    def next_word(self) -> NextWordTask:
        """Its only task."""
        return cast(NextWordTask, self.main_task)

    def slots(self, structure: Structure) -> list[int]:
        """Return the numbers of the run-up's words, and then of the input's."""
        return self.numbers(self.run_up + structure)

    def listen(self, tape: Tape, length: int, is_training: bool) -> Vector:
        tape.steps = 1
        return self.hear(tape, length, len(self.run_up))[-1]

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
                chances = self.decode(self.routes[0], self.as_shown(patterns)).chances()
                predicted |= dict(zip(alike, chances.reshape(len(alike), length, -1), strict=True))
            yield from map(predicted.__getitem__, sentences)

    def passages(self, rows: Ints) -> Iterator[Passage]:
        """Yield each sentence of a stream of these rows, with the words around it."""
        return passages_of(self.sentences, rows.tolist(), len(self.run_up))

    def presented(self, stage: Stage) -> Ints:
        """Return the row of each sentence of the stream."""
        return self.drawn(self.learns(stage), self.settings.stream)

    def training_items(self, stage: Stage, rows: Ints) -> Iterable[Item]:
        taught, weights = np.unique(rows), np.zeros(len(self.sentences))
        weights[taught] = error_weights(self.next_word.sentence_chances[taught], max(self.settings.stream, len(taught)))
        for (before, sentence, following), weight in zip(self.passages(rows), weights[rows].tolist(), strict=True):
            run_up = before if self.method.is_end_to_end else ()
            shape = len(run_up), len(sentence), weight
            tape = self.cached(("learning", *shape), partial(self.record_sentence, *shape))
            yield tape, self.numbers((*run_up, *sentence, following))

    def drawn(self, rows: Mask, count: int) -> Ints:
        return draw_rows(np.flatnonzero(rows), self.next_word.sentence_chances[rows], max(count, int(rows.sum())))

    def _hearing_throughout(self, sentences: Sequence[Structure]) -> Program:
        """Record, for sentences of one length, the tape whose result is every hidden pattern that they cause."""
        length, run_up = len(sentences[0]), len(self.run_up)
        tape = self.forward_tape(("throughout", length), lambda tape: tape.join(*self.hear(tape, length, run_up)))
        return Program(self.constants, [(tape, self.slots(sentence)) for sentence in sentences])

    def record_sentence(self, run_up: int, length: int, weight: float) -> Tape:
        """Record the learning of a sentence: after a run-up, the errors of all its words flow back together."""
        tape = Tape(self.layout.layers)
        for slot, hidden in enumerate(self.hear(tape, length, run_up), run_up + 1):
            self.compare_answer(tape, hidden, slot, weight)
        tape.learn()
        tape.steps = length
        return tape

    def numbers(self, words: Structure) -> list[int]:
        return [self.words.number[str(word)] for word in words]


class PredictingNarrator(Narrator):
    """Shows the prediction after every word."""

    shows_guesses = True
    output_actor = "predictor"

    def explain_decoding(self, steps: list[Step], pops: list[Pop]) -> None:
        super().explain_decoding(steps, pops)
        steps[0].title = "Prediction"
        steps[0].detail += " Each output says how likely its word is to come next."

    def explain_learning(self, step: Step, events: list[object]) -> None:
        step.detail = "The target is the word that came next this time."
