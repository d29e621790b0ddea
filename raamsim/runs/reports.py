"""A run's results, as plain data."""

from __future__ import annotations

from typing import Any

from raamsim.analysis.measurements import measure
from raamsim.analysis.scores import baseline, scores, scores_by_tag
from raamsim.runs.snapshot import Snapshot

Report = dict[str, Any]
# Allen's "low error", as the squared error of one presentation.
_LOW_ERROR = 0.05


def report(snapshot: Snapshot) -> Report:
    """What `train --json` prints."""
    scenario, position, network = snapshot.scenario, snapshot.position, snapshot.network
    found: Report = {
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
        "outdated": snapshot.outdated,
        "measurements": measure(network, scenario.corpus),
    }
    if "type" in network.dataset.tags:
        found["by_type"] = scores_by_tag(network, "type")
    low = (p for p in snapshot.history if p.error is not None and p.error <= _LOW_ERROR)
    if "recurrent" in scenario.traits and (first := next(low, None)):
        found["measurements"]["presentations_to_low_error"] = first.presentations
    if position.met_goal:
        found["measurements"]["presentations_to_learn"] = position.presentations
    return found
