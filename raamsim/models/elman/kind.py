"""Elman's network as a kind: its settings, its defaults, and the captions of its steps."""

from typing import Any

from raamsim.importing.corpora import Imported
from raamsim.models.common.defaults import predicting, stream_and_epochs
from raamsim.models.common.kind import Architecture, NetworkKind
from raamsim.models.common.predicting import PredictingNarrator
from raamsim.models.common.specs import words_of
from raamsim.models.common.trace import Step
from raamsim.models.elman.measurements import measure
from raamsim.models.elman.network import Elman, ElmanRecipe, ElmanSpec
from raamsim.tasks.next_word import NextWordTask


class ElmanNarrator(PredictingNarrator):
    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        origin = "is a copy of the last hidden pattern" if step.moves else "was left by the end of an earlier sentence"
        step.detail = f"The word enters beside the context, which {origin}."


_SPARE_WORDS = "newword", "newword2", "newword3"
_SPARE_LETTERS = "#", "@", "§"


def design(data: Imported) -> dict[str, Any]:
    column, (stream, epochs) = data.corpus.columns[0], stream_and_epochs(data)
    known = words_of(data.corpus, column, data.notation)
    spare = [word for word in (_SPARE_LETTERS if data.notation.letters else _SPARE_WORDS) if word not in known][:1]
    paper = {"task": "answer", "epochs": epochs, "rate": 0.1, "momentum": 0}
    # Real sentences are few for their words, and would be learned by rote.
    rate, decay = (0.005, 0) if data.grammar else (0.002, 0.1)
    quick = {"task": "answer", "epochs": epochs, "rate": rate, "fade": 0.5}
    return {
        "network": predicting("elman", data) | {"spare_words": spare},
        "settings": {"hidden": 150, "stream": stream},
        "recipes": {
            "paper": {"weight_range": 0.5, "run_up": 16, "stages": [paper]},
            "quick": {"batch": 8, "decay": decay, "stages": [quick]},
        },
    }


_TITLE = "Sentences: Elman's network predicts the next word"
ELMAN = NetworkKind(
    name="elman",
    spec=ElmanSpec,
    network=Elman,
    tasks=(NextWordTask,),
    recipe=ElmanRecipe,
    narrator=ElmanNarrator,
    measure=measure,
    architectures=(Architecture.usual("elman", _TITLE, NextWordTask, design),),
)
