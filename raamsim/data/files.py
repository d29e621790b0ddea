"""Reading and writing whole files, with messages that name the file and the cause."""

from __future__ import annotations

import csv
import io
import os
import re
import shutil
import uuid
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from raamsim.errors import UserError
from raamsim.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Whatever goes wrong inside becomes a message that starts with the file's name."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{path}: {error.strerror or error}.") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def read_bytes(path: Path) -> bytes:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise UserError(f"files may be {MAX_FILE_BYTES // 2**20} MB at most.")
    with path.open("rb") as file:
        return file.read(size or MAX_FILE_BYTES)  # A pipe has no size.


def decode_text(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        where = len(content[: error.start + 1].splitlines())
    else:
        if "\0" not in text:
            return text
        where = len(text[: text.index("\0") + 1].splitlines())
    raise UserError(f'line {where} is not UTF-8 text. Save the file as UTF-8 ("CSV UTF-8") or .xlsx.')


def open_zip(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise UserError(f"unpacked, a file may be {MAX_UNPACKED_BYTES // 2**20} MB at most.")
    return archive


def write_atomically(path: Path, content: bytes) -> None:
    """A full disk or a kill leaves the old file whole."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    with naming(path):
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            if draft.exists():
                draft.unlink()


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """With a byte-order mark, by which spreadsheets know UTF-8."""
    write_atomically(path, spreadsheet_text(rows).encode("utf-8-sig"))


def spreadsheet_text(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(spreadsheet_cell, row) for row in rows)
    return text.getvalue()


def from_spreadsheet(cell: str) -> str:
    """Without the apostrophe that `spreadsheet_cell` adds."""
    return cell[1:] if cell.startswith("'") and spreadsheet_cell(cell[1:]) == cell else cell


def spreadsheet_cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    is_formula = value.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value
