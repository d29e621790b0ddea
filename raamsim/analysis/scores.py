"""A network's scores on its tasks, cached for its weights. `most` limits the rows of each side of the split."""

import numpy as np

from raamsim.analysis.geometry import nearest_other
from raamsim.analysis.representations import Points, confluent_columns, points
from raamsim.data.trees import leaves
from raamsim.models.common.network import Network
from raamsim.models.common.specs import Route
from raamsim.tasks.scores import Aspects, Breakdown, Outcomes, Score, Scores, tally
from raamsim.tasks.task import Outcome

# While training, this many training rows and as many held-out ones stand for a larger corpus.
SAMPLE = 500
_ROWS_MEASURED = 20
_MOST_FOR_CONFLUENCE = 2_000


def outcome(network: Network, route: Route, most: int | None = None) -> Outcome:
    """Mark a route on its usable rows."""
    task = network.task(route)
    rows = task.sample(most)
    return network.cached_for_weights(("outcome", route.name, len(rows)), lambda: task.mark(network, rows))


def scores(network: Network, most: int | None = None) -> Scores:
    """Return each route's own score and their sums, and also the confluence if the network can have any."""
    rows = network.split.sample(most)

    def add_up() -> Scores:
        total = tally(_outcomes(network, most))
        if len(rows) and (columns := confluent_columns(network)):
            total["confluence"] = confluence(points(network, columns, rows))
        return total

    return dict(network.cached_for_weights(("scores", len(rows)), add_up))


def baseline(network: Network, most: int | None = None) -> Scores:
    """Return what each task's baseline would score, such as always giving the commonest training answer."""
    return dict(network.cached(("baseline", most), lambda: tally(_baseline_outcomes(network, most))))


def aspects(network: Network) -> Aspects:
    """Return the ways in which a network's scores can be broken down."""
    return network.cached(Aspects, lambda: Aspects(network.tasks))


def breakdown(network: Network, most: int | None = None) -> Breakdown:
    """Break down the network's scores by length, by depth and by each tag."""
    break_down = aspects(network).break_down
    return network.cached_for_weights(("breakdown", most), lambda: break_down(_outcomes(network, most)))


def breakdown_baseline(network: Network, most: int | None = None) -> Breakdown:
    """Break down the baselines' scores in the same way."""
    return network.cached(("breakdown", most), lambda: aspects(network).break_down(_baseline_outcomes(network, most)))


def confluence(items: Points) -> Score:
    """Count the items whose nearest other representation, of all, is that of a translation.

    Each item is compared with every other, so of a large corpus only a fixed sample is counted.
    """
    asked = np.sort(np.random.default_rng(0).permutation(len(items))[:_MOST_FOR_CONFLUENCE])
    nearest = nearest_other(items.vectors, asked).tolist()
    return len(items.partners.intersection(zip(asked.tolist(), nearest, strict=True))), len(asked)


def work_per_row(network: Network) -> float:
    """Estimate how many multiplications it takes to score a row."""

    def estimate() -> float:
        rows = network.split.sample(_ROWS_MEASURED).tolist()
        words = np.mean([len(leaves(items[row])) for items in network.dataset.structures.values() for row in rows])
        weights_a_route = network.layout.size / len(network.encoded_columns)
        return float(words * weights_a_route * len(network.routes))

    return network.cached("work per row", estimate)


def _outcomes(network: Network, most: int | None) -> Outcomes:
    return {network.task(route): outcome(network, route, most) for route in network.routes}


def _baseline_outcomes(network: Network, most: int | None) -> Outcomes:
    return {task: task.mark(task.baseline, task.sample(most)) for task in network.tasks if task.baseline}
