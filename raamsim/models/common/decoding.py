"""What comes out of a network, and how sure it is of each word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.data.trees import Path, Structure
from raamsim.engine.layers import Floats, Ints, Layer

STOP = "■"
UNFINISHED = "…"
WEAK_BETWEEN = 0.2, 0.8
# In place of a word's number, where a part of the output is not a word.
NO_WORD = -1
_CANDIDATES = 5


class Word(NamedTuple):
    """A word that was read. `candidates` are the likeliest words, this one first.

    Each comes with its distance from the output or, for an answer, with its activation.
    """

    text: str
    weak: bool
    candidates: list[tuple[str, float]]


class Codebook:
    """Reads a pattern as the word whose code is nearest."""

    measure = "distance"

    def __init__(self, words: Sequence[str], codes: Floats) -> None:
        self.words = list(words)
        self.codes = codes  # (words, units)
        self._half_squares = (codes**2).sum(axis=1) / 2

    def nearest(self, patterns: Floats) -> Ints:
        """The number of the nearest word to each of some patterns, shaped (patterns, units)."""
        return np.asarray(self._fits(patterns).argmax(axis=1))

    def is_weak(self, patterns: Floats) -> NDArray[np.bool_]:
        """Chrisman's test, along the last axis: some unit is neither on nor off."""
        off, on = WEAK_BETWEEN
        return np.asarray(((patterns > off) & (patterns < on)).any(axis=-1))

    def read(self, patterns: Floats, numbers: Sequence[int]) -> list[Word]:
        """Return each pattern's word. `numbers` are what `nearest` gave, so that a tie is broken in one way only."""
        shortlists = np.argsort(-self._fits(patterns), axis=1)[:, :_CANDIDATES].tolist()
        words, weak = [], self.is_weak(patterns).tolist()
        for pattern, number, shortlist, is_weak in zip(patterns, numbers, shortlists, weak, strict=True):
            ranked = [number, *(other for other in shortlist if other != number)][:_CANDIDATES]
            spellings, values = [self.words[at] for at in ranked], self._values(pattern, ranked).tolist()
            words.append(Word(self.words[number], is_weak, list(zip(spellings, values, strict=True))))
        return words

    def _fits(self, patterns: Floats) -> Floats:
        """Return how well each word fits each pattern, shaped (patterns, words). The highest is the nearest."""
        # The squared distance, multiplied out, less the term that is the same for every word.
        fits: Floats = patterns @ self.codes.T
        fits -= self._half_squares
        return fits

    def _values(self, pattern: Floats, numbers: list[int]) -> Floats:
        """The `measure` of each of these words."""
        return np.asarray(np.linalg.norm(self.codes[numbers] - pattern, axis=1))


class OneUnitEach(Codebook):
    """Reads a pattern as the word whose unit is most active."""

    measure = "activation"

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)

    def is_weak(self, patterns: Floats) -> NDArray[np.bool_]:
        """Say, for each pattern, whether the answer's own unit is not clearly on."""
        return np.asarray(patterns.max(axis=-1) < WEAK_BETWEEN[1])

    def _fits(self, patterns: Floats) -> Floats:
        return patterns

    def _values(self, pattern: Floats, numbers: list[int]) -> Floats:
        return pattern[numbers]


class Level(NamedTuple):
    """One cycle of a decoder over all unfinished items, a row for each pattern decoded.

    `words`, `deeper` and `tests` have a column for each part of the output: the number of the
    word read there (or NO_WORD), whether it is decoded further, and the value that decided that.
    """

    layer: Layer
    owners: Ints  # (patterns,): the item that each belongs to
    inputs: Floats  # (patterns, hidden units)
    outputs: Floats  # (patterns, output units)
    words: Ints
    deeper: NDArray[np.bool_]
    tests: Floats


class Pop(NamedTuple):
    """One cycle of decoding one item. `path` leads to the node that was decoded."""

    layer: Layer
    path: Path
    input: Floats
    output: Floats
    words: list[Word | None]
    deeper: list[bool]
    tests: list[float]


@dataclass
class Decoding:
    """The outputs for a batch of representations. One that ran away holds UNFINISHED."""

    structures: list[Structure]
    ran_away: NDArray[np.bool_]
    levels: list[Level]
    codebook: Codebook
    widths: Sequence[int]
    is_backward: bool = False  # A RAAM pops a sentence from its last word to its first.

    def pops(self, item: int = 0) -> list[Pop]:
        """The cycles of one item, level by level."""
        pops = []
        paths: list[Path] = [()]
        rows_by_level = [np.flatnonzero(level.owners == item) for level in self.levels]
        read = iter(self._read_words(rows_by_level))
        for level, rows in zip(self.levels, rows_by_level, strict=True):
            below = []
            for row, path in zip(rows, paths, strict=False):
                words = [None if number == NO_WORD else next(read) for number in level.words[row]]
                deeper, tests = level.deeper[row].tolist(), level.tests[row].tolist()
                pops.append(Pop(level.layer, path, level.inputs[row], level.outputs[row], words, deeper, tests))
                below += [(*path, child) for child, goes_on in enumerate(deeper) if goes_on]
            paths = below
        return pops

    def words(self, item: int = 0) -> list[Word]:
        """One item's words, in the order in which they are written."""
        placed = []
        for pop in self.pops(item):
            for child, word in enumerate(pop.words):
                if word and word.text != STOP:
                    placed.append(((*pop.path, child), word))
        placed.sort(key=lambda pair: pair[0], reverse=self.is_backward)
        return [word for _, word in placed]

    def chances(self) -> Floats:
        """Return the probability of each word as the first output, shaped (items, words). Each has its own unit."""
        outputs = self.levels[0].outputs[:, : self.widths[0]]
        # Logistic outputs needn't add up to 1.
        return np.asarray(outputs / np.maximum(outputs.sum(axis=1, keepdims=True), 1e-30))

    def weak_counts(self) -> Ints:
        """The number of weak words in each item."""
        counts = np.zeros(len(self.structures), np.int64)
        is_word = np.array([word != STOP for word in self.codebook.words] + [False])  # NO_WORD picks the last.
        for level in self.levels:
            parts = np.split(level.outputs, np.cumsum(self.widths)[:-1], axis=1)
            for child, part in enumerate(parts):
                np.add.at(counts, level.owners, self.codebook.is_weak(part) & is_word[level.words[:, child]])
        return counts

    def _read_words(self, rows_by_level: list[Ints]) -> list[Word]:
        """Return the words of some rows, in order. With a large vocabulary, reading them together is faster."""
        patterns, numbers = [], []
        ends = np.cumsum(self.widths).tolist()
        for level, rows in zip(self.levels, rows_by_level, strict=True):
            for row in rows:
                for width, end, number in zip(self.widths, ends, level.words[row].tolist(), strict=True):
                    if number != NO_WORD:
                        patterns.append(level.outputs[row, end - width : end])
                        numbers.append(number)
        return self.codebook.read(np.array(patterns), numbers) if numbers else []
