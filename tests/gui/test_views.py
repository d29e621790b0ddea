import csv
import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from looking import said_in
from matrices import crossed, selecting, views_of
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QAbstractSpinBox, QApplication, QComboBox, QWidget

import raamsim
from raamsim.errors import Diverged
from raamsim.gui.documents import background
from raamsim.gui.drawing.theme import FAMILY
from raamsim.gui.export import figures
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.widgets.controls import Choice
from raamsim.importing.corpora import import_text
from raamsim.importing.options import Options
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.new import new_scenario

LEFT = Qt.MouseButton.LeftButton


def colours(image):
    opaque = image.convertToFormat(QImage.Format.Format_RGB32)  # Named, so that it outlives the view of its bits.
    return len(np.unique(np.frombuffer(opaque.constBits(), np.uint32)))


def spot_centre(view, number):
    view.canvas.grab()
    return view.canvas.spots[number].rect.center().toPoint()


@pytest.mark.parametrize(
    ("name", "keys"), views_of(["translation-generalise", "passive-transform", "kinship-synonyms", "categories"])
)
def test_every_view_draws_and_exports(name, keys, opened, tmp_path):
    workspace = opened(name, "quick")
    for key in keys:
        view = workspace.show_view(key)
        if key == "compare":
            workspace.follow("compare", "epochs=1")
            view.comparing.wait()
        QApplication.processEvents()
        for suffix in figures.FORMATS:
            figures.export(view, tmp_path / f"{key}{suffix}")
        picture = QImage(str(tmp_path / f"{key}.png"))
        assert picture.size() == view.figure.size() * 2 and colours(picture) > 20
        drawing = ET.parse(tmp_path / f"{key}.svg")
        assert drawing.find(".//{*}text") is not None
        assert drawing.find(".//{*}path[@vector-effect='non-scaling-stroke']") is None
        inks = {text.get("fill-opacity") for text in drawing.iterfind(".//{*}text")}
        assert inks == {"0"}, "every text is drawn as shapes"
        pdf = (tmp_path / f"{key}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and set(re.findall(rb"/BaseFont /(\w+)", pdf)) == {FAMILY.encode()}
        assert len((tmp_path / f"{key}.csv").read_text("utf-8-sig").splitlines()) > 1


@pytest.mark.parametrize(
    ("name", "settings"), crossed(["stack", "parse-trees", "categories"], [["rate=100", "momentum=0.999"], []])
)
def test_every_choice_draws_untrained_and_after_the_highest_rate(name, settings, opened, settle):
    workspace = opened(name)
    for assignment in settings:
        workspace.follow("set", assignment)
        workspace.document.train(30)
        settle(workspace.document)
    for key in views_for(workspace.document.scenario):
        view = workspace.show_view(key)
        for box in view.findChildren(Choice):
            for at in range(min(box.count(), 4)):
                box.pick(box.itemText(at))
                assert colours(view.grab().toImage()) > 5


EXPLODING = ["stack", "kinship", "elman-words", "logic", "translation-gated", "translation-transformer"]


@pytest.mark.parametrize("name", selecting(["logic", "translation-transformer"], [*EXPLODING, "translation-attention"]))
def test_the_last_weights_before_divergence_overflow_nothing(name, window):
    """An overflow gives a warning, and a warning fails a test."""
    run = raamsim.load(name, "quick", rate=3, decay=1)
    with pytest.raises(Diverged):
        for _ in range(500):
            run.advance(1)
    workspace = window.tabs.add(Saved(run.snapshot, Notebook()))
    for key in [*views_for(run.scenario), "words"]:
        assert colours(workspace.show_view(key).grab().toImage()) > 5


def test_every_control_has_a_name(opened):
    workspace = opened("kinship-synonyms")
    for key in [*views_for(workspace.document.scenario), "corpus", "world", "settings"]:
        workspace.show_view(key)
    kinds = QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox
    ours = [
        w for w in workspace.findChildren(QWidget) if isinstance(w, kinds) and w.focusPolicy() != Qt.FocusPolicy.NoFocus
    ]
    assert len(ours) > 60 and [type(w) for w in ours if not w.accessibleName()] == []


def test_the_stepper_follows_the_keys_and_applies_a_lesson(opened, window, qtbot):
    workspace = opened("stack")
    document, stepper = workspace.document, workspace.show_view("step")
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Left):
        qtbot.keyClick(stepper.canvas, key)
    assert stepper.step.title == "Encode 2 of 3"
    window.perform("forward")
    assert stepper.step.title == "Encode 3 of 3"
    stepper.stepper.route.pick("Learning")
    expected = stepper.steps[-1].correction.change.after.flat.copy()
    assert not document.snapshot.is_trained
    stepper.stepper.apply_button.click()
    assert np.array_equal(document.network.weights.flat, expected)


def test_a_unit_can_be_read_and_chosen(opened, qtbot):
    view = opened("stack", "quick").show_view("network")
    point = spot_centre(view, 4)  # After the two parts of the input, and the two of the output.
    hidden = view.document.network.space("bits")
    assert view.canvas.spot_at(point).tip(point).endswith(f"unit 2: {view.step.units[hidden][1]:.3f}")
    qtbot.mouseClick(view.canvas, LEFT, pos=point)
    assert view.selected == (hidden, 1)


