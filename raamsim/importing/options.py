"""The options of an import, and what the readers of sentences and of trees return."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from raamsim.data.language import Notation
from raamsim.errors import UserError

Kind = Literal["pairs", "sentences", "trees", "questions", "grammar"]
_LONGEST_WORD = 100


class Options(NamedTuple):
    """How to read a file. An option that is None is judged from the file. `answer_column` counts from 1."""

    kind: Kind
    limit: int | None = None
    has_header: bool | None = None
    keeps_repeats: bool = False
    is_one_way: bool | None = None
    sets_aside: bool = False
    is_exact: bool | None = None
    letters: bool | None = None
    has_labels: bool | None = None
    answer_column: int | None = None
    depth: int | None = None
    makes: Literal["sentences", "trees", "questions"] | None = None
    tree_questions: bool = False  # Whether questions are read as trees, or as sequences of brackets and words.


class TwoReadings(UserError):
    """The file could be read in two ways. Any one of the command's `flags` settles it."""

    def __init__(self, doubt: str, *flags: str) -> None:
        super().__init__(f"{doubt} Say which, with {' or '.join(flags)}.")
        self.doubt, self.flags = doubt, flags


class Candidate(NamedTuple):
    """A row as it was read. One with a `fault`, such as "have an empty cell", is set aside.

    `typed` is its first sentence before any capitals and punctuation went.
    """

    line: int
    texts: list[str]
    tags: list[str]
    fault: str
    typed: str = ""


class Reading(NamedTuple):
    """A file's rows as they were read, before any are set aside. `valence` is 0 unless they are trees of one width."""

    columns: list[str]
    tags: list[str]
    candidates: Iterator[Candidate]
    notation: Notation
    valence: int
    notices: list[str]


def word_fault(words: Iterable[str]) -> str:
    is_too_long = any(len(word) > _LONGEST_WORD for word in words)
    return f"have a word of more than {_LONGEST_WORD} letters" if is_too_long else ""
