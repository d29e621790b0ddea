"""Generating a grammar's items: all of them if there are few enough, and otherwise a sample."""

from __future__ import annotations

import math
import sys
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, count, product
from random import Random
from typing import NamedTuple

from raamsim.data.grammar.rules import Alternative, Levels, Members, Rules, levels_of, levels_to
from raamsim.data.text import counted, excerpt
from raamsim.errors import UserError
from raamsim.limits import MAX_ITEMS, MAX_SENTENCE_WORDS, MAX_TREE_DEPTH, MAX_TREE_WORDS


class Phrase(NamedTuple):
    """A piece of text that one alternative made from its `parts`. Only a tree has a `depth` above 0."""

    text: str
    translation: str
    depth: int
    alternative: Alternative
    parts: Sequence[Phrase]


class TooMuchWork(Exception):
    """Raised when a `WorkLimit` is used up."""


class WorkLimit:
    """A number of steps that may be spent. Counting steps, not seconds, gives the same items on every computer."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooMuchWork


class PhraseBuilder:
    """Joins the phrases of an alternative's symbols into one sentence or tree."""

    def __init__(self, rules: Rules) -> None:
        self._makes_trees, self._is_paired = rules.makes_trees, rules.is_paired
        self.most_words = MAX_TREE_WORDS if rules.makes_trees else MAX_SENTENCE_WORDS
        self.has_met_long_phrase = False

    @staticmethod
    def cost(alternative: Alternative) -> int:
        return 4 + size_of(alternative.members) + size_of(alternative.translation) // 2

    def phrase(self, alternative: Alternative, parts: Sequence[Phrase]) -> Phrase | None:
        """Return the phrase that an alternative makes of these parts, or None if it is too long for a network."""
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
    """Return a tree's text and its depth. Empty parts are left out, and a lone part gets no brackets."""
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


def list_all(rules: Rules, levels: Levels, builder: PhraseBuilder, depth: int, limit: WorkLimit) -> list[list[Phrase]]:
    """Return all the start symbol's phrases at each level, down to `depth`.

    Raise `TooMuchWork` if there are too many.
    """
    phrases: dict[str, list[Phrase]] = {symbol: [] for symbol in levels.order}
    # For each symbol, how many of its phrases there were at the end of each level.
    ends: dict[str, list[int]] = {symbol: [] for symbol in levels.order}
    seen: dict[str, set[tuple[str, str]]] = {symbol: set() for symbol in levels.order}
    costs = {alternative: builder.cost(alternative) for alternative in levels.floors}

    def up_to(symbol: str, level: int) -> int:
        return ends[symbol][level] if level >= 0 else 0

    def combinations(alternative: Alternative, level: int) -> Iterator[tuple[Phrase, ...]]:
        """Yield the lists of parts that give exactly this level, grouped by the first part that is deepest."""
        symbols = [use.symbol for use in alternative.uses]
        deepest = [level - drop for drop in levels.drops[alternative]]
        whole = [range(up_to(symbol, at)) for symbol, at in zip(symbols, deepest, strict=True)]
        shallower = [range(up_to(symbol, at - 1)) for symbol, at in zip(symbols, deepest, strict=True)]
        batches = [whole]
        if level > levels.floors[alternative]:
            newest = [range(len(old), len(every)) for old, every in zip(shallower, whole, strict=True)]
            batches = [[*shallower[:at], new, *whole[at + 1 :]] for at, new in enumerate(newest) if new]
        for spans in batches:
            size = math.prod(map(len, spans))
            limit.spend(len(spans) + size * costs[alternative])
            if size:
                pools = [phrases[symbol][span.start : span.stop] for symbol, span in zip(symbols, spans, strict=True)]
                yield from product(*pools)

    last_with_phrases, longest_step = 0, levels.longest_step
    for level in range(levels_to(depth, rules)) if levels.is_exact else count():
        if level > last_with_phrases + longest_step:
            break
        for symbol in levels.order:
            for alternative in rules.alternatives[symbol]:
                limit.spend(5 + len(alternative.uses))
                if level < levels.floors[alternative]:
                    continue
                for parts in combinations(alternative, level):
                    phrase = builder.phrase(alternative, parts)
                    if phrase and phrase.depth <= depth and phrase[:2] not in seen[symbol]:
                        seen[symbol].add(phrase[:2])
                        phrases[symbol].append(phrase)
                        last_with_phrases = level
            ends[symbol].append(len(phrases[symbol]))
    bounds = ends[rules.start]
    return [phrases[rules.start][first:last] for first, last in zip([0, *bounds], bounds, strict=False)]


