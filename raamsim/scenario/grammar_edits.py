"""Changing the grammar of a scenario. What still has its default follows the new items; what the user chose stays."""

from raamsim.data.corpus import Corpus
from raamsim.data.grammar.source import Grammar
from raamsim.data.hold_out import HeldOut, Rule
from raamsim.data.text import counted
from raamsim.importing.corpora import Imported, import_grammar
from raamsim.scenario.new import kind_made, new_scenario, same_network_for, usual_architecture
from raamsim.scenario.schema import Scenario
from raamsim.scenario.word_edits import with_lexicon, with_words

_USUAL_AGAIN = "The items have another shape, so the network is the usual one again."


def with_grammar(scenario: Scenario, grammar: Grammar) -> tuple[Scenario, list[str]]:
    """Return the scenario with another grammar, and a sentence for each other thing that had to change.

    To tell what the user chose, the scenario is compared with the one that its old grammar would get by default.
    """
    assert isinstance(scenario.corpus, Grammar)
    before, after = import_grammar(scenario.corpus), import_grammar(grammar)
    made = kind_made(before)
    offers = [offer for offer in scenario.kind.architectures if offer.data_kind == made] or [usual_architecture(made)]
    defaults = [new_scenario("", "grammar", before, architecture=offer) for offer in offers]
    at = next((at for at, default in enumerate(defaults) if _wiring(default) == _wiring(scenario)), 0)
    old = defaults[at]
    new = new_scenario("", "grammar", after, architecture=same_network_for(kind_made(after), offers[at]))

    notices = []
    is_reshaped = _shape(before) != _shape(after)
    if is_reshaped and _wiring(old) != _wiring(scenario):
        notices.append(_USUAL_AGAIN)
    if is_reshaped and new.kind is not scenario.kind:
        # Another kind has other settings and recipes.
        common = {name: getattr(scenario.settings, name) for name in ("seed", "test_share", "split_seed")}
        new = new.with_settings(common)
        parts = "corpus", "network", "settings", "recipe", "recipes", "lexicons", "held_out", "examples"
        return scenario.changed(**{name: getattr(new, name) for name in parts}), [_USUAL_AGAIN]
    is_rewired = is_reshaped or scenario.network == old.network
    keeps_recipes = scenario.recipes != old.recipes and (not is_rewired or _wiring(scenario) == _wiring(new))
    keeps_size = scenario.settings.hidden != old.settings.hidden
    lexicons = scenario.lexicons
    if is_rewired:
        lexicons = {name: lexicons.get(name, lexicon) for name, lexicon in new.lexicons.items()}
    followers = [name for name in lexicons if name in new.lexicons and lexicons[name] == old.lexicons.get(name)]
    held_out = _following(scenario.held_out, before.corpus, after.corpus)
    if lost := len(scenario.held_out.as_rules()) - len(held_out.as_rules()):
        notices.append(f"Dropped {counted(lost, 'hold-out rule')} on a tag or a column that has gone.")
    inputs = set(after.corpus.cells(after.corpus.columns[0]))
    changed = scenario.changed(
        corpus=grammar,
        network=new.network if is_rewired else scenario.network,
        settings=scenario.settings if keeps_size else scenario.settings.replace(hidden=new.settings.hidden),
        recipes=scenario.recipes if keeps_recipes else new.recipes,
        lexicons=lexicons | {name: new.lexicons[name] for name in followers},
        held_out=held_out,
        examples=[text for text in scenario.examples if text in inputs] or new.examples,
    )
    for column, name in changed.network.lexicon_names.items():
        lexicon = changed.lexicons[name]
        if new_words := [word for word in after.vocabulary(column) if word not in lexicon.codes]:
            classes = lexicon.classes | {word: after.word_classes(column)[word] for word in new_words}
            changed = with_lexicon(with_words(changed, name, new_words), name, classes=classes)
    return changed.with_enough_hidden_units(), notices


def _shape(data: Imported) -> tuple[object, ...]:
    """Return what a network must be built for: the columns, and how they are written."""
    return data.corpus.columns, data.valence, data.notation


def _wiring(scenario: Scenario) -> tuple[object, ...]:
    """Return what tells one design of a network from another."""
    return scenario.network.columns, scenario.network.traits, [stage.task for stage in scenario.chosen_recipe.stages]


def _following(held_out: HeldOut, before: Corpus, after: Corpus) -> HeldOut:
    """Return the same split for the new items, without the rules on a tag or a column that has gone."""
    tags, columns = {"", None, *after.tags}, {"", None, *after.columns}

    def still_fits(rule: Rule) -> bool:
        return all(condition.tag in tags and condition.column in columns for condition in rule.conditions)

    wanted = [values for values in held_out.tags if tags >= values.keys()]
    return held_out.following(before, after).replace(tags=wanted, rules=list(filter(still_fits, held_out.rules)))
