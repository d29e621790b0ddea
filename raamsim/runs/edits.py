"""Finding what edits have deleted from a run's data, so that no other part of the run keeps a copy of it."""

import re
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from raamsim.data.corpus import Corpus
from raamsim.data.training_data import ByWord, TrainingData, new_names
from raamsim.data.trees import Structure, leaves, renamed
from raamsim.errors import UserError
from raamsim.models.common.network import Network
from raamsim.models.registry import SETTINGS
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.schema import Scenario
from raamsim.scenario.word_edits import without_codes

# Words, brackets and symbols. Letter case and a sentence's punctuation make no difference.
_TOKEN = re.compile(r"""\w+|[^\w\s.,;:!?¡¿"']""")


class Deletions:
    """The items, words and tag values that have left a run's data, and haven't come back.

    Where the items are generated, as by a grammar, only words count: nobody has deleted a row.
    """

    def __init__(self) -> None:
        self._deleted: set[str] = set()
        self._rows: list[list[str]] = []
        self._remaining_text: str | None = None

    def note(self, before: Snapshot, after: Snapshot) -> "Deletions":
        """Take one edit into account, and return this object."""
        if (before.scenario.corpus, before.scenario.lexicons) != (after.scenario.corpus, after.scenario.lexicons):
            if self._deleted:
                self._deleted -= _only_in(after, before)
            # An edit is noted twice: when it is prepared, and when it is made.
            key = "deleted since", weakref.ref(before.network.dataset)
            self._deleted |= after.network.cached(key, lambda: _only_in(before, after))
            self._rows, self._remaining_text = after.network.dataset.corpus.rows, None
        return self

    def occur_in(self, texts: Iterable[str]) -> bool:
        """Say whether any of the texts is something deleted, or quotes it."""
        for text in map(_plain, texts if self._deleted else ()):
            # If "1 1" is deleted and "1 1 0" stays, then "1 1 0" gives nothing away.
            if text in self._deleted or any(part in text and not self._remains(part) for part in self._deleted):
                return True
        return False

    def _remains(self, text: str) -> bool:
        if self._remaining_text is None:
            self._remaining_text = "".join(_plain(cell) for row in self._rows for cell in row)
        return text in self._remaining_text


def without_orphaned_words(before: Snapshot, after: Snapshot) -> Scenario:
    """Return the edited scenario without the words whose last item has gone. Words that had no item before stay."""
    scenario = after.scenario
    for name, lexicon in scenario.lexicons.items():
        orphans = (_words_used(before, name) - _words_used(after, name)) & lexicon.codes.keys()
        if len(orphans) == len(lexicon.codes):
            orphans.remove(min(lexicon.codes, key=len))  # A lexicon can't be empty.
        if orphans:
            scenario = without_codes(scenario, name, orphans)
    return scenario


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
        texts |= _tag_values(ours.corpus) - _tag_values(theirs.corpus)
        inputs = [route.source for route in one.network.routes]
        for column in {*one.scenario.network.columns, *inputs}:
            items = set(ours.structures[column]).difference(theirs.structures.get(column, ()))
            texts.update(map(ours.languages[column].show, items))
    return {plain for plain in map(_plain, texts) if plain.strip()}


def _vocabulary(snapshot: Snapshot) -> set[str]:
    return {word for language in snapshot.network.dataset.languages.values() for word in language.vocabulary.words}


def _tag_values(corpus: Corpus) -> set[str]:
    return {value for tag in corpus.tags for value in corpus.cells(tag)}


def _plain(text: str) -> str:
    """Return a text's tokens with a space on each side, so that only whole words can match."""
    text = text.casefold()
    has_only_words = text.replace(" ", "").isalnum()  # Most have, and splitting those is far quicker.
    return f" {' '.join(text.split() if has_only_words else _TOKEN.findall(text))} "


_SPLIT = "test_share", "split_seed"
_LEARNED_BY_HAND = re.compile(r'learned "(.*)" by hand')


class _Respelling(NamedTuple):
    """The words that an edit renamed, and the old items in the new spelling: a list for each column."""

    names: ByWord
    columns: list[Sequence[Structure]]


class _History(NamedTuple):
    """What old weights learned from, in a new network's spelling. That network's data stands for any that is the same.

    It `would_leak` if some of it would count as unseen there.
    """

    learned_from: tuple[TrainingData, ...]
    would_leak: bool


def why_new_network(old: Snapshot, new: Snapshot) -> str:
    """Why the old weights can't serve the new scenario, or "" if they can."""
    if old.scenario.recipe != new.scenario.recipe:
        return "another recipe needs a new network"
    for name in _fixed_by_first_weights(new.scenario):
        if old.scenario.value(name) != new.scenario.value(name):
            return f'a change of "{SETTINGS[name].field.title}" needs a new network'
    before, after = old.network, new.network
    if before.layout.layers != after.layout.layers or before.routes != after.routes:
        return "the layers change in size, which needs a new network"
    if [stage.task for stage in before.recipe.stages] != [stage.task for stage in after.recipe.stages]:
        return "other stages need a new network"
    old_units = before.word_units()
    if any(old_units.get(word, unit) != unit for word, unit in after.word_units().items()):
        return "words move to other units, which needs a new network"
    if _history(before, after).would_leak:
        return "items that it has been trained on would count as unseen"
    return ""


