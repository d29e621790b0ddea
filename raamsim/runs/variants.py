"""Making a variant of a scenario: other settings, recipe, split, word codes or design."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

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
# Each way of making codes, with its name in the Word codes editor.
_CODE_METHODS = {"by-class": "by class", "one-hot": "one-hot", _RANDOM: "random sparse", "binary": "binary"}
_USUAL_VALUES = {"objects": "2, 3, 4, 5, 6", "mu": "0, 0.25, 0.5, 0.75", "jitter": "0, 1e-7, 1e-5, 1e-3, 1e-2"}


class _NamedVariable(NamedTuple):
    """Something other than a setting that can be varied. `values` gives the key and title of each alternative."""

    title: str
    values: Callable[[Scenario], dict[str, str]]
    apply: Callable[[Scenario, str], Scenario]


def _code_methods(scenario: Scenario) -> dict[str, str]:
    return _CODE_METHODS if _lexicons_in_use(scenario) else {}


def _with_code_method(scenario: Scenario, method: str) -> Scenario:
    for name in _lexicons_in_use(scenario):
        scenario = with_generated_codes(scenario, name, _CODE_METHODS[method])
    return scenario


# They are applied in this order. A line here is all that the command line, Python and the window need.
_NAMED = {
    DESIGN: _NamedVariable("Design", designs_for, with_design),
    CODES: _NamedVariable("Word codes", _code_methods, _with_code_method),
}


def variant(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """Return a scenario with some things changed. Sweeps, Python and the command line all make their changes here.

    `changes` may have `recipe`, `held_out`, `design`, `codes` and any setting. `codes` is the name of a way to make
    them, or a dict of codes for each lexicon. The settings come last, because a design has settings of its own.
    """
    values = dict(changes)
    if recipe := as_name(values.pop("recipe", None), "recipe"):
        scenario = scenario.changed(recipe=recipe)
    if (held_out := values.pop("held_out", None)) is not None:
        scenario = with_split(scenario, held_out=_held_out(scenario, held_out))
    if hasattr(values.get(CODES), "items"):
        for name, codes in as_dict(values.pop(CODES), CODES).items():
            scenario = _with_own_codes(scenario, name, codes)
    values = as_json(values, "the settings")
    for name, variable in _NAMED.items():
        if name in values and (key := _value_key(scenario, name, values.pop(name))) != _OWN:
            scenario = variable.apply(scenario, key)
    return scenario.with_settings(values)


def variables(scenario: Scenario) -> dict[str, str]:
    """Return the name and title of everything that a sweep can vary, the most often varied first."""
    titles = {setting.name: str(setting.field.title) for setting in scenario.applicable_settings()}
    named = {name: variable.title for name, variable in reversed(_NAMED.items()) if variable.values(scenario)}
    return {"hidden": titles["hidden"]} | named | titles


def named_values(scenario: Scenario, name: str) -> dict[str, str]:
    """Return the key and title of each value that a variable can take, or nothing if it takes numbers."""
    if name in _NAMED:
        others = _NAMED[name].values(scenario)
        return {_OWN: "the run's own"} | others if others else {}
    is_switch = name in scenario.kind.declared and isinstance(scenario.value(name), bool)
    return {"False": "off", "True": "on"} if is_switch else {}


def usual_names(scenario: Scenario, name: str) -> list[str]:
    """Return the named values of a variable that are most often compared."""
    names = list(named_values(scenario, name))
    if name == DESIGN and len(names) > 2:
        return names[1:3]
    return [_OWN, "one-hot", _RANDOM] if name == CODES else names


def usual_numbers(scenario: Scenario, name: str) -> str:
    """Suggest numbers to try for a setting. For most, they are half its value, its value, and twice its value."""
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


def read_value(original: Scenario, changed: Scenario, name: str, value: object) -> object:
    """Return a varied value in its standard form, such as 0.5 for ".5", given the scenario that it was applied to."""
    if name in _NAMED:
        return _value_key(original, name, value)
    if name not in changed.kind.declared:
        raise UserError(f"A sweep can vary settings, {' and '.join(sorted(_NAMED))}, but not {name}.")
    return changed.value(name)


def with_codes_for_seed(scenario: Scenario, varied: Mapping[str, object]) -> Scenario:
    """Draw random codes again from the scenario's seed, so that no result of a sweep depends on one lucky draw."""
    if varied.get(CODES) == _RANDOM:
        random = np.random.default_rng(scenario.settings.seed)
        for name in _lexicons_in_use(scenario):
            scenario = with_lexicon(scenario, name, codes=_redrawn(scenario.lexicons[name], random).codes)
    return scenario


def _redrawn(lexicon: Lexicon, random: np.random.Generator) -> Lexicon:
    """Shuffle the bits of each code, and repeat that until no two codes are the same."""
    while True:
        matrix = random.permuted(lexicon.matrix(), axis=1)
        if len(np.unique(matrix, axis=0)) == len(matrix):
            return Lexicon.of(lexicon.codes, matrix, lexicon.fields)


def _lexicons_in_use(scenario: Scenario) -> list[str]:
    return list(dict.fromkeys(scenario.network.lexicon_names.values()))


def _value_key(scenario: Scenario, name: str, value: object) -> str:
    """Return the key of a named value, which may be given by its key or by its title."""
    known = named_values(scenario, name)
    for key, title in known.items():
        if value in (key, title):
            return key
    if not known:
        raise UserError(f"This scenario's network has no {name} to vary.")
    raise UserError(f'{name}: "{value}" should be one of: {", ".join(known)}.')


def _held_out(scenario: Scenario, wanted: Any) -> HeldOut:
    """Read `held_out`: a condition, a rule, a list of those, row numbers, or a truth value for each row."""
    if (rows := listed_rows(wanted, [len(scenario.table().rows)])) is not None:
        return HeldOut(rows=rows)
    rules = [entry if "when" in entry else {"when": [entry]} for entry in _entries(wanted)]
    with explain():
        held_out = HeldOut.model_validate({"rules": rules})
    if notice := with_split(scenario, held_out=held_out).idle_rule_notice():
        raise UserError(f"held_out: {notice}")
    return held_out


def listed_rows(wanted: Any, counts: list[int]) -> list[int] | None:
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
