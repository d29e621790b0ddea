"""A scenario with other settings, codes, design or split, as Python's callers ask for them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from raamsim.data.hold_out import HeldOut
from raamsim.data.lexicon import Lexicon
from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.runs.arguments import as_dict, as_json, as_list, as_name
from raamsim.scenario.corpus_edits import with_split
from raamsim.scenario.designs import designs_for, with_design
from raamsim.scenario.schema import Scenario
from raamsim.scenario.word_edits import with_generated_codes, with_lexicon

CODES, DESIGN = "codes", "design"
_OWN, _RANDOM = "own", "random"
_AS_IT_IS = {_OWN: "the run's own"}
# Each way of making codes, with its name in the Word codes editor.
_CODE_METHODS = {"by-class": "by class", "one-hot": "one-hot", _RANDOM: "random sparse", "binary": "binary"}
_USUAL_VALUES = {"objects": "2, 3, 4, 5, 6", "mu": "0, 0.25, 0.5, 0.75", "jitter": "0, 1e-7, 1e-5, 1e-3, 1e-2"}


def variables(scenario: Scenario) -> dict[str, str]:
    """The names and titles of all that can be varied, the commonest questions first."""
    titles = {setting.name: str(setting.field.title) for setting in scenario.applicable_settings()}
    first = {"hidden": titles["hidden"]}
    if scenario.network.lexicon_names:
        first[CODES] = "Word codes"
    if designs_for(scenario):
        first[DESIGN] = "Design"
    return first | titles


def named_values(scenario: Scenario, name: str) -> dict[str, str]:
    """Each value with its title. Empty for a setting that takes numbers."""
    if name == DESIGN:
        designs = designs_for(scenario)
        return _AS_IT_IS | designs if designs else {}
    if name == CODES:
        return _AS_IT_IS | _CODE_METHODS if scenario.network.lexicon_names else {}
    return {"False": "off", "True": "on"} if isinstance(scenario.value(name), bool) else {}


def usual_names(scenario: Scenario, name: str) -> list[str]:
    """The values that are most often compared."""
    names = list(named_values(scenario, name))
    if name == DESIGN and len(names) > 2:
        return names[1:3]
    return [_OWN, "one-hot", _RANDOM] if name == CODES else names


def usual_numbers(scenario: Scenario, name: str) -> str:
    """For most settings: half of the present value, the value, and twice it."""
    if name in _USUAL_VALUES:
        return _USUAL_VALUES[name]
    value: Any = scenario.value(name)
    if value is None:
        stages = scenario.chosen_recipe.stages
        value = sum(stage.epochs for stage in stages) if name == "epochs" else getattr(stages[0], name)
    least = scenario.network.hidden_units_needed(scenario.table(), scenario.lexicons) if name == "hidden" else 0
    texts = []
    for factor in (1, 1.5, 2) if 0 < value < 2 * least else (0.5, 1, 2):
        tried = min(factor * (value or 0.1), scenario.kind.declared[name].bounds["le"])
        texts.append(str(max(1, round(tried))) if isinstance(value, int) else f"{tried:g}")
    return ", ".join(dict.fromkeys(texts))


def with_values(
    scenario: Scenario, values: Mapping[str, object], fixed: Mapping[str, object]
) -> tuple[Scenario, dict[str, object]]:
    """The changed scenario, and the values as it has read them. `fixed` settings outlast a change of design."""
    named = {name: _known_value(scenario, name, values[name]) for name in (DESIGN, CODES) if name in values}
    if named.get(DESIGN, _OWN) != _OWN:
        scenario = with_design(scenario, named[DESIGN]).with_settings(fixed)
    if named.get(CODES, _OWN) != _OWN:
        for lexicon in _lexicons_in_use(scenario):
            scenario = with_generated_codes(scenario, lexicon, _CODE_METHODS[named[CODES]])
    scenario = scenario.with_settings({name: value for name, value in values.items() if name not in named})
    return scenario, {name: named[name] if name in named else scenario.value(name) for name in values}


def with_codes_for_seed(scenario: Scenario, varied: Mapping[str, object], seed: int) -> Scenario:
    """Random codes are drawn afresh for each seed, so that no result hangs on one lucky draw."""
    if varied.get(CODES) == _RANDOM:
        random = np.random.default_rng(seed)
        for name in _lexicons_in_use(scenario):
            scenario = with_lexicon(scenario, name, codes=_redrawn(scenario.lexicons[name], random).codes)
    return scenario


def _redrawn(lexicon: Lexicon, random: np.random.Generator) -> Lexicon:
    """Each code's bits are shuffled, until no two codes are the same."""
    while True:
        matrix = random.permuted(lexicon.matrix(), axis=1)
        if len(np.unique(matrix, axis=0)) == len(matrix):
            return Lexicon.of(lexicon.codes, matrix, lexicon.fields)


