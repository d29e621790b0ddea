"""The window while it trains: how smooth each view is, and whether memory grows."""

import time
from itertools import pairwise
from statistics import median

from pages import markdown_table
from window import in_own_process, megabytes, open_case, pause, settle

SECONDS_A_TRIAL, TRIALS = 0.7, 5
FRAME_MEASURES = {
    "The window's frames a second (62 is full speed)": "{:.0f}",
    "The view's redraws a second (more is smoother)": "{:.0f}",
    "The longest freeze, in milliseconds": "{:.0f}",
    "The wait for the view to appear, in milliseconds": "{:.0f}",
    "Training speed, as a share of its speed without the window": "{:.0%}",
}


def frames():
    cases = {
        "216 pairs": "translation-generalise",
        "Trees": "passive-transform",
        "Kinship": "kinship",
        "20,000 pairs": "large",
    }
    return frame_tables({title: in_own_process(measure_frames, name) for title, name in cases.items()})


def frame_tables(results):
    """A table for each measure. `results[case][view]` holds a number for each of FRAME_MEASURES."""
    views = dict.fromkeys(view for by_view in results.values() for view in by_view)
    sections = []
    for number, (heading, style) in enumerate(FRAME_MEASURES.items()):
        rows = [("View", *results)]
        for view in views:
            cells = [style.format(case[view][number]) if view in case else "" for case in results.values()]
            rows.append((view, *cells))
        sections.append(f"#### {heading}\n\n{markdown_table(rows)}")
    return "\n\n".join(sections)


def stepping():
    from raamsim.scenario import catalogue

    rows = [("Pictures a second in the unrolled view", "Stepping", "Training", "Both at once")]
    for topic in catalogue.topics():
        rates = in_own_process(measure_stepping, topic["scenarios"][0])
        rows.append((topic["title"], *(f"{rate:.0f}" for rate in rates)))
    return rows


def memory(minutes=10):
    sizes = in_own_process(measure_memory, minutes)
    return [("Minute", *range(1, len(sizes) + 1)), ("Resident memory, MB", *sizes)]


def measure_frames(window, name):
    """A frame is a turn of the window's own timer, and a stall the longest gap between two."""
    from PySide6.QtCore import Qt, QTimer

    from raamsim.gui.documents.document import FRAME_MILLISECONDS
    from raamsim.gui.views.registry import views_for

    settle(window)
    workspace = open_case(window, name)
    document = workspace.document
    ticks, results = [], {}
    # Past the schedule's end, so that the work is the same for every view.
    document.train(2 if name == "large" else None)
    while document.is_training:
        pause(0.05)
    start = document.snapshot
    timer = QTimer(interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()

    def trial(view):
        """The view's numbers, over the same steps that training alone has just been timed on."""
        steps, alone = train_alone(start)
        document.trainer.run.snapshot = start
        document.pause()  # Shows that snapshot, before the clock starts.
        pause(0.05)
        redraws = []

        def counted_refresh(refresh=view.refresh):
            redraws.append(None)
            refresh()

        view.refresh = counted_refresh
        ticks[:] = [time.perf_counter()]
        document.train(10**6)
        while document.trainer.run.snapshot.position.steps < steps:
            pause(0.03)
        taken, done = time.perf_counter() - ticks[0], document.trainer.run.snapshot.position.steps
        speed = (done - start.position.steps) / taken / alone
        result = (len(ticks) - 1) / taken, len(redraws) / taken, max(b - a for a, b in pairwise(ticks)) * 1e3, speed
        del view.refresh
        document.pause()
        document.scoring.cancel()
        return result

    for key, kind in views_for(document.scenario).items():
        if key not in ("curves", "scores"):
            document.train(10**6)
            pause(0.1)
            began = time.perf_counter()
            view = workspace.show_view(key)
            view.repaint()
            first = time.perf_counter() - began
            pause(0.1)
            document.pause()
            document.scoring.cancel()
            rate, redraws, stalls, speed = zip(*(trial(view) for _ in range(TRIALS)), strict=True)
            results[kind.title] = median(rate), median(redraws), max(stalls), first * 1e3, median(speed)
    return results


def train_alone(start):
    """As the command line trains. Returns the step reached, and the steps a second."""
    from raamsim.runs.run import Run

    run, began = Run(start), time.perf_counter()
    while time.perf_counter() - began < SECONDS_A_TRIAL:
        run.advance_for(0.1)
    steps = run.snapshot.position.steps
    return steps, (steps - start.position.steps) / (time.perf_counter() - began)


def measure_stepping(window, name):
    """Counts real paintings. Training is flat out and from the start, when the output changes most."""
    settle(window)
    workspace = open_case(window, name)
    view, document, paints = workspace.view, workspace.document, []

    def counted_draw(painter, rect, draw=view.draw):
        paints.append(None)
        draw(painter, rect)

    def rate(is_stepping, is_training):
        document.reset()
        document.show_step(None)
        pause(0.2)
        if is_training:
            document.train(10**7)
        paints.clear()
        began = time.perf_counter()
        for _ in range(4):
            if is_stepping:
                workspace.move_step(1)
            pause(0.85)  # Just short of a step's animation.
        seconds = time.perf_counter() - began
        document.pause()
        return len(paints) / seconds

    view.draw = counted_draw
    return rate(True, False), rate(False, True), rate(True, True)


def measure_memory(window, minutes):
    """Training without end, with another view every few seconds. Reads Linux's own count."""
    from raamsim.gui.views.registry import views_for

    settle(window)
    workspace, sizes = open_case(window, "translation-generalise"), []
    workspace.document.train(10**8)
    keys = list(views_for(workspace.document.scenario))
    for _ in range(int(minutes)):
        for key in keys:
            workspace.show_view(key)
            pause(60 / len(keys))
        sizes.append(megabytes())
    return sizes
