"""A slide's words: emphasis, lines that come one at a time, and the clear margin."""

import numpy as np
import pytest
from looking import drawn_texts
from PySide6.QtGui import QColor, QImage

from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.theme import theme
from raamsim.gui.lectures.player import Player
from raamsim.gui.lectures.slide import SIZE, Slide
from raamsim.gui.lectures.words import without_stars
from raamsim.lectures.lecture import Lecture, Scene, SceneView
from raamsim.lectures.preparation import Preparation


@pytest.fixture
def play(qtbot):
    players = []

    def start(*scenes):
        slide = Slide()
        qtbot.addWidget(slide)
        slide.resize(SIZE)
        slide.show()
        player = Player(Preparation(Lecture(scenes)), slide)
        players.append(player)
        player.preparation.work_from(0)
        engine_loading().wait()
        player.preparation.wait()
        player.go_to(0)
        return player

    yield start
    for player in players:
        player.close()
        player.preparation.close()


def places_of(slide, colour):
    """Return a mask of the slide's pixels that have this colour."""
    image = slide.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) == QColor(colour).rgb()


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("a *word* and **two more**.", "a word and two more."),
        ("*he go, *she go", "*he go, *she go"),
        ("2 * 3 * 4 and 2*3*4", "2 * 3 * 4 and 2*3*4"),
        ("(ab)* c*", "(ab)* c*"),
        ("<b>*x*</b>", "<b>x</b>"),
    ],
)
def test_only_stars_round_words_are_emphasis(written, shown):
    assert without_stars(written) == shown


@pytest.mark.parametrize("field", ["title", "lines", "caption"])
def test_emphasis_is_drawn_in_the_accent_colour(play, field):
    player = play(Scene(**{field: "😀😀 plain"}), Scene(**{field: "😀😀 plain *bold*"}))
    assert not places_of(player.slide, theme().accent).any()
    [plain] = [drawn for drawn in drawn_texts(player.slide) if "plain" in drawn.text]
    player.next()
    assert places_of(player.slide, theme().accent).any(axis=0).argmax() > plain.rect.right()


def test_lines_come_one_at_a_time_and_stay_in_place(play):
    player = play(Scene(title="T", lines="one\n\ntwo\nthree", reveals=True), Scene(title="End"))

    def lines():
        return {drawn.text: drawn.rect for drawn in drawn_texts(player.slide) if drawn.text in ("one", "two", "three")}

    first = lines()
    assert list(first) == ["one"] and "two" not in player.slide.description
    player.next()
    assert list(lines()) == ["one", "two"] and lines()["one"] == first["one"]
    player.next()
    player.next()
    assert player.number == 1
    player.back()
    assert list(lines()) == ["one", "two", "three"]
    player.back()
    assert list(lines()) == ["one", "two"]


@pytest.mark.parametrize("views", [[], ["unrolled"], ["network", "map"]])
def test_a_twentieth_of_the_slide_is_clear_on_every_side(play, views):
    picture = {"run": "stack", "epoch": 5, "views": [SceneView(view=key) for key in views]} if views else {}
    slide = play(Scene(title="A title " * 20, lines="word " * 90, caption="A caption. " * 30, **picture)).slide
    for view in slide.views:
        view.complete()
    is_clear = places_of(slide, theme().canvas)
    across, down = SIZE.width() // 20 - 2, SIZE.height() // 20 - 2
    assert not is_clear[down:-down, across:-across].all()
    is_clear[down:-down, across:-across] = True
    assert is_clear.all()


@pytest.mark.parametrize(
    "picture",
    [
        {"views": [SceneView(view="unrolled")], "train_to": 3},
        {"views": [SceneView(view="compare", state={"plan": {"vary": {}, "seeds": 1}})]},
    ],
)
def test_a_question_hides_the_conclusion_until_the_picture_shows_it(play, qtbot, picture):
    player = play(Scene(title="It can", caption="As you see.", question="Can it?", run="first-network", **picture))

    def texts():
        return {drawn.text for drawn in drawn_texts(player.slide)} & {"It can", "As you see.", "Can it?"}

    assert texts() == {"Can it?"}
    player.next()
    qtbot.waitUntil(lambda: texts() == {"It can", "As you see."}, timeout=60_000)
    player.back()
    assert texts() == {"Can it?"}
