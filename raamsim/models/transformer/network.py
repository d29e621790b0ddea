"""The transformer, for each of its three tasks. It reads an input and a mark, and then says its output."""

import math
from typing import Any, NamedTuple

from raamsim.data.trees import Structure
from raamsim.engine.layers import Layer, round_up
from raamsim.engine.tape import HEAD_STEP, Table, Tape, Vector, VectorList
from raamsim.models.common.decoding import STOP
from raamsim.models.common.events import Cycle, Heard, Inner, Produced, Reused
from raamsim.models.common.groups import Group, Place
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.predicting import PredictingNetwork
from raamsim.models.common.settings import Settings, setting
from raamsim.models.common.specs import Route
from raamsim.models.common.word_by_word import WordByWordNetwork


class TransformerLayer(NamedTuple):
    """One of the transformer's layers: attention, and then a small feed-forward network."""

    match: Layer  # Makes the query, the key and the value.
    merge: Layer  # Turns the heads' blends into what is added to the pattern.
    widen: Layer
    narrow: Layer


class Words(NamedTuple):
    """A column's words. `table` has a row for each, and the layer `codes` turns that row into the word's code."""

    column: str
    table: Table
    units: Group
    codes: Layer


class Body(NamedTuple):
    """What all words go through. Each table of `places` has a row for each place, counted in its own way."""

    places: list[Table]
    place_codes: Layer
    blocks: list[TransformerLayer]
    heads: int

    @property
    def scale(self) -> float:
        """The factor of each dot product: 1 over the root of the number of a head's units."""
        return float((self.blocks[0].merge.inputs / self.heads) ** -0.5)


class Context(NamedTuple):
    """The keys and the values of all the words so far, for each block, and the pattern of the latest word."""

    lists: list[tuple[VectorList, VectorList]]
    latest: Vector
    mark: int  # The number of words before the mark.


def empty_context(tape: Tape, body: Body, words: int, mark: int) -> Context:
    """Return a context that has room for so many words."""
    width = body.blocks[0].merge.inputs
    return Context([(tape.new_list(width, words), tape.new_list(width, words)) for _ in body.blocks], tape.result, mark)


def add_word(tape: Tape, body: Body, words: Words, word: Vector, context: Context, is_read: bool = True) -> Context:
    """Record one word's column. Each block adds to the pattern what it finds at this word and those before it.

    If no output `is_read` from this column, its last block makes only the key and the value.
    """
    place = tape.apply(body.place_codes, _place(tape, body, context), squash="none")
    pattern, lists = tape.apply(words.codes, word, extra=place, squash="none"), []
    tape.record(Inner("pattern 0", pattern))
    for number, (block, (keys, values)) in enumerate(zip(body.blocks, context.lists, strict=True), 1):
        normal = tape.normalise(pattern, words.codes)
        query, key, value = tape.split(tape.apply(block.match, normal, squash="none"), [keys.width] * 3)
        keys, values = tape.append(keys, key), tape.append(values, value)
        lists.append((keys, values))
        shown = {"key": key, "value": value}
        if is_read or number < len(body.blocks):
            weights = tape.attend(query, keys, body.heads, body.scale)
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
    return Context(lists, result, context.mark)


def read_word(tape: Tape, body: Body, words: Words, slot: int, context: Context, is_read: bool) -> Context:
    """Record the column of an input's next word, as a step of encoding."""
    number = context.lists[0][0].length
    tape.record(Cycle(words.column, number, (number,), (Heard(Place(words.units), (number,)),)))
    if number:
        tape.record(Reused(context.latest))
    return add_word(tape, body, words, tape.fetch(words.table, slot), context, is_read)


def _place(tape: Tape, body: Body, context: Context) -> Vector:
    """Return the next word's place, with one unit on for each way of counting. Unit 0 says that a way doesn't apply.

    An input's words are counted back from the mark, and also from the start, which makes copying far easier to learn.
    An output's words are counted on from the mark. Places beyond a table share its last row.
    """
    number, mark = context.lists[0][0].length, context.mark
    counts = (mark - number, 0, number + 1) if number < mark else (0, number - mark + 1, 0)
    rows = [tape.fetch_row(table, min(count, table.rows - 1)) for table, count in zip(body.places, counts, strict=True)]
    return tape.join(*rows)


# A normalised pattern has a mean square of 1, so its units seldom go beyond this.
SPAN = 4.0


