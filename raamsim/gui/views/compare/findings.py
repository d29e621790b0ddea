"""What a comparison found: its contenders, and the sentences that sum them up."""

from statistics import fmean
from typing import NamedTuple

from PySide6.QtGui import QColor

from raamsim.data.text import counted, listed, percent
from raamsim.gui.drawing.theme import theme
from raamsim.models.registry import TITLES
from raamsim.runs.results import Report
from raamsim.runs.sweep_results import SweepResults
from raamsim.runs.variants import CODES, CURRICULUM, DESIGN, NETWORK
from raamsim.tasks.scores import share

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
    elif NETWORK in results.variables:
        sentences.append("Each network has its own settings.")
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
