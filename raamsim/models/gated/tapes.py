"""A gated recurrent unit (GRU), written as the tapes that it records."""

from typing import NamedTuple

from raamsim.engine.layers import Layer
from raamsim.engine.tape import Table, Tape, Vector
from raamsim.models.common.events import Blank, Copied, Cycle, Heard, Inner, Produced
from raamsim.models.common.groups import Group, Place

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
    """The next state: unit by unit, somewhere between the old one and a proposal."""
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
        earlier = Copied(place, number - 1, (number - 1,)) if number else Blank(place, "empty", _EMPTY_AS_SHOWN)
        tape.record(Cycle(cell.column, number, (number,), (Heard(Place(cell.word_units), (number,)), earlier)))
        states.append(next_state(tape, cell, tape.fetch(cell.words, first_slot + number), states[-1]))
    return states[1:]
