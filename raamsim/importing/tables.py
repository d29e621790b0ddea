"""Tables as people save them: TSV, CSV, .xlsx, JSON, CoNLL-U, Anki's flashcards and SCAN's "IN: ... OUT: ..."."""

import csv
import html
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby, islice, takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple

from raamsim.data.files import ZIP_START, FileKind, decode_text, read_bytes, require_kind
from raamsim.data.spreadsheets import read_sheet
from raamsim.errors import UserError

LINES_LISTED = 5  # In a message.
# Each with its weight as evidence: a comma may well be punctuation.
_DELIMITERS = {"\t": 2, ";": 1.5, ",": 1, "|": 1}
_LINES_SAMPLED = 200
# What people type between the two sides of a pair. A word processor turns some dashes and arrows into others.
_TYPED_MARKS = [re.compile(rf"\s(?:{mark})\s") for mark in ("--?|–|—", "[-–—=]+>|→", "=", ":")]
SHARE_CUT_ALIKE = 0.8  # Of a table's lines. The others may be titles.
_IN_AND_OUT = re.compile(r"\s*IN:(.*?)\sOUT:(.*)", re.DOTALL)
_JSON_START = re.compile(r'\s*\[?\s*\{\s*"[^"]*"\s*:')
_JSON_VALUE = re.compile(r"[^\s,\[\]]")
# CoNLL-U gives each word a numbered line of ten cells, of which the seventh is the number of another word.
_CONLL_WORD = re.compile(r"\d+\t([^\t]+)(\t[^\t]+){4}\t(\d+|_)(\t[^\t]+){3}")

# What separates a text's cells: only tabs; any of the `_DELIMITERS`; or those and the `_TYPED_MARKS`.
Parting = Literal["prose", "table", "pairs"]


class Row(NamedTuple):
    """A row that is not empty. `number` is its line in the file, or its row in the sheet."""

    number: int
    cells: list[str]


class Header(Row):
    """A row that is known to name the columns, whatever it looks like."""


def read_table(path: Path, parting: Parting = "table") -> Iterator[Row]:
    content = read_bytes(path)
    require_kind(content, FileKind.TEXT, FileKind.WORKBOOK)
    if content.startswith(ZIP_START):
        return _filled(enumerate(read_sheet(content), 1))
    return text_rows(decode_text(content), "table" if path.suffix.lower() == ".csv" else parting)


def text_rows(text: str, parting: Parting = "table") -> Iterator[Row]:
    lines = io.StringIO(text, newline=None).readlines()
    # An Anki export starts with lines such as "#html:true".
    directives = takewhile(bool, map(_DIRECTIVE.fullmatch, lines))
    if declared := {match[1]: match[2] for match in directives if match}:
        return _flashcard_rows(lines, declared)
    if _JSON_START.match(text):
        return _json_rows("".join(lines))
    if _is_conll(lines):
        return _filled(_conll_sentences(lines))
    if any(map(_IN_AND_OUT.fullmatch, lines[:_LINES_SAMPLED])):
        matches = ((line, _IN_AND_OUT.fullmatch(line)) for line in lines)
        return _filled(enumerate((list(match.groups()) if match else [line] for line, match in matches), 1))
    if lines and (separator := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)):
        return _cut(["", *lines[1:]], separator[1])
    delimiter = "\t" if parting == "prose" else _delimiter(lines)
    if parting == "pairs" and (mark := _typed_mark(lines, delimiter)):
        return _filled((number, mark.split(line)) for number, line in enumerate(lines, 1))
    return _cut(lines, delimiter)


def _json_rows(text: str) -> Iterator[Row]:
    """Return a row for each object, whether they are in a list or one on each line. Their keys are the columns."""
    records = _json_records(text)
    top = list(islice(records, _LINES_SAMPLED))
    keys = list(dict.fromkeys(key for _, record in top for key in record))
    rows = ((number, [record.get(key, "") for key in keys]) for number, record in chain(top, records))
    return chain([Header(0, keys)], _filled(rows))


