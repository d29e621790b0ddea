"""Sentences run together with no mark between them, and what is likely to come next."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.data.corpus import Corpus
from raamsim.data.trees import Structure
from raamsim.engine.layers import Ints

Chances = NDArray[np.float64]


class Moment(NamedTuple):
    """One word of the stream. `heard` is the run-up and then its sentence, up to and with that word."""

    row: int
    heard: Structure
    following: str


def row_chances(corpus: Corpus, tag: str | None) -> Chances:
    """How likely each row is, against the others."""
    if tag is None or tag not in corpus.tags:
        return np.ones(len(corpus.rows))
    values = corpus.cells(tag)
    counts = Counter(values)
    return np.array([1 / counts[value] for value in values])


def draw_rows(chances: Chances, count: int) -> Ints:
    """Each row comes as often as its chance says, to the nearest whole number."""
    marks = (np.arange(count) + 0.5) / count * chances.sum()
    return np.random.default_rng(0).permutation(np.searchsorted(chances.cumsum(), marks))


def moments_of(sentences: Sequence[Structure], rows: list[int], run_up: int) -> Iterator[Moment]:
    """One for each word of these rows. The end joins the start."""
    before = tuple(word for row in rows[-run_up:] for word in sentences[row])[-run_up:]
    for row, next_row in zip(rows, [*rows[1:], rows[0]], strict=True):
        words = before + sentences[row] + sentences[next_row][:1]
        for end in range(len(before) + 1, len(words)):
            yield Moment(row, words[:end], str(words[end]))
        before = words[:-1][-run_up:]


class Continuations:
    """The true probabilities of the next word, after the first words of any sentence of the corpus."""

    def __init__(self, sentences: Sequence[Structure], chances: Chances) -> None:
        # None stands for the end of a sentence.
        self._after: dict[Structure, dict[str | None, float]] = defaultdict(lambda: defaultdict(float))
        for sentence, chance in zip(sentences, chances.tolist(), strict=True):
            for length, word in enumerate([*map(str, sentence), None] if sentence else []):
                self._after[sentence[:length]][word] += chance
        self._known: dict[Structure, dict[str, float]] = {}

    def after(self, words: Structure) -> dict[str, float]:
        """The likeliest first, and none if no sentence starts so. After a sentence's end, any other may start."""
        if words not in self._after:
            return {}
        if words not in self._known:
            total = sum(self._after[words].values())
            shares: dict[str, float] = defaultdict(float)
            for word, chance in self._after[words].items():
                for one, share in (self.after(()) if word is None else {word: 1.0}).items():
                    shares[one] += share * chance / total
            self._known[words] = dict(sorted(shares.items(), key=lambda pair: -round(pair[1], 9)))
        return self._known[words]

    def starts(self) -> dict[Structure, float]:
        """Each way in which a sentence may start, with its chance against the others."""
        return {words: sum(after.values()) for words, after in self._after.items() if words}
