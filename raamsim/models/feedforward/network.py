"""An encoder squeezes one word into the hidden units, and a decoder reads an answer from them."""

from typing import Literal

from raamsim.data.corpus import Corpus
from raamsim.data.language import Language
from raamsim.data.lexicon import Vocabulary
from raamsim.data.spec import Name
from raamsim.data.text import excerpt
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats
from raamsim.engine.program import Item
from raamsim.engine.tape import Tape
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH
from raamsim.models.common.decoding import Decoding, OneUnitEach
from raamsim.models.common.events import Cycle, Decoded, Heard
from raamsim.models.common.groups import Group, Place, units_by_word
from raamsim.models.common.network import Blueprint, Network, Query
from raamsim.models.common.settings import Stage
from raamsim.models.common.specs import Lexicons, NetworkSpec, Route, words_of


class FeedForwardSpec(NetworkSpec):
    """One word in and one word out, with a unit for each. Nothing is kept from one word to the next."""

    kind: Literal["feed-forward"]
    word: Name = "word"
    answer: Name = "answer"

    @property
    def columns(self) -> list[str]:
        return [self.word, self.answer]

    @property
    def one_word_columns(self) -> list[str]:
        return self.columns

    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        return {column: Language(Vocabulary(words_of(corpus, column))) for column in self.columns}


class FeedForward(Network):
    spec: FeedForwardSpec

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self._check_corpus()
        word, answer = self.spec.columns
        words, answers = self.language(word).vocabulary.words, self.language(answer).vocabulary.words
        self.routes = [Route(name=f"{word}-{answer}", source=word, target=answer)]
        self.input = Group("input", "input", 0, (("", len(words)),), tuple(words))
        self.hidden = Group("hidden", "hidden", None, (("", self.settings.hidden),))
        self.output = Group("output", "output", 1, (("", len(answers)),), tuple(answers))
        self.encoder = self.add_layer("encoder", self.input, self.hidden)
        self.decoder = self.add_layer("decoder", self.hidden, self.output, self.settings.hidden)
        self.codebook = OneUnitEach(answers)
        self._word_codes = self.constants.add_one_hot(len(words))
        self._answer_codes = self.constants.add_one_hot(len(answers))
        self.weights = self.first_weights()

    @property
    def encoded_columns(self) -> list[str]:
        return [self.spec.word]

    def space(self, column: str) -> Group:
        return self.hidden

    def word_units(self) -> dict[tuple[str, str], int]:
        return units_by_word(self.input, self.output)

    def query(self, text: str, route: str | None = None) -> Query:
        query = super().query(text, route)
        if len(query.structure) > 1:
            raise UserError("This network takes just one word: it has nowhere to keep the word before.")
        return query

    def encoding(self, column: str, structure: Structure) -> Item:
        return self.tape("encoding", lambda: self._encode(Tape())), [self.unit_of(column, structure)]

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        return self.read_out(self.decoder, self.codebook, representations)

    def training_item(self, stage: Stage, row: int) -> Item | None:
        cells = {column: self.dataset.structures[column][row] for column in self.spec.columns}
        if self.dataset.held_out[row] or not all(cells.values()):
            return None
        slots = [self.unit_of(column, structure) for column, structure in cells.items()]
        return self.tape("training", self._record_training), slots

    def unit_of(self, column: str, structure: Structure) -> int:
        """The number of the unit that stands for an item's one word."""
        return self.language(column).vocabulary.number[str(structure[0])]

    def _encode(self, tape: Tape) -> Tape:
        tape.record(Cycle(self.spec.word, 0, (0,), (Heard(Place(self.input), (0,)),)))
        tape.result = tape.apply(self.encoder, tape.fetch(self._word_codes, slot=0))
        tape.steps += 1
        return tape

    def _record_training(self) -> Tape:
        tape = self._encode(Tape(self.layout.layers))
        tape.record(Decoded(self.spec.answer))
        self.learn_answer(tape, self.decoder, tape.result, self._answer_codes, slot=1)
        return tape

    def _check_corpus(self) -> None:
        for column in self.spec.columns:
            if not 1 <= len(self.language(column).vocabulary.words) <= MAX_CODE_WIDTH:
                raise UserError(f'corpus: the column "{column}" needs 1 to {MAX_CODE_WIDTH:,} different words.')
            for row, structure in enumerate(self.dataset.structures[column]):
                if len(structure) > 1:
                    cell = excerpt(self.dataset.text(column, row))
                    raise UserError(f"corpus, row {row + 1}: {cell} should be one word.")
