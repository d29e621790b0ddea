"""The record in which a kind of network declares everything that is particular to it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, get_args

from raamsim.data.corpus import ItemSource
from raamsim.data.lexicon import Lexicon
from raamsim.importing.corpora import Imported
from raamsim.importing.options import Kind, Options
from raamsim.models.common.designs import Design, Plan, StageRules
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Network
from raamsim.models.common.settings import Recipe, Setting, Settings, declared_in
from raamsim.models.common.specs import NetworkSpec
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import AnswerTask, Task, TranslateTask

Measurements = dict[str, float]
DesignMaker = Callable[[Imported, Sequence[Lexicon]], dict[str, Any]]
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

    From the data and any codes given, `design` makes a scenario's network, settings, lexicons and recipes.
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


class QuickOnlyRules(StageRules):
    """The rules of a network that came after the papers, and so has only the quick recipe."""

    def flaws(self, plan: Plan) -> Iterator[str]:
        if "paper" in plan.recipes:
            yield "This network has no paper recipe: it is not in the papers of 1991."
        yield from super().flaws(plan)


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
    rules: StageRules = field(default_factory=StageRules)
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
    return NetworkKind(
        name, spec, network, (offer.task,), settings, narrator=narrator, architectures=(offer,), rules=QuickOnlyRules()
    )
