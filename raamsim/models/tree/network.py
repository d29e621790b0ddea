"""The tree network folds a tree from its words upward, and reads an answer from the pattern at any node."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np

from raamsim.data.trees import Path, Structure, depth, nodes, subtrees
from raamsim.engine.layers import Floats, Layer
from raamsim.engine.program import Item
from raamsim.engine.tape import Tape, Vector
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported
from raamsim.models.common.defaults import FEW_ITEMS, answering
from raamsim.models.common.events import Copied, Cycle, Decoded, Heard, Inner
from raamsim.models.common.groups import Group, Place
from raamsim.models.common.kind import Architecture, later_kind
from raamsim.models.common.narrator import Narrator, phrases
from raamsim.models.common.network import Blueprint, Query
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.settings import Settings, Stage
from raamsim.models.common.specs import AnswerSpec
from raamsim.models.common.trace import Step
from raamsim.tasks.task import AnswerTask

# Every unit has this value in a place that has no child.
_EMPTY = 0.5


class TreeSpec(AnswerSpec):
    """Answers questions that are trees. It is given each tree's structure, and learns its own word codes."""

    reads_trees: ClassVar[bool] = True

    kind: Literal["tree"]


class TreeNetwork(OneWordNetwork):
    """One encoder folds the children of each node into one pattern. An operator is a child like any other.

    The encoder has a place for each child of the widest node in the data.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = self.hidden.size
        self.places = max(map(len, subtrees(self.dataset.structures[self.question])))
        self.children = Group("children", "inner", 0, tuple((f"child {n + 1}", size) for n in range(self.places)))
        middle = Group.plain("middle layer", "inner", 0, 2 * size)
        self.word_units = Group.of_words("words", "input", 0, self.words.words)
        code = Group.plain("word code", "inner", 0, size)
        self.codes = self.add_layer("codes", self.word_units, code, centred_from=self.word_units.size)
        self.lower = self.add_layer("encoder, first layer", self.children, middle)
        self.upper = self.add_layer("encoder, second layer", middle, self.hidden, centred_from=middle.size)
        self.add_read_out("read-out", centred=True)
        self._empty = self.constants.add(np.full(size, _EMPTY))

    def fold(self, tape: Tape, children: Vector) -> Vector:
        """Record one use of the encoder, and return the node's pattern."""
        middle = tape.apply(self.lower, children, squash="tanh")
        tape.record(Inner("middle", middle))
        tape.steps += 1
        return tape.apply(self.upper, middle)

    def listen(self, tape: Tape, shape: Any, is_training: bool, taught: Collection[Path] = ()) -> Vector:
        """Record the folding of a tree. The answers at the `taught` paths are in the slots after the words' slots."""
        word_slots = {path: slot for slot, path in enumerate(word_paths(shape))}
        answer_slots = {path: slot for slot, path in enumerate(taught, len(word_slots))}
        patterns: dict[Path, Vector] = {}
        numbers: dict[Path, int] = {}
        for path, node in nodes(shape):
            below = [(*path, child) for child in range(len(node))]
            places = {child: Place(self.children, child[-1]) for child in below}
            inputs = [Copied(at, numbers[to]) if to in numbers else Heard(at, to) for to, at in places.items()]
            numbers[path] = len(numbers)
            tape.record(Cycle(self.question, numbers[path], path, tuple(inputs)))
            for child in below:
                if child in word_slots:
                    patterns[child] = tape.apply(self.codes, tape.fetch(self.word_codes, word_slots[child]))
                if child in word_slots and child in answer_slots:
                    self.compare_answer(tape, patterns[child], answer_slots[child])
            empties = [tape.fetch(self._empty) for _ in range(self.places - len(node))]
            patterns[path] = self.fold(tape, tape.join(*(patterns[child] for child in below), *empties))
            if path in answer_slots:
                tape.record(Decoded(self.answer))
                self.compare_answer(tape, patterns[path], answer_slots[path])
        return patterns[()]

    def training_item(self, stage: Stage, row: int) -> Item:
        question, answers = self.dataset.structures[self.question][row], self.dataset.node_answers(row)
        shape, taught = self.shape(question), tuple(sorted(answers))
        tape = self.learning_tape(("training", shape, taught), lambda tape: self.listen(tape, shape, True, taught))
        return tape, self.slots(question) + [self.answers.number[answers[path]] for path in taught]

    def encode(self, column: str, structures: Sequence[Structure], keep: bool = False) -> Floats:
        """Return the patterns of some trees. All the nodes of one height are folded together, from the lowest up.

        Deep trees seldom share a shape, so a tape for each would take far longer to record than to play.
        """
        number_nodes = partial(self._levels, structures)
        levels, roots = self.cached(("levels", *structures), number_nodes) if keep else number_nodes()
        table = np.vstack([self.word_vectors(column), np.full((1, self.hidden.size), _EMPTY, np.float32)])
        fold = self.vector_program("fold", lambda tape: self.fold(tape, tape.given(self.children.size)))
        for children in levels:
            given = table[children].reshape(len(children), -1)
            table = np.vstack([table, fold.evaluate(self.weights, self.hidden.size, given)])
        return np.asarray(table[roots])

    def word_vectors(self, column: str) -> Floats:
        return self.through([self.codes], np.eye(self.word_units.size, dtype=np.float32))

    def query(self, text: str, route: str | None = None) -> Query:
        query = super().query(text, route)
        if max(map(len, subtrees([query.structure]))) > self.places:
            raise UserError(f"This network can take {self.places} parts inside one pair of brackets, and no more.")
        return query

    def _levels(self, trees: Sequence[Structure]) -> tuple[list[np.ndarray], list[int]]:
        """Number the words, the empty pattern and then the nodes. Return each level's children, and the trees."""
        number: dict[str | Structure, int] = {word: at for at, word in enumerate(self.words.words)}
        empty = number[()] = len(number)
        by_height = defaultdict(list)
        for node in dict.fromkeys(subtrees(trees)):
            by_height[depth(node)].append(node)
        levels = []
        for _, level in sorted(by_height.items()):
            rows = [[number[child] for child in node] + [empty] * (self.places - len(node)) for node in level]
            levels.append(np.array(rows))
            number |= {node: at for at, node in enumerate(level, len(number))}
        return levels, [number[tree] for tree in trees]


