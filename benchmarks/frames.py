"""The window while it trains: how smooth each view is, and whether memory grows."""

import time
from itertools import pairwise
from statistics import median

from window import in_own_process, megabytes, open_case, pause, settle

SECONDS_A_TRIAL, TRIALS = 0.7, 3
FRAME_CASES = {
    "216 pairs": "translation-generalise",
    "250 trees": "passive-transform",
    "Kinship": "kinship",
    "Elman's network": "elman-words",
    "A gated network": "commands",
    "20,000 pairs, 128 units": "large",
    "2,000 pairs, 512 units": "wide",
}


def frames():
    """Each cell has the median of the views, and then the worst."""
    headings = "Frames a second", "Redraws a second", "Longest freeze, ms", "Wait for the view, ms", "Training speed, %"
    rows = [("While training", "Views", *headings)]
    for title, name in FRAME_CASES.items():
        by_view = in_own_process(measure_frames, name)
        print(title, {view: [round(number) for number in numbers] for view, numbers in by_view.items()})
        columns = zip(zip(*by_view.values(), strict=True), (min, min, max, max, min), strict=True)
        rows.append((title, len(by_view), *(f"{median(views):.0f}; {worst(views):.0f}" for views, worst in columns)))
    return rows


def stepping():
    from raamsim.scenario import catalogue

    rows = [("Pictures a second in the unrolled view", "Stepping", "Training", "Both at once")]
    for topic in catalogue.topics():
        rates = in_own_process(measure_stepping, topic["scenarios"][0])
        rows.append((topic["title"], *(f"{rate:.0f}" for rate in rates)))
    return rows


def comparing():
    from raamsim.scenario import catalogue

    rows = [
        ("A challenge's comparison, one seed", "Seconds", "Frames a second", "Redraws a second", "Longest freeze, ms")
    ]
    for name in catalogue.challenges():
        seconds, *rates = in_own_process(measure_comparing, name)
        rows.append((f"`{name}`", f"{seconds:.1f}", *(f"{rate:.0f}" for rate in rates)))
    return rows


def memory(minutes=10):
    sizes = in_own_process(measure_memory, minutes)
    return [("Minute", *range(1, len(sizes) + 1)), ("Resident memory, MB", *sizes)]


def measure_frames(window, name):
    """A frame is a turn of the window's own timer, and a stall the longest gap between two."""
    from PySide6.QtCore import Qt, QTimer

    from raamsim.gui.documents.document import FRAME_MILLISECONDS
    from raamsim.gui.kinds.registry import views_for

    settle(window)
    workspace = open_case(window, name)
    document = workspace.document
    ticks, results = [], {}
    # Past the schedule's end, so that the work is the same for every view.
    document.train(2 if name in ("large", "wide") else None)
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
        speed = 100 * (done - start.position.steps) / taken / alone
        result = (len(ticks) - 1) / taken, len(redraws) / taken, max(b - a for a, b in pairwise(ticks)) * 1e3, speed
        del view.refresh
        document.pause()
        document.scoring.forget()
        return result

    for key, kind in views_for(document.scenario).items():
        if key not in ("curves", "scores", "breakdown"):  # They are on the page of results.
            document.train(10**6)
            pause(0.1)
            began = time.perf_counter()
            view = workspace.show_view(key)
            view.repaint()
            first = time.perf_counter() - began
            pause(0.1)
            document.pause()
            document.scoring.forget()
            rate, redraws, stalls, speed = zip(*(trial(view) for _ in range(TRIALS)), strict=True)
            results[kind.title] = median(rate), median(redraws), max(stalls), first * 1e3, median(speed)
    return results


def measure_comparing(window, name):
    """From the press of Train until the last run has ended."""
    from PySide6.QtCore import Qt, QTimer

    from raamsim.gui.documents.document import FRAME_MILLISECONDS

    settle(window)
    workspace = open_case(window, name)
    view, document, drawn = workspace.show_view("compare"), workspace.document, []
    pause(0.5)
    draw = view.draw
    view.draw = lambda painter, rect: (drawn.append(None), draw(painter, rect))
    ticks = [time.perf_counter()]
    timer = QTimer(interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    document.comparing.train(document.scenario, document.scenario.compare.replace(seeds=1), {})
    while document.comparing.is_running:
        pause(0.05)
    taken = time.perf_counter() - ticks[0]
    return taken, len(ticks) / taken, len(drawn) / taken, max(b - a for a, b in pairwise(ticks)) * 1e3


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
    view, document, paints = workspace.show_view("unrolled"), workspace.document, []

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
    from raamsim.gui.kinds.registry import views_for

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
