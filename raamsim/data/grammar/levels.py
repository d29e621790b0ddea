"""How deep each alternative puts its symbols, so that a grammar can be unfolded one level at a time.

In trees, a level is a pair of brackets. In sentences, it is a symbol's return inside itself.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from raamsim.data.grammar.rules import Alternative, Members, Rules


class Levels(NamedTuple):
    """An alternative's level is its `floor`, or the most that a use's level and its `drop` add up to.

    In `order`, a symbol comes after those that it uses with no drop. Unless it `is_exact`, empty parts or loops
    of lone symbols can leave a tree shallower than its level.
    """

    order: list[str]
    floors: dict[Alternative, int]
    drops: dict[Alternative, list[int]]
    is_recursive: bool
    is_exact: bool

    @property
    def longest_step(self) -> int:
        return max(1, *self.floors.values(), *(drop for drops in self.drops.values() for drop in drops))


def levels_of(rules: Rules) -> Levels:
    floors, drops = {}, {}
    for group in rules.alternatives.values():
        for alternative in group:
            placed = list(_placed(alternative.members, 0)) if rules.makes_trees else []
            floors[alternative] = max((depth for _, depth in placed), default=0)
            depths = dict(placed)
            drops[alternative] = [depths.get(number, 0) for number in range(len(alternative.uses))]
    _, returns = _walk(rules, {alternative: [0] * len(alternative.uses) for alternative in drops})
    order, level_returns = _walk(rules, drops)
    for alternative, number in level_returns:
        drops[alternative][number] = 1
    is_exact = not rules.makes_trees or (not level_returns and all(alternative.members for alternative in drops))
    return Levels(order, floors, drops, bool(returns), is_exact)


def _placed(members: Members, depth: int) -> Iterator[tuple[str | int, int]]:
    """Each word and use, with the number of brackets round it."""
    inside = depth + 1 if len(members) > 1 else depth
    for member in members:
        if isinstance(member, tuple):
            yield from _placed(member, inside)
        else:
            yield member, inside


def _walk(rules: Rules, drops: Mapping[Alternative, list[int]]) -> tuple[list[str], list[tuple[Alternative, int]]]:
    """Depth first, along the uses with no drop: the symbols as they are finished, and the uses that close a loop."""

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


def levels_to(depth: int, rules: Rules) -> int:
    """How many levels there are, from 0, down to a depth. Sentences start at depth 1, and trees with a word, at 0."""
    return depth + 1 if rules.makes_trees else depth
