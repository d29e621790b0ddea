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

from raamsim.data.grammar.rules import Alternative, Members, Rules, levels_of
from raamsim.data.text import counted, excerpt
from raamsim.errors import UserError
from raamsim.limits import MAX_ITEMS, MAX_SENTENCE_WORDS, MAX_TREE_DEPTH, MAX_TREE_WORDS


class Phrase(NamedTuple):
    """A piece of text that one alternative made from its `parts`.

    Part of a sentence has `depth` 0. A whole sentence has 1, and 1 more for each level of embedding.
    """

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


def _cost(alternative: Alternative) -> int:
    return 4 + size_of(alternative.members) + size_of(alternative.translation) // 2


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

    def __init__(self, generator: Generator, level_count: int, seed: int, limit: WorkLimit) -> None:
        levels = generator.levels
        self._generator, self._rules, self._limit = generator, generator.rules, limit
        self.random = Random(seed).random
        self._give_up_at = 0
        # For each symbol: the chance of each level, and of that level or less.
        self.chances: dict[str, list[float]] = {symbol: [] for symbol in levels.order}
        self._totals: dict[str, list[float]] = {symbol: [] for symbol in levels.order}
        self._ways: dict[str, list[tuple[list[_Way], list[float]]]] = {symbol: [] for symbol in levels.order}
        last_with_phrases, longest_step = 0, levels.longest_step
        for level in range(level_count):
            if level > last_with_phrases + longest_step:
                break
            for symbol in levels.order:
                self._add_level(symbol, level)
                if self.chances[symbol][level]:
                    last_with_phrases = level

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
        return self._generator.phrase(alternative, parts)

    def _pick(self, totals: list[float]) -> int:
        # Rounding must not pick past the last entry that has a chance.
        return bisect(totals, min(self.random() * totals[-1], math.nextafter(totals[-1], 0)))

    def _add_level(self, symbol: str, level: int) -> None:
        ways = []
        for alternative in self._rules.alternatives[symbol]:
            for uses in self._spans(alternative, level):
                chance = alternative.weight * math.prod(self._chance(*use) for use in uses)
                if chance:
                    ways.append(_Way(alternative, _cost(alternative), uses, chance))
        chances = [way.chance for way in ways]
        self._ways[symbol].append((ways, list(accumulate(chances))))
        self.chances[symbol].append(math.fsum(chances))
        self._totals[symbol].append(math.fsum(self.chances[symbol]))

    def _spans(self, alternative: Alternative, level: int) -> list[list[tuple[str, int, int]]]:
        """Return the ranges of levels that the uses may have, grouped by the first use that is deepest."""
        self._limit.spend(4 + 3 * len(alternative.uses) ** 2)
        floor = self._generator.levels.floors[alternative]
        drops = self._generator.levels.drops[alternative]
        whole = [(use.symbol, 0, level - drop) for use, drop in zip(alternative.uses, drops, strict=True)]
        if level <= floor:
            return [whole] if level == floor else []
        shallower = [(symbol, 0, most - 1) for symbol, _, most in whole]
        return [[*shallower[:at], (symbol, most, most), *whole[at + 1 :]] for at, (symbol, _, most) in enumerate(whole)]

    def _chance(self, symbol: str, least: int, most: int) -> float:
        if most < 0:
            return 0
        return self.chances[symbol][most] if least == most else self._totals[symbol][most]


USUAL_SAMPLE = 500
_STEPS_TO_LIST, _STEPS_TO_LIST_AN_ITEM, _STEPS_TO_SAMPLE = 150_000, 35, 1_000_000
# After this many draws in a row that give nothing new, a level is taken to have no more.
_MOST_FAILED_DRAWS = 150
_SPARE_LEVELS = 4
# The items found so far, by their text.
_Items = dict[str, Phrase]


