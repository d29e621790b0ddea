"""The people of one family, and how they are related."""

from itertools import permutations
from typing import Literal

from pydantic import Field

from raamsim.data.spec import Name, Spec

# Each tie's word for a man, and for a woman.
TIES = {
    "spouse": ("husbandof", "wifeof"),
    "parent": ("fatherof", "motherof"),
    "child": ("sonof", "daughterof"),
    "sibling": ("brotherof", "sisterof"),
}


class Person(Spec):
    name: Name = Field(description='A "#" stands for the family\'s letter; else that is added.')
    gender: Literal["male", "female"]
    spouse: Name | None = None
    parents: list[Name] = Field([], max_length=2)


def check_relatives(people: list[Person]) -> None:
    names = [person.name for person in people]
    for person in people:
        if names.count(person.name) > 1:
            raise ValueError(f'"{person.name}" is used twice; each word should mean one thing')
        for relative in filter(None, [person.spouse, *person.parents]):
            if relative not in names or relative == person.name:
                raise ValueError(f'{person.name}\'s relative "{relative}" should be in the tree')
    married = [name for couple in _couples(people) for name in couple]
    if twice := [name for name in married if married.count(name) > 1]:
        raise ValueError(f"{twice[0]} should have one spouse at most")
    generations(people)


def spouses(people: list[Person]) -> dict[str, str]:
    """Both ways round, though only one of a couple need name the other."""
    couples = _couples(people)
    return dict(couples) | {second: first for first, second in couples}


def particulars(people: list[Person]) -> dict[str, tuple[str, str | None, set[str]]]:
    """Each name's gender, spouse and parents, however they were written down."""
    spouse = spouses(people)
    return {person.name: (person.gender, spouse.get(person.name), set(person.parents)) for person in people}


def relations(people: list[Person]) -> list[tuple[str, str, str]]:
    """Such as ("m#2", "husbandof", "f#2")."""
    spouse = spouses(people)
    related = []
    for one, other in permutations(people, 2):
        ties = {
            "spouse": spouse.get(one.name) == other.name,
            "parent": one.name in other.parents,
            "child": other.name in one.parents,
            "sibling": bool(set(one.parents) & set(other.parents)),
        }
        for tie, holds in ties.items():
            if holds:
                male, female = TIES[tie]
                related.append((one.name, male if one.gender == "male" else female, other.name))
                break
    return related


def generations(people: list[Person]) -> dict[str, int]:
    """Children come one below their parents, and spouses stand level."""
    generation = {person.name: 0 for person in people}
    for _ in range(2 * len(people)):
        before = dict(generation)
        for person in people:
            below = [generation[parent] + 1 for parent in person.parents]
            generation[person.name] = max([generation[person.name], *below])
        for one, other in _couples(people):
            generation[one] = generation[other] = max(generation[one], generation[other])
        if generation == before:
            return generation
    raise ValueError("nobody should be their own ancestor, or be married to an ancestor")


def _couples(people: list[Person]) -> list[tuple[str, str]]:
    pairs = (sorted((person.name, person.spouse)) for person in people if person.spouse)
    return list(dict.fromkeys((first, second) for first, second in pairs))
