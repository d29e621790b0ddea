"""Keeping numpy's matrix products on one thread while a network trains.

After each product, the library's other threads spin for a while, on the cores that training needs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For Python's callers, whose own setting comes back afterwards. The command line sets it once and for all."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
