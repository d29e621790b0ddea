"""What every kind of network can do."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, Self, TypeVar, cast

import numpy as np

from raamsim.data.corpus import Corpus
from raamsim.data.dataset import Dataset, Mask
from raamsim.data.language import Language
from raamsim.data.phrasings import Phrasebook
from raamsim.data.reading import Reader
from raamsim.data.training_data import TrainingData, TrainingRow
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats, Ints, Layer, Layout, Weights
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Constants, Tape
from raamsim.errors import UserError
from raamsim.limits import MAX_WEIGHTS
from raamsim.models.common.decoding import Codebook, Decoding, Level
from raamsim.models.common.events import Cycle
from raamsim.models.common.groups import Group, Link, Wire
from raamsim.models.common.methods import TrainingMethod
from raamsim.models.common.settings import Recipe, Settings, Stage
from raamsim.models.common.specs import Lexicons, NetworkSpec, Route

T = TypeVar("T")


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

    def fair_answers(self, query: Query) -> list[Structure]:
        """Where an input has no one right answer: all that would do, the likeliest first."""
        return []

    @property
    def item_noun(self) -> str:
        """What to call an item, if "question" or "sentence" would mislead."""
        return ""

    def first_bias(self, layer: Layer) -> float:
        """Added to each of a layer's first biases."""
        return 0.0

    def training_rows(self, stage: Stage) -> list[int]:
        """The rows that a stage presents in an epoch. One may come more than once."""
        return [int(row) for row in np.flatnonzero(self.dataset.corpus.matching(stage.only))]

    @property
    def decodes_forward(self) -> bool:
        """Whether its decoder gives the first word first, and is fed each word that it gives."""
        return False

    @property
    def has_stop_marker(self) -> bool:
        return False

    @property
    def learns_held_out_items(self) -> bool:
        """Whether it auto-associates them, leaving only the mapping between them unseen."""
        return False

    # What follows from that.

    @property
    def answers_in_one_word(self) -> bool:
        return bool(self.spec.one_word_columns)

    def colour(self, column: str) -> int:
        """The number of the colour that stands for a column everywhere."""
        return self.spec.columns.index(column)

    def score_name(self, route: Route) -> str:
        """The score that a route counts towards."""
        if route.is_autoassociation:
            return "autoassociate"
        return "translate" if self.is_translation(route) else "answer"

    def is_translation(self, route: Route) -> bool:
        return not (route.is_autoassociation or self.answers_in_one_word)

    def accepts(self, route: Route, row: int, output: Structure) -> bool:
        """Whether an output counts as right for a row."""
        is_wanted = output == self.dataset.structures[route.target][row]
        return is_wanted or output in self.fair_answers(self.query_of(route, row))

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
        if key not in self._cache:
            self._cache[key] = make()
        return cast(T, self._cache[key])

    def cached_for_weights(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something once for these weights."""
        if key not in self._weights_cache:
            self._weights_cache[key] = make()
        return cast(T, self._weights_cache[key])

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
        """The rows that have both an input and an answer for a route."""
        return self.dataset.filled[route.source] & self.dataset.filled[route.target]

    @property
    def training_data(self) -> TrainingData:
        """What training would learn from now."""
        return self.cached("training data", self._collect_training_data)

    def unseen(self, route: Route) -> Mask:
        """The held-out rows whose input this route is never trained on, in any row or as part of one."""

        def decide() -> Mask:
            unseen = self.dataset.held_out.copy()
            for row in np.flatnonzero(unseen).tolist():
                unseen[row] = not self.is_learned(self.query_of(route, row), self.training_data)
            return unseen

        return self.cached(("unseen", route.name), decide)

    def is_learned(self, query: Query, data: TrainingData) -> bool:
        """Whether training on `data` teaches the route an answer to this input."""
        return self.is_trained_item(query, data) or (query.route.is_autoassociation and self.is_part(query, data))

    def is_trained_item(self, query: Query, data: TrainingData) -> bool:
        route, structure = query
        if route.is_autoassociation:
            return any(data.has_item(column, structure) for column in self.reproduced_with(route.source))
        return data.has_input(route.source, route.target, structure)

    def is_part(self, query: Query, data: TrainingData) -> bool:
        """A RAAM auto-associates every prefix of a sentence, and every subtree of a tree, on its way."""
        column = query.route.source
        if self.language(column).valence:
            return any(data.has_subtree(other, query.structure) for other in self.reproduced_with(column))
        return any(data.has_prefix(other, query.structure) for other in self.reproduced_with(column))

    def encode(self, column: str, structures: Sequence[Structure]) -> Floats:
        """Representations, shaped (structures, hidden units)."""
        return self._encoder(column, structures).evaluate(self.weights, self.space(column).size)

    def representations(self, column: str, rows: Ints) -> Floats:
        """As `encode`, for corpus rows that are asked for again and again."""
        structures = self.dataset.structures[column]
        key = column, rows.tobytes()
        program = self.cached(key, lambda: self._encoder(column, [structures[row] for row in rows]))
        return self.cached_for_weights(key, lambda: program.evaluate(self.weights, self.space(column).size))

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

    def training(self, number: int) -> Training:
        """The items of the recipe's stage of this number."""
        return self.cached(("stage", number), lambda: self._training(self.recipe.stages[number]))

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

    def _collect_training_data(self) -> TrainingData:
        rows = []
        every_row = zip(*self.dataset.structures.values(), strict=True)
        for structures, is_held_out in zip(every_row, self.dataset.held_out.tolist(), strict=True):
            if self.learns_held_out_items or not is_held_out:
                rows.append(TrainingRow(structures, not is_held_out))
        codes = {column: self.code_fingerprints(column) for column in self.dataset.structures}
        return TrainingData(codes, frozenset(rows))

    def _training(self, stage: Stage) -> Training:
        rows, items = [], []
        for row in self.training_rows(stage):
            item = self.training_item(stage, row)
            if item:
                rows.append(row)
                items.append(item)
        if not items:
            raise UserError(f'The stage "{stage.name}" has nothing to train on: hold less out.')
        return Training(Program(self.constants, items), np.array(rows, np.int64))

    def _encoder(self, column: str, structures: Sequence[Structure]) -> Program:
        return Program(self.constants, [self.encoding(column, structure) for structure in structures])
