"""What a sweep's plot shows, as plain numbers. Scores are in per cent, as their totals may differ from seed to seed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from raamsim.analysis.scores import DEPTH, LENGTH, Score, describe, in_order, share
from raamsim.data.text import counted
from raamsim.runs.results import Report
from raamsim.runs.sweep_results import SweepResults, figures

TRAINED, UNSEEN = "trained", "unseen"
_SPLITS = {TRAINED: "train", UNSEEN: "test"}
_USUAL_FIGURES = {"mu": "train.answer", "jitter": "presentations_to_low_error"}
_ASPECT_TITLES = {DEPTH: "Depth of the input", LENGTH: "Length of the input"}
# Starts the key of an axis that groups the items, because a tag may have the name of a setting.
_BY = "by:"
_LONG_TITLE = 15  # In characters. A value with a longer title needs no name before it.


class Mark(NamedTuple):
    """A figure at one place along the axis. It has a value for each of its `runs`, and so may the baseline."""

    place: int
    split: str  # TRAINED, UNSEEN, or "" where the figure's own name says which.
    values: list[float]
    baselines: list[float]
    runs: list[Report]

    @property
    def mean(self) -> float:
        return fmean(self.values)


class Series(NamedTuple):
    title: str
    marks: list[Mark]


@dataclass(frozen=True)
class SweepChart:
    """The contents of one plot. It `has_lines` if its places are numbers. `note` says which runs were averaged."""

    heading: str = ""
    note: str = ""
    across: str = ""
    up: str = ""
    places: list[str] = field(default_factory=list)
    series: list[Series] = field(default_factory=list)
    has_lines: bool = False
    is_share: bool = False
    paper: Score | None = None

    @property
    def marks(self) -> list[Mark]:
        return [mark for series in self.series for mark in series.marks]

    def table(self) -> list[list[object]]:
        rows: list[list[object]] = [
            ["figure", "series", self.across or "of", "items", "runs", "mean", "lowest", "highest", "baseline"]
        ]
        for series in self.series:
            for mark in series.marks:
                numbers = [round(value, 6) for value in (mark.mean, min(mark.values), max(mark.values))]
                baseline = round(fmean(mark.baselines), 6) if mark.baselines else None
                place = self.places[mark.place]
                rows.append([self.up, series.title, place, mark.split, len(mark.values), *numbers, baseline])
        return rows


def title_of(sweep: SweepResults) -> str:
    varied = " × ".join(variable.title for variable in sweep.variables.values())
    return f"{varied or 'Seeds only'}: {counted(len(sweep.finished), 'run')}"


def axes(sweep: SweepResults) -> dict[str, str]:
    """Return the key and title of everything that the results can be plotted against."""
    titles = {name: variable.title for name, variable in sweep.variables.items()} or {"": "Nothing"}
    for aspect in dict.fromkeys(aspect for run in sweep.finished for aspect in run["breakdown"]):
        if len(_aspect_values(sweep, aspect)) > 1:
            titles[_BY + aspect] = _ASPECT_TITLES.get(aspect, f"{aspect} (a tag)")
    return titles


def usual_axis(sweep: SweepResults) -> str:
    """Return the axis to show first: depth or length if the split was made by it, or else the first variable."""
    for aspect in (DEPTH, LENGTH):
        trained, unseen = (_aspect_values(sweep, aspect, split) for split in ("train", "test"))
        if trained and unseen and set(trained).isdisjoint(unseen):
            return _BY + aspect
    return next(iter(axes(sweep)))


def measures(sweep: SweepResults, axis: str) -> dict[str, str]:
    """Return the key and title of each figure. Against length, depth or a tag, one covers trained and unseen items."""
    spreads = sweep.spreads()
    scores = [name for name, spread in spreads.items() if spread.share]
    if axis.startswith(_BY):
        return {name.partition(".")[2]: describe(name).rpartition(",")[0] for name in scores if "." in name}
    return {name: describe(name) if name in scores else name.replace("_", " ").capitalize() for name in spreads}


def usual_measure(sweep: SweepResults, axis: str) -> str:
    offered = measures(sweep, axis)
    telling = [_USUAL_FIGURES.get(name, "") for name in sweep.variables]
    telling += ["presentations_to_learn", "test.translate", "test.answer", "test.autoassociate"]
    telling += ["train.translate", "translate", "answer", *offered]
    return next((name for name in telling if name in offered), "")


def chart(sweep: SweepResults, axis: str, measure: str) -> SweepChart:
    runs, title = sweep.finished, measures(sweep, axis).get(measure)
    if title is None:
        return SweepChart()
    is_of_items = axis.startswith(_BY)
    if is_of_items:
        places = _aspect_values(sweep, axis.removeprefix(_BY))
        has_lines = all(place.isdecimal() for place in places)
        series = _by_aspect(sweep, axis.removeprefix(_BY), measure, places)
    else:
        has_lines = bool(axis) and not sweep.variables[axis].values
        places, series = _by_variable(sweep, axis, measure, has_lines)
    is_share = is_of_items or any(measure in run["scores"] for run in runs)
    across = axes(sweep)[axis].removesuffix(" (a tag)") if axis else ""
    return SweepChart(
        heading=f"{title}, by {across[0].lower()}{across[1:]}" if across else title,
        note=_note(sweep, measure if not is_share else "") + _routes_note(runs, measure),
        across=across,
        up=f"{title}: % right{_out_of(runs, measure)}" if is_share else title,
        places=places,
        series=series,
        has_lines=has_lines and len(places) > 1,
        is_share=is_share,
        paper=sweep.paper_scores.get(measure),
    )


def _out_of(runs: Sequence[Report], measure: str) -> str:
    totals = {run["scores"][measure][1] for run in runs if measure in run["scores"]}
    return f", of {totals.pop():,}" if len(totals) == 1 else ""


def _routes_note(runs: Sequence[Report], measure: str) -> str:
    """Return a sentence if the plot adds several routes together, because the Results view shows only one."""
    counts = {sum(name.startswith(f"{measure}.") for name in run["scores"]) for run in runs}
    return f" {min(counts)} directions are counted together." if len(counts) == 1 and min(counts) > 1 else ""


def _note(sweep: SweepResults, measurement: str) -> str:
    """Describe the runs behind a plot, and any that are missing, so that an exported plot can stand alone."""
    runs, planned = sweep.finished, len(sweep.outcomes)
    seeds = counted(len({run["seed"] for run in runs}), "seed")
    sentences = [f"{runs[0]['scenario']}, {runs[0]['recipe']} recipe. Mean and range of {seeds}."]
    if len(runs) < planned:
        sentences.append(f"{len(runs):,} of {planned:,} runs finished.")
    if lacking := sum(measurement not in figures(run) for run in runs if measurement):
        sentences.append(f"{counted(lacking, 'run')} had no such figure.")
    return " ".join(filter(None, [*sentences, sweep.note, sweep.split_notice()]))


def _by_variable(sweep: SweepResults, name: str, measure: str, is_number: bool) -> tuple[list[str], list[Series]]:
    values = list(dict.fromkeys(run["varied"].get(name) for run in sweep.outcomes))
    if is_number and all(isinstance(value, int | float) for value in values):
        values.sort()
    marks: dict[str, list[Mark]] = {}
    for varied, runs in sweep.finished_groups():
        having = [run for run in runs if measure in figures(run)]
        numbers = [_figure(run, measure) for run in having]
        baselines = [_percent(run["baseline"][measure]) for run in runs if measure in run["baseline"]]
        title = _combination(sweep, {other: value for other, value in varied.items() if other != name})
        if numbers:
            marks.setdefault(title, []).append(Mark(values.index(varied.get(name)), "", numbers, baselines, having))
    places = [_value_title(sweep, name, value) if name else "all runs" for value in values]
    return places, [Series(title, sorted(its_marks)) for title, its_marks in marks.items()]


def _by_aspect(sweep: SweepResults, aspect: str, measure: str, places: Sequence[str]) -> list[Series]:
    def percents(runs: Sequence[Report], part: str, score: str, value: str) -> list[float]:
        tallies = [run[part].get(aspect, {}).get(score, {}) for run in runs]
        return [_percent(tally[value]) for tally in tallies if value in tally]

    series = []
    for varied, runs in sweep.finished_groups():
        marks = []
        for place, value in enumerate(places):
            for split, prefix in _SPLITS.items():
                score = f"{prefix}.{measure}"
                if having := [run for run in runs if percents([run], "breakdown", score, value)]:
                    numbers = percents(having, "breakdown", score, value)
                    baselines = percents(having, "breakdown_baseline", score, value)
                    marks.append(Mark(place, split, numbers, baselines, having))
        series.append(Series(_combination(sweep, varied), marks))
    return series


def _aspect_values(sweep: SweepResults, aspect: str, split: str = "") -> list[str]:
    values: list[str] = []
    for run in sweep.finished:
        for score, tally in run["breakdown"].get(aspect, {}).items():
            if score.startswith(split):
                values += tally
    return in_order(values)


def _combination(sweep: SweepResults, varied: dict[str, object]) -> str:
    parts = []
    for name, variable in sweep.variables.items():
        if name in varied:
            title = _value_title(sweep, name, varied[name])
            parts.append(title if len(title) > _LONG_TITLE else f"{variable.title}: {title}")
    return "; ".join(parts)


def _value_title(sweep: SweepResults, name: str, value: object) -> str:
    return sweep.variables[name].values.get(str(value), f"{value:g}" if isinstance(value, float) else str(value))


def _figure(run: Report, name: str) -> float:
    return _percent(run["scores"][name]) if name in run["scores"] else figures(run)[name]


def _percent(score: Score) -> float:
    return 100 * share(score)
