"""The gated network as a kind for each of its tasks: its defaults, and the captions of its steps."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from raamsim.data.lexicon import Lexicon
from raamsim.engine.layers import Layer
from raamsim.importing.corpora import Imported
from raamsim.models.common import defaults
from raamsim.models.common.defaults import FEW_EPOCHS, column_sizes, quick_parts
from raamsim.models.common.kind import Architecture, later_kind
from raamsim.models.common.narrator import Narrator, phrases
from raamsim.models.common.predicting import PredictingNarrator
from raamsim.models.common.specs import AnswerSpec, NextWordSpec, TranslateSpec
from raamsim.models.common.trace import Step
from raamsim.models.common.word_by_word import WordByWordNarrator
from raamsim.models.gated.network import CellSettings, GatedAnswering, GatedNetwork, GatedPredicting
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import AnswerTask, TranslateTask


class GatedSpec(TranslateSpec):
    """An encoder for one column and a decoder for another. It learns its own word codes."""

    kind: Literal["gated"]


class GatedAnswerSpec(AnswerSpec):
    """A gated encoder reads a question, and the answer is read from its last state."""

    kind: Literal["gated-answer"]


class GatedNextWordSpec(NextWordSpec):
    """A gated encoder reads a sentence, and the next word is read from each of its states."""

    kind: Literal["gated-next-word"]


class CellNarrator(Narrator):
    """Captions the steps of a gated encoder."""

    shows_guesses = True
    encoding_actor, output_actor = "gated encoder", "read-out"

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
        epochs = gated_epochs(data, updates, 2, hidden)
    return gated_parts(network, {"hidden": hidden}, epochs, rate, batch, decay)


def design_answering(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported questions."""
    network, epochs = defaults.answering("gated-answer", data), gated_epochs(data, 4_000, 1, hidden=64)
    return gated_parts(network, {"hidden": 64}, epochs, 0.01, defaults.batch_size(data), decay=0.1)


def design_predicting(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported sentences."""
    network, (stream, epochs) = defaults.predicting("gated-next-word", data), defaults.stream_and_epochs(data)
    rate, decay = (0.01, 0.1) if data.grammar else (0.003, 1)
    return gated_parts(network, {"hidden": 64, "stream": stream}, epochs, rate, 16, decay)


def gated_parts(
    network: dict[str, Any], settings: dict[str, int], epochs: float, rate: float, batch: int, decay: float
) -> dict[str, Any]:
    """Return a scenario's parts, with the size of the codes and of the first weights added."""
    settings, span = settings | {"code_units": _CODE_UNITS}, round(2 / math.sqrt(settings["hidden"]), 2)
    return quick_parts(network, settings, epochs, rate, batch=batch, decay=decay, weight_range=span)


def gated_epochs(data: Imported, batches: int, columns: int, hidden: int) -> float:
    """Return the epochs for so many batches. Each word uses the weights of the gates, and those of the words."""
    of_gates = 3 * (hidden + _CODE_UNITS) * hidden
    return defaults.epochs_for(data, batches, column_sizes(data, columns), lambda words: of_gates + hidden * words)


_offer = partial(Architecture.usual, "gated")
_PAIRS = _offer("Pairs: a gated encoder-decoder, as of 2014", TranslateTask, design)
_QUESTIONS = _offer("Questions: a gated network", AnswerTask, design_answering)
_SENTENCES = _offer("Sentences: a gated network predicts the next word", NextWordTask, design_predicting)
GATED = (
    later_kind(GatedSpec, GatedNetwork, CellSettings, GatedNarrator, _PAIRS),
    later_kind(GatedAnswerSpec, GatedAnswering, CellSettings, CellNarrator, _QUESTIONS),
    later_kind(GatedNextWordSpec, GatedPredicting, CellSettings, GatedPredictingNarrator, _SENTENCES),
)
