"""Builds the trace of an item, for answering and for learning, and writes its captions."""

from collections.abc import Mapping
from itertools import chain, repeat

from raamsim.data.trees import Path, Structure
from raamsim.engine.layers import Layer
from raamsim.engine.learner import WeightChange
from raamsim.engine.program import Item
from raamsim.engine.tape import Learned
from raamsim.models.common.decoding import STOP, Decoding, Pop, Word
from raamsim.models.common.groups import Move, Place
from raamsim.models.common.network import Network, Query
from raamsim.models.common.trace import Correction, Label, Part, Pattern, Step, Trace
from raamsim.models.common.trace_reader import END, TraceReader, quoted

_LETTERS = {"encode": "E", "transform": "T", "decode": "D"}


class Narrator:
    """Makes traces. As it is, it suits a network that reads words or a tree, and then answers in one word.

    A kind of network may override any method down to `answering`. Most kinds only add a sentence of `detail`.
    """

    encoding_title = "Cycle"
    encoding_actor, output_actor = "encoder", "decoder"
    answer_source = "the last pattern alone"  # What a lone answer is read from.
    encoder_name = "the encoder"  # What an error flows back to.
    shows_guesses = False  # Whether each step of encoding shows what would be answered from its result.

    def __init__(self, network: Network) -> None:
        self.network = network

    def label(self, column: str, word: str, reading: Word | None = None) -> Label:
        """Make the label of a word. A kind with marks of its own overrides this."""
        return Label(word, *END, True, reading) if word == STOP else Label(word, word, quoted(word), False, reading)

    def layer_title(self, layer: Layer) -> str:
        """Name the part of the network that a layer belongs to, in plain words."""
        titles = {"output": self.output_actor, "middle": "transformation net", "result": "transformation net"}
        return titles.get(self.network.link(layer).target.role, self.encoding_actor)

    def short_title(self, layer: Layer) -> str:
        """Name a layer in one word, for where there is little room."""
        if any(link.target.role == "inner" for link in self.network.links):  # Its encoder has several layers.
            return layer.name.split()[-1]
        return {"hidden": "encoder", "output": "decoder"}.get(self.network.link(layer).target.role, "net")

    def noun(self, column: str) -> str:
        """Say what the items of a column are, such as "sentence"."""
        return next((task for task in self.network.tasks if task.source == column), self.network.main_task).noun

    def name_actor(self, step: Step) -> None:
        """Set a step's `actor` and `letter`."""
        step.actor, step.letter = self.layer_title(step.layer), _LETTERS[step.phase]
        if "D" in self.network.language(step.column).vocabulary.number:  # It would be taken for the determiner.
            step.letter = step.phase[:2]

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        """Write the caption of a step of encoding, and any detail."""
        size, label, earlier = len(step.whole.values), step.label, step.pattern
        if self.network.language(step.column).is_tree or not label:
            deed = f"folds {phrases(step.inputs)} into one pattern of {size} numbers"
        elif not earlier:
            deed = f"turns {label.phrase} into a pattern of {size} numbers"
        elif not earlier.maker:
            deed = f"joins {label.phrase} to {earlier.phrase}, and gives {size} new numbers"
        elif not label.word:
            deed = "runs once more on its own output, with no word, before the answer is read"
        elif is_last:
            deed = f"adds {label.phrase}, and the whole {self.noun(step.column)} is in {size} numbers"
        else:
            deed = f"takes its own last output, adds {label.phrase}, and puts both into {size} numbers again"
        step.caption = f"The {step.actor} {deed}."

    def explain_decoding(self, steps: list[Step], pops: list[Pop]) -> None:
        """Write the captions of the steps of decoding, and any details."""
        [step] = steps
        step.title = "Answer"
        answer = phrases(step.outputs)
        step.caption = f"The {step.actor} reads {self.answer_source}, and its strongest answer is {answer}."
        step.detail = f"That output's activation is {step.words[0].candidates[0][1]:.2f}."

    def mark_mistakes(self, trace: Trace) -> None:
        """Mark the outputs that differ from `trace.expected`. Here, its words should come in order, and then STOP."""
        for step, word in zip(trace.decoding, chain(trace.expected, repeat(STOP)), strict=False):
            if step.label and step.label.word != word:
                # A lone answer has bars beside it, which show the runner-up.
                self.mark_wrong(trace, step.label, self.label(trace.target, str(word)), step.pattern is not None)

    def explain_learning(self, step: Step, events: list[object]) -> None:
        """Change the title of a step of learning, or give it a detail. `events` are those since the last change."""

    def way(self, query: Query) -> tuple[list[Step], Decoding]:
        """Return the steps from an input to its output, and the output. Here, all goes through one pattern."""
        encoding = self.encoding(query.route.source, query.structure)
        for step in encoding if self.shows_guesses else ():
            [answer] = self._onward(query, step.whole, self.network.decode(query.route, step.whole.values[None]))
            step.include([answer])
            step.guess = answer.label
        decoding = self.network.decode(query.route, encoding[-1].whole.values[None])
        return encoding + self._onward(query, encoding[-1].whole, decoding), decoding

    def answering(self, query: Query) -> Trace:
        """Trace an input through the encoder, any transformation net and the decoder, and mark its mistakes."""
        network, route = self.network, query.route
        steps, decoding = self.way(query)
        output, right = decoding.structures[0], network.task(route).right_answers(query.structure)
        expected = right[0] if right and output not in right else output
        trace = Trace(route.source, route.target, steps, expected=expected, measure=decoding.codebook.measure)
        trace.ran_away = bool(decoding.ran_away[0])
        if right:
            self.mark_mistakes(trace)
        if trace.ran_away:
            steps[-1].detail += " It does not find an end, so it is stopped here."
        return trace

    def reader(self, structures: Mapping[str, Structure]) -> TraceReader:
        """Return a reader of the events about these items, which are given by column."""
        return TraceReader(self.network, structures, self.label)

    def encoding(self, column: str, structure: Structure) -> list[Step]:
        """Return the steps that encode an item."""
        reader = self.reader({column: structure})
        reader.play(self.network.encoding(column, structure))
        self.describe_encoding(reader.steps)
        return reader.steps

    def describe_encoding(self, steps: list[Step]) -> None:
        """Give each step of one item's encoding its actor, title and caption."""
        for number, step in enumerate(steps, 1):
            self.name_actor(step)
            step.title = f"{self.encoding_title} {number} of {len(steps)}"
            if len(steps) == len(step.inputs) == 1:
                step.title = "Encode"
            self.explain_encoding(step, number == len(steps))

    def overview(self, query: Query, number: int | None = None) -> list[Step]:
        """Return one step of encoding, by default the last, and what each route does first with its result."""
        encoding = self.encoding(query.route.source, query.structure)
        steps = [encoding[-1 if number is None else min(number, len(encoding) - 1)]]
        routes = [route for route in self.network.routes if route.source == query.route.source]
        # The query's own route comes last, so that it is the one shown where two routes share a decoder.
        for route in routes if routes[-1] == query.route else [*routes, query.route]:
            decoding = self.network.decode(route, steps[0].whole.values[None], most_cycles=1)
            steps += self._onward(Query(route, query.structure), steps[0].whole, decoding)
        return steps

    def learning(self, row: int, item: Item, changes: list[WeightChange]) -> Trace:
        """Trace the training of one row, given the changes that its tape makes.

        There is a step for each change of the weights. If a change adds up several errors, each has a step first.
        """
        network, (tape, _) = self.network, item
        reader = self.reader({column: items[row] for column, items in network.dataset.structures.items()})
        ends = [at for at, event in enumerate(tape.events) if isinstance(event, Learned)]
        stretches = []
        for start, end, change in zip([0, *ends], ends, changes, strict=False):
            count = len(reader.steps)
            reader.read(tape.events[start:end], change.frame, change.before)
            stretches.append((reader.steps[count:], tape.events[start:end], change))
        for step in reader.steps:
            self.name_actor(step)
        self._mark_training_outputs(reader, row)

        steps = []
        for number, (own, events, change) in enumerate(stretches, 1):
            outputs = [step for step in own if step.phase == "decode" and step.path is not None]
            step = _learning_step(own, _correction(reader, own, number, change), self.encoder_name)
            if network.method.is_end_to_end and outputs:
                for output in outputs:
                    correction = _correction(reader, [output], number, change)
                    steps.append(_learning_step([output], correction, self.encoder_name))
                    steps[-1].title = "Compare"
                    self.explain_learning(steps[-1], [])
                step.targets, step.title = {}, "Change the weights"
                step.detail = "Each layer that learns in this stage changes once."
            else:
                self.explain_learning(step, events)
                result = "Then the weights change."
                if not change.differences():
                    result = "Every output is close enough already, so no weight changes."
                step.detail = f"{step.detail} {result}".strip()
            steps.append(step)
        return Trace(steps[0].column, steps[-1].column, steps, training_item=item)

    def mark_wrong(self, trace: Trace, part: Part, wanted: Label | str, has_runner_up: bool = True) -> None:
        """Mark a part as wrong. The first mistake gets a note: the word that was wanted, or else what is wrong."""
        part.is_wrong = True
        if trace.notes:
            return
        if isinstance(wanted, Label):
            is_end = wanted.word == STOP and not self.network.language(trace.target).is_tree
            wanted = "should end here" if is_end else f"should be {wanted.text}"
        trace.notes[part] = [wanted]
        if has_runner_up and isinstance(part, Label) and part.reading and len(part.reading.candidates) > 1:
            second, _ = part.reading.candidates[1]
            trace.notes[part].append(f"second choice: {self.label(trace.target, second).text}")

    def _onward(self, query: Query, pattern: Pattern, decoding: Decoding) -> list[Step]:
        """Return the steps from an encoder's pattern through any transformation net, and those of its `decoding`."""
        network, route = self.network, query.route
        reader = self.reader({route.target: ()})
        for layer in network.nets.get(route.name, []):
            step, group = Step("transform", route.source, query.structure, inputs=[pattern]), network.link(layer).target
            reader.play(network.chain([layer]).items[0], step, pattern.values)
            pattern = Pattern(step.units[group])
            reader.give_out(pattern, Place(group))
            self.name_actor(step)
            deed = "takes in the whole pattern at once"
            if group.role == "result":
                deed = "makes a new pattern, and never takes a word out or puts one in"
            step.title, step.caption = "Transform", f"The {step.actor} {deed}."

        pops, steps = decoding.pops(), []
        waiting: dict[Path, Pattern] = {(): pattern}
        for number, pop in enumerate(pops, 1):
            given, (_, hidden, output, *_) = waiting[pop.path], network.link(pop.layer)
            step = Step("decode", route.target, inputs=[given], title=f"Decode {number} of {len(pops)}")
            reader.play(network.chain([pop.layer]).items[0], step, pop.input)
            if given.place and given.place.group != hidden and not given.is_encoded:
                step.moves.append(Move(given.place, Place(hidden)))
            for child, word in enumerate(pop.words[: len(output.parts)]):
                values = pop.output[output.stretch(child)]
                part = self.label(route.target, word.text, word) if word else Pattern(values)
                reader.give_out(part, Place(output, child))
            waiting |= {(*pop.path, at): part for at, part in enumerate(step.outputs) if isinstance(part, Pattern)}
            self.name_actor(step)
            steps.append(step)
        if not steps[0].pattern and len(steps[0].outputs) == 1:
            steps[0].structure = query.structure  # A lone answer is shown beside its question.
            steps[0].column = route.source
        self.explain_decoding(steps, pops)
        return reader.steps

    def _mark_training_outputs(self, reader: TraceReader, row: int) -> None:
        """Mark each word that differs from its target, unless the task accepts it too."""
        route = self.network.routes[0]
        task = self.network.task(route)
        also_right = task.right_answers(self.network.query_of(route, row).structure)
        for step in reader.steps:
            is_lone_answer = step.phase == "decode" and step.path is None
            reads_whole_item = False
            if is_lone_answer and (maker := step.whole.maker) in reader.encoding_of:
                maker.guess, reads_whole_item = step.label, maker is reader.encoding_of[maker][-1]
            for label in step.outputs:
                if isinstance(label, Label) and label.target and task.has_verdicts:
                    is_accepted = reads_whole_item and (label.word,) in also_right
                    label.is_wrong = label.word != label.target.word and not is_accepted


