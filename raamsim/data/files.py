"""Reading, recognising and writing whole files, with messages that name the file and the cause of any failure."""

import codecs
import csv
import io
import os
import re
import shutil
import stat
import time
import uuid
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from pathlib import Path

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
