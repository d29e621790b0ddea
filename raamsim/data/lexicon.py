"""Lexicons, which give each word a code, and vocabularies, which find the words in text."""

from __future__ import annotations

import difflib
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from raamsim.data.spec import Name, Spec
from raamsim.data.text import excerpt, loosely, lower_case, tidy, without_punctuation
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH, MAX_WORDS

Code = str | list[float]
# One code, shaped (width,), or several, shaped (words, width).
Codes = NDArray[np.float32]


class BitField(Spec):
    """A named group of neighbouring bits."""

    name: Name
    width: int = Field(ge=1, le=MAX_CODE_WIDTH)


class Lexicon(Spec):
    """The words of a language, and the pattern of units that stands for each."""

    fields: list[BitField] = Field(min_length=1, description="The groups of bits, left to right.")
    codes: dict[Name, Code] = Field(
        min_length=1,
        max_length=MAX_WORDS,
        description='Each word\'s code: bits such as "100 01", or a list of numbers from 0 to 1.',
    )
    classes: dict[Name, str] = Field({}, description="Any word's class, for making codes by class.")
    aliases: dict[Name, str] = Field({}, description="Other spellings, and the words they mean.")

    @property
    def width(self) -> int:
        return sum(field.width for field in self.fields)

    def model_post_init(self, _context: object) -> None:
        """Check the codes. A validator would run again each time the lexicon is put into a scenario."""
        width = self.width
        if width > MAX_CODE_WIDTH:
            raise ValueError(f"codes may be {MAX_CODE_WIDTH:,} units wide at most, not {width:,}")
        for word, code in self.codes.items():
            if problem := spelling_problem(word):
                raise ValueError(problem)
            if isinstance(code, str):
                units = code.count("0") + code.count("1")
                is_valid = units + code.count(" ") == len(code)
            else:
                units = len(code)
                is_valid = all(0 <= value <= 1 for value in code)
            if not is_valid:
                raise ValueError(f'the code of "{word}" should hold bits, or numbers from 0 to 1')
            if units != width:
                raise ValueError(f'the code of "{word}" should have {width} units, not {units}')
        for alias, meaning in self.aliases.items():
            if not meaning.split() or any(word not in self.codes for word in meaning.split()):
                raise ValueError(f'the alias "{alias}" should stand for words of this lexicon')

    def matrix(self) -> Codes:
        """Return the codes, shaped (words, width)."""
        codes, blank = list(self.codes.values()), "0" * self.width
        # Codes of bits are read all at once, which is many times quicker.
        bits = "".join([code if isinstance(code, str) else blank for code in codes])
        matrix = code_values(bits).reshape(len(codes), -1)
        for row, code in enumerate(codes):
            if not isinstance(code, str):
                matrix[row] = code
        return matrix

    @classmethod
    def of(cls, words: Iterable[str], matrix: NDArray[Any], fields: Sequence[BitField] = ()) -> Lexicon:
        """Make a lexicon from a matrix of codes shaped (words, width)."""
        fields = list(fields) or [BitField(name="code", width=matrix.shape[1])]
        codes = {word: written_code(row, fields) for word, row in zip(words, matrix, strict=True)}
        return cls(fields=fields, codes=codes)


def spelling_problem(word: str) -> str:
    """Return the reason why this can't be a word, or "" if it can."""
    if word != tidy(word) or " " in word:
        return f"{excerpt(word)} should be one word, with no spaces or curly apostrophes"
    return ""


def require_distinct_words(words: Sequence[str], reserved: Collection[str]) -> None:
    """Refuse words that are misspelled, repeated or reserved, in a spec that generates a corpus."""
    for word in words:
        if problem := spelling_problem(word):
            raise ValueError(problem)
        if words.count(word) > 1 or word in reserved:
            raise ValueError(f'"{word}" is used twice; each word should mean one thing')


def code_values(code: Code) -> Codes:
    if isinstance(code, str):
        return (np.frombuffer(code.replace(" ", "").encode(), np.uint8) - ord("0")).astype(np.float32)
    return np.array(code, np.float32)


