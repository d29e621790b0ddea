"""Choosing which facts of a taxonomy or a family the network is never told."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count

import numpy as np

from raamsim.data.corpus import Corpus, Dataset, Mask
from raamsim.data.spec import Spec, explain
from raamsim.data.text import tidy
from raamsim.errors import UserError
from raamsim.models.allen.family import FamilyTree, Person, particulars, spouses
from raamsim.models.allen.taxonomy import IS_A, Statement, Taxonomy, Thing
from raamsim.scenario.corpus_edits import held_out_mask, rules_respelled, with_held_out, with_split_fixed
from raamsim.scenario.schema import Scenario

_STATEMENT_TYPES = "true", "false"


def untold_statements(dataset: Dataset) -> set[tuple[str, ...]]:
    return {tuple(dataset.corpus.rows[row][0].split()) for row in np.flatnonzero(dataset.held_out)}


def with_fact_told(scenario: Scenario, thing: Thing, link: Statement, is_told: bool) -> Scenario:
    """The false rivals are told only along with some true fact, or they would give it away by elimination."""
    table, held = scenario.table(), held_out_mask(scenario)
    statements = _questions(table)
    held[statements.index(link)] = not is_told
    shown = set(thing.statements())
    alike = [row for row, words in enumerate(statements) if words[:2] == link[:2]]
    is_any_told = any(table.rows[row][1] == "true" and not held[row] for row in alike)
    held[[row for row in alike if statements[row] not in shown]] = not is_any_told
    return _with_held(scenario, held, thing.name)


def with_all_told(scenario: Scenario, name: str, is_told: bool) -> Scenario:
    """With everything told about a thing, or else only what it is."""
    held = held_out_mask(scenario)
    for row, (subject, verb, complement) in enumerate(_questions(scenario.table())):
        if name == subject or (name == complement and verb != IS_A):
            held[row] = not is_told and verb != IS_A
    return _with_held(scenario, held, name)


def unasked_people(dataset: Dataset) -> set[str]:
    """Those who are named in no question that is trained on. Statements about them may be."""
    types, questions = dataset.corpus.cells("type"), _questions(dataset.corpus)
    unasked = {questions[row][-1] for row in np.flatnonzero(dataset.held_out) if types[row] == "gender"}
    for row in np.flatnonzero(~dataset.held_out).tolist():
        if unasked and types[row] not in _STATEMENT_TYPES:
            unasked.difference_update(questions[row])
    return unasked


def with_person_asked(scenario: Scenario, person: str, is_asked: bool) -> Scenario:
    """If not, the network only hears statements about them: every question that names them is held out."""
    table, held = scenario.table(), held_out_mask(scenario)
    for row, (words, kind) in enumerate(zip(_questions(table), table.cells("type"), strict=True)):
        if person in words and kind not in _STATEMENT_TYPES:
            held[row] = not is_asked
    return _with_held(scenario, held)


def _questions(table: Corpus) -> list[tuple[str, ...]]:
    return [tuple(row[0].split()) for row in table.rows]


def _with_held(scenario: Scenario, held: Mask, subject: str = "") -> Scenario:
    """With just these rows held out. Rules are used where they can be, as they also cover what is added later."""
    scenario = with_split_fixed(scenario)
    table, rules = scenario.table(), list(scenario.held_out.tags)
    if subject:
        forms = dict.fromkeys(np.array(table.cells("type"))[table.matching({"subject": subject})].tolist())
        rules += [rule for form in forms if (rule := {"type": form, "subject": subject}) not in rules]
    rules = [rule for rule in rules if held[table.matching(rule)].all()]
    by_rule = scenario.held_out.replace(rows=[], tags=rules)
    covered = held_out_mask(scenario.changed(held_out=by_rule))
    if (covered & ~held).any():
        return with_held_out(scenario, held)
    return scenario.changed(held_out=by_rule.replace(rows=np.flatnonzero(held & ~covered).tolist()))


Rows = list[list[str]]
# Columns of a family's table, and of a taxonomy's.
_NAME, _SPOUSE, _PARENTS = 0, 2, 3
_HAS, _IS_A, _LACKS = 1, 3, 4


def world_table(scenario: Scenario, family: str = "") -> tuple[list[str], Rows]:
    """The headings, and a row for each category or person.

    Here and below, `family` is the letter of one family, or "" for all those that are alike.
    """
    world = scenario.corpus
    if isinstance(world, Taxonomy):
        rows = [
            [kind.name, " ".join(kind.features), " ".join(kind.objects), kind.parent or "", " ".join(kind.lacks)]
            for kind in world.categories
        ]
        return ["name", "has", "objects", "is a", "lacks"], rows
    assert isinstance(world, FamilyTree)
    people = world.people_of(family)
    spouse = spouses(people)
    rows = [[one.name, one.gender, spouse.get(one.name, ""), " ".join(one.parents)] for one in people]
    return ["name", "gender", "spouse", "parents"], rows


def with_world_cells(scenario: Scenario, cells: Mapping[tuple[int, int], str], family: str = "") -> Scenario:
    """A new name reaches the rows that use it, and a new spouse ends the old marriages."""
    headings, rows = world_table(scenario, family)
    world = scenario.corpus
    is_family = isinstance(world, FamilyTree)
    for (row, column), typed in cells.items():
        if column >= len(headings):
            raise UserError(f"The table has only {len(headings)} columns.")
        while len(rows) <= row:
            rows.append([""] * len(headings))
        text = tidy(typed.replace(",", " "))
        if isinstance(world, FamilyTree) and column in (_SPOUSE, _PARENTS):
            text = _as_in_table(text, world, family, [other[_NAME] for other in rows])
        if column == _NAME:
            _replace_word(rows, (_SPOUSE, _PARENTS) if is_family else (_IS_A,), rows[row][_NAME], text)
        if is_family and column == _SPOUSE:
            for other in rows:
                if other[_SPOUSE] in (rows[row][_NAME], text) or other[_NAME] == text:
                    other[_SPOUSE] = ""
        before, rows[row][column] = rows[row][column], text
        if not is_family and column == _HAS:
            _follow_features(rows, before.split(), text.split())
    return _with_rows(scenario, rows, family)


def with_world_row(scenario: Scenario, family: str = "") -> Scenario:
    """With one more person or category, under a name that is free."""
    _, rows = world_table(scenario, family)
    name = _free_name(scenario)
    if isinstance(scenario.corpus, FamilyTree):
        return _with_rows(scenario, [*rows, [name, "female", "", ""]], family)
    return _with_rows(scenario, [*rows, [name, f"{name}feature", f"{name}object", "", ""]])


def with_row_beneath(scenario: Scenario, row: int) -> Scenario:
    """With a new member of a row's category, which can be given features, exceptions and objects of its own."""
    _, rows = world_table(scenario)
    return _with_rows(scenario, [*rows, [_free_name(scenario), "", "", rows[row][_NAME], ""]])


