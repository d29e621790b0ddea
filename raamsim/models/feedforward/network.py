"""The feed-forward network: an encoder squeezes one word into the hidden units, and a decoder reads the answer."""

from typing import Literal

from pydantic import ConfigDict, Field

from raamsim.data.corpus import ItemSource
from raamsim.data.spec import Name
from raamsim.engine.tape import Tape, Vector
from raamsim.errors import UserError
from raamsim.models.common.events import Cycle
from raamsim.models.common.groups import Group
from raamsim.models.common.kind import Measurements, NetworkKind
from raamsim.models.common.network import Blueprint, Query
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.specs import AnswerSpec
from raamsim.tasks.task import AnswerTask


class FeedForwardSpec(AnswerSpec):
    """One word in and one word out, with a unit for each. Nothing is kept from one word to the next."""

    # In a scenario's file, the question's column is given as "word".
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    kind: Literal["feed-forward"]
    question: Name = Field("word", alias="word")

    @property
    def one_word_columns(self) -> list[str]:
        return self.columns


class FeedForward(OneWordNetwork):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.input = Group.of_words("input", "input", 0, self.words.words)
        self.encoder = self.add_layer("encoder", self.input, self.hidden)
        self.add_read_out("decoder", label="output", softmax=False)

    def listen(self, tape: Tape, length: int, is_training: bool) -> Vector:
        tape.record(Cycle.of_word(self.question, 0, self.input))
        tape.steps += 1
        return tape.apply(self.encoder, tape.fetch(self.word_codes, slot=0))

    def query(self, text: str, route: str | None = None) -> Query:
        query = super().query(text, route)
        if len(query.structure) > 1:
            raise UserError("This network takes only one word, because it has no memory for earlier words.")
        return query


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
