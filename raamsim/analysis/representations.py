"""The representations of a corpus, as points to compare."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple
from zlib import crc32

import numpy as np
from pydantic import NonNegativeFloat

from raamsim.analysis.geometry import correlation, distances
from raamsim.data.trees import Structure, leaves
from raamsim.engine.layers import Floats, Ints
from raamsim.models.common.network import Network, Query
from raamsim.tasks.task import TranslateTask

Pairs = frozenset[tuple[int, int]]
_SKETCH_FEATURES = 256
_TAG_WEIGHT = 2


class Points(NamedTuple):
    """A point for each distinct structure. `partners` are the pairs that share a corpus row."""

    vectors: Floats  # (points, units)
    columns: list[str]
    rows: Ints  # (points,): the first corpus row that holds each
    partners: Pairs

    def __len__(self) -> int:
        return len(self.rows)


def comparable_columns(network: Network, column: str) -> list[str]:
    """Return the columns whose representations are as wide as this one's."""
    size = network.space(column).size
    return [other for other in network.encoded_columns if network.space(other).size == size]


def points(network: Network, columns: Sequence[str], rows: Ints) -> Points:
    """Return the points of some rows. The columns' representations must be equally wide."""

    def find_distinct() -> tuple[dict[str, Ints], Pairs]:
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

    firsts, partners = network.cached(("points", tuple(columns), rows.tobytes()), find_distinct)
    vectors = [network.representations(column, first_rows) for column, first_rows in firsts.items()]
    names = [column for column, first_rows in firsts.items() for _ in first_rows]
    return Points(np.vstack(vectors), names, np.concatenate(list(firsts.values())), partners)


def sketch_of(network: Network, items: Points) -> np.ndarray:
    """Place each point in a plane by its row's words and tags alone. Maps are turned to match this sketch."""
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


class Neighbour(NamedTuple):
    column: str
    row: int
    text: str
    distance: float
    correlation: float


def neighbours(
    network: Network, column: str, vector: Floats, count: int = 8, without: Query | None = None, most: int | None = None
) -> list[Neighbour]:
    """Return the items nearest to a vector, among the columns that share its hidden units."""
    columns = [other for other in network.encoded_columns if network.space(other) == network.space(column)]
    items = points(network, columns, network.split.sample(most))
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


def representation(network: Network, query: Query) -> Floats:
    """Return an input's representation, shaped (hidden units,)."""
    return np.asarray(network.encode(query.route.source, [query.structure])[0])


MOST_ROWS = 300  # Of each split.
_STRANGERS_CONSIDERED = 40


class Distances(NamedTuple):
    """Mean distances between two columns' representations. Partners share a row, and strangers share none."""

    partners: NonNegativeFloat
    strangers: NonNegativeFloat


def paired_columns(network: Network) -> list[tuple[str, str]]:
    """List the pairs of columns in which one is mapped to the other, and both have representations."""
    pairs: list[tuple[str, str]] = []
    for route in network.routes:
        pair = route.source, route.target
        if route.source != route.target and route.target in network.encoded_columns and pair[::-1] not in pairs:
            pairs.append(pair)
    return list(dict.fromkeys(pairs))


def are_pulled_together(network: Network) -> bool:
    """Say whether the recipe itself pulls partners' representations together, so that confluence is no discovery."""
    has_pull = not network.method.is_published and getattr(network.recipe, "confluence_weight", 0) > 0
    return has_pull and bool(confluent_columns(network))


def mean_distances(network: Network) -> Distances | None:
    """Measure the distances in a fixed sample of rows. Return None if there are no partners, or no strangers."""

    def measure() -> Distances | None:
        each = [_distances_between(network, *pair) for pair in paired_columns(network)]
        measured = [means for means in each if means]
        return Distances(*np.mean(measured, axis=0).round(5).tolist()) if measured else None

    return network.cached_for_weights("mean distances", measure)


def stranger_to(network: Network, column: str, partners: list[Structure]) -> int | None:
    """Return the row of a typical other item, which shares a middling number of words with the partners.

    The weights have no say in it, so it is not picked for looking different, and it stays put in training.
    """
    structures = network.dataset.structures[column]
    words = {word for partner in partners for word in leaves(partner)}
    rows = [row for row in network.split.sample(_STRANGERS_CONSIDERED).tolist() if structures[row]]
    rows = [row for row in rows if structures[row] not in partners]
    rows.sort(key=lambda row: len(words.intersection(leaves(structures[row]))))
    return rows[len(rows) // 2] if rows else None


def _distances_between(network: Network, one: str, other: str) -> Distances | None:
    rows = network.split.sample(MOST_ROWS)
    rows = rows[network.dataset.filled[one][rows] & network.dataset.filled[other][rows]]
    if not len(rows) or network.space(one).size != network.space(other).size:
        return None
    are_strangers = network.cached(("strangers", one, other), lambda: _strangers(network, one, other, rows))
    if not are_strangers.any():
        return None
    first, second = network.representations(one, rows), network.representations(other, rows)
    partners = np.linalg.norm(first - second, axis=1).mean()
    return Distances(float(partners), float(distances(first, second)[are_strangers].mean()))


def _strangers(network: Network, one: str, other: str, rows: Ints) -> np.ndarray:
    """Mark the pairs of rows that are strangers. An item may stand in several rows, and so have several partners."""
    firsts, seconds = network.dataset.structures[one], network.dataset.structures[other]
    numbers: dict[Structure, int] = {}
    left = np.array([numbers.setdefault(item, len(numbers)) for item in firsts])
    right = np.array([numbers.setdefault(item, len(numbers)) for item in seconds])
    return ~np.isin(left[rows, None] * len(numbers) + right[rows], left * len(numbers) + right)


def confluent_columns(network: Network) -> list[str]:
    """Return the columns that are mapped onto each other with nothing between encoder and decoder."""
    direct = [route for route in network.routes if isinstance(network.task(route), TranslateTask) and not route.via]
    ends = dict.fromkeys(column for route in direct for column in (route.source, route.target))
    columns = [column for column in ends if network.space(column) == network.space(direct[0].source)]
    return columns if set(columns) <= set(network.encoded_columns) else []
