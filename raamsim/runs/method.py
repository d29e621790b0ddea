"""The method of a report: a run's data, what is held out, its word codes and its settings, in words."""

import json
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple
from zlib import crc32

from raamsim.data.hold_out import Condition, Rule
from raamsim.data.lexicon import Code, Lexicon
from raamsim.data.text import counted, excerpt
from raamsim.runs.snapshot import Snapshot

_MOST_ROWS = 20
_MOST_WORDS = 60
_MOST_EXAMPLES = 3
_LONGEST_CODE = 100
_COMPARISONS = {"=": "exactly", ">=": "at least", "<=": "at most"}
_POSITIONS = {"anywhere": "anywhere", "not first": "anywhere but first", 1: "in first place", -1: "in last place"}


class MethodPart(NamedTuple):
    """One part of a report's method: a heading and what is under it. `left_out` counts rows that didn't fit."""

    title: str
    sentences: list[str]
    listing: str = ""
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    left_out: int = 0


def method_of(snapshot: Snapshot) -> list[MethodPart]:
    """Describe a run's data, what is held out, and its word codes."""
    lexicons = snapshot.scenario.lexicons
    codes = [_codes(name, lexicon) for name, lexicon in lexicons.items()]
    return [
        _data(snapshot),
        _held_out(snapshot),
        *(codes or [MethodPart("Word codes", ["None are given: each word has an input unit of its own."])]),
    ]


def circumstances(snapshot: Snapshot) -> str:
    """Describe a run's epoch, settings and data, so that a reader could make the same picture again."""
    scenario, held_out = snapshot.scenario, _held_out(snapshot)
    settings = [
        f"{str(setting.field.title).lower()} {value}"
        for setting in scenario.applicable_settings()
        if (value := scenario.value(setting.name)) is not None
    ]
    examples = "; ".join(excerpt(row[0]) for row in held_out.rows[:_MOST_EXAMPLES])
    sentences = [
        f"{scenario.name} at epoch {snapshot.position.epoch:,}, {scenario.recipe} recipe: {', '.join(settings)}.",
        f"Data: {_items_text(snapshot)}. Held out:",
        *held_out.sentences,
        f"Among them: {examples}." if examples else "",
        snapshot.outdated_notice,
        snapshot.other_settings_notice,
        f"Changes by hand: {'; '.join(snapshot.edits)}." if snapshot.edits else "",
    ]
    return " ".join(filter(None, sentences))


def _items_text(snapshot: Snapshot) -> str:
    items = snapshot.network.dataset.corpus.items()
    return f"{counted(len(items), 'item')} (checksum {_checksum(items)})"


def _checksum(items: Iterable[tuple[str, ...]]) -> str:
    """Return a short code that is the same for the same items, in any order."""
    return f"{crc32(json.dumps(sorted(items)).encode()):08x}"


def _listed(title: str, sentences: list[str], headings: list[str], rows: list[list[str]], most: int) -> MethodPart:
    return MethodPart(title, sentences, "", headings, rows[:most], max(len(rows) - most, 0))


def _data(snapshot: Snapshot) -> MethodPart:
    corpus = snapshot.network.dataset.corpus
    title, sentences, listing = snapshot.scenario.corpus.report(_items_text(snapshot))
    return _listed(title, sentences, corpus.headings, corpus.rows, _MOST_ROWS)._replace(listing=listing)


def _held_out(snapshot: Snapshot) -> MethodPart:
    scenario, dataset = snapshot.scenario, snapshot.network.dataset
    rows = [row for row, is_held_out in zip(dataset.corpus.rows, dataset.held_out, strict=True) if is_held_out]
    if not rows:
        return MethodPart("Held out", ["Nothing."])
    checksum = _checksum(compress(dataset.corpus.items(), dataset.held_out))
    sentences = [f"{len(rows):,} of the {counted(len(dataset), 'item')} (checksum {checksum})."]
    sentences += map(_rule_text, scenario.held_out.as_rules())
    if scenario.held_out.rows:
        sentences.append(f"{len(scenario.held_out.rows):,} chosen one by one.")
    if share := scenario.settings.test_share:
        sentences.append(f"{100 * share:g}% at random, with split seed {scenario.settings.split_seed}.")
    if snapshot.network.split.reproduced[dataset.held_out].any():
        sentences.append("The network is taught to give them back, and only the mapping between them is held out.")
    return _listed("Held out", sentences, dataset.corpus.headings, rows, _MOST_ROWS)


def _rule_text(rule: Rule) -> str:
    text = f"Every item with {' and '.join(map(_condition_text, rule.when))}"
    return f"{text}, but not with {' or '.join(map(_condition_text, rule.unless))}." if rule.unless else f"{text}."


def _condition_text(condition: Condition) -> str:
    if condition.tag:
        return f'the tag {condition.tag} "{condition.value}"'
    column = f" in {condition.column}" if condition.column else ""
    if not condition.word:
        size = "length" if condition.length else "depth"
        return f"a {size} of {_COMPARISONS[condition.compare]} {condition.length or condition.depth}{column}"
    place = _POSITIONS.get(condition.position)
    if place is None:
        number = int(condition.position)
        place = f"in place {abs(number)} from the {'start' if number > 0 else 'end'}"
    return f'the word "{condition.word}" {place}{column}'


def _codes(name: str, lexicon: Lexicon) -> MethodPart:
    fields = ", ".join(f"{field.name} ({field.width})" for field in lexicon.fields)
    sentence = f"{counted(len(lexicon.codes), 'word')} in {counted(lexicon.width, 'unit')}: {fields}."
    rows = [[word, lexicon.classes.get(word, ""), _code_text(code)] for word, code in lexicon.codes.items()]
    headings = ["Word", "Class" if lexicon.classes else "", "Code"]
    return _listed(f"Word codes: {name}", [sentence], headings, rows, _MOST_WORDS)


def _code_text(code: Code) -> str:
    text = code if isinstance(code, str) else " ".join(f"{value:.2g}" for value in code[:_LONGEST_CODE])
    return text if len(text) <= _LONGEST_CODE else f"{text[:_LONGEST_CODE]}…"
