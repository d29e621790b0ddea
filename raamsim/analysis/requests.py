"""What a user can ask: the words to ask with, and the requests for an answer, for similar items or for an analogy."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from raamsim.analysis.answers import Answer, answer
from raamsim.analysis.representations import Neighbour, analogy, neighbours, representation
from raamsim.data.asking import Refusal, bare_words, spoken_words
from raamsim.data.corpus import ItemSource
from raamsim.data.text import is_operator, loosely
from raamsim.data.trees import leaves
from raamsim.errors import UserError
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Lexicons

_OTHER = "other"
_ROWS_SAMPLED, _ROWS_SEARCHED = 500, 5000
# Past this many groups, the tiny ones are put together. Past this many words, those of no class go by initial.
_FEW_GROUPS = 6
_TINY = 2
_FEW_WORDS = 60


class WordGroup(NamedTuple):
    title: str
    words: list[str]


def followers(network: Network, column: str, text: str) -> set[str]:
    """Return the words that come next in the items that begin like this text."""

    def every_item() -> list[tuple[list[str], list[str]]]:
        items = [leaves(structure) for structure in network.dataset.structures[column][:_ROWS_SEARCHED]]
        return [([loosely(word) for word in item], item) for item in items]

    notation = network.language(column).notation
    typed = [loosely(word) for word in (notation.words(text) if notation.letters else bare_words(text))]
    items, done = network.cached(("words of each item", column), every_item), len(typed)
    return {item[done] for plain, item in items if len(item) > done and plain[:done] == typed}


def word_groups(network: Network, column: str, lexicons: Lexicons, source: ItemSource) -> list[WordGroup]:
    """Return a column's words by class. The classes stand in the order in which the corpus tends to use them."""
    words = network.language(column).vocabulary.words
    lexicon_name = network.spec.lexicon_names.get(column)
    of_source = {word: title for title, group in source.word_classes().items() for word in group}
    classes = lexicons[lexicon_name].classes if lexicon_name else of_source
    if not any(classes.values()):
        return _alphabetical(words)
    members = defaultdict(list)
    for word in dict.fromkeys([*classes, *words]):
        if word in network.language(column).vocabulary.number:
            members[classes.get(word) or _OTHER].append(word)
    tiny = [title for title, group in members.items() if len(group) == 1 and title != _OTHER]
    if len(members) > _FEW_GROUPS and len(tiny) >= _TINY:
        members[_OTHER] += [members.pop(title)[0] for title in tiny]
    groups = [WordGroup(title, group) for title, group in members.items()]
    if not lexicon_name:
        return groups
    places = _places(network, column)

    def usual_place(group: WordGroup) -> float:
        used = [place for word in group.words for place in places[word]]
        return sum(used) / len(used) if used else float("inf")

    return sorted(groups, key=usual_place)


def _places(network: Network, column: str) -> dict[str, list[int]]:
    """Where in an item each word comes. A second use in one item doesn't count."""
    structures = network.dataset.structures[column]
    places = defaultdict(list)
    for structure in structures[:: len(structures) // _ROWS_SAMPLED + 1]:
        for place, word in enumerate(dict.fromkeys(leaves(structure))):
            places[word].append(place)
    return places


def _alphabetical(words: list[str]) -> list[WordGroup]:
    ordered = sorted(words, key=loosely)
    if len(ordered) <= _FEW_WORDS:
        return [WordGroup("words", ordered)]
    by_initial = defaultdict(list)
    for word in ordered:
        initial = loosely(word)[:1]
        by_initial[initial.upper() if initial.isascii() and initial.isalpha() else _OTHER].append(word)
    return [WordGroup(initial, group) for initial, group in by_initial.items()]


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
        return next(iter(self.readings.values()), "")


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
    routes = [route for route in network.routes if route.source == column and network.can_decode]
    readings = {}
    for route in sorted(routes, key=lambda route: not route.is_autoassociation):
        structure = network.decode(route, vector[None]).structures[0]
        readings[route.name] = network.language(route.target).show(structure)
    return Analogy(readings, neighbours(network, column, vector, count=3), asked)
