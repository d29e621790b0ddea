"""The training of a run's comparison, in the background."""

import threading
from collections.abc import Callable, Mapping

from PySide6.QtCore import QObject, Signal

from raamsim.gui.documents.jobs import Job
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweep_results import SweepResults
from raamsim.runs.sweeps import Sweep
from raamsim.scenario.schema import ComparisonPlan, Scenario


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