# Rules within rules. It keeps a draw well inside Python's stack.
_MOST_NESTED = 300
_MOST_STEPS_A_DRAW = 20_000


class _Way(NamedTuple):
    """One way to make a phrase of some level. Each use has its symbol, and the least and most that its level may be."""

    alternative: Alternative
    cost: int
    uses: list[tuple[str, int, int]]
    chance: float


class Sampler:
    """Draws random phrases of a chosen level, following the grammar's weights."""

    def __init__(
        self, rules: Rules, levels: Levels, builder: PhraseBuilder, level_count: int, seed: int, limit: WorkLimit
    ) -> None:
        self._rules, self._levels, self._builder, self._limit = rules, levels, builder, limit
        self.random = Random(seed).random
        self._give_up_at = 0
        # For each symbol: the chance of each level, and of that level or less.
        self._chances: dict[str, list[float]] = {symbol: [] for symbol in levels.order}
        self._totals: dict[str, list[float]] = {symbol: [] for symbol in levels.order}
        self._ways: dict[str, list[tuple[list[_Way], list[float]]]] = {symbol: [] for symbol in levels.order}
        last_with_phrases, longest_step = 0, levels.longest_step
        for level in range(level_count):
            if level > last_with_phrases + longest_step:
                break
            for symbol in levels.order:
                self._add_level(symbol, level)
                if self._chances[symbol][level]:
                    last_with_phrases = level

    def level_chances(self) -> list[float]:
        return self._chances[self._rules.start]

    def possible_levels(self) -> list[int]:
        return [level for level, chance in enumerate(self.level_chances()) if chance]

    def any_level(self) -> int:
        return self._pick(self._totals[self._rules.start])

    def draw(self, level: int, answer: str = "") -> Phrase | None:
        """Draw an item of this level, with any `answer` given. Return None if there is none, or it grew too large."""
        self._give_up_at = self._limit.steps - _MOST_STEPS_A_DRAW
        ways, totals = self._ways[self._rules.start][level]
        if answer:
            ways = [way for way in ways if way.alternative.translation == (answer,)]
            totals = list(accumulate(way.chance for way in ways))
        return self._draw(ways, totals, 0) if ways else None

    def _draw(self, ways: list[_Way], totals: list[float], nesting: int) -> Phrase | None:
        alternative, cost, uses, _ = ways[self._pick(totals)]
        self._limit.spend(cost)
        if nesting > _MOST_NESTED or self._limit.steps < self._give_up_at:
            return None
        parts = []
        for used, least, most in uses:
            level = most if least == most else self._pick(self._totals[used][: most + 1])
            part = self._draw(*self._ways[used][level], nesting + 1)
            if part is None:
                return None
            parts.append(part)
        return self._builder.phrase(alternative, parts)

    def _pick(self, totals: list[float]) -> int:
        # Rounding must not pick past the last entry that has a chance.
        return bisect(totals, min(self.random() * totals[-1], math.nextafter(totals[-1], 0)))

    def _add_level(self, symbol: str, level: int) -> None:
        ways, chances = [], []
        for alternative in self._rules.alternatives[symbol]:
            for uses in self._spans(alternative, level):
                chance = alternative.weight * math.prod(self._chance(*use) for use in uses)
                if chance:
                    ways.append(_Way(alternative, self._builder.cost(alternative), uses, chance))
                    chances.append(chance)
        self._ways[symbol].append((ways, list(accumulate(chances))))
        self._chances[symbol].append(math.fsum(chances))
        self._totals[symbol].append(math.fsum(self._chances[symbol]))

    def _spans(self, alternative: Alternative, level: int) -> list[list[tuple[str, int, int]]]:
        """Return the ranges of levels that the uses may have, grouped by the first use that is deepest."""
        self._limit.spend(4 + 3 * len(alternative.uses) ** 2)
        floor = self._levels.floors[alternative]
        drops = self._levels.drops[alternative]
        whole = [(use.symbol, 0, level - drop) for use, drop in zip(alternative.uses, drops, strict=True)]
        if level <= floor:
            return [whole] if level == floor else []
        shallower = [(symbol, 0, most - 1) for symbol, _, most in whole]
        return [[*shallower[:at], (symbol, most, most), *whole[at + 1 :]] for at, (symbol, _, most) in enumerate(whole)]

    def _chance(self, symbol: str, least: int, most: int) -> float:
        if most < 0:
            return 0
        return self._chances[symbol][most] if least == most else self._totals[symbol][most]


