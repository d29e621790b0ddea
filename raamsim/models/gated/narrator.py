"""What the stepper says about a gated encoder-decoder."""

import numpy as np

from raamsim.data.trees import Path, Structure
from raamsim.engine.layers import Layer
from raamsim.engine.program import trace
from raamsim.models.common.decoding import STOP, Decoding
from raamsim.models.common.events import Cycle
from raamsim.models.common.narrator import RAN_AWAY, Narrator
from raamsim.models.common.network import Query
from raamsim.models.common.trace import Step
from raamsim.models.gated.network import GatedNetwork

_GATES = "Two gates read it and the old state, and decide how much of each unit is consulted, and replaced."


class GatedNarrator(Narrator):
    network: GatedNetwork
    cycle_title = "Encode"

    def layer_title(self, layer: Layer) -> str:
        encoders = [direction.encoder for direction in self.network.directions.values()]
        is_encoder = any(layer in (cell.codes, cell.gates, cell.proposal) for cell in encoders)
        return "gated encoder" if is_encoder else "gated decoder"

    def pattern_name(self, column: str, structure: Structure, path: Path) -> str:
        return f"“{self.network.language(column).show(structure[: path[0] + 1])}”"

    def explain(self, step: Step, cycle: Cycle, query: Query) -> None:
        step.text = f'The learned code of "{query.structure[cycle.number]}" enters. {_GATES}'

    def explain_learning(self, step: Step, events: list[object], wanted: list[str]) -> None:
        word = "the end mark" if wanted[0] == STOP else f'"{wanted[0]}"'
        step.title, step.text = "Compare", f"Fed the right last word, the decoder should give {word}."

    def decoding_steps(self, query: Query, decoding: Decoding, last: Step) -> list[Step]:
        network, column, pops = self.network, query.route.target, decoding.pops()
        words, item = network.words_of(column), network.turn_of(query.route).items[0]
        said: list[str] = []
        steps: list[Step] = []
        for number, pop in enumerate(pops):
            word, fed = pop.words[0], said[-1] if said else STOP
            assert word
            given = np.concatenate([np.array(words) == fed, 2 * pop.input - 1]).astype(np.float32)
            frame = trace(network.constants, item, network.weights, given)
            if word.text != STOP:
                said.append(word.text)
            feeding = f'Fed "{fed}"' if number else "Fed a start mark"
            giving = "the end mark" if word.text == STOP else f'"{word.text}"'
            text = f"{feeding}, the decoder changes its state, and then finds {giving} the likeliest word."
            step = Step("decode", f"Decode {number + 1} of {len(pops)}", text, column, tuple(said), (number,))
            for event in item[0].events:
                step.show_any(network, event, frame)
            step.words = [word]
            step.film = [*(steps[-1].film if steps else []), (f"state {number}", pop.input)]
            steps.append(step)
        if decoding.ran_away[0]:
            steps[-1].text += RAN_AWAY
        return steps

    def overview(self, query: Query, cycle: int | None = None) -> Step:
        """A turn of the encoder, and the decoder's first turn from there."""
        encoding = self.encoding_steps(query)
        step = encoding[-1 if cycle is None else min(cycle, len(encoding) - 1)]
        decoding = self.network.decode(query.route, step.units[self.network.state][None], most_cycles=1)
        step.gatings += self.decoding_steps(query, decoding, step)[0].gatings
        return step
