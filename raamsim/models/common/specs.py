"""How a scenario describes its network."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from raamsim.data.notation import Notation
from raamsim.data.spec import Name, Spec
from raamsim.limits import MAX_HIDDEN, MAX_PORTS, MAX_VALENCE


class PortSpec(Spec):
    """An encoder and a decoder."""

    name: Name
    lexicon: Name
    columns: list[Name] = Field([], description="The corpus columns it reads; else its own name.")
    valence: int = Field(0, ge=0, le=MAX_VALENCE, description="Children a node; 0 for sentences.")
    hidden: int | None = Field(None, ge=1, le=MAX_HIDDEN, description="Else the setting `hidden`.")
    notation: Notation = Notation()

    @property
    def reads(self) -> list[str]:
        return self.columns or [self.name]


class Route(Spec):
    """A way through the network: an encoder, any transformation, and a decoder."""

    name: Name
    source: Name = Field(description="The column that is encoded.")
    target: Name = Field(description="The column that should come out.")
    via: Literal["net", "decoder"] | None = Field(
        None,
        description="Between encoder and decoder: a transformation net, or a new decoder that "
        "pops once and leaves the rest to the old one.",
    )
    hidden: int = Field(0, ge=0, le=MAX_HIDDEN, description="The transformation net's hidden units.")

    @property
    def is_autoassociation(self) -> bool:
        return self.source == self.target and not self.via


class RaamSpec(Spec):
    """One or more RAAMs. Ports that a route joins directly share their hidden units."""

    kind: Literal["raam"]
    ports: list[PortSpec] = Field(min_length=1, max_length=MAX_PORTS)
    routes: list[Route] = Field([], max_length=64, description="The mappings. Each column's route to itself is added.")

    @property
    def columns(self) -> list[str]:
        return [column for port in self.ports for column in port.reads]


class RecurrentSpec(Spec):
    """Allen's recurrent network. It has an input for each word of the questions."""

    kind: Literal["recurrent"]
    question: Name = "question"
    answer: Name = "answer"
    spare_inputs: list[Name] = Field([], max_length=100, description="Words that no question uses.")
    notation: Notation = Notation()

    @property
    def columns(self) -> list[str]:
        return [self.question, self.answer]
