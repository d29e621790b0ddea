"""The RAAM as a kind: its settings, its defaults, and the captions of its steps."""

import math
from collections import Counter
from functools import partial

import numpy as np

from raamsim.analysis import probes
from raamsim.analysis.probes import best_unit
from raamsim.analysis.scores import outcome
from raamsim.data.corpus import ItemSource
from raamsim.data.text import capitalised
from raamsim.data.trees import Path, Structure
from raamsim.engine.layers import Layer
from raamsim.models.common.decoding import STOP, UNFINISHED, Pop, Word
from raamsim.models.common.kind import Architecture, Measurements, NetworkKind
from raamsim.models.common.narrator import Narrator, phrases
from raamsim.models.common.trace import Label, Part, Pattern, Step, Trace
from raamsim.models.common.trace_reader import START
from raamsim.models.raam.designs import DESIGNS, TASKS, RaamStageRules, advice, design
from raamsim.models.raam.network import Raam
from raamsim.models.raam.ports import STACK_PART, EndTest
from raamsim.models.raam.spec import RaamRecipe, RaamSettings, RaamSpec
from raamsim.models.raam.tapes import PaperStep
from raamsim.tasks.task import GiveBackTask, TranslateTask

_NO_CHILD = "(none)", "no child"
_FILLER = "nil"  # The usual word for a child that a node lacks.
_PENDING = "?"
_PAPER_STEPS = {
    PaperStep.FIRST_PORT: ("Give it back", "Giving back the same thing that went in is called auto-association."),
    PaperStep.OTHER_PORT: ("Give it back", "The same steps now run for the item's partner."),
    PaperStep.CROSS_TARGET: (
        "Give its partner too",
        "One pattern should give both this input and its partner. That is called confluence.",
    ),
    PaperStep.CROSS_TARGET_BACK: ("Give its partner too", "The same steps now run from the partner's encoder."),
}


class RaamNarrator(Narrator):
    network: Raam
    encoding_title = "Encode"

    def label(self, column: str, word: str, reading: Word | None = None) -> Label:
        """Make a word's label. The stop marker starts a sentence, or stands for a child that a node lacks."""
        if word == STOP:
            return Label(word, *(_NO_CHILD if self.network.language(column).is_tree else START), True, reading)
        label = super().label(column, word, reading)
        label.is_mark = word == _FILLER
        return label

    def layer_title(self, layer: Layer) -> str:
        role, ports = super().layer_title(layer), set(self.network.ports.values())
        if layer in self.network.decoders.values():
            return "new decoder"
        owner = next((port for port in ports if layer in (port.encoder, port.decoder)), None)
        return f"{capitalised(owner.name)} {role}" if owner and len(ports) > 1 else role

    def name_actor(self, step: Step) -> None:
        super().name_actor(step)
        if step.phase == "decode" and step.layer in self.network.decoders.values():
            step.letter = "N"

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        step.detail = f"Its inputs are {self.network.link(step.layer).source.size} numbers in all."

    def explain_decoding(self, steps: list[Step], pops: list[Pop]) -> None:
        column = steps[0].column
        test, is_tree = self.network.end_test(column), self.network.language(column).is_tree
        for count, (step, pop) in enumerate(zip(steps, pops, strict=True), 1):
            for part, goes_on in zip(step.outputs, pop.deeper, strict=True):
                if isinstance(part, Pattern):
                    part.text = part.phrase = "a subtree" if is_tree else "the rest" if goes_on else "nothing left"
            if is_tree:
                step.structure, step.path = _tree_so_far(pops[:count]), pop.path
                _explain_tree_pop(step, pop, test)
            else:
                step.structure, step.path = _sentence_so_far(pops[:count])
                _explain_sentence_pop(step, pop, test, is_last=count == len(steps))

    def mark_mistakes(self, trace: Trace) -> None:
        """Compare each step of decoding with the step that encodes the same part of the expected item."""
        expected, decoded = self.encoding(trace.target, trace.expected)[-1].whole, trace.decoding[0].whole
        if trace.net:
            decoded.target = expected
        goes_on = {step.whole for step in trace.decoding}
        for step in trace.decoding:
            target = expected if step.whole is decoded else step.whole.target
            if not (target and target.maker):
                # Past the place where it should have stopped, every word is one too many.
                for part in step.outputs:
                    part.is_wrong = isinstance(part, Label) and not part.is_mark
                continue
            for part, wanted in zip(step.outputs, target.maker.inputs, strict=True):
                self._compare(trace, part, wanted, goes_on=part in goes_on or trace.ran_away)

    def explain_learning(self, step: Step, events: list[object]) -> None:
        if paper_steps := [event for event in events if isinstance(event, PaperStep)]:
            title, step.detail = _PAPER_STEPS[paper_steps[-1]]
            step.title = f"{title} (the paper's step {paper_steps[-1].value})"
        elif any(group.role == "result" for group in step.targets):
            step.detail = "The net's target is the partner's pattern."

    def _compare(self, trace: Trace, part: Part, wanted: Part, goes_on: bool) -> None:
        if isinstance(wanted, Label):
            if not (isinstance(part, Label) and part.word == wanted.word):
                self.mark_wrong(trace, part, wanted)
        elif isinstance(part, Label):
            self.mark_wrong(trace, part, "should be a subtree")
        else:
            part.target = wanted
            # Where a mark ends a sentence, a wrong end is that word's mistake, and not the remainder's too.
            if goes_on != wanted.is_encoded and not self.network.ports[trace.target].has_marker:
                self.mark_wrong(trace, part, "should end here" if goes_on else "ends too soon")


