"""Changing a run's weights by hand: lesions, noise, single weights and single items."""

from dataclasses import replace

import numpy as np

from raamsim.engine.layers import Layer
from raamsim.engine.learner import Learner
from raamsim.engine.program import Item, Program
from raamsim.errors import Diverged
from raamsim.models.common.groups import Group
from raamsim.models.common.network import Network
from raamsim.runs.snapshot import Snapshot


def lesioned_units(network: Network, group: Group) -> list[int]:
    layers = _layers_into(network, group)
    return np.flatnonzero(network.weights.alive(layers[0]) == 0).tolist() if layers else []


def with_lesions(snapshot: Snapshot, group: Group, units: list[int]) -> Snapshot:
    """Return the snapshot with exactly these units of a group held at 0."""
    learner = snapshot.learner.copy()
    is_alive = ~np.isin(np.arange(group.size), units)
    for layer in _layers_into(snapshot.network, group):
        learner.weights.set_alive(layer, is_alive.astype(np.float32))
    listed = ", ".join(str(unit + 1) for unit in sorted(units)) or "none"
    return _edited(snapshot, learner, f"lesioned units of the {group.label}: {listed}")


def with_noise(snapshot: Snapshot, size: float) -> Snapshot:
    """Return the snapshot with normal noise of this standard deviation added to every weight."""
    random = np.random.default_rng([snapshot.scenario.settings.seed, len(snapshot.edits)])
    learner = snapshot.learner.copy()
    for layer in learner.weights.layout.layers:
        matrix = learner.weights.matrix(layer)
        learner.weights.set_matrix(layer, matrix + random.normal(0, size, matrix.shape))
    return _edited(snapshot, learner, f"added noise of {size:g} to every weight")


def with_weight(snapshot: Snapshot, layer: Layer, unit: int, source: int, value: float) -> Snapshot:
    """Return the snapshot with one weight set. `source` is an input's number, or one past the last for the bias."""
    learner = snapshot.learner.copy()
    table = np.column_stack([learner.weights.matrix(layer), learner.weights.bias(layer)])
    table[unit, source] = value
    learner.weights.set_matrix(layer, table[:, :-1])
    learner.weights.set_bias(layer, table[:, -1])
    origin = "the bias" if source == layer.inputs else f"input {source + 1}"
    return _edited(snapshot, learner, f"set {layer.name}, {origin} of unit {unit + 1}, to {value:g}")


def healed(snapshot: Snapshot, whole: Snapshot) -> Snapshot:
    """Return the snapshot with no lesions, and with the weights of `whole` unless it has been trained since."""
    source = whole if whole.position.presentations == snapshot.position.presentations else snapshot
    learner = snapshot.learner.copy()
    learner.weights.flat[:] = source.network.weights.flat
    for layer in learner.weights.layout.layers:
        learner.weights.set_alive(layer, np.ones(layer.outputs))
    return _edited(snapshot, learner, "healed the network")


def with_item_learned(snapshot: Snapshot, item: Item, text: str) -> Snapshot:
    """Return the snapshot after it has learned one item, out of the usual order."""
    learner = snapshot.learner.copy()
    program = Program(snapshot.network.constants, [item])
    learner.train(program, snapshot.method, snapshot.schedule(), snapshot.stage_seed, 0, 1)
    if not learner.is_finite():
        raise Diverged("That step would make the weights infinite, so it was not applied.")
    return _edited(snapshot.having_learned(learner), learner, f'learned "{text}" by hand')


def _edited(snapshot: Snapshot, learner: Learner, what: str) -> Snapshot:
    network = snapshot.network.with_weights(learner.weights)
    edits = (*snapshot.edits, f"Epoch {snapshot.position.epoch:,}: {what}")
    return replace(snapshot, network=network, learner=learner, edits=edits)


def _layers_into(network: Network, group: Group) -> list[Layer]:
    return [link.layer for link in network.links if link.target == group]
