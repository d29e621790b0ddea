"""The window with a corpus that is too large to record or score between two frames."""

import threading

import pytest
from matrices import selecting

from raamsim.gui.documents.background import FEW
from raamsim.models.raam.network import Raam
from raamsim.tasks.task import Task


@pytest.fixture
def all_is_large(monkeypatch):
    monkeypatch.setattr("raamsim.gui.documents.background._MOST_WORK", 0)


@pytest.mark.parametrize("view", selecting(["results"], ["scores", "results", "breakdown", "ask"]))
def test_the_windows_thread_scores_only_a_few_rows(opened, qtbot, monkeypatch, all_is_large, view):
    threads, mark = set(), Task.mark

    def watched(task, solver, rows):
        if len(rows) > 2 * FEW:
            threads.add(threading.current_thread())
        return mark(task, solver, rows)

    monkeypatch.setattr(Task, "mark", watched)
    workspace = opened("translation-generalise")
    workspace.show_view(view).repaint()
    assert workspace.document.sample_size() == FEW
    qtbot.waitUntil(lambda: workspace.document.sample_size() is None, timeout=20_000)
    assert threads and threading.main_thread() not in threads
    assert (0, 216) in [score for _, score, *_ in workspace.show_view("scores").lines]


def test_pause_does_not_wait_for_every_tape(opened, qtbot, monkeypatch):
    workspace = opened("translation-generalise")
    document, recorded, record = workspace.document, [], Raam._record

    def until_paused(*arguments):
        recorded.append(None)
        document.trainer._stop.wait(20)
        return record(*arguments)

    monkeypatch.setattr(Raam, "_record", until_paused)
    document.train()
    qtbot.waitUntil(lambda: bool(recorded) and "Getting ready" in workspace.transport.progress.text())
    document.pause()
    assert len(recorded) == 1 and not document.snapshot.is_trained
    assert "Getting ready" not in workspace.transport.progress.text()
