"""Reading files of word codes: tables of bits, or word vectors such as GloVe's and word2vec's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from raamsim.data.lexicon import BitField, Lexicon
from raamsim.data.spec import explain
from raamsim.data.text import counted, excerpt, tidy
from raamsim.errors import UserError
from raamsim.importing.columns import split_at_first_item
from raamsim.importing.tables import Row, read_table
from raamsim.limits import MAX_WORDS

# word2vec's first line holds two counts. Then each line is a word and its numbers, separated by spaces.
_SPACED = re.compile(rb"(\xef\xbb\xbf)?\s*(\d+ \d+ *\r?\n)?\S+(?=.*\d\.\d)( -?\d[\d.e+-]*){2,} *(\r|\n|$)")
_LONGEST_LINE = 100_000


def read_code_file(path: Path, words: Sequence[str]) -> tuple[Lexicon, list[str]]:
    """Return a file's codes, and notices. From a file of vectors, which may be huge, only `words` are read."""
    with path.open("rb") as file:
        is_spaced = _SPACED.match(file.read(_LONGEST_LINE))
    if not is_spaced:
        return read_codes(read_table(path))
    # A byte that is not UTF-8 spoils only its own word, which then matches none of the corpus's.
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as text:
        rows = list(_rows_for(words, iter(lambda: text.readline(_LONGEST_LINE), "")))
    if not rows:
        raise UserError("it has a vector for none of the words in the data.")
    lexicon, notices = read_codes(rows)
    if missing := [word for word in words if word not in lexicon.codes]:
        # These codes are spread about as the others are.
        matrix = lexicon.matrix()
        random = np.random.default_rng(0)
        drawn = random.normal(matrix.mean(axis=0), matrix.std(), (len(missing), lexicon.width)).clip(0, 1)
        lexicon = Lexicon.of([*lexicon.codes, *missing], np.vstack([matrix, drawn]))
        notices.append(f"There is no vector for {counted(len(missing), 'word')}, so each has a random code.")
    return lexicon, notices


def _rows_for(words: Sequence[str], lines: Iterable[str]) -> Iterator[Row]:
    """Yield the words' rows, and keep no other line. A word's own spelling is preferred to one in another case."""
    wanted = {word.casefold() for word in words}
    by_spelling: dict[str, Row] = {}
    for number, line in enumerate(lines, 1):
        spelling, _, values = line.partition(" ")
        spelling = tidy(spelling)
        if spelling.casefold() in wanted and " " in values.strip():
            row = Row(number, values.split())
            by_spelling[spelling] = row
            by_spelling.setdefault(spelling.casefold(), row)
    for word in words:
        if match := by_spelling.get(word) or by_spelling.get(word.casefold()):
            yield Row(match.number, [word, *match.cells])


_LARGEST_VALUE = 1e30


def read_codes(rows: Iterable[Row]) -> tuple[Lexicon, list[str]]:
    """Return a table's codes, and notices. A row has a word, any class, and the code in one cell or in many."""
    rows = list(rows)
    is_vectors = any(_is_beyond_range(text) for row in rows for text in row.cells[1:])

    def numbers_in(row: Row) -> list[list[float]]:
        return [_numbers(text) if is_vectors else _unit_values(text) for text in row.cells[1:]]

    def is_code(row: Row) -> bool:
        return any(numbers_in(row)) and tidy(row.cells[0]).casefold() not in ("word", "words", "")

    heading, body, _ = split_at_first_item(rows, is_code)
    lines: dict[str, int] = {}
    classes: dict[str, str] = {}
    codes, notices = [], []
    widths: list[int] = []  # Of each cell of the first code.
    for row in body:
        line, word, parts = row.number, tidy(row.cells[0]), numbers_in(row)
        if word.startswith("#") and not any(parts):
            continue
        if len(parts) > 1 and not parts[0]:
            classes.setdefault(word, row.cells[1])
            del parts[0]
        if not parts or not all(parts):
            raise UserError(f"line {line}: the code of {excerpt(word)} should be bits, or numbers.")
        if word in lines:
            notices.append(f'"{word}" is listed on lines {lines[word]} and {line}; the first code is kept.')
            continue
        if len(lines) == MAX_WORDS:
            raise UserError(f"line {line}: a table of codes may have {MAX_WORDS:,} words at most.")
        widths = widths or list(map(len, parts))
        if list(map(len, parts)) != widths:
            raise UserError(
                f"line {line}: the code of {excerpt(word)} should have the length of that on line "
                f"{min(lines.values())}. A spreadsheet drops leading zeros unless the cells are text."
            )
        lines[word] = line
        codes.append(list(chain(*parts)))
    if not codes:
        raise UserError("it holds no codes. Each row should be a word and then its bits.")
    matrix = np.array(codes)  # (words, width)
    if is_vectors:
        # One scale for all units, so that near words stay near.
        low, high = matrix.min(), matrix.max()
        matrix = (matrix - low) / (high - low or 1)
        notices.append(f"The codes ran from {low:g} to {high:g}, and are scaled into 0 to 1.")
    # Each column becomes a field, if every column has a name and some column holds several bits.
    names = heading[1:][-len(widths) :]
    has_fields = len(names) == len(widths) and all(names) and max(widths) > 1
    with explain():
        fields = [BitField(name=name, width=width) for name, width in zip(names, widths, strict=False) if has_fields]
        return Lexicon.of(lines, matrix, fields).replace(classes=classes), notices


def _unit_values(text: str) -> list[float]:
    """Return the values from 0 to 1 in a cell such as "0110", "0 1 1 0", "0,1,1,0", "0.5" or "0,5", or else []."""
    if re.fullmatch(r"'*[01][01\s]*|1,1", text):
        return [float(bit) for bit in text if bit in "01"]
    values = _numbers(text)
    return values if all(0 <= value <= 1 for value in values) else []


def _numbers(text: str) -> list[float]:
    """Return the values in a cell such as "-0.4", "-0,4" or "-0.4 1.2", or else []."""
    text = text.replace("−", "-").strip("'[] ")
    if re.fullmatch(r"-?\d+,\d+", text):
        text = text.replace(",", ".")
    try:
        values = [float(piece) for piece in re.split(r"[,;\s]+", text)]
    except ValueError:
        return []
    return values if all(abs(value) < _LARGEST_VALUE for value in values) else []


def _is_beyond_range(text: str) -> bool:
    """Say whether a cell holds real numbers outside 0 to 1.

    A whole number above 1 is more likely bits, or a class. So is 1.01E+10, which a spreadsheet made from bits.
    """
    is_real = re.search(r"[-−]\d|\d[.,]\d", text) and "E+" not in text
    return bool(is_real and _numbers(text) and not _unit_values(text))
