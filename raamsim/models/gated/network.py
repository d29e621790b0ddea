"""The gated network, for each of its three tasks. One state stands for all the words so far."""

from typing import Any, NamedTuple

import numpy as np

from raamsim.engine.layers import Floats, Ints, Layer
from raamsim.engine.tape import Table, Tape, Vector, VectorList
from raamsim.limits import MAX_HIDDEN
from raamsim.models.common.decoding import Decoding
from raamsim.models.common.events import Blank, Copied, Cycle, Heard, Inner, Produced
from raamsim.models.common.groups import Group, Place
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.predicting import PredictingNetwork
from raamsim.models.common.settings import Settings, setting
from raamsim.models.common.specs import Route
from raamsim.models.common.word_by_word import WordByWordNetwork

# The state runs from -1 to 1. Every view shows it from 0 to 1, so the state that it starts from looks like this.
_EMPTY_AS_SHOWN = 0.5


class Cell(NamedTuple):
    """An encoder or a decoder. `words` has a row for each word of its column, and `zeros` is its first state."""

    column: str
    words: Table
    zeros: Table
    word_units: Group
    state_units: Group
    codes: Layer
    gates: Layer
    proposal: Layer


def next_state(tape: Tape, cell: Cell, word: Vector, state: Vector) -> Vector:
    """Record one use of a cell. Each unit's next state lies between its old one and a proposal."""
    code = tape.apply(cell.codes, word, squash="none")
    gates = tape.apply(cell.gates, tape.join(code, state))
    reset, update = tape.split(gates, [state.width, state.width])
    proposal = tape.apply(cell.proposal, tape.join(code, tape.product(reset, state)), squash="tanh")
    change = tape.product(update, tape.mix(1, proposal, -1, state))
    after = tape.mix(1, state, 1, change)
    for name, vector in {"code": code, "reset": reset, "update": update, "proposal": proposal}.items():
        tape.record(Inner(name, vector))
    tape.record(Produced(after))
    tape.steps += 1
    return after


def encode(tape: Tape, cell: Cell, length: int, first_slot: int = 0) -> list[Vector]:
    """Record the reading of some words, and return the state after each."""
    states, place = [tape.fetch(cell.zeros)], Place(cell.state_units)
    for number in range(length):
        earlier = Copied(place, number - 1) if number else Blank(place, "empty", _EMPTY_AS_SHOWN)
        tape.record(Cycle(cell.column, number, (number,), (Heard(Place(cell.word_units), (number,)), earlier)))
        states.append(next_state(tape, cell, tape.fetch(cell.words, first_slot + number), states[-1]))
    return states[1:]


class CellSettings(Settings):
    code_units: int = setting(
        32, "Units in a word's code", "The size of the codes that it learns.", tier="basic", ge=1, le=MAX_HIDDEN
    )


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

        def play(items: Ints, turns: int) -> Floats:
            def record(tape: Tape) -> Vector:
                memory = DecoderMemory(tape.given(self.hidden.size))
                return tape.join(*self.say(tape, route, memory, turns, slot=0, is_taught=False))

            program = self.vector_program(("decoding", route.name, turns), record, self.slots(route, ()))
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
