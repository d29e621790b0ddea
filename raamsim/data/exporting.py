"""Writing a table for a spreadsheet: as CSV, or as a workbook, which opens alike in every locale."""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from raamsim.data.files import naming, spreadsheet_text, write_atomically
from raamsim.errors import UserError

# The zip file's comment. Unlike an author's name, it is gone once a spreadsheet has saved the user's changes.
_EXPORT_MARK = b"A table written by raamsim"
_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
# What XML can't hold is written as _x0001_, and so is an underscore that would be read as such a code.
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def names_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".xlsx")


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """A workbook if the name ends in .xlsx, and otherwise CSV."""
    with naming(path):
        content = _workbook(list(rows)) if path.suffix.lower() == ".xlsx" else _csv(rows)
    write_atomically(path, content)


def is_exported_workbook(content: bytes) -> bool:
    """Whether `write_table` wrote it, and no other program has saved it since."""
    return content.startswith(b"PK") and content.endswith(_EXPORT_MARK)


def has_first_headings(content: bytes, headings: Sequence[object]) -> bool:
    if not is_exported_workbook(content):
        return content.startswith(_csv([headings]).rstrip(b"\r\n"))
    from raamsim.data.workbooks import read_sheet  # Late: openpyxl is slow to import.

    rows = read_sheet(content)
    return bool(rows) and rows[0][: len(headings)] == [str(heading).strip() for heading in headings]


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    """With a byte-order mark, by which spreadsheets know UTF-8."""
    return spreadsheet_text(rows).encode("utf-8-sig")


def _workbook(rows: list[Sequence[object]]) -> bytes:
    from openpyxl import Workbook

    if len(rows) > _MOST_ROWS or any(len(row) > _MOST_COLUMNS for row in rows):
        raise UserError(f"a workbook holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns at most. Use .csv.")
    book = Workbook()
    book.properties.creator = "raamsim"
    sheet = book.active
    for row in rows:
        sheet.append([_cell(sheet, value) for value in row])
    content = io.BytesIO()
    book.save(content)
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = _EXPORT_MARK
    return content.getvalue()


def _cell(sheet: Any, value: object) -> object:
    if value is None or value == "":
        return None
    if isinstance(value, Real) and math.isfinite(value):
        return value
    from openpyxl.cell import Cell

    coded = _NEEDS_CODE.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
    if len(coded) > _LONGEST_TEXT:
        raise UserError(f"a workbook's cell holds {_LONGEST_TEXT:,} characters at most. Use .csv.")
    cell = Cell(sheet, value=coded)
    cell.data_type = "s"  # openpyxl takes "=1+1" for a formula, and "#N/A" for an error.
    cell.quotePrefix = True  # It stays text when it is edited, too.
    return cell
