"""One answer, set beside what the corpus holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from raamsim.analysis.scores import outcome
from raamsim.data.training_data import TrainingData
from raamsim.data.trees import Structure, leaves, map_words
from raamsim.models.common.decoding import Decoding, Word
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Route

Status = Literal["trained on", "part of a trained item", "not trained on yet", "held out", "new"]
_IN_FULL = {
    "part of a trained item": "learned as part of a longer training item",
    "not trained on yet": "added since training: not trained on yet",
    "held out": "held out: never seen in training",
    "new": "new: not in the corpus",
}
_MOST_DOUBTS = _MOST_EXPECTED = 3


@dataclass(frozen=True)
class Answer:
    """`expected` lists the corpus's answers: none if the input is not in it.

    `is_trained_part` says that the input was auto-associated within a longer item, though this route never met it.
    `is_reproduced` says that it was auto-associated at all, whole or within a longer item.
    `untaught_words` are those of the input that are in no training item.
    """

    query: Query
    structure: Structure
    text: str
    decoding: Decoding = field(compare=False, repr=False)
    status: Status
    expected: list[str]
    is_trained_part: bool
    untaught_words: list[str]
    is_reproduced: bool

    @cached_property
    def words(self) -> list[Word]:
        return self.decoding.words()

    @property
    def ran_away(self) -> bool:
        return bool(self.decoding.ran_away[0])

    @property
    def is_right(self) -> bool | None:
        return self.text in self.expected if self.expected else None

    @property
    def should_be(self) -> str:
        """The first few right answers."""
        more = ["…"] if len(self.expected) > _MOST_EXPECTED else []
        return " or ".join(self.expected[:_MOST_EXPECTED] + more)


def answer(network: Network, query: Query) -> Answer:
    language, decoding = network.language(query.route.target), network.follow(query)
    structure = decoding.structures[0]
    text = language.show(structure)
    expected = [language.show(right) for right in network.task(query.route).right_answers(query.structure)]
    status = status_of(network, query)
    is_part = status in ("held out", "new") and _is_only_part(network, query)
    untaught = _untaught_words(network, query) if status in ("held out", "new") else []
    has_met = any(network.task(query.route).has_part(data, query.structure) for data in _data_learned(network))
    is_reproduced = status in ("held out", "new") and has_met
    return Answer(query, structure, text, decoding, status, expected, is_part, untaught, is_reproduced)


def answer_texts(network: Network, queries: Sequence[Query]) -> list[str]:
    """The queries that take one route go through it together, which is far quicker than one by one."""
    answered = [""] * len(queries)
    for route in network.routes:
        places = [at for at, query in enumerate(queries) if query.route.name == route.name]
        if places:
            vectors = network.encode(route.source, [queries[at].structure for at in places])
            outputs = (output for decoding in network.decodings(route, vectors) for output in decoding.structures)
            for at, output in zip(places, outputs, strict=True):
                answered[at] = network.language(route.target).show(output)
    return answered


def circumstances(answer: Answer) -> list[str]:
    """In plain words, whether it was trained on, and then anything else that is odd."""
    notes = [_IN_FULL.get(answer.status, answer.status)]
    if answer.is_trained_part:
        notes = [f"{answer.status}, but it was learned as part of a longer training item"]
    elif answer.is_reproduced:
        notes = [f"{answer.status}: taught to give this input back, but never this answer"]
    if answer.untaught_words:
        notes.append(f"it was never trained on the word “{answer.untaught_words[0]}”")
    if answer.ran_away:
        notes.append("it ran away, and was cut off")
    return notes


def doubts(answer: Answer) -> list[str]:
    """The first few weak words, with their runners-up."""
    notes: dict[str, str] = {}
    for word in answer.words:
        if word.weak and len(word.candidates) > 1:
            others = ", ".join(name for name, _ in word.candidates[1:3])
            notes.setdefault(word.text, f"“{word.text}” is weak (next: {others})")
    return list(notes.values())[:_MOST_DOUBTS]


def status_of(network: Network, query: Query) -> Status:
    """What these weights have met of an input."""
    task, given = network.task(query.route), query.structure
    if any(task.has_item(data, given) for data in _data_learned(network)):
        return "trained on"
    if any(task.covers(data, given) for data in _data_learned(network)):
        return "part of a trained item"
    if task.has_item(network.training_data, given):
        return "not trained on yet"
    return "held out" if task.is_in_data(given) else "new"


def _data_learned(network: Network) -> tuple[TrainingData, ...]:
    """An untrained network is judged by what it will learn from."""
    return network.learned_from or (network.training_data,)


def _untaught_words(network: Network, query: Query) -> list[str]:
    learned = _data_learned(network)
    return [word for word in leaves(query.structure) if not any(word in data.words() for data in learned)]


def _is_only_part(network: Network, query: Query) -> bool:
    task = network.task(query.route)
    holding_it = [data for data in _data_learned(network) if task.has_part(data, query.structure)]
    return any(query.structure not in data.items(query.route.source) for data in holding_it)


def is_near_miss(network: Network, route: Route, row: int, output: Structure) -> bool:
    """One wrong word, or a wrong subject with a verb that agrees with it.

    The second is a sentence of the corpus whose tags differ in `subject` alone.
    """
    dataset = network.dataset
    wanted = dataset.structures[route.target][row]
    if output == wanted or network.answers_in_one_word:
        return False
    is_same_shape = map_words(output, lambda _: "") == map_words(wanted, lambda _: "")
    if is_same_shape:
        wrong_words = sum(said != meant for said, meant in zip(leaves(output), leaves(wanted), strict=True))
        if wrong_words == 1:
            return True
    if "subject" not in dataset.tags:
        return False
    other_tags = [values for tag, values in dataset.tags.items() if tag != "subject"]
    for twin in dataset.rows_of(route.target, output):
        if all(values[twin] == values[row] for values in other_tags):
            return True
    return False


def table_mark(network: Network, route: Route, output: Structure) -> str:
    """Chrisman's marks for a wrong output: * if it is in the training set, + if in the rest."""
    rows = network.dataset.rows_of(route.target, output)
    if not rows or network.answers_in_one_word:
        return ""
    return "*" if network.split.mapped[rows].any() else "+"


