"""The base class of every kind of network."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from raamsim.data.asking import Phrasebook, Reader
from raamsim.data.corpus import Corpus, Mask
from raamsim.data.grammar.source import Grammar
from raamsim.data.language import Language
from raamsim.data.training_data import TrainingData
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints, Layer, Layout, Weights
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Constants, Tape, Vector
from raamsim.errors import UserError
from raamsim.interruption import interruptibly, kept
from raamsim.limits import MAX_WEIGHTS
from raamsim.models.common.decoding import Decoding
from raamsim.models.common.groups import Group, Link, Move, Wire
from raamsim.models.common.settings import Recipe, Settings, Stage, TrainingMethod
from raamsim.models.common.specs import Lexicons, NetworkSpec, Route
from raamsim.tasks.task import Split, Task

T = TypeVar("T")
# A decoding keeps every cycle's output, so it takes only as many items as have this many units together.
_UNITS_AT_ONCE = 50_000


class Query(NamedTuple):
    """An input, and the route that it should take."""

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


class Network(ABC):
    """A network with its weights, its data, and a task for each of its routes.

    A subclass adds its layers when it is made. Weights are never changed in place: `with_weights` makes a copy of
    the network, which shares all that doesn't depend on them.
    """

    # Whether a code of all ones is kept for marking where an item stops.
    has_stop_marker = False
    # If it is not 0, the hidden units run from about -span to span. Representations are rescaled to run from 0 to 1.
    span = 0.0
    # The settings that its base class reads. The registry adds them to those of its kind.
    task_settings: type[Settings] = Settings

    def __init__(self, blueprint: Blueprint) -> None:
        self.spec = blueprint.spec
        self.settings = blueprint.settings
        self.recipe = blueprint.recipe
        self.method = blueprint.method
        self.phrasebook = blueprint.phrasebook
        self.dataset = self.spec.dataset(blueprint.corpus, blueprint.lexicons, blueprint.held_out)
        self.routes = self.spec.every_route
        # The columns that are inputs, and so have representations.
        sources = {route.source for route in self.routes}
        self.encoded_columns = [column for column in self.dataset.structures if column in sources]
        self.layout = Layout()
        self.constants = Constants()
        self.links: list[Link] = []
        self.wires: list[Wire] = []
        self.copies: list[Move] = []
        # The layers of each route's transformation net, by the route's name.
        self.nets: dict[str, list[Layer]] = {}
        # All the data that these weights have learned from. After an edit, it may not be the network's own.
        self.learned_from: tuple[TrainingData, ...] = ()
        self._grammar = blueprint.grammar
        self._cache: dict[Hashable, Any] = {}
        self._weights_cache: dict[Hashable, Any] = {}
        # Training data is told apart by its identity, so `release` must leave the split and the tasks alone.
        self._lasting_cache: dict[Hashable, Any] = {}

    # What each kind of network must supply.

    @abstractmethod
    def space(self, column: str) -> Group:
        """Return the hidden units on which a column is represented, or from which it is read."""

    @abstractmethod
    def encoding(self, column: str, structure: Structure) -> Item:
        """Return the tape whose result is an input's representation, and the slots that it is played with."""

    @abstractmethod
    def training_item(self, stage: Stage, row: int) -> Item:
        """Return the tape on which a stage learns a row, and its slots. The row is one that the stage `learns`."""

    # A kind supplies `decode` if it holds a whole input in one vector, and otherwise `respond`.

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        """Send representations, shaped (items, units), along the rest of a route."""
        raise UserError("This network doesn't hold an input in one vector, so it can't decode a vector.")

    @property
    def can_decode(self) -> bool:
        """Whether the output comes from the input's representation alone, so that any such vector can be decoded."""
        return type(self).decode is not Network.decode

    def respond(self, route: Route, inputs: Sequence[Structure], keep: bool = False) -> Iterator[Decoding]:
        """Yield the outputs for some inputs, in one or more batches. `keep` says that they will be asked again."""
        vectors, step = self.encode(route.source, inputs, keep), self.items_at_once
        for start in range(0, len(vectors), step):
            yield self.decode(route, vectors[start : start + step])

    # What a kind may change.

    def outputs(self, task: Task, rows: Ints) -> Iterable[Any]:
        """Return the output for each row, in the form in which the task marks it."""
        inputs = self.dataset.structures[task.source]
        decodings = self.respond(self.route(task.name), [inputs[row] for row in rows.tolist()], keep=True)
        return (output for decoding in decodings for output in decoding.structures)

    def word_vectors(self, column: str) -> Floats:
        """Return what each word of a column has learned to send to the hidden units, a row for each word.

        By default, a word has a unit of its own among the first layer's inputs.
        """
        words = self.language(column).vocabulary.words
        return self.weights.matrix(self.layout.layers[0]).T[: len(words)].copy()

    def code_fingerprints(self, column: str) -> dict[str, str]:
        """Return, for each word, a text that changes only if its code does. By default, that is its unit's number."""
        return {word: str(unit) for word, unit in self.language(column).vocabulary.number.items()}

    def learns(self, stage: Stage) -> Mask:
        """Return the rows that a stage trains on. By default, they are filled in, not held out, and admitted."""
        filled = [self.dataset.filled[column] for column in self.spec.columns]
        return np.asarray(np.all([self.admitted(stage), ~self.dataset.held_out, *filled], axis=0))

    def admitted(self, stage: Stage) -> Mask:
        """Return the rows that have a stage's tags, and whose first column is within its limits of depth and length."""
        dataset, column = self.dataset, self.spec.columns[0]
        rows = dataset.corpus.matching(stage.only)
        for most, sizes in ((stage.most_depth, dataset.depths), (stage.most_length, dataset.lengths)):
            if most:
                rows &= np.array(sizes(column)) <= most
        return rows

    def presented(self, stage: Stage) -> Ints:
        """Return the row of each item of an epoch. Each row that the stage `learns` comes once or more."""
        return np.flatnonzero(self.learns(stage))

    def training_items(self, stage: Stage, rows: Ints) -> Iterable[Item]:
        """Return the items of an epoch, given the rows that are `presented`."""
        return (self.training_item(stage, row) for row in rows.tolist())

    # Building a network.

    def add_layer(
        self, name: str, source: Group, target: Group, centred_from: int = 0, softmax: bool = False, bias: float = 0
    ) -> Layer:
        """Add a layer between two groups of units. `bias` is added to each of its first biases.

        Under AdamW, the inputs from number `centred_from` on are treated as if they were centred on 0.5.
        """
        layer = self.layout.add(name, source.size, target.size, centred_from)
        if self.layout.size > MAX_WEIGHTS:
            raise UserError(f"A network may have {MAX_WEIGHTS:,} weights at most.")
        self.links.append(Link(layer, source, target, softmax, bias))
        return layer

    @cached_property
    def weights(self) -> Weights:
        return self.first_weights()

    def first_weights(self) -> Weights:
        """Draw the weights that training starts from."""
        random = np.random.default_rng(self.settings.seed)
        span = self.recipe.weight_range
        weights = Weights(self.layout)
        for link in self.links:
            layer = link.layer
            weights.set_matrix(layer, random.uniform(-span, span, (layer.outputs, layer.inputs)))
            weights.set_bias(layer, random.uniform(-span, span, layer.outputs) + link.first_bias)
            weights.set_alive(layer, np.ones(layer.outputs))
        return weights

    def with_weights(self, weights: Weights) -> Self:
        """Return a copy of this network that has other weights."""
        twin = copy.copy(self)
        twin.weights = weights
        twin._weights_cache = {}
        return twin

    def trained_to(self, weights: Weights) -> Self:
        """Return a copy with weights that have just learned from this network's data."""
        twin = self.with_weights(weights)
        if not any(data is self.training_data for data in self.learned_from):
            twin.learned_from = (*self.learned_from, self.training_data)
        return twin

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something once for this network, whatever its weights. Items of one shape share a tape in this way."""
        return kept(self._cache, key, make)

    def cached_for_weights(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something once for these weights."""
        return kept(self._weights_cache, key, make)

    def forward_tape(self, key: Hashable, record: Callable[[Tape], Vector]) -> Tape:
        """Return the tape that `record` fills, whose result is the vector that it returns. It is recorded only once."""

        def make() -> Tape:
            tape = Tape()
            tape.result = record(tape)
            return tape

        return self.cached(key, make)

    def learning_tape(self, key: Hashable, record: Callable[[Tape], object]) -> Tape:
        """Return the tape that `record` fills, at whose end all the layers learn. It is recorded only once."""

        def make() -> Tape:
            tape = Tape(self.layout.layers)
            record(tape)
            tape.learn()
            return tape

        return self.cached(key, make)

    def vector_program(self, key: Hashable, record: Callable[[Tape], Vector], slots: Sequence[int] = ()) -> Program:
        """Return the program of one `forward_tape` that starts from a given vector."""
        return self.cached(("program", key), lambda: Program(self.constants, [(self.forward_tape(key, record), slots)]))

    def release(self) -> None:
        """Free most of what is cached, for a network that is put aside. It is made again if it is wanted."""
        self._cache.clear()
        self.training_data.release()

    # Its parts.

    def language(self, column: str) -> Language:
        return self.dataset.languages[column]

    def link(self, layer: Layer) -> Link:
        return self.links[layer.index]

    @property
    def items_at_once(self) -> int:
        """How many items one decoding should take."""
        return _UNITS_AT_ONCE // max(layer.outputs for layer in self.layout.layers)

    def colour(self, column: str) -> int:
        """Return the number of the colour that stands for a column everywhere."""
        # A column that is not in the corpus has been worked out from it, as an input (0) or as an output (1).
        columns = self.spec.columns
        return columns.index(column) if column in columns else int(column not in self.encoded_columns)

    def route(self, name: str) -> Route:
        for route in self.routes:
            if route.name == name:
                return route
        names = ", ".join(route.name for route in self.routes)
        raise UserError(f'There is no route "{name}". The routes are: {names}.')

    # Its tasks and its training.

    def task(self, route: Route) -> Task:
        """Return the task of a route, which says what is right and what is unseen."""
        return kept(self._lasting_cache, route.name, lambda: self.spec.task(route, self.split, self._grammar))

    @property
    def tasks(self) -> list[Task]:
        """The task of each route."""
        return [self.task(route) for route in self.routes]

    @property
    def main_task(self) -> Task:
        """The task of the first route, whose score leads."""
        return self.task(self.routes[0])

    @property
    def split(self) -> Split:
        """The rows that the stages of its recipe learn. Nothing else counts as trained on."""

        def find() -> Split:
            reproduced, mapped = np.zeros((2, len(self.dataset)), bool)
            for stage in self.recipe.stages:
                learned = self.learns(stage)
                reproduced |= learned & self.spec.stage_reproduces(stage.task)
                mapped |= learned & self.spec.stage_maps(stage.task) & ~self.dataset.held_out
            codes = {column: self.code_fingerprints(column) for column in self.dataset.structures}
            return Split(self.dataset, reproduced, mapped, codes)

        return kept(self._lasting_cache, Split, find)

    @property
    def training_data(self) -> TrainingData:
        """The data that training would learn from now."""
        return self.split.training_data

    def epoch_rows(self, number: int) -> Ints:
        """Return the rows that the stage of this number presents. This records no tape, so it is quick."""
        return self.cached(("presented", number), lambda: self.presented(self.recipe.stages[number]))

    def training(self, number: int) -> Program:
        """Return the items of the stage of this number, ready for the kernel. `epoch_rows` has the row of each."""
        stage, rows = self.recipe.stages[number], self.epoch_rows(number)
        if not len(rows):
            raise UserError(f'The stage "{stage.name}" has nothing to train on: hold less out, or raise its limits.')
        return self.cached(("stage", number), lambda: self._program(self.training_items(stage, rows)))

    # Asking it.

    def query(self, text: str, route: str | None = None) -> Query:
        """Read a text for the first route that it fits, preferring a column that holds it. Raises `Refusal`."""
        candidates = [self.route(route)] if route else self.routes
        readings = Reader(self.dataset, [candidate.source for candidate in candidates], self.phrasebook).read(text)
        fitting = [Query(option, readings[option.source]) for option in candidates if option.source in readings]
        for query in fitting:
            if self.dataset.rows_of(query.route.source, query.structure):
                return query
        return fitting[0]

    def query_of(self, route: Route, row: int) -> Query:
        """Return the query that asks a row's input."""
        return Query(route, self.dataset.structures[route.source][row])

    def follow(self, query: Query) -> Decoding:
        """Return the response to one query."""
        return next(self.respond(query.route, [query.structure]))

    def encode(self, column: str, structures: Sequence[Structure], keep: bool = False) -> Floats:
        """Return representations, shaped (structures, hidden units). With `keep`, they are cached."""

        def record() -> Program:
            return self._program(self.encoding(column, structure) for structure in structures)

        size = self.space(column).size
        if not keep:
            return self.as_shown(record().evaluate(self.weights, size))
        key = "encoded", column, tuple(structures)
        return self.cached_for_weights(
            key, lambda: self.as_shown(self.cached(key, record).evaluate(self.weights, size))
        )

    def as_shown(self, hidden: Floats) -> Floats:
        """Turn the values of the hidden units into a representation, which runs from 0 to 1."""
        return hidden * (0.5 / self.span) + 0.5 if self.span else hidden

    def as_computed(self, representation: Floats) -> Floats:
        """Turn a representation into the values of the hidden units."""
        return representation * (2 * self.span) - self.span if self.span else representation

    def representations(self, column: str, rows: Ints) -> Floats:
        """Return the representations of some rows of the corpus, and cache them."""
        structures = self.dataset.structures[column]
        return self.encode(column, [structures[row] for row in rows.tolist()], keep=True)

    def chain(self, layers: Sequence[Layer]) -> Program:
        """Return the program that sends a given vector through some layers."""

        def record(tape: Tape) -> Vector:
            vector = tape.given(layers[0].inputs)
            for layer in layers:
                vector = tape.apply(layer, vector, softmax=self.link(layer).is_softmax)
            return vector

        return self.vector_program(("chain", *(layer.index for layer in layers)), record)

    def through(self, layers: Sequence[Layer], vectors: Floats) -> Floats:
        """Send vectors, shaped (items, inputs), through some layers, and return the last layer's outputs."""
        return self.chain(layers).evaluate(self.weights, layers[-1].outputs, vectors)

    def _program(self, items: Iterable[Item]) -> Program:
        return Program(self.constants, list(interruptibly(items)))
