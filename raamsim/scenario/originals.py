"""The built-in scenarios as they were written, and what a user has changed in a copy of one."""

from functools import cache

from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import scenario_from
from raamsim.scenario.schema import Scenario

_SEEDS = {"seed", "split_seed"}


@cache
def built_in(name: str) -> Scenario:
    """Return the built-in scenario of this name."""
    return scenario_from(catalogue.built_in(name))


def differences(scenario: Scenario) -> set[str]:
    """Return the names of the fields and the settings in which a scenario differs from the built-in one of its name.

    If there is no such built-in scenario, every field differs.
    """
    if scenario.name not in catalogue.names():
        return set(Scenario.model_fields)
    original = built_in(scenario.name)
    fields = {name for name, value in scenario if name != "corpus" and value != getattr(original, name)}
    settings = {name for name, value in scenario.settings if value != getattr(original.settings, name, None)}
    # Sorting the rows, or writing a grammar's items out, gives another corpus with the same items.
    return fields | settings | ({"corpus"} if scenario.corpus_edited else set())


def is_for_another_test(scenario: Scenario) -> bool:
    """Say whether a built-in lesson now stands beside other data, or another split, than it was written for."""
    changed = differences(scenario)
    return bool(scenario.lesson and "lesson" not in changed and changed & {"corpus", "held_out", "test_share"})


def question_still_holds(scenario: Scenario) -> bool:
    """Say whether a scenario's question and hint are still true. They may speak of its data, its size or its split."""
    changed = differences(scenario)
    if "question" in changed:  # It is the user's own, so there is no original to compare with.
        return not scenario.corpus_edited
    return not changed & {"corpus", "network", "held_out", *dict(scenario.settings).keys() - _SEEDS}
