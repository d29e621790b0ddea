"""The later networks on SCAN, beside the same networks in JAX and PyTorch. Needs `pip install ".[peers]"`.

Each trains on the same commands, with the size and recipe that an import of them gets. The clock runs only while it
trains, and stops after the first epoch that leaves the goal's share of all the unseen commands exactly right.
"""

import gc
import json
import os
import statistics
import subprocess
import sys
import time
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import torch
from levels import AVX2
from peer_models import MODELS

from raamsim.analysis.scores import scores
from raamsim.engine.processor import LEVEL
from raamsim.importing.corpora import Imported
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.jsonfile import built_in
from raamsim.scenario.new import named_architecture, new_scenario
from raamsim.tasks.scores import share

GOALS, SEEDS = {"gated": 0.985, "attention": 0.985, "transformer": 0.94}, (1, 2, 3)
# All the unseen commands are scored only once this many of them come near the goal.
GLANCE, NEAR = 500, 0.015
# Word 0 starts and ends an output. Padding is -1.
END, PADDING = 0, -1
# Batches of like length are cut from this many batches' worth of shuffled items.
POOL = 16


class Setup(NamedTuple):
    """`sources` and `targets` have a row of word numbers for each command."""

    sources: np.ndarray
    targets: np.ndarray
    trained: np.ndarray
    unseen: np.ndarray
    embedding: int
    hidden: int
    batch: int
    decay: float
    clip: float
    weight_range: float
    stage: object


class Result(NamedTuple):
    seconds: float
    processor_seconds: float
    epochs: int
    score: float


def commands(network):
    commands = built_in("commands")
    data = Imported(commands.table(), 0, [], is_one_way=True)
    return new_scenario(
        "commands", "pairs", data, commands.settings.test_share, (), named_architecture(network, "pairs")
    )


def numbered(sentences, ending):
    words = {word: number for number, word in enumerate(sorted({w for s in sentences for w in s}), 1)}
    table = np.full((len(sentences), max(map(len, sentences)) + len(ending)), PADDING)
    for row, sentence in zip(table, sentences, strict=True):
        row[: len(sentence) + len(ending)] = [words[word] for word in sentence] + ending
    return table


def setup_of(scenario):
    dataset = scenario.build().dataset
    sources, targets = (numbered(dataset.structures[c], end) for c, end in (("source", []), ("target", [END])))
    unseen = np.random.default_rng(0).permutation(np.flatnonzero(dataset.held_out))
    names = "code_units", "hidden", "batch", "decay", "clip", "weight_range"
    values = (scenario.value(name) if name in scenario.kind.declared else 0 for name in names)
    return Setup(sources, targets, np.flatnonzero(~dataset.held_out), unseen, *values, scenario.chosen_recipe.stages[0])


def lengths(table):
    return (table != PADDING).sum(axis=1)


def like_batches(setup, rows, size):
    rows = rows[np.argsort(lengths(setup.targets[rows]), kind="stable")]
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class Peer:
    """The schedule, the batches and the scoring, which the two libraries share."""

    def __init__(self, setup, seed):
        self.setup, self.random, self.epoch = setup, np.random.default_rng(seed), 0

    def train_epoch(self):
        setup, stage = self.setup, self.setup.stage
        rows, pool = self.random.permutation(setup.trained), POOL * setup.batch
        batches = [
            b for at in range(0, len(rows), pool) for b in like_batches(setup, rows[at : at + pool], setup.batch)
        ]
        for at, chosen in enumerate(self.random.permutation(len(batches))):
            left = 1 - (self.epoch + at / len(batches)) / stage.epochs
            self.learn(batches[chosen], stage.rate * min(1, left / stage.fade))
        self.epoch += 1

    def score(self, most):
        """Free decoding is exactly right just when each word is the likeliest, given the right ones before it."""
        rows, right = self.setup.unseen[:most], 0
        for batch in like_batches(self.setup, rows, GLANCE):
            likeliest = self.likeliest(batch)
            wanted = self.setup.targets[batch, : likeliest.shape[1]]
            right += ((likeliest == wanted) | (wanted == PADDING)).all(axis=1).sum()
        return right / len(rows)


