"""Giving a scenario another network, design or stages. Each edit keeps the items, the split and the marking."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from raamsim.data.corpus import Corpus, Mask
from raamsim.data.grammar.source import Grammar
from raamsim.data.hold_out import HeldOut
from raamsim.data.language import Language
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported
from raamsim.models.common.kind import Architecture, Plan
from raamsim.models.common.settings import MAX_STAGES, Stage
from raamsim.models.common.specs import AnswerSpec, NetworkSpec, NextWordSpec, TranslateSpec
from raamsim.models.registry import KINDS, TITLES
from raamsim.scenario.corpus_edits import with_split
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
    names = scenario.network.lexicon_names if offer.takes_codes else {}
    codes = [scenario.lexicons[names[column]] for column in _mappings(scenario.network)[0] if column in names]
    parts = offer.design(_as_imported(scenario, offer, int((held_out | skipped).sum()))._replace(codes=codes))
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
        changed = with_split(changed, held_out=HeldOut(rows=rows))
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
    pairs = [(route.source, route.target) for route in spec.every_route if route.source != route.target]
    return list(dict.fromkeys(pairs))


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


def plan_of(scenario: Scenario) -> Plan:
    """Return the parts of a scenario that its kind's designs and rules read."""
    recipes, held_out = scenario.recipes, scenario.held_out_mask()
    return Plan(scenario.network, scenario.lexicons, scenario.settings, recipes, scenario.table(), held_out)


def designs_for(scenario: Scenario) -> dict[str, str]:
    """Return the title of each design that can work on the scenario's data, by name."""
    if not scenario.kind.designs:
        return {}
    plan = plan_of(scenario)
    return {design.name: design.title for design in scenario.kind.designs if not design.obstacle(plan)}


def flaws_of(scenario: Scenario) -> list[str]:
    """Return a sentence for each thing in the scenario's wiring and stages that can't work."""
    return list(scenario.kind.rules.flaws(plan_of(scenario)))


def with_design(scenario: Scenario, name: str) -> Scenario:
    """Return the scenario with that design's network and stages. Its data, codes, split and size stay."""
    design = next((design for design in scenario.kind.designs if design.name == name), None)
    if design is None:
        choices = ", ".join(designs_for(scenario)) or "there is none"
        raise UserError(f'"{name[:60]}" should be a design for this scenario ({choices}).')
    plan = plan_of(scenario)
    if obstacle := design.obstacle(plan):
        raise UserError(f'The design "{name}" can\'t work here. {obstacle}')
    if design.is_used_by(plan):
        return scenario
    plan = design.applied_to(plan)
    changed = scenario.changed(
        network=plan.network,
        lexicons=dict(plan.lexicons),
        settings=plan.settings,
        recipes=dict(plan.recipes),
        paper_scores={},  # They belong to the paper's design.
    )
    return changed.with_enough_hidden_units()


def with_stages(scenario: Scenario, stages: Sequence[Stage]) -> Scenario:
    """Return the scenario with these stages in its chosen recipe."""
    if not 1 <= len(stages) <= MAX_STAGES:
        raise UserError(f"A recipe needs at least one stage, and may have {MAX_STAGES} at most.")
    recipe = scenario.chosen_recipe
    if [stage.task for stage in stages] != [stage.task for stage in recipe.stages]:
        scenario = scenario.changed(paper_scores={})  # They belong to the paper's design.
    changed = scenario.changed(recipes=scenario.recipes | {scenario.recipe: recipe.replace(stages=list(stages))})
    # A hand-written file, or a later edit of the data, may have left a flaw. That must not block every edit.
    old_flaws = flaws_of(scenario)
    if new_flaws := [flaw for flaw in flaws_of(changed) if flaw not in old_flaws]:
        raise UserError(new_flaws[0])
    return changed
