"""Checking the arguments that a Python program passes, and turning them into plain values."""

import json
import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from raamsim.errors import UserError


def refusal(what: str, wanted: str, value: object) -> UserError:
    """Return the error for an argument called `what`, which should have been `wanted`."""
    given = repr(value) if value is None or isinstance(value, str | int | float) else f"of type {type(value).__name__}"
    return UserError(f"{what} should be {wanted}, not {given if len(given) < 60 else given[:60] + '…'}.")


def as_text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise refusal(what, "a string", value)
    return str(value)  # Not numpy's kind.


def as_name(value: object, what: str) -> str | None:
    """Return a string, or None if the argument was left out."""
    return None if value is None else as_text(value, what)


def as_count(value: object, what: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise refusal(what, f"a whole number from {least}", value)
    return int(value)


def as_path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise refusal(what, "a path", value)
    return Path(value)


def as_list(values: Any, what: str) -> list[Any]:
    """Return a list, given a list, a tuple, a generator, an array or a pandas column. A data frame gives its rows."""
    if hasattr(values, "to_numpy"):
        values = values.to_numpy()
    if hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, set | frozenset):
        return sorted(values, key=repr)  # So that the same seed gives the same run.
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise refusal(what, "a list", values)
    return list(values)


def as_texts(values: object, what: str = "text") -> list[str]:
    if not isinstance(values, Iterable):
        raise refusal(what, "a string or a list of strings", values)
    return [as_text(value, f"Item {number}") for number, value in enumerate(as_list(values, what), 1)]


def as_dict(values: Any, what: str) -> dict[str, Any]:
    """Return a dict whose keys are strings. A pandas data frame gives its columns."""
    if not hasattr(values, "items"):
        raise refusal(what, "a dict", values)
    return {as_text(key, f"Each key of {what}"): value for key, value in values.items()}


def as_json(values: Mapping[str, Any], what: str) -> dict[str, Any]:
    """Return the values as a JSON file would hold them: with lists for tuples and arrays, and plain numbers."""

    def plain(value: Any) -> object:
        if not hasattr(value, "tolist"):
            raise refusal(f"Each value in {what}", "a number, a string, a list or a dict", value)
        return value.tolist()

    try:
        content: dict[str, Any] = json.loads(json.dumps(dict(values), default=plain))
    except UserError:
        raise
    except (TypeError, ValueError, RecursionError) as error:
        raise UserError(f"{what} should hold only what a JSON file can ({error}).") from None
    return content
