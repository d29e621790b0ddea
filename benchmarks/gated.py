"""Train the gated network on seeds 1 to 10, and write the results into docs/gated.md.

python benchmarks/gated.py
"""

import random
import statistics
import time
from datetime import date, timedelta
from functools import partial

from pages import fill_in, hardware, markdown_table

import raamsim
from raamsim.analysis.scores import share
from raamsim.engine.learner import Learner

SEEDS = range(1, 11)
ITEMS, TEST_SHARE = 3_000, 0.2
MONTHS = "january february march april may june july august september october november december"


def reversed_lists():
    draw, lists = random.Random(0), set()
    while len(lists) < ITEMS:
        lists.add(tuple(draw.choices("0123456789", k=draw.randint(3, 10))))
    return [(digits, digits[::-1]) for digits in sorted(lists)]


def in_words(number):
    """From 1 to 99."""
    units = "one two three four five six seven eight nine"
    small = f"{units} ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
    tens = "twenty thirty forty fifty sixty seventy eighty ninety"
    if number < 20:
        return small.split()[number - 1]
    return tens.split()[number // 10 - 2] + (f" {in_words(number % 10)}" if number % 10 else "")


def dates():
    """Such as "may twenty one nineteen ninety one" and "1 9 9 1 0 5 2 1"."""
    pairs = []
    for days in random.Random(0).sample(range(300 * 365), ITEMS):
        day = date(1800, 1, 1) + timedelta(days)
        century, year = divmod(day.year, 100)
        ending = "hundred" if year == 0 else ("oh " if year < 10 else "") + in_words(year)
        words = f"{MONTHS.split()[day.month - 1]} {in_words(day.day)} {in_words(century)} {ending}"
        pairs.append((words, list(f"{day:%Y%m%d}")))
    return pairs


def row(title, make):
    trained, unseen, seconds = [], [], []
    for seed in SEEDS:
        run = make(seed=seed, split_seed=seed)
        started = time.process_time()
        run.train()
        seconds.append(time.process_time() - started)
        scores = run.scores()
        trained.append(share(scores["train.translate"]))
        unseen.append(share(scores["test.translate"]))
    means = (f"{statistics.mean(shares):.1%}" for shares in (trained, unseen))
    return title, *means, f"{min(unseen):.1%} to {max(unseen):.1%}", f"{statistics.median(seconds):.1f}"


def table():
    imported = partial(raamsim.from_pairs, network="gated", one_way=True, test_share=TEST_SHARE)
    runs = {f"`{name}`": partial(raamsim.load, name) for name in ("commands", "commands-length", "commands-jump")}
    runs["`translation-gated`"] = partial(raamsim.load, "translation-gated")
    runs["The RAAM on the same splits: `translation-generalise`, quick recipe"] = partial(
        raamsim.load, "translation-generalise", "quick"
    )
    runs["Imported: reversing 3 to 10 digits"] = partial(imported, reversed_lists())
    runs["Imported: dates, from words to digits"] = partial(imported, dates())
    heading = "Data", "Trained", "Unseen", "Unseen, worst to best", "Processor seconds"
    return [heading, *(row(title, make) for title, make in runs.items())]


if __name__ == "__main__":
    Learner.warm_up()
    fill_in("gated.md", "results", f"{markdown_table(table())}\n\nMeasured on {hardware()}.")