def test_a_click_in_one_view_is_the_current_item_in_all(opened, qtbot):
    workspace = opened("translation-generalise", "quick")
    view = workspace.show_view("neighbours")
    qtbot.mouseClick(view.canvas, LEFT, pos=spot_centre(view, 1))  # After the item's own row.
    assert workspace.document.current_text == "no tengo hambre"
    results = workspace.show_view("results")
    results.table.selectRow(2)
    assert workspace.document.current_text == "I am fine"
    assert workspace.show_view("step").step.structure == ("I", "am", "fine")


def test_results_are_filtered_and_sorted(opened):
    workspace = opened("translation-generalise", "paper", 40)
    workspace.follow("show", "results=held-out,wrong,all-routes")
    view, found = workspace.view, workspace.document.trainer.run.scores()
    view.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    rows = view.data()[1:]
    assert len(rows) == sum(found[name][1] - found[name][0] for name in ("test.translate", "test.autoassociate"))
    assert [row[1].casefold() for row in rows] == sorted(row[1].casefold() for row in rows)


def test_experiments_by_hand(opened, qtbot):
    workspace = opened("stack", "quick")
    view, document = workspace.show_view("by-hand"), workspace.document
    view.other.setText("0 0")
    view.blend.setValue(100)
    assert list(view.data())[-1] == ["bits-bits", "0 0"]
    point = spot_centre(view, 0)
    qtbot.mousePress(view.canvas, LEFT, pos=point)
    qtbot.mouseMove(view.canvas, QPoint(point.x(), 0))
    qtbot.mouseRelease(view.canvas, LEFT, pos=point)
    assert list(view.data())[2][2] == 1
    view.lesion_button.click()
    assert document.trainer.run.scores()["train.autoassociate"][0] < 14
    weights = workspace.show_view("weights")
    weights.value.setValue(7)
    weights.set_button.click()
    assert document.network.weights.matrix(document.network.layout.layers[0])[0, 0] == 7
    workspace.show_view("by-hand").heal_button.click()
    assert document.trainer.run.scores()["train.autoassociate"][0] == 14


def test_the_console(opened, qtbot):
    console = opened("translation-generalise", "paper", 60).console
    dataset = console.document.network.dataset

    def said(text):
        console.ask(text)
        return said_in(console)

    assert "training data" in said(dataset.text("english", dataset.held_out.argmin()))
    assert "unseen" in said(dataset.text("spanish", dataset.held_out.argmax()))
    assert "unseen" in (line := said("hungry not we money")) and "is unsure" in line
    assert "Did you mean I am hungry?" in said("I'm hungy")
    wrong = next(
        r
        for r in range(216)
        if console.document.trainer.run.ask(dataset.text("english", r)) != dataset.text("spanish", r)
    )
    assert f"should be: {dataset.text('spanish', wrong)}" in said(dataset.text("english", wrong))
    qtbot.keyClicks(console.prompt, "tengo suen")
    qtbot.keyClick(console.prompt, Qt.Key.Key_Tab)
    assert console.prompt.text() == "tengo sueño "
    for _ in range(2):
        qtbot.keyClick(console.prompt, Qt.Key.Key_Up)
    assert console.prompt.text() == "I'm hungy"


def test_users_words_stay_text(window, tmp_path):
    scenario = new_scenario("<i>a&b", "sentences", import_text("<b> =1+1 &amp sueño\n=1+1 x", Options("sentences")))
    workspace = window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook()))
    workspace.console.ask("<b> &amp")
    assert "<b> &amp →" in said_in(workspace.console)
    assert window.tabs.bar.tabText(1) == "<i>a&&b"
    figures.export(workspace.show_view("results"), tmp_path / "a.csv")
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [row[1] for row in rows[1:]] == ["<b> =1+1 &amp sueño", "'=1+1 x"]


def test_a_large_corpus_shows_a_sample_at_first_but_exports_all(opened, window, qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr(background, "_MOST_AT_ONCE", 1_000)
    workspace = opened("kinship")
    results, items = workspace.show_view("results"), len(workspace.document.network.dataset)
    assert len(results.model.results) < items / 2
    qtbot.waitUntil(lambda: len(results.model.results) == items, timeout=60_000)
    workspace.document.reset()
    assert len(results.model.results) < items / 2
    figures.export(results, tmp_path / "all.csv")
    assert len((tmp_path / "all.csv").read_text(encoding="utf-8").splitlines()) == 1 + items
    workspace.document.reset()
    window.perform("copy-data")
    assert len(QApplication.clipboard().text().splitlines()) == 1 + items


def test_a_paint_in_the_middle_of_a_change_draws_nothing_stale(opened):
    workspace, painted = opened("stack"), []
    workspace.document.rebuilt.connect(lambda: painted.append(colours(view.canvas.grab().toImage())))
    view = workspace.show_view("step")
    workspace.follow("set", "hidden=5")
    assert painted == [1] and colours(view.canvas.grab().toImage()) > 5


def test_a_learning_step_says_when_no_weight_changes(opened, settle):
    for epochs, words in ((1, "the weights change"), (20_000, "no weight changes")):
        workspace = opened("parse-trees")
        workspace.follow("set", "tau=0.2")
        workspace.document.train(epochs)
        settle(workspace.document)
        workspace.follow("show", "step=learning-step")
        assert words in workspace.view.step.text
