"""Exercises 1 to 3 of docs/exercises.md, done with the window's own controls."""

import pytest
from PySide6.QtWidgets import QMenu

from raamsim.gui.editors.importer import ImportDialog
from raamsim.gui.widgets import dialogs


@pytest.fixture
def create(window, user, qtbot):
    def from_example(title, percent_held_out=0):
        window.perform("new")
        [dialog] = window.extra_windows
        dialog.grammar_button.click()
        dialog.grammar.example.pick(title)
        dialog.share.setValue(percent_held_out)
        qtbot.waitUntil(dialog.create_button.isEnabled, timeout=30_000)
        dialog.create_button.click()
        return window.tabs.workspace

    return from_example


@pytest.fixture
def hold_out(monkeypatch):
    def by_rule(workspace, fill):
        def answer(_parent, _title, layout):
            fill(layout.itemAt(0).widget())
            return True

        monkeypatch.setattr(dialogs, "fill_in", answer)
        menus = workspace.show_view("corpus").findChildren(QMenu)
        [action] = [action for menu in menus for action in menu.actions() if action.text().startswith("By rule")]
        action.trigger()
        monkeypatch.setattr(dialogs, "fill_in", lambda *_: True)
        return workspace.document.network.dataset

    return by_rule


def sweep_of(window, what):
    sweep = window.perform("compare")
    sweep.form.first.choice.pick(what)
    sweep.form.seeds.setValue(1)
    return sweep


def plotted(sweep):
    sweep.train()
    sweep.comparing.wait()
    return sweep.plot


def test_a_known_noun_in_a_new_role(window, user, create, hold_out, settle, tmp_path):
    def cat_as_object(form):
        line = form.lines[0]
        line.text.setEditText("cat")
        line.position.pick("in last place")

    workspace = create("Subject, verb and object, translated")
    dataset = hold_out(workspace, cat_as_object)
    sentences = dataset.corpus.cells("source")
    assert dataset.held_out.tolist() == [sentence.endswith(" cat") for sentence in sentences]
    workspace.follow("set", "epochs=40")
    workspace.transport.train_button.click()
    settle(workspace.document)
    workspace.show_view("results")
    window.perform("pin")

    sweep = sweep_of(window, "Word codes")
    sweep.form.first.ticks.boxes["random"].click()
    sweep.form.second.fill_in("hidden", [24, 48])
    sweep.choose(["against-codes"])
    chart = plotted(sweep)
    assert chart.places == ["the run's own", "one-hot"] and len(chart.marks) == 4
    assert {run["scores"]["test.translate"][1] for run in sweep.results.finished} == {72}
    assert "2 directions are counted together" in sweep.frame().note
    window.perform("pin")

    page = window.tabs.report()
    page.conclusion.setPlainText("The codes matter.")
    user.path = tmp_path / "report.html"
    page.hand_in_button.click()
    html = user.path.read_text("utf-8")
    assert [pin.png in html for pin in page.document.report.pins] == [True, True]
    assert "The codes matter." in html and "in last place" in html


def test_deeper_than_it_was_taught(window, create, hold_out):
    def from_depth_four(form):
        line = form.lines[0]
        line.test.pick("a depth of")
        line.number.setValue(4)

    workspace = create("Recursive trees")
    assert hold_out(workspace, from_depth_four).held_out.sum() == 232
    workspace.follow("set", "epochs=100")
    sweep = sweep_of(window, "Hidden units")
    chart = plotted(sweep)
    assert chart.across == "depth of the input" and chart.places == list("12345") and len(chart.series) == 3
    marks = list(chart.series.values())[-1]
    assert [mark.stands_in for mark in marks] == [True, True, True, False, False]
    assert marks[0].mean > 90 and marks[4].mean < 10


@pytest.mark.rest
@pytest.mark.long
def test_de_morgans_laws_by_two_designs(window, create, one_core):
    create("De Morgan's laws", percent_held_out=20)
    chart = plotted(sweep_of(window, "Design"))
    assert chart.places == ["Confluence: one shared space", "Separate RAAMs and a transformation net"]
    assert chart.title == "Unseen items translated correctly"
    assert {mark.runs[0]["scores"]["test.translate"][1] for mark in chart.marks} == {80}
    assert all(mark.mean > 50 for mark in chart.marks)


def test_an_example_names_the_experiment_unless_the_student_has(app, user, qtbot):
    dialog = ImportDialog()
    qtbot.addWidget(dialog)
    dialog.grammar_button.click()
    for title in ("Recursive trees", "De Morgan's laws"):
        dialog.grammar.example.pick(title)
        assert dialog.name.text() == title
    dialog.name.setText("mine")
    dialog.grammar.example.pick("Recursive trees")
    assert dialog.name.text() == "mine"
