"""Retrieval and analogy, on representations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from raamsim.analysis.points import Points, comparable_columns, points
from raamsim.analysis.scores import sample_rows
from raamsim.analysis.similarity import correlation, distances
from raamsim.engine.layers import Floats
from raamsim.errors import UserError
from raamsim.models.common.network import Network, Query


class Neighbour(NamedTuple):
    column: str
    row: int
    text: str
    distance: float
    correlation: float


def neighbours(
    network: Network, column: str, vector: Floats, count: int = 8, without: Query | None = None, most: int | None = None
) -> list[Neighbour]:
    """The items nearest to a vector, among the columns that share its hidden units."""
    items = candidates(network, column, most)
    away = distances(vector[None], items.vectors)[0]
    nearest = []
    for at in np.argsort(away, kind="stable")[: count + 1].tolist():
        source, row = items.columns[at], int(items.rows[at])
        structure = network.dataset.structures[source][row]
        if without and source == without.route.source and structure == without.structure:
            continue
        text = network.dataset.text(source, row)
        nearest.append(Neighbour(source, row, text, float(away[at]), correlation(vector, items.vectors[at])))
    return nearest[:count]


def candidates(network: Network, column: str, most: int | None) -> Points:
    space = network.space(column)
    columns = [other for other in comparable_columns(network, column) if network.space(other) == space]
    return points(network, columns, sample_rows(network, most))


def representation(network: Network, query: Query) -> Floats:
    """Shaped (hidden units,)."""
    return np.asarray(network.encode(query.route.source, [query.structure])[0])


def analogy(network: Network, terms: Sequence[tuple[int, Query]]) -> Floats:
    """The signed sum of some representations, kept within what a unit can hold."""
    if len({network.space(query.route.source) for _, query in terms}) > 1:
        raise UserError("These lie on different hidden units, so they can't be added up.")
    total = np.sum([sign * representation(network, query) for sign, query in terms], axis=0)
    return np.asarray(np.clip(total, 0, 1), np.float32)
