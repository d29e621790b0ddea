"""What the picture shows at one step of the stepper."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from raamsim.data.trees import Path, Structure
from raamsim.engine.layers import Floats, Layer, Weights
from raamsim.engine.learner import Change
from raamsim.engine.program import trace
from raamsim.engine.tape import Applied
from raamsim.models.common.decoding import STOP, Word
from raamsim.models.common.events import Gated, as_shown
from raamsim.models.common.groups import Group, Place
from raamsim.models.common.network import Network

_TERMS_SHOWN = 4


class Sum(NamedTuple):
    """How a group's units got their values."""

    layer: Layer
    weights: Weights
    source: Floats
    net: Floats
    output: Floats


class Move(NamedTuple):
    """A pattern is copied from one stretch of units to another."""

    pattern: Floats
    origin: Place
    destination: Place


class Gating(NamedTuple):
    """The numbers of one turn of a gated cell. The states and the proposal are as shown, from 0 to 1."""

    layer: Layer
    column: str
    word: str
    code: Floats
    before: Floats
    reset: Floats
    update: Floats
    proposal: Floats
    after: Floats


@dataclass
class Step:
    """`marked` is a path in the tree, or a word's place. `film` has each cycle's name and pattern so far."""

    phase: Literal["encode", "transform", "decode", "learn"]
    title: str
    text: str
    column: str
    structure: Structure
    marked: Path | None = None
    units: dict[Group, Floats] = field(default_factory=dict)
    sums: dict[Group, Sum] = field(default_factory=dict)
    labels: dict[Place, str] = field(default_factory=dict)
    moves: list[Move] = field(default_factory=list)
    film: list[tuple[str, Floats]] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    gatings: list[Gating] = field(default_factory=list)
    # For a learning step: each compared group's target and its error after the tolerances, the weight change,
    # and its stretch of the tape.
    targets: dict[Group, tuple[Floats, Floats]] = field(default_factory=dict)
    change: Change | None = None
    events: list[object] = field(default_factory=list)

    def show(self, network: Network, event: Applied, frame: Floats, weights: Weights | None = None) -> Sum:
        """Take a layer's numbers from the frame in which the engine played it."""
        link = network.link(event.layer)
        source, net, output = event.source.of(frame), event.net.of(frame), event.output.of(frame)
        self.units[link.source] = source
        self.units[link.target] = output
        self.sums[link.target] = Sum(event.layer, weights or network.weights, source, net, output)
        return self.sums[link.target]

    def show_gates(self, network: Network, event: Gated, frame: Floats) -> None:
        words = [*network.language(event.column).vocabulary.words, STOP]
        word = words[int(event.word.of(frame).argmax())]
        code, reset, update = (vector.of(frame) for vector in (event.code, event.reset, event.update))
        before, proposal, after = (as_shown(vector.of(frame)) for vector in (event.before, event.proposal, event.after))
        self.units[network.space(event.column)] = after
        self.gatings = [Gating(event.layer, event.column, word, code, before, reset, update, proposal, after)]

    def show_any(self, network: Network, event: object, frame: Floats) -> None:
        """An event that has no numbers is passed over."""
        if isinstance(event, Applied):
            self.show(network, event, frame)
        elif isinstance(event, Gated):
            self.show_gates(network, event, frame)

    def play(self, network: Network, layer: Layer, vector: Floats) -> Sum:
        """Send a vector through one layer, and show that."""
        item = network.chain([layer]).items[0]
        [event] = [event for event in item[0].events if isinstance(event, Applied)]
        return self.show(network, event, trace(network.constants, item, network.weights, vector))

    def label(self, group: Group, parts: list[str]) -> None:
        for number, part in enumerate(parts):
            self.labels[Place(group, number)] = part


def formula(network: Network, group: Group, unit: int, summed: Sum) -> str:
    """A unit's sum with the real numbers in it, largest terms first."""
    weights = summed.weights.matrix(summed.layer)[unit]
    bias = float(summed.weights.bias(summed.layer)[unit])
    products = weights * summed.source
    order = np.argsort(-np.abs(products))
    terms = [f"{weights[at]:+.2f}×{summed.source[at]:.2f}" for at in order[:_TERMS_SHOWN]]
    rest = order[_TERMS_SHOWN:]
    if len(rest):
        terms.append(f"{products[rest].sum():+.2f} ({len(rest)} more)")
    terms.append(f"{bias:+.2f} (bias)")
    for wire in network.wires:
        if wire.destination == group and not wire.is_copy:
            # Adding 0 turns -0.00 into +0.00.
            fixed = round(float(summed.net[unit] - products.sum() - bias), 2) + 0
            terms.append(f"{fixed:+.2f} ({wire.origin.label})")
    total = " ".join(f"{term[0]} {term[1:]}" for term in terms).removeprefix("+ ")
    squash = "softmax" if network.is_softmax(summed.layer) else "logistic"
    result = f"{summed.output[unit]:.2f}" if summed.weights.alive(summed.layer)[unit] else "0, as it is lesioned"
    line = f"{squash}( {total} ) = {squash}({summed.net[unit]:.2f}) = {result}".replace("-", "−")
    return f"{group.label}, {group.unit_name(unit)}:  {line}"
