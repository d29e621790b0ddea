"""Compare, in the window, on a slide and in a file."""

import pytest
from helpers import runs_in
from openpyxl import load_workbook
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import raamsim
from raamsim.gui.export import figures
from raamsim.gui.lectures.player import Player
from raamsim.gui.lectures.recording import still
from raamsim.gui.lectures.slide import Slide
from raamsim.gui.shell.offscreen import draw_figure
from raamsim.gui.views.compare.findings import NETWORK_COLOURS
from raamsim.lectures.lecture import open_lecture, write_lecture
from raamsim.lectures.preparation import Preparation
from raamsim.models.registry import TITLES
from raamsim.runs.figure import FigureRequest
from raamsim.runs.results import report
from raamsim.runs.runfile import Notebook, Saved, open_any
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from tests.looking import drawn_texts, layout_problems

PLAN = {"vary": {"network": ["gated", "transformer"], "epochs": [12]}, "seeds": 2, "by": "length"}


@pytest.fixture
def workspace(opened):
    workspace = opened("stack")
    workspace.follow("set", "recipe=quick")
    workspace.follow("set", "decay=1")
    workspace.compare().form.seeds.setValue(1)
    return workspace


def challenge():
    return Saved(Snapshot.untrained(raamsim.load("translation-gated").scenario.changed(compare=PLAN)), Notebook())


def compared(workspace, link=""):
    workspace.follow("compare", link)
    workspace.view.comparing.wait()
    QApplication.processEvents()
    return workspace.view


def click(qtbot, view, tip):
    view.canvas.repaint()
    spot = next(spot for spot in reversed(view.canvas.spots) if spot.tip and tip in spot.tip(spot.rect.center()))
    qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=spot.rect.center().toPoint())


def test_a_challenge_opens_on_its_comparison_and_trains_on_one_click(window):
    workspace = window.tabs.add(challenge())
    view = workspace.view
    assert view.key == "compare" and workspace.transport.isHidden() and workspace.console.isHidden()
    workspace.comparison_bar.train_button.click()
    assert view.mode.chosen.key == "curves"
    view.comparing.wait()
    QApplication.processEvents()
    runs = view.results.finished
    assert [(run["network"], run["seed"]) for run in runs] == [(n, s) for n in ("gated", "transformer") for s in (1, 2)]
    assert {run["split_seed"] for run in runs} == {workspace.document.scenario.settings.split_seed}
    assert (view.mode.chosen.key, view.axis.chosen.key) == ("scores", "by-length")
    texts = " ".join(text.text for text in drawn_texts(view))
    assert f"{runs[0]['weights']:,} weights" in texts and "not the split" in texts and "baseline" in texts
    assert not workspace.document.snapshot.is_trained
    for mode in view.mode.offered:
        view.mode.pick_key(mode)
        QApplication.processEvents()
        assert layout_problems(view) == []


def test_each_answer_is_that_networks_own_and_a_click_opens_it(window, qtbot):
    workspace = window.tabs.add(challenge())
    view = compared(workspace, "network=gated,raam")
    found = []
    for _ in range(2):
        view.disagree_button.click()
        found.append(view.question.text())
        assert sorted(one.given.is_right for one in view.respondents) == [False, True]
        assert view.frame().headline.endswith("1 of 2 right")
    assert found[0] != found[1]
    last = view.respondents[-1]
    name, said = last.contender.runs[0]["network"], last.given.text
    click(qtbot, view, "Click to open")
    opened = window.tabs.workspace
    assert opened is not workspace and opened.view.key == "unrolled" and opened.document.current_text == found[1]
    again = raamsim.load("translation-gated").changed(network=name, seed=1)
    again.train()
    assert report(opened.document.snapshot)["scores"] == again.scores() and again.ask(found[1]) == said
    assert all(point.scores for point in opened.document.snapshot.history) and opened.document.snapshot.history[2:]


def test_an_input_that_cannot_be_read_is_refused_in_the_picture(workspace, qtbot):
    view = compared(workspace, "epochs=1,2")
    qtbot.keyClicks(view.question, "zebra\r")
    assert "zebra" in view.frame().warning


def test_a_saved_run_is_trained_again_by_a_click_until_the_experiment_changes(workspace, window, user, qtbot, settle):
    workspace.view.form.seeds.setValue(3)
    workspace.view.form.varies_split.setChecked(True)
    notebook = compared(workspace, "hidden=2,4").document.notebook
    again = window.tabs.add(Saved(workspace.document.snapshot, notebook))
    view = again.compare()
    view.choose(["answers"])
    assert "not kept" in view.frame().empty
    view.choose(["scores", "against-hidden"])
    view.open_run(swept := view.results.finished[4])
    document = window.tabs.workspace.document
    settle(document)
    settings = document.scenario.settings
    assert (settings.hidden, settings.seed, settings.split_seed) == (4, 2, 2)
    assert report(document.snapshot)["scores"] == swept["scores"] and document.snapshot.is_finished
    window.tabs.show_page(again)
    again.follow("set", "decay=0.5")
    click(qtbot, view, "seed 3")
    assert "changed" in user.asked[0] and len(runs_in(window.tabs)) == 3


