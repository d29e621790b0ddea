"""A full collection of garbage waits for a lull, but not for ever."""

from types import SimpleNamespace

import pytest

from raamsim.gui.shell import garbage


@pytest.mark.parametrize(
    ("busy_ticks", "threads", "expected"), [(0, 1, 120), (300, 1, 320), (10**6, 1, 2_400), (0, 2, 2_400)]
)
def test_the_tick_of_the_first_full_collection(monkeypatch, busy_ticks, threads, expected):
    generations, clock = [], SimpleNamespace(seconds=0.0)

    def collect(generation):
        generations.append(generation)

    monkeypatch.setattr(garbage, "gc", SimpleNamespace(collect=collect, get_count=lambda: (0, 0, 0)))
    monkeypatch.setattr(garbage, "time", SimpleNamespace(thread_time=lambda: clock.seconds))
    monkeypatch.setattr(garbage, "threading", SimpleNamespace(active_count=lambda: threads))
    collector = garbage.Collector()
    for tick in range(2_500):
        clock.seconds += 0.02 if tick < busy_ticks else 0.001
        collector.tick()
    assert generations.index(2) + 1 == expected
