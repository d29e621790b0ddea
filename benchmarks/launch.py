"""From starting the program to its first experiment."""

from window import in_own_process, pause, settle, since_launch


def launch():
    best = [min(times) for times in zip(*(in_own_process(measure_launch) for _ in range(5)), strict=True)]
    names = "Launch to the gallery", "Launch to a ready engine", "Opening the first scenario, to its first frame"
    return [("Wait", "Seconds"), *((name, f"{seconds:.2f}") for name, seconds in zip(names, best, strict=True))]


def measure_launch(window):
    shown = since_launch()
    settle(window)
    ready = since_launch()
    window.runs.open("translation-generalise")
    pause(0)
    window.repaint()
    return shown, ready, since_launch() - ready
