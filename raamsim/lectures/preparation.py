"""Training a lecture's runs in the background, so that each scene is ready before the lecturer reaches it."""

import threading
from dataclasses import dataclass

from raamsim.analysis.scores import scores
from raamsim.engine.learner import Learner
from raamsim.errors import UserError
from raamsim.lectures.lecture import END, FIGURE, Lecture, RunPoint, Scene, first_snapshot
from raamsim.runs.lessons import figure_text
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot

_SLICE_SECONDS = 0.03
_GROWTH = 1.3  # The least ratio between the epochs of two snapshots in a timeline.
_PENDING = "…"
# The stored run that a name stands for, which an edit can change, and the point of it. None for a built-in.
_Key = tuple[int | None, RunPoint]


@dataclass(frozen=True)
class Prepared:
    """A run as far as it has been trained. `timeline` has some snapshots from along the way, and the last."""

    timeline: list[Snapshot]
    is_ready: bool
    problem: str = ""  # Why training stopped short.

    @property
    def snapshot(self) -> Snapshot:
        return self.timeline[-1]


class Preparation:
    """Trains a lecture's runs. The same seed gives the same weights, so a file needn't hold the trained ones."""

    def __init__(self, lecture: Lecture) -> None:
        self.lecture = lecture
        self._prepared: dict[_Key, Prepared] = {}
        self._wanted: list[tuple[Lecture, RunPoint]] = []
        # Every run that was ever wanted, so that no other object can come to have the same `id`.
        self._stored: list[Snapshot] = []
        self._lock = threading.Lock()
        # Each thread that is at work, with the name of the run that it has to itself.
        self._workers: dict[threading.Thread, str] = {}

    def work_from(self, number: int, lecture: Lecture | None = None, threads: int = 1) -> None:
        """Train for the scene of this number, then for those after it, and then for the rest.

        One thread leaves room for the window. More train as many runs at once.
        """
        lecture = self.lecture = lecture or self.lecture
        self._stored += [run for run in lecture.runs.values() if not any(run is kept for kept in self._stored)]
        scenes = lecture.scenes[number:] + lecture.scenes[:number]
        with self._lock:
            self._wanted = [(lecture, point) for scene in scenes for point in lecture.points_of(scene)]
            while len(self._workers) < threads:
                thread = threading.Thread(target=self._work, name="raamsim-lecture")
                self._workers[thread] = ""
                thread.start()

    @property
    def is_working(self) -> bool:
        with self._lock:
            return bool(self._workers)

    def wait(self) -> None:
        with self._lock:
            threads = list(self._workers)
        for thread in threads:
            thread.join()

    def close(self) -> None:
        with self._lock:
            self._wanted = []
        self.wait()

    def so_far(self, point: RunPoint | None) -> Prepared | None:
        """Return the run as far as it has been trained towards a point, or None if that hasn't begun."""
        return self._prepared.get(_key(self.lecture, point)) if point else None

    def ready(self, point: RunPoint | None) -> Prepared | None:
        """Return the run once it has reached a point, and None until then."""
        prepared = self.so_far(point)
        return prepared if prepared and prepared.is_ready else None

    def share_trained(self, point: RunPoint) -> float:
        """Return how far the training towards a point has come, from 0 to 1."""
        prepared = self.so_far(point)
        if prepared is None or prepared.is_ready:
            return float(prepared is not None)
        epoch = prepared.snapshot.position.epoch
        last = epoch + prepared.snapshot.epochs_left if point.epoch == END else point.epoch
        return min(epoch / max(last, 1), 1)

    def is_ready(self, scene: Scene) -> bool:
        return all(self.ready(point) for point in self.lecture.points_of(scene))

    def filled_in(self, text: str, scene: Scene, own: Snapshot | None = None, is_training: bool = False) -> str:
        """Return one of a scene's texts with each figure as it is now. `own` is the scene's run, once that is ready."""

        def figure(run: str | None, name: str) -> str:
            missing = f"(no figure “{name}” in this run)"
            if run is None and not scene.run:
                return f"(name a run for “{name}”)"
            if run is None:
                return figure_text(name, own, is_training, missing) if own else _PENDING
            if not self.lecture.knows(run):
                return f"(no run “{run}”)"
            prepared = self.ready(self.lecture.point(run, END))
            if prepared is None:
                return _PENDING
            return "(training diverged)" if prepared.problem else figure_text(name, prepared.snapshot, missing=missing)

        return FIGURE.sub(lambda match: figure(match[1], match[2]), text)

    def _work(self) -> None:
        try:
            Learner.warm_up()
            run = working_on = None
            while wanted := self._next_wanted():
                if run is None or wanted != working_on:
                    run, working_on = self._resume(*wanted), wanted
                self._advance(run, *wanted)
        except BaseException:
            with self._lock:
                self._workers.pop(threading.current_thread(), None)
            raise

    def _next_wanted(self) -> tuple[Lecture, RunPoint] | None:
        """Return the next point for this thread to train to. If there is none, the thread stops being a worker."""
        thread = threading.current_thread()
        with self._lock:
            del self._workers[thread]
            for lecture, point in self._wanted:
                prepared = self._prepared.get(_key(lecture, point))
                if not (prepared and prepared.is_ready) and point.run not in self._workers.values():
                    self._workers[thread] = point.run
                    return lecture, point
            return None

    def _resume(self, lecture: Lecture, point: RunPoint) -> Run:
        """Return the run at the furthest snapshot that it has reached without passing the point."""
        key, timelines = _key(lecture, point), []
        for (stored, other), prepared in self._prepared.copy().items():
            is_same_run = (stored, other.run, other.is_afresh) == (key[0], point.run, point.is_afresh)
            if point.epoch == END:
                is_on_the_way = other.epoch == END or not prepared.snapshot.is_finished
            else:
                is_on_the_way = prepared.snapshot.exact_epoch <= point.epoch
            if is_same_run and is_on_the_way:
                timelines.append(prepared.timeline)
        timeline = max(timelines, key=lambda timeline: timeline[-1].position.presentations, default=None)
        if timeline is None:
            first = first_snapshot(lecture, point.run)
            timeline = [Snapshot.untrained(first.scenario) if point.is_afresh else first]
        self._prepared[key] = Prepared(timeline, is_ready=False)
        return Run(timeline[-1])

    def _advance(self, run: Run, lecture: Lecture, point: RunPoint) -> None:
        key, last_epoch = _key(lecture, point), None if point.epoch == END else point.epoch
        timeline = self._prepared[key].timeline
        if run.has_reached(last_epoch):
            scores(run.network)  # The network keeps them, so that the scene needn't wait.
            self._prepared[key] = Prepared(timeline, is_ready=True)
            return
        try:
            run.advance_for(_SLICE_SECONDS, last_epoch)
        except UserError as error:
            self._prepared[key] = Prepared(timeline, True, str(error))
            return
        is_worth_keeping = len(timeline) == 1 or timeline[-1].position.epoch > _GROWTH * timeline[-2].position.epoch
        kept = timeline if is_worth_keeping else timeline[:-1]
        self._prepared[key] = Prepared([*kept, run.snapshot], is_ready=False)


def _key(lecture: Lecture, point: RunPoint) -> _Key:
    return id(lecture.runs[point.run]) if point.run in lecture.runs else None, point
