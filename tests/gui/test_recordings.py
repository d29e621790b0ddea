"""GIFs and web pages, from the Share menu, the command line and Python. The pages are used in a real browser."""

import io
import os
import shutil

import numpy as np
import pytest
from helpers import trained
from PIL import Image, ImageSequence
from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QProgressDialog
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from raamsim.errors import UserError
from raamsim.gui.export.shots import Chapter, PackedImage, Shot, gif_of, page_of
from raamsim.gui.lectures.recording import record_view
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice
from raamsim.gui.widgets.dialogs import Progress
from raamsim.lectures.lecture import Lecture, Scene, SceneView
from raamsim.runs.edits import with_noise

MARKUP = '</script><b id="mine">"A" & B</b>'
STACK = Scene(title="Stack", run="stack", epoch=5, views=[SceneView(view="unrolled")], item="1 1 0")
SCENES = Scene(title=MARKUP, lines="One line", notes=f"Private {MARKUP}"), STACK.replace(walks=True)
SCENES += (STACK.replace(epoch=0, train_to=12, caption="After {{epoch}} epochs."),)


def frames_of(content):
    with Image.open(io.BytesIO(content)) as gif:
        assert gif.info["loop"] == 0
        return [(np.asarray(one.convert("RGB")), one.info["duration"]) for one in ImageSequence.Iterator(gif)]


def shot_of(pixels, milliseconds=0):
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888)
    return Shot(PackedImage(image.convertToFormat(QImage.Format.Format_RGB32)), "Squares", "", milliseconds)


def moving_square():
    """Return pictures of a square that moves on white, beside noise that holds still."""
    pictures = np.full((3, 180, 320, 3), 255, np.uint8)
    pictures[:, :, :40] = np.random.default_rng(1).integers(0, 256, (180, 40, 1))
    for number, picture in enumerate(pictures):
        picture[60:120, 70 + 70 * number : 130 + 70 * number] = 11, 111, 184
    return pictures


def test_a_gif_keeps_its_commonest_colours_exactly_and_holds_on_its_last_frame(app):
    pictures = moving_square()
    frames = frames_of(gif_of([shot_of(one, time) for one, time in zip(pictures, (0, 70, 0), strict=True)], Progress()))
    assert [duration for _, duration in frames] == [1200, 70, 4000]
    for (frame, _), picture in zip(frames, pictures, strict=True):
        assert (frame[:, 40:] == picture[:, 40:]).all()
        assert abs(frame.astype(int) - picture).max() <= 2


@pytest.mark.long
def test_a_gif_of_the_steps_moves_between_them_and_leaves_the_run_alone(opened, window, user, tmp_path):
    run = opened("stack", "quick", 3)
    document = run.document
    document.point_at(document.network.query("1"))
    run.show_view("unrolled")
    document.show_step(1)
    before = document.snapshot, document.current, document.step, document.notebook
    user.path = tmp_path / "steps.gif"
    window.perform("export-gif")
    durations = [duration for _, duration in frames_of(user.path.read_bytes())]
    assert sum(duration >= 1200 for duration in durations) == len(document.current_trace.steps) + 1
    assert 70 in durations
    assert (document.snapshot, document.current, document.step, document.notebook) == before


def test_the_form_chooses_the_training_and_the_other_items(opened, window, user, tmp_path, monkeypatch):
    def fill_in(parent, title, form):
        holder = dialogs.QDialog(parent)
        holder.setLayout(form)
        holder.findChild(Choice).setCurrentIndex(1)
        holder.findChild(QPlainTextEdit).setPlainText("0 0\n\n")
        return True

    monkeypatch.setattr(dialogs, "fill_in", fill_in)
    opened("stack", "quick", 3).show_view("unrolled")
    user.path = tmp_path / "training.html"
    window.perform("export-page")
    page = user.path.read_text(encoding="utf-8")
    assert page.count('class="item"') == page.count('"Epoch 0"') == page.count('"Epoch 3"') == 2
    assert 'data-text="0 0"' in page


