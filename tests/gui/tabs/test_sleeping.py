"""A tab that is long unseen gives up its widgets, and wakes as it was."""

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from raamsim.gui.shell.sleeping import MOST_AWAKE
from raamsim.gui.views.registry import views_for
from raamsim.gui.views.stepping import Stepper
from raamsim.gui.widgets.controls import Choice, options_of
from raamsim.runs.runfile import Notebook, Saved, read_run, run_bytes


def test_many_tabs_need_few_widgets_and_each_wakes_as_it_was(opened, window, qtbot):
    runs = window.runs
    first = opened("stack", "quick")
    document = first.document
    first.console.ask("1 1 0")
    first.follow("set", "rate=0.123")
    first.show_view("weights").chosen = 2, 1
    first.show_view("settings")
    first.show_view("results")
    half_typed = opened("stack")
    half_typed.console.prompt.setText("1 0")
    for _ in range(MOST_AWAKE + 2):
        runs.add(Saved(document.snapshot, Notebook()))
    qtbot.waitUntil(lambda: len(runs.workspaces) == MOST_AWAKE + 1)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert half_typed in runs.workspaces and len(runs.by_title()) == MOST_AWAKE + 4
    window.perform("dark")
    document.reset()
    document.undo_stack.undo()

    runs.bar.setCurrentIndex(1)
    woken = runs.workspace
    assert woken is not first and woken.document is document and document.undo_stack.canUndo()
    assert (woken.view.key, woken.side.currentWidget().objectName()) == ("results", "settings")
    assert woken.console.prompt.history == ["1 1 0"] and woken.show_view("weights").chosen == (2, 1)


@pytest.mark.parametrize("name", ["translation-generalise", "kinship"])
def test_every_view_comes_back_with_its_choices(opened, window, name):
    workspace = opened(name, "quick", 1)
    document, left = workspace.document, {}
    for key in views_for(document.scenario):
        view = workspace.show_view(key)
        view.catch_up()
        for box in view.findChildren(Choice):
            if box.count() and not (key == "ask" or view.findChild(Stepper)):
                box.pick_key(box.offered[-1])
        left[key] = options_of(view)
    workspace.note_views()
    again = window.runs.add(read_run(run_bytes(document.snapshot, document.notebook)))
    for key, options in left.items():
        view = again.show_view(key)
        view.catch_up()
        assert options_of(view) == options, key
    assert again.document.current == document.current and not again.document.is_modified


def test_presenting_goes_on_in_a_tab_that_wakes(start):
    start("stack").close()
    window = start("parse-trees")
    window.perform("present")
    window.perform("next-run")
    assert window.runs.workspace.document.name == "stack"
    assert window.presenting.is_on and window.runs.workspace.is_presenting


def test_the_gallery_stays_in_reach_of_a_click_among_many_tabs(opened, window, qtbot):
    [way_back] = [action for action in window.runs.bar.parent().actions() if action.text() == "Gallery"]
    assert not way_back.isVisible()
    for _ in range(14):
        opened("stack")
    qtbot.waitUntil(way_back.isVisible)
    way_back.trigger()
    assert window.runs.page is None
    qtbot.waitUntil(lambda: not way_back.isVisible())
