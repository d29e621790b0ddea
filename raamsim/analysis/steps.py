"""One input's way through a network, cycle by cycle, read from the engine's own frames."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from raamsim.data.text import excerpt
from raamsim.data.trees import Path, Structure, bracketed, nodes
from raamsim.engine.layers import Floats, Layer, Weights
from raamsim.engine.learner import Change
from raamsim.engine.program import trace
from raamsim.engine.tape import Applied
from raamsim.models.allen.network import Recurrent
from raamsim.models.common.decoding import STOP, UNFINISHED, Decoding, Pop, Word
from raamsim.models.common.network import Group, Network, Query
from raamsim.models.raam.network import Raam

PENDING = "?"


class Sum(NamedTuple):
    """How a group's units got their values."""

    layer: Layer
    weights: Weights
    source: Floats
    net: Floats
    output: Floats


class Move(NamedTuple):
    """A pattern is copied from one stretch of units to another. Each is (group, part)."""

    pattern: Floats
    origin: tuple[Group, int]
    destination: tuple[Group, int]


class Node(NamedTuple):
    """A cycle of encoding: its parts in words, and the part of the structure that it covers."""

    parts: list[str]
    text: str
    path: Path


@dataclass
class Step:
    """What the picture shows at one step. `marked` is a path in the tree, or a word's place."""

    phase: str
    title: str
    text: str
    column: str
    structure: Structure
    marked: Path | None = None
    units: dict[Group, Floats] = field(default_factory=dict)
    sums: dict[Group, Sum] = field(default_factory=dict)
    labels: dict[tuple[Group, int], str] = field(default_factory=dict)
    moves: list[Move] = field(default_factory=list)
    film: list[tuple[str, Floats]] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    # For a learning step: each compared group's target, and its error after the tolerances.
    targets: dict[Group, tuple[Floats, Floats]] = field(default_factory=dict)
    change: Change | None = None

    def show(self, network: Network, event: Applied, frame: Floats, weights: Weights | None = None) -> Sum:
        link = network.link(event.layer)
        values = event.source.of(frame), event.net.of(frame), event.output.of(frame)
        found = Sum(event.layer, weights or network.weights, *values)
        self.units |= {link.source: found.source, link.target: found.output}
        self.sums[link.target] = found
        return found

    def label(self, group: Group, parts: list[str]) -> None:
        self.labels |= {(group, number): part for number, part in enumerate(parts)}


def steps(network: Network, query: Query) -> list[Step]:
    """Encoding, any transformation, and then decoding."""
    found = encoding_steps(network, query)
    vector = found[-1].units[network.space(query.route.source)]
    decoding = network.decode(query.route, vector[None])
    found += _transformation_steps(network, query, vector)
    if isinstance(network, Raam):
        return found + list(_decoding_steps(network, query, decoding))
    return [*found, _answer_step(network, query, decoding, found[-1])]


def encoding_steps(network: Network, query: Query) -> list[Step]:
    column, structure = query.route.source, query.structure
    item = network.encoding(column, structure)
    frame = trace(network.constants, item, network.weights)
    events = [event for event in item[0].events if isinstance(event, Applied)]
    found: list[Step] = []
    for event, node in zip(events, cycles(network, column, structure), strict=True):
        step = Step("encode", f"Encode {len(found) + 1} of {len(events)}", "", column, structure, node.path)
        hidden = step.show(network, event, frame).output
        step.film = [*(found[-1].film if found else []), (node.text, hidden)]
        if isinstance(network, Recurrent):
            _explain_listening(network, query, step, node, len(found))
        else:
            _explain_encoding(network, step, node, event.layer)
        found.append(step)
    return found


def cycles(network: Network, column: str, structure: Structure) -> list[Node]:
    """In the order in which the network's tapes take them."""
    language = network.language(column)
    if language.valence:
        found = []
        for path, node in nodes(structure):
            parts = [bracketed(child, language.notation.brackets) for child in node]
            found.append(Node(parts + [STOP] * (language.valence - len(node)), language.show(node), path))
        return found
    words = [str(word) for word in structure]
    if isinstance(network, Recurrent):
        heard = [Node([word], word, (at,)) for at, word in enumerate(words)]
        return [*heard, Node([""], "(no word)", (len(words),))]
    words = [STOP] * network.settings.stop_marker + words
    so_far = ["nil", *(f"⟨{' '.join(words[: at + 1])}⟩" for at in range(len(words)))]
    first = len(structure) - len(words)
    return [Node([word, so_far[at]], so_far[at + 1], (first + at,)) for at, word in enumerate(words)]


