"""Many runs of one scenario, over seeds and over the values of settings, word codes or designs."""

import itertools
import math
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from raamsim.analysis.scores import breakdown_baseline, share
from raamsim.data.text import counted
from raamsim.engine import cores
from raamsim.errors import Diverged, UserError
from raamsim.runs.results import Report, report
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.variants import with_codes_for_seed, with_values
from raamsim.scenario.schema import Scenario

MAX_RUNS = 1_000
# What tells one run from another. A table of runs starts with these.
RUN_COLUMNS = "scenario", "recipe", "seed", "split_seed"


class Job(NamedTuple):
    """One run to train. `varied` holds its values of whatever the runs differ in."""

    scenario: Scenario
    varied: dict[str, object]


@dataclass(frozen=True)
class Spread:
    """One figure over the runs that have it.

    A score also has the mean, lowest and highest `share` of each run's own total, and that `total` if all agree.
    """

    mean: float
    low: float
    high: float
    runs: int
    total: int | None = None
    share: tuple[float, float, float] | None = None

    def text(self, of_runs: int = 0) -> str:
        """Write the mean and the range. Say so if some runs lack the figure, such as those that never learned."""
        some = f"; in {self.runs} of {of_runs} runs" if self.runs < of_runs else ""
        mean, low, high = map(number_text, (self.mean, self.low, self.high))
        if self.share and self.total is None:
            mean, low, high = map(share_text, self.share)
        return f"{mean} ({low} to {high}{some})"


def plan_grid(
    scenario: Scenario, seeds: Sequence[int], grid: Mapping[str, Sequence[object]], fixed: Mapping[str, object]
) -> list[Job]:
    """A job for each seed and each combination of values.

    A run's number is both its seeds, except for one that is `fixed` or varied.
    """
    if not 1 <= len(seeds) * math.prod(map(len, grid.values())) <= MAX_RUNS:
        names = " and ".join(grid) or "the seeds"
        raise UserError(f"Give {names} one value or more, for {MAX_RUNS:,} runs at most.")
    seed_names = [name for name in ("seed", "split_seed") if name not in grid and name not in fixed]
    jobs: list[Job] = []
    for combination in itertools.product(*grid.values()):
        base, varied = with_values(scenario, dict(zip(grid, combination, strict=True)), fixed)
        if any(job.varied == varied for job in jobs):
            continue  # Such as 0.5 after .5.
        if "hidden" not in grid:
            base = base.with_enough_hidden_units()
        try:
            base.build()  # So that a value that can't work is refused before any run starts.
        except UserError as error:
            raise UserError(f"With {values_text(varied)}: {error}" if varied else str(error)) from None
        for seed in seeds:
            seeded = base.with_settings(dict.fromkeys(seed_names, seed))
            jobs.append(Job(with_codes_for_seed(seeded, varied, seeded.settings.seed), varied))
    return jobs


def scenario_of(scenario: Scenario, outcome: Report) -> Scenario:
    """What one run of a sweep of this scenario was, so that it can be trained again."""
    grid = {name: [value] for name, value in outcome["varied"].items()}
    # Whichever seed wasn't varied is the run's number.
    number = outcome["split_seed"] if "seed" in grid else outcome["seed"]
    return plan_grid(scenario, [number], grid, {})[0].scenario


def growth_note(scenario: Scenario, jobs: Sequence[Job]) -> str:
    """Says so if some runs differ in size without having been asked to."""
    hidden, most = scenario.settings.hidden, max(job.scenario.settings.hidden for job in jobs)
    if most > hidden and "hidden" not in jobs[0].varied:
        return f"Runs that need more than {hidden} hidden units get up to {most}."
    return ""


class Replication:
    """Trains jobs on all cores. Any thread may read what has finished so far.

    Threads are enough, because the kernel runs without Python's lock.
    """

    def __init__(self) -> None:
        # For each job, in order: its report, or why it has none. `status` tells which.
        self.outcomes: list[Report] = []
        self.share_done = 0.0

    def train(
        self, jobs: Sequence[Job], stop: threading.Event, progress: Callable[[float], object] = lambda share: None
    ) -> None:
        """A run that fails costs no other run. Setting `stop` cancels those that haven't finished."""
        self.outcomes = [_without_result(job, "cancelled") for job in jobs]
        shares = [0.0] * len(jobs)

        def work(number: int) -> None:
            def show(share: float) -> None:
                shares[number] = share
                self.share_done = sum(shares) / len(shares)
                progress(self.share_done)

            if not stop.is_set():
                with cores.claim():  # Throughout, so that no other run takes it while this one is scored.
                    self.outcomes[number] = _outcome(jobs[number], stop, show)
            if not stop.is_set():
                show(1)

        with ThreadPoolExecutor(cores.count(), "raamsim-replicate") as pool:
            try:
                futures = [pool.submit(work, number) for number in range(len(jobs))]
                for future in futures:
                    # In short waits, because on Windows an endless one is deaf to Ctrl-C.
                    while not future.done():
                        wait([future], timeout=0.2)
                    future.result()
            except BaseException:
                stop.set()
                raise


def _outcome(job: Job, stop: threading.Event, progress: Callable[[float], object]) -> Report:
    try:
        run = Run(Snapshot.untrained(job.scenario), has_curves=False)
        epochs = run.snapshot.epochs_left
        while not run.snapshot.is_finished:
            if stop.is_set():
                return _without_result(job, "cancelled")
            run.advance_for(seconds=0.05)
            progress(1 - run.snapshot.epochs_left / epochs)
        results = report(run.snapshot) | {"breakdown_baseline": breakdown_baseline(run.snapshot.network)}
        return results | {"varied": job.varied, "status": "finished"}
    except UserError as error:
        return _without_result(job, "diverged" if isinstance(error, Diverged) else "failed", str(error))