def phrases(parts: list[Part]) -> str:
    """List what a sentence calls some parts, with "and" before the last."""
    *first, last = (part.phrase for part in parts)
    return f"{', '.join(first)} and {last}" if first else last


def _correction(reader: TraceReader, own: list[Step], number: int, change: WeightChange) -> Correction:
    """Work out where the error of some steps goes, in the tape's weight change of this number."""
    last = next(step for step in reversed(own) if step.phase != "encode")
    way = _way_through(reader, last)
    # The answers that are read from an encoder's other steps are no part of the way, but their errors count too.
    judged = [step for step in own if step.phase == "decode" and (step in way.steps or step.path is None)] or [last]

    # The engine sends error into a vector only if that vector is `live` in this weight change.
    reached, waiting = dict.fromkeys(judged, 0), list(judged)
    for step in waiting:
        if any(applied.source.live == number for applied in reader.applied[step]):
            for maker in (part.maker for part in step.inputs if isinstance(part, Pattern)):
                if maker and maker not in reached and reader.applied[maker][-1].output.live == number:
                    reached[maker] = reached[step] + 1
                    waiting.append(maker)
    taken_in = {part for step in reached for part in step.inputs}
    stops = [step.whole for step in way.encoding if step not in reached and step.whole in taken_in]

    if stops:
        way.notes[stops[-1]] = ["error goes no further"]
    for part in judged[0].outputs if len(judged) == 1 else ():
        if isinstance(part, Label) and part.target:
            way.notes[part] = [f"target: “{part.target.text}”"]
        elif isinstance(part, Pattern) and part.target:
            way.notes[part] = [f"output (target: {f'“{part.target.text}”' if part.target.maker else part.target.text})"]
    later = set(reader.steps[reader.steps.index(last) :])
    return Correction(way, judged, reached, stops, [step for step in way.encoding if step in later], change)


