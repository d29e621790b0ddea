"""The transformer, for each of its three tasks. It reads an input and a mark, and then says its output."""

import math
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Layer, round_up
from raamsim.engine.tape import HEAD_STEP, Table, Tape, Vector, VectorList
from raamsim.importing.corpora import Imported
from raamsim.models.common import defaults
from raamsim.models.common.decoding import STOP
from raamsim.models.common.defaults import FEW_ITEMS, column_sizes, quick_parts
from raamsim.models.common.events import Cycle, Inner, Produced, Reused
from raamsim.models.common.groups import Group
from raamsim.models.common.kind import Architecture, later_kind
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.predicting import PredictingNarrator, PredictingNetwork
from raamsim.models.common.settings import Settings, setting
from raamsim.models.common.specs import AnswerSpec, NextWordSpec, Route, TranslateSpec
from raamsim.models.common.trace import Label, Step
from raamsim.models.common.word_by_word import WordByWordNarrator, WordByWordNetwork
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.task import AnswerTask, TranslateTask


class TransformerLayer(NamedTuple):
    """One of the transformer's layers: attention, and then a small feed-forward network."""

    match: Layer  # Makes the query, the key and the value.
    merge: Layer  # Turns the heads' blends into what is added to the pattern.
    widen: Layer
    narrow: Layer


class Words:
    """A column's words. `table` has a row for each, and the layer `codes` turns that row into the word's code."""

    def __init__(self, network: Network, column: str, table: Table, units: Group) -> None:
        self.table, self.units = table, units
        self.codes = network.add_layer(f"{column} codes", units, network.space(column), units.size)


class Context(NamedTuple):
    """The keys and the values of all the words so far, for each block, and the pattern of the latest word."""

    lists: list[tuple[VectorList, VectorList]]
    latest: Vector
    column: str  # The input's.
    mark: int  # The number of words before the mark.


# A normalised pattern has a mean square of 1, so its units seldom go beyond this.
SPAN = 4.0


class BlockSettings(Settings):
    layers: int = setting(
        2, "Layers", "Each layer has attention, and then a feed-forward network.", tier="basic", ge=1, le=6
    )
    heads: int = setting(
        4, "Heads", "In each layer, every word looks back in so many ways at once.", tier="basic", ge=1, le=16
    )


