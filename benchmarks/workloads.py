"""Scenarios of any size, made of random sentences that nothing was tuned to."""

import numpy as np

from raamsim.data import codes
from raamsim.data.corpus import Corpus
from raamsim.importing.corpora import Imported
from raamsim.importing.options import Options
from raamsim.scenario.jsonfile import write_scenario
from raamsim.scenario.new import imported, new_scenario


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


def zipf_sentences(count, letter, seed, words=3_000, lengths=(10, 40)):
    """As in real text, the nth commonest word comes 1/n as often as the first."""
    random = np.random.default_rng(seed)
    chances = 1 / np.arange(1, words + 1)
    sizes = random.integers(*lengths, size=count, endpoint=True)
    drawn = random.choice(words, sizes.sum(), p=chances / chances.sum())
    return [[f"{letter}{n}" for n in sentence] for sentence in np.split(drawn, sizes.cumsum()[:-1])]


def long_pairs(count):
    """Lines of two sentences of 10 to 40 words, whose lengths have nothing to do with each other."""
    pairs = zip(zipf_sentences(count, "a", 1), zipf_sentences(count, "b", 2), strict=True)
    return [f"{' '.join(source)}\t{' '.join(target)}" for source, target in pairs]


def long_trees(count):
    """Lines of a binary tree of 10 to 40 words. Hardly any two have one shape."""
    random = np.random.default_rng(3)

    def tree(words):
        if len(words) == 1:
            return words[0]
        cut = random.integers(1, len(words))
        return f"({tree(words[:cut])} {tree(words[cut:])})"

    return [tree(words) for words in zipf_sentences(count, "a", 1)]


def write_imported(path, kind, count, network=None, recipe="quick", test_share=0):
    """Write the scenario that importing so many long "pairs" or "trees" gives."""
    data = path.with_suffix(".txt")
    data.write_text("\n".join(long_trees(count) if kind == "trees" else long_pairs(count)))
    scenario, _ = imported(data, Options(kind), test_share, network=network)
    write_scenario(scenario.changed(recipe=recipe), path)
