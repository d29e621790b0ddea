"""Reading a tag off representations: by a single unit, or by a trained classifier beside its controls."""

from __future__ import annotations

from collections import Counter
from statistics import fmean, stdev
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.analysis.geometry import Array
from raamsim.analysis.scores import SAMPLE
from raamsim.data.corpus import Corpus
from raamsim.data.text import excerpt, percent
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints
from raamsim.errors import UserError
from raamsim.models.common.network import Network

Doubles = NDArray[np.float64]

FOLDS = 5
_INNER_FOLDS = 3
# From so much that it gives the commonest label, down to the rounding error of a representation: an untrained
# network keeps early words only as very faint traces. A tie goes to the first.
_SHRINKAGES = 10.0 ** np.arange(3, -15, -1)
# A unit that varies less than this holds only rounding error, which must not be magnified.
_LEAST_SPREAD = 1e-6


def stratified_folds(labels: Ints, groups: Ints, count: int) -> Ints:
    """Return each item's fold. A group stays together, and each label is shared out as evenly as that allows."""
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
    """Return the share that is right in each fold, for a classifier that learned from the other folds."""
    shares = []
    for fold in np.unique(folds):
        known = folds != fold
        shrinkage = _best_shrinkage(vectors[known], labels[known], groups[known])
        guesses = _classify(vectors[known], labels[known], vectors[~known])[shrinkage]
        shares.append(float((guesses == labels[~known]).mean()))
    return shares


def _best_shrinkage(vectors: Doubles, labels: Ints, groups: Ints) -> int:
    """Return the best place in _SHRINKAGES. No fixed amount is fair to both trained and untrained networks."""
    folds = stratified_folds(labels, groups, _INNER_FOLDS)
    right = np.zeros(len(_SHRINKAGES))
    for fold in np.unique(folds):
        known = folds != fold
        right += (_classify(vectors[known], labels[known], vectors[~known]) == labels[~known]).sum(axis=1)
    return int(right.argmax())


def _classify(examples: Doubles, labels: Ints, asked: Doubles) -> Ints:
    """Label each asked vector by linear discriminant analysis. The result is shaped (shrinkages, asked).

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


# A smaller gain in the share right is not called one, however steady it is.
_LEAST_GAIN = 0.02
_NEARLY_PERFECT = 0.95


class UnitFit(NamedTuple):
    """For each unit, its best threshold and how well that alone tells the feature.

    `accuracy` is the mean of the two classes' shares right, so 0.5 is chance whatever their sizes.
    """

    accuracy: Array  # (units,)
    threshold: Array  # (units,)

    @property
    def best(self) -> int:
        return int(self.accuracy.argmax())


def fit_units(vectors: Array, has_feature: NDArray[np.bool_]) -> UnitFit:
    """Find each unit's best threshold. `vectors` is shaped (items, units), and both classes must have members."""
    order = np.argsort(vectors, axis=0)
    values = np.take_along_axis(vectors, order, axis=0)
    members = has_feature[order]
    below = members.cumsum(axis=0) / has_feature.sum() - (~members).cumsum(axis=0) / (~has_feature).sum()
    # No threshold can fall between equal values.
    gaps = np.where(values[1:] > values[:-1], np.abs(below[:-1]), 0)
    cut = gaps.argmax(axis=0)
    units = np.arange(vectors.shape[1])
    return UnitFit(0.5 + gaps[cut, units] / 2, (values[cut, units] + values[cut + 1, units]) / 2)


class Probe(NamedTuple):
    """A probe's results. `trained`, `untrained` and `baseline` have each fold's share; `left_out` has rare values."""

    tag: str
    column: str
    items: int
    values: list[str]
    left_out: list[str]
    trained: list[float]
    untrained: list[float]
    baseline: list[float]
    is_trained: bool

    @property
    def training_helped(self) -> bool:
        return _clearly_beats(self.trained, self.baseline) and _clearly_beats(self.trained, self.untrained)

    @property
    def headline(self) -> str:
        now, before, guess = (percent(fmean(shares)) for shares in (self.trained, self.untrained, self.baseline))
        tag = excerpt(self.tag)
        if not self.is_trained:
            return f"Before any training, a probe gets {tag} {now} right; guessing gets {guess}"
        if self.training_helped:
            return f"Training helped: a probe gets {tag} {now} right, and {before} untrained"
        if _clearly_beats(self.untrained, self.trained) and _clearly_beats(self.untrained, self.baseline):
            return f"Training made it harder: a probe gets {tag} {now} right, and {before} untrained"
        if not _clearly_beats(self.trained, self.baseline):
            return f"A probe gets {tag} {now} right: not clearly better than guessing, at {guess}"
        if fmean(self.untrained) >= _NEARLY_PERFECT:
            return f"A probe gets {tag} {now} right, but {before} in an untrained network too"
        return f"No clear gain from training: a probe gets {tag} {now} right, and {before} untrained"

    def as_dict(self) -> dict[str, Any]:
        """Return the results with each share as a mean. The folds' own shares are under `folds`."""
        folds = {"trained": self.trained, "untrained": self.untrained, "baseline": self.baseline}
        means = {name: fmean(shares) for name, shares in folds.items()}
        verdict = {"training_helped": self.training_helped, "headline": self.headline}
        return self._asdict() | means | {"folds": folds} | verdict


