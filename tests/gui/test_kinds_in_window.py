"""Every view and editor works for every kind of network, the manual's own too."""

from itertools import product

import pytest
from every_kind import example_registered, one_of_each_kind, scenario_named
from looking import drawn_texts, layout_problems, said_in
from matrices import views_of
from PySide6.QtWidgets import QApplication

import raamsim
from raamsim.gui.export import figures
from raamsim.gui.widgets.controls import Choice
from raamsim.importing.options import Options
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.new import architectures, imported

with example_registered():
    KINDS = one_of_each_kind()
    VIEWS = views_of(KINDS.values(), scenario_named)
LATER_KINDS = "gated", "attention", "transformer"


@pytest.fixture
def with_the_manuals_kind():
    with example_registered():
        yield


@pytest.mark.parametrize(("name", "keys"), VIEWS)
def test_every_view_shows_every_kind(name, keys, with_the_manuals_kind, window, user, settle, one_core):
    scenario = scenario_named(name).changed(recipe="quick")
    workspace = window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook()))
    workspace.document.train(min(20, workspace.document.snapshot.epochs_left))
    settle(workspace.document)
    workspace.console.ask(workspace.document.current_text)
    assert "→" in said_in(workspace.console)
    for key in keys:
        view = workspace.show_view(key)
        for _ in range(3):
            QApplication.processEvents()
        assert layout_problems(view) == [] and (key == "results" or drawn_texts(view))
        assert b"<text" in figures.encoded(view, ".svg") and list(view.data())
        for box in view.findChildren(Choice):
            box.pick(box.itemText(box.count() - 1))
            view.grab()
    assert workspace.show_view("corpus").model.count >= len(workspace.document.network.dataset)
    editors = workspace.show_view("settings").editors
    assert {setting.name for setting in scenario.applicable_settings()} <= editors.keys() and not user.asked


@pytest.mark.parametrize("name", [name for kind, name in KINDS.items() if kind.startswith(LATER_KINDS)])
@pytest.mark.parametrize("is_learning", [False, True])
def test_the_first_and_last_steps_are_drawn_in_every_part(name, is_learning, window, user):
    workspace = window.tabs.add(Saved(Snapshot.untrained(scenario_named(name)), Notebook()))
    document = workspace.document
    document.point_at_trained_item()
    document.show_step(0, is_learning)
    count = len(document.current_trace.steps)
    for key, at in product(("unrolled", "step"), {0, max(count - 2, 0), count - 1}):
        document.show_step(at, is_learning)
        view = workspace.show_view(key)
        offered = view.stepper.part.offered
        for part in offered[:2] + offered[-2:] or [""]:
            view.stepper.part.pick_key(part)
            QApplication.processEvents()
            view.complete()
            assert layout_problems(view) == [] and drawn_texts(view), (key, at, part)
    assert not user.asked


@pytest.mark.parametrize(
    "chosen", [one for one in architectures() if one.name in LATER_KINDS], ids=lambda chosen: chosen.title
)
def test_a_new_experiment_is_trained_edited_and_saved(chosen, window, user, settle, tmp_path, one_core):
    path = tmp_path / "data.txt"
    rows = ["a b\tc", "b a a\td"] if chosen.data_kind != "sentences" else ["a b", "b a a"]
    path.write_text("\n".join(rows), encoding="utf-8")
    scenario, _ = imported(path, Options(kind=chosen.data_kind), network=chosen.name)
    workspace = window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook()))
    document = workspace.document
    workspace.show_view("corpus").set_cells({(1, 0): "b new a"})
    document.train(2)
    settle(document)
    workspace.console.ask("new")
    document.save(tmp_path / "run.raam")
    drawn = [text.text for text in drawn_texts(workspace.show_view("unrolled"))]
    assert "new" in drawn and raamsim.load(tmp_path / "run.raam").ask("new") == workspace.view.answer.text
