"""From starting the program to its first experiment."""

import os
import tempfile

from window import in_own_process, pause, settle, since_launch


def launch():
    best = [min(times) for times in zip(*(in_own_process(measure_launch) for _ in range(5)), strict=True)]
    names = "Launch to the gallery", "Launch to a ready engine", "Opening the first scenario, to its first frame"
    waits = dict(zip(names, best, strict=True))
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty
        waits["The very first launch, which compiles, to a trained `stack`"] = in_own_process(measure_first_network)
        waits["The second launch, to the same"] = in_own_process(measure_first_network)
        del os.environ["NUMBA_CACHE_DIR"]
    return [("Wait", "Seconds"), *((name, f"{seconds:.2f}") for name, seconds in waits.items())]


def measure_first_network(window):
    settle(window)
    window.runs.open("stack")
    document = window.runs.workspace.document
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
    window.runs.open("translation-generalise")
    pause(0)
    window.repaint()
    return shown, ready, since_launch() - ready
