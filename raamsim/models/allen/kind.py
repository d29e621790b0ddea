"""Allen's network as a kind: its settings, its defaults, and the captions of its steps."""

from typing import Any

import numpy as np

from raamsim.errors import UserError
from raamsim.importing.corpora import Imported
from raamsim.limits import MAX_HIDDEN
from raamsim.models.allen.family import FamilyTree
from raamsim.models.allen.measurements import measure
from raamsim.models.allen.network import Recurrent, RecurrentRecipe, RecurrentSettings, RecurrentSpec
from raamsim.models.allen.taxonomy import Taxonomy
from raamsim.models.common.defaults import answering
from raamsim.models.common.kind import Architecture, NetworkKind
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.specs import words_of
from raamsim.models.common.trace import Step
from raamsim.tasks.task import AnswerTask


class RecurrentNarrator(Narrator):
    network: Recurrent
    shows_guesses = True
    output_actor = "answer layer"

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        settings = self.network.settings
        step.detail = "The state starts at 0."
        if step.moves:
            step.detail = f"The state is {settings.beta:g} × the last hidden pattern + {settings.mu:g} × itself."
        if not is_last:
            step.detail = f"The word drives its own hidden unit with a fixed {settings.input_on:+g}. {step.detail}"


_FEWEST_HIDDEN, _MOST_SPARE_HIDDEN = 40, 96
_QUICK_UPDATES, _PAPER_PRESENTATIONS = 8_000, 1_500_000


def design(data: Imported) -> dict[str, Any]:
    items, words = len(data.corpus.rows), len(words_of(data.corpus, data.corpus.columns[0], data.notation))
    if words > MAX_HIDDEN:
        raise UserError(
            f"the questions have {words:,} different words. Each needs a hidden unit of its own, "
            f"and the limit is {MAX_HIDDEN:,}."
        )
    hidden = min(max(2 * words, _FEWEST_HIDDEN), words + _MOST_SPARE_HIDDEN, MAX_HIDDEN)
    batch = 16 if items < 500 else 64
    paper = {"task": "answer", "epochs": int(np.clip(_PAPER_PRESENTATIONS // items, 100, 10_000)), "rate": 0.01}
    quick = {
        "task": "answer",
        "epochs": int(np.clip(_QUICK_UPDATES * batch // items, 60, 2_000)),
        "rate": round(min(0.02, 1.6 / hidden), 4),
        "fade": 0.5,
        "fade_to": 0.05,
    }
    return {
        "network": answering("recurrent", data),
        "settings": {"hidden": hidden},
        "recipes": {
            "paper": {"weight_range": 0.2, "hidden_bias": -3, "stages": [paper]},
            "quick": {"weight_range": 0.5, "hidden_bias": -3, "batch": batch, "stages": [quick]},
        },
    }


RECURRENT = NetworkKind(
    name="recurrent",
    spec=RecurrentSpec,
    network=Recurrent,
    tasks=(AnswerTask,),
    settings=RecurrentSettings,
    recipe=RecurrentRecipe,
    narrator=RecurrentNarrator,
    measure=measure,
    low_error=0.05,
    sources=(Taxonomy, FamilyTree),
    architectures=(Architecture.usual("allen", "Questions: Allen's recurrent network", AnswerTask, design),),
)
