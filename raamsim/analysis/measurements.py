"""Measurements that any kind of network may use."""

from typing import NamedTuple

from raamsim.analysis import features
from raamsim.analysis.answers import table_mark
from raamsim.analysis.scores import outcome
from raamsim.models.common.network import Network


class Miss(NamedTuple):
    """A row of Chrisman's Table I."""

    route: str
    input: str
    output: str
    mark: str
    right_answer: str


def wrong_outputs(network: Network) -> list[Miss]:
    """Each unseen item that is mapped wrongly."""
    misses = []
    for route in network.routes:
        if route.is_autoassociation:
            continue
        for row, output, is_right in zip(*outcome(network, route), strict=True):
            if not is_right and network.unseen(route)[row]:
                asked, wanted = network.dataset.text(route.source, row), network.dataset.text(route.target, row)
                shown = network.language(route.target).show(output)
                misses.append(Miss(route.name, asked, shown, table_mark(network, route, output), wanted))
    return misses


def best_unit(name: str, network: Network, items: features.Labelled, tag: str, value: str) -> dict[str, float]:
    """The share that the best single unit gets right, and the same with scrambled weights."""
    search = features.search(network, items, tag, value)
    if not search:
        return {}
    return {name: float(search.trained.accuracy.max()), f"{name}.scrambled": float(search.scrambled.accuracy.max())}
