"""A grammar's rules, and which of them can be used."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

# A word, the number of one of the alternative's uses of a symbol, or a group in brackets.
Member: TypeAlias = "str | int | tuple[Member, ...]"
Members: TypeAlias = tuple[Member, ...]


class Use(NamedTuple):
    """A symbol in an alternative. Its `label`, such as NP/2, tells it from the others."""

    symbol: str
    label: str


@dataclass(eq=False)
class Alternative:
    """`weight` is its share of its symbol's. With no `=>`, the `translation` is the `members` again."""

    symbol: str
    text: str
    uses: list[Use]
    members: Members
    translation: Members
    weight: float = 1


class Rules(NamedTuple):
    """Only the symbols that the `start` leads to, and the alternatives that can come to an end."""

    start: str
    alternatives: dict[str, list[Alternative]]
    is_paired: bool
    makes_trees: bool
    notices: list[str]


def ending_alternatives(alternatives: dict[str, list[Alternative]]) -> dict[str, list[Alternative]]:
    """The alternatives from which words can be reached, for each symbol that has any."""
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
    """One that leads back to itself, and so keeps the start from ending."""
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
