"""Keeping a command's work when it is told to stop, or when its output can't be written."""

import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Self

import click

from raamsim.errors import UserError

# Windows has no SIGHUP.
_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class StopRequest(threading.Event):
    """Within `with`, Ctrl-C, `kill` or a closed terminal only sets this event, so none can cut a save short."""

    def __enter__(self) -> Self:
        self.exit_code = 0
        # A signal that is ignored, as under nohup, stays so.
        heeded = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
        self._handlers_before = {number: signal.signal(number, self._receive) for number in heeded}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers_before.items():
            signal.signal(number, handler)

    def _receive(self, number: int, _frame: object) -> None:
        if not self.exit_code:
            self.exit_code = 128 + number  # As shells report a signal.
            self.set()


def keep(write: Callable[[Path], None], path: Path, is_complete: bool, what: str) -> None:
    """Write to `path`. Incomplete work never replaces a file, and goes beside it, as does work that can't."""
    from raamsim.runs.outputs import spare_path

    refusal = None
    if is_complete:
        try:
            write(path)
            return
        except UserError as error:
            refusal = error
    spare = spare_path(path)
    write(spare)
    notice = f"Saved {what} as {spare}."
    if spare != path:
        notice += f" {path} is as it was."
    if refusal:
        raise UserError(f"{refusal}\n{notice}")
    click.echo(notice, err=True)
