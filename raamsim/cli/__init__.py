"""The command line. It imports Qt only when a window or a picture is needed."""

import sys
from typing import Any

import click
from threadpoolctl import threadpool_limits

from raamsim.cli.importing import collect, import_file
from raamsim.cli.showing import ask, draw_for_python, figure, lecture
from raamsim.cli.terminal import prepare_output
from raamsim.cli.training import replicate, train
from raamsim.errors import UserError
from raamsim.gui.shell.launch import launch
from raamsim.scenario import catalogue

_COMMANDS = [train, ask, replicate, import_file, figure, lecture, collect, draw_for_python]


class _Commands(click.Group):
    """The group of commands. It takes any other first argument for a scenario to open."""

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        is_command = args[0] in self.commands or args[0].startswith("-")
        name, command, arguments = super().resolve_command(ctx, args if is_command else ["open", *args])
        if command:
            # Of an option that is given twice, click would silently keep only the last.
            parser = command.make_parser(click.Context(command, resilient_parsing=True))
            _, _, given = parser.parse_args(list(arguments))
            for option in given:
                if given.count(option) > 1 and not option.multiple:
                    raise UserError(f"{option.opts[0]} is given twice; keep one of the two.")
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
    sys.exit(launch(scenario))


@commands.command("list")
def list_scenarios() -> None:
    """List the built-in scenarios."""
    for name in catalogue.names():
        click.echo(f"{name:<24}{catalogue.built_in(name)['question']}")


def main() -> None:
    # numpy's matrix products are too small to gain from threads, and idle ones spin on the trainer's core.
    threadpool_limits(1, "blas")
    prepare_output()
    # On Windows, click would take the [ ], *, ~ and % of a sentence for file patterns and variables.
    commands(prog_name="raamsim", windows_expand_args=False)
