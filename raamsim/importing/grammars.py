"""Knowing a grammar when something else was asked for."""

from contextlib import suppress
from pathlib import Path

from raamsim.data.grammar.tokens import looks_like_grammar
from raamsim.errors import UserError
from raamsim.importing.file_kinds import read_text

_SUFFIXES = ".cfg", ".pcfg", ".fcfg"


def is_grammar_file(path: Path) -> bool:
    with suppress(OSError, UserError):
        return path.suffix.lower() in _SUFFIXES or looks_like_grammar(read_text(path))
    return False


def not_items(kind: str) -> UserError:
    return UserError(f"this is a grammar, not {kind}. Import it by itself, with --kind grammar or File › Import.")
