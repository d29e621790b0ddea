"""Turning text as people type it into words, and small helpers for writing messages."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

_APOSTROPHES = str.maketrans(dict.fromkeys("‘’ʼ´`", "'") | dict.fromkeys("\u200b\ufeff\u00ad"))
# Chinese and Japanese have no spaces, so each character counts as a word.
UNSPACED = re.compile(r"([\u3040-\u30ff\u3400-\u9fff])")
_ILLEGIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """Replace each character that UTF-8 or XML can't hold. A control character becomes its picture, such as ␁."""
    return text if text.isprintable() else _ILLEGIBLE.sub(_stand_in, text)


def _stand_in(match: re.Match[str]) -> str:
    character = match[0]
    if character.isspace():
        return " "
    return chr(ord("␀") + ord(character)) if character < " " else "\ufffd"


def tidy(text: str) -> str:
    """Return legible text with one Unicode form, one kind of apostrophe, and single spaces."""
    text = unicodedata.normalize("NFC", legible(text))
    return " ".join(text.translate(_APOSTROPHES).split())


def without_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def without_punctuation(token: str) -> list[str]:
    """Return the words in a token. An apostrophe or a hyphen inside a word belongs to it."""
    if token.isascii() and token.isalnum():
        return [token]
    runs = ("".join(run) for is_mark, run in groupby(token, _is_punctuation) if not is_mark)
    words = [piece.strip("'-_") for run in runs for piece in UNSPACED.split(run)]
    return [word for word in words if word]


def plain_words(text: str) -> list[str]:
    """Return the words of a heading, in lower case and without punctuation."""
    return [word for token in tidy(text).lower().split() for word in without_punctuation(token)]


def _is_punctuation(character: str) -> bool:
    return character not in "'-_&%@#" and unicodedata.category(character).startswith("P")


def capitalised(message: str) -> str:
    return message[:1].upper() + message[1:]


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(things: Sequence[object], most: int = 12) -> str:
    return ", ".join(map(str, things[:most])) + (", …" if len(things) > most else "")


def excerpt(text: str, length: int = 60) -> str:
    """Return a user's text in quotes, short enough for a message."""
    text = legible(text)
    return f'"{text}"' if len(text) <= length else f'"{text[:length]}…"'


def percent(share: float) -> str:
    """Return a share as a whole percentage. Only all is 100%, and only none is 0%."""
    rounded = round(100 * share)
    return f"{rounded if share in (0, 1) else min(max(rounded, 1), 99)}%"


# Punctuation outside ASCII belongs to the sentence, but for these.
_FORMULA_MARKS = "·•′″‰§†‖⟨⟩⟦⟧⌊⌋⌈⌉"
_TYPESET = str.maketrans("−–‐－＊／（）［］｛｝", "----*/()[]{}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_PIECE = re.compile(
    r"""
      [()\[\]{}]
    | (?: [^\s()\[\]{}.,:;!?"]
        | (?<=\d) [.,:] (?=\d)                                  # 0.5 and 10:30
        | (?<=\w) : (?=\w)                                      # pi:l
        | [!:] (?==)                                            # a!=b
        | (?<![^\s(\[{+*/=-]) (?:[!?:]+|\.) (?=[^\s.,:;!?")])   # !p, ?x and .5
      )+
    | (?P<marks> [.,:;!?]+ )
    """,
    re.VERBOSE,
)
# Apostrophes are quotation marks only in pairs. Any other belongs to its word, as in 's and girls'.
_IN_SINGLE_QUOTES = re.compile(r"(?<![\w'])'(?!(?:s|re|ll|ve|d|m)\b)(\S.{0,400}?)(?<=\S)'(?!\w)")
_OPERATOR = re.compile(r"[-+*/\\=<>^&|~!:×÷¬\u2190-\u22ff]+")
# Two letters in a row, unless they name a function, as in max(x).
_LONG_WORD = re.compile(r"[^\W\d_]{2}(?!\w*\()|[^\W\d_]'[^\W\d_]|[\u0900-\u0dff\u3040-\ud7af]")


