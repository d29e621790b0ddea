"""The search for single units that code a feature. Arrays in, arrays out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.analysis.similarity import Array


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
    """`vectors` is (items, units). Both classes must have members."""
    order = np.argsort(vectors, axis=0)
    values = np.take_along_axis(vectors, order, axis=0)
    members = has_feature[order]
    below = members.cumsum(axis=0) / has_feature.sum() - (~members).cumsum(axis=0) / (~has_feature).sum()
    # No threshold can fall between equal values.
    gaps = np.where(values[1:] > values[:-1], np.abs(below[:-1]), 0)
    cut = gaps.argmax(axis=0)
    units = np.arange(vectors.shape[1])
    return UnitFit(0.5 + gaps[cut, units] / 2, (values[cut, units] + values[cut + 1, units]) / 2)
