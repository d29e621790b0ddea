"""A gated recurrent unit (GRU), and its training, written as the tapes that it records."""

from typing import NamedTuple

from raamsim.engine.layers import Floats, Layer
from raamsim.engine.tape import Table, Tape, Vector
from raamsim.models.common.events import Blank, Copied, Cycle, Decoded, Heard, Inner, Produced, Reused
from raamsim.models.common.groups import Group, Place

# The state runs from -1 to 1. Every view shows it from 0 to 1, so the state that it starts from looks like this.
_EMPTY_AS_SHOWN = 0.5


class Cell(NamedTuple):
    """An encoder or a decoder. `words` has a row for each word of its column, with that word's unit on."""

    column: str
    words: Table
    word_units: Group
    state_units: Group
    codes: Layer
    gates: Layer
    proposal: Layer


class Direction(NamedTuple):
    """`read_out` gives each word's chance of coming next, from the decoder's state."""

    encoder: Cell
    decoder: Cell
    read_out: Layer


def as_shown(signed: Floats) -> Floats:
    """Rescale a state, which runs from -1 to 1, to run from 0 to 1 like any other representation."""
    return signed * 0.5 + 0.5


def take_turn(tape: Tape, cell: Cell, word: Vector, state: Vector) -> Vector:
    """The next state: unit by unit, somewhere between the old one and a proposal."""
    code = tape.apply(cell.codes, word, squash="none")
    gates = tape.apply(cell.gates, tape.join(code, state))
    reset, update = tape.split(gates, [state.width, state.width])
    proposal = tape.apply(cell.proposal, tape.join(code, tape.product(reset, state)), squash="tanh")
    change = tape.product(update, tape.mix(1, proposal, -1, state))
    after = tape.mix(1, state, 1, change)
    for name, vector in {"code": code, "reset": reset, "update": update, "proposal": proposal}.items():
        tape.record(Inner(name, vector))
    tape.record(Produced(after, is_signed=True))
    tape.steps += 1
    return after


def encode(tape: Tape, cell: Cell, zeros: Table, length: int, first_slot: int = 0) -> Vector:
    state = tape.fetch(zeros)
    for number in range(length):
        place = Place(cell.state_units)
        earlier = Copied(place, number - 1, (number - 1,)) if number else Blank(place, "empty", _EMPTY_AS_SHOWN)
        tape.record(Cycle(cell.column, number, (number,), (Heard(Place(cell.word_units), (number,)), earlier)))
        state = take_turn(tape, cell, tape.fetch(cell.words, first_slot + number), state)
    return state


def learn_to_decode(tape: Tape, direction: Direction, state: Vector, length: int, first_slot: int) -> None:
    """Each turn is fed the right last word, whatever it gave: teacher forcing.

    The slots hold the end mark, which also starts a sentence, then the words, and then the end mark again.
    """
    cell = direction.decoder
    word = tape.fetch(cell.words, first_slot)
    for number in range(length + 1):
        wanted = Cycle(cell.column, number, (number,), (Heard(Place(cell.word_units), (number,)),))
        tape.record(Decoded(cell.column, wanted))
        tape.record(Reused(state))
        tape.record(Heard(Place(cell.word_units), (number - 1,)))
        state = take_turn(tape, cell, word, state)
        chances = tape.apply(direction.read_out, state, softmax=True)
        word = tape.fetch(cell.words, first_slot + number + 1)
        tape.compare_cross_entropy(chances, word)


def decoding_turn(direction: Direction) -> Tape:
    """Given a word and a state, its result is each word's chance and the next state."""
    tape, cell = Tape(), direction.decoder
    widths = [cell.words.width, cell.state_units.size]
    word, state = tape.split(tape.given(sum(widths)), widths)
    state = take_turn(tape, cell, word, state)
    tape.result = tape.join(tape.apply(direction.read_out, state, softmax=True), state)
    return tape
