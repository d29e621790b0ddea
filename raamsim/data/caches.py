"""Making a thing once, for any thread that asks."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from raamsim.interruption import check_interrupted

T = TypeVar("T")
_MISSING = object()


def kept(cache: dict[Hashable, Any], key: Hashable, make: Callable[[], T]) -> T:
    """Another thread may clear the cache at any moment, so it is read only once."""
    value = cache.get(key, _MISSING)
    if value is _MISSING:
        check_interrupted()
        value = cache.setdefault(key, make())
    return cast(T, value)
