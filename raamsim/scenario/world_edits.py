"""Edits of a family tree or a taxonomy, as a table of text."""

from collections.abc import Collection, Mapping
from itertools import count

from raamsim.data.family import FamilyTree
from raamsim.data.spec import Spec, explain
from raamsim.data.taxonomy import Taxonomy
from raamsim.data.text import tidy
from raamsim.errors import UserError
from raamsim.scenario.corpus_edits import rules_respelled, with_split_fixed
from raamsim.scenario.schema import Scenario

Rows = list[list[str]]
# Columns of a family's table.
_NAME, _SPOUSE, _PARENTS = 0, 2, 3


def world_table(scenario: Scenario) -> tuple[list[str], Rows]:
    """The headings, and a row for each category or person."""
    world = scenario.corpus
    if isinstance(world, Taxonomy):
        rows = [[kind.name, kind.feature, " ".join(kind.objects)] for kind in world.categories]
        return ["category", "feature", "objects"], rows
    assert isinstance(world, FamilyTree)
    spouse = dict(world.couples()) | {second: first for first, second in world.couples()}
    rows = [[one.name, one.gender, spouse.get(one.name, ""), " ".join(one.parents)] for one in world.people]
    return ["name", "gender", "spouse", "parents"], rows


def with_world_cells(scenario: Scenario, cells: Mapping[tuple[int, int], str]) -> Scenario:
    """A new name reaches the relatives, and a new spouse ends the old marriages."""
    headings, rows = world_table(scenario)
    is_family = isinstance(scenario.corpus, FamilyTree)
    for (row, column), typed in cells.items():
        if column >= len(headings):
            raise UserError(f"The table has only {len(headings)} columns.")
        while len(rows) <= row:
            rows.append([""] * len(headings))
        text = tidy(typed.replace(",", " "))
        if is_family and column == _NAME:
            _replace_relative(rows, rows[row][_NAME], text)
        if is_family and column == _SPOUSE:
            for other in rows:
                if other[_SPOUSE] in (rows[row][_NAME], text) or other[_NAME] == text:
                    other[_SPOUSE] = ""
        rows[row][column] = text
    return _with_rows(scenario, rows)


def with_world_row(scenario: Scenario) -> Scenario:
    """With one more person or category, under a name that is free."""
    _, rows = world_table(scenario)
    taken = " ".join(" ".join(row) for row in rows)
    name = next(f"new{number}" for number in count(1) if f"new{number}" not in taken)
    if isinstance(scenario.corpus, FamilyTree):
        return _with_rows(scenario, [*rows, [name, "female", "", ""]])
    return _with_rows(scenario, [*rows, [name, f"{name}feature", f"{name}object"]])


def without_world_rows(scenario: Scenario, gone: Collection[int]) -> Scenario:
    _, rows = world_table(scenario)
    if isinstance(scenario.corpus, FamilyTree):
        for at in gone:
            _replace_relative(rows, rows[at][_NAME], "")
    return _with_rows(scenario, [row for at, row in enumerate(rows) if at not in gone])


def _replace_relative(rows: Rows, old: str, new: str) -> None:
    for row in rows:
        for column in (_SPOUSE, _PARENTS):
            names = [new if name == old else name for name in row[column].split()]
            row[column] = " ".join(names).strip()


def _with_rows(scenario: Scenario, rows: Rows) -> Scenario:
    world: Spec
    with explain():
        if isinstance(scenario.corpus, FamilyTree):
            people = [
                {"name": name, "gender": gender.lower(), "spouse": spouse or None, "parents": parents.split()}
                for name, gender, spouse, parents in rows
            ]
            world = scenario.corpus.replace(people=people)
        else:
            kinds = [{"name": name, "feature": feature, "objects": objects.split()} for name, feature, objects in rows]
            world = scenario.corpus.replace(categories=kinds)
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
    held_out = (
        rules_respelled(scenario.held_out, respelled)
        .following(before, after)
        .replace(tags=[rule for rule in rules if after.matching(rule).any()])
    )
    return changed.changed(held_out=held_out, examples=list(map(respelled, scenario.examples)))


def _words(scenario: Scenario) -> list[str]:
    world = scenario.corpus
    if isinstance(world, Taxonomy):
        return world.words()
    assert isinstance(world, FamilyTree)
    return [member.word for member in world.members()]


def _new_names(before: list[str], after: list[str]) -> dict[str, str]:
    """A new word in the place of one that has gone is its new name."""
    if len(before) != len(after):
        return {}
    return {old: new for old, new in zip(before, after, strict=True) if old not in after and new not in before}
