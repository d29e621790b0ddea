"""What the designer may offer for RAAMs."""

from raamsim.errors import UserError
from raamsim.models.common.designs import Plan
from raamsim.models.common.forms import Section
from raamsim.models.common.rules import Rules, Task
from raamsim.models.common.settings import Recipe, Stage
from raamsim.models.raam import training_rules
from raamsim.models.raam.designs import stage_for, usual_recipe
from raamsim.models.raam.sharing import spec_of
from raamsim.models.raam.spec import units_needed
from raamsim.models.raam.wiring_form import PortForm, RouteForm, why_not_direct

TASKS = {
    "autoassociate": Task("Auto-associate", "Each port learns to give back what it was given."),
    "confluence": Task("Confluence", "The ports learn together to give both halves of a pair one pattern."),
    "predictive": Task("Predictive", "As confluence, but every word already tries to give the answer."),
    "coupled": Task("Coupled", "The ports, and the nets and new decoders between them, all learn at once."),
    "transform": Task("Transform", "Only the nets and new decoders learn. The ports stay as they are."),
}


class RaamRules(Rules):
    def task(self, name: str) -> Task:
        return TASKS[name]

    def goals(self, plan: Plan, task: str) -> list[str]:
        return training_rules.goals(plan, task) if spec_of(plan).routes else ["autoassociate"]

    def sections(self, plan: Plan) -> list[Section]:
        return [PortForm(plan).section(), RouteForm(plan).section()]

    def new_stage(self, plan: Plan, recipe: str, task: str) -> Stage:
        return stage_for(plan, recipe, task)

    def new_recipe(self, plan: Plan, name: str) -> Recipe:
        (other,) = plan.recipes.values()
        stages = []
        for stage in other.stages:
            usual = usual_recipe(plan, name, stage.task).stages[-1]
            stages.append(usual.replace(name=stage.name, task=stage.task, only=stage.only, until=stage.until))
        return usual_recipe(plan, name, stages[-1].task).replace(stages=stages)

    def check(self, plan: Plan) -> None:
        spec = spec_of(plan)
        for what, names in (("port", [p.name for p in spec.ports]), ("route", [r.name for r in spec.every_route])):
            if len(set(names)) < len(names):
                raise UserError(f"Each {what} needs a name of its own.")
        for port in spec.ports:
            if port.valence and port.hidden and port.hidden < (needed := units_needed(plan.lexicons[port.lexicon])):
                raise UserError(f'With these codes, the port "{port.name}" needs {needed} hidden units or more.')
        if reason := why_not_direct(plan):
            raise UserError(reason)
        for recipe in plan.recipes:
            training_rules.check_stages(plan, recipe)
