"""From starting the program to its first experiment."""

import os
import tempfile
from statistics import median

from window import in_own_process, pause, settle, since_launch


def launch():
    names = [
        "Launch to the gallery",
        "Launch to a ready engine",
        "Opening the first scenario, to its first frame",
        "The very first launch, which compiles, to a trained `stack`",
        "The second launch, to the same",
    ]
    waits = map(median, zip(*(one_trial() for _ in range(5)), strict=True))
    return [("Wait", "Seconds"), *((name, f"{seconds:.2f}") for name, seconds in zip(names, waits, strict=True))]


def one_trial():
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty
        first, second = in_own_process(measure_first_network), in_own_process(measure_first_network)
        del os.environ["NUMBA_CACHE_DIR"]
    return *in_own_process(measure_launch), first, second


def measure_first_network(window):
    settle(window)
    window.tabs.open("stack")
    document = window.tabs.workspace.document
    document.train(None)
    while document.is_training:
        pause(0.01)
    window.repaint()
    assert document.snapshot.is_finished
    return since_launch()


def measure_launch(window):
    shown = since_launch()
    settle(window)
    ready = since_launch()
    window.tabs.open("translation-generalise")
    pause(0)
    window.repaint()
    return shown, ready, since_launch() - ready
