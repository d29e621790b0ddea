import pytest
from openpyxl import load_workbook
from PySide6.QtCore import Qt

from raamsim.gui.export import figures
from raamsim.runs.results import report
from raamsim.runs.runfile import open_any


@pytest.fixture
def sweep(opened, window):
    workspace = opened("stack")
    workspace.follow("set", "recipe=quick")
    workspace.follow("set", "decay=1")
    window.perform("sweep")
    [made] = window.extra_windows
    made.seeds.setValue(1)
    return made


def click_dot(qtbot, plot, at):
    dots = plot.run_dots[-1]
    place = plot.plots.mapFromScene(dots.mapToScene(dots.points()[at].pos()))
    qtbot.mouseClick(plot.plots.viewport(), Qt.MouseButton.LeftButton, pos=place)


def test_a_click_on_a_dot_opens_that_run_until_the_experiment_changes(sweep, window, user, qtbot, settle):
    sweep.seeds.setValue(3)
    sweep.start_with("hidden", "2, 4")
    sweep.job.wait()
    qtbot.wait(10)
    click_dot(qtbot, sweep.results.plot, 1)
    qtbot.waitUntil(lambda: len(window.tabs.runs) == 2)
    document = window.tabs.workspace.document
    settle(document)
    settings, [swept] = document.scenario.settings, [run for run in sweep.runs[3:] if run["seed"] == 2]
    assert (settings.hidden, settings.seed, settings.split_seed) == (4, 2, 2)
    assert report(document.snapshot)["scores"] == swept["scores"] and document.snapshot.is_finished
    assert list(window.tabs.runs_by_title()) == ["stack (3 units)", "stack (4 units)"]

    sweep.document.edit(sweep.document.scenario.with_settings({"decay": 0.5}), "Decay", lambda _: True)
    click_dot(qtbot, sweep.results.plot, 1)
    qtbot.waitUntil(lambda: bool(user.asked))
    assert "has been changed" in user.asked[0] and len(window.tabs.runs) == 2


def test_a_diverging_run_costs_no_other_run(sweep, user, tmp_path):
    sweep.start_with("rate", "100, 0.01")
    sweep.job.wait()
    assert [run["varied"] for run in sweep.runs] == [{"rate": 0.01}]
    assert "1 run diverged at rate = 100.0" in sweep.notice.text() and sweep.notice.isVisible()
    user.path = tmp_path / "sweep.csv"
    sweep.results.export_runs()
    rows = user.path.read_text("utf-8-sig").splitlines()
    assert [row.rpartition(",")[2] for row in rows] == ["status", "diverged", "finished"]
    user.path = tmp_path / "sweep.xlsx"
    sweep.results.export_runs()
    assert [row[-1] for row in load_workbook(user.path).active.values] == ["status", "diverged", "finished"]


def test_cancel_keeps_the_finished_runs(sweep, qtbot):
    sweep.start_with("epochs", "2, 999999")
    qtbot.waitUntil(lambda: bool(sweep._attempt.sweep and sweep._attempt.sweep.results.finished), timeout=120_000)
    sweep.first.numbers.returnPressed.emit()  # Must not start it again.
    sweep.run_button.click()
    assert [run["epochs"] for run in sweep.runs] == [2] and sweep.notice.text() == "Cancelled 1 of 2 runs."


@pytest.mark.parametrize(("name", "values"), [("rate", "100"), ("rate", "fast"), ("epochs", "999999")])
def test_a_sweep_that_finishes_nothing_leaves_the_earlier_results(sweep, name, values):
    sweep.start_with("epochs", "1, 2")
    sweep.job.wait()
    runs, plotted = sweep.runs, sweep.results.plot.data()
    sweep.start_with(name, values)
    if name == "epochs":
        sweep.run_button.click()
    sweep.job.wait()
    assert len(runs) == 2 and (sweep.runs, sweep.results.plot.data()) == (runs, plotted)
    assert "earlier results" in sweep.notice.text() and sweep.run_button.text() == "Run"


def test_two_things_at_once_give_a_series_for_each_value_of_the_second(sweep, user, tmp_path):
    sweep.first.choice.pick("Word codes")
    assert "Word codes" not in map(sweep.second.choice.itemText, range(sweep.second.choice.count()))
    sweep.first.boxes["random"].click()
    sweep.second.fill_in("epochs", "1, 2, 3")
    sweep.seeds.setValue(2)
    assert sweep.status.text().startswith("2 × 3 × 2 seeds = 12 runs")
    sweep.run_button.click()
    sweep.job.wait()
    chart = sweep.results.plot.chart
    assert chart.places == ["the run's own", "one-hot"] and not chart.has_lines
    assert [series.title for series in chart.series] == ["Epochs: 1", "Epochs: 2", "Epochs: 3"]
    sweep.results.axis.pick("Epochs")
    assert sweep.results.plot.chart.has_lines and len(sweep.results.plot.chart.series) == 2
    sweep.results.axis.pick("Length of the input")
    assert len(sweep.results.plot.chart.series) == 6
    user.path = tmp_path / "plot.csv"
    sweep.results.export_plot()
    assert len(user.path.read_text("utf-8-sig").splitlines()) == 1 + len(sweep.results.plot.chart.marks)
    assert b"Word codes: one-hot; Epochs: 3" in figures.encoded(sweep.results.plot, ".svg")
    sweep.results.pin_button.click()
    assert "Word codes × Epochs: 12 runs" in sweep.document.notebook.pins[0].note


def test_sweeps_are_unsaved_work_that_comes_back_with_the_run(sweep, window, user, tmp_path):
    document, path = sweep.document, tmp_path / "mine.raam"
    document.save(path)
    for values in ("1, 2", "3"):
        sweep.start_with("epochs", values)
        sweep.job.wait()
    assert document.is_modified
    document.save(path)
    assert not document.is_modified and open_any(path).notebook.sweeps == document.notebook.sweeps
    workspace = window.tabs.add(open_any(path))
    window.perform("sweep")
    again = list(window.extra_windows)[-1]
    assert again.results.plot.data() == sweep.results.plot.data() and not again.notice.text()
    again.saved._pick_at(1)
    assert [run["epochs"] for run in again.runs] == [1, 2]
    workspace.follow("set", "hidden=9")
    assert "You have changed" in again.notice.text() and "before an edit" in again.saved.itemText(0)
    user.replies = ["Cancel", "Delete"]
    for left in (2, 1):
        again.delete_button.click()
        assert len(workspace.document.notebook.sweeps) == again.saved.count() == left
    assert [run["epochs"] for run in again.runs] == [3]


def test_runs_are_kept_as_they_finish(sweep, qtbot):
    sweep.start_with("epochs", "2, 999999")
    qtbot.waitUntil(lambda: bool(sweep.document.notebook.sweeps), timeout=120_000)
    assert sweep.job.is_running and "1 of 2 runs finished" in sweep.results.plot.chart.note
    document = sweep.document
    sweep.close()
    [kept] = document.notebook.sweeps
    assert [run["status"] for run in kept.outcomes] == ["finished", "cancelled"]
