"""Which hidden unit best codes a tag, beside the same search in a scrambled network."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.analysis.probes import UnitFit, fit_units
from raamsim.analysis.scores import SAMPLE, sample_rows
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats
from raamsim.models.common.network import Network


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
    has_feature: NDArray[np.bool_]  # (items,)
    trained: UnitFit
    scrambled: UnitFit


def scrambled(network: Network) -> Network:
    """Allen's control: the same weights, shuffled within each layer."""

    def shuffle() -> Network:
        random = np.random.default_rng(network.settings.seed)
        weights = network.weights.copy()
        for layer in network.layout.layers:
            matrix = weights.matrix(layer)
            weights.set_matrix(layer, random.permutation(matrix.ravel()).reshape(matrix.shape))
            weights.set_bias(layer, random.permutation(weights.bias(layer)))
        return network.with_weights(weights)

    return network.cached_for_weights("scrambled", shuffle)


def labelled_items(network: Network, column: str) -> Labelled:
    """A sample of a column's items, with the corpus's tags."""
    dataset = network.dataset
    rows = sample_rows(network, SAMPLE)
    rows = rows[dataset.filled[column][rows]]
    structures = [dataset.structures[column][row] for row in rows]
    return Labelled(column, structures, {tag: values[rows] for tag, values in dataset.tags.items()})


def search(network: Network, items: Labelled, tag: str, value: str) -> FeatureSearch | None:
    """None if all the items, or none of them, have this value."""
    has_feature = items.tags[tag] == value
    if has_feature.all() or not has_feature.any():
        return None
    vectors = network.encode(items.column, items.structures)
    control = scrambled(network).encode(items.column, items.structures)
    return FeatureSearch(vectors, has_feature, fit_units(vectors, has_feature), fit_units(control, has_feature))
