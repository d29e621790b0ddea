"""A transformer's column of layers for one word, written as the tape that it records."""

from typing import NamedTuple

from raamsim.engine.layers import Layer
from raamsim.engine.tape import Table, Tape, Vector, VectorList
from raamsim.models.common.events import Cycle, Heard, Inner, Produced, Reused
from raamsim.models.common.groups import Group, Place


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
