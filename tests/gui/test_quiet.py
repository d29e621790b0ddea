"""What can't be used yet stays out of sight, and comes when it can."""

import pytest
from looking import drawn_texts
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QToolBar, QToolButton

from raamsim.gui.views.scores import headline_score


def test_an_untrained_run_has_no_score_and_no_timeline(opened, settle):
    workspace = opened("stack")

    def shown():
        QApplication.processEvents()
        texts = [text.text for text in drawn_texts(workspace.view)]
        has_score = any(text.endswith("sequences right") for text in texts)
        return "not trained yet" in texts, has_score, workspace.transport.timeline.isVisible()

    assert shown() == (True, False, False)
    workspace.document.train(20)
    settle(workspace.document)
    assert shown() == (False, True, True)
    workspace.document.reset()
    assert shown() == (True, False, False)


def test_each_kind_of_tab_has_its_own_buttons_and_commands(opened, window):
    def shown():
        QApplication.processEvents()
        buttons = window.findChild(QToolBar).findChildren(QToolButton)
        names = [button.text() for button in buttons if button.isVisible() and button.defaultAction()]
        return names, window.commands["give"].isVisible()

    assert shown() == ([], False)
    opened("stack")
    assert shown() == (["Save", "Present", "Pin"], False)
    window.perform("new-lecture")
    assert shown() == (["Save"], True)


def test_a_lone_route_is_not_named(opened):
    assert opened("stack").view.stepper.route.currentText() == "Answering"
    assert opened("translation-generalise").view.stepper.route.currentText() == "english-spanish"


def test_a_lessons_link_to_the_seed_finds_it_in_the_settings(opened, user):
    workspace = opened("stack")
    workspace.follow("point", "seed")
    assert workspace.side.shown().editors["seed"].isVisible() and not user.asked


def test_the_notice_of_an_edit_moves_nothing_under_the_pointer(opened, qtbot):
    workspace = opened("translation-generalise", "quick")
    editor = workspace.show_view("words")
    qtbot.wait(20)
    before = editor.grid.mapToGlobal(QPoint())
    editor.set_cells({(1, 11): "0.5"})
    qtbot.waitUntil(workspace.transport.notice.isVisible)
    qtbot.wait(20)
    assert editor.grid.mapToGlobal(QPoint()) == before


@pytest.mark.parametrize(
    ("name", "ending"),
    [("translation-generalise", "of 216 unseen items right (108 asked each way)"), ("stack", "items right")],
)
def test_a_score_that_counts_each_pair_twice_says_so(opened, name, ending):
    assert headline_score(opened(name, "quick").document, "item").endswith(ending)


def test_the_question_is_never_cut_to_make_room_for_the_score(opened):
    workspace = opened("translation-generalise", "quick")
    canvas, question = workspace.view.canvas, workspace.document.scenario.question
    for width in range(800, 1200, 7):
        canvas.setFixedWidth(width)
        assert question in [text.shown for text in drawn_texts(workspace.view)], width
