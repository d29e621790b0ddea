"""The results of a sweep. The window, the command line, Python and a saved run all use this one model."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field

from raamsim.data.corpus import Corpus
from raamsim.data.spec import Spec
from raamsim.data.text import counted
from raamsim.runs.results import Record, Report, number_text, share_text
from raamsim.runs.variants import CURRICULUM, DESIGN, NETWORK, OWN_TITLE
from raamsim.tasks.scores import Breakdown, Count, Scores, share

# A table of runs starts with these columns, which tell one run from another.
RUN_COLUMNS = "scenario", "recipe", "seed", "split_seed"
OPEN_RUN = "run"  # The variable whose values are the titles of the open runs that joined in.
_Share = Annotated[float, Field(ge=0, le=1)]


class _SavedOutcome(Spec):
    """The parts of one run's report that a file keeps."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=True)

    scenario: str
    recipe: str
    seed: int
    split_seed: int
    varied: dict[str, bool | int | float | str | None]
    status: Literal["finished", "diverged", "failed", "cancelled"]
    reason: str = ""
    network: str = ""
    weights: Count = 0
    # If it was watched: how much of its training was done, from 0 to 1, and the share that was right for each score.
    curve: list[tuple[_Share, dict[str, _Share]]] = Field([], max_length=1000)
    epochs: Count = 0
    presentations: Count = 0
    seconds: float = 0
    scores: Scores = Field({})
    baseline: Scores = Field({})
    breakdown: Breakdown = Field({})
    breakdown_baseline: Breakdown = Field({})
    measurements: dict[str, int | float] = Field({})
    notices: list[str] = Field([])


def _checked(outcome: Report) -> Report:
    """Check one run's report, and return the parts that a file keeps. JSON can't hold an undefined measurement."""
    checked = _SavedOutcome.model_validate(outcome)
    finite = {name: value for name, value in checked.measurements.items() if math.isfinite(value)}
    return dict(checked) | {"measurements": finite}


class Variable(Spec):
    """Something that a sweep varied. `values` has a title for each value, unless the values are numbers."""

    title: str
    values: dict[str, str] = Field({})


@dataclass(frozen=True)
class Spread:
    """The mean and range of one figure, over the runs that have it.

    For a score, `share` is the mean, lowest and highest share that was right, and `total` is the number of items
    if every run had the same number.
    """

    mean: float
    low: float
    high: float
    runs: int
    total: int | None = None
    share: tuple[float, float, float] | None = None

    def text(self, of_runs: int = 0) -> str:
        """Write the mean and the range. Say so if some runs lack the figure, such as those that never learned."""
        some = f"; in {self.runs} of {of_runs} runs" if self.runs < of_runs else ""
        mean, low, high = map(number_text, (self.mean, self.low, self.high))
        if self.share and self.total is None:
            mean, low, high = map(share_text, self.share)
        return f"{mean} ({low} to {high}{some})"


