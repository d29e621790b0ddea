"""Editing a run: changing its weights by hand, and what an edit of its scenario does to them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from raamsim.data.corpus import Corpus
from raamsim.data.training_data import TrainingData, new_names
from raamsim.data.trees import leaves, renamed
from raamsim.engine.layers import Layer
from raamsim.engine.learner import Learner
from raamsim.engine.program import Item, Program
from raamsim.errors import Diverged, UserError
from raamsim.models.common.groups import Group, units_by_word
from raamsim.models.common.network import Network
from raamsim.models.registry import SETTINGS
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.schema import Scenario
from raamsim.scenario.word_edits import without_codes

_SPLIT_SETTINGS = "test_share", "split_seed"
HEALED = "healed the network"
_LEARNED_BY_HAND = re.compile(r'learned "(.*)" by hand')
# Matches words, brackets and symbols. Letter case and a sentence's punctuation make no difference.
_TOKEN = re.compile(r"""\w+|[^\w\s.,;:!?¡¿"']""")


def lesioned_units(network: Network, group: Group) -> list[int]:
    layers = _layers_into(network, group)
    return np.flatnonzero(network.weights.alive(layers[0]) == 0).tolist() if layers else []


def with_lesions(snapshot: Snapshot, group: Group, units: list[int]) -> Snapshot:
    """Return the snapshot with exactly these units of a group held at 0."""
    learner = snapshot.learner.copy()
    is_alive = ~np.isin(np.arange(group.size), units)
    for layer in _layers_into(snapshot.network, group):
        learner.weights.set_alive(layer, is_alive.astype(np.float32))
    listed = ", ".join(str(unit + 1) for unit in sorted(units)) or "none"
    return _edited(snapshot, learner, f"lesioned units of the {group.label}: {listed}")


def with_noise(snapshot: Snapshot, size: float) -> Snapshot:
    """Return the snapshot with normal noise of this standard deviation added to every weight."""
    random = np.random.default_rng([snapshot.scenario.settings.seed, len(snapshot.edits)])
    learner = snapshot.learner.copy()
    for layer in learner.weights.layout.layers:
        matrix = learner.weights.matrix(layer)
        learner.weights.set_matrix(layer, matrix + random.normal(0, size, matrix.shape))
    return _edited(snapshot, learner, f"added noise of {size:g} to every weight")


def with_weight(snapshot: Snapshot, layer: Layer, unit: int, source: int, value: float) -> Snapshot:
    """Return the snapshot with one weight set. `source` is an input's number, or one past the last for the bias."""
    learner = snapshot.learner.copy()
    table = np.column_stack([learner.weights.matrix(layer), learner.weights.bias(layer)])
    table[unit, source] = value
    learner.weights.set_matrix(layer, table[:, :-1])
    learner.weights.set_bias(layer, table[:, -1])
    origin = "the bias" if source == layer.inputs else f"input {source + 1}"
    return _edited(snapshot, learner, f"set {layer.name}, {origin} of unit {unit + 1}, to {value:g}")


def healed(snapshot: Snapshot, whole: Snapshot) -> Snapshot:
    """Return the snapshot with no lesions, and with the weights of `whole` unless it has been trained since."""
    source = whole if whole.position.presentations == snapshot.position.presentations else snapshot
    learner = snapshot.learner.copy()
    learner.weights.flat[:] = source.network.weights.flat
    for layer in learner.weights.layout.layers:
        learner.weights.set_alive(layer, np.ones(layer.outputs))
    return _edited(snapshot, learner, HEALED)


def with_item_learned(snapshot: Snapshot, item: Item, text: str) -> Snapshot:
    """Return the snapshot after it has learned one item, out of the usual order."""
    learner = snapshot.learner.copy()
    program = Program(snapshot.network.constants, [item])
    learner.train(program, snapshot.method, snapshot.schedule(), snapshot.stage_seed, 0, 1)
    if learner.has_diverged():
        raise Diverged("That step would make the weights too large, so it was not applied.")
    return _edited(snapshot.having_learned(learner), learner, f'learned "{text}" by hand')


def _edited(snapshot: Snapshot, learner: Learner, what: str) -> Snapshot:
    network = snapshot.network.with_weights(learner.weights)
    edits = (*snapshot.edits, f"Epoch {snapshot.position.epoch:,}: {what}")
    return replace(snapshot, network=network, learner=learner, edits=edits)


