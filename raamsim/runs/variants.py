"""Making a variant of a scenario: another network, recipe, split, design, curriculum, word codes or settings."""

import re
from collections.abc import Callable, Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from raamsim.data.hold_out import HeldOut
from raamsim.errors import UserError
from raamsim.models.common.settings import MAX_EPOCHS
from raamsim.runs.arguments import as_dict, as_json, as_list, as_name
from raamsim.runs.snapshot import stage_lengths
from raamsim.scenario.corpus_edits import with_split
from raamsim.scenario.networks import designs_for, networks_for, with_design, with_network, with_stages
from raamsim.scenario.schema import Scenario
from raamsim.scenario.word_edits import with_generated_codes, with_matrix

NETWORK, CODES, DESIGN, CURRICULUM = "network", "codes", "design", "curriculum"
OWN_TITLE = "the run's own"
_OWN, _RANDOM = "own", "random"
# Each way of making codes, with its name in the Word codes editor.
_CODE_METHODS = {"by-class": "by class", "one-hot": "one-hot", _RANDOM: "random sparse", "binary": "binary"}
_USUAL_VALUES = {"objects": "2, 3, 4, 5, 6", "mu": "0, 0.25, 0.5, 0.75", "jitter": "0, 1e-7, 1e-5, 1e-3, 1e-2"}
_CURRICULUM_KEY = re.compile(r"(depth|length)-([1-9][0-9]{0,2})")
_MOST_LIMITS = 3  # A curriculum is offered for so many depths, and as many lengths.
_SMALL_SHARE = 1 / 3  # A curriculum spends this share of its first stage on the small items.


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


