"""Planning and training a sweep: many runs of one scenario, over seeds and over the values of what is varied."""

import hashlib
import itertools
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from raamsim.analysis.scores import breakdown_baseline
from raamsim.engine import cores
from raamsim.errors import Diverged, UserError
from raamsim.models.registry import SETTINGS
from raamsim.runs.results import Report, report
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweep_results import RUN_COLUMNS, SweepResults, Variable, values_text
from raamsim.runs.variants import named_values, read_value, variables, variant, with_codes_for_seed
from raamsim.scenario.schema import Scenario

MAX_RUNS = 1_000
# The parts of a scenario that no result depends on. A sweep chooses its own seeds.
_IRRELEVANT: dict[str, Any] = dict.fromkeys(
    ["name", "title", "question", "hint", "source", "about", "ours", "examples", "phrasings", "readings", "lesson"],
    True,
) | {"compare": True, "settings": {"seed", "split_seed"}}


class PlannedRun(NamedTuple):
    """One run of a sweep. `varied` has its value for each thing that the sweep varies."""

    scenario: Scenario
    varied: dict[str, object]


class Sweep:
    """A run for each seed and each combination of the values in `grid`. Every run gets the `fixed` changes.

    `train` uses all the cores, and any other thread may read `results` and `share_done` meanwhile.
    """

    def __init__(
        self,
        scenario: Scenario,
        seeds: Sequence[int],
        grid: Mapping[str, Sequence[object]] | None = None,
        fixed: Mapping[str, object] | None = None,
    ) -> None:
        grid, fixed = grid or {}, fixed or {}
        self.scenario = scenario = variant(scenario, fixed)
        self.runs = _plan(scenario, seeds, grid, {name: value for name, value in fixed.items() if name in SETTINGS})
        self._outcomes = [_without_result(run, "cancelled") for run in self.runs]
        self._shares = [0.0] * len(self.runs)
        titles, hidden = variables(scenario), scenario.settings.hidden
        most = max(run.scenario.settings.hidden for run in self.runs)
        has_grown = most > hidden and "hidden" not in grid
        is_papers_test = all(run.scenario.comparable_paper_scores for run in self.runs)
        self._empty_results = SweepResults(
            fingerprint=fingerprint(scenario),
            variables={
                name: Variable(title=titles.get(name, name), values=named_values(scenario, name)) for name in grid
            },
            paper_scores=scenario.paper_scores if is_papers_test else {},
            note=f"Runs that need more than {hidden} hidden units get up to {most}." if has_grown else "",
        )

    @property
    def results(self) -> SweepResults:
        """The results so far. A run counts as cancelled until it has ended."""
        return self._empty_results.with_outcomes(list(self._outcomes))

    @property
    def share_done(self) -> float:
        return sum(self._shares) / len(self._shares)

    def train(
        self, stop: threading.Event | None = None, progress: Callable[[float], object] = lambda share: None
    ) -> SweepResults:
        """Train every run. One that fails doesn't affect the others. Setting `stop` cancels the unfinished ones."""
        stop = stop or threading.Event()

        def work(number: int) -> None:
            def show(share: float) -> None:
                self._shares[number] = share
                progress(self.share_done)

            if not stop.is_set():
                with cores.claim():  # Held during scoring too, so that no other run takes this core.
                    self._outcomes[number] = _outcome(self.runs[number], stop, show)
            if not stop.is_set():
                show(1)

        # Threads are enough, because the kernel runs without Python's lock.
        with ThreadPoolExecutor(cores.count(), "raamsim-replicate") as pool:
            try:
                futures = [pool.submit(work, number) for number in range(len(self.runs))]
                for future in futures:
                    # On Windows, Ctrl-C can't interrupt a wait that has no time limit.
                    while not future.done():
                        wait([future], timeout=0.2)
                    future.result()
            except BaseException:
                stop.set()
                raise
        return self.results


def scenario_of(scenario: Scenario, outcome: Report) -> Scenario:
    """Return the scenario of one run in a sweep of `scenario`, so that the run can be trained again."""
    grid = {name: [value] for name, value in outcome["varied"].items()}
    # Whichever seed wasn't varied is the run's number.
    number = outcome["split_seed"] if "seed" in grid else outcome["seed"]
    return _plan(scenario, [number], grid, {})[0].scenario


def fingerprint(scenario: Scenario) -> str:
    """Return a hash of everything in a scenario that could change a sweep's results."""
    content = scenario.model_dump_json(exclude=_IRRELEVANT, exclude_defaults=True)
    return hashlib.sha256(content.encode()).hexdigest()


def _plan(
    scenario: Scenario, seeds: Sequence[int], grid: Mapping[str, Sequence[object]], settings: Mapping[str, object]
) -> list[PlannedRun]:
    """List the runs. A run's number is both its seed and its split seed, unless that is in `settings` or `grid`."""
    if not 1 <= len(seeds) * math.prod(map(len, grid.values())) <= MAX_RUNS:
        names = " and ".join(grid) or "the seeds"
        raise UserError(f"Give {names} one value or more, for {MAX_RUNS:,} runs at most.")
    seed_names = [name for name in ("seed", "split_seed") if name not in grid and name not in settings]
    runs: list[PlannedRun] = []
    for combination in itertools.product(*grid.values()):
        values = dict(zip(grid, combination, strict=True))
        base = variant(scenario, {**settings, **values})  # The settings come again, as a design may have replaced them.
        varied = {name: read_value(scenario, base, name, value) for name, value in values.items()}
        if any(run.varied == varied for run in runs):
            continue  # The same values were given twice, such as 0.5 after .5.
        if "hidden" not in grid:
            base = base.with_enough_hidden_units()
        try:
            base.build()  # So that a value that can't work is refused before any run starts.
        except UserError as error:
            raise UserError(f"With {values_text(varied)}: {error}" if varied else str(error)) from None
        for seed in seeds:
            seeded = base.with_settings(dict.fromkeys(seed_names, seed))
            runs.append(PlannedRun(with_codes_for_seed(seeded, varied), varied))
    return runs


def _outcome(planned: PlannedRun, stop: threading.Event, progress: Callable[[float], object]) -> Report:
    """Train one run, and return its report or the reason why it has none."""
    try:
        run = Run(Snapshot.untrained(planned.scenario), has_curves=False)
        epochs = run.snapshot.epochs_left
        while not run.snapshot.is_finished:
            if stop.is_set():
                return _without_result(planned, "cancelled")
            run.advance_for(seconds=0.05)
            progress(1 - run.snapshot.epochs_left / epochs)
        results = report(run.snapshot) | {"breakdown_baseline": breakdown_baseline(run.snapshot.network)}
        return results | {"varied": planned.varied, "status": "finished"}
    except UserError as error:
        return _without_result(planned, "diverged" if isinstance(error, Diverged) else "failed", str(error))


def _without_result(run: PlannedRun, status: str, reason: str = "") -> Report:
    scenario = run.scenario
    identity = scenario.name, scenario.recipe, scenario.settings.seed, scenario.settings.split_seed
    return dict(zip(RUN_COLUMNS, identity, strict=True)) | {"varied": run.varied, "status": status, "reason": reason}
