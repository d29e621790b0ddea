"""The transformer as a kind for each of its tasks: its defaults, and the captions of its steps."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from raamsim.data.lexicon import Lexicon
from raamsim.engine.layers import Floats, Layer
from raamsim.importing.corpora import Imported
from raamsim.models.common import defaults
from raamsim.models.common.decoding import Pop
from raamsim.models.common.defaults import FEW_ITEMS, column_sizes, quick_recipe
from raamsim.models.common.kind import Architecture, NetworkKind, QuickOnlyRules
from raamsim.models.common.narrator import Narrator, phrases
from raamsim.models.common.network import Network
from raamsim.models.common.predicting import PredictingNarrator
from raamsim.models.common.trace import Label, Step
from raamsim.models.common.word_by_word import WordByWordNarrator
from raamsim.models.transformer.network import (
    BlockSettings,
    Transformer,
    TransformerAnswering,
    TransformerAnswerSpec,
    TransformerNextWordSpec,
    TransformerPredicting,
    TransformerSettings,
    TransformerSpec,
    TransformerStreamSettings,
)
from raamsim.models.transformer.tapes import Body
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import AnswerTask, TranslateTask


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

    def layer_title(self, layer: Layer) -> str:
        return "read-out" if self.network.link(layer).is_softmax else "transformer"

    def short_title(self, layer: Layer) -> str:
        return layer.name.split()[-1]

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        deed = "looks back at the words so far" if step.pattern else "has only itself to look at"
        if "attention 1" not in step.inner:
            deed = "makes a key and a value for later columns to look at"
        elif step.pattern:
            step.detail = self.explain_look(step)
        step.caption = f"The transformer gives {word_of(step).phrase} a column, which {deed}."

    def explain_decoding(self, steps: list[Step], pops: list[Pop]) -> None:
        super().explain_decoding(steps, pops)
        steps[0].caption = f"The read-out reads the top of the last column, and gives {phrases(steps[0].outputs)}."

    def explain_look(self, step: Step) -> str:
        """Say where a column's strongest head looks."""
        layer, head, place = strongest_look(self.network, step)
        share, word = attention_of(self.network, step, layer).max(), word_of([*step.history, step][place])
        return f"Head {head} of layer {layer} gives {share:.0%} of its attention to {word.phrase}."


class TransformerPredictingNarrator(ColumnNarrator, PredictingNarrator):
    """Captions the steps of a transformer that predicts the next word."""


class TransformerNarrator(ColumnNarrator, WordByWordNarrator):
    """Captions the steps of a transformer that translates."""

    def explain_turn(self, step: Step) -> str:
        return self.explain_look(step)


_UPDATES, _UPDATES_PER_ITEM = 4_000, 3
_MANY_WORDS = 100


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported pairs."""
    network, items, hidden = defaults.translating("transformer", data), data.training_count, _hidden_units(data, 2)
    batch, decay = defaults.batch_size(data), 0.3 if items < FEW_ITEMS else 0.2
    work = _weights_used(data, 2, hidden) * (1 if data.is_one_way else 2)
    epochs = defaults.epochs_for(data, _UPDATES + _UPDATES_PER_ITEM * items, work)
    recipes = quick_recipe("translate", epochs, round(0.16 / hidden, 4), batch=batch, decay=decay, weight_range=0.2)
    return {"network": network, "settings": {"hidden": hidden}, "recipes": recipes}


def design_answering(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported questions."""
    items, hidden = data.training_count, _hidden_units(data, 1)
    epochs = defaults.epochs_for(data, max(6_000, 4 * items), _weights_used(data, 1, hidden))
    recipes = quick_recipe("answer", epochs, 0.002, batch=defaults.batch_size(data), decay=0.1, weight_range=0.2)
    return {
        "network": defaults.answering("transformer-answer", data),
        "settings": {"hidden": hidden},
        "recipes": recipes,
    }


def design_predicting(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported sentences."""
    stream = defaults.stream_length(data)
    rate, decay = (0.005, 0.1) if data.grammar else (0.002, 1)
    epochs = min(200_000 / (stream * column_sizes(data, 1)[0].length), 20)
    return {
        "network": defaults.predicting("transformer-next-word", data),
        "settings": {"hidden": _hidden_units(data, 1), "stream": stream},
        "recipes": quick_recipe("answer", epochs, rate, batch=16, decay=decay, weight_range=0.2),
    }


def _hidden_units(data: Imported, columns: int) -> int:
    """Return the size of a pattern. Many words need more room for their codes."""
    return 64 if max(words for _, words in column_sizes(data, columns)) > _MANY_WORDS else 32


def _weights_used(data: Imported, columns: int, hidden: int) -> float:
    """Return about how many weights one item uses: those of two layers and of the words, at each of its words."""
    return sum(length * hidden * (16 * hidden + 2 * words) for length, words in column_sizes(data, columns))


_kind, _offer = partial(NetworkKind, rules=QuickOnlyRules()), partial(Architecture, "transformer")
_PAIRS, _QUESTIONS = "Pairs: a small transformer, as of 2017", "Questions: a small transformer"
_SENTENCES = "Sentences: a small transformer predicts the next word"
TRANSFORMER = (
    _kind(
        "transformer", TransformerSpec, Transformer, (TranslateTask,), TransformerSettings,
        narrator=TransformerNarrator,
        architectures=(_offer(_PAIRS, "pairs", TranslateTask, defaults.PAIRS_EXAMPLE, design),),
    ),
    _kind(
        "transformer-answer", TransformerAnswerSpec, TransformerAnswering, (AnswerTask,), BlockSettings,
        narrator=ColumnNarrator,
        architectures=(_offer(_QUESTIONS, "questions", AnswerTask, defaults.QUESTIONS_EXAMPLE, design_answering),),
    ),
    _kind(
        "transformer-next-word", TransformerNextWordSpec, TransformerPredicting, (NextWordTask,),
        TransformerStreamSettings, narrator=TransformerPredictingNarrator,
        architectures=(_offer(_SENTENCES, "sentences", NextWordTask, defaults.SENTENCES_EXAMPLE, design_predicting),),
    ),
)  # fmt: skip
