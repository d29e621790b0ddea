"""The `lecture` command."""

import sys
from pathlib import Path

import click

from raamsim.cli.options import FILE
from raamsim.errors import UserError


@click.command()
@click.argument("source", metavar="NAME|FILE")
@click.option("--out", type=FILE, help="Write a .pdf, with a page for each scene, instead.")
def lecture(source: str, out: Path | None) -> None:
    """Give a lecture. The built-in one is `recursion`."""
    from raamsim.gui.shell.launch import launch, start_offscreen
    from raamsim.lectures.lecture import open_lecture
    from raamsim.runs.outputs import check_output

    opened = open_lecture(source)
    if out is None:
        sys.exit(launch(source, opened))
    if out.suffix.lower() != ".pdf":
        raise UserError(f"{out}: a handout's name should end in .pdf.")
    check_output(out, "figure", [Path(source)])
    start_offscreen()
    from raamsim.gui.lectures.handout import print_lecture

    print_lecture(opened, out)
