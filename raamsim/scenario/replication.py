"""Many runs of one scenario, over seeds and over the values of a setting."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from raamsim.errors import UserError
from raamsim.scenario.moment import Moment
from raamsim.scenario.reports import Report, report
from raamsim.scenario.run import Run
from raamsim.scenario.schema import Scenario

MAX_RUNS = 1_000


class Job(NamedTuple):
    scenario: Scenario
    varied: dict[str, object]


@dataclass(frozen=True)
class Spread:
    """One figure over the runs that have it."""

    mean: float
    low: float
    high: float
    runs: int
    total: int | None

    def text(self, of_runs: int = 0) -> str:
        """Says so if some of the runs lack the figure, such as those that never learned."""
        some = f"; in {self.runs} of {of_runs} runs" * (self.runs < of_runs)
        return f"{number_text(self.mean)} ({number_text(self.low)} to {number_text(self.high)}{some})"


def plan(
    scenario: Scenario,
    seeds: Sequence[int],
    vary: tuple[str, Sequence[object]] | None = None,
    fixed: Mapping[str, object] | None = None,
) -> list[Job]:
    """A run's number is both its seeds, except for one that is `fixed` or varied."""
    if vary and not 1 <= len(vary[1]) <= MAX_RUNS // len(seeds):
        raise UserError(f"Give {vary[0]} one value or more, parted by commas, for {MAX_RUNS:,} runs at most.")
    jobs = []
    for varied in [{vary[0]: value} for value in dict.fromkeys(vary[1])] if vary else [{}]:
        base = scenario.with_settings(varied)
        base = base if "hidden" in varied else base.with_room()
        base.build()  # So that a value that can't work is refused before any run starts.
        values = {name: base.value(name) for name in varied}
        for seed in seeds:
            numbers = {"seed": seed, "split_seed": seed}
            own = {k: v for k, v in numbers.items() if k not in varied and k not in (fixed or {})}
            jobs.append(Job(base.with_settings(own), values))
    return jobs


def replicate(
    jobs: Sequence[Job],
    progress: Callable[[float], object] = lambda share: None,
    stop: threading.Event | None = None,
) -> list[Report]:
    """Train on all cores. Reports come in the jobs' order; there are none if it is stopped.

    Threads are enough, because the kernel runs without Python's lock.
    """
    halt, done = stop or threading.Event(), [0.0] * len(jobs)

    def work(number: int) -> Report:
        if halt.is_set():
            return {}
        run = Run(Moment.untrained(jobs[number].scenario), has_curves=False)
        epochs = run.moment.epochs_left
        while not (run.moment.is_finished or halt.is_set()):
            run.advance_for(0.05)
            done[number] = 1 - run.moment.epochs_left / epochs
            progress(sum(done) / len(done))
        return {} if halt.is_set() else report(run.moment) | {"varied": jobs[number].varied}

    with ThreadPoolExecutor(os.cpu_count(), "raamsim-replicate") as pool:
        try:
            reports = list(pool.map(work, range(len(jobs))))
        except BaseException:
            halt.set()
            raise
    return [] if halt.is_set() else reports


def figures(run: Report) -> dict[str, float]:
    """A report's numbers, flat."""
    found = {name: score[0] for name, score in run["scores"].items()}
    return found | run["measurements"] | {k: run[k] for k in ("presentations", "seconds")}


def summarise(runs: Sequence[Report]) -> dict[str, Spread]:
    every = [figures(run) for run in runs]
    totals = {name: score[1] for run in runs for name, score in run["scores"].items()}
    spreads = {}
    for name in dict.fromkeys(name for own in every for name in own):
        values = [own[name] for own in every if name in own]
        spreads[name] = Spread(float(np.mean(values)), min(values), max(values), len(values), totals.get(name))
    return spreads


def by_value(runs: Sequence[Report]) -> list[tuple[dict[str, object], list[Report]]]:
    """The runs of each value of the varied setting."""
    groups: dict[str, list[Report]] = {}
    for run in runs:
        groups.setdefault(repr(run["varied"]), []).append(run)
    return [(own[0]["varied"], own) for own in groups.values()]


def table(runs: Sequence[Report]) -> list[list[object]]:
    """A heading, then a row for each run."""
    rows = []
    for run in runs:
        totals = {f"{name}.total": score[1] for name, score in run["scores"].items()}
        who = {key: run[key] for key in ("scenario", "recipe", "seed", "split_seed")}
        rows.append(who | run["varied"] | figures(run) | totals)
    names = list(dict.fromkeys(name for row in rows for name in row))
    return [list(names), *([row.get(name) for name in names] for row in rows)]


def number_text(value: float) -> str:
    """Enough digits for a table, and no more."""
    if float(value).is_integer() or abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}" if abs(value) >= 0.005 else f"{value:.1g}"
