"""The transformer as a kind for each of its tasks: its defaults, and the captions of its steps."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, cast

import numpy as np

from raamsim.data.lexicon import Lexicon
from raamsim.engine.layers import Floats
from raamsim.importing.corpora import Imported
from raamsim.models.common import defaults
from raamsim.models.common.defaults import FEW_ITEMS, column_sizes, quick_parts
from raamsim.models.common.kind import Architecture, later_kind
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Network
from raamsim.models.common.predicting import PredictingNarrator
from raamsim.models.common.specs import AnswerSpec, NextWordSpec, TranslateSpec
from raamsim.models.common.trace import Label, Step
from raamsim.models.common.word_by_word import WordByWordNarrator
from raamsim.models.transformer.network import (
    BlockSettings,
    Body,
    Transformer,
    TransformerAnswering,
    TransformerPredicting,
)
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import AnswerTask, TranslateTask


class TransformerSpec(TranslateSpec):
    """A transformer that reads a sentence and a mark, and then says the translation."""

    kind: Literal["transformer"]


class TransformerAnswerSpec(AnswerSpec):
    """A transformer that reads a question and a mark, and then says the answer."""

    kind: Literal["transformer-answer"]


class TransformerNextWordSpec(NextWordSpec):
    """A transformer that predicts the next word after each word of a sentence."""

    kind: Literal["transformer-next-word"]


def word_of(step: Step) -> Label:
    """Return the word or the mark at the foot of a step's column."""
    return next(part for part in step.inputs if isinstance(part, Label))


def body_of(network: Network) -> Body:
    return cast(Transformer | TransformerAnswering | TransformerPredicting, network).body


def attention_of(network: Network, step: Step, layer: int) -> Floats:
    """Return how much each head of a layer looks from a column at each word so far, shaped (heads, words)."""
    return step.inner[f"attention {layer}"].reshape(body_of(network).heads, -1)[:, : len(step.history) + 1]


def strongest_look(network: Network, step: Step) -> tuple[int, int, int]:
    """Return the layer and the head, from 1, and the word's place, from 0, of a column's greatest attention."""
    layers = [layer for layer in range(1, len(body_of(network).blocks) + 1) if f"attention {layer}" in step.inner]
    weights = np.array([attention_of(network, step, layer) for layer in layers])
    layer, head, place = map(int, np.unravel_index(weights.argmax(), weights.shape))
    return layer + 1, head + 1, place


class ColumnNarrator(Narrator):
    """Captions the columns of a transformer."""

    encoding_title, encoder_name = "Word", "the columns of the words so far"
    encoding_actor, output_actor = "transformer", "read-out"
    answer_source = "the top of the last column"

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        deed = "looks back at the words so far" if step.pattern else "has only itself to look at"
        if "attention 1" not in step.inner:
            deed = "makes a key and a value for later columns to look at"
        elif step.pattern:
            step.detail = self.explain_turn(step)
        step.caption = f"The transformer gives {word_of(step).phrase} a column, which {deed}."

    def explain_turn(self, step: Step) -> str:
        """Say where a column's strongest head looks."""
        layer, head, place = strongest_look(self.network, step)
        share, word = attention_of(self.network, step, layer).max(), word_of([*step.history, step][place])
        return f"Head {head} of layer {layer} gives {share:.0%} of its attention to {word.phrase}."


class NextColumnNarrator(ColumnNarrator, PredictingNarrator):
    """Captions the steps of a transformer that predicts the next word."""


class TransformerNarrator(ColumnNarrator, WordByWordNarrator):
    """Captions the steps of a transformer that translates."""


_UPDATES, _UPDATES_PER_ITEM = 4_000, 3
_MANY_WORDS = 100


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported pairs."""
    network, items = defaults.translating("transformer", data), data.training_count
    hidden, epochs = _size_and_epochs(data, 2, _UPDATES + _UPDATES_PER_ITEM * items)
    rate, batch, decay = round(0.16 / hidden, 4), defaults.batch_size(data), 0.3 if items < FEW_ITEMS else 0.2
    return quick_parts(network, {"hidden": hidden}, epochs, rate, batch=batch, decay=decay, weight_range=0.2)


def design_answering(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported questions."""
    network, batch = defaults.answering("transformer-answer", data), defaults.batch_size(data)
    hidden, epochs = _size_and_epochs(data, 1, max(6_000, 4 * data.training_count))
    return quick_parts(network, {"hidden": hidden}, epochs, 0.002, batch=batch, decay=0.1, weight_range=0.2)


def design_predicting(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported sentences."""
    network, (stream, epochs) = defaults.predicting("transformer-next-word", data), defaults.stream_and_epochs(data)
    settings = {"hidden": _hidden_units(column_sizes(data, 1)), "stream": stream}
    rate, decay = (0.005, 0.1) if data.grammar else (0.002, 1)
    return quick_parts(network, settings, epochs, rate, batch=16, decay=decay, weight_range=0.2)


def _hidden_units(sizes: list[defaults.ColumnSize]) -> int:
    """Return the size of a pattern. Many words need more room for their codes."""
    return 64 if max(words for _, words in sizes) > _MANY_WORDS else 32


def _size_and_epochs(data: Imported, columns: int, batches: int) -> tuple[int, float]:
    """Return the size of a pattern, and the epochs. Each word uses the weights of two layers and of the words."""
    sizes = column_sizes(data, columns)
    hidden = _hidden_units(sizes)
    return hidden, defaults.epochs_for(data, batches, sizes, lambda words: hidden * (16 * hidden + 2 * words))


_offer = partial(Architecture.usual, "transformer")
_PAIRS = _offer("Pairs: a small transformer, as of 2017", TranslateTask, design)
_QUESTIONS = _offer("Questions: a small transformer", AnswerTask, design_answering)
_SENTENCES = _offer("Sentences: a small transformer predicts the next word", NextWordTask, design_predicting)
TRANSFORMER = (
    later_kind(TransformerSpec, Transformer, BlockSettings, TransformerNarrator, _PAIRS),
    later_kind(TransformerAnswerSpec, TransformerAnswering, BlockSettings, ColumnNarrator, _QUESTIONS),
    later_kind(TransformerNextWordSpec, TransformerPredicting, BlockSettings, NextColumnNarrator, _SENTENCES),
)
