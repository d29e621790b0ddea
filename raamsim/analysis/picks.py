"""Items worth asking: one that the network never saw, and one that it gets wrong."""

from collections.abc import Callable, Iterator

import numpy as np

from raamsim.analysis.answers import answer, status_of
from raamsim.analysis.scores import outcome
from raamsim.engine.layers import Ints
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Route


def next_unseen(network: Network, current: Query) -> Query | None:
    """Each call, from the last one's result, gives another until all have had their turn."""

    def held_out(route: Route) -> Ints:
        return np.flatnonzero(network.dataset.held_out & network.usable(route))

    return _next(network, current, held_out, lambda query: status_of(network, query) == "held out")


def next_wrong(network: Network, current: Query, most: int | None = None) -> Query | None:
    """As `next_unseen`. `most` limits the rows of each split that are tried."""

    def missed(route: Route) -> Ints:
        rows, _, right = outcome(network, route, most)
        return rows[~right]

    # An input with two answers in the corpus misses one of them, and is still right.
    return _next(network, current, missed, lambda query: answer(network, query).is_right is False)


def _next(
    network: Network, current: Query, rows_of: Callable[[Route], Ints], is_wanted: Callable[[Query], bool]
) -> Query | None:
    """By the current route if it has any, and else by the first that has."""
    for route in sorted(network.routes, key=lambda route: route != current.route):
        for query in _in_turn(network, route, rows_of(route), current):
            if is_wanted(query):
                return query
    return None


def _in_turn(network: Network, route: Route, rows: Ints, current: Query) -> Iterator[Query]:
    """In a fixed shuffled order, as neighbouring rows are alike. It starts after the current item, and ends with it."""
    count = len(network.dataset)
    turns = np.random.default_rng(0).permutation(count)
    structures = network.dataset.structures[route.source]

    def turn(row: int) -> int:
        """Rows with the same input share a turn."""
        return int(turns[network.dataset.rows_of(route.source, structures[row])[0]])

    current_rows = network.dataset.rows_of(route.source, current.structure)
    now = turn(current_rows[0]) if current_rows else 0
    for row in sorted(rows.tolist(), key=lambda row: (turn(row) - now - 1) % count):
        yield network.query_of(route, row)
