"""A run's results and contents as plain lists, dicts and arrays, for Python and for JSON."""

from typing import Any

from raamsim.analysis.scores import baseline, breakdown, outcome, scores, scores_by_tag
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
        results["by_type"] = scores_by_tag(network, "type")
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
