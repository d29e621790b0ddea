"""The feed-forward network as the registry lists it."""

from raamsim.data.corpus import ItemSource
from raamsim.models.common.kind import Measurements, NetworkKind
from raamsim.models.feedforward.network import FeedForward, FeedForwardSpec
from raamsim.tasks.task import AnswerTask


def measure(network: FeedForward, source: ItemSource) -> Measurements:
    """Follow the last training item from its word, through the first hidden unit, to its right answer's output."""
    row = int(network.epoch_rows(0)[-1])
    _, (input_unit, output_unit) = network.training_item(network.recipe.stages[0], row)
    hidden = network.encode(network.question, [network.dataset.structures[network.question][row]])
    weight_in = float(network.weights.matrix(network.encoder)[0, input_unit])
    bias = float(network.weights.bias(network.encoder)[0])
    output = float(network.through([network.read_out], hidden)[0, output_unit])
    return {
        "path.weight_in": weight_in,
        "path.bias": bias,
        "path.sum": weight_in + bias,
        "path.hidden": float(hidden[0, 0]),
        "path.weight_out": float(network.weights.matrix(network.read_out)[output_unit, 0]),
        "path.output": output,
        "path.error": 1 - output,
        "path.slope": output * (1 - output),
    }


FEED_FORWARD = NetworkKind(
    name="feed-forward", spec=FeedForwardSpec, network=FeedForward, tasks=(AnswerTask,), measure=measure
)
