"""What the networks that learn their own word codes share when they are made for imported data."""

from collections.abc import Callable
from typing import Any

import numpy as np

from raamsim.errors import UserError
from raamsim.importing.corpora import Imported, distinct_words, words_of_items

# With fewer items than this, the batches are smaller.
FEW_ITEMS = 500
# The rate changes only between epochs. With fewer than this, it falls from the start.
FEW_EPOCHS = 12
_LEAST_EPOCHS, _MOST_EPOCHS = 6, 1_000
# Uses of a weight, over all the words of all the epochs. So many take about a minute.
_MOST_WORK = 4e11
# A stream has about so many words, unless the data has more.
_STREAM_WORDS = 10_000
_WORDS_LEARNED = 200_000
# The mean length of a column's items, and how many different words they have.
ColumnSize = tuple[float, int]


def column_sizes(data: Imported, count: int) -> list[ColumnSize]:
    """Return the size of each of the first columns."""
    columns = [words_of_items(data, column) for column in data.corpus.columns[:count]]
    return [(sum(map(len, items)) / len(items), len(distinct_words(items))) for items in columns]


def is_spelled_out(data: Imported) -> bool:
    """Say whether most words of the input are single characters, with spaces between them or without."""
    lengths = [len(word) for item in words_of_items(data, data.corpus.columns[0]) for word in item]
    return 2 * lengths.count(1) > len(lengths)


def batch_size(data: Imported) -> int:
    return 8 if data.training_count < FEW_ITEMS else 16


def epochs_for(data: Imported, batches: float, sizes: list[ColumnSize], weights: Callable[[int], int]) -> float:
    """Return the epochs that make so many batches, or fewer if they would take too long.

    `sizes` has the columns that the network reads. Given the number of a column's different words,
    `weights` says how many weights are used at each word.
    """
    items, ways = data.training_count, 1 if data.is_one_way or len(sizes) == 1 else 2
    used = ways * sum(length * weights(words) for length, words in sizes)
    return min(batches * batch_size(data) / items, _MOST_WORK / (items * used))


def translating(kind: str, data: Imported) -> dict[str, Any]:
    """Return the `network` of a scenario that translates."""
    if data.valence or len(data.corpus.columns) != 2:
        raise UserError("this network needs two columns of sentences.")
    source, target = data.corpus.columns
    return {
        "kind": kind,
        "source": source,
        "target": target,
        "notation": data.notation,
        "both_ways": not data.is_one_way,
    }


def answering(kind: str, data: Imported) -> dict[str, Any]:
    """Return the `network` of a scenario that answers questions."""
    question, answer, *_ = data.corpus.columns
    return {"kind": kind, "question": question, "answer": answer, "notation": data.notation}


def predicting(kind: str, data: Imported) -> dict[str, Any]:
    """Return the `network` of a scenario that predicts the next word."""
    return {"kind": kind, "sentence": data.corpus.columns[0], "notation": data.notation}


def stream_and_epochs(data: Imported) -> tuple[int, int]:
    """Return how many sentences make one epoch of predicting the next word, and how many epochs it needs."""
    words = sum(map(len, words_of_items(data, data.corpus.columns[0])))
    repeats = max(1, _STREAM_WORDS // words)
    return repeats * len(data.corpus.rows), int(np.clip(_WORDS_LEARNED // (repeats * words), _LEAST_EPOCHS, 20))


def quick_parts(
    network: dict[str, Any], settings: dict[str, int], epochs: float, rate: float, **recipe: float
) -> dict[str, Any]:
    """Return a scenario's parts. Its only recipe has one stage, whose rate falls to 0 over its second half."""
    task, epochs = "translate" if "target" in network else "answer", int(np.clip(epochs, _LEAST_EPOCHS, _MOST_EPOCHS))
    stage = {"task": task, "epochs": epochs, "rate": rate, "fade": 1.0 if epochs < FEW_EPOCHS else 0.5}
    return {"network": network, "settings": settings, "recipes": {"quick": {"clip": 1.2, **recipe, "stages": [stage]}}}
