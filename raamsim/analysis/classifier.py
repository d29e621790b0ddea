"""A linear classifier, and its cross-validation. Arrays in, arrays out."""

import numpy as np
from numpy.typing import NDArray

from raamsim.engine.layers import Ints

Doubles = NDArray[np.float64]

FOLDS = 5
_INNER_FOLDS = 3
# From so much that it gives the commonest label, down to the rounding error of a representation: an untrained
# network keeps early words only as very faint traces. A tie goes to the first.
_SHRINKAGES = 10.0 ** np.arange(3, -15, -1)
# A unit that varies less than this holds only rounding error, which must not be magnified.
_LEAST_SPREAD = 1e-6


def stratified_folds(labels: Ints, groups: Ints, count: int) -> Ints:
    """Each item's fold. A group stays together, and each label is shared out as evenly as that allows."""
    _, groups = np.unique(groups, return_inverse=True)
    holdings = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(holdings, (groups, labels), 1)
    order = np.random.default_rng(0).permutation(len(holdings))
    order = order[np.argsort(-holdings[order].sum(axis=1), kind="stable")]
    filled = np.zeros((count, holdings.shape[1]))
    fold_of = np.zeros(len(holdings), np.int64)
    for group in order:
        # The fold with the fewest of this group's labels, and of those the emptiest.
        fold_of[group] = np.lexsort((filled.sum(axis=1), filled @ holdings[group]))[0]
        filled[fold_of[group]] += holdings[group]
    return fold_of[groups]


def cross_validate(vectors: Doubles, labels: Ints, groups: Ints, folds: Ints) -> list[float]:
    """The share right in each fold, by a classifier that saw only the others. `vectors` is (items, units)."""
    shares = []
    for fold in np.unique(folds):
        known = folds != fold
        shrinkage = _best_shrinkage(vectors[known], labels[known], groups[known])
        guesses = _classify(vectors[known], labels[known], vectors[~known])[shrinkage]
        shares.append(float((guesses == labels[~known]).mean()))
    return shares


def commonest_guess(labels: Ints, folds: Ints) -> list[float]:
    """The share right in each fold, by always giving the commonest label of the others."""
    return [
        float((labels[folds == fold] == np.bincount(labels[folds != fold]).argmax()).mean())
        for fold in np.unique(folds)
    ]


def _best_shrinkage(vectors: Doubles, labels: Ints, groups: Ints) -> int:
    """Its place in _SHRINKAGES. No one amount would be fair to both a trained network and an untrained one."""
    folds = stratified_folds(labels, groups, _INNER_FOLDS)
    right = np.zeros(len(_SHRINKAGES))
    for fold in np.unique(folds):
        known = folds != fold
        right += (_classify(vectors[known], labels[known], vectors[~known]) == labels[~known]).sum(axis=1)
    return int(right.argmax())


def _classify(examples: Doubles, labels: Ints, asked: Doubles) -> Ints:
    """Linear discriminant analysis: a label for each asked vector, shaped (shrinkages, asked).

    The units are standardised, so that an untrained network isn't marked down for its small differences.
    """
    centre, spread = examples.mean(axis=0), np.maximum(examples.std(axis=0), _LEAST_SPREAD)
    examples, asked = (examples - centre) / spread, (asked - centre) / spread
    present, places, counts = np.unique(labels, return_inverse=True, return_counts=True)
    means = np.array([examples[labels == label].mean(axis=0) for label in present])
    within = examples - means[places]
    variances, axes = np.linalg.eigh(within.T @ within / len(examples))
    means, asked = means @ axes, asked @ axes
    guesses = []
    for shrinkage in _SHRINKAGES:
        weights = means / (np.maximum(variances, 0) + shrinkage)
        biases = np.log(counts) - (weights * means).sum(axis=1) / 2
        guesses.append(present[(asked @ weights.T + biases).argmax(axis=1)])
    return np.array(guesses)
