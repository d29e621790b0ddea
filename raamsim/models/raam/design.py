"""RAAMs for imported data: the codes, the size and the recipes follow from the data."""

import math
from collections import Counter
from itertools import permutations
from typing import Any

import numpy as np

from raamsim.data import codes
from raamsim.data.lexicon import Lexicon
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported, distinct_words, words_of_items
from raamsim.limits import MAX_CODE_WIDTH, MAX_WORDS
from raamsim.models.common.kind import Advice

_FEWEST_HIDDEN, _MOST_HIDDEN, _HIDDEN_STEP = 32, 320, 16
# A tree's representations need some units besides those of a word's code.
_SPARE_TREE_UNITS = 8
# A tree's shape takes about this many bits for each of its words.
_SHAPE_BITS = 2
_LEAST_UPDATES, _UPDATES_PER_ITEM = 12_000, 6
# Where a RAAM starts to get much of its training wrong. docs/later-networks.md has the measurements.
_HARD_BITS, _LONG_SENTENCE, _MANY_LONG_PAIRS, _MANY_PAIRS = 50, 12, 100, 1_000
STAGE_NAMES = {
    "autoassociate": "RAAM",
    "confluence": "Confluence",
    "predictive": "Prediction",
    "coupled": "Coupled",
    "transform": "Transformation",
}


def design(data: Imported, by_transformation: bool = False) -> dict[str, Any]:
    """Choose a port for each column, and the training. The first ports take any given codes."""
    columns = data.corpus.columns
    if by_transformation and len(columns) < 2:
        raise UserError("a transformation net maps one column to another, and there is only one.")
    lexicons = dict(zip(columns, data.codes, strict=False))
    lengths: list[int] = []
    for column in columns:
        items = words_of_items(data, column)
        lengths += map(len, items)
        words = distinct_words(items)
        if len(words) > MAX_WORDS:
            raise UserError(f"{column} has {len(words):,} different words; the limit is {MAX_WORDS:,}.")
        if column not in lexicons:
            lexicons[column] = _lexicon(words, data.word_classes(column))
    vocabulary = max(len(lexicon.codes) for lexicon in lexicons.values())
    needed = _hidden_units(len(data.corpus.rows), lengths, vocabulary, is_tree=bool(data.valence))
    if data.valence:
        needed = max(needed, max(lexicon.width for lexicon in lexicons.values()) + _SPARE_TREE_UNITS)
    hidden = min(math.ceil(needed / _HIDDEN_STEP) * _HIDDEN_STEP, _MOST_HIDDEN)

    net = {"via": "net", "hidden": hidden} if by_transformation else {}
    routes = []
    for source, target in permutations(columns, 2):
        if source == columns[0] or not data.is_one_way:
            routes.append({"name": f"{source}-{target}", "source": source, "target": target, **net})
    tasks = ["confluence" if routes else "autoassociate"]
    if by_transformation:
        tasks = ["autoassociate", "transform"]
    ports = [{"name": name, "lexicon": name, "valence": data.valence, "notation": data.notation} for name in columns]
    return {
        "network": {"kind": "raam", "ports": ports, "routes": routes},
        "settings": {"hidden": hidden},
        "lexicons": lexicons,
        "recipes": _recipes(tasks, data, hidden, vocabulary),
    }


def advice(data: Imported) -> Advice | None:
    """Advise a gated network for pairs of sentences that are too long and too many for a RAAM."""
    if data.valence or len(data.corpus.columns) != 2:
        return None
    columns = [words_of_items(data, column) for column in data.corpus.columns]
    vocabularies = [len(distinct_words(items)) for items in columns]
    if max(vocabularies) >= MAX_CODE_WIDTH:  # Too many for a gated network.
        return None
    for items, vocabulary in zip(columns, vocabularies, strict=True):
        length = float(np.percentile([len(item) for item in items], 90))
        too_many = _MANY_LONG_PAIRS if length > _LONG_SENTENCE or data.notation.letters else _MANY_PAIRS
        is_hard = length * math.log2(vocabulary + 1) > _HARD_BITS or data.notation.letters
        if is_hard and data.training_count >= too_many:
            longest = max(len(item) for column in columns for item in column)
            size = f"{data.training_count:,} pairs of up to {longest} {data.notation.unit}s"
            return Advice(f"A RAAM may not learn {size}. A gated network usually does better, and sooner.", "gated")
    return None


def _lexicon(words: list[str], known_classes: dict[str, str]) -> Lexicon:
    """Make codes for some words: by class if a grammar gives several, unless such codes would be very wide."""
    classes = {word: known_classes[word] for word in words if word in known_classes}
    sizes = Counter(classes.values())
    if len(classes) == len(words) > len(sizes) > 1 and len(sizes) + max(sizes.values()) <= codes.MOST_ONE_HOT_WORDS:
        return codes.by_class(classes)
    lexicon = codes.usual(words)
    return lexicon.replace(classes=classes) if classes else lexicon


def _hidden_units(items: int, lengths: list[int], vocabulary: int, is_tree: bool) -> float:
    """Return a size that holds the longest items, and tells many items apart. The factors were found by trial."""
    bits_a_word = math.log2(vocabulary + 1) + (_SHAPE_BITS if is_tree else 0)
    bits = float(np.percentile(lengths, 98)) * bits_a_word
    for_length = 1.5 * min(bits, 12 * math.sqrt(items) + 40)
    for_variety = 7 * math.sqrt(min(items, 2 * vocabulary))
    return max(_FEWEST_HIDDEN, for_length, for_variety)


def _recipes(tasks: list[str], data: Imported, hidden: int, vocabulary: int) -> dict[str, Any]:
    # Strings of letters are long and much alike, so they need twice the updates, however many are held out.
    items, effort = (data.training_count, 2) if data.notation.letters else (len(data.corpus.rows), 1)
    batch = _batch_size(items)
    updates = effort * (_LEAST_UPDATES + _UPDATES_PER_ITEM * items)
    epochs = int(np.clip(round(updates * batch / items, -1), 40, 4_000))
    stages: list[dict[str, Any]] = [{"name": STAGE_NAMES[task], "task": task} for task in tasks]
    paper = {"epochs": 3 * epochs, "rate": 0.1, "momentum": 0.3, "changes": [{"epoch": 100, "momentum": 0.9}]}
    quick = {"epochs": epochs, "rate": round(min(0.01, 0.9 / hidden), 4), "fade": 0.5}
    return {
        "paper": {"stages": [stage | paper for stage in stages]},
        "quick": {
            "batch": batch,
            "weight_range": 0.03,
            "saturation_weight": 0.001,
            "decay": 0.003 if vocabulary <= codes.MOST_ONE_HOT_WORDS else 0.001,
            "stages": [stage | quick for stage in stages],
        },
    }


def _batch_size(items: int) -> int:
    for fewer_than, batch in ((100, 4), (400, 8), (4_000, 16)):
        if items < fewer_than:
            return batch
    return 32
