"""How a scenario describes a gated encoder-decoder, and its settings."""

from typing import Literal

from pydantic import Field

from raamsim.data.corpus import Corpus
from raamsim.data.language import Language
from raamsim.data.lexicon import Vocabulary
from raamsim.data.notation import Notation
from raamsim.data.spec import Name
from raamsim.limits import MAX_HIDDEN
from raamsim.models.common.settings import Settings, setting
from raamsim.models.common.specs import Lexicons, NetworkSpec, words_of


class GatedSpec(NetworkSpec):
    """An encoder for one column and a decoder for another. It learns its own word codes."""

    kind: Literal["gated"]
    source: Name
    target: Name
    both_ways: bool = Field(False, description="A second encoder and decoder map the target back to the source.")
    notation: Notation = Notation()

    @property
    def columns(self) -> list[str]:
        return [self.source, self.target]

    @property
    def directions(self) -> list[tuple[str, str]]:
        forward = self.source, self.target
        return [forward, forward[::-1]] if self.both_ways else [forward]

    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        vocabularies = {column: Vocabulary(words_of(corpus, column)) for column in self.columns}
        return {column: Language(words, notation=self.notation) for column, words in vocabularies.items()}


class GatedSettings(Settings):
    code_units: int = setting(
        32, "Units in a word's code", "The size of the codes that it learns.", "gated", "basic", ge=1, le=MAX_HIDDEN
    )
    rare_share: float = setting(
        0.0,
        "Share for rare words",
        "Training items with a word that no other has are repeated, until they make up this share of an epoch.",
        "gated",
        ge=0,
        le=0.5,
    )
