"""What the stepper says about Elman's network."""

from raamsim.engine.layers import Layer
from raamsim.models.common.decoding import Decoding
from raamsim.models.common.events import Cycle
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Query
from raamsim.models.common.trace import Step
from raamsim.models.elman.network import Elman


class ElmanNarrator(Narrator):
    network: Elman

    def layer_title(self, layer: Layer) -> str:
        return "encoder" if layer == self.network.hidden_layer else "predictor"

    def explain(self, step: Step, cycle: Cycle, query: Query) -> None:
        network = self.network
        self.show_guess(step, query, network.output_layer)
        context = "which is a copy of the last hidden pattern"
        if not cycle.number:
            context = "which was left by the end of an earlier sentence"
        step.text = f'"{query.structure[cycle.number]}" enters beside the context, {context}.'

    def explain_learning(self, step: Step, events: list[object], wanted: list[str]) -> None:
        reach = "through every cycle" if self.network.method.is_end_to_end else "through this cycle only"
        step.text = f'This time "{wanted[0]}" came next, so its unit should be on. The correction goes {reach}.'

    def decoding_steps(self, query: Query, decoding: Decoding, last: Step) -> list[Step]:
        [step] = super().decoding_steps(query, decoding, last)
        word, activity = step.words[0].candidates[0]
        step.title = "Prediction"
        step.text = (
            f'Each output says how likely its word is to come next. The likeliest is "{word}", at {activity:.2f}.'
        )
        return [step]
