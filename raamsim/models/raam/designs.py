"""Fitting RAAMs to data: the defaults for imported items, the papers' designs, and the rules for training stages."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, permutations
from typing import Any, Literal

import numpy as np

from raamsim.data import codes
from raamsim.data.lexicon import Lexicon
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported, distinct_words, words_of_items
from raamsim.limits import MAX_CODE_WIDTH, MAX_PORTS, MAX_WORDS
from raamsim.models.common.kind import Advice, Design, Plan, StageRules
from raamsim.models.common.settings import Recipe, Stage
from raamsim.models.common.specs import Route
from raamsim.models.raam.spec import PortSpec, RaamRecipe, RaamSpec

_FEWEST_HIDDEN, _MOST_HIDDEN, _HIDDEN_STEP = 32, 320, 16
# A tree's representations need some units besides those of a word's code.
_SPARE_TREE_UNITS = 8
# A tree's shape takes about this many bits for each of its words.
_SHAPE_BITS = 2
_LEAST_UPDATES, _UPDATES_PER_ITEM = 12_000, 6
_BATCHES = (100, 4), (400, 8), (4_000, 16), (math.inf, 32)  # With fewer items than this, a batch has so many.
# Where a RAAM starts to get much of its training wrong. docs/later-networks.md has the measurements.
_HARD_BITS, _LONG_SENTENCE, _MANY_LONG_PAIRS, _MANY_PAIRS = 50, 12, 100, 1_000
STAGE_NAMES = {
    "autoassociate": "RAAM",
    "confluence": "Confluence",
    "predictive": "Prediction",
    "coupled": "Coupled",
    "transform": "Transformation",
}


def design(data: Imported, by_transformation: bool = False) -> dict[str, Any]:
    """Choose a port for each column, and the training. The first ports take any given codes."""
    columns = data.corpus.columns
    if by_transformation and len(columns) < 2:
        raise UserError("a transformation net maps one column to another, and there is only one.")
    lexicons = dict(zip(columns, data.codes, strict=False))
    lengths: list[int] = []
    for column in columns:
        items = words_of_items(data, column)
        lengths += map(len, items)
        words = distinct_words(items)
        if len(words) > MAX_WORDS:
            raise UserError(f"{column} has {len(words):,} different words; the limit is {MAX_WORDS:,}.")
        if column not in lexicons:
            lexicons[column] = _lexicon(words, data.word_classes(column))
    vocabulary = max(len(lexicon.codes) for lexicon in lexicons.values())
    needed = _hidden_units(len(data.corpus.rows), lengths, vocabulary, is_tree=bool(data.valence))
    if data.valence:
        needed = max(needed, max(lexicon.width for lexicon in lexicons.values()) + _SPARE_TREE_UNITS)
    hidden = min(math.ceil(needed / _HIDDEN_STEP) * _HIDDEN_STEP, _MOST_HIDDEN)

    net = {"via": "net", "hidden": hidden} if by_transformation else {}
    routes = []
    for source, target in permutations(columns, 2):
        if source == columns[0] or not data.is_one_way:
            routes.append({"name": f"{source}-{target}", "source": source, "target": target, **net})
    tasks = ["confluence" if routes else "autoassociate"]
    if by_transformation:
        tasks = ["autoassociate", "transform"]
    ports = [{"name": name, "lexicon": name, "valence": data.valence, "notation": data.notation} for name in columns]
    return {
        "network": {"kind": "raam", "ports": ports, "routes": routes},
        "settings": {"hidden": hidden},
        "lexicons": lexicons,
        "recipes": _recipes(tasks, data, hidden, vocabulary),
    }


def advice(data: Imported) -> Advice | None:
    """Advise a gated network for pairs of sentences that are too long and too many for a RAAM."""
    if data.valence or len(data.corpus.columns) != 2:
        return None
    columns = [words_of_items(data, column) for column in data.corpus.columns]
    vocabularies = [len(distinct_words(items)) for items in columns]
    if max(vocabularies) >= MAX_CODE_WIDTH:  # Too many for a gated network.
        return None
    for items, vocabulary in zip(columns, vocabularies, strict=True):
        length = float(np.percentile([len(item) for item in items], 90))
        too_many = _MANY_LONG_PAIRS if length > _LONG_SENTENCE or data.notation.letters else _MANY_PAIRS
        is_hard = length * math.log2(vocabulary + 1) > _HARD_BITS or data.notation.letters
        if is_hard and data.training_count >= too_many:
            longest = max(len(item) for column in columns for item in column)
            size = f"{data.training_count:,} pairs of up to {longest} {data.notation.unit}s"
            return Advice(f"A RAAM may not learn {size}. A gated network usually does better, and sooner.", "gated")
    return None


def _lexicon(words: list[str], known_classes: dict[str, str]) -> Lexicon:
    """Make codes for some words: by class if a grammar gives several, unless such codes would be very wide."""
    classes = {word: known_classes[word] for word in words if word in known_classes}
    sizes = Counter(classes.values())
    if len(classes) == len(words) > len(sizes) > 1 and len(sizes) + max(sizes.values()) <= codes.MOST_ONE_HOT_WORDS:
        return codes.by_class(classes)
    lexicon = codes.usual(words)
    return lexicon.replace(classes=classes) if classes else lexicon


def _hidden_units(items: int, lengths: list[int], vocabulary: int, is_tree: bool) -> float:
    """Return a size that holds the longest items, and tells many items apart. The factors were found by trial."""
    bits_a_word = math.log2(vocabulary + 1) + (_SHAPE_BITS if is_tree else 0)
    bits = float(np.percentile(lengths, 98)) * bits_a_word
    for_length = 1.5 * min(bits, 12 * math.sqrt(items) + 40)
    for_variety = 7 * math.sqrt(min(items, 2 * vocabulary))
    return max(_FEWEST_HIDDEN, for_length, for_variety)


def _recipes(tasks: list[str], data: Imported, hidden: int, vocabulary: int) -> dict[str, Any]:
    # Strings of letters are long and much alike, so they need twice the updates, however many are held out.
    items, effort = (data.training_count, 2) if data.notation.letters else (len(data.corpus.rows), 1)
    batch = next(size for fewer_than, size in _BATCHES if items < fewer_than)
    updates = effort * (_LEAST_UPDATES + _UPDATES_PER_ITEM * items)
    epochs = int(np.clip(round(updates * batch / items, -1), 40, 4_000))
    stages: list[dict[str, Any]] = [{"name": STAGE_NAMES[task], "task": task} for task in tasks]
    paper = {"epochs": 3 * epochs, "rate": 0.1, "momentum": 0.3, "changes": [{"epoch": 100, "momentum": 0.9}]}
    quick = {"epochs": epochs, "rate": round(min(0.01, 0.9 / hidden), 4), "fade": 0.5}
    return {
        "paper": {"stages": [stage | paper for stage in stages]},
        "quick": {
            "batch": batch,
            "weight_range": 0.03,
            "saturation_weight": 0.001,
            "decay": 0.003 if vocabulary <= codes.MOST_ONE_HOT_WORDS else 0.001,
            "stages": [stage | quick for stage in stages],
        },
    }


# Each task that a stage may have, with its title and what learns in it.
TASKS = {
    "autoassociate": ("Auto-associate", "Each RAAM learns to give back what it was given."),
    "confluence": ("Confluence", "The RAAMs learn together to give both halves of a pair one pattern."),
    "predictive": ("Predictive", "Like confluence, but the network tries to give the answer after every word."),
    "coupled": ("Coupled", "The RAAMs, and the nets and new decoders between them, all learn at once."),
    "transform": ("Transform", "Only the nets and new decoders learn. The RAAMs do not change."),
}
# The tasks that train the ports and the mappings between them at once.
_JOINT_TASKS = "confluence", "predictive", "coupled"
# The tasks that train transformation nets and new decoders.
_NET_TASKS = "coupled", "transform"
# The tasks that give both halves of a pair one pattern, leaving any net aside.
_CONFLUENT_TASKS = "confluence", "predictive"


@dataclass(frozen=True)
class RaamDesign(Design):
    """A design is the tasks of its stages, what its routes go through, and whether the columns share one port."""

    tasks: tuple[str, ...]
    via: Literal["net", "decoder"] | None = None
    has_routes: bool = True
    has_one_port: bool = False

    def obstacle(self, plan: Plan) -> str:
        spec = _spec(plan)
        if self.has_routes and len(spec.columns) < 2:
            return "This maps one column to another, and the network reads only one."
        if "predictive" in self.tasks and any(port.valence for port in spec.ports):
            return "This guesses from the first words of a sentence, and these items are trees."
        return _why_not_one_port(spec.ports) if self.has_one_port else ""

    def is_used_by(self, plan: Plan) -> bool:
        spec = _spec(plan)
        has_ports = len(spec.ports) == (1 if self.has_one_port else len(spec.columns))
        has_routes = {route.via for route in spec.routes} == ({self.via} if self.has_routes else set())
        tasks = {tuple(stage.task for stage in recipe.stages) for recipe in plan.recipes.values()}
        return has_ports and has_routes and tasks == {self.tasks}

    def applied_to(self, plan: Plan) -> Plan:
        plan, ports = _one_port(plan) if self.has_one_port else _port_for_each_column(plan)
        # Chrisman's coupled ports are joined by a single layer.
        hidden = plan.settings.hidden if self.via == "net" and "transform" in self.tasks else 0
        routes = [
            Route(name=f"{source}-{target}"[:100], source=source, target=target, via=self.via, hidden=hidden)
            for source, target in (_mappings(plan) if self.has_routes else [])
        ]
        recipes = {
            name: recipe.replace(stages=[RaamStageRules().new_stage(plan, name, task) for task in self.tasks])
            for name, recipe in plan.recipes.items()
        }
        # Without routes, the settings for mappings are hidden, so they must not go on acting.
        settings = plan.settings if routes else plan.settings.replace(autoassociate_all=False, shuffle_pairs=False)
        network = RaamSpec(kind="raam", ports=ports, routes=routes)
        return plan._replace(network=network, settings=settings, recipes=recipes)


DESIGNS = (
    RaamDesign(
        "confluence",
        "Confluence: one shared space",
        "Each column has its own encoder and decoder. They learn together to give both halves of a pair one pattern.",
        tasks=("confluence",),
    ),
    RaamDesign(
        "transform",
        "Separate RAAMs and a transformation net",
        "Each column's RAAM learns alone. Then a net learns to turn one's patterns into the other's.",
        tasks=("autoassociate", "transform"),
        via="net",
    ),
    RaamDesign(
        "one-raam",
        "One RAAM and a net (Chalmers)",
        "One RAAM learns every column, with one table of word codes. Then a net learns to transform its patterns.",
        tasks=("autoassociate", "transform"),
        via="net",
        has_one_port=True,
    ),
    RaamDesign(
        "coupled",
        "Coupled: RAAMs and net learn together",
        "Each RAAM keeps its own space, but the error of the net between them shapes both.",
        tasks=("coupled",),
        via="net",
    ),
    RaamDesign(
        "predictive",
        "Predictive: guess the answer early",
        "Like confluence, but the network tries to give its answer after every word.",
        tasks=("predictive",),
    ),
    RaamDesign(
        "decoder",
        "Separate RAAMs and a new decoder",
        "Each RAAM learns alone. Then a new decoder learns the answer's first step, and the old one does the rest.",
        tasks=("autoassociate", "transform"),
        via="decoder",
    ),
    RaamDesign(
        "autoassociate",
        "Plain auto-association",
        "Each column's RAAM only learns to give back what it was given.",
        tasks=("autoassociate",),
        has_routes=False,
    ),
)


def _spec(plan: Plan) -> RaamSpec:
    assert isinstance(plan.network, RaamSpec)
    return plan.network


def _why_not_one_port(ports: Sequence[PortSpec]) -> str:
    """Return why one port can't read the columns of all these, or "" if it can."""
    if len({port.valence for port in ports}) > 1:
        return "One port reads only sentences, or only trees with one number of branches."
    if any(port.notation != ports[0].notation for port in ports):
        return "These columns are written in different notations, so one port can't read them all."
    return ""


