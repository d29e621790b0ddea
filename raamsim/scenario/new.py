"""Fitting a scenario's codes, size and recipes to its data, when that is imported or its grammar is changed."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile, islice
from pathlib import Path

from raamsim.data.corpus import Corpus
from raamsim.data.files import naming
from raamsim.data.grammar.source import Grammar
from raamsim.data.hold_out import HeldOut, Rule
from raamsim.data.lexicon import Lexicon
from raamsim.data.spec import explain
from raamsim.data.text import capitalised, counted
from raamsim.errors import UserError
from raamsim.importing.columns import are_labels, is_heading
from raamsim.importing.corpora import Imported, import_file, import_grammar, is_grammar_file, with_test_items
from raamsim.importing.options import Kind, Options, TwoReadings
from raamsim.importing.tables import SHARE_CUT_ALIKE, read_table
from raamsim.importing.tree_files import is_tree_table, starts_tree
from raamsim.importing.word_codes import read_code_file
from raamsim.models.common.kind import Architecture
from raamsim.models.registry import KINDS
from raamsim.scenario.schema import FORMAT, Scenario
from raamsim.scenario.word_edits import with_lexicon, with_words

_ROWS_SAMPLED = 50
_LONGEST_NAME = 100
_TREE_MARKS = frozenset("()[]#")
# Of the rows sampled. With more different answers than this, they are texts to be written, not classes to choose from.
_MOST_ANSWERS = 30
_USUAL_AGAIN = "The items have another shape, so the network is the usual one again."
MAY_BE_LETTERS = "most rows hold a word that no other row has. Such words can be read whole, or as letters."


def architectures() -> list[Architecture]:
    """List the networks on offer. Those for one kind of data stand together."""
    every = [architecture for kind in KINDS.values() for architecture in kind.architectures]
    data_kinds = [architecture.data_kind for architecture in every]
    return sorted(every, key=lambda architecture: data_kinds.index(architecture.data_kind))


def usual_architecture(data_kind: Kind) -> Architecture:
    return next(architecture for architecture in architectures() if architecture.data_kind == data_kind)


def named_architecture(name: str | None, data_kind: Kind) -> Architecture:
    """Return the network that `--network` names for a kind of data, or the usual one if no name is given."""
    suited = {offer.name: offer for offer in architectures() if offer.data_kind == data_kind}
    if name is not None and name not in suited:
        raise UserError(f'For {data_kind}, the network should be {" or ".join(suited)}, not "{name[:60]}".')
    return suited[name] if name else usual_architecture(data_kind)


def same_network_for(data_kind: Kind, chosen: Architecture) -> Architecture | None:
    """Return the chosen network as it is offered for a kind of data, if it is."""
    return next((one for one in architectures() if (one.name, one.data_kind) == (chosen.name, data_kind)), None)


def likely_data_kind(path: Path) -> Kind:
    """Guess from the top of a file which kind of data it holds, for the preview to start with."""
    if is_grammar_file(path):
        return "grammar"
    with suppress(OSError, UserError):
        rows = _top_rows(path)
        paired = [cells for cells in rows if len(cells) > 1]
        # Below any title, each line of a file of trees has a bracket.
        body = list(dropwhile(lambda cells: not any(map(starts_tree, cells)), rows))
        has_brackets = [not _TREE_MARKS.isdisjoint("".join(cells)) for cells in body]
        if len(body) * 2 > len(rows) and all(has_brackets):
            return "questions" if rows[0][1:2] and rows[0][1].casefold() == "answer" else "trees"
        if len(paired) * 2 <= len(rows) and not (rows and is_heading(rows[0], 2, is_first=False)):
            return "sentences"
        firsts, seconds, lasts = ([cells[at] for cells in paired] for at in (0, 1, -1))
        if are_labels(firsts, seconds) and " " not in "".join(firsts) and " " in "".join(seconds):
            return "questions"
        has_short_answers = " " not in "".join(seconds) and len(set(seconds)) <= _MOST_ANSWERS
        # The rows "robin, can, fly" end in an answer, but "walk, walked, past" in a label.
        is_triples = len(paired[0]) > 2 and 2 * len(set(firsts)) <= len(paired) + 1
        is_triples = is_triples and len(set(seconds)) <= len(set(lasts))
        ends_in_long_question = len(paired[-1][0].split()) > 1
        if has_short_answers and (is_triples or ends_in_long_question):
            return "questions"
    return "pairs"


def likely_architecture(path: Path, data_kind: Kind) -> Architecture:
    """Return the network to preview a file with. Questions that are trees get one that reads trees."""
    offers = [offer for offer in architectures() if offer.data_kind == data_kind]
    with suppress(OSError, UserError):
        if data_kind == "questions" and is_tree_table(read_table(path, "pairs")):
            return next(offer for offer in offers if offer.reads_trees)
    return offers[0]


def _top_rows(path: Path) -> list[list[str]]:
    """Return a file's first rows. Commas and other marks separate cells only if they cut nearly all rows alike."""
    with suppress(UserError):
        rows = [row.cells for row in islice(read_table(path, "pairs"), _ROWS_SAMPLED)]
        for width, count in Counter(map(len, rows)).most_common(1):
            if width > 1 and count >= max(2, SHARE_CUT_ALIKE * len(rows)):
                return rows
    return [row.cells for row in islice(read_table(path, "prose"), _ROWS_SAMPLED)]


