"""Arrays as the rows of a view's exported table."""

from collections.abc import Iterable

import numpy as np


def named_rows(names: Iterable[object], matrix: np.ndarray) -> list[list[object]]:
    """Each row of `matrix`, shaped (names, columns), led by its name."""
    return [[name, *values] for name, values in zip(names, matrix.tolist(), strict=True)]
