"""The groups of units that a network has, and the connections between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from raamsim.engine.layers import Layer

NET_ROLES = "middle", "result"  # The roles of the groups in a transformation net.

# Where a group sits in a diagram. "middle" and "result" are the layers of a transformation net,
# and an "inner" group lies within one step, so only the kind's own drawing shows it.
Role = Literal["input", "state", "hidden", "output", "middle", "result", "inner"]


@dataclass(frozen=True)
class Group:
    """Units that the diagram draws together. `parts` are their labelled stretches."""

    label: str
    role: Role
    colour: int | None
    parts: tuple[tuple[str, int], ...]
    unit_names: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def plain(cls, label: str, role: Role, colour: int | None, size: int) -> Self:
        """Return a group of one part, whose units have no names."""
        return cls(label, role, colour, (("", size),))

    @classmethod
    def of_words(cls, label: str, role: Role, colour: int | None, words: Sequence[str]) -> Self:
        """Return a group that has a unit for each word."""
        return cls(label, role, colour, (("", len(words)),), tuple(words))

    @property
    def size(self) -> int:
        return sum(width for _, width in self.parts)

    @property
    def has_word_units(self) -> bool:
        """Whether each unit stands for a word."""
        return bool(self.unit_names) and len(self.parts) == 1

    def stretch(self, part: int) -> slice:
        """Return the units of one part."""
        first = sum(width for _, width in self.parts[:part])
        return slice(first, first + self.parts[part][1])

    def unit_name(self, unit: int) -> str:
        if self.unit_names:
            return self.unit_names[unit]
        for name, width in self.parts:
            if unit < width:
                return f"{name or 'unit'} {unit + 1}"
            unit -= width
        raise IndexError(unit)


class Link(NamedTuple):
    """A layer, and the groups that it joins. `first_bias` is added to each bias that training starts from."""

    layer: Layer
    source: Group
    target: Group
    is_softmax: bool
    first_bias: float


class Place(NamedTuple):
    """One of a group's parts."""

    group: Group
    part: int = 0


class Move(NamedTuple):
    """A pattern is copied from one stretch of units to another."""

    origin: Place
    destination: Place


class Wire(NamedTuple):
    """A fixed weight from each unit of one group to its own unit in another."""

    origin: Group
    destination: Group


def units_by_word(links: Iterable[Link], wires: Iterable[Wire]) -> dict[tuple[str, str], int]:
    """Return the unit of every word that has one to itself, by its group's label and the word."""
    groups = [group for link in links for group in (link.source, link.target)] + [wire.origin for wire in wires]
    of_words = [group for group in groups if group.has_word_units]
    return {(group.label, word): unit for group in of_words for unit, word in enumerate(group.unit_names)}
