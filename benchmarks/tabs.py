"""The window with many tabs open."""

import tempfile
import time
from itertools import cycle
from statistics import median

from window import in_home, longest_freeze, pause, settle, since_launch

TABS = 30


def tabs():
    """The median of three. Each relaunch reopens the tabs that the measurement before it left."""
    trials = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as home:
            trials.append(in_home(home, measure_tabs) | in_home(home, measure_relaunch))
    rows = [(name, f"{median(trial[name] for trial in trials) * 1e3:,.0f}") for name in trials[0]]
    return [(f"With {TABS} tabs of unsaved runs", "Milliseconds"), *rows]


def measure_tabs(window):
    """The gallery's experiments in turn, each trained for an epoch."""
    from raamsim.scenario import catalogue

    settle(window)
    runs, names = window.runs, cycle(topic["scenarios"][0] for topic in catalogue.topics())
    for _ in range(TABS - 1):
        runs.open(next(names))
        runs.workspace.document.train(1)
        pause(0.3)
    acts = {
        "Open one more": lambda: runs.open("translation-generalise"),
        "Switch to a tab shown lately": lambda: runs.bar.setCurrentIndex(TABS - 1),
        "Switch to a tab not shown for long": lambda: runs.bar.setCurrentIndex(5),
        "Train": lambda: runs.workspace.document.train(10**6),
        "Copy every tab, while training": lambda: copy_afresh(window),
        "Pause": lambda: runs.workspace.document.pause(),
        "Change the theme": lambda: window.perform("dark"),
        "Zoom in": lambda: window.perform("zoom-in"),
        "Zoom out": lambda: window.perform("zoom-out"),
        "Start presenting": lambda: window.perform("present"),
        "Stop presenting": lambda: window.perform("present"),
    }
    results = {name: longest_freeze(act) for name, act in acts.items()}
    began = time.perf_counter()
    assert window.close()
    return results | {"Quit": time.perf_counter() - began}


def copy_afresh(window):
    for document in window.runs.documents:
        document.write_down(student="changed")
    window.session.keep()


def measure_relaunch(window):
    shown = since_launch()
    settle(window)
    freeze = 0
    while len(window.runs.documents) < TABS:
        freeze = max(freeze, longest_freeze(lambda: None, 0.1))
    return {
        "Relaunch: the wait for the window and its tabs": shown,
        "Relaunch: the wait until every tab has been read": since_launch(),
        "Relaunch: the longest freeze while they are read": freeze,
    }
