"""The terminal: its output streams, its signals to stop, progress bars and tables."""

import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

FILE = click.Path(dir_okay=False, path_type=Path)
# Windows has no SIGHUP.
_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def prepare_output() -> None:
    """Write UTF-8, and end quietly when the reader leaves, as `head` does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout = _Output(sys.stdout)
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr = _Output(sys.stderr)


class _Output(io.TextIOWrapper):
    """Reports a closed pipe as BrokenPipeError, which click and rich expect. Windows says "Invalid argument"."""

    def __init__(self, stream: io.TextIOWrapper) -> None:
        super().__init__(stream.buffer, encoding="utf-8", errors="replace", line_buffering=True)
        self._original = stream  # If it were collected, it would close the buffer.

    def write(self, text: str) -> int:
        with self._noticing_closed_pipe():
            return super().write(text)

    def flush(self) -> None:
        with self._noticing_closed_pipe():
            super().flush()

    @contextmanager
    def _noticing_closed_pipe(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise
            # Python flushes once more as it exits, which must not fail again.
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())
            raise BrokenPipeError(errno.EPIPE, "Broken pipe") from None


class StopRequest(threading.Event):
    """An event that Ctrl-C, `kill` or a closed terminal sets. Inside `with` they do no more, so a save is safe."""

    def __enter__(self) -> Self:
        self.exit_code = 0
        # A signal that is ignored, as under nohup, stays ignored.
        handled = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
        self._handlers_before = {number: signal.signal(number, self._receive) for number in handled}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers_before.items():
            signal.signal(number, handler)

    def _receive(self, number: int, _frame: object) -> None:
        if not self.exit_code:
            self.exit_code = 128 + number  # As shells report a signal.
            self.set()


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Show a progress bar on standard error, and yield a function that sets the share that is done."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    console = Console(stderr=True)
    with Progress(*columns, TimeRemainingColumn(), console=console, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)


def print_table(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a table under its title, unless it has no rows."""
    if not rows:
        return
    table = Table(box=None)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(title, table, "", sep="\n")


def tell(*notices: str) -> None:
    """Print each notice that isn't empty on standard error, so that standard output holds only the results."""
    for notice in filter(None, notices):
        click.echo(notice, err=True)
