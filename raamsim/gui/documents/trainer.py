"""Trains a run on a worker thread, at a chosen pace. Knows nothing of Qt."""

import threading
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.analysis.scores import SAMPLE, baseline
from raamsim.engine.learner import Learner, shuffled
from raamsim.errors import Diverged
from raamsim.interruption import interrupted_by
from raamsim.models.common.network import Query
from raamsim.models.registry import narrator_of
from raamsim.runs.run import Run, with_point
from raamsim.runs.snapshot import EpochAxis, Point, Snapshot
from raamsim.tasks.scores import share

_SLICE_SECONDS = 0.013  # Under a frame, so that each frame has new weights.
_WORD_SECONDS = 0.6
_POINT_SECONDS = 0.25
_PREPARING_SECONDS = 0.3
_SLICES_PER_SECOND = 40  # At a pace in epochs.
_POINT_GROWTH = 1.01  # The least ratio between the epochs of two points.
_ARRAYS_PER_SNAPSHOT = 3  # Each of the size of the weights.
_TIMELINE_BYTES = 48 * 2**20
_TIMELINE_SNAPSHOTS = 240


class Pace(NamedTuple):
    """A speed of training. At most one of the last four is set; with none, training goes flat out."""

    key: str  # Lessons and saved runs hold this, so it must never change.
    name: str  # What the window shows.
    words: bool = False
    items_per_second: float = 0
    epochs_per_second: float = 0
    follows_scores: bool = False


PACES = [
    Pace("word-by-word", "A word at a time", words=True),
    Pace("3-items", "3 items a second", items_per_second=3),
    Pace("1-epoch", "1 epoch a second", epochs_per_second=1),
    Pace("10-epochs", "10 epochs a second", epochs_per_second=10),
    Pace("50-epochs", "50 epochs a second", epochs_per_second=50),
    Pace("400-epochs", "400 epochs a second", epochs_per_second=400),
    Pace("watch", "Watch it learn", follows_scores=True),
    Pace("flat-out", "Full speed"),
]


class Focus(NamedTuple):
    """What is being learned, at a pace slow enough to show it."""

    query: Query
    cycle: int | None


