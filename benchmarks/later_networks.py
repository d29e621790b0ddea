"""Train the later networks on SCAN, on Chrisman's corpus and on letters, and write the results into the manual.

python benchmarks/later_networks.py [results] [letters]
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
NETWORKS, TEST_SHARE = ("gated", "attention", "transformer"), 0.2
SPELLED_ITEMS, SPELLED_SEEDS = 2_000, range(1, 4)
HEADING = "Data", "Trained", "Unseen", "Unseen, worst to best", "Processor seconds"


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


def roman(draw):
    number = draw.randrange(1, 4000)
    digits = ["", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac"]
    places = zip(f"{number:04}", ("M??", "CDM", "XLC", "IVX"), strict=True)
    return str(number), "".join(digits[int(digit)].translate(str.maketrans("abc", signs)) for digit, signs in places)


def invented(draw, vowels, syllables):
    return "".join(draw.choice("bdgklmnrstvz") + draw.choice(vowels) for _ in range(draw.randint(*syllables)))


def listed_name(draw):
    first, last = (invented(draw, "aeiou", (2, 4)) for _ in range(2))
    return f"{first} {last}", f"{last}, {first[0]}."


def harmonic_plural(draw):
    """Return an invented noun and its plural, whose vowel follows the noun's last one, as in Turkish."""
    stem = invented(draw, "aeiouöü", (1, 4))
    noun = stem + draw.choice(["", "k", "n", "t"])
    return noun, noun + ("lar" if stem[-1] in "aou" else "ler")


def drawn_pairs(draw_pair):
    draw, pairs = random.Random(0), {}
    while len(pairs) < SPELLED_ITEMS:
        pairs.setdefault(*draw_pair(draw))
    return pairs


def measured(make, seeds):
    """Return the training score, the unseen score and the processor time of each seed."""
    results = []
    for seed in seeds:
        run = make(seed=seed, split_seed=seed)
        started = time.process_time()
        run.train()
        seconds, scores = time.process_time() - started, run.scores()
        results.append((share(scores["train.translate"]), share(scores["test.translate"]), seconds))
    return zip(*results, strict=True)


def table():
    runs = {f"`{name}`": partial(raamsim.load, name) for name in ("commands", "commands-length", "commands-jump")}
    runs |= {
        f"`commands` with `network={name}`": partial(raamsim.load, "commands", network=name) for name in NETWORKS[1:]
    }
    runs |= {f"`translation-{name}`": partial(raamsim.load, f"translation-{name}") for name in NETWORKS}
    runs["The RAAM on the same splits: `translation-generalise`, quick recipe"] = partial(
        raamsim.load, "translation-generalise", "quick"
    )
    rows = [HEADING]
    for title, make in runs.items():
        trained, unseen, seconds = measured(make, SEEDS)
        means = (f"{statistics.mean(shares):.1%}" for shares in (trained, unseen))
        rows.append((title, *means, f"{min(unseen):.1%} to {max(unseen):.1%}", f"{statistics.median(seconds):.1f}"))
    return rows


def letters_cell(draw_pair, network):
    make = partial(raamsim.from_pairs, drawn_pairs(draw_pair), network=network, letters=True, test_share=TEST_SHARE)
    trained, unseen, seconds = measured(make, SPELLED_SEEDS)
    return f"{statistics.mean(trained):.1%}; {statistics.mean(unseen):.1%} ({statistics.median(seconds):.0f} s)"


def letters_table():
    sets = {
        "Roman numerals: `1991` to `MCMXCI`": roman,
        "Names: `tomi rakesu` to `rakesu, t.`": listed_name,
        "Plurals with vowel harmony: `zebük` to `zebükler`": harmonic_plural,
        "Dates in seven forms, to `2021-05-03`": spelled_date,
        "Inflection: `blip past` to `blipped`": inflection,
        "Sums of two numbers below 1,000": addition,
        "Sorting 3 to 12 letters": partial(rearranged, sorted),
    }
    rows = [(title, *(letters_cell(one, network) for network in NETWORKS)) for title, one in sets.items()]
    return [("Data", *map(str.capitalize, NETWORKS)), *rows]


if __name__ == "__main__":
    Learner.warm_up()
    for name, make_table in {"results": table, "letters": letters_table}.items():
        if name in sys.argv or len(sys.argv) == 1:
            fill_in("later-networks.md", name, f"{markdown_table(make_table())}\n\nMeasured on {hardware()}.")
