"""The `ask` and `figure` commands, which use a run as it is."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from raamsim.cli.options import FILE
from raamsim.errors import UserError
from raamsim.limits import FIGURE_HEIGHTS, FIGURE_WIDTHS

if TYPE_CHECKING:
    from raamsim.models.common.network import Network
    from raamsim.runs.runfile import Saved


@click.command()
@click.argument("run_file", metavar="RUN.raam")
@click.argument("text", required=False)
@click.option("--route", help="Such as english-spanish.  [default: the first that fits]")
def ask(run_file: str, text: str | None, route: str | None) -> None:
    """Answer TEXT, or each line of standard input.

    As in the window's console, TEXT may also be "similar ..." or an analogy, "a - b + c".
    An everyday phrasing is answered too, and standard error says what was really asked.
    """
    from raamsim.data.files import decode_text

    snapshot = _open(run_file).snapshot
    if route:
        snapshot.network.route(route)  # Refuses an unknown one before any input is read.
    if not snapshot.is_trained:
        click.echo("This network is untrained. Use `raamsim train --out RUN.raam` first.", err=True)
    if text is not None:
        _answer(snapshot.network, text, route)
        return
    for number, content in enumerate(sys.stdin.buffer, 1):
        place = ""  # An error in decoding names the line itself.
        try:
            line = decode_text(content, lines_before=number - 1)
            place = f"line {number}: "
            _answer(snapshot.network, line, route)
        except UserError as error:
            click.echo(f"raamsim: {place}{error}", err=True)
            click.echo()


def _answer(network: Network, text: str, route: str | None) -> None:
    from raamsim.analysis.requests import as_asked, is_reworded, reply

    response = reply(network, text, route)
    asked = as_asked(network, response)
    if is_reworded(text, asked):
        click.echo(f"Asked as: {asked}", err=True)
    click.echo(response.text)


@click.command()
@click.argument("run_file", metavar="RUN.raam")
@click.argument("view")
@click.option("--out", required=True, type=FILE, help="A .png, .svg or .pdf, or a .csv or .xlsx for the data.")
@click.option("--item", help="The sentence, tree or question to show.")
@click.option(
    "--size",
    type=(click.IntRange(*FIGURE_WIDTHS), click.IntRange(*FIGURE_HEIGHTS)),
    default=(1100, 620),
    metavar="WIDTH HEIGHT",
    show_default=True,
    help="In pixels.",
)
@click.option("--dark", is_flag=True, help="Use the dark theme.")
def figure(run_file: str, view: str, out: Path, item: str | None, size: tuple[int, int], dark: bool) -> None:
    """Draw a view, such as network, step, curves, map or weights."""
    from raamsim.data.exporting import names_table
    from raamsim.gui.shell.launch import start_offscreen
    from raamsim.runs.figure import FigureRequest
    from raamsim.runs.outputs import check_output
    from raamsim.scenario.catalogue import files_read

    saved = _open(run_file)
    check_output(out, "table" if names_table(out) else "figure", files_read(run_file))
    start_offscreen()
    from raamsim.gui.export.figures import draw_figure

    draw_figure(saved, FigureRequest(view, item, size, dark), [out])


def _open(run_file: str) -> Saved:
    from raamsim.runs.opening import open_any

    saved = open_any(run_file)
    if saved.snapshot.needs_retraining:
        click.echo(saved.snapshot.outdated_notice, err=True)
    return saved
