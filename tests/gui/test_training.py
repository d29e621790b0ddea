import pytest
from every_kind import BUILT_IN, SLOW_VARIANTS
from helpers import same_weights, trained
from looking import said_in
from matrices import sparing
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel, QPushButton

import raamsim
from raamsim.data.asking import Refusal
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.panels.settings_form import SettingsForm
from raamsim.gui.views.scores import CurveZoom
from raamsim.runs.edits import healed, with_noise

LEFT = Qt.MouseButton.LeftButton


@pytest.mark.rest  # A journey does the same with real clicks.
@pytest.mark.long
def test_two_clicks_and_a_sentence(window, qtbot, settle, monkeypatch):
    monkeypatch.setattr("raamsim.gui.documents.trainer.WATCH_SECONDS", 0.3)
    qtbot.mouseClick(window.tabs.gallery.cards[3], LEFT)
    workspace = window.tabs.workspace
    qtbot.mouseClick(workspace.transport.train_button, LEFT)
    settle(workspace.document)
    qtbot.keyClicks(workspace.console.prompt, "We are not hungry.\r")
    assert "no tenemos hambre" in said_in(workspace.console)
    assert same_weights(workspace.document, trained("translation-generalise", "paper"))


def test_pausing_and_every_pace_give_the_same_weights(opened, qtbot, settle):
    workspace = opened("stack")
    document = workspace.document
    for pace in range(len(PACES) - 1):
        workspace.transport.speed._pick_at(pace)
        document.train()
        qtbot.wait(80)
        assert (document.trainer.focus is not None) == (pace < 2)
        document.pause()
    assert 0 < document.snapshot.position.epoch < 3000
    workspace.transport.speed._pick_at(len(PACES) - 1)
    document.train()
    settle(document)
    assert same_weights(document, trained("stack", "paper"))


@pytest.mark.parametrize("key", ["map", "confluence", "neighbours"])
def test_a_view_of_a_large_network_follows_its_training(opened, qtbot, monkeypatch, key):
    workspace = opened("translation-generalise")
    document = workspace.document
    document.edit(document.scenario.changed(recipe="quick").with_settings({"hidden": 160}), "Widen", lambda _: True)
    view, shown = workspace.show_view(key), []
    monkeypatch.setattr(view, "refresh", lambda refresh=view.refresh: (refresh(), shown.append(document.snapshot)))
    document.train(10**6)
    qtbot.waitUntil(lambda: len(shown) >= 4, timeout=20_000)
    assert shown[0].position.presentations < shown[-1].position.presentations
    document.pause()
    assert shown[-1] is document.snapshot is document.trainer.run.snapshot


def test_the_rate_changes_in_mid_training_but_a_new_size_asks(opened, user, qtbot):
    workspace = opened("kinship")
    document, form = workspace.document, workspace.show_view("settings")
    document.train()
    qtbot.waitUntil(lambda: document.snapshot.is_trained)
    form.editors["rate"].setValue(0.02)
    qtbot.waitUntil(lambda: document.snapshot.schedule().rates[0] == 0.02)
    assert document.is_training and not user.asked
    user.replies = ["Cancel"]
    form.editors["hidden"].setValue(50)
    qtbot.waitUntil(lambda: bool(user.asked))
    assert document.is_training and form.editors["hidden"].value() == 80
    form.editors["hidden"].setValue(50)
    qtbot.waitUntil(lambda: document.network.hidden.size == 50)
    assert not document.snapshot.is_trained and not document.is_training
    document.undo_stack.undo()
    assert document.snapshot.is_trained and form.editors["hidden"].value() == 80


def test_reset_can_be_undone(opened, window):
    document = opened("stack", "quick").document
    window.perform("reset")
    assert not document.snapshot.is_trained
    window.perform("undo")
    assert same_weights(document, trained("stack"))


def test_training_goes_on_from_the_timeline(opened, settle):
    workspace = opened("stack")
    document = workspace.document
    document.train()
    settle(document)
    workspace.transport.timeline.setValue(20)
    assert 0 < document.snapshot.position.epoch == document.snapshot.history[-1].epoch < 3000
    document.train()
    settle(document)
    assert same_weights(document, trained("stack", "paper"))


def test_the_timeline_is_bounded(opened, settle, monkeypatch):
    monkeypatch.setattr("raamsim.gui.documents.trainer._TIMELINE_SNAPSHOTS", 60)
    document = opened("stack").document
    for _ in range(4):
        document.train(9000)
        settle(document)
    assert len(document.snapshot.history) > len(document.trainer.timeline) == 60
    assert document.trainer.timeline[0].position.epoch == 0


def test_divergence_stops_training_and_says_why(opened, user, settle):
    workspace = opened("stack")
    for assignment in ("recipe=quick", "rate=100", "decay=1"):
        workspace.follow("set", assignment)
    workspace.document.train()
    settle(workspace.document)
    assert "grew too large" in user.asked[-1] and abs(workspace.document.network.weights.flat).max() <= 1e6


