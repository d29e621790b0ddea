"""A network's units in groups, and what joins those."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from raamsim.engine.layers import Layer

# Where a group sits in a diagram. "middle" and "result" are the layers of a transformation net,
# and an "inner" group lies within a gated cell.
Role = Literal["input", "state", "hidden", "output", "middle", "result", "inner"]


@dataclass(frozen=True)
class Group:
    """Units that the diagram draws together. `parts` are their labelled stretches."""

    label: str
    role: Role
    colour: int | None
    parts: tuple[tuple[str, int], ...]
    unit_names: tuple[str, ...] = field(default=(), compare=False)

    @property
    def size(self) -> int:
        return sum(width for _, width in self.parts)

    @property
    def has_word_units(self) -> bool:
        """Whether each unit stands for a word."""
        return bool(self.unit_names) and len(self.parts) == 1

    def stretch(self, part: int) -> slice:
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


def units_by_word(*groups: Group) -> dict[tuple[str, str], int]:
    """For groups with a unit for each word: that unit, by the group's role and the word."""
    return {(group.role, word): unit for group in groups for unit, word in enumerate(group.unit_names)}


class Link(NamedTuple):
    """A layer, and the groups that it joins."""

    layer: Layer
    source: Group
    target: Group


class Wire(NamedTuple):
    """A connection that never learns: a copy of the whole pattern, or a fixed weight from each unit to its own.

    A copy goes from one part of its origin to one part of its destination.
    """

    origin: Group
    destination: Group
    is_copy: bool = True
    origin_part: int = 0
    destination_part: int = 0

    @property
    def ends(self) -> tuple["Place", "Place"]:
        return Place(self.origin, self.origin_part), Place(self.destination, self.destination_part)


class Place(NamedTuple):
    """One of a group's parts."""

    group: Group
    part: int = 0
