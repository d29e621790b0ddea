"""How a scenario describes Allen's network, and its settings."""

from typing import Literal

from pydantic import Field

from raamsim.data.corpus import Corpus
from raamsim.data.language import Language, Notation
from raamsim.data.lexicon import Vocabulary
from raamsim.data.spec import Name
from raamsim.models.common.settings import Recipe, Settings, setting
from raamsim.models.common.specs import Lexicons, NetworkSpec, words_of


class RecurrentSpec(NetworkSpec):
    """Allen's recurrent network. It has an input for each word of the questions."""

    kind: Literal["recurrent"]
    question: Name = "question"
    answer: Name = "answer"
    spare_inputs: list[Name] = Field([], max_length=100, description="Words that no question uses.")
    notation: Notation = Notation()

    @property
    def columns(self) -> list[str]:
        return [self.question, self.answer]

    @property
    def one_word_columns(self) -> list[str]:
        return [self.answer]

    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        whole = self.notation.replace(letters=False)  # An answer is one word, even if the questions are letters.
        return {
            self.question: Language(Vocabulary(self._input_words(corpus)), notation=self.notation),
            self.answer: Language(Vocabulary(words_of(corpus, self.answer, whole)), notation=whole),
        }

    def hidden_units_needed(self, corpus: Corpus, lexicons: Lexicons) -> int:
        return len(self._input_words(corpus))

    def _input_words(self, corpus: Corpus) -> list[str]:
        return list(dict.fromkeys(words_of(corpus, self.question, self.notation) + self.spare_inputs))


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
