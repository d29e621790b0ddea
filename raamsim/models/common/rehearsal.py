"""One item's training, step by step, read from a rehearsal on a copy of the weights."""

import numpy as np

from raamsim.engine.learner import Change
from raamsim.engine.tape import Applied, Compared, Learned, Tape
from raamsim.models.common.events import Cycle, Decoded, Gated, Transformed
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Step


def learning_steps(narrator: Narrator, row: int, tape: Tape, changes: list[Change]) -> list[Step]:
    """A step for each weight change and, where one change sums the errors of many pops, for each of those."""
    network, steps = narrator.network, []
    is_summed = network.method.is_end_to_end and not network.answers_in_one_word
    for events, change in zip(_between_changes(tape.events), changes, strict=True):
        step = _step(narrator, row, events, change)
        if is_summed:
            steps += [_step(narrator, row, pop, change) for pop in _pops(events)]
            step.targets = {}
            step.title = "Change the weights"
            step.text = "All those errors flow back, and each layer that learns in this stage changes once."
        elif change.differences():
            step.text += " The error flows back, and the weights change."
        else:
            step.text += " Every output is close enough already, so no weight changes."
        steps.append(step)
    return steps


def _between_changes(events: list[object]) -> list[list[object]]:
    stretches: list[list[object]] = [[]]
    for event in events:
        if isinstance(event, Learned):
            stretches.append([])
        else:
            stretches[-1].append(event)
    return stretches[:-1]


def _pops(events: list[object]) -> list[list[object]]:
    """Each `Decoded`, with the engine's events that follow it."""
    pops: list[list[object]] = []
    is_in_pop = False
    for event in events:
        if isinstance(event, Decoded):
            pops.append([])
            is_in_pop = True
        elif not isinstance(event, Applied | Compared | Gated):
            is_in_pop = False
        if is_in_pop:
            pops[-1].append(event)
    return pops


def _step(narrator: Narrator, row: int, events: list[object], change: Change) -> Step:
    network, step = narrator.network, Step("learn", "Learn", "", "", (), change=change, events=events)
    structures = {column: items[row] for column, items in network.dataset.structures.items()}
    wanted: list[str] = []
    applied = None
    for event in events:
        match event:
            case Cycle(column, _, path):
                step.column, step.structure, step.marked = column, structures[column], path
                narrator.label_inputs(step, event, structures[column])
                wanted = []
            case Transformed():
                wanted = []
            case Decoded(column, None):
                wanted = [str(structures[column][0])]
            case Decoded(column, Cycle() as cycle):
                wanted = narrator.input_names(cycle, structures[column])
                if not step.column:
                    step.column, step.structure, step.marked = column, structures[column], cycle.path
            case Applied(layer):
                applied = event
                step.show(network, event, change.frame, change.before)
                step.label(network.link(layer).target, wanted)
                step.targets.pop(network.link(layer).target, None)
            case Gated():
                step.show_gates(network, event, change.frame)
            case Compared() if applied:
                _record_target(network, step, applied, event, change)
    narrator.explain_learning(step, events, wanted)
    return step


def _record_target(network: Network, step: Step, applied: Applied, event: Compared, change: Change) -> None:
    group = network.link(applied.layer).target
    start = event.output.start - applied.output.start
    if not 0 <= start < group.size:
        return
    blank = np.zeros(group.size, np.float32)
    target, error = step.targets.setdefault(group, (blank, blank.copy()))
    units = slice(start, start + event.output.width)
    target[units] = event.target.of(change.frame)
    miss = target[units] - event.output.of(change.frame)
    error[units] = np.where(np.abs(miss) >= event.tolerance, miss, 0)
