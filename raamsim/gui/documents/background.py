"""A run's work that is too slow for the window's thread: the scores of a large corpus, and comparisons."""

import threading
from collections.abc import Callable, Mapping

from PySide6.QtCore import QObject, Signal

from raamsim.analysis.scores import SAMPLE, baseline, breakdown_baseline, scores, work_per_row
from raamsim.gui.documents.jobs import Job
from raamsim.interruption import interrupted_by
from raamsim.models.common.network import Network
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweep_results import SweepResults
from raamsim.runs.sweeps import Sweep
from raamsim.scenario.schema import ComparisonPlan, Scenario

# The most that the window's thread scores, in items times routes and in multiplications. The papers' data sets fit.
_MOST_AT_ONCE, _MOST_WORK = 7_500, 1_000_000_000
FEW = 10  # Rows of each split, where even the usual sample is too much work.
_QUIET_SECONDS = 1.0  # The wait before scoring, so that many quick edits are scored only once.


def quick_sample_size(network: Network) -> int:
    """Return how many rows of each split can be scored without a noticeable wait."""
    return SAMPLE if len(network.split.sample(SAMPLE)) * work_per_row(network) <= _MOST_WORK else FEW


class Scoring(Job):
    """Scores a large corpus in the background. The network keeps the results, so asking it again is quick."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._network: Network | None = None

    def size_ready(self, network: Network) -> int | None:
        """Return how many rows of each split can be scored now, or None for all. The rest is scored meanwhile."""
        rows = len(network.dataset)
        if rows * len(network.routes) <= _MOST_AT_ONCE and rows * work_per_row(network) <= _MOST_WORK:
            self.forget()
            return None
        if network is not self._network:
            self._score(network, _QUIET_SECONDS)
        return quick_sample_size(network) if self.is_running else None

    def wait_for(self, network: Network) -> None:
        """Block until every row has been scored."""
        if self.size_ready(network) is not None:
            self._score(network, 0)
            self.wait()

    def forget(self) -> None:
        """Stop scoring, as the weights or the data have changed."""
        self._network = None
        self.cancel()

    def _score(self, network: Network, delay: float) -> None:
        def work(stop: threading.Event) -> None:
            stop.wait(delay)
            with interrupted_by(stop):
                scores(network, None)
                baseline(network, None)
                breakdown_baseline(network, None)

        self._network = network
        self.start(work)


class Comparing(Job):
    """Trains one comparison at a time, and hands on its results whenever a run ends, so that stopping keeps them."""

    changed = Signal()  # It has started or ended.
    progressed = Signal(object, object)  # The results so far, and the earlier ones that they replace, if any.
    run_requested = Signal(object, str)  # A snapshot to open in a tab of its own, and a name for that.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.open_runs: Callable[[], Mapping[str, Snapshot]] = dict  # The window's runs, by their titles.
        self.kept: SweepResults | None = None
        self.problem = ""
        self._planned: list[Sweep] = []  # It gets the last sweep, once that has been planned.
        self.ticked.connect(self._keep)
        self.done.connect(lambda _: self._end())
        self.refused.connect(self._end)

    @property
    def sweep(self) -> Sweep | None:
        """The sweep that was started last, once it has been planned."""
        return self._planned[0] if self._planned else None

    def train(
        self, scenario: Scenario, plan: ComparisonPlan, joined: Mapping[str, Snapshot], varies_split: bool = False
    ) -> None:
        """Start to train. The seeds change the weights, and change the split only if `varies_split`."""
        keeps_split = not (varies_split or "split_seed" in plan.vary)
        fixed = {"split_seed": scenario.settings.split_seed} if keeps_split else {}
        planned: list[Sweep] = []

        def plan_and_train(stop: threading.Event) -> None:
            planned.append(Sweep(scenario, range(1, plan.seeds + 1), plan.vary, fixed, joined, True))
            planned[0].train(stop)

        self._planned, self.kept, self.problem = planned, None, ""
        self.start(plan_and_train)
        self.changed.emit()

    def stop(self) -> None:
        if self.is_running:
            self.cancel()
            self._end()

    def _end(self, problem: str = "") -> None:
        self._keep(is_over=True)
        if self.sweep and not self.kept:
            problem = " ".join([*self.sweep.results.problems(), "No run finished."])
        self.problem = problem
        self.changed.emit()

    def _keep(self, is_over: bool = False) -> None:
        results, earlier = self.sweep.results if self.sweep else None, self.kept
        if results and results.finished and (is_over or not earlier or len(results.finished) > len(earlier.finished)):
            self.kept = results.as_saved()
            self.progressed.emit(self.kept, earlier)
