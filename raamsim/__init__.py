"""A classroom simulator of recursive auto-associative memories and recurrent networks."""

import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from raamsim.errors import UserError
from raamsim.runs.arguments import as_path
from raamsim.runs.collecting import collect_folder
from raamsim.runs.from_lists import run_from, run_from_grammar
from raamsim.runs.run import Run, one_blas_thread, open_run, warn_about_split
from raamsim.runs.sweep_results import SweepResults
from raamsim.runs.sweeps import Sweep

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


def load(source: str | PathLike[str] | Mapping[str, Any], recipe: str | None = None, **settings: object) -> Run:
    """Open a built-in scenario by name, a scenario file, a saved run, or a dict of what a scenario file holds.

    `settings` are named as on the settings page, such as `seed=3` or `hidden=20`.
    """
    return warn_about_split(open_run(source, {"recipe": recipe, **settings}))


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
    if isinstance(seeds, bool) or not isinstance(seeds, int | Iterable):
        raise UserError("seeds should be a whole number, or a list of seeds.")
    if not isinstance(vary, Mapping | None):
        raise UserError('vary should be a dict, such as {"hidden": [10, 20]}.')
    if "seed" in settings:
        raise UserError("Each run has a seed of its own. List them as seeds=[...].")
    grid = {}
    for name, values in (vary or {}).items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise UserError(f"vary: give {name} a list of values, such as [{values!r}].")
        if name in settings:
            raise UserError(f"{name} is both set and varied; keep one of the two.")
        grid[name] = list(values)
    scenario = (source if isinstance(source, Run) else open_run(source, {})).scenario
    numbers = range(1, seeds + 1) if isinstance(seeds, int) else list(seeds)
    with one_blas_thread():
        results = Sweep(scenario, numbers, grid, {"recipe": recipe, **settings}).train()
    problems = " ".join(results.problems())
    if not results.finished:
        raise UserError(problems)
    for notice in filter(None, [problems, results.split_notice()]):
        warnings.warn(notice, stacklevel=2)
    return results


def from_pairs(
    pairs: Iterable[Any],
    *,
    test: Iterable[Any] | None = None,
    tags: Mapping[str, Iterable[object]] | None = None,
    columns: Iterable[str] | None = None,
    **settings: object,
) -> Run:
    """Make an untrained run that maps sentences to sentences, from a list such as [("I am", "soy"), ...].

    `test` has more items, to hold out. Each of `tags` has a value for every item, and then for every test item.
    `settings` are as for `Run.changed`, and may also have `name`, `network`, and the import's switches:
    `letters`, `exact`, `one_way`, `keep_repeats` and `set_aside`.
    """
    return run_from("pairs", pairs, test, tags, columns, settings)


def from_sentences(
    sentences: Iterable[Any],
    *,
    test: Iterable[Any] | None = None,
    tags: Mapping[str, Iterable[object]] | None = None,
    columns: Iterable[str] | None = None,
    **settings: object,
) -> Run:
    """Make an untrained run that stores and recalls sentences. See `from_pairs`."""
    return run_from("sentences", sentences, test, tags, columns, settings)


def from_trees(
    trees: Iterable[Any],
    *,
    test: Iterable[Any] | None = None,
    tags: Mapping[str, Iterable[object]] | None = None,
    columns: Iterable[str] | None = None,
    **settings: object,
) -> Run:
    """Make an untrained run for trees such as "(a (b c))", or for pairs of them. See `from_pairs`."""
    return run_from("trees", trees, test, tags, columns, settings)


def from_questions(
    questions: Iterable[Any],
    *,
    test: Iterable[Any] | None = None,
    tags: Mapping[str, Iterable[object]] | None = None,
    columns: Iterable[str] | None = None,
    **settings: object,
) -> Run:
    """Make an untrained run that answers questions, from (question, answer) pairs. See `from_pairs`."""
    return run_from("questions", questions, test, tags, columns, settings)


def from_grammar(grammar: str, **settings: object) -> Run:
    """Make an untrained run from a grammar, which is written in NLTK's notation, with any translations after =>.

    `settings` are as for `from_pairs`, and may also have `depth`, `limit`, and `makes` ("sentences" or "trees").
    """
    return run_from_grammar(grammar, settings)


def collect(folder: str | PathLike[str]) -> list[dict[str, object]]:
    """Return a dict for each file in a folder of hand-ins. If one couldn't be read, "problem" says why."""
    return collect_folder(as_path(folder, "folder")).rows
