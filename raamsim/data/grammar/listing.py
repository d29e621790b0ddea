"""Listing all that a grammar makes, from the shallowest phrases up."""

import math
from collections.abc import Iterator
from itertools import count, product

from raamsim.data.grammar.levels import Levels, levels_to
from raamsim.data.grammar.phrases import Allowance, Builder, Phrase
from raamsim.data.grammar.rules import Alternative, Rules


def list_all(rules: Rules, levels: Levels, builder: Builder, depth: int, allowance: Allowance) -> list[list[Phrase]]:
    """The start's phrases at each level, no deeper than `depth`. Raises `OutOfWork` if there are too many."""
    phrases: dict[str, list[Phrase]] = {symbol: [] for symbol in levels.order}
    # For each symbol, how many of its phrases there were at the end of each level.
    ends: dict[str, list[int]] = {symbol: [] for symbol in levels.order}
    seen: dict[str, set[tuple[str, str]]] = {symbol: set() for symbol in levels.order}
    costs = {alternative: builder.cost(alternative) for alternative in levels.floors}

    def up_to(symbol: str, level: int) -> int:
        return ends[symbol][level] if level >= 0 else 0

    def combinations(alternative: Alternative, level: int) -> Iterator[tuple[Phrase, ...]]:
        """Those of just this level. They are taken by the first part that is as deep as it may be."""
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
            allowance.spend(len(spans) + size * costs[alternative])
            if size:
                pools = [phrases[symbol][span.start : span.stop] for symbol, span in zip(symbols, spans, strict=True)]
                yield from product(*pools)

    last_fruitful, longest_step = 0, levels.longest_step
    for level in range(levels_to(depth, rules)) if levels.is_exact else count():
        if level > last_fruitful + longest_step:
            break
        for symbol in levels.order:
            for alternative in rules.alternatives[symbol]:
                allowance.spend(5 + len(alternative.uses))
                if level < levels.floors[alternative]:
                    continue
                for parts in combinations(alternative, level):
                    phrase = builder.phrase(alternative, parts)
                    if phrase and phrase.depth <= depth and phrase[:2] not in seen[symbol]:
                        seen[symbol].add(phrase[:2])
                        phrases[symbol].append(phrase)
                        last_fruitful = level
            ends[symbol].append(len(phrases[symbol]))
    bounds = ends[rules.start]
    return [phrases[rules.start][first:last] for first, last in zip([0, *bounds], bounds, strict=False)]
