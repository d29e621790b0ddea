"""The cells of an .xlsx workbook, as a spreadsheet shows them."""

import io
import warnings
from datetime import datetime
from typing import IO, Any
from xml.etree import ElementTree

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from raamsim.data.files import open_zip
from raamsim.errors import UserError

Sheet = list[list[str]]
_MOST_COLUMNS = 4_200
_MOST_ROWS_OF_NOTES = 3
_MOST_CELLS = 5_000_000


def read_sheet(content: bytes) -> Sheet:
    """The one visible sheet that holds a table."""
    try:
        with open_zip(content) as archive, warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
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
        rows.append([_shown(value) for value in values[:_MOST_COLUMNS]])
    return rows


def _shown(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:.15g}"
    text: str = unescape(str(value))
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
    """A formula's value may be the empty text."""
    return bool(cell.findtext("{*}v")) or cell.get("t") in ("str", "inlineStr")


def _fill_down(rows: Sheet, merged: str) -> None:
    left, top, _, bottom = range_boundaries(merged)
    if top > len(rows) or left > len(rows[top - 1]):
        return
    for row in rows[top:bottom]:
        if any(row):
            row.extend([""] * (left - len(row)))
            row[left - 1] = rows[top - 1][left - 1]
