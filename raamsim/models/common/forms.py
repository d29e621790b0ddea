"""The designer's form, described without a window. Each control carries the edit that it makes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from raamsim.models.common.designs import Plan

# Gives the changed plan, or raises UserError to say why this can't work.
Act = Callable[[], Plan]
Member = TypeVar("Member")


class Offer(NamedTuple):
    """An entry of a list or a menu."""

    key: str
    label: str
    act: Act
    tip: str = ""


class Pick(NamedTuple):
    title: str
    tip: str
    value: str
    offers: Sequence[Offer]


class Switch(NamedTuple):
    """`act` turns it the other way."""

    title: str
    tip: str
    value: bool
    act: Act


class Press(NamedTuple):
    title: str
    tip: str
    act: Act


class Text(NamedTuple):
    title: str
    tip: str
    value: str
    edit: Callable[[str], Plan]


class Amount(NamedTuple):
    """A whole number, if its bounds are whole. `locked` says why it can't be changed at present."""

    title: str
    tip: str
    value: float
    bounds: tuple[float, float]
    edit: Callable[[float], Plan]
    locked: str = ""


Control = Pick | Switch | Press | Text | Amount


class Part(NamedTuple):
    """A port, a route, a stage or a recipe. `move` puts it at another place in its list."""

    summary: str
    controls: Callable[[], list[Control]]
    remove: Act
    move: Callable[[int], Plan] | None = None


class Section(NamedTuple):
    title: str
    about: str
    parts: list[Part]
    additions: list[Offer]


def replaced(members: Sequence[Member], at: int, *new: Member) -> list[Member]:
    """With any number of members in the place of one."""
    return [*members[:at], *new, *members[at + 1 :]]


def moved(members: Sequence[Member], at: int, to: int) -> list[Member]:
    others = replaced(members, at)
    return [*others[:to], members[at], *others[to:]]
