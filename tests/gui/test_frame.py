"""The frame round every picture, the text fitter, and the registry of views."""

import pytest
from looking import drawn_texts, layout_problems

from raamsim.gui.drawing.frame import ColourScale, Entry, Frame, Verdict, draw_frame
from raamsim.gui.drawing.painter import Canvas, band, wrapped
from raamsim.gui.kinds.raam.views import RaamNetworkView
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.views.network import NetworkView
from raamsim.scenario.jsonfile import built_in

FRAME = Frame(
    "The headline",
    "A note.",
    warning="A warning.",
    key=[Entry("line", "red", "main"), Entry("●", "blue", "minor", is_minor=True), ColourScale("weight", 2)],
    caption="A caption.",
    verdict=Verdict("right", "green"),
    status="3 of 4",
)


def shown(qtbot, draw, size=(800, 500), least_points=0):
    canvas = Canvas("Picture", draw)
    qtbot.addWidget(canvas)
    canvas.least_points = least_points
    canvas.resize(*size)
    canvas.show()
    return canvas


@pytest.mark.parametrize("size", [(800, 500), (260, 500), (500, 220)])
def test_no_word_of_a_frame_stands_in_the_body(qtbot, size):
    bodies = []
    canvas = shown(qtbot, lambda painter, rect: bodies.append(draw_frame(painter, rect, FRAME)), size)
    texts = drawn_texts(canvas)
    assert {"The headline", "A warning.", "main", "A caption.", "right", "3 of 4"} <= {drawn.text for drawn in texts}
    assert not any(drawn.rect.intersects(bodies[-1]) for drawn in texts)
    assert layout_problems(canvas) == []


def test_a_slide_draws_only_what_its_own_title_and_caption_leave_out(qtbot):
    canvas = shown(qtbot, lambda painter, rect: draw_frame(painter, rect, FRAME), least_points=15)
    assert {drawn.text for drawn in drawn_texts(canvas)} == {"A warning.", "main"}


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (FRAME, "A caption."),
        (Frame("It learns", "A note.", hint="Click it."), "It learns. A note."),
        (Frame("Does it learn?", "A long note. " * 20), "Does it learn?"),
        (Frame("Who is it?", "A note.", keeps_headline=True), "A note."),
        (Frame(empty="There are none."), "There are none."),
    ],
)
def test_the_message_for_a_slides_caption(frame, message):
    assert frame.message == message


def test_the_last_line_takes_what_is_left():
    assert wrapped("aa bb cc dd ee", 5, len) == ["aa bb", "cc dd", "ee"]
    assert wrapped("aa bb cc dd ee", 5, len, most_lines=2) == ["aa bb", "cc dd ee"]


def test_a_long_text_wraps_and_is_then_shortened(qtbot):
    canvas = shown(qtbot, lambda painter, rect: painter.draw_fitted(band(rect, 0, 2 * painter.em), "word " * 200))
    assert [drawn.is_elided for drawn in drawn_texts(canvas)] == [False, True]
    assert layout_problems(canvas) == []


def test_a_kinds_views_join_or_replace_the_general_ones():
    raam, allen = views_for(built_in("translation-generalise")), views_for(built_in("kinship"))
    assert (raam["network"], allen["network"]) == (RaamNetworkView, NetworkView)
    assert "confluence" in raam and "confluence" not in allen and "family" in allen and "family" not in raam


def test_a_view_that_is_squeezed_out_of_sight_can_still_be_pinned(opened, window):
    view = opened("stack").shown_view()
    view.figure.resize(800, 0)
    window.perform("pin")
    assert window.tabs.report().document.report.pins[0].size[1] > 0
