"""The commands that show what is already trained: `ask`, `figure` and `lecture`."""

import io
import json
import sys
from pathlib import Path
from typing import Any, cast

import click

from raamsim.analysis.requests import Analogy, Similar, answer_texts, as_asked, is_reworded, understood
from raamsim.cli.terminal import FILE, tell
from raamsim.data.files import decode_text
from raamsim.errors import UserError
from raamsim.gui.shell.launch import launch, start_offscreen
from raamsim.lectures.lecture import SUFFIX, open_lecture
from raamsim.lectures.revising import bring_into_file
from raamsim.limits import FIGURE_HEIGHTS, FIGURE_WIDTHS
from raamsim.models.common.network import Network, Query
from raamsim.runs.figure import DRAW_COMMAND, REFUSED, FigureRequest
from raamsim.runs.outputs import check_output
from raamsim.runs.runfile import Saved, open_any
from raamsim.scenario.catalogue import files_read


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
        tell("This network is untrained. Use `raamsim train --out RUN.raam` first.")
    if text is not None:
        _print_answers(snapshot.network, [_understand(snapshot.network, text, route)])
        return
    stream, count = cast(io.BufferedReader, sys.stdin.buffer), 0
    # The lines that have arrived are answered together, which is quick, and a typist needn't wait for more.
    while content := stream.read1():
        if not content.endswith(b"\n"):
            content += stream.readline()
        lines = list(enumerate(io.BytesIO(content), count + 1))
        count += len(lines)
        _print_answers(snapshot.network, [_understand_line(snapshot.network, *line, route) for line in lines])


def _understand_line(network: Network, number: int, content: bytes, route: str | None) -> Query | str:
    """Do as `_understand`, but report an error and give an empty answer, so that the other lines are still answered."""
    place = ""  # An error in decoding names the line itself.
    try:
        text = decode_text(content, lines_before=number - 1)
        place = f"line {number}: "
        return _understand(network, text, route)
    except UserError as error:
        tell(f"raamsim: {place}{error}")
        return ""


def _understand(network: Network, text: str, route: str | None) -> Query | str:
    """Return an input that is still to be answered, or else the text to print."""
    request = understood(network, text, route)
    if is_reworded(text, asked := as_asked(network, request)):
        tell(f"Asked as: {asked}")
    return request.text if isinstance(request, Similar | Analogy) else request


def _print_answers(network: Network, requests: list[Query | str]) -> None:
    answers = iter(answer_texts(network, [request for request in requests if not isinstance(request, str)]))
    for request in requests:
        click.echo(request if isinstance(request, str) else next(answers))


@click.command()
@click.argument("run_file", metavar="RUN.raam")
@click.argument("view")
@click.option("--out", required=True, type=FILE, help="A .png, .svg, .pdf, .gif or .html; for the data, .csv or .xlsx.")
@click.option("--item", help="The sentence, tree or question to show.")
@click.option(
    "--size",
    type=(click.IntRange(*FIGURE_WIDTHS), click.IntRange(*FIGURE_HEIGHTS)),
    default=(1100, 620),
    metavar="WIDTH HEIGHT",
    show_default=True,
    help="In pixels.",
)
@click.option("--dark", "is_dark", is_flag=True, help="Use the dark theme.")
@click.option(
    "--training", "shows_training", is_flag=True, help="In a .gif or .html, show the training, not the steps."
)
@click.option("--also", multiple=True, metavar="TEXT", help="Another item for an .html to offer. It can be repeated.")
def figure(run_file: str, out: Path, also: tuple[str, ...], **asked: Any) -> None:
    """Draw a view, such as network, step, curves, map or weights."""
    saved = _open(run_file)
    request = FigureRequest(other_items=list(also) or None, **asked)
    request.check(out, files_read(run_file))
    _draw(saved, request, [out])


@click.command(DRAW_COMMAND, hidden=True)
def draw_for_python() -> None:
    """Draw for `Run.figure`, which sends its request as JSON on standard input, and reads any refusal as output."""
    run_path, request, paths = json.loads(sys.stdin.buffer.read())
    try:
        _draw(open_any(run_path), FigureRequest(*request), [Path(path) for path in paths])
    except UserError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(REFUSED)


@click.command()
@click.argument("source", metavar="NAME|FILE")
@click.option("--out", type=FILE, help="Write a handout (.pdf), a web page (.html) or, from a PDF, a .lecture.")
@click.option("--notes", is_flag=True, help="Put the lecturer's notes in the web page.")
def lecture(source: str, out: Path | None, notes: bool) -> None:
    """Give a lecture, or a PDF of slides. The built-in ones are `recursion` and `systematicity`."""
    if notes and not (out and out.suffix.lower() == ".html"):
        raise UserError("--notes is for a web page. Add --out FILE.html.")
    if out and out.suffix.lower() == SUFFIX:
        click.echo(f"{out}: {bring_into_file(source, out)}")
        return
    opened = open_lecture(source)
    if out is None:
        sys.exit(launch(source, opened))
    if out.suffix.lower() not in (".pdf", ".html"):
        raise UserError(f"{out}: the name should end in .pdf for a handout, or in .html for a web page.")
    check_output(out, "figure", [Path(source)])
    start_offscreen()
    from raamsim.gui.shell.offscreen import draw_lecture

    draw_lecture(opened, out, notes)


def _draw(saved: Saved, request: FigureRequest, paths: list[Path]) -> None:
    start_offscreen()
    from raamsim.gui.shell.offscreen import draw_figure  # Only now is it known that Qt can be loaded.

    draw_figure(saved, request, paths)


def _open(run_file: str) -> Saved:
    saved = open_any(run_file)
    if saved.snapshot.needs_retraining:
        tell(saved.snapshot.outdated_notice)
    return saved
