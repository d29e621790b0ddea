"""The numbers of a comparison's plot: one figure, by length, depth, a tag or something that was varied."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

from raamsim.gui.views.compare.findings import Contender, contenders_of, items_of, on_split
from raamsim.runs.results import Report
from raamsim.runs.sweep_results import SweepResults, figures
from raamsim.runs.variants import NETWORK
from raamsim.tasks.scores import DEPTH, LENGTH, in_order, score_title, share
from raamsim.tasks.task import Task

# The key of an axis starts with one of these, because a tag may have the name of a setting.
BY, AGAINST, IN_ALL = "by-", "against-", "in-all"
_USUAL_FIGURES = {"mu": "train.answer", "jitter": "presentations_to_low_error"}
ASPECT_TITLES = {DEPTH: "depth of the input", LENGTH: "length of the input"}


class Mark(NamedTuple):
    """A figure at one place along the axis, with a value for each of its runs. Scores are in per cent."""

    place: int
    colour: str
    runs: list[Report]
    values: list[float]
    baselines: list[float]
    stands_in: bool = False  # No item is unseen here, so this is the score of the training items.
    fraction: str = ""  # Such as 3/4. It is written on the bar of a single network, which has no `runs` to open.

    @property
    def mean(self) -> float:
        return fmean(self.values)


class Plot(NamedTuple):
    """The marks of each named series. Lines have `positions` along the axis, and bars have none."""

    title: str
    across: str
    places: list[str]
    positions: list[float]
    series: dict[str, list[Mark]]
    is_share: bool
    taught: list[int]  # The places that have training items, if some have none.
    paper: float | None = None

    @property
    def marks(self) -> list[Mark]:
        return [mark for marks in self.series.values() for mark in marks]

    def recoloured(self, contender: Contender) -> Contender:
        """Return a contender in the colour that it has here, where it may be one point of a line."""
        colours = (mark.colour for mark in self.marks if any(mark.runs[0] is run for run in contender.runs))
        return contender._replace(colour=next(colours, contender.colour))

    def table(self) -> Iterator[list[object]]:
        yield ["figure", "series", self.across or "of", "runs", "mean", "lowest", "highest", "baseline"]
        for name, marks in self.series.items():
            for mark in marks:
                title = self.title.replace("Unseen", "Training") if mark.stands_in else self.title
                numbers = [round(value, 6) for value in (mark.mean, min(mark.values), max(mark.values))]
                baseline = round(fmean(mark.baselines), 6) if mark.baselines else None
                yield [title, name, self.places[mark.place], len(mark.values), *numbers, baseline]


def axes_of(results: SweepResults) -> dict[str, str]:
    """Return the key and title of everything that the results can be plotted by."""
    titles = {IN_ALL: "in all"}
    for name, variable in results.variables.items():
        is_shared = all(name in run["varied"] for run in results.outcomes)
        if is_shared and (len(results.variables) > 1 or not variable.values):
            titles[AGAINST + name] = f"by {variable.title.lower()}"
    for aspect in dict.fromkeys(aspect for run in results.finished for aspect in run["breakdown"]):
        if len(_values_of(results, aspect)) > 1:
            titles[BY + aspect] = f"by {ASPECT_TITLES.get(aspect, aspect)}"
    return titles


def usual_axis(results: SweepResults, wanted: str, score: str) -> str:
    """Return the axis to show first: the one wanted, or depth or length if they reach past what was taught."""
    offered = axes_of(results)
    apart = [aspect for aspect in (DEPTH, LENGTH) if _is_mostly_untaught(results, aspect, score)]
    keys = [BY + wanted, AGAINST + wanted, IN_ALL if wanted else "", *(BY + aspect for aspect in apart)]
    keys += [AGAINST + name for name, variable in results.variables.items() if not variable.values]
    return next((key for key in keys if key in offered), IN_ALL)


def measures_of(results: SweepResults, axis: str, tasks: Iterable[Task] = ()) -> dict[str, str]:
    """Return the key and title of each figure that can be plotted by an axis."""
    titles, spreads = {}, results.spreads()
    for name, spread in spreads.items():
        split, _, rest = name.partition(".")
        if spread.share and rest:
            kind, _, route = rest.partition(".")
            verb = score_title(f"{split}.{kind}", tasks).rpartition(",")[0].lower()
            prefix = f"{split}.{kind}."
            if not route or any(sum(key.startswith(prefix) for key in run["scores"]) > 1 for run in results.finished):
                titles[name] = f"{items_of(name).capitalize()} {verb} correctly" + (f": {route}" if route else "")
        elif not axis.startswith(BY):
            titles[name] = name.replace("_", " ").capitalize()
    return titles


def usual_measure(results: SweepResults, offered: Iterable[str], score: str) -> str:
    """Return the figure to show first. `score` is the name of the task's score, without its split."""
    telling = [*(_USUAL_FIGURES.get(name, "") for name in results.variables), "presentations_to_learn"]
    telling = [*([] if NETWORK in results.variables else telling), f"test.{score}", f"train.{score}", *offered]
    return next(name for name in telling if name in offered)


