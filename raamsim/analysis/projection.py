"""Flat pictures of many dimensions. Arrays in, arrays out."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from raamsim.analysis.similarity import Array

_ITERATIONS = 24


class Plane(NamedTuple):
    """`axes` is (units, 2). `share` is the part of the variance that the plane keeps."""

    centre: Array
    axes: Array
    share: float = 0.0

    def project(self, vectors: Array) -> Array:
        return (vectors - self.centre) @ self.axes


def principal_plane(vectors: Array, before: Plane | None = None) -> Plane:
    """The plane of the first two principal components.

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
        axes = np.linalg.eigh(covariance)[1][:, :-3:-1]
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    else:
        axes = before.axes
        for _ in range(_ITERATIONS // 4):
            for _ in range(4):
                axes = covariance @ axes / (total or 1) + 1e-2 * axes
            axes = np.linalg.qr(axes)[0]
        left, _, right = np.linalg.svd(axes.T @ before.axes)
        axes = axes @ left @ right
    return Plane(centre, axes, float((axes.T @ covariance @ axes).trace()) / (total or 1))


def unit_plane(size: int, across: int, up: int) -> Plane:
    return Plane(np.zeros(size), np.eye(size)[:, [across, up]])


def cube_plane(turn: float) -> Plane:
    """Three units seen from a little above, turned by an angle in radians."""
    tilt, sine, cosine = 0.4, np.sin(turn), np.cos(turn)
    axes = [[cosine, sine * np.sin(tilt)], [-sine, cosine * np.sin(tilt)], [0, np.cos(tilt)]]
    return Plane(np.full(3, 0.5), np.array(axes))
