"""The gated network, for each of its three tasks. One state stands for all the words so far."""

from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from raamsim.engine.layers import Floats, Ints, Layer
from raamsim.engine.program import Program
from raamsim.engine.tape import Table, Tape, Vector, VectorList
from raamsim.limits import MAX_HIDDEN
from raamsim.models.common.decoding import Decoding
from raamsim.models.common.groups import Group
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.predicting import PredictingNetwork, StreamSettings
from raamsim.models.common.settings import Settings, setting
from raamsim.models.common.specs import AnswerSpec, NetworkSpec, NextWordSpec, Route, TranslateSpec
from raamsim.models.common.word_by_word import WordByWordNetwork, WordByWordSettings
from raamsim.models.gated.tapes import Cell, encode, next_state


class GatedCells(NetworkSpec):
    """Marks a network that has gated cells, and so their settings."""

    @property
    def traits(self) -> set[str]:
        return super().traits | {"gated"}


class GatedSpec(GatedCells, TranslateSpec):
    """An encoder for one column and a decoder for another. It learns its own word codes."""

    kind: Literal["gated"]


class GatedAnswerSpec(GatedCells, AnswerSpec):
    """A gated encoder reads a question, and the answer is read from its last state."""

    kind: Literal["gated-answer"]


class GatedNextWordSpec(GatedCells, NextWordSpec):
    """A gated encoder reads a sentence, and the next word is read from each of its states."""

    kind: Literal["gated-next-word"]


class CellSettings(Settings):
    code_units: int = setting(
        32, "Units in a word's code", "The size of the codes that it learns.", "gated", "basic", ge=1, le=MAX_HIDDEN
    )


class GatedSettings(WordByWordSettings, CellSettings):
    """The settings of a gated network that translates."""


class GatedStreamSettings(StreamSettings, CellSettings):
    """The settings of a gated network that predicts the next word."""


def add_cell(network: Network, name: str, column: str, words: Table, word_units: Group) -> Cell:
    """Add the three layers of an encoder or a decoder."""
    assert isinstance(network.settings, CellSettings)
    state, colour, code = network.space(column), network.colour(column), ("code", network.settings.code_units)
    both = Group(f"{name} code and state", "inner", colour, (code, ("state", state.size)))
    gates = Group(f"{name} gates", "inner", colour, (("reset", state.size), ("update", state.size)))
    let_in = Group(f"{name} code and reset state", "inner", colour, both.parts)
    # No input is centred on 0.5, because the state is centred on 0 already.
    return Cell(
        column,
        words,
        network.constants.add(np.zeros(state.size)),
        word_units,
        state,
        network.add_layer(
            f"{name} codes", word_units, Group(f"{name} code", "inner", colour, (code,)), word_units.size
        ),
        network.add_layer(f"{name} gates", both, gates, both.size),
        network.add_layer(f"{name} proposal", let_in, state, let_in.size),
    )


class DecoderMemory(NamedTuple):
    """The decoder's state, and all the encoder's states if it can look back at them."""

    latest: Vector
    earlier: VectorList | None = None


class GatedNetwork(WordByWordNetwork):
    """Translates through one state. `encoders` and `decoders` are kept by the columns whose words they take."""

    span = 1.0

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.encoders: dict[str, Cell] = {}
        self.decoders: dict[str, Cell] = {}
        for route in self.routes:
            self.encoders[route.source] = self._add_cell(route.source, "encoder")
            self.decoders[route.target] = self._add_cell(route.target, "decoder")
            self.add_output(route.target)
        self.weights = self.first_weights()

    def add_output(self, column: str) -> None:
        """Add what leads from a decoder's state to its words."""
        self.add_read_out(column, self.hidden)

    def read(self, tape: Tape, route: Route, length: int, turns: int, first_slot: int) -> DecoderMemory:
        return DecoderMemory(encode(tape, self.encoders[route.source], length, first_slot)[-1])

    def take_turn(self, tape: Tape, route: Route, memory: DecoderMemory, word: Vector) -> tuple[DecoderMemory, Vector]:
        state = next_state(tape, self.decoders[route.target], word, memory.latest)
        return DecoderMemory(state, memory.earlier), state

    def represent(self, tape: Tape, route: Route, length: int) -> Vector:
        return self.read(tape, route, length, 0, 0).latest

    def code_layer(self, column: str) -> Layer:
        return (self.encoders if column == self.spec.source else self.decoders)[column].codes

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        states = self.as_computed(representations)

        def record(turns: int) -> Program:
            tape = Tape()
            self.say(tape, route, DecoderMemory(tape.given(self.hidden.size)), turns, slot=0)
            return Program(self.constants, [(tape, self.slots(route, ()))])

        def play(items: Ints, turns: int) -> Floats:
            program = self.cached(("decoding", route.name, turns), partial(record, turns))
            return program.evaluate(self.weights, turns * self.read_outs[route.target].outputs, states[items])

        return self.decoding(route.target, len(states), play, most_cycles)

    def _add_cell(self, column: str, job: str) -> Cell:
        return add_cell(self, f"{column} {job}", column, self.word_codes[column], self.word_units(column, "input"))


class GatedAnswering(OneWordNetwork):
    """Reads the answer from the last state of one encoder."""

    span = 1.0

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        word_units = Group.of_words("words", "input", 0, self.words.words)
        self.encoder = add_cell(self, "encoder", self.question, self.word_codes, word_units)
        self.add_read_out("read-out", label=self.answer)
        self.weights = self.first_weights()

    def listen(self, tape: Tape, length: Any, is_training: bool) -> Vector:
        return encode(tape, self.encoder, length)[-1]


class GatedPredicting(PredictingNetwork, GatedAnswering):
    """Reads the next word from every state of one encoder."""

    def hear(self, tape: Tape, length: int, run_up: int) -> list[Vector]:
        return encode(tape, self.encoder, length)