def plot_of(results: SweepResults, axis: str, measure: str, title: str) -> Plot:
    """Return the numbers for plotting one figure by one axis."""
    contenders, across = contenders_of(results), axes_of(results)[axis].removeprefix("by ")
    if axis.startswith(BY):
        aspect = axis.removeprefix(BY)
        places = _values_of(results, aspect, on_split("train", measure), on_split("test", measure))
        trained = _values_of(results, aspect, on_split("train", measure))
        series = {one.name: list(_marks_by(one, aspect, measure, places)) for one in contenders}
        positions = list(map(float, places)) if all(place.isdecimal() and len(place) < 10 for place in places) else []
        taught = [at for at, place in enumerate(places) if place in trained] if trained != places else []
        return Plot(title, across, places, positions, series, True, taught)
    name, series = axis.removeprefix(AGAINST), {}
    values = list(dict.fromkeys(one.runs[0]["varied"].get(name, one.name) for one in contenders))
    has_lines = axis != IN_ALL and len(values) > 1 and not results.variables[name].values
    if has_lines and None not in values:
        values.sort()
    for one in contenders:
        varied = dict(one.runs[0]["varied"])
        place = values.index(varied.pop(name, one.name))
        marks = series.setdefault(results.title_of(varied) if varied and axis != IN_ALL else "", [])
        if runs := [run for run in one.finished if measure in figures(run)]:
            colour = marks[0].colour if marks and (has_lines or len(results.variables) > 1) else one.colour
            colour = one.colour if axis == IN_ALL else colour
            marks.append(Mark(place, colour, runs, _numbers(runs, measure), _numbers(runs, measure, "baseline")))
            marks.sort(key=lambda mark: mark.place)
    titles = results.variables[name].values if axis != IN_ALL else {}
    places, paper = [titles.get(str(value), str(value)) for value in values], results.paper_scores.get(measure)
    is_share = any(measure in run["scores"] for run in results.finished)
    positions = list(map(float, range(len(places)))) if has_lines else []
    across = "" if axis == IN_ALL else across
    return Plot(title, across, places, positions, series, is_share, [], 100 * share(paper) if paper else None)


def _numbers(runs: list[Report], measure: str, part: str = "scores") -> list[float]:
    if measure not in runs[0]["scores"]:
        return [figures(run)[measure] for run in runs] if part == "scores" else []
    return [100 * share(run[part][measure]) for run in runs if measure in run[part]]


def _marks_by(contender: Contender, aspect: str, measure: str, places: list[str]) -> Iterator[Mark]:
    def percents(part: str, score: str, place: str) -> list[tuple[Report, float]]:
        found = [(run, run[part].get(aspect, {}).get(score, {}).get(place)) for run in contender.finished]
        return [(run, 100 * share(counts)) for run, counts in found if counts]

    for at, place in enumerate(places):
        score = measure if percents("breakdown", measure, place) else on_split("train", measure)
        if scored := percents("breakdown", score, place):
            runs, values = map(list, zip(*scored, strict=True))
            baselines = [value for _, value in percents("breakdown_baseline", score, place)]
            yield Mark(at, contender.colour, runs, values, baselines, score != measure)


def _values_of(results: SweepResults, aspect: str, *scores: str) -> list[str]:
    """Return, in order, the values of an aspect among the items of some scores, or else among all the items."""
    by_score = (pair for run in results.finished for pair in run["breakdown"].get(aspect, {}).items())
    return in_order(value for score, by_value in by_score if score in scores or not scores for value in by_value)


def _is_mostly_untaught(results: SweepResults, aspect: str, score: str) -> bool:
    """Say whether at least half of the unseen items' values of an aspect are ones that no training item has."""
    unseen, trained = (set(_values_of(results, aspect, on_split(split, score))) for split in ("test", "train"))
    return bool(unseen) and 2 * len(unseen - trained) >= len(unseen)
