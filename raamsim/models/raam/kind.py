"""RAAMs as the registry lists them."""

from collections.abc import Sequence
from typing import Any

from raamsim.data.lexicon import Lexicon
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported
from raamsim.models.common.kind import Architecture, NetworkKind
from raamsim.models.raam.design import advice, design
from raamsim.models.raam.designs import DESIGNS
from raamsim.models.raam.measurements import measure
from raamsim.models.raam.narrator import RaamNarrator
from raamsim.models.raam.network import Raam
from raamsim.models.raam.rules import TASKS, RaamRules
from raamsim.models.raam.spec import RaamRecipe, RaamSettings, RaamSpec

_PAIRS = "english\tspanish\nthe dog runs\tel perro corre\nthe cat sleeps\tel gato duerme"
_TREE_PAIRS = "(not (p and q))\t((not p) or (not q))\n(not (p or q))\t((not p) and (not q))"


def _with_nets(data: Imported, given: Sequence[Lexicon]) -> dict[str, Any]:
    if len(data.corpus.columns) < 2:
        raise UserError("a transformation net maps one column to another, and there is only one.")
    return design(data, given, by_transformation=True)


RAAM = NetworkKind(
    name="raam",
    spec=RaamSpec,
    network=Raam,
    tasks=tuple(TASKS),
    settings=RaamSettings,
    recipe=RaamRecipe,
    narrator=RaamNarrator,
    measure=measure,
    designs=DESIGNS,
    rules=RaamRules(),
    architectures=(
        Architecture("raam", "Pairs: RAAMs that translate through one pattern", "pairs", _PAIRS, design, advice=advice),
        Architecture(
            "transform", "Pairs: separate RAAMs and transformation nets", "pairs", _PAIRS, _with_nets, advice=advice
        ),
        Architecture("raam", "Sentences: a sequential RAAM", "sentences", "the dog runs\nthe old cat sleeps", design),
        Architecture("raam", "Trees: a tree RAAM", "trees", "((the dog) runs)\n((the (old cat)) sleeps)", design),
        Architecture("transform", "Pairs of trees: RAAMs and transformation nets", "trees", _TREE_PAIRS, _with_nets),
    ),
)
