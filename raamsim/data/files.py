"""Reading and writing whole files, spreadsheets among them, with messages that name the file and any failure."""

import codecs
import csv
import io
import math
import os
import re
import shutil
import stat
import time
import uuid
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from enum import Enum
from functools import cache
from numbers import Real
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from raamsim.errors import UserError
from raamsim.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES

_LOCK_WAITS = 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 0  # Seconds, after each try.
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
# A spreadsheet may also start a cell after a semicolon, a tab or a line break, even within quotes.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
# Text that has an apostrophe already gets another, so that taking one away is always right.
_BEFORE_FORMULA = r"""(?=['"\s]*[=+\-@])"""


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Turn any failure inside the block into a UserError whose message starts with a file's name or a place."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{path}: {error.strerror or error}.") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def read_bytes(path: Path) -> bytes:
    size = path.stat().st_size
    if size > MAX_FILE_BYTES:
        raise UserError(f"files may be {MAX_FILE_BYTES // 2**20} MB at most.")
    with path.open("rb") as file:
        return file.read(size or MAX_FILE_BYTES)  # A pipe has no size.


def decode_text(content: bytes, lines_before: int = 0) -> str:
    try:
        # UTF-16 with no byte-order mark can pass for UTF-8. Its zero bytes are made into ones that never can.
        return content.replace(b"\0", b"\xff").decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = lines_before + len(error.object[: error.start + 1].splitlines())
        raise UserError(f'line {line} is not UTF-8 text. Save the file as UTF-8 ("CSV UTF-8") or .xlsx.') from None


