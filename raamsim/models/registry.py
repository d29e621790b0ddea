"""Every kind of network. The schema, import, the form and the views look here."""

from raamsim.models.allen.kind import RECURRENT
from raamsim.models.common.kind import Measurements, NetworkKind, Source
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Network
from raamsim.models.common.settings import Setting
from raamsim.models.elman.kind import ELMAN
from raamsim.models.feedforward.kind import FEED_FORWARD
from raamsim.models.gated.kind import GATED
from raamsim.models.raam.kind import RAAM

KINDS: dict[str, NetworkKind] = {}
# The settings of all the kinds.
SETTINGS: dict[str, Setting] = {}


def register(kind: NetworkKind) -> None:
    KINDS[kind.name] = kind
    SETTINGS.update(kind.declared)


register(RAAM)
register(RECURRENT)
register(FEED_FORWARD)
register(ELMAN)
register(GATED)


def narrator_of(network: Network) -> Narrator:
    return KINDS[network.spec.kind].narrator(network)


def measure(network: Network, source: Source) -> Measurements:
    """Its paper's measurements of a network, as named numbers."""
    measure_kind = KINDS[network.spec.kind].measure
    return measure_kind(network, source) if measure_kind else {}
