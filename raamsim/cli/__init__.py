"""The command line. Each command imports what it needs, so that the light ones start at once."""

import os
import sys
from typing import Any

import click

from raamsim.cli.collecting import collect
from raamsim.cli.importing import import_file
from raamsim.cli.lecturing import lecture
from raamsim.cli.options import refuse_repeats
from raamsim.cli.replicating import replicate
from raamsim.cli.showing import ask, figure
from raamsim.cli.streams import prepare_output
from raamsim.cli.training import train
from raamsim.errors import UserError

_COMMANDS = [train, ask, replicate, import_file, figure, lecture, collect]


class _Commands(click.Group):
    """Anything that is not a command is a scenario to open."""

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        is_command = args[0] in self.commands or args[0].startswith("-")
        name, command, arguments = super().resolve_command(ctx, args if is_command else ["open", *args])
        if command:
            refuse_repeats(command, arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            click.echo(f"raamsim: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, commands=_COMMANDS, invoke_without_command=True, subcommand_metavar="[SCENARIO | COMMAND]")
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
    from raamsim.gui.shell.launch import launch

    sys.exit(launch(scenario))


@commands.command("list")
def list_scenarios() -> None:
    """List the built-in scenarios."""
    from raamsim.scenario import catalogue

    for name in catalogue.names():
        click.echo(f"{name:<24}{catalogue.built_in(name)['question']}")


def main() -> None:
    # These products are too small to gain from threads, and idle ones spin on the trainer's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    prepare_output()
    # On Windows, click would take the [ ], *, ~ and % of a sentence for file patterns and variables.
    commands(prog_name="raamsim", windows_expand_args=False)
