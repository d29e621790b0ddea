"""The command line. Each command imports what it needs, so that the light ones start at once."""

from __future__ import annotations

import io
import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from raamsim.cli.importing import import_file
from raamsim.errors import Diverged, UserError

_FILE = click.Path(dir_okay=False, path_type=Path)
_recipe = click.option("--recipe", type=click.Choice(["paper", "quick"]), help="How to train.")
_settings = click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting.")
_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


class _Commands(click.Group):
    """Anything that is not a command is a scenario to open."""

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        is_command = args[0] in self.commands or args[0].startswith("-")
        return super().resolve_command(ctx, args if is_command else ["open", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            click.echo(f"raamsim: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, invoke_without_command=True, subcommand_metavar="[SCENARIO | COMMAND]")
@click.version_option(package_name="raamsim")
@click.pass_context
def commands(context: click.Context) -> None:
    """Simulate recursive and recurrent neural networks.

    With no command, opens the window. SCENARIO is a built-in name, a scenario file or a saved run.
    """
    if context.invoked_subcommand is None:
        context.invoke(open_window)


@commands.command("open", hidden=True)
@click.argument("scenario", required=False)
def open_window(scenario: str | None = None) -> None:
    """Open the window."""
    from raamsim.gui.launch import launch

    sys.exit(launch(scenario))


@commands.command("list")
def list_scenarios() -> None:
    """List the built-in scenarios."""
    from raamsim.scenario import catalogue

    for name in catalogue.names():
        click.echo(f"{name:<24}{catalogue.built_in(name)['question']}")


@commands.command()
@click.argument("scenario")
@_recipe
@click.option("--seed", type=int, help="Draws the weights and the order.  [default: 1]")
@_settings
@click.option("--out", type=_FILE, help="Save the run here, as RUN.raam.")
@_json
def train(
    scenario: str,
    recipe: str | None,
    seed: int | None,
    assignments: tuple[str, ...],
    out: Path | None,
    as_json: bool,
) -> None:
    """Train a scenario, and print its scores."""
    from raamsim import terminal
    from raamsim.scenario.opening import open_run
    from raamsim.scenario.reports import report

    _require_folder(out)
    run = open_run(scenario, recipe, _parse(assignments) | ({} if seed is None else {"seed": seed}))
    epochs = run.moment.epochs_left
    try:
        with terminal.progress_bar("Training") as show:
            run.train(progress=lambda moment: show(1 - moment.epochs_left / epochs))
    except (Diverged, KeyboardInterrupt):
        if out and not out.exists():
            run.save(out)
            click.echo(f"Saved the run so far as {out}.", err=True)
        raise
    if out:
        run.save(out)
    if as_json:
        click.echo(json.dumps(report(run.moment)))
    else:
        terminal.print_report(run.moment, report(run.moment))


@commands.command()
@click.argument("run_file", metavar="RUN.raam")
@click.argument("text", required=False)
@click.option("--route", help="Such as english-spanish.  [default: the first that fits]")
def ask(run_file: str, text: str | None, route: str | None) -> None:
    """Answer TEXT, or each line of standard input.

    As in the window's console, TEXT may also be "similar ..." or an analogy, "a - b + c".
    """
    from raamsim.analysis.requests import reply
    from raamsim.scenario.opening import open_any

    moment = open_any(run_file).moment
    if route:
        moment.network.route(route)
    if not moment.is_trained:
        click.echo("This network is untrained. Use `raamsim train --out RUN.raam` first.", err=True)
    if text is not None:
        click.echo(reply(moment.network, text, route).text)
        return
    for number, line in enumerate(sys.stdin, 1):
        try:
            click.echo(reply(moment.network, line, route).text)
        except UserError as error:
            click.echo(f"raamsim: line {number}: {error}", err=True)
            click.echo()


@commands.command()
@click.argument("scenario")
@click.option("--seeds", type=click.IntRange(1, 1000), default=10, show_default=True, help="Runs.")
@click.option("--first-seed", type=click.IntRange(0), default=1, show_default=True)
@_recipe
@_settings
@click.option("--vary", metavar="KEY=A,B,C", help="Repeat the runs for each value of a setting.")
@_json
@click.option("--csv", "csv_file", type=_FILE, help="Write a row for each run.")
def replicate(
    scenario: str,
    seeds: int,
    first_seed: int,
    recipe: str | None,
    assignments: tuple[str, ...],
    vary: str | None,
    as_json: bool,
    csv_file: Path | None,
) -> None:
    """Train over many seeds, on all cores."""
    from raamsim import terminal
    from raamsim.data.files import write_csv
    from raamsim.scenario import replication
    from raamsim.scenario.opening import configured, open_any

    _require_folder(csv_file)
    fixed = _parse(assignments)
    if "seed" in fixed:
        raise UserError("Each run has a seed of its own. Use --first-seed instead of --set seed.")
    base = configured(open_any(scenario).moment.scenario, recipe, fixed)
    varied = next(((k, v.split(",")) for k, v in _parse((vary,)).items()), None) if vary else None
    jobs = replication.plan(base, range(first_seed, first_seed + seeds), varied, fixed)
    with terminal.progress_bar(f"{len(jobs)} runs") as show:
        runs = replication.replicate(jobs, show)
    if csv_file:
        write_csv(csv_file, replication.table(runs))
    if as_json:
        summary = [
            {"varied": values, "figures": {k: vars(v) for k, v in replication.summarise(own).items()}}
            for values, own in replication.by_value(runs)
        ]
        click.echo(json.dumps({"runs": runs, "summary": summary}))
    else:
        terminal.print_summary(base, runs)


commands.add_command(import_file)


@commands.command()
@click.argument("run_file", metavar="RUN.raam")
@click.argument("view")
@click.option("--out", required=True, type=_FILE, help="A .png, .svg or .pdf, or .csv for the data.")
@click.option("--item", help="The sentence, tree or question to show.")
@click.option("--size", type=(click.IntRange(300, 4000), click.IntRange(200, 4000)), default=(1100, 620))
@click.option("--dark", is_flag=True, help="Use the dark theme.")
def figure(run_file: str, view: str, out: Path, item: str | None, size: tuple[int, int], dark: bool) -> None:
    """Draw a view, such as network, step, curves, map or weights."""
    from raamsim.gui.launch import start_offscreen

    start_offscreen()
    from raamsim.gui.figures import draw_figure

    draw_figure(run_file, view, out, item, size, dark)


def _parse(assignments: tuple[str, ...]) -> dict[str, Any]:
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f'"{assignment}" should have the form KEY=VALUE.')
        settings[key.strip()] = None if value.strip().lower() in ("none", "null") else value.strip()
    return settings


def _require_folder(path: Path | None) -> None:
    """Checked before a long job, so that its result isn't lost."""
    if path and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise UserError(f"{path}: the folder {path.parent} doesn't exist, or can't be written to.")


def main() -> None:
    # These products are too small to gain from threads, and idle ones spin on the trainer's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    commands(prog_name="raamsim")