def _mappings(plan: Plan) -> list[tuple[str, str]]:
    """Return the source and target column of each route that a design should have.

    They are those of the present routes. Without any, the first column is mapped to the others,
    and any other column is mapped wherever each of its items has one right answer.
    """
    spec = _spec(plan)
    pairs = [(route.source, route.target) for route in spec.routes if route.source != route.target]
    if not pairs:
        for source, target in permutations(spec.columns, 2):
            items = set(zip(plan.corpus.cells(source), plan.corpus.cells(target), strict=True))
            if source == spec.columns[0] or len(items) == len(dict(items)):
                pairs.append((source, target))
    return list(dict.fromkeys(pairs))


def _one_port(plan: Plan) -> tuple[Plan, list[PortSpec]]:
    """Return the plan with any new lexicon, and one port that reads every column."""
    spec = _spec(plan)
    if len(spec.ports) == 1:
        return plan, spec.ports
    plan, lexicon = _with_lexicon_for(plan, spec.columns, [port.lexicon for port in spec.ports])
    return plan, [spec.ports[0].replace(name="shared", lexicon=lexicon, columns=spec.columns, hidden=None)]


def _port_for_each_column(plan: Plan) -> tuple[Plan, list[PortSpec]]:
    """Return the plan with any new lexicons, and a port for each column."""
    ports = []
    for column in plan.network.columns:
        port = _spec(plan).port_of(column)
        lexicon = port.lexicon
        if len(port.reads) > 1:
            plan, lexicon = _with_lexicon_for(plan, [column], [column, port.lexicon])
        ports.append(port.replace(name=column, lexicon=lexicon, columns=[column], hidden=None))
    return plan, ports


