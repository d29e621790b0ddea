"""The papers' designs, fitted to any scenario's data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Literal

from raamsim.importing.corpora import Imported
from raamsim.models.common.designs import Design, Plan
from raamsim.models.common.settings import Recipe, Stage
from raamsim.models.common.specs import Route
from raamsim.models.raam.design import STAGE_NAMES, design
from raamsim.models.raam.sharing import port_of, spec_of, unused_name, why_apart, with_codes_for
from raamsim.models.raam.spec import PortSpec, RaamRecipe, RaamSpec

# These train the ports and the mappings between them at once.
JOINT_TASKS = ("confluence", "predictive", "coupled")


@dataclass(frozen=True)
class _Outline:
    tasks: tuple[str, ...]
    via: Literal["net", "decoder"] | None = None
    has_routes: bool = True
    has_one_port: bool = False

    def obstacle(self, plan: Plan) -> str:
        spec = spec_of(plan)
        if self.has_routes and len(spec.columns) < 2:
            return "This maps one column to another, and the network reads only one."
        if "predictive" in self.tasks and any(port.valence for port in spec.ports):
            return "This guesses from the first words of a sentence, and these items are trees."
        return why_apart(plan, spec.columns) if self.has_one_port else ""

    def is_used_by(self, plan: Plan) -> bool:
        spec = spec_of(plan)
        has_ports = len(spec.ports) == (1 if self.has_one_port else len(spec.columns))
        has_routes = {route.via for route in spec.routes} == ({self.via} if self.has_routes else set())
        tasks = {tuple(stage.task for stage in recipe.stages) for recipe in plan.recipes.values()}
        return has_ports and has_routes and tasks == {self.tasks}

    def apply(self, plan: Plan) -> Plan:
        if self.is_used_by(plan):
            return plan
        plan, ports = _one_port(plan) if self.has_one_port else _port_for_each_column(plan)
        # Chrisman's coupled ports are joined by a single layer.
        hidden = plan.settings.hidden if self.via == "net" and "transform" in self.tasks else 0
        routes = [
            Route(name=f"{source}-{target}"[:100], source=source, target=target, via=self.via, hidden=hidden)
            for source, target in (_mappings(plan) if self.has_routes else [])
        ]
        recipes = {
            name: recipe.replace(stages=[stage_for(plan, name, task) for task in self.tasks])
            for name, recipe in plan.recipes.items()
        }
        return with_network(plan.replace(recipes=recipes), ports, routes)


def with_network(plan: Plan, ports: Sequence[PortSpec], routes: Sequence[Route]) -> Plan:
    """Without routes, the settings for mappings are hidden, so they must not go on acting."""
    settings = plan.settings if routes else plan.settings.replace(autoassociate_all=False, shuffle_pairs=False)
    return plan.replace(network=RaamSpec(kind="raam", ports=list(ports), routes=list(routes)), settings=settings)


def stage_for(plan: Plan, recipe: str, task: str) -> Stage:
    """With the schedule of a stage that is known to do as much here, or else the one that import would choose."""
    stages = plan.recipes[recipe].stages
    alike = [stage for stage in stages if stage.task == task and not stage.only]
    if task != "transform":
        alike += [stage for stage in stages if stage.task in JOINT_TASKS and not stage.only]
    stage = alike[0] if alike else usual_recipe(plan, recipe, task).stages[-1]
    return stage.replace(name=STAGE_NAMES[task], task=task, until=None)


def usual_recipe(plan: Plan, name: str, task: str) -> Recipe:
    """As import would choose it. Its last stage is long enough for this task."""
    is_transform = task == "transform"
    recipes = plan.fact(("recipes", is_transform), lambda: _imported_recipes(plan, is_transform))
    return RaamRecipe.model_validate(recipes[name])


def _imported_recipes(plan: Plan, is_transform: bool) -> Any:
    first = spec_of(plan).ports[0]
    columns = [column for column in plan.network.columns if not why_apart(plan, [first.reads[0], column])]
    corpus = plan.corpus.keeping(columns)
    filled = [row for row in corpus.rows if all(row[: len(columns)])]
    data = Imported(corpus.replace(rows=filled or corpus.rows), first.valence, [], first.notation)
    given = [plan.lexicons[port_of(plan, column).lexicon] for column in corpus.columns]
    return design(data, given, is_transform)["recipes"]


def _mappings(plan: Plan) -> list[tuple[str, str]]:
    """Those that it has. Failing those, from the first column, and any other that has one right answer."""
    spec = spec_of(plan)
    pairs = [(route.source, route.target) for route in spec.routes if route.source != route.target]
    if not pairs:
        for source, target in permutations(spec.columns, 2):
            items = set(zip(plan.corpus.cells(source), plan.corpus.cells(target), strict=True))
            if source == spec.columns[0] or len(items) == len(dict(items)):
                pairs.append((source, target))
    return list(dict.fromkeys(pairs))


def _one_port(plan: Plan) -> tuple[Plan, list[PortSpec]]:
    spec = spec_of(plan)
    if len(spec.ports) == 1:
        return plan, spec.ports
    plan, lexicon = with_codes_for(plan, spec.columns, [port.lexicon for port in spec.ports])
    return plan, [spec.ports[0].replace(name="shared", lexicon=lexicon, columns=spec.columns, hidden=None)]


def _port_for_each_column(plan: Plan) -> tuple[Plan, list[PortSpec]]:
    ports: list[PortSpec] = []
    for port in spec_of(plan).ports:
        for column in port.reads:
            lexicon = port.lexicon
            if len(port.reads) > 1:
                plan, lexicon = with_codes_for(plan, [column], [column, port.lexicon])
            name = unused_name(column, [other.name for other in ports])
            ports.append(port.replace(name=name, lexicon=lexicon, columns=[column], hidden=None))
    return plan, ports


def _design(name: str, title: str, about: str, outline: _Outline) -> Design:
    return Design(name, title, about, outline.apply, outline.obstacle, outline.is_used_by)


_THEN_TRANSFORM = "autoassociate", "transform"
DESIGNS = (
    _design(
        "confluence",
        "Confluence: one shared space",
        "Each column has its own encoder and decoder. They learn together to give both halves of a pair one pattern.",
        _Outline(("confluence",)),
    ),
    _design(
        "transform",
        "Separate RAAMs and a transformation net",
        "Each column's RAAM learns alone. Then a net learns to turn one's patterns into the other's.",
        _Outline(_THEN_TRANSFORM, "net"),
    ),
    _design(
        "one-raam",
        "One RAAM and a net (Chalmers)",
        "One RAAM learns every column, with one table of word codes. Then a net learns to transform its patterns.",
        _Outline(_THEN_TRANSFORM, "net", has_one_port=True),
    ),
    _design(
        "coupled",
        "Coupled: RAAMs and net learn together",
        "Each RAAM keeps its own space, but the error of the net between them shapes both.",
        _Outline(("coupled",), "net"),
    ),
    _design(
        "predictive",
        "Predictive: guess the answer early",
        "As confluence, but after every word the network already tries to give its answer.",
        _Outline(("predictive",)),
    ),
    _design(
        "decoder",
        "Separate RAAMs and a new decoder",
        "Each RAAM learns alone. Then a new decoder learns the answer's first step, and the old one does the rest.",
        _Outline(_THEN_TRANSFORM, "decoder"),
    ),
    _design(
        "autoassociate",
        "Plain auto-association",
        "Each column's RAAM only learns to give back what it was given.",
        _Outline(("autoassociate",), has_routes=False),
    ),
)
