"""The map fills its frame, lies the same way wherever it is drawn, and follows the stepper."""

import numpy as np
import pytest
from looking import drawn_texts
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication

from raamsim.gui.export.figures import unseen_view
from raamsim.gui.views.map import stops_of

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def mapped(opened):
    def show(name, *training):
        view = opened(name, *training).show_view("map")
        QApplication.processEvents()
        return view

    return show


def places_of(view):
    return np.array([line[2:4] for line in list(view.data())[1:]])


def pixels_of(view):
    view.canvas.grab()
    return view.drawn


def drag_right(qtbot, view):
    start = view.canvas.rect().center()
    qtbot.mousePress(view.canvas, LEFT, pos=start)
    qtbot.mouseMove(view.canvas, start + QPoint(60, 0))
    qtbot.mouseRelease(view.canvas, LEFT, pos=start + QPoint(60, 0))


def test_the_cloud_fills_the_frame(mapped):
    view = mapped("translation-generalise", "quick")
    width, height = np.ptp(pixels_of(view), axis=0)
    assert width > 0.85 * view.canvas.width() and height > 0.65 * view.canvas.height()


def test_a_map_that_followed_training_is_the_one_that_is_exported(mapped, settle):
    view = mapped("translation-generalise")
    for _ in range(6):
        view.document.train(3)
        settle(view.document)
    exported = unseen_view(view.document, "map", (800, 500))
    assert np.array_equal(places_of(view), places_of(exported))
    exported.deleteLater()


@pytest.mark.parametrize("name", ["translation-generalise", "passive-transform", "parse-trees"])
def test_two_epochs_are_turned_alike(name, mapped):
    early, late = (places_of(mapped(name, "paper", epochs)) for epochs in (60, 130))
    for axis in range(2):
        assert np.corrcoef(early[:, axis], late[:, axis])[0, 1] > 0.5


def test_the_path_follows_the_stepper(mapped):
    view = mapped("translation-generalise", "quick")
    document = view.document
    document.point_at(document.network.query("I am not hungry"))

    def words(step):
        document.step = step
        document.selection_changed.emit()
        return {text.text for text in drawn_texts(view)} & {"I", "am", "not", "hungry", "→ hambre", "→ tengo"}

    assert words(None) == {"I", "am", "not", "hungry"}
    assert words(2) == {"I", "am"}
    assert words(5) == {"I", "am", "not", "hungry", "→ hambre"}


@pytest.mark.parametrize("name", ["parse-trees", "passive-transform", "translation-transform", "kinship"])
def test_the_path_ends_at_each_steps_pattern(name, mapped):
    view = mapped(name, "quick", 9)
    document = view.document
    for number, step in enumerate(document.current_trace.steps):
        document.show_step(number)
        assert not view.grab().isNull()
        if step.phase != "transform":
            assert np.array_equal(stops_of(document)[-1].pattern, step.whole.values)


def test_a_trees_path_leads_from_the_children_to_their_parent(mapped):
    document = mapped("parse-trees", "quick").document
    document.point_at(document.network.query("((D N) (P (D N)))"))
    document.step = None
    children = [document.trainer.run.encode(text) for text in ("(D N)", "(P (D N))")]
    assert np.allclose(stops_of(document)[-1].origins, children, atol=1e-6)


@pytest.mark.parametrize("recipe", ["paper", "quick"])
def test_the_cube_names_every_item_and_no_name_lies_on_a_mark(recipe, opened):
    view = unseen_view(opened("stack", recipe).document, "map", (1000, 490))
    texts, items = drawn_texts(view), [line[1] for line in list(view.data())[1:]]
    names = [text for text in texts if text.text in items and text.rect.top() > view.drawn[:, 1].min() - 30]
    assert all(sum(name.text == item for name in names) >= 1 for item in items)
    for x, y in np.vstack(view.drawn):
        assert not any(name.rect.adjusted(-4, -4, 4, 4).contains(x, y) for name in names)
    view.deleteLater()


def test_a_drag_turns_the_cube_but_not_a_plane(mapped, qtbot):
    view = mapped("stack", "quick")
    places = places_of(view)
    drag_right(qtbot, view)
    assert np.abs(places_of(view) - places).max() > 0.05
    view.axes.pick("two units")
    QApplication.processEvents()
    pixels = pixels_of(view)
    drag_right(qtbot, view)
    assert np.allclose(pixels_of(view), pixels)


def test_a_click_chooses_an_item(mapped, qtbot):
    view = mapped("stack", "quick")
    view.axes.pick_key("principal-components")
    QApplication.processEvents()
    qtbot.mouseClick(view.canvas, LEFT, pos=QPointF(*pixels_of(view)[3]).toPoint())
    assert view.document.current_row == 3