def open_zip(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    # A zip is read from its end. So one that is cut short can be mistaken for a zip inside it, as a lecture has.
    if min((entry.header_offset for entry in archive.infolist()), default=0):
        raise zipfile.BadZipFile("its end is missing")
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise UserError(f"unpacked, a file may be {MAX_UNPACKED_BYTES // 2**20} MB at most.")
    return archive


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file all at once, so that a full disk or a crash leaves the old file whole."""
    with _drafting(path) as (draft, target):
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # The file may be new, and network drives may have no permissions to set.
            shutil.copymode(target, draft)
        _once_unlocked(lambda: draft.replace(target))


def require_writable(path: Path) -> None:
    """Check that `write_atomically` could write this file, before a long job makes its content."""
    with _drafting(path):
        pass


@contextmanager
def _drafting(path: Path) -> Iterator[tuple[Path, Path]]:
    """Yield an empty draft, and the file that it may replace. The draft is removed afterwards."""
    with naming(path):
        _require_replaceable(path)
        target = path.resolve()
        # `tempfile` is avoided, as on Windows it never gives up on a read-only folder.
        draft = target.parent / f".{uuid.uuid4().hex}.tmp"
        try:
            draft.touch(exist_ok=False)
        except OSError as error:
            raise UserError(f"its folder doesn't exist, or can't be written to ({error.strerror}).") from None
        try:
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)


def _require_replaceable(path: Path) -> None:
    """Refuse a file that is protected. Renaming a draft over it would ignore that protection."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return
    if not stat.S_ISREG(mode):
        raise UserError("this is not an ordinary file. Choose another name.")
    if not mode & stat.S_IWUSR:
        raise UserError("this file is read-only. Choose another name.")
    _once_unlocked(lambda: path.open("r+b").close())


def _once_unlocked(change_file: Callable[[], object]) -> None:
    """Change a file, trying again for a moment if that is refused.

    Windows says "Permission denied" while another program has the file open. A virus scanner or OneDrive soon
    closes it, but a spreadsheet doesn't.
    """
    for seconds in _LOCK_WAITS:
        try:
            change_file()
            return
        except PermissionError:
            time.sleep(seconds)
    raise UserError(
        "this file is probably open in another program, or it is another user's. "
        "Close it there, or choose another name."
    )


def spreadsheet_text(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(spreadsheet_cell, row) for row in rows)
    return text.getvalue()


def from_spreadsheet(cell: str) -> str:
    """Remove the apostrophes that `spreadsheet_cell` adds."""
    text = re.sub(_CELL_START + "'" + _BEFORE_FORMULA, "", cell)
    return text if spreadsheet_cell(text) == cell else cell


def spreadsheet_cell(value: object) -> str:
    """Return a value as a cell's text. Text that would run as a formula gets an apostrophe before it."""
    if isinstance(value, float):
        return f"{value:.6g}"
    if not isinstance(value, str):
        return "" if value is None else str(value)
    if _NUMBER.fullmatch(value):
        return value
    return re.sub(_CELL_START + _BEFORE_FORMULA, "'", value)


class FileKind(Enum):
    """A kind of file that a user may give us. Each value says what the file is, and what to do with it."""

    RICH_TEXT = "rich text. Save it as plain text, and import that"
    WORD = "a Word document. Save it as plain text, and import that"
    OPEN_DOCUMENT = "an OpenDocument file. Save it as .xlsx or plain text, and import that"
    OLD_OFFICE = "an old Excel file or Word document, or has a password. Save it as plain .xlsx or text"
    PDF = "a PDF. Copy its text into a plain text file, and import that. For slides, use File › Open"
    RUN = "a saved run. Use File › Open, or `raamsim FILE`"
    LECTURE = "a lecture. Use File › Open, or `raamsim lecture FILE`"
    SCENARIO = "a scenario. Use File › Open, or `raamsim FILE`"
    WORKBOOK = "an Excel workbook. Use File › Import, or `raamsim import`"
    TEXT = "a table or plain text, not a scenario or a saved run. Use File › Import, or `raamsim import`"


ZIP_START = b"PK\x03\x04"
_BY_START = {
    rb"\{\\rtf": FileKind.RICH_TEXT,
    rb"%PDF-": FileKind.PDF,
    rb"\xd0\xcf\x11\xe0": FileKind.OLD_OFFICE,
    rb'(?s)\s*\{(?=\s*").*"format"\s*:': FileKind.SCENARIO,
}
_BY_ZIP_ENTRY = {
    "run.json": FileKind.RUN,
    "lecture.json": FileKind.LECTURE,
    "word/document.xml": FileKind.WORD,
    "xl/workbook.xml": FileKind.WORKBOOK,
    "content.xml": FileKind.OPEN_DOCUMENT,
}


def kind_of(content: bytes) -> FileKind | None:
    """Recognise a file by its content. Return None if it may be damaged, so that its own reader can say more."""
    if content.startswith(ZIP_START):
        with suppress(zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError), open_zip(content) as archive:
            return next((kind for entry, kind in _BY_ZIP_ENTRY.items() if entry in archive.namelist()), None)
        return None
    content = content.removeprefix(codecs.BOM_UTF8)
    for start, kind in _BY_START.items():
        if re.match(start, content):
            return kind
    return None if content.lstrip()[:1] in (b"{", b"") else FileKind.TEXT


def require_kind(content: bytes, *wanted: FileKind) -> None:
    kind = kind_of(content)
    if kind and kind not in wanted:
        raise UserError(f"this is {kind.value}.")


def read_text(path: Path) -> str:
    content = read_bytes(path)
    require_kind(content, FileKind.TEXT)
    return decode_text(content)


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
            lengths = {sheet: sum(map(any, rows)) for sheet, rows in sheets.items()}
            longest = max(lengths.values())
            enough = min(longest, _MOST_ROWS_OF_NOTES + 1)
            full = [sheet.title for sheet, length in lengths.items() if length and length >= enough]
            if len(full) > 1:
                raise UserError(f"the sheets {', '.join(full)} all hold data. Save the one to import on its own.")
            chosen = max(lengths, key=lambda sheet: lengths[sheet])
            # Without loading every cell's style, openpyxl tells neither of merged cells nor of formulas.
            with archive.open(chosen._worksheet_path) as source:
                _complete(sheets[chosen], source)
            return sheets[chosen]
    except UserError:
        raise
    except Exception as error:  # openpyxl lets every kind of error through from a damaged file.
        raise UserError(f"this is not an .xlsx workbook, or it is damaged ({error}).") from None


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
