"""The real window, timed. Each measurement runs in a process of its own, on the present display."""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, pairwise
from pathlib import Path
from statistics import median

from pages import markdown_table

SECONDS_A_TRIAL, TRIALS = 0.7, 5
TABS = 30
FRAME_MEASURES = {
    "The window's frames a second (62 is full speed)": "{:.0f}",
    "The view's redraws a second (more is smoother)": "{:.0f}",
    "The longest freeze, in milliseconds": "{:.0f}",
    "The wait for the view to appear, in milliseconds": "{:.0f}",
    "Training speed, as a share of its speed without the window": "{:.0%}",
}


def in_own_process(*arguments):
    with tempfile.TemporaryDirectory() as home:
        return in_home(home, *arguments)


def in_home(home, *arguments):
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
    line = [sys.executable, __file__, *map(str, arguments), str(time.time())]
    return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE, env=env).stdout)


def launch():
    best = [min(times) for times in zip(*(in_own_process("launch") for _ in range(5)), strict=True)]
    names = "Launch to the gallery", "Launch to a ready engine", "Opening the first scenario, to its first frame"
    return [("Wait", "Seconds"), *((name, f"{seconds:.2f}") for name, seconds in zip(names, best, strict=True))]


def frames():
    cases = {
        "216 pairs": "translation-generalise",
        "Trees": "passive-transform",
        "Kinship": "kinship",
        "20,000 pairs": "large",
    }
    return frame_tables({title: in_own_process("frames", name) for title, name in cases.items()})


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
        rates = in_own_process("stepping", topic["scenarios"][0])
        rows.append((topic["title"], *(f"{rate:.0f}" for rate in rates)))
    return rows


def editors():
    return [
        ("On 20,000 pairs", "Milliseconds"),
        *((name, f"{seconds * 1e3:,.0f}") for name, seconds in in_own_process("editors").items()),
    ]


def limit():
    rows = [("At the limit on items", "Open, s", "Train an epoch, s", "Pause, ms", "Resident memory, MB")]
    for title, name in (("25,000 random pairs, a RAAM of 128 units", "largest"), ("`commands-jump`", "commands-jump")):
        opening, epoch, pausing, size = in_own_process("limit", name)
        rows.append((title, f"{opening:.1f}", f"{epoch:.1f}", f"{pausing * 1e3:.0f}", size))
    return rows


def tabs():
    """The median of three. Each relaunch reopens the tabs that the measurement before it left."""
    trials = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as home:
            trials.append(in_home(home, "tabs") | in_home(home, "relaunch"))
    rows = [(name, f"{median(trial[name] for trial in trials) * 1e3:,.0f}") for name in trials[0]]
    return [(f"With {TABS} tabs of unsaved runs", "Milliseconds"), *rows]


def memory(minutes=10):
    sizes = in_own_process("memory", minutes)
    return [("Minute", *range(1, len(sizes) + 1)), ("Resident memory, MB", *sizes)]


# What follows runs in the measuring process.


def pause(seconds):
    from PySide6.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def open_window(keeps_tabs=False):
    from raamsim.gui.shell.launch import start

    app = start()
    from raamsim.gui.documents import recovery
    from raamsim.gui.shell.window import MainWindow

    # Not every system heeds XDG_DATA_HOME, and the user's own tabs must be left alone.
    recovery.recovery_folder = lambda: Path(os.environ["XDG_DATA_HOME"]) / "recovery"
    window = MainWindow()
    if keeps_tabs:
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

    from raamsim.runs.opening import built_in
    from raamsim.runs.runfile import Notebook, Saved
    from raamsim.runs.snapshot import Snapshot

    scenario = pairs_scenario(20_000, 1_000, 128) if name == "large" else built_in(name)
    return window.runs.add(Saved(Snapshot.untrained(scenario), Notebook()))


