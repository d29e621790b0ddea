"""The gated encoder-decoder: one state stands for the sentence, and the decoder is fed its own last word."""

from collections import Counter
from itertools import cycle, islice
from typing import Literal

import numpy as np

from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints, Layer
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Tape
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH, MAX_HIDDEN
from raamsim.models.common.decoding import NO_WORD, STOP, UNFINISHED, Decoding, Level, OneUnitEach
from raamsim.models.common.groups import Group, Role
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.settings import Settings, Stage, setting
from raamsim.models.common.specs import Route, TranslateSpec
from raamsim.models.gated.tapes import Cell, Direction, as_shown, decoding_turn, encode, learn_to_decode


class GatedSpec(TranslateSpec):
    """An encoder for one column and a decoder for another. It learns its own word codes."""

    kind: Literal["gated"]


class GatedSettings(Settings):
    code_units: int = setting(
        32, "Units in a word's code", "The size of the codes that it learns.", "gated", "basic", ge=1, le=MAX_HIDDEN
    )
    rare_share: float = setting(
        0.0,
        "Share for rare words",
        "Training items with a word that no other has are repeated, until they make up this share of an epoch.",
        "gated",
        ge=0,
        le=0.5,
    )


# A decoding that is this much longer than any item has run away.
_RUNAWAY_RATIO = 1.25