def test_a_comparison_is_trained_and_its_curves_grow(opened, window, user, tmp_path):
    run = opened("first-network")
    view = run.show_view("compare")
    view.restore({"plan": {"vary": {"epochs": ["20"]}, "seeds": 1}})
    user.path = tmp_path / "compare.gif"
    window.perform("export-gif")
    growing = [(frame != 255).any(axis=2).sum() for frame, time in frames_of(user.path.read_bytes()) if time == 250]
    assert len(growing) > 10 and growing[-1] > growing[len(growing) // 2] > growing[0]
    assert not run.document.notebook.sweeps


def test_training_that_cannot_be_repeated_is_refused(opened, tmp_path):
    run = opened("stack", "quick", 3)
    run.document.alter("Noise", lambda snapshot: with_noise(snapshot, 1))
    with pytest.raises(UserError, match="cannot be repeated"):
        record_view(run.show_view("curves"), tmp_path / "a.gif", Progress(), False, [])


def test_a_lecture_has_the_share_menu_and_an_export_can_be_cancelled(window, user, tmp_path):
    editor = window.tabs.add_lecture(lecture := Lecture(SCENES))
    editor.document.choose(1)
    listed = [action for action in editor.share_button.menu().actions() if action.isVisible() and action.text()]
    assert listed == [window.commands[name] for name in ("export", "export-gif", "export-page", "save-without-notes")]
    user.path = tmp_path / "talk.html"
    timer = QTimer(window, interval=1)

    def cancel_when_drawing():
        dialog = window.findChild(QProgressDialog)
        if dialog and "scene 2 of 3" in dialog.labelText():
            dialog.cancel()

    timer.timeout.connect(cancel_when_drawing)
    timer.start()
    window.perform("export-page")
    timer.stop()
    assert not user.path.exists()
    assert editor.document.lecture is editor.document.preparation.lecture is lecture and editor.document.number == 1


def test_python_replaces_only_its_own_pages_and_refuses_what_a_file_cannot_hold(tmp_path):
    figure, path = trained("stack", "quick", 3).figure("unrolled", "1", size=(640, 360)), tmp_path / "a.html"
    figure.save(path, training=True, also=["0"])
    assert '"Epoch 3"' in path.read_text(encoding="utf-8")
    with pytest.raises(UserError, match="zebra"):
        figure.save(path, also=["zebra"])
    with pytest.raises(UserError, match="can show the training"):
        figure.save(tmp_path / "a.png", training=True)
    with pytest.raises(UserError, match="can offer other items"):
        figure.save(tmp_path / "a.gif", also=["0"])
    path.write_text("<!doctype html><title>My own page</title>")
    with pytest.raises(UserError, match="not a figure that raamsim wrote"):
        figure.save(path)


@pytest.fixture
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        (pytest.fail if os.environ.get("RAAMSIM_JOURNEYS") == "required" else pytest.skip)("it needs Chromium")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    # The sandbox doesn't start for root, as in a container.
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium
        assert chromium.get_log("browser") == []  # It would list an error, or anything that the policy blocked.


def hold_phone(browser, width, height):
    screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})


def swipe(browser, start, end):
    finger = ActionBuilder(browser, mouse=PointerInput("touch", "finger"), duration=50)
    finger.pointer_action.move_to_location(start, 100).pointer_down().move_to_location(end, 100).pointer_up()
    finger.perform()


