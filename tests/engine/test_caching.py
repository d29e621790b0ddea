import errno
import os
import shutil
import tempfile
from pathlib import Path

import numba
import pytest

from raamsim.engine import caching, kernel
from raamsim.engine.caching import with_disk_cache


def double(number):
    return 2 * number


def triple(number):
    return 3 * number


def start(function=double):
    """What a new process would do. Gives the result for 7, and whether the code came from the disk."""
    compiled = with_disk_cache(numba.njit(function))
    return compiled(7), bool(compiled.stats.cache_hits)


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def with_a_hole(content):
    middle = len(content) // 3
    return content[:middle] + bytes(64) + content[middle + 64 :]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    numba.config.reload_config()
    yield tmp_path
    monkeypatch.undo()
    numba.config.reload_config()


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda content: content[:40], with_a_hole], ids=["empty", "cut short", "a hole"]
)
def test_a_damaged_file_is_written_again(folder, suffix, damage):
    assert start() == (14, False)
    [file] = folder.rglob(f"*{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [start(), start()] == [(14, False), (14, True)]


def test_a_full_disk_costs_only_time(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full_disk)
        assert start() == (14, False)
    assert [start(), start()] == [(14, False), (14, True)]


def test_a_damaged_file_that_cant_be_replaced_costs_only_time(folder):
    start()
    [index] = folder.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert start() == (14, False)


def test_with_no_folder_to_write_to_it_compiles(monkeypatch):
    monkeypatch.setattr(os, "makedirs", lambda *_, **__: full_disk())
    monkeypatch.setattr(Path, "mkdir", lambda *_, **__: full_disk())
    assert [start(), start()] == [(14, False), (14, False)]


def test_a_read_only_folder_on_windows_is_tried_once(folder, monkeypatch):
    tried, open_file = [], os.open

    def refuse_folder(path, *arguments, **options):
        if Path(path).is_relative_to(folder):
            tried.append(path)
            raise PermissionError(errno.EACCES, "Access is denied")
        return open_file(path, *arguments, **options)

    class WindowsOs:
        name = "nt"

        def __getattr__(self, name):
            return getattr(os, name)

    monkeypatch.setattr(os, "open", refuse_folder)
    monkeypatch.setattr(tempfile, "_os", WindowsOs())
    monkeypatch.setattr(tempfile, "TMP_MAX", 50)  # Over two billion on Windows.
    cache = with_disk_cache(numba.njit(double))._cache
    assert len(tried) == 1 and not Path(cache.cache_path).is_relative_to(folder)


def test_an_older_versions_code_is_never_run(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(numba, "__version__", "0.1")
        start(triple)
    [older] = folder.rglob("*.nbc")
    start()
    [newer] = folder.rglob("*double*.nbc")
    newer.write_bytes(older.read_bytes())
    assert start() == (14, False)


@pytest.mark.parametrize("name", ["tape.py", "layers.py", "lanes.py", "arguments.py"])
def test_a_change_anywhere_in_the_engine_compiles_afresh(folder, monkeypatch, name):
    engine = shutil.copytree(Path(caching.__file__).parent, folder / "engine", ignore=shutil.ignore_patterns("__*"))
    monkeypatch.setattr(caching, "__file__", str(engine / "caching.py"))
    assert [start(), start()] == [(14, False), (14, True)]
    with (engine / name).open("a") as source:
        source.write("CHANGED = True\n")
    assert [start(), start()] == [(14, False), (14, True)]


def test_code_for_another_vector_width_is_never_run(monkeypatch):
    start()
    monkeypatch.setattr(caching, "LANES", 2 * caching.LANES)
    assert start() == (14, False)


def test_the_kernel_uses_this_cache():
    expected = type(with_disk_cache(numba.njit(double))._cache)
    assert [type(entry._cache) for entry in (kernel.train, kernel.evaluate, kernel.shuffle)] == [expected] * 3
