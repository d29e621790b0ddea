"""Distances, correlations, projections and clusters of vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.interruption import interruptibly

Array = NDArray[np.floating]
_ROWS_AT_ONCE = 64  # So few that their products stay in the processor's cache.


def distances(first: Array, second: Array) -> Array:
    """Return the Euclidean distances between rows, shaped (len(first), len(second))."""
    # Centring keeps the squares small, and so keeps near neighbours apart in float32.
    centre = second.mean(axis=0)
    first, second = first - centre, second - centre
    squares: Array = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.sqrt(np.maximum(squares, 0))


def nearest_other(vectors: Array, asked: NDArray[np.int64] | None = None) -> NDArray[np.int64]:
    """Return, for each row or for those `asked` about, the number of the nearest row but itself."""
    asked = np.arange(len(vectors)) if asked is None else asked
    centred = vectors - vectors.mean(axis=0)
    half_squares = (centred**2).sum(axis=1) / 2
    nearest = np.empty(len(asked), np.int64)
    for start in interruptibly(range(0, len(asked), _ROWS_AT_ONCE)):
        rows = asked[start : start + _ROWS_AT_ONCE]
        # The row nearest to a is the b with the greatest a·b - b·b/2.
        closeness = centred[rows] @ centred.T - half_squares
        closeness[np.arange(len(rows)), rows] = -np.inf
        nearest[start : start + _ROWS_AT_ONCE] = closeness.argmax(axis=1)
    return nearest


def correlations(first: Array, second: Array) -> Array:
    """Return Pearson's r between rows, shaped (len(first), len(second)). A flat row gives 0."""
    return _unit_rows(first) @ _unit_rows(second).T


def correlation(first: Array, second: Array) -> float:
    return float(correlations(first[None], second[None])[0, 0])


def _unit_rows(rows: Array) -> Array:
    centred = rows - rows.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.asarray(centred / np.maximum(lengths, 1e-12))


_CUBE_TILT = 0.4


class Plane(NamedTuple):
    """A plane to project vectors onto. `axes` is shaped (units, 2)."""

    centre: Array
    axes: Array

    def project(self, vectors: Array) -> Array:
        return (vectors - self.centre) @ self.axes


def spread_plane(vectors: Array, sketch: Array) -> Plane:
    """Return a plane near that of the first two principal components, in which the items lie as in a sketch.

    `vectors` is (items, units) and `sketch` is (items, 2). The components themselves have no fixed sign, and trade
    places as training goes on. This is a step of power iteration toward them, from the directions that follow
    the sketch. It changes smoothly with the vectors, and depends on nothing that was drawn before.
    """
    centre = vectors.mean(axis=0)
    if vectors.shape[1] == 1:
        return Plane(centre, np.array([[1.0, 0.0]]))
    centred = (vectors - centre).astype(np.float64)
    following = centred.T @ sketch
    left, _, right = np.linalg.svd(centred.T @ (centred @ following), full_matrices=False)
    return Plane(centre, left @ right)  # The nearest axes that are at right angles.


def unit_plane(size: int, across: int, up: int) -> Plane:
    """Return the plane of two units, out of `size`."""
    return Plane(np.zeros(size), np.eye(size)[:, [across, up]])


def cube_plane(turn: float) -> Plane:
    """Return a view of three units, seen from a little above, turned by an angle in radians."""
    sine, cosine = np.sin(turn), np.cos(turn)
    axes = [[cosine, sine * np.sin(_CUBE_TILT)], [-sine, cosine * np.sin(_CUBE_TILT)], [0, np.cos(_CUBE_TILT)]]
    return Plane(np.full(3, 0.5), np.array(axes))


class Join(NamedTuple):
    """Two branches meet at `height`. Each is (its place among the leaves, its own height)."""

    height: float
    first: tuple[float, float]
    second: tuple[float, float]


def cluster_tree(vectors: Array, method: str = "average") -> tuple[list[int], list[Join]]:
    """Cluster the rows. Return their numbers in the order of the leaves, and the joins from the lowest up."""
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