def _json_records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    line, start, end = 1, 0, 0
    while found := _JSON_VALUE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            record, end = json.JSONDecoder().raw_decode(text, start)
            yield line, dict(_json_cells(record))
        except (ValueError, AttributeError, RecursionError):
            raise UserError(f'line {line} should start a whole JSON object, such as {{"input": "a b"}}.') from None


def _json_cells(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each key with its text. An inner object gives its own keys, and a list is a sentence's words."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _json_cells(value)
        elif value is not None:
            yield key, " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _is_conll(lines: list[str]) -> bool:
    rows = [line for line in _sample(lines) if not line.startswith("#")]
    return 2 * sum(bool(_CONLL_WORD.fullmatch(line)) for line in rows) > len(rows)


def _conll_sentences(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    for _, block in groupby(enumerate(lines, 1), key=lambda numbered: not numbered[1].strip()):
        if words := {number: match[1] for number, line in block if (match := _CONLL_WORD.fullmatch(line))}:
            yield min(words), [" ".join(words.values())]


def _flashcard_rows(lines: list[str], declared: dict[str, str]) -> Iterator[Row]:
    lines = [""] * len(declared) + lines[len(declared) :]
    name = declared.get("separator", "")
    delimiter = name if len(name) == 1 else _SEPARATORS.get(name.strip().lower()) or _delimiter(lines)
    named = {value.strip(): key.split()[0] for key, value in declared.items() if key.endswith(" column")}
    if "columns" in declared:
        yield from _filled([(len(declared), declared["columns"].split(delimiter))])
    elif named:
        sides = iter(["front", "back"])  # The first two columns that are not Anki's own.
        yield from _filled([(len(declared), [named.get(str(number)) or next(sides, "") for number in range(1, 100)])])
    rows = _cut(lines, delimiter)
    if declared.get("html", "").strip() == "true":
        rows = _filled((number, [_without_html(cell) for cell in cells]) for number, cells in rows)
    yield from rows


def _cut(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Cut lines into cells. A tab-separated file may quote its cells, as spreadsheets do, or quote as prose does."""
    is_quoted = delimiter != "\t"
    if not is_quoted and any('"' in line for line in lines):
        with suppress(UserError):
            is_quoted = not any("\t" in cell for _, cells in _csv_rows(lines, "\t") for cell in cells)
    return _filled(_csv_rows(lines, delimiter) if is_quoted else enumerate((line.split("\t") for line in lines), 1))


def _delimiter(lines: list[str]) -> str:
    """Return the mark that cuts the most lines into equally many cells. Tabs win if most lines have them."""
    sample = _sample(lines)
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in sample]

    def evenness(mark: str) -> float:
        counts = Counter(line.count(mark) for line in unquoted if mark in line)
        return max(counts.values(), default=0) * _DELIMITERS[mark]

    return "\t" if sum("\t" in line for line in sample) > len(sample) / 2 else max(_DELIMITERS, key=evenness)


def _typed_mark(lines: list[str], delimiter: str) -> re.Pattern[str] | None:
    """Return the dash or arrow that cuts nearly every line in two, if it fits better than the delimiter."""
    sample = _sample(lines)
    halved = {mark: sum(len(mark.findall(line)) == 1 for line in sample) for mark in _TYPED_MARKS}
    best = max(_TYPED_MARKS, key=halved.__getitem__)
    is_usual = halved[best] >= SHARE_CUT_ALIKE * len(sample)
    return best if is_usual and halved[best] > sum(delimiter in line for line in sample) else None


def _sample(lines: list[str]) -> list[str]:
    return list(islice((line for line in lines if line.strip()), _LINES_SAMPLED))


def _csv_rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"line {start}: a cell is too long, or its quotation marks don't pair up ({error}).") from None


def _filled(rows: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    for number, cells in rows:
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


_DIRECTIVE = re.compile(r"#(separator|html|columns|tags|deck|notetype|(?:guid|notetype|deck|tags) column):(.*)\n?")
_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "space": " ", "pipe": "|", "colon": ":"}


def _without_html(cell: str) -> str:
    spaced = re.sub(r"(?i)</?(br|div|p|li|td)\b[^<>]*>|\[sound:[^\]]*\]", " ", cell)
    return html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", spaced))