def _sentence_so_far(pops: list[Pop]) -> tuple[Structure, Path]:
    """Return the words that have been decoded, and the place of the last pop's word among them."""
    words = [pop.words[0].text for pop in reversed(pops) if pop.words[0]]
    if words[0] == STOP:
        return tuple(words[1:]), (-1,)
    if pops[-1].deeper[STACK_PART]:
        return (_PENDING, *words), (1,)
    return tuple(words), (0,)


def _tree_so_far(pops: list[Pop]) -> Structure:
    built: dict[Path, Structure] = {}
    for pop in reversed(pops):
        children: list[str | Structure] = []
        for child, (word, goes_on) in enumerate(zip(pop.words, pop.deeper, strict=True)):
            children.append(word.text if word else built.get((*pop.path, child), _PENDING if goes_on else UNFINISHED))
        built[pop.path] = tuple(children)
    return built[()]


def _explain_tree_pop(step: Step, pop: Pop, test: EndTest) -> None:
    measure, values, threshold = "its last unit is", pop.tests, test.threshold
    if test.by == "distance":
        # The test is on the squared distance. The bars beside it show the distance itself, so this does too.
        measure, values, threshold = "its distance to a word is", list(map(math.sqrt, values)), math.sqrt(threshold)
    measured = ", ".join(f"{part.phrase} ({value:.2f})" for part, value in zip(step.outputs, values, strict=True))
    step.caption = f"The {step.actor} unfolds one pattern into {phrases(step.outputs)}."
    step.detail = f"A child is a word if {measure} under {threshold:.2f}: {measured}."


def _explain_sentence_pop(step: Step, pop: Pop, test: EndTest, is_last: bool) -> None:
    label, goes_on = step.label, pop.deeper[STACK_PART]
    assert label and label.reading
    if label.word == STOP:
        deed = "finds the start mark, so the sentence is complete"
    elif not is_last:
        deed = f"takes off {label.phrase}, and keeps the rest for its own next step"
    elif goes_on:
        deed = f"takes off {label.phrase} and still finds no end, so it is stopped here"
    else:
        deed = f"takes off {label.phrase}, and what is left looks empty, so it stops"
    step.caption = f"The {step.actor} {deed}."
    step.detail = f"That is the code nearest to its output{', but the match is weak' if label.reading.weak else ''}."
    if test.by != "marker":
        side, verdict = ("over", "there is more") if goes_on else ("within", "this is the end")
        distance = pop.tests[STACK_PART]
        step.detail += f" The rest is {distance:.2f} from empty, {side} {test.threshold:.2f}, so {verdict}."


def measure(network: Raam, source: ItemSource) -> Measurements:
    """Return what Chrisman reports: weak words in training, errors and near misses in the test, and negation units."""
    counts = Counter[str]()
    for route in network.routes:
        task, marked = network.task(route), outcome(network, route)
        rows, is_unseen, score = marked.rows, task.unseen[marked.rows], task.score_name
        trained = [marked.inputs[at] for at in np.flatnonzero(~is_unseen)]
        decodings = network.respond(route, trained, keep=True) if trained else ()
        counts[f"weak_words.{score}"] += sum(int(decoding.weak_counts().sum()) for decoding in decodings)
        if is_unseen.any():
            wrong = np.flatnonzero(is_unseen & ~marked.right)
            counts[f"errors.{score}"] += len(wrong)
            counts[f"near_misses.{score}"] += sum(task.is_near_miss(rows[at], marked.outputs[at]) for at in wrong)
    return dict(counts) | _polarity(network)


def _polarity(network: Raam) -> Measurements:
    """Search for a unit that codes negation: in all the items, and for "want" and "have" alone."""
    if not {"polarity", "predicate"} <= network.dataset.tags.keys():
        return {}
    items = probes.labelled_items(network, network.encoded_columns[0])
    verbs = [predicate for predicate in set(items.tags["predicate"]) if predicate.startswith(("want", "have"))]
    everywhere = best_unit("negation_unit.all", network, items, "polarity", "negative")
    for_verbs = best_unit("negation_unit.want_have", network, items.where("predicate", verbs), "polarity", "negative")
    return everywhere | for_verbs


_PAIRS = "english\tspanish\nthe dog runs\tel perro corre\nthe cat sleeps\tel gato duerme"
_TREE_PAIRS = "(not (p and q))\t((not p) or (not q))\n(not (p or q))\t((not p) and (not q))"


_joined = partial(Architecture, "raam", design=design, takes_codes=True)
_apart = partial(Architecture, "transform", design=partial(design, by_transformation=True), takes_codes=True)
RAAM = NetworkKind(
    name="raam",
    spec=RaamSpec,
    network=Raam,
    tasks=(GiveBackTask, TranslateTask),
    ways_to_learn=tuple(TASKS),
    settings=RaamSettings,
    recipe=RaamRecipe,
    narrator=RaamNarrator,
    measure=measure,
    designs=DESIGNS,
    rules=RaamStageRules(),
    architectures=(
        _joined("Pairs: RAAMs that translate through one pattern", "pairs", TranslateTask, _PAIRS, advice=advice),
        _apart("Pairs: separate RAAMs and transformation nets", "pairs", TranslateTask, _PAIRS, advice=advice),
        _joined("Sentences: a sequential RAAM", "sentences", GiveBackTask, "the dog runs\nthe old cat sleeps"),
        _joined("Trees: a tree RAAM", "trees", GiveBackTask, "((the dog) runs)\n((the (old cat)) sleeps)"),
        _apart("Pairs of trees: RAAMs and transformation nets", "trees", TranslateTask, _TREE_PAIRS),
    ),
)
