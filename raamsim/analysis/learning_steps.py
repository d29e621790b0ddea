"""One item's training, step by step, read from a rehearsal on a copy of the weights."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from raamsim.analysis.steps import Step, cycles, hear
from raamsim.engine.learner import Change
from raamsim.engine.tape import Applied, Compared, Event, Learned, Note, Tape
from raamsim.models.allen.network import Recurrent
from raamsim.models.common.network import Network

_PAPER_STEPS = {
    2: "Auto-association: the decoder should give back just what went into the encoder.",
    3: "Auto-association again, now in the other port.",
    4: "Confluence: the decoders should give back this input and its partner, from one pattern.",
    5: "Confluence the other way round, starting from the partner's encoder.",
}


def learning_steps(network: Network, row: int, tape: Tape, changes: list[Change]) -> list[Step]:
    """A step for each weight change and, where one change sums many errors, for each of those."""
    found = []
    for events, change in zip(_segments(tape.events), changes, strict=True):
        is_summed = network.recipe_name == "quick" and not isinstance(network, Recurrent)
        if is_summed:
            found += [_step(network, row, part, change) for part in _comparisons(events)]
        step = _step(network, row, events, change)
        step.change = change
        if is_summed:
            step.targets = {}
            step.title = "Change the weights"
            step.text = "All those errors flow back through every cycle, and the weights change once."
        elif not change.differences():
            step.text += " Every output is close enough already, so no weight changes."
        else:
            step.text += " The error flows back, and the weights change."
        found.append(step)
    return found


def _segments(events: list[Event]) -> Iterator[list[Event]]:
    start = 0
    for at, event in enumerate(events):
        if isinstance(event, Learned):
            yield events[start:at]
            start = at + 1


def _comparisons(events: list[Event]) -> Iterator[list[Event]]:
    starts = [at for at, e in enumerate(events) if isinstance(e, Note) and e.topic == "decode"]
    for start, end in zip(starts, [*starts[1:], len(events)], strict=True):
        ends = (at for at in range(start + 1, end) if isinstance(events[at], Note))
        yield events[start : next(ends, end)]


def _step(network: Network, row: int, events: list[Event], change: Change) -> Step:
    step, frame = Step("learn", "Learn", "", "", ()), change.frame
    number, parts, last = 0, list[str](), None
    for event in events:
        if isinstance(event, Note) and event.topic == "step":
            number = int(str(event.about[0]))
        elif isinstance(event, Note):
            parts = _locate(network, row, step, event)
        elif isinstance(event, Applied):
            last, link = event, network.link(event.layer)
            step.show(network, event, frame, change.before)
            if isinstance(network, Recurrent) and link.target == network.hidden:
                hear(network, step, parts[0])
            else:
                step.label(link.source if link.source.role == "input" else link.target, parts)
            step.targets.pop(link.target, None)
        elif isinstance(event, Compared) and last:
            _record_target(network, step, last, event, change)
    if number:
        step.title, step.text = f"Section 4, step {number}", _PAPER_STEPS[number]
    elif isinstance(network, Recurrent):
        reach = "through every cycle" if network.recipe_name == "quick" else "through the last cycle only"
        step.text = f'After the empty cycle, "{parts[0]}" should be on. The correction goes {reach}.'
    elif any(group.role == "result" for group in step.targets):
        step.text = "The net's output should be the partner's representation. The RAAMs are frozen."
    else:
        step.title = "Compare"
        step.text = f"This pop should give {' beside '.join(parts)}."
    return step


def _locate(network: Network, row: int, step: Step, note: Note) -> list[str]:
    """Mark the part of the item that a note is about. Returns that part, in words."""
    column = str(note.about[0])
    structure = network.dataset.structures[column][row]
    if note.topic == "transform":
        return [""]
    if column not in network.encoded_columns:
        return [str(structure[0])]
    node = cycles(network, column, structure)[int(str(note.about[1]))]
    if note.topic == "encode" or not step.column:
        step.column, step.structure, step.marked = column, structure, node.path
    return node.parts


def _record_target(network: Network, step: Step, applied: Applied, event: Compared, change: Change) -> None:
    start, group = event.output.start - applied.output.start, network.link(applied.layer).target
    if not 0 <= start < group.size:
        return
    blank = np.zeros(group.size, np.float32)
    target, error = step.targets.setdefault(group, (blank, blank.copy()))
    own = slice(start, start + event.output.width)
    target[own] = event.target.of(change.frame)
    miss = target[own] - event.output.of(change.frame)
    error[own] = miss * (np.abs(miss) >= event.tolerance)