def word_paths(tree: Structure) -> list[Path]:
    """Return the path to each word of a tree, from left to right."""
    return sorted((*path, at) for path, node in nodes(tree) for at, child in enumerate(node) if isinstance(child, str))


_UPDATES, _LEAST_EPOCHS, _MOST_EPOCHS = 3_000, 10, 1_000
_QUESTIONS = "question\tanswer\n(and true (not false))\ttrue\n(or false false)\tfalse"


class TreeNarrator(Narrator):
    network: TreeNetwork
    encoding_title = "Node"
    shows_guesses = True
    output_actor, answer_source = "read-out", "the pattern at the top"

    def short_title(self, layer: Layer) -> str:
        titles = {self.network.codes: "codes", self.network.lower: "layer 1", self.network.upper: "layer 2"}
        return titles.get(layer, "read-out")

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        step.caption = f"The encoder folds {phrases(step.inputs)} into one pattern."
        step.detail = "The same encoder is used at every node. The network is given the tree's structure."


def design(data: Imported) -> dict[str, Any]:
    """Choose the network and the training for imported questions."""
    batch = 8 if data.training_count < FEW_ITEMS else 32
    epochs = min(max(_UPDATES * batch // data.training_count, _LEAST_EPOCHS), _MOST_EPOCHS)
    stage = {"task": "answer", "epochs": epochs, "rate": 0.02, "fade": 0.5}
    return {
        "network": answering("tree", data),
        "settings": {"hidden": 32},
        "recipes": {"quick": {"batch": batch, "decay": 0.03, "clip": 1.2, "weight_range": 0.5, "stages": [stage]}},
    }


_OFFER = Architecture(
    "tree", "Questions that are trees: a tree network", "questions", AnswerTask, _QUESTIONS, design, reads_trees=True
)
TREE = later_kind(TreeSpec, TreeNetwork, Settings, TreeNarrator, _OFFER)
