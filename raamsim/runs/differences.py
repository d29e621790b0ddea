"""How two runs differ."""

from collections import Counter
from itertools import compress

from raamsim.models.registry import SETTINGS
from raamsim.runs.snapshot import Snapshot

DATA, SPLIT = "data", "held-out items"


def differences_between(left: Snapshot, right: Snapshot) -> list[str]:
    """List the differences. Items and their split are compared by content, however the scenarios write them down."""
    one, other = both = left.scenario, right.scenario
    is_split_alike = _held_out(left) == _held_out(right)
    names = [setting.name for setting in one.applicable_settings() if setting in other.applicable_settings()]
    if is_split_alike:
        names = [name for name in names if name not in ("test_share", "split_seed")]
    differences = [f"recipe ({one.recipe} and {other.recipe})"] if one.recipe != other.recipe else []
    for name in names:
        if one.value(name) != other.value(name):
            values = " and ".join("as scheduled" if (value := run.value(name)) is None else str(value) for run in both)
            differences.append(f"{str(SETTINGS[name].field.title).lower()} ({values})")
    if one.recipe == other.recipe and one.chosen_recipe.stages != other.chosen_recipe.stages:
        differences.append("stages")
    if one.network != other.network:
        differences.append("network")
    for name in one.lexicons | other.lexicons:
        if one.lexicons.get(name) != other.lexicons.get(name):
            differences.append(f"word codes of {name}")
    if Counter(left.network.dataset.corpus.items()) != Counter(right.network.dataset.corpus.items()):
        differences.append(DATA)
    if not is_split_alike:
        differences.append(SPLIT)
    if left.is_trained and right.is_trained and left.position.epoch != right.position.epoch:
        differences.append(f"epochs trained ({left.position.epoch:,} and {right.position.epoch:,})")
    if left.edits != right.edits:
        differences.append("edits by hand")
    return differences


def _held_out(snapshot: Snapshot) -> set[tuple[str, ...]]:
    dataset = snapshot.network.dataset
    return set(compress(dataset.corpus.items(), dataset.held_out))
