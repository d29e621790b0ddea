"""What the console understands: an input, "similar ...", or an analogy such as "a - b + c"."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from raamsim.analysis.answers import Answer, answer
from raamsim.analysis.representations import Neighbour, analogy, neighbours, representation
from raamsim.data.asking import Refusal, spoken_words
from raamsim.data.text import is_operator, loosely
from raamsim.errors import UserError
from raamsim.models.common.network import Network, Query

_SIGN = re.compile(r"\s([-−+])\s")
_MOST_CHARACTERS = 10_000


class Similar(NamedTuple):
    query: Query
    neighbours: list[Neighbour]

    @property
    def text(self) -> str:
        return "; ".join(neighbour.text for neighbour in self.neighbours)


class Analogy(NamedTuple):
    """`readings` holds what each decoder makes of the sum, the terms' own first. `asked` is the sum as it was read."""

    readings: dict[str, str]
    neighbours: list[Neighbour]
    asked: str

    @property
    def text(self) -> str:
        return next(iter(self.readings.values()))


Reply = Answer | Similar | Analogy


def reply(network: Network, text: str, route: str | None = None) -> Reply:
    request = understood(network, text, route)
    return answer(network, request) if isinstance(request, Query) else request


def understood(network: Network, text: str, route: str | None = None) -> Query | Similar | Analogy:
    """An input is left unanswered, so that many can be answered together.

    Text in the network's own words is an input, even if "similar", "+" or "-" is among them.
    """
    if len(text) > _MOST_CHARACTERS:
        raise UserError(f"That is too long: the limit is {_MOST_CHARACTERS:,} characters.")
    vocabularies = [network.language(column).vocabulary for column in network.encoded_columns]
    first, _, rest = text.strip().partition(" ")
    if first.lower() == "similar" and rest and not any(vocabulary.knows(first) for vocabulary in vocabularies):
        (query,) = _queries(network, [rest], route, lambda terms: f"similar {terms[0]}")
        vector = representation(network, query)
        return Similar(query, neighbours(network, query.route.source, vector, count=5, without=query))
    terms, signs = _split_at_signs(text)
    words = input_words(network)
    if "+" in signs and (not any(map(is_operator, words)) or _is_sum_of_items(network, text, terms, route)):
        factors = [1] + [1 if sign == "+" else -1 for sign in signs]
        queries = _queries(network, terms, route, lambda terms: _joined(terms, signs))
        asked = _joined([written(network, query) for query in queries], signs)
        return _analogy(network, list(zip(factors, queries, strict=True)), asked)
    return network.query(text, route)


def input_words(network: Network) -> list[str]:
    """Return every word that a network can be asked with."""
    vocabularies = (network.language(column).vocabulary for column in network.encoded_columns)
    return list(dict.fromkeys(word for vocabulary in vocabularies for word in vocabulary.words))


def written(network: Network, query: Query) -> str:
    return network.language(query.route.source).show(query.structure)


def as_asked(network: Network, response: Reply | Query) -> str:
    """The request in the network's own words."""
    if isinstance(response, Analogy):
        return response.asked
    text = written(network, response if isinstance(response, Query) else response.query)
    return f"similar {text}" if isinstance(response, Similar) else text


def is_reworded(typed: str, asked: str) -> bool:
    """Whether they differ in more than capitals, accents and punctuation."""
    return spoken_words(loosely(typed)) != spoken_words(loosely(asked))


def _queries(network: Network, terms: list[str], route: str | None, join: Callable[[list[str]], str]) -> list[Query]:
    """Read the terms of a request. What a refusal offers is the whole request again, which `join` makes."""
    queries = []
    for at, term in enumerate(terms):
        try:
            queries.append(network.query(term, route))
        except Refusal as refusal:
            before, after = terms[:at], terms[at + 1 :]
            stand_ins = {word: join([*before, text, *after]) for word, text in refusal.stand_ins.items()}
            offer = refusal.offer and join([*before, refusal.offer, *after])
            raise Refusal(refusal.problem, offer, stand_ins) from None
    return queries


def _joined(terms: list[str], signs: list[str]) -> str:
    return terms[0] + "".join(f" {sign} {term}" for sign, term in zip(signs, terms[1:], strict=True))


def _split_at_signs(text: str) -> tuple[list[str], list[str]]:
    """The terms, and the signs between them. A sign inside brackets belongs to its term."""
    first, *rest = _SIGN.split(text)
    terms, signs = [first], []
    for sign, term in zip(rest[::2], rest[1::2], strict=True):
        last = terms[-1]
        if last.count("(") + last.count("[") > last.count(")") + last.count("]"):
            terms[-1] = f"{last} {sign} {term}"
        else:
            signs.append(sign)
            terms.append(term)
    return terms, signs


def _is_sum_of_items(network: Network, text: str, terms: list[str], route: str | None) -> bool:
    """Among formulas, an analogy is what can't be read as one formula, and whose terms are all in the corpus."""
    for candidate in [network.route(route)] if route else network.routes:
        with suppress(UserError):
            network.language(candidate.source).parse(text)
            return False
    try:
        queries = [network.query(term, route) for term in terms]
    except UserError:
        return False
    return all(network.dataset.rows_of(query.route.source, query.structure) for query in queries)


def _analogy(network: Network, terms: list[tuple[int, Query]], asked: str) -> Analogy:
    vector = analogy(network, terms)
    _, first_query = terms[0]
    column = first_query.route.source
    routes = [route for route in network.routes if route.source == column]
    readings = {}
    for route in sorted(routes, key=lambda route: not route.is_autoassociation):
        structure = network.decode(route, vector[None]).structures[0]
        readings[route.name] = network.language(route.target).show(structure)
    return Analogy(readings, neighbours(network, column, vector, count=3), asked)
