"""A step of learning, unrolled. Where the error goes is read from the tape that the engine really plays."""

from dataclasses import dataclass

from raamsim.analysis.unrolling.turns import (
    Part,
    Pattern,
    Turn,
    Unrolling,
    encoding_turn,
    encoding_turns,
    label_of,
    split,
)
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats
from raamsim.engine.tape import Applied, Compared, Learned, Tape
from raamsim.models.common.decoding import Codebook
from raamsim.models.common.events import Blank, Copied, Cycle, Decoded, Gated, Heard, Transformed, as_shown
from raamsim.models.common.narrator import word_at
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Step

# The `step` of a turn that has been taken, and of one that is still to come.
TAKEN, TO_COME = 0, 1


@dataclass
class Correction:
    """The errors of the `judged` turns flow back. `reached` has each turn on their way, and how far along it is."""

    unrolling: Unrolling
    judged: list[Turn]
    reached: dict[Turn, int]
    stops: list[Pattern]  # The error gets as far as these, but not to the turns that made them.

    @property
    def moving_target(self) -> Pattern | None:
        """The encoder's pattern that is a target in this step, if one is."""
        for part in self.judged[0].parts:
            if isinstance(part, Pattern) and part.target and part.target.cycle:
                return part.target
        return None


def correction(network: Network, row: int, tape: Tape, step: Step) -> Correction:
    """The picture of one of the rehearsal's steps: the last decoder or net in it, and all that led there."""
    assert step.change
    reader = _TapeReader(network, row, step.change.frame)
    own = [event for event in step.events if isinstance(event, Applied)]
    # The whole stretch that ends in this step's weight change.
    has_met_step = False
    for event in tape.events:
        has_met_step = has_met_step or event is own[-1]
        if isinstance(event, Learned) and has_met_step:
            break
        reader.read(event)
    own_turns = [turn for turn, applied in reader.applied.items() if any(applied is event for event in own)]
    last = [turn for turn in own_turns if turn in reader.column_of][-1]
    unrolling = reader.unrolling_around(last)
    judged = [turn for turn in unrolling.decoding if turn in own_turns] or [last]
    if len(judged) == 1:
        _name_targets(judged[0], reader.wanted_words)
    reached = reader.reached_from(judged)
    given = {part for turn in reached for part in (turn.parts if turn in unrolling.encoding else [turn.whole])}
    stops = [turn.whole for turn in unrolling.encoding if turn not in reached and turn.whole in given]
    if stops:
        stops[-1].notes = ["error goes no further"]
    return Correction(unrolling, judged, reached, stops)


def _name_targets(turn: Turn, wanted_words: dict[Part, str]) -> None:
    for part in turn.parts:
        if part in wanted_words:
            part.notes = [f"target: “{wanted_words[part]}”"]
        elif isinstance(part, Pattern) and part.target:
            part.notes = [f"output (target: “{part.target.name}”)" if part.target.cycle else "output (target: empty)"]


