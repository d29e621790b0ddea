"""How a scenario describes its network."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from pydantic import Field

from raamsim.data.corpus import Corpus
from raamsim.data.language import Language, Notation
from raamsim.data.lexicon import Lexicon
from raamsim.data.spec import Name, Spec
from raamsim.data.text import tidy
from raamsim.limits import MAX_HIDDEN

Lexicons = Mapping[str, Lexicon]


class Route(Spec):
    """A way through the network: an encoder, any transformation, and a decoder."""

    name: Name
    source: Name = Field(description="The column that is encoded.")
    target: Name = Field(description="The column that should come out.")
    via: Literal["net", "decoder"] | None = Field(
        None,
        description="Between encoder and decoder: a transformation net, or a new decoder that "
        "pops once and leaves the rest to the old one.",
    )
    hidden: int = Field(0, ge=0, le=MAX_HIDDEN, description="The transformation net's hidden units.")

    @property
    def is_autoassociation(self) -> bool:
        return self.source == self.target and not self.via


class NetworkSpec(Spec):
    """A scenario's `network`. Each kind has a subclass, which answers what needs no network to be built."""

    kind: str

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The columns of the corpus that it reads."""

    @abstractmethod
    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        """How each of those columns is read."""

    @property
    def lexicon_names(self) -> dict[str, str]:
        """For each column whose words have codes, its lexicon. Any other column's words are those that it holds."""
        return {}

    @property
    def one_word_columns(self) -> list[str]:
        return []

    @property
    def traits(self) -> set[str]:
        """What a setting's `needs` may ask for, besides the kind's name."""
        return set()

    def check(self, lexicons: Lexicons) -> None:
        """Raise ValueError if its names don't fit together."""

    def hidden_units_needed(self, corpus: Corpus, lexicons: Lexicons) -> int:
        return 0


def words_of(corpus: Corpus, column: str, notation: Notation | None = None) -> list[str]:
    """A column's words, in the order of their first use."""
    split = (notation or Notation()).split
    return list(dict.fromkeys(word for cell in dict.fromkeys(corpus.cells(column)) for word in split(tidy(cell))))


def require_known(where: str, what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            choices = ", ".join(known) or "there is none"
            raise ValueError(f'{where}: "{name}" should be a {what} ({choices})')
