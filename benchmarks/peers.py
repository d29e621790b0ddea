"""Training steps beside the same steps in JAX, PyTorch and numpy. Needs `pip install ".[peers]"`.

Every contender starts from the same weights, sees the same items in the same order, and must end
at raamsim's weights. Compilation is not timed. They take turns five times, and each one's median counts.
"""

import json
import statistics
import sys
import time
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import torch
from workloads import pairs_scenario

from raamsim.data.corpus import Corpus
from raamsim.data.hold_out import HeldOut
from raamsim.engine.learner import Schedule, shuffled
from raamsim.models.raam.ports import WORD
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.jsonfile import built_in

RATE, MOMENTUM, ADAM_RATE = 0.1, 0.9, 0.001
RUNS = 5
CONVERT = {"JAX": jnp.asarray, "PyTorch": torch.from_numpy, "numpy": np.asarray}
LIBRARIES = {
    "JAX": (jax.nn.sigmoid, jnp.concatenate),
    "PyTorch": (torch.sigmoid, torch.cat),
    "numpy": (lambda x: 1 / (1 + np.exp(-x)), np.concatenate),
}


def mean_time(work, seconds=0.3):
    started, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - started < seconds:
        work()
        calls += 1
    return (time.perf_counter() - started) / calls


def race(own_work, own_epochs, peers, steps):
    """Return each contender's median seconds for a step. A peer's work is one epoch of so many `steps`."""
    times = {name: [] for name in ("raamsim", *peers)}
    for _ in range(RUNS):
        for name, work in {"raamsim": own_work, **peers}.items():
            time.sleep(0.3)  # The last library's threads may still be spinning.
            times[name].append(mean_time(work) / steps / (own_epochs if name == "raamsim" else 1))
    return {name: statistics.median(taken) for name, taken in times.items()}


def parameters(weights):
    """Each layer's (inputs, outputs) matrix, then its bias."""
    layers = weights.layout.layers
    return [array for x in layers for array in (weights.matrix(x).T.copy(), weights.bias(x).copy())]


def ours(snapshot, rate, epochs, momentum=MOMENTUM):
    """Return the work of some epochs; and of the first, its steps, the first layer's weights after it, and its rows."""
    program, rows = snapshot.network.training(0), snapshot.network.epoch_rows(0)

    def train(count):
        learner, schedule = snapshot.learner.copy(), Schedule(0, np.full(count, rate), np.full(count, momentum))
        return learner, learner.train(program, snapshot.method, schedule, 0, 0, count * len(rows)).steps

    learner, steps = train(1)
    return partial(train, epochs), steps, parameters(learner.weights)[0], rows[shuffled(program, 0, 0)]


def momentum_update(state, x, h, inner, delta, rate):
    gradients = x[:, None] * inner, inner, h[:, None] * delta, delta
    velocities = [MOMENTUM * v - rate * g for v, g in zip(state[4:], gradients, strict=True)]
    return [*(w + v for w, v in zip(state[:4], velocities, strict=True)), *velocities]


def auto_associate(sigmoid, state, x, tolerance):
    h = sigmoid(x @ state[0] + state[1])
    y = sigmoid(h @ state[2] + state[3])
    delta = (y - x) * (abs(y - x) >= tolerance) * y * (1 - y)
    return momentum_update(state, x, h, state[2] @ delta * h * (1 - h), delta, RATE), h


def sequence_step(library, carry, inputs):
    (sigmoid, join), (state, stack), (code, keeps, tolerance) = library, carry, inputs
    return auto_associate(sigmoid, state, join([code, keeps * stack + (1 - keeps) * 0.5]), tolerance)


def tree_step(library, carry, inputs):
    """`from_last` marks the children that are one of the two latest representations."""
    (sigmoid, join), (state, (last, before)), (codes, from_last, from_before, tolerance) = library, carry, inputs
    x = codes + from_last * join([last] * 3) + from_before * join([before] * 3)
    state, hidden = auto_associate(sigmoid, state, x, tolerance)
    return state, (hidden, last)


def question_step(library, carry, inputs):
    sigmoid, (state, nothing), (fixed, target) = library[0], carry, inputs
    s = h = sigmoid(fixed[0] + state[1])
    for cycle in range(1, len(fixed)):
        s = h if cycle == 1 else h + 0.5 * s
        h = sigmoid(fixed[cycle] + s @ state[0] + state[1])
    y = sigmoid(h @ state[2] + state[3])
    delta = (y - target) * y * (1 - y)
    return momentum_update(state, s, h, state[2] @ delta * h * (1 - h), delta, RATE), nothing


