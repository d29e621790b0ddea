"""Saying what a file holds, before the user agrees to replace it."""

import os
from contextlib import suppress
from pathlib import Path

from raamsim.data.exporting import is_exported_workbook, names_table
from raamsim.data.files import naming, read_bytes
from raamsim.errors import UserError
from raamsim.lectures.lecture import open_lecture
from raamsim.runs.outputs import check_output
from raamsim.runs.runfile import open_any

REPORT_TITLE = "raamsim report: "


def what_is_replaced(path: Path) -> str:
    return f"{path.name} already exists, and {_description(path)}."


def _description(path: Path) -> str:
    """Judged by the file's content, since its name may mislead."""
    if not os.access(path, os.W_OK):
        return "is read-only"
    try:
        snapshot, notebook = open_any(path)
    except UserError:
        with suppress(UserError):
            count = len(open_lecture(path).scenes)
            return f"is a lecture of {count} scene{'' if count == 1 else 's'}"
        if _is_export(path):
            return "is an earlier export"
        # Nothing tells an exported CSV file from the user's own.
        return "may hold your own data" if names_table(path) else "is a file of another kind, or from another program"
    if any(notebook.answers.values()) or notebook.has_report:
        return f"is a saved run that holds the answers of {notebook.student or 'a student'}"
    if notebook.sweeps:
        return "is a saved run with the results of sweeps"
    if snapshot.is_trained:
        return "is a saved run with trained weights"
    return f'holds the scenario "{snapshot.scenario.name}"'


def _is_export(path: Path) -> bool:
    try:
        if names_table(path):
            with naming(path):
                return is_exported_workbook(read_bytes(path))
        if path.suffix.lower() == ".html":
            with naming(path):
                return f"<title>{REPORT_TITLE}".encode() in read_bytes(path)
        check_output(path, "figure")
    except UserError:
        return False
    return True
