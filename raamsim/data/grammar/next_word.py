"""The probability of each next word under a grammar's weights, given the words so far.

This is Earley's parser with probabilities, after Stolcke (1995). It reads from left to right, and keeps each rule that
is part-way through. Loops of rules that read no word, such as left recursion, are summed once, as matrices.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.data.grammar.rules import Rules

Chances = NDArray[np.float64]
# A member of a rule: a word, or the number of a symbol.
Member = str | int
# Stands for the end of the sentence, among the words that may come next.
END = ""

_WHOLE = 0  # The number of an added symbol, whose only rule is the start and then END.
_MOST_DOUBLINGS, _MOST_ROUNDS = 30, 1_000


class _Production(NamedTuple):
    symbol: int
    members: tuple[Member, ...]
    weight: float


class _DottedRule(NamedTuple):
    """A rule of which `done` members have been read. It began when the words so far were `origin`."""

    rule: int
    done: int
    origin: Prefix


@dataclass(eq=False)
class Prefix:
    """The parser's state after some words. `following` has the probability of each next word, and of END.

    Each place in `waiting`, under its next member, has two probabilities: that of reaching it from the start of the
    sentence, and that of the words that it has read itself. `starting` is how likely each symbol is to begin here.
    """

    length: int
    waiting: dict[Member, dict[_DottedRule, tuple[float, float]]] = field(default_factory=dict)
    starting: Chances = field(default_factory=lambda: np.zeros(0))
    following: dict[str, float] = field(default_factory=dict)
    longer: dict[object, Prefix] = field(default_factory=dict)


class Parser:
    """Follows sentences through a grammar. Sentences that start alike share the work."""

    def __init__(self, rules: Rules) -> None:
        number = {symbol: at for at, symbol in enumerate(rules.alternatives, 1)}
        self._rules = [_Production(_WHOLE, (number[rules.start], END), 1.0)]
        for symbol, group in rules.alternatives.items():
            for one in group:
                members = (number[one.uses[at].symbol] if isinstance(at, int) else str(at) for at in one.members)
                self._rules.append(_Production(number[symbol], tuple(members), one.weight))
        self._empty = _chances_of_nothing(self._rules, len(number) + 1)

        # For each member, the rules in which it can come first, with its place there and the chance of that.
        self._corners: dict[Member, list[tuple[int, int, float]]] = defaultdict(list)
        first, alone = np.zeros((2, len(number) + 1, len(number) + 1))
        for at, rule in enumerate(self._rules[1:], 1):
            for place, chance in self._skipping(rule, 0):
                if place < len(rule.members):
                    member = rule.members[place]
                    self._corners[member].append((at, place, rule.weight * chance))
                    if isinstance(member, int):
                        rest = dict(self._skipping(rule, place + 1)).get(len(rule.members), 0)
                        first[rule.symbol, member] += rule.weight * chance
                        alone[rule.symbol, member] += rule.weight * chance * rest
        self._comes_first, self._stands_alone = _closure(first), _closure(alone)
        self._first_words: dict[int, list[tuple[str, float]]] = defaultdict(list)
        for member, corners in self._corners.items():
            for at, _, chance in corners if isinstance(member, str) else ():
                self._first_words[self._rules[at].symbol].append((str(member), chance))
        self._classes = self._word_classes()

        self.start = Prefix(0)
        self._add(self.start, _DottedRule(0, 0, self.start), 1.0, 1.0)
        self._predict(self.start)

    def after(self, prefix: Prefix, word: str) -> Prefix | None:
        """Return the state after one more word, or None if the grammar doesn't allow that word here."""
        chance = prefix.following.get(word) if word != END else 0
        if not chance:
            return None
        key = self._classes.get(word, word)
        if key not in prefix.longer:
            prefix.longer[key] = self._read(prefix, word, chance)
        return prefix.longer[key]

    def _read(self, before: Prefix, word: str, chance: float) -> Prefix:
        prefix = Prefix(before.length + 1)
        # For each earlier prefix, how likely each symbol is to reach exactly from there to here.
        finished: dict[Prefix, Chances] = defaultdict(lambda: np.zeros(len(self._empty)))
        # Dividing by the word's chance makes every probability one that is given the words so far.
        self._pass_over(word, 1 / chance, before, prefix, finished)
        while finished:
            origin = max(finished, key=lambda earlier: earlier.length)
            spans = self._stands_alone @ finished.pop(origin)
            for symbol in np.flatnonzero(spans).tolist():
                self._pass_over(symbol, float(spans[symbol]), origin, prefix, finished)
        self._predict(prefix)
        return prefix

    def _pass_over(
        self, member: Member, chance: float, origin: Prefix, prefix: Prefix, finished: dict[Prefix, Chances]
    ) -> None:
        """Move on every rule that waited at `origin` for a member which has now been read."""
        places = list(origin.waiting.get(member, {}).items())
        for at, done, weight in self._corners.get(member, ()):
            if reach := float(origin.starting[self._rules[at].symbol]):
                places.append((_DottedRule(at, done, origin), (reach * weight, weight)))
        for place, (reach, own) in places:
            ending = self._add(prefix, place._replace(done=place.done + 1), reach * chance, own * chance)
            # A symbol that is nothing but another symbol has been counted already, by `_stands_alone`.
            if ending and (isinstance(member, str) or place.origin is not origin):
                finished[place.origin][self._rules[place.rule].symbol] += ending

    def _add(self, prefix: Prefix, place: _DottedRule, reach: float, own: float) -> float:
        """Add a place, and those after any members that can be empty. Returns the chance that its rule ends here."""
        rule = self._rules[place.rule]
        for done, chance in self._skipping(rule, place.done):
            if done == len(rule.members):
                return own * chance
            waiting, moved = prefix.waiting.setdefault(rule.members[done], {}), place._replace(done=done)
            reach_so_far, own_so_far = waiting.get(moved, (0.0, 0.0))
            waiting[moved] = reach_so_far + reach * chance, own_so_far + own * chance
        return 0.0

    def _predict(self, prefix: Prefix) -> None:
        wanted, following = np.zeros(len(self._empty)), defaultdict[str, float](float)
        for member, places in prefix.waiting.items():
            reach = sum(reach for reach, _ in places.values())
            if isinstance(member, str):
                following[member] += reach
            else:
                wanted[member] = reach
        prefix.starting = wanted @ self._comes_first
        for symbol, reach in enumerate(prefix.starting.tolist()):
            for word, chance in self._first_words.get(symbol, ()) if reach else ():
                following[word] += reach * chance
        total = sum(following.values())
        prefix.following = {word: chance / total for word, chance in following.items() if chance}

    def _skipping(self, rule: _Production, done: int) -> Iterator[tuple[int, float]]:
        """Yield `done`, and each later place that is reached if the members between are empty, with its chance."""
        chance = 1.0
        yield done, chance
        for at in range(done, len(rule.members)):
            member = rule.members[at]
            chance *= 0 if isinstance(member, str) else self._empty[member]
            if not chance:
                return
            yield at + 1, chance

    def _word_classes(self) -> dict[str, object]:
        """Group the words that are whole alternatives of just one symbol. Any word of a group leaves the same state."""
        homes = defaultdict(set)
        for at, rule in enumerate(self._rules):
            for member in rule.members:
                if isinstance(member, str):
                    homes[member].add(rule.symbol if len(rule.members) == 1 else -1 - at)
        return {word: min(own) for word, own in homes.items() if len(own) == 1 and min(own) >= 0}


def _chances_of_nothing(rules: list[_Production], symbols: int) -> list[float]:
    """Return the probability that each symbol gives no word at all."""
    wordless = [rule for rule in rules if not any(isinstance(member, str) for member in rule.members)]
    chances = [0.0] * symbols
    for _ in range(_MOST_ROUNDS):
        before, chances = chances, [0.0] * symbols
        for rule in wordless:
            chances[rule.symbol] += rule.weight * math.prod(before[int(member)] for member in rule.members)
        if chances == before:
            break
    return chances


def _closure(step: Chances) -> Chances:
    """Sum the chances over any number of steps, from none up. It never subtracts, so what can't happen stays at 0."""
    total = np.eye(len(step))
    for _ in range(_MOST_DOUBLINGS):
        longer = total + total @ step
        if np.array_equal(longer, total):
            break
        total, step = longer, step @ step
    return total
