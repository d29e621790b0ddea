"""The gated network, for each of its three tasks. One state stands for all the words so far."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from raamsim.engine.layers import Floats, Ints, Layer
from raamsim.engine.tape import Table, Tape, Vector, VectorList
from raamsim.importing.corpora import Imported
from raamsim.limits import MAX_HIDDEN
from raamsim.models.common import defaults
from raamsim.models.common.decoding import Decoding
from raamsim.models.common.defaults import FEW_EPOCHS, column_sizes, quick_parts
from raamsim.models.common.events import Blank, Copied, Cycle, Inner, Produced
from raamsim.models.common.groups import Group, Place
from raamsim.models.common.kind import Architecture, later_kind
from raamsim.models.common.narrator import Narrator, phrases
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.predicting import PredictingNarrator, PredictingNetwork
from raamsim.models.common.settings import Settings, setting
from raamsim.models.common.specs import AnswerSpec, NextWordSpec, Route, TranslateSpec
from raamsim.models.common.trace import Step
from raamsim.models.common.word_by_word import WordByWordNarrator, WordByWordNetwork
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import AnswerTask, TranslateTask

# The state runs from -1 to 1. Every view shows it from 0 to 1, so the state that it starts from looks like this.
_EMPTY_AS_SHOWN = 0.5


class CellSettings(Settings):
    code_units: int = setting(
        32, "Units in a word's code", "The size of the codes that it learns.", tier="basic", ge=1, le=MAX_HIDDEN
    )


class Cell:
    """An encoder or a decoder, which adds its three layers to a network. `words` has a row for each word."""

    def __init__(self, network: Network, name: str, column: str, words: Table, word_units: Group) -> None:
        assert isinstance(network.settings, CellSettings)
        self.column, self.words, self.word_units = column, words, word_units
        self.state_units = state = network.space(column)
        self._zeros = network.constants.add(np.zeros(state.size))
        colour = network.colour(column)
        code = Group(f"{name} code", "inner", colour, (("code", network.settings.code_units),))
        both = Group(f"{name} code and state", "inner", colour, (*code.parts, ("state", state.size)))
        gates = Group(f"{name} gates", "inner", colour, (("reset", state.size), ("update", state.size)))
        let_in = Group(f"{name} code and reset state", "inner", colour, both.parts)
        # No input is centred on 0.5, because the state is centred on 0 already.
        self.codes = network.add_layer(f"{name} codes", word_units, code, word_units.size)
        self.gates = network.add_layer(f"{name} gates", both, gates, both.size)
        self.proposal = network.add_layer(f"{name} proposal", let_in, state, let_in.size)

    def next_state(self, tape: Tape, word: Vector, state: Vector) -> Vector:
        """Record one use of the cell. Each unit's next state lies between its old one and a proposal."""
        code = tape.apply(self.codes, word, squash="none")
        gates = tape.apply(self.gates, tape.join(code, state))
        reset, update = tape.split(gates, [state.width, state.width])
        proposal = tape.apply(self.proposal, tape.join(code, tape.product(reset, state)), squash="tanh")
        change = tape.product(update, tape.mix(1, proposal, -1, state))
        after = tape.mix(1, state, 1, change)
        for name, vector in {"code": code, "reset": reset, "update": update, "proposal": proposal}.items():
            tape.record(Inner(name, vector))
        tape.record(Produced(after))
        tape.steps += 1
        return after

    def encode(self, tape: Tape, length: int, first_slot: int = 0) -> list[Vector]:
        """Record the reading of some words, and return the state after each."""
        states, place = [tape.fetch(self._zeros)], Place(self.state_units)
        for number in range(length):
            earlier = Copied(place, number - 1) if number else Blank(place, "empty", _EMPTY_AS_SHOWN)
            tape.record(Cycle.of_word(self.column, number, self.word_units, earlier))
            states.append(self.next_state(tape, tape.fetch(self.words, first_slot + number), states[-1]))
        return states[1:]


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

    def add_output(self, column: str) -> None:
        """Add what leads from a decoder's state to its words."""
        self.add_read_out(column, self.hidden)

    def read(self, tape: Tape, route: Route, length: int, turns: int, first_slot: int) -> DecoderMemory:
        return DecoderMemory(self.encoders[route.source].encode(tape, length, first_slot)[-1])

    def take_turn(self, tape: Tape, route: Route, memory: DecoderMemory, word: Vector) -> tuple[DecoderMemory, Vector]:
        state = self.decoders[route.target].next_state(tape, word, memory.latest)
        return DecoderMemory(state, memory.earlier), state

    def represent(self, tape: Tape, route: Route, length: int) -> Vector:
        return self.read(tape, route, length, 0, 0).latest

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
        cell = Cell(self, f"{column} {job}", column, self.word_codes[column], self.word_units(column, "input"))
        self.code_layers.setdefault(column, cell.codes)
        return cell


class GatedAnswering(OneWordNetwork):
    """Reads the answer from the last state of one encoder."""

    span = 1.0

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        word_units = Group.of_words("words", "input", 0, self.words.words)
        self.encoder = Cell(self, "encoder", self.question, self.word_codes, word_units)
        self.add_read_out("read-out", label=self.answer)

    def listen(self, tape: Tape, length: Any, is_training: bool) -> Vector:
        return self.encoder.encode(tape, length)[-1]


