"""What a network learns from, by content: neither the order of the rows nor their numbers matter."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from raamsim.data.trees import Structure, leaves, map_words, nodes

# For each column, something for each of its words.
ByWord = Mapping[str, Mapping[str, str]]


class TrainingRow(NamedTuple):
    """A structure for each column. Unless it `is_mapped`, each of them is only auto-associated."""

    structures: tuple[Structure, ...]
    is_mapped: bool


@dataclass(frozen=True)
class TrainingData:
    """`codes` holds a fingerprint of each word's code, by column. Its keys are the columns, in order."""

    codes: ByWord
    rows: frozenset[TrainingRow]
    _inputs_by_ends: dict[tuple[str, str], set[Structure]] = field(default_factory=dict, init=False, compare=False)

    def has_input(self, source: str, target: str, structure: Structure) -> bool:
        """Whether this input was given any answer in the column `target`."""
        if (source, target) not in self._inputs_by_ends:
            columns = list(self.codes)
            start, end = columns.index(source), columns.index(target)
            mapped = (row.structures for row in self.rows if row.is_mapped)
            self._inputs_by_ends[source, target] = {cells[start] for cells in mapped if cells[end]}
        return structure in self._inputs_by_ends[source, target]

    def has_item(self, column: str, structure: Structure) -> bool:
        return structure in self._items.get(column, ())

    def has_subtree(self, column: str, tree: Structure) -> bool:
        return tree in self._subtrees.get(column, ())

    def has_prefix(self, column: str, words: Structure) -> bool:
        """Whether a sentence starts with these words."""
        sentences = self._sorted_sentences.get(column, [])
        start = _spaced(words)
        at = bisect_left(sentences, start)
        return at < len(sentences) and sentences[at].startswith(start)

    def differences(self, other: TrainingData) -> list[str]:
        """Any of "word codes" and "data". The code of a word that these rows don't use makes no difference."""
        differences = []
        if any(self._has_other_codes(column, other.codes.get(column, {})) for column in self.codes):
            differences.append("word codes")
        if self.rows is not other.rows and self.rows != other.rows:
            differences.append("data")
        return differences

    def renamed(self, new_names: ByWord) -> TrainingData:
        if not any(new_names.values()):
            return self
        names = [new_names.get(column, {}) for column in self.codes]
        codes = {}
        for column, new_name in zip(self.codes, names, strict=True):
            codes[column] = {new_name.get(word, word): code for word, code in self.codes[column].items()}
        rows = (TrainingRow(tuple(map(renamed, row.structures, names)), row.is_mapped) for row in self.rows)
        return TrainingData(codes, frozenset(rows))

    def _has_other_codes(self, column: str, others: Mapping[str, str]) -> bool:
        changed = {word for word, code in self.codes[column].items() if others.get(word, code) != code}
        return bool(changed) and any(changed.intersection(leaves(item)) for item in self._items[column])

    @cached_property
    def _items(self) -> dict[str, set[Structure]]:
        return {column: {row.structures[at] for row in self.rows} for at, column in enumerate(self.codes)}

    @cached_property
    def _subtrees(self) -> dict[str, set[Structure]]:
        subtrees = {}
        for column, trees in self._items.items():
            subtrees[column] = {node for tree in trees for _, node in nodes(tree)}
        return subtrees

    @cached_property
    def _sorted_sentences(self) -> dict[str, list[str]]:
        return {column: sorted(map(_spaced, sentences)) for column, sentences in self._items.items()}


def new_names(before: ByWord, after: ByWord) -> ByWord:
    """Given the codes on either side of an edit: a word that has gone lives on as a new one with its code."""
    names = {}
    for column, old_codes in before.items():
        new_codes = after.get(column, {})
        newcomers = {code: word for word, code in new_codes.items() if word not in old_codes}
        gone = {word: code for word, code in old_codes.items() if word not in new_codes}
        names[column] = {word: newcomers[code] for word, code in gone.items() if code in newcomers}
    return names


def renamed(structure: Structure, new_name: Mapping[str, str]) -> Structure:
    return map_words(structure, lambda word: new_name.get(word, word))


def _spaced(words: Structure) -> str:
    return " ".join(map(str, words)) + " "
