"""Flat pictures of many dimensions. Arrays in, arrays out."""

from typing import NamedTuple

import numpy as np

from raamsim.analysis.similarity import Array

# A plane is followed by power iteration: so many rounds of so many products.
_ROUNDS, _PRODUCTS_PER_ROUND = 6, 4
# A little of the old axes is kept, so that they survive where the points have no spread.
_SHARE_KEPT = 0.01
_CUBE_TILT = 0.4


class Plane(NamedTuple):
    """`axes` is (units, 2). `share` is the part of the variance that the plane keeps."""

    centre: Array
    axes: Array
    share: float = 0.0

    def project(self, vectors: Array) -> Array:
        return (vectors - self.centre) @ self.axes


def principal_plane(vectors: Array, before: Plane | None = None) -> Plane:
    """The plane of the first two principal components of vectors shaped (items, units).

    Given the plane `before`, it is found from there, and turned to lie as that did: so a live
    map neither flips nor jumps when two components trade places.
    """
    centre = vectors.mean(axis=0)
    centred = (vectors - centre).astype(np.float64)
    if vectors.shape[1] == 1:
        return Plane(centre, np.array([[1.0, 0.0]]), 1.0)
    covariance = centred.T @ centred
    total = float(covariance.trace())
    if before is None:
        axes = np.linalg.eigh(covariance).eigenvectors[:, :-3:-1]  # The last two, largest first.
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])  # Each one's biggest part is positive.
    else:
        axes = before.axes
        for _ in range(_ROUNDS):
            for _ in range(_PRODUCTS_PER_ROUND):
                axes = covariance @ axes / (total or 1) + _SHARE_KEPT * axes
            axes = np.linalg.qr(axes).Q
        left, _, right = np.linalg.svd(axes.T @ before.axes)
        axes = axes @ left @ right
    return Plane(centre, axes, float((axes.T @ covariance @ axes).trace()) / (total or 1))


def unit_plane(size: int, across: int, up: int) -> Plane:
    """The plane of two units, out of `size`."""
    return Plane(np.zeros(size), np.eye(size)[:, [across, up]])


def cube_plane(turn: float) -> Plane:
    """Three units seen from a little above, turned by an angle in radians."""
    sine, cosine = np.sin(turn), np.cos(turn)
    axes = [[cosine, sine * np.sin(_CUBE_TILT)], [-sine, cosine * np.sin(_CUBE_TILT)], [0, np.cos(_CUBE_TILT)]]
    return Plane(np.full(3, 0.5), np.array(axes))