def first_weights(parts, setup, seed):
    torch.manual_seed(seed)
    layers = torch.nn.ModuleDict(parts(setup, int(setup.sources.max()) + 1, int(setup.targets.max()) + 1))
    for array in layers.parameters():
        torch.nn.init.uniform_(array, -setup.weight_range, setup.weight_range)
    return layers


class Torch(Peer):
    def __init__(self, model, setup, seed, threads):
        super().__init__(setup, seed)
        torch.set_num_threads(threads)
        self.model, self.layers = model, first_weights(model.parts, setup, seed)
        self.weights, self.recent, self.updates = list(self.layers.parameters()), 0, 0
        self.optimiser = torch.optim.AdamW(self.weights, betas=(0.9, 0.99), weight_decay=setup.decay, fused=True)

    def logits(self, rows):
        """And the targets."""
        tables = self.setup.sources[rows], self.setup.targets[rows]
        sources, targets = (torch.from_numpy(table[:, : lengths(table).max()].copy()) for table in tables)
        fed = torch.nn.functional.pad(targets[:, :-1].clamp(min=0), (1, 0), value=END)
        return self.model.in_torch(self.layers, sources, fed), targets

    def learn(self, rows, rate):
        logits, targets = self.logits(rows)
        self.optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=PADDING).backward()
        limit = self.setup.clip * (self.recent / (1 - 0.99**self.updates)) ** 0.5 if self.updates else np.inf
        size = min(limit, torch.nn.utils.clip_grad_norm_(self.weights, limit, foreach=True).item())
        self.recent, self.updates = 0.99 * self.recent + 0.01 * size**2, self.updates + 1
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.step()

    def likeliest(self, rows):
        with torch.inference_mode():
            return self.logits(rows)[0].argmax(-1).numpy()


@partial(jax.jit, static_argnums=0)
def jax_logits(model, weights, sources, targets):
    return model.in_jax(weights, sources, jnp.pad(targets[:, :-1], ((0, 0), (1, 0)), constant_values=END))


def jax_loss(weights, model, sources, targets):
    logits = jax_logits(model, weights, sources, targets)
    wanted = jax.nn.one_hot(targets, logits.shape[-1])
    return -(jax.nn.log_softmax(logits) * wanted).sum() / wanted.sum()


@partial(jax.jit, static_argnums=0, donate_argnums=1)
def jax_update(model, carry, sources, targets, rate, decay, limit):
    weights, means, squares, count = carry
    gradients = jax.grad(jax_loss)(weights, model, sources, targets)
    recent = sum(v.sum() for v in squares.values()) / (1 - 0.99**count)
    size = sum((g * g).sum() for g in gradients.values())
    clip, count = jnp.where(count > 0, jnp.minimum(1, limit * jnp.sqrt(recent / size)), 1), count + 1
    means = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * clip * g, means, gradients)
    squares = jax.tree.map(lambda v, g: 0.99 * v + 0.01 * (clip * g) ** 2, squares, gradients)

    def change(w, m, v):
        return w - rate * (m / (1 - 0.9**count) / (jnp.sqrt(v / (1 - 0.99**count)) + 1e-8) + decay * w)

    return jax.tree.map(change, weights, means, squares), means, squares, count


