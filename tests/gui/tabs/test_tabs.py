"""A run opens where it was saved, and the row of tabs stays usable."""

import pytest

from raamsim.gui.kinds.registry import views_for
from raamsim.gui.views.stepping import SteppingView
from raamsim.gui.widgets.controls import Choice, options_of
from raamsim.runs.runfile import read_run, run_bytes


@pytest.mark.parametrize("name", ["translation-generalise", "kinship"])
def test_every_view_comes_back_with_its_choices(opened, window, name):
    workspace = opened(name, "quick", 1)
    document, left = workspace.document, {}
    for key in views_for(document.scenario):
        view = workspace.show_view(key)
        view.catch_up()
        for box in view.findChildren(Choice):
            if box.count() and not (key == "ask" or isinstance(view, SteppingView)):
                box.pick_key(box.offered[-1])
        left[key] = options_of(view)
    workspace.document.about_to_save.emit()
    again = window.tabs.add(read_run(run_bytes(document.snapshot, document.notebook)))
    for key, options in left.items():
        view = again.show_view(key)
        view.catch_up()
        assert options_of(view) == options, key
    assert again.document.current == document.current and not again.document.is_modified


def test_a_saved_run_opens_at_its_item_step_speed_and_lesson_page(opened, window, user, tmp_path):
    workspace = opened("stack")
    workspace.lesson.go_to(2)
    workspace.console.ask("1 1 0")
    workspace.document.show_step(2, is_learning=True)
    workspace.transport.speed._pick_at(1)
    pace, user.path = workspace.document.trainer.pace, tmp_path / "a.raam"
    window.perform("save")
    window.perform("close")
    workspace = opened(str(user.path))
    document = workspace.document
    assert (document.current_text, document.step, document.is_showing_learning) == ("1 1 0", 2, True)
    assert (document.trainer.pace, workspace.lesson.number) == (pace, 2)
