"""A view of a run, for a notebook.

It is drawn by another process, so the caller's needs no display, and gets no Qt application and no thread.
"""

import json
import os
import subprocess
import sys
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from raamsim.data.files import write_atomically
from raamsim.data.spreadsheets import names_table
from raamsim.errors import UserError
from raamsim.limits import FIGURE_HEIGHTS, FIGURE_WIDTHS
from raamsim.runs.arguments import as_path
from raamsim.runs.outputs import check_output
from raamsim.runs.runfile import Saved, write_run

DRAW_COMMAND = "draw-for-python"
REFUSED = 2  # The drawing process's exit code for a user's mistake.
_PICTURES = ".png", ".svg", ".pdf"


class FigureRequest(NamedTuple):
    """Which view to draw, and how. `options` are the keys of choices in the view's lists."""

    view: str
    item: str | None
    size: tuple[int, int]
    is_dark: bool
    options: tuple[str, ...] = ()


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
            self._draw(paths)
            self._pictures = {path.suffix: path.read_bytes() for path in paths}

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .png, .svg or .pdf, or the data as a .csv or .xlsx. It may replace only an earlier figure."""
        path = as_path(path, "path")
        suffix = path.suffix.lower()
        if names_table(path):
            self._draw([path.absolute()])
        elif suffix in self._pictures:
            check_output(path, "figure")
            write_atomically(path, self._pictures[suffix])
        else:
            raise UserError(f"{path}: the name should end in .png, .svg, .pdf, .csv or .xlsx.")

    def __repr__(self) -> str:
        snapshot = self._saved.snapshot
        return f"<Figure: {self._request.view} of {snapshot.scenario.name} at epoch {snapshot.position.epoch:,}>"

    def _repr_png_(self) -> bytes:
        return self._pictures[".png"]

    def _repr_svg_(self) -> str:
        return self._pictures[".svg"].decode()

    def _draw(self, paths: list[Path]) -> None:
        with TemporaryDirectory() as folder:
            run_path = Path(folder, "run.raam")
            write_run(self._saved.snapshot, run_path, self._saved.notebook)
            order = json.dumps([str(run_path), self._request, [str(path) for path in paths]])
            # It finds packages where this process does, but no stray file in the working folder.
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
            command = [sys.executable, "-P", "-m", "raamsim", DRAW_COMMAND]
            done = subprocess.run(command, input=order.encode(), capture_output=True, env=environment)
        if done.returncode == REFUSED and done.stdout:
            raise UserError(done.stdout.decode(errors="replace"))
        if done.returncode:
            raise RuntimeError(f"Drawing the figure failed.\n{done.stderr.decode(errors='replace')}")
