"""What the stepper says about a feed-forward network."""

from raamsim.data.text import counted
from raamsim.models.common.events import Cycle
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Query
from raamsim.models.common.trace import Step


class FeedForwardNarrator(Narrator):
    def explain(self, step: Step, cycle: Cycle, query: Query) -> None:
        numbers = counted(self.network.settings.hidden, "number")
        step.title = "Encode"
        step.text = f'The input unit for "{query.structure[0]}" is on, and the encoder turns that into {numbers}.'

    def explain_learning(self, step: Step, events: list[object], wanted: list[str]) -> None:
        step.text = f'The output for "{wanted[0]}" should be 1, and the others 0.'
