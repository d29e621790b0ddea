"""What a kind of network tells the designer: its ready-made designs, and what can work."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from raamsim.data.caches import kept
from raamsim.data.corpus import Corpus
from raamsim.models.common.settings import Recipe, Settings
from raamsim.models.common.specs import Lexicons, NetworkSpec

Fact = TypeVar("Fact")


@dataclass(frozen=True)
class Plan:
    """The parts of a scenario that a design reads. It may change any but the corpus and its split."""

    network: NetworkSpec
    lexicons: Lexicons
    settings: Settings
    recipes: Mapping[str, Recipe]
    corpus: Corpus = field(compare=False)
    # Whether each row is held out. Without it, none is taken to be.
    held_out: NDArray[np.bool_] | None = field(default=None, compare=False)
    _facts: dict[Hashable, Any] = field(default_factory=dict, compare=False)

    def replace(self, **changes: Any) -> Plan:
        return replace(self, **changes)

    def fact(self, key: Hashable, find: Callable[[], Fact]) -> Fact:
        """Something about the corpus, found once for all the plans that come from this one."""
        return kept(self._facts, key, find)

    def training_rows(self, only: dict[str, str], *filled: str) -> NDArray[np.bool_]:
        """Whether each row is trained on, has these tags, and has something in these columns."""
        rows = np.ones(len(self.corpus.rows), bool) if self.held_out is None else ~self.held_out
        for tag, value in only.items():
            rows = rows & self._has(tag, value)
        for column in filled:
            rows = rows & ~self._has(column, "")
        return rows

    def _has(self, heading: str, value: str) -> NDArray[np.bool_]:
        cells = self.fact(("cells", heading), lambda: np.array(self.corpus.cells(heading), object))
        return self.fact(("has", heading, value), lambda: np.asarray(cells == value))


class Design(NamedTuple):
    """A network and its stages, for any data that it suits."""

    name: str
    title: str
    about: str
    apply: Callable[[Plan], Plan]
    # Why it can't work on a plan's data, or "" if it can.
    obstacle: Callable[[Plan], str]
    is_used_by: Callable[[Plan], bool]
