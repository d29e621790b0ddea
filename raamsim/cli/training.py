"""The commands that train: `train` and `replicate`."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import click
from rich.console import Console

from raamsim.analysis.requests import wrong_outputs
from raamsim.cli.terminal import FILE, StopRequest, print_table, progress_bar, tell
from raamsim.data.spreadsheets import write_table
from raamsim.data.text import counted
from raamsim.engine.learner import Learner
from raamsim.engine.processor import OTHER_ROUNDING
from raamsim.errors import UserError
from raamsim.interruption import check_interrupted, interrupted_by
from raamsim.runs.outputs import check_output, check_table, spare_path
from raamsim.runs.results import Report, number_text, report, share_text
from raamsim.runs.run import open_run
from raamsim.runs.runfile import open_any
from raamsim.runs.snapshot import Snapshot, stage_lengths
from raamsim.runs.sweep_results import RUN_COLUMNS, SweepResults, as_table, values_text
from raamsim.runs.sweeps import Sweep
from raamsim.scenario.catalogue import files_read
from raamsim.scenario.schema import Scenario
from raamsim.tasks.scores import share

_MOST_ERRORS_LISTED = 60

_recipe_option = click.option("--recipe", type=click.Choice(["paper", "quick"]), help="How to train.")
_set_option = click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting.")
_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@click.command()
@click.argument("scenario")
@_recipe_option
@click.option("--seed", type=int, help="Draws the weights and the order.  [default: 1]")
@_set_option
@click.option("--out", type=FILE, help="Save the run here, as RUN.raam.")
@_json_option
def train(
    scenario: str, recipe: str | None, seed: int | None, assignments: tuple[str, ...], out: Path | None, as_json: bool
) -> None:
    """Train a scenario, and print its scores."""
    if seed is not None:
        assignments += (f"seed={seed}",)
    settings = {key: _value(text) for key, text in _by_key(assignments).items()}
    run = open_run(scenario, {"recipe": recipe, **settings})
    if out:
        check_output(out, "run", files_read(scenario), run.path, run.notebook.writings)
    tell(*run.snapshot.split_notices, OTHER_ROUNDING)
    if run.snapshot.needs_retraining:
        tell(f"{run.snapshot.outdated_notice}\nTraining starts afresh, from new weights.")
    Learner.warm_up()  # While it compiles there is nothing to keep, so Ctrl-C should act at once.
    epochs = sum(stage_lengths(run.network.recipe))  # The whole schedule, because an outdated run starts it again.

    def progress(snapshot: Snapshot) -> None:
        if not snapshot.is_finished:
            check_interrupted()
        show(1 - snapshot.epochs_left / epochs)

    is_complete = False
    with StopRequest() as stop, progress_bar("Training") as show:
        try:
            with interrupted_by(stop):
                run.train(progress=progress)
                show(1)
                is_complete = True
        finally:
            # Before the bar is drawn again, which fails if the terminal has been closed.
            if out:
                _keep(run.save, out, is_complete, "the run so far")
    if not is_complete:
        tell(f"Stopped in epoch {run.snapshot.position.epoch + 1:,}.")
        sys.exit(stop.exit_code)
    if as_json:
        click.echo(json.dumps(report(run.snapshot)))
    else:
        _print_report(run.snapshot, report(run.snapshot))


@click.command()
@click.argument("scenario")
@click.option("--seeds", type=click.IntRange(1, 1000), default=10, show_default=True, help="Runs.")
@click.option("--first-seed", type=click.IntRange(0), default=1, show_default=True)
@_recipe_option
@_set_option
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=A,B,C",
    help="Repeat the runs for each value of a setting, or of network, codes, design or curriculum. "
    "Give several for every combination.",
)
@_json_option
@click.option("--csv", "csv_file", type=FILE, help="Write a row for each run, to a .csv or an .xlsx.")
def replicate(
    scenario: str,
    seeds: int,
    first_seed: int,
    recipe: str | None,
    assignments: tuple[str, ...],
    vary: tuple[str, ...],
    as_json: bool,
    csv_file: Path | None,
) -> None:
    """Train over many seeds, on all cores."""
    fixed = {key: _value(text) for key, text in _by_key(assignments).items()}
    grid = {key: list(map(_value, text.split(","))) for key, text in _by_key(vary).items()}
    if "seed" in fixed:
        raise UserError("Each run has a seed of its own. Use --first-seed instead of --set seed.")
    for name in grid:
        if name in fixed:
            raise UserError(f"{name} is given to both --set and --vary; keep one of the two.")
    base = open_any(scenario).snapshot.scenario
    if csv_file:
        check_table(csv_file, RUN_COLUMNS, files_read(scenario))
    sweep = Sweep(base, range(first_seed, first_seed + seeds), grid, {"recipe": recipe, **fixed})
    tell(sweep.results.note, OTHER_ROUNDING)
    Learner.warm_up()  # While it compiles there is nothing to keep, so Ctrl-C should act at once.
    with StopRequest() as stop, progress_bar(f"{len(sweep.runs)} runs") as show:
        results = sweep.train(stop, show)
        # Before the bar is drawn again, which fails if the terminal has been closed.
        if csv_file and results.finished:
            is_complete = all(outcome["status"] != "cancelled" for outcome in results.outcomes)
            _keep(lambda path: write_table(path, as_table(results.rows())), csv_file, is_complete, "the finished runs")
    if as_json:
        summary = []
        for varied, group in results.groups():
            if figures := {name: vars(spread) for name, spread in group.spreads().items()}:
                summary.append({"varied": varied, "figures": figures, "breakdown": group.mean_breakdown()})
        click.echo(json.dumps({"runs": results.finished, "summary": summary, "unfinished": results.unfinished}))
    else:
        _print_sweep(sweep.scenario, results)
    tell(results.split_notice(), *results.problems())
    if results.unfinished:
        sys.exit(stop.exit_code or 2)


def _by_key(assignments: Sequence[str]) -> dict[str, str]:
    """Read texts of the form KEY=VALUE."""
    texts: dict[str, str] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UserError(f'"{assignment}" should have the form KEY=VALUE.')
        if key in texts and texts[key] != text:
            raise UserError(f"{key} is given twice; keep one of the two.")
        texts[key] = text
    return texts


def _value(text: str) -> str | None:
    text = text.strip()
    return None if text.lower() in ("none", "null") else text


def _keep(write: Callable[[Path], None], path: Path, is_complete: bool, what: str) -> None:
    """Write to `path`. If the work is incomplete, or the file can't be written, save it under a spare name."""
    refusal = None
    if is_complete:
        try:
            write(path)
            return
        except UserError as error:
            refusal = error
    spare = spare_path(path)
    write(spare)
    notice = f"Saved {what} as {spare}."
    if spare != path:
        notice += f" {path} is as it was."
    if refusal:
        raise UserError(f"{refusal}\n{notice}")
    tell(notice)


