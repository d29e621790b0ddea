"""The pictures of attention and of the transformer show the numbers that the networks computed."""

import numpy as np
import pytest
from looking import drawn_texts, layout_problems, said_in
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from raamsim.gui.kinds.attention import drawings as attention
from raamsim.gui.kinds.transformer import drawings as transformer
from raamsim.runs.edits import with_noise
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.jsonfile import built_in
from raamsim.scenario.networks import with_network

BOTH = ["attention", "transformer"]


@pytest.fixture
def asked(window, one_core):
    """Open a network whose large random weights make it look unevenly, and ask it a sentence."""

    def open_it(network, question="translation-generalise", text="I am not hungry", **settings):
        scenario = with_network(built_in(question), network).with_settings(settings)
        workspace = window.tabs.add(Saved(with_noise(Snapshot.untrained(scenario), 0.3), Notebook()))
        workspace.console.ask(text)
        return workspace

    return open_it


def shown(workspace, key):
    view = workspace.show_view(key)
    QApplication.processEvents()
    view.complete()
    view.grab()
    return view


def texts(view):
    return [drawn.text for drawn in drawn_texts(view)]


def assert_adds_up(look):
    powers = np.exp(look.scores - look.scores.max())
    assert np.allclose(powers / powers.sum(), look.weights, atol=1e-4)
    assert np.allclose(look.weights @ look.values, look.blend, atol=1e-3)


def test_the_decoders_query_and_keys_give_its_attention_and_its_blend(asked):
    document = asked("attention").document
    for step in document.current_trace.decoding:
        look = attention.look_of(document.network, step)
        assert look.words == ["I", "am", "not", "hungry"]
        assert_adds_up(look)


@pytest.mark.parametrize(("layers", "heads"), [(1, 1), (2, 4), (3, 5)])
def test_each_heads_query_and_keys_give_its_attention_and_its_blend(layers, heads, asked):
    document = asked("transformer", layers=layers, heads=heads).document
    for number, step in enumerate(document.current_trace.decoding):
        for layer, head in np.ndindex(layers, heads):
            look = transformer.look_of(document.network, step, layer + 1, head + 1)
            assert look.words[:5] == ["I", "am", "not", "hungry", "(start)"] and len(look.words) == 5 + number
            assert_adds_up(look)


@pytest.mark.parametrize("network", BOTH)
def test_each_line_leads_to_a_word_and_is_as_strong_as_the_attention_to_it(network, asked):
    view = shown(asked(network), "unrolled")
    picture, step = view.picture, view.trace.decoding[0]
    xs = [picture.centre_of(other).x() for other in view.trace.steps[:5]]
    drawn = [
        (np.argmin(np.abs(np.subtract(xs, tie.line.x2()))), tie.strength) for tie in picture.ties if tie.step is step
    ]
    heads = 4 if network == "transformer" else 1
    layers = [step.inner[name].reshape(heads, -1).max(axis=0) for name in step.inner if name.startswith("attention")]
    assert drawn == [(at, weight) for layer in layers for at, weight in enumerate(layer[:5]) if weight >= 0.08] != []
    assert not picture.flows  # The lines of attention are the only ones.


@pytest.mark.parametrize("network", BOTH)
def test_a_click_on_a_word_shows_its_look_back(network, asked):
    workspace = asked(network)
    view = shown(workspace, "unrolled")
    step = view.trace.decoding[0]
    point = view.camera.map(view.picture.placed[step.label].rect.center())
    QTest.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=point.toPoint())
    assert workspace.view.key == "step" and workspace.document.step == 4
    most = max(weights.max() for name, weights in step.inner.items() if name.startswith("attention"))
    assert {"query", "keys", "softmax", "blend", f"{most:.0%}"} <= set(texts(shown(workspace, "step")))
    assert f"{most:.0%} of its attention" in step.detail


def test_a_link_chooses_the_layer_and_the_head(asked):
    workspace = asked("transformer")
    workspace.document.show_step(4)
    workspace.follow("show", "step=layer-2-head-3")
    view = shown(workspace, "step")
    weights = view.step.inner["attention 2"].reshape(4, -1)[2, :5]
    assert [text for text in texts(view) if text.endswith("%") and " " not in text] == [f"{w:.0%}" for w in weights]


@pytest.mark.parametrize("network", BOTH)
def test_twenty_letters_are_all_in_view(network, asked):
    view = shown(asked(network, "reversal", " ".join("abcde" * 4)), "unrolled")
    letters = [drawn for drawn in drawn_texts(view) if drawn.text in set("abcde")]
    assert len(letters) >= 20 and layout_problems(view) == []


@pytest.mark.parametrize("network", BOTH)
def test_an_item_too_long_to_fit_keeps_both_rows_of_words_in_view(network, asked):
    view = shown(asked(network, "reversal", " ".join("abcde" * 12)), "unrolled")
    bounds = view.camera.mapRect(view.picture.bounds)
    assert bounds.width() > view.canvas.width() and bounds.height() < view.canvas.height() * 0.8


@pytest.mark.parametrize("network", BOTH)
def test_the_error_goes_back_along_the_lines_of_the_word_that_is_judged(network, asked):
    workspace = asked(network)
    workspace.document.point_at_trained_item()
    workspace.document.show_step(1, True)
    view = shown(workspace, "unrolled")
    first, judged, later, *_ = view.picture.trace.decoding
    red = {tie.step for tie in view.picture.ties if tie.colour == view.picture.theme.bad}
    assert judged in red and later not in red and (first in red) == (network == "transformer")


@pytest.mark.parametrize("network", BOTH)
def test_what_needs_one_vector_is_not_offered(network, asked, user):
    workspace = asked(network)
    view = shown(workspace, "by-hand")
    assert not view.other.isVisible()
    view.toggle_lesion()
    view.hold(1, 1.0)
    values = list(shown(workspace, "by-hand").data())[1:3]
    assert values[0][1:] == (0.5, 0.5) and values[1][1] == values[1][2]
    workspace.console.ask("we are old - he is old + he is young")
    assert "Nearest" in said_in(workspace.console) and not user.asked
