"""What every kind of network can do."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from raamsim.data.asking import Phrasebook, Reader
from raamsim.data.caches import kept
from raamsim.data.corpus import Corpus, Dataset, Mask
from raamsim.data.grammar.source import Grammar
from raamsim.data.language import Language
from raamsim.data.training_data import TrainingData
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints, Layer, Layout, Weights
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Constants, Table, Tape, Vector
from raamsim.errors import UserError
from raamsim.interruption import interruptibly
from raamsim.limits import MAX_WEIGHTS
from raamsim.models.common.decoding import Codebook, Decoding, Level
from raamsim.models.common.events import Cycle
from raamsim.models.common.groups import Group, Link, Wire
from raamsim.models.common.settings import Recipe, Settings, Stage, TrainingMethod
from raamsim.models.common.specs import Lexicons, NetworkSpec, Route
from raamsim.models.common.tape_cache import TapeCache
from raamsim.tasks.task import Answer, GiveBack, Split, Task, Translate

T = TypeVar("T")
# A decoding keeps every cycle's output, so it takes only so many rows as have this many units between them.
_UNITS_AT_ONCE = 50_000


class Query(NamedTuple):
    """An input, and the route that it is to take."""

    route: Route
    structure: Structure


class Blueprint(NamedTuple):
    """All that a network is built from. The spec, the settings and the recipe are its kind's own classes."""

    spec: NetworkSpec
    lexicons: Lexicons
    corpus: Corpus
    held_out: Mask
    settings: Settings
    recipe: Recipe
    method: TrainingMethod
    phrasebook: Phrasebook
    grammar: Grammar | None = None  # The one that made the corpus, if any did.


class Training(NamedTuple):
    """A stage's items, and the corpus row of each."""

    program: Program
    rows: Ints


