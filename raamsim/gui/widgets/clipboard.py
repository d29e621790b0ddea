"""A table's cells on the clipboard, as a spreadsheet writes and reads them."""

import re

from PySide6.QtWidgets import QApplication

from raamsim.data.files import from_spreadsheet, spreadsheet_text

# Tab-separated text can't tell every cell from every other, so the last copy is kept, by its text.
# A clipboard format of our own would do too, but PySide can crash at exit while it holds one.
_last_copy: dict[str, list[list[str]]] = {}
# A whole cell in quotes, with any quotes inside it doubled.
_QUOTED = re.compile(r'"((?:[^"]|"")*)"(?=[\t\n]|\Z)')
_PLAIN = re.compile(r"[^\t\n]*")


def copy_cells(rows: list[list[str]]) -> None:
    clipboard = QApplication.clipboard()
    clipboard.setText(spreadsheet_text(rows, "\t"))
    _last_copy.clear()
    _last_copy[clipboard.text()] = rows


def pasted_cells() -> list[list[str]]:
    text = QApplication.clipboard().text()
    return _last_copy.get(text) or cells_in(text)


def cells_in(text: str) -> list[list[str]]:
    """Unlike the csv module, takes a quote as part of the text unless it was needed around the cell."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if not text:
        return []
    rows: list[list[str]] = [[]]
    position = 0
    while position <= len(text):
        cell, end = _cell_at(text, position)
        rows[-1].append(from_spreadsheet(cell))
        if text.startswith("\n", end):
            rows.append([])
        position = end + 1
    return rows


def _cell_at(text: str, position: int) -> tuple[str, int]:
    """The cell's text, and where the cell ends."""
    quoted = _QUOTED.match(text, position)
    if quoted and _needs_quotes(quoted[1]):
        return quoted[1].replace('""', '"'), quoted.end()
    plain = _PLAIN.match(text, position)
    assert plain
    return plain[0], plain.end()


def _needs_quotes(inside: str) -> bool:
    # With both tabs and line breaks between them, these are the stray quotes of two different rows.
    if "\t" in inside and "\n" in inside:
        return False
    return any(mark in inside for mark in '"\t\n')
