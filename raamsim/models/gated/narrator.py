"""What a gated encoder-decoder adds to a trace: a decoder that is fed its own last word."""

import numpy as np

from raamsim.engine.layers import Layer
from raamsim.models.common.decoding import STOP, Pop
from raamsim.models.common.narrator import Narrator, phrases
from raamsim.models.common.network import Query
from raamsim.models.common.trace import Label, Step
from raamsim.models.common.trace_reader import START, TraceReader
from raamsim.models.gated.network import GatedNetwork


class GatedNarrator(Narrator):
    network: GatedNetwork
    encoding_title = "Encode"

    def layer_title(self, layer: Layer) -> str:
        is_encoder = any(layer in direction.encoder for direction in self.network.directions.values())
        return "gated encoder" if is_encoder else "gated decoder"

    def short_title(self, layer: Layer) -> str:
        titles: dict[Layer, str] = {}
        for direction in self.network.directions.values():
            for cell in (direction.encoder, direction.decoder):
                titles |= {cell.codes: "codes", cell.gates: "gates", cell.proposal: "proposal"}
        return titles.get(layer, "read-out")

    def name_actor(self, step: Step) -> None:
        super().name_actor(step)
        if step.phase == "decode":
            step.job = "is fed its last word, and gives the next"

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        step.detail = "Two gates decide how much of each unit of the old state is consulted, and how much is replaced."

    def play_decoder(self, reader: TraceReader, query: Query, step: Step, pop: Pop) -> None:
        fed = (reader.steps and reader.steps[-1].label) or Label(STOP, *START, is_mark=True)
        step.inputs.append(fed)
        given = np.concatenate([np.array(self.network.words_of(step.column)) == fed.word, 2 * pop.input - 1])
        reader.play(self.network.turn_of(query.route).items[0], step, given.astype(np.float32))
        # Rescaling the state rounds it a little, so the one that was really passed on is shown.
        assert step.pattern
        step.pattern.values = pop.output[-len(pop.input) :]

    def explain_decoding(self, steps: list[Step], pops: list[Pop]) -> None:
        said: list[str] = []
        for number, step in enumerate(steps):
            assert step.label
            deed = "gives the end mark, so the sentence is complete"
            if step.label.word != STOP:
                said.append(step.label.word)
                deed = f"gives {step.label.phrase}, and is fed that word and its own state for its next step"
            step.structure, step.path = tuple(said), (number,)
            step.caption = f"The {step.actor} {deed}."
            step.detail = f"It was fed {phrases(step.inputs[1:])}, and it gives the likeliest word from its new state."

    def explain_learning(self, step: Step, events: list[object]) -> None:
        step.detail = "While it learns, it is fed the right last word, whatever it gave."