class Body:
    """The layers that all words go through. It learns a code for so many places `before` the mark, and `after` it."""

    def __init__(self, network: Network, before: int, after: int) -> None:
        assert isinstance(network.settings, BlockSettings)
        size, self.heads = network.settings.hidden, network.settings.heads
        self._width = width = self.heads * round_up(math.ceil(size / self.heads), HEAD_STEP)
        # The factor of each dot product: 1 over the root of the number of a head's units.
        self.scale: float = (width / self.heads) ** -0.5

        def add(name: str, inputs: int, *parts: tuple[str, int]) -> Layer:
            # No input is centred on 0.5, because the patterns are centred on 0 already.
            source = Group.plain(f"{name}, input", "inner", None, inputs)
            return network.add_layer(name, source, Group(name, "inner", None, parts), centred_from=inputs)

        # Each table has a row for each place, counted in its own way.
        self.places = [network.constants.add_one_hot(count + 1) for count in (before, after, before)]
        self.place_codes = add("places", sum(table.rows for table in self.places), ("", size))
        self.blocks: list[TransformerLayer] = []
        for number in range(1, network.settings.layers + 1):
            match = add(f"layer {number} match", size, ("query", width), ("key", width), ("value", width))
            merge = add(f"layer {number} merge", width, ("", size))
            widen = add(f"layer {number} widen", size, ("", 2 * size))
            narrow = add(f"layer {number} narrow", 2 * size, ("", size))
            self.blocks.append(TransformerLayer(match, merge, widen, narrow))

    def empty_context(self, tape: Tape, column: str, words: int, mark: int) -> Context:
        """Return a context that has room for so many words."""
        lists = [(tape.new_list(self._width, words), tape.new_list(self._width, words)) for _ in self.blocks]
        return Context(lists, tape.result, column, mark)

    def add_word(self, tape: Tape, words: Words, word: Vector, context: Context, is_read: bool = True) -> Context:
        """Record one word's column. Each block adds to the pattern what it finds at this word and those before it.

        If no output `is_read` from this column, its last block makes only the key and the value.
        """
        place = tape.apply(self.place_codes, self._place(tape, context), squash="none")
        pattern, lists = tape.apply(words.codes, word, extra=place, squash="none"), []
        tape.record(Inner("pattern 0", pattern))
        for number, (block, (keys, values)) in enumerate(zip(self.blocks, context.lists, strict=True), 1):
            normal = tape.normalise(pattern, words.codes)
            query, key, value = tape.split(tape.apply(block.match, normal, squash="none"), [keys.width] * 3)
            keys, values = tape.append(keys, key), tape.append(values, value)
            lists.append((keys, values))
            shown = {"key": key, "value": value}
            if is_read or number < len(self.blocks):
                weights = tape.attend(query, keys, self.heads, self.scale)
                blend = tape.blend(weights, values)
                pattern = tape.apply(block.merge, blend, extra=pattern, squash="none")
                middle = tape.apply(block.widen, tape.normalise(pattern, words.codes), squash="relu")
                pattern = tape.apply(block.narrow, middle, extra=pattern, squash="none")
                shown |= {"query": query, "attention": weights, "blend": blend, "pattern": pattern}
            for name, vector in shown.items():
                tape.record(Inner(f"{name} {number}", vector))
        result = tape.normalise(pattern, words.codes) if is_read else normal
        tape.record(Produced(result))
        tape.steps += 1
        return context._replace(lists=lists, latest=result)

    def read_word(self, tape: Tape, words: Words, slot: int, context: Context, is_read: bool) -> Context:
        """Record the column of an input's next word, as a step of encoding."""
        number = context.lists[0][0].length
        tape.record(Cycle.of_word(context.column, number, words.units))
        if number:
            tape.record(Reused(context.latest))
        return self.add_word(tape, words, tape.fetch(words.table, slot), context, is_read)

    def _place(self, tape: Tape, context: Context) -> Vector:
        """Return the next word's place, with one unit on for each way of counting. Unit 0 says that a way isn't used.

        An input's words are counted back from the mark, and also from the start, which makes copying far easier to
        learn. An output's words are counted on from the mark. Places beyond a table share its last row.
        """
        number, mark = context.lists[0][0].length, context.mark
        counts = (mark - number, 0, number + 1) if number < mark else (0, number - mark + 1, 0)
        ways = zip(self.places, counts, strict=True)
        return tape.join(*(tape.fetch_row(table, min(count, table.rows - 1)) for table, count in ways))


def longest_taught(network: Network, *columns: str) -> int:
    """Return the length of the longest item that is not held out. No place beyond that could learn its code."""
    rows = (~network.dataset.held_out).nonzero()[0].tolist()
    return max(len(network.dataset.structures[column][row]) for column in columns for row in rows)


class Transformer(WordByWordNetwork):
    """Translates. If it does so both ways, one body serves both, and the mark says which language comes next."""

    span = SPAN

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.words = {
            column: Words(self, column, table, self.word_units(column, "input"))
            for column, table in self.word_codes.items()
        }
        self.code_layers = {column: words.codes for column, words in self.words.items()}
        targets = [route.target for route in self.routes]
        self.body = Body(self, longest_taught(self, *self.encoded_columns), longest_taught(self, *targets) + 1)
        for column in targets:
            self.add_read_out(column, self.hidden)

    def read(self, tape: Tape, route: Route, length: int, turns: int, first_slot: int) -> Context:
        context = self.body.empty_context(tape, route.source, length + turns, mark=length)
        for slot in range(first_slot, first_slot + length):
            context = self.body.read_word(tape, self.words[route.source], slot, context, is_read=False)
        return context

    def take_turn(self, tape: Tape, route: Route, memory: Context, word: Vector) -> tuple[Context, Vector]:
        context = self.body.add_word(tape, self.words[route.target], word, memory)
        return context, context.latest

    def represent(self, tape: Tape, route: Route, length: int) -> Vector:
        """Return the top of the mark's column, from which the first word is read."""
        context = self.read(tape, route, length, 1, 0)
        return self.body.read_word(tape, self.words[route.target], length, context, is_read=True).latest


