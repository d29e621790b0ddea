"""Edits of a family tree or a taxonomy, as a table of text."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from itertools import count

from raamsim.data.family import FamilyTree
from raamsim.data.spec import Spec, explain
from raamsim.data.taxonomy import Taxonomy
from raamsim.data.text import tidy
from raamsim.errors import UserError
from raamsim.scenario.corpus_edits import with_split_fixed
from raamsim.scenario.schema import Scenario

Rows = list[list[str]]


def world_table(scenario: Scenario) -> tuple[list[str], Rows]:
    world = scenario.corpus
    if isinstance(world, Taxonomy):
        return ["category", "feature", "objects"], [[c.name, c.feature, " ".join(c.objects)] for c in world.categories]
    assert isinstance(world, FamilyTree)
    spouse = {one: other for couple in world.couples() for one, other in (couple, couple[::-1])}
    rows = [[p.name, p.gender, spouse.get(p.name, ""), " ".join(p.parents)] for p in world.people]
    return ["name", "gender", "spouse", "parents"], rows


def with_world_cells(scenario: Scenario, cells: Mapping[tuple[int, int], str]) -> Scenario:
    """A new name reaches the relatives, and a new spouse ends the old marriages."""
    headings, rows = world_table(scenario)
    is_family = isinstance(scenario.corpus, FamilyTree)
    for (row, at), text in cells.items():
        if at >= len(headings):
            raise UserError(f"The table has only {len(headings)} columns.")
        rows += [[""] * len(headings) for _ in range(row + 1 - len(rows))]
        old, text = rows[row][at], tidy(text.replace(",", " "))
        if is_family and at == 0:
            _replace_relative(rows, old, text)
        for other in rows if is_family and at == 2 else ():
            if other[2] in (rows[row][0], text) or other[0] == text:
                other[2] = ""
        rows[row][at] = text
    return _with_rows(scenario, rows)


def with_world_row(scenario: Scenario) -> Scenario:
    rows = world_table(scenario)[1]
    taken = " ".join(" ".join(row) for row in rows)
    n = next(n for n in count(1) if f"new{n}" not in taken)
    is_family = isinstance(scenario.corpus, FamilyTree)
    return _with_rows(
        scenario,
        [*rows, [f"new{n}", "female", "", ""] if is_family else [f"new{n}", f"new{n}feature", f"new{n}object"]],
    )


def without_world_rows(scenario: Scenario, gone: Collection[int]) -> Scenario:
    rows = world_table(scenario)[1]
    for at in gone if isinstance(scenario.corpus, FamilyTree) else ():
        _replace_relative(rows, rows[at][0], "")
    return _with_rows(scenario, [row for at, row in enumerate(rows) if at not in gone])


def _replace_relative(rows: Rows, old: str, new: str) -> None:
    for row in rows:
        row[2:] = [" ".join(new if name == old else name for name in cell.split()).strip() for cell in row[2:]]


def _with_rows(scenario: Scenario, rows: Rows) -> Scenario:
    world: Spec
    with explain():
        if isinstance(scenario.corpus, FamilyTree):
            people = [
                {"name": n, "gender": g.lower(), "spouse": s or None, "parents": p.split()} for n, g, s, p in rows
            ]
            world = scenario.corpus.replace(people=people)
        else:
            world = scenario.corpus.replace(
                categories=[{"name": n, "feature": f, "objects": o.split()} for n, f, o in rows]
            )
    return _regenerated(with_split_fixed(scenario), world).with_enough_hidden_units()


def _regenerated(scenario: Scenario, world: Spec) -> Scenario:
    """The examples and the held-out items follow any new names. A rule that no longer holds anything out goes."""
    changed = scenario.changed(corpus=world)
    new_name = _new_names(_words(scenario), _words(changed))

    def respelled(text: str) -> str:
        return " ".join(new_name.get(word, word) for word in text.split())

    before, after = scenario.table(), changed.table()
    if scenario.held_out.rows:
        before = before.replace(rows=[list(map(respelled, row)) for row in before.rows])
    rules = [{tag: respelled(value) for tag, value in rule.items()} for rule in scenario.held_out.tags]
    held_out = scenario.held_out.following(before, after).replace(
        tags=[rule for rule in rules if after.matching(rule).any()]
    )
    return changed.changed(held_out=held_out, examples=list(map(respelled, scenario.examples)))


def _words(scenario: Scenario) -> list[str]:
    world = scenario.corpus
    if isinstance(world, Taxonomy):
        return [word for kind in world.categories for word in (kind.name, kind.feature, *kind.objects)]
    assert isinstance(world, FamilyTree)
    return [member.word for member in world.members()]


def _new_names(before: list[str], after: list[str]) -> dict[str, str]:
    """A new word in the place of one that has gone is its new name."""
    if len(before) != len(after):
        return {}
    return {old: new for old, new in zip(before, after, strict=True) if old not in after and new not in before}
