"""The bar over the views: Train and Reset, the speed, the learning curve and the score."""

import time

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QSlider

from raamsim.data.text import percent
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.drawing.chart import Curve, EpochChart
from raamsim.gui.drawing.painter import FigurePainter, cut
from raamsim.gui.drawing.theme import icon, theme
from raamsim.gui.panels.panel import Panel
from raamsim.gui.views.scores import axis_of, headline_score, main_score_name, present_scores, score_series
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import (
    Choice,
    IconButton,
    Option,
    button,
    column,
    describe,
    label,
    row,
    set_quietly,
    spin,
)
from raamsim.gui.widgets.keys import keys_of
from raamsim.models.common.settings import MAX_EPOCHS
from raamsim.runs.edits import HEALED
from raamsim.tasks.scores import share

_SECONDS_BEFORE_ESTIMATE = 0.3


class Transport(Panel):
    """Starts and stops training, and shows how far it has come and how well the network does."""

    period = 0.05

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._start_time, self._start_epoch = time.perf_counter(), 0
        self._epochs = 100
        self.train_button = button("Train", f"Start or pause training ({keys_of('train')})", self.toggle, "primary")
        self.reset_button = IconButton("reset", f"Reset: forget all training ({keys_of('reset')})", document.reset)
        policy = self.reset_button.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.reset_button.setSizePolicy(policy)
        speeds = [Option(pace.key, pace.name) for pace in PACES]
        self.speed = Choice("Speed", self._set_speed, speeds, "How fast to train")
        self.speed.setProperty("quiet", True)
        self.progress, self.timeline = label(tone="muted"), Timeline(document)
        self.score, self.count = label(tone="score"), label(tone="muted")
        left, right = column(self.progress, self.speed, spacing=0), column(self.score, self.count, spacing=0)
        self.setLayout(row(self.train_button, self.reset_button, left, self.timeline, right))
        self.notice = label(tone="notice", wrap=True)
        self.notice.setParent(self)  # Until the workspace puts it at its foot.
        self.notice.hide()
        document.status_changed.connect(self._restart_clock)

    def toggle(self) -> None:
        if self.document.is_training:
            self.document.pause()
        else:
            self.document.train()

    def train_some(self) -> None:
        """Ask for a number of epochs, and train for that many."""
        count = spin("Epochs", 1, MAX_EPOCHS, self._epochs)
        count.selectAll()
        if dialogs.fill_in(self, "Train", row("Train for", count, "epochs")):
            self._epochs = count.value()
            self.document.train(self._epochs)

    def change_speed(self, by: int) -> None:
        self.speed.pick_key(PACES[min(max(self.speed.currentIndex() + by, 0), len(PACES) - 1)].key)

    def rebuild(self) -> None:
        # Wide enough for any of their texts, so that the bar holds still.
        for widget, lines in ((self.train_button, 7), (self.progress, 9.5), (self.count, 9)):
            widget.setMinimumWidth(round(self.fontMetrics().height() * lines))
        self._show_progress()

    def refresh(self) -> None:
        self._show_progress()
        document, name = self.document, main_score_name(self.document.network)
        score = present_scores(document).get(name) if document.snapshot.is_trained else None
        self.score.setText(percent(share(score)) if score else "–")
        items = "unseen" if name.startswith("test") else "trained"
        self.count.setText(f"{score[0]:,} of {score[1]:,} {items}" if score else "no score yet")
        for widget in (self.score, self.count):
            describe(widget, "Score", headline_score(document))
        self.timeline.refresh()

    def _show_progress(self) -> None:
        document, snapshot = self.document, self.document.snapshot
        action = "Retrain" if snapshot.needs_retraining else "Train more" if snapshot.is_finished else "Train"
        self.train_button.setText("Pause" if document.is_training else action)
        self.train_button.setIcon(icon("pause" if document.is_training else "train", theme().on_accent))
        self.reset_button.setVisible(snapshot.is_trained or bool(snapshot.edits))
        outdated = [f"{snapshot.outdated_notice} Press Retrain to train a new network."]
        notices = (outdated if snapshot.needs_retraining else []) + snapshot.split_notices
        self.notice.setVisible(bool(notices))
        self.notice.setText(f"⚠ {' '.join(notices)}")
        self.speed.setCurrentIndex(PACES.index(document.trainer.pace))
        self.progress.setText(self._progress_text())

    def _progress_text(self) -> str:
        """Return the epoch and, during training, the time that is left."""
        document, epoch, to_go = self.document, self.document.snapshot.position.epoch, self.document.epochs_to_go
        is_still = document.snapshot.position == document.trainer.started_at and not document.trainer.focus
        if engine_loading().is_running or (document.is_training and is_still):  # Large data takes a while to start.
            return "Getting ready…"
        elapsed, done = time.perf_counter() - self._start_time, epoch - self._start_epoch
        is_steady = document.is_training and not document.trainer.pace.follows_scores
        if is_steady and to_go and done > 0 and elapsed > _SECONDS_BEFORE_ESTIMATE:
            return f"Epoch {epoch:,} · {_duration(elapsed / done * to_go)} left"
        is_changed = document.snapshot.edits and not document.snapshot.edits[-1].endswith(HEALED)
        state = " · until paused" if to_go is None else " · changed by hand" if is_changed else ""
        return f"Epoch {epoch:,}{state}"

    def _restart_clock(self) -> None:
        self._start_time, self._start_epoch = time.perf_counter(), self.document.snapshot.position.epoch
        if not self.isHidden():  # Its notices can take long to work out.
            self._show_progress()
        self.invalidate()

    def _set_speed(self) -> None:
        self.document.trainer.set_pace(PACES[self.speed.currentIndex()])
        self.document.status_changed.emit()


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 90 * 60 else f"{round(seconds / 3600)} h"


class Timeline(QSlider):
    """Draws the learning curve. Dragging along it returns to an earlier point of training."""

    def __init__(self, document: Document) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._document, self._axis, self._curve = document, axis_of(document), Curve("", "", [])
        describe(self, "Timeline", "The score during training. Drag along it to go back to an earlier epoch.")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.valueChanged.connect(document.rewind)

    def refresh(self) -> None:
        document = self._document
        timeline, now = document.trainer.timeline, document.snapshot.position.presentations
        set_quietly(self, sum(snapshot.position.presentations <= now for snapshot in timeline) - 1, len(timeline) - 1)
        self.setEnabled(len(timeline) > 1)
        series = score_series(document, main_score_name(document.network))
        self._axis, self._curve = axis_of(document), Curve("", theme().accent, *series)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            painter, rect = FigurePainter(qt, self.font()), self._plot_area()
            floor = theme().accent if self.hasFocus() else theme().rule
            painter.lines([QLineF(rect.bottomLeft(), rect.bottomRight())], floor)
            if self._curve.points:
                EpochChart(painter, rect, self._axis, 100).draw_curve(self._curve, has_dot=True)
            else:
                painter.note(rect, "The learning curve will appear here.")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        rect, epochs = self._plot_area(), [snapshot.exact_epoch for snapshot in self._document.trainer.timeline]
        places = rect.left() + self._axis.shares(epochs) * rect.width()
        self.setValue(int(np.abs(places - event.position().x()).argmin()))

    def _plot_area(self) -> QRectF:
        margin = self.fontMetrics().height() * 0.35  # Room for the dot at the curve's end.
        return cut(QRectF(self.rect()), margin, margin, margin * 2, margin)
