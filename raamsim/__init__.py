"""A classroom simulator of recursive auto-associative memories and recurrent networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from raamsim.errors import UserError

if TYPE_CHECKING:
    from raamsim.runs.api import (
        collect,
        from_grammar,
        from_pairs,
        from_questions,
        from_sentences,
        from_trees,
        load,
        sweep,
    )

__all__ = [
    "UserError",
    "collect",
    "from_grammar",
    "from_pairs",
    "from_questions",
    "from_sentences",
    "from_trees",
    "load",
    "sweep",
]


def __getattr__(name: str) -> Any:
    """Return a function of `runs/api.py`. It is imported late, or else every module here would depend on all of it."""
    if name not in __all__:
        raise AttributeError(f"module 'raamsim' has no attribute {name!r}")
    return getattr(import_module("raamsim.runs.api"), name)


def __dir__() -> list[str]:
    return __all__
