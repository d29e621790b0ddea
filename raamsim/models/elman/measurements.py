"""What Elman measured: how well his network predicts, which words have similar patterns, and where a new word lands."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from raamsim.data.corpus import ItemSource
from raamsim.engine.layers import Floats
from raamsim.models.common.kind import Measurements
from raamsim.models.elman.network import Elman
from raamsim.tasks.next_word import WordClasses

MOST_WORDS = 40
LINKAGE = "ward"
_CONTROLLED = "words.beside_classmate", "words.first_split", "new_word.rank"


class WordPatterns(NamedTuple):
    """Some words, and their mean hidden patterns, shaped (words, hidden units)."""

    words: list[str]
    means: Floats

    def ranked(self, pattern: Floats) -> list[tuple[str, float]]:
        """Return each word with its distance from a pattern, the nearest first."""
        distances = np.linalg.norm(self.means - pattern, axis=1).tolist()
        return sorted(zip(self.words, distances, strict=True), key=lambda pair: pair[1])

    def nearest(self) -> dict[str, str]:
        """Return the nearest other word to each word."""
        apart = np.linalg.norm(self.means[:, None] - self.means, axis=2)
        np.fill_diagonal(apart, np.inf)
        return {word: self.words[at] for word, at in zip(self.words, apart.argmin(axis=1), strict=True)}


def commonest(network: Elman) -> list[str]:
    """List the words that the pictures have room for, in the vocabulary's order."""
    chosen = set(islice(network.uses, MOST_WORDS))
    return [word for word in network.words.words if word in chosen]


def word_patterns(network: Elman) -> WordPatterns:
    """Return the commonest words, each with its hidden pattern averaged over its uses."""

    def average() -> WordPatterns:
        words = commonest(network)
        return WordPatterns(words, network.mean_patterns("commonest", [network.uses[word] for word in words]))

    return network.cached_for_weights("word patterns", average)


def are_classmates(classes: WordClasses, word: str, other: str) -> bool:
    """Say whether two different words have a class in common."""
    return word != other and not set(classes.get(word, ())).isdisjoint(classes.get(other, ()))


def beside_classmate(patterns: WordPatterns, classes: WordClasses) -> dict[str, bool]:
    """Say, for each word that has a classmate, whether its nearest word is one."""
    return {
        word: are_classmates(classes, word, nearest)
        for word, nearest in patterns.nearest().items()
        if any(are_classmates(classes, word, other) for other in patterns.words)
    }


def new_word(network: Elman) -> str | None:
    """Return a spare word that no sentence uses, if there is one."""

    def find() -> str | None:
        used = {word for sentence in network.sentences for word in sentence}
        return next((word for word in network.spec.spare_words if word not in used), None)

    return network.cached("new word", find)


def stand_in_pattern(network: Elman, new: str, old: str) -> Floats:
    """Return the new word's mean pattern when it is put wherever the old word stood."""
    replaced = [tuple(new if word == old else word for word in heard) for heard in network.uses[old]]
    return np.asarray(network.mean_patterns(f"{new} {old}", [replaced])[0])


def measure(network: Elman, source: ItemSource) -> Measurements:
    """Measure the predictions and the words' patterns. The untrained network is the control for the patterns."""
    untrained = _measure_words(network.with_weights(network.first_weights()))
    controls = {f"{name}.untrained": untrained[name] for name in _CONTROLLED if name in untrained}
    # How near the guesses are to the truth, and how likely they find the words that came.
    task = network.next_word
    numbers = {
        "prediction.overlap": task.mean_overlap(network),
        "prediction.overlap_by_frequency": task.mean_overlap(task.by_frequency),
    }
    for split, chosen in (("train", ~task.unseen), ("test", task.unseen)):
        rows = np.flatnonzero(chosen & task.usable)
        if len(rows) and not task.has_verdicts:
            names = [f"probability.{split}{rival}" for rival in ("", ".by_frequency", ".by_bigrams")]
            numbers |= zip(names, task.mean_probabilities(network, rows), strict=True)
    return numbers | _measure_words(network) | controls


def _measure_words(network: Elman) -> Measurements:
    """Measure how well the words' patterns, and a new word's pattern, follow the grammar's classes."""
    numbers: Measurements = {}
    patterns, classes = word_patterns(network), network.next_word.word_classes
    if judged := beside_classmate(patterns, classes):
        numbers |= {"words.beside_classmate": sum(judged.values()), "words.with_classmate": len(judged)}
    broad, present = network.spec.broad_classes.values(), {name for names in classes.values() for name in names}
    if len(broad) == 2 and all(map(present.intersection, broad)) and len(patterns.words) > 1:
        numbers["words.first_split"] = _first_split(patterns, classes, set(next(iter(broad))))
    if new := new_word(network):
        # The new word takes the place of every word in turn. The first is the one that the view starts with.
        landed = {old: list(dict(patterns.ranked(stand_in_pattern(network, new, old)))) for old in patterns.words}
        numbers["new_word.rank"] = landed[patterns.words[0]].index(patterns.words[0]) + 1
        at_home = [near[0] == old or are_classmates(classes, old, near[0]) for old, near in landed.items()]
        if classes:
            numbers |= {"new_word.in_class": int(at_home[0]), "new_word.in_class_of_all": sum(at_home)}
    return numbers


def _first_split(patterns: WordPatterns, classes: WordClasses, broad_class: set[str]) -> int:
    """Count the words that the cluster tree's first split puts on the side of their broad class, such as nouns."""
    from scipy.cluster.hierarchy import linkage, to_tree  # Imported late, to keep the launch under one second.

    side = set(to_tree(linkage(patterns.means, LINKAGE)).left.pre_order())
    is_outside = [broad_class.isdisjoint(classes.get(word, ())) for word in patterns.words]
    agreeing = sum((at in side) == outside for at, outside in enumerate(is_outside))
    return max(agreeing, len(patterns.words) - agreeing)
