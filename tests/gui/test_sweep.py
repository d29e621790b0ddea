import pytest
from openpyxl import load_workbook

from raamsim.runs import replication


@pytest.fixture
def sweep(opened, window):
    workspace = opened("stack")
    workspace.follow("set", "recipe=quick")
    workspace.follow("set", "decay=1")
    window.perform("sweep")
    [made] = window.satellites
    made.seeds.setValue(1)
    return made


def test_a_diverging_run_costs_no_other_run(sweep, user, tmp_path):
    sweep.start_with("rate", "100, 0.01")
    sweep.job.wait()
    assert [run["varied"] for run in sweep.runs] == [{"rate": 0.01}]
    assert "1 run diverged at rate = 100.0" in sweep.notice.text() and sweep.notice.isVisible()
    user.path = tmp_path / "sweep.csv"
    sweep._export()
    rows = user.path.read_text("utf-8-sig").splitlines()
    assert [row.rpartition(",")[2] for row in rows] == ["status", "diverged", "finished"]
    user.path = tmp_path / "sweep.xlsx"
    sweep._export()
    assert [row[-1] for row in load_workbook(user.path).active.values] == ["status", "diverged", "finished"]


def test_cancel_keeps_the_finished_runs(sweep, qtbot):
    sweep.start_with("epochs", "2, 999999")
    qtbot.waitUntil(lambda: bool(replication.finished(sweep._replication.outcomes)), timeout=120_000)
    sweep.values.returnPressed.emit()  # Must not start it again.
    sweep.run_button.click()
    assert [run["epochs"] for run in sweep.runs] == [2] and sweep.notice.text() == "Cancelled 1 of 2 runs."


@pytest.mark.parametrize(("name", "values"), [("rate", "100"), ("rate", "fast"), ("epochs", "999999")])
def test_a_sweep_that_finishes_nothing_leaves_the_earlier_results(sweep, name, values):
    sweep.start_with("epochs", "1, 2")
    sweep.job.wait()
    runs, status = sweep.runs, sweep.status.text()
    sweep.start_with(name, values)
    if name == "epochs":
        sweep.run_button.click()
    sweep.job.wait()
    assert len(runs) == 2 and (sweep.runs, sweep.status.text()) == (runs, status)
    assert "earlier results" in sweep.notice.text() and sweep.run_button.text() == "Run"
