"""The representations of a corpus, as points to compare."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints
from raamsim.models.common.network import Network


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
