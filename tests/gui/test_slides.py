"""Every view as a slide: can the back row read it, and does it come back as it was?"""

import json
import math
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
from helpers import trained
from looking import drawn_texts, layout_problems
from matrices import crossed, views_of
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFontInfo
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QLineEdit

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.export.figures import picture, unseen_view
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.slide import Slide
from raamsim.gui.lectures.words import Paragraph
from raamsim.gui.views.results import wrong_spans
from raamsim.lectures.lecture import Scene, SceneView
from raamsim.runs.runfile import Notebook, Saved

EXPERIMENTS = "stack", "parse-trees", "passive-transform", "translation-generalise", "categories", "kinship"
TRANSLATION = "translation-generalise"
LEAST_PIXELS, WORD_PIXELS = 20, 28
EPOCHS = 20


@pytest.fixture
def document_of(app):
    documents = []

    def make(name):
        documents.append(Document(Saved(trained(name, "quick", EPOCHS).snapshot, Notebook())))
        return documents[-1]

    yield make
    for document in documents:
        document.close()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@contextmanager
def slide_of(document, *views, size=(1280, 720)):
    slide = Slide()
    slide.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    slide.resize(*size)
    shown = [SceneView(view=view) if isinstance(view, str) else view for view in views]
    slide.show_scene(Scene(title="A title", run="its run", views=shown), document)
    slide.show()
    QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    for view in slide.views:
        view.complete()
    try:
        yield slide
    finally:
        slide.hide()
        slide.deleteLater()


def text_sizes(widget):
    """Each text that it paints, with the size in pixels of the font that was really used."""
    sizes = []

    def measuring(write):
        def measure(painter, rect, text, *style, **named):
            result = write(painter, rect, text, *style, **named)
            pixels = painter.qt.font().pointSizeF() * widget.logicalDpiY() / 72
            transform = painter.qt.worldTransform()
            sizes.append((text, pixels * math.hypot(transform.m11(), transform.m12())))
            return result

        return measure

    def measure_paragraph(paragraph, _corner):
        paragraph._painter.qt.setFont(paragraph.font)
        measuring(lambda *_: None)(paragraph._painter, None, paragraph.text)

    with (
        patch.object(Paragraph, "draw", measure_paragraph),
        patch.object(FigurePainter, "text", measuring(FigurePainter.text)),
        patch.object(FigurePainter, "paragraph", measuring(FigurePainter.paragraph)),
    ):
        widget.grab()
    return [(text, pixels) for text, pixels in sizes if text.strip()]


def faults(slide):
    sizes = text_sizes(slide)
    small = [f"{text!r} is {pixels:.1f} pixels" for text, pixels in sizes if pixels < LEAST_PIXELS * slide.unit]
    shortened = [f"{drawn.text!r} is shortened" for drawn in drawn_texts(slide) if drawn.is_elided]
    silent = [f"{view.key} has no message" for view in slide.views if not view.message]
    return small + shortened + silent + layout_problems(slide)


def faults_by_view(document, keys, size=(1280, 720)):
    found = {}
    for key in keys:
        with slide_of(document, key, size=size) as slide:
            found[key] = faults(slide)
    return {key: problems for key, problems in found.items() if problems}


@pytest.mark.parametrize(("name", "keys"), views_of([*EXPERIMENTS, "elman-words", "first-network"]))
def test_every_view_reads_from_the_back_row(document_of, name, keys):
    assert faults_by_view(document_of(name), keys) == {}


@pytest.mark.parametrize("name", ["reversal", "new-role", "agreement"])
def test_attention_reads_from_the_back_row(document_of, name):
    document = document_of(name)
    document.show_step(len(document.current_trace.encoding))
    assert faults_by_view(document, ["unrolled", "step", "network"]) == {}


@pytest.mark.parametrize(("name", "size"), crossed([TRANSLATION, "categories"], [(1024, 768), (3840, 2160)]))
def test_other_screens(document_of, name, size):
    document = document_of(name)
    assert faults_by_view(document, views_for(document.scenario), size) == {}


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        (TRANSLATION, ("curves", "map")),
        (TRANSLATION, ("confluence", "scores")),
        (TRANSLATION, ("network", "results")),
        ("stack", ("step", "map")),
        ("categories", ("inheritance", "scores")),
        ("kinship", ("family", "curves")),
        ("elman-words", ("next-word", "word-tree")),
        ("elman-words", ("new-word", "curves")),
    ],
)
def test_two_views_share_a_slide(document_of, name, keys):
    with slide_of(document_of(name), *keys) as slide:
        assert faults(slide) == []


