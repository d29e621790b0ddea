"""A large network's batch is played together and shared among threads. None of that may change what it learns."""

import threading

import pytest

import raamsim
from raamsim.engine import calls, cores
from raamsim.errors import UserError
from raamsim.runs import sweeps

# Sentences of many lengths, trees, a net between two spaces, gates with a limit on the gradient, and noise.
SCENARIOS = [
    ("three-languages", {}),
    ("parse-trees", {}),
    ("translation-coupled", {}),
    ("translation-gated", {}),
    ("categories", {"jitter": 0.01}),
]


def learned(monkeypatch, name, settings, batch, threads, items=400):
    monkeypatch.setenv("RAAMSIM_CORES", str(threads))
    monkeypatch.setattr(calls, "LARGE", 0)
    snapshot = raamsim.load(name, recipe="quick", batch=batch, **settings).snapshot
    learner, program = snapshot.learner.copy(), snapshot.network.training(0)
    played = learner.train(program, snapshot.method, snapshot.schedule(3), 5, 0, items)
    return learner.weights.flat - snapshot.learner.weights.flat, played


@pytest.mark.parametrize("batch", [13, 70])
@pytest.mark.parametrize(("name", "settings"), SCENARIOS)
def test_the_weights_do_not_depend_on_the_number_of_cores(monkeypatch, name, settings, batch):
    alone, played_alone = learned(monkeypatch, name, settings, batch, 1)
    assert alone.any()
    for threads in (2, 3, 7):
        shared, played = learned(monkeypatch, name, settings, batch, threads)
        assert shared.tobytes() == alone.tobytes()
        assert played.errors.tolist() == played_alone.errors.tolist()


@pytest.fixture
def teams(monkeypatch):
    """The number of threads in each slice of training, on a machine of three cores."""
    sizes, train = [], calls._train_with_assistants
    monkeypatch.setenv("RAAMSIM_CORES", "3")
    monkeypatch.setattr(calls, "_train_with_assistants", lambda job, size: sizes.append(size) or train(job, size))
    return sizes


@pytest.mark.parametrize(
    ("hidden", "batch", "threads"), [(40, 6, 1), (40, 32, 3), (200, 32, 3), (200, 8, 2), (200, 2, 1)]
)
def test_only_a_large_network_or_batch_takes_more_cores(teams, hidden, batch, threads):
    before = threading.active_count()
    raamsim.load("translation-generalise", recipe="quick", hidden=hidden, batch=batch).train(1)
    assert set(teams) == {threads}
    assert threading.active_count() <= before


def test_a_sweep_takes_no_more_cores_than_there_are(teams, monkeypatch):
    all_started, all_trained = threading.Barrier(3, timeout=60), threading.Barrier(3, timeout=60)

    def train_between_barriers(sweep, number):
        all_started.wait()
        raamsim.load("translation-generalise", recipe="quick", hidden=200, batch=32).train(1)
        all_trained.wait()
        yield True

    monkeypatch.setattr(sweeps.Sweep, "_slices", train_between_barriers)
    sweeps.Sweep(raamsim.load("stack").scenario, [1, 2, 3]).train()
    assert set(teams) == {1}


def test_cores_are_given_back(monkeypatch):
    monkeypatch.setenv("RAAMSIM_CORES", "4")
    with cores.claim(), cores.claim(9) as inner:
        assert inner == 4
    assert not cores._claims


@pytest.mark.parametrize("value", ["0", "all", "-1", "1.5"])
def test_a_wrong_number_of_cores_is_refused(monkeypatch, value):
    monkeypatch.setenv("RAAMSIM_CORES", value)
    with pytest.raises(UserError, match="RAAMSIM_CORES"):
        raamsim.load("stack").train(1)


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "200000 100000"}, 2),
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu.max": "12800000 100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "175000", "cpu/cpu.cfs_period_us": "50000"}, 3),
    ],
)
def test_a_containers_quota_limits_the_cores(monkeypatch, tmp_path, files, count):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.delenv("RAAMSIM_CORES", raising=False)
    monkeypatch.setattr(cores.os, "sched_getaffinity", lambda _process: range(64), raising=False)
    monkeypatch.setattr(cores, "_CGROUP", tmp_path, raising=False)
    assert cores.count() == count
