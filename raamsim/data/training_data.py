"""What a network learns from, by content: neither the order of the rows nor their numbers matter."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from itertools import chain, product
from typing import Any, cast

from raamsim.data.trees import Structure, leaves, map_words, renamed, subtrees
from raamsim.interruption import interruptibly, kept

# For each column, something for each of its words.
ByWord = Mapping[str, Mapping[str, str]]
# What training does with a row: it auto-associates its items, it maps them to each other, or both.
REPRODUCED, BOTH, MAPPED = 0, 1, 2
# A structure for each column, and one of those three.
TrainingRow = tuple[tuple[Structure, ...], int]


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The rows and the word codes that a network is trained on.

    `codes` holds a fingerprint of each word's code, by column. Its keys are the columns, in order.
    Many edits never need the `rows`, so `list_rows` is called only when they are first wanted.

    A saved run must not hold the text of a row that the user has deleted, but it must still know that the weights
    have met it. So `deleted` has fingerprints of such rows, and of all that each method below would find in them.
    """

    codes: ByWord
    list_rows: Callable[[], Iterable[TrainingRow]]
    # The columns that are known to hold sentences, which are quicker to go through than trees.
    flat_columns: Container[str] = ()
    deleted: Mapping[str, frozenset[str]] = field(default_factory=dict)
    _indexes: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, codes: ByWord, rows: Iterable[TrainingRow], flat_columns: Container[str] = ()) -> TrainingData:
        listed = frozenset(rows)
        return cls(codes, lambda: listed, flat_columns)

    @cached_property
    def rows(self) -> frozenset[TrainingRow]:
        return frozenset(self.list_rows())

    def has_input(self, source: str, target: str, item: Structure) -> bool:
        """Say whether an item of the column `source` is given any answer in the column `target`."""
        return item in self._inputs(source, target) or self._is_deleted(
            f"inputs for {self._place(target)}", source, item
        )

    def has_item(self, column: str, item: Structure) -> bool:
        """Say whether training reproduces this item."""
        return item in self._items(column) or self._is_deleted("items", column, item)

    def has_subtree(self, column: str, tree: Structure) -> bool:
        """Say whether training reproduces this tree, whole or inside another."""
        every = (node for item in interruptibly(self._items(column)) for node in subtrees([item]))
        known = kept(self._indexes, ("subtrees", column), lambda: set(every))
        return tree in known or self._is_deleted("subtrees", column, tree)

    def has_prefix(self, column: str, words: Structure) -> bool:
        """Say whether training reproduces a sentence that starts with these words."""
        ordered = kept(self._indexes, ("sorted", column), lambda: sorted(self._items(column)))
        at = bisect_left(ordered, words)
        is_known = at < len(ordered) and ordered[at][: len(words)] == words
        return is_known or self._is_deleted("prefixes", column, words)

    def has_word(self, word: str) -> bool:
        """Say whether any column has this word."""
        known = kept(self._indexes, "words", lambda: set(chain.from_iterable(map(self._words, self.codes))))
        return word in known or any(self._is_deleted("words", column, (word,)) for column in self.codes)

    def redacted(self, present: Container[tuple[Structure, ...]], known: ByWord) -> TrainingData:
        """Return this with fingerprints in place of the rows that aren't `present` and words that aren't `known`."""
        gone = TrainingData.of(self.codes, (row for row in self.rows if row[0] not in present))
        deleted = dict(self.deleted)
        for kind, fingerprints in gone._all_fingerprints():
            deleted[kind] = deleted.get(kind, frozenset()).union(fingerprints)
        codes = {
            column: {word if word in known[column] else _hidden(word): code for word, code in by_word.items()}
            for column, by_word in self.codes.items()
        }
        rest = TrainingData.of(codes, self.rows - gone.rows)
        return replace(rest, deleted={kind: fingerprints for kind, fingerprints in deleted.items() if fingerprints})

    def release(self) -> None:
        """Free the indexes, until they are next wanted."""
        self._indexes.clear()

    def differences(self, other: TrainingData) -> list[str]:
        """List what differs: "word codes", "data", both or neither. The code of an unused word doesn't count."""
        differences = []
        if any(self._has_other_codes(column, other.codes.get(column, {})) for column in self.codes):
            differences.append("word codes")
        if self.list_rows is not other.list_rows and not self._has_rows_of(other):
            differences.append("data")
        return differences

    def without_rows_of(self, other: TrainingData) -> TrainingData:
        rows = () if self.list_rows is other.list_rows else self.rows - other.rows
        return replace(TrainingData.of(self.codes, rows), deleted=self.deleted)

    def renamed(self, new_names: ByWord) -> TrainingData:
        """Return this data with some words spelled in a new way."""
        if not any(new_names.values()):
            return self
        codes, columns = {}, []
        for column, old_codes in self.codes.items():
            new_name, items = new_names.get(column, {}), self._column(column)
            codes[column] = {new_name.get(word, word): code for word, code in old_codes.items()}
            columns.append([renamed(item, new_name) for item in items] if new_name else items)
        roles = [role for _, role in self.rows]
        rows = zip(zip(*columns, strict=True), roles, strict=True)
        return replace(TrainingData.of(codes, rows, self.flat_columns), deleted=self.deleted)

    def _inputs(self, source: str, target: str) -> set[Structure]:
        start, end = self._place(source), self._place(target)
        mapped = (cells[start] for cells, role in self.rows if role != REPRODUCED and cells[end])
        return kept(self._indexes, ("inputs", source, target), lambda: set(mapped))

    def _items(self, column: str) -> set[Structure]:
        at = self._place(column)
        reproduced = (cells[at] for cells, role in self.rows if role != MAPPED)
        return kept(self._indexes, ("items", column), lambda: set(reproduced))

    def _has_rows_of(self, other: TrainingData) -> bool:
        """Say whether the rows are the same, counting any deleted ones that have been typed in again."""
        deleted = self.deleted.get("rows", frozenset())
        if not self.rows <= other.rows or len(self.rows) + len(deleted) != len(other.rows):
            return False
        return set(map(self._row_fingerprint, other.rows - self.rows)) == deleted

    def _has_other_codes(self, column: str, others: Mapping[str, str]) -> bool:
        changed = {word for word, code in self.codes[column].items() if others.get(word, code) != code}
        if any(self._is_deleted("words", column, (word,)) for word in changed):
            return True
        return bool(changed) and not changed.isdisjoint(self._words(column))

    def _words(self, column: str) -> Iterable[str]:
        items = self._column(column)
        sentences = items if column in self.flat_columns else map(leaves, items)
        return chain.from_iterable(cast(Iterable[tuple[str, ...]], sentences))

    def _place(self, column: str) -> int:
        return list(self.codes).index(column)

    def _column(self, column: str) -> Iterable[Structure]:
        at = self._place(column)
        return (cells[at] for cells, _ in self.rows)

    # Fingerprints. They are made from the words' codes, so they stay true when a word is renamed.

    def _is_deleted(self, kind: str, column: str, item: Structure) -> bool:
        return kind in self.deleted and self._fingerprint(column, item) in self.deleted[kind]

    def _all_fingerprints(self) -> Iterable[tuple[str, Iterable[str]]]:
        yield "rows", map(self._row_fingerprint, self.rows)
        for source, target in product(self.codes, repeat=2):
            inputs = self._inputs(source, target) if source != target else ()
            yield f"inputs for {self._place(target)}", [self._fingerprint(source, item) for item in inputs]
        for column in self.codes:
            items = self._items(column)
            sentences = [item for item in items if all(isinstance(child, str) for child in item)]
            found: dict[str, Iterable[Structure]] = {
                "items": items,
                "subtrees": set(subtrees(items)),
                "prefixes": {sentence[:end] for sentence in sentences for end in range(len(sentence) + 1)},
                "words": {(word,) for word in self._words(column)},
            }
            for kind, structures in found.items():
                yield kind, [self._fingerprint(column, structure) for structure in structures]

    def _row_fingerprint(self, row: TrainingRow) -> str:
        cells, role = row
        return _digest(repr([int(role), *map(self._fingerprint, self.codes, cells)]))

    def _fingerprint(self, column: str, item: Structure) -> str:
        codes = self.codes[column]
        coded = map_words(item, lambda word: codes.get(word) or codes.get(_hidden(word), ""))
        return _digest(repr((self._place(column), coded)))


def _hidden(word: str) -> str:
    """Return a stand-in for a deleted word. No real word holds a space."""
    return word if " " in word else f"deleted {_digest(word)}"


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


def new_names(before: ByWord, after: ByWord) -> ByWord:
    """Find the words that an edit has renamed: a word has gone, and a new word has its code."""
    names = {}
    for column, old_codes in before.items():
        new_codes = after.get(column, {})
        newcomers = {code: word for word, code in new_codes.items() if word not in old_codes}
        gone = {word: code for word, code in old_codes.items() if word not in new_codes}
        names[column] = {word: newcomers[code] for word, code in gone.items() if code in newcomers}
    return names
