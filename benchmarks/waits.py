"""What a user waits for on the command line and in Python, on small and large inputs."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

from workloads import pairs_scenario, random_pairs

import raamsim
from raamsim.engine.learner import Learner
from raamsim.importing.options import Options
from raamsim.runs.run import Run
from raamsim.scenario.jsonfile import built_in, write_scenario
from raamsim.scenario.new import imported

RUNS = 5


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def command(*arguments, repeats=RUNS, given=None, **environment):
    """Return its median time. `given` is its standard input."""
    line = [sys.executable, "-m", "raamsim", *map(str, arguments)]
    run = partial(subprocess.run, line, input=given, check=True, capture_output=True, env=os.environ | environment)
    return median(timed(run)[0] for _ in range(repeats))


def commands():
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "run.raam"
        times = {
            "`raamsim --help`": command("--help"),
            "`raamsim list`": command("list"),
            "`train translation-generalise --recipe quick`": command(
                "train", "translation-generalise", "--recipe", "quick", "--out", saved
            ),
            "`ask`": command("ask", saved, "we are not hungry"),
            "`figure`, the map as PDF": command("figure", saved, "map", "--out", saved.with_suffix(".pdf")),
            "`replicate translation-generalise --recipe quick`, 10 seeds": command(
                "replicate", "translation-generalise", "--recipe", "quick"
            ),
            "The very first `train stack`, which compiles": median(
                command("train", "stack", repeats=1, NUMBA_CACHE_DIR=f"{folder}/{run}") for run in range(RUNS)
            ),
        }
    return [("Command", "Seconds"), *((name, f"{seconds:.2f}") for name, seconds in times.items())]


def inputs():
    yield "14 items, 3 hidden", built_in("stack")
    yield "216 pairs, 40 hidden", built_in("translation-generalise")
    yield "250 trees, 13 hidden", built_in("passive-transform")
    yield "5,800 questions, 80 hidden", built_in("kinship")
    yield "2,000 pairs, 128 hidden", pairs_scenario(2_000, 1_000, 128)
    yield "20,000 pairs, 128 hidden", pairs_scenario(20_000, 1_000, 128)
    yield "2,000 pairs, 512 hidden", pairs_scenario(2_000, 1_000, 512)
    yield "2,000 pairs, 2,000 one-hot words", pairs_scenario(2_000, 2_000, 128, one_hot=True)


def step_time(scenario, recipe):
    run = Run.of(scenario.changed(recipe=recipe))
    positions = [run.snapshot.position]
    for _ in range(RUNS):
        while run.snapshot.position.seconds < positions[-1].seconds + 0.12:
            run.advance_for(0.04)
        positions.append(run.snapshot.position)
    return median((end.seconds - start.seconds) / (end.steps - start.steps) for start, end in pairwise(positions)) * 1e6


def python():
    Learner.warm_up()
    rows = [
        (
            "Input",
            "Open the scenario, ms",
            "A step of the paper recipe, µs",
            "A step of the quick recipe, µs",
            "Score every item, ms",
            "Ask one item, ms",
            "Save the run, ms",
            "Open the run, ms",
        )
    ]
    with tempfile.TemporaryDirectory() as folder:
        source, saved = Path(folder) / "scenario.json", Path(folder) / "run.raam"
        for name, scenario in inputs():
            write_scenario(scenario, source)
            opening = median(timed(lambda: raamsim.load(source))[0] for _ in range(RUNS))
            run, trials = raamsim.load(source), []
            run.train(1)
            text = run.network.dataset.text(run.network.routes[0].source, 0)
            works = run.scores, partial(run.ask, text), partial(run.save, saved), partial(raamsim.load, saved)
            for _ in range(RUNS):
                run.advance(1)  # New weights, so that no score is remembered.
                trials.append([timed(work)[0] for work in works])
            waits = map(median, zip(*trials, strict=True))
            steps = (f"{step_time(scenario, recipe):.3g}" for recipe in ("paper", "quick"))
            rows.append((name, f"{opening * 1e3:,.0f}", *steps, *(f"{wait * 1e3:,.0f}" for wait in waits)))
    return rows


def growth():
    rows = [("Pairs imported", "Import, s", "First epoch, s", "Peak memory, MB")]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pairs.tsv"

        def import_and_train():
            importing, (scenario, _) = timed(lambda: imported(path, Options("pairs")))
            return importing, timed(lambda: Run.of(scenario).train(1))[0]

        for items in (2_000, 20_000):
            path.write_text("\n".join(map("\t".join, random_pairs(items, 2_000))))
            times = map(median, zip(*(import_and_train() for _ in range(RUNS)), strict=True))
            tracemalloc.start()
            import_and_train()
            _, peak = tracemalloc.get_traced_memory()
            rows.append((f"{items:,}", *(f"{seconds:.2f}" for seconds in times), f"{peak / 1e6:.0f}"))
            tracemalloc.stop()
    return rows