def _with_lexicon_for(plan: Plan, columns: Sequence[str], preferred: Sequence[str]) -> tuple[Plan, str]:
    """Find or add a lexicon that has all the words of these columns. Return the plan, and that lexicon's name.

    No lexicon is removed, so that another design can give a port its own codes back.
    """
    languages = plan.network.languages(plan.corpus, plan.lexicons)
    cells = [(column, cell) for column in columns for cell in plan.corpus.cells(column) if cell.strip()]
    words = dict.fromkeys(word for column, cell in cells for word in languages[column].spelled(cell)).keys()
    for name in [*preferred, *plan.lexicons]:
        if name in plan.lexicons and plan.lexicons[name].codes.keys() >= words:
            return plan, name
    if len(plan.lexicons) >= MAX_PORTS or len(words) > MAX_WORDS:
        raise UserError("There is no room for a table of codes with the words of all these columns.")
    classes: dict[str, str] = {}
    aliases: dict[str, str] = {}
    for column in columns:
        own = plan.lexicons[_spec(plan).port_of(column).lexicon]
        classes |= {word: title for word, title in own.classes.items() if word in words}
        aliases |= {alias: meaning for alias, meaning in own.aliases.items() if words >= set(meaning.split())}
    names = ("shared" if number == 1 else f"shared {number}" for number in count(1))
    name = next(name for name in names if name not in plan.lexicons)
    lexicon = codes.usual(list(words)).replace(classes=classes, aliases=aliases)
    return plan._replace(lexicons={**plan.lexicons, name: lexicon}), name


