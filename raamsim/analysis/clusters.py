"""A cluster tree, by average linkage unless another is named. Arrays in, arrays out."""

from typing import NamedTuple

from raamsim.analysis.similarity import Array


class Join(NamedTuple):
    """Two branches meet at `height`. Each is (its place among the leaves, its own height)."""

    height: float
    first: tuple[float, float]
    second: tuple[float, float]


def cluster_tree(vectors: Array, method: str = "average") -> tuple[list[int], list[Join]]:
    """For vectors shaped (items, units): the rows in the order of the leaves, and the joins from the lowest up."""
    from scipy.cluster.hierarchy import leaves_list, linkage  # Late: slow to import.

    if len(vectors) < 2:
        return list(range(len(vectors))), []
    merges = linkage(vectors, method)
    order = leaves_list(merges).tolist()
    branches = {leaf: (float(place), 0.0) for place, leaf in enumerate(order)}
    joins = []
    for first, second, height, _ in merges.tolist():
        join = Join(height, branches[int(first)], branches[int(second)])
        joins.append(join)
        branches[len(branches)] = (join.first[0] + join.second[0]) / 2, height
    return order, joins
