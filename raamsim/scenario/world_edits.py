"""Edits of a family tree or a taxonomy, as a table of text."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from itertools import count

from raamsim.data.family import FamilyTree
from raamsim.data.spec import Spec, explain
from raamsim.data.taxonomy import Taxonomy
from raamsim.data.text import tidy
from raamsim.errors import UserError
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
    # Row numbers mean nothing in a corpus that is generated afresh.
    return scenario.changed(corpus=world, held_out=scenario.held_out.replace(rows=[])).with_room()
