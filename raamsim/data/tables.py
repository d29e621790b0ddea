"""Tables as people save them: TSV, CSV and .xlsx."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from raamsim.data.files import decode_text, open_zip, read_bytes
from raamsim.errors import UserError

_DELIMITERS = "\t;,|"
_LINES_SAMPLED = 200
_MOST_COLUMNS = 4_200
_MOST_SHEET_CELLS = 5_000_000


class Row(NamedTuple):
    """`number` is the line in the file, or the row in the sheet. Rows are never empty."""

    number: int
    cells: list[str]


def read_table(path: Path, is_prose: bool = False) -> Iterator[Row]:
    """With `is_prose`, commas in a file that isn't a .csv are taken for punctuation."""
    content = read_bytes(path)
    if content.startswith(b"PK\x03\x04"):
        return _sheet_rows(content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("this is an old Excel file, or has a password. Save it as plain .xlsx.")
    return text_rows(decode_text(content), is_prose and path.suffix.lower() != ".csv")


def text_rows(text: str, tabs_only: bool = False) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None).readlines()
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)):
        lines[0], delimiter = "", declared.group(1)
    else:
        delimiter = "\t" if tabs_only else _delimiter(lines)
    if delimiter == "\t" and not _is_quoted_tsv(lines):
        return _filled((number, line.split("\t")) for number, line in enumerate(lines, 1))
    return _filled(_csv_rows(lines, delimiter))


def _delimiter(lines: list[str]) -> str:
    """The mark that cuts the most lines into equally many cells. Prose is seldom full of tabs."""
    sample = list(islice((line for line in lines if line.strip()), _LINES_SAMPLED))
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in sample]

    def evenness(mark: str) -> float:
        counts = Counter(line.count(mark) for line in unquoted if mark in line)
        return max(counts.values(), default=0) * {"\t": 2, ";": 1.5}.get(mark, 1)

    return "\t" if sum("\t" in line for line in sample) > len(sample) / 2 else max(_DELIMITERS, key=evenness)


def _is_quoted_tsv(lines: list[str]) -> bool:
    """Spreadsheets quote some cells; in other tab files a quotation mark is only punctuation."""
    if not any('"' in line for line in lines):
        return False
    try:
        return not any("\t" in cell for _, cells in _csv_rows(lines, "\t") for cell in cells)
    except UserError:
        return False


def _csv_rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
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


def _sheet_rows(content: bytes) -> Iterator[Row]:
    """The first visible sheet that holds a table."""
    from openpyxl import load_workbook  # Late: slow to import.

    try:
        open_zip(content).close()
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            tables = {
                sheet.title: list(_filled(_sheet_cells(sheet)))
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            }
    except UserError:
        raise
    except Exception as error:  # openpyxl lets every kind of error through from a damaged file.
        raise UserError(f"this is not an .xlsx workbook, or it is damaged ({error}).") from None
    longest = max(map(len, tables.values()), default=0)
    full = [name for name, rows in tables.items() if rows and (len(rows) > 3 or len(rows) == longest)]
    if len(full) > 1:
        raise UserError(f"the sheets {', '.join(full)} all hold data. Save the one to import on its own.")
    return iter(tables[full[0]] if full else [])


def _sheet_cells(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()
    count = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        count += len(values) + 1
        if count > _MOST_SHEET_CELLS:
            raise UserError(f"a sheet may have {_MOST_SHEET_CELLS:,} cells at most.")
        yield number, ["" if value is None else str(value) for value in values[:_MOST_COLUMNS]]
