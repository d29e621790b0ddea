"""The gated network as a kind for each of its tasks: its defaults, and the captions of its steps."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from raamsim.data.lexicon import Lexicon
from raamsim.engine.layers import Layer
from raamsim.importing.corpora import Imported
from raamsim.models.common import defaults
from raamsim.models.common.defaults import FEW_EPOCHS, MOST_WORK, column_sizes, quick_recipe
from raamsim.models.common.kind import Architecture, NetworkKind, QuickOnlyRules
from raamsim.models.common.narrator import Narrator, phrases
from raamsim.models.common.predicting import PredictingNarrator
from raamsim.models.common.trace import Step
from raamsim.models.common.word_by_word import WordByWordNarrator
from raamsim.models.gated.network import (
    CellSettings,
    GatedAnswering,
    GatedAnswerSpec,
    GatedNetwork,
    GatedNextWordSpec,
    GatedPredicting,
    GatedSettings,
    GatedSpec,
    GatedStreamSettings,
)
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import AnswerTask, TranslateTask


class CellNarrator(Narrator):
    """Captions the steps of a gated encoder."""

    shows_guesses = True

    def layer_title(self, layer: Layer) -> str:
        return "read-out" if self.network.link(layer).is_softmax else "gated encoder"

    def short_title(self, layer: Layer) -> str:
        return layer.name.split()[-1]

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        step.detail = "Two gates decide how much of the old state is used, and how much is replaced."


class GatedPredictingNarrator(CellNarrator, PredictingNarrator):
    """Captions the steps of a gated network that predicts the next word."""


class GatedNarrator(WordByWordNarrator, CellNarrator):
    network: GatedNetwork
    shows_guesses = False

    def layer_title(self, layer: Layer) -> str:
        return "gated encoder" if any(layer in cell for cell in self.network.encoders.values()) else "gated decoder"

    def explain_turn(self, step: Step) -> str:
        return f"Its input was {phrases(step.inputs[1:])}, and it gives the most probable word from its new state."


_CODE_UNITS = 16
_UPDATES = 2_600
_SPELLED_UPDATES, _SPELLED_UPDATES_PER_ITEM = 5_000, 3
# Decay alone would shrink a weight to about a third in so many epochs.
# Much faster, and an item's letters are forgotten before it comes round again.
_EPOCHS_REMEMBERED, _LEAST_DECAY, _MOST_DECAY = 8, 0.05, 0.5


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported pairs."""
    network, items = defaults.translating("gated", data), data.training_count
    batch, decay = defaults.batch_size(data), 0.2
    hidden, batches = 64, items / batch
    epochs = _UPDATES / batches
    rate = 0.01 if epochs < FEW_EPOCHS else 0.015
    if defaults.is_spelled_out(data):
        # A letter says little by itself, so the network must be larger, and learn for longer and more gently.
        hidden = 64 if items < 250 else 96 if items < 1_000 else 128
        rate = round(0.8 / hidden, 4)
        decay = round(float(np.clip(1 / (rate * batches * _EPOCHS_REMEMBERED), _LEAST_DECAY, _MOST_DECAY)), 2)
        updates = _SPELLED_UPDATES + _SPELLED_UPDATES_PER_ITEM * items
        work = weights_used(data, 2, hidden) * (1 if data.is_one_way else 2)
        epochs = min(updates / batches, MOST_WORK / (items * work))
    return gated_parts(network, hidden, quick_recipe("translate", epochs, rate, batch=batch, decay=decay))


def design_answering(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported questions."""
    hidden = 64
    epochs = defaults.epochs_for(data, 4_000, weights_used(data, 1, hidden))
    recipes = quick_recipe("answer", epochs, 0.01, batch=defaults.batch_size(data), decay=0.1)
    return gated_parts(defaults.answering("gated-answer", data), hidden, recipes)


def design_predicting(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported sentences."""
    stream, hidden = defaults.stream_length(data), 64
    rate, decay = (0.01, 0.1) if data.grammar else (0.003, 1)
    epochs = min(200_000 / (stream * column_sizes(data, 1)[0].length), 20)
    parts = gated_parts(
        defaults.predicting("gated-next-word", data),
        hidden,
        quick_recipe("answer", epochs, rate, batch=16, decay=decay),
    )
    parts["settings"]["stream"] = stream
    return parts


def gated_parts(network: dict[str, Any], hidden: int, recipes: dict[str, Any]) -> dict[str, Any]:
    """Return a scenario's parts, with the size of the codes and of the first weights added."""
    recipes["quick"]["weight_range"] = round(2 / math.sqrt(hidden), 2)
    return {"network": network, "settings": {"hidden": hidden, "code_units": _CODE_UNITS}, "recipes": recipes}


def weights_used(data: Imported, columns: int, hidden: int) -> float:
    """Return about how many weights one item uses: those of the gates and of the words, at each of its words."""
    return sum(length * hidden * (3 * (hidden + _CODE_UNITS) + words) for length, words in column_sizes(data, columns))


_kind, _offer = partial(NetworkKind, rules=QuickOnlyRules()), partial(Architecture, "gated")
_PAIRS, _QUESTIONS = "Pairs: a gated encoder-decoder, as of 2014", "Questions: a gated network"
_SENTENCES = "Sentences: a gated network predicts the next word"
GATED = (
    _kind(
        "gated", GatedSpec, GatedNetwork, (TranslateTask,), GatedSettings, narrator=GatedNarrator,
        architectures=(_offer(_PAIRS, "pairs", TranslateTask, defaults.PAIRS_EXAMPLE, design),),
    ),
    _kind(
        "gated-answer", GatedAnswerSpec, GatedAnswering, (AnswerTask,), CellSettings, narrator=CellNarrator,
        architectures=(_offer(_QUESTIONS, "questions", AnswerTask, defaults.QUESTIONS_EXAMPLE, design_answering),),
    ),
    _kind(
        "gated-next-word", GatedNextWordSpec, GatedPredicting, (NextWordTask,), GatedStreamSettings,
        narrator=GatedPredictingNarrator,
        architectures=(_offer(_SENTENCES, "sentences", NextWordTask, defaults.SENTENCES_EXAMPLE, design_predicting),),
    ),
)  # fmt: skip