class RaamStageRules(StageRules):
    """A RAAM's stages must suit its routes: each route is trained, and no stage is left with nothing to learn."""

    def describe(self, task: str) -> tuple[str, str]:
        return TASKS[task]

    def new_stage(self, plan: Plan, recipe: str, task: str) -> Stage:
        """Take the schedule of a stage that does as much work here, or else the one that import would choose."""
        stages = [stage for stage in plan.recipes[recipe].stages if not stage.only]
        alike = [stage for stage in stages if stage.task == task]
        if task != "transform":
            alike += [stage for stage in stages if stage.task in _JOINT_TASKS]
        stage = alike[0] if alike else _default_recipe(plan, recipe).stages[-1]
        return stage.replace(name=STAGE_NAMES[task], task=task, most_depth=0, most_length=0, until=None)

    def flaws(self, plan: Plan) -> Iterator[str]:
        yield from _direct_route_flaws(_spec(plan))
        for name, recipe in plan.recipes.items():
            if recipe.stages[0].task == "transform":
                yield "A transformation works on patterns that an earlier stage has learned, so it can't be first."
            for stage in recipe.stages:
                yield from _stage_flaws(plan, stage)
            for route in _spec(plan).routes:
                able = [stage for stage in recipe.stages if stage.task in (_NET_TASKS if route.via else _JOINT_TASKS)]
                if not any(plan.has_items_for(stage, route.source, route.target) for stage in able):
                    yield f'No stage of the {name} recipe would train the route "{route.name}".'
                if route.via and recipe.stages[-1].task not in _NET_TASKS:
                    yield f'The last stage would change the patterns that the route "{route.name}" has learned.'


