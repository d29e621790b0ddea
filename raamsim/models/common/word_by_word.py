"""The base class of networks that read an input and then say its translation, one word at a time."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np

from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints, Layer
from raamsim.engine.program import Item
from raamsim.engine.tape import Tape, Vector
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH
from raamsim.models.common.decoding import STOP, UNFINISHED, Decoding, Level, OneUnitEach
from raamsim.models.common.events import Cycle, Decoded, Heard, Reused
from raamsim.models.common.groups import Group, Place, Role
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Blueprint, Network, Query
from raamsim.models.common.settings import Settings, Stage, setting
from raamsim.models.common.specs import Route, TranslateSpec
from raamsim.models.common.trace import Step

# A decoding that is this much longer than any item has run away.
_RUNAWAY_RATIO = 1.25


class WordByWordSettings(Settings):
    """The settings of every network that translates one word at a time."""

    rare_share: float = setting(
        0.0,
        "Share for rare words",
        "Training items with a word that no other has are repeated, until they make up this share of an epoch.",
        "word-by-word",
        ge=0,
        le=0.5,
    )


class WordByWordNetwork(Network):
    """Each turn is fed the last word, and gives the chances of the next. The end mark also starts a translation.

    A subclass adds its layers, fills in `code_layers` and `read_outs`, and writes the three abstract methods.
    Between turns it keeps a *memory* of its own design, whose `latest` is the pattern of the last step.
    """

    spec: TranslateSpec
    settings: WordByWordSettings
    task_settings = WordByWordSettings

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.hidden = Group.plain("state", "hidden", None, self.settings.hidden)
        self.word_codes = {name: self.constants.add_one_hot(len(self.words_of(name))) for name in self.spec.columns}
        self.code_layers: dict[str, Layer] = {}  # By the column whose words they turn into codes.
        self.read_outs: dict[str, Layer] = {}  # By the column whose words they give.

    @abstractmethod
    def read(self, tape: Tape, route: Route, length: int, turns: int, first_slot: int) -> Any:
        """Record the reading of an input, whose words are in the slots. Return the memory for so many turns."""

    @abstractmethod
    def take_turn(self, tape: Tape, route: Route, memory: Any, word: Vector) -> tuple[Any, Vector]:
        """Record one turn. Return the new memory, and the vector that the read-out takes."""

    @abstractmethod
    def represent(self, tape: Tape, route: Route, length: int) -> Vector:
        """Record the reading of an input, and return the vector that stands for it in maps and probes."""

    def space(self, column: str) -> Group:
        return self.hidden

    def word_vectors(self, column: str) -> Floats:
        layer = self.code_layers[column]
        return np.asarray((self.weights.matrix(layer).T + self.weights.bias(layer))[:-1])

    def encoding(self, column: str, structure: Structure) -> Item:
        route = next(route for route in self.routes if route.source == column)
        length = len(structure)
        tape = self.forward_tape(("encoding", column, length), lambda tape: self.represent(tape, route, length))
        return tape, self.slots(route, structure)

    def words_of(self, column: str) -> list[str]:
        """List a column's words in the order of their units. The last is the end mark."""
        return [*self.language(column).vocabulary.words, STOP]

    def word_units(self, column: str, role: Role) -> Group:
        """Return the group that has a unit for each word of a column, and one for the end mark."""
        words = self.words_of(column)
        if not 1 < len(words) <= MAX_CODE_WIDTH:
            raise UserError(f'The column "{column}" needs 1 to {MAX_CODE_WIDTH - 1:,} different words.')
        return Group.of_words(f"{column} {role}", role, self.colour(column), words)

    def add_read_out(self, column: str, source: Group) -> None:
        """Add the layer that gives the chances of a column's words."""
        output = self.word_units(column, "output")
        self.read_outs[column] = self.add_layer(f"{column} read-out", source, output, source.size, softmax=True)

    def slots(self, route: Route, given: Structure, wanted: Structure | None = None) -> list[int]:
        """Return the numbers of an input's words and of the start mark, and then of any output and its end mark."""
        source, target = (self.language(column).vocabulary.number for column in (route.source, route.target))
        slots = [*(source[str(word)] for word in given), len(target)]
        return slots if wanted is None else [*slots, *(target[str(word)] for word in wanted), len(target)]

    # Training.

    def presented(self, stage: Stage) -> Ints:
        """Return an epoch's rows. Those with a word that no other has are repeated, up to the share for rare words."""
        rows, share = super().presented(stage), self.settings.rare_share
        if not share:
            return rows
        sentences = self.dataset.structures[self.spec.source]
        items_with = Counter(word for row in rows for word in set(sentences[row]))
        rare = [row for row in rows if any(items_with[word] == 1 for word in sentences[row])]
        wanted = round((len(rows) - len(rare)) * share / (1 - share))
        return np.array([*rows, *islice(cycle(rare), max(0, wanted - len(rare)))], np.int64)

    def training_item(self, stage: Stage, row: int) -> Item:
        items = {column: self.dataset.structures[column][row] for column in self.spec.columns}

        def record(tape: Tape) -> None:
            slot = 0
            for route in self.routes:
                length, turns = len(items[route.source]), len(items[route.target]) + 1
                self.say(tape, route, self.read(tape, route, length, turns, slot), turns, slot + length, is_taught=True)
                slot += length + turns + 1

        slots = [slot for route in self.routes for slot in self.slots(route, items[route.source], items[route.target])]
        return self.learning_tape(("training", *map(len, items.values())), record), slots

    def say(self, tape: Tape, route: Route, memory: Any, turns: int, slot: int, is_taught: bool) -> list[Vector]:
        """Record some turns, and return the chances that each gives. `slot` holds the start mark.

        If it `is_taught`, each turn is fed the right last word, from the next slot: this is called teacher forcing.
        Otherwise each is fed the network's own last word.
        """
        column, said = route.target, []
        place, codes = Place(self.word_units(column, "input")), self.word_codes[column]
        word = tape.fetch(codes, slot)
        for number in range(turns):
            tape.record(Decoded(column, Cycle.of_word(column, number, place.group)))
            tape.record(Reused(memory.latest))
            tape.record(Heard(place, (number - 1,)))
            memory, result = self.take_turn(tape, route, memory, word)
            said.append(tape.apply(self.read_outs[column], result, softmax=True))
            if is_taught:
                word = tape.fetch(codes, slot + number + 1)
                tape.compare_cross_entropy(said[-1], word)
            else:
                word = tape.choose(said[-1])
        return said

    # Answering.

    def translating(self, route: Route, given: Structure, turns: int) -> Item:
        """Return the tape that reads an input and takes so many turns, and its slots."""

        def record(tape: Tape) -> Vector:
            memory = self.read(tape, route, len(given), turns, 0)
            return tape.join(*self.say(tape, route, memory, turns, len(given), is_taught=False))

        return self.forward_tape(("translating", route.name, len(given), turns), record), self.slots(route, given)

    def respond(self, route: Route, inputs: Sequence[Structure], keep: bool = False) -> Iterator[Decoding]:
        for first in range(0, len(inputs), self.items_at_once):
            batch = inputs[first : first + self.items_at_once]

            def play(items: Ints, turns: int, batch: Sequence[Structure] = batch) -> Floats:
                program = self._program(self.translating(route, batch[item], turns) for item in items.tolist())
                return program.evaluate(self.weights, turns * self.read_outs[route.target].outputs)

            yield self.decoding(route.target, len(batch), play)

    def decoding(self, column: str, count: int, play: Callable[[Ints, int], Floats], most_turns: int = 0) -> Decoding:
        """Collect what is said for `count` items. `play` returns the chances of some items, over so many turns.

        A tape can't stop by itself. So the items that haven't ended are played again, for twice as many turns.
        """
        words, levels = self.words_of(column), list[Level]()
        usual, most = self.cached(("turns", column), lambda: self._numbers_of_turns(column))
        most, owners, said = most_turns or most, np.arange(count), [list[str]() for _ in range(count)]
        while len(owners) and len(levels) < most:
            turns = min(max(2 * len(levels), usual), most)
            chances, rows = play(owners, turns).reshape(len(owners), turns, -1), np.arange(len(owners))
            while len(owners) and len(levels) < turns:
                outputs = chances[rows, len(levels)]
                chosen = outputs.argmax(axis=1, keepdims=True)
                deeper = chosen != len(words) - 1
                inputs = outputs[:, :0]  # The read-out's input stays on the tape.
                levels.append(Level(self.read_outs[column], owners, inputs, outputs, chosen, deeper, 1.0 * deeper))
                owners, rows = owners[deeper[:, 0]], rows[deeper[:, 0]]
                for owner, number in zip(owners.tolist(), chosen[deeper].tolist(), strict=True):
                    said[owner].append(words[number])
        for owner in owners.tolist():
            said[owner].append(UNFINISHED)
        ran_away = np.isin(np.arange(count), owners)
        return Decoding(list(map(tuple, said)), ran_away, levels, OneUnitEach(words), [len(words)])

    def _numbers_of_turns(self, column: str) -> tuple[int, int]:
        """Return a number of turns that is enough for most items, and the number after which an output is cut off."""
        lengths = list(map(len, self.dataset.structures[column]))
        return int(np.percentile(lengths, 70)) + 1, round(max(lengths) * _RUNAWAY_RATIO) + 2


