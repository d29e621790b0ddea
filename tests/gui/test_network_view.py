"""The network's diagram, in the Network and Cycle views, and the tiles of the older views."""

import numpy as np
import pytest
from every_kind import NAMES, example_registered, scenario_named
from helpers import trained
from looking import drawn_texts, layout_problems
from matrices import crossed
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

import raamsim
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing import diagram, marks
from raamsim.gui.drawing.theme import theme
from raamsim.gui.export.figures import unseen_view
from raamsim.gui.views import likeness
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue

SIZES = (1000, 490), (740, 520)


@pytest.fixture
def view_of(app, qtbot):
    def show(snapshot, key="network", size=SIZES[0], text=None, route=None):
        snapshot = trained(snapshot, "quick", 20).snapshot if isinstance(snapshot, str) else snapshot
        document = Document(Saved(snapshot, Notebook()))
        if text:
            document.point_at(document.network.query(text, route))
        view = unseen_view(document, key, size)
        qtbot.addWidget(view)
        return view

    return show


@pytest.fixture
def tiles_of(monkeypatch):
    """The rectangle and the pattern of each tile that a module draws in a view."""

    def record(view, module):
        drawn = []

        def draw_tile(painter, rect, pattern, *style, **named):
            drawn.append((rect, np.array(pattern)))
            marks.draw_tile(painter, rect, pattern, *style, **named)

        with monkeypatch.context() as patches:
            patches.setattr(module, "draw_tile", draw_tile)
            view.canvas.grab()
        return drawn

    return record


def texts_of(view):
    return {text.text: text.rect for text in drawn_texts(view)}


def holds(drawn, pattern):
    return any(np.allclose(shown, pattern, atol=1e-6) for _, shown in drawn if len(shown) == len(pattern))


@pytest.mark.parametrize(("name", "size"), crossed(NAMES, SIZES))
def test_every_network_fits_with_its_encoder_and_decoder(name, size, view_of):
    with example_registered():
        view = view_of(Snapshot.untrained(scenario_named(name)), size=size)
        texts = texts_of(view)
        parts = {"E", "D"}, {"reset gate", "update gate"}, {"the node's pattern"}
        if view.document.scenario.kind.name.startswith("transformer"):
            assert {"layer 1: attention, then feed-forward", "read-out"} <= texts.keys()
        else:
            assert any(names <= texts.keys() for names in parts)
            assert any("encoder" in text for text in texts)
        assert layout_problems(view) == []
        for key in view.style_choice.offered if hasattr(view, "style_choice") else []:
            view.style_choice.pick_key(key)
            assert layout_problems(view) == [], key
        view.close()  # Before the manual's kind is forgotten.


@pytest.mark.parametrize("name", ["portability", "translation-coupled", "three-languages", "passive-transform"])
@pytest.mark.parametrize("is_learning", [False, True])
def test_each_cycle_shows_every_group_that_it_computes(name, is_learning, view_of):
    view = view_of(name, "step")
    view.document.point_at_row(view.document.current.route.source, int(view.document.network.dataset.held_out.argmin()))
    view.document.show_step(0, is_learning)
    for at in reversed(range(min(len(view.steps), 12))):  # Backwards, since going forwards is animated.
        view.document.show_step(at, is_learning)
        view.canvas.grab()
        tips = [spot.tip(spot.rect.center()) for spot in view.canvas.spots if spot.tip]
        lit = {tip.split(",")[0] for tip in tips if not tip.endswith("idle")}
        assert {group.label for group in view.step.sums} <= lit


def test_the_loops_carry_the_last_result_and_the_remainders(view_of, tiles_of):
    view = view_of("translation-generalise", text="we are not hungry")
    network = view.document.network
    before, whole = network.encode("english", [("we", "are", "not"), ("we", "are", "not", "hungry")])
    remainders = [network.through([port.decoder], whole[None])[0, -len(whole) :] for port in network.ports.values()]
    assert len(view.step.moves) == 3
    ends = tiles_of(view, diagram)
    assert all(holds(ends, pattern) for pattern in (before, whole, *remainders))
    assert [rect.width() / rect.height() for rect, _ in ends] == pytest.approx([8 / 5] * 5)


def test_a_trees_loop_carries_its_subtrees_but_not_its_words(view_of, tiles_of):
    view = view_of(trained("parse-trees").snapshot, text="((D N) V)")
    network = view.document.network
    assert len(view.step.moves) == 2  # One into the input, and one out of the output.
    assert holds(tiles_of(view, diagram), network.encode(network.encoded_columns[0], [("D", "N")])[0])


