"""What the window remembers between launches. Anything may have happened to it meanwhile."""

import math
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

_MOST_RECENT = 8


def reset_damaged() -> str:
    """Remove each stored value that can't be used. Returns what to tell the user, if anything."""
    settings = QSettings()
    damaged = [key for key in _IS_USABLE if settings.contains(key) and not _is_usable(settings, key)]
    for key in damaged:
        settings.remove(key)
    if settings.status() != QSettings.Status.NoError:
        return f"The window's stored settings can't all be read or written: {settings.fileName()}"
    if damaged:
        return f"These stored settings of the window were damaged, and have been reset: {', '.join(damaged)}."
    return ""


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


def remove_recent(path: str) -> None:
    QSettings().setValue("recent", [other for other in recent_files() if other != path])


def _paths(key: str) -> list[str]:
    """Return a stored list without looking for its files, as one on a dead network share would hang the launch."""
    stored = QSettings().value(key) or []
    # An INI file gives a list of one back as plain text.
    return [stored] if isinstance(stored, str) else list(stored)


def _is_usable(settings: QSettings, key: str) -> bool:
    try:
        return _IS_USABLE[key](settings.value(key))
    except (ValueError, RuntimeError, EOFError):  # PySide raises the last two for a value that it can't convert.
        return False


def _is_list_of_paths(value: object) -> bool:
    paths = value if isinstance(value, list) else [value]
    return value is None or all(isinstance(path, str) and "\0" not in path for path in paths)


_IS_USABLE: dict[str, Callable[[object], bool]] = {
    "theme": lambda value: value in ("light", "dark"),
    "zoom": lambda value: math.isfinite(float(str(value))),
    "recent": _is_list_of_paths,
    "last-tabs": _is_list_of_paths,
    "layout/window": lambda value: isinstance(value, QByteArray),
    "layout/panels": lambda value: isinstance(value, QByteArray),
    "layout/side": lambda value: str(value).lower() in ("true", "false"),
}
