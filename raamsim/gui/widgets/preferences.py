"""What the window remembers between launches. Anything may have happened to it meanwhile."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings

T = TypeVar("T")
_MOST_RECENT = 8


def stored(key: str, default: T) -> T:
    """Return a stored value, or the default if there is none of the same type."""
    with suppress(RuntimeError, EOFError):  # PySide raises these for a value that it can't convert.
        value = QSettings().value(key, default, type(default))
        if isinstance(value, type(default)):
            return value
    return default


def recent_files() -> list[str]:
    return _paths("recent")


def last_tabs() -> list[str]:
    """Return the files that were open in the last window that had any."""
    return _paths("last-tabs")


def set_last_tabs(paths: list[str]) -> None:
    QSettings().setValue("last-tabs", paths)


def forget_files() -> None:
    for key in ("recent", "last-tabs"):
        QSettings().remove(key)


def add_recent(path: Path) -> None:
    others = [other for other in recent_files() if other != str(path)]
    QSettings().setValue("recent", [str(path), *others][:_MOST_RECENT])


def _paths(key: str) -> list[str]:
    """Return a stored list without looking for its files, as one on a dead network share would hang the launch."""
    return [path for path in stored(key, list[object]()) if isinstance(path, str) and "\0" not in path]
