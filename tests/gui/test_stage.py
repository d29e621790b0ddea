import re

import pytest
from helpers import same_weights, trained
from looking import drawn_texts, layout_problems
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from raamsim.gui.lectures.presenting import Presentation
from raamsim.gui.lectures.recording import write_handout
from raamsim.gui.widgets.dialogs import Progress
from raamsim.lectures.lecture import Lecture, Scene
from raamsim.lectures.preparation import Preparation

UNROLLED = [{"view": "unrolled"}]
SCENES = (
    Scene(title="Welcome <b>", lines="One\nName | Score\nStack | {{stack: train.autoassociate}}"),
    Scene(title="Steps", run="stack", epoch="end", views=UNROLLED, item="1 0", walks=True, caption="At {{epoch}}."),
    Scene(title="Training", run="stack", epoch=5, train_to=900, views=UNROLLED, item="1 1 0", caption="At {{epoch}}."),
    Scene(title="Two", run="categories", epoch=3, views=[{"view": "curves"}, {"view": "scores"}]),
)


@pytest.fixture
def give(window):
    stages = []

    def start(scenes=SCENES, number=0, is_prepared=True):
        preparation = Preparation(Lecture(scenes))
        if is_prepared:
            preparation.work_from(0)
            preparation.wait()
        stage = Presentation(preparation)
        stages.append((stage, preparation))
        stage.start(number)
        stage.showNormal()
        stage.resize(1280, 720)
        return stage

    yield start
    for stage, preparation in stages:
        stage.stop()
        preparation.close()


def seen(stage):
    for view in stage.slide.views:
        view.complete()
    stage.grab()
    return [drawn.text for drawn in drawn_texts(stage)]


def test_next_goes_through_steps_training_and_scenes_and_back_restores_each(give):
    stage, forward = give(), []
    for _ in range(9):
        forward.append(seen(stage))
        stage.next()
        if stage.player.document and stage.player.document.is_training:
            stage.next()  # Skips to the training's end.
    assert len({tuple(texts) for texts in forward}) == 9 and seen(stage) == forward[-1]
    assert "Welcome <b>" in forward[0] and "14 of 14" in forward[0]
    assert any("takes off" in text for text in forward[3]) and "At 3,000." in forward[5]
    assert "At 5." in forward[6] and "At 900." in forward[7]
    for texts in reversed(forward[:-1]):
        stage.back()
        assert seen(stage) == texts


def test_watched_training_ends_with_the_weights_that_skipping_gives(give, settle, monkeypatch):
    monkeypatch.setattr("raamsim.gui.documents.trainer.WATCH_SECONDS", 0.3)
    stage = give(number=2)
    stage.next()
    assert stage.player.document.is_training
    settle(stage.player.document)
    assert same_weights(stage.player.document, trained("stack", "paper", 900))
    assert not stage.player.is_off_script


def ask(stage, qtbot, text):
    stage.remote.start_asking()
    qtbot.keyClicks(stage.remote.prompt, text)
    qtbot.keyClick(stage.remote.prompt, Qt.Key.Key_Return)


def lesion(stage, _):
    stage.remote.lesion_button.click()
    stage.slide.views[0].lesion_button.click()
    assert stage.player.document.snapshot.edits


def train_on(stage, qtbot):
    stage.player.toggle_training()
    qtbot.waitUntil(lambda: stage.player.document.snapshot.position.epoch > 3000)


@pytest.mark.parametrize("aside", [lambda stage, qtbot: ask(stage, qtbot, "0 0 1"), lesion, train_on])
def test_one_key_returns_from_an_aside_to_the_scene_as_it_was(give, qtbot, aside):
    stage = give(number=1)
    stage.next()
    before = seen(stage)
    aside(stage, qtbot)
    assert stage.player.is_off_script and seen(stage) != before
    stage.escape()
    assert stage.isVisible() and seen(stage) == before
    assert same_weights(stage.player.document, trained("stack", "paper"))


def test_next_steps_through_the_rooms_item_once_and_then_returns(give, qtbot):
    stage = give(number=2)
    ask(stage, qtbot, "0")
    presses = 0
    while stage.player.is_off_script and presses < 50:
        stage.next()
        presses += 1
    assert 3 <= presses < 50 and (stage.player.number, stage.player.document.current_text) == (2, "1 1 0")


def test_a_refusal_is_shown_and_a_second_return_takes_its_offer(give, qtbot):
    stage = give(number=3)
    ask(stage, qtbot, "robbin isa bird")
    assert '"robbin"' in stage.remote.refusal.text() and not stage.player.is_off_script
    offer = re.search(r'"([^"]*)"\? Press Return', stage.remote.refusal.text())[1]
    qtbot.keyClick(stage.remote.prompt, Qt.Key.Key_Return)
    assert stage.player.document.current_text == offer


def test_a_scene_that_is_not_trained_yet_comes_by_itself(give, qtbot):
    stage = give((Scene(title="Late", run="parse-trees", epoch="end", views=UNROLLED),), is_prepared=False)
    assert any(text.startswith("Training") for text in seen(stage))
    qtbot.waitUntil(lambda: bool(stage.slide.views), timeout=60_000)
    assert stage.player.document.snapshot.is_finished


def test_a_blank_screen_comes_back_without_moving_on(give):
    stage = give()
    stage.toggle_blank()
    assert stage.grab().toImage().pixelColor(5, 5).name() == "#000000"
    stage.next()
    assert not stage.is_blank and stage.player.number == 0


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720), (3840, 2160)])
def test_the_picture_has_four_fifths_of_the_room_inside_the_margins(give, size):
    stage = give(number=1)
    stage.resize(*size)
    stage.grab()
    picture = stage.slide.views[0].canvas
    assert picture.width() * picture.height() >= 0.8 * (0.9 * size[0]) * (0.9 * size[1])
    assert layout_problems(stage) == []