class BlockSettings(Settings):
    layers: int = setting(
        2, "Layers", "Each layer has attention, and then a feed-forward network.", tier="basic", ge=1, le=6
    )
    heads: int = setting(
        4, "Heads", "In each layer, every word looks back in so many ways at once.", tier="basic", ge=1, le=16
    )


def add_words(network: Network, column: str, table: Table, units: Group) -> Words:
    """Add the layer that learns the codes of a column's words."""
    return Words(column, table, units, network.add_layer(f"{column} codes", units, network.space(column), units.size))


def add_body(network: Network, before: int, after: int) -> Body:
    """Add the layers that all words go through. It learns a code for so many places before the mark, and after it."""
    assert isinstance(network.settings, BlockSettings)
    size, heads = network.settings.hidden, network.settings.heads
    width = heads * round_up(math.ceil(size / heads), HEAD_STEP)

    def add(name: str, inputs: int, *parts: tuple[str, int]) -> Layer:
        # No input is centred on 0.5, because the patterns are centred on 0 already.
        source = Group.plain(f"{name}, input", "inner", None, inputs)
        return network.add_layer(name, source, Group(name, "inner", None, parts), centred_from=inputs)

    places = [network.constants.add_one_hot(count + 1) for count in (before, after, before)]
    place_codes, blocks = add("places", sum(table.rows for table in places), ("", size)), []
    for number in range(1, network.settings.layers + 1):
        match = add(f"layer {number} match", size, ("query", width), ("key", width), ("value", width))
        merge = add(f"layer {number} merge", width, ("", size))
        widen = add(f"layer {number} widen", size, ("", 2 * size))
        blocks.append(TransformerLayer(match, merge, widen, add(f"layer {number} narrow", 2 * size, ("", size))))
    return Body(places, place_codes, blocks, heads)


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
            column: add_words(self, column, table, self.word_units(column, "input"))
            for column, table in self.word_codes.items()
        }
        targets = [route.target for route in self.routes]
        self.body = add_body(self, longest_taught(self, *self.encoded_columns), longest_taught(self, *targets) + 1)
        for column in targets:
            self.add_read_out(column, self.hidden)
        self.weights = self.first_weights()

    def read(self, tape: Tape, route: Route, length: int, turns: int, first_slot: int) -> Context:
        context = empty_context(tape, self.body, length + turns, mark=length)
        for slot in range(first_slot, first_slot + length):
            context = read_word(tape, self.body, self.words[route.source], slot, context, is_read=False)
        return context

    def take_turn(self, tape: Tape, route: Route, memory: Context, word: Vector) -> tuple[Context, Vector]:
        context = add_word(tape, self.body, self.words[route.target], word, memory)
        return context, context.latest

    def represent(self, tape: Tape, route: Route, length: int) -> Vector:
        """Return the top of the mark's column, from which the first word is read."""
        mark = self.words[route.target]._replace(column=route.source)
        return read_word(tape, self.body, mark, length, self.read(tape, route, length, 1, 0), is_read=True).latest

    def code_layer(self, column: str) -> Layer:
        return self.words[column].codes


class TransformerAnswering(OneWordNetwork):
    """Reads the answer from the top of the mark's column."""

    span = SPAN

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        units = Group.of_words("words", "input", 0, [*self.words.words, STOP])
        self.input = add_words(self, self.question, self.constants.add_one_hot(units.size), units)
        self.body = add_body(self, longest_taught(self, self.question), after=1)
        self.add_read_out("read-out")
        self.weights = self.first_weights()

    def slots(self, structure: Structure) -> list[int]:
        return [*super().slots(structure), len(self.words.words)]

    def listen(self, tape: Tape, length: Any, is_training: bool) -> Vector:
        context = empty_context(tape, self.body, length + 1, mark=length)
        for slot in range(length + 1):
            context = read_word(tape, self.body, self.input, slot, context, is_read=slot == length)
        return context.latest


class TransformerPredicting(PredictingNetwork):
    """Reads the next word from the top of every column. It has no mark, so places count from the first word."""

    span = SPAN

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.input = add_words(
            self, self.question, self.word_codes, Group.of_words("words", "input", 0, self.words.words)
        )
        self.body = add_body(self, 0, longest_taught(self, self.spec.sentence))
        self.add_read_out("read-out", label=self.answer)
        self.weights = self.first_weights()

    def hear(self, tape: Tape, length: int, run_up: int) -> list[Vector]:
        context, patterns = empty_context(tape, self.body, length, mark=0), []
        for slot in range(length):
            context = read_word(tape, self.body, self.input, slot, context, is_read=True)
            patterns.append(context.latest)
        return patterns
