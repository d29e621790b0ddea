"""What the network has made of each word: its mean hidden pattern, and which others are near."""

from collections import defaultdict
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from raamsim.data.corpus import ItemSource
from raamsim.data.grammar.reading import read_rules
from raamsim.data.grammar.source import Grammar
from raamsim.engine.layers import Floats
from raamsim.models.elman.network import Elman

MOST_WORDS = 40
LINKAGE = "ward"
# For each word, its classes. "break" has two.
Classes = dict[str, list[str]]


class WordPatterns(NamedTuple):
    words: list[str]
    means: Floats  # (words, hidden units)

    def distances(self, pattern: Floats) -> Floats:
        return np.asarray(np.linalg.norm(self.means - pattern, axis=1))

    def nearest(self) -> dict[str, str]:
        """For each word, the nearest other."""
        apart = np.linalg.norm(self.means[:, None] - self.means, axis=2)
        np.fill_diagonal(apart, np.inf)
        return {word: self.words[at] for word, at in zip(self.words, apart.argmin(axis=1), strict=True)}


def classes_in(source: ItemSource) -> Classes:
    """A grammar's symbols that have a word for a whole alternative. Any other source has none."""
    return _classes(source.grammar) if isinstance(source, Grammar) else {}


@lru_cache(maxsize=8)
def _classes(grammar: str) -> Classes:
    classes = defaultdict(list)
    alternatives = read_rules(grammar, False).alternatives
    # In the order in which they are written, where like classes tend to stand together.
    for symbol in sorted(alternatives, key=lambda symbol: grammar.find(f"\n{symbol} ")):
        for alternative in alternatives[symbol]:
            match alternative.members:
                case (str(word),):
                    classes[word].append(symbol)
    return dict(classes)


def are_classmates(classes: Classes, word: str, other: str) -> bool:
    return word != other and not set(classes.get(word, ())).isdisjoint(classes.get(other, ()))


def beside_classmate(patterns: WordPatterns, classes: Classes) -> dict[str, bool]:
    """For each word that has a classmate, whether its nearest word is one."""
    return {
        word: are_classmates(classes, word, nearest)
        for word, nearest in patterns.nearest().items()
        if any(are_classmates(classes, word, other) for other in patterns.words)
    }


def commonest(network: Elman) -> list[str]:
    """List the words that the pictures have room for, in the vocabulary's order."""
    chosen = set(islice(network.uses, MOST_WORDS))
    return [word for word in network.words.words if word in chosen]


def word_patterns(network: Elman) -> WordPatterns:
    def average() -> WordPatterns:
        words = commonest(network)
        return WordPatterns(words, network.mean_patterns("commonest", [network.uses[word] for word in words]))

    return network.cached_for_weights("word patterns", average)


def new_word(network: Elman) -> str | None:
    """A spare word that no sentence has come to use."""

    def find() -> str | None:
        used = {word for sentence in network.sentences for word in sentence}
        return next((word for word in network.spec.spare_words if word not in used), None)

    return network.cached("new word", find)


def stand_in_pattern(network: Elman, new: str, old: str) -> Floats:
    """The new word's mean pattern, when it is put wherever the old one stood."""
    replaced = [tuple(new if word == old else word for word in heard) for heard in network.uses[old]]
    return np.asarray(network.mean_patterns(f"{new} {old}", [replaced])[0])
