"""Elman's network as a kind: its settings, its defaults, and the captions of its steps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from raamsim.data.lexicon import Lexicon
from raamsim.engine.layers import Layer
from raamsim.importing.corpora import Imported
from raamsim.models.common.decoding import Pop
from raamsim.models.common.kind import Architecture, NetworkKind
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.specs import words_of
from raamsim.models.common.trace import Step
from raamsim.models.elman.measurements import measure
from raamsim.models.elman.network import Elman, ElmanRecipe, ElmanSettings, ElmanSpec
from raamsim.tasks.next_word import NextWordTask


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


_STREAM_WORDS, _WORDS_LEARNED = 10_000, 200_000
_SPARE_WORDS = "newword", "newword2", "newword3"
_SPARE_LETTERS = "#", "@", "§"


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    column, rows = data.corpus.columns[0], len(data.corpus.rows)
    words = sum(len(data.notation.split(cell)) for cell in data.corpus.cells(column))
    repeats = max(1, _STREAM_WORDS // words)
    epochs = int(np.clip(_WORDS_LEARNED // (repeats * words), 6, 20))
    known = words_of(data.corpus, column, data.notation)
    spare = [word for word in (_SPARE_LETTERS if data.notation.letters else _SPARE_WORDS) if word not in known][:1]
    paper = {"task": "answer", "epochs": epochs, "rate": 0.1, "momentum": 0}
    # Real sentences are few for their words, and would be learned by rote.
    rate, decay = (0.005, 0) if data.grammar else (0.002, 0.1)
    quick = {"task": "answer", "epochs": epochs, "rate": rate, "fade": 0.5}
    return {
        "network": {"kind": "elman", "sentence": column, "spare_words": spare, "notation": data.notation},
        "settings": {"hidden": 150, "stream": repeats * rows},
        "recipes": {
            "paper": {"weight_range": 0.5, "run_up": 16, "stages": [paper]},
            "quick": {"batch": 8, "decay": decay, "stages": [quick]},
        },
    }


_TITLE = "Sentences: Elman's network predicts the next word"
_EXAMPLE = "the dog chased a cat\nthe cat slept"
ELMAN = NetworkKind(
    name="elman",
    spec=ElmanSpec,
    network=Elman,
    tasks=(NextWordTask,),
    settings=ElmanSettings,
    recipe=ElmanRecipe,
    narrator=ElmanNarrator,
    measure=measure,
    architectures=(Architecture("elman", _TITLE, "sentences", NextWordTask, _EXAMPLE, design),),
)
