"""Time raamsim, and print the tables. With no names, it measures the four of docs/speed.md and writes them there.

    python benchmarks/run.py [TABLE]...

The peers need `pip install ".[peers]"`, the window a display, and `memory` Linux.
"""

import sys
from importlib import import_module

from pages import fill_in, hardware, markdown_table

IN_MANUAL = {
    "peers": "levels.table",
    "gated": "gated_peers.table",
    "features": "features.table",
    "window": "summary.table",
}
# These are for finding what is slow, and are only printed.
IN_DETAIL = {
    "commands": "waits.commands",
    "python": "waits.python",
    "growth": "waits.growth",
    "launch": "launch.launch",
    "frames": "frames.frames",
    "stepping": "frames.stepping",
    "comparing": "frames.comparing",
    "lecture": "lecture.table",
    "editors": "large.editors",
    "limit": "large.limit",
    "memory": "frames.memory",
    "cores": "cores.table",
}

if __name__ == "__main__":
    for name in sys.argv[1:] or IN_MANUAL:
        module, function = (IN_MANUAL | IN_DETAIL)[name].split(".")
        measure = getattr(import_module(module), function)
        table = f"{markdown_table(measure())}\n\nMeasured on {hardware()}."
        if name in IN_MANUAL:
            fill_in("speed.md", name, table)
        else:
            print(table, end="\n\n")
