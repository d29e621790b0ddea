"""How a RAAM encodes and learns, written as the tapes that it records."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from raamsim.engine.layers import Layer
from raamsim.engine.tape import Table, Tape, Vector
from raamsim.models.common.events import Cycle, Decoded, Transformed
from raamsim.models.raam.ports import NIL, WORD, Port, Shape, TreePort
from raamsim.models.raam.spec import RaamRecipe

# The quick recipe's weight on the unit that tells a tree's inner nodes from its words.
_FLAG_WEIGHT = 10.0
# Many answers fit an unfinished input, so its guess counts little.
_GUESS_WEIGHT = 0.1


class PaperStep(Enum):
    """The numbered steps of the paper's section 4."""

    FIRST_PORT = 2
    OTHER_PORT = 3
    CROSS_TARGET = 4
    CROSS_TARGET_BACK = 5


class Side(NamedTuple):
    """One column of an item: its port, its shape and the slot of its first word."""

    column: str
    port: Port
    shape: Shape
    first_slot: int = 0


class Crossing(NamedTuple):
    """A mapping to learn. `net` transforms the representation; `decoder` makes the first pop."""

    source: Side
    target: Side
    net: Sequence[Layer] = ()
    decoder: Layer | None = None


class Encoding:
    """A structure on its way through its encoder, a node at a time."""

    def __init__(self, tape: Tape, side: Side) -> None:
        self.tape, self.side = tape, side
        self.cycles: list[Cycle] = side.port.cycles(side.column, side.shape)
        self.children: list[list[Vector]] = []
        self.representations: list[Vector] = []
        self._slot = side.first_slot

    @property
    def root(self) -> int:
        return len(self.side.shape) - 1

    @property
    def latest(self) -> Vector:
        """The representation of the node encoded last: once all are, that of the whole."""
        return self.representations[-1]

    def gather(self, node: int) -> list[Vector]:
        """Return the codes and representations that make up a node."""
        if node == len(self.children):
            self.children.append([self._child(child) for child in self.side.shape[node]])
        return self.children[node]

    def encode(self, node: int) -> Vector:
        self.tape.record(self.cycles[node])
        hidden = self.tape.apply(self.side.port.encoder, self.tape.join(*self.gather(node)))
        self.representations.append(hidden)
        self.tape.steps += 1
        return hidden

    def encode_all(self) -> Encoding:
        for node in range(self.root + 1):
            self.encode(node)
        return self

    def _child(self, child: int) -> Vector:
        if child == WORD:
            self._slot += 1
            return self.tape.fetch(self.side.port.codes, self._slot - 1)
        if child == NIL:
            return self.tape.fetch(self.side.port.nil)
        return self.representations[child]


def transform(tape: Tape, net: Sequence[Layer], representation: Vector) -> Vector:
    for layer in net:
        representation = tape.apply(layer, representation)
    return representation


class PaperRecipe:
    """Chrisman's section 4. The weights change after every word, so the target moves."""

    def __init__(self, tape: Tape, recipe: RaamRecipe) -> None:
        self.tape, self.recipe = tape, recipe

    def associate(self, sides: Sequence[Side], crossings: Sequence[Crossing], early: bool) -> None:
        """Record the paper's steps 1 to 5. If `early`, the mappings are learned at every word, as in prediction."""
        tape = self.tape
        encodings = {side: Encoding(tape, side) for side in sides}
        early_crossings = crossings if early else []
        goals = {crossing.target: self._foresee(crossing.target) for crossing in early_crossings}
        for number, encoding in enumerate(encodings.values()):
            for node in range(encoding.root):
                tape.record(PaperStep.OTHER_PORT if number else PaperStep.FIRST_PORT)
                self._learn(encoding, node, early_crossings, goals)
        for number, encoding in enumerate(encodings.values()):
            if any(crossing.source == encoding.side for crossing in crossings):
                tape.record(PaperStep.CROSS_TARGET_BACK if number else PaperStep.CROSS_TARGET)
            else:
                tape.record(PaperStep.OTHER_PORT if number else PaperStep.FIRST_PORT)
            self._learn(encoding, encoding.root, crossings, encodings)

    def transform(self, sides: Sequence[Side], crossings: Sequence[Crossing]) -> None:
        """Learn only the mappings, between representations that stay as they are."""
        tape = self.tape
        encodings = {side: Encoding(tape, side).encode_all() for side in sides}
        for source, target, net, decoder in crossings:
            hidden = encodings[source].latest
            if decoder:
                self._pop(decoder, hidden, encodings[target], encodings[target].root)
            else:
                tape.record(Transformed(target.column))
                goal = encodings[target].latest
                tape.compare(transform(tape, net, hidden), goal)
        tape.learn()

    def _foresee(self, side: Side) -> Encoding:
        """Encode all but the root ahead of time, only to have the last pop's target."""
        encoding = Encoding(self.tape, side)
        for node in range(encoding.root):
            encoding.encode(node)
            encoding.representations[-1] = self.tape.detach(encoding.latest)
        self.tape.steps -= encoding.root
        return encoding

    def _learn(self, encoding: Encoding, node: int, crossings: Sequence[Crossing], goals: dict[Side, Encoding]) -> None:
        hidden = encoding.encode(node)
        self._pop(encoding.side.port.decoder, hidden, encoding, node)
        for source, target, net, decoder in crossings:
            if source == encoding.side:
                self.tape.record(Transformed(target.column))
                goal = goals[target]
                arrived = transform(self.tape, net, hidden)
                self._pop(decoder or target.port.decoder, arrived, goal, goal.root)
        self.tape.learn()

    def _pop(self, decoder: Layer, hidden: Vector, goal: Encoding, node: int) -> None:
        tape, side = self.tape, goal.side
        targets = goal.gather(node)
        tape.record(Decoded(side.column, goal.cycles[node]))
        outputs = tape.split(tape.apply(decoder, hidden), side.port.widths)
        for child, output, target in zip(side.shape[node], outputs, targets, strict=True):
            tolerance = self.recipe.tau if child == WORD else self.recipe.nu
            tape.compare(output, target, tolerance=tolerance)


