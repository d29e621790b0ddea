"""Planning and training a sweep: many runs of one scenario, over seeds and over the values of what is varied."""

import hashlib
import itertools
import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any, NamedTuple

from raamsim.analysis.scores import breakdown_baseline, scores
from raamsim.engine import cores
from raamsim.errors import Diverged, UserError
from raamsim.models.registry import SETTINGS
from raamsim.runs.results import Report, report
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot, stage_lengths
from raamsim.runs.sweep_results import OPEN_RUN, RUN_COLUMNS, SweepResults, Variable, values_text
from raamsim.runs.variants import (
    NETWORK,
    named_values,
    read_value,
    value_title,
    variables,
    variant,
    with_codes_for_seed,
)
from raamsim.scenario.networks import network_name
from raamsim.scenario.schema import Scenario
from raamsim.tasks.scores import Scores, share

MAX_RUNS = 1_000
CURVE_SAMPLE = 200  # Until its last point, a curve scores at most so many training items, and as many unseen ones.
_SLICE_SECONDS = 0.05
_DATA, _SPLIT = "data", "held-out items"  # Two of the ways in which runs may differ.
_MOST_SIDE_BY_SIDE, _MOST_KEPT = 8, 24
_CURVE_POINTS, _MOST_POINTS = 30, 100
# Scoring for a curve may take so many seconds, and this share of the time spent training.
_FREE_SCORING_SECONDS, _SCORING_SHARE = 0.3, 0.1
# The parts of a scenario that no result depends on.
_DESCRIPTION = "name", "title", "question", "hint", "source", "about", "ours"
_FOR_TEACHING = "examples", "phrasings", "readings", "lesson", "seed_from_name", "compare"


class PlannedRun(NamedTuple):
    """One run of a sweep. `varied` has its value for each thing that the sweep varies. An open run has a `start`."""

    scenario: Scenario
    varied: dict[str, object]
    start: Snapshot | None = None


