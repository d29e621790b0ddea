"""What a user can ask: the words to ask with, and the requests for an answer, for similar items or for an analogy."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from raamsim.analysis.answers import Answer, answer
from raamsim.analysis.representations import Neighbour, neighbours, representation
from raamsim.data.asking import Refusal, spoken_words
from raamsim.data.corpus import ItemSource
from raamsim.data.text import is_operator, loosely
from raamsim.errors import UserError
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Lexicons

_OTHER = "other"
_FEW_GROUPS = 6  # Past this many groups, those of one word are put together.


class WordGroup(NamedTuple):
    title: str
    words: list[str]


def word_groups(network: Network, column: str, lexicons: Lexicons, source: ItemSource) -> list[WordGroup]:
    """Return a column's words by class. If they have no classes, return one group in alphabetical order."""
    vocabulary = network.language(column).vocabulary
    lexicon_name = network.spec.lexicon_names.get(column)
    of_source = {word: title for title, group in source.word_classes().items() for word in group}
    classes = lexicons[lexicon_name].classes if lexicon_name else of_source
    if not any(classes.values()):
        return [WordGroup("words", sorted(vocabulary.words, key=loosely))]
    members = defaultdict(list)
    for word in dict.fromkeys([*classes, *vocabulary.words]):
        if word in vocabulary.number:
            members[classes.get(word) or _OTHER].append(word)
    tiny = [title for title, group in members.items() if len(group) == 1 and title != _OTHER]
    if len(members) > _FEW_GROUPS and len(tiny) > 1:
        members[_OTHER] += [members.pop(title)[0] for title in tiny]
    return [WordGroup(title, group) for title, group in members.items()]


_SIGN = re.compile(r"\s([-−+])\s")
_MOST_CHARACTERS = 10_000


class Similar(NamedTuple):
    query: Query
    neighbours: list[Neighbour]

    @property
    def text(self) -> str:
        return "; ".join(neighbour.text for neighbour in self.neighbours)


class Analogy(NamedTuple):
    """A sum of inputs, written out in `asked`. `readings` holds what each decoder makes of it, the terms' own first."""

    readings: dict[str, str]
    neighbours: list[Neighbour]
    asked: str

    @property
    def text(self) -> str:
        return next(iter(self.readings.values()), "")


Reply = Answer | Similar | Analogy


def reply(network: Network, text: str, route: str | None = None) -> Reply:
    request = understood(network, text, route)
    return answer(network, request) if isinstance(request, Query) else request


def understood(network: Network, text: str, route: str | None = None) -> Query | Similar | Analogy:
    """Read a request. A plain input is returned unanswered, so that many can be answered together.

    Text in the network's own words is an input, even if "similar", "+" or "-" is among them.
    """
    if len(text) > _MOST_CHARACTERS:
        raise UserError(f"That is too long: the limit is {_MOST_CHARACTERS:,} characters.")
    vocabularies = [network.language(column).vocabulary for column in network.encoded_columns]
    first, _, rest = text.strip().partition(" ")
    if first.lower() == "similar" and rest and not any(vocabulary.knows(first) for vocabulary in vocabularies):
        query = _term(network, ["similar", rest], 1, route)
        vector = representation(network, query)
        return Similar(query, neighbours(network, query.route.source, vector, count=5, without=query))
    pieces = _split_at_signs(text)
    terms, signs = pieces[::2], pieces[1::2]
    words = input_words(network)
    if "+" in signs and (not any(map(is_operator, words)) or _is_sum_of_items(network, text, terms, route)):
        return _analogy(network, [_term(network, pieces, at, route) for at in range(0, len(pieces), 2)], signs)
    return network.query(text, route)


def input_words(network: Network) -> list[str]:
    """Return every word that a network can be asked with."""
    vocabularies = (network.language(column).vocabulary for column in network.encoded_columns)
    return list(dict.fromkeys(word for vocabulary in vocabularies for word in vocabulary.words))


def written(network: Network, query: Query) -> str:
    return network.language(query.route.source).show(query.structure)


def as_asked(network: Network, response: Reply | Query) -> str:
    """Return the request in the network's own words."""
    if isinstance(response, Analogy):
        return response.asked
    text = written(network, response if isinstance(response, Query) else response.query)
    return f"similar {text}" if isinstance(response, Similar) else text


def is_reworded(typed: str, asked: str) -> bool:
    """Say whether two texts differ in more than capitals, accents and punctuation."""
    return spoken_words(loosely(typed)) != spoken_words(loosely(asked))


def _term(network: Network, pieces: list[str], at: int, route: str | None) -> Query:
    """Read the piece of a request that is at this place. A refusal offers the whole request again."""

    def whole(term: str) -> str:
        return " ".join([*pieces[:at], term, *pieces[at + 1 :]])

    try:
        return network.query(pieces[at], route)
    except Refusal as refusal:
        stand_ins = {word: whole(text) for word, text in refusal.stand_ins.items()}
        raise Refusal(refusal.problem, refusal.offer and whole(refusal.offer), stand_ins) from None


def _split_at_signs(text: str) -> list[str]:
    """Return a term, a sign, a term, and so on. A sign inside brackets belongs to its term."""
    first, *rest = _SIGN.split(text)
    pieces = [first]
    for sign, term in zip(rest[::2], rest[1::2], strict=True):
        last = pieces[-1]
        if last.count("(") + last.count("[") > last.count(")") + last.count("]"):
            pieces[-1] = f"{last} {sign} {term}"
        else:
            pieces += [sign, term]
    return pieces


def _is_sum_of_items(network: Network, text: str, terms: list[str], route: str | None) -> bool:
    """Say whether a formula is meant as an analogy: it can't be read whole, and each term is in the data."""
    for candidate in [network.route(route)] if route else network.routes:
        with suppress(UserError):
            network.language(candidate.source).parse(text)
            return False
    try:
        queries = [network.query(term, route) for term in terms]
    except UserError:
        return False
    return all(network.dataset.rows_of(query.route.source, query.structure) for query in queries)


def _analogy(network: Network, terms: list[Query], signs: list[str]) -> Analogy:
    """Add and subtract the terms' representations, and decode the result. There is a sign between each two terms."""
    if len({network.space(term.route.source) for term in terms}) > 1:
        raise UserError("These patterns use different hidden units, so they cannot be added.")
    column, vector, asked = terms[0].route.source, representation(network, terms[0]), written(network, terms[0])
    for sign, term in zip(signs, terms[1:], strict=True):
        vector = vector + (1 if sign == "+" else -1) * representation(network, term)
        asked += f" {sign} {written(network, term)}"
    vector = vector.clip(0, 1)  # A unit can hold no more.
    routes = [route for route in network.routes if route.source == column and network.can_decode]
    readings = {}
    for route in sorted(routes, key=lambda route: not route.is_autoassociation):
        structure = network.decode(route, vector[None]).structures[0]
        readings[route.name] = network.language(route.target).show(structure)
    return Analogy(readings, neighbours(network, column, vector, count=3), asked)
