"""What a kind of network declares: its classes, its offers for imported data, its designs and its rules for stages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, get_args

import numpy as np

from raamsim.data.corpus import Corpus, ItemSource, Mask
from raamsim.importing.corpora import Imported
from raamsim.importing.options import Kind, Options
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Network
from raamsim.models.common.settings import Recipe, Setting, Settings, Stage, declared_in
from raamsim.models.common.specs import Lexicons, NetworkSpec
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import AnswerTask, Task, TranslateTask


class Plan(NamedTuple):
    """The parts of a scenario that a design reads. It may change the first four. `held_out` has a flag for each row."""

    network: NetworkSpec
    lexicons: Lexicons
    settings: Settings
    recipes: Mapping[str, Recipe]
    corpus: Corpus
    held_out: Mask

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


@dataclass(frozen=True)
class StageRules:
    """The rules for editing a kind's stages. These suit a network that learns as a whole; other kinds override them."""

    has_paper_recipe: bool = True

    def describe(self, task: str) -> tuple[str, str]:
        """Return the title of a stage's task, and a sentence that explains it."""
        return task.capitalize(), "The whole network learns."

    def new_stage(self, plan: Plan, recipe: str, task: str) -> Stage:
        """Return a stage with this task, and with a schedule that suits the recipe."""
        last = plan.recipes[recipe].stages[-1]
        return last.replace(name="Training", task=task, only={}, most_depth=0, most_length=0, until=None)

    def flaws(self, plan: Plan) -> Iterator[str]:
        """Yield a sentence for each thing in the plan that can't work."""
        if "paper" in plan.recipes and not self.has_paper_recipe:
            yield "This network has no paper recipe: it is not in the papers of 1991."
        for recipe in plan.recipes.values():
            for stage in recipe.stages:
                if not plan.has_items_for(stage):
                    yield f'The stage "{stage.name}" would have no items to train on.'


Measurements = dict[str, float]
DesignMaker = Callable[[Imported], dict[str, Any]]
# For each task, the kind of data that it usually takes, and an example of that.
_USUAL_DATA: dict[type[Task], tuple[Kind, str]] = {
    TranslateTask: ("pairs", "command\tactions\njump twice\tJUMP JUMP\nwalk and jump\tWALK JUMP"),
    AnswerTask: ("questions", "is a robin a bird\tyes\nis a cod a bird\tno"),
    NextWordTask: ("sentences", "the dog chased a cat\nthe cat slept"),
}


class Advice(NamedTuple):
    """Why a network is unlikely to learn some data, and the name of one that is likelier to."""

    reason: str
    instead: str


class Architecture(NamedTuple):
    """A network that New Experiment offers for one kind of data.

    From the data, `design` makes a scenario's network, settings, lexicons and recipes.
    `name` is its value of `--network`; those for different kinds of data may share one.
    """

    name: str
    title: str
    data_kind: Kind
    task: type[Task]
    example: str
    design: DesignMaker
    takes_codes: bool = False
    advice: Callable[[Imported], Advice | None] = lambda _data: None
    # Whether it takes each question as a tree. Any other network reads a tree as its brackets and words.
    reads_trees: bool = False

    @classmethod
    def usual(cls, name: str, title: str, task: type[Task], design: DesignMaker) -> "Architecture":
        """Return the offer of a network for the usual data of its task."""
        data_kind, example = _USUAL_DATA[task]
        return cls(name, title, data_kind, task, example, design)

    @property
    def predicts(self) -> bool:
        """Whether it learns each word from those before it, so that a sentence of one word teaches it nothing."""
        return self.task is NextWordTask

    def reading(self, options: Options) -> Options:
        """Return the options with which to read its data. For prediction, how often a sentence comes is the data."""
        options = options._replace(tree_questions=self.reads_trees)
        return options._replace(keeps_repeats=True) if self.predicts else options


@dataclass(frozen=True)
class NetworkKind:
    """A kind of network. `name` is the `kind` of its spec, and `tasks` are those that it can do."""

    name: str
    spec: type[NetworkSpec]
    network: type[Network]
    tasks: tuple[type[Task], ...]
    settings: type[Settings] = Settings
    recipe: type[Recipe] = Recipe
    narrator: type[Narrator] = Narrator
    # Returns its paper's measurements, given one of its own networks and the source of that network's items.
    measure: Callable[[Any, ItemSource], Measurements] | None = None
    # If its paper times learning, the squared error per item at which that stops the clock.
    low_error: float | None = None
    # The generators of items that it brings. Any kind of network may use them.
    sources: tuple[type[ItemSource], ...] = ()
    architectures: tuple[Architecture, ...] = ()
    designs: tuple[Design, ...] = ()
    rules: StageRules = StageRules()
    # What a stage may name as its `task`, if the kind has several ways of learning.
    ways_to_learn: tuple[str, ...] = ()

    @property
    def stage_tasks(self) -> tuple[str, ...]:
        """The names that a stage may give as its `task`. By default, they are the names of its tasks' scores."""
        return self.ways_to_learn or tuple(dict.fromkeys(task.score_name for task in self.tasks))

    @cached_property
    def declared(self) -> dict[str, Setting]:
        """All its settings, by name."""
        return declared_in(self.settings) | declared_in(self.recipe)


def later_kind(
    spec: type[NetworkSpec], network: type[Network], settings: type[Settings], narrator: type[Narrator],
    offer: Architecture,
) -> NetworkKind:  # fmt: skip
    """Declare a kind that came after the papers. It does the one task that it is offered for."""
    [name] = get_args(spec.model_fields["kind"].annotation)
    rules, tasks = StageRules(has_paper_recipe=False), (offer.task,)
    return NetworkKind(name, spec, network, tasks, settings, narrator=narrator, architectures=(offer,), rules=rules)
