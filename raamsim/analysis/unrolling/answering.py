"""An input on its way to an answer, with each output set beside what it should have been."""

import numpy as np

from raamsim.analysis.answers import Answer
from raamsim.analysis.unrolling.turns import (
    END,
    NOTHING_LEFT,
    START,
    Label,
    Part,
    Pattern,
    Turn,
    Unrolling,
    encoding_turns,
    label_of,
)
from raamsim.data.trees import Path
from raamsim.models.common.decoding import STOP, Decoding
from raamsim.models.common.network import Network


def unroll(network: Network, answer: Answer) -> Unrolling:
    """The answer must be this network's. The turns are numbered as the narrator's steps are."""
    route, structure = answer.query
    encoding = encoding_turns(network, route.source, structure)
    unrolling = Unrolling(route.source, route.target, encoding, encoding[-1].whole)
    pattern = unrolling.start
    for layer in network.nets.get(route.name, []):
        result = Pattern(network.through([layer], pattern.values[None])[0])
        unrolling.net.append(Turn(layer, pattern, [result]))
        pattern = result
    unrolling.decoding = _decoding_turns(network, route.target, pattern, answer.decoding)
    for step, turn in enumerate(unrolling.turns):
        turn.step = step
    if answer.expected and network.decodes_forward:
        _judge_in_order(network, unrolling, answer)
    elif answer.expected:
        _judge(network, unrolling, answer)
    return unrolling


def _decoding_turns(network: Network, column: str, first: Pattern, decoding: Decoding) -> list[Turn]:
    is_tree = bool(network.language(column).valence)
    pattern_at: dict[Path, Pattern] = {(): first}
    turns = []
    for pop in decoding.pops():
        parts: list[Part] = []
        outputs = np.split(pop.output, np.cumsum(decoding.widths)[:-1])
        for child, (word, values) in enumerate(zip(pop.words, outputs, strict=True)):
            if word:
                parts.append(label_of(network, column, word.text, word))
                continue
            name = "the rest" if pop.deeper[child] else NOTHING_LEFT
            pattern_at[(*pop.path, child)] = Pattern(values, "a subtree" if is_tree else name)
            parts.append(pattern_at[(*pop.path, child)])
        turns.append(Turn(pop.layer, pattern_at[pop.path], parts))
    return turns


def _judge_in_order(network: Network, unrolling: Unrolling, answer: Answer) -> None:
    """A decoder that goes forward has no patterns for targets: only the words, and then the end mark."""
    column = unrolling.target
    wanted = answer.structure if answer.is_right else network.language(column).parse(answer.expected[0])
    is_explained = False
    for at, turn in enumerate(unrolling.decoding):
        label, word = turn.label, str(wanted[at]) if at < len(wanted) else STOP
        assert label
        if mistake := _mistake(label, label_of(network, column, word), goes_on=False):
            label.is_wrong = True
            label.notes = [] if is_explained else [mistake, *_runner_up(network, column, label)]
            is_explained = True


def _judge(network: Network, unrolling: Unrolling, answer: Answer) -> None:
    """Give each decoded pattern its target, and mark what is wrong. The first mistake is explained."""
    wanted_text = answer.text if answer.is_right else answer.expected[0]
    if network.answers_in_one_word:
        label = unrolling.decoding[0].label
        if label and not answer.is_right:
            label.is_wrong = True
            label.notes = [f"should be {wanted_text}"]
        return
    wanted = encoding_turns(network, unrolling.target, network.language(unrolling.target).parse(wanted_text))
    wanted_turn_of = {turn.whole: turn for turn in wanted}
    goes_on = {turn.whole for turn in unrolling.decoding}
    first = unrolling.decoding[0].whole
    if unrolling.net:
        first.target = wanted[-1].whole
    is_explained = False
    for turn in unrolling.decoding:
        target = wanted[-1].whole if turn.whole is first else turn.whole.target
        if target not in wanted_turn_of:
            # Past the place where it should have stopped, every word is one too many.
            for part in turn.parts:
                part.is_wrong = isinstance(part, Label) and not part.is_mark
            continue
        for part, wanted_part in zip(turn.parts, wanted_turn_of[target].parts, strict=True):
            if isinstance(part, Pattern) and isinstance(wanted_part, Pattern):
                part.target = wanted_part
            mistake = _mistake(part, wanted_part, part in goes_on or answer.ran_away)
            # Where a mark ends a sentence, a wrong end is that word's mistake, and not the remainder's too.
            follows_mark = isinstance(part, Pattern) and part.target and network.has_stop_marker
            if mistake and not follows_mark:
                part.is_wrong = True
                part.notes = [] if is_explained else [mistake, *_runner_up(network, unrolling.target, part)]
                is_explained = True


def _mistake(part: Part, wanted: Part, goes_on: bool) -> str:
    """What should have come instead, or "" if this is right so far."""
    if isinstance(wanted, Label):
        if isinstance(part, Label) and (part.text, part.is_mark) == (wanted.text, wanted.is_mark):
            return ""
        return "should end here" if wanted.text in (START, END) else f"should be {wanted.text}"
    if isinstance(part, Label):
        return "should be a subtree"
    should_go_on = wanted.cycle is not None
    if goes_on == should_go_on:
        return ""
    return "ends too soon" if should_go_on else "should end here"


def _runner_up(network: Network, column: str, part: Part) -> list[str]:
    if isinstance(part, Label) and part.reading and len(part.reading.candidates) > 1:
        second, _ = part.reading.candidates[1]
        return [f"runner-up: {label_of(network, column, second).text}"]
    return []
