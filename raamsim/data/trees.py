"""Sentences and trees. Both are tuples of words, but a tree's members may also be trees."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from raamsim.data.text import excerpt
from raamsim.errors import UserError
from raamsim.limits import MAX_TREE_DEPTH

Structure: TypeAlias = tuple["str | Structure", ...]
Path: TypeAlias = tuple[int, ...]

_TOKENS = {"()": re.compile(r"[()]|[^\s()]+"), "[]": re.compile(r"[][]|[^][\s]+")}


class BracketError(UserError):
    """An error in a tree's brackets. `position` is the index of the character at fault."""

    def __init__(self, problem: str, position: int) -> None:
        super().__init__(f"{problem} (at character {position + 1})")
        self.problem = problem
        self.position = position


def parse_forest(text: str, brackets: str = "()", allows_empty: bool = False) -> Iterator[tuple[int, Structure]]:
    """Yield each bracketed tree in the text, with the index at which it starts."""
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


@lru_cache(maxsize=10_000)  # Each network of a comparison reads the same corpus several times.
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


def parse_tree_or_word(text: str, brackets: str = "()") -> Structure:
    """Read a tree, or a lone word without brackets, which gives a root with that word as its only child."""
    tokens = bracket_tokens(text, brackets)
    return (tokens[0],) if len(tokens) == 1 and tokens[0] not in brackets else parse_tree(text, brackets)


def bracketed_or_word(tree: Structure, brackets: str = "()") -> str:
    """Write a tree, leaving out the brackets if it is a lone word. This undoes `parse_tree_or_word`."""
    return tree[0] if len(tree) == 1 and isinstance(tree[0], str) else bracketed(tree, brackets)


def bracket_tokens(text: str, brackets: str = "()") -> list[str]:
    """Return the brackets and words of a written tree, in order. This is what a network for sequences reads."""
    return _TOKENS[brackets].findall(text)


def split_answers(labelled: Structure) -> tuple[Structure, dict[Path, str]]:
    """Take apart a tree in which each pair of brackets opens with an answer, such as (3 (2 it) (4 works)).

    Returns the plain tree, (it works), and each answer by the path to its node or word: (), (0,) and (1,).
    """
    answers: dict[Path, str] = {}

    def plain(node: str | Structure, path: Path) -> str | Structure:
        if isinstance(node, str):
            return node
        if len(node) < 2 or not isinstance(node[0], str):
            raise UserError(f"{excerpt(bracketed(node))} should hold an answer, and then a word or more trees.")
        answers[path] = node[0]
        if len(node) == 2 and isinstance(node[1], str):
            return node[1]
        return tuple(plain(child, (*path, number)) for number, child in enumerate(node[1:]))

    tree = plain(labelled, ())
    return (tree,) if isinstance(tree, str) else tree, answers


def leaves(tree: str | Structure) -> list[str]:
    return [tree] if isinstance(tree, str) else [word for child in tree for word in leaves(child)]


def depth(tree: str | Structure) -> int:
    """Return how deeply the brackets nest. A sentence, or a tree with no brackets inside it, has depth 1."""
    return 0 if isinstance(tree, str) else 1 + max(map(depth, tree), default=0)


def nodes(tree: Structure, path: Path = ()) -> Iterator[tuple[Path, Structure]]:
    """Yield each inner node after its children, with the child numbers that lead to it."""
    for number, child in enumerate(tree):
        if not isinstance(child, str):
            yield from nodes(child, (*path, number))
    yield path, tree


def subtrees(trees: Iterable[Structure]) -> list[Structure]:
    """Return the trees and all their inner nodes. This is quicker than `nodes`, as it keeps no paths."""
    level, found = list(trees), []
    while level:
        found += level
        level = [child for node in level for child in node if not isinstance(child, str)]
    return found


def map_words(tree: Structure, change: Callable[[str], str]) -> Structure:
    return tuple(change(child) if isinstance(child, str) else map_words(child, change) for child in tree)


def renamed(structure: Structure, new_name: Mapping[str, str]) -> Structure:
    """Return a sentence or a tree in which the words of `new_name` have their new names."""
    return map_words(structure, lambda word: new_name.get(word, word))


_MOST_CHILDREN = 256
_PHRASE_LABEL = re.compile(r"(ROOT|TOP|S|SBAR|[NVPDTCI]P)([-=].*)?")
_CONNECTIVES = frozenset(["not", "and", "or", "xor", "nand", "nor", "if", "iff", "implies"])


def have_labels(trees: Sequence[Structure]) -> bool | None:
    """Say whether each pair of brackets opens with a label. Return None if it could also be an operator."""
    labelled = [tree for tree in trees if is_labelled(tree)]
    with_phrases = [tree for tree in labelled if any(map(_PHRASE_LABEL.fullmatch, labels_of(tree)))]
    if 2 * len(with_phrases) > len(trees):
        return True
    if not labelled or not all(labels_each_word(tree) for tree in trees):
        return False
    labels = {label.lower() for tree in trees for label in labels_of(tree)}
    are_operators = all(label in _CONNECTIVES or not label.isalnum() for label in labels)
    return False if are_operators else None


def is_labelled(tree: Structure) -> bool:
    """Say whether a tree can be read as having labels. The outermost brackets need none."""
    if len(tree) > 1 and not isinstance(tree[0], str) and any(isinstance(child, str) for child in tree):
        return False
    inner = [node for path, node in nodes(tree) if path and node]
    return all(isinstance(node[0], str) for node in inner) and len(leaves(unlabelled(tree))) > 1


def unlabelled(tree: Structure) -> Structure:
    """Remove a Penn-style tree's labels and traces. -LRB- and -RRB- stay, as a bracket can't be a word."""
    has_label = len(tree) > 1 and isinstance(tree[0], str)
    if has_label and str(tree[0]).upper() == "-NONE-":
        return ()
    children = tree[1:] if has_label else tree
    kept = (re.sub(r"\\([/*])", r"\1", child) if isinstance(child, str) else unlabelled(child) for child in children)
    return tuple(child for child in kept if child)


def binarised(tree: str | Structure) -> str | Structure:
    """Return a binary tree. A node with one child is replaced by it, and a large node branches to the right."""
    if isinstance(tree, str) or not tree:
        return tree
    if len(tree) > _MOST_CHILDREN:
        raise UserError(f"a node has more than {_MOST_CHILDREN} children.")
    *others, joined = map(binarised, tree)
    for child in reversed(others):
        joined = child, joined
    return joined


def labels_of(tree: Structure) -> list[str]:
    return [node[0] for _, node in nodes(tree) if node and isinstance(node[0], str)]


def labels_each_word(tree: Structure) -> bool:
    """Say whether every node is a label and then one word, or a label and then other nodes."""
    if len(tree) == 1 and not isinstance(tree[0], str):
        tree = tree[0]
    for _, node in nodes(tree):
        has_word = any(isinstance(child, str) for child in node[1:])
        if len(node) < 2 or not isinstance(node[0], str) or (has_word and len(node) > 2):
            return False
    return True
