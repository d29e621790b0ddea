"""Keeping compiled code on disk. The cache only saves time, so nothing wrong with it may stop training."""

import hashlib
import pickle
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import llvmlite
import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps

from raamsim.engine.layers import LANES


def with_disk_cache(compiled: Any) -> Any:
    """As `njit(cache=True)`, but a bad cache is compiled afresh and written again."""
    # With no folder to write to, each start compiles afresh.
    with suppress(RuntimeError):
        compiled._cache = _HealingCache(compiled.py_func)
    return compiled


def _fingerprint() -> str:
    """A digest of all that may be compiled in: the engine's source, the vector width and the libraries."""
    digest = hashlib.sha256(repr((LANES, numba.__version__, llvmlite.__version__, np.__version__)).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


class _EngineLocator:
    """Our changes to numba's locators, which say where a function is cached and when that is out of date."""

    def get_source_stamp(self: Any) -> tuple[object, str]:
        """numba's own stamp covers only the file that defines the function."""
        return super().get_source_stamp(), _fingerprint()  # type: ignore[misc]

    def ensure_cache_path(self: Any) -> None:
        """numba's own test uses `tempfile`, which on Windows never gives up on a read-only folder."""
        folder = Path(self.get_cache_path())
        folder.mkdir(parents=True, exist_ok=True)
        probe = folder / f"{uuid.uuid4().hex}.tmp"
        probe.touch(exist_ok=False)
        probe.unlink()


def _for_engine(locator: type) -> type:
    return type(locator.__name__, (_EngineLocator, locator), {})


class _CheckedCode(CompileResultCacheImpl):  # type: ignore[misc]
    """Stores a checksum with the machine code: running damaged code would crash the process."""

    _locator_classes: ClassVar = [_for_engine(locator) for locator in CompileResultCacheImpl._locator_classes]

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # After a failed write, a new index can point to the code of an older version.
        self._version = repr(self.locator.get_source_stamp()).encode()

    def reduce(self, result: Any) -> tuple[bytes, bytes]:
        code = dumps(super().reduce(result))
        return self._checksum(code), code

    def rebuild(self, target_context: Any, stored: tuple[bytes, bytes]) -> Any:
        checksum, code = stored
        if checksum != self._checksum(code):
            raise ValueError("The cached code is damaged or out of date.")
        return super().rebuild(target_context, pickle.loads(code))

    def _checksum(self, code: bytes) -> bytes:
        return hashlib.sha256(self._version + code).digest()


class _HealingCache(FunctionCache):  # type: ignore[misc]
    _impl_class = _CheckedCode

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Saving reads the index too, which is still damaged if it couldn't be flushed.
        with suppress(Exception):
            super().save_overload(signature, result)