def with_row_above(scenario: Scenario, chosen: Sequence[int]) -> Scenario:
    """With a new category that holds those of these rows."""
    _, rows = world_table(scenario)
    name, parents = _free_name(scenario), {rows[at][_IS_A] for at in chosen}
    for at in chosen:
        rows[at][_IS_A] = name
    return _with_rows(scenario, [*rows, [name, "", "", parents.pop() if len(parents) == 1 else "", ""]])


def without_world_rows(scenario: Scenario, gone: Collection[int], family: str = "") -> Scenario:
    """What was in a deleted category moves up into its parent."""
    _, rows = world_table(scenario, family)
    for at in gone:
        if isinstance(scenario.corpus, FamilyTree):
            _replace_word(rows, (_SPOUSE, _PARENTS), rows[at][_NAME], "")
        else:
            _replace_word(rows, (_IS_A,), rows[at][_NAME], rows[at][_IS_A])
            features, rows[at][_HAS] = rows[at][_HAS].split(), ""
            _follow_features(rows, features, [])
    return _with_rows(scenario, [row for at, row in enumerate(rows) if at not in gone], family)


def _as_in_table(text: str, tree: FamilyTree, family: str, names: list[str]) -> str:
    """A relative may be typed as the picture shows them: "mB5" for "m#5"."""
    letters = [family] if family else [letter for letter in tree.families if letter not in tree.own_people]
    name_of = {tree.word(name, letter): name for name in names for letter in letters}
    return " ".join(word if word in names else name_of.get(word, word) for word in text.split())


def _free_name(scenario: Scenario) -> str:
    taken = " ".join(_words(scenario))
    return next(f"new{number}" for number in count(1) if f"new{number}" not in taken)


def _replace_word(rows: Rows, columns: Sequence[int], old: str, new: str) -> None:
    for row in rows:
        for column in columns:
            names = [new if name == old else name for name in row[column].split()]
            row[column] = " ".join(names).strip()


def _follow_features(rows: Rows, before: list[str], after: list[str]) -> None:
    """An exception follows its feature's new name, or goes with it."""
    remaining = {feature for row in rows for feature in row[_HAS].split()}
    for feature in set(before) - remaining:
        _replace_word(rows, (_LACKS,), feature, _new_names(before, after).get(feature, ""))


def _with_rows(scenario: Scenario, rows: Rows, family: str = "") -> Scenario:
    world: Spec
    with explain():
        if isinstance(scenario.corpus, FamilyTree):
            world = _with_people(scenario.corpus, rows, family)
        else:
            world = scenario.corpus.replace(categories=[_category(*row) for row in rows])
    return _regenerated(with_split_fixed(scenario), world).with_enough_hidden_units()


def _category(name: str, has: str, objects: str, parent: str, lacks: str) -> dict[str, object]:
    features = has.split()
    feature = features[0] if len(features) == 1 else features
    return {
        "name": name,
        "feature": feature,
        "objects": objects.split(),
        "parent": parent or None,
        "lacks": lacks.split(),
    }


def _with_people(tree: FamilyTree, rows: Rows, family: str) -> FamilyTree:
    people = [
        Person.model_validate(
            {"name": name, "gender": gender.lower(), "spouse": spouse or None, "parents": parents.split()}
        )
        for name, gender, spouse, parents in rows
    ]
    tree = tree.replace(own_people=tree.own_people | {family: people}) if family else tree.replace(people=people)
    usual = particulars(tree.people)
    return tree.replace(own_people={key: own for key, own in tree.own_people.items() if particulars(own) != usual})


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
    changed = changed.changed(held_out=held_out, examples=list(map(respelled, scenario.examples)))
    if isinstance(world, FamilyTree):
        for person in unasked_people(scenario.build().dataset):
            changed = with_person_asked(changed, respelled(person), False)
    return changed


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