class QuickRecipe:
    """Encode the whole, decode the whole, and back-propagate through all of it."""

    def __init__(self, tape: Tape, recipe: RaamRecipe, one: Table) -> None:
        self.tape, self.recipe, self._one = tape, recipe, one

    def associate(self, sides: Sequence[Side], crossings: Sequence[Crossing], early: bool) -> None:
        encodings = {side: Encoding(self.tape, side).encode_all() for side in sides}
        for encoding in encodings.values():
            if self.recipe.saturation_weight:
                for hidden in encoding.representations:
                    self.tape.penalise(self.tape.net_input(hidden), self.recipe.saturation_weight)
            self._unroll(encoding.latest, encoding)
        for crossing in crossings:
            # A direct pair is pulled together twice, once in each direction.
            pull = 1 if crossing.net else 0.5
            self._cross(crossing, encodings, pull * self.recipe.confluence_weight)
            if early:  # Guess at the answer's first step, from each unfinished input.
                goal = encodings[crossing.target]
                for hidden in encodings[crossing.source].representations[:-1]:
                    self._pop(goal.side.port.decoder, hidden, goal, goal.root, _GUESS_WEIGHT)
        self.tape.learn()

    def transform(self, sides: Sequence[Side], crossings: Sequence[Crossing]) -> None:
        encodings = {side: Encoding(self.tape, side).encode_all() for side in sides}
        for crossing in crossings:
            self._cross(crossing, encodings, self.recipe.confluence_weight if crossing.net else 0)
        self.tape.learn()

    def _cross(self, crossing: Crossing, encodings: dict[Side, Encoding], pull: float) -> None:
        goal = encodings[crossing.target]
        self.tape.record(Transformed(crossing.target.column))
        hidden = transform(self.tape, crossing.net, encodings[crossing.source].latest)
        # A new decoder may join spaces of different sizes, whose patterns can't be pulled together.
        if pull and hidden.width == goal.latest.width:
            self.tape.compare(hidden, goal.latest, pull)
        self._unroll(hidden, goal, crossing.decoder)

    def _unroll(self, hidden: Vector, goal: Encoding, first: Layer | None = None) -> None:
        """Decode the goal from its root down, each node from what its parent's pop gave."""
        decoded = {goal.root: hidden}
        for node in reversed(range(goal.root + 1)):
            decoder = first if first and node == goal.root else goal.side.port.decoder
            decoded |= self._pop(decoder, decoded[node], goal, node)

    def _pop(self, decoder: Layer, hidden: Vector, goal: Encoding, node: int, weight: float = 1) -> dict[int, Vector]:
        """Decode one node and compare it with the goal's. Returns the output for each child."""
        tape, port = self.tape, goal.side.port
        tape.record(Decoded(goal.side.column, goal.cycles[node]))
        outputs = tape.split(tape.apply(decoder, hidden), port.widths)
        children = goal.side.shape[node]
        for child, output, target in zip(children, outputs, goal.children[node], strict=True):
            if child == WORD:
                tape.compare_cross_entropy(output, target, weight)
            else:
                tape.compare(output, target, weight * self.recipe.remainder_weight)
            if isinstance(port, TreePort):
                _, flag = tape.split(output, [output.width - 1, 1])
                _, flag_of_word = tape.split(target, [target.width - 1, 1])
                wanted = flag_of_word if child == WORD else tape.fetch(self._one)
                tape.compare_cross_entropy(flag, wanted, weight * _FLAG_WEIGHT)
        return dict(zip(children, outputs, strict=True))
