"""A grammar's rules, which of them can be used, and how deeply they nest."""

import heapq
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

# A word, the number of one of the alternative's uses of a symbol, or a group in brackets.
Member: TypeAlias = "str | int | tuple[Member, ...]"
Members: TypeAlias = tuple[Member, ...]


class Use(NamedTuple):
    """One use of a symbol in an alternative. Its `label`, such as NP/2, tells it from the other uses."""

    symbol: str
    label: str


@dataclass(eq=False)
class Alternative:
    """One right-hand side of a rule. `weight` is its probability, given its symbol.

    With no `=>`, the `translation` is the same as the `members`.
    """

    symbol: str
    text: str
    uses: list[Use]
    members: Members
    translation: Members
    weight: float = 1


class Rules(NamedTuple):
    """A grammar, with only the symbols that `start` leads to and the alternatives that can end in words."""

    start: str
    alternatives: dict[str, list[Alternative]]
    is_paired: bool
    makes_trees: bool
    notices: list[str]


def ending_alternatives(alternatives: dict[str, list[Alternative]]) -> dict[str, list[Alternative]]:
    """Return the alternatives that can end in words, for each symbol that has any."""
    waiting = {one: {use.symbol for use in one.uses} for group in alternatives.values() for one in group}
    users: dict[str, list[Alternative]] = {symbol: [] for symbol in alternatives}
    for alternative, symbols in waiting.items():
        for symbol in symbols:
            users[symbol].append(alternative)
    ready = [alternative for alternative, symbols in waiting.items() if not symbols]
    while ready:
        symbol = ready.pop().symbol
        for user in users.pop(symbol, []):
            waiting[user].remove(symbol)
            if not waiting[user]:
                ready.append(user)
    return {
        symbol: [alternative for alternative in group if not waiting[alternative]]
        for symbol, group in alternatives.items()
        if symbol not in users
    }


def endless_symbol(start: str, alternatives: dict[str, list[Alternative]], ending: dict[str, list[Alternative]]) -> str:
    """Return a symbol that always leads back to itself, and so keeps the start symbol from ending."""
    symbol, passed = start, set()
    while symbol not in passed:
        passed.add(symbol)
        symbol = next(use.symbol for use in alternatives[symbol][0].uses if use.symbol not in ending)
    return symbol


def reached_symbols(start: str, alternatives: dict[str, list[Alternative]]) -> list[str]:
    order, seen = [start], {start}
    for symbol in order:
        for alternative in alternatives[symbol]:
            for use in alternative.uses:
                if use.symbol not in seen:
                    seen.add(use.symbol)
                    order.append(use.symbol)
    return order


class Levels(NamedTuple):
    """How much depth each alternative adds to a phrase.

    A phrase's level is its alternative's `floor` or, if that is greater, a part's level plus its `drop`. In `order`, a
    symbol comes after those that it uses with no drop. Unless it `is_exact`, empty parts or loops of lone symbols can
    leave a tree shallower than its level.
    """

    order: list[str]
    floors: dict[Alternative, int]
    drops: dict[Alternative, list[int]]
    is_recursive: bool
    is_exact: bool

    @property
    def longest_step(self) -> int:
        return max(1, *self.floors.values(), *(drop for drops in self.drops.values() for drop in drops))


def levels_of(rules: Rules, has_old_depths: bool = False) -> Levels:
    """Work out the levels. With `has_old_depths`, a loop counts wherever a walk from the start first closes it."""
    floors, drops = {}, {}
    for group in rules.alternatives.values():
        for alternative in group:
            parts = list(placed(alternative.members)) if rules.makes_trees else []
            floors[alternative] = max((depth for _, depth in parts), default=0)
            depths = dict(parts)
            drops[alternative] = [depths.get(number, 0) for number in range(len(alternative.uses))]
    children_first, returns = _walk(rules, {alternative: [0] * len(alternative.uses) for alternative in drops})
    if returns and not rules.makes_trees and not has_old_depths:
        for alternative, number in _embeddings(rules, children_first):
            drops[alternative][number] = 1
    order, level_returns = _walk(rules, drops)
    for alternative, number in level_returns:
        drops[alternative][number] = 1
    is_exact = not rules.makes_trees or (not level_returns and all(alternative.members for alternative in drops))
    return Levels(order, floors, drops, bool(returns), is_exact)


