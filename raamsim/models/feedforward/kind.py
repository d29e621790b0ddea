"""The feed-forward network as the registry lists it."""

from raamsim.data.corpus import ItemSource
from raamsim.models.common.kind import Measurements, NetworkKind
from raamsim.models.feedforward.network import FeedForward, FeedForwardSpec


def measure(network: FeedForward, source: ItemSource) -> Measurements:
    """From the last training item's word, through the first hidden unit, to the output of its right answer."""
    row = int(network.training(0).rows[-1])
    word, answer = (network.dataset.structures[column][row] for column in network.spec.columns)
    input_unit = network.unit_of(network.spec.word, word)
    output_unit = network.unit_of(network.spec.answer, answer)
    hidden = network.encode(network.spec.word, [word])
    weight_in = float(network.weights.matrix(network.encoder)[0, input_unit])
    bias = float(network.weights.bias(network.encoder)[0])
    output = float(network.through([network.decoder], hidden)[0, output_unit])
    return {
        "path.weight_in": weight_in,
        "path.bias": bias,
        "path.sum": weight_in + bias,
        "path.hidden": float(hidden[0, 0]),
        "path.weight_out": float(network.weights.matrix(network.decoder)[output_unit, 0]),
        "path.output": output,
        "path.error": 1 - output,
        "path.slope": output * (1 - output),
    }


FEED_FORWARD = NetworkKind(
    name="feed-forward", spec=FeedForwardSpec, network=FeedForward, tasks=("answer",), measure=measure
)
