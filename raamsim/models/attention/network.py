"""A gated network with attention keeps every state of its encoder, and its decoder looks back at them."""

import math
from typing import Any

from raamsim.engine.layers import Layer
from raamsim.engine.tape import Tape, Vector
from raamsim.importing.corpora import Imported
from raamsim.models.common import defaults
from raamsim.models.common.defaults import FEW_ITEMS
from raamsim.models.common.events import Inner
from raamsim.models.common.groups import Group
from raamsim.models.common.kind import Architecture, later_kind
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.specs import Route, TranslateSpec
from raamsim.models.common.trace import Step
from raamsim.models.gated.network import (
    CellSettings,
    DecoderMemory,
    GatedNarrator,
    GatedNetwork,
    gated_epochs,
    gated_parts,
)
from raamsim.tasks.task import TranslateTask


class AttentionNetwork(GatedNetwork):
    """The encoder's states are both the keys and the values. `queries` has a layer for each decoder."""

    # The decoder needs all the encoder's states, so one vector is not enough to decode.
    decode = Network.decode

    def __init__(self, blueprint: Blueprint) -> None:
        self.queries: dict[str, Layer] = {}
        super().__init__(blueprint)

    @property
    def scale(self) -> float:
        """The factor of each dot product."""
        return 1 / math.sqrt(self.hidden.size)

    def add_output(self, column: str) -> None:
        size, colour = self.hidden.size, self.colour(column)
        query = Group.plain(f"{column} query", "inner", colour, size)
        self.queries[column] = self.add_layer(query.label, self.hidden, query, centred_from=size)
        both = Group(f"{column} state and blend", "inner", colour, (("state", size), ("blend", size)))
        self.add_read_out(column, both)

    def read(self, tape: Tape, route: Route, length: int, turns: int, first_slot: int) -> DecoderMemory:
        states = self.encoders[route.source].encode(tape, length, first_slot)
        kept = tape.new_list(self.hidden.size, length)
        for state in states:
            kept = tape.append(kept, state)
        return DecoderMemory(states[-1], kept)

    def take_turn(self, tape: Tape, route: Route, memory: DecoderMemory, word: Vector) -> tuple[DecoderMemory, Vector]:
        assert memory.earlier
        after, state = super().take_turn(tape, route, memory, word)
        query = tape.apply(self.queries[route.target], state, squash="none")
        weights = tape.attend(query, memory.earlier, scale=self.scale)
        blend = tape.blend(weights, memory.earlier)
        for name, vector in {"query": query, "attention": weights, "blend": blend}.items():
            tape.record(Inner(name, vector))
        return after, tape.join(state, blend)


class AttentionNarrator(GatedNarrator):
    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        assert step.label
        step.caption = f"The {step.actor} adds {step.label.phrase} to its state, and keeps a copy of the new state."

    def explain_turn(self, step: Step) -> str:
        weights = step.inner["attention"]
        word = step.history[int(weights.argmax())].label
        assert word
        return f"It looks back most at the state after {word.phrase}, which gets {weights.max():.0%} of its attention."


_UPDATES, _UPDATES_PER_ITEM = 3_000, 2


def design(data: Imported) -> dict[str, Any]:
    """Choose the network and the training for imported pairs."""
    network, items, hidden = defaults.translating("attention", data), data.training_count, 64
    batch, decay = defaults.batch_size(data), 0.3 if items < FEW_ITEMS else 0.05
    epochs = gated_epochs(data, _UPDATES + _UPDATES_PER_ITEM * items, 2, hidden)
    return gated_parts(network, {"hidden": hidden}, epochs, 0.01, batch, decay)


AttentionSpec = TranslateSpec.for_kind(
    "attention", "A gated encoder and decoder. For each word, the decoder looks back at all the encoder's states."
)
_OFFER = Architecture.usual("attention", "Pairs: a gated network with attention, as of 2015", TranslateTask, design)
ATTENTION = later_kind(AttentionSpec, AttentionNetwork, CellSettings, AttentionNarrator, _OFFER)
