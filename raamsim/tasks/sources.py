"""The truth for the next word: the distribution of the source that the sentences come from."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from raamsim.data.grammar.generating import depth_chances
from raamsim.data.grammar.next_word import END, Parser, Prefix
from raamsim.data.grammar.source import NESTING, Grammar
from raamsim.data.trees import Structure
from raamsim.interruption import interruptibly

# The probability of each next word, and of END.
Following = dict[str, float]


class SentenceSource(ABC):
    """Where a corpus's `sentences` come from. Its rows may be empty."""

    def __init__(self, sentences: Sequence[Structure]) -> None:
        self.sentences = sentences

    @property
    @abstractmethod
    def chances(self) -> NDArray[np.float64]:
        """How often each row should come in training, against the others."""

    @abstractmethod
    def along(self, words: Structure) -> Iterator[Following]:
        """Yield what may follow no words, the first word, the first two, and so on. It is {} once nothing may."""

    def after(self, words: Structure) -> Following:
        """Return the next word's probabilities in a stream, the likeliest first."""
        *_, following = self.along(words)
        return dict(sorted(self.in_stream(following).items(), key=lambda pair: -round(pair[1], 9)))

    def in_stream(self, following: Following) -> Following:
        """Share out the chance of END among the first words, as no mark stands between sentences in a stream."""
        if END not in following:
            return following
        shares = defaultdict(float, following)
        ending = shares.pop(END)
        for word, chance in self.first_words.items():
            shares[word] += ending * chance
        return dict(shares)

    @cached_property
    def first_words(self) -> Following:
        first = {word: chance for word, chance in next(self.along(())).items() if word != END}
        return {word: chance / sum(first.values()) for word, chance in first.items()}


class ListSource(SentenceSource):
    """A list of sentences, whose truth is their frequencies, repeats included.

    With `groups`, a value for each row, every value is as likely as any other.
    """

    def __init__(self, sentences: Sequence[Structure], groups: Sequence[str] | None = None) -> None:
        super().__init__(sentences)
        self._groups = groups or [""] * len(sentences)

    @cached_property
    def chances(self) -> NDArray[np.float64]:
        sizes = Counter(self._groups)
        return np.array([bool(words) / sizes[group] for words, group in zip(self.sentences, self._groups, strict=True)])

    def along(self, words: Structure) -> Iterator[Following]:
        for length in range(len(words) + 1):
            counts = self._counts.get(words[:length], {})
            total = sum(counts.values())
            yield {word: count / total for word, count in counts.items()}

    @cached_property
    def _counts(self) -> dict[Structure, Following]:
        counts: dict[Structure, Following] = defaultdict(lambda: defaultdict(float))
        for words, chance in zip(self.sentences, self.chances.tolist(), strict=True):
            for length, word in enumerate([*map(str, words), END] if words else []):
                counts[words[:length]][word] += chance
        return counts


class GrammarSource(SentenceSource):
    """A grammar, whose truth is its rules under their weights, whichever sentences the corpus happens to hold."""

    def __init__(self, sentences: Sequence[Structure], grammar: Grammar) -> None:
        super().__init__(sentences)
        self._grammar = grammar

    @cached_property
    def chances(self) -> NDArray[np.float64]:
        """Each sentence's own probability. In a sample, each also stands for those of its depth that were left out."""
        chances = np.array([self._probability(words) for words in interruptibly(self.sentences)])
        grammar, product = self._grammar, self._grammar.product()
        if product.is_sample:
            depths = np.array(product.corpus.cells(NESTING), int) if product.is_recursive else np.ones(len(chances))
            for depth, whole in enumerate(depth_chances(grammar.rules(), int(depths.max()), grammar.has_old_depths), 1):
                rows = np.flatnonzero(depths == depth)
                chances[rows] += max(whole - chances[rows].sum(), 0) / max(len(rows), 1)
        return chances

    def along(self, words: Structure) -> Iterator[Following]:
        prefix: Prefix | None = self._parser.start
        yield self._parser.start.following
        for word in words:
            prefix = prefix and self._parser.after(prefix, str(word))
            yield prefix.following if prefix else {}

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self._grammar.rules())

    def _probability(self, words: Structure) -> float:
        steps = zip(self.along(words), [*map(str, words), END], strict=True)
        return math.prod(following.get(word, 0) for following, word in steps)