class TransformerAnswering(OneWordNetwork):
    """Reads the answer from the top of the mark's column."""

    span = SPAN

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        units = Group.of_words("words", "input", 0, [*self.words.words, STOP])
        self.input = Words(self, self.question, self.constants.add_one_hot(units.size), units)
        self.body = Body(self, longest_taught(self, self.question), after=1)
        self.add_read_out("read-out")

    def slots(self, structure: Structure) -> list[int]:
        return [*super().slots(structure), len(self.words.words)]

    def listen(self, tape: Tape, length: Any, is_training: bool) -> Vector:
        context = self.body.empty_context(tape, self.question, length + 1, mark=length)
        for slot in range(length + 1):
            context = self.body.read_word(tape, self.input, slot, context, is_read=slot == length)
        return context.latest


class TransformerPredicting(PredictingNetwork):
    """Reads the next word from the top of every column. It has no mark, so places count from the first word."""

    span = SPAN

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        units = Group.of_words("words", "input", 0, self.words.words)
        self.input = Words(self, self.question, self.word_codes, units)
        self.body = Body(self, 0, longest_taught(self, self.spec.sentence))
        self.add_read_out("read-out", label=self.answer)

    def hear(self, tape: Tape, length: int, run_up: int) -> list[Vector]:
        context, patterns = self.body.empty_context(tape, self.question, length, mark=0), []
        for slot in range(length):
            context = self.body.read_word(tape, self.input, slot, context, is_read=True)
            patterns.append(context.latest)
        return patterns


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


def design(data: Imported) -> dict[str, Any]:
    """Choose the network and the training for imported pairs."""
    network, items = defaults.translating("transformer", data), data.training_count
    hidden, epochs = _size_and_epochs(data, 2, _UPDATES + _UPDATES_PER_ITEM * items)
    rate, batch, decay = round(0.16 / hidden, 4), defaults.batch_size(data), 0.3 if items < FEW_ITEMS else 0.2
    return quick_parts(network, {"hidden": hidden}, epochs, rate, batch=batch, decay=decay, weight_range=0.2)


def design_answering(data: Imported) -> dict[str, Any]:
    """Choose the network and the training for imported questions."""
    network, batch = defaults.answering("transformer-answer", data), defaults.batch_size(data)
    hidden, epochs = _size_and_epochs(data, 1, max(6_000, 4 * data.training_count))
    return quick_parts(network, {"hidden": hidden}, epochs, 0.002, batch=batch, decay=0.1, weight_range=0.2)


def design_predicting(data: Imported) -> dict[str, Any]:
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


TransformerSpec = TranslateSpec.for_kind(
    "transformer", "A transformer that reads a sentence and a mark, and then says the translation."
)
TransformerAnswerSpec = AnswerSpec.for_kind(
    "transformer-answer", "A transformer that reads a question and a mark, and then says the answer."
)
TransformerNextWordSpec = NextWordSpec.for_kind(
    "transformer-next-word", "A transformer that predicts the next word after each word of a sentence."
)
_offer = partial(Architecture.usual, "transformer")
_PAIRS = _offer("Pairs: a small transformer, as of 2017", TranslateTask, design)
_QUESTIONS = _offer("Questions: a small transformer", AnswerTask, design_answering)
_SENTENCES = _offer("Sentences: a small transformer predicts the next word", NextWordTask, design_predicting)
TRANSFORMER = (
    later_kind(TransformerSpec, Transformer, BlockSettings, TransformerNarrator, _PAIRS),
    later_kind(TransformerAnswerSpec, TransformerAnswering, BlockSettings, ColumnNarrator, _QUESTIONS),
    later_kind(TransformerNextWordSpec, TransformerPredicting, BlockSettings, NextColumnNarrator, _SENTENCES),
)
