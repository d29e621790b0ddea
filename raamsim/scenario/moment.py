"""A run at one moment: all that is needed to show it, to save it, or to go on from it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import NonNegativeFloat

from raamsim.analysis.scores import Count, Scores
from raamsim.engine.learner import Change, Learner, Method, Schedule
from raamsim.engine.program import Item
from raamsim.models.network import Network
from raamsim.models.settings import Stage
from raamsim.scenario.schedule import schedule, stage_lengths
from raamsim.scenario.schema import Scenario


class Position(NamedTuple):
    """How far training has come. Order and noise follow from this and the seed."""

    stage: Count = 0
    stage_epoch: Count = 0
    cursor: Count = 0
    epoch: Count = 0
    presentations: Count = 0
    steps: Count = 0
    seconds: NonNegativeFloat = 0.0
    met_goal: bool = False
    # Since the last point of the history.
    error_sum: NonNegativeFloat = 0.0
    error_items: Count = 0


class Point(NamedTuple):
    """A point of the curves. `error` is the squared error per item since the point before."""

    epoch: Count
    stage: Count
    presentations: Count
    error: NonNegativeFloat | None
    scores: Scores


@dataclass(frozen=True)
class Moment:
    """Nothing in it is ever changed, so any thread may read it."""

    scenario: Scenario
    network: Network
    learner: Learner
    position: Position = Position()  # noqa: RUF009
    history: tuple[Point, ...] = ()
    edits: tuple[str, ...] = ()

    @classmethod
    def untrained(cls, scenario: Scenario) -> Moment:
        network = scenario.build()
        return cls(scenario, network, Learner.starting_from(network.weights))

    @property
    def stage(self) -> Stage:
        return self.network.recipe.stages[self.position.stage]

    @property
    def stage_length(self) -> int:
        return stage_lengths(self.network.recipe)[self.position.stage]

    @property
    def epochs_left(self) -> int:
        """Until the schedule's end. A stage that meets its goal ends sooner."""
        position = self.position
        later = sum(stage_lengths(self.network.recipe)[position.stage + 1 :])
        return later + (0 if position.met_goal else max(0, self.stage_length - position.stage_epoch))

    @property
    def is_finished(self) -> bool:
        return not self.epochs_left

    @property
    def is_trained(self) -> bool:
        """Whether there is anything to lose."""
        return bool(self.position.presentations or self.edits)

    @property
    def method(self) -> Method:
        recipe = self.network.recipe
        return Method(True, recipe.batch, recipe.decay) if self.scenario.recipe == "quick" else Method()

    @property
    def stage_seed(self) -> int:
        return self.scenario.settings.seed * 64 + 2 * self.position.stage

    def schedule(self, epochs: int = 1) -> Schedule:
        return schedule(self.network.recipe, self.position.stage, self.position.stage_epoch, epochs)

    def preview(self, item: Item) -> list[Change]:
        """What learning one item now would do."""
        return self.learner.preview(self.network.constants, item, self.method, self.schedule(), self.stage_seed)
