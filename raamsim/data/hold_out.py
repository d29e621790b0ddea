"""Rules that choose the items to hold out, by their words, length, depth or tags."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, StrictInt, model_validator

from raamsim.data.corpus import Corpus, Dataset, Mask
from raamsim.data.spec import Name, Spec
from raamsim.errors import UserError

Position = StrictInt | Literal["anywhere", "not first"]
Comparison = Literal["=", ">=", "<="]
MOST_RULES = MOST_CONDITIONS = 50
_COMPARISONS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le}


class Condition(Spec):
    """One test of an item: give a `word`, a `length`, a `depth` or a `tag`."""

    word: Name | None = None
    position: Position = Field("anywhere", description="Of the word: 1 is the first, and -1 the last.")
    length: PositiveInt | None = Field(None, description="In words.")
    depth: PositiveInt | None = Field(None, description="A flat tree, or a sentence with no embedding, has 1.")
    compare: Comparison = Field("=", description="How an item's length or depth must compare with that.")
    column: Name | None = Field(None, description="Where to look. By default, the network's first column.")
    tag: Name | None = None
    value: str | None = Field(None, description="Of the tag.")

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        if sum(test is not None for test in (self.word, self.length, self.depth, self.tag)) != 1:
            raise ValueError('should have just one of "word", "length", "depth" and "tag"')
        if (self.tag is None) != (self.value is None):
            raise ValueError('"tag" and "value" go together')
        if self.position == 0:
            raise ValueError('"position" counts from 1 for the first word, or from -1 for the last')
        if self.position != "anywhere" and not self.word:
            raise ValueError('"position" goes with "word"')
        if self.compare != "=" and not (self.length or self.depth):
            raise ValueError('"compare" goes with "length" or "depth"')
        return self

    def mask(self, dataset: Dataset) -> Mask:
        if self.tag:
            return dataset.corpus.matching({self.tag: self.value or ""})
        column = self.column or next(iter(dataset.languages))
        if self.word:
            meant, places = [self.word], _places(self.position)
            with suppress(UserError):  # An edit may have taken the word out of the data. It then picks nothing.
                meant = dataset.languages[column].vocabulary.require(self.word)  # So "Cat" finds "cat".
            return np.array([len(meant) == 1 and meant[0] in words[places] for words in dataset.words(column)])
        sizes = np.array(dataset.lengths(column) if self.length else dataset.depths(column))
        fits: Mask = _COMPARISONS[self.compare](sizes, self.length or self.depth or 0)
        return fits & (sizes > 0)  # An empty cell holds no item.


class Rule(Spec):
    """Picks the items that meet all the conditions of `when`, and none of `unless`."""

    when: list[Condition] = Field(min_length=1, max_length=MOST_CONDITIONS)
    unless: list[Condition] = Field([], max_length=MOST_CONDITIONS)

    @property
    def conditions(self) -> list[Condition]:
        return self.when + self.unless

    def mask(self, dataset: Dataset) -> Mask:
        picked: Mask = np.logical_and.reduce([condition.mask(dataset) for condition in self.when])
        for exception in self.unless:
            picked &= ~exception.mask(dataset)
        return picked

    def changing(self, change: Callable[[Condition], Condition]) -> Rule:
        return Rule(when=list(map(change, self.when)), unless=list(map(change, self.unless)))


def _places(position: Position) -> slice:
    if position == "anywhere":
        return slice(None)
    if position == "not first":
        return slice(1, None)
    if position > 0:
        return slice(position - 1, position)
    return slice(position, position + 1 or None)


class HeldOut(Spec):
    """The rows kept from training by choice, on top of the random `test_share`."""

    rows: list[NonNegativeInt] = Field([], description="Row numbers, from 0.")
    tags: list[dict[Name, str]] = Field([], description="A row is held out if it has all the tags of any one entry.")
    rules: list[Rule] = Field([], max_length=MOST_RULES, description="A row is held out if any one of them picks it.")

    @property
    def conditions(self) -> list[Condition]:
        return [condition for rule in self.rules for condition in rule.conditions]

    def as_rules(self) -> list[Rule]:
        """Return all the rules, with the entries of `tags` written as rules too."""
        by_tags = [[Condition(tag=tag, value=value) for tag, value in wanted.items()] for wanted in self.tags]
        return [Rule(when=conditions) for conditions in by_tags if conditions] + self.rules

    def following(self, before: Corpus, after: Corpus) -> HeldOut:
        """Return a copy whose row numbers point at the same items in a corpus that was generated again."""
        old_items = before.items()
        held = {old_items[row] for row in self.rows if row < len(old_items)}
        return self.replace(rows=[row for row, item in enumerate(after.items()) if item in held])

    def by_rule(self, dataset: Dataset) -> Mask:
        """Return a mask of the rows that any rule picks."""
        held = np.zeros(len(dataset), bool)
        for rule in self.as_rules():
            held |= rule.mask(dataset)
        return held

    def by_row(self, count: int, share: float, seed: int) -> Mask:
        """Return a mask of the rows that are listed, and of a random `share` of all rows."""
        held = np.zeros(count, bool)
        shuffled = np.random.default_rng(seed).permutation(count)
        held[shuffled[: round(share * count)]] = True
        held[[row for row in self.rows if row < count]] = True
        return held