class Jax(Peer):
    """Starts from PyTorch's weights. Lengths are rounded up to one of a few, as each is compiled separately."""

    WIDTHS = np.array([7, 10, 13, 17, 21, 28, 37, 49])

    def __init__(self, model, setup, seed):
        super().__init__(setup, seed)
        self.model, layers = model, first_weights(model.parts, setup, seed)
        first = {name: array.numpy() for name, array in layers.state_dict().items()}
        first = {name: w if name.startswith(("source", "target", "places")) else w.T for name, w in first.items()}

        def start():
            return jax.tree.map(jnp.array, first), *(jax.tree.map(jnp.zeros_like, first) for _ in "mv"), jnp.zeros(())

        for width in self.WIDTHS:
            sources, targets = setup.sources[: setup.batch], setup.targets[: setup.batch, :width]
            jax.block_until_ready(jax_update(model, start(), sources, targets, 0.0, setup.decay, setup.clip))
        self.carry = start()

    def padded(self, rows, size):
        sources, targets = self.setup.sources[np.resize(rows, size)], self.setup.targets[np.resize(rows, size)]
        targets[len(rows) :] = PADDING
        return sources, targets[:, : self.WIDTHS[self.WIDTHS.searchsorted(lengths(targets).max())]]

    def learn(self, rows, rate):
        setup = self.setup
        self.carry = jax_update(
            self.model, self.carry, *self.padded(rows, setup.batch), float(rate), setup.decay, setup.clip
        )

    def train_epoch(self):
        super().train_epoch()
        jax.block_until_ready(self.carry)

    def likeliest(self, rows):
        return np.asarray(jax_logits(self.model, self.carry[0], *self.padded(rows, GLANCE))).argmax(-1)[: len(rows)]


class Ours:
    """Its time includes recording the tapes. It has no curves, as scoring is not timed for the others either."""

    def __init__(self, scenario, seed):
        Run.of(scenario).advance(1)  # Loads the kernel.
        self.run = Run(Snapshot.untrained(scenario.with_settings({"seed": seed})), has_curves=False)

    def train_epoch(self):
        self.run.train(1)

    def score(self, most):
        return share(scores(self.run.network, most)["test.translate"])


def race(contender, epochs, goal):
    # Or Python's collector would search all three libraries' objects, on the clock of whichever it interrupted.
    gc.collect()
    gc.freeze()
    seconds = processor_seconds = 0
    for epoch in range(1, epochs + 1):
        started, processor_started = time.perf_counter(), time.process_time()
        contender.train_epoch()
        seconds += time.perf_counter() - started
        processor_seconds += time.process_time() - processor_started
        if epoch == epochs or contender.score(GLANCE) >= goal - NEAR:
            score = contender.score(None)
            if score >= goal:
                break
    return Result(seconds, processor_seconds, epoch, score)


def best_threads(model, setup):
    """So small a network may be quicker on one thread than on all."""

    def seconds(threads):
        peer = Torch(model, setup, 0, threads)
        peer.learn(setup.trained[: setup.batch], 0)
        started = time.perf_counter()
        peer.train_epoch()
        return time.perf_counter() - started

    return min({1, os.cpu_count()}, key=seconds)


def rows_for(network):
    scenario, model, goal = commands(network), MODELS[network], GOALS[network]
    setup = setup_of(scenario)
    contenders = {
        "raamsim": partial(Ours, scenario),
        "JAX": partial(Jax, model, setup),
        "PyTorch": partial(Torch, model, setup, threads=best_threads(model, setup)),
    }
    results = {name: [] for name in contenders}
    # Seed by seed, so that a busy spell slows them all.
    for seed in SEEDS:
        for name, make in contenders.items():
            results[name].append(race(make(seed), setup.stage.epochs, goal))
            print(network, name, seed, results[name][-1], file=sys.stderr)
    ours = statistics.median(run.seconds for run in results["raamsim"])
    for name, runs in results.items():
        seconds, processor_seconds, epochs, _ = map(statistics.median, zip(*runs, strict=True))
        reached = f"{sum(run.score >= goal for run in runs)} of {len(runs)}"
        times = (f"{x:.1f}" for x in (seconds, processor_seconds, seconds / ours))
        yield f"{network}, to {goal:.1%}", name, reached, epochs, *times


def table():
    heading = (
        "Network",
        "Library",
        "Runs that got there",
        "Epochs",
        "Seconds",
        "Processor seconds",
        "Seconds ÷ raamsim's",
    )
    # A library picks its instructions as it is loaded, so the race needs a process of its own.
    environment = os.environ | (AVX2 if LEVEL.startswith("x86") else {})
    return [heading, *json.loads(subprocess.check_output([sys.executable, __file__], env=environment))]


if __name__ == "__main__":
    print(json.dumps([row for network in GOALS for row in rows_for(network)]))
