"""The base class of networks that read an input and then answer with one word."""

from abc import abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np

from raamsim.data.trees import Structure, leaves, map_words
from raamsim.engine.layers import Floats
from raamsim.engine.program import Item
from raamsim.engine.tape import Tape, Vector
from raamsim.models.common.decoding import Decoding, Level, OneUnitEach
from raamsim.models.common.events import Decoded
from raamsim.models.common.groups import Group
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.settings import Stage
from raamsim.models.common.specs import Route


class OneWordNetwork(Network):
    """Encodes the column `question` on the `hidden` units, and reads the column `answer` from them through one layer.

    A subclass adds its own layers, calls `add_read_out`, and writes `listen`.
    `word_codes` and `answer_codes` have a row for each word, with only that word's unit on.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.question, self.answer = self.routes[0].source, self.routes[0].target
        self.words, self.answers = self.language(self.question).vocabulary, self.language(self.answer).vocabulary
        self.hidden = Group.plain("hidden", "hidden", None, self.settings.hidden)
        self.codebook = OneUnitEach(self.answers.words)
        self.word_codes = self.constants.add_one_hot(len(self.words.words))
        self.answer_codes = self.constants.add_one_hot(len(self.answers.words))

    def add_read_out(self, name: str, label: str = "answer", softmax: bool = True, centred: bool = False) -> None:
        """Add the layer `read_out`, from the hidden units to the group `output`, which has a unit for each answer.

        Only a recipe that uses cross-entropy has the `softmax`. See `add_layer` for what `centred` does.
        """
        self.output = Group.of_words(label, "output", 1, self.answers.words)
        centred_from = 0 if centred else self.hidden.size
        softmax = softmax and self.method.is_end_to_end
        self.read_out = self.add_layer(name, self.hidden, self.output, centred_from, softmax)

    @abstractmethod
    def listen(self, tape: Tape, shape: Any, /, is_training: bool) -> Vector:
        """Record how an input of this shape is read, and return its representation. Slot n holds its word n."""

    def shape(self, structure: Structure) -> Hashable:
        """Return what inputs must have in common to share a tape. That is a sentence's length, or a blank tree."""
        return map_words(structure, lambda _: "") if self.language(self.question).is_tree else len(structure)

    def slots(self, structure: Structure) -> list[int]:
        """Return the number of each word of an input, from left to right."""
        return [self.words.number[word] for word in leaves(structure)]

    def compare_answer(self, tape: Tape, hidden: Vector, slot: int, weight: float = 1) -> None:
        """Record that the read-out is applied to a vector, and compared with the answer that is in a slot."""
        output = tape.apply(self.read_out, hidden, softmax=self.link(self.read_out).is_softmax)
        compare = tape.compare_cross_entropy if self.method.is_end_to_end else tape.compare
        compare(output, tape.fetch(self.answer_codes, slot), weight)

    def space(self, column: str) -> Group:
        return self.hidden

    def encoding(self, column: str, structure: Structure) -> Item:
        shape = self.shape(structure)
        tape = self.forward_tape(("encoding", shape), lambda tape: self.listen(tape, shape, is_training=False))
        return tape, self.slots(structure)

    def training_item(self, stage: Stage, row: int) -> Item:
        question, answer = (self.dataset.structures[column][row] for column in (self.question, self.answer))
        return self.item_for(question, str(answer[0]))

    def item_for(self, question: Structure, answer: str) -> Item:
        """Return the tape that learns the answer to a question, and its slots."""
        shape, slots = self.shape(question), self.slots(question)

        def record(tape: Tape) -> None:
            hidden = self.listen(tape, shape, is_training=True)
            tape.record(Decoded(self.answer))
            self.compare_answer(tape, hidden, slot=len(slots))

        return self.learning_tape(("training", shape), record), [*slots, self.answers.number[answer]]

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        layer, items = self.read_out, np.arange(len(representations))
        hidden = self.as_computed(representations)
        outputs = self.through([layer], hidden)
        words = self.codebook.nearest(outputs)
        nowhere = np.zeros((len(items), 1), bool)
        level = Level(layer, items, hidden, outputs, words[:, None], nowhere, nowhere.astype(np.float32))
        structures: list[Structure] = [(self.answers.words[word],) for word in words.tolist()]
        return Decoding(structures, nowhere[:, 0], [level], self.codebook, [layer.outputs])
