"""A seeded stranger works the real window. For a long run, set RAAMSIM_ACTIONS and RAAMSIM_SEED."""

import faulthandler
import os
import random

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QGraphicsView,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QSpinBox,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from raamsim.gui.drawing.painter import Canvas
from raamsim.gui.panels.grid import Grid
from raamsim.gui.shell.commands import COMMANDS
from raamsim.gui.views.registry import views_for
from raamsim.gui.widgets import dialogs
from raamsim.scenario import catalogue

KEYS = [
    getattr(Qt.Key, f"Key_{name}") for name in ("Left", "Right", "Up", "Down", "Space", "Home", "End", "U", "Delete")
]
ODD_TEXTS = [
    "",
    " ",
    "((",
    "(a b)",
    "<b>&",
    "=1+1",
    "0.5",
    "1",
    "ñandú",
    "a b;c d\ne f;g h",
    "similar",
    "x " * 70,
    "m#0",
]
CONTROLS = QAbstractButton, QComboBox, QAbstractSlider, QSpinBox, QDoubleSpinBox, QLineEdit, QPlainTextEdit, QTabBar
SURFACES = Canvas, QGraphicsView, QAbstractItemView


class Stranger:
    def __init__(self, window, folder, seed):
        self.window, self.folder, self.random = window, folder, random.Random(seed)
        self.dialog_timer = QTimer(window, interval=2)
        self.dialog_timer.timeout.connect(self.answer_dialog)
        self.dialog_timer.start()

    def act(self):
        runs, roll = self.window.runs, self.random.random()
        workspace = runs.workspace
        if len(runs.workspaces) > 3:
            runs.remove(self.random.choice(runs.workspaces))
        elif len(self.window.satellites) > 2:
            next(iter(self.window.satellites)).close()
        elif not workspace or roll < 0.012:
            runs.open(self.random.choice(catalogue.names()))
        elif roll < 0.07 and not workspace.document.is_training:
            workspace.document.train()
        elif roll < 0.19:
            editors = ["corpus", "words", "world", "settings", "lesson"] * 2
            workspace.show_view(self.random.choice([*views_for(workspace.document.scenario), *editors]))
        elif roll < 0.29:
            self.window.perform(
                self.random.choice([name for name in COMMANDS if name != "quit"] + ["undo", "redo"] * 3)
            )
        elif roll < 0.295:
            self.window.resize(self.random.randint(500, 1500), self.random.randint(350, 900))
        else:
            areas = [workspace, workspace.tabs, workspace.tabs, *filter(QWidget.isVisible, self.window.satellites)]
            self.touch_something_in(self.random.choice(areas))

    def touch_something_in(self, area):
        widgets = [
            w
            for w in area.findChildren(QWidget)
            if isinstance(w, CONTROLS + SURFACES) and w.isVisible() and w.isEnabled()
        ]
        widgets += [w for w in widgets if isinstance(w, SURFACES)] * 3
        if widgets:
            self.touch(self.random.choice(widgets))

    def touch(self, widget):
        choose = self.random
        if isinstance(widget, QAbstractButton):
            menu = widget.menu() if hasattr(widget, "menu") else None
            choose.choice(menu.actions()).trigger() if menu else widget.click()
        elif isinstance(widget, QComboBox):
            if widget.count():
                widget.pick(widget.itemText(choose.randrange(widget.count())))
        elif isinstance(widget, QTabBar):
            widget.setCurrentIndex(choose.choice(list(filter(widget.isTabVisible, range(widget.count())))))
        elif isinstance(widget, QDoubleSpinBox):
            widget.setValue(choose.choice([widget.minimum(), widget.maximum(), choose.random()]))
        elif isinstance(widget, QSpinBox | QAbstractSlider):
            high = widget.maximum() if isinstance(widget, QAbstractSlider) else min(widget.maximum(), 120)
            widget.setValue(choose.choice([widget.minimum(), high, choose.randint(widget.minimum(), high)]))
        elif isinstance(widget, QLineEdit):
            if not isinstance(widget.parent(), QSpinBox | QDoubleSpinBox):
                widget.setText(self.text())
                widget.textEdited.emit(widget.text())
                QTest.keyClick(widget, Qt.Key.Key_Return)
        elif isinstance(widget, QPlainTextEdit):
            widget.setPlainText(self.text())
        elif isinstance(widget, Grid) and widget.cells.count and choose.random() < 0.5:
            widget.go_to(choose.randrange(widget.cells.count), choose.randrange(len(widget.cells.headings)))
            QApplication.clipboard().setText(self.text())
            choose.choice([widget.paste, widget.paste, lambda: (widget.copy(), widget.go_to(0, 0), widget.paste())])()
        else:
            self.use_mouse_or_keys(widget)

    def use_mouse_or_keys(self, widget):
        surface, choose, plain = (
            widget.viewport() if hasattr(widget, "viewport") else widget,
            self.random,
            Qt.KeyboardModifier.NoModifier,
        )
        start, end = (
            QPoint(choose.randint(1, surface.width() + 1), choose.randint(1, surface.height() + 1)) for _ in range(2)
        )
        roll = choose.random()
        if roll < 0.25:
            QTest.keyClick(widget, choose.choice(KEYS))
        elif roll < 0.35:
            turn = QPoint(0, choose.choice([-600, 120, 600]))
            wheel = QWheelEvent(
                QPointF(start),
                QPointF(start),
                QPoint(),
                turn,
                Qt.MouseButton.NoButton,
                plain,
                Qt.ScrollPhase.NoScrollPhase,
                False,
            )
            QApplication.sendEvent(surface, wheel)
        else:
            QTest.mousePress(surface, Qt.MouseButton.LeftButton, plain, start)
            if roll < 0.6:
                QTest.mouseMove(surface, end)
            QTest.mouseRelease(surface, Qt.MouseButton.LeftButton, plain, end if roll < 0.6 else start)
            for spot in getattr(widget, "spots", []):
                assert not spot.tip or isinstance(spot.tip(QPointF(end)), str)

    def text(self):
        workspace = self.window.runs.workspace
        if not workspace or self.random.random() < 0.35:
            return self.random.choice(ODD_TEXTS)
        corpus = workspace.document.network.dataset.corpus
        a, b, c = (self.random.choice(corpus.rows)[self.random.randrange(len(corpus.columns))] for _ in range(3))
        return self.random.choice([a, a, f"{a} {b}", f"similar {a}", f"{a} - {b} + {c}", a[:-2]])

    def answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            self.random.choice(dialog.buttons()[:1] + dialog.buttons()).click()
        elif isinstance(dialog, QDialog):
            for widget in dialog.findChildren(QWidget):
                if (
                    isinstance(widget, QLineEdit | QComboBox | QSpinBox)
                    and isValid(widget)
                    and self.random.random() < 0.7
                ):
                    self.touch(widget)
            dialog.done(int(self.random.random() < 0.8))

    def file_to_save(self, _parent, _title, _name, kinds):
        return self.folder / f"año {self.random.randrange(3)}{self.random.choice(list(kinds))}"

    def file_to_open(self, *_):
        return self.random.choice([None, *sorted(self.folder.glob("año*"))])


def test_random_use(window, tmp_path, monkeypatch, qtbot):
    faults = []
    monkeypatch.setattr("sys.excepthook", lambda _kind, error, _trace: faults.append(error))
    stranger = Stranger(window, tmp_path, int(os.environ.get("RAAMSIM_SEED", 1)))
    monkeypatch.setattr(dialogs, "file_to_save", stranger.file_to_save)
    monkeypatch.setattr(dialogs, "file_to_open", stranger.file_to_open)
    monkeypatch.setattr(dialogs, "folder_to_open", lambda *_: tmp_path)
    actions, while_training = int(os.environ.get("RAAMSIM_ACTIONS", 400)), 0
    try:
        for _ in range(actions):
            faulthandler.dump_traceback_later(120, exit=True)
            stranger.act()
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            while_training += any(document.is_training for document in window.runs.documents)
            if faults:
                raise faults[0]
    finally:
        faulthandler.cancel_dump_traceback_later()
    assert while_training > actions / 10
