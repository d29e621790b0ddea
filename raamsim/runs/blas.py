"""Keeping numpy's matrix products on one thread while a network trains.

After each product, the library's other threads spin for a while, on the cores that training needs.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

# Runs on several threads may end in any order. The last to end undoes the first limit, which knows the caller's own.
_limits: list[Any] = []
_lock = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For Python's callers, whose own setting comes back afterwards. The command line sets it once and for all."""
    with _lock:
        _limits.append(_libraries().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