def sequence_case():
    base = built_in("translation-generalise").with_settings({"test_share": 0, "tau": 0.2})
    snapshot = Snapshot.untrained(base.changed(network=base.network.replace(ports=base.network.ports[:1], routes=[])))
    port, tolerance = snapshot.network.ports["english"], np.repeat([0.2, 0.05], [22, 40])

    def inputs(row):
        words = port.shape(snapshot.network.dataset.structures["english"][row])[1]
        return [(port.codebook.codes[word], at > 0, tolerance) for at, word in enumerate(words)]

    return "Paper recipe: sentences, 40 hidden units", snapshot, sequence_step, inputs, np.zeros(40, np.float32)


def tree_case():
    base = built_in("passive-transform").with_settings({"test_share": 0})
    network = base.network.replace(ports=[base.network.ports[0].replace(columns=["passive"])], routes=[])
    snapshot = Snapshot.untrained(base.changed(network=network))
    port = snapshot.network.ports["passive"]

    def inputs(row):
        shape, slots = port.shape(snapshot.network.dataset.structures["passive"][row])
        words = iter(slots)
        for at, node in enumerate(shape):
            codes = np.concatenate([port.codebook.codes[next(words)] if c == WORD else np.zeros(13) for c in node])
            recent = [np.repeat([c != WORD and c == at - back for c in node], 13) for back in (1, 2)]
            yield codes, *recent, np.repeat([0.2 if c == WORD else 0.05 for c in node], 13)

    return "Paper recipe: trees, 13 hidden units", snapshot, tree_step, inputs, (np.zeros(13, np.float32),) * 2


def question_case():
    base = built_in("kinship")
    table = base.table()
    rows = [row for row in table.rows if row[3] == "base" and len(row[0].split()) == 3]
    corpus = Corpus(columns=table.columns, tags=table.tags, rows=rows)
    snapshot = Snapshot.untrained(base.changed(corpus=corpus, held_out=HeldOut()))
    network = snapshot.network

    def inputs(row):
        *words, answer = network.training_item(snapshot.stage, row)[1]
        return [(network.fixed_inputs[[*words, -1]], np.eye(network.output.size)[answer])]

    return (
        f"Paper recipe: Allen's network, 80 hidden units, {network.output.size} answers",
        snapshot,
        question_step,
        inputs,
        (),
    )


def online(title, snapshot, step, inputs, memory):
    work, steps, expected, order = ours(snapshot, RATE, 50)
    columns = [np.array(column, np.float32) for column in zip(*(s for row in order for s in inputs(row)), strict=True)]
    first = parameters(snapshot.network.weights)
    start = [*first, *map(np.zeros_like, first)], memory
    peers = {name: peer_work(name, step, start, columns) for name in LIBRARIES}
    for name, peer in peers.items():
        require_same(name, peer()[0][0], expected, first[0])
    return title, race(work, 50, peers, steps)


def elman_step(library, carry, inputs):
    """Elman used no momentum, and never reset the context."""
    (sigmoid, join), (state, h), (code, target) = library, carry, inputs
    x = join([code, h])
    h = sigmoid(x @ state[0] + state[1])
    y = sigmoid(h @ state[2] + state[3])
    delta = RATE * (y - target) * y * (1 - y)
    inner = state[2] @ delta * h * (1 - h)
    changes = x[:, None] * inner, inner, h[:, None] * delta, delta
    return [weights - change for weights, change in zip(state, changes, strict=True)], h


def elman():
    snapshot = Snapshot.untrained(built_in("elman-words").with_settings({"stream": 1000}))
    network = snapshot.network
    work, steps, expected, order = ours(snapshot, RATE, 3, momentum=0)
    words = [network.words.number[word] for row in order for word in network.sentences[row]]
    codes, first = np.eye(network.output.size, dtype=np.float32)[words], parameters(network.weights)
    start = first, np.full(network.hidden.size, 0.5, np.float32)
    peers = {name: peer_work(name, elman_step, start, [codes, np.roll(codes, -1, axis=0)]) for name in LIBRARIES}
    for name, peer in peers.items():
        require_same(name, peer()[0][0], expected, first[0])
    return "Paper recipe: Elman's network, 150 hidden units", race(work, 3, peers, steps)


def peer_work(name, step, start, columns):
    """A function that takes one library through all the steps."""
    start, data = jax.tree.map(CONVERT[name], start), [CONVERT[name](column) for column in columns]
    if name == "JAX":
        scan = jax.jit(lambda c, xs: jax.lax.scan(lambda c, x: (step(LIBRARIES["JAX"], c, x), None), c, xs)[0])
        return lambda: jax.block_until_ready(scan(start, data))
    return partial(looped, partial(step, LIBRARIES[name]), start, list(zip(*data, strict=True)))


def looped(step, carry, rows):
    with torch.inference_mode():
        for row in rows:
            carry = step(carry, row)
    return carry