USUAL_SAMPLE = 500
_STEPS_TO_LIST, _STEPS_TO_LIST_AN_ITEM, _STEPS_TO_SAMPLE = 150_000, 35, 1_000_000
# After this many draws in a row that give nothing new, a level is taken to have no more.
_MOST_FAILED_DRAWS = 150
_SPARE_LEVELS = 4


class GeneratedItem(NamedTuple):
    """A phrase and its depth. A sentence has depth 1, and 1 more for each level of embedding."""

    phrase: Phrase
    depth: int


class Generated(NamedTuple):
    items: list[GeneratedItem]
    is_recursive: bool
    is_sample: bool
    notices: list[str]


def generate(
    rules: Rules,
    depth: int,
    most: int | None = None,
    seed: int = 1,
    has_old_depths: bool = False,
    answers: Sequence[str] = (),
) -> Generated:
    """Generate a grammar's items, or a sample of `most` in which any `answers` have equal shares.

    Only a recursive grammar is cut at `depth`. With no `most`, a finite one gives all that a corpus can hold.
    """
    levels, builder = levels_of(rules, has_old_depths), PhraseBuilder(rules)
    if not levels.is_recursive:
        depth = MAX_TREE_DEPTH
    room = most or (USUAL_SAMPLE if levels.is_recursive else MAX_ITEMS)
    whole: _ItemSet | None = None
    with suppress(TooMuchWork):
        listed = list_all(rules, levels, builder, depth, WorkLimit(_STEPS_TO_LIST + _STEPS_TO_LIST_AN_ITEM * room))
        whole = _ItemSet(rules, depth)
        for level, phrases in enumerate(listed):
            for phrase in phrases:
                whole.add(phrase, level)
    chosen, wanted = whole, most or USUAL_SAMPLE
    if chosen is None or len(chosen.items) > room:
        chosen = _sample(rules, levels, builder, _ItemSet(rules, depth), wanted, seed, answers)
        if whole:
            chosen.top_up(whole, wanted, seed)
    if not chosen.items:
        raise UserError(_why_none(rules, levels, builder, depth, is_listed=whole is not None))
    items = sorted(chosen.items.values(), key=lambda item: item.depth) if levels.is_recursive else chosen.items.values()
    notices = [_summary(chosen, whole, wanted, levels.is_recursive, bool(answers))]
    if builder.has_met_long_phrase:
        notices.append(f"Any of more than {builder.most_words} words are left out.")
    if ambiguous := (whole or chosen).ambiguous:
        notices.append(f"Some, such as {excerpt(ambiguous)}, have several translations. One is kept.")
    return Generated(list(items), levels.is_recursive, chosen is not whole, notices)


def depth_chances(rules: Rules, depth: int, has_old_depths: bool) -> list[float]:
    """Return the probability that a grammar's sentence has depth 1, depth 2, and so on to `depth`."""
    levels = levels_of(rules, has_old_depths)
    # The items were generated within a limit already, so this needs none.
    return Sampler(rules, levels, PhraseBuilder(rules), depth, 0, WorkLimit(sys.maxsize)).level_chances()


