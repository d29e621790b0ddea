"""What Allen's network adds to the captions of a trace."""

from raamsim.engine.layers import Layer
from raamsim.models.allen.network import Recurrent
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.trace import Step


class RecurrentNarrator(Narrator):
    network: Recurrent
    shows_guesses = True

    def layer_title(self, layer: Layer) -> str:
        return "encoder" if layer == self.network.state_layer else "answer layer"

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        settings = self.network.settings
        step.detail = "The state starts at 0."
        if step.moves:
            step.detail = f"The state is {settings.beta:g} × the last hidden pattern + {settings.mu:g} × itself."
        if not is_last:
            step.detail = f"The word drives its own hidden unit with a fixed {settings.input_on:+g}. {step.detail}"
