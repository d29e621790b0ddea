"""Train the gated network on seeds 1 to 10, and write the results into docs/gated.md.

python benchmarks/gated.py [results] [letters]
"""

import random
import re
import statistics
import string
import sys
import time
from datetime import date, timedelta
from functools import partial

from pages import fill_in, hardware, markdown_table

import raamsim
from raamsim.engine.learner import Learner
from raamsim.tasks.scores import share

SEEDS = range(1, 11)
ITEMS, TEST_SHARE = 3_000, 0.2
SPELLED_ITEMS, SPELLED_SEEDS = 2_000, range(1, 4)
HEADING = "Data", "Trained", "Unseen", "Unseen, worst to best", "Processor seconds"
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


def spelled_date(draw):
    day = date(1950, 1, 1) + timedelta(draw.randrange(80 * 365))
    forms = "%d %B %Y", "%B %d, %Y", "%d %b %Y", "%A, %B %d, %Y", "%d.%m.%Y", "%m/%d/%Y", "%a %d %b %Y"
    return day.strftime(draw.choice(forms)), day.isoformat()


def inflection(draw):
    """Return an invented verb with a form's name, and that form by the spelling rules of English."""
    onsets = ["b", "d", "f", "g", "k", "l", "m", "n", "p", "r", "s", "t", "w", "bl", "st", "tr"]
    verb = "".join(draw.choice(onsets) + draw.choice("aeiou") for _ in range(draw.randint(1, 2)))
    verb += draw.choice(["g", "p", "t", "nk", "sh", "ke", "ve", "ry"])
    form, ending = draw.choice([("past", "ed"), ("third", "s"), ("gerund", "ing")])
    if ending == "s":
        stem = re.sub("y$", "ie", re.sub("sh$", "she", verb))
    else:
        stem = re.sub("([gpt])$", r"\1\1", verb).removesuffix("e")
        stem = re.sub("y$", "i", stem) if ending == "ed" else stem
    return f"{verb} {form}", stem + ending


def addition(draw):
    first, second = draw.randrange(1000), draw.randrange(1000)
    return f"{first}+{second}", str(first + second)


def rearranged(order, draw):
    letters = draw.choices(string.ascii_lowercase, k=draw.randint(3, 12))
    return "".join(letters), "".join(order(letters))


def drawn_pairs(draw_pair):
    draw, pairs = random.Random(0), {}
    while len(pairs) < SPELLED_ITEMS:
        pairs.setdefault(*draw_pair(draw))
    return pairs


def row(title, make, seeds=SEEDS):
    trained, unseen, seconds = [], [], []
    for seed in seeds:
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
    return [HEADING, *(row(title, make) for title, make in runs.items())]


def letters_table():
    sets = {
        "Dates in seven forms, to `2021-05-03`": spelled_date,
        "Inflection: `blip past` to `blipped`": inflection,
        "Sums of two numbers below 1,000": addition,
        "Sorting 3 to 12 letters": partial(rearranged, sorted),
        "Reversing 3 to 12 letters": partial(rearranged, reversed),
    }
    imported = partial(raamsim.from_pairs, network="gated", letters=True, test_share=TEST_SHARE)
    return [HEADING, *(row(title, partial(imported, drawn_pairs(one)), SPELLED_SEEDS) for title, one in sets.items())]


if __name__ == "__main__":
    Learner.warm_up()
    for name, make_table in {"results": table, "letters": letters_table}.items():
        if name in sys.argv or len(sys.argv) == 1:
            fill_in("gated.md", name, f"{markdown_table(make_table())}\n\nMeasured on {hardware()}.")
