"""Scores: exact matches under free decoding, and confluence."""

from collections.abc import Iterable, Iterator
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from raamsim.analysis.geometry import nearest_other
from raamsim.analysis.representations import Points, confluent_columns, points, sample_rows
from raamsim.data.trees import leaves
from raamsim.engine.layers import Ints
from raamsim.models.common.network import Network
from raamsim.models.common.specs import Route
from raamsim.tasks.task import Outcome

_NAME = r"^(confluence|(train|test)\.(autoassociate|translate|answer)(\..+)?)$"
Count = Annotated[int, Field(ge=0, lt=2**62)]
Score = tuple[Count, Count]  # How many are right, and out of how many.
Scores = dict[Annotated[str, Field(pattern=_NAME)], Score]
# For each route's name, some rows and whether each is right.
Verdicts = dict[str, tuple[Ints, NDArray[np.bool_]]]
# While training, this many training rows and as many held-out ones stand for a larger corpus.
SAMPLE = 500
_ROWS_MEASURED = 20
_MOST_FOR_CONFLUENCE = 2_000


def work_per_row(network: Network) -> float:
    """Roughly how many multiplications it takes to score a row."""

    def estimate() -> float:
        rows = sample_rows(network, _ROWS_MEASURED).tolist()
        words = np.mean([len(leaves(items[row])) for items in network.dataset.structures.values() for row in rows])
        weights_a_route = network.layout.size / len(network.encoded_columns)
        return float(words * weights_a_route * len(network.routes))

    return network.cached("work per row", estimate)


def outcome(network: Network, route: Route, most: int | None = None) -> Outcome:
    """Mark a route on its usable rows, or on at most so many of each split."""
    rows = _usable_rows(network, route, most)
    key = "outcome", route.name, len(rows)
    return network.cached_for_weights(key, lambda: network.task(route).mark(network, rows))


def scores(network: Network, most: int | None = None) -> Scores:
    """Each kind's sum and each route's own score, in training and held out."""
    key = "scores", len(sample_rows(network, most))
    return dict(network.cached_for_weights(key, lambda: _scores(network, most)))


def baseline(network: Network, most: int | None = None) -> Scores:
    """Return what each task's baseline would score, such as always giving the commonest training answer."""
    return dict(network.cached(("baseline", most), lambda: _tally(network, baseline_verdicts(network, most))))


def verdicts(network: Network, most: int | None = None) -> Verdicts:
    outcomes = {route.name: outcome(network, route, most) for route in network.routes}
    return {name: (marked.rows, marked.right) for name, marked in outcomes.items()}


def baseline_verdicts(network: Network, most: int | None = None) -> Verdicts:
    judged = {}
    for route in network.routes:
        task, rows = network.task(route), _usable_rows(network, route, most)
        if len(rows) and task.baseline:
            judged[route.name] = rows, task.mark(task.baseline, rows).right
    return judged


def _usable_rows(network: Network, route: Route, most: int | None) -> Ints:
    rows = sample_rows(network, most)
    return rows[network.usable(route)[rows]]


def contributions(network: Network, judged: Verdicts) -> Iterator[tuple[str, Route, Ints, NDArray[np.bool_]]]:
    """A score's name, a route that counts towards it, the rows that count, and whether each is right."""
    for split in ("train", "test"):
        for route_name, (rows, is_right) in judged.items():
            if not len(rows):
                continue
            route = network.route(route_name)
            in_split = network.unseen(route)[rows] == (split == "test")
            if in_split.any():
                kind = f"{split}.{network.task(route).score_name}"
                for name in (kind, f"{kind}.{route_name}"):
                    yield name, route, rows[in_split], is_right[in_split]


def _tally(network: Network, judged: Verdicts) -> Scores:
    tally: Scores = {}
    for name, _, _, right in contributions(network, judged):
        before = tally.get(name, (0, 0))
        tally[name] = before[0] + int(right.sum()), before[1] + len(right)
    return tally


def _scores(network: Network, most: int | None) -> Scores:
    tally = _tally(network, verdicts(network, most))
    columns = confluent_columns(network)
    if columns and most != 0:
        tally["confluence"] = confluence(points(network, columns, sample_rows(network, most)))
    return tally


def scores_by_tag(network: Network, tag: str, most: int | None = None) -> dict[str, Scores]:
    """The first route's scores for each value of a tag, such as each type of question."""
    route = network.routes[0]
    marked = outcome(network, route, most)
    rows, right = marked.rows, marked.right
    values = network.dataset.tags[tag][rows]
    unseen = network.unseen(route)[rows]
    by_value: dict[str, Scores] = {}
    for value in dict.fromkeys(values.tolist()):
        by_value[value] = {}
        for split, is_in_split in (("train", ~unseen), ("test", unseen)):
            chosen = (values == value) & is_in_split
            if chosen.any():
                by_value[value][split] = int(right[chosen].sum()), int(chosen.sum())
    return by_value


