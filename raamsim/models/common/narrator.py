"""One input's way through a network, step by step, read from the events and frames of its own tapes."""

from raamsim.data.trees import Path, Structure
from raamsim.engine.layers import Floats, Layer
from raamsim.engine.program import trace
from raamsim.models.common.decoding import STOP, Decoding
from raamsim.models.common.events import Blank, Copied, Cycle, Heard
from raamsim.models.common.groups import Place
from raamsim.models.common.network import Network, Query
from raamsim.models.common.trace import Move, Step

RAN_AWAY = " It has run away, and is cut off here."


class Narrator:
    """As it is, it suits a network that hears a word in each cycle and answers in one. A kind may say more."""

    cycle_title = "Cycle"

    def __init__(self, network: Network) -> None:
        self.network = network

    # What a kind may change.

    def layer_title(self, layer: Layer) -> str:
        """What to call a layer, in plain words."""
        return {"hidden": "encoder", "output": "decoder"}.get(
            self.network.link(layer).target.role, "transformation net"
        )

    def pattern_name(self, column: str, structure: Structure, path: Path) -> str:
        """What to call the result of the cycle that has this path."""
        return str(structure[path[0]]) if path[0] < len(structure) else "(no word)"

    def label_inputs(self, step: Step, cycle: Cycle, structure: Structure) -> None:
        for entering, name in zip(cycle.inputs, self.input_names(cycle, structure), strict=True):
            step.labels[entering.place] = name

    def explain(self, step: Step, cycle: Cycle, query: Query) -> None:
        """Write the text of a step of encoding."""
        step.text = f"{' and '.join(self.input_names(cycle, query.structure))} enter."

    def explain_learning(self, step: Step, events: list[object], wanted: list[str]) -> None:
        """Write the text of a step of learning. `wanted` is what the last decoder should have given."""
        step.text = f"The output should be {' beside '.join(wanted)}."

    def show_guess(self, step: Step, query: Query, layer: Layer) -> None:
        """Add to a step of encoding what the output layer would answer if the input ended there."""
        network = self.network
        hidden = step.units[network.space(query.route.source)]
        step.words = network.decode(query.route, hidden[None]).words()
        step.play(network, layer, hidden)
        step.label(network.link(layer).target, [f"{step.words[0].text}?"])

    def decoding_steps(self, query: Query, decoding: Decoding, last: Step) -> list[Step]:
        """`last` is the last step of encoding."""
        [word], [pop] = decoding.words(), decoding.pops()
        text = f'The most active output is the answer: "{word.text}", at {word.candidates[0][1]:.2f}.'
        step = Step("decode", "Answer", text, last.column, query.structure, film=last.film, words=[word])
        step.play(self.network, pop.layer, pop.input)
        step.label(self.network.link(pop.layer).target, [word.text])
        return [step]

    # What follows from that.

    def steps(self, query: Query) -> list[Step]:
        """Encoding, any transformation, and then decoding."""
        encoding = self.encoding_steps(query)
        vector = encoding[-1].units[self.network.space(query.route.source)]
        decoding = self.network.decode(query.route, vector[None])
        return encoding + self.transformation_steps(query, vector) + self.decoding_steps(query, decoding, encoding[-1])

    def encoding_steps(self, query: Query) -> list[Step]:
        network, column, structure = self.network, query.route.source, query.structure
        item = network.encoding(column, structure)
        frame = trace(network.constants, item, network.weights)
        space, cycles = network.space(column), network.cycles(column, structure)
        steps: list[Step] = []
        for event in item[0].events:
            if isinstance(event, Cycle):
                title = f"{self.cycle_title} {event.number + 1} of {len(cycles)}"
                steps.append(Step("encode", title, "", column, structure, event.path))
            elif steps:
                steps[-1].show_any(network, event, frame)
        film: list[tuple[str, Floats]] = []
        for step, cycle in zip(steps, cycles, strict=True):
            for copied in cycle.inputs:
                if isinstance(copied, Copied):
                    step.moves.append(Move(steps[copied.number].units[space], Place(space), copied.place))
            film = step.film = [*film, (self.pattern_name(column, structure, cycle.path), step.units[space])]
            self.label_inputs(step, cycle, structure)
            self.explain(step, cycle, query)
        return steps

    def transformation_steps(self, query: Query, vector: Floats) -> list[Step]:
        steps, film = [], [("encoded", vector)]
        for layer in self.network.nets.get(query.route.name, []):
            is_last = self.network.link(layer).target.role == "result"
            result = "a new representation, ready to be decoded" if is_last else "its own hidden units"
            text = f"The transformation net maps the whole pattern onto {result}. No word is taken out or put in."
            step = Step("transform", "Transform", text, query.route.source, query.structure)
            vector = step.play(self.network, layer, vector).output
            film = step.film = [*film, ("transformed" if is_last else "inside the net", vector)]
            steps.append(step)
        return steps

    def overview(self, query: Query, cycle: int | None = None) -> Step:
        """One picture: a cycle of encoding, by default the last, and each decoder's reading of it."""
        network, space = self.network, self.network.space(query.route.source)
        encoding = self.encoding_steps(query)
        step = encoding[-1 if cycle is None else min(cycle, len(encoding) - 1)]
        step.moves = []
        hidden = step.units[space]
        routes = [route for route in network.routes if route.source == query.route.source]
        # The query's own route comes again last, so that it wins where two share a decoder.
        for route in [*routes, query.route]:
            for transformation in self.transformation_steps(Query(route, query.structure), hidden):
                step.units |= transformation.units
                step.sums |= transformation.sums
            pop = network.decode(route, hidden[None], most_cycles=1).pops()[0]
            step.play(network, pop.layer, pop.input)
            step.label(network.link(pop.layer).target, [word.text if word else "" for word in pop.words])
        step.units[space] = hidden
        return step

    def input_names(self, cycle: Cycle, structure: Structure) -> list[str]:
        names = []
        for entering in cycle.inputs:
            match entering:
                case Heard(_, path):
                    names.append(word_at(structure, path))
                case Copied(_, _, path):
                    names.append(self.pattern_name(cycle.column, structure, path))
                case Blank(_, name):
                    names.append(name)
        return names


def part_at(structure: Structure, path: Path) -> str | Structure:
    """The word or the subtree that a path leads to. Where there is none, a stop marker stands."""
    part: str | Structure = structure
    for child in path:
        if not 0 <= child < len(part):
            return STOP
        part = part[child]
    return part


def word_at(structure: Structure, path: Path) -> str:
    return str(part_at(structure, path))
