"""The transformer as a kind for each of its tasks: its defaults, and the captions of its steps."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

from raamsim.data.lexicon import Lexicon
from raamsim.engine.layers import Layer
from raamsim.importing.corpora import Imported
from raamsim.models.common import defaults
from raamsim.models.common.defaults import FEW_ITEMS, MOST_WORK, column_sizes, quick_recipe
from raamsim.models.common.kind import Architecture, NetworkKind, QuickOnlyRules
from raamsim.models.common.narrator import Narrator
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
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import AnswerTask, TranslateTask


def word_of(step: Step) -> Label:
    """Return the word or the mark at the foot of a step's column."""
    return next(part for part in step.inputs if isinstance(part, Label))


class ColumnNarrator(Narrator):
    """Captions the columns of a transformer."""

    encoding_title = "Word"

    def layer_title(self, layer: Layer) -> str:
        return "read-out" if self.network.link(layer).is_softmax else "transformer"

    def short_title(self, layer: Layer) -> str:
        return layer.name.removeprefix("layer ") if layer.name.startswith("layer ") else layer.name.split()[-1]

    def name_actor(self, step: Step) -> None:
        super().name_actor(step)
        if step.phase == "encode":
            step.job = "lets each word look back at the words before it"

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        word = word_of(step)
        step.caption = f"The transformer gives {word.phrase} a column, which looks back at the words before it."
        if not step.pattern:
            step.caption = f"The transformer gives {word.phrase} a column, which has only itself to look at."
        step.detail = "The column starts from the word's code, plus a code for its place."
        if f"pattern {cast(BlockSettings, self.network.settings).layers}" not in step.inner:
            step.detail += " No output is read from it, so its last layer makes only a key and a value."


class TransformerPredictingNarrator(ColumnNarrator, PredictingNarrator):
    """Captions the steps of a transformer that predicts the next word."""


class TransformerNarrator(ColumnNarrator, WordByWordNarrator):
    network: Transformer

    def explain_turn(self, step: Step, earlier: list[Step]) -> str:
        body = self.network.body
        weights = step.inner[f"attention {len(body.blocks)}"].reshape(body.heads, -1).mean(axis=0)
        word, share = word_of([*earlier, step][int(weights.argmax())]), f"{weights.max():.0%}"
        return f"In the last layer, it looks most at {word.phrase}, which gets {share} of the heads' attention."


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported pairs."""
    network, items, hidden = defaults.translating("transformer", data), data.training_count, 32
    batch = 8 if items < FEW_ITEMS else 16
    work = _weights_used(data, 2, hidden) * (1 if data.is_one_way else 2)
    epochs = min(5_000 * batch / items, MOST_WORK / (items * work))
    recipes = quick_recipe("translate", epochs, 0.008, batch=batch, decay=0.1, weight_range=0.2)
    return {"network": network, "settings": {"hidden": hidden}, "recipes": recipes}


def design_answering(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    """Choose the network and the training for imported questions."""
    items, hidden = data.training_count, 32
    batch = 8 if items < FEW_ITEMS else 16
    epochs = min(5_000 * batch / items, MOST_WORK / (items * _weights_used(data, 1, hidden)))
    recipes = quick_recipe("answer", epochs, 0.005, batch=batch, decay=0.1, weight_range=0.2)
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
        "settings": {"hidden": 32, "stream": stream},
        "recipes": quick_recipe("answer", epochs, rate, batch=16, decay=decay, weight_range=0.2),
    }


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
