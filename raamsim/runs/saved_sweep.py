"""A sweep as a .raam file keeps it: each run's results, and all that is needed to plot them again."""

import hashlib
import math
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field

from raamsim.analysis.scores import Breakdown, Count, Scores
from raamsim.data.corpus import Corpus
from raamsim.data.spec import Spec
from raamsim.scenario.schema import Scenario

# What no run's results depend on. A sweep chooses its own seeds.
_BESIDE_THE_POINT: dict[str, Any] = dict.fromkeys(
    ["name", "title", "question", "hint", "source", "about", "ours", "examples", "phrasings", "lesson"], True
) | {"settings": {"seed", "split_seed"}}


class _Outcome(Spec):
    """The parts of a run's report that are kept."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=True)

    scenario: str
    recipe: str
    seed: int
    split_seed: int
    varied: dict[str, bool | int | float | str | None]
    status: Literal["finished", "diverged", "failed", "cancelled"]
    reason: str = ""
    epochs: Count = 0
    presentations: Count = 0
    seconds: float = 0
    scores: Scores = Field({})
    baseline: Scores = Field({})
    breakdown: Breakdown = Field({})
    breakdown_baseline: Breakdown = Field({})
    measurements: dict[str, int | float] = Field({})
    notices: list[str] = Field([])


def _checked(outcome: dict[str, Any]) -> dict[str, Any]:
    """JSON has no place for a measurement that came out undefined."""
    checked = _Outcome.model_validate(outcome)
    finite = {name: value for name, value in checked.measurements.items() if math.isfinite(value)}
    return dict(checked) | {"measurements": finite}


class Variable(Spec):
    """Something that was varied. Unless its values are numbers, each has a title."""

    title: str
    values: dict[str, str] = Field({})


class SavedSweep(Spec):
    """`fingerprint` is that of the scenario that was swept."""

    fingerprint: str
    variables: dict[str, Variable]
    paper_scores: Scores = Field({})
    note: str = ""
    outcomes: list[Annotated[dict[str, Any], AfterValidator(_checked)]] = Field([], fail_fast=True)

    def naming_only(self, corpus: Corpus) -> "SavedSweep":
        """Return the same results, with a number in place of each tag value that the corpus no longer has."""
        known = {value for tag in corpus.tags for value in corpus.cells(tag)}
        stand_ins: dict[str, str] = {}

        def named(value: str) -> str:
            if value in known or value.isdecimal():
                return value
            return stand_ins.setdefault(value, f"deleted value {len(stand_ins) + 1}")

        def renamed(breakdown: Breakdown) -> Breakdown:
            return {
                aspect: {
                    name: {named(value): score for value, score in parts.items()} for name, parts in scores.items()
                }
                for aspect, scores in breakdown.items()
            }

        parts = "breakdown", "breakdown_baseline"
        outcomes = [outcome | {part: renamed(outcome[part]) for part in parts} for outcome in self.outcomes]
        return self.model_copy(update={"outcomes": outcomes})


def fingerprint(scenario: Scenario) -> str:
    """Changes with whatever could change a sweep's results."""
    content = scenario.model_dump_json(exclude=_BESIDE_THE_POINT, exclude_defaults=True)
    return hashlib.sha256(content.encode()).hexdigest()