def measure_launch(window, started):
    shown = time.time() - started
    settle(window)
    ready = time.time()
    window.runs.open("translation-generalise")
    pause(0)
    window.repaint()
    return shown, ready - started, time.time() - ready


def measure_limit(window, name, _started):
    from workloads import pairs_scenario

    from raamsim.limits import MAX_ITEMS
    from raamsim.scenario.jsonfile import write_scenario

    settle(window)
    if name == "largest":
        name = str(Path(os.environ["XDG_DATA_HOME"]) / "largest.json")
        write_scenario(pairs_scenario(MAX_ITEMS, 1_000, 128), Path(name))
    began = time.perf_counter()
    window.runs.open(name)
    pause(0)
    window.repaint()
    document, opened = window.runs.workspace.document, time.perf_counter()
    document.train(1)
    while document.is_training:
        pause(0.01)
    trained = time.perf_counter()
    document.train(10**6)
    pause(1)
    running = time.perf_counter()
    document.pause()
    window.repaint()
    return opened - began, trained - opened, time.perf_counter() - running, resident_megabytes()


def resident_megabytes():
    return round(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6)


def measure_frames(window, name, _started):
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


def measure_stepping(window, name, _started):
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


def train_alone(start):
    """As the command line trains. Returns the step reached, and the steps a second."""
    from raamsim.runs.run import Run

    run, began = Run(start), time.perf_counter()
    while time.perf_counter() - began < SECONDS_A_TRIAL:
        run.advance_for(0.1)
    steps = run.snapshot.position.steps
    return steps, (steps - start.position.steps) / (time.perf_counter() - began)


def measure_editors(window, _started):
    settle(window)
    workspace = open_case(window, "large")
    results = {}
    acts = {
        "Open the corpus": lambda: workspace.show_view("corpus"),
        "Change a cell": lambda: workspace.show_view("corpus").set_cells({(5, 0): "a1 a2 a3"}),
        "Hold an item out": lambda: workspace.show_view("corpus").hold_out([7], True),
        "Open the word codes": lambda: workspace.show_view("words"),
        "Flip a bit": lambda: workspace.show_view("words").set_cells({(3, 5): "0.5"}),
        "Rename a word": lambda: workspace.show_view("words").set_cells({(3, 0): "renamed"}),
        "Undo": workspace.document.undo_stack.undo,
    }
    for name, act in acts.items():
        pause(1.5)
        began = time.perf_counter()
        act()
        window.repaint()
        results[name] = time.perf_counter() - began
    return results


def longest_freeze(act, seconds=0.5):
    """The longest time without a turn of the event loop, from the deed until a while after it."""
    from PySide6.QtCore import Qt, QTimer

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    ticks = [time.perf_counter()]
    act()
    pause(seconds)
    timer.stop()
    return max(later - earlier for earlier, later in pairwise([*ticks, time.perf_counter()]))


def measure_tabs(window, _started):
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


def measure_relaunch(window, started):
    shown = time.time() - started
    settle(window)
    freeze = 0
    while len(window.runs.documents) < TABS:
        freeze = max(freeze, longest_freeze(lambda: None, 0.1))
    return {
        "Relaunch: the wait for the window and its tabs": shown,
        "Relaunch: the wait until every tab has been read": time.time() - started,
        "Relaunch: the longest freeze while they are read": freeze,
    }


def measure_memory(window, minutes, _started):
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
        sizes.append(resident_megabytes())
    return sizes


if __name__ == "__main__":
    what, *given, launched = sys.argv[1:]
    measures = {
        "launch": measure_launch,
        "frames": measure_frames,
        "stepping": measure_stepping,
        "editors": measure_editors,
        "limit": measure_limit,
        "tabs": measure_tabs,
        "relaunch": measure_relaunch,
        "memory": measure_memory,
    }
    opened = open_window(keeps_tabs=what in ("tabs", "relaunch"))
    try:
        print(json.dumps(measures[what](opened, *given, float(launched))))
    finally:
        opened.shut_down()
