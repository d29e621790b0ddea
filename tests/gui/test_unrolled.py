import pytest
from looking import drawn_texts, layout_problems
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from raamsim.gui.export.figures import picture
from raamsim.gui.views.stepping import STEP_DRAWINGS, StepDrawings
from raamsim.gui.views.unrolled.picture import tile_rect
from raamsim.importing.options import Options
from raamsim.runs.edits import with_noise
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from raamsim.scenario.new import imported


def texts(view):
    return [drawn.text for drawn in drawn_texts(view)]


def left_to_right(view, words):
    places = {drawn.text: drawn.rect.center().x() for drawn in drawn_texts(view)}
    return sorted(words, key=places.get)


@pytest.mark.parametrize("name", [topic["scenarios"][0] for topic in catalogue.topics()])
def test_an_experiment_opens_on_a_picture_of_over_half_the_screen(name, opened):
    workspace = opened(name)
    view = workspace.show_view("unrolled") if workspace.document.scenario.compare else workspace.view
    QApplication.processEvents()
    assert view.tab == "Steps"
    assert view.canvas.width() * view.canvas.height() > 1280 * 720 / 2


def test_both_sentences_read_in_order_and_the_result_is_given(opened):
    workspace = opened("translation-memorise", "quick")
    workspace.console.ask("we are not hungry")
    view = workspace.show_view("unrolled")
    assert left_to_right(view, ["hambre", "no", "tenemos"]) == ["no", "tenemos", "hambre"]
    assert left_to_right(view, ["hungry", "not", "are"]) == ["are", "not", "hungry"]
    assert texts(view).count("E") == 4 and "✓ right" in texts(view)


def test_words_come_off_one_step_at_a_time_and_go_back(opened):
    workspace = opened("translation-memorise", "quick")
    workspace.console.ask("we are not hungry")
    view, seen = workspace.show_view("unrolled"), []
    for by in [1] * 6 + [-1] * 2:
        workspace.move_step(by)
        view.complete()
        seen.append([word for word in ("tenemos", "hambre") if word in texts(view)])
    assert seen == [[]] * 4 + [["hambre"], ["tenemos", "hambre"], ["hambre"], []]


@pytest.mark.parametrize("by", [1, -1])
def test_a_step_moves_through_pictures_that_are_neither_end(by, opened):
    workspace = opened("stack", "quick")
    view = workspace.show_view("unrolled")
    workspace.document.show_step(2)
    view.complete()
    workspace.move_step(by)
    frames = []
    for milliseconds in (0, 200, 300, 600, 700, 900):
        view.animation.setCurrentTime(milliseconds)
        image = picture(view, 1)  # Its bits last only as long as it does.
        frames.append(bytes(image.constBits()))
    assert len(set(frames)) == len(frames)


def test_a_click_on_a_disc_opens_that_cycle(opened, qtbot):
    workspace = opened("parse-trees", "quick")
    view = workspace.show_view("unrolled")
    view.grab()
    second_decoder = [disc for disc in view.picture.discs if disc.steps[0] is view.trace.decoding[1]]
    qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=view.camera.map(second_decoder[0].centre).toPoint())
    assert workspace.view.key == "step" and workspace.view.step.title.startswith("Decode 2 of")


def test_a_remainders_tooltip_names_its_target(opened):
    workspace = opened("translation-memorise", "quick")
    workspace.console.ask("we are not hungry")
    view = workspace.show_view("unrolled")
    view.canvas.grab()
    point = view.camera.map(view.picture.placed[view.trace.decoding[0].pattern].rect.center())
    assert "It should equal the encoder's “no tenemos”" in view.canvas.tip_at(point)
    point = view.camera.map(view.picture.placed[view.trace.encoding[-1].whole].rect.center())
    assert view.canvas.tip_at(point).endswith("This pattern decodes to: we are not hungry")


def test_learning_shows_the_target_where_the_error_stops_and_the_drift(opened, settle):
    workspace = opened("translation-generalise")
    workspace.document.train(20)
    settle(workspace.document)
    workspace.follow("show", "unrolled=learning-step")
    shown = texts(workspace.view)
    assert {"error goes no further", "The target moves", "epoch 0", "epoch 20"} <= set(shown)
    assert sum("target: " in text for text in shown) == 2
    assert len({pattern.tobytes() for pattern in workspace.view._drift.patterns.values()}) >= 4


def test_enter_opens_the_step_of_learning_that_is_on_show(opened, qtbot):
    workspace = opened("translation-generalise")
    workspace.follow("show", "unrolled=learning-step")
    at = workspace.view.stepper.at
    qtbot.keyClick(workspace.view.canvas, Qt.Key.Key_Return)
    assert workspace.view.key == "step" and workspace.view.stepper.at == at > 0


@pytest.mark.parametrize("is_learning", [False, True])
def test_a_kind_can_draw_its_steps_in_its_own_way(is_learning, opened, monkeypatch):
    def lay_out(picture):  # It leaves out the words and the decoder.
        for at, step in enumerate(picture.trace.encoding):
            pill = picture.add_disc(step, QPointF(5 * at, 0), picture.source_colour, f"node {at}")
            picture.place(step.whole, tile_rect(step.whole, QPointF(5 * at, -2)), picture.source_colour, step)
            picture.join(step, pill, step.whole)

    def draw_inside(painter, rect, network, steps, part):
        painter.text(rect, f"inside the {steps[0].actor}")

    monkeypatch.setitem(STEP_DRAWINGS, "raam", StepDrawings(lay_out, draw_inside))
    workspace = opened("stack", "quick")
    workspace.document.show_step(None, is_learning)
    for at in range(len(workspace.document.current_trace.steps)):
        workspace.document.show_step(at)
        workspace.view.complete()
        assert "node 1" in texts(workspace.view) and "D" not in texts(workspace.view)
    assert "inside the decoder" in texts(workspace.show_view("step"))
    assert "inside the encoder" in texts(workspace.show_view("network"))


WORDS = [f"w{number}" for number in range(30)]
DEEP_TREE = "(a (b ((c (d ((e (f g)) h))) i)))"


@pytest.mark.parametrize(("kind", "item"), [("sentences", " ".join(WORDS)), ("trees", DEEP_TREE)])
def test_a_long_item_stays_readable_as_the_picture_follows_the_step(kind, item, window, user, tmp_path):
    (tmp_path / "items.txt").write_text(item)
    scenario, _ = imported(tmp_path / "items.txt", Options(kind), 0, ())
    workspace = window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook()))
    view = workspace.show_view("unrolled")
    for at, step in enumerate(view.trace.encoding):
        workspace.document.show_step(at)
        view.complete()
        if step.label and not step.label.is_mark:
            view.grab()
            assert step.label.text in texts(view)
            assert view.camera.m11() >= 1.1 * view.fontMetrics().height()
            assert layout_problems(view) == []


def test_a_click_just_after_the_weights_change_opens_the_step(opened, qtbot):
    workspace = opened("stack", "quick")
    view = workspace.show_view("unrolled")
    qtbot.wait(10)
    place = next(spot for spot in view.canvas.spots if spot.click).rect.center().toPoint()
    workspace.document.alter("Noise", lambda snapshot: with_noise(snapshot, 1e-6))
    qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=place)
    assert workspace.view.key == "step"