def test_a_diverging_run_costs_no_other_run(workspace, user, tmp_path):
    view = compared(workspace, "rate=100,0.01")
    assert [run["varied"] for run in view.results.finished] == [{"rate": 0.01}]
    assert "1 run diverged at rate = 100.0" in view.frame().warning
    user.path = tmp_path / "sweep.csv"
    view.export_table("runs")
    rows = user.path.read_text("utf-8-sig").splitlines()
    assert [row.rpartition(",")[2] for row in rows] == ["status", "diverged", "finished"]
    user.path = tmp_path / "sweep.xlsx"
    view.export_table("runs")
    assert [row[-1] for row in load_workbook(user.path).active.values] == ["status", "diverged", "finished"]


def test_runs_are_kept_as_they_finish_and_when_stopped(workspace, qtbot):
    workspace.follow("compare", "epochs=999999,2")
    view, document = workspace.view, workspace.document
    qtbot.waitUntil(lambda: bool(document.notebook.sweeps), timeout=120_000)
    assert view.comparing.is_running and view.frame().headline == "Training: 1 of 2 runs done"
    workspace.comparison_bar.train_button.click()
    [kept] = document.notebook.sweeps
    assert [run["status"] for run in kept.outcomes] == ["cancelled", "finished"]
    assert "Cancelled 1 of 2 runs." in view.frame().warning


@pytest.mark.parametrize("link", ["rate=100", "rate=fast", "epochs=999999"])
def test_a_comparison_that_finishes_nothing_leaves_the_earlier_results(workspace, qtbot, link):
    view = compared(workspace, "epochs=1,2")
    results, plotted = view.results, list(view.data())
    workspace.follow("compare", link)
    if link == "epochs=999999":
        qtbot.waitUntil(lambda: bool(view.comparing.sweep), timeout=120_000)
        workspace.toggle_training()
    view.comparing.wait()
    assert (view.results, list(view.data())) == (results, plotted)
    assert "earlier results" in view.frame().warning and workspace.comparison_bar.train_button.text() == "Train"


def test_two_things_at_once_give_a_series_for_each_value_of_the_second(workspace, window):
    view = workspace.view
    view.form.first.choice.pick("Word codes")
    assert "codes" not in view.form.second.choice.offered
    view.form.first.ticks.boxes["random"].click()
    view.form.second.fill_in("epochs", [1, 2, 3])
    view.form.seeds.setValue(2)
    compared(workspace).axis.pick("by word codes")
    assert view.plot.places == ["the run's own", "one-hot"] and not view.plot.positions
    assert list(view.plot.series) == ["epochs: 1", "epochs: 2", "epochs: 3"]
    assert len({mark.colour for mark in view.plot.marks}) == 3
    view.axis.pick("by epochs")
    assert view.plot.positions and len(view.plot.series) == 2
    view.axis.pick("by length of the input")
    assert len(view.plot.series) == 6 and len(list(view.data())) == 1 + len(view.plot.marks)
    assert b"word codes: one-hot, epochs: 3" in figures.encoded(view, ".svg")
    window.perform("pin")
    assert "2 seeds" in window.tabs.report().document.report.pins[0].note


def test_comparisons_are_unsaved_work_that_comes_back_with_the_run(workspace, window, user, tmp_path):
    document, path = workspace.document, tmp_path / "mine.raam"
    document.save(path)
    for link in ("epochs=1,2", "epochs=3", "epochs=3"):
        view = compared(workspace, link)
    assert document.is_modified
    document.save(path)
    assert not document.is_modified and open_any(path).notebook.sweeps == document.notebook.sweeps
    plotted, reopened = list(view.data()), window.tabs.add(open_any(path))
    again = reopened.view
    assert list(again.data()) == plotted and again.form.plan == view.form.plan
    again.saved.pick_key("kept-1")
    assert [run["epochs"] for run in again.results.finished] == [1, 2]
    reopened.follow("set", "hidden=9")
    assert "out of date" in again.frame().warning and "out of date" in again.saved.itemText(0)
    user.replies = ["Cancel", "Delete"]
    for left in (2, 1):
        again.delete()
        assert len(reopened.document.notebook.sweeps) == again.saved.count() == left
    assert [run["epochs"] for run in again.results.finished] == [1, 2]


