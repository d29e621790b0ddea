"""What a comparison found: its contenders, its findings in words, and the numbers of its plot."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

from PySide6.QtGui import QColor

from raamsim.data.text import counted, listed, percent
from raamsim.gui.drawing.theme import theme
from raamsim.models.registry import TITLES
from raamsim.runs.results import Report
from raamsim.runs.sweep_results import SweepResults, figures
from raamsim.runs.variants import CODES, CURRICULUM, DESIGN, NETWORK
from raamsim.tasks.scores import DEPTH, LENGTH, in_order, score_title, share
from raamsim.tasks.task import Task

# The kinds' registry fills these in, by a network's name: its place in the theme's series of colours,
# and anything that it is given which the other networks are not.
NETWORK_COLOURS: dict[str, int] = {}
ADVANTAGES: dict[str, str] = {}
LEARNED = 0.9  # A run that gets less than this share of its training items right has failed to learn them.
_KEEP_THE_ITEMS = {NETWORK, CODES, DESIGN, CURRICULUM, "hidden"}


class Contender(NamedTuple):
    """One combination of the varied values, with a run for each seed."""

    name: str
    colour: str
    runs: list[Report]

    @property
    def finished(self) -> list[Report]:
        return [run for run in self.runs if run["status"] == "finished"]

    def shares(self, score: str, part: str = "scores") -> list[float]:
        """Return each finished run's share that is right, or its baseline's."""
        return [share(run[part][score]) for run in self.finished if score in run[part]]

    def failures(self, score: str) -> int:
        """Count the runs that failed to learn the training items of a score."""
        return sum(right < LEARNED for right in self.shares(on_split("train", score)))


def network_colour(name: str) -> str:
    return theme().series[NETWORK_COLOURS.get(name, -1)]


def contenders_of(results: SweepResults) -> list[Contender]:
    """List the contenders. Where networks differ each has its own colour, in a darker shade when it comes again."""
    contenders, networks = [], [group.outcomes[0].get("network", "") for _, group in results.groups()]
    for at, (varied, group) in enumerate(results.groups()):
        colour = theme().series[at % len(theme().series)]
        if len(set(networks)) > 1 or NETWORK in varied:
            colour = QColor(network_colour(networks[at])).darker(100 + 35 * networks[:at].count(networks[at])).name()
        contenders.append(Contender(results.title_of(varied), colour, group.outcomes))
    return contenders


def on_split(split: str, score: str) -> str:
    """Return the name of the same score for the "train" or the "test" items."""
    return f"{split}.{score.partition('.')[2]}"


def items_of(score: str) -> str:
    return "unseen items" if score.startswith("test.") else "training items"


def spread_text(shares: list[float]) -> str:
    """Write a mean share, and the range if there is one."""
    low, high = percent(min(shares)), percent(max(shares))
    return percent(fmean(shares)) + (f" ({low} to {high})" if low != high else "")


def headline(contenders: list[Contender], score: str) -> str:
    """Say who did best. There is a winner only if its worst seed beat the best seed of every other."""
    scored, items = [one for one in contenders if one.shares(score)], items_of(score)
    best = max(scored, key=lambda one: fmean(one.shares(score)))
    shares = best.shares(score)
    average = " on average" if len(shares) > 1 else ""
    if len(scored) == 1:
        name = f" ({best.name})" if len(contenders) > 1 else ""
        return f"{percent(fmean(shares))} of the {items} are right{average}{name}"
    baselines = [one.shares(score, "baseline") for one in scored]
    if all(own and fmean(one.shares(score)) <= fmean(own) for one, own in zip(scored, baselines, strict=True)):
        return f"None beats the baseline on {items}{average}"
    rivals = _front_runners(scored, score)
    if len(rivals) == 1:
        return f"Best on {items}: {best.name}, with {percent(fmean(shares))} right{average}"
    if len({right for one in rivals for right in one.shares(score)}) == 1:
        return f"A tie on {items}, at {percent(shares[0])}: {names_of(rivals)}"
    return f"No clear winner on {items}: the ranges of {names_of(rivals)} overlap"


def headline_for_each_network(results: SweepResults, score: str) -> str:
    """Say, for each network by itself, which value of the other thing that was varied did best."""
    by_network: dict[str, list[Contender]] = {}
    for varied, group in results.groups():
        other = results.title_of({name: value for name, value in varied.items() if name != NETWORK})
        if (contender := Contender(other, "", group.outcomes)).shares(score):
            by_network.setdefault(results.title_of({NETWORK: varied[NETWORK]}), []).append(contender)
    by_verdict: dict[str, list[Contender]] = {}
    for network, contenders in by_network.items():
        best, *others = _front_runners(contenders, score)
        verdict = "no clear difference" if others or len(contenders) == 1 else f"“{best.name}” is best"
        by_verdict.setdefault(verdict, []).append(best._replace(name=network))
    verdicts = (f"{verdict} for {names_of(networks)}" for verdict, networks in sorted(by_verdict.items(), reverse=True))
    return f"On {items_of(score)}: {'; '.join(verdicts)}"


def _front_runners(contenders: list[Contender], score: str) -> list[Contender]:
    """Return the contender with the best mean, and any whose best seed is as good as that one's worst."""
    least = min(max(contenders, key=lambda one: fmean(one.shares(score))).shares(score))
    return [one for one in contenders if max(one.shares(score)) >= least]


