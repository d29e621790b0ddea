"""Which stages a RAAM's routes need, and which can work on them."""

from raamsim.errors import UserError
from raamsim.models.common.designs import Plan
from raamsim.models.common.settings import MAX_STAGES, Stage
from raamsim.models.common.specs import Route
from raamsim.models.raam.design import STAGE_NAMES
from raamsim.models.raam.designs import JOINT_TASKS, stage_for
from raamsim.models.raam.sharing import port_of, spec_of

_NET_TASKS = "coupled", "transform"
_MEETING_TASKS = "confluence", "predictive"


def goals(plan: Plan, task: str) -> list[str]:
    routes = spec_of(plan).routes
    if task == "transform":
        return ["translate"]
    trains_all = routes and task in JOINT_TASKS and (task == "coupled" or not any(route.via for route in routes))
    return ["autoassociate", "translate"] if trains_all else ["autoassociate"]


def why_idle(plan: Plan, task: str) -> str:
    """Why a task has nothing to learn here, or "" if it has."""
    routes = spec_of(plan).routes
    if task in _NET_TASKS and not any(route.via for route in routes):
        return "No route goes through a net or a new decoder, so this task has nothing to learn."
    if task in _MEETING_TASKS and not _meeting(plan):
        return "No route joins two ports, so this task has nothing to bring together."
    if task == "predictive" and any(port_of(plan, route.source).valence for route in routes):
        return "Prediction guesses from the first words of a sentence, and these items are trees."
    return ""


def check_stages(plan: Plan, recipe: str) -> None:
    stages = plan.recipes[recipe].stages
    for stage in stages:
        if reason := why_idle(plan, stage.task):
            raise UserError(reason)
        for route in _pulled_together(plan, stage.task):
            if port_of(plan, route.source).hidden != port_of(plan, route.target).hidden:
                raise UserError(
                    f'The {recipe} recipe\'s stage "{stage.name}" gives {route.source} and {route.target} '
                    "the same patterns, so their ports need the same size."
                )
        if not any(plan.training_rows(stage.only, *ends).any() for ends in _trained_ends(plan, stage)):
            raise UserError(f'The stage "{stage.name}" would have no items to train on.')
    if stages[0].task == "transform":
        raise UserError("A transformation works on patterns that an earlier stage has learned, so it can't be first.")
    for route in spec_of(plan).routes:
        if not any(_trains(plan, stage, route) for stage in stages):
            raise UserError(f'No stage of the {recipe} recipe would train the route "{route.name}".')
        if route.via and stages[-1].task not in _NET_TASKS:
            raise UserError(f'The last stage would change the patterns that the route "{route.name}" has learned.')


def with_fitting_stages(plan: Plan) -> Plan:
    """After a change of ports or routes: without idle stages, and with those that the routes need."""
    recipes = {name: recipe.replace(stages=_fitted(plan, name)) for name, recipe in plan.recipes.items()}
    return plan.replace(recipes=recipes)


def _fitted(plan: Plan, recipe: str) -> list[Stage]:
    routes = spec_of(plan).routes
    has_direct = any(not route.via for route in routes)
    stages = []
    for stage in plan.recipes[recipe].stages:
        if not why_idle(plan, stage.task):
            stages.append(stage)
        elif stage.task != "transform":
            stages.append(_with_task(stage, "confluence" if has_direct else "autoassociate"))
    if not stages or stages[0].task == "transform":
        stages.insert(0, stage_for(plan, recipe, "autoassociate"))
    if has_direct and not any(stage.task in JOINT_TASKS for stage in stages):
        stages = [_with_task(stage, "confluence") if stage.task == "autoassociate" else stage for stage in stages]
    if any(route.via for route in routes) and stages[-1].task not in _NET_TASKS:
        stages.append(stage_for(plan, recipe, "transform"))
    if len(stages) > MAX_STAGES:
        raise UserError(f"This needs a further stage, and a recipe may have {MAX_STAGES} at most.")
    return [stage if stage.until in goals(plan, stage.task) else stage.replace(until=None) for stage in stages]


def _with_task(stage: Stage, task: str) -> Stage:
    return stage.replace(task=task, name=STAGE_NAMES[task])


def _meeting(plan: Plan) -> list[Route]:
    """The routes whose ends confluence would give one pattern."""
    spec = spec_of(plan)
    spaces = spec.sharers()
    return [
        route
        for route in spec.routes
        if not route.via or port_of(plan, route.target) not in spaces[port_of(plan, route.source).name]
    ]


def _pulled_together(plan: Plan, task: str) -> list[Route]:
    if task == "coupled":
        return [route for route in spec_of(plan).routes if route.via != "net"]
    return _meeting(plan) if task in _MEETING_TASKS else []


def _trains(plan: Plan, stage: Stage, route: Route) -> bool:
    has_task = stage.task in (_NET_TASKS if route.via else JOINT_TASKS)
    return has_task and bool(plan.training_rows(stage.only, route.source, route.target).any())


def _trained_ends(plan: Plan, stage: Stage) -> list[tuple[str, ...]]:
    if stage.task == "transform":
        return [(route.source, route.target) for route in spec_of(plan).routes if route.via]
    return [(column,) for column in plan.network.columns]
