"""What a user can ask for: an answer, set beside what the corpus holds, or similar items, or an analogy."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from raamsim.analysis.representations import Neighbour, neighbours, representation
from raamsim.analysis.scores import outcome
from raamsim.data.asking import Refusal, spoken_words
from raamsim.data.corpus import ItemSource
from raamsim.data.text import is_operator, loosely
from raamsim.data.training_data import TrainingData
from raamsim.data.trees import Structure, leaves
from raamsim.engine.layers import Floats
from raamsim.errors import UserError
from raamsim.models.common.decoding import Decoding, Word
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Lexicons, Route
from raamsim.tasks.task import Status

_CIRCUMSTANCES = {
    "trained on": "This input is in its training data.",
    "part of a trained item": "This input is part of a longer item in its training data.",
    "not trained on yet": "This input was added after training.",
    "held out": "This input is unseen: it is not in its training data.",
    "new": "This input is unseen: it is not in its training data.",
}
_MOST_DOUBTS = _MOST_EXPECTED = 3


@dataclass(frozen=True)
class Answer:
    """A network's answer to a query. `expected` lists the right answers, if the data has any.

    `is_reproduced` says that an unseen input was auto-associated, whole or within a longer item.
    `untaught_words` are those of the input that are in no training item.
    """

    query: Query
    structure: Structure
    text: str
    decoding: Decoding = field(compare=False, repr=False)
    status: Status
    expected: list[str]
    untaught_words: list[str]
    is_reproduced: bool
    is_one_guess: bool  # It is the guess after the last word, while the scores judge the guess after every word.

    @cached_property
    def words(self) -> list[Word]:
        return self.decoding.words()

    @property
    def is_right(self) -> bool | None:
        return self.text in self.expected if self.expected else None

    @property
    def should_be(self) -> str:
        """The first few right answers."""
        more = ["…"] if len(self.expected) > _MOST_EXPECTED else []
        return " or ".join(self.expected[:_MOST_EXPECTED] + more)


def answer(network: Network, query: Query) -> Answer:
    """Ask a network, and find out what is right and whether it was trained on the input."""
    task, given, language = network.task(query.route), query.structure, network.language(query.route.target)
    decoding, status = network.follow(query), status_of(network, query)
    output, expected = decoding.structures[0], [language.show(right) for right in task.right_answers(given)]
    untaught, is_reproduced = [], False
    if status in ("held out", "new"):
        learned = _data_learned(network)
        untaught = [word for word in leaves(given) if not any(data.has_word(word) for data in learned)]
        is_reproduced = any(task.has_part(data, given) for data in learned)
    is_one_guess = bool(task.counted_noun and expected) and len(given) > 1
    text = language.show(output)
    return Answer(query, output, text, decoding, status, expected, untaught, is_reproduced, is_one_guess)


def answer_texts(network: Network, queries: Sequence[Query]) -> list[str]:
    """Answer many queries. Those that take one route go through it together, which is far quicker."""
    answered = [""] * len(queries)
    for route in network.routes:
        if places := [at for at, query in enumerate(queries) if query.route.name == route.name]:
            decodings = network.respond(route, [queries[at].structure for at in places])
            outputs = (output for decoding in decodings for output in decoding.structures)
            for at, output in zip(places, outputs, strict=True):
                answered[at] = network.language(route.target).show(output)
    return answered


def predictions(network: Network, starts: Sequence[Structure]) -> Floats:
    """Return the probability of each next word after each of some beginnings, shaped (starts, words)."""
    return np.vstack([decoding.chances() for decoding in network.respond(network.routes[0], starts)])


def circumstance(answer: Answer) -> str:
    """Say whether the network was trained on an input, and what else its verdict depends on."""
    if answer.untaught_words:
        return f"The word “{answer.untaught_words[0]}” is not in its training data."
    if answer.is_reproduced:
        return "It was trained to repeat this input, but never to give this answer."
    return _CIRCUMSTANCES[answer.status] + " Only its last guess is marked here." * answer.is_one_guess


def doubts(answer: Answer) -> list[str]:
    """Return a sentence about each of the first few weak words, with its runners-up."""
    notes: dict[str, str] = {}
    for word in answer.words:
        if word.weak and len(word.candidates) > 1:
            others = ", ".join(name for name, _ in word.candidates[1:3])
            notes.setdefault(word.text, f"It is unsure of “{word.text}”, and also considered: {others}.")
    return list(notes.values())[:_MOST_DOUBTS]


def status_of(network: Network, query: Query) -> Status:
    """Say whether these weights have been trained on an input."""
    return network.task(query.route).status(_data_learned(network), query.structure)


def _data_learned(network: Network) -> tuple[TrainingData, ...]:
    """Return the data that a network has learned from or, if it is untrained, that it will learn from."""
    return network.learned_from or (network.training_data,)


def next_unseen(network: Network, current: Query) -> Query | None:
    """Return the unseen input that comes after the current one, in a fixed shuffled order."""

    def unseen(route: Route) -> dict[int, Structure]:
        inputs = network.dataset.structures[route.source]
        return {row: inputs[row] for row in np.flatnonzero(network.task(route).unseen).tolist() if inputs[row]}

    return _next(network, current, unseen, lambda query: status_of(network, query) == "held out")


def next_wrong(network: Network, current: Query, most: int | None = None) -> Query | None:
    """Return the next input that is answered wrongly. `most` limits the rows of each split that are tried."""

    def missed(route: Route) -> dict[int, Structure]:
        marked = outcome(network, route, most)
        return {int(marked.rows[at]): marked.inputs[at] for at in np.flatnonzero(~marked.right).tolist()}

    return _next(network, current, missed, lambda query: answer(network, query).is_right is False)


def _next(
    network: Network,
    current: Query,
    inputs_of: Callable[[Route], dict[int, Structure]],
    is_wanted: Callable[[Query], bool],
) -> Query | None:
    """Find the next wanted input by the current route or, if that has none, by the first route that has."""
    turns = np.random.default_rng(0).permutation(len(network.dataset))  # Neighbouring rows are too much alike.
    for route in sorted(network.routes, key=lambda route: route != current.route):
        by_row = inputs_of(route)
        inputs = list(dict.fromkeys(by_row[row] for row in sorted(by_row, key=turns.__getitem__)))
        start = inputs.index(current.structure) + 1 if current.structure in inputs else 0
        for structure in inputs[start:] + inputs[:start]:
            if is_wanted(Query(route, structure)):
                return Query(route, structure)
    return None


def wrong_outputs(network: Network, most: int) -> tuple[list[list[str]], int]:
    """List the first few unseen items that are mapped wrongly, and count them all.

    Each is a row of Chrisman's Table I: the input, the output, his mark for it, and the right answer.
    """
    misses: list[list[str]] = []
    count = 0
    for route in network.routes:
        task, marked = network.task(route), outcome(network, route)
        if route.is_autoassociation or not task.has_verdicts:
            continue
        show = network.language(route.target).show
        wrong = np.flatnonzero(task.unseen[marked.rows] & ~marked.right).tolist()
        count += len(wrong)
        for at in wrong[: most - len(misses)]:
            given, output = marked.inputs[at], marked.outputs[at]
            asked = network.language(route.source).show(given)
            wanted = " or ".join(map(show, task.right_answers(given)))
            misses.append([asked, show(output), task.table_mark(output), wanted])
    return misses, count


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
