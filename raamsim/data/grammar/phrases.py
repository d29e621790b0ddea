"""Putting a phrase together from an alternative and its parts, within an allowance of work."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from raamsim.data.grammar.rules import Alternative, Members, Rules
from raamsim.limits import MAX_SENTENCE_WORDS, MAX_TREE_WORDS


class Phrase(NamedTuple):
    """`depth` is that of the `text` as a tree: 0 for a word, and for any sentence."""

    text: str
    translation: str
    depth: int
    alternative: Alternative
    parts: Sequence[Phrase]


class OutOfWork(Exception):
    pass


class Allowance:
    """Work is counted, not timed, so that a grammar gives the same items on every computer."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfWork


class Builder:
    def __init__(self, rules: Rules) -> None:
        self._makes_trees, self._is_paired = rules.makes_trees, rules.is_paired
        self.most_words = MAX_TREE_WORDS if rules.makes_trees else MAX_SENTENCE_WORDS
        self.has_met_long_phrase = False

    @staticmethod
    def cost(alternative: Alternative) -> int:
        return 4 + size_of(alternative.members) + size_of(alternative.translation) // 2

    def phrase(self, alternative: Alternative, parts: Sequence[Phrase]) -> Phrase | None:
        """None if it has more words than a network takes."""
        depth, translation = 0, ""
        if self._makes_trees:
            text, depth = _tree(alternative.members, [(part.text, part.depth) for part in parts])
            if self._is_paired:
                translation, _ = _tree(alternative.translation, [(part.translation, 0) for part in parts])
        else:
            text = _sentence(alternative.members, [part.text for part in parts])
            if self._is_paired:
                translation = _sentence(alternative.translation, [part.translation for part in parts])
        if text.count(" ") >= self.most_words or translation.count(" ") >= self.most_words:
            self.has_met_long_phrase = True
            return None
        return Phrase(text, translation, depth, alternative, parts)


def size_of(members: Members) -> int:
    return sum(2 + size_of(member) if isinstance(member, tuple) else 1 for member in members)


def _sentence(members: Members, parts: list[str]) -> str:
    pieces = [parts[member] if isinstance(member, int) else str(member) for member in members]
    return " ".join(filter(None, pieces))


def _tree(members: Members, parts: list[tuple[str, int]]) -> tuple[str, int]:
    """The text and its depth. Empty parts vanish, and a lone part needs no brackets."""
    texts, deepest = [], 0
    for member in members:
        if isinstance(member, str):
            texts.append(member)
            continue
        text, depth = parts[member] if isinstance(member, int) else _tree(member, parts)
        if text:
            texts.append(text)
            deepest = max(deepest, depth)
    if len(texts) > 1:
        return f"({' '.join(texts)})", deepest + 1
    return "".join(texts), deepest
