"""What a kind of network tells the designer: its ready-made designs, and what can work."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from raamsim.data.corpus import Corpus
from raamsim.models.common.settings import Recipe, Settings
from raamsim.models.common.specs import Lexicons, NetworkSpec


class Plan(NamedTuple):
    """The parts of a scenario that a design reads. It may change any but the corpus."""

    network: NetworkSpec
    lexicons: Lexicons
    settings: Settings
    recipes: Mapping[str, Recipe]
    corpus: Corpus


class Design(NamedTuple):
    """A network and its stages, for any data that it suits."""

    name: str
    title: str
    about: str
    apply: Callable[[Plan], Plan]
    # Why it can't work on a plan's data, or "" if it can.
    obstacle: Callable[[Plan], str]
    is_used_by: Callable[[Plan], bool]