def quick_loss(library, softplus, recipe, weights, batch):
    """`batch` is (port, word, item, bit). Each decoder unrolls both ports' representations at once."""
    (sigmoid, join), loss, states = library, 0, []
    for port, words in enumerate(batch):
        matrix, bias, width = weights[4 * port], weights[4 * port + 1], words.shape[-1]
        entering = words @ matrix[:width] + bias
        stack = [0.5]
        for cycle in range(len(words)):
            net = entering[cycle] + (stack[-1] - 0.5) @ matrix[width:] if cycle else entering[0]
            loss += recipe.saturation_weight * (net**2).sum() / 2
            stack.append(sigmoid(net))
        states.append(stack)
    for port, words in enumerate(batch):
        hidden, width = join([states[0][-1], states[1][-1]]), words.shape[-1]
        for cycle in reversed(range(len(words))):
            net = (hidden - 0.5) @ weights[4 * port + 2] + weights[4 * port + 3]
            loss += (softplus(net[:, :width]) - net[:, :width] * join([words[cycle]] * 2)).sum()
            hidden = sigmoid(net[:, width:])
            loss += (
                recipe.remainder_weight
                * ((hidden - (join([states[port][cycle]] * 2) if cycle else 0.5)) ** 2).sum()
                / 2
            )
    return loss + recipe.confluence_weight * ((states[0][-1] - states[1][-1]) ** 2).sum() / 2


def jax_epoch(recipe, first, batches):
    gradient = jax.grad(partial(quick_loss, LIBRARIES["JAX"], jax.nn.softplus, recipe))

    def step(carry, batch):
        weights, means, squares, count = carry
        gradients, count = gradient(weights, batch), count + 1
        means = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, means, gradients)
        squares = jax.tree.map(lambda v, g: 0.99 * v + 0.01 * g * g, squares, gradients)

        def change(w, m, v):
            adam = m / (1 - 0.9**count) / (jnp.sqrt(v / (1 - 0.99**count)) + 1e-8)
            return w - ADAM_RATE * (adam + recipe.decay * w * (w.ndim == 2))

        return (jax.tree.map(change, weights, means, squares), means, squares, count), None

    start, zeros = list(map(jnp.asarray, first)), list(map(jnp.zeros_like, first))
    epoch, data = jax.jit(lambda carry, data: jax.lax.scan(step, carry, data)[0][0]), jnp.asarray(batches)
    return lambda: jax.block_until_ready(epoch((start, zeros, zeros, 0.0), data))


def torch_epoch(recipe, first, batches):
    def epoch():
        weights = [torch.tensor(array, requires_grad=True) for array in first]
        groups = [{"params": weights[::2], "weight_decay": recipe.decay}, {"params": weights[1::2], "weight_decay": 0}]
        optimiser = torch.optim.AdamW(groups, ADAM_RATE, (0.9, 0.99), fused=True)
        for batch in torch.from_numpy(batches):
            optimiser.zero_grad()
            quick_loss(LIBRARIES["PyTorch"], torch.nn.functional.softplus, recipe, weights, batch).backward()
            optimiser.step()
        return [array.detach() for array in weights]

    return epoch


def quick(title, words, hidden, batch, one_hot=False):
    """Sentences of one length, so that the peers waste nothing on padding."""
    snapshot = Snapshot.untrained(pairs_scenario(512, words, hidden, one_hot, (5, 6), batch=batch))
    work, steps, expected, order = ours(snapshot, ADAM_RATE, 2)
    network, coded = snapshot.network, []
    for column, port in network.ports.items():
        coded.append(port.codebook.codes[[port.shape(network.dataset.structures[column][row])[1] for row in order]])
    batches = np.array(coded).reshape(2, -1, batch, *coded[0].shape[1:]).transpose(1, 0, 3, 2, 4).copy()
    first = parameters(network.weights)
    for layer in network.layout.layers:
        first[2 * layer.index + 1] += 0.5 * first[2 * layer.index][layer.centred_from :].sum(axis=0)
    peers = {"JAX": jax_epoch(network.recipe, first, batches), "PyTorch": torch_epoch(network.recipe, first, batches)}
    for name, peer in peers.items():
        require_same(name, peer()[0], expected, first[0])
    return title, race(work, 2, peers, steps)


def require_same(name, weights, expected, first):
    error = np.abs(np.asarray(weights) - expected).mean() / np.abs(expected - first).mean()
    assert error < 0.02, f"{name} computed something else: it is off by {error:.1%} of the change"


CASES = [
    lambda: online(*sequence_case()),
    lambda: online(*tree_case()),
    lambda: online(*question_case()),
    elman,
    lambda: quick("Quick recipe: 40 hidden units, batches of 4", 40, 40, 4),
    lambda: quick("Quick recipe: 256 hidden units, batches of 32", 500, 256, 32),
    lambda: quick("Quick recipe: 512 hidden units, batches of 32", 500, 512, 32),
    lambda: quick("Quick recipe: 128 hidden units, 2,000 one-hot words", 2000, 128, 32, one_hot=True),
]

if __name__ == "__main__":
    for number in map(int, sys.argv[1:]) if sys.argv[1:] else range(len(CASES)):
        print(json.dumps(CASES[number]()), flush=True)
