"""Writing tables for spreadsheets, as CSV or as workbooks, and reading a workbook's table."""

import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from numbers import Real
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from raamsim.data.files import naming, open_zip, spreadsheet_text, write_atomically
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
    """Write a workbook if the name ends in .xlsx, and otherwise a CSV file."""
    with naming(path):
        content = _workbook(list(rows)) if path.suffix.lower() == ".xlsx" else _csv(rows)
    write_atomically(path, content)


def is_exported_workbook(content: bytes) -> bool:
    """Say whether `write_table` wrote this workbook, and no other program has saved it since."""
    return content.startswith(b"PK") and content.endswith(_EXPORT_MARK)


def has_first_headings(content: bytes, headings: Sequence[object]) -> bool:
    if not is_exported_workbook(content):
        return content.startswith(_csv([headings]).rstrip(b"\r\n"))
    rows = read_sheet(content)
    return bool(rows) and rows[0][: len(headings)] == [str(heading).strip() for heading in headings]


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Return a table as CSV with a byte-order mark, by which spreadsheets recognise UTF-8."""
    return spreadsheet_text(rows).encode("utf-8-sig")


def _workbook(rows: list[Sequence[object]]) -> bytes:
    if len(rows) > _MOST_ROWS or any(len(row) > _MOST_COLUMNS for row in rows):
        raise UserError(f"a workbook holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns at most. Use .csv.")
    book = _openpyxl().Workbook()
    book.properties.creator = "raamsim"
    sheet = book.active
    sheet.freeze_panes = "B2"  # The headings and the first column stay in sight.
    sheet.sheet_format.defaultColWidth = 18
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
    coded = _NEEDS_CODE.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
    if len(coded) > _LONGEST_TEXT:
        raise UserError(f"a workbook's cell holds {_LONGEST_TEXT:,} characters at most. Use .csv.")
    cell = _openpyxl().cell.Cell(sheet, value=coded)
    cell.data_type = "s"  # openpyxl takes "=1+1" for a formula, and "#N/A" for an error.
    cell.quotePrefix = True  # It stays text when it is edited, too.
    return cell


Sheet = list[list[str]]
_MOST_COLUMNS_READ = 4_200
_MOST_ROWS_OF_NOTES = 3
_MOST_CELLS = 5_000_000


def read_sheet(content: bytes) -> Sheet:
    """Return the cells of the one visible sheet that holds a table."""
    try:
        with open_zip(content) as archive, warnings.catch_warnings(action="ignore"):
            book = _openpyxl().load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = {sheet: _cells(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
            if not sheets:
                return []
            chosen = _fullest(sheets)
            # Without loading every cell's style, openpyxl tells neither of merged cells nor of formulas.
            with archive.open(chosen._worksheet_path) as source:
                _complete(sheets[chosen], source)
            return sheets[chosen]
    except UserError:
        raise
    except Exception as error:  # openpyxl lets every kind of error through from a damaged file.
        raise UserError(f"this is not an .xlsx workbook, or it is damaged ({error}).") from None


def _fullest(sheets: dict[Any, Sheet]) -> Any:
    lengths = {sheet: sum(map(any, rows)) for sheet, rows in sheets.items()}
    longest = max(lengths.values())
    enough = min(longest, _MOST_ROWS_OF_NOTES + 1)
    full = [sheet.title for sheet, length in lengths.items() if length and length >= enough]
    if len(full) > 1:
        raise UserError(f"the sheets {', '.join(full)} all hold data. Save the one to import on its own.")
    return max(lengths, key=lambda sheet: lengths[sheet])


def _cells(sheet: Any) -> Sheet:
    sheet.reset_dimensions()
    rows, count = [], 0
    for values in sheet.iter_rows(values_only=True):
        count += len(values) + 1
        if count > _MOST_CELLS:
            raise UserError(f"a sheet may have {_MOST_CELLS:,} cells at most.")
        rows.append([_shown(value) for value in values[:_MOST_COLUMNS_READ]])
    return rows


def _shown(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:.15g}"
    text: str = _openpyxl().utils.escape.unescape(str(value))
    return text.strip()


def _complete(rows: Sheet, source: IO[bytes]) -> None:
    """Refuse formulas that were never worked out, and repeat a merged cell down the rows that it covers."""
    for _, element in ElementTree.iterparse(source):
        tag = element.tag.rpartition("}")[2]
        if tag == "c" and element.find("{*}f") is not None and not _has_value(element):
            raise UserError(
                f"cell {element.get('r')} holds a formula with no stored value. "
                "Open the workbook in a spreadsheet, and save it again."
            )
        if tag == "mergeCell":
            _fill_down(rows, element.attrib["ref"])
        elif tag == "row":
            element.clear()


def _has_value(cell: ElementTree.Element) -> bool:
    """Say whether a formula's cell has a stored value, which may be the empty text."""
    return bool(cell.findtext("{*}v")) or cell.get("t") in ("str", "inlineStr")


def _fill_down(rows: Sheet, merged: str) -> None:
    left, top, _, bottom = _openpyxl().utils.range_boundaries(merged)
    if top > len(rows) or left > len(rows[top - 1]):
        return
    for row in rows[top:bottom]:
        if any(row):
            row.extend([""] * (left - len(row)))
            row[left - 1] = rows[top - 1][left - 1]


@cache
def _openpyxl() -> Any:
    """Import openpyxl when it is first needed, because that would add a seventh of a second to every launch."""
    import openpyxl.utils.escape

    return openpyxl
