"""What an output may replace."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from raamsim.errors import UserError

OutputKind = Literal["run", "scenario", "table", "figure"]


def check_output(path: Path, kind: OutputKind, inputs: Collection[Path] = (), continues: Path | None = None) -> None:
    """Refuse a path that would cost the user a file. `continues` is the saved run that is being carried on."""
    if any(path.resolve() == source.resolve() for source in inputs):
        raise UserError(f"{path}: --out would overwrite the file that is imported.")