def test_closing_in_mid_training_asks_and_is_clean(opened, window, user, qtbot, slow_machine):
    document = opened("kinship").document
    document.train()
    qtbot.waitUntil(lambda: document.snapshot.is_trained)
    user.replies = ["Cancel", "Quit without saving"]
    assert not window.close()
    assert window.close() and not document.trainer.is_running


def test_the_item_and_the_step_stay_put(opened, window, qtbot):
    workspace = opened("translation-generalise")
    document = workspace.document
    workspace.console.ask("Lonnie is old")
    stepper = workspace.show_view("step")
    document.show_step(2)
    document.train()
    for act in (
        lambda: workspace.show_view("map"),
        lambda: window.perform("dark"),
        lambda: workspace.follow("set", "rate=0.2"),
    ):
        act()
        qtbot.wait(30)
    workspace.show_view("step")
    assert (document.current_text, stepper.step.title) == ("Lonnie is old", "Encode 3 of 4")


@pytest.mark.parametrize("name", sparing(SLOW_VARIANTS, BUILT_IN))
def test_every_scenario_is_trained_and_shown(name, opened, settle):
    workspace = opened(name)
    workspace.document.train(1)
    settle(workspace.document)
    for example in workspace.document.scenario.examples:
        workspace.console.ask(example)
        assert not isinstance(workspace.console.conversation.standing.reply, Refusal)
    for key in ("network", "step", "map"):
        view = workspace.show_view(key)
        assert view.is_ready and not view.grab().isNull()
    fresh = raamsim.load(name)
    fresh.train(1)
    assert same_weights(workspace.document, fresh)


def test_typing_after_a_click_on_train_reaches_the_console(opened, qtbot):
    workspace = opened("translation-generalise")
    workspace.transport.train_button.setFocus()
    for letter in "We are":
        qtbot.keyClick(workspace.focusWidget(), letter)
    assert workspace.console.prompt.text() == "We are" and not workspace.document.is_training


def test_scores_show_when_no_item_has_a_partner(opened):
    workspace = opened("translation-memorise")
    workspace.show_view("corpus").set_cells({(row, 1): "" for row in range(216)})
    assert [line[0] for line in workspace.show_view("scores").lines][:1] == ["Reproduced, trained"]


def test_the_curves_keep_moving_at_a_slow_pace_and_the_weights_are_the_same(opened, settle):
    workspace = opened("parse-trees", "paper", 130)
    document, before = workspace.document, len(workspace.document.snapshot.history)
    workspace.follow("speed", "50-epochs")
    document.train(50)
    settle(document)
    assert len(document.snapshot.history) > before + 1
    assert same_weights(document, trained("parse-trees", "paper", 180))


def test_the_settings_say_if_this_processor_rounds_differently(opened, monkeypatch):
    monkeypatch.setattr("raamsim.gui.panels.settings_form.OTHER_ROUNDING", "It rounds differently.")
    form = SettingsForm(opened("stack").document)
    assert "It rounds differently." in [label.text() for label in form.findChildren(QLabel)]


def test_the_curves_open_in_a_window_that_zooms(opened, settle):
    workspace = opened("stack")
    workspace.document.train()
    settle(workspace.document)
    view = workspace.show_view("curves")
    next(button for button in view.findChildren(QPushButton) if button.text() == "Zoom…").click()
    zoom = view.findChild(CurveZoom)
    epochs, shares = zoom.plot.listDataItems()[0].getData()
    assert (epochs[-1], shares[-1]) == (workspace.document.snapshot.position.epoch, 100)
    zoom.plot.setXRange(10, 20, padding=0)
    zoom.plot.scene().sigMouseMoved.emit(zoom.plot.getViewBox().mapViewToScene(QPointF(15, 50)))
    assert zoom.reading.text().startswith("Epoch 15.0, 50.0%")
    zoom.close()


def test_writing_an_answer_during_training_leaves_the_epoch_in_sight(opened, qtbot):
    workspace = opened("translation-generalise")
    workspace.follow("speed", "10-epochs")
    workspace.document.train()
    qtbot.waitUntil(lambda: workspace.document.snapshot.position.epoch > 0)
    workspace.document.write_down(answers={"Why?": "Because"})
    assert workspace.transport.progress.text().startswith("Epoch")


def test_the_bar_says_when_the_network_is_damaged(opened):
    workspace = opened("stack", "quick")
    document, progress = workspace.document, workspace.transport.progress
    whole = progress.text()
    document.alter("Add noise", lambda snapshot: with_noise(snapshot, 0.2))
    assert progress.text() == f"{whole} · changed by hand"
    document.alter("Heal", lambda snapshot: healed(snapshot, document.undamaged), is_damage=False)
    assert progress.text() == whole
    document.undo_stack.undo()
    assert progress.text() == f"{whole} · changed by hand"
    document.undo_stack.undo()
    assert progress.text() == whole


def test_the_bar_says_when_training_has_no_end(opened, qtbot):
    workspace = opened("stack", "quick")
    workspace.transport.train_button.click()
    qtbot.waitUntil(lambda: workspace.transport.progress.text().endswith("until paused"))
    workspace.transport.train_button.click()
    assert "until paused" not in workspace.transport.progress.text()
