"""The gated encoder-decoder as the registry lists it."""

from raamsim.errors import UserError
from raamsim.models.common.designs import Plan
from raamsim.models.common.kind import Architecture, NetworkKind
from raamsim.models.common.rules import Rules
from raamsim.models.gated.design import design
from raamsim.models.gated.narrator import GatedNarrator
from raamsim.models.gated.network import GatedNetwork
from raamsim.models.gated.spec import GatedSettings, GatedSpec

_PAIRS = "command\tactions\njump twice\tJUMP JUMP\nwalk and jump\tWALK JUMP"


class GatedRules(Rules):
    def goals(self, plan: Plan, task: str) -> list[str]:
        return ["translate"]

    def check(self, plan: Plan) -> None:
        if "paper" in plan.recipes:
            raise UserError("A gated network has no paper recipe: it is not in the papers of 1991.")
        super().check(plan)


GATED = NetworkKind(
    name="gated",
    spec=GatedSpec,
    network=GatedNetwork,
    tasks=("translate",),
    settings=GatedSettings,
    narrator=GatedNarrator,
    architectures=(
        Architecture("gated", "Pairs: a gated encoder-decoder, as of 2014", "pairs", _PAIRS, design, False),
    ),
    own_views=("beside",),
    rules=GatedRules(),
)
