"""What the command line draws: progress bars and tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

from raamsim.analysis.answers import wrong_outputs
from raamsim.analysis.scores import share
from raamsim.data.text import counted
from raamsim.runs.replication import by_value, finished, number_text, runs_text, share_text, summarise, values_text
from raamsim.runs.results import Report
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.schema import Scenario

_MOST_ERRORS_LISTED = 60


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """On standard error. Yields a function that takes the share done."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    console = Console(stderr=True)
    with Progress(*columns, TimeRemainingColumn(), console=console, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)


def print_report(snapshot: Snapshot, report: Report) -> None:
    scenario = snapshot.scenario
    title = (
        f"{scenario.name}, {scenario.recipe} recipe, seed {report['seed']}: "
        f"{counted(report['epochs'], 'epoch')} in {report['seconds']:.1f} s"
    )
    baseline = report.get("baseline", {})
    scores = [
        (name, _score(score), _score(baseline.get(name)), _score(report["paper"].get(name)))
        for name, score in report["scores"].items()
    ]
    _print(title, ("Score", "This run", "Baseline", "Paper"), scores)
    if (task := snapshot.network.main_task).counted_noun and task.baseline:
        counts = f"These count the {task.counted_noun}s that are {task.success}. The baseline is {task.baseline.name}."
        Console(markup=False, highlight=False).print(counts, "", sep="\n")
    by_type = report.get("by_type", {})
    types = [(name, _score(parts.get("train")), _score(parts.get("test"))) for name, parts in by_type.items()]
    _print("By type of question", ("Type", "Trained", "Unseen"), types)
    measured = [(name, number_text(value)) for name, value in report["measurements"].items()]
    _print("Measured in this run", ("Measurement", "Value"), measured)
    errors, count = wrong_outputs(snapshot.network, _MOST_ERRORS_LISTED)
    title = "Unseen items missed" + (" (* a training item, + a held-out one)" if any(e.mark for e in errors) else "")
    if count > len(errors):
        title += f": {len(errors)} of {count:,}"
    _print(title, ("Input", "Output", "", "Right"), [row[1:] for row in errors])


def print_summary(scenario: Scenario, outcomes: Sequence[Report]) -> None:
    for varied, planned in by_value(outcomes):
        runs = finished(planned)
        rows = [
            (
                name,
                spread.text(len(runs)),
                f"{spread.total:,} ({share_text(spread.share[0])})" if spread.total and spread.share else "",
                _mean_baseline(runs, name, is_share=spread.total is None),
                _score(runs[0]["paper"].get(name)),
            )
            for name, spread in summarise(runs).items()
        ]
        title = f"{scenario.name}, {scenario.recipe} recipe"
        if varied:
            title += f", {values_text(varied)}"
        _print(f"{title}: {runs_text(planned)}", ("Figure", "Mean (range)", "Of", "Baseline", "Paper"), rows)


def _mean_baseline(runs: Sequence[Report], name: str, is_share: bool) -> str:
    scores = [run["baseline"][name] for run in runs if name in run.get("baseline", {})]
    if not scores:
        return ""
    return share_text(fmean(map(share, scores))) if is_share else number_text(fmean(right for right, _ in scores))


def _score(score: tuple[int, int] | None) -> str:
    return f"{score[0]:,} / {score[1]:,}" if score else ""


def _print(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    table = Table(box=None)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(title, table, "", sep="\n")
