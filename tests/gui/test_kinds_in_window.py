"""Every view and editor works for every kind of network, the manual's own too."""

from itertools import product

import pytest
from every_kind import example_registered, one_of_each_kind, scenario_named
from looking import drawn_texts, layout_problems, said_in
from matrices import views_of
from PySide6.QtWidgets import QApplication

from raamsim.gui.export import figures
from raamsim.gui.widgets.controls import Choice
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot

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
