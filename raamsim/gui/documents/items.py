"""Finding the item that the window should point at."""

from contextlib import suppress

import numpy as np

from raamsim.errors import UserError
from raamsim.models.common.network import Network, Query
from raamsim.runs.edits import Deletions
from raamsim.runs.snapshot import Snapshot


def first_item(snapshot: Snapshot) -> Query:
    network, examples = snapshot.network, snapshot.scenario.examples
    if examples:
        with suppress(UserError):
            return network.query(examples[0])
    filled = network.dataset.filled
    route = next(route for route in network.routes if filled[route.source].any())
    return network.query_of(route, int(filled[route.source].argmax()))


def same_item(before: Network, item: Query, after: Network, deletions: Deletions) -> Query | None:
    """After an edit: the item that reads the same or, if that was changed, the one in its row."""
    route = item.route
    text = before.language(route.source).show(item.structure)
    if not deletions.occur_in([text]):
        with suppress(UserError):
            return after.query(text, route.name)
    rows = before.dataset.rows_of(route.source, item.structure)
    is_same_table = len(before.dataset) == len(after.dataset) and route in after.routes
    if rows and is_same_table and after.dataset.filled[route.source][rows[0]]:
        return after.query_of(route, rows[0])
    return None


def row_after(snapshot: Snapshot, column: str, row: int | None, by: int) -> int | None:
    """So many items further on in a column, going round at its end. From no row, the first."""
    rows: list[int] = np.flatnonzero(snapshot.network.dataset.filled[column]).tolist()
    if not rows:
        return None
    return rows[0 if row is None else (rows.index(row) + by) % len(rows)]


def trained_row(snapshot: Snapshot, start: int) -> int | None:
    """The first that the present stage learns from, starting at this row."""
    network, stage = snapshot.network, snapshot.stage
    rows = sorted(network.training_rows(stage), key=lambda row: row < start)
    is_learned = network.learns(stage)
    return next((row for row in rows if is_learned[row]), None)