def next_unseen(network: Network, current: Query) -> Query | None:
    """Each call, from the last one's result, gives another until all have had their turn."""

    def unseen(route: Route) -> dict[int, Structure]:
        inputs = network.dataset.structures[route.source]
        return {row: inputs[row] for row in np.flatnonzero(network.unseen(route)).tolist() if inputs[row]}

    return _next(network, current, unseen, lambda query: status_of(network, query) == "held out")


def next_wrong(network: Network, current: Query, most: int | None = None) -> Query | None:
    """As `next_unseen`. `most` limits the rows of each split that are tried."""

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
    for route in sorted(network.routes, key=lambda route: route != current.route):
        for structure in _in_turn(len(network.dataset), inputs_of(route), current.structure):
            if is_wanted(Query(route, structure)):
                return Query(route, structure)
    return None


def _in_turn(count: int, by_row: dict[int, Structure], current: Structure) -> list[Structure]:
    """List the inputs in a fixed shuffled order, as neighbouring rows are alike, starting after the current one."""
    turns = np.random.default_rng(0).permutation(count)
    inputs = list(dict.fromkeys(by_row[row] for row in sorted(by_row, key=turns.__getitem__)))
    start = inputs.index(current) + 1 if current in inputs else 0
    return inputs[start:] + inputs[:start]


class Miss(NamedTuple):
    """A row of Chrisman's Table I."""

    route: str
    input: str
    output: str
    mark: str
    right_answer: str


def wrong_outputs(network: Network, most: int) -> tuple[list[Miss], int]:
    """List the first few unseen items that are mapped wrongly, and count them all."""
    misses: list[Miss] = []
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
            misses.append(Miss(route.name, asked, show(output), table_mark(network, route, output), wanted))
    return misses, count
