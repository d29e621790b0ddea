"""The `replicate` command."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from raamsim.cli.options import FILE, json_option, parse_grid, parse_settings, recipe_option, set_option
from raamsim.cli.stopping import StopRequest, keep
from raamsim.errors import UserError

if TYPE_CHECKING:
    from raamsim.runs.results import Report


@click.command()
@click.argument("scenario")
@click.option("--seeds", type=click.IntRange(1, 1000), default=10, show_default=True, help="Runs.")
@click.option("--first-seed", type=click.IntRange(0), default=1, show_default=True)
@recipe_option
@set_option
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=A,B,C",
    help="Repeat the runs for each value of a setting, of codes or of design. Give several for every combination.",
)
@json_option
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
    from raamsim.cli import terminal
    from raamsim.data.spreadsheets import write_table
    from raamsim.engine.learner import Learner
    from raamsim.engine.processor import OTHER_ROUNDING
    from raamsim.runs import replication
    from raamsim.runs.outputs import check_table
    from raamsim.runs.runfile import open_any
    from raamsim.runs.variants import configured
    from raamsim.scenario.catalogue import files_read

    fixed, grid = parse_settings(assignments), parse_grid(vary)
    if "seed" in fixed:
        raise UserError("Each run has a seed of its own. Use --first-seed instead of --set seed.")
    for name in grid:
        if name in fixed:
            raise UserError(f"{name} is given to both --set and --vary; keep one of the two.")
    base = configured(open_any(scenario).snapshot.scenario, recipe, fixed)
    if csv_file:
        check_table(csv_file, replication.RUN_COLUMNS, files_read(scenario))
    jobs = replication.plan_grid(base, range(first_seed, first_seed + seeds), grid, fixed)
    for note in filter(None, [replication.growth_note(base, jobs), OTHER_ROUNDING]):
        click.echo(note, err=True)

    Learner.warm_up()  # While it compiles there is nothing to keep, so Ctrl-C should act at once.
    sweep = replication.Replication()
    with StopRequest() as stop, terminal.progress_bar(f"{len(jobs)} runs") as show:
        sweep.train(jobs, stop, show)
        # Before the bar is drawn again, which fails if the terminal has been closed.
        if csv_file and replication.finished(sweep.outcomes):
            rows = replication.table(sweep.outcomes)
            is_complete = all(outcome["status"] != "cancelled" for outcome in sweep.outcomes)
            keep(lambda path: write_table(path, rows), csv_file, is_complete, "the finished runs")
    if as_json:
        click.echo(json.dumps(_as_json(sweep.outcomes)))
    else:
        terminal.print_summary(base, sweep.outcomes)
    if note := replication.split_notes(sweep.outcomes):
        click.echo(note, err=True)
    if shortfalls := replication.shortfalls(sweep.outcomes):
        click.echo("\n".join(shortfalls), err=True)
        sys.exit(stop.exit_code or 2)


def _as_json(outcomes: list[Report]) -> dict[str, Any]:
    from raamsim.runs.replication import by_value, finished, summarise, unfinished
    from raamsim.runs.sweep_results import SweepResults

    summary = []
    for varied, runs in by_value(finished(outcomes)):
        figures = {name: vars(spread) for name, spread in summarise(runs).items()}
        summary.append({"varied": varied, "figures": figures, "breakdown": SweepResults(runs).mean_breakdown()})
    return {"runs": finished(outcomes), "summary": summary, "unfinished": unfinished(outcomes)}
