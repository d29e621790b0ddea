"""Every setting, declared once. The form, `--set` and the reference page come from here."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import Field

from raamsim.data.spec import Name, Spec
from raamsim.limits import MAX_HIDDEN

RecipeName = Literal["paper", "quick"]
Task = Literal["autoassociate", "confluence", "predictive", "coupled", "transform", "answer"]
MAX_EPOCHS = 1_000_000
MAX_SEED = 2**31 - 1


def setting(default: object, title: str, help: str, needs: str = "", tier: str = "advanced", **bounds: Any) -> Any:
    """`needs` names the traits that a scenario must have for the setting to mean anything.

    `tier` is "live" if it can change in mid-training, "basic" if it is shown at first.
    """
    extra: dict[str, Any] = {"needs": needs, "tier": tier}
    return Field(default, title=title, description=help, json_schema_extra=extra, **bounds)


class Settings(Spec):
    """The network and its data, under either recipe."""

    hidden: int = setting(40, "Hidden units", "The size of a representation.", tier="basic", ge=1, le=MAX_HIDDEN)
    seed: int = setting(
        1,
        "Seed",
        "Draws the first weights and the order of the items.",
        tier="basic",
        ge=0,
        le=MAX_SEED,
    )
    test_share: float = setting(
        0.0,
        "Share held out",
        "The share of the items kept from training, drawn at random.",
        tier="basic",
        ge=0,
        le=0.95,
    )
    split_seed: int = setting(
        1,
        "Split seed",
        "Draws the held-out items. It is apart from the seed, so that an unseen sentence stays unseen.",
        ge=0,
        le=MAX_SEED,
    )
    stop_marker: bool = setting(
        True,
        "Stop marker",
        "Put a word of all ones first, so that decoding knows where to end. "
        "Without it, decoding ends at a remainder close to nil.",
        "sequences",
    )
    autoassociate_all: bool = setting(
        False,
        "Auto-associate held-out items",
        "Each port learns to reproduce the held-out items too. Only the mapping between them stays unseen.",
        "mapping",
    )
    shuffle_pairs: bool = setting(
        False,
        "Match pairs at random",
        "A control: the split seed gives each item the wrong partner, so that a pair shares no meaning.",
        "mapping",
    )
    mu: float = setting(
        0.5,
        "State memory μ",
        "How much of the state carries over to the next cycle.",
        "recurrent",
        "basic",
        ge=0,
        le=1,
    )
    beta: float = setting(
        1.0,
        "Hidden-state copy β",
        "How strongly the hidden units are copied into the state.",
        "recurrent",
        ge=0,
        le=10,
    )
    input_on: float = setting(
        6.0,
        "Input on",
        "The fixed input to the hidden unit of the word that is on.",
        "recurrent",
        ge=-30,
        le=30,
    )
    input_off: float = setting(
        -1.0,
        "Input off",
        "The fixed input to the hidden unit of each word that is off.",
        "recurrent",
        ge=-30,
        le=30,
    )
    balance_answers: bool = setting(
        False,
        "Balance the answers",
        "Repeat the questions that have a rarer answer, so that each answer is met about equally often.",
        "recurrent",
    )
    objects: int = setting(
        10,
        "Objects per category",
        "At most this many objects of each category are used.",
        "taxonomy",
        "basic",
        ge=1,
        le=10,
    )
    likeness: bool = setting(
        True,
        '"like" statements',
        'Besides the core of "isa" and "has" statements, ask whether two things are of one category.',
        "taxonomy",
    )
    expanded: bool = setting(
        True,
        "Describe people",
        'Also ask with a description, such as "fatherof fA3", in place of one person.',
        "family",
    )


class Change(Spec):
    """A step in a stage's schedule."""

    epoch: int = Field(description="When it takes effect; if negative, counted from the end.")
    rate: float | None = Field(None, gt=0, le=100)
    momentum: float | None = Field(None, ge=0, le=0.999)


class Stage(Spec):
    """A part of training, with its own task and schedule."""

    name: Name = "Training"
    task: Task
    epochs: int = Field(ge=1, le=MAX_EPOCHS)
    rate: float = Field(gt=0, le=100)
    momentum: float = Field(0.9, ge=0, le=0.999)
    changes: list[Change] = Field([], description="Later changes of the rate or the momentum.")
    fade: float = Field(0, ge=0, le=1, description="The last share, in which the rate falls.")
    fade_to: float = Field(0, ge=0, le=1, description="The share of the rate that it falls to.")
    only: dict[Name, str] = Field({}, description="Train only on the rows with these tags.")
    until: Literal["autoassociate", "translate", "answer"] | None = Field(
        None, description="End early, at the first scoring at which this training score is full."
    )


class Recipe(Spec):
    """A way of training."""

    epochs: int | None = setting(
        None,
        "Epochs",
        "Passes through the training items in all. Stages keep their proportions.",
        tier="live",
        ge=1,
        le=MAX_EPOCHS,
    )
    rate: float | None = setting(
        None,
        "Learning rate",
        "The size of each weight change. Replaces the scheduled rate.",
        tier="live",
        gt=0,
        le=100,
    )
    momentum: float | None = setting(
        None,
        "Momentum",
        "How much of each weight change is repeated in the next. Replaces the scheduled momentum.",
        tier="live",
        ge=0,
        le=0.999,
    )
    weight_range: float = setting(0.1, "First weights ±", "Weights start at random within this range.", ge=0, le=10)
    hidden_bias: float = setting(
        0.0,
        "First hidden bias",
        "Added to each hidden unit's first bias.",
        "recurrent",
        ge=-30,
        le=30,
    )
    # A scenario file that gives no tau means 0.2, so the built-in ones state theirs.
    tau: float = setting(
        0.2,
        "Word dead zone τ",
        "A word unit this close to its target passes no error back, so words stay weak. "
        "Chrisman's experiments set it to 0: we read his tolerance of 0.2 as the test for a weak word.",
        "raam paper",
        ge=0,
        le=0.5,
    )
    nu: float = setting(
        0.05,
        "Remainder dead zone ν",
        "Any other unit this close to its target passes no error back.",
        "raam paper",
        ge=0,
        le=0.5,
    )
    jitter: float = setting(
        0.0,
        "Jitter",
        "In training, noise of up to this much times its net input is added to each hidden unit.",
        "recurrent",
        ge=0,
        le=1,
    )
    batch: int = setting(
        6,
        "Batch size",
        "Items whose gradients are added up for one weight change.",
        "quick",
        ge=1,
        le=256,
    )
    decay: float = setting(
        0.0,
        "Weight decay",
        "Each change also shrinks a weight by this much times the rate.",
        "quick",
        ge=0,
        le=1,
    )
    remainder_weight: float = setting(
        0.5,
        "Remainder weight",
        "How hard a decoded remainder and the encoder's own pattern for it are pulled together.",
        "raam quick",
        ge=0,
        le=100,
    )
    confluence_weight: float = setting(
        1.0,
        "Confluence weight",
        "How hard the representations of a pair are pulled together.",
        "mapping quick",
        ge=0,
        le=100,
    )
    saturation_weight: float = setting(
        0.0,
        "Saturation weight",
        "How hard each hidden unit's net input is pulled toward 0. A "
        "unit that is always fully on or off passes on nothing of earlier words.",
        "raam quick",
        ge=0,
        le=100,
    )
    stages: list[Stage] = Field(min_length=1, max_length=10)
