"""The gated encoder-decoder as the registry lists it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from raamsim.data.lexicon import Lexicon
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported, distinct_words, words_of_items
from raamsim.models.common.designs import Plan, StageRules
from raamsim.models.common.kind import Architecture, NetworkKind
from raamsim.models.gated.narrator import GatedNarrator
from raamsim.models.gated.network import GatedNetwork, GatedSettings, GatedSpec
from raamsim.tasks.task import TranslateTask

_CODE_UNITS = 16
_UPDATES, _LEAST_EPOCHS, _MOST_EPOCHS = 2_600, 6, 1_000
# With fewer items than this, the batches are smaller, and more decay keeps it from learning by rote.
_FEW_ITEMS = 500
# The rate changes only between epochs. With fewer than this, it starts lower and falls from the start.
_FEW_EPOCHS = 12
_SPELLED_UPDATES, _SPELLED_UPDATES_PER_ITEM = 5_000, 3
# Decay alone would shrink a weight to about a third in so many epochs.
# Much faster, and an item's letters are forgotten before it comes round again.
_EPOCHS_REMEMBERED, _LEAST_DECAY, _MOST_DECAY = 8, 0.05, 0.5
# Uses of a weight, over all the words of all the epochs. So many take about a minute.
_MOST_WORK = 4e11


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    if data.valence or len(data.corpus.columns) != 2:
        raise UserError("a gated encoder-decoder needs two columns of sentences.")
    (source, target), items = data.corpus.columns, data.training_count
    batch, decay = (8, 0.5) if items < _FEW_ITEMS else (16, 0.2)
    hidden, batches = 64, items / batch
    epochs = _UPDATES / batches
    rate = 0.01 if epochs < _FEW_EPOCHS else 0.015
    if _is_spelled_out(data):
        # A letter says little by itself, so the network must be larger, and learn for longer and more gently.
        hidden = 64 if items < 250 else 96 if items < 1_000 else 128
        rate = round(0.8 / hidden, 4)
        decay = round(float(np.clip(1 / (rate * batches * _EPOCHS_REMEMBERED), _LEAST_DECAY, _MOST_DECAY)), 2)
        updates = _SPELLED_UPDATES + _SPELLED_UPDATES_PER_ITEM * items
        epochs = min(updates / batches, _MOST_WORK / (items * _work(data, hidden)))
    epochs = int(np.clip(epochs, _LEAST_EPOCHS, _MOST_EPOCHS))
    stage = {"task": "translate", "epochs": epochs, "rate": rate, "fade": 1.0 if epochs < _FEW_EPOCHS else 0.5}
    recipe = {"batch": batch, "decay": decay, "clip": 1.2, "weight_range": round(2 / math.sqrt(hidden), 2)}
    network = {"kind": "gated", "source": source, "target": target, "notation": data.notation}
    return {
        "network": network | {"both_ways": not data.is_one_way},
        "settings": {"hidden": hidden, "code_units": _CODE_UNITS},
        "recipes": {"quick": recipe | {"stages": [stage]}},
    }


def _is_spelled_out(data: Imported) -> bool:
    """Say whether most words of the input are single characters, with spaces between them or without."""
    lengths = [len(word) for item in words_of_items(data, data.corpus.columns[0]) for word in item]
    return 2 * lengths.count(1) > len(lengths)


def _work(data: Imported, hidden: int) -> float:
    """Return about how many weights one item uses: those of the gates and of the words, at each of its words."""
    work = 0.0
    for column in data.corpus.columns:
        items = words_of_items(data, column)
        mean_length = sum(map(len, items)) / len(items)
        work += mean_length * hidden * (3 * (hidden + _CODE_UNITS) + len(distinct_words(items)))
    return work if data.is_one_way else 2 * work


_PAIRS = "command\tactions\njump twice\tJUMP JUMP\nwalk and jump\tWALK JUMP"


class GatedStageRules(StageRules):
    def flaws(self, plan: Plan) -> Iterator[str]:
        if "paper" in plan.recipes:
            yield "A gated network has no paper recipe: it is not in the papers of 1991."
        yield from super().flaws(plan)


GATED = NetworkKind(
    name="gated",
    spec=GatedSpec,
    network=GatedNetwork,
    tasks=(TranslateTask,),
    settings=GatedSettings,
    narrator=GatedNarrator,
    architectures=(
        Architecture("gated", "Pairs: a gated encoder-decoder, as of 2014", "pairs", TranslateTask, _PAIRS, design),
    ),
    rules=GatedStageRules(),
)