def test_open_runs_join_as_they_are_and_show_any_picture(opened, window):
    first, second = opened("stack", "quick", 2).document, opened("stack", "quick").document
    opened("categories")
    window.tabs.show_page(window.tabs.workspaces[0])
    view = compared(window.tabs.workspace)
    assert len(view.form.joined.boxes) == 2
    assert [run["scores"] for run in view.results.finished] == [
        report(one.snapshot)["scores"] for one in (first, second)
    ]
    assert f"differ in epochs trained (2 and {second.snapshot.position.epoch:,})" in view.frame().note
    view.choose(["answers"])
    view.picture.pick_key("with-nothing")
    assert {"asked", view.document.current_text} <= {drawn.text for drawn in drawn_texts(view)}


def test_a_scene_is_ready_to_train_and_its_handout_has_the_results(window, qtbot, tmp_path):
    view = compared(window.tabs.add(challenge()))
    headline = view.frame().headline
    window.perform("add-scene")
    write_lecture(window.tabs.editors[0].document.lecture, tmp_path / "a.lecture")
    preparation = Preparation(open_lecture(tmp_path / "a.lecture"))
    preparation.work_from(0)
    preparation.wait()
    with still(preparation, preparation.lecture.scenes[0]) as slide:
        assert slide.comparison.frame().headline == headline
    player = Player(preparation, Slide())
    player.go_to(0)
    live = player.slide.comparison
    assert not live.results
    player.next()
    live.comparing.wait()
    live.complete()
    assert live.frame().headline == headline and live.axis.chosen.key == "by-length"
    text = player.document.scenario.table().rows[-1][0]
    assert player.ask(text) == ("", "")
    live.complete()
    assert text in live.frame().headline and len(live.respondents) == 2
    player.close()


def test_a_figure_trains_a_comparison_that_has_no_results(app, tmp_path):
    request = FigureRequest("compare", None, (900, 500), False, ("in-all",))
    draw_figure(challenge(), request, [tmp_path / "a.csv"])
    rows = (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()
    assert len(rows) == 3 and "transformer" in rows[2]


def test_the_page_of_challenges_measures_every_network(window, monkeypatch, qtbot):
    monkeypatch.setattr(catalogue, "challenges", lambda: ["translation-gated"])
    page = window.perform("challenges")
    assert [text.text for text in drawn_texts(page)].count("not measured yet") == 5
    page.train_button.click()
    page.job.wait()
    texts, runs = [text.text for text in drawn_texts(page)], page.sweeps[0].results.finished
    assert [text for text in texts if text.endswith("%") and len(text) < 5] == [
        f"{right / total:.0%}" for right, total in (run["scores"]["test.translate"] for run in runs)
    ]
    assert len(runs) == 5 and layout_problems(page) == []
    spot = page.figure.spots[-1]
    qtbot.mouseClick(page.figure, Qt.MouseButton.LeftButton, pos=spot.rect.center().toPoint())
    assert len(window.tabs.workspace.compare().results.finished) == 5


def test_each_network_has_a_colour_of_its_own():
    assert len({NETWORK_COLOURS[name] for name in TITLES}) == len(TITLES)


def test_the_results_tab_comes_back_to_compare_and_training_again_ends_on_the_scores(window):
    workspace = window.tabs.add(challenge())
    view = compared(workspace, "network=gated,raam;hidden=8,16")
    assert len(view.results.groups()) == 4
    view.disagree_button.click()
    assert compared(workspace).mode.chosen.key == "scores"
    bar, results = workspace.tabs.bar, workspace.tabs.bar.currentIndex()
    bar.setCurrentIndex(0)
    bar.setCurrentIndex(results)
    assert workspace.view is view


def test_a_lessons_unseen_item_is_answered_where_it_can_be_seen(opened):
    workspace = opened("new-role")
    workspace.follow("do", "unseen")
    assert workspace.view.key == "unrolled" and not workspace.console.isHidden()


def test_the_answers_can_be_drawn_while_their_tab_is_hidden(workspace, window):
    view = compared(workspace, "hidden=3,4")
    view.choose(["answers"])
    shown = view.frame()
    window.tabs.show_gallery()
    view.grab()
    view.complete()
    assert len(view.respondents) == 2 and view.frame() == shown


def test_networks_are_said_to_have_their_own_settings_and_no_stale_question_stays(window):
    workspace = window.tabs.add(challenge())
    view = compared(workspace, "network=gated,raam")
    assert "Each network has its own settings." in view.frame().note
    view.disagree_button.click()
    assert view.question.text() == workspace.document.current_text
    workspace.document.move_item(1)
    assert not view.question.text()
