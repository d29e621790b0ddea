"""The method of a report: a run's settings, its data and what is held out, in words."""

import json
from collections.abc import Iterable
from itertools import compress, islice
from zlib import crc32

from raamsim.data.hold_out import Condition, Rule
from raamsim.data.text import counted, excerpt
from raamsim.runs.snapshot import Snapshot

_MOST_EXAMPLES = 3
_COMPARISONS = {"=": "exactly", ">=": "at least", "<=": "at most"}
_POSITIONS = {"anywhere": "anywhere", "not first": "anywhere but first", 1: "in first place", -1: "in last place"}


def circumstances(snapshot: Snapshot) -> str:
    """Describe a run's epoch, settings and data, so that a reader could make the same picture again."""
    scenario = snapshot.scenario
    settings = [
        f"{str(setting.field.title).lower()} {value}"
        for setting in scenario.applicable_settings()
        if (value := scenario.value(setting.name)) is not None
    ]
    sentences = [
        f"{scenario.name} at epoch {snapshot.position.epoch:,}, {scenario.recipe} recipe: {', '.join(settings)}.",
        f"Data: {items_text(snapshot)}. Held out: {held_out_text(snapshot)}",
        snapshot.outdated_notice,
        snapshot.other_settings_notice,
        f"Changes by hand: {'; '.join(snapshot.edits)}." if snapshot.edits else "",
    ]
    return " ".join(filter(None, sentences))


def items_text(snapshot: Snapshot) -> str:
    items = snapshot.network.dataset.corpus.items()
    return f"{counted(len(items), 'item')} (checksum {_checksum(items)})"


def _checksum(items: Iterable[tuple[str, ...]]) -> str:
    """Return a short code that is the same for the same items, in any order."""
    return f"{crc32(json.dumps(sorted(items)).encode()):08x}"


def held_out_text(snapshot: Snapshot) -> str:
    """Say how many items are held out, and by which rules."""
    scenario, dataset = snapshot.scenario, snapshot.network.dataset
    items = list(compress(dataset.corpus.items(), dataset.held_out))
    if not items:
        return "Nothing."
    sentences = [f"{len(items):,} of the {counted(len(dataset), 'item')} (checksum {_checksum(items)})."]
    sentences += map(_rule_text, scenario.held_out.as_rules())
    if scenario.held_out.rows:
        sentences.append(f"{len(scenario.held_out.rows):,} chosen one by one.")
    if share := scenario.settings.test_share:
        sentences.append(f"{100 * share:g}% at random, with split seed {scenario.settings.split_seed}.")
    if snapshot.network.split.reproduced[dataset.held_out].any():
        sentences.append("The network is taught to give them back, and only the mapping between them is held out.")
    examples = islice(compress(dataset.corpus.rows, dataset.held_out), _MOST_EXAMPLES)
    return f"{' '.join(sentences)} Among them: {'; '.join(excerpt(row[0]) for row in examples)}."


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
