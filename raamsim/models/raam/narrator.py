"""What the stepper says about a RAAM."""

import math

from raamsim.data.text import excerpt
from raamsim.data.trees import Path, Structure, bracketed
from raamsim.engine.layers import Layer
from raamsim.models.common.decoding import STOP, UNFINISHED, Decoding, Pop
from raamsim.models.common.events import Cycle
from raamsim.models.common.groups import Place
from raamsim.models.common.narrator import RAN_AWAY, Narrator, part_at
from raamsim.models.common.network import Query
from raamsim.models.common.trace import Move, Step
from raamsim.models.raam.network import Raam
from raamsim.models.raam.ports import EndTest
from raamsim.models.raam.tapes import PaperStep

_PENDING = "?"
_LONGEST_QUOTE = 24
_PAPER_STEPS = {
    PaperStep.FIRST_PORT: ("Give it back", "The decoder should give back just what went in: auto-association."),
    PaperStep.OTHER_PORT: ("Give it back", "The same again, now for the item's partner."),
    PaperStep.CROSS_TARGET: ("Give its partner too", "One pattern should give this input and its partner: confluence."),
    PaperStep.CROSS_TARGET_BACK: ("Give its partner too", "The same again, starting from the partner's encoder."),
}


class RaamNarrator(Narrator):
    network: Raam
    cycle_title = "Encode"

    def layer_title(self, layer: Layer) -> str:
        role, ports = super().layer_title(layer), set(self.network.ports.values())
        if layer in self.network.decoders.values():
            return "new decoder"
        owner = next((port for port in ports if layer in (port.encoder, port.decoder)), None)
        return f"{owner.name[0].upper()}{owner.name[1:]} {role}" if owner and len(ports) > 1 else role

    def pattern_name(self, column: str, structure: Structure, path: Path) -> str:
        language = self.network.language(column)
        if language.valence:
            return bracketed(part_at(structure, path), language.notation.brackets)
        words = language.show(structure[: path[0] + 1])
        return f"“{words}”" if words else "no words yet"

    def explain(self, step: Step, cycle: Cycle, query: Query) -> None:
        port = self.network.ports[cycle.column]
        step.label(port.space, [self.pattern_name(cycle.column, query.structure, cycle.path)])
        names = self.input_names(cycle, query.structure)
        if port.language.valence:
            entering = f"{' and '.join(excerpt(name, _LONGEST_QUOTE) for name in names)} enter side by side."
            if step.moves:
                entering += " A subtree enters as the pattern that it got earlier."
        else:
            word = "The start mark" if names[0] == STOP else f'The code of "{names[0]}"'
            beside = "the last pattern, copied back from the hidden units" if step.moves else "the empty pattern, nil"
            entering = f"{word} enters beside {beside}."
        step.text = f"{entering} The encoder squeezes these {port.input.size} numbers into {port.space.size}."

    def explain_learning(self, step: Step, events: list[object], wanted: list[str]) -> None:
        paper_steps = [event for event in events if isinstance(event, PaperStep)]
        if paper_steps:
            title, step.text = _PAPER_STEPS[paper_steps[-1]]
            step.title = f"{title} (the paper's step {paper_steps[-1].value})"
        elif any(group.role == "result" for group in step.targets):
            step.text = "The net's output should be the partner's representation. The RAAMs are frozen."
        else:
            step.title = "Compare"
            step.text = f"This turn of the decoder should give {' beside '.join(wanted)}."

    def decoding_steps(self, query: Query, decoding: Decoding, last: Step) -> list[Step]:
        network, route, pops = self.network, query.route, decoding.pops()
        test = network.end_test(route.target)
        # Where each pattern that is still to be decoded came out.
        origins: dict[Path, Place] = {}
        if net := network.nets.get(route.name):
            origins[()] = Place(network.link(net[-1]).target)
        steps: list[Step] = []
        for number, pop in enumerate(pops):
            _, hidden, output = network.link(pop.layer)
            if decoding.is_tree:
                text = _explain_tree_pop(pop, test)
                grown, marked = _grown_tree(pops[: number + 1]), pop.path
            else:
                text = _explain_sentence_pop(pop, test)
                grown, marked = _grown_sentence(pops[: number + 1])
            step = Step("decode", f"Decode {number + 1} of {len(pops)}", text, route.target, grown, marked)
            step.play(network, pop.layer, pop.input)
            step.words = [word for word in pop.words if word]
            if pop.path in origins:
                step.moves = [Move(pop.input, origins[pop.path], Place(hidden))]
            for child, (word, goes_on) in enumerate(zip(pop.words, pop.deeper, strict=True)):
                remainder = "the rest" if goes_on else "the end"
                step.labels[Place(output, child)] = word.text if word else remainder
                origins[(*pop.path, child)] = Place(output, child)
            step.film = [*steps[-1].film, (f"remainder {number}", pop.input)] if steps else [("whole", pop.input)]
            steps.append(step)
        if decoding.ran_away[0]:
            steps[-1].text += RAN_AWAY
        return steps


def _grown_sentence(pops: list[Pop]) -> tuple[Structure, Path]:
    """What has been decoded so far, and where the last pop lies in it."""
    words = [pop.words[0].text for pop in reversed(pops) if pop.words[0]]
    if words[0] == STOP:
        return tuple(words[1:]), (-1,)
    if pops[-1].deeper[1]:
        return (_PENDING, *words), (1,)
    return tuple(words), (0,)


def _grown_tree(pops: list[Pop]) -> Structure:
    built: dict[Path, Structure] = {}
    for pop in reversed(pops):
        children: list[str | Structure] = []
        for child, (word, goes_on) in enumerate(zip(pop.words, pop.deeper, strict=True)):
            if word:
                children.append(word.text)
            else:
                children.append(built.get((*pop.path, child), _PENDING if goes_on else UNFINISHED))
        built[pop.path] = tuple(children)
    return built[()]


def _explain_tree_pop(pop: Pop, test: EndTest) -> str:
    measure, values, threshold = "its last unit is", pop.tests, test.threshold
    if test.by == "distance":
        # The test is on the squared distance. The bars beside it show the distance itself, so this does too.
        measure, values, threshold = "its distance to a word is", list(map(math.sqrt, values)), math.sqrt(threshold)
    fates = []
    for word, value in zip(pop.words, values, strict=True):
        fates.append(f'"{word.text}" ({value:.2f})' if word else f"a subtree ({value:.2f})")
    return f"The decoder gives {', '.join(fates)}. A child is a word if {measure} under {threshold:.2f}."


def _explain_sentence_pop(pop: Pop, test: EndTest) -> str:
    word = pop.words[0]
    assert word
    if word.text == STOP:
        return "The nearest code is the start mark, so the sentence is complete."
    weakly = ", weakly" if word.weak else ""
    popped = f'The decoder takes off the word nearest to its output: "{word.text}"{weakly}.'
    if test.by == "marker":
        return f"{popped} That is not the start mark, so the rest is decoded next."
    side, verdict = ("over", "so there is more") if pop.deeper[1] else ("within", "so this is the end")
    return f"{popped} The rest is {pop.tests[1]:.2f} from empty, {side} {test.threshold:.2f}, {verdict}."
