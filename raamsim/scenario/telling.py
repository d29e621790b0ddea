"""Choosing which facts of a taxonomy or a family the network is never told."""

import numpy as np

from raamsim.data.corpus import Corpus, Dataset, Mask
from raamsim.data.taxonomy import IS_A, Link, Thing
from raamsim.scenario.corpus_edits import held_out_mask, with_held_out, with_split_fixed
from raamsim.scenario.schema import Scenario

_STATEMENT_TYPES = "true", "false"


def untold_statements(dataset: Dataset) -> set[tuple[str, ...]]:
    return {tuple(dataset.corpus.rows[row][0].split()) for row in np.flatnonzero(dataset.held_out)}


def with_fact_told(scenario: Scenario, thing: Thing, link: Link, is_told: bool) -> Scenario:
    """The false rivals are told only along with some true fact, or they would give it away by elimination."""
    table, held = scenario.table(), held_out_mask(scenario)
    statements = _questions(table)
    held[statements.index(link)] = not is_told
    shown = set(thing.links())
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
