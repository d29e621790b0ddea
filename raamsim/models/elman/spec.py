"""How a scenario describes Elman's network, and its settings."""

from typing import Literal

from pydantic import Field

from raamsim.data.corpus import Corpus
from raamsim.data.language import Language, Notation
from raamsim.data.lexicon import Vocabulary
from raamsim.data.spec import Name
from raamsim.models.common.settings import Recipe, Settings, setting
from raamsim.models.common.specs import Lexicons, NetworkSpec, words_of
from raamsim.tasks.next_word import NEXT, SO_FAR

MOST_SENTENCES = 50_000


class ElmanSpec(NetworkSpec):
    """Elman's network. Each word of the sentences has an input unit and an output unit."""

    kind: Literal["elman"]
    sentence: Name = "sentence"
    spare_words: list[Name] = Field([], max_length=100, description="Words with units, that no sentence uses.")
    evenly_by: Name | None = Field(
        None, description="In a list of sentences, a tag whose values are to be equally likely."
    )
    broad_classes: dict[Name, list[Name]] = Field(
        {}, description="Such as nouns and verbs: for each, the grammar's word classes that belong to it."
    )
    notation: Notation = Notation()

    @property
    def columns(self) -> list[str]:
        return [self.sentence]

    @property
    def one_word_columns(self) -> list[str]:
        return [NEXT]

    def check(self, lexicons: Lexicons) -> None:
        if self.sentence in (SO_FAR, NEXT):
            raise ValueError(f'network: the column of sentences needs another name than "{self.sentence}"')

    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        words = list(dict.fromkeys(words_of(corpus, self.sentence, self.notation) + self.spare_words))
        return {self.sentence: Language(Vocabulary(words), notation=self.notation)}


class ElmanSettings(Settings):
    stream: int = setting(
        10_000,
        "Sentences in the stream",
        "So many sentences, or the whole corpus if that is more, are run together. An epoch is one pass over them.",
        "elman",
        ge=10,
        le=MOST_SENTENCES,
    )


class ElmanRecipe(Recipe):
    run_up: int = setting(
        2,
        "Run-up",
        "Before whatever it is asked, the network hears this many words, which set its context. "
        "Under the quick recipe, so it does before each training sentence.",
        "elman",
        "first weights",
        ge=1,
        le=20,
    )
