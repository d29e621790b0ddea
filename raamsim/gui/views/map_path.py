"""The way that the current item takes across the map, as far as the stepper has come."""

from typing import NamedTuple

from raamsim.data.trees import Path
from raamsim.engine.layers import Floats
from raamsim.gui.documents.document import Document
from raamsim.models.common.events import Copied
from raamsim.models.common.network import Network, Query
from raamsim.models.common.trace import Step
from raamsim.models.registry import narrator_of

_MOST_STOPS = 40


class Stop(NamedTuple):
    """A pattern on the way. `origins` are the stops that it was made from."""

    pattern: Floats
    name: str
    origins: list[Floats]
    decoded_to: str = ""  # The column that is coming out, if this is on the way back.


def stops_of(document: Document) -> list[Stop]:
    """With no step chosen, all of the encoding. The last stop is the present one."""
    network, query = document.network, document.current
    narrator, step = narrator_of(network), None if document.is_showing_learning else document.step
    steps = narrator.encoding_steps(query) if step is None else narrator.steps(query)[: step + 1]
    stops = _encoding(network, query, steps)
    whole = stops[-1].pattern
    # Only a transformation's result is a representation; its hidden units lie on no map.
    if sum(step.phase == "transform" for step in steps) == len(network.nets.get(query.route.name, ())) > 0:
        result = [step for step in steps if step.phase == "transform"][-1].film[-1][1]
        stops.append(Stop(result, "transformed", [whole]))
    stops += _decoding(network, [step for step in steps if step.phase == "decode"])
    on_map = [stop for stop in stops if all(len(pattern) == len(whole) for pattern in (stop.pattern, *stop.origins))]
    return on_map[-_MOST_STOPS:]


def _encoding(network: Network, query: Query, steps: list[Step]) -> list[Stop]:
    column, structure = query.route.source, query.structure
    stops: list[Stop] = []
    for cycle, step in zip(network.cycles(column, structure), steps, strict=False):
        name, pattern = step.film[-1]
        if not network.language(column).valence:
            is_word = 0 <= cycle.path[0] < len(structure)
            name = str(structure[cycle.path[0]]) if is_word else "" if stops else "start"
        origins = [stops[copied.number].pattern for copied in cycle.inputs if isinstance(copied, Copied)]
        stops.append(Stop(pattern, name, origins))
    return stops


def _decoding(network: Network, steps: list[Step]) -> list[Stop]:
    """Each is named by the words that come off it."""
    stops: list[Stop] = []
    by_path: dict[Path, Floats] = {}
    for step in steps:
        pattern, path = step.film[-1][1], step.marked or ()
        origins = [stop.pattern for stop in stops[-1:]]
        if not network.answers_in_one_word and network.language(step.column).valence:
            origins = [by_path[path[:-1]]] if path else []
            by_path[path] = pattern
        words = " ".join(word.text for word in step.words)
        stops.append(Stop(pattern, f"→ {words}" if words else "", origins, step.column))
    return stops
