"""A sweep for a program or a notebook, and its results as tables."""

import threading
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from statistics import fmean
from typing import Any

from raamsim.errors import UserError
from raamsim.runs import replication
from raamsim.runs.results import Report
from raamsim.runs.run import Run, one_blas_thread, open_run
from raamsim.runs.variants import configured

Row = dict[str, Any]


@dataclass(frozen=True, repr=False)
class SweepResults:
    """`outcomes` has each run's report, as `replicate --json` prints it."""

    outcomes: Sequence[Report]

    def __repr__(self) -> str:
        return f"<Sweep of {replication.runs_text(self.outcomes)}: see rows() and breakdown_rows()>"

    def rows(self) -> list[Row]:
        """A row for each run. One that didn't finish has None for its figures."""
        headings, *rows = replication.table(self.outcomes)
        return [dict(zip(map(str, headings), row, strict=True)) for row in rows]

    def breakdown_rows(self) -> list[Row]:
        """A row for each run, each score, and each length, depth or value of a tag."""
        return [row for run in replication.finished(self.outcomes) for row in _breakdown_rows(run)]

    def mean_breakdown(self) -> dict[str, dict[str, dict[str, dict[str, float]]]]:
        """Shaped like one run's breakdown. It is of the share that is right, as totals may differ from seed to seed."""
        shares: dict[tuple[str, str, str], list[float]] = {}
        for row in self.breakdown_rows():
            shares.setdefault((row["by"], row["score"], str(row["value"])), []).append(row["share"])
        summary: dict[str, dict[str, dict[str, dict[str, float]]]] = {}
        for (aspect, score, value), values in shares.items():
            spread = {"mean": fmean(values), "low": min(values), "high": max(values), "runs": len(values)}
            summary.setdefault(aspect, {}).setdefault(score, {})[value] = spread
        return summary


def run_sweep(
    source: Run | str | PathLike[str],
    vary: Mapping[str, Iterable[object]] | None,
    seeds: int | Iterable[int],
    recipe: str | None,
    settings: Mapping[str, object],
) -> SweepResults:
    """What `raamsim.sweep` does."""
    if isinstance(seeds, bool) or not isinstance(seeds, int | Iterable):
        raise UserError("seeds should be a whole number, or a list of seeds.")
    if not isinstance(vary, Mapping | None):
        raise UserError('vary should be a dict, such as {"hidden": [10, 20]}.')
    grid = {}
    for name, values in (vary or {}).items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise UserError(f"vary: give {name} a list of values, such as [{values!r}].")
        grid[name] = list(values)
    if "seed" in settings:
        raise UserError("Each run has a seed of its own. List them as seeds=[...].")
    if twice := [name for name in grid if name in settings]:
        raise UserError(f"{twice[0]} is both set and varied; keep one of the two.")
    scenario = (source if isinstance(source, Run) else open_run(source, None, {})).snapshot.scenario
    numbers = range(1, seeds + 1) if isinstance(seeds, int) else list(seeds)
    jobs = replication.plan_grid(configured(scenario, recipe, settings), numbers, grid, settings)
    training = replication.Replication()
    with one_blas_thread():
        training.train(jobs, threading.Event())
    problems = " ".join(replication.shortfalls(training.outcomes))
    if not replication.finished(training.outcomes):
        raise UserError(problems)
    for notice in filter(None, [problems, replication.split_notes(training.outcomes)]):
        warnings.warn(notice, stacklevel=3)
    return SweepResults(training.outcomes)


def _breakdown_rows(run: Report) -> list[Row]:
    rows = []
    identity = {key: run[key] for key in replication.RUN_COLUMNS} | run["varied"]
    for aspect, by_score in run["breakdown"].items():
        for score, by_value in by_score.items():
            baselines = run["breakdown_baseline"].get(aspect, {}).get(score, {})
            are_numbers = all(value.isdecimal() for value in by_value)
            for value, (right, total) in by_value.items():
                rows.append(
                    identity
                    | {"by": aspect, "value": int(value) if are_numbers else value, "score": score}
                    | {"right": right, "total": total, "share": right / max(total, 1)}
                    | {"baseline": baselines[value][0] / max(total, 1) if value in baselines else None}
                )
    return rows