@pytest.mark.parametrize("key", ["confluence", "results", "ask", "clusters"])
def test_the_item_is_in_large_type(document_of, key):
    document = document_of(TRANSLATION)
    document.point_at_row(document.current.route.source, 0)
    with slide_of(document, key) as slide:
        assert max(pixels for text, pixels in text_sizes(slide) if text == document.current_text) >= WORD_PIXELS


def test_a_headline_becomes_the_caption(document_of):
    with slide_of(document_of(TRANSLATION), "confluence") as slide:
        view = slide.views[0]
        assert view.frame().headline not in [drawn.text for drawn in drawn_texts(view)]
        assert slide.caption == f"{view.frame().headline}."


@pytest.mark.parametrize(
    ("said", "wanted", "marked"),
    [
        ("no tengo aquí", "no estoy contento", ["tengo aquí"]),
        ("no soy profesor", "soy profesor", ["no"]),
        ("soy profesor", "no soy profesor", []),
        ("((D N) (P N))", "((D N) (V N))", ["P"]),
    ],
)
def test_wrong_words_are_marked(said, wanted, marked):
    assert [said[start:end] for start, end in wrong_spans(said, wanted)] == marked


@pytest.mark.parametrize("key", ["by-hand", "step", "map", "results", "weights"])
def test_a_views_own_controls_can_be_read(document_of, key):
    with slide_of(document_of(TRANSLATION), key) as slide:
        view = slide.views[0]
        kinds = QAbstractButton, QComboBox, QLabel, QLineEdit
        controls = [control for kind in kinds for control in view.findChildren(kind)]
        assert not any(control.isVisible() for control in controls)
        view.show_controls(True)
        QApplication.processEvents()
        shown = [control for control in controls if control.isVisible()]
        assert min(QFontInfo(control.font()).pixelSize() for control in shown) >= LEAST_PIXELS
        assert all(control.mapTo(view, control.rect().center()).y() < view.figure.y() for control in shown)
        assert faults(slide) == []


STATES = {
    "network": ([], {"group": "english in", "unit": 3}),
    "step": ([], {"group": "english in", "unit": 30}),
    "map": (["two-units"], {"across": 5, "up": 7, "turn": 90, "path": False}),
    "results": ([], {"sort-by": "output", "descending": True, "first-row": 40}),
    "by-hand": ([], {"other": "we are happy", "slide": 60, "noise": 0.5, "unit": 9, "held": {"2": 0.25}}),
    "weights": ([], {"zoom": 80, "row": 20, "column": 30}),
    "clusters": ([], {"sample": 4}),
    "representations": ([], {"first-row": 100}),
}


@pytest.mark.parametrize("key", STATES)
def test_state_survives_a_round_trip(document_of, key):
    """From a file to the window, and from there to a slide, where it changes the picture."""
    document, (options, state) = document_of(TRANSLATION), STATES[key]
    view = unseen_view(document, key, (1000, 490))
    view.restore(state)
    kept = json.loads(json.dumps(view.state()))
    view.deleteLater()
    assert kept == state
    with slide_of(document, SceneView(view=key, options=options, state=kept)) as slide:
        restored = picture(slide.views[0], 1)
        assert slide.views[0].state() == state
    with slide_of(document, SceneView(view=key, options=options)) as slide:
        assert picture(slide.views[0], 1) != restored


def test_a_zoom_shows_the_same_part_of_the_map_at_any_size(document_of):
    document, shares = document_of(TRANSLATION), []
    for size in ((1280, 720), (2560, 1440)):
        with slide_of(document, SceneView(view="map", state={"zoom": 3, "shift-x": 0.8}), size=size) as slide:
            slide.grab()
            shares.append(slide.views[0].drawn[:, 0] / size[0])
    assert np.allclose(*shares, atol=0.02)


def test_a_click_on_a_result_makes_it_the_current_item(document_of):
    document = document_of(TRANSLATION)
    with slide_of(document, SceneView(view="results", state={"first-row": 11})) as slide:
        slide.grab()
        view = slide.views[0]
        view.figure.spots[1].click(QPointF())
        assert document.current_row == view.model.results[11].row


@pytest.mark.parametrize("name", [TRANSLATION, "stack"])
def test_restore_shrugs_off_any_json(document_of, name):
    document = document_of(name)
    odd = None, True, -1, 0, 1.5, 10**400, 1e308, math.nan, "", "\0", "x" * 5000, [], [[1]], {}, {"1": "x", "2": 7}
    for key, (options, state) in STATES.items():
        with slide_of(document, SceneView(view=key, options=options)) as slide:
            view = slide.views[0]
            for value in odd:
                view.restore(dict.fromkeys([*state, "unknown"], value))
                view.restore(state | dict.fromkeys(list(state)[1:], value))
                view.grab()
                json.dumps(view.state(), allow_nan=False)