def _curricula(scenario: Scenario) -> dict[str, str]:
    """Return some curricula whose limits leave out some of the training items, but not all."""
    network = scenario.build()
    dataset, column = network.dataset, network.spec.columns[0]
    learned, keys = network.learns(network.recipe.stages[0]), []
    for aspect, sizes in (("depth", dataset.depths(column)), ("length", dataset.lengths(column))):
        limits = sorted(set(compress(sizes, learned)) - {0})[:-1]
        if len(limits) > _MOST_LIMITS:
            limits = [limits[len(limits) * part // (_MOST_LIMITS + 1)] for part in range(1, _MOST_LIMITS + 1)]
        keys += [f"{aspect}-{limit}" for limit in limits]
    return {key: value_title(key) for key in keys}


def value_title(value: object) -> str:
    """Return the title of a value that no list offers, such as a number or a curriculum with another limit."""
    curriculum = _CURRICULUM_KEY.fullmatch(str(value))
    return f"{curriculum[1]} at most {curriculum[2]} first" if curriculum else str(value)


def _with_curriculum(scenario: Scenario, key: str) -> Scenario:
    """Spend the start of the first stage on the small items alone. About as many items are presented in all."""
    aspect, _, limit = key.partition("-")
    recipe, network = scenario.chosen_recipe, scenario.build()
    lengths = stage_lengths(recipe)
    first, *later = (stage.replace(epochs=epochs) for stage, epochs in zip(recipe.stages, lengths, strict=True))
    early_changes = [change for change in first.changes if change.epoch >= 0]
    small = first.replace(name="Starting small", changes=early_changes, fade=0, until=None, **{f"most_{aspect}": limit})
    if not network.learns(small).any():
        raise UserError(f"curriculum: no training item has a {aspect} of {limit} or less.")
    given_up = round(first.epochs * _SMALL_SHARE)
    epochs = round(given_up * len(network.presented(first)) / len(network.presented(small)))
    stages = [small.replace(epochs=min(max(epochs, 1), MAX_EPOCHS)), first.replace(epochs=first.epochs - given_up)]
    return with_stages(scenario.with_settings({"epochs": None}), [*stages, *later])


# They are applied in this order. A line here is all that the command line, Python and the window need.
_NAMED = {
    NETWORK: _NamedVariable("Network", networks_for, with_network),
    DESIGN: _NamedVariable("Design", designs_for, with_design),
    CODES: _NamedVariable("Word codes", _code_methods, _with_code_method),
    CURRICULUM: _NamedVariable("Curriculum", _curricula, _with_curriculum),
}


def variant(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """Return a scenario with some things changed. Sweeps, Python and the command line all make their changes here.

    `changes` may have `network`, `recipe`, `held_out`, `design`, `codes`, `curriculum` and any setting. `codes` is the
    name of a way to make them, or a dict of codes for each lexicon. The settings come after the network and the
    design, because those have settings of their own. A curriculum comes last, and shares out the epochs that are set.
    """
    values = dict(changes)
    scenario = _with_named(scenario, NETWORK, as_name(values.pop(NETWORK, None), NETWORK))
    if recipe := as_name(values.pop("recipe", None), "recipe"):
        scenario = scenario.changed(recipe=recipe)
    if (held_out := values.pop("held_out", None)) is not None:
        scenario = with_split(scenario, held_out=_held_out(scenario, held_out))
    if hasattr(values.get(CODES), "items"):
        for name, codes in as_dict(values.pop(CODES), CODES).items():
            scenario = _with_own_codes(scenario, name, codes)
    values = as_json(values, "the settings")
    for name in (DESIGN, CODES):
        scenario = _with_named(scenario, name, values.pop(name, None))
    curriculum = values.pop(CURRICULUM, None)
    return _with_named(scenario.with_settings(values), CURRICULUM, curriculum)


def _with_named(scenario: Scenario, name: str, value: object) -> Scenario:
    key = _OWN if value is None else _value_key(scenario, name, value)
    return scenario if key == _OWN else _NAMED[name].apply(scenario, key)


def variables(scenario: Scenario) -> dict[str, str]:
    """Return the name and title of everything that a sweep can vary, the most often varied first."""
    titles = {setting.name: str(setting.field.title) for setting in scenario.applicable_settings()}
    # Listing the curricula would mean reading every item, so they are always on offer.
    names = [name for name in _NAMED if name == CURRICULUM or _NAMED[name].values(scenario)]
    return {name: _NAMED[name].title for name in names} | {"hidden": titles["hidden"]} | titles


def named_values(scenario: Scenario, name: str) -> dict[str, str]:
    """Return the key and title of each value that a variable can take, or nothing if it takes numbers."""
    if name in _NAMED:
        others = _NAMED[name].values(scenario)
        if name == CURRICULUM:
            return {_OWN: "no curriculum" if len(scenario.chosen_recipe.stages) == 1 else OWN_TITLE} | others
        return {_OWN: OWN_TITLE} | others if others and name != NETWORK else others
    is_switch = name in scenario.kind.declared and isinstance(scenario.value(name), bool)
    return {"False": "off", "True": "on"} if is_switch else {}


def usual_values(scenario: Scenario, name: str) -> list[str]:
    """Suggest values to try for a variable. For most numbers, they are half its value, its value, and twice it."""
    if names := list(named_values(scenario, name)):
        usual = {CODES: [_OWN, "one-hot", _RANDOM], CURRICULUM: names[:3], DESIGN: names[1:3] if names[2:] else names}
        return usual.get(name, names)
    if name in _USUAL_VALUES:
        return _USUAL_VALUES[name].split(", ")
    value: Any = scenario.value(name)
    if value is None:
        stages = scenario.chosen_recipe.stages
        value = sum(stage.epochs for stage in stages) if name == "epochs" else getattr(stages[0], name)
    least = scenario.network.hidden_units_needed(scenario.table(), scenario.lexicons) if name == "hidden" else 0
    texts = []
    for factor in (1, 1.5, 2) if 0 < value < 2 * least else (0.5, 1, 2):
        tried = min(factor * (value or 0.1), scenario.kind.declared[name].bounds["le"])
        texts.append(str(max(1, round(tried))) if isinstance(value, int) else f"{tried:g}")
    return list(dict.fromkeys(texts))


def read_value(original: Scenario, changed: Scenario, name: str, value: object) -> object:
    """Return a varied value in its standard form, such as 0.5 for ".5", given the scenario that it was applied to."""
    if name in _NAMED:
        return _value_key(original, name, value)
    if name not in changed.kind.declared:
        raise UserError(f"A sweep can vary settings, {', '.join(sorted(_NAMED))}, but not {name}.")
    return changed.value(name)


def with_codes_for_seed(scenario: Scenario, varied: Mapping[str, object]) -> Scenario:
    """Shuffle each random code's bits by the seed, so that no result of a sweep depends on one lucky draw."""
    if varied.get(CODES) == _RANDOM:
        random = np.random.default_rng(scenario.settings.seed)
        for name in _lexicons_in_use(scenario):
            lexicon = scenario.lexicons[name]
            matrix = random.permuted(lexicon.matrix(), axis=1)
            while len(np.unique(matrix, axis=0)) < len(matrix):  # No two words may have the same code.
                matrix = random.permuted(lexicon.matrix(), axis=1)
            scenario = with_matrix(scenario, name, matrix, lexicon.fields)
    return scenario


def _lexicons_in_use(scenario: Scenario) -> list[str]:
    return list(dict.fromkeys(scenario.network.lexicon_names.values()))


def _value_key(scenario: Scenario, name: str, value: object) -> str:
    """Return the key of a named value, which may be given by its key or by its title."""
    if name == CURRICULUM:
        if value == _OWN or _CURRICULUM_KEY.fullmatch(str(value)):
            return str(value)
        raise UserError(f'curriculum: "{value}" should be own, or a limit such as depth-2 or length-5.')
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
    held_out = HeldOut().changed(rules=rules)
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
    return with_matrix(scenario, name, matrix)
