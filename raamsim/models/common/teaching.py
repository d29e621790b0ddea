"""What a network's training data teaches it, and so which inputs can't count as unseen."""

from __future__ import annotations

from collections.abc import Container, Iterable
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from raamsim.data.training_data import TrainingData, TrainingRow
from raamsim.data.trees import Structure
from raamsim.engine.layers import Ints
from raamsim.models.common.specs import Route

if TYPE_CHECKING:
    from raamsim.models.common.network import Network, Query


def training_data_of(network: Network) -> TrainingData:
    dataset, takes_all = network.dataset, network.learns_held_out_items
    structures, are_mapped = dataset.structures, ~dataset.held_out

    def list_rows() -> Iterable[TrainingRow]:
        rows = zip(zip(*structures.values(), strict=True), are_mapped.tolist(), strict=True)
        return rows if takes_all else compress(rows, are_mapped.tolist())

    codes = {column: network.code_fingerprints(column) for column in structures}
    return TrainingData(codes, list_rows, [column for column in structures if not network.language(column).valence])


class Teaching(NamedTuple):
    """A network, and data that it is or was trained on."""

    network: Network
    data: TrainingData

    def among(self, route: Route, rows: Ints) -> Ints:
        """The rows to whose input the route is taught an answer."""
        structures = self.network.dataset.structures[route.source]
        inputs, is_taught = [structures[row] for row in rows.tolist()], np.zeros(len(rows), bool)
        for taught in self._items_and_parts(route):
            is_taught |= np.array([structure in taught for structure in inputs], bool)
        return rows[is_taught]

    def covers(self, query: Query) -> bool:
        """Whether the route is taught an answer to this input, as an item or as part of one."""
        return any(query.structure in inputs for inputs in self._items_and_parts(query.route))

    def has_item(self, query: Query) -> bool:
        return any(query.structure in inputs for inputs in self.network.trained_inputs(query.route, self.data))

    def has_part(self, query: Query) -> bool:
        return any(query.structure in parts for parts in self._parts(query.route.source))

    def _items_and_parts(self, route: Route) -> list[Container[Structure]]:
        parts = self._parts(route.source) if route.is_autoassociation else []
        return self.network.trained_inputs(route, self.data) + parts

    def _parts(self, column: str) -> list[Container[Structure]]:
        """A RAAM auto-associates every prefix of a sentence, and every subtree of a tree, on its way."""
        parts_of = self.data.subtrees if self.network.language(column).valence else self.data.prefixes
        return [parts_of(other) for other in self.network.reproduced_with(column)]
