"""What the stepper says about Allen's network."""

import numpy as np

from raamsim.data.trees import Structure
from raamsim.engine.layers import Layer
from raamsim.models.allen.network import Recurrent
from raamsim.models.common.events import Cycle
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Query
from raamsim.models.common.trace import Step


class RecurrentNarrator(Narrator):
    network: Recurrent

    def layer_title(self, layer: Layer) -> str:
        return "encoder" if layer == self.network.state_layer else "answer layer"

    def label_inputs(self, step: Step, cycle: Cycle, structure: Structure) -> None:
        """The word's unit is lit too. No layer reads it, so no frame holds it."""
        word, _ = self.input_names(cycle, structure)
        words = self.network.input
        step.units[words] = np.array([name == word for name in words.unit_names], np.float32)
        step.label(words, [word or "(none)"])

    def explain(self, step: Step, cycle: Cycle, query: Query) -> None:
        settings = self.network.settings
        self.show_guess(step, query, self.network.answer_layer)
        state = "The state starts at 0."
        if cycle.number:
            state = f"The state is {settings.beta:g} × the last hidden pattern + {settings.mu:g} × itself."
        word, _ = self.input_names(cycle, query.structure)
        if word:
            step.text = f'"{word}" drives its own hidden unit with a fixed {settings.input_on:+g}. {state}'
        else:
            step.text = f"The empty cycle: no word is on, so only the state drives the hidden units. {state}"

    def explain_learning(self, step: Step, events: list[object], wanted: list[str]) -> None:
        reach = "through every cycle" if self.network.method.is_end_to_end else "through the last cycle only"
        step.text = f'After the empty cycle, "{wanted[0]}" should be on. The correction goes {reach}.'
