"""How a scenario describes a gated encoder-decoder, and its settings."""

from typing import Literal

from pydantic import Field

from raamsim.data.corpus import Corpus
from raamsim.data.language import Language, Notation
from raamsim.data.lexicon import Vocabulary
from raamsim.data.spec import Name
from raamsim.limits import MAX_HIDDEN, MAX_WORDS
from raamsim.models.common.settings import Settings, setting
from raamsim.models.common.specs import Lexicons, NetworkSpec, words_of


class GatedSpec(NetworkSpec):
    """An encoder for one column and a decoder for another. It learns its own word codes."""

    kind: Literal["gated"]
    source: Name
    target: Name
    both_ways: bool = Field(False, description="A second encoder and decoder map the target back to the source.")
    notation: Notation = Notation()
    aliases: dict[Name, str] = Field({}, max_length=MAX_WORDS, description="Other spellings, and the words they mean.")

    @property
    def columns(self) -> list[str]:
        return [self.source, self.target]

    @property
    def directions(self) -> list[tuple[str, str]]:
        forward = self.source, self.target
        return [forward, forward[::-1]] if self.both_ways else [forward]

    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        languages = {}
        for column in self.columns:
            words = words_of(corpus, column, self.notation)
            aliases = {alias: meaning for alias, meaning in self.aliases.items() if set(meaning.split()) <= set(words)}
            languages[column] = Language(Vocabulary(words, aliases), notation=self.notation)
        return languages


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
