"""A port is an encoder and a decoder, for sentences or for trees.

Both are recorded in one form. A *shape* lists a structure's nodes, children before parents;
each child of a node is a WORD, NIL or the number of an earlier node. A sentence is the tree
whose every node is a word and the sentence so far.
"""

from abc import ABC, abstractmethod
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.data.lexicon import Lexicon
from raamsim.data.text import excerpt
from raamsim.data.trees import Path, Structure, nodes
from raamsim.engine.layers import CENTRE, Floats, Ints
from raamsim.errors import UserError
from raamsim.models.common.decoding import NO_WORD, STOP, UNFINISHED, Codebook, Level
from raamsim.models.common.events import Blank, Copied, Cycle, Heard
from raamsim.models.common.groups import Group, Move, Place, Role
from raamsim.models.common.network import Network
from raamsim.models.raam.spec import PortSpec, units_needed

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
