"""Training on all the machine's cores, beside training on one."""

import os
import time
from statistics import median

from workloads import pairs_scenario

from raamsim.engine import cores
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot

TRIALS = 5
# Hidden units, the batch, and the range of the sentences' lengths.
CASES = [(128, 16, (3, 8)), (256, 32, (3, 8)), (512, 64, (5, 6)), (512, 64, (3, 20)), (1024, 64, (3, 8))]


def epoch_on(count, start):
    """Seconds a step, for one epoch, and the weights that it ends at."""
    os.environ["RAAMSIM_CORES"] = str(count)
    run = Run(start, has_curves=False)
    began = time.perf_counter()
    run.advance(len(run.network.epoch_rows(0)))
    seconds = time.perf_counter() - began
    del os.environ["RAAMSIM_CORES"]
    return seconds / run.snapshot.position.steps, run.network.weights.flat.tobytes()


def table():
    count = cores.count()
    rows = [("Microseconds a step", "One core", f"{count} cores", "Speed-up")]
    for hidden, batch, lengths in CASES:
        start = Snapshot.untrained(pairs_scenario(1024, 500, hidden, lengths=lengths, batch=batch))
        trials = [(*epoch_on(1, start), *epoch_on(count, start)) for _ in range(TRIALS)]
        alone, weights, shared, same_weights = zip(*trials, strict=True)
        assert len({*weights, *same_weights}) == 1, "The weights depend on the number of cores."
        words = " to ".join(dict.fromkeys((str(lengths[0]), str(lengths[1] - 1))))
        times = median(alone) * 1e6, median(shared) * 1e6
        title = f"{hidden:,} hidden units, batches of {batch}, sentences of {words} words"
        rows.append((title, f"{times[0]:.3g}", f"{times[1]:.3g}", f"{times[0] / times[1]:.2f}"))
    return rows
