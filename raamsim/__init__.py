"""A classroom simulator of recursive auto-associative memories and recurrent networks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from raamsim.errors import UserError

if TYPE_CHECKING:
    from os import PathLike

    from raamsim.runs.run import Run

__all__ = ["UserError", "load"]


def load(source: str | PathLike[str], recipe: str | None = None, **settings: object) -> Run:
    """Open a built-in scenario by name, a scenario file or a saved run.

    `settings` are named as on the settings page, such as `seed=3` or `hidden=20`.
    """
    # Imported late, so that `raamsim --help` doesn't wait for numpy.
    from raamsim.runs.opening import open_run

    return open_run(source, recipe, settings)