def written_code(values: NDArray[Any], fields: Sequence[BitField]) -> Code:
    """Return a code as a file holds it: as groups of bits if possible, and otherwise as numbers."""
    if not ((values == 0) | (values == 1)).all():
        return [round(float(value), 6) for value in values]
    bits = (values.astype(np.uint8) + ord("0")).tobytes().decode()
    ends = np.cumsum([field.width for field in fields])
    return " ".join(bits[end - field.width : end] for field, end in zip(fields, ends, strict=True))


class UnknownWord(UserError):
    """A word that is not in the vocabulary. Similar words are looked for only when the message is read."""

    def __init__(self, word: str, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.word = word
        self._vocabulary = vocabulary

    def __str__(self) -> str:
        nearest = self._vocabulary.nearest(self.word)
        hint = f" Nearest known: {', '.join(nearest)}." if nearest else ""
        return f"{excerpt(self.word)} is not a word that this network knows.{hint}"


class Vocabulary:
    """Finds a lexicon's words in text, whatever its letter case, punctuation and accents."""

    def __init__(self, words: Iterable[str], aliases: dict[str, str] | None = None) -> None:
        # With one copy of each word, a large corpus is a tenth of the size, and quick to compare with another.
        self.words = list(map(sys.intern, words))
        self.own_copy = dict(zip(self.words, self.words, strict=True)).__getitem__
        self.number = {word: number for number, word in enumerate(self.words)}
        self.aliases = aliases or {}

    def look_up(self, token: str) -> list[str]:
        """Return the words that a token stands for. Punctuation alone gives none."""
        if token in self.number:
            return [token]
        return self._match(token) or [word for piece in without_punctuation(token) for word in self.require(piece)]

    def knows(self, token: str) -> bool:
        return bool(self._find(token))

    def spells_all(self, tokens: Iterable[str]) -> bool:
        """Say whether every token is a known word exactly as it is written."""
        return self.number.keys() >= set(tokens)

    def nearest(self, token: str, least_likeness: float = 0.4) -> list[str]:
        """Return the words whose spelling is most like the token's. Likeness runs from 0 to 1."""
        _, plain = self._spellings
        close = difflib.get_close_matches(loosely(token), plain, n=3, cutoff=least_likeness)
        return [reading for key in close for reading in plain[key]]

    def require(self, token: str) -> list[str]:
        """Return the words that a token stands for, without dropping punctuation, or raise `UnknownWord`."""
        if words := self._find(token):
            return words
        raise UnknownWord(token, self)

    def _find(self, token: str) -> list[str]:
        if token in self.number:
            return [token]
        if words := self._match(token):
            return words
        # An elided word, such as the French j', is joined to the next.
        head, apostrophe, tail = token.partition("'")
        elided = self._match(head + apostrophe) if tail else []
        rest = self._find(tail) if elided else []
        return elided + rest if rest else []

    def _match(self, token: str) -> list[str]:
        folded, plain = self._spellings
        key = token.casefold()
        readings = folded.get(key) or plain.get(loosely(key)) or []
        if lower_case(token) in readings:
            return [lower_case(token)]
        if len(readings) > 1:
            choices = " or ".join(f'"{reading}"' for reading in readings)
            raise UserError(f'"{token}" could be {choices}. Type it as it is spelled.')
        return readings[0].split() if readings else []

    @cached_property
    def _spellings(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Two indexes of what a spelling may mean: one in lower case, and one without accents too."""
        folded: dict[str, list[str]] = {}
        plain: dict[str, list[str]] = {}
        meanings = {word: word for word in self.words}
        meanings |= {tidy(alias): meaning for alias, meaning in self.aliases.items() if tidy(alias) not in meanings}
        for spelling, reading in meanings.items():
            key = spelling.casefold()
            for readings in (folded.setdefault(key, []), plain.setdefault(loosely(key), [])):
                if reading not in readings:
                    readings.append(reading)
        return folded, plain
