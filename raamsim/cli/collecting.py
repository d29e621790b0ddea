"""The `collect` command."""

from pathlib import Path

import click

from raamsim.cli.options import FILE


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--csv", "table", required=True, type=FILE, help="The table to write: a .csv, or an .xlsx workbook.")
def collect(folder: Path, table: Path) -> None:
    """Make one table of the saved runs in FOLDER and its subfolders."""
    from raamsim.runs import collecting

    collecting.check_destination(table)
    collected = collecting.collect(folder)
    for problem in collected.problems:
        click.echo(problem, err=True)
    collected.write(table)
    click.echo(f"{collected.summary} Wrote {table}.", err=True)