class _TapeReader:
    """Makes a turn of each layer that a tape applies, joined up by their places in the frame."""

    def __init__(self, network: Network, row: int, frame: Floats) -> None:
        self.network, self.frame = network, frame
        self._task = network.task(network.routes[0])
        self._fair_answers = self._task.right_answers(network.query_of(network.routes[0], row).structure)
        self.structures: dict[str, Structure] = {name: items[row] for name, items in network.dataset.structures.items()}
        self.encodings: dict[str, list[Turn]] = {}
        self.applied: dict[Turn, Applied] = {}
        self.column_of: dict[Turn, str] = {}  # For the turns of decoders and nets: the column that they lead to.
        self.wanted_words: dict[Part, str] = {}
        self._nets: set[Turn] = set()
        self._maker: dict[Part, Turn] = {}
        self._pattern_at: dict[int, Pattern] = {}
        self._latest: Pattern | None = None
        self._doing: Cycle | Transformed | Decoded | None = None
        self._gated: Gated | None = None
        self._learning_step = 1

    def read(self, event: object) -> None:
        match event, self._doing:
            case Cycle() | Transformed() | Decoded(), _:
                self._doing = event
            case Learned(), _:
                self._learning_step += 1
            case Applied(), Cycle() as cycle:
                self._encode(event, cycle)
            case Applied(), Transformed(column):
                result = Pattern(event.output.of(self.frame))
                self._pattern_at[event.output.start] = result
                self._nets.add(self._add(event, column, [result]))
            case Gated(), Cycle() as cycle:
                whole = self._pattern_at[event.after.start] = self.encodings[cycle.column][-1].whole
                whole.values = as_shown(event.after.of(self.frame))
            case Gated(), _:
                self._gated = event
            case Applied(layer), Decoded(column, goal) if self.network.link(layer).target.role == "output":
                self._add(event, column, self._decoded_parts(event, column, goal))
            case Compared(output, target), _:
                pattern = self._pattern_at.get(output.start)
                if pattern and not pattern.cycle and output.width == len(pattern.values):
                    pattern.target = self._pattern_at.get(target.start) or Pattern(target.of(self.frame), "empty")

    def unrolling_around(self, turn: Turn) -> Unrolling:
        """The encoder, any net, and all of the decoding that this turn is a part of."""
        way = [turn]
        while not way[0].whole.cycle:
            way.insert(0, self._maker[way[0].whole])
        start = way[0].whole
        assert start.cycle
        source = start.cycle.column
        taken = self.encodings[source][: start.cycle.number + 1]
        unrolling = Unrolling(source, self.column_of[turn], self._with_turns_to_come(source, taken), start)
        unrolling.net = [earlier for earlier in way if earlier in self._nets]
        unrolling.decoding = [earlier for earlier in way if earlier not in self._nets][:1]
        for later in self.column_of:
            if unrolling.decoding and self._maker.get(later.whole) in unrolling.decoding:
                unrolling.decoding.append(later)
        return unrolling

    def reached_from(self, judged: list[Turn]) -> dict[Turn, int]:
        """The engine sends error into a vector only if it is `live` in this learning step."""
        reached = dict.fromkeys(judged, 0)
        waiting = list(judged)
        while waiting:
            turn = waiting.pop(0)
            if self.applied[turn].source.live != self._learning_step:
                continue
            for part in [turn.whole] if turn in self.column_of else turn.parts:
                maker = self._maker.get(part)
                if maker and maker not in reached and self.applied[maker].output.live == self._learning_step:
                    reached[maker] = reached[turn] + 1
                    waiting.append(maker)
        return reached

    def _encode(self, event: Applied, cycle: Cycle) -> None:
        if self.network.link(event.layer).target != self.network.space(cycle.column):
            return
        earlier = self.encodings.get(cycle.column, [])[: cycle.number]
        turn = encoding_turn(self.network, self.structures[cycle.column], cycle, event, self.frame, earlier)
        turn.step = TAKEN
        self.encodings[cycle.column] = [*earlier, turn]
        self.applied[turn] = event
        self._maker[turn.whole] = turn
        self._latest = self._pattern_at[event.output.start] = turn.whole

    def _add(self, event: Applied, column: str, parts: list[Part]) -> Turn:
        # A pattern with noise added has a new place in the frame.
        whole = self._pattern_at.get(event.source.start) or self._latest
        if self._gated:
            # The read-out ends a gated turn, which started from an earlier state and passes a new one on.
            whole = self._pattern_at[self._gated.before.start]
            self._pattern_at[self._gated.after.start] = Pattern(as_shown(self._gated.after.of(self.frame)))
            parts = [*parts, self._pattern_at[self._gated.after.start]]
        assert whole
        turn = Turn(event.layer, whole, parts, TAKEN)
        self.applied[turn] = event
        self.column_of[turn] = column
        self._maker |= dict.fromkeys(parts, turn)
        return turn

    def _decoded_parts(self, event: Applied, column: str, goal: Cycle | None) -> list[Part]:
        network, structure = self.network, self.structures[column]
        group, start = network.link(event.layer).target, event.output.start
        wanted: list[Heard | Blank | Copied | None] = list(goal.inputs) if goal else [None]
        parts: list[Part] = []
        for entering, values in zip(wanted, split(group, event.output.of(self.frame)), strict=True):
            if isinstance(entering, Blank | Copied):
                self._pattern_at[start] = Pattern(values)
                parts.append(self._pattern_at[start])
            else:
                codebook = _codebook(network, column)
                [word] = codebook.read(values[None], codebook.nearest(values[None]).tolist())
                wanted_word = word_at(structure, entering.path if entering else (0,))
                label = label_of(network, column, word.text, word)
                is_fair = network.answers_in_one_word and (word.text,) in self._fair_answers
                label.is_wrong = self._task.has_verdicts and word.text != wanted_word and not is_fair
                self.wanted_words[label] = label_of(network, column, wanted_word).text
                parts.append(label)
            start += len(values)
        return parts

    def _with_turns_to_come(self, column: str, taken: list[Turn]) -> list[Turn]:
        """So that the picture holds still from step to step."""
        every = encoding_turns(self.network, column, self.structures[column])
        stand_in: dict[Part, Part] = {later.whole: turn.whole for later, turn in zip(every, taken, strict=False)}
        for turn in every[len(taken) :]:
            turn.step = TO_COME
            turn.parts = [stand_in.get(part, part) for part in turn.parts]
        return taken + every[len(taken) :]


def _codebook(network: Network, column: str) -> Codebook:
    """How a column's words are read: any decoding into it says."""

    def find() -> Codebook:
        route = next(route for route in network.routes if route.target == column)
        return network.follow(network.query_of(route, int(network.usable(route).argmax()))).codebook

    return network.cached(("codebook", column), find)
