"""Every setting, declared once. The form, `--set` and the reference page come from here."""

from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import Field
from pydantic.fields import FieldInfo

from raamsim.data.spec import Name, Spec
from raamsim.limits import MAX_HIDDEN

MAX_EPOCHS = 1_000_000
MAX_STAGES = 10
MAX_SEED = 2**31 - 1


def setting(default: object, title: str, help: str, needs: str = "", tier: str = "advanced", **bounds: Any) -> Any:
    """Declare a setting. `needs` names the traits that a scenario must have for it to mean anything.

    `tier` is "live" if it can change in mid-training, "basic" if it is shown at first, and "first weights"
    if it is used only to draw those.
    """
    extra: dict[str, Any] = {"needs": needs, "tier": tier}
    return Field(default, title=title, description=help, json_schema_extra=extra, **bounds)


class Setting(NamedTuple):
    """A setting's declaration."""

    name: str
    field: FieldInfo
    needs: frozenset[str]
    tier: str

    @property
    def bounds(self) -> dict[str, float]:
        """Any of ge, gt and le."""
        return bounds_of(self.field)


def bounds_of(field: FieldInfo) -> dict[str, float]:
    """Return a number field's limits, under the keys ge, gt and le."""
    keys = "ge", "gt", "le"
    return {key: getattr(limit, key) for limit in field.metadata for key in keys if hasattr(limit, key)}


def declared_in(spec: type[Spec]) -> dict[str, Setting]:
    """Return the fields that `setting` made, by name."""
    declared = {}
    for name, field in spec.model_fields.items():
        if isinstance(extra := field.json_schema_extra, dict):
            declared[name] = Setting(name, field, frozenset(str(extra["needs"]).split()), str(extra["tier"]))
    return declared


class Settings(Spec):
    """The network and its data, under either recipe. A kind of network adds its own in a subclass."""

    # The settings that change what is tested, so that a published score can't be set beside the result.
    of_the_test: ClassVar[tuple[str, ...]] = ("test_share",)

    hidden: int = setting(40, "Hidden units", "The size of a representation.", tier="basic", ge=1, le=MAX_HIDDEN)
    seed: int = setting(
        1,
        "Seed",
        "The random numbers for the first weights and the order of the items come from this number.",
        tier="basic",
        ge=0,
        le=MAX_SEED,
    )
    test_share: float = setting(
        0.0,
        "Share held out",
        "The share of the items that stays unseen, for the test. They are chosen at random.",
        tier="basic",
        ge=0,
        le=0.95,
    )
    split_seed: int = setting(
        1,
        "Split seed",
        "Chooses the unseen items. It is separate from the seed, so the test stays the same when the seed changes.",
        ge=0,
        le=MAX_SEED,
    )


class Change(Spec):
    """A step in a stage's schedule."""

    epoch: int = Field(title="From epoch", description="When it takes effect; if negative, counted from the end.")
    rate: float | None = Field(None, description="The new learning rate.", title="Rate", gt=0, le=100)
    momentum: float | None = Field(None, description="The new momentum.", title="Momentum", ge=0, le=0.999)


class Stage(Spec):
    """A part of training, with its own task and schedule."""

    name: Name = Field("Training", title="Name", description="Shown while it trains.")
    task: Name = Field(title="Task", description="What learns. Each kind of network has its own tasks.")
    epochs: int = Field(title="Epochs", description="Passes through its items.", ge=1, le=MAX_EPOCHS)
    rate: float = Field(title="Rate", description="The size of each weight change, at first.", gt=0, le=100)
    momentum: float = Field(
        0.9, title="Momentum", description="How much of each change is repeated in the next, at first.", ge=0, le=0.999
    )
    changes: list[Change] = Field([], description="Later changes of the rate or the momentum.")
    fade: float = Field(0, title="Fade over", description="The last share, in which the rate falls.", ge=0, le=1)
    fade_to: float = Field(0, title="Fade to", description="The share of the rate that it falls to.", ge=0, le=1)
    only: dict[Name, str] = Field({}, description="Train only on the rows with these tags.")
    most_depth: int = Field(
        0, title="Depth at most", description="Leave out deeper items. 0 means no limit.", ge=0, le=1000
    )
    most_length: int = Field(
        0, title="Length at most", description="Leave out items of more words. 0 means no limit.", ge=0, le=1000
    )
    until: Literal["autoassociate", "translate", "answer"] | None = Field(
        None, title="Goal", description="End early, at the first scoring at which this training score is full."
    )


class Recipe(Spec):
    """A way of training. A kind of network adds its own settings in a subclass."""

    epochs: int | None = setting(
        None,
        "Epochs",
        "How many times training goes through all the items. Each stage keeps its share of them.",
        tier="live",
        ge=1,
        le=MAX_EPOCHS,
    )
    rate: float | None = setting(
        None, "Learning rate", "The size of each weight change. Replaces the scheduled rate.", tier="live", gt=0, le=100
    )
    momentum: float | None = setting(
        None,
        "Momentum",
        "How much of each weight change is repeated in the next. Replaces the scheduled momentum.",
        tier="live",
        ge=0,
        le=0.999,
    )
    weight_range: float = setting(
        0.1, "First weights ±", "Weights start at random within this range.", tier="first weights", ge=0, le=10
    )
    batch: int = setting(
        6, "Batch size", "How many items are used together for one change of the weights.", "quick", ge=1, le=256
    )
    decay: float = setting(
        0.0, "Weight decay", "Each change also shrinks a weight by this much times the rate.", "quick", ge=0, le=1
    )
    clip: float = setting(
        0.0,
        "Gradient limit",
        "A layer's gradient is cut down to this many times its recent size. Keep it above 1, or 0 for no limit.",
        "quick",
        ge=0,
        le=100,
    )
    stages: list[Stage] = Field(min_length=1, max_length=MAX_STAGES)


RecipeName = Literal["paper", "quick"]


class TrainingMethod(NamedTuple):
    name: RecipeName
    summary: str
    # If not, it may change the papers' findings, and the views that show those say so.
    is_published: bool
    # AdamW in batches, rather than momentum after each change.
    uses_adam: bool
    # The error flows back through every cycle, and words are judged by cross-entropy.
    is_end_to_end: bool


METHODS = {
    "paper": TrainingMethod("paper", "the published procedure, step for step.", True, False, False),
    "quick": TrainingMethod("quick", "today's methods, on the same network.", False, True, True),
}