def confluence(items: Points) -> Score:
    """Count the items whose nearest other representation, of all, is that of a translation.

    Each item is compared with every other, so of a large corpus only a fixed sample is counted.
    """
    asked = np.sort(np.random.default_rng(0).permutation(len(items))[:_MOST_FOR_CONFLUENCE])
    nearest = nearest_other(items.vectors, asked).tolist()
    return len(items.partners.intersection(zip(asked.tolist(), nearest, strict=True))), len(asked)


def share(score: Score) -> float:
    return score[0] / score[1] if score[1] else 0.0


def describe(name: str, network: Network | None = None) -> str:
    """Put a score's name in plain words: those of the network's own task, if it is given."""
    if name == "confluence":
        return "Confluence"
    split, kind, *route = name.split(".", 2)
    verbs = {"autoassociate": "Reproduced", "translate": "Translated", "answer": "Answered"}
    if network:
        verbs |= {task.score_name: task.verb for task in map(network.task, network.routes)}
    subject = route[0] if route else verbs[kind]
    return f"{subject}, trained" if split == "train" else f"{subject}, unseen"


LENGTH, DEPTH = "length", "depth"
# By aspect (length, depth or a tag), then by the score's name, then by the aspect's value.
Breakdown = dict[str, dict[str, dict[str, Score]]]


class _Grouping(NamedTuple):
    """An aspect's values in order, and the place among them of each row's own."""

    values: list[str]
    places: dict[str, Ints]  # For each column that is an input.


def breakdown(network: Network, most: int | None = None) -> Breakdown:
    """Under each aspect, a score's parts add up to the whole that `scores` gives."""
    return network.cached_for_weights(("breakdown", most), lambda: _break_down(network, verdicts(network, most)))


def breakdown_baseline(network: Network, most: int | None = None) -> Breakdown:
    """Break down the baselines' scores in the same way."""
    return network.cached(("breakdown", most), lambda: _break_down(network, baseline_verdicts(network, most)))


def aspects(network: Network) -> list[str]:
    return [LENGTH, DEPTH, *tag_aspects(network)]


def tag_aspects(network: Network) -> dict[str, str]:
    """Each tag by its name as an aspect. One that is itself called "length" becomes "length (tag)"."""
    tags = network.dataset.corpus.tags
    by_aspect: dict[str, str] = {}
    for tag in tags:
        aspect = tag
        while aspect in (LENGTH, DEPTH) or (aspect != tag and aspect in tags):
            aspect += " (tag)"
        by_aspect[aspect] = tag
    return by_aspect


def aspect_values(network: Network, aspect: str) -> list[str]:
    return _groupings(network)[aspect].values


def in_order(values: Iterable[str]) -> list[str]:
    """Each once: numbers in rising order, and anything else in the order in which it first comes."""
    distinct = list(dict.fromkeys(values))
    if all(value.isdecimal() for value in distinct):
        distinct.sort(key=lambda digits: (len(digits), digits))
    return distinct


def _break_down(network: Network, judged: Verdicts) -> Breakdown:
    parts = list(contributions(network, judged))
    result: Breakdown = {}
    for aspect, (values, places) in _groupings(network).items():
        counts: dict[str, Ints] = {}
        for name, route, rows, is_right in parts:
            at = places[network.task(route).item_column][rows]
            both = np.array([np.bincount(at[is_right], minlength=len(values)), np.bincount(at, minlength=len(values))])
            counts[name] = counts[name] + both if name in counts else both
        result[aspect] = {
            name: {values[at]: (int(right[at]), int(total[at])) for at in np.flatnonzero(total).tolist()}
            for name, (right, total) in counts.items()
        }
    return result


def _groupings(network: Network) -> dict[str, _Grouping]:
    def group() -> dict[str, _Grouping]:
        dataset = network.dataset
        columns = [network.task(route).item_column for route in network.routes]
        inputs = {column: dataset.structures[column] for column in columns}
        groupings = {
            LENGTH: _grouping({column: [str(len(leaves(item))) for item in inputs[column]] for column in inputs}),
            DEPTH: _grouping({column: list(map(str, dataset.facts.depths(column))) for column in inputs}),
        }
        for aspect, tag in tag_aspects(network).items():
            groupings[aspect] = _grouping(dict.fromkeys(inputs, dataset.corpus.cells(tag)))
        return groupings

    return network.cached("groupings", group)


def _grouping(by_column: dict[str, list[str]]) -> _Grouping:
    values = in_order(value for cells in by_column.values() for value in cells)
    place = {value: at for at, value in enumerate(values)}
    places = {column: np.array([place[value] for value in cells], np.int64) for column, cells in by_column.items()}
    return _Grouping(values, places)