def imported(
    path: Path,
    options: Options,
    test_share: float = 0,
    code_files: Sequence[Path] = (),
    partner: Path | None = None,
    test_files: Sequence[Path] = (),
    network: str | None = None,
) -> tuple[Scenario, list[str]]:
    """Make a scenario from files. Also return notices about how they were read."""
    if options.kind != "grammar":
        options = named_architecture(network, options.kind).reading(options)
    with naming(path):
        data = import_file(path, options, partner)
    architecture = named_architecture(network, kind_made(data) if data.grammar else options.kind)
    if len(code_files) > (len(data.corpus.columns) if architecture.takes_codes else 0):
        raise UserError(f"{path}: there are more tables of codes than this network has columns to use them for.")
    if test_files:
        data = with_test_items(data, test_files, options)
    lexicons, notices = [], []
    for code_file, column in zip(code_files, data.corpus.columns, strict=False):
        with naming(code_file):
            lexicon, remarks = read_code_file(code_file, data.vocabulary(column))
        lexicons.append(lexicon)
        notices += remarks
    with naming(path):
        scenario = new_scenario(path.stem, options.kind, data, test_share, lexicons, architecture)
    notices = [*data.notices, *notices, *scenario.split_notices(scenario.build()), summary(scenario)]
    if data.may_be_letters:
        notices.append(f"{capitalised(MAY_BE_LETTERS)} They are read whole. For letters, give --letters.")
    if advice := architecture.advice(data._replace(test_share=test_share)):
        notices.append(f"{advice.reason} To use one, give --network {advice.instead}.")
    return scenario, notices


def require_words_or_letters(data: Imported, architecture: Architecture, holds_out: bool) -> None:
    """Ask which is meant, where whole words could only score zero."""
    if data.may_be_letters and (holds_out or architecture.predicts):
        loss = "there is no next word to predict" if architecture.predicts else "hardly any unseen item can be right"
        raise TwoReadings(f"{MAY_BE_LETTERS} With whole words, {loss}.", "--letters", "--no-letters")


def new_scenario(
    name: str,
    data_kind: Kind,
    data: Imported,
    test_share: float = 0,
    lexicons: Sequence[Lexicon] = (),
    architecture: Architecture | None = None,
) -> Scenario:
    """Make a scenario with a network's defaults for some data. By default, it is the usual network for such data."""
    corpus = data.corpus
    architecture = architecture or usual_architecture(kind_made(data) if data.grammar else data_kind)
    require_words_or_letters(data, architecture, holds_out=bool(test_share or data.test_count))
    parts = architecture.design(data._replace(test_share=test_share, codes=lexicons))
    parts["settings"]["test_share"] = test_share
    if data.test_count:
        parts["held_out"] = {"rows": list(range(len(corpus.rows) - data.test_count, len(corpus.rows)))}
    name = name[:_LONGEST_NAME] or "experiment"
    with explain():
        scenario = Scenario(
            format=FORMAT,
            name=name,
            title=name,
            recipe="quick",
            corpus=data.grammar if data.grammar and not data.test_count else corpus,
            examples=corpus.cells(corpus.columns[0])[:2],
            **parts,
        ).with_enough_hidden_units()
    scenario.build()
    return scenario


def summary(scenario: Scenario) -> str:
    languages = scenario.network.languages(scenario.table(), scenario.lexicons) if scenario.lexicons else {}
    words = [
        f"{name}: {counted(len(lexicon.codes), languages[name].notation.unit)} in {counted(lexicon.width, 'bit')}"
        for name, lexicon in scenario.lexicons.items()
    ]
    epochs = sum(stage.epochs for stage in scenario.chosen_recipe.stages)
    return "; ".join([*words, f"{scenario.settings.hidden} hidden units", f"{epochs:,} epochs."])


def kind_made(data: Imported) -> Kind:
    if data.has_tree_questions:
        return "questions"
    if len(data.corpus.columns) > 1:
        return "pairs"
    return "trees" if data.valence else "sentences"


def with_grammar(scenario: Scenario, grammar: Grammar) -> tuple[Scenario, list[str]]:
    """Return the scenario with another grammar, and a sentence for each other thing that had to change.

    What the user chose stays. That is what differs from the scenario that the old grammar would get by default.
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
