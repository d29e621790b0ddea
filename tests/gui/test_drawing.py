"""The pixels of each view, against the network's numbers. Places are read from tooltips and axes, as a user would."""

from collections import defaultdict

import numpy as np
import pytest
from looking import drawn_texts
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication

from raamsim.gui.drawing.painter import usual_limit
from raamsim.gui.drawing.theme import theme
from raamsim.gui.export.figures import unseen_view
from raamsim.runs.edits import with_weight
from raamsim.tasks.scores import share

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def shown(opened):
    def show(name, key, *training):
        view = opened(name, *training).show_view(key)
        for _ in range(3):
            view.grab()
            QApplication.processEvents()
        return view

    return show


def pixels_of(widget):
    """Red, green and blue, by row and column."""
    image = widget.grab().toImage().scaled(widget.size()).convertToFormat(QImage.Format.Format_RGBX8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[:, :, :3].astype(int)


def rgb(colour):
    return np.array(QColor(colour).getRgb()[:3])


def shade(stops, share):
    """The colour this far along a scale."""
    channels = np.array([rgb(stop) for stop in stops]).T
    return np.array([np.interp(share, np.linspace(0, 1, len(stops)), channel) for channel in channels])


def has_colour(pixels, colour, tolerance=4):
    return np.abs(pixels - colour).max(axis=-1) <= tolerance


def around(pixels, x, y, reach=2):
    return pixels[round(y) - reach : round(y) + reach + 1, round(x) - reach : round(x) + reach + 1]


def within(pixels, rect):
    box = rect.toAlignedRect()
    return pixels[box.top() : box.bottom() + 1, box.left() : box.right() + 1]


def areas_by_tip(spot):
    """The points, as rows of x and y, at which each of a spot's tooltips shows."""
    areas, box = defaultdict(list), spot.rect.toRect()
    for x in range(box.left() + 1, box.right(), 2):
        for y in range(box.top() + 1, box.bottom(), 2):
            areas[spot.tip(QPointF(x, y))].append((x, y))
    return {tip: np.array(points) for tip, points in areas.items()}


def main_colour(pixels, points):
    found, counts = np.unique(pixels[points[:, 1], points[:, 0]], axis=0, return_counts=True)
    return found[counts.argmax()]


def scale_of(texts, coordinate):
    """From a value to a pixel's x or y, by an axis's numbers."""
    assert len(texts) >= 2
    places = [getattr(text.rect.center(), coordinate)() for text in texts]
    return np.poly1d(np.polyfit([float(text.text) for text in texts], places, 1))


def test_a_pattern_has_the_colours_of_its_activations(shown):
    view = shown("parse-trees", "representations", "quick")
    view.kept["first-row"].setValue(1)
    network, pixels = view.document.network, pixels_of(view.canvas)
    vectors = network.representations(network.encoded_columns[0], np.arange(len(network.dataset)))
    assert view.canvas.spots
    for spot, vector in zip(view.canvas.spots, vectors, strict=False):
        for points, activation in zip(areas_by_tip(spot).values(), vector, strict=True):
            assert has_colour(main_colour(pixels, points), shade(theme().activation, activation)), spot.rect


@pytest.mark.parametrize("key", ["network", "step"])
def test_a_diagrams_unit_has_the_colour_of_its_activation(key, shown):
    view = shown("parse-trees", key, "quick")
    pixels, areas = pixels_of(view.canvas), {}
    for spot in view.canvas.spots:
        areas |= areas_by_tip(spot)
    assert len(view.step.units) >= 2
    for group, activations in view.step.units.items():
        for unit, activation in enumerate(activations):
            points = areas[f"{group.label}, {group.unit_name(unit)}: {activation:.3f}"]
            assert has_colour(main_colour(pixels, points), shade(theme().activation, activation)), spot.rect


@pytest.mark.parametrize(("weight", "end_of_scale"), [(50, -1), (-50, 0)])
def test_a_strong_weight_is_a_line_between_its_units(weight, end_of_scale, shown):
    view = shown("stack", "network")
    view.style_choice.pick_key("lines")
    link = view.document.network.links[0]
    view.document.alter("Set", lambda snapshot: with_weight(snapshot, link.layer, 2, 0, weight))
    pixels, centres = pixels_of(view.canvas), {}
    for spot in view.canvas.spots:
        centres |= {tip.rpartition(":")[0]: points.mean(axis=0) for tip, points in areas_by_tip(spot).items()}
    start = centres[f"{link.source.label}, {link.source.unit_name(0)}"]
    end = centres[f"{link.target.label}, {link.target.unit_name(2)}"]
    for x, y in np.linspace(start, end, 11)[4:7]:
        assert has_colour(around(pixels, x, y), rgb(theme().weight[end_of_scale]), 30).any()


def test_a_weights_cell_has_its_colour_on_the_scale_of_the_key(shown):
    view = shown("parse-trees", "weights", "quick")
    weights, layer = view.document.network.weights, view.link.layer
    table = np.column_stack([weights.matrix(layer), weights.bias(layer)])
    pixels, grid = pixels_of(view.canvas), view.canvas.spots[0].rect
    height, width = grid.height() / table.shape[0], grid.width() / table.shape[1]
    for (row, column), weight in list(np.ndenumerate(table))[1:]:  # The first has the frame of the chosen one.
        colour = pixels[int(grid.top() + (row + 0.5) * height), int(grid.left() + (column + 0.5) * width)]
        assert has_colour(colour, shade(theme().weight, np.clip(weight / usual_limit(table), -1, 1) / 2 + 0.5))


def test_the_similarity_matrix_has_the_colours_of_the_correlations(shown):
    view = shown("parse-trees", "similarity", "quick")
    view.sort_by.pick_key("corpus-order")
    network, pixels = view.document.network, pixels_of(view.canvas)
    column, rows = network.encoded_columns[0], np.arange(len(network.dataset))
    vectors, texts = network.representations(column, rows), [network.dataset.text(column, row) for row in rows]
    expected, areas = np.corrcoef(vectors - vectors.mean(axis=0)), {}
    for spot in view.canvas.spots:
        areas |= areas_by_tip(spot)
    assert len(areas) == min(len(texts), 14) ** 2
    for tip, points in areas.items():
        one, other = map(texts.index, tip.splitlines()[:2])
        assert has_colour(main_colour(pixels, points), shade(theme().weight, (expected[one, other] + 1) / 2))


def test_a_bar_by_hand_is_as_tall_as_its_activation(shown):
    view = shown("parse-trees", "by-hand", "quick")
    network, chart = view.document.network, within(pixels_of(view.canvas), view.canvas.spots[0].rect)
    [vector] = network.representations(network.encoded_columns[0], np.array([view.document.current_row]))
    middles = ((np.arange(len(vector)) + 0.5) * chart.shape[1] / len(vector)).astype(int)
    heights = has_colour(chart[:, middles], rgb(theme().accent)).sum(axis=0)
    assert heights == pytest.approx(vector * len(chart), abs=6)


def test_a_labelled_bar_fills_its_share_of_the_track(shown):
    view = shown("kinship-synonyms", "synonyms", "quick")
    pixels, texts = pixels_of(view.canvas), drawn_texts(view)
    correlations = view.data()[1][1:2]
    names = [text for text in texts if text.text == "this run"]
    for name, correlation in zip(names, correlations, strict=True):
        line = pixels[round(name.rect.center().y())]
        tint = 0.4 * np.array(rgb(theme().accent)) + 0.6 * np.array(rgb(theme().window))
        bar, rest = np.flatnonzero(has_colour(line, tint, 2)), np.flatnonzero(has_colour(line, rgb(theme().window), 0))
        assert (bar[-1] - bar[0]) / (rest[-1] - bar[0]) == pytest.approx(correlation, abs=0.02)


def test_branches_join_at_their_distance(shown):
    view = shown("parse-trees", "clusters", "quick")
    pixels, rows = pixels_of(view.canvas), [spot.rect.center().y() for spot in view.canvas.spots]
    joins = [line[3:] for line in view.data() if line[2] == "(join)"]
    left = round(view.canvas.spots[0].rect.right())
    inked = left + np.flatnonzero(has_colour(pixels[round(rows[0]) - 2 :, left:], rgb(theme().ink), 110).any(axis=0))
    to_x = np.poly1d(np.polyfit([0, max(joins)[0]], [inked[0], inked[-1]], 1))
    assert len(joins) == len(rows) - 1
    for distance, first, second in joins:
        y = np.interp((first + second) / 2 - 1, range(len(rows)), rows)
        assert has_colour(around(pixels, to_x(distance), y + 4), rgb(theme().ink), 110).any()


def test_a_point_of_the_map_lies_at_its_two_activations(shown):
    view = shown("parse-trees", "map", "quick")
    view.colour_by.pick("split")
    view.axes.pick("two units")
    QApplication.processEvents()
    network, pixels = view.document.network, pixels_of(view.canvas)
    numbers = sorted((text for text in drawn_texts(view) if text.text in ("0", "1")), key=lambda text: text.rect.x())
    to_x, to_y = scale_of(numbers[2:], "x"), scale_of(numbers[:2], "y")
    vectors = network.representations(network.encoded_columns[0], np.arange(len(network.dataset)))
    for across, up in vectors[:, :2]:
        assert has_colour(around(pixels, to_x(across), to_y(up), 3), rgb(theme().colour(0))).any()


def test_the_curve_passes_through_the_scores_on_a_log_axis(opened, qtbot):
    view = unseen_view(opened("translation-generalise", "paper", 60).document, "curves", (900, 500))
    qtbot.addWidget(view)
    pixels, texts = pixels_of(view.canvas), {text.text: text.rect.center() for text in drawn_texts(view)}
    to_x = np.poly1d(np.polyfit(np.log1p([10, 100]), [texts["10"].x(), texts["100"].x()], 1))
    to_y = np.poly1d(np.polyfit([0, 100], [texts["0%"].y(), texts["100%"].y()], 1))
    scores = {point.epoch: 100 * share(point.scores["test.translate"]) for point in view.document.snapshot.history}
    assert max(scores.values()) > 20
    for epoch, percent in scores.items():
        assert has_colour(around(pixels, to_x(np.log1p(epoch)), to_y(percent), 3), rgb(theme().accent), 60).any()


def test_each_score_is_written_beside_its_name(shown):
    view = shown("translation-generalise", "scores", "paper", 60)
    texts, scores = drawn_texts(view), view.document.trainer.run.scores()
    for title, name in (("Translated, unseen", "test.translate"), ("Translated, trained", "train.translate")):
        y = next(text for text in texts if text.text == title).rect.center().y()
        beside = [text.text for text in texts if abs(text.rect.center().y() - y) < 4]
        assert beside[1] == "{}/{}".format(*scores[name])
