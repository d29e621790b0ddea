"""Knowing a file by its content, so that one of the wrong kind gets a message that names it."""

import codecs
import re
import zipfile
from contextlib import suppress
from enum import Enum
from pathlib import Path

from raamsim.data.files import decode_text, open_zip, read_bytes
from raamsim.errors import UserError


class FileKind(Enum):
    """Each value says what the file is, and what to do with it."""

    RICH_TEXT = "rich text. Save it as plain text, and import that"
    WORD = "a Word document. Save it as plain text, and import that"
    OPEN_DOCUMENT = "an OpenDocument file. Save it as .xlsx or plain text, and import that"
    OLD_OFFICE = "an old Excel file or Word document, or has a password. Save it as plain .xlsx or text"
    PDF = "a PDF. Copy its text into a plain text file, and import that"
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
    """None for what may be a damaged file of some kind, which its own reader can say more about."""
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
