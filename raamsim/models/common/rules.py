"""What the designer may offer for a kind of network."""

from typing import NamedTuple

from raamsim.errors import UserError
from raamsim.models.common.designs import Plan
from raamsim.models.common.forms import Section
from raamsim.models.common.settings import MAX_EPOCHS, METHODS, Recipe, Stage

# Training with momentum takes about this many times the epochs of Adam.
_SLOWER = 5


class Task(NamedTuple):
    title: str
    about: str


class Rules:
    """These suit a network whose layers are fixed and which learns to answer. Other kinds override them."""

    def task(self, name: str) -> Task:
        return Task(name.capitalize(), "The whole network learns.")

    def goals(self, plan: Plan, task: str) -> list[str]:
        """The scores that a stage with this task can fill."""
        return ["answer"]

    def sections(self, plan: Plan) -> list[Section]:
        """The form for its own structure."""
        return []

    def new_stage(self, plan: Plan, recipe: str, task: str) -> Stage:
        return plan.recipes[recipe].stages[-1].replace(name="Training", task=task, only={}, until=None)

    def new_recipe(self, plan: Plan, name: str) -> Recipe:
        """The stages of the recipe that it has, at a pace that suits the other method."""
        (other,) = plan.recipes.values()
        is_quick = METHODS[name].uses_adam
        stages = []
        for stage in other.stages:
            epochs = max(stage.epochs // _SLOWER, 1) if is_quick else min(stage.epochs * _SLOWER, MAX_EPOCHS)
            rate, fade = (0.02, 0.5) if is_quick else (0.01, 0)
            stages.append(stage.replace(epochs=epochs, rate=rate, fade=fade, changes=[]))
        return other.replace(stages=stages, epochs=None, rate=None, momentum=None, batch=16)

    def check(self, plan: Plan) -> None:
        """Raise UserError, saying why, if it can't work."""
        for recipe in plan.recipes.values():
            for stage in recipe.stages:
                if not plan.training_rows(stage.only).any():
                    raise UserError(f'The stage "{stage.name}" would have no items to train on.')
