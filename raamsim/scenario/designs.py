"""Edits of a scenario's design and stages. Each keeps the data, and refuses what can't work."""

from collections.abc import Sequence

from raamsim.errors import UserError
from raamsim.models.common.designs import Plan
from raamsim.models.common.settings import MAX_STAGES, Stage
from raamsim.scenario.schema import Scenario


def plan_of(scenario: Scenario) -> Plan:
    """Return the parts of a scenario that its kind's designs and rules read."""
    recipes, held_out = scenario.recipes, scenario.held_out_mask()
    return Plan(scenario.network, scenario.lexicons, scenario.settings, recipes, scenario.table(), held_out)


def designs_for(scenario: Scenario) -> dict[str, str]:
    """Return the title of each design that can work on the scenario's data, by name."""
    if not scenario.kind.designs:
        return {}
    plan = plan_of(scenario)
    return {design.name: design.title for design in scenario.kind.designs if not design.obstacle(plan)}


def flaws_of(scenario: Scenario) -> list[str]:
    """Return a sentence for each thing in the scenario's wiring and stages that can't work."""
    return list(scenario.kind.rules.flaws(plan_of(scenario)))


def with_design(scenario: Scenario, name: str) -> Scenario:
    """Return the scenario with that design's network and stages. Its data, codes, split and size stay."""
    design = next((design for design in scenario.kind.designs if design.name == name), None)
    if design is None:
        choices = ", ".join(designs_for(scenario)) or "there is none"
        raise UserError(f'"{name[:60]}" should be a design for this scenario ({choices}).')
    plan = plan_of(scenario)
    if obstacle := design.obstacle(plan):
        raise UserError(f'The design "{name}" can\'t work here. {obstacle}')
    if design.is_used_by(plan):
        return scenario
    plan = design.applied_to(plan)
    changed = scenario.changed(
        network=plan.network,
        lexicons=dict(plan.lexicons),
        settings=plan.settings,
        recipes=dict(plan.recipes),
        paper_scores={},  # They belong to the paper's design.
    )
    return changed.with_enough_hidden_units()


def with_stages(scenario: Scenario, stages: Sequence[Stage]) -> Scenario:
    """Return the scenario with these stages in its chosen recipe."""
    if not 1 <= len(stages) <= MAX_STAGES:
        raise UserError(f"A recipe needs at least one stage, and may have {MAX_STAGES} at most.")
    recipe = scenario.chosen_recipe
    if [stage.task for stage in stages] != [stage.task for stage in recipe.stages]:
        scenario = scenario.changed(paper_scores={})  # They belong to the paper's design.
    changed = scenario.changed(recipes=scenario.recipes | {scenario.recipe: recipe.replace(stages=list(stages))})
    # A hand-written file, or a later edit of the data, may have left a flaw. That must not block every edit.
    old_flaws = flaws_of(scenario)
    if new_flaws := [flaw for flaw in flaws_of(changed) if flaw not in old_flaws]:
        raise UserError(new_flaws[0])
    return changed
