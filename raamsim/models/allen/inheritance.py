"""What a network makes of each fact of a taxonomy, whether it was told it or not."""

from typing import NamedTuple

import numpy as np

from raamsim.analysis.answers import status_of
from raamsim.data.trees import Structure
from raamsim.engine.layers import Ints
from raamsim.models.allen.network import Recurrent
from raamsim.models.allen.taxonomy import Statement, Taxonomy

TRUE, FALSE = "true", "false"


class Belief(NamedTuple):
    """`strength` is the activation of "true" for the fact. A rival, such as "robin has gills", is a false statement
    with the same subject and verb. An exception, such as "penguin has flight", is one that it should reject."""

    link: Statement
    is_told: bool
    strength: float
    is_accepted: bool
    rivals_accepted: list[str]
    is_exception: bool
    is_right: bool


class _Statements(NamedTuple):
    """The corpus rows to ask. For each link, its own place among them, and its rivals' places by their last word."""

    rows: Ints
    places: dict[Statement, tuple[int, dict[str, int]]]
    exceptions: set[Statement]


def beliefs(network: Recurrent, taxonomy: Taxonomy) -> list[Belief]:
    """No constant answer gets a fact right.

    A true fact needs its rivals rejected: all of them in a flat taxonomy, and else half, as several facts share them.
    An exception needs some true fact about the same thing accepted, if it has any.
    """
    is_flat = taxonomy.is_flat
    rows, places, exceptions = network.cached("links", lambda: _statements(network, taxonomy))
    outputs = network.through([network.answer_layer], network.representations(network.question, rows))
    true = network.output.unit_names.index(TRUE)
    strengths, accepted = outputs[:, true].tolist(), (network.codebook.nearest(outputs) == true).tolist()
    result = []
    for link, (place, rivals) in places.items():
        is_told = status_of(network, network.query_of(network.routes[0], rows[place])) == "trained on"
        rivals_accepted = [word for word, at in rivals.items() if accepted[at]]
        is_exception = link in exceptions
        if is_exception:
            features = [at for other, (at, _) in places.items() if other[:2] == link[:2] and other not in exceptions]
            is_right = not accepted[place] and (not features or any(accepted[at] for at in features))
        else:
            is_right = accepted[place] and len(rivals_accepted) <= (0 if is_flat else len(rivals) // 2)
        result.append(Belief(link, is_told, strengths[place], accepted[place], rivals_accepted, is_exception, is_right))
    return result


def _statements(network: Recurrent, taxonomy: Taxonomy) -> _Statements:
    things = taxonomy.things(network.settings)
    links = [link for thing in things for link in thing.statements()]
    exceptions = {link for thing in things for link in thing.statements() if thing.is_exception(link)}
    endings: dict[Structure, dict[str, int]] = {(link.subject, link.verb): {} for link in links}
    rows: list[int] = []
    for row, words in enumerate(network.dataset.structures[network.question]):
        if words[:2] in endings:
            endings[words[:2]][str(words[2])] = len(rows)
            rows.append(row)
    places, facts = {}, set(links)
    for link in links:
        alike = endings[link.subject, link.verb]
        rivals = {word: place for word, place in alike.items() if link._replace(complement=word) not in facts}
        places[link] = alike[link.complement], rivals
    return _Statements(np.array(rows), places, exceptions)