def _embeddings(rules: Rules, children_first: list[str]) -> Iterator[tuple[Alternative, int]]:
    """Find the uses that make a sentence one level deeper: in each loop of rules, the use of its most optional symbol.

    In the loop from a noun phrase to a relative clause and back, that is the clause, which only longer sentences
    have. So one clause is one level, whether it is singular or plural, and in whatever order the rules are written.
    """
    rank = _how_optional(rules, children_first)
    users: dict[str, list[tuple[Alternative, int]]] = {symbol: [] for symbol in rules.alternatives}
    used: dict[str, set[str]] = {symbol: set() for symbol in rules.alternatives}
    for symbol, group in rules.alternatives.items():
        for alternative in group:
            for number, use in enumerate(alternative.uses):
                users[use.symbol].append((alternative, number))
                used[symbol].add(use.symbol)
    for symbol in rules.alternatives:
        inside, waiting = {symbol}, [symbol]
        while waiting:
            found = [other for other in used[waiting.pop()] - inside if rank[other] <= rank[symbol]]
            inside.update(found)
            waiting += found
        yield from ((alternative, number) for alternative, number in users[symbol] if alternative.symbol in inside)


def _how_optional(rules: Rules, children_first: list[str]) -> dict[str, tuple[float, int]]:
    """Rank each symbol by the length of the shortest sentence that has it, and then by how near to the start it is."""
    shortest = dict.fromkeys(rules.alternatives, math.inf)

    def length(alternative: Alternative) -> float:
        words = sum(isinstance(member, str) for member in alternative.members)
        return words + sum(shortest[use.symbol] for use in alternative.uses)

    before = None
    while shortest != before:
        before = dict(shortest)
        for symbol in children_first:
            shortest[symbol] = min(map(length, rules.alternatives[symbol]))

    # This is Dijkstra's search, in which a step costs the words that an alternative adds to its symbol's shortest.
    rank: dict[str, tuple[float, int]] = {}
    waiting = [(shortest[rules.start], 0, rules.start)]
    while waiting:
        words, steps, symbol = heapq.heappop(waiting)
        if symbol not in rank:
            rank[symbol] = words, -steps
            for alternative in rules.alternatives[symbol]:
                longer = words - shortest[symbol] + length(alternative)
                for use in alternative.uses:
                    heapq.heappush(waiting, (longer, steps + 1, use.symbol))
    return rank


def placed(members: Members, depth: int = 0) -> Iterator[tuple[str | int, int]]:
    """Yield each word and use, with the number of brackets around it."""
    inside = depth + 1 if len(members) > 1 else depth
    for member in members:
        if isinstance(member, tuple):
            yield from placed(member, inside)
        else:
            yield member, inside


def _walk(rules: Rules, drops: Mapping[Alternative, list[int]]) -> tuple[list[str], list[tuple[Alternative, int]]]:
    """Search depth first along the uses with no drop.

    Return the symbols as they finish, and the uses that close a loop.
    """

    def level_uses(symbol: str) -> Iterator[tuple[Alternative, int]]:
        for alternative in rules.alternatives[symbol]:
            yield from ((alternative, number) for number, drop in enumerate(drops[alternative]) if not drop)

    finished: dict[str, None] = {}
    returns = []
    for root in rules.alternatives:
        path = {} if root in finished else {root: level_uses(root)}
        while path:
            symbol = next(reversed(path))
            step = next(path[symbol], None)
            if step is None:
                path.popitem()
                finished[symbol] = None
                continue
            alternative, number = step
            used = alternative.uses[number].symbol
            if used in path:
                returns.append(step)
            elif used not in finished:
                path[used] = level_uses(used)
    return list(finished), returns
