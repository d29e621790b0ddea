"""A classroom simulator of recursive auto-associative memories and recurrent networks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from raamsim.errors import UserError

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from os import PathLike

    from raamsim.runs.run import Run
    from raamsim.runs.sweep_results import SweepResults

__all__ = ["UserError", "load", "sweep"]


def load(source: str | PathLike[str], recipe: str | None = None, **settings: object) -> Run:
    """Open a built-in scenario by name, a scenario file or a saved run.

    `settings` are named as on the settings page, such as `seed=3` or `hidden=20`.
    """
    # Imported late, so that `raamsim --help` doesn't wait for numpy.
    from raamsim.runs.opening import open_run

    return open_run(source, recipe, settings)


def sweep(
    source: Run | str | PathLike[str],
    vary: Mapping[str, Iterable[object]] | None = None,
    seeds: int | Iterable[int] = 10,
    recipe: str | None = None,
    **settings: object,
) -> SweepResults:
    """Train a new network for each seed and each combination of values, on all cores.

    `vary` gives the values of settings, of "codes" or of "design". `seeds` is how many, from 1, or else lists them.
    A run that is given as the source is left as it is.
    """
    from raamsim.runs.sweep_results import run_sweep

    return run_sweep(source, vary, seeds, recipe, settings)