class GatedPredicting(PredictingNetwork, GatedAnswering):
    """Reads the next word from every state of one encoder."""

    def hear(self, tape: Tape, length: int, run_up: int) -> list[Vector]:
        return self.encoder.encode(tape, length)


class CellNarrator(Narrator):
    """Captions the steps of a gated encoder."""

    shows_guesses = True
    encoding_actor, output_actor = "gated encoder", "read-out"

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        step.detail = "Two gates decide how much of the old state is used, and how much is replaced."


class GatedPredictingNarrator(CellNarrator, PredictingNarrator):
    """Captions the steps of a gated network that predicts the next word."""


class GatedNarrator(WordByWordNarrator, CellNarrator):
    network: GatedNetwork
    shows_guesses = False

    def layer_title(self, layer: Layer) -> str:
        is_encoder = any(layer in (cell.codes, cell.gates, cell.proposal) for cell in self.network.encoders.values())
        return "gated encoder" if is_encoder else "gated decoder"

    def explain_turn(self, step: Step) -> str:
        return f"Its input was {phrases(step.inputs[1:])}, and it gives the most probable word from its new state."


_CODE_UNITS = 16
_UPDATES = 2_600
_SPELLED_UPDATES, _SPELLED_UPDATES_PER_ITEM = 5_000, 3
# Decay alone would shrink a weight to about a third in so many epochs.
# Much faster, and an item's letters are forgotten before it comes round again.
_EPOCHS_REMEMBERED, _LEAST_DECAY, _MOST_DECAY = 8, 0.05, 0.5


def design(data: Imported) -> dict[str, Any]:
    """Choose the network and the training for imported pairs."""
    network, items = defaults.translating("gated", data), data.training_count
    batch, decay = defaults.batch_size(data), 0.2
    hidden, batches = 64, items / batch
    epochs = _UPDATES / batches
    rate = 0.01 if epochs < FEW_EPOCHS else 0.015
    if defaults.is_spelled_out(data):
        # A letter says little by itself, so the network must be larger, and learn for longer and more gently.
        hidden = 64 if items < 250 else 96 if items < 1_000 else 128
        rate = round(0.8 / hidden, 4)
        decay = round(float(np.clip(1 / (rate * batches * _EPOCHS_REMEMBERED), _LEAST_DECAY, _MOST_DECAY)), 2)
        updates = _SPELLED_UPDATES + _SPELLED_UPDATES_PER_ITEM * items
        epochs = gated_epochs(data, updates, 2, hidden)
    return gated_parts(network, {"hidden": hidden}, epochs, rate, batch, decay)


def design_answering(data: Imported) -> dict[str, Any]:
    """Choose the network and the training for imported questions."""
    network, epochs = defaults.answering("gated-answer", data), gated_epochs(data, 4_000, 1, hidden=64)
    return gated_parts(network, {"hidden": 64}, epochs, 0.01, defaults.batch_size(data), decay=0.1)


def design_predicting(data: Imported) -> dict[str, Any]:
    """Choose the network and the training for imported sentences."""
    network, (stream, epochs) = defaults.predicting("gated-next-word", data), defaults.stream_and_epochs(data)
    rate, decay = (0.01, 0.1) if data.grammar else (0.003, 1)
    return gated_parts(network, {"hidden": 64, "stream": stream}, epochs, rate, 16, decay)


def gated_parts(
    network: dict[str, Any], settings: dict[str, int], epochs: float, rate: float, batch: int, decay: float
) -> dict[str, Any]:
    """Return a scenario's parts, with the size of the codes and of the first weights added."""
    settings, span = settings | {"code_units": _CODE_UNITS}, round(2 / math.sqrt(settings["hidden"]), 2)
    return quick_parts(network, settings, epochs, rate, batch=batch, decay=decay, weight_range=span)


def gated_epochs(data: Imported, batches: int, columns: int, hidden: int) -> float:
    """Return the epochs for so many batches. Each word uses the weights of the gates, and those of the words."""
    of_gates = 3 * (hidden + _CODE_UNITS) * hidden
    return defaults.epochs_for(data, batches, column_sizes(data, columns), lambda words: of_gates + hidden * words)


GatedSpec = TranslateSpec.for_kind(
    "gated", "An encoder for one column and a decoder for another. It learns its own word codes."
)
GatedAnswerSpec = AnswerSpec.for_kind(
    "gated-answer", "A gated encoder reads a question, and the answer is read from its last state."
)
GatedNextWordSpec = NextWordSpec.for_kind(
    "gated-next-word", "A gated encoder reads a sentence, and the next word is read from each of its states."
)
_offer = partial(Architecture.usual, "gated")
_PAIRS = _offer("Pairs: a gated encoder-decoder, as of 2014", TranslateTask, design)
_QUESTIONS = _offer("Questions: a gated network", AnswerTask, design_answering)
_SENTENCES = _offer("Sentences: a gated network predicts the next word", NextWordTask, design_predicting)
GATED = (
    later_kind(GatedSpec, GatedNetwork, CellSettings, GatedNarrator, _PAIRS),
    later_kind(GatedAnswerSpec, GatedAnswering, CellSettings, CellNarrator, _QUESTIONS),
    later_kind(GatedNextWordSpec, GatedPredicting, CellSettings, GatedPredictingNarrator, _SENTENCES),
)
