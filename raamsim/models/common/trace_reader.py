"""Reads the events of a tape, with the numbers that the engine computed for them, into the steps of a trace."""

from collections.abc import Callable, Mapping

import numpy as np

from raamsim.data.text import excerpt
from raamsim.data.trees import Path, Structure, bracketed
from raamsim.engine.layers import Floats, Weights
from raamsim.engine.program import Item, trace
from raamsim.engine.tape import Applied, Compared
from raamsim.models.common.decoding import STOP, Codebook
from raamsim.models.common.events import Blank, Copied, Cycle, Decoded, Heard, Inner, Produced, Reused, Transformed
from raamsim.models.common.groups import Move, Place
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Label, Part, Pattern, Step, Sum

_LONGEST_QUOTE = 32


# For each mark that stands in a word's place: what a picture shows, and what a sentence says.
START, END, PAUSE = ("(start)", "the start mark"), ("(end)", "the end mark"), ("(pause)", "no word")


def quoted(text: str, longest: int = _LONGEST_QUOTE) -> str:
    """Put a user's text in curly quotes, shortened if it is long."""
    return f"“{excerpt(text, longest)[1:-1]}”"


def part_at(structure: Structure, path: Path) -> str | Structure:
    """Return the word or the subtree that a path leads to, or STOP if there is none."""
    part: str | Structure = structure
    for child in path:
        if not 0 <= child < len(part):
            return STOP
        part = part[child]
    return part