def _lexicons_in_use(scenario: Scenario) -> list[str]:
    return list(dict.fromkeys(scenario.network.lexicon_names.values()))


def _known_value(scenario: Scenario, name: str, value: object) -> str:
    """A value may be given by its title too."""
    known = named_values(scenario, name)
    for key, title in known.items():
        if value in (key, title):
            return key
    if not known:
        raise UserError(f"This scenario's network has no {name} to vary.")
    raise UserError(f'{name}: "{value}" should be one of: {", ".join(known)}.')


def variant(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """See `Run.changed`."""
    values = dict(changes)
    recipe, held_out = as_name(values.pop("recipe", None), "recipe"), values.pop("held_out", None)
    own_codes = values.pop("codes") if hasattr(values.get("codes"), "items") else {}
    scenario = scenario.changed(recipe=recipe or scenario.recipe)
    if held_out is not None:
        scenario = with_split(scenario, held_out=_held_out(scenario, held_out))
    for name, codes in as_dict(own_codes, "codes").items():
        scenario = _with_own_codes(scenario, name, codes)
    return with_values(scenario, as_json(values, "the settings"), {})[0]


def _held_out(scenario: Scenario, wanted: Any) -> HeldOut:
    """Read a condition, a rule, a list of those, row numbers, or a truth value for each row."""
    if (rows := rows_meant(wanted, [len(scenario.table().rows)])) is not None:
        return HeldOut(rows=rows)
    rules = [entry if "when" in entry else {"when": [entry]} for entry in _entries(wanted)]
    with explain():
        held_out = HeldOut.model_validate({"rules": rules})
    if notice := with_split(scenario, held_out=held_out).idle_rule_notice():
        raise UserError(f"held_out: {notice}")
    return held_out


def rows_meant(wanted: Any, counts: list[int]) -> list[int] | None:
    """Return the rows that `held_out` lists or masks, or None if it has rules. A mask's length is one of `counts`."""
    entries, count = _entries(wanted), counts[0]
    if entries and all(isinstance(entry, dict) for entry in entries):
        return None
    if len(entries) in counts and all(entry in (0, 1) for entry in entries):
        return np.flatnonzero(entries).tolist()
    are_numbers = all(type(entry) is int and 0 <= entry < max(counts) for entry in entries)
    # A number that comes twice is more likely part of a mask of the wrong length.
    if are_numbers and not (len(set(entries)) < len(entries) and max(entries) < 2):
        return entries
    raise UserError(
        f'held_out should be a rule such as {{"word": "cat"}}, row numbers from 0 to {count - 1}, '
        f"or True or False (1 or 0) for each of the {count:,} rows."
    )


def _entries(wanted: Any) -> list[Any]:
    entries = [wanted] if isinstance(wanted, Mapping) else as_list(wanted, "held_out")
    return list(as_json({"entries": entries}, "held_out")["entries"])


def _with_own_codes(scenario: Scenario, name: str, codes: Any) -> Scenario:
    if name not in scenario.lexicons:
        lexicons = ", ".join(scenario.lexicons) or "it has none"
        raise UserError(f'codes: "{name}" should be one of its lexicons ({lexicons}), with a dict of codes.')
    words, given = list(scenario.lexicons[name].codes), as_dict(codes, f'codes["{name}"]')
    if missing := [word for word in words if word not in given]:
        raise UserError(f'codes: there is none for "{missing[0]}". Every word of {name} needs one.')
    try:
        matrix = np.array([given[word] for word in words], np.float32)
    except (TypeError, ValueError):
        matrix = np.zeros(0, np.float32)
    if matrix.ndim != 2 or not matrix.size:
        raise UserError("codes: each should be a list of numbers from 0 to 1, as long as the others.")
    with explain():
        recoded = Lexicon.of(words, matrix)
    return with_lexicon(scenario, name, fields=recoded.fields, codes=recoded.codes)


def configured(scenario: Scenario, recipe: str | None, settings: Mapping[str, object]) -> Scenario:
    return scenario.changed(recipe=recipe or scenario.recipe).with_settings(settings)
