"""Trees in the Penn Treebank's style, where a label opens each pair of brackets."""

import re
from collections.abc import Sequence

from raamsim.data.trees import Structure, leaves, nodes
from raamsim.errors import UserError

_MOST_CHILDREN = 256
_PHRASE_LABEL = re.compile(r"(ROOT|TOP|S|SBAR|[NVPDTCI]P)([-=].*)?")
_CONNECTIVES = frozenset(["not", "and", "or", "xor", "nand", "nor", "if", "iff", "implies"])


def have_labels(trees: Sequence[Structure]) -> bool | None:
    """Whether the first word in each pair of brackets is a label. None if it could as well be an operator."""
    labelled = [tree for tree in trees if is_labelled(tree)]
    with_phrases = [tree for tree in labelled if any(map(_PHRASE_LABEL.fullmatch, labels_of(tree)))]
    if 2 * len(with_phrases) > len(trees):
        return True
    if not labelled or not all(_tags_each_word(tree) for tree in trees):
        return False
    labels = {label.lower() for tree in trees for label in labels_of(tree)}
    are_operators = all(label in _CONNECTIVES or not label.isalnum() for label in labels)
    return False if are_operators else None


def is_labelled(tree: Structure) -> bool:
    """Whether it can be read so. The outermost brackets need no label."""
    if len(tree) > 1 and not isinstance(tree[0], str) and any(isinstance(child, str) for child in tree):
        return False
    inner = [node for path, node in nodes(tree) if path and node]
    return all(isinstance(node[0], str) for node in inner) and len(leaves(unlabelled(tree))) > 1


def unlabelled(tree: Structure) -> Structure:
    """Traces, which stand for no word, go too. -LRB- and -RRB- stay, as a bracket can't be a word of a tree."""
    has_label = len(tree) > 1 and isinstance(tree[0], str)
    if has_label and str(tree[0]).upper() == "-NONE-":
        return ()
    children = tree[1:] if has_label else tree
    kept = (re.sub(r"\\([/*])", r"\1", child) if isinstance(child, str) else unlabelled(child) for child in children)
    return tuple(child for child in kept if child)


def binarised(tree: str | Structure) -> str | Structure:
    """A node with one child gives way to it. One with more than two branches to the right."""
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


def _tags_each_word(tree: Structure) -> bool:
    """Whether every node is a label and then one word, or a label and then nodes."""
    if len(tree) == 1 and not isinstance(tree[0], str):
        tree = tree[0]
    for _, node in nodes(tree):
        has_word = any(isinstance(child, str) for child in node[1:])
        if len(node) < 2 or not isinstance(node[0], str) or (has_word and len(node) > 2):
            return False
    return True
