"""The words that a network can be asked with: in their classes, and which of them can come next."""

from collections import defaultdict
from typing import NamedTuple

from raamsim.data.asking import bare_words
from raamsim.data.corpus import ItemSource
from raamsim.data.text import loosely
from raamsim.data.trees import leaves
from raamsim.models.common.network import Network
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
