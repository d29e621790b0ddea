"""The order of an epoch's items, which follows from the seed and the epoch alone."""

from typing import Any

import numpy as np

from raamsim.engine.kernel.lanes import helper
from raamsim.engine.kernel.tables import INT_SIZE, Job, ints, item_at

_SMALLEST_GROUPED_BATCH = 12


@helper
def shuffle(job: Job, epoch: int) -> None:
    """Fill `job.order`. In large batches, items of one tape come in groups of four, which run faster."""
    count, order = job.item_count, ints(job.order)
    key = random_number(job.seed, epoch)
    _permute(order, count, key)
    if job.batch < _SMALLEST_GROUPED_BATCH:
        return
    sizes = ints(job.shuffle_space)
    latest_group = ints(job.shuffle_space + count * INT_SIZE)  # Of each tape.
    turns = ints(job.shuffle_space + 2 * count * INT_SIZE)
    members = ints(job.shuffle_space + 3 * count * INT_SIZE)  # Four places for each group.
    for at in range(count):
        sizes[at], latest_group[at] = 0, -1
    groups = 0
    for at in range(count):
        tape = item_at(job.items, order[at]).tape
        group = latest_group[tape]
        if group < 0 or sizes[group] == 4:
            group = latest_group[tape] = groups
            groups += 1
        members[4 * group + sizes[group]] = order[at]
        sizes[group] += 1
    _permute(turns, groups, key + 1)
    at = 0
    for turn in range(groups):
        for k in range(sizes[turns[turn]]):
            order[at] = members[4 * turns[turn] + k]
            at += 1


@helper
def _permute(order: Any, count: int, key: int) -> None:
    """Fill `order` with 0, 1, 2... in a random order."""
    for i in range(count):
        j = random_number(key, i) % (i + 1)
        order[i] = order[j]
        order[j] = i


@helper
def random_number(key: int, count: int) -> Any:
    """SplitMix64: a random non-negative number that depends on nothing but its arguments."""
    z = np.uint64(key) + np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1))
