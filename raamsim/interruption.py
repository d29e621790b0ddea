"""Giving up long work, such as recording or scoring, when it is no longer wanted.

Long loops call `check_interrupted`. It is safe to give up there, because a snapshot or a cache takes only
finished results.
"""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

T = TypeVar("T")
_MISSING = object()
_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


class _Interrupted(BaseException):
    """Not an `Exception`, so that code which survives any failure still lets it pass."""


@contextmanager
def interrupted_by(stop: threading.Event) -> Iterator[None]:
    """Once `stop` is set, this thread leaves the block at its next check, and goes on after it."""
    token = _stop.set(stop)
    try:
        yield
    except _Interrupted:
        pass
    finally:
        _stop.reset(token)


def check_interrupted() -> None:
    stop = _stop.get()
    if stop and stop.is_set():
        raise _Interrupted


def interruptibly(things: Iterable[T]) -> Iterator[T]:
    for thing in things:
        check_interrupted()
        yield thing


def kept(cache: dict[Hashable, Any], key: Hashable, make: Callable[[], T]) -> T:
    """Make a thing once, for any thread that asks. Another thread may clear the cache, so it is read only once."""
    value = cache.get(key, _MISSING)
    if value is _MISSING:
        check_interrupted()
        value = cache.setdefault(key, make())
    return cast(T, value)
