"""RAAMs with any number of ports, and the transformation nets between them."""

from dataclasses import replace
from hashlib import blake2b

import numpy as np

from raamsim.data.corpus import Corpus, Mask
from raamsim.data.trees import Structure, subtrees
from raamsim.engine.layers import Floats, Ints, Layer
from raamsim.engine.program import Item
from raamsim.engine.tape import Tape
from raamsim.errors import UserError
from raamsim.interruption import interruptibly
from raamsim.models.common.decoding import Decoding, Level
from raamsim.models.common.groups import Group, Move, Place
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.settings import Stage
from raamsim.models.common.specs import Route
from raamsim.models.raam.ports import NIL_VALUE, STACK_PART, EndTest, Port, SequencePort, Shape, TreePort
from raamsim.models.raam.spec import RaamRecipe, RaamSettings, RaamSpec
from raamsim.models.raam.tapes import Crossing, Encoding, PaperRecipe, QuickRecipe, Side

_CALIBRATION_ITEMS = 500
# A tree's child is a word if its flag, or its squared distance to a code, is under this.
_WORD_THRESHOLD = 0.5


class Raam(Network):
    """One or more RAAMs. `ports` has each column's port, and `decoders` has any route's new decoder."""

    spec: RaamSpec
    settings: RaamSettings
    recipe: RaamRecipe

    def __init__(self, blueprint: Blueprint) -> None:
        settings = blueprint.settings
        assert isinstance(settings, RaamSettings)
        if settings.shuffle_pairs:
            blueprint = blueprint._replace(corpus=_mismatched(blueprint.corpus, settings.split_seed))
        super().__init__(blueprint)
        if not any(filled.any() for filled in self.dataset.filled.values()):
            raise UserError("Every cell of the data is empty.")
        self.ports: dict[str, Port] = {}
        spaces = _spaces(self.spec, settings.hidden)
        for spec in self.spec.ports:
            lexicon, space = blueprint.lexicons[spec.lexicon], spaces[spec.name]
            if spec.valence:
                port: Port = TreePort(self, spec, lexicon, space, has_marker=spec.notation.nodes == "ragged")
            else:
                port = SequencePort(self, spec, lexicon, space, has_marker=settings.stop_marker)
            self.ports |= dict.fromkeys(spec.reads, port)
        self.has_stop_marker = any(port.has_marker for port in self.ports.values())
        self.nets = {route.name: self._add_net(route) for route in self.routes if route.via == "net"}
        self.decoders = {route.name: self._add_decoder(route) for route in self.routes if route.via == "decoder"}
        self._one = self.constants.add([1.0])

    def space(self, column: str) -> Group:
        return self.ports[column].space

    def word_vectors(self, column: str) -> Floats:
        """Return each word's code times the encoder's weights. In a tree, each child's place is taken in turn."""
        port = self.ports[column]
        codes = port.codebook.codes[: len(port.language.vocabulary.words)]  # The stop marker is last.
        matrix = self.weights.matrix(port.encoder)
        places = range(port.language.valence or 1)
        return np.hstack([codes @ matrix[:, port.input.stretch(place)].T for place in places])

    def code_fingerprints(self, column: str) -> dict[str, str]:
        port = self.ports[column]
        codes = port.codebook.codes.astype("<f4")
        every, size = codes.tobytes(), codes[0].nbytes
        starts = zip(port.language.vocabulary.words, range(0, len(every), size), strict=False)  # No stop marker.
        return {word: blake2b(every[at : at + size], digest_size=8).hexdigest() for word, at in starts}

    def encoding(self, column: str, structure: Structure) -> Item:
        port = self.ports[column]
        shape, slots = port.shape(structure)
        side = Side(column, port, shape)
        tape = self.forward_tape(("encoding", column, shape), lambda tape: Encoding(tape, side).encode_all().latest)
        return tape, slots

    def learns(self, stage: Stage) -> Mask:
        filled = self.dataset.filled
        if stage.task == "transform":
            wanted = [filled[route.source] & filled[route.target] for route in self.routes if route.via]
        else:
            wanted = list(filled.values())
        learned: Mask = self.admitted(stage) & np.any(wanted, axis=0)
        takes_all = self.settings.autoassociate_all and stage.task != "transform"
        return learned if takes_all else learned & ~self.dataset.held_out

    def training_item(self, stage: Stage, row: int) -> Item:
        is_held_out = bool(self.dataset.held_out[row])
        shapes: list[tuple[str, Shape, int]] = []
        slots: list[int] = []
        for column, port in self.ports.items():
            structure = self.dataset.structures[column][row]
            if structure:
                shape, words = port.shape(structure)
                shapes.append((column, shape, len(slots)))
                slots += words
        key = "training", stage.task, is_held_out, *shapes
        return self.cached(key, lambda: self._record(stage.task, shapes, is_held_out)), slots

    def decode(self, route: Route, representations: Floats, most_cycles: int = 0) -> Decoding:
        port = self.ports[route.target]
        net = self.nets.get(route.name)
        vectors = self.through(net, representations) if net else representations
        test = self.end_test(route.target)
        most = most_cycles or 2 * int(self._lengths(route.target).max()) + 2  # With more cycles, it has run away.
        # Each turn decodes one level of every item at once. `owners` says whose each vector is.
        owners = np.arange(len(vectors))
        node_counts = np.ones(len(vectors), np.int64)
        ran_away = np.zeros(len(vectors), bool)
        levels: list[Level] = []
        layer = self.decoders.get(route.name, port.decoder)
        while len(owners):
            outputs = self.through([layer], vectors)
            words, deeper, tests = port.read(outputs, test)
            np.add.at(node_counts, owners, deeper.sum(axis=1))
            ran_away |= node_counts > most
            levels.append(Level(layer, owners, vectors, outputs, words, deeper, tests))
            goes_on = deeper & ~ran_away[owners, None]
            if isinstance(port, TreePort):
                deeper[:] = goes_on
                vectors = outputs.reshape(*deeper.shape, -1)[goes_on]
            else:
                vectors = outputs[goes_on[:, STACK_PART], port.widths[0] :]
            owners = owners[np.nonzero(goes_on)[0]]
            layer = port.decoder
        structures = port.assemble(levels, ran_away)
        return Decoding(structures, ran_away, levels, port.codebook, port.widths, isinstance(port, SequencePort))

    def end_test(self, column: str) -> EndTest:
        port = self.ports[column]
        if not isinstance(port, SequencePort):
            return EndTest("flag" if self.method.is_end_to_end else "distance", _WORD_THRESHOLD)
        if port.has_marker:
            return EndTest("marker")
        return self.cached_for_weights(("end", column), lambda: EndTest("nil", self._nil_radius(column, port)))

    def _lengths(self, column: str) -> Ints:
        """Return the number of nodes in each row."""

        def count() -> Ints:
            port, items = self.ports[column], self.dataset.structures[column]
            if isinstance(port, TreePort):
                return np.array([len(subtrees([item])) if item else 0 for item in interruptibly(items)])
            return np.array([len(item) + port.has_marker if item else 0 for item in items])

        return self.cached(("lengths", column), count)

    def _nil_radius(self, column: str, port: SequencePort) -> float:
        """Return the distance from nil that best tells the training sentences' last remainders from the others."""
        arriving, lengths = [], []
        for route in self.routes:
            if route.target != column or route.via:
                continue
            rows = np.flatnonzero(self.task(route).usable & ~self.task(route).unseen)
            rows = rows[:: len(rows) // _CALIBRATION_ITEMS + 1]
            arriving.append(self.representations(route.source, rows))
            lengths.append(self._lengths(column)[rows])
        vectors, words_left = np.vstack(arriving), np.concatenate(lengths)
        # An end at distance 0, and a remainder at the greatest distance, keep the radius between those.
        distances, is_end = [np.zeros(1, np.float32)], [np.ones(1, bool)]
        while len(words_left):
            outputs = self.through([port.decoder], vectors)
            distances.append(port.distance_to_nil(outputs))
            is_end.append(words_left == 1)
            goes_on = words_left > 1
            vectors = outputs[goes_on, port.widths[0] :]
            words_left = words_left[goes_on] - 1
        # Going up through the distances, each last remainder gains a point and each other loses one.
        all_distances = np.concatenate([*distances, [NIL_VALUE]])
        order = np.argsort(all_distances, kind="stable")
        gain = np.where(np.concatenate([*is_end, [False]])[order], 1, -1).cumsum()
        best = int(gain[:-1].argmax())
        return float(all_distances[order[best : best + 2]].mean())

    def _record(self, task: str, shapes: list[tuple[str, Shape, int]], is_held_out: bool) -> Tape:
        sides = {column: Side(column, self.ports[column], shape, slot) for column, shape, slot in shapes}
        crossings = [] if is_held_out else self._crossings(task, sides)
        added = [layer for net in self.nets.values() for layer in net] + list(self.decoders.values())
        tape = Tape(added if task == "transform" else self.layout.layers)
        recipe: QuickRecipe | PaperRecipe = PaperRecipe(tape, self.recipe)
        if self.method.is_end_to_end:
            recipe = QuickRecipe(tape, self.recipe, self._one)
        if task != "transform":
            recipe.associate(list(sides.values()), crossings, early=task == "predictive")
        else:
            used = dict.fromkeys(side for crossing in crossings for side in (crossing.source, crossing.target))
            recipe.transform(list(used), crossings)
        return tape

    def _crossings(self, task: str, sides: dict[str, Side]) -> list[Crossing]:
        """Return the mappings that a task learns from an item. The item must have both ends of each."""
        crossings = []
        for route in self.routes:
            if route.is_autoassociation or not {route.source, route.target} <= sides.keys():
                continue
            source, target = sides[route.source], sides[route.target]
            # Under confluence a net is left aside, unless all that it would join is one space to itself.
            can_meet = not route.via or source.port.space != target.port.space
            if route.via and task in ("coupled", "transform"):
                net, decoder = self.nets.get(route.name, ()), self.decoders.get(route.name)
                crossings.append(Crossing(source, target, net, decoder))
            elif task in ("confluence", "predictive", "coupled") and can_meet:
                _require_one_size(route, source.port.space.size, target.port.space.size)
                if Crossing(source, target) not in crossings:
                    crossings.append(Crossing(source, target))
        return crossings

    def _add_net(self, route: Route) -> list[Layer]:
        source, target = self.space(route.source), self.space(route.target)
        result = Group(f"{route.name} output", "result", None, target.parts)
        self.copies.append(Move(Place(result), Place(target)))
        if not route.hidden:
            return [self.add_layer(f"{route.name} net", source, result)]
        middle = Group.plain(f"{route.name} hidden", "middle", None, route.hidden)
        return [
            self.add_layer(f"{route.name} net 1", source, middle),
            self.add_layer(f"{route.name} net 2", middle, result),
        ]

    def _add_decoder(self, route: Route) -> Layer:
        port = self.ports[route.target]
        output = replace(port.output, label=f"{route.name} out", colour=self.colour(route.target))
        self.copies += port.copies_back(output)
        return self.add_layer(f"{route.name} decoder", self.space(route.source), output)


def _require_one_size(route: Route, source: int, target: int) -> None:
    if source != target:
        raise UserError(
            f'hidden: the ports of "{route.name}" are joined directly, so they need the same '
            f"number of hidden units, not {source} and {target}."
        )


def _spaces(spec: RaamSpec, hidden: int) -> dict[str, Group]:
    """Return each port's hidden units. Ports that a route joins directly share one group."""
    for route in spec.routes:
        if not route.via:
            source, target = spec.port_of(route.source), spec.port_of(route.target)
            _require_one_size(route, source.hidden or hidden, target.hidden or hidden)
    spaces = {}
    for name, ports in spec.sharers().items():
        first = ports[0]
        is_only = len(ports) == len(spec.ports)
        label = "representation" if is_only else f"{first.name} representation"
        colour = None if len(ports) > 1 or is_only else spec.columns.index(first.reads[0])
        spaces[name] = Group.plain(label, "hidden", colour, first.hidden or hidden)
    return spaces


def _mismatched(corpus: Corpus, seed: int) -> Corpus:
    """Return the corpus with each column but the first shuffled separately."""
    random = np.random.default_rng([seed, 1])
    columns = list(zip(*corpus.rows, strict=True))
    for at in range(1, len(corpus.columns)):
        columns[at] = tuple(columns[at][row] for row in random.permutation(len(corpus.rows)))
    return corpus.replace(rows=[list(row) for row in zip(*columns, strict=True)])
