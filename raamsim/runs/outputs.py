"""Checking where an output goes. It may replace an earlier output of its kind, but nothing that a user wrote."""

import codecs
import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

from raamsim.data.files import naming, open_zip, require_writable
from raamsim.data.spreadsheets import has_first_headings, is_exported_workbook
from raamsim.errors import UserError
from raamsim.limits import MAX_FILE_BYTES
from raamsim.runs.runfile import Allowance, explaining_damage, writings_in
from raamsim.scenario import catalogue

OutputKind = Literal["run", "scenario", "table", "figure"]

SIGNATURE = "Drawn by raamsim"  # It is near the start of each GIF and web page that may be replaced by another.
# The endings of each kind of file, with the usual one first.
_SUFFIXES = {
    "run": [".raam"],
    "scenario": [".json"],
    "table": [".csv", ".tsv", ".xlsx"],
    "figure": [".png", ".svg", ".pdf", ".gif", ".html"],
    "lecture": [".lecture"],
}


def check_output(
    path: Path,
    kind: OutputKind,
    inputs: Collection[Path] = (),
    continues: Path | None = None,
    answers: Collection[tuple[str, str]] = (),
) -> None:
    """Refuse a path that would cost the user a file.

    `continues` is the saved run that is being carried on, and `answers` are those that the new file will hold.
    """
    catalogue.refuse_built_in(path)
    require_writable(path)
    with naming(path):
        record = _run_record(path) if kind == "run" else {}
        if isinstance(notebook := record.get("notebook"), dict) and not writings_in(notebook) <= set(answers):
            raise UserError("this run holds a student's answers. Choose another name.")
        if record and continues and _is_same_file(path, continues):
            return
        if any(_is_same_file(path, source) for source in inputs):
            raise UserError("that would overwrite a file that this command reads. Choose another name.")
        for other, suffixes in _SUFFIXES.items():
            if other != kind and path.suffix.lower() in suffixes:
                raise UserError(f"that is a name for a {other}, not a {kind}. End it in {_SUFFIXES[kind][0]}.")
        if _holds_anything(path) and _kind_of_content(path) != kind:
            raise UserError(f"this file is not a {kind} that raamsim wrote. Choose another name, or delete it first.")


def check_table(path: Path, first_headings: Sequence[object], inputs: Collection[Path] = ()) -> None:
    """Refuse a path as `check_output` does. An existing table must also have the same first headings.

    That tells an earlier output from a user's own data, which is a table too.
    """
    check_output(path, "table", inputs)
    with naming(path):
        if _holds_anything(path) and not has_first_headings(_content(path), first_headings):
            raise UserError("this file holds a table with other columns. Choose another name, or delete it first.")


def spare_path(path: Path) -> Path:
    """Return a path at which unfinished work replaces nothing: `path` itself, or a free name beside it."""
    spare, number = path, 0
    while spare.exists():
        number += 1
        spare = path.with_name(f"{path.stem}-kept-{number}{path.suffix}")
    return spare


def _is_same_file(first: Path, second: Path) -> bool:
    """Say whether two paths lead to one file, even through links."""
    return first.exists() and second.exists() and first.samefile(second)


def _holds_anything(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_FILE_BYTES))


def _kind_of_content(path: Path) -> OutputKind | None:
    if _run_record(path):
        return "run"
    content = _content(path)
    if {"format", "network", "corpus"} <= _json_object(content).keys():
        return "scenario"
    if content.startswith(codecs.BOM_UTF8) or is_exported_workbook(content):
        return "table"
    is_png = content.startswith(b"\x89PNG")
    is_svg = content.startswith(b"<") and b"<svg" in content[:1000]
    # Any other PDF is more likely to be a paper than a figure.
    marks = "Qt ".encode("utf-16-be"), b'Producer="Qt '  # A handout with a lecturer's pages keeps only the second.
    is_pdf_from_qt = content.startswith(b"%PDF") and any(mark in content for mark in marks)
    return "figure" if is_png or is_svg or is_pdf_from_qt or SIGNATURE.encode() in content[:1000] else None


def _run_record(path: Path) -> dict[str, object]:
    """Return a saved run's run.json, even if the run is too damaged to open. Any other file gives an empty dict."""
    try:
        content = _content(path)
        with explaining_damage(), open_zip(content) as archive:
            return _json_object(Allowance(len(content)).read(archive, "run.json"))
    except (UserError, KeyError, OSError):
        return {}


def _json_object(content: bytes) -> dict[str, object]:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
