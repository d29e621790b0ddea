"""Flat pictures of many dimensions. Arrays in, arrays out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.analysis.similarity import Array

_NEWTON_STEPS = 12
_RIDGE = 1e-3  # Keeps a cut's weights finite, where the two sides can be parted.
_LEAST_GAP = 0.1  # Even an untrained huddle of points can be parted by a hair.
_CUBE_TILT = 0.4


class Plane(NamedTuple):
    """`axes` is (units, 2)."""

    centre: Array
    axes: Array

    def project(self, vectors: Array) -> Array:
        return (vectors - self.centre) @ self.axes


class Cut(NamedTuple):
    """A flat boundary through `point`. `normal` has length 1."""

    point: Array
    normal: Array

    def heights(self, vectors: Array) -> Array:
        """How far each lies from the cut: positive on the normal's side."""
        return (vectors - self.point) @ self.normal


def spread_plane(vectors: Array, sketch: Array) -> Plane:
    """A plane near that of the first two principal components, in which the items lie as they do in a sketch.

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


def flat_cut(vectors: Array, members: NDArray[np.int64]) -> Cut | None:
    """A cut with these rows on the normal's side and all others well beyond it, if logistic regression finds one."""
    is_member = np.isin(np.arange(len(vectors)), members)
    centred = (vectors - vectors.mean(axis=0)).astype(np.float64)
    inputs = np.column_stack([centred / (centred.std() or 1), np.ones(len(vectors))])
    weights = np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = 0.5 + np.tanh(inputs @ weights / 2) / 2
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + _RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, inputs.T @ (chances - is_member) + _RIDGE * weights)
    normal = weights[:-1] / (np.linalg.norm(weights[:-1]) or 1)
    heights = vectors @ normal
    below, above = heights[~is_member].max(), heights[is_member].min()
    return Cut(normal * (below + above) / 2, normal) if above - below > _LEAST_GAP else None


def edge_on_plane(vectors: Array, cut: Cut, sketch: Array) -> Plane:
    """The plane in which the cut is the line x = 0, and the vectors are well spread along it."""
    flattened = vectors - np.outer(cut.heights(vectors), cut.normal)
    return Plane(cut.point, np.column_stack([cut.normal, spread_plane(flattened, sketch[:, 1:]).axes]))


def unit_plane(size: int, across: int, up: int) -> Plane:
    """The plane of two units, out of `size`."""
    return Plane(np.zeros(size), np.eye(size)[:, [across, up]])


def cube_plane(turn: float) -> Plane:
    """Three units seen from a little above, turned by an angle in radians."""
    sine, cosine = np.sin(turn), np.cos(turn)
    axes = [[cosine, sine * np.sin(_CUBE_TILT)], [-sine, cosine * np.sin(_CUBE_TILT)], [0, np.cos(_CUBE_TILT)]]
    return Plane(np.full(3, 0.5), np.array(axes))
