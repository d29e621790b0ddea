"""What a marker gets from the hand-ins: a table that keeps the marks written in it, and a page to read."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from raamsim.data.files import ZIP_START, from_spreadsheet, naming, read_bytes, require_writable, write_atomically
from raamsim.data.spreadsheets import is_exported_workbook, names_table, read_sheet, write_table
from raamsim.data.text import counted, excerpt
from raamsim.errors import UserError
from raamsim.models.registry import SETTINGS
from raamsim.runs.hand_in import TEMPLATES
from raamsim.runs.outputs import SIGNATURE, check_output, check_table, spare_path
from raamsim.runs.runfile import Report

Row = dict[str, object]

# The columns come in this order: these, the answers, the report, the scores, the training, and the settings.
_FIRST = "name", "mark", "comment", "flags", "scores", "file", "scenario", "problem"
ANSWER = "answer: "
REPORT = "question", "figures", "conclusion"
SCORE_PARTS = " right", " total"
TRAINING = "epochs trained", "items", "held out", "edits by hand", "notices", "recipe"
_LONGEST_CELL = 30_000  # A workbook's cell holds little more.


@dataclass
class Entry:
    """One file that was handed in. `traits` has a phrase for each thing that another file may have too."""

    row: Row
    report: Report = field(default_factory=Report)
    flags: list[str] = field(default_factory=list)
    traits: dict[object, str] = field(default_factory=dict)


class Collected(NamedTuple):
    """The hand-ins of a folder. Unreadable files come last, each with its `problem`."""

    entries: list[Entry]

    @property
    def rows(self) -> list[Row]:
        """The table. Every row has the same keys."""
        found = [heading for entry in self.entries for heading in entry.row]
        headings = sorted(dict.fromkeys([*_FIRST, *found]), key=_place)
        return [{heading: entry.row.get(heading) for heading in headings} for entry in self.entries]

    @property
    def problems(self) -> list[str]:
        return [f"{row['file']}: {row['problem']}" for row in self.rows if row["problem"]]

    @property
    def summary(self) -> str:
        unread = len(self.problems)
        text = f"Collected {counted(len(self.entries) - unread, 'hand-in')}."
        return f"{text} {counted(unread, 'file')} couldn't be read." if unread else text

    def write(self, path: Path) -> str:
        """Write the table or the page, as the name's ending says, and return what to tell the user."""
        if names_table(path):
            return f"Wrote {path}.{self._write_table(path)}"
        questions = {heading: heading.removeprefix(ANSWER) for heading in self.rows[0] if heading.startswith(ANSWER)}
        page = TEMPLATES.get_template("marking.html").render(collected=self, questions=questions, signature=SIGNATURE)
        write_atomically(path, page.encode(errors="replace"))
        return f"Wrote {path}."

    def _write_table(self, path: Path) -> str:
        """Write the table with the marks of the one that it replaces. A marked table is first copied."""
        rows, remark = self.rows, ""
        marked = [row for row in _earlier_rows(path) if row.get("mark") or row.get("comment")]
        if marked:
            require_writable(path)
            copy = spare_path(path)
            write_atomically(copy, read_bytes(path))
            remark = f" It has the earlier marks and comments. The earlier table is kept as {copy.name}."
        unmarked = {row["file"]: row for row in rows}
        for earlier in marked:
            row = unmarked.pop(earlier.get("file"), None)
            if row is None:
                row = dict.fromkeys(rows[0]) | {"name": earlier.get("name"), "file": earlier.get("file")}
                row["problem"] = "this file was marked, and is no longer in the folder."
                rows.append(row)
            mark = earlier.get("mark", "")
            row["mark"] = float(mark) if re.fullmatch(r"\d{1,3}(\.\d{0,2}[1-9])?", mark) else mark
            row["comment"] = earlier.get("comment")
        write_table(path, [list(rows[0]), *([_fitting(cell) for cell in row.values()] for row in rows)])
        return remark


def check_destinations(table: Path | None, page: Path | None) -> None:
    """Refuse a path for the table or the page, unless it is free or holds an earlier one."""
    if table and not names_table(table):
        raise UserError(f"{table}: the name should end in .csv or .xlsx.")
    if table and not _earlier_rows(table):
        check_table(table, _FIRST)
    if page and page.suffix.lower() != ".html":
        raise UserError(f"{page}: the name should end in .html.")
    if page:
        check_output(page, "figure")


def is_collection(path: Path) -> bool:
    """Say whether a file is an earlier table or page of hand-ins."""
    with suppress(OSError):
        if path.suffix.lower() == ".html" and path.is_file():
            with path.open("rb") as file:
                return b"<title>raamsim hand-ins<" in file.read(1000)
    return bool(_read_table(path))


def _earlier_rows(path: Path) -> list[dict[str, str]]:
    """Return the rows of an earlier table. Refuse one in which marks may stand outside their own column."""
    headings, *rows = _read_table(path) or [[]]
    with naming(path):
        for heading in headings:
            if heading and _place(heading) < 0:
                raise UserError(f"this table has gained a column, {excerpt(heading)}. Choose another name.")
        if any(any(row[len(list(filter(None, headings))) :]) for row in rows):
            raise UserError("this table has gained a column. Choose another name.")
        earlier = [dict(zip(headings, row, strict=False)) for row in rows]
        is_marked = any(row.get("mark") or row.get("comment") for row in earlier)
        if earlier and not is_marked and path.suffix.lower() == ".xlsx" and not is_exported_workbook(read_bytes(path)):
            raise UserError("a spreadsheet has saved this workbook. Choose another name, or delete it first.")
    return earlier


def _read_table(path: Path) -> list[list[str]]:
    """Return the cells of a table of hand-ins, which a spreadsheet may have saved again. Any other file has none."""
    with suppress(OSError, UserError, csv.Error):
        content = read_bytes(path) if names_table(path) and path.is_file() else b""
        cells = read_sheet(content) if content.startswith(ZIP_START) else _read_csv(content)
        if cells and {"file", "name", "scenario", "problem"} <= set(cells[0]):
            return cells
    return []


def _read_csv(content: bytes) -> list[list[str]]:
    """Read CSV as Excel may save it: perhaps with semicolons, and perhaps not as UTF-8."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=";" if ";" in text[:10] else ",")
    return [[from_spreadsheet(cell) for cell in row] for row in rows]


def _place(heading: str) -> int:
    """Return the number of a column's group, or -1 if no table of hand-ins has such a column."""
    is_score = heading.startswith(("train.", "test.", "confluence ")) and heading.endswith(SCORE_PARTS)
    is_in_group = [
        heading in _FIRST,
        heading.startswith(ANSWER),
        heading in REPORT,
        is_score and heading.count(".") < 2,  # The sums, before each route's own.
        is_score,
        heading in TRAINING,
        heading in SETTINGS,
    ]
    return is_in_group.index(True) if any(is_in_group) else -1


def _fitting(cell: object) -> object:
    if isinstance(cell, str) and len(cell) > _LONGEST_CELL:
        return f"{cell[:_LONGEST_CELL]}… (cut short: see the run)"
    return cell