class TraceReader:
    """Collects `steps` from events. `structures` has each column's item, and `label` makes a word's label."""

    def __init__(self, network: Network, structures: Mapping[str, Structure], label: Callable[..., Label]) -> None:
        self.network, self.structures, self.label = network, structures, label
        self.steps: list[Step] = []
        self.applied: dict[Step, list[Applied]] = {}
        # For each step of encoding, all the steps that encode the same item with it.
        self.encoding_of: dict[Step, list[Step]] = {}
        self._encodings: dict[str, list[Step]] = {}
        self._pattern_at: dict[int, Pattern] = {}  # By its place in the frame.
        self._opening: Cycle | Transformed | Decoded | None = None
        self._frame, self._weights = np.zeros(0, np.float32), network.weights
        self._has_produced = False

    def play(self, item: Item, step: Step | None = None, given: Floats | None = None) -> None:
        """Play a tape forward and read it. A tape that starts no step of its own is read into `step`."""
        if step:
            self._begin(step)
            self._opening = None
        weights = self.network.weights
        self.read(item[0].events, trace(self.network.constants, item, weights, given), weights)

    def read(self, events: list[object], frame: Floats, weights: Weights) -> None:
        """Read some events, whose numbers are in `frame` and were computed with `weights`."""
        self._frame, self._weights = frame, weights
        for event in events:
            match event:
                case Cycle() | Transformed() | Decoded():
                    self._open(event)
                case Heard():
                    self._take_in(event)
                case Reused(vector):
                    self.steps[-1].inputs.append(self._pattern_at[vector.start])
                case Inner(name, vector):
                    self.steps[-1].inner[name] = vector.of(frame)
                case Produced():
                    self._read_result(event)
                case Applied():
                    self._read_layer(event)
                case Compared():
                    self._read_target(event)

    def give_out(self, part: Part, place: Place) -> None:
        """Add an output to the latest step."""
        step = self.steps[-1]
        if isinstance(part, Pattern):
            part.maker, part.place = step, place
        step.outputs.append(part)
        step.holds[place] = part

    def _begin(self, step: Step) -> None:
        self.steps.append(step)
        self.applied[step], self._has_produced = [], False

    def _open(self, event: Cycle | Transformed | Decoded) -> None:
        self._opening, structure = event, self.structures[event.column]
        if isinstance(event, Decoded):
            self._begin(Step("decode", event.column, structure, event.cycle.path if event.cycle else None))
        elif isinstance(event, Cycle):
            self._begin(Step("encode", event.column, structure, event.path))
            if not event.number:
                self._encodings[event.column] = []
            self.encoding_of[self.steps[-1]] = self._encodings[event.column]
            self._encodings[event.column].append(self.steps[-1])
            for entering in event.inputs:
                self._take_in(entering)

    def _take_in(self, entering: Heard | Blank | Copied) -> None:
        step, place = self.steps[-1], entering.place
        part: Part
        if isinstance(entering, Heard):
            part = self._label_at(step.column, entering.path)
        elif isinstance(entering, Copied):
            part = self._encodings[step.column][entering.number].whole
            step.moves.append(Move(Place(self.network.space(step.column)), place))
        elif place.group.has_word_units:
            part = Label("", *PAUSE, is_mark=True)
        else:
            part = Pattern(np.full(place.group.parts[place.part][1], entering.level, np.float32), entering.name)
            part.phrase = "an empty pattern"
        step.inputs.append(part)
        step.holds[place] = part

    def _label_at(self, column: str, path: Path) -> Label:
        if path[0] < 0:
            return Label(STOP, *START, is_mark=True)
        return self.label(column, str(part_at(self.structures[column], path)))

    def _read_layer(self, event: Applied) -> None:
        opening, (_, source, target, *_) = self._opening, self.network.link(event.layer)
        if isinstance(opening, Transformed):
            self._begin(Step("transform", opening.column, self.structures[opening.column]))
        step = self.steps[-1]
        vectors = (vector.of(self._frame) for vector in (event.source, event.net, event.output))
        summed = step.sums[target] = Sum(event.layer, self._weights, *vectors)
        for group, values in ((source, summed.source), (target, summed.output)):
            step.units[group] = self.network.as_shown(values) if group.role == "hidden" else values
        self.applied[step].append(event)
        if isinstance(opening, Cycle):
            self._show_fixed_inputs(step, summed)
            if target == self.network.space(step.column) and not self._has_produced:
                step.outputs.clear()
                self._give_result(summed.output, event.output.start)
        elif opening:
            if not step.inputs:
                # A pattern with noise added has a new place in the frame. It is then the latest result.
                step.inputs.append(self._pattern_at.get(event.source.start) or self.steps[-2].whole)
            if isinstance(opening, Transformed):
                self._pattern_at[event.output.start] = Pattern(summed.output)
                self.give_out(self._pattern_at[event.output.start], Place(target))
            elif target.role == "output":
                self._read_outputs(event, opening.cycle)

    def _show_fixed_inputs(self, step: Step, summed: Sum) -> None:
        """Fill in the inputs that no earlier step made: fixed patterns, and words that enter by fixed weights."""
        _, source, target, *_ = self.network.link(summed.layer)
        fixed = [wire.origin for wire in self.network.wires if wire.destination == target]
        for (group, number), part in step.holds.items():
            if isinstance(part, Label) and group in fixed:
                step.units[group] = np.array([name == part.word for name in group.unit_names], np.float32)
            elif isinstance(part, Pattern) and group == source and not part.maker:
                part.values = summed.source[group.stretch(number)]
                if np.ptp(part.values):
                    part.phrase = f"the pattern left by {part.text}"
                else:
                    part.text = "empty"

    def _read_result(self, event: Produced) -> None:
        step, values = self.steps[-1], event.vector.of(self._frame)
        if step.phase == "encode" and not self._has_produced:
            step.outputs.clear()
        self._has_produced = True
        self._give_result(self.network.as_shown(values), event.vector.start)

    def _give_result(self, values: Floats, start: int) -> None:
        """Add the pattern that the latest step leaves on the hidden units."""
        step = self.steps[-1]
        pattern = self._pattern_at[start] = Pattern(values)
        space, language = self.network.space(step.column), self.network.language(step.column)
        if step.phase == "encode" and step.path is not None:
            if language.is_tree:
                words = bracketed(part_at(step.structure, step.path), language.notation.brackets)
            else:
                words = language.show(step.structure[: step.path[0] + 1])
            pattern.text, phrase = (words, quoted(words)) if words else START
            pattern.phrase = f"the pattern for {phrase}"
        step.units[space] = values
        self.give_out(pattern, Place(space))

    def _read_outputs(self, event: Applied, goal: Cycle | None) -> None:
        """Cut a decoder's output into the words and patterns that `goal` took in, or else read one word from it."""
        step, group = self.steps[-1], self.network.link(event.layer).target
        passed_on, step.outputs = step.outputs, []
        for number, wanted in enumerate(goal.inputs if goal else [None]):
            units = group.stretch(number)
            values = event.output.of(self._frame)[units]
            part: Part
            if isinstance(wanted, Blank | Copied):
                part = self._pattern_at[event.output.start + units.start] = Pattern(values)
            else:
                part = self._nearest_label(step.column, values)
                part.target = self._label_at(step.column, wanted.path) if wanted else None
            self.give_out(part, Place(group, number))
        step.outputs += passed_on

    def _nearest_label(self, column: str, values: Floats) -> Label:
        network = self.network

        def find_codebook() -> Codebook:
            route = next(route for route in network.routes if route.target == column)
            return network.follow(network.query_of(route, int(network.task(route).usable.argmax()))).codebook

        codebook = network.cached(("codebook", column), find_codebook)
        [word] = codebook.read(values[None], codebook.nearest(values[None]).tolist())
        return self.label(column, word.text, word)

    def _read_target(self, event: Compared) -> None:
        """Note the target and the error of the latest layer's units, if those are what is compared."""
        step, target = self.steps[-1], event.target.of(self._frame)
        applied = self.applied[step][-1]
        group, start = self.network.link(applied.layer).target, event.output.start - applied.output.start
        if step.phase == "encode" or not 0 <= start < group.size:
            return
        targets, errors = step.targets.setdefault(group, (np.zeros(group.size, "f4"), np.zeros(group.size, "f4")))
        units, miss = slice(start, start + event.output.width), target - event.output.of(self._frame)
        targets[units], errors[units] = target, np.where(np.abs(miss) >= event.tolerance, miss, 0)

        pattern = self._pattern_at.get(event.output.start)
        if pattern and len(pattern.values) == len(target):
            pattern.target = self._pattern_at.get(event.target.start) or Pattern(target, "empty", "an empty pattern")
        elif step.label and not step.label.target:
            step.label.target = self._nearest_label(step.column, target)
