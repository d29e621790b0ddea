"""The feed-forward network as the registry lists it."""

from raamsim.models.common.kind import NetworkKind
from raamsim.models.feedforward.measurements import measure
from raamsim.models.feedforward.narrator import FeedForwardNarrator
from raamsim.models.feedforward.network import FeedForward
from raamsim.models.feedforward.spec import FeedForwardSpec

FEED_FORWARD = NetworkKind(
    name="feed-forward",
    spec=FeedForwardSpec,
    network=FeedForward,
    tasks=("answer",),
    narrator=FeedForwardNarrator,
    measure=measure,
)
