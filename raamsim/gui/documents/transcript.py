"""The lines of a run's transcript, which is saved with the run and goes into its report."""

import re

from raamsim.runs.edits import Deletions

_LINE = re.compile(r"(Epoch [\d,]+): (.*?)(?: \(asked as (.*)\))? → (.*?)(?: \([a-z ]+\))?")


def transcript_line(epoch: int, typed: str, asked_as: str, answer: str, status: str) -> str:
    question = f"{typed} (asked as {asked_as})" if asked_as else typed
    return f"Epoch {epoch:,}: {question} → {answer}" + (f" ({status})" if status else "")


def redacted_line(line: str, deletions: Deletions) -> str:
    """Return the line or, if it quotes deleted data, a note in its place."""
    match = _LINE.fullmatch(line)
    if match and deletions.occur_in(filter(None, match.groups()[1:])):
        return f"{match[1]}: (This line quoted data that has since been deleted or changed.)"
    return line