def probe(network: Network, tag: str, column: str | None = None) -> Probe:
    """Cross-validate a linear classifier of a tag, on a sample of a column's items. By default, the first input's."""
    dataset, column = network.dataset, column or network.routes[0].source
    if tag not in dataset.tags:
        raise UserError(f"There is no tag {excerpt(str(tag))}. The tags are: {', '.join(dataset.tags) or 'none'}.")
    if column not in network.encoded_columns:
        raise UserError(f"The columns that have representations are: {', '.join(network.encoded_columns)}.")
    rows = network.split.sample(SAMPLE)
    rows = rows[dataset.filled[column][rows] & (dataset.tags[tag][rows] != "")]
    cells, groups = dataset.tags[tag][rows], linked_groups(network, rows)
    examples = Counter(value for value, _ in set(zip(cells.tolist(), groups.tolist(), strict=True)))
    values = sorted(value for value, count in examples.items() if count >= FOLDS)
    if len(values) < 2:
        raise UserError(
            f"There are too few examples to probe {excerpt(tag)}. It needs two values with {FOLDS} different items "
            "each; items that share a sentence or a translation count as one. Add items, or choose another tag."
        )
    is_kept = np.isin(cells, values)
    rows, groups, labels = rows[is_kept], groups[is_kept], np.searchsorted(values, cells[is_kept])
    folds = stratified_folds(labels, groups, FOLDS)

    def shares_right(probed: Network) -> list[float]:
        return cross_validate(probed.representations(column, rows).astype(np.float64), labels, groups, folds)

    first = network.first_weights()
    untrained = network.cached(("untrained probe", tag, column), lambda: shares_right(network.with_weights(first)))
    is_trained = bool(network.learned_from)
    trained = untrained if np.array_equal(first.flat, network.weights.flat) else shares_right(network)
    baseline = []
    for fold in np.unique(folds):
        commonest = np.bincount(labels[folds != fold]).argmax()
        baseline.append(float((labels[folds == fold] == commonest).mean()))
    left_out = sorted(set(examples) - set(values))
    return Probe(tag, column, len(rows), values, left_out, list(trained), list(untrained), baseline, is_trained)


def linked_groups(network: Network, rows: Ints) -> Ints:
    """Return a number for each row. Rows that share a sentence or a tree, in any column, get the same one."""
    groups = np.arange(len(rows))
    first_place: dict[Structure, int] = {}
    for column, structures in network.dataset.structures.items():
        if column in network.spec.one_word_columns:
            continue
        for place, row in enumerate(rows.tolist()):
            other = first_place.setdefault(structures[row], place)
            if structures[row] and other != place:
                groups[groups == groups[place]] = groups[other]
    return groups


def _clearly_beats(one: list[float], other: list[float]) -> bool:
    """Say whether the gain is over two standard errors. These are widened, as the folds share training items."""
    gains = [first - second for first, second in zip(one, other, strict=True)]
    error: float = stdev(gains) * (1 / len(gains) + 1 / (len(gains) - 1)) ** 0.5
    return fmean(gains) > max(2 * error, _LEAST_GAIN)


class Labelled(NamedTuple):
    """Inputs of one column, with a value of each tag for each."""

    column: str
    structures: list[Structure]
    tags: dict[str, NDArray[np.str_]]

    def where(self, tag: str, values: list[str]) -> Labelled:
        chosen = np.isin(self.tags[tag], values)
        structures = [structure for structure, is_chosen in zip(self.structures, chosen, strict=True) if is_chosen]
        return Labelled(self.column, structures, {name: cells[chosen] for name, cells in self.tags.items()})


class FeatureSearch(NamedTuple):
    """How well each unit codes a feature, in a network and in its scrambled control."""

    vectors: Floats  # (items, units)
    trained: UnitFit
    scrambled: UnitFit


def scrambled(network: Network) -> Network:
    """Return a control to compare with: the same weights, shuffled within each layer."""

    def shuffle() -> Network:
        random = np.random.default_rng(network.settings.seed)
        weights = network.weights.copy()
        for layer in network.layout.layers:
            matrix = weights.matrix(layer)
            weights.set_matrix(layer, random.permutation(matrix.ravel()).reshape(matrix.shape))
            weights.set_bias(layer, random.permutation(weights.bias(layer)))
        return network.with_weights(weights)

    return network.cached_for_weights("scrambled", shuffle)


def labelled_phrases(network: Network, column: str, phrases: Corpus) -> Labelled:
    """Return a table of tagged phrases as inputs for one of a network's columns."""
    structures = [network.language(column).parse(text) for text in phrases.cells(phrases.columns[0])]
    return Labelled(column, structures, {tag: np.array(phrases.cells(tag)) for tag in phrases.tags})


def labelled_items(network: Network, column: str) -> Labelled:
    """Return a sample of a column's items, with the corpus's tags."""
    dataset = network.dataset
    rows = network.split.sample(SAMPLE)
    rows = rows[dataset.filled[column][rows]]
    structures = [dataset.structures[column][row] for row in rows]
    return Labelled(column, structures, {tag: values[rows] for tag, values in dataset.tags.items()})


def search(network: Network, items: Labelled, tag: str, value: str) -> FeatureSearch | None:
    """Measure how well each unit tells one value of a tag. Return None if all the items have it, or none."""
    has_feature = items.tags[tag] == value
    if has_feature.all() or not has_feature.any():
        return None
    vectors = network.encode(items.column, items.structures)
    control = scrambled(network).encode(items.column, items.structures)
    return FeatureSearch(vectors, fit_units(vectors, has_feature), fit_units(control, has_feature))


def best_unit(name: str, network: Network, items: Labelled, tag: str, value: str) -> dict[str, float]:
    """Return the share that the best single unit gets right, and the same with scrambled weights."""
    found = search(network, items, tag, value)
    if not found:
        return {}
    return {name: float(found.trained.accuracy.max()), f"{name}.scrambled": float(found.scrambled.accuracy.max())}
