"""Files of bracketed trees, plain or in the Penn Treebank's style."""

from __future__ import annotations

import re
from bisect import bisect_right

from raamsim.data.text import tidy
from raamsim.data.trees import BracketError, Structure, leaves, map_words, nodes, parse_forest
from raamsim.errors import UserError
from raamsim.limits import MAX_VALENCE


def read_trees(text: str) -> tuple[list[tuple[int, str | Structure]], int, list[str]]:
    """Each tree with its line, the number of children that every node now has, and notices."""
    lines = [tidy(line) for line in text.splitlines()]
    first = next((at for at, line in enumerate(lines) if line.startswith("(")), 0)
    notices = [f"Line {at + 1} is taken for a title." for at in range(first) if lines[at]]
    text = "\n".join("" if at < first or line.startswith("#") else line for at, line in enumerate(lines))
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    try:
        forest = [(bisect_right(starts, at), tree) for at, tree in parse_forest(text)]
    except BracketError as error:
        raise UserError(f"line {bisect_right(starts, error.position)}: {error.problem}.") from None
    is_penn = _is_penn([tree for _, tree in forest])
    if is_penn:
        notices.append("These are Penn-style trees: their labels are dropped, and their words kept.")
        forest = [(line, _unlabelled(tree)) for line, tree in forest]
    sizes = {len(node) for _, tree in forest for _, node in nodes(tree)}
    valence = min(sizes) if len(sizes) == 1 and 2 <= min(sizes) <= MAX_VALENCE and not is_penn else 0
    if not valence and forest:
        notices.append("The trees are made binary, branching to the right.")
    lowered = ((line, map_words(tree, str.lower)) for line, tree in forest)
    return [(line, tree if valence else binarised(tree)) for line, tree in lowered], valence or 2, notices


def binarised(tree: str | Structure) -> str | Structure:
    """A node with one child gives way to it. One with more than two branches to the right."""
    if isinstance(tree, str) or not tree:
        return tree
    if len(tree) > 256:
        raise UserError("a node has more than 256 children.")
    *others, joined = map(binarised, tree)
    for child in reversed(others):
        joined = child, joined
    return joined


def _is_penn(trees: list[Structure]) -> bool:
    """Every node is a label and then one word, or a label and then nodes.

    A plain tree that only branches to the right looks like that too, so more is needed:
    a node that forks, or labels in capitals over words that are not.
    """
    every = [node for tree in trees for _, node in nodes(_unwrapped(tree))]
    has_word = [len(node) == 2 and isinstance(node[1], str) for node in every]
    for node, is_word in zip(every, has_word, strict=True):
        if not isinstance(node[0], str) or not (
            is_word or (len(node) > 1 and not any(isinstance(c, str) for c in node[1:]))
        ):
            return False
    labels = "".join(str(node[0]) for node in every)
    words = "".join(str(node[1]) for node, is_word in zip(every, has_word, strict=True) if is_word)
    return any(len(node) > 2 for node in every) or (labels.isupper() and not words.isupper())


def _unwrapped(tree: Structure) -> Structure:
    return tree[0] if len(tree) == 1 and not isinstance(tree[0], str) else tree


def _unlabelled(tree: Structure) -> Structure:
    """Traces, which stand for no word, go too."""
    label, *children = _unwrapped(tree)
    if str(label).upper() == "-NONE-":
        return ()
    kept = (child if isinstance(child, str) else _unlabelled(child) for child in children)
    return tuple(child for child in kept if leaves(child))
