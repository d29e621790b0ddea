import base64
import io
import os
import pickle
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

import raamsim
from raamsim.data.files import write_atomically
from raamsim.runs.run import Run
from raamsim.scenario.networks import plan_of


def trained(name, recipe="quick", epochs=None):
    """A built-in scenario after training. It is trained once, for all the tests and all the workers."""
    # Each test computes its own results, so that one which alters them can't fail another.
    return Run(_trained(name, recipe, epochs).without_results())


@cache
def _trained(name, recipe, epochs):
    # Not a .raam file, or the tests of saving would compare one saved run with another.
    path = Path(os.environ["RAAMSIM_TRAINED"], f"{name} {recipe} {epochs}.pickle")
    run = raamsim.load(name, recipe)
    if not path.exists():
        with patch.dict(os.environ, RAAMSIM_CORES="1"):  # As the fixture `one_core` does.
            run.train(epochs)
        snapshot = run.snapshot
        write_atomically(path, pickle.dumps((_arrays(snapshot.learner), snapshot.position, snapshot.history)))
        return snapshot
    arrays, position, history = pickle.loads(path.read_bytes())
    learner = run.snapshot.learner.copy()
    for array, values in zip(_arrays(learner), arrays, strict=True):
        array[:] = values
    return replace(run.snapshot.having_learned(learner), position=position, history=history)


def _arrays(learner):
    return learner.weights.flat, learner.velocity.flat, learner.variance.flat, learner.updates, learner.memory


def tables(weights):
    """Each layer as float64 (outputs, inputs + 1), with the bias last."""
    return [np.column_stack([weights.matrix(x), weights.bias(x)]).astype(float) for x in weights.layout.layers]


def same_weights(first, second):
    pairs = zip(tables(first.network.weights), tables(second.network.weights), strict=True)
    return all(np.array_equal(a, b) for a, b in pairs)


def unpacked(content):
    """Return all the text in a file, with that of any zips in it."""
    if not content.startswith(b"PK"):
        text, _, hand_in = content.decode(errors="replace").partition('<pre id="raamsim-hand-in">')
        return text + unpacked(base64.b64decode(hand_in.partition("<")[0])) if hand_in else text
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "\n".join(unpacked(archive.read(name)) for name in archive.namelist())


def design_of(scenario):
    """Return the name of the scenario's design, or "" if it has a design of its own."""
    plan = plan_of(scenario)
    return next((design.name for design in scenario.kind.designs if design.is_used_by(plan)), "")


def runs_in(tabs):
    """The documents of the open runs."""
    return [workspace.document for workspace in tabs.workspaces]
