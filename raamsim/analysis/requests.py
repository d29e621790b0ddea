"""What the console understands: an input, "similar ...", or an analogy such as "a - b + c"."""

from __future__ import annotations

import re
from typing import NamedTuple

from raamsim.analysis.answers import Answer, answer
from raamsim.analysis.retrieval import Neighbour, analogy, neighbours, representation
from raamsim.errors import UserError
from raamsim.models.network import Network, Query

_SIGN = re.compile(r"\s([-−+])\s")
_MOST_CHARACTERS = 10_000


class Similar(NamedTuple):
    query: Query
    neighbours: list[Neighbour]

    @property
    def text(self) -> str:
        return "; ".join(neighbour.text for neighbour in self.neighbours)


class Analogy(NamedTuple):
    """`readings` holds what each decoder makes of the sum, the terms' own first."""

    readings: dict[str, str]
    neighbours: list[Neighbour]

    @property
    def text(self) -> str:
        return next(iter(self.readings.values()))


def reply(network: Network, text: str, route: str | None = None) -> Answer | Similar | Analogy:
    """Where "similar", "+" or "-" is a word that the network knows, it is read as that word."""
    if len(text) > _MOST_CHARACTERS:
        raise UserError(f"That is too long: the limit is {_MOST_CHARACTERS:,} characters.")
    known = [network.language(column).vocabulary.number for column in network.encoded_columns]
    first, _, rest = text.strip().partition(" ")
    if first.lower() == "similar" and not any("similar" in words for words in known):
        query = network.query(rest, route)
        vector = representation(network, query)
        return Similar(query, neighbours(network, query.route.source, vector, 5, query))
    pieces = _SIGN.split(text)
    if "+" in pieces[1::2] and not any(sign in words for sign in pieces[1::2] for words in known):
        signs = [1, *(1 if sign == "+" else -1 for sign in pieces[1::2])]
        queries = [network.query(term, route) for term in pieces[::2]]
        return _analogy(network, list(zip(signs, queries, strict=True)))
    return answer(network, network.query(text, route))


def _analogy(network: Network, terms: list[tuple[int, Query]]) -> Analogy:
    vector, column = analogy(network, terms), terms[0][1].route.source
    routes = sorted((r for r in network.routes if r.source == column), key=lambda r: not r.is_autoassociation)
    readings = {
        route.name: network.language(route.target).show(network.decode(route, vector[None]).structures[0])
        for route in routes
    }
    return Analogy(readings, neighbours(network, column, vector, 3))