class SweepResults(Spec):
    """What each run of a sweep achieved, with all that is needed to plot it.

    `outcomes` has a report for each run, as `replicate --json` prints it. Its "status" says whether the run finished.
    `fingerprint` identifies the scenario that was swept.
    """

    fingerprint: str
    variables: dict[str, Variable]
    paper_scores: Scores = Field({})
    note: str = ""
    outcomes: list[Annotated[Report, AfterValidator(_checked)]] = Field([], fail_fast=True)

    def __repr__(self) -> str:
        return f"<Sweep of {self.size_text}: see rows() and breakdown_rows()>"

    __str__ = __repr__

    def with_outcomes(self, outcomes: list[Report]) -> Self:
        """Return a copy that holds these reports whole."""
        return self.model_copy(update={"outcomes": outcomes})

    def as_saved(self) -> Self:
        """Return a copy whose reports have only the parts that a file keeps."""
        return self.with_outcomes(list(map(_checked, self.outcomes)))

    @property
    def finished(self) -> list[Report]:
        return [outcome for outcome in self.outcomes if outcome["status"] == "finished"]

    @property
    def unfinished(self) -> list[Report]:
        return [outcome for outcome in self.outcomes if outcome["status"] != "finished"]

    def groups(self) -> list[tuple[dict[str, object], Self]]:
        """Return each combination of the varied values, with the results of its runs."""
        groups: dict[str, list[Report]] = {}
        for outcome in self.outcomes:
            groups.setdefault(repr(outcome["varied"]), []).append(outcome)
        return [(group[0]["varied"], self.with_outcomes(group)) for group in groups.values()]

    def repeats(self, earlier: Self) -> bool:
        """Say whether these are the same runs as some earlier ones, with the same scores."""
        now, before = ([(_identity(run), run["scores"]) for run in one.finished] for one in (self, earlier))
        return self.fingerprint == earlier.fingerprint and now == before

    def title_of(self, varied: Mapping[str, object]) -> str:
        """Name a combination of values in plain words, as in "one-hot, hidden units: 20"."""
        parts = []
        for name, value in varied.items():
            variable = self.variables.get(name, Variable(title=name))
            title = variable.values.get(str(value), str(value))
            is_plain = name in (NETWORK, DESIGN, CURRICULUM, OPEN_RUN) and title != OWN_TITLE
            parts.append(title if is_plain else f"{variable.title.lower()}: {title}")
        return ", ".join(parts) or "this network"

    # Tables and averages.

    def rows(self) -> list[Record]:
        """Return a row for each run. A run that didn't finish has None for its figures."""
        rows = []
        for run in self.outcomes:
            row = _identity(run)
            if run["status"] == "finished":
                row |= figures(run) | {f"{name}.total": total for name, (_, total) in run["scores"].items()}
            rows.append(row | {"status": run["status"]})
        names = dict.fromkeys(name for row in rows for name in row if name != "status")
        return [{name: row.get(name) for name in [*names, "status"]} for row in rows]

    def breakdown_rows(self) -> list[Record]:
        """Return a row for each run, each score, and each length, depth or value of a tag."""
        rows = []
        for run in self.finished:
            for aspect, by_score in run["breakdown"].items():
                for score, by_value in by_score.items():
                    baselines = run["breakdown_baseline"].get(aspect, {}).get(score, {})
                    are_numbers = all(value.isdecimal() for value in by_value)
                    for value, (right, total) in by_value.items():
                        place = {"by": aspect, "value": int(value) if are_numbers else value, "score": score}
                        counts = {"right": right, "total": total, "share": right / max(total, 1)}
                        baseline = baselines[value][0] / max(total, 1) if value in baselines else None
                        rows.append(_identity(run) | place | counts | {"baseline": baseline})
        return rows

    def spreads(self) -> dict[str, Spread]:
        """Return the mean and range of each figure, over the finished runs."""
        of_runs, spreads = list(map(figures, self.finished)), {}
        for name in dict.fromkeys(name for numbers in of_runs for name in numbers):
            values = [numbers[name] for numbers in of_runs if name in numbers]
            spread = Spread(float(np.mean(values)), min(values), max(values), len(values))
            if scores := [run["scores"][name] for run in self.finished if name in run["scores"]]:
                shares, totals = list(map(share, scores)), {total for _, total in scores}
                total = totals.pop() if len(totals) == 1 else None
                spread = replace(spread, total=total, share=(float(np.mean(shares)), min(shares), max(shares)))
            spreads[name] = spread
        return spreads

    def mean_breakdown(self) -> dict[str, dict[str, dict[str, dict[str, float]]]]:
        """Return the mean and range of the share that is right, arranged like one run's breakdown."""
        shares: dict[tuple[str, str, str], list[float]] = {}
        for row in self.breakdown_rows():
            shares.setdefault((row["by"], row["score"], str(row["value"])), []).append(row["share"])
        summary: dict[str, dict[str, dict[str, dict[str, float]]]] = {}
        for (aspect, score, value), values in shares.items():
            spread = {"mean": fmean(values), "low": min(values), "high": max(values), "runs": len(values)}
            summary.setdefault(aspect, {}).setdefault(score, {})[value] = spread
        return summary

    # Sentences.

    @property
    def size_text(self) -> str:
        """How many runs have finished, as in "10 runs" or "7 of 10 runs"."""
        planned = counted(len(self.outcomes), "run")
        return f"{len(self.finished):,} of {planned}" if self.unfinished else planned

    def problems(self) -> list[str]:
        """Return sentences that say which runs have no result, and why."""
        sentences = []
        for varied, group in self.groups():
            if seeds := [str(run["seed"]) for run in group.outcomes if run["status"] == "diverged"]:
                which = f"{'seed' if len(seeds) == 1 else 'seeds'} {', '.join(seeds)}"
                where = f" at {values_text(varied)}" if varied else ""
                sentences.append(f"{counted(len(seeds), 'run')} diverged{where} ({which}).")
        if sentences:
            sentences.append("Lower the rate or the momentum.")
        reasons = Counter(run["reason"] for run in self.outcomes if run["status"] == "failed")
        for reason, count in reasons.items():
            sentences.append(f"{counted(count, 'run')} failed: {reason}")
        if cancelled := sum(run["status"] == "cancelled" for run in self.outcomes):
            sentences.append(f"Cancelled {cancelled:,} of {counted(len(self.outcomes), 'run')}.")
        return sentences

    def split_notice(self) -> str:
        """Return the first run's notices about its split. If the runs differ in that, say how many have any."""
        runs = self.finished
        notices = [run["notices"] for run in runs if run["notices"]]
        if not notices:
            return ""
        if notices.count(notices[0]) == len(runs):
            return " ".join(notices[0])
        return " ".join([f"{len(notices):,} of {counted(len(runs), 'run')} have a notice such as this.", *notices[0]])

    def without_deleted_tags(self, corpus: Corpus) -> Self:
        """Return the same results, with a number in place of each tag value that the corpus no longer has."""
        known = corpus.tag_values()
        stand_ins: dict[str, str] = {}

        def named(value: str) -> str:
            if value in known or value.isdecimal():
                return value
            return stand_ins.setdefault(value, f"deleted value {len(stand_ins) + 1}")

        def renamed(by_score: dict[str, Scores]) -> dict[str, Scores]:
            return {name: {named(value): score for value, score in parts.items()} for name, parts in by_score.items()}

        outcomes = [dict(outcome) for outcome in self.outcomes]
        for outcome in outcomes:
            for part in ("breakdown", "breakdown_baseline"):
                outcome[part] = {aspect: renamed(by_score) for aspect, by_score in outcome[part].items()}
        return self.with_outcomes(outcomes)


def figures(run: Report) -> dict[str, float]:
    """Return all the numbers in a finished run's report, by name. A score gives how many items were right."""
    numbers: dict[str, float] = {name: right for name, (right, _) in run["scores"].items()}
    numbers.update(run["measurements"], presentations=run["presentations"], seconds=run["seconds"])
    return numbers


def values_text(varied: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in varied.items())


def as_table(rows: list[Record]) -> list[list[Any]]:
    """Turn dicts that have the same keys into a row of headings and a row of cells for each."""
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def _identity(run: Report) -> Record:
    return {key: run[key] for key in RUN_COLUMNS} | dict(run["varied"])
