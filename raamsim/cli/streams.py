"""Standard output and error, alike on every system."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
