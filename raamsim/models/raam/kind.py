"""RAAMs as the registry lists them."""

from functools import partial

from raamsim.models.common.kind import Architecture, NetworkKind
from raamsim.models.raam.design import design
from raamsim.models.raam.designs import DESIGNS
from raamsim.models.raam.measurements import measure
from raamsim.models.raam.narrator import RaamNarrator
from raamsim.models.raam.network import Raam
from raamsim.models.raam.rules import TASKS, RaamRules
from raamsim.models.raam.spec import RaamRecipe, RaamSettings, RaamSpec

_PAIRS = "english\tspanish\nthe dog runs\tel perro corre\nthe cat sleeps\tel gato duerme"
_WITH_NETS = partial(design, by_transformation=True)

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
        Architecture("Pairs: a RAAM with a port for each column", "pairs", _PAIRS, design),
        Architecture("Pairs: separate RAAMs and transformation nets", "pairs", _PAIRS, _WITH_NETS),
        Architecture("Sentences: a sequential RAAM", "sentences", "the dog runs\nthe old cat sleeps", design),
        Architecture("Trees: a tree RAAM", "trees", "((the dog) runs)\n((the (old cat)) sleeps)", design),
    ),
)