class GatedNetwork(Network):
    """Translates with gated cells. `directions` has the encoder and the decoder of each route, by its source column."""

    spec: GatedSpec
    settings: GatedSettings

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.state = Group.plain("state", "hidden", None, self.settings.hidden)
        self._zeros = self.constants.add(np.zeros(self.state.size))
        self._ones = self.constants.add(np.ones(self.state.size))
        self._words = {column: self.constants.add_one_hot(len(self.words_of(column))) for column in self.spec.columns}
        self.directions = {}
        for route in self.routes:
            encoder, decoder = self._add_cell(route.source, "encoder"), self._add_cell(route.target, "decoder")
            read_out = self._add(f"{route.target} read-out", self.state, self._word_units(route.target, "output"))
            self.directions[route.source] = Direction(encoder, decoder, read_out)
        self.weights = self.first_weights()

    def space(self, column: str) -> Group:
        return self.state

    def word_vectors(self, column: str) -> Floats:
        cells = [cell for direction in self.directions.values() for cell in (direction.encoder, direction.decoder)]
        codes = next(cell.codes for cell in cells if cell.column == column)
        return np.asarray((self.weights.matrix(codes).T + self.weights.bias(codes))[:-1])

    def words_of(self, column: str) -> list[str]:
        """In the order of their units. The last is the end mark."""
        return [*self.language(column).vocabulary.words, STOP]

    def encoding(self, column: str, structure: Structure) -> Item:
        def record() -> Tape:
            tape = Tape()
            state = encode(tape, self.directions[column].encoder, self._zeros, len(structure))
            tape.result = tape.mix(0.5, state, 0.5, tape.fetch(self._ones))
            return tape

        return self.cached(("encoding", column, len(structure)), record), self._slots(column, structure)

    def presented(self, stage: Stage) -> Ints:
        """Return an epoch's rows. Those with a word that no other has are repeated, up to the share for rare words."""
        rows, share = super().presented(stage), self.settings.rare_share
        if not share:
            return rows
        sentences = self.dataset.structures[self.spec.source]
        items_with = Counter(word for row in rows for word in set(sentences[row]))
        rare = [row for row in rows if any(items_with[word] == 1 for word in sentences[row])]
        wanted = round((len(rows) - len(rare)) * share / (1 - share))
        return np.array([*rows, *islice(cycle(rare), max(0, wanted - len(rare)))], np.int64)

    def training_item(self, stage: Stage, row: int) -> Item:
        items = {column: self.dataset.structures[column][row] for column in self.spec.columns}
        slots: list[int] = []
        for route in self.routes:
            given, wanted = (self._slots(column, items[column]) for column in (route.source, route.target))
            end = len(self.language(route.target).vocabulary.words)
            slots += [*given, end, *wanted, end]
        lengths = {column: len(item) for column, item in items.items()}
        return self.cached(("training", *lengths.values()), lambda: self._record_training(lengths)), slots

    def turn_of(self, route: Route) -> Program:
        """One turn of a route's decoder."""
        direction = self.directions[route.source]
        return self.cached(("turn", route.name), lambda: Program(self.constants, [(decoding_turn(direction), [])]))

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        """Each pass of the loop gives the next word of every item that hasn't ended."""
        words, read_out = self.words_of(route.target), self.directions[route.source].read_out
        end, widths = len(words) - 1, [len(words), self.state.size]
        owners, last = np.arange(len(representations)), np.full(len(representations), end)
        states = 2 * representations - 1
        said: list[list[str]] = [[] for _ in owners]
        levels = []
        for _ in range(most_cycles or self._most_turns(route.target)):
            given = np.zeros((len(owners), sum(widths)), np.float32)
            given[np.arange(len(owners)), last] = 1
            given[:, len(words) :] = states
            chances, after = np.split(self.turn_of(route).evaluate(self.weights, sum(widths), given), [len(words)], 1)
            last = chances.argmax(axis=1)
            goes_on = last != end
            read = np.column_stack([last, np.full(len(last), NO_WORD)])
            deeper = np.column_stack([np.zeros_like(goes_on), goes_on])
            outputs = np.hstack([chances, as_shown(after)])
            levels.append(Level(read_out, owners, as_shown(states), outputs, read, deeper, deeper.astype(np.float32)))
            owners, last, states = owners[goes_on], last[goes_on], after[goes_on]
            for owner, number in zip(owners.tolist(), last.tolist(), strict=True):
                said[owner].append(words[number])
            if not len(owners):
                break
        ran_away = np.isin(np.arange(len(said)), owners)
        for owner in owners.tolist():
            said[owner].append(UNFINISHED)
        return Decoding([tuple(item) for item in said], ran_away, levels, OneUnitEach(words), widths, is_forward=True)

    def _most_turns(self, column: str) -> int:
        longest = self.cached(("longest", column), lambda: max(map(len, self.dataset.structures[column])))
        return round(longest * _RUNAWAY_RATIO) + 2

    def _record_training(self, lengths: dict[str, int]) -> Tape:
        tape, slot = Tape(self.layout.layers), 0
        for source, direction in self.directions.items():
            target = direction.decoder.column
            state = encode(tape, direction.encoder, self._zeros, lengths[source], slot)
            learn_to_decode(tape, direction, state, lengths[target], slot + lengths[source])
            slot += lengths[source] + lengths[target] + 2
        tape.learn()
        return tape

    def _slots(self, column: str, sentence: Structure) -> list[int]:
        number = self.language(column).vocabulary.number
        return [number[str(word)] for word in sentence]

    def _word_units(self, column: str, role: Role) -> Group:
        words = self.words_of(column)
        if not 1 < len(words) <= MAX_CODE_WIDTH:
            raise UserError(f'corpus: the column "{column}" needs 1 to {MAX_CODE_WIDTH - 1:,} different words.')
        return Group.of_words(f"{column} {role}", role, self.colour(column), words)

    def _add_cell(self, column: str, job: str) -> Cell:
        name, colour, size = f"{column} {job}", self.colour(column), self.state.size
        word_units, code = self._word_units(column, "input"), ("code", self.settings.code_units)
        codes = Group(f"{name} code", "inner", colour, (code,))
        both = Group(f"{name} code and state", "inner", colour, (code, ("state", size)))
        gates = Group(f"{name} gates", "inner", colour, (("reset", size), ("update", size)))
        let_in = Group(f"{name} code and reset state", "inner", colour, (code, ("state", size)))
        return Cell(
            column,
            self._words[column],
            word_units,
            self.state,
            codes=self._add(f"{name} codes", word_units, codes),
            gates=self._add(f"{name} gates", both, gates),
            proposal=self._add(f"{name} proposal", let_in, self.state),
        )

    def _add(self, name: str, source: Group, target: Group) -> Layer:
        """Add a layer whose inputs are not centred on 0.5, because the state is centred on 0 already."""
        return self.add_layer(name, source, target, centred_from=source.size, softmax=target.role == "output")