def test_a_handout_has_a_page_of_vectors_for_each_scene(app, tmp_path):
    preparation = Preparation(Lecture(SCENES))
    write_handout(preparation, tmp_path / "a.pdf", Progress())
    content = (tmp_path / "a.pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", content)) == len(SCENES)
    assert b"/Subtype /Image" not in content and b"/FontFile" in content


def test_typing_without_return_starts_a_sentence(give, qtbot):
    stage = give(number=1)
    qtbot.keyClick(stage, "0")
    assert stage.remote.isVisible() and stage.remote.prompt.text() == "0"


@pytest.mark.parametrize("on_mac", [False, True])
def test_the_stage_is_full_screen_but_on_a_mac_where_it_couldnt_then_be_moved(window, monkeypatch, on_mac):
    monkeypatch.setattr("raamsim.gui.lectures.presenting.is_mac", lambda: on_mac)
    editor, screen = window.tabs.add_lecture(Lecture((Scene(title="One"),))), QGuiApplication.primaryScreen()
    editor.give(0)
    editor.stage.fill_screens()
    assert editor.stage.isVisible() and editor.stage.geometry() == screen.geometry()
    assert editor.stage.isFullScreen() != on_mac
    assert bool(editor.stage.windowFlags() & Qt.WindowType.FramelessWindowHint) == on_mac


def type_in(qtbot, stage, text):
    """Types as a keyboard would: the first key reaches the window, and opens the text box for the rest."""
    qtbot.keyClick(stage, text[0])
    qtbot.keyClicks(stage.remote.prompt, text[1:])
    qtbot.keyClick(stage.remote.prompt, Qt.Key.Key_Return)


def test_a_typed_number_goes_to_its_scene_but_digits_can_still_be_a_sentence(give, qtbot):
    stage = give()
    player = stage.player
    type_in(qtbot, stage, "2")
    assert player.number == 1
    type_in(qtbot, stage, "1 1 0")
    assert (player.number, player.document.current_text) == (1, "1 1 0")
    stage.remote.start_asking()
    qtbot.keyClicks(stage.remote.prompt, "1")
    qtbot.keyClick(stage.remote.prompt, Qt.Key.Key_Return)
    assert (player.number, player.document.current_text) == (1, "1")


@pytest.mark.parametrize("number", ["0", "99"])
def test_a_number_that_no_scene_has_is_refused_and_can_be_typed_over(give, qtbot, number):
    stage = give()
    player, remote = stage.player, stage.remote
    type_in(qtbot, stage, number)
    assert player.number == 0 and not player.is_off_script
    assert remote.refusal.isVisible()
    assert remote.refusal.text() == f"There is no scene {number}. The last is {len(player.lecture.scenes)}."
    qtbot.keyClicks(remote.prompt, "2")
    qtbot.keyClick(remote.prompt, Qt.Key.Key_Return)
    assert player.number == 1 and not remote.isVisible()


@pytest.mark.parametrize("text", ["2", "1 1 0"])
def test_a_typed_number_or_sentence_brings_a_blank_screen_back(give, qtbot, text):
    stage = give()
    stage.player.go_to(1)
    stage.toggle_blank()
    type_in(qtbot, stage, text)
    assert not stage.is_blank


def test_the_spotlight_darkens_the_rest_until_esc_or_another_scene(give):
    def lightness(x, y):
        return stage.grab().toImage().pixelColor(x, y).lightness()

    stage = give()
    plain = lightness(5, 5)
    stage.spotlight.toggle()
    stage.spotlight.point_at(QPoint(0, 0))
    assert lightness(5, 5) == plain > lightness(1275, 5)
    stage.escape()
    assert stage.isVisible() and lightness(1275, 5) == plain
    stage.spotlight.toggle()
    stage.next()
    assert not stage.spotlight.is_on


def test_no_tooltip_covers_the_spotlight_or_outlasts_a_step(give, qtbot, monkeypatch):
    tips = []
    monkeypatch.setattr(QToolTip, "showText", lambda *_: tips.append("shown"))
    monkeypatch.setattr(QToolTip, "hideText", lambda: tips.append("hidden"))
    stage = give(number=1)
    seen(stage)
    for across in (600, 610):
        QTest.mouseMove(stage.windowHandle(), QPoint(across, 360))
    assert tips[-1] == "shown"
    stage.next()
    assert tips[-1] == "hidden"
    stage.spotlight.toggle()
    QTest.mouseMove(stage.windowHandle(), QPoint(620, 360))
    assert tips[-1] == "hidden"


def test_presenting_gives_the_view_as_a_slide_and_leaves_the_run_alone(opened, window, qtbot):
    run = opened("stack", "quick", 1).document
    run.point_at(run.network.query("1 0"))
    first, stage = window.perform("present"), window.perform("present")
    assert not first.isVisible() and stage.isFullScreen()
    qtbot.waitUntil(lambda: stage.player.document is not None)
    shown = stage.player.document
    assert shown.current_text == "1 0" and shown.snapshot.learner is run.snapshot.learner
    assert shown.step is None and stage.slide.status == "Esc stops"
    stage.next()
    stage.next()
    assert (shown.step, run.step) == (1, None)
    stage.escape()
    qtbot.waitUntil(lambda: not window.extra_windows)