def _print_report(snapshot: Snapshot, report: Report) -> None:
    scenario = snapshot.scenario
    title = (
        f"{scenario.name}, {scenario.recipe} recipe, seed {report['seed']}: "
        f"{counted(report['epochs'], 'epoch')} in {report['seconds']:.1f} s"
    )
    sources = report["scores"], report["baseline"], report["paper"]
    scores = [(name, *(_score(source.get(name)) for source in sources)) for name in report["scores"]]
    print_table(title, ("Score", "This run", "Baseline", "Paper"), scores)
    if (task := snapshot.network.main_task).counted_noun and task.baseline:
        counts = f"These count the {task.counted_noun}s that are {task.success}. The baseline is {task.baseline.name}."
        Console(markup=False, highlight=False).print(counts, "", sep="\n")
    by_type = report.get("by_type", {})
    types = [(name, _score(parts.get("train")), _score(parts.get("test"))) for name, parts in by_type.items()]
    print_table("By type of question", ("Type", "Trained", "Unseen"), types)
    measured = [(name, number_text(value)) for name, value in report["measurements"].items()]
    print_table("Measured in this run", ("Measurement", "Value"), measured)
    errors, count = wrong_outputs(snapshot.network, _MOST_ERRORS_LISTED)
    has_marks = any(mark for _, _, mark, _ in errors)
    title = "Unseen items missed" + (" (* a training item, + a held-out one)" if has_marks else "")
    if count > len(errors):
        title += f": {len(errors)} of {count:,}"
    print_table(title, ("Input", "Output", "", "Right"), errors)


def _print_sweep(scenario: Scenario, results: SweepResults) -> None:
    for varied, group in results.groups():
        runs = group.finished
        rows = []
        for name, spread in group.spreads().items():
            total = f"{spread.total:,} ({share_text(spread.share[0])})" if spread.total and spread.share else ""
            baseline = _mean_baseline(runs, name, is_share=spread.total is None)
            rows.append((name, spread.text(len(runs)), total, baseline, _score(runs[0]["paper"].get(name))))
        title = f"{scenario.name}, {scenario.recipe} recipe"
        if varied:
            title += f", {values_text(varied)}"
        print_table(f"{title}: {group.size_text}", ("Figure", "Mean (range)", "Of", "Baseline", "Paper"), rows)


def _mean_baseline(runs: Sequence[Report], name: str, is_share: bool) -> str:
    scores = [run["baseline"][name] for run in runs if name in run.get("baseline", {})]
    if not scores:
        return ""
    return share_text(fmean(map(share, scores))) if is_share else number_text(fmean(right for right, _ in scores))


def _score(score: tuple[int, int] | None) -> str:
    return f"{score[0]:,} / {score[1]:,}" if score else ""
