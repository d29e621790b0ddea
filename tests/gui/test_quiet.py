"""What can't be used yet stays out of sight, and comes when it can."""

import re

import pytest
from looking import drawn_texts
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QApplication, QComboBox, QLineEdit, QTabBar

from raamsim.gui.views.scores import headline_score
from raamsim.scenario import catalogue


def test_an_untrained_run_has_no_score(opened, settle):
    workspace = opened("stack")
    assert workspace.transport.count.text() == "no score yet"
    workspace.document.train(20)
    settle(workspace.document)
    assert re.fullmatch(r"\d+ of \d+ trained", workspace.transport.count.text())
    workspace.document.reset()
    assert workspace.transport.count.text() == "no score yet"


def count_controls(window):
    QApplication.processEvents()
    kinds = QAbstractButton, QComboBox, QLineEdit, QAbstractSlider
    widgets = [widget for kind in kinds for widget in window.findChildren(kind) if widget.isVisible()]
    tabs = sum(bar.count() for bar in window.findChildren(QTabBar) if bar.isVisible())
    return len(widgets) + tabs + sum(action.isVisible() for action in window.menuBar().actions())


@pytest.mark.parametrize("name", catalogue.names())
def test_an_experiment_opens_with_five_tabs_and_at_most_28_controls(opened, window, name):
    assert opened(name).tabs.bar.count() == 5
    assert count_controls(window) <= 28


def test_the_first_lesson_shows_a_control_only_once_it_is_introduced(opened):
    workspace = opened("first-network")
    parts, shown = [workspace.tabs.bar, workspace.transport, workspace.console], []
    for page in range(len(workspace.lesson.steps)):
        workspace.lesson.go_to(page)
        shown.append(sum(part.isVisible() for part in parts))
    assert shown == sorted(shown) and set(shown) == {0, 1, 2, 3}


def test_turning_a_page_sets_up_its_picture(opened):
    workspace = opened("first-network")
    workspace.turn_lesson(1)
    assert (workspace.view.key, workspace.document.current_text) == ("network", "cat")


def test_a_lectures_commands_show_only_in_its_tab(opened, window):
    opened("stack")
    assert not window.commands["give"].isVisible()
    window.perform("new-lecture")
    assert window.commands["give"].isVisible()


def test_a_lone_route_is_not_named(opened):
    assert opened("stack").view.stepper.route.currentText() == "Answering"
    assert opened("translation-generalise").view.stepper.route.currentText() == "english-spanish"


def test_a_lessons_link_to_the_seed_finds_it_in_the_settings(opened, user):
    workspace = opened("stack")
    workspace.follow("point", "seed")
    assert workspace.open_side("settings").editors["seed"].isVisible() and not user.asked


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
    ("name", "ending"), [("translation-generalise", "of 216), counting each direction"), ("stack", ")")]
)
def test_a_score_that_counts_each_pair_twice_says_so(opened, name, ending):
    assert headline_score(opened(name, "quick").document).endswith(ending)


def test_the_question_is_never_cut_to_make_room_for_the_score(opened):
    workspace = opened("translation-generalise", "quick")
    canvas, question = workspace.view.canvas, workspace.document.scenario.question
    for width in range(800, 1200, 7):
        canvas.setFixedWidth(width)
        assert question in [text.shown for text in drawn_texts(workspace.view)], width