def _layers_into(network: Network, group: Group) -> list[Layer]:
    return [link.layer for link in network.links if link.target == group]


class Deletions:
    """The items, words and tag values that edits have removed from a run's data, and that haven't come back.

    No other part of a saved run may quote them. Where the items are generated, as by a grammar, only words count.
    """

    def __init__(self) -> None:
        self._texts: set[str] = set()
        self._rows: list[list[str]] = []
        self._remaining_text: str | None = None

    def note(self, before: Snapshot, after: Snapshot) -> Self:
        """Take one edit into account, and return this object."""
        if (before.scenario.corpus, before.scenario.lexicons) != (after.scenario.corpus, after.scenario.lexicons):
            if self._texts:
                self._texts -= _only_in(after, before)
            self._texts |= _only_in(before, after)
            self._rows, self._remaining_text = after.network.dataset.corpus.rows, None
        return self

    def occur_in(self, texts: Iterable[str]) -> bool:
        """Say whether any of the texts is something deleted, or quotes it."""
        for text in map(_plain, texts if self._texts else ()):
            # If "1 1" is deleted and "1 1 0" stays, then "1 1 0" gives nothing away.
            if text in self._texts or any(part in text and not self._remains(part) for part in self._texts):
                return True
        return False

    def _remains(self, text: str) -> bool:
        if self._remaining_text is None:
            self._remaining_text = "".join(_plain(cell) for row in self._rows for cell in row)
        return text in self._remaining_text


def why_new_network(old: Snapshot, new: Snapshot) -> str:
    """Return the reason why the old weights can't serve the new scenario, or "" if they can."""
    if old.scenario.recipe != new.scenario.recipe:
        return "another recipe needs a new network"
    kind = new.scenario.kind
    of_network = [name for name in kind.settings.model_fields if name not in _SPLIT_SETTINGS]
    of_first_weights = [name for name, setting in kind.declared.items() if setting.tier == "first weights"]
    for name in of_network + of_first_weights:
        if old.scenario.value(name) != new.scenario.value(name):
            return f'a change of "{SETTINGS[name].field.title}" needs a new network'
    before, after = old.network, new.network
    if before.layout.layers != after.layout.layers or before.routes != after.routes:
        return "the layers change in size, which needs a new network"
    if [stage.task for stage in before.recipe.stages] != [stage.task for stage in after.recipe.stages]:
        return "other stages need a new network"
    old_units, new_units = (units_by_word(network.links, network.wires) for network in (before, after))
    if any(old_units.get(word, unit) != unit for word, unit in new_units.items()):
        return "words move to other units, which needs a new network"
    if _would_leak(before, after):
        return "items that it has been trained on would count as unseen"
    return ""


def fresh_after_edit(old: Snapshot, scenario: Scenario) -> Snapshot:
    """Return an untrained snapshot of an edited scenario.

    The scenario loses the words, examples and paper's figures that the edit has made out of date.
    """
    fresh = Snapshot.untrained(scenario)
    if scenario.corpus != old.scenario.corpus:
        # A word goes with its last item. Words that had no item before stay.
        for name, lexicon in fresh.scenario.lexicons.items():
            orphans = (_words_used(old, name) - _words_used(fresh, name)) & lexicon.codes.keys()
            if len(orphans) == len(lexicon.codes):
                orphans.remove(min(lexicon.codes, key=len))  # A lexicon can't be empty.
            if orphans:
                scenario = without_codes(scenario, name, orphans)
        fresh = fresh if scenario is fresh.scenario else Snapshot.untrained(scenario)
    before, after = old.network, fresh.network
    deletions = Deletions().note(old, fresh)
    examples = [text for text in scenario.examples if _can_read(after, text) or not _can_read(before, text)]
    examples = [text for text in examples if not deletions.occur_in([text])]
    is_edited = scenario.corpus_edited or (scenario.corpus != old.scenario.corpus and _has_other_items(before, after))
    changes = {"examples": examples, "corpus_edited": is_edited}
    if old.scenario.comparable_paper_scores and _roles(before) == _roles(after):
        changes["paper_test"] = scenario.test_fingerprint()  # The rows may have been sorted, with their split.
    if any(getattr(scenario, name) != value for name, value in changes.items()):
        fresh = replace(fresh, scenario=scenario.model_copy(update=changes))
    return fresh


