"""Scenarios of any size, made of random sentences that nothing was tuned to."""

import numpy as np

from raamsim.data import codes
from raamsim.data.corpus import Corpus
from raamsim.importing.corpora import Imported
from raamsim.scenario.new import new_scenario


def random_pairs(items, words, lengths=(3, 8), seed=0):
    """Rows of a sentence and its "translation": other words, in reverse order."""
    random, rows = np.random.default_rng(seed), {}
    while len(rows) < items:
        drawn = random.integers(words, size=random.integers(*lengths))
        rows[" ".join(f"a{n}" for n in drawn)] = " ".join(f"b{n}" for n in drawn[::-1])
    return [list(row) for row in rows.items()]


def pairs_scenario(items, words, hidden, one_hot=False, lengths=(3, 8), **settings):
    corpus = Corpus(columns=["source", "target"], rows=random_pairs(items, words, lengths))
    lexicons = [codes.one_hot([f"{letter}{n}" for n in range(words)]) for letter in "ab"] if one_hot else []
    scenario = new_scenario("random", "pairs", Imported(corpus, 0, []), 0, lexicons)
    return scenario.with_settings({"hidden": hidden, **settings})