def _way_through(reader: TraceReader, step: Step) -> Trace:
    """Return the encoding, any transformation, and all of the decoding that a step of a training tape belongs to."""
    onward = [step]
    while (maker := onward[0].whole.maker) and maker.phase != "encode":
        onward.insert(0, maker)
    assert maker, "A decoder must be given an earlier step's result."
    decoding = [earlier for earlier in onward if earlier.phase == "decode"][:1]
    for later in reader.steps:
        if later.phase == "decode" and later.whole.maker in decoding:
            decoding.append(later)
    net = [earlier for earlier in onward if earlier.phase == "transform"]
    steps = [*reader.encoding_of[maker], *net, *decoding]
    return Trace(maker.column, step.column, steps, expected=step.structure)


def _learning_step(own: list[Step], correction: Correction, encoder: str) -> Step:
    """Join the steps that lead to one comparison, or to one change of the weights, into a step of learning."""
    shown = next((step for step in reversed(own) if step.phase == "encode"), own[0])
    step = Step("learn", shown.column, shown.structure, shown.path, correction=correction, title="Learn")
    step.include(own)

    encoding, reached = correction.way.encoding, correction.reached
    count = sum(earlier in reached for earlier in encoding)
    if len(correction.judged) > 1:
        reach = f"flow back through {encoder}" if count else "flow back as far as the frozen encoder"
        step.caption = f"The errors of all the steps are added up, {reach}, and change the weights once."
        return step
    if not count:
        reach = "corrects it alone" if len(reached) == 1 else "flows back no further than the net"
        reach += ", as the encoder is frozen"
    elif count == len(encoding):
        reach = f"goes back to {encoder}"
    elif count == 1:
        reach = "flows back through one step of the encoder"
    else:
        reach = "flows back through every step that led here"
    [judged] = correction.judged
    targets = phrases([part.target for part in judged.outputs if part.target])
    step.caption = f"The {judged.actor} should give {targets}; the error {reach}."
    return step
