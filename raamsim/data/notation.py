"""How a port's items are written. Import, the console and the corpus editor all read by it."""

from typing import Literal

from pydantic import Field

from raamsim.data.spec import Name, Spec
from raamsim.data.text import tidy
from raamsim.data.words import written_words


class Notation(Spec):
    """How the items are written, in the corpus and in the console."""

    punctuation: Literal["dropped", "symbols", "exact"] = Field(
        "dropped",
        description='In sentences. "dropped": all goes, unless it is a known word. "symbols": only a '
        'sentence\'s own goes, and each bracket is a word. "exact": words are parted by spaces alone.',
    )
    brackets: Literal["()", "[]"] = Field("()", description="The brackets of trees.")
    nodes: Literal["full", "ragged", "binarised"] = Field(
        "full",
        description='"full": each node has `valence` children. "ragged": it may have fewer, and stop markers '
        'fill the rest. "binarised": it may have any number, and is made to branch to the right.',
    )
    labels: list[Name] = Field(
        [], description="If there are any, a tree may have Penn-style labels, which are dropped."
    )

    def words(self, sentence: str) -> list[str]:
        """Where all punctuation is dropped, that is left to the vocabulary, which knows the exceptions."""
        return written_words(sentence) if self.punctuation == "symbols" else tidy(sentence).split()
