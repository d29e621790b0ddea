"""Ports, which are encoders and decoders of sentences or trees, and the tapes by which they encode and learn.

Both are recorded in one form. A *shape* lists a structure's nodes, children before parents;
each child of a node is a WORD, NIL or the number of an earlier node. A sentence is the tree
whose every node is a word and the sentence so far.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.data.lexicon import Lexicon
from raamsim.data.text import excerpt
from raamsim.data.trees import Path, Structure, nodes
from raamsim.engine.layers import CENTRE, Floats, Ints, Layer
from raamsim.engine.tape import Table, Tape, Vector
from raamsim.errors import UserError
from raamsim.models.common.decoding import NO_WORD, STOP, UNFINISHED, Codebook, Level
from raamsim.models.common.groups import Group, Move, Place, Role
from raamsim.models.common.network import Network
from raamsim.models.common.trace_reader import Blank, Copied, Cycle, Decoded, Heard, Transformed
from raamsim.models.raam.spec import PortSpec, RaamRecipe, units_needed

WORD, NIL = -1, -2
NIL_VALUE = CENTRE
# The two parts of a sentence port's input and output.
WORD_PART, STACK_PART = 0, 1
_SIDES = {2: ("left", "right"), 3: ("left", "middle", "right")}
Shape = tuple[tuple[int, ...], ...]
Reading = tuple[Ints, NDArray[np.bool_], Floats]


class EndTest(NamedTuple):
    """How decoding knows where to stop: a sentence by its marker or by nil, a tree by a distance or by a flag."""

    by: Literal["marker", "nil", "distance", "flag"]
    threshold: float = 0.0


class Port(ABC):
    """An encoder and a decoder. The parts of `input` and `output` are a word and the stack, or a node's children."""

    def __init__(self, network: Network, spec: PortSpec, lexicon: Lexicon, space: Group, has_marker: bool) -> None:
        self.name, self.space, self.has_marker = spec.name, space, has_marker
        self.language = network.language(spec.reads[0])
        words, codes = list(lexicon.codes), lexicon.matrix()
        if has_marker:  # The stop marker is last, with every bit on.
            words, codes = [*words, STOP], np.vstack([codes, np.ones_like(codes[0])])
        self.codebook = Codebook(words, _tree_codes(spec, lexicon, codes, space.size) if spec.valence else codes)
        self.codes = network.constants.add(self.codebook.codes)
        self.nil = network.constants.add(np.full(space.size, NIL_VALUE))
        colour = network.colour(spec.reads[0])
        if spec.valence:
            names = _SIDES.get(spec.valence) or [f"child {n + 1}" for n in range(spec.valence)]
            children = tuple((name, space.size) for name in names)
            self.input = Group(f"{self.name} in", "input", colour, children)
            self.output = Group(f"{self.name} out", "output", colour, children)
        else:
            self.input = _word_and_stack(f"{self.name} in", "input", colour, lexicon, ("so far", space.size))
            self.output = _word_and_stack(f"{self.name} out", "output", colour, lexicon, ("the rest", space.size))
        self.widths = [width for _, width in self.input.parts]
        centred_from = 0 if spec.valence else self.widths[0]
        self.encoder = network.add_layer(f"{self.name} encoder", self.input, space, centred_from)
        self.decoder = network.add_layer(f"{self.name} decoder", space, self.output)
        self._recurring = range(spec.valence) if spec.valence else [STACK_PART]
        network.copies += [Move(Place(space), Place(self.input, part)) for part in self._recurring]
        network.copies += self.copies_back(self.output)

    def copies_back(self, output: Group) -> list[Move]:
        """Return the copies that take what is still to be decoded back to the hidden units."""
        return [Move(Place(output, part), Place(self.space)) for part in self._recurring]

    @abstractmethod
    def shape(self, structure: Structure) -> tuple[Shape, list[int]]:
        """Return the shape, and the number of each word in the order in which the shape meets them."""

    @abstractmethod
    def cycles(self, column: str, shape: Shape) -> list[Cycle]:
        """Return the event that starts each node's encoding."""

    @abstractmethod
    def read(self, outputs: Floats, test: EndTest) -> Reading:
        """Return the `words`, `deeper` and `tests` of a level, from outputs shaped (patterns, units)."""

    @abstractmethod
    def assemble(self, levels: list[Level], ran_away: NDArray[np.bool_]) -> list[Structure]:
        """Put each item's output together from all the levels of its decoding."""


