"""Allen's recurrent network: a word each cycle, then an empty cycle, then an answer."""

from collections import Counter

import numpy as np

from raamsim.data.text import excerpt
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Layer
from raamsim.engine.program import Item
from raamsim.engine.tape import Tape, Vector
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH
from raamsim.models.allen.spec import RecurrentRecipe, RecurrentSettings, RecurrentSpec
from raamsim.models.common.decoding import Decoding, OneUnitEach
from raamsim.models.common.events import Blank, Copied, Cycle, Decoded, Heard
from raamsim.models.common.groups import Group, Place, Wire, units_by_word
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.settings import Stage
from raamsim.models.common.specs import Route

# To balance the answers, a question is repeated at most this often in an epoch.
_MOST_REPEATS = 20


class Recurrent(Network):
    spec: RecurrentSpec
    settings: RecurrentSettings
    recipe: RecurrentRecipe

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        settings = self.settings
        self.question, self.answer = self.spec.question, self.spec.answer
        self.words = self.language(self.question).vocabulary
        words, answers = self.words.words, self.language(self.answer).vocabulary.words
        _check(len(words), len(answers), blueprint.corpus.cells(self.answer), settings.hidden)
        self.codebook = OneUnitEach(answers)
        self.routes = [Route(name=f"{self.question}-{self.answer}", source=self.question, target=self.answer)]

        size = (("", settings.hidden),)
        self.input = Group("word", "input", 0, (("", len(words)),), tuple(words))
        self.state = Group("state", "state", 2, size)
        self.hidden = Group("hidden", "hidden", None, size)
        self.output = Group("answer", "output", 1, (("", len(answers)),), tuple(answers))
        self.state_layer = self.add_layer("state to hidden", self.state, self.hidden, settings.hidden)
        self.answer_layer = self.add_layer("hidden to answer", self.hidden, self.output, settings.hidden)
        self.wires = [Wire(self.input, self.hidden, is_copy=False), Wire(self.hidden, self.state)]

        # A row for each word, and a last one for the empty cycle.
        self.fixed_inputs = np.zeros((len(words) + 1, settings.hidden), np.float32)
        self.fixed_inputs[:, : len(words)] = settings.input_off
        np.fill_diagonal(self.fixed_inputs[:-1], settings.input_on)
        self._inputs = self.constants.add(self.fixed_inputs)
        self._silence = self.constants.add(self.fixed_inputs[-1])
        self._no_state = self.constants.add(np.zeros(settings.hidden))
        self._answers = self.constants.add_one_hot(len(answers))
        self.weights = self.first_weights()

    @property
    def encoded_columns(self) -> list[str]:
        return [self.question]

    def space(self, column: str) -> Group:
        return self.hidden

    def word_units(self) -> dict[tuple[str, str], int]:
        return units_by_word(self.input, self.output)

    def first_bias(self, layer: Layer) -> float:
        return self.recipe.hidden_bias if layer == self.state_layer else 0.0

    def encoding(self, column: str, structure: Structure) -> Item:
        def record() -> Tape:
            tape = Tape()
            tape.result = self._listen(tape, len(structure), jitter=0)
            return tape

        return self.tape(("encoding", len(structure)), record), self._slots(structure)

    def training_item(self, stage: Stage, row: int) -> Item | None:
        question = self.dataset.structures[self.question][row]
        answer = self.dataset.structures[self.answer][row]
        if self.dataset.held_out[row] or not (question and answer):
            return None
        tape = self.tape(("training", len(question)), lambda: self._record_training(len(question)))
        answers = self.language(self.answer).vocabulary.number
        return tape, [*self._slots(question), answers[str(answer[0])]]

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        return self.read_out(self.answer_layer, self.codebook, representations)

    def is_softmax(self, layer: Layer) -> bool:
        return layer == self.answer_layer and self.method.is_end_to_end

    def _listen(self, tape: Tape, length: int, jitter: float) -> Vector:
        """Returns the hidden activity of the empty cycle."""
        state = hidden = tape.fetch_zeros(self._no_state)
        for cycle in range(length + 1):
            tape.record(self._cycle(cycle, length))
            if cycle:
                state = tape.mix(self.settings.beta, hidden, self.settings.mu, state)
            if not self.method.is_end_to_end:
                state = tape.detach(state)
            word = tape.fetch(self._inputs, cycle) if cycle < length else tape.fetch(self._silence)
            learns = self.method.is_end_to_end or cycle == length
            hidden = tape.apply(self.state_layer, state, extra=word, learns=learns)
            hidden = tape.add_noise(hidden, jitter, scale=tape.net_input(hidden))
            tape.steps += 1
        return hidden

    def _cycle(self, number: int, length: int) -> Cycle:
        word = Heard(Place(self.input), (number,)) if number < length else Blank(Place(self.input), "")
        state = Copied(Place(self.state), number - 1, (number - 1,)) if number else Blank(Place(self.state), "0")
        return Cycle(self.question, number, (number,), (word, state))

    def _record_training(self, length: int) -> Tape:
        tape = Tape(self.layout.layers)
        hidden = self._listen(tape, length, self.recipe.jitter)
        tape.record(Decoded(self.answer))
        self.learn_answer(tape, self.answer_layer, hidden, self._answers, length)
        return tape

    def _slots(self, question: Structure) -> list[int]:
        return [self.words.number[str(word)] for word in question]

    def training_rows(self, stage: Stage) -> list[int]:
        rows = super().training_rows(stage)
        if not self.settings.balance_answers:
            return rows
        answers = self.dataset.structures[self.answer]
        counts = Counter(answers[row] for row in rows)
        most = max(counts.values(), default=0)
        repeated = []
        for row in rows:
            repeated += [row] * min(round(most / counts[answers[row]]), _MOST_REPEATS)
        return repeated


def _check(words: int, answers: int, cells: list[str], hidden: int) -> None:
    if words > hidden:
        raise UserError(
            f"hidden: each of the {words} input words drives a hidden unit of its own, "
            f"so there must be {words} hidden units or more, not {hidden}."
        )
    if not 1 <= answers <= MAX_CODE_WIDTH or not words:
        raise UserError(f"corpus: it needs questions, and 1 to {MAX_CODE_WIDTH:,} different answers.")
    for number, cell in enumerate(cells, 1):
        if len(cell.split()) > 1:
            raise UserError(f"corpus, row {number}: the answer {excerpt(cell)} should be one word.")
