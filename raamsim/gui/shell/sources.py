"""Reading a source: the name of a built-in scenario, or a file. The heavy modules are imported only then."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from raamsim.gui.documents.saving import NO_FILE, Origin, fingerprint
from raamsim.scenario import catalogue

if TYPE_CHECKING:
    from raamsim.lectures.lecture import Lecture
    from raamsim.runs.runfile import Saved


def read_source(source: str) -> tuple[Saved | Lecture, Origin]:
    from raamsim.lectures.lecture import SUFFIX, open_lecture
    from raamsim.runs.runfile import open_any

    origin = origin_of(source)  # Taken first, so that a change made during the reading counts as a change.
    path = origin.path
    return open_lecture(path) if path and path.suffix.lower() == SUFFIX else open_any(source), origin


def read_and_prepare(source: str) -> tuple[Saved | Lecture, Origin]:
    opened, origin = read_source(source)
    if isinstance(opened, tuple):
        opened.snapshot.network.prepare()
    return opened, origin


def origin_of(source: str) -> Origin:
    path = path_of(source)
    return Origin(path, fingerprint(path)) if path else NO_FILE


def path_of(source: str) -> Path | None:
    # Path.resolve raises on a loop of links; the reading reports that properly.
    return None if source in catalogue.names() else Path(os.path.realpath(source))