def is_formula(text: str) -> bool:
    """Say whether a text holds only numbers, symbols and single letters."""
    return not _LONG_WORD.search(text)


def is_operator(word: str) -> bool:
    return bool(_OPERATOR.fullmatch(word)) and word not in ("!", ":")


def with_plain_symbols(text: str) -> str:
    """Replace typeset minus signs and full-width brackets with those of a keyboard."""
    return text.translate(_TYPESET)


def written_words(text: str) -> list[str]:
    """Return a sentence's words. Operators, signs and decimal points are kept, and each bracket is a word."""
    text = tidy(text)
    if not text.isascii():
        text = _NOT_ASCII.sub(_plain_character, text)
    is_prose = not is_formula(text)
    if is_prose and "'" in text:
        text = _IN_SINGLE_QUOTES.sub(r'"\1"', text.replace("''", '"'))
    words = [piece[0] for piece in _PIECE.finditer(text) if not piece["marks"] or _belongs_to_formula(piece, is_prose)]
    unspaced_parts = UNSPACED.split(" ".join(words))
    return " ".join(unspaced_parts).split()


def as_one_word(words: list[str]) -> str:
    """Join words into one, such as new_york or f(x)."""
    return re.sub(r"_?([()\[\]{}])_?", r"\1", "_".join(words))


def lower_case(word: str) -> str:
    """Return a word in lower case. Python alone would leave the dot of a Turkish İ as a separate character."""
    return tidy(word.replace("İ", "i").lower())


def loosely(word: str) -> str:
    """Return a word without capitals or accents, for matching. The dotless i of Turkish becomes i."""
    return without_accents(word.casefold()).replace("ı", "i")


def without_initial_capital(word: str) -> str:
    """Turn `The` into `the`, but leave symbols such as `P` and `NOT` as they are."""
    return lower_case(word) if word[1:].islower() else word


class Capitals:
    """Gives each word of a column one spelling, judging by a sample of the column's words."""

    def __init__(self, sample: Iterable[str], file_has_lower_case: bool) -> None:
        words = set(sample)
        self._is_formulas = all(map(is_formula, words))
        self._in_lower_case = {lower_case(word) for word in words if not word.isupper()}
        self._file_has_lower_case = file_has_lower_case
        self._in_capitals = {lower_case(word): word for word in sorted(words) if word.isupper() and len(word) > 1}
        self.spelling = cache(self._spelling)  # A corpus has few words, many times over.

    def _spelling(self, word: str) -> str:
        """Return a word in lower case, unless it is a formula or is only ever written in capitals."""
        if self._is_formulas and is_formula(word):
            return word
        lowered = lower_case(word)
        turkish = lower_case(word.replace("I", "ı"))
        if turkish in self._in_lower_case:
            return turkish
        if lowered in self._in_lower_case or not self._file_has_lower_case:
            return lowered
        return self._in_capitals.get(lowered, lowered)


def _plain_character(match: re.Match[str]) -> str:
    """Turn a sentence's punctuation mark into a quotation mark, which separates words and is then dropped."""
    character = with_plain_symbols(match[0])
    is_punctuation = unicodedata.category(character).startswith("P")
    return '"' if is_punctuation and not character.isascii() and character not in _FORMULA_MARKS else character


def _belongs_to_formula(marks: re.Match[str], is_prose: bool) -> bool:
    text, start, end = marks.string, marks.start(), marks.end()
    is_last = end == len(text)
    follows_space = text[start - 1 : start] == " "
    if not is_prose:
        ends_sentence = is_last and marks[0] in (".", "?") and not follows_space
        return not ends_sentence
    if is_last or not follows_space:
        return False
    return any(is_operator(token) or token in ("(", "[", "{") for token in text.split())
