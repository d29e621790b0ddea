"""How a scenario describes Allen's network, and its settings."""

from typing import Literal

from raamsim.data.corpus import Corpus
from raamsim.models.common.settings import Recipe, Settings, setting
from raamsim.models.common.specs import AnswerSpec, Lexicons


class RecurrentSpec(AnswerSpec):
    """Allen's recurrent network. It has an input for each word of the questions."""

    kind: Literal["recurrent"]

    def hidden_units_needed(self, corpus: Corpus, lexicons: Lexicons) -> int:
        return len(self.languages(corpus, lexicons)[self.question].vocabulary.words)


class RecurrentSettings(Settings):
    mu: float = setting(
        0.5, "State memory μ", "How much of the state carries over to the next cycle.", "recurrent", "basic", ge=0, le=1
    )
    beta: float = setting(
        1.0, "Hidden-state copy β", "How strongly the hidden units are copied into the state.", "recurrent", ge=0, le=10
    )
    input_on: float = setting(
        6.0, "Input on", "The fixed input to the hidden unit of the word that is on.", "recurrent", ge=-30, le=30
    )
    input_off: float = setting(
        -1.0, "Input off", "The fixed input to the hidden unit of each word that is off.", "recurrent", ge=-30, le=30
    )
    balance_answers: bool = setting(
        False,
        "Balance the answers",
        "Repeat the questions that have a rarer answer, so that each answer is met about equally often.",
        "recurrent",
    )


class RecurrentRecipe(Recipe):
    hidden_bias: float = setting(
        0.0, "First hidden bias", "Added to each hidden unit's first bias.", "recurrent", "first weights", ge=-30, le=30
    )
    jitter: float = setting(
        0.0,
        "Jitter",
        "In training, noise of up to this much times its net input is added to each hidden unit.",
        "recurrent",
        ge=0,
        le=1,
    )
