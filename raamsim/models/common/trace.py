"""A trace: one item's way through a network, step by step. Every view that steps draws from this."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from raamsim.data.trees import Path, Structure
from raamsim.engine.layers import Floats, Layer, Weights
from raamsim.engine.learner import WeightChange
from raamsim.engine.program import Item
from raamsim.models.common.decoding import Word
from raamsim.models.common.groups import Group, Move, Place


@dataclass(eq=False)
class Label:
    """A word that goes in or comes out, or a mark in a word's place, such as the start mark.

    `word` is what the network knows it by, `text` is what a picture shows, and `phrase` is what a sentence calls it.
    """

    word: str
    text: str
    phrase: str
    is_mark: bool = False
    reading: Word | None = None  # If it came out: how sure the network is of it.
    target: Label | None = None
    is_wrong: bool = False


@dataclass(eq=False)
class Pattern:
    """A vector that passes from step to step. `text` says what it holds, and `phrase` is what a sentence calls it."""

    values: Floats
    text: str = ""
    phrase: str = ""
    maker: Step | None = None  # The step that it came from. A fixed pattern has none.
    place: Place | None = None  # The units on which it was made.
    target: Pattern | None = None
    is_wrong: bool = False

    @property
    def is_encoded(self) -> bool:
        """Whether an encoder made it."""
        return self.maker is not None and self.maker.phase == "encode"

    @property
    def has_words(self) -> bool:
        """Whether an encoder made it from more than a start mark, whose place in the item is below 0."""
        return self.maker is not None and self.is_encoded and min(self.maker.path or [0]) >= 0


Part = Label | Pattern


class Sum(NamedTuple):
    """One use of a layer: its input, each unit's weighted sum, and each unit's activation."""

    layer: Layer
    weights: Weights
    source: Floats
    net: Floats
    output: Floats


@dataclass(eq=False)
class Step:
    """One use of an encoder, a decoder or a layer of a transformation net, or else one step of learning."""

    phase: Literal["encode", "transform", "decode", "learn"]
    column: str
    structure: Structure = ()  # The item or, while it is being decoded, as much of it as has come out.
    path: Path | None = None  # Where in that structure this step works.
    inputs: list[Part] = field(default_factory=list)
    outputs: list[Part] = field(default_factory=list)
    guess: Label | None = None  # What the network would answer from this step's result.

    # The numbers inside the step.
    units: dict[Group, Floats] = field(default_factory=dict)
    sums: dict[Group, Sum] = field(default_factory=dict)
    inner: dict[str, Floats] = field(default_factory=dict)
    holds: dict[Place, Part] = field(default_factory=dict)
    moves: list[Move] = field(default_factory=list)

    # For learning: each compared group's target, and its error after any tolerance.
    targets: dict[Group, tuple[Floats, Floats]] = field(default_factory=dict)
    correction: Correction | None = None

    # The words for it.
    actor: str = ""  # What does the work, such as "encoder".
    letter: str = ""  # What its disc says.
    title: str = ""
    caption: str = ""
    detail: str = ""

    @property
    def whole(self) -> Pattern:
        """The representation that an encoder makes, or that a decoder or a net is given."""
        patterns = self.outputs[::-1] if self.phase == "encode" else self.inputs
        return next(part for part in patterns if isinstance(part, Pattern))

    @property
    def parts(self) -> list[Part]:
        """What an encoder makes the whole from, or what a decoder or a net makes from the whole."""
        return self.inputs if self.phase == "encode" else self.outputs

    @property
    def label(self) -> Label | None:
        """The first word among the parts."""
        return next((part for part in self.parts if isinstance(part, Label)), None)

    @property
    def pattern(self) -> Pattern | None:
        """The first pattern among the parts."""
        return next((part for part in self.parts if isinstance(part, Pattern)), None)

    @property
    def history(self) -> list[Step]:
        """The earlier steps, from the first, if each takes in the pattern of the one before it."""
        steps, step = list[Step](), self
        while makers := [part.maker for part in step.inputs if isinstance(part, Pattern) and part.maker]:
            step = makers[0]
            steps.append(step)
        return steps[::-1]

    @property
    def words(self) -> list[Word]:
        """The readings of the words that come out, or else of the guess."""
        return [part.reading for part in (*self.outputs, self.guess) if isinstance(part, Label) and part.reading]

    @property
    def layer(self) -> Layer:
        """The first layer that the step uses. Steps that have the same one use the same weights."""
        return next(iter(self.sums.values())).layer

    @property
    def text(self) -> str:
        """The caption, and then the detail."""
        return f"{self.caption} {self.detail}".strip()

    def include(self, steps: Sequence[Step]) -> None:
        """Add the numbers of some other steps, to show them all in one diagram. A later step's replace an earlier's."""
        for step in steps:
            self.units |= step.units
            self.sums |= step.sums
            self.holds |= step.holds
            self.targets |= step.targets


@dataclass(eq=False)
class Trace:
    """The steps that lead from the `source` column to the `target` column, or the steps of learning one item."""

    source: str
    target: str
    steps: list[Step]
    notes: dict[Part, list[str]] = field(default_factory=dict)  # Remarks on some parts, such as on a mistake.
    expected: Structure = ()  # What should come out or, if the data doesn't say, what did.
    ran_away: bool = False
    measure: str = "activation"  # What the number beside each word of a reading is: this, or "distance".
    training_item: Item | None = None  # The tape that is learned from, if these are steps of learning.

    @property
    def is_learning(self) -> bool:
        return self.training_item is not None

    @property
    def encoding(self) -> list[Step]:
        return [step for step in self.steps if step.phase == "encode"]

    @property
    def net(self) -> list[Step]:
        return [step for step in self.steps if step.phase == "transform"]

    @property
    def decoding(self) -> list[Step]:
        return [step for step in self.steps if step.phase == "decode"]

    @property
    def start(self) -> Pattern:
        """The encoder's pattern that the net, or else the decoder, is given. That is usually the encoder's last."""
        return (self.net or self.decoding)[0].whole


@dataclass(eq=False)
class Correction:
    """What happens in a step of learning: the errors of the `judged` steps flow back along `way`."""

    way: Trace
    judged: list[Step]
    reached: dict[Step, int]  # Each step that the error reaches, with its distance from a judged step.
    stops: list[Pattern]  # The error gets as far as these, but not into the steps that made them.
    to_come: list[Step]  # The steps of the way that haven't been taken yet.
    change: WeightChange

    @property
    def moving_target(self) -> Pattern | None:
        """The encoder's pattern that is a target in this step, if one is."""
        targets = (part.target for part in self.judged[0].outputs if isinstance(part, Pattern))
        return next((target for target in targets if target and target.is_encoded), None)
