"""Time everything, print the tables, and write them into docs/speed.md.

    python benchmarks/run.py [TABLE]...

The peers need `pip install ".[peers]"`, the window a display, and `memory` Linux.
"""

import sys
from importlib import import_module

from pages import fill_in, hardware, markdown_table

TABLES = {
    "commands": "waits.commands",
    "python": "waits.python",
    "growth": "waits.growth",
    "features": "features.table",
    "launch": "launch.launch",
    "frames": "frames.frames",
    "stepping": "frames.stepping",
    "comparing": "frames.comparing",
    "lecture": "lecture.table",
    "editors": "large.editors",
    "limit": "large.limit",
    "memory": "frames.memory",
    "peers": "levels.table",
    "cores": "cores.table",
    "gated": "gated_peers.table",
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        module, function = TABLES[name].split(".")
        measure = getattr(import_module(module), function)
        fill_in("speed.md", name, f"{markdown_table(measure())}\n\nMeasured on {hardware()}.")