class Trainer:
    """Trains a run. The window reads `run.snapshot`, `focus` and `timeline`, and changes the run only when stopped."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.pace = PACES[-1]
        self.focus: Focus | None = None
        self.failure: Exception | None = None
        self.timeline: list[Snapshot] = [run.snapshot]
        self.last_epoch: int | None = None
        self._interrupt = threading.Event()
        self._stop = threading.Event()
        self._pointed_at = 0.0
        self._started = 0.0, 0
        self._watch: WatchPlan | None = None
        self._thread: threading.Thread | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    @property
    def is_preparing(self) -> bool:
        """Whether it has been a while since the start, and nothing has been learned yet: tapes are being recorded."""
        started_at, presentations = self._started
        is_still = self.is_running and not self.focus and self.run.snapshot.position.presentations == presentations
        return is_still and time.perf_counter() - started_at > _PREPARING_SECONDS

    @property
    def seconds_left(self) -> float | None:
        """The time that training will still take, at the one pace that plans its time. At any other, None."""
        return self._watch.seconds_left if self._watch and self.pace.follows_scores else None

    def start(self, last_epoch: int | None) -> None:
        """Train up to an epoch or, with None, to the schedule's end."""
        self.stop()
        now = self.run.snapshot.position.presentations
        self.timeline = [earlier for earlier in self.timeline if earlier.position.presentations < now]
        self._keep()
        self.last_epoch = last_epoch
        self._started = time.perf_counter(), now
        self._stop.clear()
        self._thread = threading.Thread(target=self._work, name="raamsim-trainer")
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._interrupt.set()
        if self._thread:
            self._thread.join()
        self._thread = None

    def set_pace(self, pace: Pace) -> None:
        self.pace = pace
        self._interrupt.set()

    def _work(self) -> None:
        try:
            Learner.warm_up()
            with interrupted_by(self._stop):
                self._train()
        except Exception as error:
            self.failure = error
        self._keep()
        self.focus = None

    def _train(self) -> None:
        while not self.run.has_reached(self.last_epoch):
            self._interrupt.clear()
            if self._stop.is_set():
                return
            self._advance(self.pace)
            if self.pace != PACES[-1]:
                self._add_point_if_due()
            if self.run.snapshot.history is not self.timeline[-1].history:
                self._pointed_at = time.perf_counter()
                self._keep()

    def _advance(self, pace: Pace) -> None:
        run = self.run
        if pace.words or pace.items_per_second:
            if self._show_next(pace):
                run.advance(1, self.last_epoch)
            return
        self.focus = None
        if pace.follows_scores:
            self._advance_watched()
        else:
            self._wait_until(self._slice(1 / pace.epochs_per_second if pace.epochs_per_second else 0))

    def _advance_watched(self) -> None:
        if not (self._watch and self._watch.goes_on_from(self.run.snapshot, self.last_epoch)):
            self._watch = WatchPlan(self.run.snapshot, self.last_epoch)
        watch, started = self._watch, time.perf_counter()
        due = self._slice(watch.seconds_per_epoch())
        while watch.is_scouting and not self._interrupt.is_set() and (spare := due - time.perf_counter()) > 0:
            watch.scout_for(min(spare, _SLICE_SECONDS))
        self._wait_until(due)
        watch.spend(time.perf_counter() - started, self.run.snapshot)

    def _slice(self, seconds_per_epoch: float) -> float:
        """Train for a moment, flat out if given 0. Return the time at which the next slice is due."""
        run, started = self.run, time.perf_counter()
        if not seconds_per_epoch:
            run.advance_for(_SLICE_SECONDS, self.last_epoch)
            return started
        before = run.snapshot.position
        speed = len(run.network.epoch_rows(before.stage)) / seconds_per_epoch
        run.advance_for(_SLICE_SECONDS, self.last_epoch, most_items=int(speed / _SLICES_PER_SECOND) + 1)
        return started + (run.snapshot.position.presentations - before.presentations) / speed

    def _wait_until(self, due: float) -> None:
        self._interrupt.wait(max(0, due - time.perf_counter()))

    def _add_point_if_due(self) -> None:
        """Add a point to the curves, which at a slow pace would otherwise stand still for minutes."""
        snapshot = self.run.snapshot
        is_further = snapshot.history and snapshot.position.epoch > snapshot.history[-1].epoch * _POINT_GROWTH
        if is_further and time.perf_counter() - self._pointed_at > _POINT_SECONDS:
            self.run.snapshot = with_point(snapshot)

    def _show_next(self, pace: Pace) -> bool:
        """Show the item that is learned next, and wait. Return False if the wait was cut short."""
        snapshot = self.run.snapshot
        network, position = snapshot.network, snapshot.position
        program, rows = network.training(position.stage), network.epoch_rows(position.stage)
        order = shuffled(program, snapshot.stage_seed, position.stage_epoch)
        row = int(rows[order[position.cursor]])
        queries = []
        for column in network.encoded_columns:
            routes = [route for route in network.routes if route.source == column]
            if routes and network.dataset.filled[column][row]:
                queries.append(network.query_of(routes[0], row))
        if pace.words:
            shown = []
            for query in queries:
                count = len(narrator_of(network).encoding(query.route.source, query.structure))
                shown += [Focus(query, cycle) for cycle in range(count)]
        else:
            shown = [Focus(queries[0], None)]
        for focus in shown:
            self.focus = focus
            if self._interrupt.wait(_WORD_SECONDS if pace.words else 1 / pace.items_per_second):
                return False
        return True

    def _keep(self) -> None:
        """Add the present snapshot to the timeline. When that is full, another snapshot goes."""
        snapshot = self.run.snapshot
        timeline = self.timeline
        if timeline and timeline[-1].position.presentations == snapshot.position.presentations:
            timeline = timeline[:-1]
        snapshot_bytes = _ARRAYS_PER_SNAPSHOT * snapshot.learner.weights.flat.nbytes
        room = min(_TIMELINE_SNAPSHOTS, _TIMELINE_BYTES // snapshot_bytes)
        if len(timeline) >= max(room, 2):
            # Drop the snapshot that is closest to its neighbours on the curves' axis.
            places = EpochAxis.of(timeline[-1]).shares([snapshot.position.epoch for snapshot in timeline]).tolist()
            dropped = min(range(1, len(places) - 1), key=lambda at: places[at + 1] - places[at - 1], default=1)
            timeline = timeline[:dropped] + timeline[dropped + 1 :]
        self.timeline = [*timeline, snapshot.without_results()]


WATCH_SECONDS = 20.0
_MOST_SECONDS_PER_EPOCH = 2.0
# The whole epoch axis is worth as much time as this rise in the scores, so that no stretch before the rise is skipped.
_WORTH_OF_AXIS = 0.25
# Once this share of the rise is over, the rest goes flat out.
_SHARE_WATCHED = 0.97
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9


class WatchPlan:
    """Plans the pace "watch it learn". A copy of the run, the scout, trains ahead to find where the scores rise."""

    def __init__(self, snapshot: Snapshot, last_epoch: int | None) -> None:
        self.seconds_left = WATCH_SECONDS
        self._last_epoch = last_epoch
        self._first_point = max(len(snapshot.history) - 1, 0)
        self._reached = snapshot
        self._scout = Run(snapshot)
        self._has_diverged = False
        self._planned_for: object = None
        self._epochs, self._worth = np.zeros(1), np.zeros(1)

    def goes_on_from(self, snapshot: Snapshot, last_epoch: int | None) -> bool:
        """Say whether this is the same training, after a pause."""
        is_same_run = snapshot.learner is self._reached.learner and snapshot.scenario is self._reached.scenario
        return is_same_run and last_epoch == self._last_epoch

    @property
    def is_scouting(self) -> bool:
        return not (self._has_diverged or self._scout.has_reached(self._last_epoch))

    def scout_for(self, seconds: float) -> None:
        try:
            self._scout.advance_for(seconds, self._last_epoch)
        except Diverged:
            self._has_diverged = True  # The run itself will say so, when it gets there.

    def spend(self, seconds: float, reached: Snapshot) -> None:
        self.seconds_left = max(0, self.seconds_left - seconds)
        self._reached = reached

    def seconds_per_epoch(self) -> float:
        """Return the present epoch's share of the time that is left. 0 means flat out."""
        if self._planned_for is not self._scout.snapshot.history:
            self._planned_for = self._scout.snapshot.history
            self._plan()
        now = self._reached.exact_epoch
        before, after = np.interp([now // 1, now // 1 + 1], self._epochs, self._worth)
        worth_left = self._worth[-1] - np.interp(now, self._epochs, self._worth)
        if worth_left <= 0:
            return 0
        return min(float(self.seconds_left * (after - before) / worth_left), _MOST_SECONDS_PER_EPOCH)

    def _plan(self) -> None:
        """Work out, for some epochs, how much there is to see up to each."""
        ahead = self._scout.snapshot
        axis = EpochAxis.of(ahead)
        points = list(ahead.history[self._first_point :])
        epochs = [point.epoch for point in points] or [ahead.position.epoch]
        best = _best_so_far(ahead, points)
        rises = np.convolve(np.diff(best, prepend=best[0]), _SMOOTHING)[2:-2]
        risen = np.cumsum(rises) - rises[0]
        if self.is_scouting:
            # For all that is known, the rest of the rise is spread evenly over the axis that is still to come.
            end = axis.last_epoch if self._last_epoch is None else self._last_epoch
            later = epochs[-1] + np.geomspace(1, max(end - epochs[-1], 1), 20)
            hoped = (1 - best[-1]) * (axis.shares(later) - axis.shares(epochs[-1]))
            epochs, risen = [*epochs, *later], np.append(risen, risen[-1] + hoped)
        worth = risen + _WORTH_OF_AXIS * axis.shares(epochs)
        last = int(np.argmax(risen >= _SHARE_WATCHED * risen[-1])) if risen[-1] > 0 else -1
        self._epochs, self._worth = np.array(epochs, float), np.minimum(worth, worth[last])


def _best_so_far(snapshot: Snapshot, points: list[Point]) -> NDArray[np.float64]:
    """Return, for each point, the mean of the main scores' best values so far, counted from their baselines."""
    if not points:
        return np.zeros(1)
    network = snapshot.network
    names = {f"train.{network.task(route).score_name}" for route in network.routes} | {"confluence"}
    trivial = baseline(network, SAMPLE)
    records = []
    for name in sorted(names & points[-1].scores.keys()):
        shares = [share(point.scores.get(name, (0, 0))) for point in points]
        floor = min(share(trivial.get(name, (0, 0))), 0.99)
        records.append(np.maximum.accumulate(np.maximum(np.array(shares) - floor, 0) / (1 - floor)))
    return np.asarray(np.mean(records, axis=0)) if records else np.zeros(len(points))
