"""A view of a run, for a notebook.

It is drawn by another process, so the caller's needs no display, and gets no Qt application and no thread.
"""

import json
import os
import subprocess
import sys
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from raamsim.data.files import write_atomically
from raamsim.data.spreadsheets import names_table
from raamsim.errors import UserError
from raamsim.limits import FIGURE_HEIGHTS, FIGURE_WIDTHS
from raamsim.runs.arguments import as_path, as_texts
from raamsim.runs.outputs import check_output
from raamsim.runs.runfile import Saved, write_run

DRAW_COMMAND = "draw-for-python"
REFUSED = 2  # The drawing process's exit code for a user's mistake.
RECORDINGS = {".gif": "GIF", ".html": "Web page"}
_PICTURES = ".png", ".svg", ".pdf"


class FigureRequest(NamedTuple):
    """Which view to draw, and how. `options` are the keys of choices in the view's lists."""

    view: str
    item: str | None
    size: tuple[int, int]
    is_dark: bool
    options: tuple[str, ...] = ()
    shows_training: bool = False  # A GIF or a web page shows the training, and not the steps.
    other_items: list[str] | None = None  # For a web page. If None, a few are chosen.

    def check(self, path: Path, inputs: Collection[Path] = ()) -> None:
        """Refuse a file that cannot hold what is asked for, or that must not be replaced."""
        if self.shows_training and path.suffix.lower() not in RECORDINGS:
            raise UserError(f"{path}: only a .gif or an .html file can show the training.")
        if self.other_items and path.suffix.lower() != ".html":
            raise UserError(f"{path}: only an .html file can offer other items.")
        check_output(path, "table" if names_table(path) else "figure", inputs)


class Figure:
    """A picture of one view. It shows the run as it was when the figure was made."""

    def __init__(self, saved: Saved, request: FigureRequest) -> None:
        (least_width, most_width), (least_height, most_height) = FIGURE_WIDTHS, FIGURE_HEIGHTS
        width, height = request.size
        if not (least_width <= width <= most_width and least_height <= height <= most_height):
            raise UserError(f"size should be from ({least_width}, {least_height}) to ({most_width}, {most_height}).")
        self._saved, self._request = saved, request
        with TemporaryDirectory() as folder:
            paths = [Path(folder, f"figure{suffix}") for suffix in _PICTURES]
            self._draw(paths, request)
            self._pictures = {path.suffix: path.read_bytes() for path in paths}

    def save(self, path: str | PathLike[str], *, training: bool = False, also: Iterable[str] | None = None) -> None:
        """Write a .png, .svg or .pdf, or the data as a .csv or .xlsx. It may replace only an earlier figure.

        A .gif or .html shows the item's steps, or else the `training`. A web page `also` offers these other items.
        """
        path = as_path(path, "path")
        suffix, items = path.suffix.lower(), None if also is None else list(as_texts(also, "also"))
        if not (names_table(path) or suffix in self._pictures or suffix in RECORDINGS):
            raise UserError(f"{path}: the name should end in .png, .svg, .pdf, .gif, .html, .csv or .xlsx.")
        request = self._request._replace(shows_training=bool(training), other_items=items)
        request.check(path)
        if suffix in self._pictures:
            write_atomically(path, self._pictures[suffix])
        else:
            self._draw([path.absolute()], request)

    def __repr__(self) -> str:
        snapshot = self._saved.snapshot
        return f"<Figure: {self._request.view} of {snapshot.scenario.name} at epoch {snapshot.position.epoch:,}>"

    def _repr_png_(self) -> bytes:
        return self._pictures[".png"]

    def _repr_svg_(self) -> str:
        return self._pictures[".svg"].decode()

    def _draw(self, paths: list[Path], request: FigureRequest) -> None:
        with TemporaryDirectory() as folder:
            run_path = Path(folder, "run.raam")
            write_run(self._saved.snapshot, run_path, self._saved.notebook)
            order = json.dumps([str(run_path), request, [str(path) for path in paths]])
            # It finds packages where this process does, but no stray file in the working folder.
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
            command = [sys.executable, "-P", "-m", "raamsim", DRAW_COMMAND]
            done = subprocess.run(command, input=order.encode(), capture_output=True, env=environment)
        if done.returncode == REFUSED and done.stdout:
            raise UserError(done.stdout.decode(errors="replace"))
        if done.returncode:
            raise RuntimeError(f"Drawing the figure failed.\n{done.stderr.decode(errors='replace')}")