class Generator:
    """Makes a grammar's items. Only a recursive grammar is cut at `depth`."""

    def __init__(self, rules: Rules, depth: int, has_old_depths: bool) -> None:
        self.rules, self.levels = rules, levels_of(rules, has_old_depths)
        self.depth = depth if self.levels.is_recursive else MAX_TREE_DEPTH
        # Level 0 is a sentence of depth 1, or a tree's lone word.
        self.level_count = self.depth + 1 if rules.makes_trees else self.depth
        self.most_words = MAX_TREE_WORDS if rules.makes_trees else MAX_SENTENCE_WORDS
        self.noun = "pair" if rules.is_paired else "tree" if rules.makes_trees else "sentence"
        self.has_met_long_phrase = False
        self.ambiguous = ""  # An item that has several translations.

    def generate(self, most: int | None, seed: int, answers: Sequence[str]) -> tuple[list[Phrase], bool, list[str]]:
        """Return the items, whether they are a sample, and some notices. In a sample, any `answers` have equal shares.

        With no `most`, a finite grammar gives all that a corpus can hold.
        """
        is_recursive, wanted = self.levels.is_recursive, most or USUAL_SAMPLE
        room = most or (USUAL_SAMPLE if is_recursive else MAX_ITEMS)
        whole: _Items | None = None
        with suppress(TooMuchWork):
            listed = self._list_all(WorkLimit(_STEPS_TO_LIST + _STEPS_TO_LIST_AN_ITEM * room))
            whole = {}
            for level, phrases in enumerate(listed):
                for phrase in phrases:
                    self._add(whole, phrase, level)
        chosen = whole
        if chosen is None or len(chosen) > room:
            chosen = self._sample(wanted, seed, answers)
            if whole:  # Drawing seldom finds the unlikely items, so any that are still wanted come from the list.
                random = Random(seed).random
                others = sorted((text for text in whole if text not in chosen), key=lambda _: random())
                chosen |= {text: whole[text] for text in others[: wanted - len(chosen)]}
        if not chosen:
            raise UserError(self._why_none(is_listed=whole is not None))
        items = sorted(chosen.values(), key=lambda item: item.depth) if is_recursive else list(chosen.values())
        notices = [self._summary(chosen, whole, wanted, bool(answers))]
        if self.has_met_long_phrase:
            notices.append(f"Any of more than {self.most_words} words are left out.")
        if self.ambiguous:
            notices.append(f"Some, such as {excerpt(self.ambiguous)}, have several translations. One is kept.")
        return items, chosen is not whole, notices

    def phrase(self, alternative: Alternative, parts: Sequence[Phrase]) -> Phrase | None:
        """Return the phrase that an alternative makes of these parts, or None if it is too long for a network."""
        depth, translation = 0, ""
        if self.rules.makes_trees:
            text, depth = _tree(alternative.members, [(part.text, part.depth) for part in parts])
            if self.rules.is_paired:
                translation, _ = _tree(alternative.translation, [(part.translation, 0) for part in parts])
        else:
            text = _sentence(alternative.members, [part.text for part in parts])
            if self.rules.is_paired:
                translation = _sentence(alternative.translation, [part.translation for part in parts])
        if text.count(" ") >= self.most_words or translation.count(" ") >= self.most_words:
            self.has_met_long_phrase = True
            return None
        return Phrase(text, translation, depth, alternative, parts)

    def _add(self, items: _Items, phrase: Phrase, level: int) -> bool:
        """Add a phrase if it is a new item. A text is kept once, as a network can give an input only one answer."""
        depth = phrase.depth if self.rules.makes_trees else level + 1
        if not phrase.text or (self.rules.is_paired and not phrase.translation) or not 1 <= depth <= self.depth:
            return False
        if earlier := items.get(phrase.text):
            if earlier.translation != phrase.translation:
                self.ambiguous = self.ambiguous or phrase.text
            return False
        items[phrase.text] = Phrase(phrase.text, phrase.translation, depth, phrase.alternative, phrase.parts)
        return True

    def _list_all(self, limit: WorkLimit) -> list[list[Phrase]]:
        """Return all the start symbol's phrases at each level. Raise `TooMuchWork` if there are too many."""
        rules, levels = self.rules, self.levels
        phrases: dict[str, list[Phrase]] = {symbol: [] for symbol in levels.order}
        # For each symbol, how many of its phrases there were at the end of each level.
        ends: dict[str, list[int]] = {symbol: [] for symbol in levels.order}
        seen: dict[str, set[tuple[str, str]]] = {symbol: set() for symbol in levels.order}
        costs = {alternative: _cost(alternative) for alternative in levels.floors}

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
                    pools = [phrases[name][span.start : span.stop] for name, span in zip(symbols, spans, strict=True)]
                    yield from product(*pools)

        last_with_phrases, longest_step = 0, levels.longest_step
        for level in range(self.level_count) if levels.is_exact else count():
            if level > last_with_phrases + longest_step:
                break
            for symbol in levels.order:
                for alternative in rules.alternatives[symbol]:
                    limit.spend(5 + len(alternative.uses))
                    if level < levels.floors[alternative]:
                        continue
                    for parts in combinations(alternative, level):
                        phrase = self.phrase(alternative, parts)
                        if phrase and phrase.depth <= self.depth and phrase[:2] not in seen[symbol]:
                            seen[symbol].add(phrase[:2])
                            phrases[symbol].append(phrase)
                            last_with_phrases = level
                ends[symbol].append(len(phrases[symbol]))
        bounds = ends[rules.start]
        return [phrases[rules.start][first:last] for first, last in zip([0, *bounds], bounds, strict=False)]

    def _sample(self, wanted: int, seed: int, answers: Sequence[str]) -> _Items:
        """Draw items until there are enough. Levels and answers take turns, so that each gets its share."""
        chosen: _Items = {}
        level_count = self.level_count + (0 if self.levels.is_exact else _SPARE_LEVELS)
        with suppress(TooMuchWork):
            sampler = Sampler(self, level_count, seed, WorkLimit(_STEPS_TO_SAMPLE))
            possible = [level for level, chance in enumerate(sampler.chances[self.rules.start]) if chance]
            turns = list(product(possible if self.levels.is_recursive else possible[:1], answers or [""]))
            while turns and len(chosen) < wanted:
                level, answer = turn = turns.pop(0)
                for _ in range(_MOST_FAILED_DRAWS):
                    level = level if self.levels.is_recursive else sampler.any_level()
                    phrase = sampler.draw(level, answer)
                    if phrase and self._add(chosen, phrase, level):
                        turns.append(turn)
                        break
        return chosen

    def _summary(self, chosen: _Items, whole: _Items | None, wanted: int, has_answers: bool) -> str:
        amount = counted(len(chosen), "question" if has_answers else self.noun)
        if self.rules.is_paired and self.rules.makes_trees and not has_answers:
            amount += " of trees"
        cut = f" down to depth {self.depth}" if self.levels.is_recursive else ""
        if chosen is whole:
            summary = f"{amount}: all that it makes{cut}."
        elif whole:
            summary = f"{amount}: a sample of the {len(whole):,} that it makes{cut}."
        else:
            summary = f"{amount}: a sample, as it makes too many to list{cut}."
            if len(chosen) < wanted:
                summary += " No more could be drawn quickly."
        if self.levels.is_recursive:
            counts = sorted(Counter(item.depth for item in chosen.values()).items())
            summary += f" By depth: {', '.join(f'{number:,} at {depth}' for depth, number in counts)}."
        return summary

    def _why_none(self, is_listed: bool) -> str:
        if self.has_met_long_phrase:
            return f"it makes nothing short enough. An item may have {self.most_words} words at most."
        if not is_listed:
            return "this grammar is too large to draw from. Use fewer rules, or a smaller depth."
        needs = "A tree needs two words" if self.rules.makes_trees else "An item needs a word"
        needs += ", and a translation." if self.rules.is_paired else "."
        if self.levels.is_recursive:
            return f"it makes no {self.noun} down to depth {self.depth}. Try a greater depth. {needs}"
        return f"it makes no {self.noun}. {needs}"


def depth_chances(rules: Rules, depth: int, has_old_depths: bool) -> list[float]:
    """Return the probability that a grammar's sentence has depth 1, depth 2, and so on to `depth`."""
    # The items were generated within a limit already, so this needs none.
    return Sampler(Generator(rules, depth, has_old_depths), depth, 0, WorkLimit(sys.maxsize)).chances[rules.start]