class Sweep:
    """A run for each seed and each combination of the values in `grid`. Every run gets the `fixed` changes.

    `train` uses all the cores, and any other thread may read `results` and `share_done` meanwhile.
    If it `is_watched`, the combinations train side by side, each run records a curve, and the first keep their weights.
    """

    def __init__(
        self,
        scenario: Scenario,
        seeds: Sequence[int],
        grid: Mapping[str, Sequence[object]] | None = None,
        fixed: Mapping[str, object] | None = None,
        joined: Mapping[str, Snapshot] | None = None,
        is_watched: bool = False,
    ) -> None:
        grid, fixed, joined = grid or {}, fixed or {}, joined or {}
        outdated = [title for title, run in joined.items() if run.needs_retraining or run.other_settings]
        joined = {**joined, **{title: Snapshot.untrained(joined[title].scenario) for title in outdated}}
        self.scenario = scenario = variant(scenario, fixed)
        settings = {name: value for name, value in fixed.items() if name in SETTINGS}
        planned = _plan(scenario, seeds, grid, settings) if grid or not joined else []
        self.runs = planned + [PlannedRun(run.scenario, {OPEN_RUN: title}, run) for title, run in joined.items()]
        self.trained: dict[int, Snapshot] = {}  # By the run's place in `runs`.
        self._is_watched = is_watched
        self._order = list(range(len(self.runs)))
        if is_watched:  # Every combination's first seed comes before any second seed.
            self._order.sort(key=lambda number: number % len(seeds) if number < len(planned) else 0)
        self._outcomes = [_without_result(run, "cancelled") for run in self.runs]
        self._shares = [0.0] * len(self.runs)
        varied = {}
        for name in grid:
            titles = named_values(scenario, name)
            used = {str(run.varied[name]): value_title(run.varied[name]) for run in planned} if titles else {}
            varied[name] = Variable(title=variables(scenario).get(name, name), values=used | titles)
        if joined:
            varied[OPEN_RUN] = Variable(title="Open runs", values={title: title for title in joined})
        is_papers_test = all(run.scenario.comparable_paper_scores for run in self.runs)
        notes = list(_notes(scenario, planned, joined))
        notes += [f"“{title}” was trained afresh, as its weights were of other data or settings." for title in outdated]
        self._empty_results = SweepResults(
            fingerprint=fingerprint(scenario),
            variables=varied,
            paper_scores=scenario.paper_scores if is_papers_test else {},
            note=" ".join(notes),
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
        side_by_side = min(len(self.results.groups()), _MOST_SIDE_BY_SIDE) if self._is_watched else 1
        at_once = max(cores.count(), side_by_side)
        trainings = [self._slices(number) for number in self._order]
        begun, waiting = deque(trainings[:at_once]), deque(trainings[at_once:])

        def take_turns() -> None:
            with cores.claim():  # Held during scoring too, so that no other run takes this core.
                while not stop.is_set() and (training := _take(begun)):
                    if following := training if next(training, False) else _take(waiting):
                        begun.append(following)
                    progress(self.share_done)

        # Threads are enough, because the kernel runs without Python's lock.
        with ThreadPoolExecutor(cores.count(), "raamsim-replicate") as pool:
            try:
                for future in [pool.submit(take_turns) for _ in range(min(cores.count(), len(trainings)))]:
                    # On Windows, Ctrl-C can't interrupt a wait that has no time limit.
                    while not future.done():
                        wait([future], timeout=0.2)
                    future.result()
            except BaseException:
                stop.set()
                raise
        return self.results

    def _slices(self, number: int) -> Iterator[bool]:
        """Train one run, and yield after each slice of time. Then record its report, or the reason why it has none."""
        planned = self.runs[number]
        try:
            run = Run(planned.start or Snapshot.untrained(planned.scenario), has_curves=False)
            curve = _CurveRecorder(run)
            weights = sum(layer.outputs * (layer.inputs + 1) for layer in run.network.layout.layers)
            shown: Report = {"weights": weights, "curve": curve.points} if self._is_watched else {"weights": weights}
            self._outcomes[number] = self._outcomes[number] | shown
            joins_as_it_is = run.snapshot.is_trained
            while not (joins_as_it_is or run.snapshot.is_finished):
                if self._is_watched:
                    curve.advance()
                else:
                    run.advance_for(_SLICE_SECONDS)
                self._shares[number] = curve.share_done
                yield True
            results = report(run.snapshot) | {"breakdown_baseline": breakdown_baseline(run.network)}
            if self._is_watched:
                shown["curve"] = curve.finish()
                if number in self._order[:_MOST_KEPT]:
                    self.trained[number] = run.snapshot
            self._outcomes[number] = _without_result(planned, "finished") | results | shown
        except UserError as error:
            status = "diverged" if isinstance(error, Diverged) else "failed"
            self._outcomes[number] = _without_result(planned, status, str(error))
        self._shares[number] = 1


class _CurveRecorder:
    """Scores a sample of a run's items now and then as it trains, without taking much of its time."""

    def __init__(self, run: Run) -> None:
        self._run, self._seconds = run, 0.0
        lengths = stage_lengths(run.network.recipe)
        self._planned = sum(epochs * len(run.network.epoch_rows(stage)) for stage, epochs in enumerate(lengths))
        self.points = [self._point(point.presentations, point.scores) for point in run.snapshot.history if point.scores]

    @property
    def share_done(self) -> float:
        return min(self._run.snapshot.position.presentations / self._planned, 1)

    def advance(self) -> None:
        """Train for a slice of time, and add a point if one is due."""
        run, before = self._run, self._run.snapshot
        if not self.points:
            self.points.append(self._point(0, scores(run.network, CURVE_SAMPLE)))
        run.advance_for(_SLICE_SECONDS, most_items=self._planned // _CURVE_POINTS + 1)
        now, started = run.snapshot, time.perf_counter()
        is_at_point = now.history[-1].presentations == now.position.presentations
        is_due = is_at_point or self.share_done >= self.points[-1][0] + 1 / _CURVE_POINTS
        has_time = self._seconds < _FREE_SCORING_SECONDS + _SCORING_SHARE * now.position.seconds
        if (is_due and has_time) or now.is_finished or now.position.stage != before.position.stage:
            sampled = scores(now.network, CURVE_SAMPLE)
            if self.share_done >= self.points[-1][0] + 0.5 / _CURVE_POINTS:
                self.points.append(self._point(now.position.presentations, sampled))
            if is_at_point and not now.history[-1].scores:  # So that the run has curves when it is opened.
                run.snapshot = replace(now, history=(*now.history[:-1], now.history[-1]._replace(scores=sampled)))
            self._seconds += time.perf_counter() - started

    def finish(self) -> list[tuple[float, dict[str, float]]]:
        """Return the whole curve, which ends on the scores of all the items. The run keeps only its scored points."""
        snapshot, done = self._run.snapshot, self.share_done or 1
        self._run.snapshot = replace(snapshot, history=tuple(point for point in snapshot.history if point.scores))
        earlier = [(at / done, shares) for at, shares in self.points if at < done]
        return [*earlier[:: len(earlier) // _MOST_POINTS + 1], self._point(self._planned, scores(snapshot.network))]

    def _point(self, presentations: int, scored: Scores) -> tuple[float, dict[str, float]]:
        sums = {name: round(share(score), 4) for name, score in scored.items() if name.count(".") == 1}
        return min(presentations / self._planned, 1), sums


def _take(trainings: deque[Iterator[bool]]) -> Iterator[bool] | None:
    try:
        return trainings.popleft()
    except IndexError:
        return None


def _notes(scenario: Scenario, planned: list[PlannedRun], joined: Mapping[str, Snapshot]) -> Iterator[str]:
    """Say if some runs get more hidden units, and how the open runs differ from each other and from the rest."""
    hidden = scenario.settings.hidden
    sizes = [run.scenario.settings.hidden for run in planned if not {"hidden", NETWORK} & run.varied.keys()]
    if max(sizes, default=0) > hidden:
        yield f"Runs that need more than {hidden} hidden units get up to {max(sizes)}."
    for title, snapshot in joined.items():
        first = next(iter(joined))
        if differences := differences_between(joined[first], snapshot):
            yield f"“{first}” and “{title}” differ in {', '.join(differences)}."
        if planned and {_DATA, _SPLIT} & set(differences_between(Snapshot.untrained(scenario), snapshot)):
            yield f"“{title}” has other items or another split than the networks that were trained here."


def scenario_of(scenario: Scenario, outcome: Report) -> Scenario:
    """Return the scenario of one run in a sweep of `scenario`, so that the run can be trained again."""
    grid = {name: [value] for name, value in outcome["varied"].items()}
    return _plan(scenario, [outcome["seed"]], grid, {"split_seed": outcome["split_seed"]})[0].scenario


def fingerprint(scenario: Scenario) -> str:
    """Return a hash of everything in a scenario that could change a sweep's results."""
    irrelevant: dict[str, Any] = dict.fromkeys(_DESCRIPTION + _FOR_TEACHING, True)
    irrelevant["settings"] = {"seed", "split_seed"}  # A sweep chooses its own.
    content = scenario.model_dump_json(exclude=irrelevant, exclude_defaults=True)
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
            if varied.keys() != {NETWORK}:  # A network's own defaults always work.
                base.build()  # So that a value that can't work is refused before any run starts.
        except UserError as error:
            raise UserError(f"With {values_text(varied)}: {error}" if varied else str(error)) from None
        for seed in seeds:
            seeded = base.with_settings(dict.fromkeys(seed_names, seed))
            runs.append(PlannedRun(with_codes_for_seed(seeded, varied), varied))
    return runs


def _without_result(run: PlannedRun, status: str, reason: str = "") -> Report:
    scenario = run.scenario
    identity = scenario.name, scenario.recipe, scenario.settings.seed, scenario.settings.split_seed
    state = {"network": network_name(scenario), "varied": run.varied, "status": status, "reason": reason}
    return dict(zip(RUN_COLUMNS, identity, strict=True)) | state


def differences_between(left: Snapshot, right: Snapshot) -> list[str]:
    """List how two runs differ. Items and their split are compared by content, however they are written down."""
    one, other = both = left.scenario, right.scenario
    is_split_alike = set(left.held_out_items) == set(right.held_out_items)
    names = [setting.name for setting in one.applicable_settings() if setting in other.applicable_settings()]
    if is_split_alike:
        names = [name for name in names if name not in ("test_share", "split_seed")]
    differences = [f"recipe ({one.recipe} and {other.recipe})"] if one.recipe != other.recipe else []
    for name in names:
        if one.value(name) != other.value(name):
            values = " and ".join("as scheduled" if (value := run.value(name)) is None else str(value) for run in both)
            differences.append(f"{str(SETTINGS[name].field.title).lower()} ({values})")
    if one.recipe == other.recipe and one.chosen_recipe.stages != other.chosen_recipe.stages:
        differences.append("stages")
    if one.network != other.network:
        differences.append("network")
    for name in one.lexicons | other.lexicons:
        if one.lexicons.get(name) != other.lexicons.get(name):
            differences.append(f"word codes of {name}")
    if Counter(left.network.dataset.corpus.items()) != Counter(right.network.dataset.corpus.items()):
        differences.append(_DATA)
    if not is_split_alike:
        differences.append(_SPLIT)
    if left.is_trained and right.is_trained and left.position.epoch != right.position.epoch:
        differences.append(f"epochs trained ({left.position.epoch:,} and {right.position.epoch:,})")
    if left.edits != right.edits:
        differences.append("edits by hand")
    return differences
