"""Describing a run: its results as plain lists and dicts, for Python and JSON, and its method in words."""

import json
from collections.abc import Iterable
from itertools import compress, islice
from typing import Any
from zlib import crc32

from raamsim.analysis.scores import baseline, breakdown, outcome, scores
from raamsim.data.hold_out import Condition
from raamsim.data.text import counted, excerpt
from raamsim.models.common.network import Network
from raamsim.models.common.specs import Route
from raamsim.models.registry import measure
from raamsim.runs.snapshot import Snapshot

Report = dict[str, Any]  # The results of one run.
Record = dict[str, Any]  # One row of a table.


def report(snapshot: Snapshot) -> Report:
    """Return a run's scores and measurements, as `train --json` prints them."""
    scenario, position, network = snapshot.scenario, snapshot.position, snapshot.network
    measurements = measure(network, scenario.corpus)
    results: Report = {
        "scenario": scenario.name,
        "recipe": scenario.recipe,
        "seed": scenario.settings.seed,
        "split_seed": scenario.settings.split_seed,
        "epochs": position.epoch,
        "presentations": position.presentations,
        "seconds": position.seconds,
        "steps": position.steps,
        "scores": scores(network),
        "baseline": baseline(network),
        "breakdown": breakdown(network),
        "paper": scenario.comparable_paper_scores,
        "notices": snapshot.split_notices,
        "outdated": snapshot.outdated,
        "measurements": measurements,
    }
    if "type" in network.dataset.tags:
        by_type, task = results["breakdown"]["type"], network.main_task
        results["by_type"] = {}
        for split in ("train", "test"):
            for value, score in by_type.get(f"{split}.{task.score_name}.{task.name}", {}).items():
                results["by_type"].setdefault(value, {})[split] = score
    if scenario.kind.low_error is not None:
        for point in snapshot.history:
            if point.error is not None and point.error <= scenario.kind.low_error:
                measurements["presentations_to_low_error"] = point.presentations
                break
    if position.met_goal:
        measurements["presentations_to_learn"] = position.presentations
    return results


def items(network: Network, route: Route) -> list[Record]:
    """Return a record for each row of the corpus. A row that lacks the route's input or answer has no `output`."""
    dataset = network.dataset
    task, marked = network.task(route), outcome(network, route)
    places = {row: at for at, row in enumerate(marked.rows.tolist())}
    lengths, depths = dataset.lengths(task.item_column), dataset.depths(task.item_column)
    records = []
    for row, cells in enumerate(dataset.corpus.rows):
        own = dict(zip(dataset.corpus.headings, cells, strict=True))
        own |= {column: dataset.text(column, row) for column in dataset.structures if dataset.filled[column][row]}
        added: Record = {
            "length": lengths[row],
            "depth": depths[row],
            "held_out": bool(dataset.held_out[row]),
            "unseen": bool(task.unseen[row]),
            "output": None,
            "right": None,
        }
        if (at := places.get(row)) is not None:
            added["output"] = network.language(route.target).show(marked.outputs[at])
            added["right"] = bool(marked.right[at]) if task.has_verdicts else None
            if marked.probabilities is not None:
                added["probability"] = float(marked.probabilities[at])
            if task.item_column != route.source:
                # The output is the guess after these words, which is not always the last word's.
                language, given = network.language(route.source), marked.inputs[at]
                rest = dataset.structures[task.item_column][row][len(given) :]
                own |= {route.source: language.show(given), route.target: language.show(rest[:1])}
        for name, value in added.items():
            while name in own:  # The user's own columns keep their names.
                name += "_"
            own[name] = value
        records.append(own)
    return records


def number_text(value: float) -> str:
    """Write a number with enough digits for a table, and no more."""
    if float(value).is_integer() or abs(value) >= 1000:
        return f"{value:,.0f}"
    if abs(value) >= 10:
        return f"{value:.1f}"
    return f"{value:.2f}" if abs(value) >= 0.005 else f"{value:.1g}"


def share_text(value: float) -> str:
    """Write a share as a percentage, without rounding it to 100% or to 0%."""
    percent = min(max(100 * value, 0.1), 99.9) if 0 < value < 1 else 100 * value
    return f"{percent:.1f}".removesuffix(".0") + "%"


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
    items = snapshot.held_out_items
    if not items:
        return "Nothing."
    sentences = [f"{len(items):,} of the {counted(len(dataset), 'item')} (checksum {_checksum(items)})."]
    for rule in scenario.held_out.as_rules():
        exceptions = f", but not with {' or '.join(map(_condition_text, rule.unless))}" if rule.unless else ""
        sentences.append(f"Every item with {' and '.join(map(_condition_text, rule.when))}{exceptions}.")
    if scenario.held_out.rows:
        sentences.append(f"{len(scenario.held_out.rows):,} chosen one by one.")
    if share := scenario.settings.test_share:
        sentences.append(f"{100 * share:g}% at random, with split seed {scenario.settings.split_seed}.")
    if snapshot.network.split.reproduced[dataset.held_out].any():
        sentences.append("The network is taught to give them back, and only the mapping between them is held out.")
    examples = islice(compress(dataset.corpus.rows, dataset.held_out), _MOST_EXAMPLES)
    return f"{' '.join(sentences)} Among them: {'; '.join(excerpt(row[0]) for row in examples)}."


def _condition_text(condition: Condition) -> str:
    if condition.tag:
        return f'the tag {condition.tag} "{condition.value}"'
    column = f" in {condition.column}" if condition.column else ""
    if not condition.word:
        size = "length" if condition.length else "depth"
        return f"a {size} of {_COMPARISONS[condition.compare]} {condition.length or condition.depth}{column}"
    if (place := _POSITIONS.get(condition.position)) is None:
        number = int(condition.position)
        place = f"in place {abs(number)} from the {'start' if number > 0 else 'end'}"
    return f'the word "{condition.word}" {place}{column}'
