"""Sentences and trees. Both are tuples; a tree's members may be tuples again."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from raamsim.errors import UserError
from raamsim.limits import MAX_TREE_DEPTH

Structure: TypeAlias = "tuple[str | Structure, ...]"
Path: TypeAlias = tuple[int, ...]

_TOKEN = re.compile(r"[()]|[^\s()]+")


class BracketError(UserError):
    """`position` is the index of the character at fault."""

    def __init__(self, problem: str, position: int) -> None:
        super().__init__(f"{problem} (at character {position + 1})")
        self.problem = problem
        self.position = position


def parse_forest(text: str) -> Iterator[tuple[int, Structure]]:
    """Each bracketed tree in the text, with the index at which it starts."""
    open_nodes: list[tuple[int, list[str | Structure]]] = []
    for match in _TOKEN.finditer(text):
        token, at = match.group(), match.start()
        if token == "(":
            open_nodes.append((at, []))
            if len(open_nodes) > MAX_TREE_DEPTH:
                raise BracketError(f"Brackets may nest {MAX_TREE_DEPTH} deep at most", at)
        elif not open_nodes:
            problem = "closes nothing" if token == ")" else "stands outside the brackets"
            raise BracketError(f'"{token}" {problem}', at)
        elif token != ")":
            open_nodes[-1][1].append(token)
        else:
            start, children = open_nodes.pop()
            if not children:
                raise BracketError("These brackets are empty", start)
            if open_nodes:
                open_nodes[-1][1].append(tuple(children))
            else:
                yield start, tuple(children)
    if open_nodes:
        raise BracketError('This "(" is never closed', open_nodes[-1][0])


def parse_tree(text: str) -> Structure:
    trees = list(parse_forest(text))
    if not trees:
        raise BracketError("A tree is written in brackets, such as (a (b c))", 0)
    if len(trees) > 1:
        raise BracketError("A second tree starts here; put brackets round the whole", trees[1][0])
    return trees[0][1]


def bracketed(tree: str | Structure) -> str:
    return tree if isinstance(tree, str) else f"({' '.join(map(bracketed, tree))})"


def leaves(tree: str | Structure) -> list[str]:
    return [tree] if isinstance(tree, str) else [word for child in tree for word in leaves(child)]


def nodes(tree: Structure, path: Path = ()) -> Iterator[tuple[Path, Structure]]:
    """Each inner node after its children, with the child numbers that lead to it."""
    for number, child in enumerate(tree):
        if not isinstance(child, str):
            yield from nodes(child, (*path, number))
    yield path, tree


def map_words(tree: Structure, change: Callable[[str], str]) -> Structure:
    return tuple(change(c) if isinstance(c, str) else map_words(c, change) for c in tree)
