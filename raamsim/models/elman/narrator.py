"""What Elman's network adds to the captions of a trace."""

from raamsim.engine.layers import Layer
from raamsim.models.common.decoding import Pop
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.trace import Step


class ElmanNarrator(Narrator):
    shows_guesses = True

    def layer_title(self, layer: Layer) -> str:
        return "predictor" if self.network.link(layer).target.role == "output" else "encoder"

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        origin = "is a copy of the last hidden pattern" if step.moves else "was left by the end of an earlier sentence"
        step.detail = f"The word enters beside the context, which {origin}."

    def explain_decoding(self, steps: list[Step], pops: list[Pop]) -> None:
        super().explain_decoding(steps, pops)
        steps[0].title = "Prediction"
        steps[0].detail += " Each output says how likely its word is to come next."

    def explain_learning(self, step: Step, events: list[object]) -> None:
        step.detail = "The target is the word that came next this time."
