"""Elman's three claims, as named numbers."""

import numpy as np

from raamsim.data.corpus import ItemSource
from raamsim.models.common.kind import Measurements
from raamsim.models.elman import words
from raamsim.models.elman.network import Elman

_CONTROLLED = "words.beside_classmate", "words.first_split", "new_word.rank"


def measure(network: Elman, source: ItemSource) -> Measurements:
    """Measure the predictions and the words' patterns. The untrained network is the control for the patterns."""
    untrained = _of_words(network.with_weights(network.first_weights()), source)
    controls = {f"{name}.untrained": untrained[name] for name in _CONTROLLED if name in untrained}
    return _prediction(network) | _of_words(network, source) | controls


def _of_words(network: Elman, source: ItemSource) -> Measurements:
    numbers: Measurements = {}
    patterns, classes = words.word_patterns(network), words.classes_in(source)
    if judged := words.beside_classmate(patterns, classes):
        numbers |= {"words.beside_classmate": sum(judged.values()), "words.with_classmate": len(judged)}
    broad, present = network.spec.broad_classes.values(), {name for names in classes.values() for name in names}
    if len(broad) == 2 and all(map(present.intersection, broad)) and len(patterns.words) > 1:
        numbers["words.first_split"] = _first_split(network, patterns, classes)
    if new := words.new_word(network):
        # The first word is the one that the view starts with; then every word in turn.
        landed = [_landing(network, patterns, new, old) for old in patterns.words]
        numbers["new_word.rank"] = landed[0].index(patterns.words[0]) + 1
        pairs = list(zip(patterns.words, landed, strict=True))
        at_home = [near[0] == old or words.are_classmates(classes, old, near[0]) for old, near in pairs]
        if classes:
            numbers |= {"new_word.in_class": int(at_home[0]), "new_word.in_class_of_all": sum(at_home)}
    return numbers


def _prediction(network: Elman) -> Measurements:
    """Measure how near the guesses are to the truth, and how likely they find the words that came."""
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
    return numbers


def _first_split(network: Elman, patterns: words.WordPatterns, classes: words.Classes) -> int:
    """How many words the tree's first split puts on the side of their broad class."""
    from scipy.cluster.hierarchy import linkage, to_tree  # Late: slow to import.

    side = set(to_tree(linkage(patterns.means, words.LINKAGE)).left.pre_order())
    broad = set(next(iter(network.spec.broad_classes.values())))
    agreeing = sum((at in side) == broad.isdisjoint(classes.get(word, ())) for at, word in enumerate(patterns.words))
    return max(agreeing, len(patterns.words) - agreeing)


def _landing(network: Elman, patterns: words.WordPatterns, new: str, old: str) -> list[str]:
    distances = patterns.distances(words.stand_in_pattern(network, new, old))
    return [patterns.words[at] for at in distances.argsort()]
