"""The `ask` and `figure` commands, which use a run as it is."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import click

from raamsim.cli.options import FILE
from raamsim.errors import UserError
from raamsim.limits import FIGURE_HEIGHTS, FIGURE_WIDTHS

if TYPE_CHECKING:
    from raamsim.models.common.network import Network, Query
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
    snapshot = _open(run_file).snapshot
    if route:
        snapshot.network.route(route)  # Refuses an unknown one before any input is read.
    if not snapshot.is_trained:
        click.echo("This network is untrained. Use `raamsim train --out RUN.raam` first.", err=True)
    if text is not None:
        _print_answers(snapshot.network, [_understand(snapshot.network, text, route)])
        return
    for lines in _lines_at_hand():
        _print_answers(snapshot.network, [_understand_line(snapshot.network, *line, route) for line in lines])


class _Line(NamedTuple):
    """An input that is still to be answered, or else the text to print. `remark` is for standard error."""

    request: Query | str
    remark: str


def _lines_at_hand() -> Iterator[list[tuple[int, bytes]]]:
    """Standard input's numbered lines, as many at a time as have come. A typist's is answered at once."""
    stream, count = cast(io.BufferedReader, sys.stdin.buffer), 0
    while content := stream.read1():
        if not content.endswith(b"\n"):
            content += stream.readline()
        lines = list(enumerate(io.BytesIO(content), count + 1))
        count += len(lines)
        yield lines


def _understand_line(network: Network, number: int, content: bytes, route: str | None) -> _Line:
    from raamsim.data.files import decode_text

    place = ""  # An error in decoding names the line itself.
    try:
        text = decode_text(content, lines_before=number - 1)
        place = f"line {number}: "
        return _understand(network, text, route)
    except UserError as error:
        return _Line("", f"raamsim: {place}{error}")


def _understand(network: Network, text: str, route: str | None) -> _Line:
    from raamsim.analysis.requests import Analogy, Similar, as_asked, is_reworded, understood

    request = understood(network, text, route)
    asked = as_asked(network, request)
    remark = f"Asked as: {asked}" if is_reworded(text, asked) else ""
    return _Line(request.text if isinstance(request, Similar | Analogy) else request, remark)


def _print_answers(network: Network, lines: list[_Line]) -> None:
    from raamsim.analysis.answers import answer_texts

    answers = iter(answer_texts(network, [request for request, _ in lines if not isinstance(request, str)]))
    for request, remark in lines:
        if remark:
            click.echo(remark, err=True)
        click.echo(request if isinstance(request, str) else next(answers))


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
    from raamsim.data.spreadsheets import names_table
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
    from raamsim.runs.runfile import open_any

    saved = open_any(run_file)
    if saved.snapshot.needs_retraining:
        click.echo(saved.snapshot.outdated_notice, err=True)
    return saved