class Network(ABC):
    """A network with its data. Its weights are never changed in place.

    A subclass adds its layers and routes, and then draws `first_weights`. `with_weights` makes
    a twin, which shares all that doesn't depend on the weights.
    """

    routes: list[Route]
    weights: Weights

    def __init__(self, blueprint: Blueprint) -> None:
        self.spec = blueprint.spec
        self.settings = blueprint.settings
        self.recipe = blueprint.recipe
        self.method = blueprint.method
        self.phrasebook = blueprint.phrasebook
        languages = self.spec.languages(blueprint.corpus, blueprint.lexicons)
        self.dataset = Dataset(blueprint.corpus, languages, blueprint.held_out)
        self.layout = Layout()
        self.constants = Constants()
        self.links: list[Link] = []
        self.wires: list[Wire] = []
        # The layers of each route's transformation net, by the route's name.
        self.nets: dict[str, list[Layer]] = {}
        # All the data that these weights have learned from. After an edit, it may not be the network's own.
        self.learned_from: tuple[TrainingData, ...] = ()
        self._cache: dict[Hashable, Any] = {}
        self._weights_cache: dict[Hashable, Any] = {}
        self._tapes = TapeCache()
        self._lasting_cache: dict[Hashable, Any] = {}
        self._needs_events = True

    # What each kind of network supplies.

    @property
    @abstractmethod
    def encoded_columns(self) -> list[str]:
        """The columns that have representations."""

    @abstractmethod
    def space(self, column: str) -> Group:
        """The hidden units on which a column is represented, or from which it is read."""

    @abstractmethod
    def encoding(self, column: str, structure: Structure) -> Item:
        """The tape whose result is the structure's representation. It records each `Cycle`."""

    @abstractmethod
    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        """Send representations, shaped (items, units), along the rest of a route, never told what should come out."""

    @abstractmethod
    def training_item(self, stage: Stage, row: int) -> Item | None:
        """The tape on which a stage learns a row, if it does."""

    # What a kind may change.

    def port_name(self, column: str) -> str:
        return column

    def word_units(self) -> dict[tuple[str, str], int]:
        """For each group's word that has a unit of its own, that unit."""
        return {}

    def word_vectors(self, column: str) -> Floats:
        """What each word of a column has learned to send to the hidden units, a row for each.

        By default, a word has a unit of its own among the first layer's inputs.
        """
        words = self.language(column).vocabulary.words
        return self.weights.matrix(self.layout.layers[0]).T[: len(words)].copy()

    def code_fingerprints(self, column: str) -> dict[str, str]:
        """For each word, a text that changes just if its code does. By default, a word has a unit of its own."""
        return {word: str(unit) for word, unit in self.language(column).vocabulary.number.items()}

    def reproduced_with(self, column: str) -> list[str]:
        """The columns that are auto-associated by this column's encoder and decoder, if it has those."""
        return []

    def is_softmax(self, layer: Layer) -> bool:
        return False

    def make_task(self, route: Route) -> Task:
        """Say what a route is asked to do."""
        kind = GiveBack if route.is_autoassociation else Answer if self.answers_in_one_word else Translate
        return kind(self.split, route.source, route.target, self.reproduced_with(route.source))

    def outputs(self, task: Task, rows: Ints) -> Iterable[Any]:
        """Give the output for each row of one of its tasks."""
        route = next(route for route in self.routes if self.task(route) is task)
        decodings = self.decodings(route, self.representations(route.source, rows))
        return (output for decoding in decodings for output in decoding.structures)

    def predictions(self, starts: Sequence[Structure]) -> Floats:
        """Give each next word's probability after each of some first words, shaped (starts, words)."""
        raise UserError('This network doesn\'t predict the next word. Make one with network="elman".')

    def stage_maps(self, stage: Stage) -> bool:
        """Whether a stage teaches the mappings between columns."""
        return True

    def stage_reproduces(self, stage: Stage) -> bool:
        """Whether a stage teaches auto-association, if the network does that at all."""
        return True

    @property
    def item_noun(self) -> str:
        """What to call an item, if "question" or "sentence" would mislead."""
        return ""

    def first_bias(self, layer: Layer) -> float:
        """Added to each of a layer's first biases."""
        return 0.0

    def training_rows(self, stage: Stage) -> list[int]:
        """The rows that a stage goes through in an epoch, if it `learns` them. One may come more than once."""
        rows: list[int] = np.flatnonzero(self.dataset.corpus.matching(stage.only)).tolist()
        return rows

    def learns(self, stage: Stage) -> Mask:
        """The rows that have a `training_item`. By default, those that are filled in and not held out."""
        learned: Mask = np.logical_and.reduce([~self.dataset.held_out, *self.dataset.filled.values()])
        return learned

    def presented(self, stage: Stage) -> Ints:
        """The row of each item of an epoch."""
        rows = np.array(self.training_rows(stage), np.int64)
        return rows[self.learns(stage)[rows]]

    def training_items(self, stage: Stage) -> Iterable[Item | None]:
        """One for each row that is `presented`."""
        return (self.training_item(stage, row) for row in self.presented(stage).tolist())

    @property
    def decodes_forward(self) -> bool:
        """Whether its decoder gives the first word first, and is fed each word that it gives."""
        return False

    @property
    def has_stop_marker(self) -> bool:
        return False

    # What follows from that.

    @property
    def answers_in_one_word(self) -> bool:
        return bool(self.spec.one_word_columns)

    def colour(self, column: str) -> int:
        """The number of the colour that stands for a column everywhere."""
        return self.spec.columns.index(column)

    def task(self, route: Route) -> Task:
        return kept(self._lasting_cache, route.name, lambda: self.make_task(route))

    @property
    def main_task(self) -> Task:
        """The task of its first route, whose score leads."""
        return self.task(self.routes[0])

    def is_translation(self, route: Route) -> bool:
        return not (route.is_autoassociation or self.answers_in_one_word)

    def cycles(self, column: str, structure: Structure) -> list[Cycle]:
        tape, _ = self.encoding(column, structure)
        return [event for event in tape.events if isinstance(event, Cycle)]

    def with_weights(self, weights: Weights) -> Self:
        twin = copy.copy(self)
        twin.weights = weights
        twin._weights_cache = {}
        return twin

    def trained_to(self, weights: Weights) -> Self:
        """As `with_weights`, for weights that have just learned from this network's data."""
        twin = self.with_weights(weights)
        if not any(data is self.training_data for data in self.learned_from):
            twin.learned_from = (*self.learned_from, self.training_data)
        return twin

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something once for this network, whatever its weights."""
        return kept(self._cache, key, make)

    def cached_for_weights(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something once for these weights."""
        return kept(self._weights_cache, key, make)

    def tape(self, key: Hashable, record: Callable[[], Tape]) -> Tape:
        """Record a tape once for all the items of one shape, which `key` stands for."""
        return self._tapes.get(key, record, self._needs_events)

    def prepare(self) -> None:
        """Fill the caches that go through the whole corpus, so that another thread needn't wait for them."""
        self.training_data.words()
        for route in self.routes:
            self.unseen(route)
            self.task(route).has_item(self.training_data, ())

    def release(self) -> None:
        """Free the bulk of what is cached, for a network that is put aside. It is made again if it is wanted."""
        self._tapes.clear()
        self._cache.clear()
        self.training_data.release()

    def language(self, column: str) -> Language:
        return self.dataset.languages[column]

    def route(self, name: str) -> Route:
        for route in self.routes:
            if route.name == name:
                return route
        names = ", ".join(route.name for route in self.routes)
        raise UserError(f'There is no route "{name}". The routes are: {names}.')

    def reading_route(self, port: str | None) -> Route:
        """The route that only decodes: through a port, by its name or a column's."""
        direct = [route for route in self.routes if not route.via]
        if port is None:
            return direct[0]
        for route in sorted(direct, key=lambda route: not route.is_autoassociation):
            if port in (route.target, self.port_name(route.target)):
                return route
        names = ", ".join(dict.fromkeys(self.port_name(route.target) for route in direct))
        raise UserError(f'There is no port "{port}". The ports are: {names}.')

    def link(self, layer: Layer) -> Link:
        return self.links[layer.index]

    def query(self, text: str, route: str | None = None) -> Query:
        """Read text for the first route that it fits, preferring a column that holds it. Raises `Refusal`."""
        candidates = [self.route(route)] if route else self.routes
        readings = Reader(self.dataset, [candidate.source for candidate in candidates], self.phrasebook).read(text)
        fitting = [Query(option, readings[option.source]) for option in candidates if option.source in readings]
        for query in fitting:
            if self.dataset.rows_of(query.route.source, query.structure):
                return query
        return fitting[0]

    def input_words(self) -> list[str]:
        vocabularies = (self.language(column).vocabulary for column in self.encoded_columns)
        return list(dict.fromkeys(word for vocabulary in vocabularies for word in vocabulary.words))

    def query_of(self, route: Route, row: int) -> Query:
        return Query(route, self.dataset.structures[route.source][row])

    def usable(self, route: Route) -> Mask:
        return self.task(route).usable

    def unseen(self, route: Route) -> Mask:
        return self.task(route).unseen

    @property
    def split(self) -> Split:
        """What the stages of its recipe present. Nothing else counts as trained on."""

        def find() -> Split:
            reproduced, mapped = np.zeros((2, len(self.dataset)), bool)
            for stage in self.recipe.stages:
                rows = np.array(self.training_rows(stage), np.int64)
                rows = rows[self.learns(stage)[rows]]
                reproduced[rows] |= self.stage_reproduces(stage)
                mapped[rows] |= self.stage_maps(stage) & ~self.dataset.held_out[rows]
            codes = {column: self.code_fingerprints(column) for column in self.dataset.structures}
            return Split(self.dataset, reproduced, mapped, codes)

        return kept(self._lasting_cache, Split, find)

    @property
    def training_data(self) -> TrainingData:
        """What training would learn from now. It is told by its identity, so it is never released."""
        return self.split.training_data

    def encode(self, column: str, structures: Sequence[Structure]) -> Floats:
        """Representations, shaped (structures, hidden units)."""
        return self._encoder(column, structures).evaluate(self.weights, self.space(column).size)

    def representations(self, column: str, rows: Ints) -> Floats:
        """As `encode`, for corpus rows that are asked for again and again."""
        structures = self.dataset.structures[column]
        key = column, rows.tobytes()
        program = self.cached(key, lambda: self._encoder(column, [structures[row] for row in rows]))
        return self.cached_for_weights(key, lambda: program.evaluate(self.weights, self.space(column).size))

    def decodings(self, route: Route, vectors: Floats) -> Iterator[Decoding]:
        """Decode any number of representations, some at a time."""
        step = _UNITS_AT_ONCE // max(layer.outputs for layer in self.layout.layers)
        for start in range(0, len(vectors), step):
            yield self.decode(route, vectors[start : start + step])

    def follow(self, query: Query) -> Decoding:
        return self.decode(query.route, self.encode(query.route.source, [query.structure]))

    def chain(self, layers: Sequence[Layer]) -> Program:
        """The tape that sends a given vector through some layers."""

        def record() -> Program:
            tape = Tape()
            tape.result = tape.given(layers[0].inputs)
            for layer in layers:
                tape.result = tape.apply(layer, tape.result, softmax=self.is_softmax(layer))
            return Program(self.constants, [(tape, [])])

        return self.cached(("chain", *(layer.index for layer in layers)), record)

    def through(self, layers: Sequence[Layer], vectors: Floats) -> Floats:
        """From vectors shaped (items, inputs), the last layer's, shaped (items, outputs)."""
        return self.chain(layers).evaluate(self.weights, layers[-1].outputs, vectors)

    def read_out(self, layer: Layer, codebook: Codebook, representations: Floats) -> Decoding:
        """Decoding for a network that answers in one word, through one layer."""
        count = len(representations)
        outputs = self.through([layer], representations)
        words = codebook.nearest(outputs)
        nowhere = np.zeros((count, 1), bool)
        level = Level(layer, np.arange(count), representations, outputs, words[:, None], nowhere, nowhere.astype("f4"))
        structures: list[Structure] = [(codebook.words[word],) for word in words.tolist()]
        return Decoding(structures, nowhere[:, 0], [level], codebook, [layer.outputs])

    def learn_answer(
        self, tape: Tape, layer: Layer, hidden: Vector, answers: Table, slot: int, weight: float = 1
    ) -> None:
        """Record how a network that answers in one word learns it."""
        output = tape.apply(layer, hidden, softmax=self.is_softmax(layer))
        target = tape.fetch(answers, slot)
        if self.method.is_end_to_end:
            tape.compare_cross_entropy(output, target, weight)
        else:
            tape.compare(output, target, weight)
        tape.learn()

    def epoch_rows(self, number: int) -> Ints:
        """What the recipe's stage of this number presents. It records no tape, so it is quick."""
        return self.cached(("presented", number), lambda: self.presented(self.recipe.stages[number]))

    def training(self, number: int) -> Training:
        """The items of the recipe's stage of this number."""
        stage, rows = self.recipe.stages[number], self.epoch_rows(number)
        if not len(rows):
            raise UserError(f'The stage "{stage.name}" has nothing to train on: hold less out.')
        program = self.cached(("stage", number), lambda: self._program(self._for_playing().training_items(stage)))
        return Training(program, rows)

    def first_weights(self) -> Weights:
        random = np.random.default_rng(self.settings.seed)
        span = self.recipe.weight_range
        weights = Weights(self.layout)
        for layer in self.layout.layers:
            weights.set_matrix(layer, random.uniform(-span, span, (layer.outputs, layer.inputs)))
            weights.set_bias(layer, random.uniform(-span, span, layer.outputs) + self.first_bias(layer))
            weights.set_alive(layer, np.ones(layer.outputs))
        return weights

    def add_layer(self, name: str, source: Group, target: Group, centred_from: int = 0) -> Layer:
        layer = self.layout.add(name, source.size, target.size, centred_from)
        if self.layout.size > MAX_WEIGHTS:
            raise UserError(f"A network may have {MAX_WEIGHTS:,} weights at most.")
        self.links.append(Link(layer, source, target))
        return layer

    def _encoder(self, column: str, structures: Sequence[Structure]) -> Program:
        twin = self._for_playing()
        return self._program(twin.encoding(column, structure) for structure in structures)

    def _for_playing(self) -> Self:
        """A twin whose tapes may be stripped."""
        twin = copy.copy(self)
        twin._needs_events = False
        return twin

    def _program(self, items: Iterable[Item | None]) -> Program:
        listed = []
        for item in interruptibly(items):
            assert item, "`learns` has a row for which `training_item` gives nothing."
            listed.append(item)
        return Program(self.constants, listed)