def _without_result(job: Job, status: str, reason: str = "") -> Report:
    scenario = job.scenario
    identity = scenario.name, scenario.recipe, scenario.settings.seed, scenario.settings.split_seed
    return dict(zip(RUN_COLUMNS, identity, strict=True)) | {"varied": job.varied, "status": status, "reason": reason}


def replicate(jobs: Sequence[Job], progress: Callable[[float], object] = lambda share: None) -> list[Report]:
    """Every job's report, in order, or else an error: for figures that must not leave a run out."""
    replication = Replication()
    replication.train(jobs, threading.Event(), progress)
    if problems := shortfalls(replication.outcomes):
        raise UserError("\n".join(problems))
    return replication.outcomes


def finished(outcomes: Sequence[Report]) -> list[Report]:
    return [outcome for outcome in outcomes if outcome["status"] == "finished"]


def unfinished(outcomes: Sequence[Report]) -> list[Report]:
    return [outcome for outcome in outcomes if outcome["status"] != "finished"]


def shortfalls(outcomes: Sequence[Report]) -> list[str]:
    """Sentences on the runs that have no result."""
    sentences = []
    diverged = [outcome for outcome in outcomes if outcome["status"] == "diverged"]
    for varied, runs in by_value(diverged):
        seeds = ", ".join(str(run["seed"]) for run in runs)
        which = f"seed {seeds}" if len(runs) == 1 else f"seeds {seeds}"
        where = f" at {values_text(varied)}" if varied else ""
        sentences.append(f"{counted(len(runs), 'run')} diverged{where} ({which}).")
    if diverged:
        sentences.append("Lower the rate or the momentum.")
    reasons = Counter(outcome["reason"] for outcome in outcomes if outcome["status"] == "failed")
    for reason, count in reasons.items():
        sentences.append(f"{counted(count, 'run')} failed: {reason}")
    if cancelled := sum(outcome["status"] == "cancelled" for outcome in outcomes):
        sentences.append(f"Cancelled {cancelled:,} of {counted(len(outcomes), 'run')}.")
    return sentences


def values_text(varied: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in varied.items())


def runs_text(outcomes: Sequence[Report]) -> str:
    """How many runs a mean is of."""
    planned = counted(len(outcomes), "run")
    return f"{len(finished(outcomes)):,} of {planned}" if unfinished(outcomes) else planned


def figures(run: Report) -> dict[str, float]:
    """A report's numbers, flat."""
    numbers: dict[str, float] = {name: right for name, (right, _) in run["scores"].items()}
    numbers.update(run["measurements"], presentations=run["presentations"], seconds=run["seconds"])
    return numbers


def summarise(runs: Sequence[Report]) -> dict[str, Spread]:
    """Each figure's spread over finished runs."""
    values_by_name: dict[str, list[float]] = {}
    for run in runs:
        for name, value in figures(run).items():
            values_by_name.setdefault(name, []).append(value)
    spreads = {}
    for name, values in values_by_name.items():
        spread = Spread(float(np.mean(values)), min(values), max(values), len(values))
        if scores := [run["scores"][name] for run in runs if name in run["scores"]]:
            shares, totals = list(map(share, scores)), {total for _, total in scores}
            total = totals.pop() if len(totals) == 1 else None
            spread = replace(spread, total=total, share=(float(np.mean(shares)), min(shares), max(shares)))
        spreads[name] = spread
    return spreads


def split_notes(outcomes: Sequence[Report]) -> str:
    """Give the first run's notices on its split, and say how many runs have any."""
    having = [outcome["notices"] for outcome in outcomes if outcome.get("notices")]
    if not having or having.count(having[0]) == len(outcomes):
        return " ".join(having[0]) if having else ""
    return " ".join([f"{len(having):,} of {counted(len(outcomes), 'run')} have a notice such as this.", *having[0]])


def by_value(runs: Sequence[Report]) -> list[tuple[dict[str, object], list[Report]]]:
    """The runs of each value of the varied settings."""
    groups: dict[str, list[Report]] = {}
    for run in runs:
        groups.setdefault(repr(run["varied"]), []).append(run)
    return [(group[0]["varied"], group) for group in groups.values()]


def table(outcomes: Sequence[Report]) -> list[list[object]]:
    """A heading, then a row for each run. One that didn't finish has no figures."""
    rows = []
    for run in outcomes:
        row = {key: run[key] for key in RUN_COLUMNS} | run["varied"]
        if run["status"] == "finished":
            row |= figures(run) | {f"{name}.total": total for name, (_, total) in run["scores"].items()}
        rows.append(row)
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[*map(row.get, names), run["status"]] for row, run in zip(rows, outcomes, strict=True)]
    return [[*names, "status"], *cells]


def number_text(value: float) -> str:
    """Enough digits for a table, and no more."""
    if float(value).is_integer() or abs(value) >= 1000:
        return f"{value:,.0f}"
    if abs(value) >= 10:
        return f"{value:.1f}"
    return f"{value:.2f}" if abs(value) >= 0.005 else f"{value:.1g}"


def share_text(value: float) -> str:
    """Write a share as a percentage. Only all is 100%, and only none is 0%."""
    percent = min(max(100 * value, 0.1), 99.9) if 0 < value < 1 else 100 * value
    return f"{percent:.1f}".removesuffix(".0") + "%"
