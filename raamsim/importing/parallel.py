"""A parallel corpus as two files, whose lines belong together one by one."""

import io
from pathlib import Path

from raamsim.data.files import naming
from raamsim.data.text import counted, listed, plain_words
from raamsim.errors import UserError
from raamsim.importing.columns import LONGEST_NAME
from raamsim.importing.file_kinds import read_text
from raamsim.importing.tables import LINES_LISTED, Row


def paired_rows(path: Path, partner: Path) -> list[Row]:
    """A slip of one line would pair every later item wrongly, so whatever hints at one is refused."""
    ours = _lines(path)
    with naming(partner):
        theirs = _lines(partner)
    if ours == theirs and ours:
        raise UserError(f"its partner, {partner.name}, has the very same lines. Choose the other half of the corpus.")
    our_blanks, their_blanks = _blanks(ours), _blanks(theirs)
    is_slipped = our_blanks != their_blanks and len(our_blanks) == len(their_blanks)
    if len(ours) != len(theirs):
        problem = f"it has {counted(len(ours), 'line')}, but its partner, {partner.name}, has {len(theirs):,}."
    elif is_slipped:
        problem = f"its blank lines are not where those of {partner.name} are, so the items between are out of step."
    else:
        return [
            Row(number, list(cells)) for number, cells in enumerate(zip(ours, theirs, strict=True), 1) if any(cells)
        ]
    for file, blanks in ((path, our_blanks), (partner, their_blanks)):
        if blanks:
            problem += f" {file.name} is blank at line {listed(blanks, LINES_LISTED)}."
    raise UserError(f"{problem} Each line must match the same line of the other file.")


def half_names(path: Path, partner: Path) -> list[str]:
    """What tells the two files' names apart, as "en" and "es" do in train.en and train.es. Empty if nothing does."""
    ours, theirs = (
        plain_words(file.name.removesuffix(".txt").replace("_", " ").replace("-", " ")) for file in (path, partner)
    )
    names = [
        " ".join(word for word in one if word not in other)[:LONGEST_NAME]
        for one, other in ((ours, theirs), (theirs, ours))
    ]
    return names if all(names) and names[0] != names[1] else []


def _lines(path: Path) -> list[str]:
    """Without any blank ones at the end."""
    return [line.strip() for line in io.StringIO(read_text(path).rstrip(), newline=None)]


def _blanks(lines: list[str]) -> list[int]:
    return [number for number, line in enumerate(lines, 1) if not line]
