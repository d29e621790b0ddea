"""A seeded stranger works the real window. For a long run, set RAAMSIM_ACTIONS and RAAMSIM_SEED, and add -s."""

import faulthandler
import os
import time

import pytest
from strangers.errands import actions
from strangers.stranger import Stranger

from raamsim.gui.documents.trainer import Trainer
from raamsim.gui.widgets import dialogs

# A class counts when a control within it is worked. The rest count when they are seen to have happened.
MUST_REACH = [
    *("UnrolledView", "StepView", "AskView", "BesideView", "NextWordView", "NewWordView", "FeaturesView", "probe"),
    *("CorpusEditor", "GrammarEditor", "HoldOutForm", "WorldEditor", "ImportDialog"),
    *("CompareView", "ReportTab", "QProgressDialog", "LectureEditor", "Presentation", "clicker"),
    *("training raam", "training elman", "training gated", "recovered tab", "lesson's link"),
    *("run of a sweep", "large network", "PDF", "shared"),
]
MOST_ROUNDS_NEEDED = 4
REST_SECONDS = 0.03


def rest_between_slices(trainer, due, wait_until=Trainer._wait_until):
    """What matters is that training goes on. Flat out, it would take more time than all the actions do."""
    wait_until(trainer, max(due, time.perf_counter() + REST_SECONDS))


@pytest.mark.long
@pytest.mark.rest
def test_random_use(window, tmp_path, monkeypatch):
    """It does every errand once at least."""
    faults = []
    monkeypatch.setattr("sys.excepthook", lambda _kind, error, _trace: faults.append(error))
    monkeypatch.setattr(Trainer, "_wait_until", rest_between_slices)
    window.hide()  # It is wanted only for its folders: the stranger launches and quits windows of their own.
    stranger = Stranger(tmp_path / "files", int(os.environ.get("RAAMSIM_SEED", 1)))
    monkeypatch.setattr(dialogs, "file_to_save", stranger.file_to_save)
    monkeypatch.setattr(dialogs, "file_to_open", stranger.file_to_open)
    monkeypatch.setattr(dialogs, "folder_to_open", lambda *_: stranger.folder)
    wanted, done, reached = int(os.environ.get("RAAMSIM_ACTIONS", 0)), 0, stranger.reached
    stranger.watch_for_dialogs()
    try:
        for done, _ in enumerate(actions(stranger), 1):
            faulthandler.dump_traceback_later(120, exit=True)
            stranger.look()
            if faults:
                raise faults[0]
            # An errand may be cut short, depending on how far a thread has come. It then gets further rounds.
            is_enough = all(reached[name] for name in MUST_REACH) or reached["round"] >= MOST_ROUNDS_NEEDED
            if reached["round"] and is_enough and done >= wanted:
                break
    finally:
        print(f"\n{done} actions:", {name: reached[name] for name in MUST_REACH})
        stranger.leave()
        faulthandler.cancel_dump_traceback_later()
    assert not faults
    assert not [name for name in MUST_REACH if not reached[name]]
    assert reached["training"] > done / 10
