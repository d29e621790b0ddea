"""The real window, for the benchmarks that time it: each in a process of its own, on the present display."""

import json
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path


def in_own_process(measure, *arguments):
    """What `measure(window, *arguments)` returns there. The arguments arrive as text."""
    with tempfile.TemporaryDirectory() as home:
        return in_home(home, measure, *arguments, keeps_copies=False)


def in_home(home, measure, *arguments, keeps_copies=True):
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
    env |= {"LAUNCHED_AT": str(time.time()), "KEEPS_COPIES": "yes" if keeps_copies else ""}
    line = [sys.executable, __file__, measure.__module__, measure.__name__, *map(str, arguments)]
    return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE, env=env).stdout)


# What follows runs in the measuring process.


def since_launch():
    return time.time() - float(os.environ["LAUNCHED_AT"])


def pause(seconds):
    from PySide6.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def open_window(keeps_copies):
    from raamsim.gui.shell.launch import start

    app = start()
    from raamsim.gui.documents import recovery
    from raamsim.gui.shell.commands import MENUS
    from raamsim.gui.shell.window import MainWindow

    # Not every system heeds XDG_DATA_HOME, and the user's own recovery copies must be left alone.
    recovery.recovery_folder = lambda: Path(os.environ["XDG_DATA_HOME"]) / "recovery"
    window = MainWindow(MENUS)
    if keeps_copies:
        window.session.begin()
    window.showNormal()
    window.resize(1280, 720)
    while not window.windowHandle().isExposed():
        app.processEvents()
    window.repaint()
    return window


def settle(window):
    from raamsim.gui.documents.jobs import engine_loading

    window.settle_in()
    engine_loading().wait()


def open_case(window, name):
    from workloads import pairs_scenario

    from raamsim.runs.runfile import Notebook, Saved
    from raamsim.runs.snapshot import Snapshot
    from raamsim.scenario.jsonfile import built_in

    sizes = {"large": (20_000, 1_000, 128), "wide": (2_000, 1_000, 512)}
    scenario = pairs_scenario(*sizes[name]) if name in sizes else built_in(name)
    return window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook()))


class Freezes:
    """After its `with`, `longest` is the longest time that passed without a turn of the event loop."""

    def __enter__(self):
        from PySide6.QtCore import Qt, QTimer

        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.longest, self._last = 0, time.perf_counter()
        return self

    def __exit__(self, *_):
        self._timer.stop()
        self._tick()

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now


def longest_freeze(act, seconds=0.5):
    """From the deed until a while after it."""
    with Freezes() as freezes:
        act()
        pause(seconds)
    return freezes.longest


def megabytes(count="VmRSS"):
    """One of Linux's own counts: the resident memory now, or "VmHWM" for its peak."""
    lines = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return round(int(lines[count].split()[0]) * 1024 / 1e6)


if __name__ == "__main__":
    module, function, *given = sys.argv[1:]
    opened = open_window(bool(os.environ["KEEPS_COPIES"]))
    try:
        print(json.dumps(getattr(import_module(module), function)(opened, *given)))
    finally:
        opened.shut_down()