@pytest.mark.long
def test_a_student_goes_through_a_lecture_on_a_phone(window, user, browser, qtbot, tmp_path, monkeypatch):
    def find(selector):
        return browser.find_element("css selector", selector)

    def text():
        return find(".shown img").get_attribute("alt")

    window.tabs.add_lecture(Lecture(SCENES))
    user.path = tmp_path / "talk.html"
    window.perform("export-page")
    assert "Private" not in user.path.read_text(encoding="utf-8")
    monkeypatch.setattr(QCheckBox, "isChecked", lambda box: box.text() == "Include my notes")
    window.perform("export-page")
    hold_phone(browser, 360, 640)
    browser.get(user.path.as_uri())
    assert "default-src 'none'" in find("meta[http-equiv]").get_attribute("content")
    assert browser.title == MARKUP and MARKUP in text() and find("aside").text == f"Private {MARKUP}"
    assert not browser.find_elements("id", "mine")
    assert browser.execute_script("return [...document.images].every((image) => image.alt && image.naturalWidth)")

    swipe(browser, 300, 60)
    first_step = text()
    find("#next").click()
    assert find("#label").text == "Step 2" and text() != first_step
    swipe(browser, 60, 300)
    assert text() == first_step
    Select(find("#item")).select_by_index(1)
    assert f"Another example: {Select(find('#item')).first_selected_option.text}" in text()
    for width, height in ((640, 360), (360, 640)):
        hold_phone(browser, width, height)
        for part in (".shown img", "#scene", "#item", "#slider", "#back", "#next"):
            box = find(part).rect
            assert box["x"] >= 0 and box["x"] + box["width"] <= width and box["y"] + box["height"] <= height
            assert min(box["width"], box["height"]) >= 44

    Select(find("#scene")).select_by_index(2)
    assert "After 0 epochs." in text()
    find("#slider").send_keys(Keys.RIGHT)
    assert find("#label").text == "Epoch 1" and "After 1 epochs." in text()
    find("#slider").send_keys(Keys.PAGE_DOWN)
    qtbot.waitUntil(lambda: "After 12 epochs." in text(), timeout=60_000)
    find("#next").send_keys(Keys.LEFT)
    assert "After 0 epochs." in text()
    find("#next").send_keys(Keys.HOME)
    assert MARKUP in text()


def test_a_browser_lays_each_patch_over_its_picture_with_or_without_the_script(app, browser, tmp_path):
    def is_showing(picture):
        seen = np.asarray(Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB"))
        return (seen[:180, 40:] == picture[:, 40:]).all() and abs(seen[:180].astype(int) - picture).max() <= 2

    pictures, path = moving_square(), tmp_path / "squares.html"
    path.write_bytes(page_of([Chapter("Squares", "", {"": list(map(shot_of, pictures))})], Progress()))
    assert path.read_text(encoding="utf-8").count('class="patch"') == 2
    hold_phone(browser, 320, 640)
    browser.get(path.as_uri())
    for key, number in ((Keys.END, 2), (Keys.LEFT, 1), (Keys.LEFT, 0), (Keys.RIGHT, 1)):
        browser.find_element("id", "next").send_keys(key)
        assert is_showing(pictures[number])
    hold_phone(browser, 215, 640)  # The square's first place must leave no trace in a picture that is shrunk.
    assert np.asarray(Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB"))[:115, 35:90].min() == 255
    hold_phone(browser, 320, 640)
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    browser.refresh()
    assert is_showing(pictures[-1])


@pytest.mark.parametrize("shows_training", [False, True])
def test_a_gifs_progress_shows_the_share_that_is_done(opened, tmp_path, shows_training):
    dialog, shares = QProgressDialog("", "Cancel", 0, 100, autoReset=False), {}
    dialog.setValue = lambda value: shares.setdefault(dialog.labelText()[:7], []).append(value)
    dialog.show()
    view = opened("stack").show_view("unrolled")
    record_view(view, tmp_path / "a.gif", Progress(dialog), shows_training, [], QSize(320, 180))
    dialog.close()
    assert shares["Drawing"][-1] == 100
    for stage in (shares["Drawing"], shares["Writing"]):
        assert stage == sorted(stage) and stage[0] == 0 and any(0 < share < 100 for share in stage)
