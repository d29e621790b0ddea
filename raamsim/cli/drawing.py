"""The process that draws for `Run.figure`. Its order comes as JSON on standard input."""

import json
import sys
from pathlib import Path

from raamsim.errors import UserError
from raamsim.gui.shell.launch import start_offscreen
from raamsim.runs.figure import REFUSED, FigureRequest
from raamsim.runs.runfile import open_any


def main() -> int:
    run_path, request, paths = json.load(sys.stdin)
    try:
        start_offscreen()
        from raamsim.gui.export.figures import draw_figure

        draw_figure(open_any(run_path), FigureRequest(*request), [Path(path) for path in paths])
    except UserError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        return REFUSED
    return 0


if __name__ == "__main__":
    sys.exit(main())
