"""A network unrolled: each use of a layer is a turn, and the patterns join the turns up."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from raamsim.data.trees import Structure, bracketed
from raamsim.engine.layers import Floats, Layer
from raamsim.engine.program import trace
from raamsim.engine.tape import Applied
from raamsim.models.common.decoding import STOP, Word
from raamsim.models.common.events import Blank, Copied, Cycle, Gated, Heard, as_shown
from raamsim.models.common.groups import Group
from raamsim.models.common.narrator import part_at, word_at
from raamsim.models.common.network import Network

START, END = "(start)", "(end)"
NOTHING_LEFT = "nothing left"
_FILLER = "nil"  # The usual word for a child that a node lacks.


@dataclass(eq=False)
class Label:
    """A word that goes in or comes out or, if `is_mark`, something in a word's place, such as the start mark."""

    text: str
    is_mark: bool = False
    reading: Word | None = None
    is_wrong: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Pattern:
    """`name` says what it holds. One that an encoder made has its `cycle`; a decoded one may have a `target`."""

    values: Floats
    name: str = ""
    cycle: Cycle | None = None
    target: Pattern | None = None
    is_wrong: bool = False
    notes: list[str] = field(default_factory=list)


Part = Label | Pattern


@dataclass(eq=False)
class Turn:
    """An encoder makes the `whole` from the `parts`. A decoder or a net makes the parts from the whole."""

    layer: Layer
    whole: Pattern
    parts: list[Part]
    step: int = 0

    @property
    def label(self) -> Label | None:
        return next((part for part in self.parts if isinstance(part, Label)), None)

    @property
    def pattern(self) -> Pattern | None:
        return next((part for part in self.parts if isinstance(part, Pattern)), None)


@dataclass
class Unrolling:
    """`start` is the encoder's pattern that the net, or else the decoder, is given: usually its last."""

    source: str
    target: str
    encoding: list[Turn]
    start: Pattern
    net: list[Turn] = field(default_factory=list)
    decoding: list[Turn] = field(default_factory=list)

    @property
    def turns(self) -> list[Turn]:
        return [*self.encoding, *self.net, *self.decoding]


def encoding_turns(network: Network, column: str, structure: Structure) -> list[Turn]:
    item = network.encoding(column, structure)
    frame = trace(network.constants, item, network.weights)
    turns: list[Turn] = []
    for event in item[0].events:
        if isinstance(event, Cycle):
            cycle = event
        elif isinstance(event, Applied) and network.link(event.layer).target == network.space(column):
            turns.append(encoding_turn(network, structure, cycle, event, frame, turns))
        elif isinstance(event, Gated):
            turns[-1].whole.values = as_shown(event.after.of(frame))
    return turns


def encoding_turn(
    network: Network, structure: Structure, cycle: Cycle, applied: Applied, frame: Floats, earlier: list[Turn]
) -> Turn:
    """The turn of one cycle, with the numbers that it has in this frame."""
    group = network.link(applied.layer).source
    parts: list[Part] = []
    for entering in cycle.inputs:
        match entering:
            case Heard(_, path):
                parts.append(label_of(network, cycle.column, word_at(structure, path)))
            case Copied(_, number, _):
                parts.append(earlier[number].whole)
            case Blank(place, name, float(level)):
                parts.append(Pattern(np.full(place.group.size, level, np.float32), name))
            case Blank(place, name) if place.group == group:
                values = split(group, applied.source.of(frame))[place.part]
                parts.append(Pattern(values, "empty" if name == "nil" else name))
            case Blank():
                parts.append(Label("(pause)", is_mark=True))
    whole = Pattern(applied.output.of(frame), content_of(network, structure, cycle), cycle)
    return Turn(applied.layer, whole, parts, cycle.number)


def label_of(network: Network, column: str, word: str, reading: Word | None = None) -> Label:
    if word == STOP and network.decodes_forward:
        return Label(END, True, reading)
    if word == STOP:
        return Label("(none)" if network.language(column).valence else START, True, reading)
    return Label(word, word == _FILLER, reading)


def content_of(network: Network, structure: Structure, cycle: Cycle) -> str:
    """The words that a cycle's pattern holds: a subtree, or the sentence so far."""
    language = network.language(cycle.column)
    if language.valence:
        return bracketed(part_at(structure, cycle.path), language.notation.brackets)
    return language.show(structure[: cycle.path[0] + 1]) or START


def split(group: Group, values: Floats) -> list[Floats]:
    """A group's values, part by part."""
    ends = np.cumsum([width for _, width in group.parts])
    return np.split(values, ends[:-1])
