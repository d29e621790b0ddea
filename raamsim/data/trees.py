"""Sentences and trees. Both are tuples; a tree's members may be tuples again."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, TypeAlias

from raamsim.errors import UserError
from raamsim.limits import MAX_TREE_DEPTH

Structure: TypeAlias = tuple["str | Structure", ...]
Path: TypeAlias = tuple[int, ...]

_TOKENS = {"()": re.compile(r"[()]|[^\s()]+"), "[]": re.compile(r"[][]|[^][\s]+")}


class BracketError(UserError):
    """`position` is the index of the character at fault."""

    def __init__(self, problem: str, position: int) -> None:
        super().__init__(f"{problem} (at character {position + 1})")
        self.problem = problem
        self.position = position


def parse_forest(text: str, brackets: str = "()", allows_empty: bool = False) -> Iterator[tuple[int, Structure]]:
    """Each bracketed tree in the text, with the index at which it starts."""
    open_nodes: list[tuple[int, list[str | Structure]]] = []
    opening, closing = brackets[0], brackets[1]
    for match in _TOKENS[brackets].finditer(text):
        token, at = match.group(), match.start()
        if token == opening:
            open_nodes.append((at, []))
            if len(open_nodes) > MAX_TREE_DEPTH:
                raise BracketError(f"Brackets may nest {MAX_TREE_DEPTH} deep at most", at)
        elif not open_nodes:
            problem = "closes nothing" if token == closing else "stands outside the brackets"
            raise BracketError(f'"{token}" {problem}', at)
        elif token != closing:
            open_nodes[-1][1].append(token)
        else:
            start, children = open_nodes.pop()
            if not children and not allows_empty:
                raise BracketError("These brackets are empty", start)
            if open_nodes:
                open_nodes[-1][1].append(tuple(children))
            else:
                yield start, tuple(children)
    if open_nodes:
        raise BracketError(f'This "{opening}" is never closed', open_nodes[-1][0])


def parse_tree(text: str, brackets: str = "()") -> Structure:
    trees = list(parse_forest(text, brackets))
    if not trees:
        raise BracketError(f"A tree is written in brackets, such as {bracketed(('a', ('b', 'c')), brackets)}", 0)
    if len(trees) > 1:
        raise BracketError("A second tree starts here; put brackets round the whole", trees[1][0])
    return trees[0][1]


def bracketed(tree: str | Structure, brackets: str = "()") -> str:
    if isinstance(tree, str):
        return tree
    return brackets[0] + " ".join(bracketed(child, brackets) for child in tree) + brackets[1]


def leaves(tree: str | Structure) -> list[str]:
    return [tree] if isinstance(tree, str) else [word for child in tree for word in leaves(child)]


def depth(tree: str | Structure) -> int:
    """A sentence, or a tree with no brackets inside it, has depth 1."""
    return 0 if isinstance(tree, str) else 1 + max(map(depth, tree), default=0)


def nodes(tree: Structure, path: Path = ()) -> Iterator[tuple[Path, Structure]]:
    """Each inner node after its children, with the child numbers that lead to it."""
    for number, child in enumerate(tree):
        if not isinstance(child, str):
            yield from nodes(child, (*path, number))
    yield path, tree


def subtrees(trees: Iterable[Structure]) -> list[Structure]:
    """The trees and all their inner nodes. Quicker than `nodes`, as it keeps no paths."""
    level, found = list(trees), []
    while level:
        found += level
        level = [child for node in level for child in node if not isinstance(child, str)]
    return found


def map_words(tree: Structure, change: Callable[[str], str]) -> Structure:
    return tuple(change(child) if isinstance(child, str) else map_words(child, change) for child in tree)


def renamed(structures: Sequence[Structure], spelling: Mapping[str, str], are_flat: bool) -> Sequence[Structure]:
    """`spelling` has every word, with its new name or its old one. A sentence that stays as it is isn't copied."""
    gone = {word for word, name in spelling.items() if name != word}
    if not gone:
        return structures
    if not are_flat:
        return [map_words(tree, spelling.__getitem__) for tree in structures]
    return [words if gone.isdisjoint(words) else _respelled(words, spelling) for words in structures]


def _respelled(sentence: Structure, spelling: Mapping[Any, str]) -> Structure:
    # `itemgetter` is twice as quick as a loop, but gives a lone word without its tuple.
    return itemgetter(*sentence)(spelling) if len(sentence) > 1 else (spelling[sentence[0]],)