def test_the_decoder_reads_the_result_of_a_net_that_leads_back_to_its_own_space(view_of, tiles_of):
    view = view_of("passive-transform")
    network, query = view.document.network, view.document.current
    encoded = network.encode(query.route.source, [query.structure])
    result = network.through(network.nets[query.route.name], encoded)
    drawn, texts = tiles_of(view, diagram), texts_of(view)
    assert holds(drawn, encoded[0]) and holds(drawn, result[0])
    assert texts["representation"].x() < texts["transformation net"].x() < texts["new pattern"].x()


def test_the_words_are_the_largest_text_and_none_is_a_symbol(view_of):
    view = view_of(trained("translation-generalise").snapshot, text="I am not hungry")
    texts = texts_of(view)
    assert max(texts, key=lambda text: texts[text].height()) == "hungry"
    assert {"hambre", "English encoder", "Spanish decoder"} <= texts.keys()
    assert not set("■⟨⟩") & set("".join(texts))


@pytest.mark.parametrize(
    ("name", "design"),
    [("translation-generalise", "One shared space"), ("translation-transform", "Two spaces, and a net")],
)
def test_the_schematic_marks_this_runs_design(name, design, view_of):
    view = view_of(name)
    view.style_choice.pick_key("designs")
    large = texts_of(view)
    assert view.style_choice.chosen.key == "designs" and view.document.current_text in large
    assert large["this run"].center().x() == pytest.approx(large[design].center().x(), abs=3)


def test_only_a_network_with_a_mapping_has_the_schematic(view_of):
    view = view_of("stack")
    assert view.style_choice.offered == ["bands", "lines", "heat-maps"] and "this run" not in texts_of(view)


def test_weights_are_not_drawn_until_asked_for(view_of):
    view = view_of(trained("stack").snapshot)

    def has_weights():
        image = view.canvas.grab().toImage()
        colours = {image.pixel(x, y) for x in range(0, image.width(), 2) for y in range(0, image.height() - 40, 2)}
        return any(QColor(theme().weight[0]).hue() == pytest.approx(QColor(pixel).hue(), abs=5) for pixel in colours)

    assert view.style_choice.chosen.key == "bands" and not has_weights()
    view.select((view.document.network.links[0].target, 0))
    assert has_weights() and any("logistic(" in text for text in texts_of(view))


def test_a_heat_maps_cell_names_its_two_units(view_of):
    view = view_of("stack")
    view.style_choice.pick_key("heat-maps")
    view.canvas.grab()
    link = view.document.network.links[0]
    matrix = view.document.network.weights.matrix(link.layer)
    tips = [spot.tip(spot.rect.bottomRight() - QPointF(1, 1)) for spot in view.canvas.spots]
    assert f"{link.layer.name}, so far 3 → unit 3: {matrix[2, -1]:+.4g}" in tips


@pytest.mark.parametrize("name", ["categories", "kinship"])
def test_each_of_allens_units_carries_its_word(name, view_of):
    view = view_of(name)
    network, texts = view.document.network, drawn_texts(view)
    tips = {view.canvas.tip_at(text.rect.center()).rpartition(":")[0]: text.text for text in texts}
    for group in (network.input, network.output):
        assert [tips[f"{group.label}, {word}"] for word in group.unit_names] == list(group.unit_names)


def test_the_first_network_shows_every_weight_and_bias(view_of):
    view = view_of(trained("first-network", "paper").snapshot)
    weights = view.document.network.weights
    layers = weights.layout.layers
    numbers = [*(weights.matrix(layer).ravel() for layer in layers), *map(weights.bias, layers)]
    shown = [text.text.replace("−", "-") for text in drawn_texts(view) if text.text[0] in "+−"]
    assert view.style_choice.chosen.key == "lines"
    assert sorted(shown) == sorted(f"{number:+.2f}" for number in np.concatenate(numbers))


def test_of_three_separate_spaces_the_routes_own_two_are_shown(view_of):
    content = catalogue.built_in("three-languages")
    routes = [route | {"via": "net"} for route in content["network"]["routes"]]
    scenario = raamsim.load("three-languages").snapshot.scenario
    spec = scenario.network.model_validate(content["network"] | {"routes": routes})
    snapshot = Snapshot.untrained(scenario.changed(network=spec))
    view = view_of(snapshot, text=snapshot.network.dataset.text("french", 0), route="french-spanish")
    words = " ".join(texts_of(view))
    assert "French" in words and "Spanish" in words and "french-spanish" in words and "English" not in words
    assert layout_problems(view) == []


def test_neighbours_are_drawn_in_order_of_distance(view_of, monkeypatch):
    view = view_of("parse-trees", "neighbours")
    network = view.document.network
    vectors = network.representations(network.encoded_columns[0], np.arange(len(network.dataset)))
    order = np.argsort(np.linalg.norm(vectors - vectors[view.document.current_row], axis=1))
    drawn = []
    monkeypatch.setattr(likeness.FigurePainter, "cells", lambda painter, rect, pattern: drawn.append(pattern))
    view.canvas.grab()
    assert np.allclose(drawn, vectors[order])