class SequencePort(Port):
    """Pushes a sentence onto a stack a word at a time, and pops it from the last word back."""

    def shape(self, structure: Structure) -> tuple[Shape, list[int]]:
        number = self.language.vocabulary.number
        slots = [len(number)] * self.has_marker + [number[word] for word in structure]  # type: ignore[index]
        return _chain(len(slots)), slots

    def cycles(self, column: str, shape: Shape) -> list[Cycle]:
        cycles, stack = [], Place(self.input, STACK_PART)
        for node in range(len(shape)):
            path = (node - 1 if self.has_marker else node,)  # The stop marker comes before word 0.
            so_far = Copied(stack, node - 1) if node else Blank(stack, "nil")
            cycles.append(Cycle(column, node, path, (Heard(Place(self.input, WORD_PART), path), so_far)))
        return cycles

    def distance_to_nil(self, outputs: Floats) -> Floats:
        """Return each remainder's root-mean-square distance from nil."""
        squares = (outputs[:, self.widths[0] :] - NIL_VALUE) ** 2
        return np.asarray(np.sqrt(squares.mean(axis=1)))

    def read(self, outputs: Floats, test: EndTest) -> Reading:
        words = np.full((len(outputs), 2), NO_WORD)
        deeper, tests = np.zeros(words.shape, bool), np.zeros(words.shape, np.float32)
        words[:, WORD_PART] = self.codebook.nearest(outputs[:, : self.widths[0]])
        if test.by == "marker":
            deeper[:, STACK_PART] = words[:, WORD_PART] != len(self.codebook.words) - 1
        else:
            tests[:, STACK_PART] = self.distance_to_nil(outputs)
            deeper[:, STACK_PART] = tests[:, STACK_PART] > test.threshold
        return words, deeper, tests

    def assemble(self, levels: list[Level], ran_away: NDArray[np.bool_]) -> list[Structure]:
        # A row for each item, filled from the right. One that ran away keeps an UNFINISHED in front.
        popped = np.full((len(ran_away), len(levels) + 1), UNFINISHED, object)
        lengths = ran_away.astype(np.int64)
        spellings = np.array(self.codebook.words, object)
        for depth, level in enumerate(levels):
            popped[level.owners, -1 - depth] = spellings[level.words[:, WORD_PART]]
            # The marker, which is the last to be popped, is no part of the sentence.
            lengths[level.owners] += level.deeper[:, STACK_PART] if self.has_marker else 1
        starts = (len(levels) + 1 - lengths).tolist()
        return [tuple(row[start:]) for row, start in zip(popped.tolist(), starts, strict=True)]


class TreePort(Port):
    """A port for trees. Words are as wide as representations, and the last unit is 0 in every word's code.

    In ragged trees, stop markers fill the places of the children that a node lacks.
    """

    def shape(self, structure: Structure) -> tuple[Shape, list[int]]:
        number = self.language.vocabulary.number
        stop, valence = len(number), len(self.widths)
        shape: list[tuple[int, ...]] = []
        slots = []
        node_at: dict[Path, int] = {}
        for path, node in nodes(structure):
            node_at[path] = len(shape)
            shape.append(tuple(node_at.get((*path, child), WORD) for child in range(valence)))
            slots += [number[child] for child in node if isinstance(child, str)]
            slots += [stop] * (valence - len(node))
        return tuple(shape), slots

    def cycles(self, column: str, shape: Shape) -> list[Cycle]:
        cycles = []
        path_of: dict[int, Path] = {len(shape) - 1: ()}
        for node in reversed(range(len(shape))):
            inputs: list[Heard | Copied] = []
            for number, child in enumerate(shape[node]):
                place, path_of[child] = Place(self.input, number), (*path_of[node], number)
                inputs.append(Heard(place, path_of[child]) if child == WORD else Copied(place, child))
            cycles.append(Cycle(column, node, path_of[node], tuple(inputs)))
        return cycles[::-1]

    def read(self, outputs: Floats, test: EndTest) -> Reading:
        children = outputs.reshape(-1, self.space.size)
        words = self.codebook.nearest(children)
        squared_distances = ((children - self.codebook.codes[words]) ** 2).sum(axis=1)
        tests = children[:, -1] if test.by == "flag" else squared_distances
        deeper = tests >= test.threshold
        words[deeper] = NO_WORD
        shape = len(outputs), len(self.widths)
        return words.reshape(shape), deeper.reshape(shape), tests.reshape(shape)

    def assemble(self, levels: list[Level], ran_away: NDArray[np.bool_]) -> list[Structure]:
        spellings = [*self.codebook.words, UNFINISHED]
        built: list[Structure] = []
        for level in reversed(levels):
            below = iter(built)
            built = []
            for words, deeper in zip(level.words.tolist(), level.deeper.tolist(), strict=True):
                node = []
                for word, goes_on in zip(words, deeper, strict=True):
                    node.append(next(below) if goes_on else spellings[word])
                if self.has_marker:
                    node = [child for child in node if child != STOP] or [UNFINISHED]
                built.append(tuple(node))
        return built


def _tree_codes(spec: PortSpec, lexicon: Lexicon, codes: Floats, size: int) -> Floats:
    """Check that trees can hold a lexicon's words, and make their codes as wide as a representation."""
    for word in lexicon.codes:
        if any(bracket in word for bracket in spec.notation.brackets):
            raise UserError(f"{excerpt(word)} can't be a word of a tree, as it holds brackets.")
    needed = units_needed(lexicon)
    if size < needed:
        raise UserError(
            f"hidden: the trees of {spec.name} need {needed} hidden units or more, as a "
            "word's code must fit in them and leave the last unit at 0."
        )
    codes = np.pad(codes, ((0, 0), (0, size - lexicon.width)))
    codes[:, -1] = 0
    return codes


def _word_and_stack(label: str, role: Role, colour: int, lexicon: Lexicon, stack: tuple[str, int]) -> Group:
    name, size = stack
    names = [f"{field.name} {bit + 1}" for field in lexicon.fields for bit in range(field.width)]
    names += [f"{name} {unit + 1}" for unit in range(size)]
    return Group(label, role, colour, (("word", lexicon.width), stack), tuple(names))


@cache
def _chain(length: int) -> Shape:
    """Return the shape of a sentence."""
    return tuple((WORD, at - 1 if at else NIL) for at in range(length))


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
