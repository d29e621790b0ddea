"""The order of an epoch's items, which follows from the seed and the epoch alone."""

from typing import Any

import numpy as np

from raamsim.engine.kernel.lanes import helper
from raamsim.engine.kernel.tables import Job, ints


@helper
def shuffle(job: Job, epoch: int) -> None:
    """Fill `job.order` with 0, 1, 2... in a random order, unless the items are to keep their own."""
    order, key = ints(job.order), random_number(job.seed, epoch)
    for i in range(job.item_count):
        j = i if job.keeps_order else random_number(key, i) % (i + 1)
        order[i] = order[j]
        order[j] = i


@helper
def random_number(key: int, count: int) -> Any:
    """SplitMix64: a random non-negative number that depends on nothing but its arguments."""
    z = np.uint64(key) + np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1))