def fresh_after_edit(old: Snapshot, scenario: Scenario) -> Snapshot:
    """Return the edited scenario, untrained, without the words, examples and paper's figures that it outdates."""
    fresh = Snapshot.untrained(scenario)
    if scenario.corpus != old.scenario.corpus:
        scenario = without_orphaned_words(old, fresh)
        fresh = fresh if scenario is fresh.scenario else Snapshot.untrained(scenario)
    before, after = old.network, fresh.network
    deletions = Deletions().note(old, fresh)
    examples = [text for text in scenario.examples if _can_read(after, text) or not _can_read(before, text)]
    examples = [text for text in examples if not deletions.occur_in([text])]
    is_edited = scenario.corpus_edited or (scenario.corpus != old.scenario.corpus and _has_other_items(before, after))
    changes = {"examples": examples, "corpus_edited": is_edited}
    if old.scenario.comparable_paper_scores and _roles(before) == _roles(after):
        changes["paper_test"] = scenario.test_fingerprint()  # The rows may have been sorted, with their split.
    if all(getattr(scenario, name) == value for name, value in changes.items()):
        return fresh
    return replace(fresh, scenario=scenario.model_copy(update=changes))


def carried_over(old: Snapshot, new: Snapshot) -> Snapshot:
    """The new scenario with the old weights and history."""
    position = old.position
    if position.cursor and len(old.network.epoch_rows(position.stage)) != len(new.network.epoch_rows(position.stage)):
        position = position._replace(cursor=0)
    network = new.network.with_weights(old.learner.weights)
    network.learned_from = _history(old.network, new.network).learned_from
    return replace(old, scenario=new.scenario, network=network, position=position, edits=_edits_after(old, new))


def _fixed_by_first_weights(scenario: Scenario) -> list[str]:
    """The settings that can't change once there are weights."""
    kind = scenario.kind
    of_network = [name for name in kind.settings.model_fields if name not in _SPLIT]
    return of_network + [name for name, setting in kind.declared.items() if setting.tier == "first weights"]


def _edits_after(old: Snapshot, new: Snapshot) -> tuple[str, ...]:
    """Return the list of edits by hand, without the text of any item that has been deleted."""
    if not any(map(_LEARNED_BY_HAND.search, old.edits)):
        return old.edits
    deletions = Deletions().note(old, new)

    def redacted(match: re.Match[str]) -> str:
        return "learned an item by hand, which has since been deleted" if deletions.occur_in([match[1]]) else match[0]

    return tuple(_LEARNED_BY_HAND.sub(redacted, edit) for edit in old.edits)


def _history(before: Network, after: Network) -> _History:
    def trace() -> _History:
        learned_from = _learned_from(before, after)
        # Whatever is still trained on is not unseen anyway.
        earlier = [data for data in learned_from if data is not after.training_data]
        dropped = [data.without_rows_of(after.training_data) for data in earlier]
        return _History(learned_from, any(_holds_unseen_item(data, after) for data in dropped))

    if not before.learned_from:
        return _History((), would_leak=False)
    # One edit asks several times.
    return after.cached_for_weights(("history", before.dataset, before.learned_from), trace)


def _learned_from(before: Network, after: Network) -> tuple[TrainingData, ...]:
    current = after.training_data
    names, columns = _respelling(before, after)
    is_same = columns == list(after.dataset.structures.values()) and before.split.has_same_rows(after.split)
    # Then the rows that were trained on need neither renaming nor comparing.
    known = {before.training_data: current} if is_same else {}
    respelled = [data.renamed(names, known.get(data)) for data in before.learned_from]
    earlier = [data for data in respelled if data.differences(current)]
    return tuple(earlier) if len(earlier) == len(respelled) else (*earlier, current)


def _respelling(before: Network, after: Network) -> _Respelling:
    def respell() -> _Respelling:
        names = new_names(before.training_data.codes, after.training_data.codes)
        columns: list[Sequence[Structure]] = [
            [renamed(item, names[column]) for item in structures] if names[column] else structures
            for column, structures in before.dataset.structures.items()
        ]
        return _Respelling(names, columns)

    return after.cached_for_weights(("respelling", before.dataset), respell)


def _holds_unseen_item(data: TrainingData, network: Network) -> bool:
    return any(len(task.taught(data, np.flatnonzero(task.unseen))) for task in map(network.task, network.routes))


def _has_other_items(before: Network, after: Network) -> bool:
    """Other than in their order, or the spelling of their words."""
    if len(before.dataset) != len(after.dataset):
        return True
    old, new = _respelling(before, after).columns, list(after.dataset.structures.values())
    # Most edits bring in something new, which is quick to see.
    for old_column, new_column in zip(old, new, strict=True):
        if old_column != new_column:
            first_changed = next(item for was, item in zip(old_column, new_column, strict=True) if was != item)
            if first_changed not in old_column:
                return True
    return old != new and set(zip(*old, strict=True)) != set(zip(*new, strict=True))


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
