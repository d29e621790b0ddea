"""The tree network as the registry lists it, with its captions and its defaults for imported data."""

from collections.abc import Iterator, Sequence
from typing import Any

from raamsim.data.lexicon import Lexicon
from raamsim.engine.layers import Layer
from raamsim.importing.corpora import Imported
from raamsim.models.common.decoding import Pop
from raamsim.models.common.designs import Plan, StageRules
from raamsim.models.common.kind import Architecture, NetworkKind
from raamsim.models.common.narrator import Narrator, phrases
from raamsim.models.common.trace import Step
from raamsim.models.tree.network import TreeNetwork, TreeSpec
from raamsim.tasks.task import AnswerTask

_UPDATES, _LEAST_EPOCHS, _MOST_EPOCHS = 3_000, 10, 1_000
_FEW_ITEMS = 500
_QUESTIONS = "question\tanswer\n(and true (not false))\ttrue\n(or false false)\tfalse"


class TreeNarrator(Narrator):
    network: TreeNetwork
    encoding_title = "Node"
    shows_guesses = True

    def layer_title(self, layer: Layer) -> str:
        return "read-out" if layer == self.network.read_out else "encoder"

    def short_title(self, layer: Layer) -> str:
        titles = {self.network.codes: "codes", self.network.lower: "layer 1", self.network.upper: "layer 2"}
        return titles.get(layer, "read-out")

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        step.caption = f"The encoder folds {phrases(step.inputs)} into one pattern."
        step.detail = "The same encoder is used at every node. The network is given the tree's structure."

    def explain_decoding(self, steps: list[Step], pops: list[Pop]) -> None:
        super().explain_decoding(steps, pops)
        steps[0].caption = f"The read-out takes the pattern at the top, and answers {phrases(steps[0].outputs)}."


class TreeStageRules(StageRules):
    def flaws(self, plan: Plan) -> Iterator[str]:
        if "paper" in plan.recipes:
            yield "A tree network has no paper recipe: it is not in the papers of 1991."
        yield from super().flaws(plan)


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported questions."""
    question, answer, *_ = data.corpus.columns
    batch = 8 if data.training_count < _FEW_ITEMS else 32
    epochs = min(max(_UPDATES * batch // data.training_count, _LEAST_EPOCHS), _MOST_EPOCHS)
    stage = {"task": "answer", "epochs": epochs, "rate": 0.02, "fade": 0.5}
    return {
        "network": {"kind": "tree", "question": question, "answer": answer, "notation": data.notation},
        "settings": {"hidden": 32},
        "recipes": {"quick": {"batch": batch, "decay": 0.03, "clip": 1.2, "weight_range": 0.5, "stages": [stage]}},
    }


_OFFER = Architecture(
    "tree", "Questions that are trees: a tree network", "questions", AnswerTask, _QUESTIONS, design, reads_trees=True
)
TREE = NetworkKind(
    name="tree",
    spec=TreeSpec,
    network=TreeNetwork,
    tasks=(AnswerTask,),
    narrator=TreeNarrator,
    architectures=(_OFFER,),
    rules=TreeStageRules(),
)
