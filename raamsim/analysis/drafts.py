"""An input that is being built one click at a time."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple, Self

from raamsim.data.corpus import ItemSource
from raamsim.data.language import Language
from raamsim.data.text import loosely
from raamsim.data.trees import Structure, leaves
from raamsim.limits import MAX_TREE_DEPTH
from raamsim.models.common.network import Network
from raamsim.models.common.specs import Lexicons

GAP = "_"


class Bracket(Enum):
    """Never mistaken for a word, though a sentence may have "(" among its words."""

    OPEN = 0
    CLOSE = 1


Click = str | Bracket
_Node = list[str | Structure]


@dataclass(frozen=True)
class Draft:
    """A tree's outer brackets need no click, and a node closes itself once it is full."""

    language: Language
    clicks: tuple[Click, ...] = ()

    @property
    def brackets(self) -> list[Bracket]:
        """Those that are to be had."""
        if not self.language.valence:
            return []
        return [Bracket.OPEN] if self.language.notation.nodes == "full" else list(Bracket)

    @property
    def text(self) -> str:
        """With a gap for each part of a tree that is still to come."""
        if not self.language.valence:
            return self.language.show(tuple(map(str, self.clicks)))
        *parents, node = self._open_nodes()
        least = self.language.valence if self.language.notation.nodes == "full" else 1
        tree = _padded(node, least)
        for parent in reversed(parents):
            tree = _padded([*parent, tree], least)
        return self.language.show(tree)

    @property
    def can_be_asked(self) -> bool:
        if self.language.valence and self.language.notation.nodes == "full":
            return self.is_finished
        return bool(self.clicks) and self.clicks[-1] is not Bracket.OPEN

    @property
    def is_finished(self) -> bool:
        """Whether nothing more could be added."""
        if not self.language.valence:
            return False
        root, *inner = self._open_nodes()
        return not inner and self._is_full(root)

    def label(self, click: Click) -> str:
        return click if isinstance(click, str) else self.language.notation.brackets[click.value]

    def adding(self, click: Click) -> Self:
        """A bracket that makes no sense here changes nothing."""
        if isinstance(click, Bracket):
            open_nodes = self._open_nodes()
            can_close = len(open_nodes) > 1 and bool(open_nodes[-1])
            if not (can_close if click is Bracket.CLOSE else len(open_nodes) < MAX_TREE_DEPTH):
                return self
        return replace(self, clicks=(*self.clicks, click))

    def shortened(self) -> Self:
        return replace(self, clicks=self.clicks[:-1])

    def clicks_for(self, structure: Structure) -> tuple[Click, ...]:
        clicks: list[Click] = []
        for child in structure:
            if isinstance(child, str):
                clicks.append(child)
            else:
                clicks += [Bracket.OPEN, *self.clicks_for(child)]
                if not self._is_full(child):
                    clicks.append(Bracket.CLOSE)
        return tuple(clicks)

    def _is_full(self, node: _Node | Structure) -> bool:
        return self.language.notation.nodes != "binarised" and len(node) >= self.language.valence

    def _open_nodes(self) -> list[_Node]:
        """From the root, which is always there, to the node that the next word goes into."""
        open_nodes: list[_Node] = [[]]
        for click in self.clicks:
            if click is Bracket.OPEN:
                open_nodes.append([])
            elif isinstance(click, str):
                open_nodes[-1].append(click)
            is_closing = click is Bracket.CLOSE
            while len(open_nodes) > 1 and (is_closing or self._is_full(open_nodes[-1])):
                closed = tuple(open_nodes.pop())
                open_nodes[-1].append(closed)
                is_closing = False
        return open_nodes


def followers(network: Network, column: str, draft: Draft) -> list[Click]:
    """What comes next in the corpus's items that start like the draft, the commonest first."""

    def every_item() -> list[tuple[Click, ...]]:
        return [draft.clicks_for(structure) for structure in network.dataset.structures[column]]

    done = len(draft.clicks)
    items = network.cached(("clicks", column), every_item)
    counts = Counter(item[done] for item in items if len(item) > done and item[:done] == draft.clicks)
    return [click for click, _ in counts.most_common()]


def _padded(node: _Node, least: int) -> Structure:
    return (*node, *[GAP] * (least - len(node)))


_OTHER = "other"
_ROWS_SAMPLED = 500
# Past this many groups, the tiny ones are put together. Past this many words, those of no class go by initial.
_FEW_GROUPS = 6
_TINY = 2
_FEW_WORDS = 60


class WordGroup(NamedTuple):
    title: str
    words: list[str]


def word_groups(network: Network, column: str, lexicons: Lexicons, source: ItemSource) -> list[WordGroup]:
    """Each word once. The classes stand in the order in which the corpus tends to use them."""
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