def hear(network: Recurrent, step: Step, word: str) -> None:
    """Show the input unit of a word, or of none."""
    step.units[network.input] = np.array([name == word for name in network.input.unit_names], np.float32)
    step.label(network.input, [word or "(none)"])


def overview(network: Network, query: Query, cycle: int | None = None) -> Step:
    """One picture: a cycle of encoding, by default the last, and each decoder's reading of it."""
    encoded = encoding_steps(network, query)
    step = encoded[-1 if cycle is None else min(cycle, len(encoded) - 1)]
    step.moves, hidden = [], step.units[network.space(query.route.source)]
    others = [route for route in network.routes if route.source == query.route.source]
    for route in [*others, query.route]:
        for part in _transformation_steps(network, Query(route, query.structure), hidden):
            step.units |= part.units
            step.sums |= part.sums
        pop = network.decode(route, hidden[None], most_cycles=1).pops()[0]
        _replay(network, step, pop.layer, pop.input)
        step.label(network.link(pop.layer).target, [word.text if word else "" for word in pop.words])
    step.units[network.space(query.route.source)] = hidden
    return step


def _replay(network: Network, step: Step, layer: Layer, vector: Floats) -> Sum:
    item = network.chain([layer]).items[0]
    event = item[0].events[0]
    assert isinstance(event, Applied)
    return step.show(network, event, trace(network.constants, item, network.weights, vector))


def _explain_encoding(network: Network, step: Step, node: Node, layer: Layer) -> None:
    _, source, hidden = network.link(layer)
    step.label(source, node.parts)
    step.label(hidden, [node.text])
    patterns = np.split(step.units[source], np.cumsum([width for _, width in source.parts])[:-1])
    earlier = [at for at, part in enumerate(node.parts) if part in {text for text, _ in step.film[:-1]}]
    step.moves = [Move(patterns[at], (hidden, 0), (source, at)) for at in earlier]
    if network.language(step.column).valence:
        copied = " A subtree enters as the pattern that it got earlier." if earlier else ""
        entering = f"{' and '.join(excerpt(part, 24) for part in node.parts)} enter side by side.{copied}"
    else:
        word = "The stop marker" if node.parts[0] == STOP else f'The code of "{node.parts[0]}"'
        beside = "the last pattern, copied back from the hidden units" if earlier else "nil, the empty stack"
        entering = f"{word} enters beside {beside}."
    step.text = f"{entering} The encoder squeezes these {source.size} numbers into {hidden.size}."


def _explain_listening(network: Recurrent, query: Query, step: Step, node: Node, cycle: int) -> None:
    hear(network, step, node.parts[0])
    settings, hidden = network.settings, step.units[network.hidden]
    step.title = step.title.replace("Encode", "Cycle")
    step.words = network.decode(query.route, hidden[None]).words()
    _replay(network, step, network.answer_layer, hidden)
    step.label(network.output, [f"{step.words[0].text}?"])
    state = "The state starts at 0."
    if cycle:
        step.moves = [Move(step.film[-2][1], (network.hidden, 0), (network.state, 0))]
        state = f"The state is {settings.beta:g} × the last hidden pattern + {settings.mu:g} × itself."
    if node.parts[0]:
        step.text = f'"{node.text}" drives its own hidden unit with a fixed {settings.input_on:+g}. {state}'
    else:
        step.text = f"The empty cycle: no word is on, so only the state drives the hidden units. {state}"


def _answer_step(network: Network, query: Query, decoding: Decoding, last: Step) -> Step:
    word, pop = decoding.words()[0], decoding.pops()[0]
    text = f'The most active output is the answer: "{word.text}", at {word.candidates[0][1]:.2f}.'
    step = Step("decode", "Answer", text, last.column, query.structure, film=last.film, words=[word])
    _replay(network, step, pop.layer, pop.input)
    step.label(network.link(pop.layer).target, [word.text])
    return step


def _transformation_steps(network: Network, query: Query, vector: Floats) -> Iterator[Step]:
    film = [("encoded", vector)]
    for layer in network.nets.get(query.route.name, []):
        is_last = network.link(layer).target.role == "result"
        result = "a new representation, ready to be decoded" if is_last else "its own hidden units"
        text = f"The transformation net maps the whole pattern onto {result}. No word is taken out or put in."
        step = Step("transform", "Transform", text, query.route.source, query.structure)
        vector = _replay(network, step, layer, vector).output
        film = step.film = [*film, ("transformed" if is_last else "inside the net", vector)]
        yield step