class WordByWordNarrator(Narrator):
    """Traces a translation by playing one tape, from the first word that is read to the last that is said."""

    network: WordByWordNetwork
    encoding_title = "Encode"

    def way(self, query: Query) -> tuple[list[Step], Decoding]:
        network, route = self.network, query.route
        decoding = network.follow(query)
        reader = self.reader({route.source: query.structure, route.target: decoding.structures[0]})
        reader.play(network.translating(route, query.structure, len(decoding.levels)))
        self.describe_encoding(reader.steps[: len(query.structure)])
        turns = reader.steps[len(query.structure) :]
        for number, step in enumerate(turns, 1):
            assert step.label
            step.title, step.label.target = f"Decode {number} of {len(turns)}", None
            step.structure = decoding.structures[0][: min(number, len(turns) - (not decoding.ran_away[0]))]
            self.name_actor(step)
            step.caption = f"The {step.actor} gives the end mark, so the {self.noun(route.source)} is complete."
            if step.label.word != STOP:
                step.caption = f"The {step.actor} gives {step.label.phrase}, and takes that word as its next input."
            step.detail = self.explain_turn(step)
        return reader.steps, decoding

    def overview(self, query: Query, number: int | None = None) -> list[Step]:
        """Return one step of encoding, and the first turn that would follow if the input ended there."""
        start = query.structure if number is None else query.structure[: number + 1]
        return self.way(Query(query.route, start))[0][len(start) - 1 : len(start) + 1]

    @abstractmethod
    def explain_turn(self, step: Step) -> str:
        """Say how a turn came to its word."""

    def explain_learning(self, step: Step, events: list[object]) -> None:
        step.detail = "During training, its next input is the right word, even if its own word was wrong."
