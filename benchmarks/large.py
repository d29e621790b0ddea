"""The window on large corpora of long items, imported with the default settings."""

import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

from window import Freezes, in_home, longest_freeze, megabytes, pause, settle

# The arguments of `write_imported`, or a built-in scenario.
LIMIT_CASES = {
    "2,000 pairs, quick recipe": ("pairs", 2_000),
    "2,000 pairs, paper recipe": ("pairs", 2_000, None, "paper"),
    "2,000 pairs, gated": ("pairs", 2_000, "gated"),
    "2,000 trees": ("trees", 2_000),
    "25,000 pairs, quick recipe": ("pairs", 25_000),
    "25,000 pairs, paper recipe": ("pairs", 25_000, None, "paper"),
    "25,000 pairs, gated": ("pairs", 25_000, "gated"),
    "25,000 trees": ("trees", 25_000),
    "`commands-jump`": "commands-jump",
}
EDITOR_CASES = {
    "Untrained": (("pairs", 20_000), False),
    "Trained, a tenth held out": (("pairs", 20_000, None, "quick", 0.1), True),
    "The same, gated": (("pairs", 20_000, "gated", "quick", 0.1), True),
}
# Uneven, so that Pause meets every kind of work.
SECONDS_BETWEEN_PAUSES = 0.13, 0.41, 0.87, 1.7, 3.1
MOST_TRAINING_SECONDS = 30
EDIT_TRIALS = 3


def measured_on(case, measure, *arguments):
    """With the window keeping copies of unsaved work, as it does for a user."""
    from workloads import write_imported

    with tempfile.TemporaryDirectory() as home:
        source = case
        if not isinstance(case, str):
            source = Path(home) / "large.json"
            write_imported(source, *case)
        return in_home(home, measure, source, *arguments)


def limit():
    headings = "Open, s", "Longest freeze in opening, ms", "In training, ms", "Slowest Pause, ms", "Peak memory, MB"
    rows = [("Corpus", *headings)]
    for title, case in LIMIT_CASES.items():
        opening, *waits, size = measured_on(case, measure_limit)
        rows.append((title, f"{opening:.1f}", *(f"{wait * 1e3:,.0f}" for wait in waits), f"{size:,}"))
    return rows


def editors():
    columns = [measured_on(case, measure_editors, "yes" * trains) for case, trains in EDITOR_CASES.values()]
    rows = [("Milliseconds, on 20,000 pairs", *EDITOR_CASES)]
    for name in columns[0]:
        rows.append((name, *(f"{column[name] * 1e3:,.0f}" if name in column else "" for column in columns)))
    return rows


def opened(window, source):
    window.tabs.open(source)
    window.repaint()
    return window.tabs.workspace


def measure_limit(window, source):
    """Opens it, trains an epoch (or for half a minute) with many pauses, and waits until every item has been scored."""
    settle(window)
    with Freezes() as opening:
        began = time.perf_counter()
        document = opened(window, source).document
        seconds = time.perf_counter() - began
        pause(3)
    pauses, intervals = [], cycle(SECONDS_BETWEEN_PAUSES)
    with Freezes() as training:
        while not document.snapshot.position.epoch and document.snapshot.position.seconds < MOST_TRAINING_SECONDS:
            document.train(10**6)
            pause(next(intervals))
            began = time.perf_counter()
            document.pause()
            window.repaint()
            pauses.append(time.perf_counter() - began)
            pause(0.05)
        while document.sample_size() is not None:
            pause(0.2)
        pause(0.2)
    return seconds, opening.longest, training.longest, max(pauses), megabytes("VmHWM")


def measure_editors(window, source, trains):
    """The longest freeze from the edit until a second later, so that work which is only put off counts too."""
    from raamsim.gui.widgets import dialogs

    settle(window)
    workspace = opened(window, source)
    document, results = workspace.document, {}
    dialogs.confirm = lambda *_: True
    if trains:
        document.train(1)
        while document.snapshot.position.presentations < 200:
            pause(0.05)
        document.pause()
    trained_rows = (~document.network.dataset.held_out).nonzero()[0].tolist()

    def time_edit(name, edit):
        """Each trial is undone, so that the next one meets the same network."""
        for trial in range(EDIT_TRIALS):
            before = document.scenario
            results.setdefault(name, []).append(longest_freeze(lambda trial=trial: edit(trial), 1.2))
            assert document.scenario != before, name
            results.setdefault(f"Undo: {name.lower()}", []).append(longest_freeze(document.undo_stack.undo, 1.2))

    results["Open the corpus"] = [longest_freeze(lambda: workspace.show_view("corpus"))]
    corpus = workspace.show_view("corpus")
    time_edit("Change a cell", lambda trial: corpus.set_cells({(trained_rows[50 + trial], 0): "a1 a2 a3"}))
    time_edit("Hold an item out", lambda trial: corpus.hold_out([trained_rows[70 + trial]], True))
    if document.scenario.lexicons:
        results["Open the word codes"] = [longest_freeze(lambda: workspace.show_view("words"))]
        words = workspace.show_view("words")
        time_edit("Flip a bit", lambda trial: words.set_cells({(3, 5 + trial): "0.5"}))
        for name, word in (("Rename a word", "a100"), ("Rename the commonest word", "a0")):
            cell = words.grid.cells.words.index(word), 0
            time_edit(name, lambda trial, cell=cell: words.set_cells({cell: f"renamed{trial}"}))
    return {name: median(trials) for name, trials in results.items()}
