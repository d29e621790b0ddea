"""Every view and editor works for every kind of network, the manual's own too."""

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
    VIEWS = views_of(one_of_each_kind().values(), scenario_named)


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
