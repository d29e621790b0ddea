"""Allen's recurrent network: a word each cycle, then an empty cycle, then an answer."""

from __future__ import annotations

from collections import Counter

import numpy as np

from raamsim.data.corpus import Corpus
from raamsim.data.dataset import Dataset, Mask
from raamsim.data.language import Language
from raamsim.data.lexicon import Vocabulary
from raamsim.data.text import excerpt, tidy
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Layer
from raamsim.engine.program import Item
from raamsim.engine.tape import Tape, Vector
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH
from raamsim.models.common.decoding import Decoding, Level, OneUnitEach
from raamsim.models.common.network import Group, Network
from raamsim.models.common.settings import Recipe, RecipeName, Settings, Stage
from raamsim.models.common.specs import RecurrentSpec, Route


def words_of(corpus: Corpus, column: str) -> list[str]:
    return list(dict.fromkeys(word for word in tidy(" ".join(corpus.cells(column))).split()))


def input_words(spec: RecurrentSpec, corpus: Corpus) -> list[str]:
    return list(dict.fromkeys(words_of(corpus, spec.question) + spec.spare_inputs))


def languages_of(spec: RecurrentSpec, corpus: Corpus) -> dict[str, Language]:
    words = {spec.question: input_words(spec, corpus), spec.answer: words_of(corpus, spec.answer)}
    return {column: Language(Vocabulary(words[column]), notation=spec.notation) for column in words}


class Recurrent(Network):
    def __init__(
        self,
        spec: RecurrentSpec,
        corpus: Corpus,
        held_out: Mask,
        settings: Settings,
        recipe_name: RecipeName,
        recipe: Recipe,
    ) -> None:
        super().__init__(settings, recipe_name, recipe)
        self.question, self.answer = spec.question, spec.answer
        words, answers = input_words(spec, corpus), words_of(corpus, spec.answer)
        _check(len(words), len(answers), corpus.cells(spec.answer), settings.hidden)
        self.codebook = OneUnitEach(answers)
        languages = languages_of(spec, corpus)
        self.words = languages[spec.question].vocabulary
        self.dataset = Dataset(corpus, languages, held_out)
        name = f"{spec.question}-{spec.answer}"
        self.routes = [Route(name=name, source=spec.question, target=spec.answer)]

        size = (("", settings.hidden),)
        self.input = Group("word", "input", 0, (("", len(words)),), tuple(words))
        self.state = Group("state", "state", 2, size)
        self.hidden = Group("hidden", "hidden", None, size)
        self.output = Group("answer", "output", 1, (("", len(answers)),), tuple(answers))
        self.state_layer = self.add_layer("state to hidden", self.state, self.hidden, settings.hidden)
        self.answer_layer = self.add_layer("hidden to answer", self.hidden, self.output, settings.hidden)

        # A row for each word, and a last one for the empty cycle.
        self.fixed_inputs = np.zeros((len(words) + 1, settings.hidden), np.float32)
        self.fixed_inputs[:, : len(words)] = settings.input_off
        np.fill_diagonal(self.fixed_inputs[:-1], settings.input_on)
        self._inputs = self.constants.add(self.fixed_inputs)
        self._silence = self.constants.add(self.fixed_inputs[-1])
        self._no_state = self.constants.add(np.zeros(settings.hidden))
        self._answers = self.constants.add(np.eye(len(answers)))
        self.weights = self.first_weights()

    @property
    def encoded_columns(self) -> list[str]:
        return [self.question]

    def space(self, column: str) -> Group:
        return self.hidden

    def colour(self, column: str) -> int:
        return int(column == self.answer)

    def word_units(self) -> dict[tuple[str, str], int]:
        groups = self.input, self.output
        return {(g.role, word): unit for g in groups for unit, word in enumerate(g.unit_names)}

    def kind(self, route: Route) -> str:
        return "answer"

    def encoding(self, column: str, structure: Structure) -> Item:
        def record() -> Tape:
            tape = Tape()
            tape.result = self._listen(tape, len(structure), jitter=0)
            return tape

        return self.cached(("encoding", len(structure)), record), self._slots(structure)

    def training_item(self, stage: Stage, row: int) -> Item | None:
        question, answer = (self.dataset.structures[c][row] for c in (self.question, self.answer))
        if self.dataset.held_out[row] or not (question and answer):
            return None
        tape = self.cached(("lesson", len(question)), lambda: self._record_lesson(len(question)))
        answers = self.language(self.answer).vocabulary.number
        return tape, [*self._slots(question), answers[str(answer[0])]]

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        count = len(representations)
        outputs = self.through([self.answer_layer], representations)
        words = self.codebook.nearest(outputs)[:, None]
        ends = np.zeros((count, 1), bool), np.zeros((count, 1), np.float32)
        level = Level(self.answer_layer, np.arange(count), representations, outputs, words, *ends)
        structures: list[Structure] = [(self.codebook.words[at],) for at in words[:, 0].tolist()]
        return Decoding(structures, ends[0][:, 0], [level], self.codebook, [self.output.size])

    def is_softmax(self, layer: Layer) -> bool:
        return layer == self.answer_layer and self.recipe_name == "quick"

    def _listen(self, tape: Tape, length: int, jitter: float) -> Vector:
        """Returns the hidden activity of the empty cycle."""
        state = hidden = tape.fetch_zeros(self._no_state)
        for cycle in range(length + 1):
            tape.note("encode", self.question, cycle)
            if cycle:
                state = tape.mix(self.settings.beta, hidden, self.settings.mu, state)
            if self.recipe_name == "paper":
                state = tape.detach(state)
            word = tape.fetch(self._inputs, cycle) if cycle < length else tape.fetch(self._silence)
            hidden = tape.apply(self.state_layer, state, extra=word)
            hidden = tape.add_noise(hidden, jitter, scale=tape.net_input(hidden))
            tape.steps += 1
        return hidden

    def _record_lesson(self, length: int) -> Tape:
        tape = Tape(self.layout.layers)
        hidden = self._listen(tape, length, self.recipe.jitter)
        tape.note("decode", self.answer, 0)
        is_softmax = self.is_softmax(self.answer_layer)
        output = tape.apply(self.answer_layer, hidden, softmax=is_softmax)
        compare = tape.compare_cross_entropy if is_softmax else tape.compare
        compare(output, tape.fetch(self._answers, length))
        tape.learn()
        return tape

    def _slots(self, question: Structure) -> list[int]:
        return [self.words.number[str(word)] for word in question]

    def _training_rows(self, stage: Stage) -> list[int]:
        rows = super()._training_rows(stage)
        if not self.settings.balance_answers:
            return rows
        answers = self.dataset.structures[self.answer]
        counts = Counter(answers[row] for row in rows)
        most = max(counts.values(), default=0)
        return [row for row in rows for _ in range(min(round(most / counts[answers[row]]), 20))]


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