class _ItemSet:
    """The items found so far. Each text is kept once, because a network can give an input only one answer."""

    def __init__(self, rules: Rules, depth: int) -> None:
        self.rules, self.depth = rules, depth
        self.items: dict[str, GeneratedItem] = {}
        self.ambiguous = ""

    def add(self, phrase: Phrase, level: int) -> bool:
        depth = phrase.depth if self.rules.makes_trees else level + 1
        if not phrase.text or (self.rules.is_paired and not phrase.translation) or not 1 <= depth <= self.depth:
            return False
        if earlier := self.items.get(phrase.text):
            if earlier.phrase.translation != phrase.translation:
                self.ambiguous = self.ambiguous or phrase.text
            return False
        self.items[phrase.text] = GeneratedItem(phrase, depth)
        return True

    def top_up(self, whole: _ItemSet, wanted: int, seed: int) -> None:
        """Add random items from the full list until there are enough. Drawing seldom finds the unlikely ones."""
        random = Random(seed).random
        others = sorted((text for text in whole.items if text not in self.items), key=lambda _: random())
        self.items |= {text: whole.items[text] for text in others[: wanted - len(self.items)]}


def _sample(
    rules: Rules,
    levels: Levels,
    builder: PhraseBuilder,
    chosen: _ItemSet,
    wanted: int,
    seed: int,
    answers: Sequence[str],
) -> _ItemSet:
    """Draw items until there are enough. Levels and answers take turns, so that each gets its share."""
    level_count = levels_to(chosen.depth, rules) + (0 if levels.is_exact else _SPARE_LEVELS)
    with suppress(TooMuchWork):
        sampler = Sampler(rules, levels, builder, level_count, seed, WorkLimit(_STEPS_TO_SAMPLE))
        possible = sampler.possible_levels() if levels.is_recursive else sampler.possible_levels()[:1]
        turns = list(product(possible, answers or [""]))
        while turns and len(chosen.items) < wanted:
            level, answer = turn = turns.pop(0)
            for _ in range(_MOST_FAILED_DRAWS):
                level = level if levels.is_recursive else sampler.any_level()
                phrase = sampler.draw(level, answer)
                if phrase and chosen.add(phrase, level):
                    turns.append(turn)
                    break
    return chosen


def _noun(rules: Rules) -> str:
    if rules.is_paired:
        return "pair"
    return "tree" if rules.makes_trees else "sentence"


def _summary(chosen: _ItemSet, whole: _ItemSet | None, wanted: int, is_recursive: bool, has_answers: bool) -> str:
    amount = counted(len(chosen.items), "question" if has_answers else _noun(chosen.rules))
    if chosen.rules.is_paired and chosen.rules.makes_trees and not has_answers:
        amount += " of trees"
    cut = f" down to depth {chosen.depth}" if is_recursive else ""
    if chosen is whole:
        summary = f"{amount}: all that it makes{cut}."
    elif whole:
        summary = f"{amount}: a sample of the {len(whole.items):,} that it makes{cut}."
    else:
        summary = f"{amount}: a sample, as it makes too many to list{cut}."
        if len(chosen.items) < wanted:
            summary += " No more could be drawn quickly."
    if is_recursive:
        counts = sorted(Counter(item.depth for item in chosen.items.values()).items())
        summary += f" By depth: {', '.join(f'{number:,} at {depth}' for depth, number in counts)}."
    return summary


def _why_none(rules: Rules, levels: Levels, builder: PhraseBuilder, depth: int, is_listed: bool) -> str:
    if builder.has_met_long_phrase:
        return f"it makes nothing short enough. An item may have {builder.most_words} words at most."
    if not is_listed:
        return "this grammar is too large to draw from. Use fewer rules, or a smaller depth."
    needs = "A tree needs two words" if rules.makes_trees else "An item needs a word"
    needs += ", and a translation." if rules.is_paired else "."
    if levels.is_recursive:
        return f"it makes no {_noun(rules)} down to depth {depth}. Try a greater depth. {needs}"
    return f"it makes no {_noun(rules)}. {needs}"
