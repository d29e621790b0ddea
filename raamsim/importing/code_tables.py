"""Reading word codes from the rows of a table."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from raamsim.data.lexicon import BitField, Lexicon
from raamsim.data.spec import explain
from raamsim.data.text import excerpt, tidy
from raamsim.errors import UserError
from raamsim.importing.tables import Row
from raamsim.limits import MAX_WORDS

_LARGEST_VALUE = 1e30


class _Code(NamedTuple):
    """A code as the table has it, with a group of values for each cell."""

    line: int
    groups: list[list[float]]

    @property
    def widths(self) -> list[int]:
        return [len(group) for group in self.groups]


def read_codes(rows: Iterable[Row]) -> tuple[Lexicon, list[str]]:
    """A word in the first column, then any class, then its code: in one cell, or in many. Also gives notices."""
    rows = list(rows)
    is_vectors = any(_is_beyond_range(text) for row in rows for text in row.cells[1:])
    codes: dict[str, _Code] = {}
    classes: dict[str, str] = {}
    heading: list[str] = []
    notices = []
    for line, cells in rows:
        word = tidy(cells[0])
        parts = [_any_numbers(text) if is_vectors else _numbers(text) for text in cells[1:]]
        has_class = len(parts) > 1 and parts[0] is None
        if has_class:
            del parts[0]
        code = _Code(line, [part for part in parts if part])
        is_heading = not codes and (not code.groups or word.casefold() in ("word", "words", ""))
        if is_heading or (word.startswith("#") and not code.groups):
            heading = cells[1:]
        elif not parts or not all(parts):
            raise UserError(f"line {line}: the code of {excerpt(word)} should be bits, or numbers.")
        elif word in codes:
            notices.append(f'"{word}" is listed on lines {codes[word].line} and {line}; the first code is kept.')
        else:
            _require_fit(word, code, codes)
            codes[word] = code
            if has_class:
                classes[word] = cells[1]
    if not codes:
        raise UserError("it holds no codes. Each row should be a word and then its bits.")
    matrix = np.array([list(chain(*code.groups)) for code in codes.values()])  # (words, width)
    if is_vectors:
        # One scale for all units, so that near words stay near.
        low, high = matrix.min(), matrix.max()
        matrix = (matrix - low) / (high - low or 1)
        notices.append(f"The codes ran from {low:g} to {high:g}, and are scaled into 0 to 1.")
    with explain():
        fields = _named_fields(heading, next(iter(codes.values())).widths)
        return Lexicon.of(codes, matrix, fields).replace(classes=classes), notices


def _require_fit(word: str, code: _Code, earlier: dict[str, _Code]) -> None:
    if len(earlier) == MAX_WORDS:
        raise UserError(f"line {code.line}: a lexicon may have {MAX_WORDS:,} words at most.")
    first = next(iter(earlier.values()), code)
    if code.widths != first.widths:
        raise UserError(
            f"line {code.line}: the code of {excerpt(word)} should have the length of that on line "
            f"{first.line}. A spreadsheet drops leading zeros unless the cells are text."
        )


def _named_fields(heading: list[str], widths: list[int]) -> list[BitField]:
    """None at all, unless each column has a name and some column holds several bits."""
    names = heading[-len(widths) :]
    if len(names) < len(widths) or not all(names) or max(widths) == 1:
        return []
    return [BitField(name=name, width=width) for name, width in zip(names, widths, strict=True)]


def _numbers(text: str) -> list[float] | None:
    """The values in a cell: "0110", "0 1 1 0", "0,1,1,0", "0.5" or "0,5"."""
    text = text.strip().lstrip("'")
    if re.fullmatch(r"[01][01\s]*", text):
        return [float(bit) for bit in text if bit in "01"]
    if re.fullmatch(r"0,\d+|1,0+", text):
        text = text.replace(",", ".")
    try:
        values = [float(piece) for piece in re.split(r"[,;\s]+", text)]
    except ValueError:
        return None
    return values if all(0 <= value <= 1 for value in values) else None


def _any_numbers(text: str) -> list[float] | None:
    """The values in a cell of word vectors: "-0.4", "-0,4" or "-0.4 1.2"."""
    if re.fullmatch(r"[-−]?\d+,\d+", text):
        text = text.replace(",", ".")
    try:
        values = [float(piece) for piece in re.split(r"[,;\s]+", text.replace("−", "-").strip("'[] "))]
    except ValueError:
        return None
    return values if all(abs(value) < _LARGEST_VALUE for value in values) else None


def _is_beyond_range(text: str) -> bool:
    """A whole number above 1 is more likely bits, or a class. So is 1.01E+10, which was bits once."""
    is_real = re.search(r"[-−]\d|\d[.,]\d", text) and "E+" not in text
    return bool(is_real and _numbers(text) is None and _any_numbers(text))