def names_of(contenders: list[Contender]) -> str:
    names = [f"“{one.name}”" if "," in one.name or ":" in one.name else one.name for one in contenders]
    return listed(names, 4) if len(names) > 4 else " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def method_note(results: SweepResults, score: str) -> str:
    """Say how the runs were made, so that an exported picture can stand alone."""
    contenders = contenders_of(results)
    most, sentences = max(len(one.finished) for one in contenders), []
    if len(contenders) > 1 and results.variables.keys() <= _KEEP_THE_ITEMS and _are_tested_alike(results, score):
        sentences.append("All get the same items, split and marking.")
    if len(networks := {run.get("network", "") for run in results.outcomes}) == 1 and NETWORK not in results.variables:
        sentences += [f"Network: {TITLES[name]}." for name in networks if name in TITLES]
    if most == 1:
        sentences.append("One seed, so a small difference may be luck.")
    elif any(len({run["split_seed"] for run in one.finished}) > 1 for one in contenders):
        sentences.append(f"Mean and range of {most} seeds, each with its own first weights and split seed.")
    else:
        sentences.append(f"Mean and range of {most} seeds, which change the weights but not the split.")
    routes = {sum(name.startswith(f"{score}.") for name in run["scores"]) for run in results.finished}
    if len(routes) == 1 and min(routes) > 1:
        sentences.append(f"{min(routes)} directions are counted together.")
    return " ".join(filter(None, [*sentences, results.note, results.split_notice()]))


def cautions(results: SweepResults, score: str) -> list[str]:
    """Return whatever would make the comparison mislead, if it went unsaid."""
    contenders, sentences = contenders_of(results), []
    failed = [one for one in contenders if one.failures(score)]
    if failed and any(one.shares(on_split("test", score)) for one in failed):
        runs, total = sum(one.failures(score) for one in failed), sum(len(one.finished) for one in failed)
        who = f": {names_of(failed)}" if len(contenders) > 1 else ""
        some = f", in {runs} of {counted(total, 'run')}" if runs < total else ""
        sentences.append(
            f"Failed to learn the training items (under {percent(LEARNED)} right){who}{some}. "
            "An unseen score then means little."
        )
    if results.variables.keys() & {NETWORK, DESIGN} and not _are_tested_alike(results, score):
        sentences.append("They were not all tested on the same number of items.")
    return sentences + advantages(results)


def advantages(results: SweepResults) -> list[str]:
    """Say what any network is given that the others are not."""
    networks = dict.fromkeys(run.get("network", "") for run in results.outcomes)
    return [ADVANTAGES[name] for name in networks if name in ADVANTAGES and len(networks) > 1]


def _are_tested_alike(results: SweepResults, score: str) -> bool:
    """Say whether all the runs of each split were marked on equal numbers of training items, and of unseen items."""
    names = on_split("train", score), on_split("test", score)
    sizes = {(run["split_seed"], *(run["scores"].get(name, (0, 0))[1] for name in names)) for run in results.finished}
    return len(sizes) == len({run["split_seed"] for run in results.finished})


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


def usual_axis(results: SweepResults, wanted: str) -> str:
    """Return the axis to show first: the one wanted, or depth or length if they reach past what was taught."""
    offered = axes_of(results)
    apart = [aspect for aspect in (DEPTH, LENGTH) if _is_mostly_untaught(results, aspect)]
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
        places, trained = _values_of(results, aspect), _values_of(results, aspect, "train")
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


def _values_of(results: SweepResults, aspect: str, split: str = "") -> list[str]:
    """Return the values of an aspect that any item has, or any item of one split, in order."""
    by_score = [pair for run in results.finished for pair in run["breakdown"].get(aspect, {}).items()]
    every = in_order(value for _, by_value in by_score for value in by_value)
    present = {value for score, by_value in by_score if score.startswith(split) for value in by_value}
    return [value for value in every if value in present]


def _is_mostly_untaught(results: SweepResults, aspect: str) -> bool:
    """Say whether at least half of the unseen items' values of an aspect are ones that no training item has."""
    unseen, trained = (set(_values_of(results, aspect, split)) for split in ("test", "train"))
    return bool(unseen) and 2 * len(unseen - trained) >= len(unseen)
