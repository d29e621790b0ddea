"""The `train` command."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from raamsim.cli.options import FILE, json_option, parse_settings, recipe_option, set_option
from raamsim.cli.stopping import StopRequest, keep

if TYPE_CHECKING:
    from raamsim.runs.run import Run
    from raamsim.runs.snapshot import Snapshot


@click.command()
@click.argument("scenario")
@recipe_option
@click.option("--seed", type=int, help="Draws the weights and the order.  [default: 1]")
@set_option
@click.option("--out", type=FILE, help="Save the run here, as RUN.raam.")
@json_option
def train(
    scenario: str, recipe: str | None, seed: int | None, assignments: tuple[str, ...], out: Path | None, as_json: bool
) -> None:
    """Train a scenario, and print its scores."""
    from raamsim.cli import terminal
    from raamsim.engine.learner import Learner
    from raamsim.engine.processor import OTHER_ROUNDING
    from raamsim.runs.outputs import check_output
    from raamsim.runs.results import report
    from raamsim.runs.run import open_run
    from raamsim.scenario.catalogue import files_read

    if seed is not None:
        assignments += (f"seed={seed}",)
    run = open_run(scenario, recipe, parse_settings(assignments))
    if out:
        check_output(out, "run", files_read(scenario), run.path, run.notebook.writings)
    for notice in filter(None, [*run.snapshot.split_notices, OTHER_ROUNDING]):
        click.echo(notice, err=True)
    if run.snapshot.needs_retraining:
        click.echo(f"{run.snapshot.outdated_notice}\nTraining starts afresh, from new weights.", err=True)
    Learner.warm_up()  # While it compiles there is nothing to keep, so Ctrl-C should act at once.
    with StopRequest() as stop, terminal.progress_bar("Training") as show:
        is_complete = False
        try:
            is_complete = _train_until(stop, run, show)
        finally:
            # Before the bar is drawn again, which fails if the terminal has been closed.
            if out:
                keep(run.save, out, is_complete, "the run so far")
    if not is_complete:
        click.echo(f"Stopped in epoch {run.snapshot.position.epoch + 1:,}.", err=True)
        sys.exit(stop.exit_code)
    if as_json:
        click.echo(json.dumps(report(run.snapshot)))
    else:
        terminal.print_report(run.snapshot, report(run.snapshot))


def _train_until(stop: StopRequest, run: Run, show: Callable[[float], None]) -> bool:
    """Whether it reached the schedule's end."""
    from raamsim.interruption import check_interrupted, interrupted_by
    from raamsim.runs.snapshot import stage_lengths

    # The whole schedule, because an outdated run starts it again.
    epochs = sum(stage_lengths(run.network.recipe))

    def progress(snapshot: Snapshot) -> None:
        if not snapshot.is_finished:
            check_interrupted()
        show(1 - snapshot.epochs_left / epochs)

    with interrupted_by(stop):
        run.train(progress=progress)
        show(1)
        return True
    return False
