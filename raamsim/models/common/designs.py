"""What a kind of network tells the design editor: its ready-made designs, and which training stages can work."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.data.corpus import Corpus
from raamsim.models.common.settings import Recipe, Settings, Stage
from raamsim.models.common.specs import Lexicons, NetworkSpec


class Plan(NamedTuple):
    """The parts of a scenario that a design reads. It may change the first four. `held_out` has a flag for each row."""

    network: NetworkSpec
    lexicons: Lexicons
    settings: Settings
    recipes: Mapping[str, Recipe]
    corpus: Corpus
    held_out: NDArray[np.bool_]

    def has_items_for(self, stage: Stage, *columns: str) -> bool:
        """Say whether the stage trains on any row that has text in all these columns."""
        rows = ~self.held_out & self.corpus.matching(stage.only)
        for column in columns:
            rows &= np.array(self.corpus.cells(column), object) != ""
        return bool(rows.any())


@dataclass(frozen=True)
class Design(ABC):
    """A ready-made network with its training stages, which can be fitted to any data that it suits."""

    name: str
    title: str
    about: str

    @abstractmethod
    def obstacle(self, plan: Plan) -> str:
        """Return why this design can't work on the plan's data, or "" if it can."""

    @abstractmethod
    def is_used_by(self, plan: Plan) -> bool:
        """Say whether the plan has this design already."""

    @abstractmethod
    def applied_to(self, plan: Plan) -> Plan:
        """Return the plan with this design's network and stages."""


class StageRules:
    """The rules for editing a kind's stages. These suit a network that learns as a whole; other kinds override them."""

    def describe(self, task: str) -> tuple[str, str]:
        """Return the title of a stage's task, and a sentence that explains it."""
        return task.capitalize(), "The whole network learns."

    def new_stage(self, plan: Plan, recipe: str, task: str) -> Stage:
        """Return a stage with this task, and with a schedule that suits the recipe."""
        last = plan.recipes[recipe].stages[-1]
        return last.replace(name="Training", task=task, only={}, most_depth=0, most_length=0, until=None)

    def flaws(self, plan: Plan) -> Iterator[str]:
        """Yield a sentence for each thing in the plan that can't work."""
        for recipe in plan.recipes.values():
            for stage in recipe.stages:
                if not plan.has_items_for(stage):
                    yield f'The stage "{stage.name}" would have no items to train on.'
