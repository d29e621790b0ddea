"""Giving a scenario's question to another network: the same items, the same split and the same marking."""

from typing import Any

import numpy as np

from raamsim.data.corpus import Corpus, Mask
from raamsim.data.grammar.source import Grammar
from raamsim.data.hold_out import HeldOut
from raamsim.data.language import Language
from raamsim.data.lexicon import Lexicon
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported
from raamsim.models.common.kind import Architecture
from raamsim.models.common.specs import AnswerSpec, NetworkSpec, NextWordSpec, TranslateSpec
from raamsim.models.registry import KINDS, TITLES
from raamsim.scenario.schema import Scenario

# The fields of a spec that describe the task, and not the network.
_TASK_FIELDS = TranslateSpec.model_fields.keys() | AnswerSpec.model_fields.keys() | NextWordSpec.model_fields.keys()


def network_name(scenario: Scenario) -> str:
    """Return the name by which `--network` knows a scenario's network."""
    names = list(dict.fromkeys(offer.name for offer in scenario.kind.architectures)) or [scenario.kind.name]
    # A kind's second name is for its networks that send a representation through a net.
    return names[-1] if any(route.via for route in scenario.network.every_route) else names[0]


def networks_for(scenario: Scenario) -> dict[str, str]:
    """Return the name and short title of every network that can do a scenario's task, from the oldest to the newest."""
    names = {network_name(scenario), *_offers(scenario)}
    return {name: TITLES.get(name, name) for name in [*TITLES, *sorted(names)] if name in names}


def with_network(scenario: Scenario, name: str) -> Scenario:
    """Return the scenario with another network, which has its own defaults or else those that `tuned` gives it."""
    if name == network_name(scenario):
        return scenario
    offer = _offers(scenario).get(name)
    if offer is None:
        choices = ", ".join(networks_for(scenario))
        raise UserError(f'"{name[:60]}" should be a network that can do this task ({choices}).')
    held_out, skipped = scenario.held_out_mask(), _skipped_rows(scenario)
    parts = offer.design(_as_imported(scenario, offer, int((held_out | skipped).sum())), _codes_for(scenario, offer))
    fields = KINDS[parts["network"]["kind"]].spec.model_fields.keys() & _TASK_FIELDS - {"kind", "notation"}
    aliases = {alias: meaning for lexicon in scenario.lexicons.values() for alias, meaning in lexicon.aliases.items()}
    old_fields = {"aliases": aliases} | dict(scenario.network)
    parts["network"] |= {field: value for field, value in old_fields.items() if field in fields}
    of_source = scenario.corpus.settings.model_fields.keys() - {"hidden"} if scenario.corpus.settings else set()
    parts["settings"] |= {name: scenario.value(name) for name in {"seed", "test_share", "split_seed", *of_source}}
    # These speak of the old network.
    words: dict[str, Any] = {"hint": "", "source": "", "about": "", "ours": [], "lesson": "", "paper_scores": {}}
    changed = scenario.changed(**{"lexicons": {}, "recipe": "quick"} | parts | words)
    changed = changed.with_settings(scenario.tuned.get(name, {})).with_enough_hidden_units()
    if skipped.any():  # The new network must not learn them either.
        rows = np.flatnonzero(skipped | held_out).tolist()
        changed = changed.changed(held_out=HeldOut(rows=rows)).with_settings({"test_share": 0})
    return changed


def _skipped_rows(scenario: Scenario) -> Mask:
    """Return a mask of the rows that no stage teaches the network to answer, though they are not held out."""
    stages = [stage for stage in scenario.chosen_recipe.stages if scenario.network.stage_maps(stage.task)]
    if any(not (stage.only or stage.most_depth or stage.most_length) for stage in stages):
        return np.zeros(len(scenario.table().rows), bool)
    network = scenario.build()
    return ~network.split.mapped & network.main_task.usable & ~network.dataset.held_out


def _input_language(scenario: Scenario, column: str) -> Language:
    """Return a language that shows how a column is written. One row is enough for that, and is much quicker."""
    table = scenario.table()
    return scenario.network.languages(table.replace(rows=table.rows[:1]), scenario.lexicons)[column]


def _offers(scenario: Scenario) -> dict[str, Architecture]:
    """Return the networks that can be made for a scenario's data and its task, by their names."""
    spec, table = scenario.network, scenario.table()
    if not _mappings(spec) or len(spec.columns) > 2:
        return {}
    first = spec.columns[0]
    language = _input_language(scenario, first)
    offers = [offer for kind in KINDS.values() for offer in kind.architectures]
    if len(spec.columns) == 1:
        return {offer.name: offer for offer in offers if offer.predicts}
    if spec.one_word_columns:
        cells, is_tree = table.cells(first), language.notation.replace(punctuation="symbols").is_written_as_tree
        are_trees = any(map(is_tree, cells)) and all(is_tree(cell) or " " not in cell for cell in cells)
        offers = [offer for offer in offers if are_trees or not offer.reads_trees]
        return {offer.name: offer for offer in offers if offer.data_kind == "questions"}
    # A network that can take the pairs as trees does so, as its offer for trees comes later.
    data_kinds = ("pairs", "trees") if language.valence else ("pairs",)
    return {offer.name: offer for offer in offers if offer.data_kind in data_kinds}


def _mappings(spec: NetworkSpec) -> list[tuple[str, str]]:
    """List each source column with its target, apart from those that are only given back."""
    return list(
        dict.fromkeys((route.source, route.target) for route in spec.every_route if route.source != route.target)
    )


def _as_imported(scenario: Scenario, offer: Architecture, test_count: int) -> Imported:
    """Describe a scenario's data as an import does, so that another network can choose its defaults."""
    spec, mappings = scenario.network, _mappings(scenario.network)
    columns = list(mappings[0]) if len(spec.columns) == 2 else spec.columns
    language = _input_language(scenario, columns[0])
    return Imported(
        Corpus(columns=columns, rows=[list(row) for row in zip(*map(scenario.table().cells, columns), strict=True)]),
        valence=language.valence if offer.data_kind == "trees" else 0,
        notices=[],
        notation=language.notation.replace(punctuation="symbols") if language.is_tree else language.notation,
        is_one_way=len(mappings) == 1,
        test_count=test_count,
        grammar=scenario.corpus if isinstance(scenario.corpus, Grammar) else None,
        has_tree_questions=offer.reads_trees,
    )


def _codes_for(scenario: Scenario, offer: Architecture) -> list[Lexicon]:
    """Return the scenario's word codes, if it has any and the new network takes them."""
    names = scenario.network.lexicon_names if offer.takes_codes else {}
    return [scenario.lexicons[names[column]] for column in _mappings(scenario.network)[0] if column in names]