def carried_over(old: Snapshot, new: Snapshot) -> Snapshot:
    """Return a snapshot of the new scenario that has the old weights and history, but quotes no deleted item."""
    position = old.position
    if position.cursor and len(old.network.epoch_rows(position.stage)) != len(new.network.epoch_rows(position.stage)):
        position = position._replace(cursor=0)
    network = new.network.with_weights(old.learner.weights)
    network.learned_from = _learned_from(old.network, new.network)
    edits = list(old.edits)
    if by_hand := {at: match for at, edit in enumerate(edits) if (match := _LEARNED_BY_HAND.search(edit))}:
        deletions = Deletions().note(old, new)
        for at, match in by_hand.items():
            if deletions.occur_in([match[1]]):
                edits[at] = edits[at].replace(match[0], "learned an item by hand, which has since been deleted")
    return replace(old, scenario=new.scenario, network=network, position=position, edits=tuple(edits))


def _words_used(snapshot: Snapshot, lexicon_name: str) -> set[str]:
    dataset, words = snapshot.network.dataset, set[Any]()
    for column, name in snapshot.scenario.network.lexicon_names.items():
        if name == lexicon_name:
            items = dataset.structures[column]
            words.update(*(map(leaves, items) if dataset.languages[column].valence else items))
    return words


def _only_in(one: Snapshot, other: Snapshot) -> set[str]:
    """Return the items, words and tag values that one run's data has and the other's lacks, as plain text."""
    ours, theirs = one.network.dataset, other.network.dataset
    texts = _vocabulary(one) - _vocabulary(other)
    if isinstance(one.scenario.corpus, Corpus) and one.scenario.corpus is not other.scenario.corpus:
        texts |= ours.corpus.tag_values() - theirs.corpus.tag_values()
        inputs = [route.source for route in one.network.routes]
        for column in {*one.scenario.network.columns, *inputs}:
            items = set(ours.structures[column]).difference(theirs.structures.get(column, ()))
            texts.update(map(ours.languages[column].show, items))
    return {plain for plain in map(_plain, texts) if plain.strip()}


def _vocabulary(snapshot: Snapshot) -> set[str]:
    return {word for language in snapshot.network.dataset.languages.values() for word in language.vocabulary.words}


def _plain(text: str) -> str:
    """Return a text's tokens with a space on each side, so that only whole words can match."""
    return f" {' '.join(_TOKEN.findall(text.casefold()))} "


def _learned_from(before: Network, after: Network) -> tuple[TrainingData, ...]:
    """Return the data that the old weights learned from, in the new network's spelling.

    Any that equals the new network's training data is replaced by that very object.
    """
    if not before.learned_from:
        return ()

    def respell() -> tuple[TrainingData, ...]:
        current = after.training_data
        names = new_names(before.training_data.codes, current.codes)
        respelled = [data.renamed(names) for data in before.learned_from]
        earlier = [data for data in respelled if data.differences(current)]
        return tuple(earlier) if len(earlier) == len(respelled) else (*earlier, current)

    return after.cached(("learned from", before.training_data, *before.learned_from), respell)  # One edit asks often.


def _would_leak(before: Network, after: Network) -> bool:
    """Say whether the old weights have learned any item that the new network would count as unseen."""
    for data in _learned_from(before, after):
        if data is not after.training_data:
            dropped = data.without_rows_of(after.training_data)  # What is still trained on is not unseen anyway.
            if not (dropped.rows or dropped.deleted):
                continue
            if any(len(task.taught(dropped, np.flatnonzero(task.unseen))) for task in map(after.task, after.routes)):
                return True
    return False


def _has_other_items(before: Network, after: Network) -> bool:
    """Say whether the items differ in more than their order and the spelling of their words."""
    if len(before.dataset) != len(after.dataset):
        return True
    names = new_names(before.training_data.codes, after.training_data.codes)
    old = [
        [renamed(item, names[column]) for item in items] if names[column] else items
        for column, items in before.dataset.structures.items()
    ]
    return set(zip(*old, strict=True)) != set(zip(*after.dataset.structures.values(), strict=True))


def _roles(network: Network) -> set[tuple[object, ...]]:
    """Return each item, with whether training reproduces it and whether it maps it."""
    split = network.split
    return set(zip(network.dataset.corpus.items(), split.reproduced.tolist(), split.mapped.tolist(), strict=True))


def _can_read(network: Network, text: str) -> bool:
    try:
        network.query(text)
    except UserError:
        return False
    return True
