"""What Allen read from the state-to-hidden weights. Each word has a state unit of its own."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from raamsim.analysis.geometry import Array, correlation, correlations
from raamsim.engine.layers import Ints
from raamsim.models.allen.network import Recurrent
from raamsim.models.allen.people import hear
from raamsim.models.allen.taxonomy import Taxonomy

LATCHING_WEIGHT = 2.5


class Latching(NamedTuple):
    """How many self-connections, and how many other weights, are above LATCHING_WEIGHT, each out of how many."""

    diagonal: Array
    selves: tuple[int, int]
    others: tuple[int, int]


class CategoryWeights(NamedTuple):
    """Table 1. `weights` has a row for each word, and a column for each of `units`.

    `groups` has the number of each word's category, and `likeness` its correlation with every category.
    """

    categories: list[str]
    words: list[str]
    units: list[int]
    weights: Array
    with_own_category: float
    with_other_categories: float
    groups: Ints
    likeness: Array


class Synonymy(NamedTuple):
    """Correlations for one pair of words."""

    weights: float
    hidden: float


def latching(network: Recurrent) -> Latching:
    matrix = network.weights.matrix(network.state_layer)
    diagonal, size = matrix.diagonal(), len(matrix)
    selves = int((diagonal > LATCHING_WEIGHT).sum())
    others = int((matrix > LATCHING_WEIGHT).sum()) - selves
    return Latching(diagonal, (selves, size), (others, size * (size - 1)))


def outgoing(network: Recurrent, words: list[str]) -> Array:
    """The weights from each word's state unit, shaped (words, hidden units)."""
    matrix = network.weights.matrix(network.state_layer)
    return matrix[:, [network.words.number[word] for word in words]].T


def category_weights(network: Recurrent, taxonomy: Taxonomy) -> CategoryWeights:
    """Each category that has objects, and then those, over the hidden units that no word drives."""
    known = network.words.number
    members: dict[str, list[str]] = {}
    for thing in taxonomy.things(network.settings):
        if thing.is_object:
            members.setdefault(thing.category, []).append(thing.name)
    groups = [[category, *objects] for category, objects in members.items()]
    words = [word for group in groups for word in group]
    # A correlation needs two units. With fewer free ones, all the units are used.
    first_free = len(known) if network.hidden.size - len(known) >= 2 else 0
    weights = outgoing(network, words)[:, first_free:]
    group_of = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    is_category = np.array([at == 0 for group in groups for at in range(len(group))])
    likeness = correlations(weights, weights[is_category])
    alike = likeness[~is_category]
    is_member = group_of[~is_category, None] == np.arange(len(groups))
    units = list(range(first_free, network.hidden.size))
    own = float(alike[is_member].mean())
    other = float(alike[~is_member].mean()) if len(groups) > 1 else 0.0
    return CategoryWeights(list(members), words, units, weights, own, other, group_of, likeness)


def synonymy(network: Recurrent, first: str, second: str) -> Synonymy:
    """By the words' outgoing weights, and by the hidden vector of each heard alone."""
    hidden = hear(network, [(first,), (second,)])
    return Synonymy(correlation(*outgoing(network, [first, second])), correlation(*hidden))


def control_synonymy(network: Recurrent) -> Synonymy:
    """The mean over the pairs of question words, which differ in meaning."""
    words = [word for word in ("whois", "kinrel", "agerel", "gender") if word in network.words.number]
    readings = [synonymy(network, first, second) for first, second in combinations(words, 2)]
    return Synonymy(*np.mean(readings, axis=0).tolist())
