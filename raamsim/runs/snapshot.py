"""A run at one moment, and its place in the schedule of training."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import NonNegativeFloat

from raamsim.analysis.representations import Distances
from raamsim.data.training_data import TrainingData
from raamsim.engine.learner import Learner, Method, Schedule, WeightChange
from raamsim.engine.program import Item
from raamsim.models.common.network import Network
from raamsim.models.common.settings import Recipe, Stage
from raamsim.models.registry import SETTINGS
from raamsim.scenario.schema import Scenario
from raamsim.tasks.scores import Count, Scores

SettingValue = tuple[str, float | None]
_SEEDS_PER_STAGE = 2  # For its order and its noise.
_SEEDS_PER_RUN = 64  # Enough for 32 stages, the most that a recipe may have.
# Past the end of a stage whose rate has faded, training goes on at this share of its rate.
_RATE_AFTER_FADING = 0.2


class Position(NamedTuple):
    """How far training has come. The order of the items and the noise follow from this and the seed."""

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
    distances: Distances | None = None


@dataclass(frozen=True)
class Snapshot:
    """All that is needed to show a run, to save it or to train on. It never changes, so any thread may read it."""

    scenario: Scenario
    network: Network
    learner: Learner
    position: Position = Position()  # noqa: RUF009
    history: tuple[Point, ...] = ()
    edits: tuple[str, ...] = ()
    settings_used: frozenset[SettingValue] = frozenset()

    @classmethod
    def untrained(cls, scenario: Scenario) -> Snapshot:
        network = scenario.build()
        return cls(scenario, network, Learner.starting_from(network.weights))

    @property
    def stage(self) -> Stage:
        return self.network.recipe.stages[self.position.stage]

    @property
    def stage_length(self) -> int:
        return stage_lengths(self.network.recipe)[self.position.stage]

    @property
    def exact_epoch(self) -> float:
        """The number of epochs trained, including the part of the next one that is done."""
        position = self.position
        if not position.cursor:
            return position.epoch
        return position.epoch + position.cursor / len(self.network.epoch_rows(position.stage))

    @property
    def epochs_left(self) -> int:
        """The number of epochs until the schedule ends. A stage that meets its goal ends sooner."""
        position = self.position
        later = sum(stage_lengths(self.network.recipe)[position.stage + 1 :])
        if position.met_goal:
            return later
        return later + max(0, self.stage_length - position.stage_epoch)

    @property
    def is_finished(self) -> bool:
        return not self.epochs_left

    @property
    def is_trained(self) -> bool:
        """Whether the weights have been trained, or changed by hand."""
        return bool(self.position.presentations or self.edits)

    @property
    def earlier_data(self) -> list[TrainingData]:
        """The data that the weights were trained on, and that an edit has replaced."""
        return [data for data in self.network.learned_from if data is not self.network.training_data]

    @cached_property
    def outdated(self) -> list[str]:
        """What the weights were trained on that has been changed since: "word codes", "data", both or neither."""
        present = self.network.training_data
        return list(dict.fromkeys(part for data in self.earlier_data for part in data.differences(present)))

    @property
    def needs_retraining(self) -> bool:
        return bool(self.outdated)

    @property
    def outdated_notice(self) -> str:
        return f"These weights were trained on other {' and '.join(self.outdated)}." if self.outdated else ""

    @property
    def split_notices(self) -> list[str]:
        """Sentences that say how the test differs from what the split seems to ask for."""
        return self.network.cached("split notices", lambda: self.scenario.split_notices(self.network))

    @property
    def held_out_items(self) -> list[tuple[str, ...]]:
        return list(compress(self.network.dataset.corpus.items(), self.network.dataset.held_out))

    @property
    def training_settings(self) -> frozenset[SettingValue]:
        """The settings that shape each weight change. How long training lasts is not one of them."""
        names = self.scenario.kind.recipe.model_fields.keys() - {"epochs", "stages"}
        return frozenset((name, self.scenario.value(name)) for name in names)

    @property
    def other_settings(self) -> list[str]:
        """The settings that had another value during any of the training."""
        return sorted({name for name, _ in self.settings_used - self.training_settings})

    @property
    def other_settings_notice(self) -> str:
        titles = ", ".join(str(SETTINGS[name].field.title) for name in self.other_settings)
        return f"These weights were trained with other values of: {titles}." if titles else ""

    def without_results(self) -> Snapshot:
        """Return a copy that takes less memory, as it drops all that has been computed from the weights."""
        return replace(self, network=self.network.with_weights(self.learner.weights))

    def having_learned(self, learner: Learner) -> Snapshot:
        """Return the snapshot with a learner that has trained on from it, with the same data and settings."""
        network = self.network.trained_to(learner.weights)
        used = self.settings_used | self.training_settings
        return replace(self, network=network, learner=learner, settings_used=used)

    @property
    def method(self) -> Method:
        recipe = self.network.recipe
        return Method(True, recipe.batch, recipe.decay, recipe.clip) if self.scenario.method.uses_adam else Method()

    @property
    def stage_seed(self) -> int:
        return self.scenario.settings.seed * _SEEDS_PER_RUN + _SEEDS_PER_STAGE * self.position.stage

    def schedule(self, count: int = 1) -> Schedule:
        """Return the rate and momentum for the next `count` epochs of this stage."""
        recipe, stage, length = self.network.recipe, self.stage, self.stage_length
        epochs = self.position.stage_epoch + np.arange(count)
        rates = np.full(count, stage.rate)
        momenta = np.full(count, stage.momentum)
        for change in stage.changes:
            from_end = length + round(change.epoch * length / stage.epochs)
            after = epochs >= (change.epoch if change.epoch >= 0 else from_end)
            if change.rate is not None:
                rates[after] = change.rate
            if change.momentum is not None:
                momenta[after] = change.momentum
        if recipe.rate is not None:
            rates[:] = recipe.rate
        if recipe.momentum is not None:
            momenta[:] = recipe.momentum
        if stage.fade:
            left = np.clip((length - epochs) / (stage.fade * length), 0, 1)
            faded = stage.fade_to + (1 - stage.fade_to) * left
            rates *= np.where(epochs < length, faded, stage.fade_to or _RATE_AFTER_FADING)
        return Schedule(self.position.stage_epoch, rates, momenta)

    def preview(self, item: Item) -> list[WeightChange]:
        """Return the changes that learning one item now would make."""
        return self.learner.preview(self.network.constants, item, self.method, self.schedule(), self.stage_seed)


def stage_lengths(recipe: Recipe) -> list[int]:
    """Return the number of epochs in each stage. The setting `epochs` scales them all."""
    lengths = [stage.epochs for stage in recipe.stages]
    if recipe.epochs is None:
        return lengths
    ends = np.round(np.cumsum(lengths) * recipe.epochs / sum(lengths))
    return [max(1, int(length)) for length in np.diff(ends, prepend=0)]


class Stretch(NamedTuple):
    """The epochs of one stage."""

    name: str
    first: int
    length: int


class EpochAxis(NamedTuple):
    """A logarithmic scale of epochs. It starts again for each stage, as a stage learns most at its start."""

    stretches: list[Stretch]

    @classmethod
    def of(cls, snapshot: Snapshot) -> EpochAxis:
        """Make the axis for a run. A finished stage is as long as it took, and any other as long as planned."""
        position, recipe = snapshot.position, snapshot.network.recipe
        starts = {
            after.stage: before.epoch for before, after in pairwise(snapshot.history) if before.stage != after.stage
        }
        starts |= {0: 0, position.stage: position.epoch - position.stage_epoch}
        lengths = stage_lengths(recipe)
        lengths[position.stage] = max(position.stage_epoch, 1 if position.met_goal else lengths[position.stage])
        stretches, first = [], 0
        for number, stage in enumerate(recipe.stages):
            length = max(starts.get(number + 1, first + lengths[number]) - first, 1)
            stretches.append(Stretch(stage.name, first, length))
            first += length
        return cls(stretches)

    @property
    def last_epoch(self) -> int:
        return self.stretches[-1].first + self.stretches[-1].length

    def shares(self, epochs: ArrayLike) -> NDArray[np.float64]:
        """Return how far along the axis each epoch lies: 0 for epoch 0, 1 for the last, and more after that."""
        epochs = np.asarray(epochs, float)
        *earlier, last = self.stretches
        places = np.log1p(np.maximum(epochs - last.first, 0))
        for stretch in earlier:
            places = places + np.log1p(np.clip(epochs - stretch.first, 0, stretch.length))
        return np.asarray(places / np.log1p([stretch.length for stretch in self.stretches]).sum())
