"""Another network, or other stages, for the same data."""

from raamsim.errors import UserError
from raamsim.models.common.designs import Plan
from raamsim.scenario.schema import Scenario


def designs_for(scenario: Scenario) -> dict[str, str]:
    """The title of each design that can work on its data, by name."""
    plan = plan_of(scenario)
    return {design.name: design.title for design in scenario.kind.designs if not design.obstacle(plan)}


def design_of(scenario: Scenario) -> str:
    """The name of the design that it has, or "" if it has one of its own."""
    plan = plan_of(scenario)
    return next((design.name for design in scenario.kind.designs if design.is_used_by(plan)), "")


def with_design(scenario: Scenario, name: str) -> Scenario:
    """The same data, codes, split and size, with that design's network and stages.

    Columns that come to share a port get new codes if no table has all their words.
    """
    design = next((design for design in scenario.kind.designs if design.name == name), None)
    if design is None:
        choices = ", ".join(designs_for(scenario)) or "there is none"
        raise UserError(f'"{name[:60]}" should be a design for this scenario ({choices}).')
    plan = plan_of(scenario)
    if obstacle := design.obstacle(plan):
        raise UserError(f'The design "{name}" can\'t work here. {obstacle}')
    return with_plan(scenario, design.apply(plan))


def plan_of(scenario: Scenario) -> Plan:
    return Plan(scenario.network, scenario.lexicons, scenario.settings, scenario.recipes.by_name, scenario.table())


def with_plan(scenario: Scenario, plan: Plan) -> Scenario:
    """The paper's scores are those of the paper's design, so they go with it."""
    if plan == plan_of(scenario):
        return scenario
    changed = scenario.changed(
        network=plan.network,
        lexicons=dict(plan.lexicons),
        settings=plan.settings,
        recipes=dict(plan.recipes),
        recipe=scenario.recipe if scenario.recipe in plan.recipes else next(iter(plan.recipes)),
        paper_scores=scenario.paper_scores if _is_same_design(plan, scenario) else {},
    )
    return changed.with_enough_hidden_units()


def _is_same_design(plan: Plan, scenario: Scenario) -> bool:
    for name, recipe in scenario.recipes.by_name.items():
        stages = plan.recipes.get(name, recipe).stages
        if [stage.task for stage in stages] != [stage.task for stage in recipe.stages]:
            return False
    return plan.network == scenario.network