def _decoding_steps(network: Raam, query: Query, decoding: Decoding) -> Iterator[Step]:
    route, pops = query.route, decoding.pops()
    film: list[tuple[str, Floats]] = []
    origins: dict[Path, tuple[Group, int]] = {}
    if net := network.nets.get(route.name):
        origins[()] = network.link(net[-1]).target, 0
    for number, pop in enumerate(pops, 1):
        _, hidden, output = network.link(pop.layer)
        grown, marked = _grown(pops[:number], decoding.is_tree)
        text = _explain_pop(network, route.target, pop, decoding.is_tree)
        if number == len(pops) and decoding.ran_away[0]:
            text += " It has run away, and is cut off here."
        step = Step("decode", f"Decode {number} of {len(pops)}", text, route.target, grown, marked)
        _replay(network, step, pop.layer, pop.input)
        step.words = [word for word in pop.words if word]
        rests = ("the rest" if goes_on else "the end" for goes_on in pop.deeper)
        step.label(output, [word.text if word else rest for word, rest in zip(pop.words, rests, strict=True)])
        if pop.path in origins:
            step.moves = [Move(pop.input, origins[pop.path], (hidden, 0))]
        origins |= {(*pop.path, child): (output, child) for child in range(len(pop.words))}
        film = step.film = [*film, (f"remainder {number - 1}" if number > 1 else "whole", pop.input)]
        yield step


def _grown(pops: list[Pop], is_tree: bool) -> tuple[Structure, Path | None]:
    """What has been decoded so far, and where the last pop lies in it."""
    if not is_tree:
        words = [pop.words[0].text for pop in reversed(pops) if pop.words[0]]
        if words[0] == STOP:
            return tuple(words[1:]), (-1,)
        return ((PENDING, *words), (1,)) if pops[-1].deeper[1] else (tuple(words), (0,))
    built: dict[Path, Structure] = {}
    for pop in reversed(pops):
        built[pop.path] = tuple(
            word.text if word else built.get((*pop.path, child), PENDING if goes_on else UNFINISHED)
            for child, (word, goes_on) in enumerate(zip(pop.words, pop.deeper, strict=True))
        )
    return built[()], pops[-1].path


def _explain_pop(network: Raam, column: str, pop: Pop, is_tree: bool) -> str:
    test = network.end_test(column)
    if is_tree:
        # The test is on the squared distance. The bars beside it show the distance itself, so this does too.
        measure, shown = ("its last unit is", float) if test.kind == "flag" else ("its distance to a word is", np.sqrt)
        fates = [
            f'"{word.text}" ({shown(value):.2f})' if word else f"a subtree ({shown(value):.2f})"
            for word, value in zip(pop.words, pop.tests, strict=True)
        ]
        return (
            f"The decoder gives {', '.join(fates)}. A child is a word if {measure} under {shown(test.threshold):.2f}."
        )
    word = pop.words[0]
    assert word
    if word.text == STOP:
        return "The nearest code is the stop marker, so the sentence is complete."
    popped = f'The decoder pops the word nearest to its output: "{word.text}"{", weakly" * word.weak}.'
    if test.kind == "marker":
        return f"{popped} That is not the stop marker, so the remainder is decoded next."
    verdict = "so there is more" if pop.deeper[1] else "so this is the end"
    side = "over" if pop.deeper[1] else "within"
    return f"{popped} The remainder is {pop.tests[1]:.2f} from nil, {side} {test.threshold:.2f}, {verdict}."


def formula(network: Network, group: Group, unit: int, found: Sum) -> str:
    """A unit's sum with the real numbers in it, largest terms first."""
    weights, bias = found.weights.matrix(found.layer)[unit], float(found.weights.bias(found.layer)[unit])
    products = weights * found.source
    order = np.argsort(-np.abs(products))
    shown, rest = order[:4], order[4:]
    terms = [f"{weights[at]:+.2f}×{found.source[at]:.2f}" for at in shown]
    terms += [f"{products[rest].sum():+.2f} ({len(rest)} more)"] * bool(len(rest)) + [f"{bias:+.2f} (bias)"]
    if isinstance(network, Recurrent) and group == network.hidden:
        terms.append(f"{round(float(found.net[unit] - products.sum() - bias), 2) + 0:+.2f} (word)")
    squash = "softmax" if network.is_softmax(found.layer) else "logistic"
    result = f"{found.output[unit]:.2f}" if found.weights.alive(found.layer)[unit] else "0, as it is lesioned"
    total = " ".join(f"{term[0]} {term[1:]}" for term in terms).removeprefix("+ ")
    line = f"{squash}( {total} ) = {squash}({found.net[unit]:.2f}) = {result}".replace("-", "−")
    return f"{group.label}, {group.unit_name(unit)}:  {line}"
