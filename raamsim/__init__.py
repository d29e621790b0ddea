"""A classroom simulator of recursive auto-associative memories and recurrent networks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from raamsim.errors import UserError

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from os import PathLike

    from raamsim.runs.run import Run
    from raamsim.runs.sweep_results import SweepResults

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
    # Imported late, so that `raamsim --help` doesn't wait for numpy.
    from raamsim.runs.run import open_run, warning_of_split

    return warning_of_split(open_run(source, recipe, settings))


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


def from_pairs(
    pairs: Iterable[Any],
    *,
    test: Iterable[Any] | None = None,
    tags: Mapping[str, Iterable[object]] | None = None,
    columns: Iterable[str] | None = None,
    **settings: object,
) -> Run:
    """An untrained run that maps sentences to sentences, from a list such as [("I am", "soy"), ...].

    `test` has more items, to hold out. Each of `tags` has a value for every item, and then for every test item.
    `settings` are as for `Run.changed`, and may also have `name`, `network`, and the import's switches:
    `letters`, `exact`, `one_way`, `keep_repeats` and `set_aside`.
    """
    from raamsim.runs.from_lists import run_from

    return run_from("pairs", pairs, test, tags, columns, settings)


def from_sentences(
    sentences: Iterable[Any],
    *,
    test: Iterable[Any] | None = None,
    tags: Mapping[str, Iterable[object]] | None = None,
    columns: Iterable[str] | None = None,
    **settings: object,
) -> Run:
    """An untrained run that stores and recalls sentences. The rest is as for `from_pairs`."""
    from raamsim.runs.from_lists import run_from

    return run_from("sentences", sentences, test, tags, columns, settings)


def from_trees(
    trees: Iterable[Any],
    *,
    test: Iterable[Any] | None = None,
    tags: Mapping[str, Iterable[object]] | None = None,
    columns: Iterable[str] | None = None,
    **settings: object,
) -> Run:
    """An untrained run for trees such as "(a (b c))", or for pairs of them. The rest is as for `from_pairs`."""
    from raamsim.runs.from_lists import run_from

    return run_from("trees", trees, test, tags, columns, settings)


def from_questions(
    questions: Iterable[Any],
    *,
    test: Iterable[Any] | None = None,
    tags: Mapping[str, Iterable[object]] | None = None,
    columns: Iterable[str] | None = None,
    **settings: object,
) -> Run:
    """An untrained run of Allen's network, from (question, answer) pairs. The rest is as for `from_pairs`."""
    from raamsim.runs.from_lists import run_from

    return run_from("questions", questions, test, tags, columns, settings)


def from_grammar(grammar: str, **settings: object) -> Run:
    """An untrained run on what a grammar makes. It is written in NLTK's notation, with any translations after =>.

    `settings` are as for `from_pairs`, and may also have `depth`, `limit`, and `makes` ("sentences" or "trees").
    """
    from raamsim.runs.from_lists import run_from_grammar

    return run_from_grammar(grammar, settings)


def collect(folder: str | PathLike[str]) -> list[dict[str, object]]:
    """A dict for each file in a folder of hand-ins. One that couldn't be read has its reason under "problem"."""
    from raamsim.runs import collecting
    from raamsim.runs.arguments import as_path

    return collecting.collect(as_path(folder, "folder")).rows
