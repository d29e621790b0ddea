"""Trains a run on a worker thread, at a chosen pace. Knows nothing of Qt."""

import threading
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.analysis.scores import SAMPLE, baseline
from raamsim.engine.learner import Learner, shuffled
from raamsim.interruption import interrupted_by
from raamsim.models.common.network import Query
from raamsim.models.registry import narrator_of
from raamsim.runs.run import Run, with_point
from raamsim.runs.snapshot import EpochAxis, Snapshot
from raamsim.tasks.scores import share

_SLICE_SECONDS = 0.013  # Under a frame, so that each frame has new weights.
_WORD_SECONDS = 0.6
_POINT_SECONDS = 0.25
_SLICES_PER_SECOND = 40  # At a pace in epochs.
_POINT_GROWTH = 1.01  # The least ratio between the epochs of two points.
_ARRAYS_PER_SNAPSHOT = 3  # Each of the size of the weights.
_TIMELINE_BYTES = 48 * 2**20
_TIMELINE_SNAPSHOTS = 240
WATCH_SECONDS = 15.0  # "Watch it learn" spends about this long on a rise of the scores from none to all.
_WORTH_OF_AXIS = 0.33  # It spreads this share of that time over the whole axis too, so that no stretch is skipped.
_RECENT_POINTS = 5
_MOST_SECONDS_PER_EPOCH = 2.0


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
        self.started_at = run.snapshot.position
        self._thread: threading.Thread | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def start(self, last_epoch: int | None) -> None:
        """Train up to an epoch or, with None, to the schedule's end."""
        self.stop()
        now = self.run.snapshot.position.presentations
        self.timeline = [earlier for earlier in self.timeline if earlier.position.presentations < now]
        self._keep()
        self.started_at, self.last_epoch = self.run.snapshot.position, last_epoch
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
        seconds = 1 / pace.epochs_per_second if pace.epochs_per_second else 0
        if pace.follows_scores:
            seconds = seconds_to_watch(run.snapshot, self.started_at.epoch, self.last_epoch)
        self._wait_until(self._slice(seconds))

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


def seconds_to_watch(snapshot: Snapshot, first_epoch: int, last_epoch: int | None) -> float:
    """Return the time that "Watch it learn" gives to the next epoch. The faster the scores rise, the more it gets."""
    axis, epoch, points = EpochAxis.of(snapshot), snapshot.position.epoch, snapshot.history
    end = max(axis.last_epoch, epoch + 1) if last_epoch is None else last_epoch
    first, now, following, last = axis.shares([first_epoch, epoch, epoch + 1, end]).tolist()
    worth = _WORTH_OF_AXIS * (following - now) / (last - first)
    if recent := points[-_RECENT_POINTS:]:
        best = _best_so_far(snapshot)
        worth += float(best[-1] - best[-len(recent)]) / max(epoch - recent[0].epoch, 1)
    return min(WATCH_SECONDS * worth, _MOST_SECONDS_PER_EPOCH)


def _best_so_far(snapshot: Snapshot) -> NDArray[np.float64]:
    """Return, for each point, the mean of the main scores' best values so far, counted from their baselines."""
    network, points = snapshot.network, snapshot.history
    names = {f"train.{network.task(route).score_name}" for route in network.routes} | {"confluence"}
    trivial = baseline(network, SAMPLE)
    records = []
    for name in sorted(names & points[-1].scores.keys()):
        shares = [share(point.scores.get(name, (0, 0))) for point in points]
        floor = min(share(trivial.get(name, (0, 0))), 0.99)
        records.append(np.maximum.accumulate(np.maximum(np.array(shares) - floor, 0) / (1 - floor)))
    return np.asarray(np.mean(records, axis=0)) if records else np.zeros(len(points))
