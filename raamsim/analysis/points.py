"""The representations of a corpus, as points to compare."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple
from zlib import crc32

import numpy as np

from raamsim.data.trees import Structure, leaves
from raamsim.engine.layers import Floats, Ints
from raamsim.models.common.network import Network

_SKETCH_FEATURES = 256
_TAG_WEIGHT = 2


class Points(NamedTuple):
    """A point for each distinct structure. `partners` are the pairs that share a corpus row."""

    vectors: Floats  # (points, units)
    columns: list[str]
    rows: Ints  # (points,): the first corpus row that holds each
    partners: frozenset[tuple[int, int]]

    def __len__(self) -> int:
        return len(self.rows)


def comparable_columns(network: Network, column: str) -> list[str]:
    """The columns whose representations are as wide as this one's."""
    size = network.space(column).size
    return [other for other in network.encoded_columns if network.space(other).size == size]


def points(network: Network, columns: Sequence[str], rows: Ints) -> Points:
    """The columns must be represented on equally many units."""
    key = "points", tuple(columns), rows.tobytes()
    firsts, partners = network.cached(key, lambda: _distinct(network, columns, rows))
    vectors = [network.representations(column, first_rows) for column, first_rows in firsts.items()]
    names = [column for column, first_rows in firsts.items() for _ in first_rows]
    return Points(np.vstack(vectors), names, np.concatenate(list(firsts.values())), partners)


def sketch_of(network: Network, items: Points) -> np.ndarray:
    """A place for each point, shaped (points, 2), from its row's words and tags alone. Maps are turned to match it."""
    dataset = network.dataset
    counts = np.zeros((len(items), _SKETCH_FEATURES))
    for at, row in enumerate(items.rows.tolist()):
        features = [word for structures in dataset.structures.values() for word in leaves(structures[row])]
        features += [f"{tag}: {values[row]}" for tag, values in dataset.tags.items()] * _TAG_WEIGHT
        for feature in features:
            counts[at, crc32(feature.encode()) % _SKETCH_FEATURES] += 1
    components = np.linalg.svd(counts - counts.mean(axis=0), full_matrices=False).U[:, :2]
    sketch = np.zeros((len(items), 2))
    sketch[:, : components.shape[1]] = components * np.sqrt(len(items))
    # A component has no sign of its own. And until partners meet, the columns lie side by side.
    sketch *= np.where(np.linspace(1, 0, len(items)) ** 2 @ sketch < 0, -1, 1)
    sketch[:, 0] += np.array(items.columns) != items.columns[0]
    return sketch


def _distinct(
    network: Network, columns: Sequence[str], rows: Ints
) -> tuple[dict[str, Ints], frozenset[tuple[int, int]]]:
    numbers: dict[tuple[str, Structure], int] = {}
    firsts: dict[str, list[int]] = {column: [] for column in columns}
    in_row: dict[int, list[int]] = {}
    for column in columns:
        for row in rows[network.dataset.filled[column][rows]].tolist():
            key = column, network.dataset.structures[column][row]
            if key not in numbers:
                numbers[key] = len(numbers)
                firsts[column].append(row)
            in_row.setdefault(row, []).append(numbers[key])
    partners = frozenset(pair for together in in_row.values() for pair in permutations(together, 2))
    return {column: np.array(first_rows, np.int64) for column, first_rows in firsts.items()}, partners
