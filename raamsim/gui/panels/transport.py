"""Train, pause and reset; the recipe and the speed; and how far training has come."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy

from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.drawing.theme import icon, theme
from raamsim.gui.panels.changing import apply_setting_soon
from raamsim.gui.panels.panel import Panel
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import (
    Choice,
    IconButton,
    boxed,
    button,
    column,
    label,
    row,
    set_quietly,
    slider,
    spin,
)
from raamsim.gui.widgets.keys import keys_of
from raamsim.models.common.settings import MAX_EPOCHS, METHODS
from raamsim.runs.snapshot import stage_lengths

_RECIPES = "\n".join(f"{method.name}: {method.summary}" for method in METHODS.values())
_NO_SUCH_RECIPE = "This scenario hasn't this recipe. To add it, see Recipes under Data > Network design."
_PROGRESS_STEPS = 1000
_SECONDS_BEFORE_ESTIMATE = 0.3


class Transport(Panel):
    period = 0.05

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._start_time, self._start_epoch = time.perf_counter(), 0
        self._epochs = 100
        self.train_button = button("Train", f"Start or pause training ({keys_of('train')})", self.toggle, "primary")
        self.epoch_button = IconButton("epoch", f"Train for one epoch ({keys_of('epoch')})", lambda: document.train(1))
        self.epochs_button = IconButton("epochs", f"Train for so many epochs… ({keys_of('epochs')})", self.train_some)
        self.reset_button = IconButton(
            "reset", f"Go back to the untrained network ({keys_of('reset')})", document.reset
        )
        self.recipe = Choice("Recipe", self._set_recipe, METHODS, _RECIPES)
        self.speed = slider("Speed", len(PACES) - 1, self._set_speed, "From a word at a time to flat out")
        self._pace = label(tone="muted")
        self.progress = QProgressBar(maximum=_PROGRESS_STEPS)
        self.progress.setAccessibleName("Progress")
        self.progress.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.choices = boxed(row("Recipe", self.recipe))
        buttons = self.train_button, self.epoch_button, self.epochs_button, self.reset_button
        layout = row(*buttons, self.choices, "Speed", self.speed, self._pace, margin=4)
        self.timeline = Timeline(document)
        self.scores_button = button(
            "Scores", f"Show or fold the curves and scores ({keys_of('progress')})", lambda: None
        )
        self.scores_button.setCheckable(True)
        layout.addWidget(self.progress, 3)
        layout.addWidget(self.timeline, 2)
        layout.addWidget(self.scores_button)
        self.controls = layout
        self.notice = label(tone="notice", wrap=True)
        self.notice.setParent(self)  # Until the workspace puts it at its foot.
        self.notice.hide()
        self.setLayout(column(layout))
        document.status_changed.connect(self._restart_clock)

    def toggle(self) -> None:
        if self.document.is_training:
            self.document.pause()
        else:
            self.document.train()

    def train_some(self) -> None:
        count = spin("Epochs", 1, MAX_EPOCHS, self._epochs)
        count.selectAll()
        if dialogs.fill_in(self, "Train", row("Train for", count, "epochs")):
            self._epochs = count.value()
            self.document.train(self._epochs)

    def change_speed(self, by: int) -> None:
        self.speed.setValue(self.speed.value() + by)

    def rebuild(self) -> None:
        em = self.fontMetrics().height()
        self._offer_recipes()
        self.speed.setFixedWidth(em * 4)
        self.train_button.setMinimumWidth(em * 7)  # Enough for each of its texts, so that the bar holds still.
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self.refresh)  # Once the progress bar has its new width.

    def refresh(self) -> None:
        document, snapshot = self.document, self.document.snapshot
        self.train_button.setText(self._train_button_text())
        outdated = [f"{snapshot.outdated_notice} Retrain starts afresh, on what is there now."]
        notices = (outdated if snapshot.needs_retraining else []) + snapshot.split_notices
        self.notice.setVisible(bool(notices))
        self.notice.setText(f"⚠ {' '.join(notices)}")
        self.train_button.setIcon(icon("pause" if document.is_training else "train", theme().on_accent))
        set_quietly(self.speed, PACES.index(document.trainer.pace))
        self._pace.setText(document.trainer.pace.name)
        self.timeline.setVisible(len(document.trainer.timeline) > 1)
        self.controls.activate()  # The progress bar's width follows from that.
        parts = self._progress_parts()
        while len(parts) > 1 and self.fontMetrics().horizontalAdvance(" · ".join(parts)) > self.progress.width() - 8:
            parts.pop()
        self.progress.setFormat(" · ".join(parts))
        epoch, to_go = snapshot.position.epoch, document.epochs_to_go
        self.progress.setValue(round(_PROGRESS_STEPS * epoch / (epoch + to_go)) if to_go else _PROGRESS_STEPS)

    def _offer_recipes(self) -> None:
        """One that the scenario lacks stays in the list, greyed, to say where it can be added."""
        scenario = self.document.scenario
        for at, name in enumerate(METHODS):
            is_there = name in scenario.recipes.by_name
            self.recipe.allow(at, is_there, "" if is_there else _NO_SUCH_RECIPE)
        self.recipe.setCurrentText(scenario.recipe)

    def _progress_parts(self) -> list[str]:
        """What the progress bar says, the most important first."""
        if engine_loading().is_running:
            return ["Starting the engine. The first time, it compiles: about 10 s."]
        document, snapshot = self.document, self.document.snapshot
        epoch, to_go = snapshot.position.epoch, document.epochs_to_go
        parts = [f"epoch {epoch:,} of {epoch + to_go:,}" if to_go else f"epoch {epoch:,}"]
        if len(stage_lengths(snapshot.network.recipe)) > 1 and not snapshot.is_finished:
            # A space of no width keeps Qt from filling in "%p" or "%v".
            parts.append(snapshot.stage.name.replace("%", "%\u200b"))
        elapsed, done = time.perf_counter() - self._start_time, epoch - self._start_epoch
        if document.trainer.is_preparing:
            parts.insert(0, "getting ready")
        elif document.is_training and document.trainer.seconds_left is not None:
            parts.insert(1, f"{_duration(document.trainer.seconds_left)} left")
        elif document.is_training and to_go and done > 0 and elapsed > _SECONDS_BEFORE_ESTIMATE:
            parts.insert(1, f"{_duration(elapsed / done * to_go)} left")
        elif snapshot.needs_retraining:
            parts.append("needs retraining")
        elif snapshot.is_finished and not document.is_training:
            parts.append("finished")
        return parts

    def _train_button_text(self) -> str:
        if self.document.is_training:
            return "Pause"
        if self.document.snapshot.needs_retraining:
            return "Retrain"
        return "Train more" if self.document.snapshot.is_finished else "Train"

    def _restart_clock(self) -> None:
        self._start_time, self._start_epoch = time.perf_counter(), self.document.snapshot.position.epoch
        self.refresh()

    def _set_speed(self) -> None:
        self.document.trainer.set_pace(PACES[self.speed.value()])
        self.document.status_changed.emit()

    def _set_recipe(self) -> None:
        apply_setting_soon(self, "recipe", self.recipe.currentText())


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 90 * 60 else f"{round(seconds / 3600)} h"


class Timeline(Panel):
    """Returns to an earlier point of training. It is shown only once there is one."""

    period = 0.1

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        tip = "Go back to an earlier point of training. Train goes on from there."
        self.slider = slider("Timeline", 0, lambda: document.rewind(self.slider.value()), tip)
        self.setLayout(row("Timeline", self.slider))

    def refresh(self) -> None:
        timeline, now = self.document.trainer.timeline, self.document.snapshot.position.presentations
        reached = sum(snapshot.position.presentations <= now for snapshot in timeline)
        set_quietly(self.slider, reached - 1, len(timeline) - 1)