def _default_recipe(plan: Plan, name: str) -> Recipe:
    """Return the recipe that import would choose for the columns that are written like the first."""
    ports = _spec(plan).ports
    columns = [column for port in ports if not _why_not_one_port([ports[0], port]) for column in port.reads]
    corpus = plan.corpus.keeping(columns)
    filled = [row for row in corpus.rows if all(row[: len(columns)])]
    data = Imported(corpus.replace(rows=filled or corpus.rows), ports[0].valence, [], ports[0].notation)
    lexicons = [plan.lexicons[_spec(plan).port_of(column).lexicon] for column in corpus.columns]
    return RaamRecipe.model_validate(design(data._replace(codes=lexicons))["recipes"][name])


def _direct_route_flaws(spec: RaamSpec) -> Iterator[str]:
    """Yield what can't work in the direct routes, which give both their ends one pattern."""
    ends = [(route.source, route.target) for route in spec.routes if not route.via]
    if len(set(ends)) < len(ends):
        yield "Two direct routes join the same columns."
    alike = {column: {column} for column in spec.columns}
    for source, target in ends:
        joined = alike[source] | alike[target]
        alike |= dict.fromkeys(joined, joined)
    for port in spec.ports:
        for one, other in permutations(port.reads, 2):
            if other in alike[one]:
                yield f"Direct routes would give {one} and {other} one pattern, and one decoder can't give both."


def _stage_flaws(plan: Plan, stage: Stage) -> Iterator[str]:
    """Yield what can't work in one stage, wherever it stands among the others."""
    spec = _spec(plan)
    through_nets = [route for route in spec.routes if route.via]
    # The routes whose two ends this stage pulls toward one pattern.
    pulled = [route for route in spec.routes if route.via != "net"] if stage.task == "coupled" else []
    if stage.task in _CONFLUENT_TASKS:
        sharers = spec.sharers()
        for route in spec.routes:
            if not route.via or spec.port_of(route.target) not in sharers[spec.port_of(route.source).name]:
                pulled.append(route)
        if not pulled:
            yield "This task needs two RAAMs that are joined, and this design has none."
    if stage.task in _NET_TASKS and not through_nets:
        yield "No route goes through a net or a new decoder, so this task has nothing to learn."
    if stage.task == "predictive" and any(spec.port_of(route.source).valence for route in spec.routes):
        yield "Prediction guesses from the first words of a sentence, and these items are trees."
    for route in pulled:
        if spec.port_of(route.source).hidden != spec.port_of(route.target).hidden:
            ends = f"{route.source} and {route.target}"
            yield f'The stage "{stage.name}" gives {ends} the same patterns, so their ports need the same size.'
    if stage.task == "transform":
        has_items = any(plan.has_items_for(stage, route.source, route.target) for route in through_nets)
    else:
        has_items = any(plan.has_items_for(stage, column) for column in spec.columns)
    if not has_items:
        yield f'The stage "{stage.name}" would have no items to train on.'
