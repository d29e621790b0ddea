"""Finding the built-in scenarios and lectures. This module imports little, so that listing them is quick."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from raamsim.errors import UserError

SCENARIOS = Path(str(files("raamsim_scenarios")))
RESOURCES = Path(str(files("raamsim_resources")))


@cache
def topics() -> list[dict[str, Any]]:
    """Return the topics in teaching order. Each has a `title`, and `scenarios` with the main one first."""
    return list(_read(RESOURCES / "topics.json"))


def names() -> list[str]:
    return [name for topic in topics() for name in topic["scenarios"]]


def challenges() -> list[str]:
    """Return the names of the built-in scenarios that open on a comparison."""
    return [name for name in names() if "compare" in _read(SCENARIOS / f"{name}.json")]


def built_in(name: str) -> dict[str, Any]:
    """Return a built-in scenario's JSON, with its lesson."""
    content: dict[str, Any] = _read(SCENARIOS / f"{name}.json")
    lesson = RESOURCES / "lessons" / f"{name}.md"
    if lesson.exists():
        content["lesson"] = lesson.read_text(encoding="utf-8")
    return content


def lecture_names() -> list[str]:
    return sorted(path.stem for path in (RESOURCES / "lectures").glob("*.json"))


def lecture_path(name: str) -> Path:
    return RESOURCES / "lectures" / f"{name}.json"


def files_read(source: str) -> list[Path]:
    """Return the user's file that a command's SCENARIO names, in a list. A built-in name gives an empty list."""
    return [] if source in names() else [Path(source)]


def shared_part(kind: str, name: str, place: str = "") -> Any:
    """Return a built-in corpus, lexicon or set of phrasings. An error's message starts with `place`."""
    known = {path.stem: path for path in sorted((SCENARIOS / kind).glob("*.json"))}
    if name not in known:  # So the name is never used as a path.
        raise UserError(f'{place}"{name[:60]}" should be written out, or be one of: {", ".join(known)}.')
    return _read(known[name])


def is_built_in(path: Path) -> bool:
    """Say whether this is one of the files that came with raamsim."""
    path, folder = path.resolve(), SCENARIOS.resolve()
    is_scenario = path.parent == folder and path.stem in names()
    return path.suffix == ".json" and (is_scenario or path.parent.parent == folder)


def refuse_built_in(path: Path) -> None:
    if is_built_in(path):
        raise UserError(f"{path}: built-in scenarios are never overwritten. Choose another name.")


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
