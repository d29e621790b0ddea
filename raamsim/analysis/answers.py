"""One answer, set beside what the corpus holds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from raamsim.data.trees import Structure, leaves, map_words
from raamsim.models.decoding import Word
from raamsim.models.network import Network, Query
from raamsim.models.specs import Route

Status = Literal["trained on", "held out", "new"]


@dataclass(frozen=True)
class Answer:
    """`expected` lists the corpus's answers: none if the input is new."""

    query: Query
    structure: Structure
    text: str
    words: list[Word]
    ran_away: bool
    status: Status
    expected: list[str]

    @property
    def is_right(self) -> bool | None:
        return self.text in self.expected if self.expected else None


def answer(network: Network, query: Query) -> Answer:
    route, dataset = query.route, network.dataset
    decoding = network.follow(query)
    structure = decoding.structures[0]
    rows = [r for r in dataset.rows_of(route.source, query.structure) if network.usable(route)[r]]
    status: Status = "new" if not rows else "held out" if network.unseen(route)[rows[0]] else "trained on"
    text = network.language(route.target).show(structure)
    expected = list(dict.fromkeys(dataset.text(route.target, row) for row in rows))
    if route.is_autoassociation:
        expected = [network.language(route.source).show(query.structure)]
    return Answer(query, structure, text, decoding.words(), bool(decoding.ran_away[0]), status, expected)


def is_near_miss(network: Network, route: Route, row: int, output: Structure) -> bool:
    """One wrong word, or a wrong subject with a verb that agrees with it.

    The second is a sentence of the corpus whose tags differ in `subject` alone.
    """
    dataset = network.dataset
    wanted = dataset.structures[route.target][row]
    if output == wanted or network.kind(route) == "answer":
        return False
    is_same_shape = map_words(output, lambda _: "") == map_words(wanted, lambda _: "")
    if is_same_shape and sum(a != b for a, b in zip(leaves(output), leaves(wanted), strict=True)) == 1:
        return True
    others = [values for tag, values in dataset.tags.items() if tag != "subject"]
    return "subject" in dataset.tags and any(
        all(values[twin] == values[row] for values in others) for twin in dataset.rows_of(route.target, output)
    )


def table_mark(network: Network, route: Route, output: Structure) -> str:
    """Chrisman's marks for a wrong output: * if it is in the training set, + if in the rest."""
    rows = network.dataset.rows_of(route.target, output)
    if not rows or network.kind(route) == "answer":
        return ""
    return "+" if network.dataset.held_out[rows[0]] else "*"
